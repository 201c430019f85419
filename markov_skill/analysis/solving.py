"""Every ending and total of one setup."""

from __future__ import annotations

from collections.abc import Sequence

from markov_skill.engine.model import Model, model_of
from markov_skill.evaluation.solution import Solution, typical_solutions
from markov_skill.limits import Effort
from markov_skill.rules import Play, Setup, Situation

SMALL = 5_000


def solve(
    setup: Setup, play: Play = "typical", effort: Effort | None = None, situation: Situation | None = None
) -> Solution:
    return solved(model_of(setup, play, effort or Effort(), situation))


def is_small(setup: Setup, play: Play, effort: Effort) -> bool:
    """Whether it has so few states that dozens of its settings can be solved at once."""
    model = model_of(setup, play, effort)
    return model.retrying(lambda: model.explorer().run(SMALL))


def solved(model: Model, or_range: bool = True) -> Solution:
    return model.retrying(lambda: solutions(model, model.codes(), or_range)[0])


def solutions(model: Model, codes: Sequence[int], or_range: bool = True) -> list[Solution]:
    """One for each of these states. Without `or_range`, optimal play that is past a limit is refused."""
    if not model.has_choices(codes):
        return typical_solutions(model, codes)
    from markov_skill.mdp.planning import Planning

    return Planning(model, or_range).ask(lambda planner, own: planner.solutions(own), codes)
