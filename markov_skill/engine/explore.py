"""Finds every state that can be reached, a frontier at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from math import inf
from operator import and_
from typing import Any

import numpy as np

from markov_skill.arrays import Array, reachable
from markov_skill.chain import BYTES_AN_EDGE, Chain
from markov_skill.engine.labels import labels_of
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reductions import Reduction, count_distinct, pools_of
from markov_skill.engine.successors import Edges, Successors
from markov_skill.engine.trace import Tracer
from markov_skill.errors import LimitError
from markov_skill.limits import Effort

CHUNK_STATES = 8192
"""The most states that go down the tree together."""
CHUNK_EDGES = 500_000
"""About the most edges that they should have."""
MOST_WASTE = 4
"""A chain for several lanes is given up if it has over so many times the states of the lanes' own chains together."""
WASTE_FROM = 2000
"""The number of states at which that is first checked."""

Keep = Callable[[Edges, Array, Sequence[Any]], Array]
"""Marks the edges to keep, given their targets' codes (or `~ending`) and the weights by number.

It may change a target into another that has the same future.
"""


class Explorer:
    """A breadth-first search that can be stopped and taken up again. States are numbered in the order found.

    The first `done` of them have been expanded, which gave so many `edges`, and the last lie `steps` from a start.
    """

    def __init__(
        self,
        tracer: Tracer,
        starts: Sequence[int],
        effort: Effort,
        reduction: Reduction,
        start_lanes: Sequence[int],
        keep: Keep | None = None,
    ) -> None:
        self.tree = tree = tracer.tree
        self.tracer, self.effort = tracer, effort
        self.reduction, self.keep = reduction, keep
        self.start_codes, self.lanes = starts, start_lanes
        lane = start_lanes[0] if len(set(start_lanes)) == 1 else None
        self.successors = Successors(tracer, reduction, lane)
        self._start_lanes = np.array(start_lanes) if lane is None else None
        self._next_check = WASTE_FROM if lane is None else inf
        self.done = self.edges = self.steps = self._frontier_end = 0
        self._parts: list[list[Array]] = []
        self.numbering = Numbering(tree.layout.dtype)
        reduced = [self.successors.reduced(code) for code in starts]
        self.starts = self.numbering.number(np.array(reduced, tree.layout.dtype))

    def run(self, most_states: float = inf, most_steps: float = inf) -> bool:
        """Goes on until all is found, which gives True, or until there are more states or steps than asked for."""
        while self.done < self.numbering.count:
            if self.numbering.count > most_states or self.steps > most_steps:
                return False
            if self.done == self._frontier_end:
                self.steps += 1
                self._frontier_end = self.numbering.count
            self._check_limits()
            chunk = min(CHUNK_STATES, 1 + CHUNK_EDGES * (self.done + 1) // (self.edges + 1))
            self._expand(self.numbering.codes[self.done : min(self.done + chunk, self._frontier_end)])
            self.effort.progress("Listing what can happen", self.done, None)
        return True

    def _expand(self, codes: Array) -> None:
        """Adds the edges of these states, and numbers the new states that they lead to."""
        edges, onward = self.successors.of(codes)
        if self.keep:
            kept = self.keep(edges, onward, self.successors.weights)
            edges = edges.at(kept)
            onward = onward[kept]
        going = onward >= 0
        onward[going] = self.numbering.number(onward[going])
        columns = edges.row + self.done, onward, edges.label, edges.weight
        self._parts.append([column.astype(np.int32) for column in columns])
        self.done += len(codes)
        self.edges += len(onward)

    def _check_limits(self) -> None:
        limits = self.effort.limits
        if self.numbering.count > limits.states:
            raise self._too_large(f"more states than the limit of {limits.states:,}", "states")
        if not self.effort.fits(self.edges * BYTES_AN_EDGE):
            raise self._too_large(f"more states than fit in the memory limit of {limits.memory:,} MB", "memory")
        if self.steps > limits.steps:
            raise self._too_large(f"new states even after the limit of {limits.steps:,} steps", "steps")
        if self.done > self._next_check:
            self._next_check = 4 * self.done
            if self._is_mostly_waste():
                raise LimitError("These settings lead one another to too many states. Ask for them one at a time.")

    def _is_mostly_waste(self) -> bool:
        """One lane's edge after another's can lead to states that no lane reaches by itself, even without end."""
        source, target, _, weight = self._edges()
        count = self.numbering.count
        reached = 0
        for lane, chances in enumerate(zip(*self.successors.weights, strict=True)):
            own = np.array(chances, bool)[weight]
            starts = self.starts[self._start_lanes == lane]
            reached += count if own.all() else reachable(source[own], target[own], starts, count).sum()
            if MOST_WASTE * reached >= count:
                return False
        return True

    def _too_large(self, what: str, limit: str) -> LimitError:
        """The error for a limit that is passed. It names the variable that takes the most values."""
        layout, codes = self.tree.layout, self.numbering.codes
        sample = codes[:: len(codes) // 50_000 + 1]
        values: dict[str, int] = {}
        for address, slot in enumerate(layout.slots):
            values[slot.name] = values.get(slot.name, 1) * count_distinct(layout.field(sample, address))
        widest = f", above all in {max(values, key=values.__getitem__)}" if values else ""
        ways = ["Make it or the party smaller", "give a counter that keeps growing a most"]
        if self.tree.optimal:
            ways.append("use typical play")
        if self.effort.exact:
            ways.append("accept an interval")
        return LimitError(f"The challenge has {what}{widest}. {', '.join(ways)}, or raise the limit on {limit}.")

    def _edges(self) -> list[Array]:
        if len(self._parts) > 1:
            self._parts = [[np.concatenate(column) for column in zip(*self._parts, strict=True)]]
        return self._parts[0]

    def chain(self) -> Chain:
        """All that was found, for the solver."""
        tree, reduction = self.tree, self.reduction
        source, target, label, weight = self._edges()
        pools = pools_of(tree, reduction.axes, self.start_codes) if reduction.axes else None
        held = reduce(and_, self.successors.live.values(), tree.layout.all_fields & ~self.successors.axis_mask)
        return Chain(
            source=source,
            target=target,
            label=label,
            weight=weight,
            weights=self.successors.weights.copy(),
            labels=labels_of(tree, held),
            codes=self.numbering.codes,
            starts=self.starts,
            pools=pools,
            start_lanes=self._start_lanes,
        )
