"""The edges that leave states, under a reduction.

Each leaf is compiled to the target `code & kept_bits + added`. Leaves of one option that do the same thing are merged
into one edge. A state's *signature* is its place and the fields that are tested there. States with one signature have
the same leaves, so in a wide frontier only one of them goes down the tree.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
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


class WeightTable:
    """Numbers the different chances, so that an edge holds a number and each sum is worked out once."""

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
        lengths = run_lengths(starts, len(numbers))
        several = lengths > 1
        runs = zip(starts[several].tolist(), lengths[several].tolist(), strict=True)
        listed = numbers.tolist()
        sums = numbers[starts]
        sums[several] = [self._sum(tuple(listed[first : first + count])) for first, count in runs]
        return sums

    def _sum(self, numbers: tuple[int, ...]) -> int:
        if numbers not in self._sums:
            self._sums[numbers] = self.number(reduce(add, (self.values[each] for each in numbers)))
        return self._sums[numbers]


class Successors:
    """Finds the edges of states. With a `lane`, it takes only that lane's chances from a tree that has several."""

    def __init__(self, tracer: Tracer, reduction: Reduction, lane: int | None = None) -> None:
        self.tree = tree = tracer.tree
        self.reduction = reduction
        self._tracer, self._lane = tracer, lane
        self._chances = WeightTable()
        self._leaf_weights: dict[int, int] = {}
        self.weights = self._chances.values
        self.axis_mask = tree.layout.mask_of(reduction.axes)
        self.live = dict(enumerate(reduction.live))
        """By place, the mask of the fields that are not dead. It is -1, all of them, for a place that is not here."""
        self._axes = reduction.axes
        self._symmetry = reduction.symmetry
        self._some_impossible = False
        self._effects: dict[Hashable, int] = {}
        """Numbers what leaves do. Those with one number make one edge."""
        # By label:
        self._kept_bits, self._added = np.zeros((2, 0), tree.layout.dtype)
        self._effect, self._weight = np.zeros((2, 0), np.intp)
        self._clear_cache()

    def reduced(self, code: int) -> int:
        """The code with its dead variables and its axes cleared, and characters who are alike in order."""
        if self._symmetry:
            code = int(self._symmetry.sorted(np.array([code], self.tree.layout.dtype))[0])
        place = code & self.tree.layout.place_mask
        return code & self.live.get(place, -1) & ~self.axis_mask | place

    def of(self, codes: Array) -> tuple[Edges, Array]:
        """The edges of these states, and each one's target: a code, or `~ending`."""
        if self._symmetry and not self._symmetry.holds_at(codes):
            raise ReductionFailed
        self.tree.use_axes(frozenset(self._axes))
        edges = self._cached(codes) if len(codes) > Effort.heuristics.cached_frontier else self._traced(codes)
        onward = codes[edges.row]
        onward &= self._kept_bits[edges.label]
        onward += self._added[edges.label]
        if self._symmetry:
            going = onward >= 0
            onward[going] = self._symmetry.sorted(onward[going])
        return edges, onward

    def _clear_cache(self) -> None:
        self._signatures = Numbering(self.tree.layout.dtype)
        # By signature, how many edges it has; and for all signatures in turn, those edges:
        self._counts, self._labels, self._weights = np.zeros((3, 0), np.intp)

    def _cached(self, codes: Array) -> Edges:
        """Looks the edges up by each state's signature, and traces one state for each new signature."""
        layout = self.tree.layout
        while True:
            tested = self.tree.tested_fields.copy()
            masks = np.array(tested, layout.dtype) | layout.place_mask
            signature = self._signatures.number(codes & masks[layout.places(codes)])
            known = len(self._counts)
            if known == self._signatures.count:
                break
            sample = np.empty(self._signatures.count, np.intp)
            sample[signature] = np.arange(len(codes))
            new = self._traced(codes[sample[known:]])
            if tested == self.tree.tested_fields[: len(tested)]:
                self._counts = np.concatenate([self._counts, np.bincount(new.row)])
                self._labels = np.concatenate([self._labels, new.label])
                self._weights = np.concatenate([self._weights, new.weight])
                self._firsts = self._counts.cumsum() - self._counts
                break
            self._clear_cache()  # the samples were told apart by a field that their signatures leave out
        counts = self._counts[signature]
        which = ranges(self._firsts[signature], counts)
        edges = Edges(np.arange(len(codes)).repeat(counts), self._labels[which], self._weights[which])
        if len(self._labels) > MOST_CACHED:
            self._clear_cache()
        return edges

    def _traced(self, codes: Array) -> Edges:
        """Finds the edges by taking each state down the tree."""
        row, label = self._tracer.descend(codes)
        self._compile_new_leaves()
        if self._some_impossible:
            row, label = allowed_edges(row, label, self._weight[label] != IMPOSSIBLE, len(codes))
        edges = Edges(row, label, self._weight[label])
        all_effects_differ = len(self._effects) == len(self._effect)
        return edges if all_effects_differ else self._merged(edges)

    def _merged(self, edges: Edges) -> Edges:
        """Adds up the edges of a state that have the same effect."""
        key = pair_keys(edges.row, self._effect[edges.label], len(self._effects))
        order = stable_order(key)
        starts = run_starts(key[order])
        if len(starts) == len(order):
            return edges
        edges.weight[order[starts]] = self._chances.added_up(edges.weight[order], starts)
        kept = np.zeros(len(order), bool)
        kept[order[starts]] = True
        return edges.at(kept)

    def _compile_new_leaves(self) -> None:
        tree = self.tree
        new = tree.leaves[len(self._added) :]
        if new:
            kept_bits, added, effect, weight = zip(*map(self._compiled, new), strict=True)
            self._kept_bits = _extended(self._kept_bits, kept_bits)
            self._added = _extended(self._added, added)
            self._effect = _extended(self._effect, effect)
            self._weight = _extended(self._weight, weight)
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
            label = int(self.tree.leaf_numbers[leaf.node])
            bundle = ((label, self.weights[weight]),)  # adding such weights joins the tuples
            weight = self._chances.number(bundle)
            on_axes = []
        effect = leaf.chosen_at, kept_bits, added, tuple(leaf.tallies.items()), *on_axes
        return kept_bits, added, self._effects.setdefault(effect, len(self._effects)), weight

    def _weight_of(self, chance: Any) -> int:
        """The number of a leaf's chance. Leaves share these objects, which are slow to hash, so they go by `id`."""
        if id(chance) not in self._leaf_weights:
            own = chance[self._lane] if isinstance(chance, ByLane) and self._lane is not None else chance
            self._leaf_weights[id(chance)] = self._chances.number(own) if own else IMPOSSIBLE
            self._some_impossible |= not own
        return self._leaf_weights[id(chance)]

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


def _extended(array: Array, more: Sequence[int]) -> Array:
    return np.concatenate([array, np.array(more, array.dtype)])
