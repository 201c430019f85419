"""The occupancy measure of the best play: from one start, how often each term is expected to be taken.

No number is negative, so each is off by no more than a share that grows with the roundings before it. Sweeps of a
cycle stop when next to no chance is left on it, and all that this much could still do is added to the upper bounds.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from markov_skill.arrays import Array, ranges, run_starts, stable_order
from markov_skill.mdp.pools.values import PoolValues
from markov_skill.mdp.runs import Runs
from markov_skill.number import Number
from markov_skill.solver.bounds import between
from markov_skill.solver.floats import ROUNDING

NEXT_TO_NONE = 2.0**-52


class Visits:
    def __init__(self, values: PoolValues, start: int) -> None:
        """`start` is an index into the chain's starts."""
        self._values = values
        self._graph = graph = values.graph
        chain = graph.chain
        self._left = 0.0
        """The chance that was left on cycles when their sweeps stopped."""
        done = steps = most_sweeps = 0
        self._tables = np.zeros((graph.buffers, *graph.sizes))
        self._taken = np.zeros(len(graph.kind))
        """By term."""
        self._reached = np.zeros(chain.states, bool)
        self._tables[graph.buffer[chain.starts[start]], *graph.pools.starts[start]] = 1
        self._reached[chain.starts[start]] = True
        for acyclic, phases in graph.levels[::-1]:
            graph.budget.effort.progress("Following the best play", done, chain.states)
            done += len(acyclic) + sum(map(len, phases))
            for states in graph.batches(acyclic[self._reached[acyclic]]):
                self._pass_on(states, self._emptied(states), on_cycles=False)
            batches = [states for phase in phases for states in graph.batches(phase)]
            sweeps = self._follow_cycles(batches)
            steps += 1 + sweeps * len(batches)
            most_sweeps = max(most_sweeps, sweeps)
        most_arriving = int(np.bincount(graph.target[graph.target < chain.states]).max())
        roundings = steps * most_arriving + len(graph.levels) * most_sweeps + chain.cells + len(graph.kind)
        self._relative_error = Fraction(float(np.expm1(1.01 * (steps * graph.rounding + roundings * ROUNDING))))
        del self._tables

    def total(self, amounts: Array) -> Number:
        """The expected sum of these amounts, which are by label."""
        by_term = amounts[self._graph.label]
        if not by_term.any():
            return Number.of(0)
        total = Fraction(float(self._taken @ by_term))
        unseen = Fraction(self._left) * self._graph.most_steps * int(by_term.max())
        return between(total * (1 - self._relative_error), (total + unseen) * (1 + 2 * self._relative_error))

    def _follow_cycles(self, batches: list[Array]) -> int:
        """Gives the number of sweeps."""
        sweeps = 0
        totals = [np.zeros((len(states), *self._graph.sizes)) for states in batches]
        buffers = [self._graph.buffer[states] for states in batches]
        while (left := sum(self._tables[own].sum() for own in buffers)) > NEXT_TO_NONE:
            sweeps += 1
            for states, total in zip(batches, totals, strict=True):
                visits = self._emptied(states)
                total += visits
                self._pass_on(states, visits, on_cycles=True)
        self._left += left
        for states, total in zip(batches, totals, strict=True):
            self._emptied(states)
            self._pass_on(states, total, on_cycles=False)
        return sweeps

    def _emptied(self, states: Array) -> Array:
        """The visits that have come to these abstract states, whose tables are cleared."""
        buffers = self._graph.buffer[states]
        visits = self._tables.take(buffers, axis=0)
        self._tables[buffers] = 0
        return visits

    def _pass_on(self, states: Array, visits: Array, on_cycles: bool) -> None:
        """Along the terms of the best options: those on cycles, or else the others."""
        graph = self._graph
        counts = graph.options.counts[states]

        # By option:
        options = graph.options.edges(states)
        state = np.arange(len(states)).repeat(counts)
        rank = ranges(np.zeros_like(counts), counts)
        best = self._values.best(states)
        taken = (best[state] == rank.astype(best.dtype)[:, None, None]) & (visits > 0)[state]
        used = taken.any(axis=(1, 2)).nonzero()[0]

        # By term, sorted by target:
        terms = graph.terms.edges(options[used])
        option = used.repeat(graph.terms.counts[options[used]])
        wanted = (graph.on_cycle[terms] == on_cycles).nonzero()[0]
        if not wanted.size:
            return
        wanted = wanted[stable_order(graph.target[terms[wanted]])]
        terms = terms[wanted]
        option = option[wanted]
        flows = visits.take(state[option], axis=0)
        flows *= taken.take(option, axis=0)
        graph.apply_terms(flows, graph.kind[terms], forwards=True)
        target = graph.target[terms]
        to_states = int(target.searchsorted(graph.chain.states))
        flows[to_states:] *= graph.endings.take(target[to_states:] - graph.chain.states, axis=0)
        self._taken[terms] += flows.reshape(len(terms), -1).sum(axis=1)
        if to_states:
            runs = Runs(run_starts(target[:to_states]), to_states)
            target = target[runs.firsts]
            self._tables[graph.buffer[target]] += runs.folded(np.add, flows.take(runs.layout, axis=0))
            self._reached[target] = True
