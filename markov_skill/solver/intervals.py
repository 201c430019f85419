"""Proven intervals, in floating point.

Forwards, the visits are found twice, from below and from above, so the error grows only with the expected length of
play. Backwards, the values are found once, at half the cost, and the error is that of the longest play.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from markov_skill.arrays import Array, distinct, run_starts, stable_order
from markov_skill.chain import PoolAxes
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.solver.bounds import HUGE, Bounds, between
from markov_skill.solver.diagonals import Box, Diagonals
from markov_skill.solver.floats import Floats
from markov_skill.solver.flow import Flow
from markov_skill.solver.rewards import Imprecise, Reward


class Intervals:
    """A `Solver` that raises `Imprecise` where these floats are not enough."""

    def __init__(self, flow: Flow, floats: Floats, effort: Effort) -> None:
        self.flow, self.chain, self.effort = flow, flow.chain, effort
        self.floats = floats
        self.bounds = Bounds(floats, flow.chain.lanes)
        self.weight = self.bounds.of(self.chain.weights)
        nowhere = np.zeros((len(self.chain.labels.option), 2), np.intp)
        first_cell = np.zeros((len(self.chain.starts), 2), np.intp)
        self.pools = self.chain.pools or PoolAxes((1, 1), nowhere, nowhere, nowhere, first_cell)
        self.corner = np.array(self.pools.sizes) - 1

    def forwards(self, start: int, rewards: Sequence[Reward]) -> list[Number]:
        chain = self.chain
        boxes = [Box(np.arange(chain.states), (0, 0), self.corner.tolist())]
        ending_row = np.zeros(len(chain.source), np.int32)
        rows = chain.states
        for edges, first, last in self._by_box((chain.target < 0).nonzero()[0]):
            states, place = distinct(chain.source[edges])
            boxes.append(Box(states, first.tolist(), last.tolist()))
            ending_row[edges] = rows + place
            rows += len(states)
        visits = self._visits(start, boxes)

        def total(reward: Reward) -> Number:
            row = (ending_row if reward.on_ending else chain.source)[reward.edges]
            return self.bounds.total(self.bounds.products(visits.take(row, axis=0), self._gains(reward)))

        return [*map(total, rewards)]

    def _visits(self, start: int, boxes: list[Box]) -> Array:
        """Box after box, bounds on each of its states' visits in its cells. The first box has all states."""
        floats = self.floats
        b = [(Box(np.array([start]), (0, 0), (0, 0)), self.bounds.ones(1))]
        visits = [np.zeros((len(box.states), 2), floats.dtype) for box in boxes]
        diagonals = Diagonals(self.flow, self.pools, self.bounds, b, False, self.effort)
        for diagonal in diagonals:
            for found, box in zip(visits, boxes, strict=True):
                if cells := diagonal.within(box):
                    states = slice(None) if box is boxes[0] else box.states
                    here = floats.sum(diagonal.x[states, :, cells], 2)
                    found[:, diagonal.runs] = floats.add(found[:, diagonal.runs], here)
        additions = min(self.pools.sizes) + diagonals.count - 2
        return self.bounds.widened(np.concatenate(visits)[:, None], additions)  # type: ignore[no-any-return]

    def backwards(self, reward: Reward) -> list[Number]:
        starts = self.chain.starts
        cell = self.corner - self.pools.starts
        if not reward.edges.size:
            return [Number.of(0)] * len(starts)
        diagonals, shortfall = self._backwards(reward)
        lane = np.zeros_like(starts) if self.chain.start_lanes is None else self.chain.start_lanes
        found = np.zeros(len(starts))
        damage = cell.sum(axis=1)
        for total, first, runs, x in diagonals:
            own = ((damage == total) & (runs.start <= lane) & (lane < runs.stop)).nonzero()[0]
            found[own] = self.floats.plain(x[starts[own], lane[own] - runs.start, cell[own, 0] - first])
        if not (found < HUGE).all():
            raise Imprecise
        return [between(value, value * (1 + Fraction(shortfall))) for value in map(Fraction, found.tolist())]

    def everywhere(self, reward: Reward) -> tuple[Array, float]:
        """For a chain of one lane, lower bounds on a chance, and the share by which they may fall short.

        They are by state, and by what is left of each pool less 1.
        """
        found = np.zeros((self.chain.states, *self.pools.sizes))
        if not reward.edges.size:
            return found, 0
        diagonals, shortfall = self._backwards(reward)
        for total, first, _, x in diagonals:
            across = np.arange(first, first + x.shape[2])
            found[:, across, total - across] = self.floats.plain(x[:, 0])
        return found, shortfall

    def _backwards(self, reward: Reward) -> tuple[Diagonals, float]:
        diagonals = Diagonals(self.flow, self.pools, self.bounds, self._one_step_rewards(reward), True, self.effort)
        shortfall = diagonals.shortfall()
        if not shortfall < 2 * self.effort.heuristics.most_relative_error:
            raise Imprecise
        return diagonals, shortfall

    def _one_step_rewards(self, reward: Reward) -> list[tuple[Box, Array]]:
        """What each state expects of the reward in one step, in boxes that are counted from the far corner."""
        gains = self._gains(reward)
        b = []
        groups = self._by_box(reward.edges) if reward.on_ending else [(reward.edges, 0 * self.corner, self.corner)]
        for edges, first, last in groups:
            source = self.chain.source[edges]
            starts = run_starts(source)
            box = Box(source[starts], (self.corner - last).tolist(), (self.corner - first).tolist())
            b.append((box, self.bounds.sums(gains[reward.edges.searchsorted(edges)], starts)))
        return b

    def _gains(self, reward: Reward) -> Any:
        """By edge, its weight times its amount."""
        return self.bounds.scaled(self.weight.take(self.chain.weight[reward.edges], axis=0), reward.amounts)

    def _by_box(self, edges: Array) -> list[tuple[Array, Array, Array]]:
        """Edges to endings, grouped by the cells in which they hold: each group's edges, first cell and last cell."""
        corners, of_label = np.unique(np.hstack([self.pools.first, self.pools.last]), axis=0, return_inverse=True)
        box = of_label.ravel()[self.chain.label[edges]]
        order = stable_order(box)
        groups = np.split(order, run_starts(box[order]))[1:]
        return [(edges[group], corners[box[group[0]], :2], corners[box[group[0]], 2:]) for group in groups]
