"""Holds the tables of all rows of a graph end to end, so that one array of indices can read from any of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import prod

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys
from markov_skill.mdp.factored.axes import UNDIVIDED, TableAxis
from markov_skill.mdp.factored.merging import MergedTable

NOTHING, WON, ENDED = range(3)
"""The first cells: for an edge that does not hold, for a win, and for any other ending."""


class Store:
    """A row is worth nothing until it has a table. The two rows after the last are a win and any other ending."""

    def __init__(self, axes: Sequence[TableAxis], rows: int, objectives: int) -> None:
        self._axes, self.used = axes, 3
        self.cells = [np.array([0.0, 1.0, float(objective > 0)]) for objective in range(objectives)]
        """By objective."""
        # By row, and for the last two by axis:
        self.start = np.append(np.full(rows, NOTHING), [WON, ENDED])
        self.highest = np.append(np.zeros(rows), [1, 0])
        """No cell of its table wins more."""
        self.partitions = np.full((rows + 2, len(axes)), UNDIVIDED, np.int32)
        self.strides = np.zeros((rows + 2, len(axes)), np.int64)

    def add(self, table: MergedTable) -> None:
        shape = table.cells.shape[2:]
        first, self.used = self.used, self.used + table.cells[0].size
        for cells, own in zip(self.cells, table.cells, strict=True):
            if self.used > len(cells):
                cells.resize(self.used + self.used // 8, refcheck=False)  # in place, where a copy would double the peak
            cells[first : self.used].reshape(own.shape)[:] = own
        self.start[table.rows] = first + table.layers * prod(shape)
        self.highest[table.rows] = table.cells[0].reshape(table.cells.shape[1], -1).max(axis=1)[table.layers]
        self.strides[table.rows] = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
        self.partitions[table.rows] = self._partitions_of(table)

    def has_place_for(self, table: MergedTable) -> bool:
        """Whether its rows have a table with the same classes already."""
        first = table.rows[0]
        return bool(self.start[first] != NOTHING) and self.partitions[first].tolist() == self._partitions_of(table)

    def overwrite(self, table: MergedTable) -> bool:
        """For a table with a layer for each row. Gives whether any cell changed."""
        first, changed = self.start[table.rows[0]], False
        for cells, own in zip(self.cells, table.cells, strict=True):
            held = cells[first : first + own.size].reshape(own.shape)
            changed = changed or bool((held != own).any())
            held[:] = own
        self.highest[table.rows] = 1
        return changed

    def share(self, rows: Array, others: Array | int) -> None:
        """Gives these rows the tables of the others."""
        for column in (self.start, self.highest, self.partitions, self.strides):
            column[rows] = column[others]

    def release(self, first: int, end: int) -> None:
        """Frees these cells. The rows whose tables they held are worth nothing again."""
        for cells in self.cells:
            cells[first : self.used - (end - first)] = cells[end : self.used]
        rows = (first <= self.start) & (self.start < end)
        self.start[rows], self.strides[rows] = NOTHING, 0
        self.start[self.start >= end] -= end - first
        self.used -= end - first

    def read(self, rows: Array, codes: Array) -> Array:
        """By objective and by state or `~ending`, given the row of each. No table may be added afterwards."""
        cell, going = self.start[rows], (codes >= 0).nonzero()[0]
        rows, codes = rows[going], codes[going]
        for number, (values, keys, classes) in enumerate(self._lookups):
            value = values.searchsorted(self._axes[number].values_of(codes))
            place = keys.searchsorted(pair_keys(self.partitions[rows, number], value, len(values)))
            cell[going] += classes[place] * self.strides[rows, number]
        return np.array([cells[cell] for cells in self.cells])

    @cached_property
    def _lookups(self) -> list[tuple[Array, Array, Array]]:
        """By axis: all its values in order, a sorted key for each pair of a partition and a value, and its class."""
        lookups = []
        for number, axis in enumerate(self._axes):
            used = distinct(self.partitions[:, number])[0]
            partitions = [axis.partitions[each] for each in used.tolist()]
            values, place = distinct(np.concatenate([axis.domains[domain] for domain, _ in partitions]))
            keys = pair_keys(used.repeat([len(classes) for _, classes in partitions]), place, len(values))
            lookups.append((values, keys, np.concatenate([*(classes for _, classes in partitions), [0]])))
        return lookups

    def _partitions_of(self, table: MergedTable) -> list[int]:
        by_axis = zip(self._axes, table.domains, table.classes, strict=True)
        return [axis.partition(domain, classes) for axis, domain, classes in by_axis]
