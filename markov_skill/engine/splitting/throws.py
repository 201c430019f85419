"""Grows the tree of a throw's place from a summary: the tests of variables, then one fork with a leaf for each exit."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.engine.path import CannotSplit, Path
from markov_skill.engine.splitting.outcomes import LARGEST, TooManyOutcomes
from markov_skill.engine.splitting.plan import Identity, Plan
from markov_skill.engine.splitting.subgame import Frontier, Lumper, Reached, StageLister, Subgame
from markov_skill.engine.splitting.summary import BARRED, EXIT, Exit, Summary, ThrowNode, ThrowScene, sides_for
from markov_skill.engine.trace import RULE_BUGS
from markov_skill.engine.tree import CHOICE, CUT, FACE, TEST, Call, Join, NodeQuestion
from markov_skill.errors import MarkovSkillError

SPARE_NEEDS = 12
"""A new summary also covers the numbers needed within this many of those asked for."""
Needs = tuple[tuple[int, int], ...]
"""The numbers that the dice must reach, each with a weight. There are several if a bonus is still to be rolled."""


class Throw(NamedTuple):
    """A check that is about to be rolled: all that tells one throw's place from another."""

    call: Call
    changed: frozenset[int]
    """The variables that the call has written to so far, where a join must remember that."""
    pending: frozenset[int]
    """The tracks and pools that the step has changed, which the state does not show until the step is over."""
    identity: Identity
    shared: tuple[Hashable, ...]
    modifier: int
    bonus: int | None
    """None if it is still to be rolled."""
    bonus_die: tuple[int, tuple[int, ...]] | None
    """Then that die's event, and its total for each of the needs."""
    needs: Needs
    shifts: tuple[int, ...]
    """By lane, what is added to the needs."""

    def part(self, name: str) -> Any:
        """A part of the check that a summary reads."""
        return getattr(self if name in ("modifier", "bonus") else self.identity, name)


class Chances:
    """A frontier of one summary, for one throw's needs: its exits, with their chances or their subgame."""

    def __init__(self, table: ExitTable, throw: Throw, first_need: int, path: Path) -> None:
        self._table = table
        needs, weights = zip(*throw.needs, strict=True)
        self._rows = np.add.outer(throw.shifts, needs) - first_need
        """By lane and need."""
        self._weights = np.array(weights, np.int64)
        denominator = table.denominator * sum(weights)
        if denominator > LARGEST:
            raise TooManyOutcomes
        numerators = table.weights[:, self._rows] @ self._weights
        if table.has_choices:
            numerators = np.minimum(numerators, 1)
        elif (numerators.sum(axis=0) != denominator).any():
            raise ValueError("a choice has no option that is allowed")
        denominators = numerators.sum(axis=0).tolist()
        self.exits = table.exits
        self.has_choices = table.has_choices
        self.chances = [path.chance_by_lane(each, denominators) for each in numerators.tolist()]
        """By exit. Where the players decide, all that can happen in a lane are given the same."""
        self._stages: dict[int, StageLister] = {}

    def stages(self, lane: int) -> StageLister:
        if lane not in self._stages:
            self._stages[lane] = self._table.stages(self._rows[lane], self._weights)
        return self._stages[lane]


class ExitTable:
    """A frontier's exits, and by exit and number needed the weight of the rows that can come there."""

    def __init__(self, frontier: Frontier, needs: int, lumper: Lumper) -> None:
        self._lumper = lumper
        nodes = list(_exit_nodes(frontier))
        self.exits: list[Exit] = list(dict.fromkeys(node.exit for node in nodes))
        self.has_choices = any(isinstance(each, Reached) for each in frontier)
        self.denominator = lcm(*(node.denominator for node in nodes))
        if self.denominator > LARGEST:
            raise TooManyOutcomes
        self.weights = np.zeros((len(self.exits), needs), np.int64)
        for node in nodes:
            by_need = np.bincount(node.origins[0], node.weights, needs).astype(np.int64)
            self.weights[self._numbers[node.exit]] += by_need * (self.denominator // node.denominator)
        self._root = lumper.matrix(frontier, 0, needs) if self.has_choices else None

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {exit: number for number, exit in enumerate(self.exits)}

    def stages(self, rows: Array, weights: Array) -> StageLister:
        assert self._root
        root = self._root._replace(weights=(weights @ self._root.weights[rows])[None])
        return StageLister(root, self._lumper, self._numbers)


def _exit_nodes(frontier: Frontier) -> Iterator[ThrowNode]:
    for each in frontier:
        if isinstance(each, Reached):
            for _, following in each.options:
                yield from _exit_nodes(following)
        else:
            yield each


class Throws:
    """The summaries of one tree, and all that has been worked out from them."""

    def __init__(self, scene: ThrowScene, plan: Plan, path: Path) -> None:
        self._scene, self._plan, self._path = scene, plan, path
        self._summaries: dict[Hashable, list[Summary]] = {}
        self._walks: dict[int, Walk] = {}
        self._lumper = Lumper()
        self._tables: dict[Frontier, ExitTable] = {}
        self._chances: dict[Hashable, Chances] = {}

    def grow(self, throw: Throw) -> None:
        """Ends the path's run, which is at the throw's place, in a leaf for each exit."""
        path, tree = self._path, self._path.tree
        walk = self._walk_of(path.place.number, throw)
        try:
            chances = self._chances_of(walk.frontier(walk.summary.root, ()), walk.summary, throw)
        except (TooManyOutcomes, MarkovSkillError, *RULE_BUGS):
            raise CannotSplit(path.place.name) from None  # a fault in a rule shows again when the step is run whole
        fork = path.node
        first = len(tree.leaves)
        for node, exit, chance in zip(path.fork_into(len(chances.exits)), chances.exits, chances.chances, strict=True):
            target = walk.join_after(exit)
            path.add_leaf_at(node, target, chance, dict(exit.sets), dict(exit.adds), dict(exit.tallies))
        tree.thrown[fork] = walk.summary, chances
        if chances.has_choices:
            leaves = tuple(range(first, len(tree.leaves)))
            tree.subgames[fork] = Subgame(leaves, lambda lane: chances.stages(lane).stages)

    def _walk_of(self, place: int, throw: Throw) -> Walk:
        if place not in self._walks:
            needs = {need + shift for need, _ in throw.needs for shift in throw.shifts}
            self._walks[place] = Walk(throw, self._summary_for(throw, needs), needs, self._plan, self._path)
        return self._walks[place]

    def _summary_for(self, throw: Throw, needs: set[int]) -> Summary:
        summaries = self._summaries.setdefault(throw.shared, [])
        for summary in summaries:
            if min(needs) in summary.needs and max(needs) in summary.needs:
                return summary
        covered = range(min(needs) - SPARE_NEEDS, max(needs) + SPARE_NEEDS + 1)
        summaries.append(Summary(throw.shared, covered, self._scene, self._plan, self._path))
        return summaries[-1]

    def _chances_of(self, frontier: Frontier, summary: Summary, throw: Throw) -> Chances:
        key = frontier, throw.needs, throw.shifts
        if key not in self._chances:
            if frontier not in self._tables:
                self._tables[frontier] = ExitTable(frontier, len(summary.needs), self._lumper)
            self._chances[key] = Chances(self._tables[frontier], throw, summary.needs.start, self._path)
        return self._chances[key]


class Walk:
    """Takes one throw through its summary. Each test of a variable there becomes a test on the engine's path."""

    def __init__(self, throw: Throw, summary: Summary, needs: set[int], plan: Plan, path: Path) -> None:
        self.throw, self.summary = throw, summary
        self.needs = frozenset(need - summary.needs.start for need in needs)
        self._plan, self._path = plan, path
        self._joins: dict[int, int] = {}

    def answer(self, question: NodeQuestion) -> Any:
        if question[0] == TEST:
            _, address, cut = question
            if address in self.throw.pending:
                raise CannotSplit(self._path.place.name)
            return int(not self._path.load(address) < cut)
        _, name = question
        if name == "bonus" and self.throw.bonus is None:
            self._plan.roll_bonus_first()
        return self.throw.part(name)

    def frontier(self, node: ThrowNode, route: tuple[Any, ...]) -> Frontier:
        """The exits and choices that come next below the node, to which these answers lead."""
        if node.question is None:
            self.summary.grow(route, self)
        assert node.question
        kind = node.question[0]
        if kind == EXIT:
            return (node,)
        if kind == BARRED:
            return ()
        if kind == CHOICE:
            options = [(option, self._below(node, option, route)) for option in range(node.question[1])]
            allowed = tuple((option, following) for option, following in options if following)
            if len(allowed) > 1:
                return (Reached(node, allowed),)
            return allowed[0][1] if allowed else ()
        if kind == CUT:
            return tuple(each for side in sides_for(node, self.needs) for each in self._below(node, side, route))
        return self._below(node, None if kind == FACE else self.answer(node.question), route)

    def _below(self, node: ThrowNode, answer: Any, route: Sequence[Any]) -> Frontier:
        if answer not in node.children:
            node.children[answer] = ThrowNode(node.needs)
        return self.frontier(node.children[answer], (*route, answer))

    def join_after(self, exit: Exit) -> int:
        """The number of the place at which the step goes on."""
        if id(exit) not in self._joins:  # the summary keeps each exit, and hashing one is slow
            path, throw = self._path, self.throw
            if not exit.changed.isdisjoint(path.limited):
                raise CannotSplit(path.place.name)
            slots = path.tree.layout.slots
            changed = {address for address in exit.changed if self._plan.remembers_change(slots[address].name)}
            join = Join(throw.call, (throw.identity, exit.result), throw.changed | changed)
            self._joins[id(exit)] = path.tree.place_within(path.place, join).number
        return self._joins[id(exit)]
