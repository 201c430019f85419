"""A result: an exact fraction, or an interval that is proven to hold the true value."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Number:
    """The true value lies between `low` and `high`, both included. It is exact when they are equal.

    >>> Number.of(Fraction(3, 4)).exact
    Fraction(3, 4)
    """

    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, exact: Fraction | int) -> Number:
        fraction = exact if isinstance(exact, Fraction) else Fraction(exact)
        return cls(fraction, fraction)

    @property
    def exact(self) -> Fraction | None:
        return self.low if self.low == self.high else None

    @property
    def value(self) -> float:
        return float(self.low if self.low == self.high else (self.low + self.high) / 2)

    def __float__(self) -> float:
        return self.value

    def __add__(self, other: Number) -> Number:
        low = self.low + other.low
        both_exact = self.low == self.high and other.low == other.high
        return Number(low, low if both_exact else self.high + other.high)

    def __sub__(self, other: Number) -> Number:
        return Number(self.low - other.high, self.high - other.low)
