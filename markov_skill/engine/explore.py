"""Finds every state that can be reached, a frontier at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from markov_skill.chain import Array, Chain, Labels, run_starts
from markov_skill.effort import Effort
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reduce import Reduction, cell_moves, kinds, mask_of, only_damages, pools_of
from markov_skill.engine.trace import TEST
from markov_skill.engine.tree import Leaf, Tree
from markov_skill.errors import LimitError, RuleError

CHUNK = 8192
"""States that go down the tree together: few enough for their edges to stay in the cache."""
BYTES_AN_EDGE = 100
"""What the solver needs at its peak."""

Keep = Callable[[Array, Array, Array], Array]
"""Marks the edges to keep, given their sources' indices, their labels and their targets' codes (or `~ending`)."""


class Misguessed(Exception):
    """A new leaf shows that the reduction does not hold."""


class Explorer:
    def __init__(
        self, tree: Tree, starts: Sequence[int], effort: Effort, reduction: Reduction, keep: Keep | None = None
    ) -> None:
        self.tree, self.effort, self.reduction, self.keep = tree, effort, reduction, keep
        self.start_codes = starts
        self.done = self.edges = self.steps = 0
        self._frontier_end = self._nodes_checked = 0
        self._axis_mask = mask_of(tree.layout, reduction.axes)
        self._live = dict(enumerate(reduction.live))
        self._kept_bits: Array = np.zeros(0, tree.layout.dtype)
        self._added: Array = np.zeros(0, tree.layout.dtype)
        self._parts: list[tuple[Array, Array, Array]] = []
        self.numbering = Numbering(tree.layout.dtype)
        self.starts = self.numbering.number(np.array([self.reduced(code) for code in starts], tree.layout.dtype))

    def reduced(self, code: int) -> int:
        place = code & self.tree.layout.place_mask
        return code & self._live.get(place, -1) & ~self._axis_mask | place

    def spelled_out(self) -> Reduction:
        """The same reduction with no axes."""
        live = [self._live.get(place, -1) | self._axis_mask for place in range(len(self.tree.places))]
        return Reduction(live=tuple(live) if self._live else ())

    def run(self, most_states: float = float("inf"), most_steps: float = float("inf")) -> bool:
        """Goes on until all is found, which gives True, or until there are more states or steps than asked for."""
        self.tree.use_axes(self.reduction.axes)
        while self.done < self.numbering.count:
            if self.numbering.count > most_states or self.steps > most_steps:
                return False
            if self.done == self._frontier_end:
                self.steps, self._frontier_end = self.steps + 1, self.numbering.count
            self._check_limits()
            self._expand(self.numbering.codes[self.done : min(self.done + CHUNK, self._frontier_end)])
            self.effort.progress("Finding states", self.done, None)
        return True

    def edges_of(self, codes: Array) -> tuple[Array, Array, Array]:
        """The index of each edge's state, its label, and its target's code or `~ending`."""
        row, label = self.tree.descend(codes)
        self._learn_leaves()
        return row, label, (codes[row] & self._kept_bits[label]) + self._added[label]

    def _expand(self, codes: Array) -> None:
        row, label, onward = self.edges_of(codes)
        if self.tree.optimal and len(run_starts(row)) < len(codes):
            raise RuleError("A choice has no option that is allowed. Add one that always is, such as passing.")
        if self.keep:
            kept = self.keep(row, label, onward)
            row, label, onward = row[kept], label[kept], onward[kept]
        going = onward >= 0
        onward[going] = self.numbering.number(onward[going])
        self._parts.append(((row + self.done).astype(np.int32), onward.astype(np.int32), label.astype(np.int32)))
        self.done += len(codes)
        self.edges += len(row)

    def _learn_leaves(self) -> None:
        """Each new leaf becomes `code & kept_bits + added`, with the reduction worked in."""
        tree = self.tree
        if new := tree.leaves[len(self._added) :]:
            kept_bits, added = np.array([self._compiled(leaf) for leaf in new], tree.layout.dtype).T
            self._kept_bits = np.concatenate([self._kept_bits, kept_bits])
            self._added = np.concatenate([self._added, added])
        if self._live:
            for node in range(self._nodes_checked, len(tree.parents)):
                question = tree.questions[parent := tree.parents[node]] if tree.parents[node] >= 0 else None
                if question and question[0] == TEST:
                    self._must_live(tree.place_of[parent], tree.layout.masks[question[1]])
            self._nodes_checked = len(tree.parents)

    def _compiled(self, leaf: Leaf) -> tuple[int, int]:
        layout = self.tree.layout
        if not all(only_damages(layout, leaf, address) for address in self.reduction.pools):
            raise Misguessed
        if leaf.target < 0:
            return 0, leaf.target
        written = mask_of(layout, tuple(leaf.sets))
        held = layout.all_fields & ~self._axis_mask
        if self._live:
            held &= self._live.setdefault(leaf.target, self._live.get(leaf.place, -1) | written)
            self._must_live(leaf.place, held & ~written)
        added = leaf.target
        for address, value in leaf.sets.items():
            added += ((value - layout.ranges[address][0]) << layout.shifts[address]) & held
        for address, amount in leaf.adds.items():
            added += amount << layout.shifts[address] if layout.masks[address] & held else 0
        return held & ~written, added

    def _must_live(self, place: int, fields: int) -> None:
        if fields & ~self._axis_mask & ~self._live.get(place, -1):
            raise Misguessed

    def _check_limits(self) -> None:
        limits = self.effort.limits
        if self.numbering.count > limits.states:
            raise self._too_large(f"more states than the limit of {limits.states:,}", "states")
        if self.edges * BYTES_AN_EDGE > limits.memory * 2**20:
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
        play = "use typical play, " if self.tree.optimal else ""
        return LimitError(
            f"The challenge has {what}{widest}. Make it or the party smaller, give a counter that keeps growing a "
            f"most, {play}or raise the limit on {limit}."
        )

    def chain(self) -> Chain:
        tree, reduction = self.tree, self.reduction
        source, target, label = (np.concatenate(column) for column in zip(*self._parts, strict=True))
        self._parts = [(source, target, label)]
        pools = pools_of(tree, reduction.pools, self.start_codes[0]) if reduction.pools else None
        cell_after = cell_moves(tree, reduction.flags) if reduction.flags else None
        return Chain(source, target, label, self._labels(), self.numbering.codes, self.starts, pools, cell_after)

    def _labels(self) -> Labels:
        leaves, names = self.tree.leaves, self.tree.tallies
        tallies = np.zeros((len(leaves), len(names)), np.int64)
        for label, leaf in enumerate(leaves):
            for name, amount in leaf.tallies.items():
                tallies[label, names.index(name)] = amount
        weight, option = np.array([leaf.weight for leaf in leaves]), np.array([leaf.option for leaf in leaves])
        return Labels(weight, list(self.tree.weights), tallies, option, self._final())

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
        one_way = layout.all_fields & ~(rises & falls) & ~self._axis_mask
        for live in self._live.values():
            one_way &= live
        return np.array([bool(surely & one_way) for surely in moved])
