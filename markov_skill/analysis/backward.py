"""A few figures for every start of one model, worked out backwards."""

from __future__ import annotations

from collections.abc import Sequence

from markov_skill.chain import Chain
from markov_skill.engine.model import Model
from markov_skill.evaluation.precision import Figures, figures_of, on_typical_chain, wanted_of


def figures_by_start(model: Model, codes: Sequence[int], names: Sequence[str]) -> list[Figures]:
    """Each name is an ending's or a tally's."""

    def figures_along(chain: Chain) -> list[Figures] | None:
        return figures_of(chain, [wanted_of(model, name) for name in names], model.effort)

    if not model.has_choices(codes):
        return on_typical_chain(model, codes, figures_along, shown_only=True)
    from markov_skill.mdp.planning import Planning

    return Planning(model).ask(lambda planner, own: planner.figures(own, names), codes)
