"""The chance to win from every state of a large chain, kept in floating point for the moves to come.

Players leave the states that typical play reaches, but as a rule come back to them within a round. The few states in
between are worked out from the kept values. Each is a sum of products of numbers that are not negative, so with
d terms it is off by at most d + 1 roundings more than they are. Along a path of n such states that is n(d + 1).
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from markov_skill.arrays import Array
from markov_skill.engine.explore import Explorer
from markov_skill.engine.model import Model
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reductions import Reduction
from markov_skill.engine.successors import Successors
from markov_skill.evaluation.precision import chances_everywhere
from markov_skill.number import Number
from markov_skill.rules import WIN
from markov_skill.solver.bounds import between
from markov_skill.solver.rewards import Imprecise, Wanted

MOST_VALUES = 40_000_000
MOST_BETWEEN, LONGEST_BETWEEN = 40_000, 40
"""States that are not kept, and steps through them, past which it is better to solve afresh."""
ROUNDING = Fraction(1, 2**52)


class KeptWins:
    """Raises `Imprecise` if the chain's values are too many to keep, or doubles cannot bound them."""

    def __init__(self, model: Model, explorer: Explorer) -> None:
        chain = explorer.chain()
        self._tree = model.tree
        if chain.states * chain.cells > MOST_VALUES or not model.effort.fits(8 * chain.states * chain.cells):
            raise Imprecise
        wins = Wanted(endings=model.tree.endings_named(WIN.name))
        self._values, self._shortfall = chances_everywhere(chain, wins, model.effort)
        self._pools = explorer.reduction.axes
        self._live = explorer.successors.live.copy()
        self._order = np.argsort(chain.codes)
        self._codes = chain.codes[self._order]
        self._successors = Successors(model.tracer, Reduction())

    def wins(self, codes: Sequence[int]) -> list[Number] | None:
        """None if these states are too far from those that are kept."""
        states = Numbering(self._tree.layout.dtype)
        starts = states.number(np.array(codes, self._tree.layout.dtype))
        edges = self._edges_between(states)
        if edges is None:
            return None
        source, target, weight, kept = edges
        values = np.full(states.count, np.nan)
        most_terms = int(np.bincount(source).max())
        for steps in range(1, LONGEST_BETWEEN + 1):  # a state stays NaN until all that it leads to are known
            values = np.bincount(source, weight * np.where(np.isnan(kept), values[target], kept))
            if not np.isnan(values[starts]).any():
                error = ROUNDING * steps * (most_terms + 1)
                low = 1 - error
                high = (1 + error) * (1 + Fraction(self._shortfall))
                found = map(Fraction, values[starts].tolist())
                return [between(value * low, value * high).as_chance() for value in found]
        return None

    def _edges_between(self, states: Numbering) -> list[Array] | None:
        """Adds the states that these lead to, as far as those that are kept.

        By edge: its source, its target (0 if that has a value), its chance, and that value or NaN.
        """
        parts: list[tuple[Array, ...]] = []
        done = 0
        while done < states.count:
            if states.count > MOST_BETWEEN or len(parts) > LONGEST_BETWEEN:
                return None
            frontier = states.codes[done:]
            edges, onward = self._successors.of(frontier)
            kept = self._kept_values(onward)
            target = np.zeros(len(onward), np.intp)
            target[np.isnan(kept)] = states.number(onward[np.isnan(kept)])
            parts.append((edges.row + done, target, np.array(self._successors.weights, float)[edges.weight], kept))
            done += len(frontier)
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _kept_values(self, targets: Array) -> Array:
        """The value of each code or `~ending`, or NaN."""
        layout = self._tree.layout
        to_states = (targets >= 0).nonzero()[0]
        values = np.isin(~targets, self._tree.endings_named(WIN.name)).astype(float)
        codes = targets[to_states]
        live = np.array([self._live.get(place, -1) for place in range(len(self._tree.places))], layout.dtype)
        abstract_codes = codes & (live[layout.places(codes)] & ~layout.mask_of(self._pools) | layout.place_mask)
        index = np.minimum(self._codes.searchsorted(abstract_codes), len(self._codes) - 1)
        cell = np.zeros((2, len(codes)), np.intp)
        for axis, address in enumerate(self._pools, 2 - len(self._pools)):
            cell[axis] = abs(layout.field(codes, address)) - 1
        held = (self._codes[index] == abstract_codes) & (self._values.shape[1:] > cell.T).all(axis=1)
        values[to_states] = np.nan
        values[to_states[held]] = self._values[self._order[index[held]], cell[0, held], cell[1, held]]
        return values
