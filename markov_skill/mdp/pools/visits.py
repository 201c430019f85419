"""Follows the best options from one start, and finds how often each way through the rules is taken.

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
        """`start` is a place among the chain's starts."""
        self._values, self._graph = values, (graph := values.graph)
        chain, done, self._left, steps, additions = graph.chain, 0, 0.0, 0, 0
        self._tables = np.zeros((graph.slots, *graph.sizes))
        self._taken = np.zeros(len(graph.kind))
        """By term."""
        self._reached = np.zeros(chain.states, bool)
        self._tables[graph.slot[chain.starts[start]], *graph.pools.starts[start]] = 1
        self._reached[chain.starts[start]] = True
        for plain, phases in graph.levels[::-1]:
            graph.budget.effort.progress("Following the best play", done, chain.states)
            done += len(plain) + sum(map(len, phases))
            for rows in graph.batches(plain[self._reached[plain]]):
                self._pass_on(rows, self._emptied(rows), staying=False)
            batches = [rows for phase in phases for rows in graph.batches(phase)]
            sweeps = self._follow_cycles(batches)
            steps, additions = steps + 1 + sweeps * len(batches), max(additions, sweeps)
        arriving = int(np.bincount(graph.target[graph.target < chain.states]).max())
        roundings = steps * arriving + len(graph.levels) * additions + chain.cells + len(graph.kind)
        self._doubt = Fraction(float(np.expm1(1.01 * (steps * graph.rounding + roundings * ROUNDING))))
        del self._tables

    def total(self, amounts: Array) -> Number:
        """The expected sum of these amounts, which are by label."""
        by_term = amounts[self._graph.label]
        if not by_term.any():
            return Number.of(0)
        total = Fraction(float(self._taken @ by_term))
        unseen = Fraction(self._left) * self._graph.most_steps * int(by_term.max())
        return between(total * (1 - self._doubt), (total + unseen) * (1 + 2 * self._doubt))

    def _follow_cycles(self, batches: list[Array]) -> int:
        """Gives the number of sweeps."""
        sweeps, totals = 0, [np.zeros((len(rows), *self._graph.sizes)) for rows in batches]
        slots = [self._graph.slot[rows] for rows in batches]
        while (left := sum(self._tables[own].sum() for own in slots)) > NEXT_TO_NONE:
            sweeps += 1
            for rows, total in zip(batches, totals, strict=True):
                total += (visits := self._emptied(rows))
                self._pass_on(rows, visits, staying=True)
        self._left += left
        for rows, total in zip(batches, totals, strict=True):
            self._emptied(rows)
            self._pass_on(rows, total, staying=False)
        return sweeps

    def _emptied(self, rows: Array) -> Array:
        slots = self._graph.slot[rows]
        visits, self._tables[slots] = self._tables.take(slots, axis=0), 0
        return visits

    def _pass_on(self, rows: Array, visits: Array, staying: bool) -> None:
        """Along the terms of the best options: those on cycles, or else the others."""
        graph, counts = self._graph, self._graph.options.counts[rows]
        options, row, rank = graph.options.edges(rows), np.arange(len(rows)).repeat(counts), ranges(0 * counts, counts)
        best = self._values.best(rows)
        taken = (best[row] == rank.astype(best.dtype)[:, None, None]) & (visits > 0)[row]
        used = taken.any(axis=(1, 2)).nonzero()[0]
        terms, option = graph.terms.edges(options[used]), used.repeat(graph.terms.counts[options[used]])
        own = (graph.stays[terms] == staying).nonzero()[0]
        if not own.size:
            return
        own = own[stable_order(graph.target[terms[own]])]
        terms, option = terms[own], option[own]
        flows = visits.take(row[option], axis=0)
        flows *= taken.take(option, axis=0)
        graph.moved(flows, graph.kind[terms], forwards=True)
        target = graph.target[terms]
        going = int(target.searchsorted(graph.chain.states))
        flows[going:] *= graph.endings.take(target[going:] - graph.chain.states, axis=0)
        self._taken[terms] += flows.reshape(len(terms), -1).sum(axis=1)
        if going:
            runs = Runs(run_starts(target[:going]), going)
            target = target[runs.firsts]
            self._tables[graph.slot[target]] += runs.folded(np.add, flows.take(runs.layout, axis=0))
            self._reached[target] = True
