"""What each state is worth under the best play, and its best option.

A cell holds 1 plus the win chance, so that an option which does not hold there, and so sums to 0, is never best.
Cycles are swept until no cell changes by more than `AT_REST`. One more step of the best play would then change no cell
by more than that and its rounding, so no cell is further from the truth than this much for each step that play lasts.

Options that are tied for the win are told apart by a second set of tables, of the *gain* that is still to come.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from markov_skill.arrays import Array, ranges, run_starts
from markov_skill.mdp.pools.graph import PoolGraph
from markov_skill.mdp.runs import Runs

AT_REST = 2.0**-44
TIED = 4 * AT_REST
"""Options so close to the best are as good, so that rounding does not choose."""


class PoolValues:
    """Only the starts' win chances are kept; and given `gains`, which are by label, each state's best option."""

    def __init__(self, graph: PoolGraph, gains: Array | None = None) -> None:
        self.graph, self._gains, counts, cells = graph, gains, graph.options.counts, graph.chain.cells
        sets = 1 if gains is None else 2
        self._place = np.where(counts > 1, (counts > 1).cumsum(), 0) * (gains is not None)
        """By situation, its place among the `_best`. Those without a choice share the first."""
        self._best = np.zeros((self._place.max() + 1, *graph.sizes), np.min_scalar_type(counts.max()))
        on_cycles = max(sum(int(counts[rows].sum()) for rows in phases) for _, phases in graph.levels)
        graph.budget.hold(sets * (graph.size + 3 * cells * on_cycles) + self._best.nbytes / 8)
        tables = np.zeros((sets, graph.slots, *graph.sizes))
        tables[0, : len(graph.endings)] = graph.endings * (1 + graph.is_win[:, None, None])
        done = 0
        for plain, phases in graph.levels:
            graph.budget.weighed(done, graph.chain.states)
            done += len(plain) + sum(map(len, phases))
            for rows in graph.batches(plain):
                self._solve([PoolBatch(graph, rows)], tables)
            self._solve([PoolBatch(graph, rows) for phase in phases[::-1] for rows in graph.batches(phase)], tables)
        self.of_starts = tables[0, graph.slot[graph.chain.starts], *graph.pools.starts.T] - 1
        self.doubt = (AT_REST + 2 * graph.rounding) * graph.most_steps

    def best(self, rows: Array) -> Array:
        """By situation and cell, the place of the best among its options."""
        return np.asarray(self._best[self._place[rows]])

    def _solve(self, batches: Sequence[PoolBatch], tables: Array) -> None:
        """Situations that lead only to one another, and to those that are solved."""
        wins = [Worth(batch, tables[0]) for batch in batches]
        _sweep(wins, start=1)
        if self._gains is None:
            return
        gains = [Worth(each.batch, tables[1], self._gains, each.beaten()) for each in wins]
        _sweep(gains, start=0)
        for each in gains:
            if (place := self._place[each.batch.rows]).any():
                ranks = each.beaten() * self._best.dtype.type(np.iinfo(self._best.dtype).max)
                ranks |= each.batch.rank.astype(ranks.dtype)[:, None, None]
                self._best[place] = each.batch.choices.folded(np.minimum, ranks)


def _sweep(parts: Sequence[Worth], start: float) -> None:
    if not any(part.is_on_cycles for part in parts):
        for part in parts:
            part.tables[part.batch.slots] = part.best()
        return
    for part in parts:
        part.tables[part.batch.slots] = start
    change = 1.0
    while change > AT_REST:
        change = 0
        for part in parts:
            best = part.best()
            change = max(change, np.abs(best - part.tables[part.batch.slots]).max() / part.scale)
            part.tables[part.batch.slots] = best


class PoolBatch:
    """Some situations, and their options as `choices` lays them out."""

    def __init__(self, graph: PoolGraph, rows: Array) -> None:
        counts = graph.options.counts[rows]
        self.choices = Runs(counts.cumsum() - counts, int(counts.sum()))
        self.graph, self.rows = graph, rows[self.choices.longest_first]
        self.slots, self.rank = graph.slot[self.rows], ranges(0 * counts, counts)[self.choices.layout]
        self.options = graph.options.edges(rows)[self.choices.layout]


class Worth:
    """What a batch's options are worth by one set of tables. Terms that lie on no cycle are summed only once."""

    def __init__(
        self, batch: PoolBatch, tables: Array, gains: Array | None = None, barred: Array | None = None
    ) -> None:
        """`barred` is by option and cell."""
        self.batch, self.tables, self._has_gains, graph = batch, tables, gains is not None, batch.graph
        wanted = np.arange(len(batch.options)) if barred is None else np.flatnonzero(~barred.all(axis=(1, 2)))
        terms = graph.terms.edges(batch.options[wanted])
        option, stays = wanted.repeat(graph.terms.counts[batch.options[wanted]]), graph.stays[terms]
        self._staying, leaving = (
            Sums(graph, terms[own], option[own], gains) if own.any() else None for own in (stays, ~stays)
        )
        self.is_on_cycles, self.scale = self._staying is not None, 1.0
        self._settled = np.zeros((len(batch.options), *graph.sizes))
        if leaving:
            self._settled[leaving.options] = leaving.of(tables)
        if barred is not None:
            np.copyto(self._settled, -np.inf, where=barred)

    def best(self) -> Array:
        """By situation, as the tables now stand."""
        self._worth = self._settled
        if self._staying:
            self._worth = self._settled.copy()
            self._worth[self._staying.options] += self._staying.of(self.tables)
        self._most = self.batch.choices.folded(np.maximum, self._worth, overwrite=False)
        if self._has_gains:
            self.scale = max(1, -self._most.min(), self._most.max())
        return self._most

    def beaten(self) -> Array:
        """By option and cell, whether it fell short of the last `best`."""
        return np.asarray(self._worth < (self._most - TIED * self.scale).take(self.batch.choices.run, axis=0))


class Sums:
    """Some terms, of which those of one option stand together."""

    def __init__(self, graph: PoolGraph, terms: Array, option: Array, gains: Array | None) -> None:
        self._graph, self._runs = graph, Runs(run_starts(option), len(option))
        self.options, terms = option[self._runs.firsts], terms[self._runs.layout]
        self._target, self._kind = graph.target[terms], graph.kind[terms]
        self._gains = None if gains is None else gains[graph.label[terms]]

    def of(self, tables: Array) -> Array:
        graph = self._graph
        onward = tables.take(graph.slot[self._target], axis=0)
        if self._gains is not None:
            onward += self._gains[:, None, None]
            ends = (self._target >= graph.chain.states).nonzero()[0]
            onward[ends] *= graph.endings.take(self._target[ends] - graph.chain.states, axis=0)
        return self._runs.folded(np.add, graph.moved(onward, self._kind, forwards=False))
