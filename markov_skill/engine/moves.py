"""The edges that leave states, under a reduction.

Each leaf is compiled to `code & kept_bits + added`. Leaves that do the same thing are merged into one edge, also
across lanes. States that agree on every field that their place tests have the same edges, so in a wide frontier only
one of them goes down the tree.
"""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct_rows, ranges, run_lengths, run_starts, sorting
from markov_skill.chain import ByLane
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reduce import Reduction, mask_of, only_damages
from markov_skill.engine.tree import Leaf, Tree, allowed

WIDE = 100
MOST_REMEMBERED = 500_000
IMPOSSIBLE = -1
"""In place of a weight, for a leaf that this lane never comes to."""


class Misguessed(Exception):
    """A new leaf shows that the reduction does not hold."""


class Fan(NamedTuple):
    """Edges, in order: the index of each one's state, a leaf that stands for it, and the number of its weight."""

    row: Array
    label: Array
    weight: Array

    def at(self, which: Array) -> Fan:
        return Fan(self.row[which], self.label[which], self.weight[which])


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
        """The sum of each run."""
        lengths, sums, listed = run_lengths(starts, len(numbers)), numbers[starts], numbers.tolist()
        parts = zip(starts[lengths > 1].tolist(), lengths[lengths > 1].tolist(), strict=True)
        sums[lengths > 1] = [self._sum(tuple(listed[first : first + count])) for first, count in parts]
        return sums

    def _sum(self, numbers: tuple[int, ...]) -> int:
        if (number := self._sums.get(numbers)) is None:
            number = self._sums[numbers] = self.number(reduce(add, (self.values[each] for each in numbers)))
        return number


class Moves:
    def __init__(self, tree: Tree, reduction: Reduction, lanes: range) -> None:
        self.tree, self.reduction, self.lanes = tree, reduction, lanes
        self._joined = len(lanes) > 1 and tree.lanes > 1
        """Whether the edges come from several trees."""
        self._chances, self._leaf_weights = Chances(), dict[int, int]()
        self.weights: list[Any] = [] if self._joined else self._chances.values
        self._weight_numbers: dict[tuple[int, ...], int] = {}
        self.axis_mask = mask_of(tree.layout, reduction.axes)
        self.live = dict(enumerate(reduction.live))
        self._axes, self._some_impossible = reduction.axes, False
        self._effects: dict[Hashable, int] = {}
        # By label:
        self._kept_bits, self._added = np.zeros((2, 0), tree.layout.dtype)
        self._effect, self._weight, self._option, self._lane = np.zeros((4, 0), np.intp)
        self._forget()

    def reduced(self, code: int) -> int:
        place = code & self.tree.layout.place_mask
        return code & self.live.get(place, -1) & ~self.axis_mask | place

    def of(self, codes: Array) -> tuple[Fan, Array]:
        """The edges of these states, and each one's target: a code, or `~ending`."""
        self.tree.use_axes(frozenset(self._axes))
        fan = self._remembered(codes) if len(codes) > WIDE or self._joined else self._found(codes)
        onward = codes[fan.row]
        onward &= self._kept_bits[fan.label]
        onward += self._added[fan.label]
        return fan, onward

    def _forget(self) -> None:
        self._kinds = Numbering(self.tree.layout.dtype)
        self._counts, self._labels, self._weights = np.zeros((3, 0), np.intp)

    def _remembered(self, codes: Array) -> Fan:
        layout = self.tree.layout
        while True:
            tested = self.tree.tested.copy()
            masks = np.array(tested, layout.dtype) | layout.place_mask
            kind = self._kinds.number(codes & masks[(codes & layout.place_mask).astype(np.intp, copy=False)])
            if (known := len(self._counts)) == self._kinds.count:
                break
            sample = np.empty(self._kinds.count, np.intp)
            sample[kind] = np.arange(len(codes))
            new = self._found(codes[sample[known:]])
            if tested == self.tree.tested[: len(tested)]:
                self._counts = np.concatenate([self._counts, np.bincount(new.row)])
                self._labels = np.concatenate([self._labels, new.label])
                self._weights = np.concatenate([self._weights, new.weight])
                self._firsts = self._counts.cumsum() - self._counts
                break
            self._forget()  # the samples were told apart by a field that their kinds leave out
        counts = self._counts[kind]
        which = ranges(self._firsts[kind], counts)
        fan = Fan(np.arange(len(codes)).repeat(counts), self._labels[which], self._weights[which])
        if len(self._labels) > MOST_REMEMBERED:
            self._forget()
        return fan

    def _found(self, codes: Array) -> Fan:
        row, label = self.tree.descend(codes, self.lanes)
        self._learn_leaves()
        if self._some_impossible:
            row, label = allowed(row, label, self._weight[label] != IMPOSSIBLE, len(codes))
        fan = Fan(row, label, self._weight[label])
        if self._joined:
            return self._across_lanes(fan)
        return fan if len(self._effects) == len(self._effect) else self._merged(fan)

    def _merged(self, fan: Fan) -> Fan:
        key = fan.row * len(self._effects) + self._effect[fan.label]
        order = sorting(key)
        starts = run_starts(key[order])
        if len(starts) == len(order):
            return fan
        fan.weight[order[starts]] = self._chances.added_up(fan.weight[order], starts)
        kept = np.zeros(len(order), bool)
        kept[order[starts]] = True
        return fan.at(kept)

    def _across_lanes(self, fan: Fan) -> Fan:
        """First each lane's like edges become one, and then the lanes' edges, with those of an option together."""
        lane, effect, option = (column[fan.label] for column in (self._lane, self._effect, self._option))
        edge = (fan.row * (int(option.max()) + 1) + option) * len(self._effects) + effect
        order = sorting(edge)
        fan, edge, lane = fan.at(order), edge[order], lane[order]
        own = run_starts(edge, lane)
        firsts = run_starts(edge[own])
        by_lane = np.full((len(firsts), len(self.lanes)), self._chances.number(Fraction(0)))
        place = np.arange(len(firsts)).repeat(run_lengths(firsts, len(own))), lane[own]
        by_lane[place] = self._chances.added_up(fan.weight, own)
        rows, which = distinct_rows(by_lane)
        return fan.at(own[firsts])._replace(
            weight=np.array([self._numbered(tuple(row)) for row in rows.tolist()])[which]
        )

    def _numbered(self, by_lane: tuple[int, ...]) -> int:
        number = self._weight_numbers.setdefault(by_lane, len(self.weights))
        if number == len(self.weights):
            self.weights.append(ByLane(self._chances.values[each] for each in by_lane))
        return number

    def _learn_leaves(self) -> None:
        tree = self.tree
        if new := tree.leaves[len(self._added) :]:
            columns = self._kept_bits, self._added, self._effect, self._weight, self._option, self._lane
            self._kept_bits, self._added, self._effect, self._weight, self._option, self._lane = (
                np.concatenate([old, np.array(more, old.dtype)])
                for old, more in zip(columns, zip(*map(self._compiled, new), strict=True), strict=True)
            )
        if self.live:
            for place, tested in enumerate(tree.tested):
                self._must_live(place, tested)

    def _compiled(self, leaf: Leaf) -> tuple[int, ...]:
        layout = self.tree.layout
        if leaf.lane not in self.lanes and self.tree.lanes > 1:
            return 0, 0, 0, 0, 0, 0
        for address in self.reduction.pools:
            if not only_damages(layout, leaf, address):
                raise Misguessed
        kept_bits, added = self._arithmetic(leaf) if leaf.target >= 0 else (0, leaf.target)
        on_axes = [part.get(axis) for axis in self._axes for part in (leaf.guards, leaf.sets, leaf.adds)]
        effect = None if self._joined else leaf.chosen_at, kept_bits, added, tuple(leaf.tallies.items()), *on_axes
        number = self._effects.setdefault(effect, len(self._effects))
        return kept_bits, added, number, self._weight_of(leaf.chance), leaf.option, leaf.lane - self.lanes.start

    def _weight_of(self, chance: Any) -> int:
        """Leaves share their chances, which are slow to hash."""
        if (weight := self._leaf_weights.get(id(chance))) is None:
            own = chance[self.lanes.start] if isinstance(chance, ByLane) and len(self.lanes) == 1 else chance
            weight = self._leaf_weights[id(chance)] = self._chances.number(own) if own else IMPOSSIBLE
            self._some_impossible |= not own
        return weight

    def _arithmetic(self, leaf: Leaf) -> tuple[int, int]:
        layout = self.tree.layout
        written, held = mask_of(layout, leaf.sets), layout.all_fields & ~self.axis_mask
        if self.live:
            held &= self.live.setdefault(leaf.target, self.live.get(leaf.place, -1) | written)
            self._must_live(leaf.place, held & ~written)
        added = leaf.target
        for address, value in leaf.sets.items():
            added += ((value - layout.ranges[address][0]) << layout.shifts[address]) & held
        for address, amount in leaf.adds.items():
            added += amount << layout.shifts[address] if layout.masks[address] & held else 0
        return held & ~written, added

    def _must_live(self, place: int, fields: int) -> None:
        if fields & ~self.axis_mask & ~self.live.get(place, -1):
            raise Misguessed
