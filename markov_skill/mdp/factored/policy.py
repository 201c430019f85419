"""Optimal play in two passes: floating point over every state, then fractions over the options that may be best.

The second pass follows, state by state, only the options that the first cannot tell from the best. Where ties make even
those too many, the first pass is done again with the costs, which leaves few. The play is then not proven best to the
last digit, so its win chance comes with the first pass's ceiling.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from math import inf
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.chain import Chain
from markov_skill.engine.explore import Explorer
from markov_skill.engine.model import Model
from markov_skill.engine.reductions import Reduction, live_fields
from markov_skill.evaluation.precision import Wanted, figures_of, may_be_round
from markov_skill.limits import Effort, Limits
from markov_skill.mdp.budget import Budget, OverBudget
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.planning import WORK_AN_EDGE, situations_of
from markov_skill.mdp.factored.pruning import Pruner
from markov_skill.mdp.factored.symmetry import Symmetry
from markov_skill.mdp.factored.tables import Tables
from markov_skill.mdp.objectives import objectives_of
from markov_skill.mdp.pools.policy import PoolPlanner, pool_planner
from markov_skill.number import Number
from markov_skill.solver.field import TooLong
from markov_skill.solver.policy import Objective, best_play, first_play

FEW_TIED, MOST_TIED = 5_000, 150_000
"""States that tied options may lead to before symmetry is looked for, and for the ties to be settled in fractions."""
RARELY = 1 / 50
"""Where a smaller share of the states have a tie, it is not ties that make them many."""
WORK_A_STATE = 3_000
"""More are followed where that is still less work than what comes next: symmetry, or tables of the costs."""


class Best(NamedTuple):
    """The chain under the best play. If that is only known to be nearly best, `ceilings` bound each start's win."""

    chain: Chain
    states: int
    ceilings: list[Fraction] | None = None
    cheapest: bool = True
    """False if other plays that win as often may cost less."""


class Planner:
    """The best play in one lane, from any state that the graph holds."""

    def __init__(self, model: Model, graph: Graph, lane: int, budget: Budget) -> None:
        self.model, self.graph, self.lane, self._budget = model, graph, lane, budget
        self._objectives = objectives_of(model, graph.has_cycles)
        self._wins = Tables(graph, lane, [], budget)
        self._symmetry: Symmetry | None = None
        self._live = live_bits(model)

    def holds(self, code: int) -> bool:
        return self.graph.holds(code)

    def wins(self, codes: Sequence[int]) -> list[Number]:
        """Fractions, unless ties are too many to settle, or the figures will only be shown rounded."""
        bounds = self._wins.wins(codes)
        will_do = all(
            win.high - win.low < Effort.heuristics.most_relative_error and not may_be_round(win) for win in bounds
        )
        if will_do and self.model.effort.hurried:
            return bounds
        try:
            best = Best(self._settled(codes, self._wins, self._objectives[:1]), self._wins.size)
        except TooLong:
            if will_do:
                return bounds
            best = self._nearly_best(codes, with_costs=False)
        figures = figures_of(best.chain, [Wanted(endings=self._objectives[0].endings)], self.model.effort)
        wins = [win for (win,) in figures or () if win is not None]
        return [Number(win.low, most) for win, most in zip(wins, best.ceilings, strict=True)] if best.ceilings else wins

    def best(self, codes: Sequence[int]) -> Best:
        with suppress(TooLong):
            return Best(self._settled(codes, self._wins, self._objectives), self._wins.size)
        return self._nearly_best(codes, with_costs=True)

    def choices(self, codes: Sequence[int]) -> Callable[[int], list[int]]:
        """For each state that the best play comes to from these, a leaf of the option that it takes."""
        chain, layout, live = self.best(codes).chain, self.model.tree.layout, live_bits(self.model)
        states = chain.codes & live[layout.places(chain.codes)]
        taken = dict(zip(states[chain.source].tolist(), chain.label.tolist(), strict=True))
        return lambda code: [taken[code & int(live[code & layout.place_mask])]]

    def _nearly_best(self, codes: Sequence[int], with_costs: bool) -> Best:
        tables, ceilings = self._wins, [win.high for win in self._wins.wins(codes)]
        if with_costs or self.graph.has_cycles:  # the costs keep play from stalling
            with suppress(OverBudget, TooLong):
                tables = self._tables_with_costs(codes)
                return Best(self._settled(codes, tables, self._objectives), self._wins.size, ceilings)
        chain = first_play(self._followed(codes, Pruner(tables, self._live, self._symmetry, first=True), inf))
        return Best(chain, self._wins.size, ceilings, cheapest=tables is not self._wins)

    def _tables_with_costs(self, codes: Sequence[int]) -> Tables:
        """With those of the costs that can be incurred. If a win seems sure, only for the states from which it is."""
        paid = self.graph.tallies.sum(axis=0)
        tallies = [tally for sign, tally, _ in self._objectives if sign < 0 and tally is not None and paid[tally]]
        costs = [None, *tallies] if self.graph.has_cycles else tallies
        if sure := self._wins.sure_from(codes):
            tables = Tables(self.graph, self.lane, costs, self._budget, sure=sure)
            if tables.sure_from(codes):
                return tables
        return Tables(self.graph, self.lane, costs, self._budget)

    def _settled(self, codes: Sequence[int], tables: Tables, objectives: Sequence[Objective]) -> Chain:
        """The best play of those that the tables leave, in fractions however few digits the answer may have."""
        effort, pruner = self.model.effort, Pruner(tables, self._live, self._symmetry)
        most = inf if effort.exact else max(MOST_TIED, tables.work / WORK_A_STATE)
        few = min(max(FEW_TIED, tables.work / WORK_A_STATE / 6), 6 * FEW_TIED)
        try:
            chain = self._followed(codes, pruner, most if self._symmetry else few)
        except TooLong:
            ties_abound = tables is self._wins and not effort.exact and tables.sure_from(codes)
            if self._symmetry or ties_abound:
                raise
            self._symmetry = Symmetry(self.graph, self.lane, self._budget)
            chain = self._followed(codes, pruner := Pruner(tables, self._live, self._symmetry), most)
        effort = replace(effort, limits=replace(effort.limits, digits=max(effort.limits.digits, Limits.digits)))
        return best_play(chain, objectives, np.concatenate(pruner.seem_best), effort)

    def _followed(self, codes: Sequence[int], pruner: Pruner, most_states: float) -> Chain:
        explorer = Explorer(self.model.tracer, codes, self.model.effort, Reduction(), [self.lane], pruner)
        while not explorer.run(most_states):
            if pruner.ties >= RARELY * explorer.done:
                raise TooLong
            most_states = 2 * explorer.numbering.count
        return explorer.chain()


def planners(model: Model, codes: Sequence[int]) -> Iterator[Planner | PoolPlanner]:
    """One for each lane, for all that these states lead to."""
    budget, graph = Budget(model.effort), None
    for lane in range(max(model.start_lanes) + 1):
        if not graph and (planner := pool_planner(model, in_lane(model, codes, lane), lane)):
            yield planner
            continue
        graph = graph or Graph(situations_of(model, codes, budget))
        own = copy(budget)
        yield Planner(model, graph, lane, own)
        model.work += int(own.spent) // WORK_AN_EDGE


def in_lane(model: Model, codes: Sequence[int], lane: int) -> Sequence[int]:
    """Where there are several lanes, the codes are those of the model's starts."""
    return list(compress(codes, (own == lane for own in model.start_lanes))) if max(model.start_lanes) else codes


def best_chain(model: Model) -> Chain:
    """State by state, for a model of one lane."""
    if not model.has_choices(codes := model.codes()):
        return model.explore(codes).chain()
    budget = Budget(model.effort)
    return Planner(model, Graph(situations_of(model, codes, budget)), 0, budget).best(codes).chain


def live_bits(model: Model) -> Array:
    """By place, the bits of a code that bear on what follows, or that the caller reads."""
    layout = model.tree.layout
    always = layout.mask_of(set(model.watched)) | layout.place_mask
    return np.array([fields | always for fields in live_fields(model.tree)], layout.dtype)
