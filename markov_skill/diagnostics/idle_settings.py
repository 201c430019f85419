"""Settings that were given and that change nothing.

The challenge is solved with the setting and with its default, and the fractions are compared. A few plays with the same
dice come first: they tell most settings apart at once, and spare the second solve.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from markov_skill.errors import LimitError, MarkovSkillError
from markov_skill.evaluation.solution import Solution
from markov_skill.rules import Play, Setup
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.text import setting_text
from markov_skill.simulator.game import Game

Solve = Callable[[Setup], Solution | None]
"""None if the challenge is past a limit."""
FAR = 5
PLAYS = 60
STEPS = 3_000
"""So many plays are compared, or as many as take so many steps."""


def idle_setting(name: str, setups: Sequence[Setup], play: Play, solve: Solve) -> str | None:
    """A notice, if the setting is proven to change nothing in any of these setups."""
    pairs = []
    for setup in setups:
        other = _otherwise(setup, name)
        if other is None or other.build().facts() != setup.build().facts() or _play_differently(setup, other):
            return None
        pairs.append((setup, other))
    if not all(_solve_alike(setup, other, solve) for setup, other in pairs):
        return None
    given, instead = (setting_text(name, _value_text(setup.values()[name])) for setup in pairs[0])
    system = setups[0].build()
    if system.has_obstacles and name in ("level", "dc") and name in system.unused_parameters():
        return f'The setting {given} changes nothing, since every DC is a number. To follow it, write "dc" or "dc + 2".'
    return f"The setting {given} changes nothing in {play} play: the odds are the same with {instead}."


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


def _play_differently(one: Setup, other: Setup) -> bool:
    """Whether the same dice are seen to lead to other endings or totals, in typical play."""
    mine, theirs = (Game.of(setup.build(), Random(0)) for setup in (one, other))
    steps = 0
    try:
        for _ in range(PLAYS):
            if mine.play(STEPS) != theirs.play(STEPS) or mine.totals != theirs.totals:
                return True
            steps += mine.steps
            if steps >= STEPS:
                break
    except MarkovSkillError:
        return True
    return False


def _solve_alike(one: Setup, other: Setup, solve: Solve) -> bool:
    """Intervals prove no equality, so only fractions will do."""
    mine = _fractions(solve(one))
    return mine is not None and mine == _fractions(solve(other))


def _fractions(solution: Solution | None) -> dict[object, Fraction | None] | None:
    """Every ending and total, with None for an infinite one. None unless all are exact."""
    if solution is None or any(chance.exact is None for chance in solution.endings.values()):
        return None
    try:
        figures = [*solution.endings.items(), *solution.totals.items()]
    except LimitError:
        return None
    if any(figure is not None and figure.exact is None for _, figure in figures):
        return None
    return {name: None if figure is None else figure.exact for name, figure in figures}


def _value_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or "none"
    return str(value).lower()
