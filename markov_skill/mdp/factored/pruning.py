"""Action elimination: lets an explorer keep, state by state, only the options that the tables cannot rule out."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.reductions import Reduction
from markov_skill.engine.successors import Edges, Successors
from markov_skill.mdp.factored.symmetry import Symmetry
from markov_skill.mdp.factored.tables import Tables


class RatedOptions(NamedTuple):
    """The options of some states, as the tables rate them."""

    option_starts: Array
    """Where each option's edges begin."""
    state_starts: Array
    """Where each state's options begin."""
    q_values: Array
    """By objective and option; minus infinity where an earlier objective has ruled it out."""
    tied: Array
    """By option, whether it is within the tables' slack of the best, by every objective."""


class Pruner:
    """With `symmetry` it drops options that repeat another; with `first`, all but one, unless that might stall.

    Of targets that agree in their place's `live` bits, the first that is met stands for all. To clear the other bits
    instead would make states that the tables do not hold.
    """

    def __init__(self, tables: Tables, live: Array, symmetry: Symmetry | None = None, first: bool = False) -> None:
        self._tables = tables
        self._live = live
        self._symmetry = symmetry
        self._keeps_only_first = first and not tables.graph.has_cycles
        self._labels = tables.graph.labels
        self._costs = tables.costs_of(self._labels.tallies)
        self._successors = Successors(tables.graph.abstraction.tracer, Reduction(), tables.lane)
        self._live_parts = Numbering(live.dtype)
        self._representatives = np.zeros(0, live.dtype)
        """By the number of a live part, the first code that had it."""
        self.ties = 0
        """How many options it has kept beside each state's first."""
        self.seem_best: list[Array] = []
        """For each batch of kept edges, marks those of the options whose chance to win is highest in the tables."""

    def __call__(self, edges: Edges, targets: Array, weights: Sequence[Fraction]) -> Array:
        """Marks the edges to keep, and replaces their targets by those that stand for them."""
        option_starts, state_starts, q_values, kept = self._rated(edges, targets, weights)
        lengths = run_lengths(option_starts, len(targets))
        if self._keeps_only_first:
            kept = _near_best(-np.arange(len(kept)), kept, state_starts, 0)
        if self._symmetry and kept.sum() > len(state_starts):
            tied_edges = kept.repeat(lengths)
            tied_starts = lengths[kept].cumsum() - lengths[kept]
            kept[kept.nonzero()] = ~self._symmetry.repeats(edges.at(tied_edges), targets[tied_edges], tied_starts)
        self.seem_best.append(_near_best(q_values[0], kept, state_starts, 0)[kept].repeat(lengths[kept]))
        self.ties += int(kept.sum()) - len(state_starts)
        kept_edges = kept.repeat(lengths)
        to_states = (kept_edges & (targets >= 0)).nonzero()[0]
        targets[to_states] = self._represented(targets[to_states])
        return kept_edges

    def _represented(self, codes: Array) -> Array:
        known = self._live_parts.count
        parts = self._live_parts.number(codes & self._live[self._tables.graph.tree.layout.places(codes)])
        if self._live_parts.count > len(self._representatives):
            self._representatives = np.resize(self._representatives, 2 * self._live_parts.count)
        is_new = parts >= known
        self._representatives[parts[is_new]] = codes[is_new]
        return np.asarray(self._representatives[parts])

    def _rated(self, edges: Edges, targets: Array, weights: Sequence[Fraction]) -> RatedOptions:
        values, freed = self._tables.values(targets)
        if freed.size:  # their values are worked out again, from the states to which they lead
            ahead = self._rated(*self._successors.of(targets[freed]), self._successors.weights)
            values[:, freed] = np.maximum.reduceat(ahead.q_values, ahead.state_starts, axis=1)
        terms = np.maximum(values - self._costs[:, edges.label], 0) * np.array(weights, float)[edges.weight]
        option_starts = run_starts(edges.row, self._labels.option[edges.label])
        state_starts = run_starts(edges.row[option_starts])
        q_values = np.add.reduceat(terms, option_starts, axis=1)
        tied = np.ones(len(option_starts), bool)
        for by_objective in q_values:
            by_objective[~tied] = -np.inf
            tied = _near_best(by_objective, tied, state_starts, self._tables.slack)
        return RatedOptions(option_starts, state_starts, q_values, tied)


def _near_best(q_values: Array, among: Array, state_starts: Array, slack: float) -> Array:
    """Marks those of the marked options that are within `slack` of the best marked option of their state."""
    q_values = np.where(among, q_values, -np.inf)
    best = np.maximum.reduceat(q_values, state_starts)
    return np.asarray(q_values >= best.repeat(run_lengths(state_starts, len(q_values))) - slack)
