"""Lets an explorer keep, state by state, just the options that the tables cannot tell from the best."""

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


class Weighed(NamedTuple):
    options: Array
    """Where each one's edges begin."""
    states: Array
    """Where each one's options begin."""
    worth: Array
    """By objective and option; minus infinity where an earlier objective has ruled it out."""
    tied: Array


class Pruner:
    """With `symmetry` it leaves out options that repeat another; with `first`, all but one, unless that might stall.

    Of targets that agree in their place's `live` bits, the first stands for all. To clear the other bits instead would
    make states that the tables do not hold.
    """

    def __init__(self, tables: Tables, live: Array, symmetry: Symmetry | None = None, first: bool = False) -> None:
        self._tables, self._symmetry, self._first = tables, symmetry, first and not tables.graph.has_cycles
        self._labels, self._live = tables.graph.labels, live
        self._kinds, self._firsts = Numbering(live.dtype), np.zeros(0, live.dtype)
        self.ties = 0
        """How many options it has kept beside their states' first."""
        self._costs = tables.costs_of(self._labels.tallies)
        self._successors = Successors(tables.graph.situations.tracer, Reduction(), tables.lane)
        self.seem_best: list[Array] = []
        """For each batch of kept edges, marks those of the options that win most by the tables' very figures."""

    def __call__(self, outgoing: Edges, onward: Array, weights: Sequence[Fraction]) -> Array:
        options, states, worth, kept = self._weighed(outgoing, onward, weights)
        lengths = run_lengths(options, len(onward))
        if self._first:
            kept = _nearly_best(-np.arange(len(options)), kept, states, 0)
        if self._symmetry and (tied := kept.nonzero()[0]).size > len(states):
            edges, starts = kept.repeat(lengths), lengths[tied].cumsum() - lengths[tied]
            kept[tied] = ~self._symmetry.repeats(outgoing.at(edges), onward[edges], starts)
        self.seem_best.append(_nearly_best(worth[0], kept, states, 0)[kept].repeat(lengths[kept]))
        self.ties += int(kept.sum()) - len(states)
        edges = kept.repeat(lengths)
        going = (edges & (onward >= 0)).nonzero()[0]
        onward[going] = self._standing_for(onward[going])
        return edges

    def _standing_for(self, codes: Array) -> Array:
        known = self._kinds.count
        kinds = self._kinds.number(codes & self._live[self._tables.graph.tree.layout.places(codes)])
        if self._kinds.count > len(self._firsts):
            self._firsts = np.resize(self._firsts, 2 * self._kinds.count)
        self._firsts[kinds[kinds >= known]] = codes[kinds >= known]
        return np.asarray(self._firsts[kinds])

    def _weighed(self, outgoing: Edges, onward: Array, weights: Sequence[Fraction]) -> Weighed:
        terms, freed = self._tables.worth(onward)
        if freed.size:
            ahead = self._weighed(*self._successors.of(onward[freed]), self._successors.weights)
            terms[:, freed] = np.maximum.reduceat(ahead.worth, ahead.states, axis=1)
        terms = np.maximum(terms - self._costs[:, outgoing.label], 0) * np.array(weights, float)[outgoing.weight]
        options = run_starts(outgoing.row, self._labels.option[outgoing.label])
        worth, states = np.add.reduceat(terms, options, axis=1), run_starts(outgoing.row[options])
        tied = np.ones(len(options), bool)
        for by_objective in worth:
            by_objective[~tied] = -np.inf
            tied = _nearly_best(by_objective, tied, states, self._tables.slack)
        return Weighed(options, states, worth, tied)


def _nearly_best(worth: Array, among: Array, states: Array, slack: float) -> Array:
    """Marks those of the marked options that are within `slack` of the best of them. `states` begin their runs."""
    worth = np.where(among, worth, -np.inf)
    return np.asarray(worth >= np.maximum.reduceat(worth, states).repeat(run_lengths(states, len(worth))) - slack)
