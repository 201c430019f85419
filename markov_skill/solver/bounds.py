"""Proven intervals, in floating point.

Forwards, x is the expected number of visits from one start, which gives every ending and tally. It is found twice,
from below and from above, so its error grows only with the expected length of play.

Backwards, x is what each state is worth, which gives one figure for every start, in every lane. That is found once,
at half the cost, and its interval is that of the longest play.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from markov_skill.arrays import Array, distinct, run_starts, sorting
from markov_skill.chain import Pools
from markov_skill.effort import Effort
from markov_skill.number import Number
from markov_skill.solver.diagonals import Box, Diagonal, Diagonals
from markov_skill.solver.floats import HUGE, MOST_DOUBT, Bounds, Unsure, between
from markov_skill.solver.flow import Flow, Outcome


class Bounded:
    def __init__(self, flow: Flow, dtype: Any, effort: Effort) -> None:
        self.flow, self.chain, self.effort, self.bounds = flow, flow.chain, effort, Bounds(dtype, flow.chain.lanes)
        self.weight = self.bounds.of(self.chain.weights)
        nowhere = np.zeros((len(self.chain.labels.option), 2), np.intp)
        first_cell = np.zeros((len(self.chain.starts), 2), np.intp)
        self.pools = self.chain.pools or Pools((1, 1), nowhere, nowhere, nowhere, first_cell)
        self.corner = np.array(self.pools.sizes) - 1

    def _weights(self, edges: Array) -> Array:
        return self.weight.take(self.chain.weight[edges], axis=0)

    def _everywhere(self, states: Array) -> Box:
        return Box(states, (0, 0), self.corner.tolist())

    def _by_box(self, edges: Array) -> list[tuple[Array, Array, Array]]:
        """Edges to endings, grouped by the cells in which they hold: each group's edges, first cell and last cell."""
        corners, box = np.unique(np.hstack([self.pools.first, self.pools.last]), axis=0, return_inverse=True)
        edges = edges[sorting(box[self.chain.label[edges]])]
        groups = np.split(edges, run_starts(box[self.chain.label[edges]])[1:]) if edges.size else []
        return [(group, *np.split(corners[box[self.chain.label[group[0]]]], 2)) for group in groups]  # type: ignore[misc]

    def _tallied(self, tally: int) -> tuple[Array, Array]:
        """Edges, and what each adds. Tallies do not depend on the cell, so those that hold in the first will do."""
        chain, amounts = self.chain, self.chain.labels.tallies[:, tally]
        counts = (amounts > 0) & (self.pools.first == 0).all(axis=1) & (self.pools.last >= 0).all(axis=1)
        edges = (counts[chain.label] & ~self.flow.trapped[chain.source]).nonzero()[0]
        return edges, amounts[chain.label[edges], None, None]

    # Forwards

    def outcome(self, start: int) -> Outcome:
        chain, flow, bounds = self.chain, self.flow, self.bounds
        groups = self._by_box((chain.target < 0).nonzero()[0])
        members = [distinct(chain.source[edges]) for edges, _, _ in groups]
        boxes = [Box(states, *map(list, group[1:])) for (states, _), group in zip(members, groups, strict=True)]
        visits, *boxed = self._visits(start, [self._everywhere(np.arange(chain.states)), *boxes])
        ending = np.concatenate([chain.source[:0], *(edges for edges, _, _ in groups)])
        reaching = np.concatenate([visits[:0], *(each[place] for each, (_, place) in zip(boxed, members, strict=True))])
        reaching *= self._weights(ending)
        endings = {
            int(number): bounds.total(reaching[~chain.target[ending] == number])
            for number in distinct(~chain.target[ending])[0]
        }
        never = bounds.total(visits[flow.trapped]) if self._reaches(visits, flow.trapped.nonzero()[0]) else None
        return Outcome(endings, never, [self._total(visits, tally) for tally in range(chain.labels.tallies.shape[1])])

    def _visits(self, start: int, boxes: list[Box]) -> list[Array]:
        """For each box, bounds on each of its states' visits in its cells."""
        visits = [np.zeros((len(box.states), 1, 2), self.bounds.dtype) for box in boxes]

        def read(diagonal: Diagonal) -> None:
            for found, box in zip(visits, boxes, strict=True):
                if cells := diagonal.within(box):
                    found[:, 0, diagonal.runs.start : diagonal.runs.stop] += diagonal.x[box.states, :, cells].sum(
                        axis=2
                    )

        fed = [Box(np.array([start]), (0, 0), (0, 0))]
        diagonals = Diagonals(self.flow, self.pools, self.bounds, self.weight, fed, False, self.effort)
        diagonals.solve([self.bounds.ones(1)], lambda weights: weights[:, 0], read)
        return [self.bounds.widened(found, min(self.pools.sizes) + diagonals.count - 2) for found in visits]

    def _reaches(self, visits: Array, states: Array) -> bool:
        """Without axes every state can be reached. With them, a chance too small to see may or may not be 0."""
        if states.size and self.chain.pools and not self.bounds.total(visits[states]).low:
            raise Unsure
        return bool(states.size)

    def _total(self, visits: Array, tally: int) -> Number | None:
        if self._reaches(visits, self.flow.endless(tally)):
            return None
        edges, amounts = self._tallied(tally)
        return self.bounds.total(visits.take(self.chain.source[edges], axis=0) * self._weights(edges) * amounts)

    # Backwards

    def chances(self, endings: Sequence[int]) -> list[Number]:
        """For each start, of any of these endings."""
        fed = []
        for edges, first, last in self._by_box(np.isin(~self.chain.target, endings).nonzero()[0]):
            states, amounts = self._expected(edges, self._weights(edges))
            fed.append((Box(states, (self.corner - last).tolist(), (self.corner - first).tolist()), amounts))
        return self._worth(fed)

    def trap_chances(self, trapped: Array) -> list[Number]:
        return self._worth([(self._everywhere(trapped), self.bounds.ones(len(trapped)))] if trapped.size else [])

    def totals(self, tally: int) -> list[Number | None]:
        """For each start."""
        endless, (edges, amounts) = self.trap_chances(self.flow.endless(tally)), self._tallied(tally)
        if any(chance.high and not chance.low for chance in endless):
            raise Unsure
        states, expected = self._expected(edges, self.bounds.widened(self._weights(edges) * amounts, 2))
        totals = self._worth([(self._everywhere(states), expected)] if states.size else [])
        return [None if chance.high else total for chance, total in zip(endless, totals, strict=True)]

    def _expected(self, edges: Array, amounts: Array) -> tuple[Array, Array]:
        """The states that these edges leave, and the sum of the amounts for each."""
        starts = run_starts(source := self.chain.source[edges])
        return source[starts], self.bounds.sums(amounts, starts) if source.size else amounts

    def _worth(self, fed: list[tuple[Box, Array]]) -> list[Number]:
        """For each start, the expected sum of the amounts over the states and cells that it visits."""
        starts, cell = self.chain.starts, self.corner - self.pools.starts
        if not fed:
            return [Number.of(0)] * len(starts)
        boxes, amounts = zip(*fed, strict=True)
        diagonals = Diagonals(self.flow, self.pools, self.bounds, self.weight, boxes, True, self.effort)
        if not (doubt := diagonals.doubt(amounts)) < MOST_DOUBT:
            raise Unsure
        lane = 0 * starts if self.chain.start_lanes is None else self.chain.start_lanes
        found, damage = np.zeros(len(starts), self.bounds.dtype), cell.sum(axis=1)

        def read(diagonal: Diagonal) -> None:
            runs = diagonal.runs
            own = ((damage == diagonal.total) & (runs.start <= lane) & (lane < runs.stop)).nonzero()[0]
            found[own] = diagonal.x[starts[own], lane[own] - runs.start, cell[own, 0] - diagonal.first]

        diagonals.solve(amounts, self.bounds.halfway, read)
        if not (found < HUGE).all():
            raise Unsure
        values, share = (Fraction(*value.as_integer_ratio()) for value in found), Fraction(doubt)
        return [between(value * (1 - share), value * (1 + share)) for value in values]
