"""A target for a chance or a total: how it is typed, which dial to turn for it, and finer dials."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, surely_below
from markov_skill.diagnostics.dcs import dcs_of, difficulty_dial
from markov_skill.diagnostics.obstacles import obstacles_of
from markov_skill.errors import InputError
from markov_skill.number import Number
from markov_skill.parsing.ranges import Range
from markov_skill.parsing.values import read_amount, read_chance
from markov_skill.rules import LOSS, WIN, Pool, Setup, Track
from markov_skill.rules.obstacle import shift_name
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.text import plain
from markov_skill.rules.variant import Variant
from markov_skill.searches.dial import DialSearch, dial_of, winnable
from markov_skill.searches.measure import Meter, Want, figure_or_sum_named, totals_of
from markov_skill.searches.search import run

MOST_OBSTACLES = 6
"""Whose DCs are nudged one at a time. Each costs a solve of the whole scene."""
MOST_FINER = 4


class Target(NamedTuple):
    """At least `amount` of an ending's chance or, unless `is_chance`, of an expected total."""

    of: str
    amount: Fraction
    is_chance: bool

    @property
    def want(self) -> Want:
        return Want(self.of, Range(low=self.amount), self.is_chance)

    @property
    def is_length(self) -> bool:
        return self.of in ("rounds", "checks")


def read_target(setup: Setup, given: object) -> Target:
    """From 75%, 0.75 or 3/4, or with a name: "3 rounds", "rounds=3", "loss=10%"."""
    given = re.sub(" ?per ?cent$", "%", plain(given)) if isinstance(given, str) else given
    text = given if isinstance(given, str) else ""
    amount, name = r"(?P<amount>[-+0-9.][0-9./ ]*%?)", r"(?P<name>[^\W\d][\w +-]*)"
    match = re.fullmatch(f"{name}= *{amount}", text[:200]) or re.fullmatch(f"{amount} *{name}", text[:200])
    if not match or re.fullmatch("e-?[0-9]+", match["name"]):
        if reason := setup.build().missing_aim():
            raise InputError(f"A chance to win needs an aim. {reason}")
        return Target("win", read_chance(given), is_chance=True)
    of = figure_or_sum_named([setup], match["name"].strip())
    if of in totals_of(setup):
        return Target(of, read_amount(match["amount"]), is_chance=False)
    return Target(of, read_chance(match["amount"]), is_chance=True)


def default_dial(setup: Setup, target: Target) -> str:
    """A length is set by the challenge's size, and all else by its difficulty."""
    system = setup.build()
    if target.is_length and obstacles_of(setup) and "extra_needs" in setup.parameters():
        return "extra_needs"
    sized = target.is_length and isinstance(setup.parameter(system.size_dial), Bounded)
    return system.size_dial if sized else difficulty_dial(setup)


class FoundSetting(NamedTuple):
    """The hardest setting that meets a target, the DCs that it means, and what it gives."""

    setting: int
    dcs: dict[str, int]
    value: Figure


def find_settings(
    targets: list[Target], vary: str, settings: list[object] | None, cells: list[Variant], meter: Meter
) -> list[list[DialSearch]]:
    """For each cell and target, a search that has run."""
    dials = [dial_of(cell.setup, vary, settings) for cell in cells]
    searches = [
        [DialSearch(cell, dial, target.of, Number.of(target.amount), meter) for target in targets]
        for cell, dial in zip(cells, dials, strict=True)
    ]
    run([search for cell in searches for search in cell])
    if not targets[0].is_chance and settings is None:
        searches = [[search if search.best is None else winnable(search) for search in cell] for cell in searches]
    return searches


def found_by(search: DialSearch, like: Collection[str]) -> FoundSetting | None:
    if search.best is None:
        return None
    return FoundSetting(search.best, dcs_of(search.at(search.best).setup, like), search.seen[search.best])


def finer_settings(search: DialSearch) -> list[tuple[int, dict[str, int]]]:
    """One more or one less of what the challenge counts, where that lands surely nearer than the dial alone."""
    if search.best is None or search.next is None:
        return []
    starts = [search.best, search.next]
    if search.variant.setup.system.has_obstacles:  # each obstacle costs a solve, so only the nearer setting is nudged
        starts = [min(starts, key=lambda setting: _nearness(search.seen[setting], search.target))]
    candidates = [
        (setting, change, changed)
        for setting in starts
        for change, changed in _nudged(search.at(setting).setup, search.dial.name)
        if search.want.of != "win" or _is_harder(search.at(setting).setup, change) in (None, setting == search.best)
    ]
    figures = search.meter.figures([search.variant._replace(setup=setup) for *_, setup in candidates], search.want.of)
    to_beat = _distance(search.seen[search.best], search.target)
    nearer = [
        (distance.low, setting, change)
        for (setting, change, _), figure in zip(candidates, figures, strict=True)
        if (distance := _distance(figure, search.target)) is not None and surely_below(distance, to_beat)
        if figure != search.seen[setting]
    ]
    return [(setting, change) for _, setting, change in sorted(nearer, key=lambda found: found[0])[:MOST_FINER]]


def _nudged(setup: Setup, besides: str) -> list[tuple[dict[str, int], Setup]]:
    """The dials are the parameters that share a name with a variable, as `successes` does, or else the size dial.

    A scene has the DCs of each obstacle too.
    """
    system, values = setup.build(), setup.values()
    names = [name for name in system.variables() if isinstance(setup.parameters().get(name), Bounded)]
    nudged = []
    for name in [*_obstacle_dials(setup), *(names or [system.size_dial])]:
        if name not in (besides, "party_size") and isinstance(value := values[name], int):
            for change in ({name: value + 1}, {name: value - 1}):
                try:
                    (changed := setup.with_settings(change)).checked()
                except InputError:
                    continue
                nudged.append((change, changed))
    return nudged


def _obstacle_dials(setup: Setup) -> list[str]:
    """With one obstacle, its dial would be the same as `dc_shift`. Of many, a few are taken, from all along the way."""
    obstacles = len(obstacles_of(setup))
    tried = min(obstacles, MOST_OBSTACLES) if obstacles > 1 else 0
    names = (shift_name(1 + rank * (obstacles - 1) // (tried - 1)) for rank in range(tried))
    return [name for name in names if name in setup.parameters()]


def _is_harder(setup: Setup, change: dict[str, int]) -> bool | None:
    """True for a success more, a failure less or a higher DC. None for any other parameter."""
    ((name, value),) = change.items()
    variable, old = setup.build().variables().get(name), setup.values()[name]
    if name in _obstacle_dials(setup) and isinstance(old, int):
        return value > old
    if not (isinstance(variable, Track | Pool) and variable.ending in (WIN, LOSS) and isinstance(old, int)):
        return None
    return (value > old) == (variable.ending == WIN)


def _distance(figure: Figure, target: Number) -> Figure:
    return None if figure is None else abs(figure - target)


def _nearness(figure: Figure, target: Number) -> float:
    distance = _distance(figure, target)
    return math.inf if distance is None else distance.value
