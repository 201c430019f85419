"""Symmetry reduction: characters who differ in nothing are counted, and not told apart.

If exchanging two characters' variables maps the transitions onto themselves, then states that differ by such exchanges
have the same future, and one of them can stand for all: the one in which those characters' values are sorted.

That is proven, and not assumed. A leaf is a chance, an effect, and a box of values in which it holds. So the chance of
each effect is a weighted sum of boxes, and the exchange must leave every such sum as it is. A swap of two and a
rotation of all are enough to check, since they generate all exchanges. The check covers every value of the characters'
variables, and is made once for each place and each value of the other variables.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from markov_skill.arrays import Array
from markov_skill.chain import ByLane
from markov_skill.engine.layout import Layout
from markov_skill.engine.tree import Leaf
from markov_skill.rules import Party

Peers = tuple[tuple[int, ...], ...]
"""For each of some characters who are alike, the addresses of his variables."""
Extents = tuple[tuple[int, int], ...]
"""For each of the characters' variables, the least and the most value."""
Sum = frozenset[tuple[Extents, Any]]
"""Different boxes, each with a weight that is not 0."""
LeavesAt = Callable[[int, frozenset[int]], list[Leaf] | None]
"""The leaves of a state, whatever values these variables have. None if they cannot be listed."""


def _alike_characters(layout: Layout, party: Party) -> tuple[Peers, ...]:
    """The groups of characters who differ only in name, and who have variables that fit a machine word."""
    groups: list[list[int]] = []
    for who, character in enumerate(party):
        same = next((group for group in groups if replace(party[group[0]], name=character.name) == character), None)
        if same is None:
            groups.append([who])
        else:
            same.append(who)
    found = []
    for group in groups:
        peers = tuple(_addresses_of(layout, who) for who in group)
        shapes = {tuple((layout.slots[address].name, layout.ranges[address]) for address in own) for own in peers}
        if len(peers) > 1 and len(shapes) == 1 and 0 < layout.mask_of(peers[0]).bit_count() < 63:
            found.append(peers)
    return tuple(found)


def _addresses_of(layout: Layout, who: int) -> tuple[int, ...]:
    return tuple(address for address, slot in enumerate(layout.slots) if type(slot.key) is int and slot.key == who)


class PartySymmetry:
    def __init__(self, layout: Layout, party: Party, leaves_at: LeavesAt) -> None:
        self._layout, self._leaves_at = layout, leaves_at
        self._groups = _alike_characters(layout, party)
        self._addresses = [address for peers in self._groups for own in peers for address in own]
        self._mask = self._layout.mask_of(self._addresses)
        self._checked: set[int] = set()

    def sorted(self, codes: Array) -> Array:
        """Each state with the characters of each group in rising order of their values."""
        layout = self._layout
        result = codes & ~self._mask
        for peers in self._groups:
            widths = [layout.masks[address].bit_count() for address in peers[0]]
            offsets = np.cumsum([0, *widths]).tolist()
            records = np.zeros((len(codes), len(peers)), np.int64)
            for column, own in enumerate(peers):
                for address, offset in zip(own, offsets, strict=False):
                    field = (codes & layout.masks[address]) >> layout.shifts[address]
                    records[:, column] |= field.astype(np.int64) << offset
            records.sort(axis=1)
            for column, own in enumerate(peers):
                for address, offset, width in zip(own, offsets, widths, strict=False):
                    field = (records[:, column] >> offset) & ((1 << width) - 1)
                    result |= field.astype(codes.dtype) << layout.shifts[address]
        return result

    def holds_at(self, codes: Array) -> bool:
        """Whether the transitions are symmetric at these states, whatever values the characters have."""
        for code in set((codes & ~self._mask).tolist()) - self._checked:
            leaves = self._leaves_at(code, frozenset(self._addresses))
            if leaves is None or not all(self._is_kept_by(exchange, leaves) for exchange in self._exchanges()):
                return False
            self._checked.add(code)
        return True

    def _exchanges(self) -> Iterator[dict[int, int]]:
        """A swap and a rotation of each group, as the new address of each variable that moves."""
        for peers in self._groups:
            for moved in (peers[:2], peers):
                pairs = zip(moved, (*moved[1:], moved[0]), strict=True)
                yield {old: new for one, other in pairs for old, new in zip(one, other, strict=True)}

    def _is_kept_by(self, exchange: Mapping[int, int], leaves: Sequence[Leaf]) -> bool:
        differences: dict[Hashable, Counter[Extents]] = {}
        """By lane and effect, the weighted boxes of the leaves less those of their images."""
        for leaf in leaves:
            for moves, sign in (({}, 1), (exchange, -1)):
                sets, adds, guards = (_moved(each, moves) for each in (leaf.sets, leaf.adds, leaf.guards))
                effect = leaf.target, leaf.option, *(frozenset(each.items()) for each in (sets, adds, leaf.tallies))
                box = tuple(guards.get(address, self._layout.ranges[address]) for address in self._addresses)
                for lane, chance in enumerate(leaf.chance if isinstance(leaf.chance, ByLane) else [leaf.chance]):
                    differences.setdefault((lane, effect), Counter())[box] += sign * chance
        known_zero: set[Sum] = set()
        return all(_is_zero(_nonzero(boxes), known_zero) for boxes in differences.values())


def _moved(by_address: Mapping[int, Any], moves: Mapping[int, int]) -> dict[int, Any]:
    return {moves.get(address, address): value for address, value in by_address.items()}


def _nonzero(boxes: Mapping[Extents, Any]) -> Sum:
    return frozenset((box, weight) for box, weight in boxes.items() if weight)


def _is_zero(boxes: Sum, known_zero: set[Sum]) -> bool:
    """Whether the sum is 0 everywhere. It is cut at each value of the first variable where a box begins or ends."""
    if len(boxes) <= 1 or boxes in known_zero:
        return len(boxes) != 1
    for value in {edge for box, _ in boxes for edge in (box[0][0], box[0][1] + 1)}:
        rest: Counter[Extents] = Counter()
        for box, weight in boxes:
            if box[0][0] <= value <= box[0][1]:
                rest[box[1:]] += weight
        if not _is_zero(_nonzero(rest), known_zero):
            return False
    known_zero.add(boxes)
    return True
