"""What the engine and the solver find, in the rules' own terms."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from markov_skill.number import Number
from markov_skill.rules import Ending


@dataclass(frozen=True)
class WeighedOption:
    """One way to make the choices that come before the next roll, as (question, answer) pairs, and its win chance."""

    choices: tuple[tuple[str, str], ...]
    win: Number
    typical: bool


@dataclass(frozen=True)
class State:
    """The step that is about to run, and the variables by name and key (None for a single one)."""

    step: str
    arguments: tuple[Hashable, ...]
    values: dict[tuple[str, Hashable], int]


class Transition(NamedTuple):
    """`option` tells apart the ways to choose in one state; the chances of one option's moves add up to 1."""

    source: int
    option: int
    target: int | Ending
    chance: Fraction
    tallies: dict[str, int]


@dataclass(frozen=True)
class ExplicitModel:
    """A chain, or a decision process, one state at a time. Play starts in state 0."""

    states: list[State]
    moves: list[Transition]
