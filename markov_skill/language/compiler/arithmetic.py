"""Exact arithmetic on what a formula's parts can be: fractions, and whole numbers that may be the engine's lazy ones.

A lazy number knows how to be added, compared, multiplied (`times`) and divided (`//`) without being looked at closely.
Everything here is done with those, on numerators and denominators, which keeps steps cheap and exploding dice finite.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from markov_skill.errors import LimitError, RuleError
from markov_skill.language.compiler.syntax import LARGEST

Value: TypeAlias = Any
"""An int, a bool, a `Fraction`, a lazy int or a `Ratio`."""

KNOWN = frozenset({int, bool, Fraction})
TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Ratio(NamedTuple):
    """A lazy int over a plain positive one."""

    numerator: Any
    denominator: int


_RATIOS = frozenset({Fraction, Ratio})


def _split(value: Value) -> tuple[Any, int]:
    return (value.numerator, value.denominator) if type(value) in _RATIOS else (value, 1)


def _over(numerator: Any, denominator: int) -> Value:
    if isinstance(numerator, int) or denominator > LARGEST:
        return _bounded(int(numerator) if denominator == 1 else Fraction(int(numerator), denominator))
    return numerator if denominator == 1 else Ratio(numerator, denominator)


def _product(one: Any, other: Any) -> Any:
    if not isinstance(one, int):
        return one.times(other)
    return one * other if isinstance(other, int) else other.times(one)


def _in_common(one: Value, other: Value) -> tuple[Any, Any, int]:
    """Both numerators over one denominator, and that."""
    (first, first_under), (second, second_under) = _split(one), _split(other)
    if first_under == second_under:
        return first, second, first_under
    under = lcm(first_under, second_under)
    return _product(first, under // first_under), _product(second, under // second_under), under


def exact(value: Value) -> int | Fraction:
    numerator, denominator = _split(value)
    resolved: int | Fraction = _over(int(numerator), denominator)
    return resolved


def plus(one: Value, other: Value) -> Value:
    if isinstance(one, int) and isinstance(other, int):
        return _bounded(one + other)
    first, second, denominator = _in_common(one, other)
    return _over(first + second, denominator)


def times(one: Value, other: Value) -> Value:
    if isinstance(one, int) and isinstance(other, int):
        return _bounded(one * other)
    (first, first_under), (second, second_under) = _split(one), _split(other)
    return _over(_product(first, second), first_under * second_under)


def minus(one: Value, other: Value) -> Value:
    return plus(one, times(other, -1))


def divided(one: Value, other: Value) -> Value:
    return times(one, 1 / Fraction(_divisor(other)))


def remainder(one: Value, other: Value) -> Value:
    return _bounded(exact(one) % _divisor(other))


def power(base: Value, exponent: Value) -> Value:
    base, exponent = exact(base), exact(exponent)
    if exponent < 0 or exponent.denominator != 1:
        raise RuleError(f"A power of {exponent} can be reached. Use a whole number of 0 or more.")
    if exponent > 64:
        raise LimitError(f"A power of {exponent} is past the limit of 64. Use a smaller one.")
    return _bounded(base ** int(exponent))


def compared(sign: str, one: Value, other: Value) -> bool:
    if type(one) in _RATIOS or type(other) in _RATIOS:
        one, other, _ = _in_common(one, other)
    return TESTS[sign](one, other)


def truth(value: Value) -> bool:
    return bool(value.numerator if type(value) is Ratio else value)


def least(one: Value, other: Value) -> Value:
    return one if compared("<", one, other) else other


def greatest(one: Value, other: Value) -> Value:
    return one if compared(">", one, other) else other


def down(value: Value) -> Value:
    """Rounded down to an int, which may be lazy."""
    numerator, denominator = _split(value)
    return +numerator if denominator == 1 else numerator // denominator


def up(value: Value) -> Value:
    return -whole(times(value, -1))


def whole(value: Value) -> int:
    """Rounded down to a plain int."""
    return value if type(value) is int else int(down(value))


def stored(value: Value) -> Value:
    """Rounded down to a plain int, unless the engine wants it lazy or it holds exploding dice."""
    value = down(value)
    if type(value) is int or value.stays_lazy:
        return value
    try:
        return int(value)
    except LimitError:
        return value


def _divisor(value: Value) -> int | Fraction:
    if not (divisor := exact(value)):
        raise RuleError("A division by zero can be reached. Guard it, as in: if n > 0 then 6 / n else 0.")
    return divisor


def _bounded(value: int | Fraction) -> int | Fraction:
    if type(value) is Fraction and value.denominator == 1:
        value = value.numerator
    if abs(value.numerator) > LARGEST * value.denominator or value.denominator > LARGEST**4:
        raise LimitError(f"A result is past the limit of {LARGEST:,}, or too fine a fraction. Use smaller numbers.")
    return value
