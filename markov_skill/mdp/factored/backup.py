"""One Bellman backup, for a block of vertices and all the states that they stand for.

The block's table has a cell for each combination of classes, one from each axis. Two values of an axis share a class
if they pass the guards of like edges and are moved into the same classes of the targets. Their states then have the
same Q-values, whatever the other axes hold: this is bisimulation, on one axis. A 64-bit hash of the edges tells it.

The cells are laid out as a matrix. Axes that the edges test make its rows, so that an edge is taken only in the rows
where its guards pass. The other axes make its columns. In a column where its guards fail, an edge reads a 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_starts
from markov_skill.limits import Effort
from markov_skill.mdp.factored.axes import TableAxis, for_distinct_pairs
from markov_skill.mdp.factored.hashing import classes_of, scrambled
from markov_skill.mdp.factored.merging import MergedTable
from markov_skill.mdp.factored.q_values import GUARD_FAILS, Batch, BlockEdges, EdgeReads, RoundingUp
from markov_skill.mdp.factored.subgames import SubgamePlies

MATRIX_GAIN = 24
"""How many multiply-adds of a matrix product take as long as one that must first look its value up."""
HIGH_PASS_RATE = 0.8
"""An axis whose guards pass this often is not worth making rows of."""


class ClassMap(NamedTuple):
    """Where the edges lead on one axis. Edges of one kind have the same effect and the same partition at the target."""

    target_class: Array
    """By kind of edge and class of the source; -1 where the guards fail."""
    kind: Array
    """By edge."""


class Backup:
    def __init__(
        self,
        axes: Sequence[TableAxis],
        domains: Sequence[int],
        vertices: Array,
        edges: BlockEdges,
        subgames: Sequence[SubgamePlies],
    ) -> None:
        self._subgames = subgames
        self.vertices = vertices
        self._domains = domains
        self._edges = edges
        self._classes: list[Array] = []
        self._maps: list[ClassMap] = []
        self.setup_work = (len(axes) + 1) * (30_000 + 10 * len(edges.source))
        """What it costs to lay the backup out, in multiply-adds."""
        passing = np.ones((len(axes), len(edges.source)))  # by axis and edge, the share of classes that pass its guards
        for number, axis in enumerate(axes):
            class_map = self._add_axis(number, axis)
            passing[number] = (class_map.target_class >= 0).mean(axis=1)[class_map.kind]
        self.shape = [class_map.target_class.shape[1] for class_map in self._maps]
        self._usable = np.flatnonzero(passing.all(axis=0))
        """The edges whose guards pass in some cell."""
        passing = passing[:, self._usable]
        self._row_axes, self._column_axes = self._split_axes(passing.sum(axis=1) / max(1, len(self._usable)))
        self._terms = passing[self._row_axes].prod(axis=0) * prod(self.shape)
        """By usable edge."""
        self.work = float(self._terms.sum())
        """About how many multiply-adds one objective takes."""
        self.size = len(self._usable) * prod(self.shape[axis] for axis in self._row_axes)
        """How many pairs of an edge and a row are looked at."""

    @cached_property
    def subgame_work(self) -> float:
        """What the subgames' matrix products add to the `work`."""
        by_subgame = [subgame.multiply_adds / subgame.exits for subgame in self._subgames]
        by_edge = np.array([*by_subgame, 0])[self._edges.subgame[self._usable]]  # NO_SUBGAME is the last
        return float(self._terms @ by_edge) / MATRIX_GAIN

    def table(self, cells: Sequence[Array], objectives: int, slack: float, rounding: RoundingUp | None) -> MergedTable:
        """The values by the first so many objectives; the rest are 0. `cells` are the store's."""
        row_shape = [self.shape[axis] for axis in self._row_axes]
        column_shape = [self.shape[axis] for axis in self._column_axes]
        values = np.zeros((len(cells), prod(row_shape) * len(self.vertices), prod(column_shape)))
        for batch in self._batches:
            batch.write_best(cells[:objectives], slack, rounding, values)
        values = values.reshape(len(cells), *row_shape, len(self.vertices), *column_shape)
        dimensions = ["objective", *self._row_axes, "vertex", *self._column_axes]
        values = values.transpose([*map(dimensions.index, ["objective", "vertex", *range(len(self.shape))])])
        return MergedTable(self.vertices, self._domains, self._classes, values, np.arange(len(self.vertices)))

    def _add_axis(self, number: int, axis: TableAxis) -> ClassMap:
        """Sorts the axis's domain into classes."""
        edges = self._edges
        classes_after = partial(axis.classes_after, domain=self._domains[number])
        by_value, kind = for_distinct_pairs(classes_after, edges.effects[:, number], edges.partitions[:, number])
        self.setup_work += 4 * by_value.size
        classes = representatives = np.zeros(1, np.int32)
        if by_value.shape[1] > 1:
            signature_of_kind = np.zeros(len(by_value), np.uint64)
            np.add.at(signature_of_kind, kind, edges.signatures[:, number])
            hash_of_class = scrambled(np.arange(by_value.max() + 2))  # 0 where the guards fail
            classes, representatives = classes_of(signature_of_kind @ hash_of_class[by_value + 1])
        self._classes.append(classes)
        self._maps.append(ClassMap(by_value[:, representatives], kind))
        return self._maps[-1]

    def _split_axes(self, passing: Array) -> tuple[list[int], list[int]]:
        """The axes of the rows and those of the columns, given how often each passes its guards."""
        heuristics = Effort.heuristics
        row_axes = []
        columns = prod(self.shape)
        for axis in passing.argsort(kind="stable").tolist():
            pays = passing[axis] < HIGH_PASS_RATE and columns >= heuristics.fewest_columns * self.shape[axis]
            if pays or columns > heuristics.most_columns:
                row_axes.append(axis)
                columns //= self.shape[axis]
        return sorted(row_axes), [axis for axis in range(len(self.shape)) if axis not in row_axes]

    def _offsets(self, axes: Sequence[int]) -> tuple[Array, Array]:
        """By kind of edge and combination of classes on these axes, how far into the target's table it leads.

        Also gives the kind of each usable edge.
        """
        kinds, firsts = classes_of(self._offset_hashes[list(axes)].sum(axis=0))
        samples = self._usable[firsts]
        total = np.zeros((len(samples), 1), np.int64)
        for axis in reversed(axes):
            target_class, kind = self._maps[axis]
            classes = target_class[kind[samples]]
            offsets = np.where(classes < 0, GUARD_FAILS, classes * self._edges.strides[samples, axis, None])
            total = (offsets[:, :, None] + total[:, None, :]).reshape(len(samples), -1)
        return np.maximum(total, GUARD_FAILS, out=total).astype(np.intp, copy=False), kinds

    @cached_property
    def _offset_hashes(self) -> Array:
        """By axis and usable edge, a hash of its kind and stride there, which together decide its offsets."""
        axes = len(self.shape)
        strides = self._edges.strides[self._usable].T
        kinds = np.array([class_map.kind[self._usable] for class_map in self._maps], np.int64).reshape(strides.shape)
        return scrambled((kinds * axes + np.arange(axes)[:, None] + 1) * -GUARD_FAILS + strides)

    @cached_property
    def _batches(self) -> list[Batch]:
        """The terms of all rows, cut between rows into parts that stay in the cache."""
        edges = self._edges
        usable = self._usable
        if not usable.size:
            return []
        row_offsets, row_kind = self._offsets(self._row_axes)
        column_offsets, column_kind = self._offsets(self._column_axes)
        kind_of_edge = np.zeros(len(edges.source), np.intp)
        kind_of_edge[usable] = column_kind
        reads = EdgeReads(edges, self._subgames, kind_of_edge, column_offsets)
        # By term, which is an edge in a row where its guards pass:
        combination, which = (row_offsets >= 0).T.take(row_kind, axis=1).nonzero()
        edge = usable[which]
        start = row_offsets[row_kind[which], combination] + edges.start[edge]
        row = combination * len(self.vertices) + edges.source[edge]

        row_starts = run_starts(row)
        terms_a_batch = max(1, Effort.heuristics.batch_cells // column_offsets.shape[1])
        cuts = [*row_starts[run_starts(row_starts // terms_a_batch)].tolist(), len(row)]
        return [Batch(row[first:end], edge[first:end], start[first:end], reads) for first, end in pairwise(cuts)]
