"""The rules as a decision tree for each step, grown only where states go.

An inner node tests a variable against a number, or forks on a roll or a choice. A leaf holds a chance, tallies and
what the step wrote: it is one transition, for every state that passes the tests above it. Whole arrays of states go
down the tree at once. This module only stores the tree; `trace` grows it.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, largest, ranges
from markov_skill.engine.layout import PLACE, Layout, Overflow
from markov_skill.errors import LimitError, RuleError
from markov_skill.rules import Ending, Then

TEST, CUT, FACE, PICK, CHANCE, CHOICE, PAUSE, THROW = range(8)
NodeQuestion = tuple[Any, ...]
"""What an inner node asks. Events are the rolls, picks, chances and choices of one run of a step, numbered from 0.

    (TEST, address, cut)     is the variable's stored value at least `cut`?
    (CUT, event, cut)        is the roll at least `cut`?
    (FACE, event, totals)    which of these totals is the roll?
    (PICK, event, count)     which option is picked at random?
    (CHANCE, event, chance)  does it happen?
    (CHOICE, event, count)   which option do the players take?
    (THROW, count)           which exit does a throw take? See `splitting`.
    (PAUSE,)                 a leaf, whose one child is a place where the players choose after a roll
"""
UNSEEN, DEAD_END = -1, -2
"""In place of a leaf's number: a node that no run has reached, and an option that is not allowed."""


class StepPlace(NamedTuple):
    """Where in the rules a state is: a step with its arguments, and the root of that step's tree."""

    number: int
    then: Then
    root: int

    @property
    def name(self) -> str:
        return self.then.step.__qualname__


class Call(NamedTuple):
    """Where a step may be split: the node at which a run makes the call, and the calls and events before it."""

    node: int
    number: int
    events: int


class Join(NamedTuple):
    """A place at which a step goes on after a call. A run from it replays the step up to the call, and skips that."""

    call: Call
    result: Any
    changed: frozenset[int]
    """The variables that the call wrote to, where the rest of the step asks about that."""


class Leaf(NamedTuple):
    """One way through a step. Variables are given by address, and as their stored values."""

    node: int
    place: int
    target: int
    """A place, or `~ending`."""
    chance: Any
    option: int
    """The same for leaves that make the same choices before their first roll."""
    chosen_at: int
    """The node that those choices lead to. Leaves that share it belong to one option in every state."""
    guards: dict[int, tuple[int, int]]
    """The least and the most that each tested variable may be, for a state to come this way."""
    sets: dict[int, int]
    adds: dict[int, int]
    tallies: dict[str, int]
    tested_before_tally: tuple[int, ...]
    """The variables on which its tallies may depend."""

    def arithmetic(self, layout: Layout, held: int) -> tuple[int, int]:
        """Its target is `code & kept_bits + added`; gives those two. Only the fields in the mask `held` are kept."""
        if self.target < 0:
            return 0, self.target
        added = self.target
        for address, value in self.sets.items():
            added += ((value - layout.ranges[address][0]) << layout.shifts[address]) & held
        for address, amount in self.adds.items():
            if layout.masks[address] & held:
                added += amount << layout.shifts[address]
        return held & ~layout.mask_of(self.sets), added


class Tree:
    """The decision trees of all the steps, in flat lists by node."""

    def __init__(self, layout: Layout, tallies: Sequence[str], optimal: bool, most_leaves: int) -> None:
        self.layout = layout
        self.tallies = tallies
        self.optimal = optimal
        self._most_leaves = most_leaves
        self.places: list[StepPlace] = []
        self.entries: list[int] = []
        """By place, the node at which its states enter: the root, unless it lies in the middle of a step."""
        self.tested_fields: list[int] = []
        """By place, the mask of the fields that it tests."""
        self.leaves: list[Leaf] = []
        self.mid_step: dict[int, Hashable] = {}
        """By place in the middle of a split step, the join or the throw that it is. Each has a root of its own."""
        self.subgames: dict[int, Any] = {}
        """By the node of a throw's fork, the choices that the players have inside it."""
        self.thrown: dict[int, Any] = {}
        """By the same node, the summary and the exits that it was grown from."""
        self.events_before: dict[int, int] = {}
        """By the node of a leaf that leads to a throw or a join, the events of its run."""
        self.endings: dict[Ending, int] = {}
        self.read_from_zero: set[int] = set()
        """The variables that a rule has read or set as they stand, rather than as distances from their limits."""
        self.runs = 0
        """How often the rules have been run to grow it."""
        self.met_choice = False
        """Whether a run has come to a choice, open or not."""
        self.axes = frozenset[int]()
        """The addresses of the variables whose tests send a state both ways."""
        self.guided = False
        """Whether a run grows only the side of its own state, even at a test of an axis."""
        # By node:
        self.questions: list[NodeQuestion | None] = []
        self.children: list[int] = []
        """The first child. The others follow it, in the order of the answers."""
        self.parents: list[int] = []
        self.place_of: list[StepPlace] = []
        self.leaf_numbers: Array = np.zeros(0, np.intp)
        """The number of the node's leaf, or UNSEEN or DEAD_END."""
        # A state at a node goes on to `_width` nodes from `_onward + (code & _mask >= _cut)`. A leaf's width is 0.
        self._onward = np.zeros(0, np.intp)
        self._width = np.zeros(0, np.intp)
        self._mask = np.zeros(0, layout.dtype)
        self._cut = np.zeros(0, layout.dtype)
        self._entries = np.zeros(0, np.intp)
        self._places: dict[Hashable, StepPlace] = {}
        self._options: dict[tuple[int, ...], int] = {}

    # Reading

    def entry_nodes(self, codes: Array) -> Array:
        """The node at which each of these states enters."""
        if len(self._entries) < len(self.entries):
            self._entries = np.array(self.entries)
        return self._entries[self.layout.places(codes)]

    def follow(self, codes: Array, row: Array, node: Array) -> tuple[Array, Array]:
        """Takes each state `codes[row]` down from its node as far as the tree is known, along every side of a fork."""
        code = codes[row]
        while True:
            width = self._width[node]
            widest = largest(width)
            if not widest:
                return row, node
            node = self._onward[node] + ((code & self._mask[node]) >= self._cut[node])
            if widest > 1:
                np.maximum(width, 1, out=width)
                row = row.repeat(width)
                node = ranges(node, width)
                code = codes[row]

    def route(self, node: int) -> list[int]:
        """The nodes from this one up to its root, the root left out."""
        route = []
        while self.parents[node] >= 0:
            route.append(node)
            node = self.parents[node]
        return route

    def endings_named(self, name: str) -> list[int]:
        return [number for ending, number in self.endings.items() if ending.name == name]

    def use_axes(self, axes: frozenset[int], guided: bool = False) -> None:
        """Makes every test of these variables go both ways."""
        self.guided = guided
        changed = axes ^ self.axes
        self.axes = axes
        for node, question in enumerate(self.questions if changed else ()):
            if question and question[0] == TEST and question[1] in changed:
                self._set_test(node, *question[1:])

    # Growing

    def place(self, then: Then) -> StepPlace:
        """The place at the start of this step, which is added if it is new."""
        try:
            place = self._places.get(then)
        except TypeError:
            raise RuleError(
                f"The arguments of {then.step.__qualname__} are part of the state, so they cannot be lists or checks. "
                "Pass numbers, tuples or scene.keep(check)."
            ) from None
        return place or self._add_root(then, then)

    def place_within(self, step: StepPlace, key: Hashable) -> StepPlace:
        """The join or the throw in this step, which is added if it is new."""
        place = self._places.get(key)
        if place is None:
            place = self._add_root(key, step.then)
            self.mid_step[place.number] = key
        return place

    def _add_root(self, key: Hashable, then: Then) -> StepPlace:
        root = len(self.parents)
        place = self._enter(StepPlace(0, then, root), root)
        self._places[key] = place
        self._add_nodes(1, -1, place)
        return place

    def _enter(self, place: StepPlace, node: int) -> StepPlace:
        """Adds a place in the same step, entered at this node."""
        if len(self.places) > self.layout.place_mask:
            raise Overflow(PLACE, len(self.places))
        self.places.append(place._replace(number=len(self.places)))
        self.entries.append(node)
        self.tested_fields.append(0)
        return self.places[-1]

    def split(self, node: int, question: NodeQuestion, answers: int) -> int:
        """Makes an unseen node ask a question, and gives its first child."""
        child = self.children[node] = self._add_nodes(answers, node, self.place_of[node])
        self._onward[node] = child
        self.questions[node] = question
        if question[0] == TEST:
            self._set_test(node, *question[1:])
            self.tested_fields[self.place_of[node].number] |= self.layout.masks[question[1]]
        else:
            self._width[node] = answers
        return child

    def pause(self, node: int) -> int:
        """Adds a place just below an unseen node, and gives that place's node."""
        place = self._enter(self.place_of[node], len(self.parents))
        self.children[node] = self._add_nodes(1, node, place)
        self.questions[node] = (PAUSE,)
        return self.children[node]

    def add_leaf(self, leaf: Leaf) -> None:
        if len(self.leaves) >= self._most_leaves:
            raise LimitError(
                f"There are more ways through the rules than the limit of {self._most_leaves:,} cases, the latest in "
                f"{self.places[leaf.place].name}. Make the challenge smaller, split that step, or raise the limit on "
                "cases."
            )
        self.leaf_numbers[leaf.node] = len(self.leaves)
        self.leaves.append(leaf)

    def ending_number(self, ending: Ending) -> int:
        return self.endings.setdefault(ending, len(self.endings))

    def option_number(self, answers: tuple[int, ...]) -> int:
        return self._options.setdefault(answers, len(self._options))

    def _set_test(self, node: int, address: int, cut: int) -> None:
        layout = self.layout
        if address in self.axes:
            self._width[node] = 2
            self._mask[node], self._cut[node] = 0, 1  # a test that fails, so that the two sides start at the first
        else:
            self._width[node] = 1
            self._mask[node] = layout.masks[address]
            self._cut[node] = (cut - layout.ranges[address][0]) << layout.shifts[address]

    def _add_nodes(self, count: int, parent: int, place: StepPlace) -> int:
        first = len(self.parents)
        self.questions += [None] * count
        self.children += [-1] * count
        self.parents += [parent] * count
        self.place_of += [place] * count
        size = len(self.leaf_numbers)
        if first + count > size:
            more = size + count + 1024
            self._onward = np.concatenate([self._onward, np.arange(size, size + more)])
            self.leaf_numbers = _padded(self.leaf_numbers, more, UNSEEN)
            self._width = _padded(self._width, more, 0)
            self._mask = _padded(self._mask, more, 0)
            self._cut = _padded(self._cut, more, 1)
        return first


def _padded(array: Array, count: int, value: int) -> Array:
    return np.concatenate([array, np.full(count, value, array.dtype)])
