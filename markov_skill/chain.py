"""A chain, or a decision process, in flat arrays: what the engine hands to the solver.

The transition matrix is held as a list of edges. An edge leads from a state to a state or to an ending, which is an
absorbing state. Its tallies (rewards) and its option (action) are shared by many edges, and are looked up through its
label. Edges are sorted by source, and those of one option stand together.

A model may keep some variables as axes. Its states are then abstract: each stands for one state in every cell.

Several setups may share one chain, each in a lane of its own. A weight then has a chance for each lane, which is
0 where that lane has no such edge.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, objects, reachable, run_starts

BYTES_AN_EDGE = 150
"""What holding and solving a chain takes at its peak."""
BYTES_A_LANE = 60
"""What each further lane adds to an edge."""


class ByLane(tuple[Any, ...]):
    """A weight with a fraction for each lane, which are all worked on at once."""

    def __add__(self, other: Any) -> ByLane:
        return ByLane(map(operator.add, self, other))

    def __sub__(self, other: Any) -> ByLane:
        return ByLane(map(operator.sub, self, other))

    def __mul__(self, other: Any) -> ByLane:
        return ByLane(map(operator.mul, self, other))

    def __truediv__(self, other: Any) -> ByLane:
        return ByLane(map(operator.truediv, self, other))

    @cached_property
    def numerator(self) -> Array:
        return objects([each.numerator for each in self])

    @cached_property
    def denominator(self) -> Array:
        return objects([each.denominator for each in self])


@dataclass(frozen=True)
class Labels:
    """Arrays by label."""

    tallies: Array
    """By label and tally."""
    option: Array
    """Edges of one state with the same number here make up one option."""
    acyclic: Array
    """True if the edge moves a variable that never moves back, so that it lies on no cycle."""


class PoolAxes(NamedTuple):
    """Two axes that only take damage. A cell is the damage taken by each, counted from its largest start.

    An edge to a state adds its `damage` and holds wherever that leaves both under their `sizes`. An edge to an
    ending holds from the cell `first` to the cell `last`. Tallies do not depend on the cell.
    """

    sizes: tuple[int, int]
    damage: Array
    first: Array
    last: Array
    starts: Array
    """By start, its cell."""


@dataclass(frozen=True)
class Chain:
    source: Array
    target: Array
    """A state, or `~ending`."""
    label: Array
    weight: Array
    """An index into `weights`, which are fractions, or rational functions for a formula."""
    weights: list[Any]
    labels: Labels
    codes: Array
    """By state, a number that sorts like states alike."""
    starts: Array
    pools: PoolAxes | None = None
    start_lanes: Array | None = None
    """By start, its lane, if there are several."""

    @property
    def states(self) -> int:
        return len(self.codes)

    @property
    def lanes(self) -> int:
        return 1 if self.start_lanes is None else len(self.weights[0])

    @property
    def cells(self) -> int:
        """How many states each abstract state stands for."""
        return self.pools.sizes[0] * self.pools.sizes[1] if self.pools else 1

    @property
    def size(self) -> int:
        """The bytes that it takes to hold and solve, without the numbers of its cells or the digits of its answer."""
        return len(self.source) * (BYTES_AN_EDGE + BYTES_A_LANE * (self.lanes - 1))

    def option_starts(self) -> Array:
        """Where each option's edges begin."""
        return run_starts(self.source, self.labels.option[self.label])

    def only(self, kept: Array) -> Chain:
        """With just the edges marked."""
        source, target, label, weight = self.source[kept], self.target[kept], self.label[kept], self.weight[kept]
        return replace(self, source=source, target=target, label=label, weight=weight)

    def reached(self, starts: Sequence[int] | None = None) -> Chain:
        """With just the states that can be reached from the starts, or from these instead."""
        first_states = self.starts if starts is None else np.array(starts)
        seen = reachable(self.source, self.target, first_states, self.states)
        number = seen.cumsum() - 1
        kept = self.only(seen[self.source])
        target = np.where(kept.target >= 0, number[np.maximum(kept.target, 0)], kept.target)
        codes = self.codes[seen]
        return replace(kept, source=number[kept.source], target=target, codes=codes, starts=number[first_states])

    def starts_in(self, lanes: range) -> Array:
        """The indices of these lanes' starts among all starts."""
        assert self.start_lanes is not None
        return ((lanes.start <= self.start_lanes) & (self.start_lanes < lanes.stop)).nonzero()[0]

    def in_lanes(self, lanes: range) -> Chain:
        """With just these lanes, their starts and their edges. One lane makes a plain chain."""
        assert self.start_lanes is not None
        own = self.starts_in(lanes)
        weights = [weight[lanes.start : lanes.stop] for weight in self.weights]
        chain = replace(
            self,
            weights=[ByLane(weight) if len(lanes) > 1 else weight[0] for weight in weights],
            starts=self.starts[own],
            pools=self.pools and self.pools._replace(starts=self.pools.starts[own]),
            start_lanes=self.start_lanes[own] - lanes.start if len(lanes) > 1 else None,
        )
        used = np.array([any(weight) for weight in weights])[self.weight]
        return chain if used.all() and len(lanes) > 1 else chain.only(used).reached()
