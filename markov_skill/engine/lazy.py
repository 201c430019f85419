"""Whole numbers that are looked at only as closely as a rule needs.

A rule sees dice and counts as ints. Comparing one with a number asks a single question of its source, and adding a
number asks none. Any other use resolves the value.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any


class LazySource:
    """A number that is known to lie from `low` to `high`."""

    __slots__ = ("high", "low")
    low: int
    high: int
    rank = 0
    """Where two lazy numbers meet, the one of lower rank is resolved."""
    stays_lazy = False
    """Whether it is cheaper left lazy, even by a rule that keeps it for later."""

    def under(self, cut: int) -> bool:
        """Whether it is less than `cut`. Answering may narrow `low` and `high`."""
        raise NotImplementedError

    def resolve(self) -> int:
        """Its value, which may take many questions."""
        raise NotImplementedError

    def less(self, other: LazySource) -> LazySource | None:
        """Their difference, if that can be asked about without resolving either."""
        return None

    def by_total(self) -> tuple[Any, list[int]] | None:
        """If it follows from one die that nothing else depends on: that die, and its value for each total left."""
        return None


class Lazy:
    """A number that acts as an int, and stands for `sign * source + offset`."""

    __slots__ = ("offset", "sign", "source")

    def __init__(self, source: LazySource, offset: int = 0, sign: int = 1) -> None:
        self.source, self.offset, self.sign = source, offset, sign

    @property
    def stays_lazy(self) -> bool:
        return self.source.stays_lazy

    def by_total(self) -> tuple[Any, list[int]] | None:
        found = self.source.by_total()
        return found and (found[0], [self.sign * value + self.offset for value in found[1]])

    def __index__(self) -> int:
        return self.sign * self.source.resolve() + self.offset

    __int__ = __round__ = __trunc__ = __floor__ = __ceil__ = __index__

    def __lt__(self, other: Any) -> bool:
        if not isinstance(other, int):
            return bool(self - other < 0) if isinstance(other, Lazy) else self < math.ceil(other)
        if self.sign > 0:
            return self.source.under(other - self.offset)
        return not self.source.under(self.offset - other + 1)

    def __le__(self, other: Any) -> bool:
        return self.__lt__(other + 1 if isinstance(other, (int, Lazy)) else math.floor(other) + 1)

    def __ge__(self, other: Any) -> bool:
        return not self.__lt__(other)

    def __gt__(self, other: Any) -> bool:
        return not self.__le__(other)

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Lazy):
            return bool(self - other == 0)
        return hasattr(other, "__floor__") and not self < other and self <= other

    def __bool__(self) -> bool:
        return self < 0 or not self < 1

    def __hash__(self) -> int:
        return hash(int(self))

    def __neg__(self) -> Lazy:
        return Lazy(self.source, -self.offset, -self.sign)

    def __pos__(self) -> Lazy:
        return self

    def __abs__(self) -> Lazy:
        return -self if self < 0 else self

    def __add__(self, other: Any) -> Any:
        if isinstance(other, int):
            return Lazy(self.source, self.offset + other, self.sign)
        if not isinstance(other, Lazy):
            return int(self) + other
        if self.sign != other.sign:
            if self.source is other.source:
                return self.offset + other.offset
            for one, another in ((self, other), (other, self)):
                difference = one.source.less(another.source)
                if difference:
                    return Lazy(difference, self.offset + other.offset, one.sign)
        return other + int(self) if self._is_resolved_before(other) else self + int(other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def times(self, other: Any) -> Any:
        """The product, still lazy. `*` gives a plain int, which any of Python's functions will take."""
        if isinstance(other, Lazy):
            stays, resolved = (other, self) if self._is_resolved_before(other) else (self, other)
            return stays.times(int(resolved))
        if other < 0:
            return -self.times(-other)
        if other == 0:
            return 0
        return self if other == 1 else Lazy(Product(self, other, operator.mul))

    def extreme(self, other: Any, highest: bool) -> Lazy:
        """The higher or the lower of the two, still lazy."""
        return Lazy(Extreme((self, other), highest))

    def _is_resolved_before(self, other: Lazy) -> bool:
        """Whether this is the one to resolve, where only one of the two can stay lazy."""
        mine, theirs = self.source, other.source
        return (mine.rank, mine.high - mine.low) < (theirs.rank, theirs.high - theirs.low)

    def __floordiv__(self, other: Any) -> Any:
        if isinstance(other, int) and other > 0:
            return Lazy(Quotient(self, other, operator.floordiv))
        return int(self) // plain(other)

    def __float__(self) -> float:
        return float(int(self))

    def __format__(self, form: str) -> str:
        return format(int(self), form)

    def __repr__(self) -> str:
        return repr(int(self))


class _Derived(LazySource):
    """A lazy number combined with a positive plain one, by a function that rises with the lazy one."""

    __slots__ = ("by", "function", "number")

    def __init__(self, number: Lazy, by: int, function: Callable[[int, int], int]) -> None:
        self.number, self.by, self.function = number, by, function
        self.low, self.high = (function(end, by) for end in _bounds(number))

    @property
    def rank(self) -> int:  # type: ignore[override]
        return self.number.source.rank

    def by_total(self) -> tuple[Any, list[int]] | None:
        found = self.number.by_total()
        return found and (found[0], [self.function(value, self.by) for value in found[1]])


class Product(_Derived):
    """A lazy number times a positive one."""

    __slots__ = ()

    def under(self, cut: int) -> bool:
        return self.number < -(-cut // self.by)

    def resolve(self) -> int:
        return int(self.number) * self.by


class Quotient(_Derived):
    """A lazy number divided by a positive one, rounded down."""

    __slots__ = ()

    def under(self, cut: int) -> bool:
        return self.number < cut * self.by

    def resolve(self) -> int:
        return find_value(self, self.low)


class Extreme(LazySource):
    """The highest or the lowest of some numbers, lazy or not."""

    __slots__ = ("highest", "numbers")

    def __init__(self, numbers: tuple[Any, ...], highest: bool) -> None:
        self.numbers, self.highest = numbers, highest
        pick = max if highest else min
        lows, highs = zip(*map(_bounds, numbers), strict=True)
        self.low, self.high = pick(lows), pick(highs)

    def under(self, cut: int) -> bool:
        return (all if self.highest else any)(number < cut for number in self.numbers)

    def resolve(self) -> int:
        return (max if self.highest else min)(map(int, self.numbers))

    def less(self, other: LazySource) -> LazySource:
        return Extreme(tuple(number - Lazy(other) for number in self.numbers), self.highest)


def _bounds(number: Any) -> list[int]:
    if not isinstance(number, Lazy):
        return [number, number]
    return sorted(number.sign * end + number.offset for end in (number.source.low, number.source.high))


def find_value(source: LazySource, guess: int) -> int:
    """Exponential search, which takes few questions where the value is near the guess."""
    reach = 1
    if source.under(guess):
        while source.under(guess - reach):
            reach *= 2
        low = guess - reach
        high = guess - reach // 2 - 1
    else:
        while not source.under(guess + reach):
            reach *= 2
        low = guess + reach // 2
        high = guess + reach - 1
    while low < high:
        middle = (low + high + 1) // 2
        if source.under(middle):
            high = middle - 1
        else:
            low = middle
    return low


def plain(value: Any) -> Any:
    """The value with every lazy number in it resolved."""
    if isinstance(value, Lazy):
        return int(value)
    if type(value) in (tuple, frozenset):
        return type(value)(map(plain, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):  # a named tuple
        return value._make(map(plain, value))
    return value


def _define_on_ints(operation: Callable[[Any, Any], Any]) -> None:
    """Gives `Lazy` an operator that resolves it first."""
    name = operation.__name__.strip("_")
    if not hasattr(Lazy, f"__{name}__"):
        setattr(Lazy, f"__{name}__", lambda lazy, other: operation(int(lazy), plain(other)))
    setattr(Lazy, f"__r{name}__", lambda lazy, other: operation(other, int(lazy)))


for _name in ("mul", "floordiv", "truediv", "mod", "pow", "lshift", "rshift", "and_", "or_", "xor"):
    _define_on_ints(getattr(operator, _name))
_define_on_ints(divmod)
