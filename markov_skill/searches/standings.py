"""How variants stand to the first: the change, what it is worth in DC, and where its sign flips."""

from __future__ import annotations

from itertools import pairwise, product
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, difference, surely_below
from markov_skill.diagnostics.dcs import dc_dial
from markov_skill.number import Number
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import Axis
from markov_skill.searches.dial import DialSearch, dial_of
from markov_skill.searches.measure import Meter
from markov_skill.searches.search import run


class WorthInDC(NamedTuple):
    """The shift in the first variant's DCs that has the same effect lies from `low` to `high`, whole numbers.

    `shift` is its place on the straight line between the win chances at those two.
    """

    low: int
    high: int
    shift: Number


class Standing(NamedTuple):
    """A variant's figure, and its `change` from the first variant's, which is None if either is infinite."""

    value: Figure
    change: Figure
    worth: WorthInDC | None


class Flip(NamedTuple):
    """From the setting `before` to the setting `after`, the variant passes the first one, or falls behind it."""

    variant: int
    before: object
    after: object
    rises: bool


def standings(firsts: list[Variant], rows: list[list[Figure]], meter: Meter) -> list[list[Standing]]:
    """`firsts` holds the first variant at each row's setting, or nothing if no worth in DC is wanted."""
    dial = dc_dial(firsts[0].setup) if firsts else ""
    searches = {
        (row, column): DialSearch(first, dial_of(first.setup, dial), "win", value, meter, goes_exact=False)
        for row, first in enumerate(firsts)
        for column, value in enumerate(rows[row])
        if value is not None and _sign(value, rows[row][0])
    }
    run(list(searches.values()))
    return [
        [
            Standing(value, difference(value, values[0]) if column else None, _worth(searches.get((row, column))))
            for column, value in enumerate(values)
        ]
        for row, values in enumerate(rows)
    ]


def _sign(value: Figure, first: Figure) -> int:
    """0 if they are equal, or if intervals cannot tell them apart."""
    return surely_below(first, value) - surely_below(value, first)


def _worth(search: DialSearch | None) -> WorthInDC | None:
    """None if no shift has the same effect, or if the win chance does not fall steadily with the DC."""
    if search is None or search.best is None or search.directions() != {-1}:
        return None
    present = search.present
    assert isinstance(present, int)
    above, low = search.seen[search.best], search.best - present
    if search.target.exact is not None and above == search.target:
        equal = [setting - present for setting, figure in search.seen.items() if figure == above]
        return WorthInDC(low, low, Number.of(low)) if len(equal) == 1 else None
    below = search.seen.get(search.best + 1)
    if above is None or below is None or not surely_below(below, above):
        return None
    gaps = product(*((gap.low, gap.high) for gap in (above - search.target, above - below)))
    shifts = [low + part / whole for part, whole in gaps]
    return WorthInDC(low, low + 1, Number(min(shifts), max(shifts)))


def flips_along(axis: Axis, rows: list[list[Figure]]) -> list[Flip]:
    flips = []
    for variant in range(1, len(rows[0])):
        signs = [(setting, _sign(row[variant], row[0])) for setting, row in zip(axis.values, rows, strict=True)]
        for (before, was), (after, now) in pairwise(sign for sign in signs if sign[1]):
            if was != now:
                flips.append(Flip(variant, before, after, rises=now > 0))
    return flips
