"""Optimal play for a challenge whose pools make millions of states. Its figures are narrow intervals."""

from __future__ import annotations

from collections.abc import Sequence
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
from markov_skill.mdp.budget import Budget, work_limit
from markov_skill.mdp.factored.planning import WORK_AN_EDGE
from markov_skill.mdp.objectives import objectives_of
from markov_skill.mdp.planner import Planner, Policy
from markov_skill.mdp.pools.graph import PoolGraph
from markov_skill.mdp.pools.values import PoolValues
from markov_skill.mdp.pools.visits import Visits
from markov_skill.number import Number
from markov_skill.rules import Pool
from markov_skill.solver.rewards import Imprecise

WORK_A_CELL, WORK_A_SITUATION = 8, 5_000
NEXT_WEIGHS = 2.0**-13
"""Ties go by one sum of the objectives, in which each weighs this share of the one before."""


class PoolPlanner(Planner):
    """The best play in one lane, from the explorer's starts."""

    def __init__(self, model: Model, explorer: Explorer, chain: Chain, lane: int) -> None:
        self.model, self.lane, self._budget = model, lane, Budget(model.effort)
        self._starts = {code: place for place, code in enumerate(explorer.start_codes)}
        self._axes, self._reduced = explorer.reduction.axes, explorer.successors.reduced
        self._targets = np.array([leaf.target for leaf in model.tree.leaves])
        self._graph = PoolGraph(chain, model.tree, self._budget)

    def holds(self, code: int) -> bool:
        return code in self._starts

    def wins(self, codes: Sequence[int]) -> list[Number]:
        return [self._win(self._values, code) for code in codes]

    def solutions(self, codes: Sequence[int]) -> list[Solution]:
        return [*map(self._solution, codes)]

    def policy(self, codes: Sequence[int]) -> Policy:
        graph, values, layout = self._graph, self._choices, self.model.tree.layout
        row_of = {code: row for row, code in enumerate(graph.chain.codes.tolist())}

        def taken(code: int) -> list[int]:
            rows, cell = np.array([row_of[self._reduced(code)]]), [0, 0]
            for axis, address in enumerate(self._axes, 2 - len(self._axes)):
                cell[axis] = graph.sizes[axis] - abs(layout.field(code, address))
            return list(
                graph.label[graph.terms.edges(graph.options.edges(rows)[values.best(rows)[:, cell[0], cell[1]]])]
            )

        return taken

    @cached_property
    def _values(self) -> PoolValues:
        return self._weighed(None)

    @cached_property
    def _choices(self) -> PoolValues:
        tallies, labels = self._graph.chain.labels.tallies, np.arange(len(self._targets))
        _, *after_win = objectives_of(self.model, may_stall=False)
        rewards = (each.sign * each.rewards(tallies, labels, self._targets) for each in after_win)
        paid = [each / np.abs(each).max() for each in rewards if each.any()]
        return self._weighed(sum((each * NEXT_WEIGHS**rank for rank, each in enumerate(paid)), np.zeros(len(labels))))

    def _weighed(self, gains: Array | None) -> PoolValues:
        spent, values = self._budget.spent, PoolValues(self._graph, gains)
        self.model.work += int(self._budget.spent - spent) // WORK_AN_EDGE
        return values

    def _win(self, values: PoolValues, code: int) -> Number:
        if not self._graph.is_win.any():
            return Number.of(0)
        value, doubt = Fraction(values.of_starts[self._starts[code]]), Fraction(values.doubt)
        return Number(max(value - doubt, Fraction(0)), min(value + doubt, Fraction(1)))

    def _solution(self, code: int) -> Solution:
        """The figures of the play that was found, with room in its win for the very best."""
        model, chain, visits = self.model, self._graph.chain, Visits(self._choices, self._starts[code])
        chances = {ending: visits.total(self._targets == ~number) for ending, number in model.tree.endings.items()}
        endings = {ending: chance for ending, chance in chances.items() if chance.high}  # 0 only if no play ends so
        totals = {name: visits.total(chain.labels.tallies[:, model.tallies.index(name)]) for name in model.wanted}
        if len(endings) == 1:
            endings = dict.fromkeys(endings, Number.of(1))
        found = Solution(endings, {**totals}, chain.states * chain.cells, tuple(model.starts[0].system.notices()))
        return widened(found, Proof.NEARLY_BEST, self._win(self._choices, code).high, endings)


def pool_planner(model: Model, codes: Sequence[int], lane: int) -> PoolPlanner | None:
    """None for states few enough to get fractions, and for situations past the limit on work."""
    if model.effort.exact or not any(isinstance(slot.variable, Pool) for slot in model.tree.layout.slots):
        return None
    limit = work_limit(model.effort)
    try:
        explorer = model.explore_bundled(codes, lane, lambda cells: limit / (WORK_A_CELL * cells + WORK_A_SITUATION))
        if explorer and (chain := explorer.chain()).states * chain.cells > axes_from(model.effort):
            return PoolPlanner(model, explorer, chain, lane)
    except (Imprecise, LimitError):
        pass
    return None
