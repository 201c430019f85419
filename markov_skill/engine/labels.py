"""What the solver needs to know of each leaf."""

from __future__ import annotations

import numpy as np

from markov_skill.chain import Labels
from markov_skill.engine.tree import Tree


def labels_of(tree: Tree, held: int) -> Labels:
    """The tallies and the option of each leaf, and whether it is known to lie on no cycle.

    A leaf lies on no cycle if it always changes a monotone variable: one that no leaf moves the other way. Only the
    fields in the mask `held`, which every state keeps, can show that.
    """
    layout = tree.layout
    always_changed = []  # by leaf, a mask of fields
    rises = falls = 0  # the masks of the fields that some leaf may raise, and may lower
    for leaf in tree.leaves:
        changed = layout.mask_of(leaf.adds)
        for address, amount in leaf.adds.items():
            if amount > 0:
                rises |= layout.masks[address]
            else:
                falls |= layout.masks[address]
        for address, value in leaf.sets.items():
            low, high = leaf.guards.get(address, layout.ranges[address])
            if value > low:
                rises |= layout.masks[address]
            if value < high:
                falls |= layout.masks[address]
            if not low <= value <= high:
                changed |= layout.masks[address]
        always_changed.append(changed)
    monotone = held & ~(rises & falls)
    return Labels(
        tallies=np.array([[leaf.tallies.get(name, 0) for leaf in tree.leaves] for name in tree.tallies], np.int64).T,
        option=np.array([leaf.option for leaf in tree.leaves]),
        acyclic=np.array([bool(fields & monotone) for fields in always_changed]),
    )
