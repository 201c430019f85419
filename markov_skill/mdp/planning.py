"""Picks the planner: the one for pools if it applies, or else the factored one, or past a limit the range."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import TypeVar

from markov_skill.engine.model import Model
from markov_skill.errors import LimitError
from markov_skill.mdp.budget import WORK_AN_EDGE, Budget
from markov_skill.mdp.factored.axis_choice import abstraction_of
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.policy import FactoredPlanner
from markov_skill.mdp.planner import Planner
from markov_skill.mdp.pools.policy import pool_planner

T = TypeVar("T")
PlannerQuery = Callable[[Planner, Sequence[int]], list[T]]
"""What to ask a planner about some states."""


class Planning:
    """Puts questions about a model's present tree to the planner that suits it, and keeps that for the next."""

    def __init__(self, model: Model, allows_range: bool = True) -> None:
        """Without `allows_range`, optimal play that is past a limit is refused."""
        self._model = model
        self._lanes = max(model.start_lanes) + 1
        self.allows_range = allows_range and not model.effort.exact and self._lanes == 1
        self._kept: Planner | None = None

    def ask(self, question: PlannerQuery[T], codes: Sequence[int]) -> list[T]:
        """The answers of all lanes, in turn. With several lanes, the codes must be those of the model's starts."""
        try:
            return [answer for planner, own in self._planners(codes) for answer in question(planner, own)]
        except LimitError as error:
            self._kept = None
            if not self.allows_range:
                raise
            refusal = str(error)
        from markov_skill.mdp.relaxed import RangePlanner

        return question(RangePlanner(self._model, refusal), codes)

    def _planners(self, codes: Sequence[int]) -> Iterator[tuple[Planner, Sequence[int]]]:
        if self._lanes > 1:
            yield from planners(self._model, codes)
            return
        if self._kept is None or not self._kept.holds(codes):
            self._kept = None  # frees its tables before the next are made
            self._kept, _ = next(planners(self._model, codes))
        yield self._kept, codes


def planners(model: Model, codes: Sequence[int]) -> Iterator[tuple[Planner, Sequence[int]]]:
    """For each lane, its planner and its own codes. The factored planners of all lanes share one graph."""
    lanes = max(model.start_lanes) + 1
    graph_budget = Budget(model.effort)
    graph = None
    for lane in range(lanes):
        own_codes = codes
        if lanes > 1:
            own_codes = [code for code, own in zip(codes, model.start_lanes, strict=True) if own == lane]
        by_pools = None if graph else pool_planner(model, own_codes, lane)
        if by_pools:
            yield by_pools, own_codes
            continue
        if graph is None:
            with graph_budget.searching():
                graph = Graph(abstraction_of(model, codes, graph_budget))
        budget = copy(graph_budget)
        yield FactoredPlanner(model, graph, lane, budget), own_codes
        model.work += int(budget.spent) // WORK_AN_EDGE
