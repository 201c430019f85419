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


class EdgeReads(NamedTuple):
    """Arrays by edge: how each reads its target's table, and what it does with the values."""

    option: Array
    weight: Array
    costs: Array
    """By objective and edge."""
    in_sweep: Array
    subgame: Array
    node: Array
    subgames: Sequence[SubgamePlies]
    kind: Array
    column_offsets: Array
    """By kind and column, how far past its start a term reads."""


class RoundingUp(NamedTuple):
    """Adds the margin, and keeps only the digits that a number as large as `scale` has room for."""

    margin: float
    scale: float

    def of(self, sums: Array, largest_terms: Array) -> Array:
        """Overwrites the sums. None is rounded above its largest term."""
        sums += self.scale + self.margin
        sums -= self.scale
        return np.asarray(np.minimum(sums, largest_terms, out=sums))


class PartialSums(NamedTuple):
    """By option and column, the sum of some of its terms p V(s'), and the largest V(s') among them."""

    sums: Array
    largest: Array


class Summands:
    """The summands p V(s') of some Q-values. Each is an edge with the cell at which it starts reading."""

    def __init__(self, option: Array, edge: Array, start: Array, reads: EdgeReads) -> None:
        """The terms of one option must stand together."""
        self._reads = reads
        self._runs = Runs(run_starts(option), len(option))
        self.options = option[self._runs.firsts]
        """In the order of their sums."""
        self._edge = edge[self._runs.layout]
        self._start = start[self._runs.layout, None]
        self._weight = reads.weight[self._edge, None]
        self._kind = reads.kind[self._edge]

    def sums(self, cells: Sequence[Array], with_largest: bool) -> Iterator[PartialSums]:
        """For each objective. Without `with_largest`, the sums stand in for the largest terms."""
        indices = self._reads.column_offsets.take(self._kind, axis=0)
        indices += self._start
        for own_cells, costs in zip(cells, self._reads.costs, strict=False):
            values = _read(own_cells, indices, costs, self._edge)
            largest = self._runs.folded(np.maximum, values, overwrite=False) if with_largest else None
            values *= self._weight
            sums = self._runs.folded(np.add, values)
            yield PartialSums(sums, sums if largest is None else largest)


class Exits:
    """The edges of options that are subgames. For each subgame in turn they make a matrix, by node and option."""

    def __init__(self, option: Array, edge: Array, start: Array, reads: EdgeReads) -> None:
        """The edges of one option must stand together."""
        self._reads = reads
        option_starts = run_starts(option)
        subgame_of_option = reads.subgame[edge[option_starts]]
        order = stable_order(subgame_of_option)
        self.options = option[option_starts[order]]
        """In the order of their values."""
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
        index = first_index.repeat(lengths) + stride.repeat(lengths) * reads.node[edge]
        self._edge = np.zeros(ends[-1], np.intp)
        self._edge[index] = edge
        self._start = np.full((ends[-1], 1), GUARD_FAILS)  # an exit that cannot be taken is worth 0
        self._start[index, 0] = start

    def values(self, cells: Sequence[Array], slack: float, with_largest: bool) -> Iterator[PartialSums]:
        """For each objective, each option's value, and with `with_largest` that of its best exit."""
        indices = self._reads.column_offsets.take(self._reads.kind[self._edge], axis=0)
        indices += self._start
        columns = indices.shape[1]
        beaten: list[list[Array]] = [[] for _ in self._matrices]
        for objective, own_cells in enumerate(cells):
            values = _read(own_cells, indices, self._reads.costs[objective], self._edge)
            own_slack = None if objective == len(cells) - 1 else slack
            found = []
            largest = []
            for (subgame, first, end), own_beaten in zip(self._matrices, beaten, strict=True):
                exits = values[first:end].reshape(subgame.exits, -1)
                found.append(subgame.values(exits, own_beaten, own_slack))
                largest.append(exits.max(axis=0) if with_largest else found[-1])
            yield PartialSums(np.concatenate(found).reshape(-1, columns), np.concatenate(largest).reshape(-1, columns))


def _read(cells: Array, indices: Array, costs: Array, edge: Array) -> Array:
    """The values at these indices, which are by term and column, less the costs of the terms' edges."""
    values = cells.take(indices, mode="clip")
    if costs.any():
        values -= costs[edge, None]
        np.maximum(values, 0, out=values)
    return values


class Batch:
    """The terms of some rows. On a level with a cycle, those that leave it are summed once for all the sweeps."""

    def __init__(self, row: Array, edge: Array, start: Array, reads: EdgeReads) -> None:
        """The arrays are by term."""
        option_starts = run_starts(row, reads.option[edge])
        row_of_option = row[option_starts]
        self._options_by_row = Runs(run_starts(row_of_option), len(option_starts))
        self._rows = row_of_option[self._options_by_row.firsts]
        self._shape = len(option_starts), reads.column_offsets.shape[1]

        # From here on, options are numbered as `_options_by_row` lays them out.
        numbers = np.empty(len(option_starts), np.intp)
        numbers[self._options_by_row.layout] = np.arange(len(option_starts))
        option = numbers.repeat(run_lengths(option_starts, len(row)))

        def terms(marked: Array) -> Summands | None:
            return Summands(option[marked], edge[marked], start[marked], reads) if marked.any() else None

        in_sweep = reads.in_sweep[edge]
        is_exit = reads.subgame[edge] != NO_SUBGAME
        self._changing = terms(in_sweep & ~is_exit)
        self._fixed = terms(~in_sweep & ~is_exit)
        self._exits = Exits(option[is_exit], edge[is_exit], start[is_exit], reads) if is_exit.any() else None
        self._fixed_parts: list[tuple[Array, PartialSums]] = []
        """By objective: all Q-values by their fixed terms, and those terms' sums for options with changing ones."""

    def write_best(self, cells: Sequence[Array], slack: float, rounding: RoundingUp | None, values: Array) -> None:
        """Fills in its rows of the values, which are by objective, row and column."""
        by_objective = self._rounded_q_values(cells, rounding) if rounding else self._q_values(cells)
        of_subgames = self._exits.values(cells, slack, with_largest=bool(rounding)) if self._exits else iter(())
        beaten: Array | None = None
        for objective, q_values in enumerate(by_objective):
            if self._exits:
                sums, largest = next(of_subgames)
                q_values[self._exits.options] = rounding.of(sums, largest) if rounding else sums
            if beaten is not None:
                np.putmask(q_values, beaten, RULED_OUT)
            is_last = objective == len(cells) - 1
            best = self._options_by_row.folded(np.maximum, q_values, overwrite=is_last)
            values[objective, self._rows] = best
            if not is_last:
                beaten = q_values < (best - slack).take(self._options_by_row.run, axis=0)

    def _q_values(self, cells: Sequence[Array]) -> Iterator[Array]:
        """For each objective, by option and column, where all terms are fixed."""
        sums = self._fixed.sums(cells, with_largest=False) if self._fixed else iter(())
        for _ in cells:
            q_values = np.empty(self._shape)
            if self._fixed:
                q_values[self._fixed.options] = next(sums).sums
            yield q_values

    def _rounded_q_values(self, cells: Sequence[Array], rounding: RoundingUp) -> Iterator[Array]:
        """For each objective, by option and column, in one sweep."""
        if not self._fixed_parts:
            self._fixed_parts = list(self._sum_fixed_terms(cells, rounding))
        changing_sums = self._changing.sums(cells, with_largest=True) if self._changing else iter(())
        for fixed_q_values, fixed in self._fixed_parts:
            q_values = fixed_q_values.copy()
            if self._changing:
                sums, largest = next(changing_sums)
                sums += fixed.sums
                np.maximum(largest, fixed.largest, out=largest)
                q_values[self._changing.options] = rounding.of(sums, largest)
            yield q_values

    def _sum_fixed_terms(self, cells: Sequence[Array], rounding: RoundingUp) -> Iterator[tuple[Array, PartialSums]]:
        changing = self._changing.options if self._changing else np.zeros(0, np.intp)
        fixed_sums = self._fixed.sums(cells, with_largest=True) if self._fixed else iter(())
        for _ in cells:
            sums = np.zeros(self._shape)
            largest = np.zeros(self._shape)
            if self._fixed:
                sums[self._fixed.options], largest[self._fixed.options] = next(fixed_sums)
            of_changing = PartialSums(sums[changing], largest[changing])
            yield rounding.of(sums, largest), of_changing
