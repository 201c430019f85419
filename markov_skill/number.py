"""A result: an exact fraction, or an interval that is proven to hold the true value."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from typing import Any, TypeAlias, TypeVar

from markov_skill.errors import InputError

T = TypeVar("T")
Operand: TypeAlias = "Number | Fraction | float"
SHORT = 10**60
ROOT_BITS = 100


def _on_numbers(operation: Callable[[Number, Number], T]) -> Callable[[Number, Operand], T]:
    """Converts the other operand, but leaves what is no number, such as an array, to its own arithmetic."""

    @wraps(operation)
    def converting(self: Number, other: Operand) -> Any:
        return operation(self, Number.of(other)) if isinstance(other, (Number, numbers.Number)) else NotImplemented

    return converting


@dataclass(frozen=True, eq=False, repr=False)
class Number:
    """The true value lies between `low` and `high`, both included. It is exact when they are equal.

    It does arithmetic with other numbers and in numpy arrays, and compares with them.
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
        if not (isinstance(exact, Fraction) and type(exact.numerator) is type(exact.denominator) is int):
            given: Any = exact
            terms = (given.numerator, given.denominator) if hasattr(given, "denominator") else given.as_integer_ratio()
            exact = Fraction(*map(int, terms))  # numpy's integers would overflow inside a fraction
        return cls(exact, exact)

    @property
    def exact(self) -> Fraction | None:
        return self.low if self.low == self.high else None

    @property
    def value(self) -> float:
        return float(self.low if self.low == self.high else (self.low + self.high) / 2)

    def as_chance(self) -> Number:
        """An interval for a chance, without any part of it that lies under 0 or over 1."""
        if self.low >= 0 and self.high <= 1:
            return self
        return Number(max(self.low, Fraction(0)), min(self.high, Fraction(1)))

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

    def __abs__(self) -> Number:
        return Number(max(self.low, -self.high, Fraction(0)), max(-self.low, self.high))

    @_on_numbers
    def __add__(self, term: Number) -> Number:
        if not self.high and not self.low:
            return term
        low = self.low + term.low
        both_exact = self.low == self.high and term.low == term.high
        return Number(low, low if both_exact else self.high + term.high)

    @_on_numbers
    def __sub__(self, term: Number) -> Number:
        return self + -term

    @_on_numbers
    def __rsub__(self, other: Number) -> Number:
        return other - self

    @_on_numbers
    def __mul__(self, factor: Number) -> Number:
        products = [mine * theirs for mine in (self.low, self.high) for theirs in (factor.low, factor.high)]
        return Number(min(products), max(products))

    @_on_numbers
    def __truediv__(self, divisor: Number) -> Number:
        if divisor.low <= 0 <= divisor.high:
            raise ZeroDivisionError(f"{divisor!r} may be 0")
        return self * Number(1 / divisor.high, 1 / divisor.low)

    @_on_numbers
    def __rtruediv__(self, other: Number) -> Number:
        return other / self

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, power: int) -> Number:
        if power != int(power):
            raise InputError(f"Only whole powers are exact, and {power} is none. Use sqrt(), or float() first.")
        if power < 0:
            return 1 / self**-power
        base = self if power % 2 else abs(self)
        return Number(base.low ** int(power), base.high ** int(power))

    def sqrt(self) -> Number:
        """Exact where the root is a fraction. `numpy.std` calls this."""
        if self.high < 0:
            raise InputError(f"{self!r} is negative, and has no square root.")
        return Number(_roots(max(self.low, Fraction(0)))[0], _roots(self.high)[1])

    def conjugate(self) -> Number:
        """Itself. `numpy.var` calls this."""
        return self

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            return (self.low, self.high) == (other.low, other.high)
        return self.low == self.high == (int(other) if isinstance(other, numbers.Integral) else other)

    def __hash__(self) -> int:
        return hash(self.low)

    @_on_numbers
    def __lt__(self, bound: Number) -> bool:
        if self.high >= bound.low and self.low < bound.high:
            raise InputError(f"{self!r} is too close to {bound!r} to compare. Ask for exact answers.")
        return self.high < bound.low

    @_on_numbers
    def __gt__(self, bound: Number) -> bool:
        return bound < self

    @_on_numbers
    def __le__(self, bound: Number) -> bool:
        return not bound < self

    @_on_numbers
    def __ge__(self, bound: Number) -> bool:
        return not self < bound


def _roots(square: Fraction) -> tuple[Fraction, Fraction]:
    """Fractions on each side of the square root, or twice the root itself."""
    whole, denominator = square.numerator * square.denominator << 2 * ROOT_BITS, square.denominator << ROOT_BITS
    root = math.isqrt(whole)
    return Fraction(root, denominator), Fraction(root if root * root == whole else root + 1, denominator)
