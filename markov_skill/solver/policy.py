"""The best play, exactly, by policy iteration.

Take any way to play, find what each state is then worth, and switch wherever another option is worth strictly more.
No state ever loses by that. When nothing switches, the values are a fixed point of "take the best option" that some
play attains, and no play attains more than the least such point, so they are the best.
"""

from __future__ import annotations

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts
from markov_skill.chain import Chain
from markov_skill.effort import Effort
from markov_skill.solver.exact import Exact
from markov_skill.solver.flow import Flow


class Options:
    """The options of a decision process. A policy is the option taken, by state."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.starts = chain.option_starts()
        self.of_edge = np.arange(len(self.starts)).repeat(run_lengths(self.starts, len(chain.source)))
        self.state = chain.source[self.starts]
        self.first = run_starts(self.state)

    def chain_under(self, policy: Array) -> Chain:
        return self.chain.only(policy[self.chain.source] == self.of_edge)

    def first_of(self, marked: Array) -> Array:
        """By state, its first marked option, or one past the last option."""
        return np.minimum.reduceat(np.where(marked, np.arange(len(marked)), len(marked)), self.first)

    def first_that_ends(self, marked: Array) -> Array:
        """The first marked option; but where that would only stall, the first that leads toward an ending."""
        chain, policy = self.chain, self.first_of(marked)
        while (flow := Flow.of(self.chain_under(policy))).trapped.any():
            ends = self._can_end(flow.chain)
            leads_out = np.logical_or.reduceat(ends[np.maximum(chain.target, -1)], self.starts)
            better = self.first_of(marked & leads_out & ~ends[self.state])
            possible = better < len(marked)
            if (possible & flow.trapped).any():
                possible &= flow.trapped
            if not possible.any():
                break
            policy = np.where(possible, better, policy)
        return policy

    @staticmethod
    def _can_end(chain: Chain) -> Array:
        """By state, and last for the endings."""
        ends = np.append(np.zeros(chain.states, bool), True)
        source, target = chain.source, np.maximum(chain.target, -1)
        while (reaching := ends[target]).any():
            ends[source[reaching]] = True
            source, target = source[~ends[source]], target[~ends[source]]
        return ends


def best_play(chain: Chain, wins: list[int], guess: Array, effort: Effort) -> Chain:
    """The chain of the play that is likeliest to reach one of these endings. `guess` marks edges of good options."""
    options = Options(chain)
    if len(options.starts) == chain.states:
        return chain
    policy = options.first_of(guess[options.starts])
    won = np.isin(~chain.target, wins)
    choosing = run_lengths(options.first, len(options.starts))[chain.source] > 1
    edges = choosing.nonzero()[0]
    targets = chain.target[edges]
    going = targets >= 0
    starts = run_starts(options.of_edge[edges])
    while True:
        exact = Exact(Flow.of(options.chain_under(policy)), effort)
        values = exact.solve(*exact.ending(wins), backwards=True)
        values.update(targets[going], len(values.factors))
        reached = np.zeros(len(edges), object)
        reached[going] = values.value[targets[going]]
        reached[won[edges]] = values.denominator * exact.denominator
        worth = np.zeros(len(options.starts), object)
        whole = exact.whole[chain.weight[edges]].astype(object)
        worth[options.of_edge[edges[starts]]] = np.add.reduceat(reached * whole, starts)
        best = worth == np.maximum.reduceat(worth, options.first)[options.state]
        if best[policy].all():
            return options.chain_under(options.first_that_ends(best))
        policy = np.where(best[policy], policy, options.first_of(best))
