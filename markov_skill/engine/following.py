"""Follows one step that is played with real dice through the tree, to find what a policy takes at its next choice."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markov_skill.arrays import Array
from markov_skill.engine.splitting.summary import BARRED, EXIT, READ, ThrowNode
from markov_skill.engine.splitting.throws import Throw
from markov_skill.engine.tree import CHOICE, CUT, FACE, TEST, THROW, Join, StepPlace, Tree
from markov_skill.rules.dice.scores import sides_shown

LeavesTaken = Callable[[int], Sequence[int]]
"""By state, leaves of the option that is taken."""
TakenInside = Callable[[int], Mapping[int, Array]]
"""By state at a throw, by stage of its subgame and by class, the option of that stage that is taken."""


class Follower:
    """`values` are the stored variables as the step began, and `events` its rolls and choices so far."""

    def __init__(
        self, tree: Tree, taken: LeavesTaken, inside: TakenInside, values: Sequence[int], events: Sequence[Any]
    ) -> None:
        self._tree, self._taken, self._inside = tree, taken, inside
        self._values = list(values)
        self._events = list(events)
        self._used = 0
        """How many of the events came before the latest throw or join."""

    def next_choice(self, place: StepPlace) -> int:
        """The index of the option to take, given the place at which the step began."""
        tree, node = self._tree, place.root
        while True:
            question = tree.questions[node]
            if question is None:
                node = self._past_leaf(node)
            elif question[0] == THROW:
                exit, option = self._through_throw(node)
                if option is not None:
                    return option
                node = tree.children[node] + exit
            elif question[0] == CHOICE and question[1] == len(self._events):
                routes = (tree.route(tree.leaves[leaf].node) for leaf in self._taken(self._code_at(node)))
                child = next(each for route in routes for each in route if tree.parents[each] == node)
                return child - tree.children[node]
            else:
                node = tree.children[node] + int(self._answer(*question))

    def _code_at(self, node: int) -> int:
        return self._tree.layout.pack(self._values) | self._tree.place_of[node].number

    def _answer(self, kind: int, about: Any = None, asked: Any = None) -> Any:
        if about is None:  # a pause, or the rounding of a mean, whose sides have the same future
            return 0
        if kind == TEST:
            return self._values[about] >= asked
        if kind == CUT:
            return self._rolled(about) >= asked
        if kind == FACE:
            return min(bisect_left(asked, self._rolled(about)), len(asked) - 1)
        return self._events[about]

    def _rolled(self, event: Any) -> Any:
        """A roll's total, or a sum of scores of the real dice."""
        if isinstance(event, int):
            return self._events[event]
        return sum(score.of(sides_shown(dice, self._events[number]) or ()) for number, dice, score in event)

    def _past_leaf(self, node: int) -> int:
        """Goes on to the throw or the join to which a leaf leads."""
        tree = self._tree
        assert tree.leaf_numbers[node] >= 0, "play has left the tree"
        leaf = tree.leaves[tree.leaf_numbers[node]]
        for address, value in leaf.sets.items():
            self._values[address] = value
        for address, amount in leaf.adds.items():
            self._values[address] += amount
        self._used = tree.events_before.get(node, self._used)
        join = tree.mid_step[leaf.target]
        if isinstance(join, Join):  # a run from there skips the call, and so does not count its events
            del self._events[join.call.events : self._used]
        return int(tree.entries[leaf.target])

    def _through_throw(self, fork: int) -> tuple[int, int | None]:
        """The index of the exit that the throw takes; or, if a choice comes first, that of the option to take."""
        tree = self._tree
        throw = tree.mid_step[tree.place_of[fork].number]
        assert isinstance(throw, Throw)
        summary, chances = tree.thrown[fork]
        drawn = throw.bonus_die[1].index(self._events[throw.bonus_die[0]]) if throw.bonus_die else 0
        node, row = self._settled(throw, summary.root, throw.needs[drawn][0] - summary.needs.start)
        while node.question != (EXIT,):
            if self._used == len(self._events):
                return 0, self._option_at(fork, throw, node, row)
            event = self._events[self._used]
            self._used += 1
            if node.question == (FACE,):
                node = node.children[None]
                assert node.roll
                first, end = node.roll.parents.searchsorted([row, row + 1]).tolist()
                row = first + node.roll.totals[first:end].tolist().index(event)
            else:
                node = node.children[event]
            node, row = self._settled(throw, node, row)
        return chances.exits.index(node.exit), None

    def _settled(self, throw: Throw, node: ThrowNode, row: int) -> tuple[ThrowNode, int]:
        """Goes down a summary as far as no new roll or choice is needed."""
        while True:
            question = node.question
            if question is None or question[0] not in (TEST, READ, CUT):
                return node, row
            if question[0] == CUT:
                node = next(child for child in node.children.values() if row in child.rows)
                row = int(node.rows.searchsorted(row))
            elif question[0] == READ:
                node = node.children[throw.part(question[1])]
            else:
                node = node.children[int(self._answer(*question))]

    def _option_at(self, fork: int, throw: Throw, node: ThrowNode, row: int) -> int:
        chances = self._tree.thrown[fork][1]
        decision = chances.stages(0).decisions.get(node) if chances.has_choices else None
        if decision is None:  # only one is allowed
            options = node.children.items()
            return next(key for key, child in options if self._settled(throw, child, row)[0].question != (BARRED,))  # type: ignore[no-any-return]
        own_class = decision.classes[row]
        return int(decision.answers[own_class, self._inside(self._code_at(fork))[decision.stage][own_class]])
