"""Ways to hold fewer states that cannot change the answer.

Each is guessed from the leaves met so far, and every later leaf is checked against it before it is used.

- A dead variable is one that every way onward overwrites before testing. States that differ only in dead variables
  have the same future, so these are cleared.
- An axis is a variable that leaves the code. What is left is an abstract state, which stands for a whole array of
  states. Each leaf says in which cells it holds and where it moves them. Here, only pools that just take damage can be
  axes; `mdp.factored` has axes of any variables.
- Characters who are alike may be counted, and not told apart: see `symmetry`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_starts
from markov_skill.chain import PoolAxes
from markov_skill.engine.layout import Layout
from markov_skill.engine.symmetry import PartySymmetry
from markov_skill.engine.tree import Leaf, Tree
from markov_skill.limits import Effort
from markov_skill.rules.variables import Pool, Track


class Reduction(NamedTuple):
    """The reductions in force: the addresses of the variables that are axes, and which fields are live."""

    axes: tuple[int, ...] = ()
    live: tuple[int, ...] = ()
    """By place, the mask of the fields that are not dead; empty if all are kept."""
    bundled: bool = False
    """Whether leaves that differ only on the axes make one edge, whose weight is their labels with their chances."""
    symmetry: PartySymmetry | None = None


def count_distinct(codes: Array) -> int:
    return len(run_starts(np.sort(codes)))


def live_fields(tree: Tree) -> tuple[int, ...]:
    """By place, the mask of the live fields: those tested there, or live at a target and not set on the way.

    This is a compiler's liveness analysis, with a worklist. At a place that has not been run yet, all are live.
    """
    layout = tree.layout
    passed: dict[int, dict[int, int]] = {}
    """By target and source, the mask of the fields that some leaf between them does not set."""
    for leaf in tree.leaves:
        if leaf.target >= 0:
            sources = passed.setdefault(leaf.target, {})
            sources[leaf.place] = sources.get(leaf.place, 0) | ~layout.mask_of(leaf.sets)
    has_run = {leaf.place for leaf in tree.leaves}
    live = [tested if place in has_run else layout.all_fields for place, tested in enumerate(tree.tested_fields)]
    waiting = set(passed)
    while waiting:
        target = waiting.pop()
        for source, kept in passed.get(target, {}).items():
            if live[target] & kept & ~live[source]:
                live[source] |= live[target] & kept
                waiting.add(source)
    return tuple(live)


def damage_guard(layout: Layout, leaf: Leaf, address: int) -> tuple[int, int, int]:
    """The damage that a leaf does to a pool or a track, and the least and the most that may be left before it."""
    low, high = leaf.guards.get(address, layout.ranges[address])
    if isinstance(layout.slots[address].variable, Track):
        return leaf.adds.get(address, 0), -high, -low
    return -leaf.adds.get(address, 0), low, high


def only_damages(layout: Layout, leaf: Leaf, address: int) -> bool:
    """Whether the leaf does no more than damage the pool, and holds wherever the pool survives."""
    if address in leaf.tested_before_tally:
        return False
    if leaf.target < 0:
        return True
    damage, least, most = damage_guard(layout, leaf, address)
    holds_wherever_it_survives = least == damage + 1 and most == pool_size(layout, address)
    return address not in leaf.sets and damage >= 0 and holds_wherever_it_survives


def pool_size(layout: Layout, address: int) -> int:
    """The most that can be left of a pool or a track."""
    return max(map(abs, layout.ranges[address]))


def pool_axes(tree: Tree, codes: Array, besides: set[int]) -> tuple[int, ...]:
    """The two largest pools or tracks that can be axes, leaving out any that the other variables determine."""
    layout = tree.layout
    found = []
    for address, slot in enumerate(layout.slots):
        low, high = layout.ranges[address]
        short_of_its_limit = low > 0 or high < 0
        if not isinstance(slot.variable, Track | Pool) or low == high or not short_of_its_limit or address in besides:
            continue
        varies = count_distinct(layout.field(codes, address)) > 1
        determined = varies and count_distinct(codes & ~layout.masks[address]) == len(codes)
        if not determined and all(only_damages(layout, leaf, address) for leaf in tree.leaves):
            found.append((high - low, address))
    return tuple(address for _, address in sorted(found)[-2:])


def without_dead(tree: Tree, codes: Array) -> tuple[int, ...]:
    """The live fields by place, or () if to clear the others would join few of these states."""
    live = live_fields(tree)
    kept = np.array(live, codes.dtype)[tree.layout.places(codes)] | tree.layout.place_mask
    return live if count_distinct(codes & kept) * Effort.heuristics.least_dead_gain < len(codes) else ()


def pools_of(tree: Tree, addresses: Sequence[int], starts: Sequence[int]) -> PoolAxes:
    """The axes as the solver takes them, for play from any of these codes. A missing axis has one cell."""
    layout = tree.layout
    left = np.ones((len(starts), 2), np.intp)
    damage, first, last = (np.zeros((len(tree.leaves), 2), np.intp) for _ in range(3))
    for axis, address in enumerate(addresses, 2 - len(addresses)):
        left[:, axis] = [abs(layout.field(start, address)) for start in starts]
        size = left[:, axis].max()
        dealt, least, most = np.array([damage_guard(layout, leaf, address) for leaf in tree.leaves]).T
        damage[:, axis] = dealt
        first[:, axis] = np.maximum(0, size - most)
        last[:, axis] = size - least
    width, height = left.max(axis=0).tolist()
    return PoolAxes((width, height), damage, first, last, (width, height) - left)
