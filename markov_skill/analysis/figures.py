"""Comparing and dividing figures, any of which may be an interval or infinite. No comparison is a guess."""

from collections.abc import Sequence
from fractions import Fraction

from markov_skill.errors import LimitError
from markov_skill.number import Number

Figure = Number | None
"""None is an infinite total."""
NARROW = Fraction(1, 10**6)


def is_wide(figure: Figure) -> bool:
    """Whether it is a range that work has not narrowed, rather than an interval that only rounding has left."""
    return figure is not None and figure.high - figure.low > NARROW * max(Fraction(1), figure.high)


def all_alike(figures: Sequence[Figure]) -> bool:
    """Whether all are the same, or are intervals that agree in every digit that could be shown."""
    if any(figure is None for figure in figures):
        return all(figure is None for figure in figures)
    lows, highs = [each.low for each in figures if each], [each.high for each in figures if each]
    return max(lows) <= min(highs) and not any(map(is_wide, figures))


def rows_alike(rows: Sequence[Sequence[Figure]]) -> bool:
    """Whether the rows are `all_alike`, column by column."""
    return all(map(all_alike, zip(*rows, strict=True)))


def surely_below(left: Figure, right: Figure) -> bool:
    return left is not None and (right is None or left.high < right.low)


def undecided(left: Figure, right: Figure) -> bool:
    """Whether it takes exact values to tell which is the greater, or that they are equal."""
    if left is None or right is None or (left.exact is not None and right.exact is not None):
        return False
    return not (surely_below(left, right) or surely_below(right, left))


def unbeaten(wins: Sequence[Number]) -> list[bool]:
    """For each, whether no other is proven to be higher."""
    surely = max((win.low for win in wins), default=0)
    return [win.high >= surely for win in wins]


def difference(left: Figure, right: Figure) -> Figure:
    """None if either is infinite."""
    return None if left is None or right is None else left - right


def ratio(part: Number, whole: Number) -> Number:
    if whole.low <= 0:
        raise LimitError(
            "That ending is too rare for an interval, which is a limit of this method. Ask for exact fractions."
        )
    if part.exact is not None and whole.exact is not None:
        return Number.of(part.low / whole.low)
    return Number(part.low / whole.high, part.high / whole.low)


def share(part: Number, whole: Number) -> Number:
    """The ratio of a part that is known not to exceed the whole."""
    return (part if whole.exact == 1 else ratio(part, whole)).as_chance()
