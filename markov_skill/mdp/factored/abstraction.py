"""Finds the abstract states: states without their axes, each with a domain on every axis.

This is a reachability analysis with one set of values for each axis, never their product. So an abstract state stands
for every combination of its domains' values: all the states that play can reach there, and usually more. A branch of
the rules is run, and is an edge, if each axis has a value that passes its guards. An abstract state is expanded again
whenever one of its domains has grown.

A rule may fail in a combination that play never reaches. Such a *fault* becomes an option that wins outright. That can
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
from markov_skill.mdp.budget import WORK_A_RUN, Budget
from markov_skill.mdp.factored.axes import ADD, EMPTY, GUARD, NO_EFFECT, SET, TableAxis, for_distinct_pairs

CHUNK = 4096
"""Abstract states that are expanded together."""
FAULT = -(2**30)
"""In place of an ending, for a branch in which a rule fails."""
UNKNOWN = -1
"""In place of a transition, for a node of the tree that has not been looked at."""
SKIPPED = -2
"""In place of a transition, for an option that is not allowed, or a leaf whose chance was added to an earlier one's."""


class Transitions(NamedTuple):
    """Arrays by transition: the leaves of one option that have the same guards and writes, or else an unseen node."""

    label: Array
    """One of its leaves, or UNSEEN."""
    option: Array
    kept_bits: Array
    added: Array
    """The target's code is `code & kept_bits + added`, or `~ending`."""
    effects: Array
    """By transition and axis."""


class AbstractEdges(NamedTuple):
    """Sorted by source, and those of one option stand together."""

    source: Array
    transition: Array
    target: Array
    """An abstract state, `~ending` or FAULT."""

    def at(self, which: Array) -> AbstractEdges:
        return AbstractEdges(self.source[which], self.transition[which], self.target[which])


class Abstraction:
    """A search that `advance` takes on until it `is_complete`."""

    def __init__(self, model: Model, codes: Sequence[int], axes: Sequence[TableAxis], budget: Budget) -> None:
        self._budget = budget
        self.tree = model.tree
        self.tracer = model.tracer
        self.axes = axes
        self._progress = model.effort.progress
        layout = self.tree.layout
        self._axis_of_address = {address: number for number, axis in enumerate(axes) for address in axis.addresses}
        self.axis_mask = layout.mask_of(self._axis_of_address)

        no_numbers = np.zeros(0, np.intp)
        no_codes = np.zeros(0, layout.dtype)
        self.transitions = Transitions(no_numbers, no_numbers, no_codes, no_codes, np.zeros((0, len(axes)), np.int32))
        self.chances: list[list[Any]] = []
        """By transition, the chances of its leaves."""
        self.faults: set[int] = set()
        """The nodes at which a rule fails."""
        self._transition_of_node = no_numbers
        self._transition_numbers: dict[Hashable, int] = {}
        self._guards_of_node: dict[int, dict[int, tuple[int, int]]] = {}

        self.numbering = Numbering(layout.dtype)
        starts = np.array(codes, layout.dtype)
        start_numbers = self.numbering.number(starts & ~self.axis_mask)
        self._waiting = np.arange(self.count)
        self.domains = np.array(
            [[axis.domain_of(starts[start_numbers == number]) for axis in axes] for number in self._waiting], np.int32
        )
        """By abstract state and axis."""
        self._expansions: list[tuple[Array, AbstractEdges]] = []
        self.edges_found = 0
        self.expanded = 0
        """Each time that an abstract state is expanded, it counts again, and so do its edges."""
        self.steps = 0

    @property
    def count(self) -> int:
        return self.numbering.count

    @property
    def is_complete(self) -> bool:
        return not self._waiting.size

    def advance(self) -> None:
        """Expands the first of the abstract states that wait."""
        self.tree.use_axes(frozenset(self._axis_of_address), guided=True)
        expanding = np.sort(self._waiting[:CHUNK])
        known = self.count
        source, transition = self._edges_of(expanding)
        target = self.numbering.codes[source] & self.transitions.kept_bits[transition]
        target += self.transitions.added[transition]
        to_states = (target >= 0).nonzero()[0]
        target[to_states] = self.numbering.number(target[to_states])
        edges = AbstractEdges(source.astype(np.int32), transition.astype(np.int32), target.astype(np.int32))
        self._expansions.append((expanding, edges))

        grown = self._spread_domains(edges.at(to_states), known)
        still_waiting = self._waiting[CHUNK:]
        if still_waiting.size:
            grown = grown[~np.isin(grown, still_waiting)]
        self._waiting = np.concatenate([still_waiting, grown])
        self.edges_found += len(source)
        self.expanded += len(expanding)
        self.steps += len(expanding) < CHUNK
        self._progress("Listing what can happen", self.count, None)

    def edges(self) -> AbstractEdges:
        """The edges that each abstract state had when it was last expanded."""
        last_expansion = np.zeros(self.count, np.intp)
        for number, (expanded, _) in enumerate(self._expansions):
            last_expansion[expanded] = number
        parts = [edges for _, edges in self._expansions]
        expansion = np.arange(len(parts)).repeat([len(part.source) for part in parts])
        edges = AbstractEdges(*map(np.concatenate, zip(*parts, strict=True)))
        edges = edges.at(last_expansion[edges.source] == expansion)
        return edges.at(stable_order(pair_keys(edges.source, edges.target == FAULT, 2)))  # a fault must split no option

    # Edges

    def _edges_of(self, abstract_states: Array) -> tuple[Array, Array]:
        """Each edge's source and transition. States with one signature go down the tree as one, as in `successors`."""
        layout = self.tree.layout
        codes = self.numbering.codes[abstract_states]
        tested = np.array(self.tree.tested_fields, layout.dtype) | layout.place_mask
        signatures, signature = distinct(codes & tested[layout.places(codes)])
        owner, node, transition = self._transitions_below(signatures, self.tree.entry_nodes(signatures))
        counts = np.bincount(owner, minlength=len(signatures))
        source = abstract_states.repeat(counts[signature])
        which = ranges((counts.cumsum() - counts)[signature], counts[signature])
        possible = self._possible(source, transition[which])
        which = which[possible]
        return self._without_unseen(source[possible], node[which], transition[which])

    def _without_unseen(self, source: Array, node: Array, transition: Array) -> tuple[Array, Array]:
        """Grows the tree, until each edge to an unseen node has given way to all that lie below it."""
        while True:
            is_unseen = (self.transitions.label[transition] == UNSEEN) & (self.transitions.added[transition] != FAULT)
            unseen = is_unseen.nonzero()[0]
            if not unseen.size:
                return source, transition
            owner, new_nodes, new_transitions = self._grown(source[unseen], node[unseen])
            counts = np.ones(len(source), np.intp)
            counts[unseen] = np.bincount(owner, minlength=len(unseen))
            source = source.repeat(counts)
            node = node.repeat(counts)
            transition = transition.repeat(counts)
            is_new = is_unseen.repeat(counts)
            node[is_new] = new_nodes
            transition[is_new] = new_transitions

    def _transitions_below(self, codes: Array, nodes: Array) -> tuple[Array, Array, Array]:
        """Takes each code down from its node. For each transition reached: the code's index, its node, and itself."""
        owner, node = self.tree.follow(codes, np.arange(len(codes)), nodes)
        transition = self._transitions_at(node)
        kept = transition != SKIPPED
        return owner[kept], node[kept], transition[kept]

    def _possible(self, source: Array, transition: Array) -> Array:
        """Marks the edges whose guards every axis can pass."""
        possible = np.ones(len(source), bool)
        edge, _, images = self._images(source, transition)
        possible[edge[images == EMPTY]] = False
        return possible

    def _images(self, source: Array, transition: Array) -> tuple[Array, Array, Array]:
        """Wherever an edge has an effect on an axis: the edge, the axis, and the domain to which it leads."""
        axes = self.axes
        effects = self.transitions.effects.take(transition, axis=0).ravel()
        affected = (effects != NO_EFFECT).nonzero()[0]
        edge, axis = divmod(affected, len(axes))

        def image(effect_and_axis: int, domain: int) -> int:
            effect, number = divmod(effect_and_axis, len(axes))
            return axes[number].image(effect, domain)

        effect_keys = pair_keys(effects[affected], axis, len(axes))
        images, which = for_distinct_pairs(image, effect_keys, self.domains[source[edge], axis])
        return edge, axis, images[which]

    def _grown(self, source: Array, node: Array) -> tuple[Array, Array, Array]:
        """Runs the rules from each unseen node, on a state that its source stands for. Gives the transitions below."""
        codes = self.numbering.codes
        nodes, which = distinct(node)
        sample = np.empty(len(nodes), np.intp)
        sample[which] = source
        effects = self.transitions.effects[self._transition_of_node[nodes]]
        by_node = nodes.tolist(), codes[sample].tolist(), effects.tolist(), self.domains[sample].tolist()
        for start, code, own_effects, domains in zip(*by_node, strict=True):
            by_axis = zip(self.axes, own_effects, domains, strict=True)
            self._run_rules(start, code | sum(axis.sample(effect, domain) for axis, effect, domain in by_axis))
        self._transition_of_node[nodes] = UNKNOWN
        owner, node, transition = self._transitions_below(codes[source], node)
        possible = self._possible(source[owner], transition)
        return owner[possible], node[possible], transition[possible]

    def _run_rules(self, node: int, code: int) -> None:
        runs_before = self.tree.runs
        try:
            self.tracer.grow(node, code)
        except RULE_FAULTS:
            if not self.axes or self.tree.leaf_numbers[self.tracer.last_node] != UNSEEN:
                raise
            self.faults.add(self.tracer.last_node)
        self._budget.spend(WORK_A_RUN * (self.tree.runs - runs_before))

    # Transitions

    def _transitions_at(self, nodes: Array) -> Array:
        new_in_tree = len(self.tree.parents) - len(self._transition_of_node)
        if new_in_tree:
            self._transition_of_node = np.concatenate([self._transition_of_node, np.full(new_in_tree, UNKNOWN)])
        unknown = distinct(nodes[self._transition_of_node[nodes] == UNKNOWN])[0]
        added: list[tuple[Any, ...]] = []
        self._transition_of_node[unknown] = [self._transition_for(node, added) for node in unknown.tolist()]
        if added:
            columns = zip(self.transitions, zip(*added, strict=True), strict=True)
            self.transitions = Transitions(*(np.concatenate([old, np.array(new, old.dtype)]) for old, new in columns))
        return self._transition_of_node[nodes]

    def _transition_for(self, node: int, added: list[tuple[Any, ...]]) -> int:
        """The number of the node's transition, or SKIPPED. The fields of a new one are appended to `added`."""
        label = int(self.tree.leaf_numbers[node])
        if label == DEAD_END:
            return SKIPPED
        if label == UNSEEN:
            effects = self._effects(self._guards_above(node) if self.axes else {})
            added.append((UNSEEN, ~node, 0, FAULT if node in self.faults else -1, effects))
            self.chances.append([1])
            return len(self.chances) - 1
        leaf = self.tree.leaves[label]
        effects = self._effects(leaf.guards, leaf.sets, leaf.adds)
        kept_bits, amount = leaf.arithmetic(self.tree.layout, self.tree.layout.all_fields & ~self.axis_mask)
        key = leaf.chosen_at, kept_bits, amount, tuple(effects), tuple(leaf.guards.items()), *leaf.tallies.items()
        number = self._transition_numbers.setdefault(key, len(self.chances))
        if number < len(self.chances):
            self.chances[number].append(leaf.chance)
            return SKIPPED
        added.append((label, leaf.option, kept_bits, amount, effects))
        self.chances.append([leaf.chance])
        return number

    def _effects(self, *guards_sets_adds: Mapping[int, Any]) -> list[int]:
        """By axis, the number of the effect that a leaf with these guards and writes has there."""
        parts: dict[int, list[tuple[int, int, Any]]] = {}
        for kind, by_address in zip((GUARD, SET, ADD), guards_sets_adds, strict=False):
            for address, value in by_address.items():
                if address in self._axis_of_address:
                    parts.setdefault(self._axis_of_address[address], []).append((kind, address, value))
        effects = [NO_EFFECT] * len(self.axes)
        for number, own_parts in parts.items():
            effects[number] = self.axes[number].effect(*own_parts)
        return effects

    def _guards_above(self, node: int) -> dict[int, tuple[int, int]]:
        """The least and the most that each variable on an axis may be, for a state to come to this node."""
        tree = self.tree
        route = []
        while node not in self._guards_of_node and tree.parents[node] >= 0:
            route.append(node)
            node = tree.parents[node]
        guards = self._guards_of_node.get(node, {})
        for child in reversed(route):
            question = tree.questions[node]
            if question and question[0] == TEST and question[1] in self._axis_of_address:
                _, address, cut = question
                low, high = guards.get(address, tree.layout.ranges[address])
                guards = guards | {address: (cut, high) if child > tree.children[node] else (low, cut - 1)}
            self._guards_of_node[child] = guards
            node = child
        return guards

    # Domains

    def _spread_domains(self, edges: AbstractEdges, known: int) -> Array:
        """Adds to each target's domains what its edges bring. Gives the abstract states that are new or have grown."""
        if self.count > len(self.domains):
            self.domains = np.concatenate([self.domains, np.full((self.count, len(self.axes)), EMPTY, np.int32)])
        brought = self.domains.take(edges.source, axis=0)
        edge, axis_number, images = self._images(edges.source, edges.transition)
        brought[edge, axis_number] = images
        grown = [np.arange(known, self.count)]
        for axis, domains, own_brought in zip(self.axes, self.domains.T, brought.T, strict=True):
            differs = (own_brought != domains[edges.target]).nonzero()[0]
            if differs.size:
                grown.append(_unite(axis, domains, edges.target[differs], own_brought[differs]))
        return distinct(np.concatenate(grown))[0]


def _unite(axis: TableAxis, domains: Array, targets: Array, brought: Array) -> Array:
    """Unites each of `domains[targets]` with the domains that are brought to it. Gives the targets that grew."""
    pairs = distinct(pair_keys(targets, brought, len(axis.domains)))[0]
    targets, brought = divmod(pairs, len(axis.domains))
    starts = run_starts(targets)
    lengths = run_lengths(starts, len(pairs))
    targets = targets[starts]
    before = domains[targets]
    after = brought[starts]
    several = ((lengths > 1) | (before != EMPTY)).nonzero()[0]
    listed = brought.tolist()
    runs = zip(before[several].tolist(), starts[several].tolist(), lengths[several].tolist(), strict=True)
    after[several] = [axis.union(old, *listed[first : first + length]) for old, first, length in runs]
    domains[targets] = after
    return np.asarray(targets[after != before])
