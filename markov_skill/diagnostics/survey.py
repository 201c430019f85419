"""A search of a challenge's states that sees all of a small one, and what is different in a large one.

It takes next the state with the value that it has met least often, and of those the newest. So it follows every count
to its end, such as the last success or the fortieth round, without going through the counts' combinations. It stops
once nothing has been new for a while. Of a step that has very many ways, it takes a sample.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import islice
from random import Random

from markov_skill.diagnostics.branching import Branching
from markov_skill.errors import MarkovSkillError
from markov_skill.rules import Ending, System
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import Position, T, first_position

PATIENCE = 1_000
"""Runs of a step, since the last new value, after which a survey stops."""
MOST_RUNS = 50_000
MANY_WAYS = 250
"""Of a step that has more, so many ways are taken in order, and as many at random."""


class Surveyor(Branching):
    """`complete` says, once a survey is over, whether it went every way through every state."""

    __slots__ = ("_is_sampling", "_luck", "_most_ways", "_thorough", "complete")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self._thorough = self.complete = True
        self._most_ways: int | None = None
        self._luck, self._is_sampling = Random(0), False

    def survey(self, patience: int = PATIENCE) -> Iterator[tuple[Position, list[Position | Ending]]]:
        """Each state that is visited, with where it leads."""
        start = first_position(self.system)
        self._most_ways = MANY_WAYS
        met: Counter[Hashable] = Counter()
        waiting, found, last_new = [(0, 0, start)], {start}, 0
        while waiting:
            if self.runs > min(last_new + patience, max(MOST_RUNS, patience)):
                self.complete = False
                return
            rarity, age, position = heappop(waiting)
            step, arguments = position.step
            features = [step, *((step, *each) for each in enumerate(arguments)), *enumerate(position.values)]
            if (now := min(map(met.__getitem__, features))) > rarity:
                heappush(waiting, (now, age, position))
                continue
            met.update(features)
            self._thorough = self.runs < patience or met[step] == 1
            onward = self._onward(position)
            if now == 0:
                last_new = self.runs
            for each in onward:
                if isinstance(each, Position) and each not in found:
                    found.add(each)
                    heappush(waiting, (0, -len(found), each))
            yield position, onward

    def _onward(self, position: Position) -> list[Position | Ending]:
        """A rule's fault is for the question to report, since the play that was asked about may never come here."""
        with suppress(MarkovSkillError):
            return list(dict.fromkeys(self.ways(position)))
        self.complete = False
        return []

    def _runs(self) -> Iterator[None]:
        self._is_sampling = False
        in_order = super()._runs()
        yield from islice(in_order, self._most_ways)
        if self._most_ways and next(in_order, "no more") is None:
            self.complete, self._is_sampling = False, True
            for _ in range(self._most_ways):
                yield next(super()._runs())

    def fork(self, branches: Sequence[T]) -> T:
        if self._is_sampling and branches:
            self._path.append(self._luck.randrange(len(branches)))
        return super().fork(branches)

    def totals_to_try(self, totals: Sequence[int]) -> Sequence[int]:
        """In a long survey, the ends of a roll and its second lowest total stand for the rest."""
        if self._thorough or len(totals) <= 3:
            return totals
        self.complete = False
        return totals[-1], totals[1], totals[0]
