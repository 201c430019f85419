"""The chance of each outcome, and of each or a better one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from markov_skill.evaluation.solution import Solution
from markov_skill.number import Number
from markov_skill.rules.outcome import Outcome


class OutcomeOdds(NamedTuple):
    name: str
    chance: Number
    or_better: Number


def outcome_odds(outcomes: Sequence[Outcome], solution: Solution) -> tuple[OutcomeOdds, ...]:
    """The best first."""
    ladder = []
    so_far = Number.of(0)
    for outcome in outcomes:
        chance = solution.chance(outcome.figure)
        so_far = so_far + chance
        ladder.append(OutcomeOdds(outcome.name, chance, so_far.as_chance()))
    return tuple(ladder)
