"""The edges that leave states, under a reduction.

Each leaf is compiled to the target `code & kept_bits + added`. Leaves of one option that do the same thing are merged
into one edge. States that agree on every field that their place tests have the same edges, so in a wide frontier only
one of them goes down the tree.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, pair_keys, ranges, run_lengths, run_starts, stable_order
from markov_skill.chain import ByLane
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reductions import Reduction, only_damages
from markov_skill.engine.trace import Tracer, allowed_edges
from markov_skill.engine.tree import Leaf
from markov_skill.limits import Effort

MOST_CACHED = 500_000
"""Edges."""
IMPOSSIBLE = -1
"""In place of a weight, for a leaf that this lane never comes to."""


class ReductionFailed(Exception):
    """A new leaf shows that the reduction does not hold."""


class Edges(NamedTuple):
    """Edges, in order: the index of each one's state, a leaf that stands for it, and the number of its weight."""

    row: Array
    label: Array
    weight: Array

    def at(self, which: Array) -> Edges:
        return Edges(self.row[which], self.label[which], self.weight[which])


class Chances:
    """Numbers the different chances, and their sums."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._sums: dict[tuple[int, ...], int] = {}

    def number(self, chance: Any) -> int:
        number = self._numbers.setdefault(chance, len(self.values))
        if number == len(self.values):
            self.values.append(chance)
        return number

    def added_up(self, numbers: Array, starts: Array) -> Array:
        """The number of the sum of each run of these chances."""
        lengths, sums, listed = run_lengths(starts, len(numbers)), numbers[starts], numbers.tolist()
        parts = zip(starts[lengths > 1].tolist(), lengths[lengths > 1].tolist(), strict=True)
        sums[lengths > 1] = [self._sum(tuple(listed[first : first + count])) for first, count in parts]
        return sums

    def _sum(self, numbers: tuple[int, ...]) -> int:
        if (number := self._sums.get(numbers)) is None:
            number = self._sums[numbers] = self.number(reduce(add, (self.values[each] for each in numbers)))
        return number


class Successors:
    """Finds the edges of states. With a `lane`, it takes only that lane's chances from a tree that has several."""

    def __init__(self, tracer: Tracer, reduction: Reduction, lane: int | None = None) -> None:
        self.tree = tree = tracer.tree
        self._tracer, self.reduction, self._lane = tracer, reduction, lane
        self._chances, self._leaf_weights = Chances(), dict[int, int]()
        self.weights = self._chances.values
        self.axis_mask = tree.layout.mask_of(reduction.axes)
        self.live = dict(enumerate(reduction.live))
        """By place, the mask of the fields that are not dead. It is -1, all of them, for a place that is not here."""
        self._axes, self._some_impossible = reduction.axes, False
        self._effects: dict[Hashable, int] = {}
        """Numbers what leaves do. Those with one number make one edge."""
        # By label:
        self._kept_bits, self._added = np.zeros((2, 0), tree.layout.dtype)
        self._effect, self._weight = np.zeros((2, 0), np.intp)
        self._clear_cache()

    def reduced(self, code: int) -> int:
        """The code with its dead variables and its axes cleared."""
        place = code & self.tree.layout.place_mask
        return code & self.live.get(place, -1) & ~self.axis_mask | place

    def of(self, codes: Array) -> tuple[Edges, Array]:
        """The edges of these states, and each one's target: a code, or `~ending`."""
        self.tree.use_axes(frozenset(self._axes))
        outgoing = self._cached(codes) if len(codes) > Effort.heuristics.cached_frontier else self._traced(codes)
        onward = codes[outgoing.row]
        onward &= self._kept_bits[outgoing.label]
        onward += self._added[outgoing.label]
        return outgoing, onward

    def _clear_cache(self) -> None:
        self._kinds = Numbering(self.tree.layout.dtype)
        # By kind, how many edges it has; and for all kinds in turn, those edges:
        self._counts, self._labels, self._weights = np.zeros((3, 0), np.intp)

    def _cached(self, codes: Array) -> Edges:
        """Looks the edges up by each state's kind, which is its place and the fields tested there."""
        layout = self.tree.layout
        while True:
            tested = self.tree.tested_fields.copy()
            masks = np.array(tested, layout.dtype) | layout.place_mask
            kind = self._kinds.number(codes & masks[layout.places(codes)])
            if (known := len(self._counts)) == self._kinds.count:
                break
            sample = np.empty(self._kinds.count, np.intp)
            sample[kind] = np.arange(len(codes))
            new = self._traced(codes[sample[known:]])
            if tested == self.tree.tested_fields[: len(tested)]:
                self._counts = np.concatenate([self._counts, np.bincount(new.row)])
                self._labels = np.concatenate([self._labels, new.label])
                self._weights = np.concatenate([self._weights, new.weight])
                self._firsts = self._counts.cumsum() - self._counts
                break
            self._clear_cache()  # the samples were told apart by a field that their kinds leave out
        counts = self._counts[kind]
        which = ranges(self._firsts[kind], counts)
        outgoing = Edges(np.arange(len(codes)).repeat(counts), self._labels[which], self._weights[which])
        if len(self._labels) > MOST_CACHED:
            self._clear_cache()
        return outgoing

    def _traced(self, codes: Array) -> Edges:
        """Finds the edges by taking each state down the tree."""
        row, label = self._tracer.descend(codes)
        self._compile_new_leaves()
        if self._some_impossible:
            row, label = allowed_edges(row, label, self._weight[label] != IMPOSSIBLE, len(codes))
        outgoing = Edges(row, label, self._weight[label])
        return outgoing if len(self._effects) == len(self._effect) else self._merged(outgoing)

    def _merged(self, outgoing: Edges) -> Edges:
        """Adds up the edges of a state that have the same effect."""
        key = pair_keys(outgoing.row, self._effect[outgoing.label], len(self._effects))
        order = stable_order(key)
        starts = run_starts(key[order])
        if len(starts) == len(order):
            return outgoing
        outgoing.weight[order[starts]] = self._chances.added_up(outgoing.weight[order], starts)
        kept = np.zeros(len(order), bool)
        kept[order[starts]] = True
        return outgoing.at(kept)

    def _compile_new_leaves(self) -> None:
        tree = self.tree
        if new := tree.leaves[len(self._added) :]:
            columns = self._kept_bits, self._added, self._effect, self._weight
            self._kept_bits, self._added, self._effect, self._weight = (
                np.concatenate([old, np.array(more, old.dtype)])
                for old, more in zip(columns, zip(*map(self._compiled, new), strict=True), strict=True)
            )
        if self.live:
            for place, tested in enumerate(tree.tested_fields):
                self._require_live(place, tested)

    def _compiled(self, leaf: Leaf) -> tuple[int, ...]:
        """Checks a leaf against the reduction, and gives its kept bits, what it adds, its effect and its weight."""
        layout = self.tree.layout
        for address in self._axes:
            if not only_damages(layout, leaf, address):
                raise ReductionFailed
        kept_bits, added = leaf.arithmetic(layout, self._held_after(leaf) if leaf.target >= 0 else 0)
        on_axes = [part.get(axis) for axis in self._axes for part in (leaf.guards, leaf.sets, leaf.adds)]
        weight = self._weight_of(leaf.chance)
        if self.reduction.bundled and weight != IMPOSSIBLE:
            on_axes, weight = (
                [],
                self._chances.number(((int(self.tree.leaf_numbers[leaf.node]), self.weights[weight]),)),
            )
        effect = leaf.chosen_at, kept_bits, added, tuple(leaf.tallies.items()), *on_axes
        return kept_bits, added, self._effects.setdefault(effect, len(self._effects)), weight

    def _weight_of(self, chance: Any) -> int:
        """The number of a leaf's chance. Leaves share these objects, which are slow to hash, so they go by `id`."""
        if (weight := self._leaf_weights.get(id(chance))) is None:
            own = chance[self._lane] if isinstance(chance, ByLane) and self._lane is not None else chance
            weight = self._leaf_weights[id(chance)] = self._chances.number(own) if own else IMPOSSIBLE
            self._some_impossible |= not own
        return weight

    def _held_after(self, leaf: Leaf) -> int:
        """The mask of the fields that a state holds at the place to which this leaf leads."""
        layout = self.tree.layout
        held = layout.all_fields & ~self.axis_mask
        if self.live:  # a new place is guessed to need what this one does, and what was just written
            written = layout.mask_of(leaf.sets)
            held &= self.live.setdefault(leaf.target, self.live.get(leaf.place, -1) | written)
            self._require_live(leaf.place, held & ~written)
        return held

    def _require_live(self, place: int, fields: int) -> None:
        if fields & ~self.axis_mask & ~self.live.get(place, -1):
            raise ReductionFailed
