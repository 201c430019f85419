"""Value iteration on the pool tables: what each state is worth under the best play, and its best option.

A cell holds 1 plus the win chance, so that an option which does not hold there, and so sums to 0, is never best.
Cycles are swept until no cell changes by more than `CONVERGED`. One more step of the best play would then change no
cell by more than that and its rounding. So no cell is off by more than this much for each step that play lasts.

Options that are tied for the win are told apart by a second set of tables, of the *gain* that is still to come.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from markov_skill.arrays import Array, ranges, run_starts
from markov_skill.mdp.pools.graph import PoolGraph
from markov_skill.mdp.runs import Runs

CONVERGED = 2.0**-44
TIED = 4 * CONVERGED
"""Options so close to the best are as good, so that rounding does not choose."""


class PoolValues:
    """Only the starts' win chances are kept; and given `gains`, which are by label, each state's best option."""

    def __init__(self, graph: PoolGraph, gains: Array | None = None) -> None:
        self.graph = graph
        self._gains = gains
        counts = graph.options.counts
        sets = 1 if gains is None else 2
        self._best_index = np.where(counts > 1, (counts > 1).cumsum(), 0) * (gains is not None)
        """By abstract state, its index in `_best`. Those without a choice share the first."""
        self._best = np.zeros((self._best_index.max() + 1, *graph.sizes), np.min_scalar_type(counts.max()))
        on_cycles = max(sum(int(counts[states].sum()) for states in phases) for _, phases in graph.levels)
        graph.budget.check_memory(sets * (graph.size + 3 * graph.chain.cells * on_cycles) + self._best.nbytes / 8)
        tables = np.zeros((sets, graph.buffers, *graph.sizes))
        tables[0, : len(graph.endings)] = graph.endings * (1 + graph.is_win[:, None, None])
        done = 0
        for acyclic, phases in graph.levels:
            graph.budget.report_progress(done, graph.chain.states)
            done += len(acyclic) + sum(map(len, phases))
            for states in graph.batches(acyclic):
                self._solve([PoolBatch(graph, states)], tables)
            self._solve([PoolBatch(graph, states) for phase in phases[::-1] for states in graph.batches(phase)], tables)
        self.of_starts = tables[0, graph.buffer[graph.chain.starts], *graph.pools.starts.T] - 1
        self.error = (CONVERGED + 2 * graph.rounding) * graph.most_steps
        """The most by which a chance to win may be off."""

    def best(self, states: Array) -> Array:
        """By abstract state and cell, the index of the best among its options."""
        return np.asarray(self._best[self._best_index[states]])

    def _solve(self, batches: Sequence[PoolBatch], tables: Array) -> None:
        """Abstract states that lead only to one another, and to those that are solved."""
        wins = [QValues(batch, tables[0]) for batch in batches]
        _sweep(wins, start=1)
        if self._gains is None:
            return
        gains = [QValues(each.batch, tables[1], self._gains, each.beaten()) for each in wins]
        _sweep(gains, start=0)
        for each in gains:
            index = self._best_index[each.batch.states]
            if index.any():  # the lowest rank among the options that are not beaten
                ranks = each.beaten() * self._best.dtype.type(np.iinfo(self._best.dtype).max)
                ranks |= each.batch.rank.astype(ranks.dtype)[:, None, None]
                self._best[index] = each.batch.choices.folded(np.minimum, ranks)


def _sweep(parts: Sequence[QValues], start: float) -> None:
    """Writes the best Q-values into the tables: once, or on cycles from `start` until they converge."""
    if not any(part.is_on_cycles for part in parts):
        for part in parts:
            part.tables[part.batch.buffers] = part.best()
        return
    for part in parts:
        part.tables[part.batch.buffers] = start
    change = 1.0
    while change > CONVERGED:
        change = 0
        for part in parts:
            best = part.best()
            change = max(change, np.abs(best - part.tables[part.batch.buffers]).max() / part.scale)
            part.tables[part.batch.buffers] = best


class PoolBatch:
    """Some abstract states, and their options as `choices` lays them out."""

    def __init__(self, graph: PoolGraph, states: Array) -> None:
        counts = graph.options.counts[states]
        self.choices = Runs(counts.cumsum() - counts, int(counts.sum()))
        self.graph = graph
        self.states = states[self.choices.longest_first]
        self.buffers = graph.buffer[self.states]
        self.rank = ranges(np.zeros_like(counts), counts)[self.choices.layout]
        """By option, its index among those of its abstract state."""
        self.options = graph.options.edges(states)[self.choices.layout]


class QValues:
    """Those of a batch's options, by one set of tables. Terms that lie on no cycle are summed only once."""

    def __init__(
        self, batch: PoolBatch, tables: Array, gains: Array | None = None, barred: Array | None = None
    ) -> None:
        """`barred` is by option and cell."""
        self.batch = batch
        self.tables = tables
        self._has_gains = gains is not None
        graph = batch.graph
        wanted = np.arange(len(batch.options)) if barred is None else np.flatnonzero(~barred.all(axis=(1, 2)))
        terms = graph.terms.edges(batch.options[wanted])
        option = wanted.repeat(graph.terms.counts[batch.options[wanted]])
        on_cycle = graph.on_cycle[terms]
        self._cyclic_terms, leaving = (
            TermSums(graph, terms[own], option[own], gains) if own.any() else None for own in (on_cycle, ~on_cycle)
        )
        self.is_on_cycles = self._cyclic_terms is not None
        self.scale = 1.0
        """The size of the values, to which changes and ties are relative."""
        self._acyclic_sums = np.zeros((len(batch.options), *graph.sizes))
        if leaving:
            self._acyclic_sums[leaving.options] = leaving.of(tables)
        if barred is not None:
            np.copyto(self._acyclic_sums, -np.inf, where=barred)

    def best(self) -> Array:
        """By abstract state, as the tables now stand."""
        self._q_values = self._acyclic_sums
        if self._cyclic_terms:
            self._q_values = self._acyclic_sums.copy()
            self._q_values[self._cyclic_terms.options] += self._cyclic_terms.of(self.tables)
        self._most = self.batch.choices.folded(np.maximum, self._q_values, overwrite=False)
        if self._has_gains:
            self.scale = max(1, -self._most.min(), self._most.max())
        return self._most

    def beaten(self) -> Array:
        """By option and cell, whether it fell short of the last `best`."""
        return np.asarray(self._q_values < (self._most - TIED * self.scale).take(self.batch.choices.run, axis=0))


class TermSums:
    """Some terms, of which those of one option stand together."""

    def __init__(self, graph: PoolGraph, terms: Array, option: Array, gains: Array | None) -> None:
        self._graph = graph
        self._runs = Runs(run_starts(option), len(option))
        self.options = option[self._runs.firsts]
        terms = terms[self._runs.layout]
        self._target = graph.target[terms]
        self._kind = graph.kind[terms]
        self._gains = None if gains is None else gains[graph.label[terms]]

    def of(self, tables: Array) -> Array:
        graph = self._graph
        onward = tables.take(graph.buffer[self._target], axis=0)
        if self._gains is not None:
            onward += self._gains[:, None, None]
            ends = (self._target >= graph.chain.states).nonzero()[0]
            onward[ends] *= graph.endings.take(self._target[ends] - graph.chain.states, axis=0)
        return self._runs.folded(np.add, graph.apply_terms(onward, self._kind, forwards=False))
