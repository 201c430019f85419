"""From the tables to the best play: action elimination, and then policy iteration in fractions.

Only the options that the tables cannot tell from the best are followed, state by state. Where ties make even those too
many, the tables are made again with the costs, which leaves few. That play is not proven best to the last digit, so
its chance to win comes with the tables' upper bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.chain import Chain
from markov_skill.engine.explore import Explorer
from markov_skill.engine.model import Model
from markov_skill.engine.reductions import Reduction, live_fields
from markov_skill.errors import LimitError, UnprovenError
from markov_skill.evaluation.precision import Figures, figures_of, may_be_round, wanted_of
from markov_skill.evaluation.solution import Proof, Solution, solution_of, widened
from markov_skill.limits import Effort, Limits
from markov_skill.mdp.budget import Budget, OverBudget
from markov_skill.mdp.factored.axis_choice import abstraction_of
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.pruning import Pruner
from markov_skill.mdp.factored.symmetry import Symmetry
from markov_skill.mdp.factored.tables import Tables
from markov_skill.mdp.factored.unfolding import Unfolding
from markov_skill.mdp.objectives import objectives_of
from markov_skill.mdp.planner import Planner, Policy
from markov_skill.number import Number
from markov_skill.rules import NEVER, WIN
from markov_skill.solver.field import TooLong
from markov_skill.solver.policy import Objective, best_play, first_play

SMALL_MDP_FACTOR = 8
"""In a small MDP, ties may lead to so many times as many states."""
MOST_REGRET = 1e-8
"""A play is nearly the best if no play can win more often by this much."""
NOT_CHEAPEST = (
    "Too many plays win equally often to find the cheapest within the limits. The expected totals are those of one."
)


class PolicyChain(NamedTuple):
    """The chain of the play that was found."""

    chain: Chain
    proof: Proof
    unfolding: Unfolding


class FactoredPlanner(Planner):
    """The best play in one lane, from any state that the graph holds."""

    def __init__(self, model: Model, graph: Graph, lane: int, budget: Budget) -> None:
        self._model = model
        self._graph = graph
        self._lane = lane
        self._budget = budget
        self._objectives = objectives_of(model, graph.has_cycles)
        self._win_tables = Tables(graph, lane, [], budget)
        self._symmetry: Symmetry | None = None
        self._live = _live_bits(model)

    def holds(self, codes: Sequence[int]) -> bool:
        return self._graph.holds(np.array(codes, self._model.tree.layout.dtype))

    def interval_wins(self, codes: Sequence[int]) -> list[Number]:
        wins = self._win_tables.wins(codes)
        return wins if all(map(_is_narrow, wins)) else self.wins(codes)

    def wins(self, codes: Sequence[int]) -> list[Number]:
        """Fractions, unless ties are too many to settle, or the figures will only be shown rounded."""
        wins = dict(zip(codes, self._win_tables.wins(codes), strict=True))
        doubtful = [code for code, win in wins.items() if not _is_narrow(win) or may_be_round(win)]
        wanted = doubtful if self._model.effort.prefers_intervals else list(wins)
        try:
            if wanted:
                plan = self._exact_play(wanted, self._win_tables, self._objectives[:1])
                wins.update(zip(wanted, self._wins_along(plan.chain), strict=True))
        except TooLong:
            if doubtful:
                floors = self._wins_along(self._nearly_best_play(doubtful, with_costs=False).chain)
                wins |= {code: Number(floor.low, wins[code].high) for code, floor in zip(doubtful, floors, strict=True)}
        return [wins[code] for code in codes]

    def solutions(self, codes: Sequence[int]) -> list[Solution]:
        return self._solutions_of(self.plan(codes), codes)

    def figures(self, codes: Sequence[int], names: Sequence[str]) -> list[Figures]:
        """Where the play is proven, one backward solve gives a figure for all the states."""
        if list(names) == [WIN.name]:
            return super().figures(codes, names)
        plan = self.plan(codes)
        if plan.proof is Proof.PROVEN:
            return self._figures_along(plan.chain, names)
        return [tuple(map(solution.figure, names)) for solution in self._solutions_of(plan, codes)]

    def policy(self, codes: Sequence[int]) -> Policy:
        chain, _, unfolding = self.plan(codes)
        layout = self._model.tree.layout
        live = _live_bits(self._model)

        def live_parts(codes: Array) -> Array:
            return np.asarray(codes & live[layout.places(codes)])

        def live_part(code: int) -> int:
            return code & int(live[code & layout.place_mask])

        leaf_taken = dict(zip(live_parts(chain.codes)[chain.source].tolist(), chain.label.tolist(), strict=True))
        decisions = unfolding.decisions_in(chain, live_parts)
        return Policy(lambda code: [leaf_taken[live_part(code)]], lambda code: decisions(live_part(code)))

    def plan(self, codes: Sequence[int]) -> PolicyChain:
        with suppress(TooLong):
            return self._exact_play(codes, self._win_tables, self._objectives)
        return self._nearly_best_play(codes, with_costs=True)

    # Evaluating a play

    def _wins_along(self, chain: Chain) -> list[Number]:
        return [win for (win,) in self._figures_along(chain, [WIN.name]) if win is not None]

    def _figures_along(self, chain: Chain, names: Sequence[str]) -> list[Figures]:
        return figures_of(chain, [wanted_of(self._model, name) for name in names], self._model.effort) or []

    def _solutions_of(self, plan: PolicyChain, codes: Sequence[int]) -> list[Solution]:
        possible = [*self._model.tree.endings, *([NEVER] if self._graph.has_cycles else [])]
        solutions = []
        for start, bound in zip(plan.chain.starts, self._win_tables.wins(codes), strict=True):
            solution = solution_of(self._model, plan.chain.reached([start]) if len(codes) > 1 else plan.chain)
            assert solution, "a chain without axes always has an answer"
            solution = replace(solution, states=self._win_tables.size)
            if plan.proof is not Proof.PROVEN:
                is_close = bound.high - solution.chance(WIN.name).low < MOST_REGRET
                solution = widened(solution, plan.proof if is_close else Proof.WIN_ONLY, bound.high, possible)
            if not solution.proof.has_totals:
                solution = replace(solution, notices=(NOT_CHEAPEST,))
            solutions.append(solution)
        return solutions

    # Finding a play

    def _exact_play(self, codes: Sequence[int], tables: Tables, objectives: Sequence[Objective]) -> PolicyChain:
        """The best play of the options that the tables leave, in fractions however few digits the answer may have.

        Raises `TooLong` if those options lead to too many states.
        """
        effort = self._model.effort
        few_states, most_states = self._tie_limits(tables)
        pruner = Pruner(tables, self._live, self._symmetry)
        try:
            chain = self._pruned_mdp(codes, pruner, most_states if self._symmetry else few_states)
        except TooLong:
            every_option_wins = tables is self._win_tables and not effort.exact and tables.almost_sure_region(codes)
            if self._symmetry or every_option_wins:
                raise
            self._symmetry = Symmetry(self._graph, self._lane, self._budget)
            pruner = Pruner(tables, self._live, self._symmetry)
            chain = self._pruned_mdp(codes, pruner, most_states)
        limits = replace(effort.limits, digits=max(effort.limits.digits, Limits.digits))
        unfolding = Unfolding(chain, tables)
        is_unfolded = unfolding.given_edge < 0
        first_guess = is_unfolded | np.concatenate(pruner.greedy)[unfolding.given_edge]
        chain = best_play(unfolding.chain, objectives, first_guess, replace(effort, limits=limits))
        return PolicyChain(chain, Proof.PROVEN if tables is self._win_tables else Proof.NEARLY_BEST, unfolding)

    def _tie_limits(self, tables: Tables) -> tuple[float, float]:
        """To how many states ties may lead before symmetry is looked for, and before they are given up.

        Both are higher where the tables took long, since what would come next takes about as long again.
        """
        heuristics = Effort.heuristics
        affordable = tables.work / heuristics.work_a_tied_state
        few = float(np.clip(affordable / 6, heuristics.few_tied_states, 6 * heuristics.few_tied_states))
        if self._model.effort.exact:
            return few, inf
        is_small = self._graph.most_states <= heuristics.small_mdp_states
        most = heuristics.most_tied_states * (SMALL_MDP_FACTOR if is_small else 1)
        return few, max(most, affordable)

    def _nearly_best_play(self, codes: Sequence[int], with_costs: bool) -> PolicyChain:
        """Lets the tables break the ties: by the costs if that fits the limits, or else by taking the first option."""
        tables = self._win_tables
        if with_costs or self._graph.has_cycles:  # the costs keep play from stalling
            with suppress(OverBudget, TooLong):
                tables = self._tables_with_costs(codes)
                return self._exact_play(codes, tables, self._objectives)
        first_only = not self._graph.has_cycles  # on a cycle, the first options might stall
        pruner = Pruner(tables, self._live, self._symmetry, first_only)
        unfolding = Unfolding(self._pruned_mdp(codes, pruner, inf), tables, first_only)
        proof = Proof.WIN_ONLY if tables is self._win_tables else Proof.NEARLY_BEST
        return PolicyChain(first_play(unfolding.chain), proof, unfolding)

    def _tables_with_costs(self, codes: Sequence[int]) -> Tables:
        """Tables that also hold each cost that can be incurred. If a win seems sure, they cover just that region."""
        incurred = self._graph.tallies.sum(axis=0)
        tallies = [tally for sign, tally, _ in self._objectives if sign < 0 and tally is not None and incurred[tally]]
        costs = [None, *tallies] if self._graph.has_cycles else tallies
        region = self._win_tables.almost_sure_region(codes)
        if region:
            tables = Tables(self._graph, self._lane, costs, self._budget, region=region)
            if tables.almost_sure_region(codes):
                return tables
        return Tables(self._graph, self._lane, costs, self._budget)

    def _pruned_mdp(self, codes: Sequence[int], pruner: Pruner, most_states: float) -> Chain:
        """The states to which the options that the pruner keeps lead. Raises `TooLong` if ties make them too many."""
        explorer = Explorer(self._model.tracer, codes, self._model.effort, Reduction(), [self._lane], pruner)

        def is_mostly_ties() -> bool:
            return pruner.ties >= Effort.heuristics.least_tied_share * explorer.done

        try:
            while not explorer.run(most_states):
                if is_mostly_ties():
                    raise TooLong
                most_states = 2 * explorer.numbering.count
        except LimitError:
            if self._model.effort.exact or not (pruner.ties and is_mostly_ties()):
                raise
            raise TooLong from None
        return explorer.chain()


def best_chain(model: Model) -> Chain:
    """The chain of the best play, state by state, for a model of one lane."""
    codes = model.codes()
    if not model.has_choices(codes):
        return model.explore(codes).chain()
    budget = Budget(model.effort)
    plan = FactoredPlanner(model, Graph(abstraction_of(model, codes, budget)), 0, budget).plan(codes)
    if not plan.proof.has_totals:
        raise UnprovenError("its moves")
    return plan.chain


def _is_narrow(win: Number) -> bool:
    return win.high - win.low < Effort.heuristics.most_relative_error


def _live_bits(model: Model) -> Array:
    """By place, the bits of a code that bear on what follows, or that the caller reads."""
    layout = model.tree.layout
    always = layout.mask_of(set(model.watched)) | layout.place_mask
    return np.array([fields | always for fields in live_fields(model.tree)], layout.dtype)
