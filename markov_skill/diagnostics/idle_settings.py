"""Settings that were given and that change nothing.

A setting is compared with its default by running the rules under both, side by side, which tells most apart within a
few steps. Where that finds no difference but has not seen every state, both are solved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from markov_skill.analysis.results import Solution
from markov_skill.diagnostics.branching import Position, first_position
from markov_skill.diagnostics.survey import Surveyor
from markov_skill.errors import MarkovSkillError
from markov_skill.rules import Check, Dice, Ending, Play, Setup
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score
from markov_skill.rules.parameters import Bounded

Solve = Callable[[Setup], Solution | None]
"""None if the challenge is past a limit."""
FAR = 5
UNLUCKY_STEPS = 60


class _Transcriber(Surveyor):
    """Writes down all that bears on the odds, and each check's DC."""

    __slots__ = ("_events", "_ways")

    def transcript(self) -> Iterator[object]:
        """An entry for one play, and then for each state visited."""
        self._ways: list[object] = []
        self._play_unluckily()
        yield self._ways
        self._ways = []
        for position, _ in self.survey():
            yield self._comparable(position), self._ways
            self._ways = []

    def _play_unluckily(self) -> None:
        """With the lowest rolls, which come soonest to the limits that a survey would reach late."""
        position: Position | Ending = first_position(self.system)
        with suppress(MarkovSkillError):
            while isinstance(position, Position) and self.runs < UNLUCKY_STEPS:
                position = next(self.ways(position))

    def ways(self, position: Position) -> Iterator[Position | Ending]:
        self._events: list[object] = []
        for onward in super().ways(position):
            rolls = [(roll.low, roll.high) for roll in self.rolls]
            self._ways.append((self._comparable(onward), self._events, rolls, self._counts))
            self._events = []
            yield onward

    def roll(self, dice: Dice) -> Any:
        self._events.append(dice.pmf)
        return super().roll(dice)

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> Any:
        self._events.append([(roll.dice, score) for roll, score in terms])
        return super().score(terms)

    def chance(self, chance: Fraction) -> bool:
        self._events.append(chance)
        return super().chance(chance)

    def _natural(self, check: Check) -> int:
        self._events.append((check.who, int(check.dc), int(check.modifier)))
        return super()._natural(check)

    def _tally(self, name: str, amount: int) -> None:
        self._events.append((name, int(amount)))

    def _comparable(self, onward: Position | Ending) -> object:
        """A setting may add a variable that then stays at 0."""
        if isinstance(onward, Ending):
            return onward
        values = [(slot.name, slot.key, value) for slot, value in zip(self._slots, onward.values, strict=True) if value]
        return onward.step.step.__qualname__, onward.step.arguments, values


def idle_setting(name: str, setups: Sequence[Setup], play: Play, solve: Solve) -> str | None:
    """A notice, if the setting changes nothing in any of these setups."""
    pairs = []
    for setup in setups:
        other = _otherwise(setup, name)
        if other is None or other.build().facts() != setup.build().facts():
            return None
        pairs.append((setup, other))
    typical = []
    for pair in pairs:
        typical.append(_run_alike(*pair, free=False))
        if typical[-1] is False:
            return None
    any_play = [_run_alike(*pair, free=True) for pair in pairs]
    if play == "optimal" and False in any_play:
        return None
    for pair, proven in zip(pairs, typical if play == "typical" else any_play, strict=True):
        if not proven and not _solve_alike(*pair, solve):
            return None
    given, instead = (f"{name}={_value_text(setup.values()[name])}" for setup in pairs[0])
    if False in any_play:
        return f"The setting {given} changes nothing in typical play, which never takes the options that it bears on."
    return f"The setting {given} changes nothing here: the odds are the same with {instead}."


def _otherwise(setup: Setup, name: str) -> Setup | None:
    """The setup with this setting at its default; or, for a number that is there already, some way off it.

    None if there is no such setup.
    """
    other = replace(setup, settings={key: value for key, value in setup.settings.items() if key != name})
    value, parameter = setup.settings[name], setup.parameter(name)
    try:
        if other.values()[name] == value:
            if not (isinstance(parameter, Bounded) and isinstance(value, int)):
                return None
            farthest = parameter.high if parameter.high - value > value - parameter.low else parameter.low
            other = setup.with_settings({name: max(value - FAR, min(value + FAR, farthest))})
        other.checked()
    except MarkovSkillError:
        return None
    return other


def _run_alike(one: Setup, other: Setup, free: bool) -> bool | None:
    """Whether the rules do the same in both setups. None if an incomplete survey found no difference."""
    scenes = [_Transcriber.of(setup.build(), free=free) for setup in (one, other)]
    if any(mine != theirs for mine, theirs in zip_longest(*(scene.transcript() for scene in scenes))):
        return False
    return True if all(scene.complete for scene in scenes) else None


def _solve_alike(one: Setup, other: Setup, solve: Solve) -> bool:
    mine = solve(one)
    theirs = mine and solve(other)
    return bool(mine and theirs and (mine.endings, mine.totals) == (theirs.endings, theirs.totals))


def _value_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or "none"
    return str(value).lower()
