"""The abstract states and their edges, once all are found, in the form and the order in which they are solved.

A backup tells apart all the values that any of its options does. Where options work on different axes, as when the
party picks who goes next, their classes would multiply. So the options that work on the same axes become an *option
group*: a vertex of its own, whose table is merged before the best of the groups is taken.
"""

from __future__ import annotations

from functools import cached_property
from math import log
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, distinct, pair_keys, run_lengths, run_starts, stable_order
from markov_skill.chain import ByLane
from markov_skill.engine.labels import labels_of
from markov_skill.engine.path import RANDOM
from markov_skill.engine.tree import Join, Tree
from markov_skill.limits import Effort
from markov_skill.mdp.factored.abstraction import FAULT, AbstractEdges, Abstraction
from markov_skill.mdp.factored.hashing import classes_of, hashed, scrambled
from markov_skill.mdp.factored.subgames import NO_SUBGAME, Subgames
from markov_skill.mdp.phases import phases_of
from markov_skill.rules import WIN
from markov_skill.solver.order import order_of


class Level(NamedTuple):
    """Vertices that lead only to later levels, and to one another if it has a cycle. Like ones stand together."""

    vertices: Array
    has_cycle: bool


class Grouping(NamedTuple):
    """The graph with its option groups. An abstract state's edge to one of them is certain and changes nothing."""

    edges: AbstractEdges
    option: Array
    """By edge, a number that the edges of one option share."""
    owner: Array
    """By vertex, the abstract state that it is or belongs to."""
    axis_set: Array
    """By vertex, 0 for an abstract state, and the same number for groups that work on the same axes."""


class Graph:
    """Its vertices are the abstract states, then the option groups, and then two sinks: a win, and any other ending.

    Its transitions are the abstraction's, and one more for the edges that lead to option groups.
    """

    def __init__(self, abstraction: Abstraction) -> None:
        self.abstraction = abstraction
        self.axes = abstraction.axes
        self.tree = tree = abstraction.tree
        self.labels = labels_of(tree, tree.layout.all_fields & ~abstraction.axis_mask)

        # By transition:
        transitions = abstraction.transitions
        label = np.append(transitions.label, -1)
        is_leaf = label >= 0
        self.effects = np.concatenate([transitions.effects, np.zeros((1, len(self.axes)), np.int32)])
        self._label = label
        fork = np.full(len(tree.leaves) + 1, -1)  # by leaf, the node of the subgame that it is an exit of
        for node, subgame in tree.subgames.items():
            fork[list(subgame.leaves)] = node
        self.option_key = np.where(fork[label] < 0, np.append(transitions.option, 0), ~fork[label])
        """The same for the transitions of one option. The exits of each subgame count as an option by themselves."""
        self.tallies = np.where(is_leaf[:, None], self.labels.tallies[label.clip(0)], 0)
        acyclic = is_leaf & self.labels.acyclic[label.clip(0)]

        # By edge:
        edges, self.option, owner, axis_set = self._grouped(abstraction.edges())
        self.count = len(owner)
        """The number of vertices, without the sinks."""
        self.transition = edges.transition
        self.target = self._with_sinks(edges.target)
        self.leaving = EdgesBySource(edges.source, self.count)

        # By vertex:
        self.domains = abstraction.domains[owner]
        self._places = tree.layout.places(abstraction.numbering.codes)[owner]
        self._is_group = axis_set > 0

        self.size = 4 * (abstraction.edges_found + len(self.transition))
        """About how many numbers the graph and the abstraction hold."""
        self._subgames: dict[int, Subgames] = {}
        self.longest_option = _longest_option(tree)
        self.levels = self._levels(edges, acyclic, axis_set)
        """From the last to the first."""
        self.has_cycles = any(level.has_cycle for level in self.levels)

    @cached_property
    def most_states(self) -> float:
        """How many states the abstract states stand for. Play may not reach them all."""
        return float(self._domain_sizes(np.arange(self.abstraction.count)).prod(axis=1).sum())

    @cached_property
    def last_reader(self) -> Array:
        """By vertex and sink, the index of the level after which its table may be freed; past all levels, if never.

        A table need not be kept if its vertex lies within a step, or only begins a throw, and not on a cycle. Its
        values can then be worked out again from those that are kept, in a few backups.
        """
        level = np.zeros(self.count, np.intp)
        for number, (vertices, _) in enumerate(self.levels):
            level[vertices] = number
        last = np.zeros(self.count + 2, np.intp)
        np.maximum.at(last, self.target, level.repeat(self.leaving.counts))
        has_cycle = np.array([each.has_cycle for each in self.levels])
        is_inner = (self._is_group | _places_within_steps(self.tree)[self._places]) & ~has_cycle[level]
        is_inner &= last[: self.count] > level
        return np.where(np.append(is_inner, [False, False]), last, len(self.levels))

    def chances_in(self, lane: int) -> list[list[Any]]:
        """By transition, the chances of its leaves."""
        by_transition = (*self.abstraction.chances, [1])
        return [[chance[lane] if isinstance(chance, ByLane) else chance for chance in own] for own in by_transition]

    def subgames_in(self, lane: int) -> Subgames:
        if lane not in self._subgames:
            self._subgames = {lane: Subgames.of(self.tree, lane)}
        return self._subgames[lane]

    def exits_in(self, lane: int) -> tuple[Array, Array]:
        """By transition, the subgame of which it is an exit, or NO_SUBGAME; and its node there."""
        subgames = self.subgames_in(lane)
        return np.append(subgames.of_leaf, NO_SUBGAME)[self._label], np.append(subgames.node, 0)[self._label]

    def signatures(self, hashes: Array) -> Array:
        """By transition and axis, a hash of the transition's own hash and of its effects on the other axes."""
        axes = len(self.axes)
        effects = scrambled(self.effects.astype(np.int64) * axes + np.arange(axes) + 1)
        return np.asarray((hashes + effects.sum(axis=1, dtype=np.uint64))[:, None] - effects)

    def sweep_order(self, vertices: Array) -> list[Array]:
        """The vertices of a level with a cycle in blocks, each of which leads mostly to those before it."""
        phase = 2 * self._phases[self._places[vertices]] + self._is_group[vertices]
        order = stable_order(phase)
        return np.split(vertices[order], run_starts(phase[order])[1:])[::-1]

    def vertices_of(self, codes: Array) -> Array:
        """The vertex of each state or `~ending`."""
        is_state = codes >= 0
        target = np.empty(len(codes), np.intp)
        target[is_state] = self.abstraction.numbering.known(codes[is_state] & ~self.abstraction.axis_mask)
        target[~is_state] = codes[~is_state]
        return self._with_sinks(target)

    def holds(self, codes: Array) -> bool:
        """Whether for each of these states there is an abstract state that stands for it."""
        if not np.isin(codes & ~self.abstraction.axis_mask, self.abstraction.numbering.codes).all():
            return False
        domains = self.domains[self.vertices_of(codes)].T.tolist()
        return all(
            value in axis.domains[domain]
            for axis, own in zip(self.axes, domains, strict=True)
            for value, domain in set(zip(axis.values_of(codes).tolist(), own, strict=True))
        )

    @cached_property
    def _phases(self) -> Array:
        return phases_of(self.tree)

    def _with_sinks(self, target: Array) -> Array:
        """These targets, with a sink in place of each `~ending`. A fault counts as a win."""
        wins = [FAULT, *(~number for number in self.tree.endings_named(WIN.name))]
        vertices = target.astype(np.intp)
        endings = (target < 0).nonzero()[0]
        vertices[endings] = np.where(np.isin(target[endings], wins), self.count, self.count + 1)
        return vertices

    def _domain_sizes(self, abstract_states: Array) -> Array:
        """By abstract state and axis."""
        sizes = np.ones((len(abstract_states), len(self.axes)))
        for number, axis in enumerate(self.axes):
            by_domain = np.array([len(values) for values in axis.domains])
            sizes[:, number] = by_domain[self.abstraction.domains[abstract_states, number]]
        return sizes

    def _grouped(self, edges: AbstractEdges) -> Grouping:
        count = self.abstraction.count
        option_starts = run_starts(edges.source, self.option_key[edges.transition])
        options = len(option_starts)
        option = np.arange(options, dtype=np.int32).repeat(run_lengths(option_starts, len(edges.source)))
        if len(self.axes) < 2:
            return Grouping(edges, option, np.arange(count), np.zeros(count, np.intp))

        # By option:
        source = edges.source[option_starts]
        works_on = np.logical_or.reduceat((self.effects != 0)[edges.transition], option_starts)
        grouped = self._pays_to_group(source, works_on).nonzero()[0]
        axis_set_of_option = classes_of(hashed(*works_on[grouped].T))[0]
        keys, group_of_option = distinct(pair_keys(source[grouped], axis_set_of_option, options))
        source[grouped] = count + group_of_option

        # By group:
        owner, axis_set = divmod(keys, options)
        numbers = np.arange(len(keys))
        to_group = np.full(len(keys), len(self.effects) - 1)

        all_sources = np.append(source[option], owner)
        order = stable_order(all_sources)
        all_edges = AbstractEdges(
            all_sources[order],
            np.append(edges.transition, to_group)[order],
            np.append(edges.target, count + numbers)[order],
        )
        return Grouping(
            all_edges,
            np.append(option, options + numbers)[order],
            np.append(np.arange(count), owner),
            np.append(np.zeros(count, np.intp), axis_set + 1),
        )

    def _pays_to_group(self, source: Array, works_on: Array) -> Array:
        """By option, whether to put it in a group, given its abstract state and whether it works on each axis.

        It pays where the domains that the state's options work on are, all together, much larger than those that an
        average option works on.
        """
        starts = run_starts(source)
        options = run_lengths(starts, len(source))
        share = np.add.reduceat(works_on, starts, dtype=float) / options[:, None]
        log_sizes = np.log(self._domain_sizes(source[starts]))
        log_excess = ((np.ceil(share) - share) * log_sizes).sum(axis=1)
        axes_of_an_option = np.maximum(share.sum(axis=1), 1)
        return np.asarray(log_excess > log(Effort.heuristics.least_grouping_gain) * axes_of_an_option).repeat(options)

    def _levels(self, edges: AbstractEdges, acyclic: Array, axis_set: Array) -> list[Level]:
        inner = edges.target >= 0
        source = edges.source[inner]
        target = edges.target[inner]
        component, level = order_of(self.count, source, target, acyclic[edges.transition[inner]])
        on_cycles = source[component[source] == component[target]]
        cyclic_levels = set(distinct(level[on_cycles])[0].tolist())
        order = np.lexsort([self._places, *self.domains.T, axis_set, -level])
        by_level = np.split(order, run_starts(level[order])[1:])
        return [Level(vertices, level[vertices[0]] in cyclic_levels) for vertices in by_level]


def _places_within_steps(tree: Tree) -> Array:
    """Marks the choices after a roll, the throws, and the starts of the steps that lead to nothing but throws."""
    is_join = np.array([isinstance(tree.mid_step.get(place.number), Join) for place in tree.places])
    is_throw = np.isin(np.arange(len(tree.places)), list(tree.mid_step)) & ~is_join
    leads_elsewhere = is_join.copy()
    leads_elsewhere[[leaf.place for leaf in tree.leaves if leaf.target < 0 or not is_throw[leaf.target]]] = True
    is_pause = np.array(tree.entries) != [place.root for place in tree.places]
    return np.asarray(is_pause | is_throw | ~leads_elsewhere)


def _longest_option(tree: Tree) -> int:
    """The most leaves that one option of one state can have."""
    leaves_below = [0] * len(tree.parents)
    for node in reversed(range(len(leaves_below))):
        parent = tree.parents[node]
        question = tree.questions[parent] if parent >= 0 else None
        if question and question[0] in RANDOM:
            leaves_below[parent] += leaves_below[node] or 1
        elif question:
            leaves_below[parent] = max(leaves_below[parent], leaves_below[node] or 1)
    return max(1, *leaves_below)
