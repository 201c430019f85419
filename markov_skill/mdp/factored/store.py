"""Holds the tables of all vertices end to end, so that one array of indices can read from any of them.

The value of a state lies at `start[vertex] + sum over the axes of class * strides[vertex, axis]`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, ranges, run_starts
from markov_skill.mdp.factored.axes import UNDIVIDED, TableAxis, words_of
from markov_skill.mdp.factored.merging import MergedTable

ZERO_CELL, WIN_CELL, OTHER_ENDING_CELL = range(3)
"""The first cells, which belong to no table. An edge whose guards fail reads the first."""
FIXED_CELLS = 3
MOVED_TOGETHER = 1 << 16
"""About how many cells are copied at a time, when gaps are closed."""


class ClassIndex(NamedTuple):
    """Finds the class of any value of one axis, in any partition."""

    values: Array
    """All that occur, in rising order."""
    keys: Array
    """In rising order, one for each pair of a partition and the index of one of its values."""
    classes: Array
    """By key."""


class Store:
    """A vertex is worth 0 until it has a table. The two after the last are the sinks: a win, and any other ending."""

    def __init__(self, axes: Sequence[TableAxis], vertices: int, objectives: int) -> None:
        self._axes = axes
        self.used = FIXED_CELLS
        self.cells = [np.array([0.0, 1.0, float(objective > 0)]) for objective in range(objectives)]
        """By objective. Every objective but the first is a cost, of which none is left to pay at an ending."""
        self.start = np.append(np.full(vertices, ZERO_CELL), [WIN_CELL, OTHER_ENDING_CELL])
        """By vertex, where its layer begins."""
        self.highest = np.append(np.zeros(vertices), [1, 0])
        """By vertex, an upper bound on the chances to win in its layer."""
        self.partitions = np.full((vertices + 2, len(axes)), UNDIVIDED, np.int32)
        self.strides = np.zeros((vertices + 2, len(axes)), np.int64)
        self._sizes = np.zeros(vertices + 2, np.intp)
        """By vertex, the cells of its layer."""

    def add(self, table: MergedTable) -> None:
        _, layer_count, *shape = table.cells.shape
        first = self.used
        self.used += table.cells[0].size
        for cells, values in zip(self.cells, table.cells, strict=True):
            if self.used > len(cells):
                cells.resize(self.used + self.used // 8, refcheck=False)  # in place, where a copy would double the peak
            cells[first : self.used].reshape(values.shape)[:] = values
        self.start[table.vertices] = first + table.layers * prod(shape)
        self._sizes[table.vertices] = prod(shape)
        self.highest[table.vertices] = table.cells[0].reshape(layer_count, -1).max(axis=1)[table.layers]
        self.strides[table.vertices] = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
        self.partitions[table.vertices] = self._partitions_of(table)

    def can_overwrite(self, table: MergedTable) -> bool:
        """Whether its vertices have a table with the same classes already."""
        first = table.vertices[0]
        return bool(self.start[first] != ZERO_CELL) and self.partitions[first].tolist() == self._partitions_of(table)

    def overwrite(self, table: MergedTable) -> bool:
        """For a table with a layer for each vertex. Gives whether any cell changed."""
        first = self.start[table.vertices[0]]
        changed = False
        for cells, values in zip(self.cells, table.cells, strict=True):
            held = cells[first : first + values.size].reshape(values.shape)
            changed = changed or bool((held != values).any())
            held[:] = values
        self.highest[table.vertices] = 1
        return changed

    def share(self, vertices: Array, others: Array | int) -> None:
        """Gives these vertices the tables of the others."""
        for by_vertex in (self.start, self.highest, self.partitions, self.strides, self._sizes):
            by_vertex[vertices] = by_vertex[others]

    def compact(self, kept: Array) -> None:
        """Frees the cells of all vertices but the marked ones, and closes the gaps. The others are worth 0 again."""
        self.start[~kept] = ZERO_CELL
        self.strides[~kept] = 0
        vertices = (self.start >= FIXED_CELLS).nonzero()[0]
        starts, layer = distinct(self.start[vertices])
        sizes = np.zeros(len(starts), np.intp)
        sizes[layer] = self._sizes[vertices]
        new_starts = FIXED_CELLS + sizes.cumsum() - sizes
        moving = (new_starts != starts).nonzero()[0]
        for part in np.split(moving, run_starts(new_starts[moving] // MOVED_TOGETHER)[1:]) if moving.size else ():
            old = ranges(starts[part], sizes[part])
            for cells in self.cells:
                cells[new_starts[part[0]] :][: len(old)] = cells[old]
        self.start[vertices] = new_starts[layer]
        self.used = FIXED_CELLS + int(sizes.sum())

    def read(self, vertices: Array, codes: Array) -> Array:
        """By objective and by state or `~ending`, given the vertex of each. No table may be added afterwards."""
        cell = self.start[vertices]
        states = (codes >= 0).nonzero()[0]
        vertices = vertices[states]
        words = words_of(codes[states])
        for number, (axis, index) in enumerate(zip(self._axes, self._class_indexes, strict=True)):
            value = index.values.searchsorted(axis.values_in(words))
            key = index.keys.searchsorted(pair_keys(self.partitions[vertices, number], value, len(index.values)))
            cell[states] += index.classes[key] * self.strides[vertices, number]
        return np.array([cells[cell] for cells in self.cells])

    @cached_property
    def _class_indexes(self) -> list[ClassIndex]:
        indexes = []
        for number, axis in enumerate(self._axes):
            in_use = distinct(self.partitions[:, number])[0]
            partitions = [axis.partitions[each] for each in in_use.tolist()]
            values, value_index = distinct(np.concatenate([axis.domains[each.domain] for each in partitions]))
            keys = pair_keys(in_use.repeat([len(each.classes) for each in partitions]), value_index, len(values))
            classes = np.concatenate([*(each.classes for each in partitions), [0]])
            indexes.append(ClassIndex(values, keys, classes))
        return indexes

    def _partitions_of(self, table: MergedTable) -> list[int]:
        by_axis = zip(self._axes, table.domains, table.classes, strict=True)
        return [axis.partition(domain, classes) for axis, domain, classes in by_axis]
