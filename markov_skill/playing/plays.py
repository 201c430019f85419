"""How much the table matters: a scene's chance if nobody Helps, typically, by another way, and at best."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from markov_skill.analysis.sweeps import sweep
from markov_skill.diagnostics.help import Helping, helping_in
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.playing.lookahead import Lookahead
from markov_skill.playing.regrets import Improvement, improvements
from markov_skill.playing.win_chances import WinChances
from markov_skill.rules import Play, Setup
from markov_skill.rules.course import Course
from markov_skill.rules.walker import first_position

QUICK = {"states": 600_000, "work": 1_500, "memory": 550}
"""The limits within which the best play is worked out unasked."""


class BestWay(NamedTuple):
    """Of an obstacle's ways, the one that wins most if typical play takes it first. Places count from 0."""

    obstacle: int
    way: int
    win: Number


class Plays(NamedTuple):
    """`best` is None if it is too much work, and `without_help` if the game has no Help to switch off."""

    setup: Setup
    helping: Helping | None
    without_help: Number | None
    typical: Number
    best: Number | None
    improvements: list[Improvement]
    best_ways: list[BestWay]

    @property
    def course(self) -> Course:
        return cast(Course, self.setup.build())


def plays_of(
    setup: Setup, play: Play, win: Number, effort: Effort, *, with_advice: bool = True, known: WinChances | None = None
) -> Plays:
    """For a scene whose chance under one kind of play is known. If that is the best, so may its tables be."""
    course = cast(Course, setup.checked())
    effort = replace(effort, exact=False, rounded=True)
    typical = win if play == "typical" else _typical_win(setup, effort)
    helping = helping_in(setup)
    without_help = _typical_win(helping.without, effort) if helping and helping.without else None
    best = win if play == "optimal" else None
    advice: list[Improvement] = []
    with suppress(LimitError):
        chances = known or WinChances(setup, "optimal", effort)
        chances.limit(_quick(effort))
        if best is None:
            (best,) = chances.wins([first_position(chances.system)]).values()
        if with_advice:
            advice = improvements(
                Lookahead(setup, "optimal", effort, chances),
                Lookahead(setup, "typical", effort, chances.under_typical_play(effort)),
            )
    ways = _best_ways(setup, course, typical, effort) if with_advice else []
    return Plays(setup, helping, without_help, typical, best, advice, ways)


def _quick(effort: Effort) -> Effort:
    limits = {name: min(limit, getattr(effort.limits, name)) for name, limit in QUICK.items()}
    return replace(effort, limits=replace(effort.limits, **limits))


def _typical_win(setup: Setup, effort: Effort) -> Number:
    (win,) = sweep([setup], "typical", "win", effort)
    assert win is not None
    return win


def _best_ways(setup: Setup, course: Course, typical: Number, effort: Effort) -> list[BestWay]:
    found = []
    for place, obstacle in enumerate(course.obstacles):
        spare = range(obstacle.ways_needed, len(obstacle.ways))
        in_order = sorted(range(len(obstacle.ways)), key=lambda way: way != obstacle.first_way)
        others = [
            BestWay(place, way, _typical_win(setup.with_settings({f"first_way_{place + 1}": way + 1}), effort))
            for way in (in_order[rank] for rank in spare)
        ]
        if others:
            found.append(max([BestWay(place, obstacle.first_way, typical), *others], key=lambda each: each.win.low))
    return found
