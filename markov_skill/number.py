"""A result: an exact fraction, or an interval that is proven to hold the true value."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from markov_skill.errors import InputError

SHORT = 10**60


@dataclass(frozen=True, eq=False, repr=False)
class Number:
    """The true value lies between `low` and `high`, both included. It is exact when they are equal.

    It compares with other numbers. A comparison that an interval does not decide is an error, never a guess.

    >>> half = Number.of(Fraction(1, 2))
    >>> half, half.exact, half > 0.4, f"{half:.1%}"
    (Number(1/2), Fraction(1, 2), True, '50.0%')
    """

    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, exact: Number | Fraction | float) -> Number:
        if isinstance(exact, Number):
            return exact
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

    def __format__(self, form: str) -> str:
        return format(self.value, form) if form else repr(self)

    def __repr__(self) -> str:
        if self.exact is None:
            return f"Number(about {self.value!r}, within {float(self.high - self.low) or 1e-300:.0e})"
        if max(abs(self.low.numerator), self.low.denominator) < SHORT:
            return f"Number({self.low})"
        return f"Number(about {self.value!r}, a long fraction)"

    def __add__(self, other: Number) -> Number:
        if not self.high and not self.low:
            return other
        low = self.low + other.low
        both_exact = self.low == self.high and other.low == other.high
        return Number(low, low if both_exact else self.high + other.high)

    def __sub__(self, other: Number) -> Number:
        return Number(self.low - other.high, self.high - other.low)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            return (self.low, self.high) == (other.low, other.high)
        return self.low == self.high == other

    def __hash__(self) -> int:
        return hash(self.low)

    def __lt__(self, other: Number | Fraction | float) -> bool:
        bound = Number.of(other)
        if self.high >= bound.low and self.low < bound.high:
            raise InputError(f"{self!r} is too close to {bound!r} to compare. Ask for exact answers.")
        return self.high < bound.low

    def __gt__(self, other: Number | Fraction | float) -> bool:
        return Number.of(other) < self

    def __le__(self, other: Number | Fraction | float) -> bool:
        return not self > other

    def __ge__(self, other: Number | Fraction | float) -> bool:
        return not self < other
