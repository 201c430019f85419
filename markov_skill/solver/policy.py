"""The best play, exactly, by policy iteration: for one objective after another, among the options still tied.

Take any way to play, find what each state is then worth, and switch wherever another option is worth strictly more.
No state ever loses by that. When nothing switches, the values are a fixed point of "take the best option" that some
play attains, and no play attains more than the least such point, so they are the best.

The chances of winning and then of ending at all come first. A play of options tied on these attains both if it ends
wherever it can. Costs are lowered from such a play, and no switch that lowers a cost makes it stall: a closed class
with a switched state in it would have a negative average cost. So a stall is never a cheap way out.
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
        chain, policy = self.chain, self.first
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
    choosing = (run_lengths(options.first, len(options.starts))[chain.source] > 1).nonzero()[0]
    targets, starts = chain.target[choosing], run_starts(options.of_edge[choosing])
    going, live = targets >= 0, None
    while True:
        taken = options.taken(policy)
        flow = Flow.of(chain.only(taken))
        ends = can_end(flow.chain) if flow.trapped.any() else np.ones(chain.states, bool)
        if live is None:
            live = ends
        elif objective.tally is not None and (live & ~ends).any():
            return np.ones(len(options.starts), bool)  # a gain that has no most settles nothing
        exact = Exact(flow, effort)
        rewarded = (rewards[taken].astype(bool) & ends[flow.chain.source]).nonzero()[0]
        values = exact.solve(*exact.expected(rewarded, rewards[taken][rewarded].astype(exact.whole.dtype)), True)
        values.update(targets[going], len(values.factors))
        reached = rewards[choosing].astype(object) * (values.denominator * exact.denominator)
        reached[going] += values.value[targets[going]]
        worth = np.zeros(len(options.starts), object)
        weights = objective.sign * exact.whole[chain.weight[choosing]].astype(object)
        worth[options.of_edge[choosing[starts]]] = np.add.reduceat(reached * weights, starts)
        best: Array = worth == np.maximum.reduceat(worth, options.first)[options.state]
        if best[policy].all():
            return best
        policy = np.where(best[policy], policy, options.first_of(best))
