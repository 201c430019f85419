"""Finds the situations: states without their axes, each with a domain on every axis.

Domains are followed axis by axis and never as a product, so a situation stands for every combination of their values:
all the states that play can reach there, and usually more. A branch of the rules is grown, and is an edge, if each axis
has a value that passes its tests. A situation is expanded again whenever one of its domains has grown.

A rule may fail in a combination that play never reaches. Such a branch becomes an option that wins outright. That can
only raise what a state is worth, and if the best play really comes there, following it raises the rule's error.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, ranges, run_lengths, run_starts, stable_order
from markov_skill.engine.model import RULE_FAULTS, Model
from markov_skill.engine.numbering import Numbering
from markov_skill.engine.tree import DEAD_END, TEST, UNSEEN
from markov_skill.mdp.factored.axes import ADD, EMPTY, GUARD, NO_EFFECT, SET, TableAxis, for_distinct_pairs

CHUNK = 4096
FAULT = -(2**30)
"""In place of an ending, for a branch in which a rule fails."""
UNKNOWN, SKIPPED = -1, -2
"""In place of a move: a node not yet looked at, and one that is barred or whose chance another move has taken over."""


class Moves(NamedTuple):
    """Arrays by move: the leaves of one option that have the same guards and do the same, or an unseen node."""

    label: Array
    """One of its leaves, or UNSEEN."""
    option: Array
    kept_bits: Array
    added: Array
    """The target's code is `code & kept_bits + added`, or `~ending`."""
    effects: Array
    """By move and axis."""


class SituationEdges(NamedTuple):
    """Sorted by source, and those of one option stand together."""

    source: Array
    move: Array
    target: Array
    """A situation, `~ending` or FAULT."""


class Situations:
    def __init__(self, model: Model, codes: Sequence[int], axes: Sequence[TableAxis]) -> None:
        self.tree, self.tracer, self.axes, self._progress = model.tree, model.tracer, axes, model.effort.progress
        layout = self.tree.layout
        self._axis_of = {address: number for number, axis in enumerate(axes) for address in axis.addresses}
        self.axis_mask = layout.mask_of(self._axis_of)
        numbers, bits = np.zeros(0, np.intp), np.zeros(0, layout.dtype)
        self.moves = Moves(numbers, numbers, bits, bits, np.zeros((0, len(axes)), np.int32))
        self.chances: list[list[Any]] = []
        """By move, those of its leaves."""
        self.faults: set[int] = set()
        self._guards: dict[int, dict[int, tuple[int, int]]] = {}
        self._move_at, self._move_numbers = np.zeros(0, np.intp), dict[Hashable, int]()
        self.numbering, starts = Numbering(layout.dtype), np.array(codes, layout.dtype)
        first = self.numbering.number(starts & ~self.axis_mask)
        self._waiting = np.arange(self.numbering.count)
        self.domains = np.array(
            [[axis.domain_of(starts[first == each]) for axis in axes] for each in self._waiting], np.int32
        )
        """By situation and axis."""
        self._parts: list[tuple[Array, SituationEdges]] = []
        self.edges_found = self.expanded = self.steps = 0
        """Each time that a situation is expanded, it and its edges count again."""

    @property
    def count(self) -> int:
        return self.numbering.count

    @property
    def is_complete(self) -> bool:
        return not self._waiting.size

    def advance(self) -> None:
        """Expands the first of the situations that wait."""
        self.tree.use_axes(frozenset(self._axis_of), guided=True)
        situations, known = np.sort(self._waiting[:CHUNK]), self.count
        source, move = self._edges_of(situations)
        target = (self.numbering.codes[source] & self.moves.kept_bits[move]) + self.moves.added[move]
        going = (target >= 0).nonzero()[0]
        target[going] = self.numbering.number(target[going])
        edges = SituationEdges(*(column.astype(np.int32) for column in (source, move, target)))
        self._parts.append((situations, edges))
        grown = self._spread(SituationEdges(*(column[going] for column in edges)), known)
        rest = self._waiting[CHUNK:]
        self._waiting = np.concatenate([rest, grown[~np.isin(grown, rest)] if rest.size else grown])
        self.edges_found, self.expanded = self.edges_found + len(move), self.expanded + len(situations)
        self.steps += len(situations) < CHUNK
        self._progress("Finding states", self.count, None)

    def edges(self) -> SituationEdges:
        """Of each situation's last expansion."""
        last = np.zeros(self.count, np.intp)
        for number, (situations, _) in enumerate(self._parts):
            last[situations] = number
        part = np.arange(len(self._parts)).repeat([len(edges.source) for _, edges in self._parts])
        source, move, target = map(np.concatenate, zip(*(edges for _, edges in self._parts), strict=True))
        kept = (last[source] == part).nonzero()[0]
        kept = kept[stable_order(pair_keys(source[kept], target[kept] == FAULT, 2))]  # a fault must split no option
        return SituationEdges(source[kept], move[kept], target[kept])

    # Edges

    def _edges_of(self, situations: Array) -> tuple[Array, Array]:
        """The source and the move of each. Situations that agree on all that is tested go down the tree as one."""
        tree, layout, codes = self.tree, self.tree.layout, self.numbering.codes[situations]
        tested = np.array(tree.tested_fields, layout.dtype) | layout.place_mask
        kinds, kind = distinct(codes & tested[layout.places(codes)])
        row, node, move = self._moves_below(kinds, tree.entry_nodes(kinds))
        counts = np.bincount(row, minlength=len(kinds))
        which = ranges((counts.cumsum() - counts)[kind], counts[kind])
        source = situations.repeat(counts[kind])
        possible = self._possible(source, move[which])
        source, node, move = source[possible], node[which[possible]], move[which[possible]]
        while (unseen := self._unseen(move).nonzero()[0]).size:
            row, new_node, new_move = self._grown(source[unseen], node[unseen])
            counts = np.ones(len(move), np.intp)  # each unseen node gives way to all that is now below it
            counts[unseen] = np.bincount(row, minlength=len(unseen))
            source, node, move = source.repeat(counts), node.repeat(counts), move.repeat(counts)
            new = self._unseen(move)
            node[new], move[new] = new_node, new_move
        return source, move

    def _moves_below(self, codes: Array, node: Array) -> tuple[Array, Array, Array]:
        """For each code and its node, the moves to which it comes: the code's place, the move's node, and the move."""
        row, node = self.tree.follow(codes, np.arange(len(codes)), node)
        move = self._moves_at(node)
        kept = move != SKIPPED
        return row[kept], node[kept], move[kept]

    def _possible(self, source: Array, move: Array) -> Array:
        """Marks the edges whose guards every axis can pass."""
        possible = np.ones(len(source), bool)
        edge, _, images = self._images(source, move)
        possible[edge[images == EMPTY]] = False
        return possible

    def _images(self, source: Array, move: Array) -> tuple[Array, Array, Array]:
        """Wherever an edge has an effect on an axis: the edge, the axis, and the domain to which it leads."""
        axes, count, effects = self.axes, len(self.axes), self.moves.effects.take(move, axis=0).ravel()
        edge, axis = divmod(affected := (effects != NO_EFFECT).nonzero()[0], count)
        images, which = for_distinct_pairs(
            lambda effect, domain: axes[effect % count].image(effect // count, domain),
            pair_keys(effects[affected], axis, count),
            self.domains[source[edge], axis],
        )
        return edge, axis, images[which]

    def _unseen(self, move: Array) -> Array:
        return np.asarray((self.moves.label[move] == UNSEEN) & (self.moves.added[move] != FAULT))

    def _grown(self, source: Array, node: Array) -> tuple[Array, Array, Array]:
        """Runs the rules from each unseen node, on a state that its situation stands for. Gives the moves below."""
        codes, (nodes, which) = self.numbering.codes, distinct(node)
        sample = np.empty(len(nodes), np.intp)
        sample[which] = source
        by_node = nodes, codes[sample], self.moves.effects[self._move_at[nodes]], self.domains[sample]
        for start, code, effects, domains in zip(*(column.tolist() for column in by_node), strict=True):
            on_axes = zip(self.axes, effects, domains, strict=True)
            self._run(start, code | sum(axis.sample(effect, domain) for axis, effect, domain in on_axes))
        self._move_at[nodes] = UNKNOWN
        row, node, move = self._moves_below(codes[source], node)
        possible = self._possible(source[row], move)
        return row[possible], node[possible], move[possible]

    def _run(self, node: int, code: int) -> None:
        try:
            self.tracer.grow(node, code)
        except RULE_FAULTS:
            if not self.axes or self.tree.leaf_numbers[self.tracer.last_node] != UNSEEN:
                raise
            self.faults.add(self.tracer.last_node)

    # Moves

    def _moves_at(self, node: Array) -> Array:
        if (more := len(self.tree.parents) - len(self._move_at)) > 0:
            self._move_at = np.concatenate([self._move_at, np.full(more, UNKNOWN)])
        if (new := distinct(node[self._move_at[node] == UNKNOWN])[0]).size:
            rows: list[tuple[Any, ...]] = []
            self._move_at[new] = [self._new_move(each, rows) for each in new.tolist()]
            if rows:
                columns = zip(self.moves, zip(*rows, strict=True), strict=True)
                self.moves = Moves(*(np.concatenate([old, np.array(more, old.dtype)]) for old, more in columns))
        return self._move_at[node]

    def _new_move(self, node: int, rows: list[tuple[Any, ...]]) -> int:
        label = int(self.tree.leaf_numbers[node])
        if label == DEAD_END:
            return SKIPPED
        if label == UNSEEN:
            guards = self._guards_above(node) if self.axes else {}
            effects = self._effects(guards)
            rows.append((UNSEEN, ~node, 0, FAULT if node in self.faults else -1, effects))
            self.chances.append([1])
            return len(self.chances) - 1
        leaf = self.tree.leaves[label]
        effects = self._effects(leaf.guards, leaf.sets, leaf.adds)
        kept_bits, added = leaf.arithmetic(self.tree.layout, self.tree.layout.all_fields & ~self.axis_mask)
        key = leaf.chosen_at, kept_bits, added, tuple(effects), tuple(leaf.guards.items()), *leaf.tallies.items()
        if (number := self._move_numbers.setdefault(key, len(self.chances))) < len(self.chances):
            self.chances[number].append(leaf.chance)
            return SKIPPED
        rows.append((label, leaf.option, kept_bits, added, effects))
        self.chances.append([leaf.chance])
        return number

    def _effects(self, *guards_sets_adds: Mapping[int, Any]) -> list[int]:
        """By axis."""
        parts: dict[int, list[tuple[int, int, Any]]] = {}
        for kind, by_address in zip((GUARD, SET, ADD), guards_sets_adds, strict=False):
            for address, value in by_address.items():
                if address in self._axis_of:
                    parts.setdefault(self._axis_of[address], []).append((kind, address, value))
        effects = [NO_EFFECT] * len(self.axes)
        for number, own in parts.items():
            effects[number] = self.axes[number].effect(*own)
        return effects

    def _guards_above(self, node: int) -> dict[int, tuple[int, int]]:
        """Those on the axes."""
        tree, route = self.tree, []
        while node not in self._guards and tree.parents[node] >= 0:
            route.append(node)
            node = tree.parents[node]
        guards = self._guards.get(node, {})
        for child in reversed(route):
            question = tree.questions[node]
            if question and question[0] == TEST and question[1] in self._axis_of:
                _, address, cut = question
                low, high = guards.get(address, tree.layout.ranges[address])
                guards = guards | {address: (cut, high) if child > tree.children[node] else (low, cut - 1)}
            self._guards[node := child] = guards
        return guards

    # Domains

    def _spread(self, edges: SituationEdges, known: int) -> Array:
        """Adds to each target's domains what its edges bring. Gives the situations that are new, or have grown."""
        if self.count > len(self.domains):
            self.domains = np.concatenate([self.domains, np.full((self.count, len(self.axes)), EMPTY, np.int32)])
        grown = [np.arange(known, self.count)]
        by_axis = self.domains.take(edges.source, axis=0).T
        edge, affected, images = self._images(edges.source, edges.move)
        by_axis[affected, edge] = images
        for axis, domains, brought in zip(self.axes, self.domains.T, by_axis, strict=True):
            differs = (brought != domains[edges.target]).nonzero()[0]
            if not differs.size:
                continue
            keys = distinct(pair_keys(edges.target[differs], brought[differs], len(axis.domains)))[0]
            target, brought = divmod(keys, len(axis.domains))
            starts, listed = run_starts(target), brought.tolist()
            target, after = target[starts], brought[starts]
            before = domains[target]
            lengths = run_lengths(starts, len(listed))
            several = ((lengths > 1) | (before != EMPTY)).nonzero()[0]
            own = zip(before[several].tolist(), starts[several].tolist(), lengths[several].tolist(), strict=True)
            after[several] = [axis.union(old, *listed[first : first + count]) for old, first, count in own]
            domains[target] = after
            grown.append(target[after != before])
        return distinct(np.concatenate(grown))[0]
