"""The walker with lazy rolls: a roll forks only where a rule tells its totals apart, as it does in the engine."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

from markov_skill.engine.lazy import Lazy, LazySource, plain
from markov_skill.engine.linked import Links, source_of
from markov_skill.rules import Dice, Ending, Then
from markov_skill.rules.dice.pmf import Pmf
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score
from markov_skill.rules.walker import Position, Walker


class LazyRoll(LazySource):
    """A roll whose total is known only to be among `totals`. Each question that a rule asks of it narrows these."""

    __slots__ = ("cuts", "links", "scene", "totals", "weights")

    def __init__(self, scene: Branching, pmf: Pmf) -> None:
        self.scene = scene
        self.links: Links | None = None
        self.cuts: set[int] = set()
        """The totals that the rules have told apart from the next lower one."""
        self.restrict(pmf)

    def under(self, cut: int) -> bool:
        if self.links and self.low < cut <= self.high:
            self.links.condition(self)
        if self.low < cut <= self.high:
            place = bisect_left(self.totals, cut)
            self.cuts.add(self.totals[place])
            sides = slice(place), slice(place, None)
            self._narrow(sides[self.scene.fork_by_luck([sum(self.weights[side]) for side in sides])])
        return self.high < cut

    def resolve(self) -> int:
        if self.links and self.low < self.high:
            self.links.condition(self)
        if self.low < self.high:
            self.cuts.update(self.totals[1:])
            place = self.scene.fork_by_luck(self.weights, self.scene.totals_to_try(range(len(self.totals))))
            self._narrow(slice(place, place + 1))
        return self.low

    def restrict(self, pmf: Pmf) -> None:
        self.totals, self.weights = pmf.totals, pmf.weights
        self._narrow(slice(None))

    def _narrow(self, kept: slice) -> None:
        self.totals, self.weights = self.totals[kept], self.weights[kept]
        self.low, self.high = self.totals[0], self.totals[-1]


class Branching(Walker):
    """`rolls` holds those of the run at hand."""

    __slots__ = ("_links", "rolls")

    def _runs(self) -> Iterator[None]:
        for _ in super()._runs():
            self.rolls: list[LazyRoll] = []
            self._links = Links()
            yield

    def _run(self, step: Then) -> Position | Ending:
        onward = self.run(step)
        if isinstance(onward, Ending):
            return Ending(onward.name, plain(onward.details))
        return Position(Then(onward.step, plain(onward.arguments)), self.values())

    def totals_to_try(self, totals: Sequence[int]) -> Sequence[int]:
        """Of a roll whose very total a rule needs. They go by their places, from the lowest."""
        return totals

    def roll(self, dice: Dice) -> Any:
        self.rolls.append(LazyRoll(self, dice.pmf))
        return Lazy(self.rolls[-1])

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> Any:
        totals = [source_of(roll) for roll, _ in terms]
        if not all(isinstance(total, LazyRoll) for total in totals):
            return super().score(terms)
        numbered = []
        for (roll, score), total in zip(terms, totals, strict=True):
            total.cuts.update(total.totals[1:])  # each total makes the single dice likelier or less so
            self._links.add_roll(number := self.rolls.index(total), roll.dice, total)
            numbered.append((number, score))
        source: Any = self._links.source(tuple(numbered), lambda dice: Branching.roll(self, dice).source)
        return Lazy(source)
