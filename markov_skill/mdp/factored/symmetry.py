"""Finds options that are the same in all but name, such as two skills at which a character is equally good.

They tie in everything, and to follow each would multiply the states for nothing. Floating point cannot prove such a
tie, so it is found from the rules alone, by exact bisimulation on one axis at a time. Each pair of a vertex and a value
of the axis gets a 64-bit hash of its *future*: for every option, each edge's exact chance, tallies and effects on the
other axes, and the future to which it leads. Pairs with equal hashes play alike, whatever the other axes hold. A level
with a cycle is hashed again until that tells no more of its pairs apart.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, ranges, run_lengths, run_starts
from markov_skill.engine.reductions import count_distinct
from markov_skill.engine.successors import Edges
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.factored.graph import Graph, Level
from markov_skill.mdp.factored.hashing import classes_of, hashed, scrambled
from markov_skill.mdp.factored.store import Store

WORK_A_TERM = 15


class Symmetry:
    def __init__(self, graph: Graph, lane: int, budget: Budget) -> None:
        self._graph = graph
        numbers: dict[Any, int] = {}
        chance = np.array([numbers.setdefault(sum(chances), len(numbers)) for chances in graph.chances_in(lane)])
        ending = np.append(np.minimum(graph.abstraction.transitions.added, 0).astype(np.int64), 0)
        signatures = graph.signatures(hashed(chance, ending, *graph.exits_in(lane), *graph.tallies.T))
        self._futures = {
            number: FutureHashes(graph, number, hashed(signatures[:, number]), budget)
            for number, axis in enumerate(graph.axes)
            if len(axis.addresses) > 1
        }

    def repeats(self, edges: Edges, targets: Array, option_starts: Array) -> Array:
        """By option, whether an earlier one of its state has the same edges, but for like futures on one axis."""
        graph = self._graph
        vertices = graph.vertices_of(targets)
        ending = np.minimum(targets, 0).astype(np.int64)
        edge_hashes = hashed(edges.weight, ending, *graph.labels.tallies[edges.label].T)
        codes = np.maximum(targets, 0)
        value_hashes = [
            scrambled(axis.values_of(codes)) * np.uint64(2 * number + 1) for number, axis in enumerate(graph.axes)
        ]
        all_axes = sum(value_hashes)
        repeats = np.zeros(len(option_starts), bool)
        for number, futures in self._futures.items():
            terms = hashed(edge_hashes, all_axes - value_hashes[number], futures.of(vertices, targets))
            option_hashes = hashed(np.add.reduceat(terms, option_starts), edges.row[option_starts])
            classes, firsts = classes_of(option_hashes)
            repeats |= firsts[classes] != np.arange(len(option_starts))
        return repeats


class FutureHashes:
    """The hashes of one axis, in a store that has a cell for each vertex and each value of its domain."""

    def __init__(self, graph: Graph, number: int, signatures: Array, budget: Budget) -> None:
        """`signatures` are by transition, and cover all about it but its effect on this axis."""
        self._graph = graph
        self._number = number
        self._signatures = signatures
        self._budget = budget
        axis = graph.axes[number]
        domains, domain_of_vertex = distinct(graph.domains[:, number])
        domain_sizes = np.array([len(axis.domains[domain]) for domain in domains])
        all_apart = [axis.partition(domain, np.arange(len(axis.domains[domain]))) for domain in domains.tolist()]
        self._sizes = sizes = domain_sizes[domain_of_vertex]
        budget.check_memory(sizes.sum(dtype=float))
        self._store = store = Store([axis], graph.count, 1)
        store.partitions[: graph.count, 0] = np.array(all_apart)[domain_of_vertex]
        store.strides[: graph.count] = 1
        store.start[: graph.count] = store.used + sizes.cumsum() - sizes
        store.cells[0] = np.ones(store.used + sizes.sum(), np.uint64)
        for depth, level in enumerate(graph.levels):
            self._hash_level(depth, level)

    def of(self, vertices: Array, codes: Array) -> Array:
        return np.asarray(self._store.read(vertices, codes)[0])

    def _hash_level(self, depth: int, level: Level) -> None:
        graph = self._graph
        start = self._store.start
        futures = self._store.cells[0]
        level_cells = ranges(start[level.vertices], self._sizes[level.vertices])

        # By edge:
        edges = graph.leaving.edges(level.vertices)
        source = level.vertices.repeat(graph.leaving.counts[level.vertices])
        sizes = self._sizes[source]
        self._budget.check_memory(len(futures) + 8 * sizes.sum(dtype=float))
        option_starts = run_starts(graph.option[edges])
        option_sizes = sizes[option_starts]
        first_sum = (option_sizes.cumsum() - option_sizes).repeat(run_lengths(option_starts, len(edges)))

        # A sum is an option with a value of the axis, and a term is an edge with a value that passes its guards.
        cell_of_sum = ranges(start[source[option_starts]], option_sizes)
        target_index = self._target_indices(source, edges)
        passes = target_index >= 0
        sum_of_term = ranges(first_sum, sizes)[passes]
        edge_of_term = edges.repeat(sizes)[passes]
        signatures = self._signatures[graph.transition[edge_of_term]]
        target_cells = start[graph.target[edge_of_term]] + target_index[passes]

        told_apart = 0
        while True:
            self._budget.spend(WORK_A_TERM * len(target_index))
            sums = np.zeros(len(cell_of_sum), np.uint64)
            np.add.at(sums, sum_of_term, scrambled(signatures + futures[target_cells]))
            futures[level_cells] = scrambled(futures[level_cells] + np.uint64(depth)) if level.has_cycle else 0
            np.add.at(futures, cell_of_sum, scrambled(sums))
            if not level.has_cycle:
                return
            before, told_apart = told_apart, count_distinct(futures[level_cells])
            if told_apart == before:
                return

    def _target_indices(self, source: Array, edges: Array) -> Array:
        """By edge and value of its source's domain, the index in its target's domain, or -1 if the guards fail."""
        graph = self._graph
        axis = graph.axes[self._number]
        effect = graph.effects[graph.transition[edges], self._number]
        partition = self._store.partitions[graph.target[edges], 0]
        domain = graph.domains[source, self._number]
        partitions = len(axis.partitions)
        domains = len(axis.domains)
        keys, key_of_edge = distinct(pair_keys(pair_keys(effect, partition, partitions), domain, domains))
        rest, domain = divmod(keys, domains)
        effect, partition = divmod(rest, partitions)
        by_key = list(map(axis.classes_after, effect.tolist(), partition.tolist(), domain.tolist()))
        sizes = np.array([len(indices) for indices in by_key])
        firsts = sizes.cumsum() - sizes
        return np.asarray(np.concatenate(by_key)[ranges(firsts[key_of_edge], sizes[key_of_edge])])
