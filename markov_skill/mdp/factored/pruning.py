"""Action elimination: lets an explorer keep, state by state, only the options that the tables cannot rule out."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from markov_skill.arrays import Array, run_lengths
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.successors import Edges
from markov_skill.mdp.factored.ratings import near_best, rate_options
from markov_skill.mdp.factored.symmetry import Symmetry
from markov_skill.mdp.factored.tables import Tables


class Pruner:
    """With `symmetry` it also drops options that repeat another. With `first_only`, the first option wins a tie.

    Targets that agree in their place's `live` bits differ only in dead variables, and the first that is met stands for
    all. To clear the dead variables instead would make states that the tables do not hold.
    """

    def __init__(self, tables: Tables, live: Array, symmetry: Symmetry | None = None, first_only: bool = False) -> None:
        self._tables = tables
        self._live = live
        self._symmetry = symmetry
        self._first_only = first_only
        self._live_parts = Numbering(live.dtype)
        self._representatives = np.zeros(0, live.dtype)
        """By the number of a live part, the first code that had it."""
        self.ties = 0
        """How many options it has kept beside each state's first."""
        self.greedy: list[Array] = []
        """For each batch of kept edges, marks those of the options whose chance to win is highest in the tables."""

    def __call__(self, edges: Edges, targets: Array, weights: Sequence[Fraction]) -> Array:
        """Marks the edges to keep, and replaces their targets by those that stand for them."""
        values = self._tables.edge_values(edges.label, targets)
        rated = rate_options(self._tables.graph, edges, values, weights, self._tables.slack)
        option_starts, state_starts, q_values, kept = rated
        lengths = run_lengths(option_starts, len(targets))
        if self._first_only:
            earliness = -np.arange(len(kept))
            kept = near_best(earliness, kept, state_starts, 0)
        if self._symmetry and kept.sum() > len(state_starts):
            tied_edges = kept.repeat(lengths)
            tied_starts = lengths[kept].cumsum() - lengths[kept]
            kept[kept.nonzero()] = ~self._symmetry.repeats(edges.at(tied_edges), targets[tied_edges], tied_starts)
        is_greedy = near_best(q_values[0], kept, state_starts, 0)
        self.greedy.append(is_greedy[kept].repeat(lengths[kept]))
        self.ties += int(kept.sum()) - len(state_starts)
        kept_edges = kept.repeat(lengths)
        to_states = (kept_edges & (targets >= 0)).nonzero()[0]
        targets[to_states] = self._representatives_of(targets[to_states])
        return kept_edges

    def _representatives_of(self, codes: Array) -> Array:
        known = self._live_parts.count
        parts = self._live_parts.number(codes & self._live[self._tables.graph.tree.layout.places(codes)])
        if self._live_parts.count > len(self._representatives):
            self._representatives = np.resize(self._representatives, 2 * self._live_parts.count)
        is_new = parts >= known
        self._representatives[parts[is_new]] = codes[is_new]
        return np.asarray(self._representatives[parts])
