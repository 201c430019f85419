"""Every way through one step of the rules, from one state.

The engine builds whole chains. This is for what needs only a few states, in the rules' own terms: the checks that are
rolled, the state at a moment of play, the results of one roll.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeVar

from markov_skill.engine.lazy import Lazy, LazySource, plain
from markov_skill.engine.linked import Links, source_of
from markov_skill.errors import RuleError
from markov_skill.rules import Dice, Ending, Scene, System, Then
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.dice.pmf import Pmf
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score
from markov_skill.rules.variables import Slot

T = TypeVar("T")
StoredValues = tuple[int, ...]
"""Of all the variables, by address."""


class Position(NamedTuple):
    """The step that is about to run, and the variables' stored values."""

    step: Then
    values: StoredValues


def first_position(system: System) -> Position:
    return Position(system.start(), tuple(slot.stored_start for slot in system.slots()))


def with_stored(values: StoredValues, changed: Mapping[int, int]) -> StoredValues:
    """With other values at some addresses."""
    return tuple(changed.get(address, value) for address, value in enumerate(values))


class OpenRoll(LazySource):
    """A roll whose total is known only to be among `totals`. Each question that a rule asks of it narrows these."""

    __slots__ = ("cuts", "links", "scene", "totals")

    def __init__(self, scene: Branching, totals: Sequence[int]) -> None:
        self.scene = scene
        self.links: Links | None = None
        self.cuts: set[int] = set()
        """The totals that the rules have told apart from the next lower one."""
        self._narrow(totals)

    def under(self, cut: int) -> bool:
        if self.links and self.low < cut <= self.high:
            self.links.condition(self)
        if self.low < cut <= self.high:
            place = bisect_left(self.totals, cut)
            self.cuts.add(self.totals[place])
            self._narrow(self.scene.fork([self.totals[:place], self.totals[place:]]))
        return self.high < cut

    def resolve(self) -> int:
        if self.links and self.low < self.high:
            self.links.condition(self)
        if self.low < self.high:
            self.cuts.update(self.totals[1:])
            self._narrow([self.scene.fork(self.scene.totals_to_try(self.totals))])
        return self.low

    def restrict(self, pmf: Pmf) -> None:
        self._narrow(pmf.totals)

    def _narrow(self, totals: Sequence[int]) -> None:
        self.totals, self.low, self.high = totals, totals[0], totals[-1]


class Branching(Scene):
    """Runs a step again and again, taking another branch each time. With `free`, choices branch too."""

    __slots__ = ("_counts", "_links", "_open", "_path", "_values", "free", "rolls", "runs")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self.free, self.runs = False, 0

    @classmethod
    def of(cls, system: System, *, free: bool = False) -> Self:
        slots = system.slots()
        scene = with_variables(cls, slots)(system, slots)
        scene.free = free
        return scene

    def ways(self, position: Position) -> Iterator[Position | Ending]:
        """Where each way through the step leads. Until the next is asked for, the scene is as that way left it."""
        self._path: list[int] = []
        """The branch taken at each fork."""
        self._open: dict[tuple[int, ...], list[int]] = {}
        """By the branches taken before a choice, the options that are allowed, where finding them took no fork."""
        while True:
            self._counts: list[int] = []
            """The branches of each fork that this run has passed."""
            self._values = list(position.values)
            self.rolls: list[OpenRoll] = []
            self._links = Links()
            self.runs += 1
            yield self._run(position.step)
            while self._path and self._path[-1] + 1 == self._counts[len(self._path) - 1]:
                self._path.pop()
            if not self._path:
                return
            self._path[-1] += 1

    def _run(self, step: Then) -> Position | Ending:
        onward = self.run(step)
        if isinstance(onward, Ending):
            return Ending(onward.name, plain(onward.details))
        return Position(Then(onward.step, plain(onward.arguments)), self.values())

    def values(self) -> StoredValues:
        return tuple(map(int, self._values))

    def branches_taken(self) -> tuple[int, ...]:
        return tuple(self._path[: len(self._counts)])

    def fork(self, branches: Sequence[T]) -> T:
        if len(self._counts) == len(self._path):
            self._path.append(0)
        self._counts.append(len(branches))
        branch = self._path[len(self._counts) - 1]
        if branch >= len(branches):
            raise RuleError("A step has nothing to pick or choose from, or did two different things in one situation.")
        return branches[branch]

    def totals_to_try(self, totals: Sequence[int]) -> Sequence[int]:
        """Of a roll whose very total a rule needs."""
        return totals

    def roll(self, dice: Dice) -> Any:
        self.rolls.append(OpenRoll(self, dice.pmf.totals))
        return Lazy(self.rolls[-1])

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> Any:
        totals = [source_of(roll) for roll, _ in terms]
        if not all(isinstance(total, OpenRoll) for total in totals):
            return super().score(terms)
        numbered = []
        for (roll, score), total in zip(terms, totals, strict=True):
            total.cuts.update(total.totals[1:])  # each total makes the single dice likelier or less so
            self._links.add_roll(number := self.rolls.index(total), roll.dice, total)
            numbered.append((number, score))
        source: Any = self._links.source(tuple(numbered), lambda dice: Branching.roll(self, dice).source)
        return Lazy(source)

    def pick(self, options: Sequence[T]) -> T:
        return self.fork(options)

    def chance(self, chance: Fraction) -> bool:
        return self.fork((False, True)) if 0 < chance < 1 else chance >= 1

    def _load(self, address: int) -> int:
        return self._values[address]

    def _store(self, address: int, value: int) -> None:
        self._values[address] = value

    def _tally(self, name: str, amount: int) -> None:
        pass

    def _is_free(self) -> bool:
        return self.free

    def _branch(
        self, options: Sequence[T], allowed: Callable[[T], bool] | None, ask: str, label: Callable[[T], str] | None
    ) -> T:
        taken = self.branches_taken()
        if (places := self._open.get(taken)) is None:
            places = [place for place, option in enumerate(options) if allowed is None or allowed(option)]
            if taken == self.branches_taken():
                self._open[taken] = places
        return options[self.fork(places)]
