"""Several dials against several wants: how the wants are typed, and how the settings that were tried are ranked."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from markov_skill.analysis.figures import Figure
from markov_skill.analysis.sweeps import AND
from markov_skill.errors import InputError
from markov_skill.parsing.ranges import SIDES, read_range
from markov_skill.parsing.values import one_by_one, read_name
from markov_skill.rules.text import plain
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import SHORT, Axis
from markov_skill.searches.grid import variant_at
from markov_skill.searches.measure import JudgedFigure, Want, figure_or_sum_named, one_of_each_kind, totals_of
from markov_skill.searches.search import all_met

EXAMPLE = "as in win=70%..80% or checks=7..9"
TENTH = Fraction(1, 10)
RANGE_BEGINS = re.compile(rf"=|(?=[<>\u2264\u2265])|(?:^| )(?=[0-9.]|(?:about|exactly|{'|'.join(SIDES)}) )")
Judgements = Sequence[Sequence[JudgedFigure]]
"""One setting's figures, by want and by case."""


class Obstruction(NamedTuple):
    """How many settings meet a want, and how many meet all the others."""

    met: int
    met_without: int


def read_wants(variant: Variant, axes: Sequence[Axis], given: object) -> dict[Want, str]:
    """Each with its range's text. From "win=70%..80%", "checks<=9" or `{"checks": (7, 9)}`."""
    setups = [variant.setup]
    for axis in axes:  # a switch may bring an ending with it
        for value in axis.values[:SHORT]:
            with suppress(InputError):
                (setup := variant_at(variant, [axis], (value,)).setup).outline()
                setups.append(setup)
    setups = one_of_each_kind(setups)
    wants: dict[Want, str] = {}
    totals = {total for setup in setups for total in totals_of(setup)}
    for name, text in map(_name_and_range, one_by_one(given)):
        of = figure_or_sum_named(setups, name)
        if any(set(want.of.split(AND)) == set(of.split(AND)) for want in wants):
            raise InputError(f"{of} is wanted twice. Give it one range, {EXAMPLE}.")
        wants[Want(of, read_range(text, of not in totals), of not in totals)] = text
    if not wants:
        raise InputError(f"Nothing is wanted yet. Give a figure and a range, {EXAMPLE}.")
    return wants


def names_a_length(given: object) -> bool:
    return any(read_name(name) in ("rounds", "checks") for name, _ in map(_name_and_range, one_by_one(given)))


def _name_and_range(given: object) -> tuple[str, str]:
    if isinstance(given, Mapping):
        ((name, wanted),) = given.items()
        return str(name), _range_text(wanted)
    if not isinstance(given, str) or not (found := RANGE_BEGINS.search(text := " ".join(plain(given).split()))):
        raise InputError(f"{str(given)[:60]!r} is no want. Give a figure and a range, {EXAMPLE}.")
    return text[: found.start()].strip() or "win", text[found.end() :].strip()


def _range_text(given: object) -> str:
    """A pair gives the two ends, of which one may be None."""
    match given:
        case (low, None):
            return f"at least {low}"
        case (None, high):
            return f"at most {high}"
        case (low, high):
            return f"{low}..{high}"
    return " ".join(plain(given).split())


def margin(want: Want, figure: Figure) -> float:
    """How far a figure is inside the nearer end of its range, or if negative outside it. It serves only to rank.

    The unit is the range's width. Where it has none, that is 10 points of chance, or a tenth of the total wanted.
    """
    low, high = want.range.low, want.range.high
    if figure is None or figure.high > 10**100:
        return math.inf if high is None else -math.inf
    if low is not None and high is not None and low < high:
        unit = high - low
    else:
        unit = TENTH if want.is_chance else TENTH * max(abs(Fraction(low or high or 0)), Fraction(1))
    value = figure.value
    above = math.inf if low is None else value - float(low)
    below = math.inf if high is None else float(high) - value
    return round(min(above, below) / float(unit), 9)  # so that a fraction and an interval round it rank alike


def rank(wants: Sequence[Want], judgements: Judgements) -> tuple[int, float, list[float]]:
    """Least for the best setting: one that meets every want, or else misses by least in all.

    Among those, it is the one whose tightest margin is widest, then its next tightest, and so on.
    """
    figures = [(want, judged) for want, by_case in zip(wants, judgements, strict=True) for judged in by_case]
    verdict = all_met(judged for _, judged in figures)
    shortfalls = sorted((-margin(want, judged.figure) for want, judged in figures), reverse=True)
    return (True, None, False).index(verdict), sum(max(0.0, each) for each in shortfalls), shortfalls


def tightest(want: Want, by_case: Sequence[JudgedFigure]) -> JudgedFigure:
    """The case that comes off worst."""
    if len(by_case) == 1:
        return by_case[0]
    return max(by_case, key=lambda judged: rank([want], [[judged]]))


def obstructions(tried: Sequence[Judgements]) -> list[Obstruction]:
    """For each want. What is undecided counts as met, so that no want is blamed without proof."""
    met = [[all_met(by_case) is not False for by_case in judgements] for judgements in tried]
    return [
        Obstruction(sum(row[want] for row in met), sum(all(row[:want] + row[want + 1 :]) for row in met))
        for want in range(len(met[0]))
    ]
