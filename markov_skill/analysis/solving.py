"""One setup's endings and totals. A model with choices goes to the planners, and any other to its chain."""

from __future__ import annotations

from collections.abc import Sequence

from markov_skill.chain import Chain
from markov_skill.engine.model import Model, model_of
from markov_skill.evaluation.precision import Figures, figures_of, on_typical_chain, wanted_of
from markov_skill.evaluation.solution import Solution, typical_solutions
from markov_skill.limits import Effort
from markov_skill.rules import Play, Setup, Situation

FEW_STATES = 5_000


def solve(
    setup: Setup, play: Play = "typical", effort: Effort | None = None, situation: Situation | None = None
) -> Solution:
    return solved(model_of(setup, play, effort or Effort(), situation))


def is_small(setup: Setup, play: Play, effort: Effort) -> bool:
    """Whether it has so few states that dozens of its settings can be solved at once."""
    model = model_of(setup, play, effort)
    return model.retrying(lambda: model.explorer().run(FEW_STATES))


def solved(model: Model, allows_range: bool = True) -> Solution:
    return model.retrying(lambda: solutions(model, model.codes(), allows_range)[0])


def solutions(model: Model, codes: Sequence[int], allows_range: bool = True) -> list[Solution]:
    """One for each of these states. Without `allows_range`, optimal play that is past a limit is refused."""
    if not model.has_choices(codes):
        return typical_solutions(model, codes)
    from markov_skill.mdp.planning import Planning

    return Planning(model, allows_range).ask(lambda planner, own: planner.solutions(own), codes)


def figures_by_start(model: Model, codes: Sequence[int], names: Sequence[str]) -> list[Figures]:
    """Only a few figures for each of these states, worked out backwards. Each name is an ending's or a tally's."""

    def figures_along(chain: Chain) -> list[Figures] | None:
        return figures_of(chain, [wanted_of(model, name) for name in names], model.effort)

    if not model.has_choices(codes):
        return on_typical_chain(model, codes, figures_along, shown_only=True)
    from markov_skill.mdp.planning import Planning

    return Planning(model).ask(lambda planner, own: planner.figures(own, names), codes)
