"""A result: an exact fraction, or an interval that is proven to hold the true value."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from markov_skill.errors import InputError

Operand: TypeAlias = "Number | Fraction | float"
SHORT = 10**60


@dataclass(frozen=True, eq=False, repr=False)
class Number:
    """The true value lies between `low` and `high`, both included. It is exact when they are equal.

    It does arithmetic with other numbers, and compares with them.
    A comparison that an interval does not decide is an error, never a guess.

    >>> half = Number.of(Fraction(1, 2))
    >>> half, half.exact, half > 0.4, f"{half:.1%}"
    (Number(1/2), Fraction(1, 2), True, '50.0%')
    """

    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, exact: Operand) -> Number:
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

    def __round__(self, places: int = 0) -> float:
        """Correctly rounded, or an error if the interval does not decide it."""
        if (low := round(self.low, places)) != round(self.high, places):
            raise InputError(f"{self!r} is not known to {places} places. Round to fewer, or ask for exact answers.")
        return float(low)

    def __neg__(self) -> Number:
        return Number(-self.high, -self.low)

    def __add__(self, other: Operand) -> Number:
        term = Number.of(other)
        if not self.high and not self.low:
            return term
        low = self.low + term.low
        both_exact = self.low == self.high and term.low == term.high
        return Number(low, low if both_exact else self.high + term.high)

    def __sub__(self, other: Operand) -> Number:
        return self + -Number.of(other)

    def __rsub__(self, other: Operand) -> Number:
        return -self + other

    def __mul__(self, other: Operand) -> Number:
        factor = Number.of(other)
        products = [mine * theirs for mine in (self.low, self.high) for theirs in (factor.low, factor.high)]
        return Number(min(products), max(products))

    def __truediv__(self, other: Operand) -> Number:
        divisor = Number.of(other)
        if divisor.low <= 0 <= divisor.high:
            raise ZeroDivisionError(f"{divisor!r} may be 0")
        return self * Number(1 / divisor.high, 1 / divisor.low)

    def __rtruediv__(self, other: Operand) -> Number:
        return Number.of(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            return (self.low, self.high) == (other.low, other.high)
        return self.low == self.high == other

    def __hash__(self) -> int:
        return hash(self.low)

    def __lt__(self, other: Operand) -> bool:
        bound = Number.of(other)
        if self.high >= bound.low and self.low < bound.high:
            raise InputError(f"{self!r} is too close to {bound!r} to compare. Ask for exact answers.")
        return self.high < bound.low

    def __gt__(self, other: Operand) -> bool:
        return Number.of(other) < self

    def __le__(self, other: Operand) -> bool:
        return not self > other

    def __ge__(self, other: Operand) -> bool:
        return not self < other
