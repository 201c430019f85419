"""One-step lookahead: the Q-values of real states, from what the tables give for their targets."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts
from markov_skill.engine.successors import Edges
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.subgames import Subgames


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


def rate_options(graph: Graph, edges: Edges, values: Array, weights: Sequence[Fraction], slack: float) -> RatedOptions:
    """`values` are by objective and edge. A throw with a subgame has one option, whose Q-value means nothing."""
    option_starts = run_starts(edges.row, graph.labels.option[edges.label])
    state_starts = run_starts(edges.row[option_starts])
    q_values = np.add.reduceat(values * np.array(weights, float)[edges.weight], option_starts, axis=1)
    tied = np.ones(len(option_starts), bool)
    for by_objective in q_values:
        by_objective[~tied] = -np.inf
        tied = near_best(by_objective, tied, state_starts, slack)
    return RatedOptions(option_starts, state_starts, q_values, tied)


def state_values(
    graph: Graph, subgames: Subgames, edges: Edges, values: Array, weights: Sequence[Fraction], slack: float
) -> Array:
    """By objective, the value of each state that these edges leave: its highest Q-value, or that of its subgame."""
    options = rate_options(graph, edges, values, weights, slack)
    best = np.maximum.reduceat(options.q_values, options.state_starts, axis=1)
    for throws in subgames.throws(edges.row, edges.label):
        beaten: list[Array] = []
        best[:, throws.states] = [throws.subgame.values(own, beaten, slack) for own in throws.by_exit(values)]
    return np.asarray(best)


def near_best(q_values: Array, among: Array, state_starts: Array, slack: float) -> Array:
    """Marks those of the marked options that are within `slack` of the best marked option of their state."""
    q_values = np.where(among, q_values, -np.inf)
    best = np.maximum.reduceat(q_values, state_starts)
    return np.asarray(q_values >= best.repeat(run_lengths(state_starts, len(q_values))) - slack)
