"""The planner that uses the pool tables. Its figures are narrow intervals."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from markov_skill.arrays import Array
from markov_skill.chain import Chain
from markov_skill.engine.explore import Explorer
from markov_skill.engine.model import Model
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import axes_from
from markov_skill.evaluation.solution import Proof, Solution, widened
from markov_skill.mdp.budget import WORK_AN_EDGE, Budget, work_limit
from markov_skill.mdp.objectives import objectives_of
from markov_skill.mdp.planner import Planner, Policy
from markov_skill.mdp.pools.graph import PoolGraph
from markov_skill.mdp.pools.values import PoolValues
from markov_skill.mdp.pools.visits import Visits
from markov_skill.number import Number
from markov_skill.rules import Pool
from markov_skill.solver.rewards import Imprecise

WORK_A_CELL, WORK_AN_ABSTRACT_STATE = 8, 5_000
NEXT_OBJECTIVE_WEIGHT = 2.0**-13
"""Ties go by one sum of the objectives, in which each weighs this share of the one before."""


class PoolPlanner(Planner):
    """The best play in one lane, from the explorer's starts."""

    def __init__(self, model: Model, explorer: Explorer, chain: Chain) -> None:
        self.model = model
        self._budget = Budget(model.effort)
        self._starts = {code: index for index, code in enumerate(explorer.start_codes)}
        self._axes = explorer.reduction.axes
        self._reduced = explorer.successors.reduced
        self._targets = np.array([leaf.target for leaf in model.tree.leaves])
        self._graph = PoolGraph(chain, model.tree, self._budget)

    def holds(self, codes: Sequence[int]) -> bool:
        return all(code in self._starts for code in codes)

    def wins(self, codes: Sequence[int]) -> list[Number]:
        return [self._win(self._values, code) for code in codes]

    def solutions(self, codes: Sequence[int]) -> list[Solution]:
        return [*map(self._solution, codes)]

    def policy(self, codes: Sequence[int]) -> Policy:
        graph = self._graph
        layout = self.model.tree.layout
        state_of_code = {code: state for state, code in enumerate(graph.chain.codes.tolist())}

        def leaves_taken(code: int) -> list[int]:
            states = np.array([state_of_code[self._reduced(code)]])
            cell = [0, 0]
            for axis, address in enumerate(self._axes, 2 - len(self._axes)):
                cell[axis] = graph.sizes[axis] - abs(layout.field(code, address))
            best = graph.options.edges(states)[self._with_choices.best(states)[:, cell[0], cell[1]]]
            return list(graph.label[graph.terms.edges(best)])

        return Policy(leaves_taken)

    @cached_property
    def _values(self) -> PoolValues:
        return self._value_iteration(None)

    @cached_property
    def _with_choices(self) -> PoolValues:
        tallies = self._graph.chain.labels.tallies
        labels = np.arange(len(self._targets))
        _, *tie_breakers = objectives_of(self.model, may_stall=False)
        rewards = (each.sign * each.rewards(tallies, labels, self._targets) for each in tie_breakers)
        gains = np.zeros(len(labels))
        for rank, reward in enumerate(filter(np.any, rewards)):
            gains += reward / np.abs(reward).max() * NEXT_OBJECTIVE_WEIGHT**rank
        return self._value_iteration(gains)

    def _value_iteration(self, gains: Array | None) -> PoolValues:
        spent_before = self._budget.spent
        values = PoolValues(self._graph, gains)
        self.model.work += int(self._budget.spent - spent_before) // WORK_AN_EDGE
        return values

    def _win(self, values: PoolValues, code: int) -> Number:
        if not self._graph.is_win.any():
            return Number.of(0)
        value = Fraction(values.of_starts[self._starts[code]])
        error = Fraction(values.error)
        return Number(value - error, value + error).as_chance()

    def _solution(self, code: int) -> Solution:
        """The figures of the play that was found, with room in its win for the very best."""
        model = self.model
        chain = self._graph.chain
        visits = Visits(self._with_choices, self._starts[code])
        chances = {ending: visits.total(self._targets == ~number) for ending, number in model.tree.endings.items()}
        endings = {ending: chance for ending, chance in chances.items() if chance.high}  # 0 only if no play ends so
        totals = {name: visits.total(chain.labels.tallies[:, model.tallies.index(name)]) for name in model.wanted}
        if len(endings) == 1:
            endings = dict.fromkeys(endings, Number.of(1))
        found = Solution(endings, {**totals}, chain.states * chain.cells, tuple(model.starts[0].system.notices()))
        return widened(found, Proof.NEARLY_BEST, self._win(self._with_choices, code).high, endings)


def pool_planner(model: Model, codes: Sequence[int], lane: int) -> PoolPlanner | None:
    """None for states few enough to get fractions, and for abstract states past the limit on work."""
    if model.effort.exact or not any(isinstance(slot.variable, Pool) for slot in model.tree.layout.slots):
        return None

    def most_abstract_states(cells: int) -> float:
        return work_limit(model.effort) / (WORK_A_CELL * cells + WORK_AN_ABSTRACT_STATE)

    with suppress(Imprecise, LimitError):
        explorer = model.explore_bundled(codes, lane, most_abstract_states)
        chain = explorer.chain() if explorer else None
        if explorer and chain and chain.states * chain.cells > axes_from(model.effort):
            return PoolPlanner(model, explorer, chain)
    return None
