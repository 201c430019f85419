"""Lexicographic policy iteration in fractions: the best play by one objective after another, among those still tied.

Take any policy, work out its values, and switch wherever another option has a strictly higher Q-value. No state ever
loses by that. When nothing switches, the values solve the Bellman equation and some policy attains them. No policy
attains more than the least solution, so they are the best.

The chances of winning and then of ending at all come first. A play of options tied on these attains both if it ends
wherever it can. Costs are lowered from such a play, and no switch that lowers a cost makes it stall: a closed class
with a switched state in it would have a negative average cost. So a stall is never a cheap way out. A gain is
different: if a switch that raises one does stall, it has no most, and that objective is passed over.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, reachable, run_lengths, run_starts
from markov_skill.chain import Chain
from markov_skill.limits import Effort
from markov_skill.solver.exact import Exact
from markov_skill.solver.flow import Flow


class Objective(NamedTuple):
    """A tally's expected total, or else the chance of any of these endings: the most of it, or with -1 the least."""

    sign: int
    tally: int | None = None
    endings: Sequence[int] = ()

    def rewards(self, tallies: Array, label: Array, target: Array) -> Array:
        """By edge, what it adds. `tallies` is by label and tally."""
        if self.tally is None:
            return np.isin(~target, self.endings).astype(np.int64)
        return np.asarray(tallies[label, self.tally])


class Options:
    """The options of a decision process. A policy is the option taken, by state."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.starts = chain.option_starts()
        self.of_edge = np.arange(len(self.starts)).repeat(run_lengths(self.starts, len(chain.source)))
        self.state = chain.source[self.starts]
        self.first = run_starts(self.state)

    def taken(self, policy: Array) -> Array:
        """By edge, whether it belongs to the policy."""
        return np.asarray(policy[self.chain.source] == self.of_edge)

    def first_of(self, marked: Array) -> Array:
        """By state, its first marked option, or one past the last option."""
        return np.minimum.reduceat(np.where(marked, np.arange(len(marked)), len(marked)), self.first)

    def first_that_ends(self) -> Array:
        """The first option; but where that would only stall, the first that leads toward an ending."""
        chain = self.chain
        policy = self.first
        while (flow := Flow.of(chain.only(self.taken(policy)))).trapped.any():
            ends = np.append(can_end(flow.chain), True)  # the last stands for the endings
            leads_out = np.logical_or.reduceat(ends[np.maximum(chain.target, -1)], self.starts)
            better = self.first_of(leads_out & ~ends[self.state])
            possible = better < len(self.starts)
            if (possible & flow.trapped).any():
                possible &= flow.trapped
            if not possible.any():
                break
            policy = np.where(possible, better, policy)
        return policy


def can_end(chain: Chain) -> Array:
    """By state, whether some path leads from it to an ending."""
    going = chain.target >= 0
    return reachable(chain.target[going], chain.source[going], chain.source[~going], chain.states)


def first_play(chain: Chain) -> Chain:
    """The chain of the first listed options that do not stall."""
    options = Options(chain)
    return chain.only(options.taken(options.first_that_ends())).reached()


def best_play(chain: Chain, objectives: Sequence[Objective], guess: Array, effort: Effort) -> Chain:
    """The chain of the play that is best by the first objective, of those by the second, and so on.

    The first two are the chances of a win and of any ending. `guess` marks the edges of options that seem to win most.
    """
    for number, objective in enumerate(objectives):
        options = Options(chain)
        if len(options.starts) == chain.states:
            return chain
        if (rewards := objective.rewards(chain.labels.tallies, chain.label, chain.target)).any():
            policy = options.first_that_ends() if number else options.first_of(guess[options.starts])
            best = _best_options(options, objective, rewards, policy, effort)
            chain = chain.only(best[options.of_edge]).reached()
    return first_play(chain)


def _best_options(options: Options, objective: Objective, rewards: Array, policy: Array, effort: Effort) -> Array:
    """Marks the options that are best by this objective. What is tallied once play can no longer end does not count."""
    chain = options.chain
    could_end = None
    while True:
        taken = options.taken(policy)
        flow = Flow.of(chain.only(taken))
        ends = can_end(flow.chain) if flow.trapped.any() else np.ones(chain.states, bool)
        if could_end is None:
            could_end = ends
        elif objective.tally is not None and (could_end & ~ends).any():
            return np.ones(len(options.starts), bool)  # a gain that has no most settles nothing
        rewarded = (rewards[taken].astype(bool) & ends[flow.chain.source]).nonzero()[0]
        exact = Exact(flow, effort)
        q_values = objective.sign * _q_values(options, exact, rewarded, rewards[taken][rewarded], rewards)
        best: Array = q_values == np.maximum.reduceat(q_values, options.first)[options.state]
        if best[policy].all():
            return best
        policy = np.where(best[policy], policy, options.first_of(best))


def _q_values(options: Options, exact: Exact, rewarded: Array, amounts: Array, rewards: Array) -> Array:
    """By option, the numerator of its Q-value over a common denominator; 0 where a state has just one option.

    `exact` solves the policy's chain, in which the `rewarded` edges have these `amounts`. `rewards` is for all edges.
    """
    chain = options.chain
    edges = (run_lengths(options.first, len(options.starts))[chain.source] > 1).nonzero()[0]
    to_states = chain.target[edges] >= 0
    targets = chain.target[edges][to_states]
    values = exact.solve(*exact.expected(rewarded, amounts.astype(exact.whole.dtype)), True)
    values.update(targets, len(values.factors))
    terms = rewards[edges].astype(object) * (values.denominator * exact.denominator)
    terms[to_states] += values.value[targets]
    terms *= exact.whole[chain.weight[edges]].astype(object)
    starts = run_starts(options.of_edge[edges])
    q_values = np.zeros(len(options.starts), object)
    q_values[options.of_edge[edges[starts]]] = np.add.reduceat(terms, starts)
    return q_values
