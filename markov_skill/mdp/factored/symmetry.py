"""Finds options that are the same in all but name, such as two skills at which a character is equally good.

They tie in everything, and to follow each would multiply the states for nothing. The tables cannot prove such a tie, so
it is found from the rules alone, one axis at a time. A row and a value of the axis get a 64-bit hash of their options:
each edge's exact chance, tallies and effects on the other axes, and the hash of where it leads. Those with equal hashes
have the same future, whatever the other axes hold. Cycles are hashed again until that tells no more of them apart.
"""

from __future__ import annotations

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, ranges, run_lengths, run_starts
from markov_skill.engine.reductions import count_distinct
from markov_skill.engine.successors import Edges
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.merging import classes_of, hashed, scrambled
from markov_skill.mdp.factored.store import Store

WORK_A_TERM = 15


class Symmetry:
    def __init__(self, graph: Graph, lane: int, budget: Budget) -> None:
        self._graph, self._budget = graph, budget
        chances = [hash(sum(leaves)) for leaves in graph.chances_in(lane)]
        endings = np.append(np.minimum(graph.situations.moves.added, 0).astype(np.int64), 0)
        likeness = graph.likeness(hashed(np.array(chances, np.int64), endings, *graph.tallies.T))
        self._futures = {
            number: self._hashed_futures(number, hashed(likeness[:, number]))
            for number, axis in enumerate(graph.axes)
            if len(axis.addresses) > 1
        }

    def repeats(self, edges: Edges, onward: Array, options: Array) -> Array:
        """By option, whether an earlier one of its state is the same. `options` are where their edges begin."""
        graph, going = self._graph, onward >= 0
        rows, codes = graph.rows_of(onward), np.where(going, onward, 0)
        own = hashed(edges.weight, np.where(going, 0, onward).astype(np.int64), *graph.labels.tallies[edges.label].T)
        values = [scrambled(axis.values_of(codes)) * np.uint64(2 * n + 1) for n, axis in enumerate(graph.axes)]
        repeats, all_values = np.zeros(len(options), bool), sum(values)
        for number, futures in self._futures.items():
            terms = hashed(own, all_values - values[number], futures.read(rows, onward)[0])
            keys = hashed(np.add.reduceat(terms, options), edges.row[options])
            which, firsts = classes_of(keys)
            repeats |= firsts[which] != np.arange(len(options))
        return repeats

    def _hashed_futures(self, number: int, likeness: Array) -> Store:
        """A store whose cells are the hashes, one for each row and each value of its domain on this axis."""
        graph, axis = self._graph, self._graph.axes[number]
        domains, which = distinct(graph.domains[:, number])
        sizes = np.array([len(axis.domains[each]) for each in domains])
        apart = [axis.partition(*own) for own in zip(domains.tolist(), map(np.arange, sizes), strict=True)]
        store, sizes = Store([axis], graph.count, 1), sizes[which]
        self._budget.hold(sizes.sum(dtype=float))
        store.partitions[:-2, 0], store.strides[:-2] = np.array(apart)[which], 1
        store.start[:-2] = store.used + sizes.cumsum() - sizes
        futures = store.cells[0] = np.ones(store.used + sizes.sum(), np.uint64)
        for level, (rows, cyclic) in enumerate(graph.levels):
            own, edges = ranges(store.start[rows], sizes[rows]), graph.leaving.edges(rows)
            source = rows.repeat(graph.leaving.counts[rows])
            self._budget.hold(len(futures) + 8 * sizes[source].sum(dtype=float))
            options = run_starts(graph.option[edges])
            option_sizes = sizes[source[options]]
            firsts = (option_sizes.cumsum() - option_sizes).repeat(run_lengths(options, len(edges)))
            moved = self._moved(number, store, source, edges)
            holds = moved >= 0
            option, cell = ranges(firsts, sizes[source])[holds], ranges(store.start[source[options]], option_sizes)
            edge = edges.repeat(sizes[source])[holds]
            labels, target, kinds = likeness[graph.move[edge]], store.start[graph.target[edge]] + moved[holds], 0
            while True:
                self._budget.spend(WORK_A_TERM * len(moved))
                sums = np.zeros(len(cell), np.uint64)
                np.add.at(sums, option, scrambled(labels + futures[target]))
                futures[own] = scrambled(futures[own] + np.uint64(level)) if cyclic else 0
                np.add.at(futures, cell, scrambled(sums))
                if not cyclic or kinds == (kinds := count_distinct(futures[own])):
                    break
        return store

    def _moved(self, number: int, store: Store, source: Array, edges: Array) -> Array:
        """By edge and value of its source's domain, the place in its target's domain, or -1 if it does not hold."""
        graph, axis = self._graph, self._graph.axes[number]
        effect, partition = graph.effects[graph.move[edges], number], store.partitions[graph.target[edges], 0]
        partitions, domains = len(axis.partitions), len(axis.domains)
        keys = pair_keys(pair_keys(effect, partition, partitions), graph.domains[source, number], domains)
        keys, which = distinct(keys)
        effect, partition = divmod(keys // domains, partitions)
        maps = list(map(axis.classes_after, effect.tolist(), partition.tolist(), (keys % domains).tolist()))
        sizes = np.array([*map(len, maps)])
        return np.asarray(np.concatenate(maps)[ranges((sizes.cumsum() - sizes)[which], sizes[which])])
