"""The situations and their edges, once all are found, in the form and the order in which they are solved.

A backup tells apart all that any of its options does. So where options work on different axes, as when the party picks
who goes next, each group of them gets a *part*: a situation of its own, whose table is merged before the best is taken.
"""

from __future__ import annotations

from functools import cached_property
from math import log
from typing import Any

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, distinct, pair_keys, run_lengths, run_starts, stable_order
from markov_skill.chain import ByLane
from markov_skill.engine.labels import labels_of
from markov_skill.engine.path import RANDOM
from markov_skill.engine.tree import Tree
from markov_skill.mdp.factored.merging import classes_of, hashed, scrambled
from markov_skill.mdp.factored.situations import FAULT, SituationEdges, Situations
from markov_skill.solver.order import order_of

WORTH_PARTING = log(1000)
"""How much larger the domains that a situation's options work on must be, together, than those of a usual option.
That is for each axis that a usual option works on."""


class Graph:
    """The *rows* are the situations, the parts, and then a win and any other ending. The last move leads to a part."""

    def __init__(self, situations: Situations) -> None:
        self.situations, self.axes, self.tree = situations, situations.axes, situations.tree
        tree, moves = situations.tree, situations.moves
        self.labels = labels_of(tree, tree.layout.all_fields & ~situations.axis_mask)
        label = np.append(moves.label, -1)
        # By move:
        self.effects = np.concatenate([moves.effects, np.zeros((1, len(self.axes)), np.int32)])
        self.choices = np.append(moves.option, 0)
        self.tallies = np.where(label[:, None] >= 0, self.labels.tallies[label.clip(0)], 0)
        edges, self.option, origin = self._with_parts(situations.edges())
        self.count = len(origin)
        self.move, self.target = edges.move, self._rows(edges.target)
        self.leaving = EdgesBySource(edges.source, self.count)
        self.domains, self._places = situations.domains[origin], tree.layout.places(situations.numbering.codes)[origin]
        self._is_part = np.arange(self.count) >= situations.count
        paused = np.array([entry != place.root for entry, place in zip(tree.entries, tree.places, strict=True)])
        self.is_inner = np.append(self._is_part | paused[self._places], [False, False])
        """By row, whether it lies within a step. Just one row leads to such a one."""
        self.size = 4 * (situations.edges_found + len(self.move))
        """About how many numbers it and its situations hold."""
        self.longest_option = _longest_option(tree)
        self.levels = self._levels(edges, self.labels.acyclic[label.clip(0)] & (label >= 0))
        """The last first: each one's rows, those that are most alike together, and whether it has a cycle."""
        self.has_cycles = any(cyclic for _, cyclic in self.levels)
        self._phases = phases_of(tree) if self.has_cycles else None

    @cached_property
    def most_states(self) -> float:
        """How many states the situations stand for. Play may not reach them all."""
        count = self.situations.count
        states = np.ones(count)
        for axis, domains in zip(self.axes, self.domains[:count].T, strict=True):
            states *= np.array([len(values) for values in axis.domains])[domains]
        return float(states.sum())

    def chances_in(self, lane: int) -> list[list[Any]]:
        """By move, the chances of its leaves."""
        by_move = (*self.situations.chances, [1])
        return [[chance[lane] if isinstance(chance, ByLane) else chance for chance in own] for own in by_move]

    def likeness(self, hashes: Array) -> Array:
        """By move and axis, a hash of the move's own hash and of its effects on the other axes."""
        axes = len(self.axes)
        effects = scrambled(self.effects.astype(np.int64) * axes + np.arange(axes) + 1)
        return np.asarray((hashes + effects.sum(axis=1, dtype=np.uint64))[:, None] - effects)

    def phases(self, rows: Array) -> list[Array]:
        """These rows in groups, each of which leads mostly to those before it."""
        assert self._phases is not None
        phase = 2 * self._phases[self._places[rows]] + self._is_part[rows]
        order = stable_order(phase)
        return np.split(rows[order], run_starts(phase[order])[1:])[::-1]

    def rows_of(self, codes: Array) -> Array:
        """Of states, and of each `~ending`."""
        target, going = np.empty(len(codes), np.intp), codes >= 0
        target[going] = self.situations.numbering.known(codes[going] & ~self.situations.axis_mask)
        target[~going] = codes[~going]
        return self._rows(target)

    def holds(self, code: int) -> bool:
        """Whether some situation stands for this state."""
        (found,) = (self.situations.numbering.codes == code & ~self.situations.axis_mask).nonzero()
        codes = np.array([code], self.tree.layout.dtype)
        return bool(found.size) and all(
            axis.values_of(codes)[0] in axis.domains[domain]
            for axis, domain in zip(self.axes, self.domains[found[0]], strict=True)
        )

    def _rows(self, target: Array) -> Array:
        rows, ending = target.astype(np.intp), (target < 0).nonzero()[0]
        won = np.zeros(len(self.tree.endings) + 1, bool)
        won[[*self.tree.endings_named("win"), -1]] = True
        rows[ending] = self.count + 1 - won[np.where(target[ending] == FAULT, -1, ~target[ending])]
        return rows

    def _with_parts(self, edges: SituationEdges) -> tuple[SituationEdges, Array, Array]:
        """The edges; by edge, a number for its option; and by row, the situation that it is or is a part of."""
        count, options = self.situations.count, run_starts(edges.source, self.choices[edges.move])
        option = np.arange(len(options), dtype=np.int32).repeat(run_lengths(options, len(edges.move)))
        self._kinds = np.zeros(count, np.intp)
        """By row, the same for parts that work on the same axes."""
        if len(self.axes) < 2:
            return edges, option, np.arange(count)
        source = edges.source[options]
        used = np.logical_or.reduceat((self.effects != 0)[edges.move], options)
        parted = self._pays_to_part(source, used).nonzero()[0]
        kind = classes_of(hashed(*used[parted].T))[0]
        parts, part = distinct(pair_keys(source[parted], kind, len(options)))
        whole, kinds = divmod(parts, len(options))
        self._kinds, source[parted] = np.append(self._kinds, kinds + 1), count + part
        numbers = np.arange(len(parts))
        edges = SituationEdges(
            np.append(source[option], whole),
            np.append(edges.move, np.full(len(parts), len(self.effects) - 1)),
            np.append(edges.target, count + numbers),
        )
        order, option = stable_order(edges.source), np.append(option, len(options) + numbers)
        return SituationEdges(*(column[order] for column in edges)), option[order], np.append(np.arange(count), whole)

    def _pays_to_part(self, source: Array, used: Array) -> Array:
        """By option, given its situation and, by axis, whether it works on it."""
        domains, starts = self.situations.domains, run_starts(source)
        sizes = [np.array([*map(len, axis.domains)])[domains[source[starts], n]] for n, axis in enumerate(self.axes)]
        logs, counts = np.log(sizes).T, run_lengths(starts, len(source))
        share = np.add.reduceat(used, starts, dtype=float) / counts[:, None]
        excess = ((np.ceil(share) - share) * logs).sum(axis=1)
        return np.asarray(excess > WORTH_PARTING * np.maximum(share.sum(axis=1), 1)).repeat(counts)

    def _levels(self, edges: SituationEdges, final: Array) -> list[tuple[Array, bool]]:
        going = edges.target >= 0
        source, target = edges.source[going], edges.target[going]
        component, level = order_of(self.count, source, target, final[edges.move[going]])
        cyclic = set(distinct(level[source[component[source] == component[target]]])[0].tolist())
        order = np.lexsort([self._places, *self.domains.T, self._kinds, -level])
        levels = np.split(order, run_starts(level[order])[1:])
        return [(rows, level[rows[0]] in cyclic) for rows in levels]


def phases_of(tree: Tree) -> Array:
    """By place, a number that rises along every leaf, except those that close a cycle of places."""
    onward: list[dict[int, None]] = [{} for _ in tree.places]
    for leaf in tree.leaves:
        if leaf.target >= 0:
            onward[leaf.place][leaf.target] = None
    height: dict[int, int] = {}
    for first in range(len(tree.places)):
        path = [] if first in height else [(first, iter(onward[first]))]
        while path:
            place, targets = path[-1]
            height[place] = 0
            if (target := next((each for each in targets if each not in height), None)) is None:
                height[place] = 1 + max((height[each] for each in onward[place]), default=0)
                path.pop()
            else:
                path.append((target, iter(onward[target])))
    highest = max(height.values())
    return np.array([highest - height[place] for place in range(len(tree.places))])


def _longest_option(tree: Tree) -> int:
    """The most leaves that one option of one state can have."""
    leaves = [0] * len(tree.parents)
    for node in reversed(range(len(leaves))):
        if (parent := tree.parents[node]) >= 0 and (question := tree.questions[parent]):
            own = leaves[node] or 1
            leaves[parent] = leaves[parent] + own if question[0] in RANDOM else max(leaves[parent], own)
    return max(1, *leaves)
