"""Weights in floating point, each as a lower and an upper bound.

All numbers are sums of products of weights, none negative, so a sum of n products is off by a factor of at most
(1 + u)^n, in whatever order it is added, where u is the unit of rounding. Each bound is moved outwards by that much.
Underflow costs far less than `TINY` in all.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from markov_skill.arrays import Array, run_lengths
from markov_skill.number import Number

TINY = Fraction(1, 2**800)
HUGE = 1e30
MOST_DOUBT = 5e-10
"""By how much a figure for a table or a search may be off, as a share of its size."""


class Unsure(Exception):
    """Floating point cannot bound the answer."""


class Bounds:
    """The arithmetic of arrays of weights, by weight, lane and side."""

    def __init__(self, dtype: Any, lanes: int = 1) -> None:
        self.dtype, self.lanes, self.epsilon = dtype, lanes, np.finfo(dtype).eps

    def widened(self, weights: Array, roundings: Any) -> Array:
        """Covers so many roundings, and this one. Epsilon is 2u, so both factors are exact."""
        count = np.asarray(roundings)[..., None] + 1
        steps = np.stack([-count, count + 2 - count % 2], axis=-1).astype(self.dtype)
        return weights * (1 + steps * (self.epsilon / 2))  # type: ignore[no-any-return]

    def of(self, weights: Sequence[Any]) -> Array:
        """Of fractions, or of tuples of them by lane."""
        around = cache(self._around)
        fractions = weights if self.lanes == 1 else [fraction for weight in weights for fraction in weight]
        return np.array([*map(around, fractions)], self.dtype).reshape(-1, self.lanes, 2)

    def _around(self, fraction: Fraction) -> tuple[Any, Any]:
        """The neighbouring numbers with as many bits as the type holds."""
        shift = np.finfo(self.dtype).nmant + fraction.denominator.bit_length() - fraction.numerator.bit_length()
        whole, rest = divmod(fraction.numerator << shift, fraction.denominator)
        low, high = (np.ldexp(self.dtype(str(bits)), -shift) for bits in (whole, whole + bool(rest)))
        return low, high

    def ones(self, count: int) -> Array:
        return np.ones((count, self.lanes, 2), self.dtype)

    def products(self, left: Array, right: Array) -> Array:
        return self.widened(left * right, 1)

    def sums(self, weights: Array, starts: Array) -> Array:
        return self.widened(np.add.reduceat(weights, starts), run_lengths(starts, len(weights)) - 1)

    def repeats(self, loops: Array) -> Array:
        if (loops >= 1).any():
            raise Unsure
        return self.widened(1 / (1 - loops), 2)

    @staticmethod
    def halfway(weights: Array) -> Array:
        return (weights[..., 0] + weights[..., 1]) / 2  # type: ignore[no-any-return]

    def doubt(self, weights: Array) -> Array:
        """By weight, the most by which a bound and the point halfway differ, as a share of either; underflow aside."""
        low, high = weights[..., 0], weights[..., 1]
        shares = (high - low) / (low + np.finfo(self.dtype).tiny / self.epsilon)
        return shares.max(axis=1) / 2 + self.epsilon  # type: ignore[no-any-return]

    def total(self, terms: Array) -> Number:
        """Of one lane's products of up to three factors, added by halves so that each is rounded few times."""
        if not len(terms):
            return Number.of(0)
        roundings, halvings = 3.0, 0  # two for the products, and one for the way back from extended precision
        while len(terms) > 1:
            if (halvings := halvings + 1) == 4:
                terms = terms.astype(np.longdouble)
            half = len(terms) // 2
            terms = np.concatenate([terms[:half] + terms[half : 2 * half], terms[2 * half :]])
            roundings += float(np.finfo(terms.dtype).eps / self.epsilon)
        if not (terms < HUGE).all():
            raise Unsure
        sides = self.widened(terms[0].astype(self.dtype), int(roundings) + 1).ravel()
        return between(*(Fraction(*side.as_integer_ratio()) for side in sides))


def between(low: Fraction, high: Fraction) -> Number:
    """With room for underflow."""
    return Number(max(Fraction(0), low - TINY), high + TINY)
