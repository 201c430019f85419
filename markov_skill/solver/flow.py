"""A chain made ready for solving: its order, its traps, and which edges carry chance from state to state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.chain import Chain
from markov_skill.number import Number
from markov_skill.solver.order import Order, closed, order_of


class Apart(Exception):
    """These lanes cannot be solved as one: they need too much memory, or a cycle has no way out in some of them."""


class Outcome(NamedTuple):
    """By ending; of never ending, if that can happen; and by tally, None where it is infinite."""

    endings: dict[int, Number]
    never: Number | None
    totals: list[Number | None]


class Flow(NamedTuple):
    """A trap is a closed class of states. Its edges are left out, so what flows in stays where it arrives."""

    chain: Chain
    order: Order
    trapped: Array
    """By state."""
    moving: Array
    """By edge: it leads from a state that is not trapped to a state, in the same cell."""

    @classmethod
    def of(cls, chain: Chain) -> Flow:
        moving = chain.target >= 0
        if chain.pools:
            moving &= (chain.pools.damage.sum(axis=1) == 0)[chain.label]
        source, target = chain.source[moving], chain.target[moving]
        order = order_of(chain.states, source, target, chain.labels.final[chain.label[moving]])
        leaves = ~moving
        leaves[moving] = order.component[source] != order.component[target]
        trapped = closed(order.component, chain.source, leaves)
        if chain.lanes > 1 and trapped.any():
            raise Apart
        return cls(chain, order, trapped, moving & ~trapped[chain.source])

    def has_cycles(self) -> bool:
        component, chain = self.order.component, self.chain
        return bool((component[chain.source[self.moving]] == component[chain.target[self.moving]]).any())

    def endless(self, tally: int) -> Array:
        """The trapped states from which this tally rises for ever."""
        if not self.trapped.any():
            return np.zeros(0, np.intp)
        chain = self.chain
        rises = chain.labels.tallies[chain.label, tally] > 0
        return (self.trapped & ~closed(self.order.component, chain.source, rises)).nonzero()[0]
