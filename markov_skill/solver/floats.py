"""Floating point in two precisions, for numbers that are not negative.

Underflow aside, a product or a reciprocal is off by a share of at most `unit` for each operation, and a sum of n terms
by at most n - 1 of them, in whatever order it is added. That is all that the proofs in `bounds` assume.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from markov_skill.arrays import Array, run_lengths

ROUNDING = 2.0**-53
"""The share by which one operation on doubles may be off."""


class Floats:
    """The machine's own numbers."""

    def __init__(self, dtype: Any = np.float64) -> None:
        self.dtype = dtype
        self.unit = float(np.finfo(dtype).eps) / 2

    def around(self, fraction: Fraction) -> tuple[Any, Any]:
        """The nearest number on each side of a fraction."""
        return _neighbours(fraction, self.dtype)

    def plain(self, values: Array) -> Array:
        """As the nearest doubles."""
        return values.astype(np.float64, copy=False)

    def moved(self, values: Array, shares: Array) -> Any:
        """Each with a small share of itself added, which is one operation."""
        return values + values * shares.astype(self.dtype, copy=False)

    def geometric_sums(self, loops: Array) -> Any:
        """1 / (1 - loop), which is two operations."""
        return 1 / (1 - loops)

    def multiply(self, left: Array, right: Array) -> Any:
        return left * right

    def add(self, left: Array, right: Array) -> Any:
        return left + right

    def sum(self, values: Array, axis: int) -> Any:
        return values.sum(axis)

    def sums(self, values: Array, starts: Array) -> Array:
        """Of each run along the first axis."""
        return np.add.reduceat(values, starts)

    def dot(self, weights: Array, values: Array) -> Any:
        """The weighted sum along the first axis. The values have one more axis, the last."""
        return np.einsum("k...,k...c->...c", weights, values)


class LongFloats(Floats):
    """Some 500 times as precise, on any machine. A number is a head of 26 bits plus a tail under 2^-25 of it.

    The two are kept as the parts of a complex number, so that numpy moves them together. A product of heads is exact.
    A sum first rounds its terms' heads to multiples of one step, about 2^-26 of the total, and so adds those exactly.
    Only what is left over is ever rounded, which for n terms costs under (n + 10)^2 * 2^-79 of the total. That is
    within the promise for up to 2^16 terms.
    """

    def __init__(self) -> None:
        self.dtype = np.complex128
        self.unit = 2.0**-62

    def around(self, fraction: Fraction) -> tuple[Any, Any]:
        head = _head(float(fraction))
        low, high = _neighbours(fraction - Fraction(head), np.float64)
        return complex(head, low), complex(head, high)

    def plain(self, values: Array) -> Array:
        return values.real + values.imag  # type: ignore[no-any-return]

    def moved(self, values: Array, shares: Array) -> Any:
        return values + 1j * (self.plain(values) * shares)

    def geometric_sums(self, loops: Array) -> Array:
        @cache
        def of(loop: complex) -> Any:
            return self.around(1 / (1 - Fraction(loop.real) - Fraction(loop.imag)))[0]

        return np.array([*map(of, loops.ravel().tolist())], self.dtype).reshape(loops.shape)

    def multiply(self, left: Array, right: Array) -> Any:
        return self.dot(left[None], right[None, ..., None])[..., 0]

    def add(self, left: Array, right: Array) -> Any:
        return self.sum(np.stack(np.broadcast_arrays(left, right)), 0)

    def sum(self, values: Array, axis: int) -> Any:
        return _sum(values.real, values.imag, axis)

    def sums(self, values: Array, starts: Array) -> Array:
        totals = values[starts]
        lengths = run_lengths(starts, len(values))
        for taken in range(1, lengths.max(initial=0)):
            longer = lengths > taken
            totals[longer] = self.add(totals[longer], values[starts[longer] + taken])
        return totals

    def dot(self, weights: Array, values: Array) -> Any:
        head, tail = weights.real[..., None], weights.imag[..., None]
        return _sum(head * values.real, (head + tail) * values.imag + tail * values.real, 0)


def _sum(heads: Array, tails: Array, axis: int) -> Array:
    rough = (heads + tails).sum(axis, keepdims=True)
    large = rough * 2.0**26
    coarse = heads + large - large
    total = np.empty(rough.squeeze(axis).shape, np.complex128)
    total.real = head = _head(rough.squeeze(axis))
    total.imag = coarse.sum(axis) - head + (heads - coarse + tails).sum(axis)
    return total


def _head(value: Any) -> Any:
    """Rounded to 26 bits, by Veltkamp's splitting."""
    scaled = value * (2.0**27 + 1)
    return scaled - (scaled - value)


def _neighbours(fraction: Fraction, dtype: Any) -> tuple[Any, Any]:
    near = dtype(float(fraction))
    exact = Fraction(float(near))
    low = near if exact <= fraction else np.nextafter(near, dtype(-math.inf))
    high = near if exact >= fraction else np.nextafter(near, dtype(math.inf))
    return low, high
