"""Solves x = b + xW in floating point, for every state and every cell of the pools.

A cell receives only from itself and from cells with less damage, so cells with the same total damage are solved
together, as one array. Backwards, every edge is turned round and cells are counted from the other corner, which leaves
the same problem.

Each weight's bounds cover all the roundings that its term goes through. A run with the lower bounds therefore stays
under the true x, and one with the upper bounds over it. A run with weights halfway between is off by no more than the
shares by which they may be wrong, added up along the longest path.
"""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from markov_skill.arrays import Array, distinct, ranges, run_lengths, run_starts, sorting
from markov_skill.chain import Pools
from markov_skill.effort import Effort
from markov_skill.errors import LimitError
from markov_skill.solver.floats import Bounds
from markov_skill.solver.flow import Flow
from markov_skill.solver.stages import Edges, stages_of

LONG_SUM = 7
LONG_POOLS, EXTENDED_COST = 1000, 50
"""Pools so long need extended precision, which may be that much slower."""
WORTH_A_THREAD, MOST_TOGETHER = 100_000, 2_000_000
"""Numbers on a diagonal."""
MOST_THREADS = 4

Runs = Callable[[Array], Array]
"""From weights by lane and side, the weight for each run."""


class Box(NamedTuple):
    """Some states, each in the cells from `first` to `last`."""

    states: Array
    first: Sequence[int]
    last: Sequence[int]


class Diagonal(NamedTuple):
    """The cells with this total damage, the first with `first` of it on the first pool. x is by state, run and cell."""

    total: int
    first: int
    runs: range
    x: Array

    def within(self, box: Box) -> slice | None:
        (left, top), (right, bottom) = box.first, box.last
        low = max(0, max(left, self.total - bottom) - self.first)
        high = min(min(right, self.total - top) + 1 - self.first, self.x.shape[2])
        return slice(low, high) if low < high else None


class Sums:
    """Weighted sums of the states' values, for some targets."""

    def __init__(self, edges: Edges, bounds: Bounds, later: Array) -> None:
        """The edges are sorted by target. `later` counts, by state, the roundings that follow.

        A long sum is added in pieces, which rounds each term about twice the square root of its length times.
        """
        self.starts = run_starts(edges.target)
        self.sources, self.targets = edges.source, edges.target[self.starts].astype(np.intp)
        lengths = run_lengths(self.starts, len(edges.target))
        size = np.where(lengths > LONG_SUM, np.sqrt(lengths).astype(np.intp) + 1, lengths)
        self.pieces = pieces = -(-lengths // size)
        self.firsts = self.starts.repeat(pieces) + ranges(0 * pieces, pieces) * size.repeat(pieces)
        self.weight = bounds.widened(edges.weight, (size + pieces - 1 + later[self.targets]).repeat(lengths))

    def applying(self, weight: Array, states: int) -> Callable[[Array], Array]:
        """With these weights, by edge and run: from x, the sums by target, run and cell."""
        matrices = [_matrix(weight, self.sources, self.firsts, states)]
        if (count := len(self.firsts)) > len(self.starts):
            ones = np.ones((count, weight.shape[1]), weight.dtype)
            matrices.append(_matrix(ones, np.arange(count), self.pieces.cumsum() - self.pieces, count))

        def apply(x: Array) -> Array:
            rows = x.reshape(-1, x.shape[2])
            for matrix in matrices:
                rows = matrix @ rows
            return rows.reshape(-1, *x.shape[1:])

        return apply


def _matrix(weight: Array, columns: Array, row_starts: Array, width: int) -> Any:
    """Each row and each column is there once for each run, next to one another."""
    if (runs := weight.shape[1]) > 1:
        lengths = run_lengths(row_starts, len(columns)).repeat(runs)
        edge, run = ranges(row_starts.repeat(runs), lengths), np.tile(np.arange(runs), len(row_starts)).repeat(lengths)
        weight, columns, row_starts = weight[edge, run], columns[edge] * runs + run, lengths.cumsum() - lengths
    rows = np.append(row_starts, len(columns)).astype(np.int32)
    return csr_array((weight.flatten(), columns.astype(np.int32), rows), (len(row_starts), width * runs))


class Diagonals:
    def __init__(
        self,
        flow: Flow,
        pools: Pools,
        bounds: Bounds,
        weight: Array,
        fed: Sequence[Box],
        backwards: bool,
        effort: Effort,
    ) -> None:
        """`weight` holds the bounds of the chain's weights. b is 0 outside the boxes that are `fed`."""
        self.flow, self.chain, self.pools, self.bounds = flow, flow.chain, pools, bounds
        self.fed, self.backwards, self.effort = fed, backwards, effort
        self.count = sum(pools.sizes) - 1
        self._widest = self.chain.states * min(pools.sizes)
        self._room = self._runs_that_fit()
        self._weight = weight
        self._receiving = self.chain.source if backwards else self.chain.target
        damage = self._damage()
        self._additions = np.zeros(self.chain.states, np.intp)
        for states in (*(box.states for box in fed), *(self._receiving[edges] for edges in damage.values())):
            self._additions[states] += 1
        self.stages = self._stages()
        self.damage = {kind: Sums(self._edges(edges), bounds, self._additions) for kind, edges in damage.items()}

    def _runs_that_fit(self) -> int:
        limits, sizes, chain = self.effort.limits, self.pools.sizes, self.chain
        held = self._widest * (int(self.pools.damage.sum(axis=1).max()) + 4) * np.dtype(self.bounds.dtype).itemsize
        if (room := limits.memory * 2**20 // held) < 2:
            raise LimitError(
                f"The challenge's pools need more than the memory limit of {limits.memory:,} MB. "
                "Make them smaller, or raise the limit on memory."
            )
        work = len(chain.source) * chain.cells * (EXTENDED_COST if sum(sizes) > LONG_POOLS else 1)
        if work > 1000 * limits.states or sum(sizes) > limits.steps:
            raise LimitError(
                f"Pools of {sizes[0]:,} and {sizes[1]:,} in {chain.states:,} situations are past the limits on "
                "states and steps. Make them smaller, or raise those limits."
            )
        return int(room)

    def _edges(self, which: Array) -> Edges:
        ends = self.chain.source[which], self.chain.target[which]
        return Edges(*(ends[::-1] if self.backwards else ends), self._weight.take(self.chain.weight[which], axis=0))

    def _damage(self) -> dict[tuple[int, int], Array]:
        """By the damage done, the edges that do it."""
        chain, height = self.chain, self.pools.sizes[1]
        kind = self.pools.damage[:, 0] * height + self.pools.damage[:, 1]
        survivable = (self.pools.damage < self.pools.sizes).all(axis=1)
        which = ((chain.target >= 0) & (survivable & (kind > 0))[chain.label]).nonzero()[0]
        which = which[sorting(kind[chain.label[which]] * chain.states + self._receiving[which])]
        kinds = kind[chain.label[which]]
        return {
            divmod(int(kinds[first]), height): which[first:end]
            for first, end in pairwise([*run_starts(kinds).tolist(), len(which)])
        }

    def _stages(self) -> list[Sums]:
        """Without the rows that only keep a state's value."""
        order = self.flow.order.turned() if self.backwards else self.flow.order
        moving = self.flow.moving.nonzero()[0]
        written = distinct(self._receiving[moving])[0]
        fed = written[self._additions[written] > 0]
        edges, _, stage, _ = stages_of(self._edges(moving), order, self.chain.codes, fed, self.bounds, self.effort)
        rows = run_starts(stage, edges.target)
        lone = rows[(run_lengths(rows, len(stage)) == 1) & (edges.source[rows] == edges.target[rows])]
        needed = np.ones(len(stage), bool)
        needed[lone] = (edges.weight[lone] != 1).any(axis=(1, 2))
        edges, stage, none = edges.at(needed), stage[needed], np.zeros_like(self._additions)
        spans = pairwise([*run_starts(stage).tolist(), len(stage)])
        return [Sums(edges.at(slice(first, end)), self.bounds, none) for first, end in spans]

    def doubt(self, amounts: Sequence[Array]) -> float:
        """The share by which a run with weights halfway between their bounds may be off."""
        doubt, longest = self.bounds.doubt, np.zeros(self.chain.states)
        for sums in self.stages:
            longest[sums.targets] = np.maximum.reduceat(longest[sums.sources] + doubt(sums.weight), sums.starts)
        entering = (*self._covered(amounts), *(sums.weight for sums in self.damage.values()))
        return 1.001 * math.expm1(self.count * (max(doubt(each).max() for each in entering) + longest.max()))

    def _covered(self, amounts: Sequence[Array]) -> list[Array]:
        boxes = zip(self.fed, amounts, strict=True)
        return [self.bounds.widened(amount, self._additions[box.states]) for box, amount in boxes]

    def solve(self, amounts: Sequence[Array], runs: Runs, read: Callable[[Diagonal], None]) -> None:
        """`amounts` holds b for each box. Small runs are made together, and large ones in threads."""
        fed = [runs(amount) for amount in self._covered(amounts)]
        count = fed[0].shape[1]
        cores = min(os.cpu_count() or 1, MOST_THREADS)
        threads = max(1, min(count * self._widest // WORTH_A_THREAD, count, self._room, cores))
        most = max(1, min(MOST_TOGETHER // self._widest, self._room // threads))
        parts = min(count, threads * math.ceil(count / (threads * most)))
        groups = [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
        with ThreadPoolExecutor(threads) as pool:  # scipy and numpy let go of the interpreter
            for first in range(0, parts, threads):
                passes = [self._pass(fed, runs, group) for group in groups[first : first + threads]]
                for total in range(self.count):
                    list((pool.map if threads > 1 else map)(lambda each: read(next(each)), passes))
                    self.effort.progress("Bounding the answer", total, self.count)

    def _pass(self, fed: list[Array], runs: Runs, group: range) -> Iterator[Diagonal]:
        (width, height), states, own = self.pools.sizes, self.chain.states, slice(group.start, group.stop)
        applying = {
            sums: sums.applying(runs(sums.weight)[:, own], states) for sums in (*self.damage.values(), *self.stages)
        }
        earlier: deque[Diagonal] = deque(maxlen=max(map(sum, self.damage), default=1))
        for total in range(self.count):
            first, end = max(0, total - height + 1), min(total + 1, width)
            x = np.zeros((states, len(group), end - first), self.bounds.dtype)
            diagonal = Diagonal(total, first, group, x)
            for box, amount in zip(self.fed, fed, strict=True):
                if cells := diagonal.within(box):
                    x[box.states, :, cells] += amount[:, own, None]
            for (across, down), sums in self.damage.items():
                if across + down <= len(earlier):
                    source = earlier[-across - down]
                    shifted = source.first + across
                    if (low := max(first, shifted)) < (high := min(end, shifted + source.x.shape[2])):
                        arriving = applying[sums](source.x)[:, :, low - shifted : high - shifted]
                        x[sums.targets, :, low - first : high - first] += arriving
            row = np.dtype((np.void, x[0].nbytes))  # numpy moves whole rows faster as single items
            rows = x.reshape(-1).view(row)
            for sums in self.stages:
                rows.put(sums.targets, applying[sums](x).reshape(-1).view(row))
            earlier.append(diagonal)
            yield diagonal
