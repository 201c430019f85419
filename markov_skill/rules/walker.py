"""Every way through one step of the rules, from one state, with its chance.

The engine builds whole chains, and the simulator takes one way at random. The walker is for what needs only a few
states, in the rules' own terms: the chance of one check, the checks that are rolled, the state at a moment of play.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Self, TypeVar

from markov_skill.errors import RuleError
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.dice.kinds import Dice
from markov_skill.rules.flow import Ending, Then
from markov_skill.rules.scene import Scene
from markov_skill.rules.system import System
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


class Walker(Scene):
    """Runs a step again and again, taking another branch each time: a depth-first search of its tree of forks.

    Each roll forks into all its totals. With `free`, choices fork too, and otherwise they follow habit.
    """

    __slots__ = ("_counts", "_denominator", "_numerator", "_open", "_path", "_values", "free", "runs")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self.free = False
        self.runs = 0

    @classmethod
    def of(cls, system: System, *, free: bool = False) -> Self:
        slots = system.slots()
        scene = with_variables(cls, slots)(system, slots)
        scene.free = free
        return scene

    def ways(self, position: Position) -> Iterator[Position | Ending]:
        """Where each way through the step leads. Until the next is asked for, the scene is as that way left it."""
        for _ in self._runs():
            self._values = list(position.values)
            yield self._run(position.step)

    def ways_with_chances(self, position: Position) -> Iterator[tuple[Position | Ending, Fraction]]:
        for onward in self.ways(position):
            yield onward, self.chance_of_way()

    def chance_of_way(self) -> Fraction:
        """Of the luck so far in this run, given its choices."""
        return Fraction(self._numerator, self._denominator)

    def _runs(self) -> Iterator[None]:
        """Yields before each run, with the branches for it laid out, until every way has been taken."""
        self._path: list[int] = []
        """The branch taken at each fork."""
        self._open: dict[tuple[int, ...], list[int]] = {}
        """By the branches taken before a choice, the options that are allowed, where finding them took no fork."""
        while True:
            self._counts: list[int] = []
            """The number of branches at each fork that this run has passed."""
            self._numerator = self._denominator = 1
            self.runs += 1
            yield
            while self._path and self._path[-1] + 1 == self._counts[len(self._path) - 1]:
                self._path.pop()
            if not self._path:
                return
            self._path[-1] += 1

    def _run(self, step: Then) -> Position | Ending:
        onward = self.run(step)
        return onward if isinstance(onward, Ending) else Position(onward, self.values())

    def values(self) -> StoredValues:
        return tuple(map(int, self._values))

    def branches_taken(self) -> tuple[int, ...]:
        return tuple(self._path[: len(self._counts)])

    def fork(self, branches: Sequence[T]) -> T:
        """The branch that this run takes."""
        if len(self._counts) == len(self._path):
            self._path.append(0)
        self._counts.append(len(branches))
        branch = self._path[len(self._counts) - 1]
        if branch >= len(branches):
            raise RuleError("A step has nothing to pick or choose from, or did two different things in one situation.")
        return branches[branch]

    def fork_by_luck(self, weights: Sequence[int], tried: Sequence[int] | None = None) -> int:
        """The index of the weight that comes up. Only the indices that are `tried` are taken; by default, all."""
        index = self.fork(range(len(weights)) if tried is None else tried)
        self._numerator *= weights[index]
        self._denominator *= sum(weights)
        return index

    def roll(self, dice: Dice) -> int:
        return dice.pmf.totals[self.fork_by_luck(dice.pmf.weights)]

    def pick(self, options: Sequence[T]) -> T:
        return options[self.fork_by_luck([1] * len(options))]

    def chance(self, chance: Fraction) -> bool:
        if not 0 < chance < 1:
            return chance >= 1
        return bool(self.fork_by_luck([chance.denominator - chance.numerator, chance.numerator]))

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
