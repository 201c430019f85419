"""The arithmetic of a backup: each option's Q-value, and the best of them, in some rows of its matrix.

Every objective is scaled to lie from 0 to 1, with more being better. They are taken lexicographically: options within
`slack` of the best count as tied, and the next objective is the best among those.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts, stable_order
from markov_skill.mdp.factored.subgames import NO_SUBGAME, RULED_OUT, SubgamePlies
from markov_skill.mdp.runs import Runs

GUARD_FAILS = -(2**30)
"""An offset that takes any index under 0, where it is clipped to the cell that is 0. No store is so large."""


class BlockEdges(NamedTuple):
    """Arrays by edge, for the edges of a block."""

    source: Array
    """The index of its vertex in the block."""
    option: Array
    """The same for the edges of one option."""
    weight: Array
    costs: Array
    """By objective and edge, what it takes off the value."""
    subgame: Array
    """The subgame of which it is an exit, or NO_SUBGAME. The weight of an exit is not used."""
    node: Array
    """Its node in that subgame."""
    start: Array
    """Where the target's table begins in the store."""
    # By edge and axis:
    effects: Array
    partitions: Array
    """The target's."""
    strides: Array
    """The target's."""
    signatures: Array
    """A hash of all about the edge but its effect on this axis."""


class EdgeReads(NamedTuple):
    """How the edges of a block read their targets' tables."""

    edges: BlockEdges
    subgames: Sequence[SubgamePlies]
    kind: Array
    """By edge."""
    column_offsets: Array
    """By kind and column, how far past its start a term reads."""

    def values(self, cells: Sequence[Array], edge: Array, start: Array) -> Iterator[Array]:
        """For each objective, by term and column, the value of the target less the cost of the edge."""
        indices = self.column_offsets.take(self.kind[edge], axis=0)
        indices += start[:, None]
        for own_cells, costs in zip(cells, self.edges.costs, strict=False):
            values = own_cells.take(indices, mode="clip")
            if costs.any():
                values -= costs[edge, None]
                np.maximum(values, 0, out=values)
            yield values


class RoundingUp(NamedTuple):
    """Adds the margin, and keeps only the digits that a number as large as `scale` has room for."""

    margin: float
    scale: float

    def of(self, sums: Array, largest_terms: Array) -> Array:
        """Overwrites the sums. None is rounded above its largest term."""
        sums += self.scale + self.margin
        sums -= self.scale
        return np.asarray(np.minimum(sums, largest_terms, out=sums))


class Summands:
    """The summands p V(s') of some Q-values. Each is an edge with the cell at which it starts reading."""

    def __init__(self, option: Array, edge: Array, start: Array, reads: EdgeReads) -> None:
        """The terms of one option must stand together."""
        self._reads = reads
        self._runs = Runs(run_starts(option), len(option))
        self.options = option[self._runs.firsts]
        """In the order of their Q-values."""
        self._edge = edge[self._runs.layout]
        self._start = start[self._runs.layout]
        self._weight = reads.edges.weight[self._edge, None]

    def q_values(self, cells: Sequence[Array], slack: float, rounding: RoundingUp | None) -> Iterator[Array]:
        """For each objective, by option and column."""
        for values in self._reads.values(cells, self._edge, self._start):
            largest = self._runs.folded(np.maximum, values, overwrite=False) if rounding else values
            values *= self._weight
            sums = self._runs.folded(np.add, values)
            yield rounding.of(sums, largest) if rounding else sums


class Exits:
    """The edges of options that are subgames. For each subgame in turn they make a matrix, by node and option."""

    def __init__(self, option: Array, edge: Array, start: Array, reads: EdgeReads) -> None:
        """The edges of one option must stand together."""
        self._reads = reads
        option_starts = run_starts(option)
        subgame_of_option = reads.edges.subgame[edge[option_starts]]
        order = stable_order(subgame_of_option)
        self.options = option[option_starts[order]]
        """In the order of their Q-values."""
        subgame_starts = run_starts(subgame_of_option[order])
        counts = run_lengths(subgame_starts, len(order))
        subgames = [reads.subgames[number] for number in subgame_of_option[order[subgame_starts]].tolist()]
        sizes = counts * [subgame.exits for subgame in subgames]
        ends = sizes.cumsum()
        self._matrices = list(zip(subgames, (ends - sizes).tolist(), ends.tolist(), strict=True))

        first_index = np.empty(len(order), np.intp)  # by option, where its first node lies among all the matrices
        first_index[order] = (ends - sizes - subgame_starts).repeat(counts) + np.arange(len(order))
        stride = np.empty(len(order), np.intp)
        stride[order] = counts.repeat(counts)
        lengths = run_lengths(option_starts, len(option))
        index = first_index.repeat(lengths) + stride.repeat(lengths) * reads.edges.node[edge]
        self._edge = np.zeros(ends[-1], np.intp)
        self._edge[index] = edge
        self._start = np.full(ends[-1], GUARD_FAILS)  # an exit that cannot be taken is worth 0
        self._start[index] = start

    def q_values(self, cells: Sequence[Array], slack: float, rounding: RoundingUp | None) -> Iterator[Array]:
        """For each objective, by option and column."""
        beaten: list[list[Array]] = [[] for _ in self._matrices]
        for objective, values in enumerate(self._reads.values(cells, self._edge, self._start)):
            own_slack = None if objective == len(cells) - 1 else slack
            parts = []
            for (subgame, first, end), own_beaten in zip(self._matrices, beaten, strict=True):
                exits = values[first:end].reshape(subgame.exits, -1)
                found = subgame.values(exits, own_beaten, own_slack)
                parts.append(rounding.of(found, exits.max(axis=0)) if rounding else found)
            yield np.concatenate(parts).reshape(-1, values.shape[1])


class Batch:
    """The terms of some rows."""

    def __init__(self, row: Array, edge: Array, start: Array, reads: EdgeReads) -> None:
        """The arrays are by term."""
        option_starts = run_starts(row, reads.edges.option[edge])
        row_of_option = row[option_starts]
        self._options_by_row = Runs(run_starts(row_of_option), len(option_starts))
        self._rows = row_of_option[self._options_by_row.firsts]
        self._shape = len(option_starts), reads.column_offsets.shape[1]

        # From here on, options are numbered as `_options_by_row` lays them out.
        numbers = np.empty(len(option_starts), np.intp)
        numbers[self._options_by_row.layout] = np.arange(len(option_starts))
        option = numbers.repeat(run_lengths(option_starts, len(row)))

        is_exit = reads.edges.subgame[edge] != NO_SUBGAME
        self._parts: list[Summands | Exits] = []
        for kind, marked in ((Summands, ~is_exit), (Exits, is_exit)):
            if marked.any():
                self._parts.append(kind(option[marked], edge[marked], start[marked], reads))

    def write_best(self, cells: Sequence[Array], slack: float, rounding: RoundingUp | None, values: Array) -> None:
        """Fills in its rows of the values, which are by objective, row and column."""
        by_part = [part.q_values(cells, slack, rounding) for part in self._parts]
        beaten: Array | None = None
        for objective in range(len(cells)):
            q_values = np.empty(self._shape)
            for part, by_objective in zip(self._parts, by_part, strict=True):
                q_values[part.options] = next(by_objective)
            if beaten is not None:
                np.putmask(q_values, beaten, RULED_OUT)
            is_last = objective == len(cells) - 1
            best = self._options_by_row.folded(np.maximum, q_values, overwrite=is_last)
            values[objective, self._rows] = best
            if not is_last:
                beaten = q_values < (best - slack).take(self._options_by_row.run, axis=0)
