"""Every ending and total of one setup."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from markov_skill.analysis.results import Solution
from markov_skill.chain import Chain
from markov_skill.engine.model import Model, model_of
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import is_narrow, on_typical_chain, outcome_of
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.rules import NEVER, WIN, Play, Setup, Situation

if TYPE_CHECKING:
    from markov_skill.mdp.factored.policy import Best

SMALL = 5_000
ONLY_A_RANGE = (
    "The best play is too large to work out within the limits, so its chances are ranges that are proven to hold them. "
    "The least that it wins, and all expected totals, are those of typical play. A higher limit on work may settle it."
)
NOT_CHEAPEST = (
    "Too many plays win equally often to find the cheapest within the limits. The expected totals are those of one."
)


def solve(
    setup: Setup, play: Play = "typical", effort: Effort | None = None, situation: Situation | None = None
) -> Solution:
    return solved(model_of(setup, play, effort or Effort(), situation))


def is_small(setup: Setup, play: Play, effort: Effort) -> bool:
    """Whether it has so few states that dozens of its settings can be solved at once."""
    model = model_of(setup, play, effort)
    return model.retrying(lambda: model.explorer().run(SMALL))


def solved(model: Model) -> Solution:
    return model.retrying(lambda: solutions(model, model.codes())[0])


def solutions(model: Model, codes: Sequence[int], or_ranges: bool = True) -> list[Solution]:
    """One for each start. Optimal play that is past a limit is refused, unless ranges will do."""
    if not model.has_choices(codes):
        return [on_typical_chain(model, [code], lambda chain: _solution(model, chain)) for code in codes]
    from markov_skill.mdp.factored.policy import Planner, planners

    try:
        planner = next(planners(model, codes))
        return under_best_play(model, planner.best(codes)) if isinstance(planner, Planner) else planner.solutions(codes)
    except LimitError:
        if model.effort.exact or not or_ranges:
            raise
    return ranges(model, codes)


def under_best_play(model: Model, best: Best) -> list[Solution]:
    found, starts = [], best.chain.starts
    for index, start in enumerate(starts):
        solution = _solution(model, best.chain.reached([start]) if len(starts) > 1 else best.chain, best.states)
        assert solution
        if not best.cheapest:
            solution = replace(solution, notices=(*solution.notices, NOT_CHEAPEST))
        found.append(_up_to(best.ceilings[index], solution) if best.ceilings else solution)
    return found


def ranges(model: Model, codes: Sequence[int]) -> list[Solution]:
    """For optimal play that is too large to settle: each win chance from that of typical play up to a ceiling."""
    from markov_skill.mdp.relaxed import ceilings

    typical = model.typical()
    typical.wanted = model.wanted
    floors = typical.retrying(lambda: solutions(typical, typical.carried_over(model, codes)))
    found = map(_up_to, ceilings(model, codes), floors)
    return [replace(solution, notices=(ONLY_A_RANGE,)) for solution in found]


def _up_to(ceiling: Fraction, solution: Solution) -> Solution:
    """With room for a better play, which may win as often as this. What it gains, the other endings lose."""
    win = solution.chance(WIN.name)
    doubt, endings = max(ceiling - win.high, Fraction(0)), dict(solution.endings)
    if doubt and not win.high:
        endings[WIN] = win
    first_win = next((ending for ending in endings if ending.name == WIN.name), None)
    others = sum(ending.name != WIN.name for ending in endings)
    for ending, chance in endings.items():
        if ending is first_win:
            endings[ending] = Number(chance.low, chance.high + doubt)
        elif ending.name != WIN.name and (others == 1 or is_narrow(Number(Fraction(0), doubt))):
            endings[ending] = Number(max(chance.low - doubt, Fraction(0)), chance.high)
        elif ending.name != WIN.name:  # a play that differs so much may share out the rest in any way
            endings[ending] = Number(Fraction(0), 1 - win.low)
    return replace(solution, endings=endings)


def _solution(model: Model, chain: Chain, states: int | None = None) -> Solution | None:
    tallies = chain.labels.tallies[:, [model.tallies.index(name) for name in model.wanted]]
    chain = replace(chain, labels=replace(chain.labels, tallies=tallies))
    if (outcome := outcome_of(chain, int(chain.starts[0]), model.effort)) is None:
        return None
    names = list(model.tree.endings)
    endings = {names[number]: chance for number, chance in outcome.endings.items()}
    if outcome.never:
        endings[NEVER] = outcome.never
    totals = dict(zip(model.wanted, outcome.totals, strict=True))
    return Solution(endings, totals, states or chain.states * chain.cells, tuple(model.starts[0].system.notices()))
