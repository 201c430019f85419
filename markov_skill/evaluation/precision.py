"""Picks how a chain is solved: in fractions where they are not too long, and otherwise as narrow intervals.

Intervals are tried in doubles, then in longer floats. Where neither is precise enough, the answer is exact after all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, inf
from typing import TypeVar

from markov_skill.arrays import Array
from markov_skill.chain import Chain
from markov_skill.engine.model import Model
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.solver.exact import Exact
from markov_skill.solver.field import TooLong
from markov_skill.solver.floats import Floats, LongFloats
from markov_skill.solver.flow import Flow, SplitLanes
from markov_skill.solver.rewards import Absorption, Imprecise, Solver, by_start, outcome, reward_of
from markov_skill.solver.rewards import Wanted as Wanted

T = TypeVar("T")
Figures = tuple[Number | None, ...]
"""None is an infinite total."""

PRECISIONS = Floats(), LongFloats()
WIDEST = Fraction(9, 10**13)
"""The width up to which an interval is an answer: a little under 12 decimal places."""
CHEAP = 1e6
"""Edges times cells, up to which longer floats cost so little that even large totals get their 12 places."""
SHORT_DECIMAL = 10**6
"""The denominator of a decimal that is short enough to be shown in full."""


def wanted_of(model: Model, name: str) -> Wanted:
    """What to ask the solver for, given the name of a tally or of an ending."""
    if name in model.tallies:
        return Wanted(tally=model.tallies.index(name))
    return Wanted(endings=None if name == "never" else endings_called(model, name))


def endings_called(model: Model, name: str) -> list[int]:
    """The numbers of the endings of that name, or of that outcome."""
    return [number for ending, number in model.tree.endings.items() if ending.is_called(name)]


def outcome_of(chain: Chain, start: int, effort: Effort) -> Absorption | None:
    """Every ending and total from one state. None if the chain has axes, and cannot be bounded closely with them."""

    def narrow_outcome(solver: Solver[Number]) -> Absorption:
        endings, never, totals = found = outcome(solver, start)
        chances = [*endings.values(), never or Number.of(0)]
        doubt = sum(chance.high - chance.low for chance in chances if chance.exact is None)
        if doubt >= WIDEST or not all(is_narrow(total) for total in totals if total is not None):
            raise Imprecise
        return found

    floats = PRECISIONS if len(chain.source) * chain.cells > CHEAP else PRECISIONS[1:]
    return _first_answer(narrow_outcome, Flow.of(chain), effort, floats, try_fractions=True)


def figures_of(chain: Chain, wanted: Sequence[Wanted], effort: Effort) -> list[Figures] | None:
    """The wanted figures for each start, lane by lane. None as for `outcome_of`.

    Lanes that cannot be solved together are split in two. The chance of never ending needs each lane by itself.
    """

    def figures(solver: Solver[Number]) -> list[Figures]:
        return list(zip(*(by_start(solver, each) for each in wanted), strict=True))

    with suppress(SplitLanes):
        lane_edges = chain.lanes * len(chain.source)
        small = chain.lanes > 1 and lane_edges <= effort.heuristics.most_lane_edges and effort.fits(2 * chain.size)
        if chain.lanes == 1 or (small and Wanted() not in wanted):
            quick = lane_edges <= effort.heuristics.most_rounded_edges
            try_fractions = quick or not effort.prefers_intervals
            return _first_answer(figures, Flow.of(chain), effort, PRECISIONS, try_fractions)
    lanes = range(chain.lanes)
    half = chain.lanes // 2
    first, second = (figures_of(chain.in_lanes(part), wanted, effort) for part in (lanes[:half], lanes[half:]))
    return first and second and first + second


def chances_everywhere(chain: Chain, wanted: Wanted, effort: Effort) -> tuple[Array, float]:
    """Lower bounds in doubles, by state and cell, and the share by which they may fall short. May raise `Imprecise`."""
    from markov_skill.solver.intervals import Intervals

    flow = Flow.of(chain)
    return Intervals(flow, Floats(), effort).everywhere(reward_of(flow, wanted))


def _first_answer(
    ask: Callable[[Solver[Number]], T], flow: Flow, effort: Effort, precisions: Sequence[Floats], try_fractions: bool
) -> T | None:
    """Asks one solver after another, until one can answer. Only intervals can deal with pools as axes."""
    if try_fractions and not flow.chain.pools:
        with suppress(TooLong):
            return ask(Exact(flow, effort))
    from markov_skill.solver.intervals import Intervals

    for floats in precisions:
        with suppress(Imprecise):
            return ask(Intervals(flow, floats, effort))
        if flow.chain.lanes > 1:
            raise SplitLanes
    return None if flow.chain.pools else ask(Exact(flow, replace(effort, exact=True)))


def is_narrow(number: Number) -> bool:
    """For a total over 1, as a share of its size."""
    return number.exact is not None or number.high - number.low < WIDEST * max(Fraction(1), number.low)


def axes_from(effort: Effort, shown_only: bool = False) -> float:
    """The number of states past which pools become axes, and the answer is therefore an interval."""
    if effort.exact:
        return inf
    if shown_only and effort.rounded:
        return effort.heuristics.most_rounded_states
    return effort.heuristics.most_exact_states


def on_typical_chain(
    model: Model, codes: Sequence[int], solve: Callable[[Chain], T | None], shown_only: bool = False
) -> T:
    """Solves the model's chain: with pools as axes if it is large, and without if `solve` then gives None."""
    found = solve(model.explore(codes, axes_from(model.effort, shown_only)).chain())
    if found is None:
        found = solve(model.explore(codes).chain())
    assert found is not None, "a chain without axes always has an answer"
    return found


def may_be_round(figure: Number | None) -> bool:
    """Whether it is an interval that holds a short decimal, such as a certainty or a half in the last place shown."""
    if figure is None or figure.low is figure.high:
        return False
    narrow = 0 < (figure.high - figure.low) * SHORT_DECIMAL < 1  # to work a wide range out again gains nothing
    return narrow and ceil(figure.low * SHORT_DECIMAL) <= figure.high * SHORT_DECIMAL
