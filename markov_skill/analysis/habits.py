"""What the best play does differently from the typical one, found by counting what each of them does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from markov_skill.analysis.solving import solved
from markov_skill.analysis.watching import watched
from markov_skill.engine.model import model_of
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.rules import Check, HouseRule, Play, Scene, Setup, System

Totals = Mapping[str, Number | None]
QUICK = {"states": 20_000, "cases": 10_000, "work": 300}
"""The limits within which the other kind of play is worked out unasked."""
LEAST_CHANGE = Fraction(1, 4)
"""In how often a thing is done in one scene. A smaller one is not worth telling."""


class Habit(NamedTuple):
    """How often, in one scene under each kind of play, an option is taken or a character rolls."""

    what: str
    is_option: bool
    typical: Number
    optimal: Number

    @property
    def change(self) -> Fraction:
        return self.optimal.low - self.typical.low


class Habits(HouseRule):
    """Tallies each option that is taken, and each character's checks."""

    name = "habits"
    reads = ()
    only_watches = True

    def tallies(self) -> tuple[str, ...]:
        return tuple(_counted(self.system))

    def chose(self, scene: Scene, option: str) -> None:
        scene.tally(f"chose {option}")

    def before_check(self, scene: Scene, check: Check) -> None:
        scene.tally(f"rolled by {check.who}")


def _counted(system: System) -> dict[str, tuple[str, bool]]:
    options = {f"chose {option}": (option, True) for rule in system.rules for option in rule.options()}
    return options | {f"rolled by {who}": (system.name_of(who), False) for who in system.everyone}


class Rival(NamedTuple):
    """The other kind of play, its chance to win, and how the two differ, the greatest difference first."""

    play: Play
    win: Number
    habits: list[Habit]


def rival_of(setup: Setup, play: Play, effort: Effort, totals: Totals) -> Rival | None:
    """`totals` are from a solve under `play` that `Habits` watched. None unless the other kind of play is quick."""
    other: Play = "optimal" if play == "typical" else "typical"
    limits = {name: min(limit, getattr(effort.limits, name)) for name, limit in QUICK.items()}
    model = model_of(watched(setup, Habits), other, Effort(limits=replace(effort.limits, **limits)))
    try:
        solution = solved(model, or_range=False)
    except LimitError:
        return None
    typical, optimal = (totals, solution.totals) if play == "typical" else (solution.totals, totals)
    habits = _differences(setup.build(), typical, optimal) if typical and optimal else []
    return Rival(other, solution.chance("win"), habits)


def _differences(system: System, typical: Totals, optimal: Totals) -> list[Habit]:
    habits = [
        Habit(what, is_option, usual, best)
        for tally, (what, is_option) in _counted(system).items()
        if (usual := typical[tally]) is not None and (best := optimal[tally]) is not None
    ]
    return sorted((habit for habit in habits if abs(habit.change) >= LEAST_CHANGE), key=lambda one: -abs(one.change))
