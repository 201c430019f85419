"""Finds every state that can be reached, a frontier at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from markov_skill.chain import Array, Chain, Labels
from markov_skill.effort import Effort
from markov_skill.engine.moves import Fan, Moves
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reduce import Reduction, grid_of, kinds, pools_of
from markov_skill.engine.tree import Tree
from markov_skill.errors import LimitError

CHUNK = 8192
"""States that go down the tree together: few enough for their edges to stay in the cache."""
BYTES_AN_EDGE = {"typical": 150, "optimal": 100}
"""What the solver needs at its peak."""

Keep = Callable[[Fan, Array], Array]
"""Marks the edges to keep, given their targets' codes (or `~ending`)."""


class Explorer:
    def __init__(
        self, tree: Tree, starts: Sequence[int], effort: Effort, reduction: Reduction, keep: Keep | None = None
    ) -> None:
        self.tree, self.effort, self.reduction, self.keep = tree, effort, reduction, keep
        self.start_codes, self.moves = starts, Moves(tree, reduction)
        self.done = self.edges = self.steps = self._frontier_end = 0
        self._parts: list[list[Array]] = []
        self.numbering = Numbering(tree.layout.dtype)
        self.starts = self.numbering.number(np.array([self.moves.reduced(code) for code in starts], tree.layout.dtype))

    def spelled_out(self) -> Reduction:
        """The same reduction with no axes."""
        live = [self.moves.live.get(place, -1) | self.moves.axis_mask for place in range(len(self.tree.places))]
        return Reduction(live=tuple(live) if self.moves.live else ())

    def run(self, most_states: float = float("inf"), most_steps: float = float("inf")) -> bool:
        """Goes on until all is found, which gives True, or until there are more states or steps than asked for."""
        self.tree.use_axes(frozenset(self.reduction.axes))
        while self.done < self.numbering.count:
            if self.numbering.count > most_states or self.steps > most_steps:
                return False
            if self.done == self._frontier_end:
                self.steps, self._frontier_end = self.steps + 1, self.numbering.count
            self._check_limits()
            self._expand(self.numbering.codes[self.done : min(self.done + CHUNK, self._frontier_end)])
            self.effort.progress("Finding states", self.done, None)
        return True

    def _expand(self, codes: Array) -> None:
        fan, onward = self.moves.of(codes)
        if self.keep:
            kept = self.keep(fan, onward)
            fan, onward = fan.at(kept), onward[kept]
        going = onward >= 0
        onward[going] = self.numbering.number(onward[going])
        self._parts.append([column.astype(np.int32) for column in (fan.row + self.done, onward, fan.label, fan.weight)])
        self.done += len(codes)
        self.edges += len(onward)

    def _check_limits(self) -> None:
        limits = self.effort.limits
        if self.numbering.count > limits.states:
            raise self._too_large(f"more states than the limit of {limits.states:,}", "states")
        if self.edges * BYTES_AN_EDGE["optimal" if self.tree.optimal else "typical"] > limits.memory * 2**20:
            raise self._too_large(f"more states than fit in the memory limit of {limits.memory:,} MB", "memory")
        if self.steps > limits.steps:
            raise self._too_large(f"new states even after the limit of {limits.steps:,} steps", "steps")

    def _too_large(self, what: str, limit: str) -> LimitError:
        layout, codes = self.tree.layout, self.numbering.codes
        sample = codes[:: len(codes) // 50_000 + 1]
        spread: dict[str, int] = {}
        for address, slot in enumerate(layout.slots):
            spread[slot.name] = spread.get(slot.name, 1) * kinds(layout.field(sample, address))
        widest = f", above all in {max(spread, key=spread.__getitem__)}" if spread else ""
        play = "use typical play, " * self.tree.optimal + "accept an interval, " * self.effort.exact
        return LimitError(
            f"The challenge has {what}{widest}. Make it or the party smaller, give a counter that keeps growing a "
            f"most, {play}or raise the limit on {limit}."
        )

    def chain(self) -> Chain:
        tree, reduction = self.tree, self.reduction
        self._parts = [[np.concatenate(column) for column in zip(*self._parts, strict=True)]]
        source, target, label, weight = self._parts[0]
        pools = pools_of(tree, reduction.pools, self.start_codes[0]) if reduction.pools and not tree.optimal else None
        grid = grid_of(tree, reduction) if reduction.axes and tree.optimal else None
        edges = source, target, label, weight
        return Chain(*edges, tree.weights.copy(), self._labels(), self.numbering.codes, self.starts, pools, grid)

    def _labels(self) -> Labels:
        leaves, names = self.tree.leaves, self.tree.tallies
        tallies = np.zeros((len(leaves), len(names)), np.int64)
        for label, leaf in enumerate(leaves):
            for name, amount in leaf.tallies.items():
                tallies[label, names.index(name)] = amount
        return Labels(tallies, np.array([leaf.option for leaf in leaves]), self._final())

    def _final(self) -> Array:
        """By label, whether it surely moves a variable that all leaves move the same way or not at all."""
        layout = self.tree.layout
        rises = falls = 0
        moved = []
        for leaf in self.tree.leaves:
            surely = 0
            for address, amount in leaf.adds.items():
                mask = layout.masks[address]
                surely, rises, falls = surely | mask, rises | mask * (amount > 0), falls | mask * (amount < 0)
            for address, value in leaf.sets.items():
                mask, (low, high) = layout.masks[address], leaf.guards.get(address, layout.ranges[address])
                surely |= mask * (not low <= value <= high)
                rises, falls = rises | mask * (value > low), falls | mask * (value < high)
            moved.append(surely)
        one_way = layout.all_fields & ~(rises & falls) & ~self.moves.axis_mask
        for live in self.moves.live.values():
            one_way &= live
        return np.array([bool(surely & one_way) for surely in moved])
