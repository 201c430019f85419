"""Weights in floating point, each as a lower and an upper bound.

All numbers are sums of products of weights, none negative, so a sum of n products is off by a factor of at most
(1 + u)^n, in whatever order it is added, where u is the unit of rounding. Each bound is moved outwards by that much.
Underflow costs far less than `TINY` in all.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from markov_skill.arrays import Array, distinct, run_lengths
from markov_skill.number import Number
from markov_skill.solver.floats import Floats
from markov_skill.solver.rewards import Imprecise

TINY = Fraction(1, 2**800)
HUGE = 1e30
MANY_TERMS = 100_000
"""Past which a few more roundings are worth it, to shorten a correctly rounded sum."""
LAST_ROUNDINGS = Fraction(3, 2**53)
"""Covers turning numbers into doubles, and one correctly rounded sum of those."""


class Bounds:
    """The arithmetic of arrays of weights, by weight, lane and side."""

    def __init__(self, floats: Floats, lanes: int = 1) -> None:
        self.floats, self.lanes = floats, lanes

    def widened(self, weights: Array, roundings: Any) -> Any:
        """Moves bounds outwards by enough for so many roundings, and for this one.

        A thousandth more covers the errors of the errors.
        """
        share = (np.asarray(roundings) + 1) * (1.001 * self.floats.unit)
        return self.floats.moved(weights, np.stack([-share, share], axis=-1)[..., None, :])

    def of(self, weights: Sequence[Any]) -> Array:
        """The bounds of fractions, or of tuples of them by lane."""
        around = cache(self.floats.around)
        fractions = weights if self.lanes == 1 else [fraction for weight in weights for fraction in weight]
        return np.array([*map(around, fractions)], self.floats.dtype).reshape(-1, self.lanes, 2)

    def scaled(self, weights: Array, wholes: Array) -> Any:
        """Each weight times a whole number."""
        if (wholes == 1).all():
            return weights
        factors, which = distinct(wholes)
        return self.products(weights, Bounds(self.floats).of([*map(Fraction, factors.tolist())])[which])

    def ones(self, count: int) -> Array:
        return np.ones((count, self.lanes, 2), self.floats.dtype)

    def products(self, left: Array, right: Array) -> Any:
        return self.widened(self.floats.multiply(left, right), 1)

    def sums(self, weights: Array, starts: Array) -> Any:
        totals = self.floats.sums(weights, starts)
        lengths = run_lengths(starts, len(weights))
        rounded = (lengths > 1).nonzero()[0]
        totals[rounded] = self.widened(totals[rounded], lengths[rounded] - 1)
        return totals

    def geometric_sums(self, loops: Array) -> Any:
        if (self.floats.plain(loops) >= 1).any():
            raise Imprecise
        return self.widened(self.floats.geometric_sums(loops), 2)

    def gaps(self, weights: Array) -> Any:
        """By weight, the most by which an upper bound passes the lower, as a share of the lower; underflow aside."""
        plain, unit = self.floats.plain, self.floats.unit
        low, high = weights[..., 0], weights[..., 1]
        shares = plain(high - low) / (plain(low) + float(np.finfo(self.floats.dtype).tiny) / unit)
        return shares.max(axis=-1) + 2 * unit

    def total(self, terms: Array) -> Number:
        """The sum of one lane's terms."""
        if not len(terms):
            return Number.of(0)
        if len(terms) > MANY_TERMS:
            terms = self.sums(terms, np.arange(0, len(terms), 16))
        low, high = self.floats.plain(terms).reshape(-1, 2).T
        if not (high < HUGE).all():
            raise Imprecise
        return between(Fraction(math.fsum(low.data)), Fraction(math.fsum(high.data)))


def between(low: Fraction, high: Fraction) -> Number:
    """The interval between these bounds, widened for the last roundings and for underflow."""
    return Number(max(Fraction(0), low * (1 - LAST_ROUNDINGS) - TINY), high * (1 + LAST_ROUNDINGS) + TINY)
