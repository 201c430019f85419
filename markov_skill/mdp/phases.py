"""An order of the steps within a cycle, such as the turns of a round, in which sweeps converge soonest."""

import numpy as np

from markov_skill.arrays import Array
from markov_skill.engine.tree import Tree


def phases_of(tree: Tree) -> Array:
    """By place, a number that rises along every leaf, except those that close a cycle of places.

    It is the height of the place in a depth-first search, turned upside down.
    """
    successors: list[dict[int, None]] = [{} for _ in tree.places]
    for leaf in tree.leaves:
        if leaf.target >= 0:
            successors[leaf.place][leaf.target] = None
    height: dict[int, int] = {}
    for root in range(len(tree.places)):
        stack = [] if root in height else [(root, iter(successors[root]))]
        while stack:
            place, targets = stack[-1]
            height[place] = 0
            unvisited = next((target for target in targets if target not in height), None)
            if unvisited is None:
                height[place] = 1 + max((height[target] for target in successors[place]), default=0)
                stack.pop()
            else:
                stack.append((unvisited, iter(successors[unvisited])))
    highest = max(height.values())
    return np.array([highest - height[place] for place in range(len(tree.places))])
