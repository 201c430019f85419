"""The choices inside a throw, such as whether to reroll, solved as a few matrix products and never as states.

The engine gives each throw's choices as stages. Here they become a list of nodes. The first are the throw's *exits*,
the ways in which it can end. The rest are its decisions, one for each class of the dice seen so far. Decisions come in
*plies*, from the last choice to the first, and each reads only the nodes before its ply:

    Q[option, decision] = chances[option, decision] @ V[nodes before]        V[decision] = max over options of Q

The throw is worth `root @ V`. Any number of states are solved at once, each in a column of V.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from math import lcm
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, run_starts, stable_order
from markov_skill.engine.splitting.subgame import ChoiceStage, ExitStage, Mix, Stage
from markov_skill.engine.tree import Tree

NO_SUBGAME = -1
RULED_OUT = -1
"""In place of the Q-value of an option that an earlier objective has beaten."""


class Ply:
    """Decisions that read the nodes before `first`. One with fewer options than the others repeats its first."""

    def __init__(self, weights: Array) -> None:
        self.weights = weights
        """By option, decision and node. A chance is a weight over the sum of its row."""
        self.options, self.decisions, self.first = weights.shape
        self.nodes = slice(self.first, self.first + self.decisions)
        self.chances = (weights / weights.sum(axis=2, keepdims=True)).reshape(-1, self.first)

    @cached_property
    def is_repeat(self) -> Array:
        """By option and decision, whether an earlier option is the very same."""
        same = (self.weights[:, None] == self.weights[None]).all(axis=3)
        return np.asarray(same.argmax(axis=1) < np.arange(self.options)[:, None])

    @cached_property
    def denominator(self) -> int:
        return lcm(*set(self.weights.sum(axis=2).ravel().tolist()))

    def numerators(self, dtype: type) -> Array:
        """The chances times the denominator, by option, decision and node."""
        scale = self.denominator // self.weights.sum(axis=2, keepdims=True).astype(dtype)
        return np.asarray(self.weights.astype(dtype) * scale)


class SubgamePlies:
    """The stages of a throw as plies. The last is the `root`, with one option and one decision."""

    def __init__(self, stages: Sequence[Stage], node_of_exit: Sequence[int]) -> None:
        self.exits = max(node_of_exit) + 1
        self.nodes_of_stage: dict[int, slice] = {}
        choices_by_height: dict[int, list[int]] = {}
        heights: list[int] = []
        for number, stage in enumerate(stages):
            if isinstance(stage, ExitStage):
                heights.append(0)
                self.nodes_of_stage[number] = slice(node_of_exit[stage.number], node_of_exit[stage.number] + 1)
            elif isinstance(stage, Mix):
                heights.append(max(heights[child] for child in stage.children))
            else:
                heights.append(1 + max(heights[option] for option in stage.options))
                choices_by_height.setdefault(heights[-1], []).append(number)
        self.size = self.exits
        self.plies = [self._add_ply(stages, choices_by_height[height]) for height in sorted(choices_by_height)]
        self.root = Ply(self._over_nodes(stages[-1])[None])

    @property
    def roundings(self) -> int:
        """By how many units of rounding its value may be off: n + 3 for each ply whose sums have n terms."""
        return sum(ply.first + 3 for ply in (*self.plies, self.root))

    @cached_property
    def multiply_adds(self) -> int:
        """For the value of one throw."""
        return sum(ply.chances.size for ply in (*self.plies, self.root))

    def values(self, exits: Array, beaten: list[Array], slack: float | None) -> Array:
        """By column, the value of the throw, given those of its exits by exit and column.

        `beaten` marks by ply the options that are ruled out, and is empty for the first objective. With a `slack`,
        it is brought up to date for the next.
        """
        values = np.empty((self.size, exits.shape[1]))
        values[: self.exits] = exits
        newly_beaten = []
        for number, ply in enumerate(self.plies):
            q_values = (ply.chances @ values[: ply.first]).reshape(ply.options, ply.decisions, -1)
            if beaten:
                np.putmask(q_values, beaten[number], RULED_OUT)
            best = np.maximum.reduce(q_values, out=values[ply.nodes])
            if slack is not None:
                newly_beaten.append(q_values < best - slack)
        beaten[:] = newly_beaten
        return np.asarray(self.root.chances[0] @ values)

    def _add_ply(self, stages: Sequence[Stage], numbers: Sequence[int]) -> Ply:
        choices = [stage for number in numbers if isinstance(stage := stages[number], ChoiceStage)]
        most_options = max(len(choice.options) for choice in choices)
        blocks = []
        for choice in choices:
            options = [self._over_nodes(stages[option]) for option in choice.options]
            blocks.append(np.array(options + options[:1] * (most_options - len(options))))
        for number, block in zip(numbers, blocks, strict=True):
            self.nodes_of_stage[number] = slice(self.size, self.size + block.shape[1])
            self.size += block.shape[1]
        return Ply(np.concatenate(blocks, axis=1))

    def _over_nodes(self, mix: Stage) -> Array:
        """Its weights, with a column for each node so far."""
        assert isinstance(mix, Mix)
        weights = np.zeros((len(mix.weights), self.size), np.int64)
        first = 0
        for child in mix.children:
            nodes = self.nodes_of_stage[child]
            end = first + nodes.stop - nodes.start
            weights[:, nodes] += mix.weights[:, first:end]
            first = end
        return weights


class LikeThrows(NamedTuple):
    """Some states that are throws with the same subgame, and their edges."""

    subgame: SubgamePlies
    states: Array
    edges: Array
    node: Array
    """By edge."""
    column: Array
    """By edge, the index of its state."""

    def by_exit(self, by_edge: Array) -> Array:
        """Lays out by exit and state what is given, along the last dimension, for all edges. The rest is 0."""
        laid_out = np.zeros((*by_edge.shape[:-1], self.subgame.exits, len(self.states)), by_edge.dtype)
        laid_out[..., self.node, self.column] = by_edge[..., self.edges]
        return laid_out


class Subgames(NamedTuple):
    """The subgames of one lane, each listed once however many throws have it."""

    distinct: list[SubgamePlies]
    of_leaf: Array
    """By leaf, the number of the subgame of which it is an exit, or NO_SUBGAME."""
    node: Array
    """By leaf, its node in that subgame."""

    @classmethod
    def of(cls, tree: Tree, lane: int) -> Subgames:
        found = cls([], np.full(len(tree.leaves), NO_SUBGAME), np.zeros(len(tree.leaves), np.intp))
        numbers: dict[Hashable, int] = {}
        for subgame in tree.subgames.values():
            stages = subgame.stages(lane)
            node_of_exit = _nodes_of_exits(tree, subgame.leaves)
            number = numbers.setdefault((node_of_exit, *map(_content, stages)), len(numbers))
            if number == len(found.distinct):
                found.distinct.append(SubgamePlies(stages, node_of_exit))
            found.of_leaf[list(subgame.leaves)] = number
            found.node[list(subgame.leaves)] = node_of_exit
        return found

    def throws(self, source: Array, label: Array) -> Iterator[LikeThrows]:
        """Those of these edges that are exits, in one group for each subgame."""
        subgame = self.of_leaf[label]
        exits = (subgame != NO_SUBGAME).nonzero()[0]
        exits = exits[stable_order(subgame[exits])]
        for edges in np.split(exits, run_starts(subgame[exits])[1:]) if exits.size else ():
            states, column = distinct(source[edges])
            yield LikeThrows(self.distinct[subgame[edges[0]]], states, edges, self.node[label[edges]], column)


def _nodes_of_exits(tree: Tree, leaves: Sequence[int]) -> tuple[int, ...]:
    """Exits that do the same share a node, since the engine makes one edge of them."""
    nodes: dict[Hashable, int] = {}
    effects = (
        (leaf.target, tuple(leaf.sets.items()), tuple(leaf.adds.items()), tuple(leaf.tallies.items()))
        for leaf in map(tree.leaves.__getitem__, leaves)
    )
    return tuple(nodes.setdefault(effect, len(nodes)) for effect in effects)


def _content(stage: Stage) -> Hashable:
    return (stage.children, stage.weights.shape, stage.weights.tobytes()) if isinstance(stage, Mix) else stage
