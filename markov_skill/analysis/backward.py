"""A few figures for every start of one model, worked out backwards."""

from __future__ import annotations

from collections.abc import Sequence

from markov_skill.analysis.solving import ranges, under_best_play
from markov_skill.chain import Chain
from markov_skill.engine.model import Model
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import Figures, figures_of, on_typical_chain, wanted_of
from markov_skill.rules import WIN


def figures_by_start(model: Model, codes: Sequence[int], names: Sequence[str]) -> list[Figures] | None:
    """Each name is an ending's or a tally's. None where only a solve of each start by itself is sure enough."""
    if not model.has_choices(codes):
        return on_typical_chain(model, codes, lambda chain: _figures(model, chain, names), shown_only=True)
    try:
        return _under_best_play(model, codes, names)
    except LimitError:
        if model.effort.exact or max(model.start_lanes) or not set(names).isdisjoint(model.tallies):
            raise
    return [tuple(map(solution.chance, names)) for solution in ranges(model, codes)]


def _under_best_play(model: Model, codes: Sequence[int], names: Sequence[str]) -> list[Figures]:
    from markov_skill.mdp.factored.policy import Planner, in_lane, planners

    found: list[Figures] = []
    for planner in planners(model, codes):
        own = in_lane(model, codes, planner.lane)
        if list(names) == [WIN.name]:
            found += [(win,) for win in planner.wins(own)]
        elif not isinstance(planner, Planner):
            found += [tuple(map(solution.figure, names)) for solution in planner.solutions(own)]
        elif (best := planner.best(own)).ceilings:
            found += [tuple(map(solution.figure, names)) for solution in under_best_play(model, best)]
        else:
            found += _figures(model, best.chain, names) or []
    return found


def _figures(model: Model, chain: Chain, names: Sequence[str]) -> list[Figures] | None:
    return figures_of(chain, [wanted_of(model, name) for name in names], model.effort)
