"""What the solver needs to know of each leaf, worked out once however many chains are made from the tree."""

from __future__ import annotations

import numpy as np

from markov_skill.chain import Labels
from markov_skill.engine.tree import Leaf, Tree


class Labeller:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._rises = self._falls = 0
        """The masks of the fields that some leaf may raise, and may lower."""
        # By label:
        self._tallies = np.zeros((0, len(tree.tallies)), np.int64)
        self._option, self._moved = np.zeros(0, np.intp), np.zeros(0, tree.layout.dtype)

    def labels(self, held: int) -> Labels:
        """`held` is the mask of the fields that every state holds.

        An edge is final if it surely moves one of those, which all leaves move the same way or not at all.
        """
        if new := self.tree.leaves[len(self._option) :]:
            tallies = [[leaf.tallies.get(name, 0) for name in self.tree.tallies] for leaf in new]
            self._tallies = np.concatenate([self._tallies, np.array(tallies, np.int64)])
            self._option = np.append(self._option, [leaf.option for leaf in new])
            self._moved = np.append(self._moved, np.array([*map(self._surely_moved, new)], self._moved.dtype))
        one_way = held & ~(self._rises & self._falls)
        return Labels(self._tallies, self._option, (self._moved & one_way).astype(bool))

    def _surely_moved(self, leaf: Leaf) -> int:
        layout, surely, rises, falls = self.tree.layout, 0, 0, 0
        for address, amount in leaf.adds.items():
            mask = layout.masks[address]
            surely, rises, falls = surely | mask, rises | mask * (amount > 0), falls | mask * (amount < 0)
        for address, value in leaf.sets.items():
            mask, (low, high) = layout.masks[address], leaf.guards.get(address, layout.ranges[address])
            surely |= mask * (not low <= value <= high)
            rises, falls = rises | mask * (value > low), falls | mask * (value < high)
        self._rises, self._falls = self._rises | rises, self._falls | falls
        return surely
