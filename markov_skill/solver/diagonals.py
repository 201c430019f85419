"""Solves x = b + xW in floating point, for every state and every cell of the pools.

A cell receives only from itself and from cells with less damage, so cells with the same total damage, a diagonal, are
solved together, as one array. Backwards, every edge is turned round and cells are counted from the other corner, which
leaves the same problem. A chain without pools has one cell.

Each weight's bounds cover all the roundings that its term goes through. A run with the lower bounds therefore stays
under the true x, and one with the upper bounds over it. The first falls short by no more than the gaps between the
bounds, added up along the longest path.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, run_lengths, run_starts, stable_order
from markov_skill.chain import PoolAxes
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.solver.bounds import Bounds
from markov_skill.solver.flow import Flow
from markov_skill.solver.matrix import MatrixBlock, blocks_of
from markov_skill.solver.stages import StageEdges, stages_of

LONG_POOLS, LONG_FLOATS_COST = 1000, 50
"""Pools so long need `LongFloats`, which may be that much slower."""
SHARE_HELD = 0.6
"""The share of a chain's peak memory that is still held once its stages are made."""
MOST_AT_ONCE = 2_000_000
"""Numbers on a diagonal, over all the runs that are made at once."""


class Box(NamedTuple):
    """Some states, each in the cells from `first` to `last`."""

    states: Array
    first: Sequence[int]
    last: Sequence[int]


class Diagonal(NamedTuple):
    """The cells with this total damage, the first with `first` of it on the first pool. x is by state, run and cell."""

    total: int
    first: int
    runs: slice
    x: Array

    def within(self, box: Box) -> slice | None:
        """The cells of this diagonal that lie in the box, or None."""
        (left, top), (right, bottom) = box.first, box.last
        low = max(0, max(left, self.total - bottom) - self.first)
        high = min(min(right, self.total - top) + 1 - self.first, self.x.shape[2])
        return slice(low, high) if low < high else None


class Damage(NamedTuple):
    """An amount of damage to each pool, the states whose edges deal it, and their `columns` in the damage matrix."""

    across: int
    down: int
    states: Array
    columns: slice


class Diagonals:
    """Solves one diagonal after another, in several runs.

    Forwards there are two runs, with the lower and the upper bounds. Backwards each lane has one, with the lower.
    """

    def __init__(
        self, flow: Flow, pools: PoolAxes, bounds: Bounds, b: list[tuple[Box, Array]], backwards: bool, effort: Effort
    ) -> None:
        """`b` lists the boxes in which it is not 0, each with bounds by state."""
        self.flow, self.chain, self.pools, self.bounds = flow, flow.chain, pools, bounds
        self.backwards, self.effort = backwards, effort
        self.count = sum(pools.sizes) - 1
        self.runs = bounds.lanes if backwards else 2
        self._weight = bounds.of(self.chain.weights)
        self._receiving = self.chain.source if backwards else self.chain.target
        (width, height), (across, down) = pools.sizes, pools.damage.T
        survivable = (across < width) & (down < height) & (across + down > 0)
        damaging = ((self.chain.target >= 0) & survivable[self.chain.label]).nonzero()[0]
        self._most_damage = int((across + down)[self.chain.label[damaging]].max(initial=0))
        self._runs_at_once = self._runs_that_fit(len(damaging))
        self._width = self._runs_at_once * min(pools.sizes)

        additions = np.zeros(self.chain.states, np.intp)
        for box, _ in b:
            additions[box.states] += 1
        self._b = [(box, bounds.widened(amounts, additions[box.states])) for box, amounts in b]
        entered = additions > 0
        entered[self._receiving[damaging]] = True
        self._stages = self._stages_for(entered)
        self._damages, self._damaging = self._damages_of(damaging, additions)

    def _damages_of(self, which: Array, additions: Array) -> tuple[list[Damage], list[MatrixBlock]]:
        """These edges as a matrix with a column for each damage and source. `additions` counts the boxes of b."""
        which = which[stable_order(self._receiving[which])]
        height = self.pools.sizes[1]
        source, target, weight = self._edges(which)
        kind = pair_keys(self.pools.damage[:, 0], self.pools.damage[:, 1], height)[self.chain.label[which]]
        columns, column = distinct(pair_keys(kind, source, self.chain.states))
        kinds, states = np.divmod(columns, self.chain.states)
        damages = [
            Damage(*divmod(int(kinds[first]), height), states[first:end], slice(first, end))
            for first, end in pairwise([*run_starts(kinds).tolist(), len(kinds)])
        ]
        added = additions[target].nonzero()[0]
        weight[added] = self.bounds.widened(weight[added], additions[target[added]])
        return damages, blocks_of(target, column, weight, self.bounds, self._width)

    def _runs_that_fit(self, damaging: int) -> int:
        """How many runs to make at once, given the number of damaging edges. Refuses a job past the limits."""
        limits, sizes, chain = self.effort.limits, self.pools.sizes, self.chain
        item = np.dtype(self.bounds.floats.dtype).itemsize
        peak = chain.size * item // 8
        bytes_a_run = (chain.states * (self._most_damage + 3) + damaging) * min(sizes) * item
        at_once = max(1, min(MOST_AT_ONCE // (chain.states * min(sizes)), self.runs))
        while at_once and not self.effort.fits(max(peak, peak * SHARE_HELD + at_once * bytes_a_run)):
            at_once //= 2
        if not at_once:
            raise LimitError(
                f"The challenge needs more than the memory limit of {limits.memory:,} MB. "
                "Make it or the party smaller, or raise the limit on memory."
            )
        work = len(chain.source) * chain.cells * (LONG_FLOATS_COST if sum(sizes) > LONG_POOLS else 1)
        if work > 1000 * limits.states or sum(sizes) > limits.steps:
            raise LimitError(
                f"Pools of {sizes[0]:,} and {sizes[1]:,} in {chain.states:,} situations are past the limits on "
                "states and steps. Make them smaller, or raise those limits."
            )
        return at_once

    def _edges(self, which: Array) -> StageEdges:
        ends = self.chain.source[which], self.chain.target[which]
        return StageEdges(
            *(ends[::-1] if self.backwards else ends), self._weight.take(self.chain.weight[which], axis=0)
        )

    def _stages_for(self, entered: Array) -> list[list[MatrixBlock]]:
        """The stages within a cell, without the rows that only keep a state's value."""
        order = self.flow.order.transposed() if self.backwards else self.flow.order
        moving = self.flow.moving
        written = distinct(self._receiving[moving])[0]
        nonzero = written[entered[written]]
        edges, _, stage, _ = stages_of(self._edges(moving), order, self.chain.codes, nonzero, self.bounds, self.effort)
        rows = run_starts(stage, edges.target)
        lone = rows[(run_lengths(rows, len(stage)) == 1) & (edges.source[rows] == edges.target[rows])]
        needed = np.ones(len(stage), bool)
        needed[lone] = (edges.weight[lone] != 1).any(axis=(1, 2))
        edges = edges.at(needed)
        stage = stage[needed]
        parts = (edges.at(slice(*span)) for span in pairwise([*run_starts(stage).tolist(), len(stage)]))
        return [blocks_of(target, source, weight, self.bounds, self._width) for source, target, weight in parts]

    def shortfall(self) -> float:
        """The share by which the true x may pass that of a run with the lower bounds."""
        gaps = self.bounds.gaps
        longest = np.zeros(self.chain.states)
        for stage in self._stages:
            found = [(longest[block.column] + gaps(block.weight)).max(axis=(0, 1)) for block in stage]
            for block, path in zip(stage, found, strict=True):
                longest[block.rows] = path
        entering = (*(amounts for _, amounts in self._b), *(block.weight for block in self._damaging))
        gap_a_diagonal = max(gaps(each).max() for each in entering) + longest.max()
        return 1.001 * math.expm1(min(1, self.count * gap_a_diagonal))

    def __iter__(self) -> Iterator[Diagonal]:
        """Each diagonal in turn, for as many runs at a time as fit."""
        for first in range(0, self.runs, self._runs_at_once):
            for diagonal in self._solved(slice(first, min(first + self._runs_at_once, self.runs))):
                yield diagonal
                done = first * self.count + diagonal.total * diagonal.x.shape[1]
                self.effort.progress("Bounding the answer", done, self.runs * self.count)

    def _solved(self, runs: slice) -> Iterator[Diagonal]:
        def by_run(weight: Array) -> Array:
            return np.ascontiguousarray(weight[..., runs, 0] if self.backwards else weight[..., 0, runs])

        floats, (width, height) = self.bounds.floats, self.pools.sizes
        damaging, *stages = (
            [block._replace(weight=by_run(block.weight)) for block in blocks]
            for blocks in (self._damaging, *self._stages)
        )
        shape = self.chain.states, runs.stop - runs.start
        earlier: deque[Diagonal] = deque(maxlen=self._most_damage)
        for total in range(self.count):
            first = max(0, total - height + 1)
            end = min(total + 1, width)
            x = np.zeros((*shape, end - first), floats.dtype)
            diagonal = Diagonal(total, first, runs, x)
            rows = _whole_rows(x)
            origins = self._origins_of(diagonal, earlier)
            for block in damaging:
                rows.put(block.rows, _whole_rows(block.times(origins, floats)))
            for box, amounts in self._b:
                if cells := diagonal.within(box):
                    x[box.states, :, cells] = floats.add(x[box.states, :, cells], by_run(amounts)[..., None])
            for stage in stages:
                found = [block.times(x, floats) for block in stage]
                for block, values in zip(stage, found, strict=True):
                    rows.put(block.rows, _whole_rows(values))
            earlier.append(diagonal)
            yield diagonal

    def _origins_of(self, diagonal: Diagonal, earlier: Sequence[Diagonal]) -> Array:
        """By damage and state, x in the cells from which that damage leads to this diagonal's. 0 where none does."""
        _, runs, cells = diagonal.x.shape
        origins = np.zeros((sum(len(damage.states) for damage in self._damages), runs, cells), diagonal.x.dtype)
        for across, down, states, columns in self._damages:
            if across + down <= len(earlier):
                source = earlier[-across - down]
                shift = source.first + across - diagonal.first
                low = max(0, shift)
                high = min(cells, shift + source.x.shape[2])
                if low < high:
                    arriving = _whole_cells(source.x[..., low - shift : high - shift])
                    _whole_cells(origins[columns, :, low:high])[:] = arriving[states]
        return origins


def _whole_cells(values: Array) -> Array:
    """A view with the last axis as a single item, which numpy moves faster."""
    return values.view((np.void, values.itemsize * values.shape[-1]))[..., 0]


def _whole_rows(values: Array) -> Array:
    return _whole_cells(values.reshape(len(values), -1))
