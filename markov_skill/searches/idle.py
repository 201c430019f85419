"""Settings that seem to change nothing in the figures asked for, and what is true of them.

A setting that leaves the win chance alone may still turn losses into partial wins, and intervals that overlap prove no
equality. So every figure is worked out, as a fraction where it can be, before a setting is said to change nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, surely_below
from markov_skill.analysis.sweeps import sweep_variants
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.rules.variant import Variant
from markov_skill.searches.measure import figure_names, one_of_each_kind


class Sameness(NamedTuple):
    """What holds along a setting with which the figures asked for do not move."""

    moved: list[str]
    """The other endings and totals, which are proven to change."""
    shown_equal: bool
    """Whether the figures asked for are equal as fractions, rather than intervals that overlap."""
    all_equal: bool


def sameness(lines: Sequence[Sequence[Variant]], shown: Sequence[str], effort: Effort) -> Sameness | None:
    """Each line holds variants that seemed alike in the figures `shown`. None if a closer look tells them apart."""
    variants = list(chain(*lines))
    endings, totals = figure_names(one_of_each_kind([variant.setup for variant in variants]))
    names = list(dict.fromkeys([*shown, *endings, *totals]))
    try:
        cells = iter(sweep_variants(variants, names, replace(effort, rounded=False)))
    except LimitError:
        return Sameness([], shown_equal=False, all_equal=False)
    moved, unproven = set(), set()
    for line in lines:
        rows = [next(cells) for _ in line]
        for name, figures in zip(names, zip(*rows, strict=True), strict=True):
            if _differ(figures):
                moved.add(name)
            elif any(figure is not None and figure.exact is None for figure in figures):
                unproven.add(name)
    if moved.intersection(shown):
        return None
    return Sameness([name for name in names if name in moved], unproven.isdisjoint(shown), not (moved or unproven))


def _differ(figures: Sequence[Figure]) -> bool:
    pairs = combinations(set(figures), 2)
    return any(surely_below(one, other) or surely_below(other, one) for one, other in pairs)
