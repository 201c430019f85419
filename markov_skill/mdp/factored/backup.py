"""One step of "the best option's weighted sum", for a block of situations and all the states that they stand for.

The block's table has a cell for each combination of classes, one from each axis. Two values of an axis share a class
if they pass the guards of like edges and are moved into the same classes there: their states then have the same
options, whatever the other axes hold. That is told by a 64-bit hash of the edges.

The work is laid out in rows and columns. Axes that the edges test make the rows, so that an edge is taken only where it
holds. The others make the columns, and are carried along; where an edge does not hold there, it reads a cell that is 0.

Every objective is scaled to lie from 0 to 1, with more being better. Options within `slack` of the best count as tied,
and the next objective is the best among those.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts
from markov_skill.mdp.factored.axes import TableAxis, for_distinct_pairs
from markov_skill.mdp.factored.merging import MergedTable, classes_of, scrambled
from markov_skill.mdp.runs import Runs

NOWHERE = -(2**30)
"""An offset that takes any index under 0. There are fewer cells than this."""
BATCH = 1 << 17
"""Terms that are worked on together: few enough to stay in the cache."""
FEWEST_COLUMNS, MOST_COLUMNS = 24, 4096
MOSTLY = 0.8
"""Tests that pass this often are not worth a row."""


class BlockEdges(NamedTuple):
    """Arrays by edge, for the edges of a block."""

    source: Array
    """The situation's place in the block."""
    option: Array
    """The same for the edges of one option."""
    weight: Array
    costs: Array
    """By objective and edge, what it takes off."""
    start: Array
    """Where the target's table begins among all cells."""
    stays: Array
    """Whether that table may change while the backup is in use."""
    # By edge and axis:
    effects: Array
    partitions: Array
    strides: Array
    likeness: Array
    """A hash of all about the edge but its effect on this axis."""


class RoundingUp(NamedTuple):
    """Adds the margin, and keeps only the digits that a number as large as `scale` has room for."""

    margin: float
    scale: float

    def of(self, sums: Array, largest: Array) -> Array:
        """Overwrites the sums. None is rounded above its largest term."""
        sums += self.scale + self.margin
        sums -= self.scale
        return np.asarray(np.minimum(sums, largest, out=sums))


class Backup:
    def __init__(self, axes: Sequence[TableAxis], domains: Sequence[int], situations: Array, terms: BlockEdges) -> None:
        self.situations, self.domains, self._terms = situations, domains, terms
        self.classes: list[Array] = []
        self._onward: list[tuple[Array, Array]] = []
        """By axis: the target's class by kind of edge and own class, and each edge's kind."""
        share, looked_up = np.ones((len(axes), len(terms.source))), 0
        for number, (axis, domain) in enumerate(zip(axes, domains, strict=True)):
            after = partial(axis.classes_after, domain=domain)
            onward, kind = for_distinct_pairs(after, terms.effects[:, number], terms.partitions[:, number])
            classes = firsts = np.zeros(1, np.int32)
            looked_up += onward.size
            if onward.shape[1] > 1:
                likeness = np.zeros(len(onward), np.uint64)
                np.add.at(likeness, kind, terms.likeness[:, number])
                classes, firsts = classes_of(likeness @ scrambled(np.arange(onward.max() + 2))[onward + 1])
            self.classes.append(classes)
            self._onward.append((onward := onward[:, firsts], kind))
            share[number] = (onward >= 0).mean(axis=1)[kind]
        self.shape = [onward.shape[1] for onward, _ in self._onward]
        self._edges = np.flatnonzero(share.all(axis=0))
        share = share[:, self._edges]
        self._rows, self._columns = self._laid_out(share.sum(axis=1) / max(1, len(self._edges)))
        self.work = float(share[self._rows].prod(axis=0).sum()) * prod(self.shape)
        """About how many terms there are."""
        self.size = len(self._edges) * prod(self.shape[axis] for axis in self._rows)
        """How many pairs of an edge and a row are looked at."""
        self.overhead = (len(axes) + 1) * (30_000 + 10 * len(terms.source)) + 4 * looked_up
        """As many terms as take as long as laying it out."""

    def _laid_out(self, share: Array) -> tuple[list[int], list[int]]:
        """The axes of the rows and of the columns, given how often each passes its tests."""
        rows, columns = [], prod(self.shape)
        for axis in share.argsort(kind="stable").tolist():
            pays = share[axis] < MOSTLY and columns >= FEWEST_COLUMNS * self.shape[axis]
            if pays or columns > MOST_COLUMNS:
                rows.append(axis)
                columns //= self.shape[axis]
        return sorted(rows), [axis for axis in range(len(self.shape)) if axis not in rows]

    def _offsets(self, axes: Sequence[int]) -> tuple[Array, Array]:
        """By kind of edge and combination of classes on these axes, how far into the target's table it leads.

        Also gives each edge's kind.
        """
        strides, edges = self._terms.strides, self._edges
        kinds, firsts = classes_of(self._reading[list(axes)].sum(axis=0))
        total, edges = np.zeros((len(firsts), 1), np.int64), edges[firsts]
        for axis in reversed(axes):
            onward, kind = self._onward[axis]
            classes = onward[kind[edges]]
            offsets = np.where(classes < 0, NOWHERE, classes * strides[edges, axis, None])
            total = (offsets[:, :, None] + total[:, None, :]).reshape(len(edges), -1)
        return np.maximum(total, NOWHERE, out=total).astype(np.intp, copy=False), kinds

    @cached_property
    def _reading(self) -> Array:
        """By axis and edge, a hash of how it reads its target there."""
        count, strides = len(self.shape), self._terms.strides[self._edges].T
        kinds = np.array([kind[self._edges] for _, kind in self._onward], np.int64).reshape(strides.shape)
        return scrambled((kinds * count + np.arange(count)[:, None] + 1) * -NOWHERE + strides)

    @cached_property
    def _batches(self) -> list[Batch]:
        terms, edges = self._terms, self._edges
        if not edges.size:
            return []
        (down, row_kind), (across, column_kind) = self._offsets(self._rows), self._offsets(self._columns)
        cell, edge = (down >= 0).T.take(row_kind, axis=1).nonzero()
        start = down[row_kind[edge], cell] + terms.start[edges][edge]
        row = cell * len(self.situations) + terms.source[edges][edge]
        rows = run_starts(row)
        cuts = rows[run_starts(rows // max(1, BATCH // across.shape[1]))]
        parts = (slice(*ends) for ends in pairwise([*cuts.tolist(), len(row)]))
        own = terms.option[edges], terms.weight[edges], terms.costs[:, edges], terms.stays[edges]
        by_edge = ByEdge(*own, column_kind, across)
        return [Batch(row[part], edge[part], start[part], by_edge) for part in parts]

    def table(self, cells: Sequence[Array], objectives: int, slack: float, rounding: RoundingUp | None) -> MergedTable:
        """For the first so many objectives; the rest are 0. `cells` holds all tables, by objective.

        With `rounding`, each option's sum is rounded up, but not above its largest term.
        """
        rows, columns = ([self.shape[axis] for axis in axes] for axes in (self._rows, self._columns))
        found = np.zeros((len(cells), prod(rows) * len(self.situations), prod(columns)))
        for batch in self._batches:
            batch.take_best(cells[:objectives], slack, rounding, found)
        order = np.argsort([-2, *self._rows, -1, *self._columns])
        found = found.reshape(len(cells), *rows, len(self.situations), *columns).transpose(order)
        return MergedTable(self.situations, self.domains, self.classes, found, np.arange(len(self.situations)))


class ByEdge(NamedTuple):
    option: Array
    weight: Array
    costs: Array
    stays: Array
    kind: Array
    across: Array
    """By kind and column, how far past its start a term reads."""


class Terms:
    """Each is an edge and where it starts reading, and counts for an option. Those of one option stand together."""

    def __init__(self, option: Array, edge: Array, start: Array, by_edge: ByEdge) -> None:
        self._costs, self._across = by_edge.costs, by_edge.across
        self._runs = Runs(run_starts(option), len(option))
        self.options = option[self._runs.firsts]
        """In the order of their sums."""
        self._edge, self._start = edge[self._runs.layout], start[self._runs.layout, None]
        self._weight, self._kind = by_edge.weight[self._edge, None], by_edge.kind[self._edge]

    def sums(self, cells: Sequence[Array], with_largest: bool) -> Iterator[tuple[Array, Array]]:
        """For each objective, by option and column: the weighted sum, and the largest term or else the sum again."""
        read = self._across.take(self._kind, axis=0)
        read += self._start
        for objective, own in enumerate(cells):
            terms = own.take(read, mode="clip")
            if self._costs[objective].any():
                terms -= self._costs[objective, self._edge, None]
                np.maximum(terms, 0, out=terms)
            largest = self._runs.folded(np.maximum, terms, overwrite=False) if with_largest else None
            terms *= self._weight
            sums = self._runs.folded(np.add, terms)
            yield sums, sums if largest is None else largest


class Batch:
    """The terms of some rows. On a level with cycles, those that leave it are summed once for all the sweeps."""

    def __init__(self, row: Array, edge: Array, start: Array, by_edge: ByEdge) -> None:
        options = run_starts(row, by_edge.option[edge])
        rows = run_starts(row[options])
        self._choices, self._columns = Runs(rows, len(options)), by_edge.across.shape[1]
        self._rows, place = row[options[self._choices.firsts]], np.empty(len(options), np.intp)
        place[self._choices.layout] = np.arange(len(options))
        option, stays = place.repeat(run_lengths(options, len(row))), by_edge.stays[edge]
        self._staying, self._leaving = (
            Terms(option[own], edge[own], start[own], by_edge) if own.any() else None for own in (stays, ~stays)
        )
        self._settled: list[tuple[Array, Array, Array]] = []
        """By objective, from the leaving terms: all options' worth, and the sums and largest of those that may stay."""

    def take_best(self, cells: Sequence[Array], slack: float, rounding: RoundingUp | None, found: Array) -> None:
        beaten: Array | None = None
        for objective, worth in enumerate(self._swept(cells, rounding) if rounding else self._summed(cells)):
            if beaten is not None:
                np.putmask(worth, beaten, -1)
            last = objective == len(cells) - 1
            found[objective, self._rows] = best = self._choices.folded(np.maximum, worth, overwrite=last)
            if not last:
                beaten = worth < (best - slack).take(self._choices.run, axis=0)

    def _summed(self, cells: Sequence[Array]) -> Iterator[Array]:
        """For each objective, the worth by option and column, where no term stays."""
        assert self._leaving
        place = np.empty_like(self._leaving.options)
        place[self._leaving.options] = np.arange(len(place))
        for sums, _ in self._leaving.sums(cells, with_largest=False):
            yield sums.take(place, axis=0)

    def _swept(self, cells: Sequence[Array], rounding: RoundingUp) -> Iterator[Array]:
        """For each objective, the worth by option and column, rounded up."""
        staying = self._staying.options if self._staying else np.zeros(0, np.intp)
        if not self._settled:
            leaving = self._leaving.sums(cells, with_largest=True) if self._leaving else None
            for _ in cells:
                sums, largest = (np.zeros((len(self._choices.run), self._columns)) for _ in range(2))
                if self._leaving and leaving:
                    sums[self._leaving.options], largest[self._leaving.options] = next(leaving)
                partly = sums[staying], largest[staying]
                self._settled.append((rounding.of(sums, largest), *partly))
        added = self._staying.sums(cells, with_largest=True) if self._staying else None
        for settled, sums_leaving, largest_leaving in self._settled:
            worth = settled.copy()
            if added:
                sums, largest = next(added)
                sums += sums_leaving
                worth[staying] = rounding.of(sums, np.maximum(largest, largest_leaving, out=largest))
            yield worth
