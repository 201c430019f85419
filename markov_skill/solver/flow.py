"""A chain made ready for solving: its order, its traps, and which edges carry chance from state to state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.chain import Chain
from markov_skill.solver.order import Order, order_of


class SplitLanes(Exception):
    """These lanes cannot be solved as one: they need too much memory, or a cycle has no way out in some of them."""


class Flow(NamedTuple):
    """A chain with its order and its traps. A trap is a strongly connected component with no way out.

    A trap's edges are left out, so chance that flows in stays where it arrives.
    """

    chain: Chain
    order: Order
    trapped: Array
    """By state."""
    trapped_edges: Array
    """The edges of the trapped states."""
    moving: Array
    """By edge: it leads from a state that is not trapped to a state, in the same cell."""

    @classmethod
    def of(cls, chain: Chain) -> Flow:
        moving = chain.target >= 0
        if chain.pools:
            moving &= (chain.pools.damage.sum(axis=1) == 0)[chain.label]
        source, target = chain.source[moving], chain.target[moving]
        order = order_of(chain.states, source, target, chain.labels.acyclic.take(chain.label[moving]))
        tail = order.component.take(source)
        head = order.component.take(target)
        has_exit = np.zeros(chain.states, bool)  # by component
        has_exit[tail[tail != head]] = True
        has_exit[order.component[chain.source[~moving]]] = True
        trapped = ~has_exit[order.component]
        if chain.lanes > 1 and trapped.any():
            raise SplitLanes
        trapped_edges = trapped[chain.source].nonzero()[0] if trapped.any() else np.zeros(0, np.intp)
        moving[trapped_edges] = False
        return cls(chain, order, trapped, trapped_edges, moving)

    def has_cycles(self) -> bool:
        component, chain = self.order.component, self.chain
        return bool((component[chain.source[self.moving]] == component[chain.target[self.moving]]).any())
