"""The rules as a decision tree, grown only where states go.

An inner node tests a variable against a number, or forks on a roll or a choice. A leaf holds a chance, tallies and
what the step wrote. A whole frontier goes down the tree in arrays; Python runs only for a branch not seen before.

Setups that share their states each have a lane, with a tree of its own. Only the numbers of places are shared: lanes
that come to like places while the same frontier goes down give them one number. A number means in each lane just what
that lane put there, so a poor match costs states and never changes an answer.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, ranges, run_starts
from markov_skill.engine.layout import PLACE, Layout, Overflow
from markov_skill.engine.trace import PAUSE, TEST, Cut, Trace
from markov_skill.errors import LimitError, RuleError
from markov_skill.rules import Ending, Then

UNSEEN, BARRED, ABSENT = -1, -2, -3
"""In place of a label: a node that no run has reached, an option that is not allowed, a place that a lane has not."""


class Place(NamedTuple):
    """Where in a lane's rules a state is: a step with its arguments, and the root of that step's tree."""

    number: int
    lane: int
    scene: Trace
    then: Then
    root: int
    open: bool
    """Whether its first choices are left open even in typical play."""

    @property
    def name(self) -> str:
        return self.then.step.__qualname__


class Leaf(NamedTuple):
    """`guards` holds the range of stored values, by address, for which a state comes this way."""

    node: int
    place: int
    lane: int
    target: int
    """A place, or `~ending`."""
    chance: Any
    option: int
    """The same, in any lane, for leaves that make the same choices before their first roll."""
    chosen_at: int
    """The node that those choices lead to."""
    guards: dict[int, tuple[int, int]]
    sets: dict[int, int]
    adds: dict[int, int]
    tallies: dict[str, int]
    tallied_under: tuple[int, ...]
    """The variables that had been tested by the time of the last tally."""
    choices: list[tuple[str, Any, Any]]


def allowed(row: Array, label: Array, kept: Array, rows: int) -> tuple[Array, Array]:
    """The edges that are kept, of which every row must have one."""
    if not (row := row[kept]).size or len(run_starts(row)) < rows:
        raise RuleError("A choice has no option that is allowed. Add one that always is, such as passing.")
    return row, label[kept]


class Tree:
    def __init__(
        self,
        layout: Layout,
        tallies: Sequence[str],
        optimal: bool,
        shown: dict[str, list[Cut]],
        most_leaves: int,
        ratio: Callable[[Any, Any], Any],
        lanes: int,
    ) -> None:
        """`shown` lists, by step, the cuts at which dice are revealed before a choice."""
        self.layout, self.tallies, self.optimal, self.shown = layout, tallies, optimal, shown
        self.most_leaves, self.ratio, self.lanes = most_leaves, ratio, lanes
        self.places: list[Place] = []
        """By number, as the first lane that came there has it."""
        self.entries: list[int] = []
        """By place, the node at which the first lane enters. Those of the other lanes follow it."""
        self.tested: list[int] = []
        """By place, the mask of the fields that it tests."""
        self.leaves: list[Leaf] = []
        self.endings: dict[Ending, int] = {}
        self.counted_from_zero: set[int] = set()
        self.axes: frozenset[int] = frozenset()
        # By node:
        self.questions: list[tuple[Any, ...] | None] = []
        self.children: list[int] = []
        self.parents: list[int] = []
        self.place_of: list[Place] = []
        self._places: dict[tuple[int, Then, bool], Place] = {}
        self._joinable: dict[Hashable, int] = {}
        self._options: dict[tuple[int, ...], int] = {}
        self._waiting: list[int] = []
        self._run_twice: set[str] = set()
        self._again: Leaf | None = None
        self._entry = np.zeros(0, np.intp)
        self._onward, self._fan, self._label = (np.zeros(0, np.intp) for _ in range(3))
        self._mask, self._cut = np.zeros(0, layout.dtype), np.zeros(0, layout.dtype)

    # Going down

    def descend(self, codes: Array, lanes: range) -> tuple[Array, Array]:
        """Every edge of these states in these lanes, in order, as the index of its state and its label."""
        self._joinable.clear()
        if len(self._entry) < len(self.entries):
            self._entry = np.array(self.entries)
        node = self._entry[(codes & self.layout.place_mask).astype(np.intp, copy=False)]
        if self.lanes == 1:
            return self._descend(codes, node)
        node = (node[:, None] + np.array(lanes)).ravel()
        present = (self._label[node] != ABSENT).nonzero()[0]
        state = present // len(lanes)
        row, label = self._descend(codes[state], node[present])
        return state[row], label

    def _descend(self, codes: Array, node: Array) -> tuple[Array, Array]:
        row = np.arange(len(codes))
        while True:
            row, node = self._follow(codes, row, node)
            label = self._label[node]
            if label.min(initial=0) >= 0:
                return row, label
            unseen = (label == UNSEEN).nonzero()[0]
            if not unseen.size:
                break
            self._grow(codes, row[unseen], node[unseen])
        return allowed(row, label, label >= 0, len(codes))

    def _follow(self, codes: Array, row: Array, node: Array) -> tuple[Array, Array]:
        """Goes down as far as the tree is known. Fan is 0 at a leaf, 1 at a test, and more at a fork."""
        code = codes[row]
        while widest := (fan := self._fan[node]).max():
            node = self._onward[node] + ((code & self._mask[node]) >= self._cut[node])
            if widest > 1:
                np.maximum(fan, 1, out=fan)
                row, node = row.repeat(fan), ranges(node, fan)
                code = codes[row]
        return row, node

    def _grow(self, codes: Array, row: Array, node: Array) -> None:
        self._waiting.clear()  # an error may have cut the last growth short
        self._again = None
        while node.size:
            nodes, which = distinct(node)
            sample = np.empty(len(nodes), np.intp)
            sample[which] = row
            for start, code in zip(nodes.tolist(), codes[sample].tolist(), strict=True):
                self._waiting.append(start)
                while self._waiting:
                    self._run(self._waiting.pop(), code)
            row, node = self._follow(codes, row, node)
            unseen = self._label[node] == UNSEEN
            row, node = row[unseen], node[unseen]

    def _run(self, node: int, code: int) -> None:
        place, known = self.place_of[node], len(self.leaves)
        place.scene._follow(self, place, self.route(node), code)
        # Most impure rules ask different questions on the way to a second leaf. A step's first leaf may be its only
        # one, so that is run twice.
        first = node == place.root and place.name not in self._run_twice
        if first and len(self.leaves) == known + 1 and self.questions[self.leaves[-1].node] is None:
            self._run_twice.add(place.name)
            self._again = self.leaves[-1]
            place.scene._follow(self, place, self.route(self._again.node), code)
            self._again = None

    def route(self, node: int) -> list[int]:
        """The nodes from this one up to its root, the root left out."""
        route = []
        while (parent := self.parents[node]) >= 0:
            route.append(node)
            node = parent
        return route

    def endings_named(self, name: str) -> list[int]:
        return [number for ending, number in self.endings.items() if ending.name == name]

    def phases(self) -> Array:
        """By place, a number that rises along every leaf, except those that close a cycle of places."""
        onward: list[dict[int, None]] = [{} for _ in self.places]
        for leaf in self.leaves:
            if leaf.target >= 0:
                onward[leaf.place][leaf.target] = None
        height: dict[int, int] = {}
        for first in range(len(self.places)):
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
        return np.array([highest - height[place] for place in range(len(self.places))])

    def use_axes(self, axes: frozenset[int]) -> None:
        """A test of an axis goes both ways."""
        changed, self.axes = axes ^ self.axes, axes
        for node, question in enumerate(self.questions if changed else ()):
            if question and question[0] == TEST and question[1] in changed:
                self._set_test(node, *question[1:])

    # Growing: what a trace calls

    def place(self, scene: Trace, then: Then, open: bool = False) -> Place:
        try:
            place = self._places.get((id(scene), then, open))
        except TypeError:
            raise RuleError(
                f"The arguments of {then.step.__qualname__} are part of the state, so they cannot be lists or checks. "
                "Pass numbers, tuples or scene.keep(check)."
            ) from None
        if place is None:
            place = Place(0, scene._lane, scene, then, -1, open)
            node = self._join(place, (place.name, then.arguments), -1)
            place = self._places[id(scene), then, open] = self.place_of[node]
        return place

    def _join(self, place: Place, likeness: Hashable, parent: int) -> int:
        """Makes the node at which a lane enters a place, which has a new number unless other lanes made its like."""
        number = self._joinable.get(likeness, -1)
        if new := number < 0 or self._label[self.entries[number] + place.lane] != ABSENT:
            number, first = len(self.places), self._add_nodes(self.lanes, -1, place)
            self._label[first : first + self.lanes] = ABSENT
        node = (first if new else self.entries[number]) + place.lane
        self._label[node], self.parents[node] = UNSEEN, parent
        self.place_of[node] = place._replace(number=number, root=node if parent < 0 else place.root)
        if new:
            self._joinable[likeness] = self.enter(self.place_of[node], first).number
        return node

    def enter(self, place: Place, node: int) -> Place:
        """A new place in the same step, entered at this node."""
        if len(self.places) > self.layout.place_mask:
            raise Overflow(PLACE, len(self.places))
        self.places.append(place._replace(number=len(self.places)))
        self.entries.append(node)
        self.tested.append(0)
        return self.places[-1]

    def split(self, node: int, question: tuple[Hashable, ...], answers: int, code: int) -> int:
        """Makes an inner node, and gives the child that this run goes on to. The other sides of a fork wait."""
        if self._again:
            raise self.impure(self.place_of[node])
        child = self.children[node] = self._add_nodes(answers, node, self.place_of[node])
        self._onward[node] = child
        self.questions[node] = question
        if question[0] != TEST:
            self._fan[node] = answers
            self._waiting.extend(range(child + answers - 1, child, -1))
            return child
        address, cut = self.questions[node][1:]  # type: ignore[index]
        self._set_test(node, address, cut)
        self.tested[self.place_of[node].number] |= self.layout.masks[address]
        if address in self.axes:
            self._waiting.append(child + 1)
            return child
        return child + bool(self.layout.field(code, address) >= cut)

    def pause(self, trace: Trace) -> int:
        """Makes a leaf that leads to a new place just below it, and gives that place's node."""
        node = trace._node
        answers = tuple(each - self.children[self.parents[each]] for each in self.route(node))
        child = self.children[node] = self._join(trace._place, (self.place_of[node].number, answers), node)
        self.questions[node] = (PAUSE,)
        self.leaf(trace, self.place_of[child], {}, {})
        return child

    def leaf(self, trace: Trace, target: Place | Ending, sets: dict[int, int], adds: dict[int, int]) -> None:
        chance = self.ratio(*trace._chance)
        onward = ~self.endings.setdefault(target, len(self.endings)) if isinstance(target, Ending) else target.number
        node, guards = trace._node, trace._guards.copy()
        option = self._options.setdefault(trace._option, len(self._options))
        chosen_at, place = node if trace._rolled_at < 0 else trace._rolled_at, self.place_of[node]
        noted = trace._tallies, trace._tallied_under, trace._choices
        leaf = Leaf(node, place.number, place.lane, onward, chance, option, chosen_at, guards, sets, adds, *noted)
        if self._again:
            if leaf[:-1] != self._again[:-1]:
                raise self.impure(trace._place)
            return
        if len(self.leaves) >= self.most_leaves:
            raise LimitError(
                f"There are more ways through the rules than the limit of {self.most_leaves:,} cases, the latest in "
                f"{trace._place.name}. Make the challenge smaller, split that step, or raise the limit on cases."
            )
        self._label[node] = len(self.leaves)
        self.leaves.append(leaf)

    def bar(self, node: int) -> None:
        self._label[node] = BARRED

    def impure(self, place: Place) -> RuleError:
        return RuleError(
            f"{place.name} did two different things in the same situation. A step must use only the scene's dice "
            "and variables: no random numbers or memory of its own."
        )

    def _set_test(self, node: int, address: int, cut: int) -> None:
        layout = self.layout
        if address in self.axes:
            self._fan[node], self._mask[node], self._cut[node] = 2, 0, 1
        else:
            self._fan[node], self._mask[node] = 1, layout.masks[address]
            self._cut[node] = (cut - layout.ranges[address][0]) << layout.shifts[address]

    def _add_nodes(self, count: int, parent: int, place: Place) -> int:
        first = len(self.parents)
        self.questions += [None] * count
        self.children += [-1] * count
        self.parents += [parent] * count
        self.place_of += [place] * count
        if first + count > (size := len(self._fan)):
            more = size + count + 1024
            self._onward = np.concatenate([self._onward, np.arange(size, size + more)])
            self._fan, self._label, self._mask, self._cut = (
                np.concatenate([array, np.full(more, blank, array.dtype)])
                for array, blank in ((self._fan, 0), (self._label, UNSEEN), (self._mask, 0), (self._cut, 1))
            )
        return first
