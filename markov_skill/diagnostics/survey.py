"""A search of a challenge's states that sees all of a small one, and what is different in a large one.

It takes next the state with the value that it has met least often, and of those the newest. So it follows every count
to its end, such as the last success or the fortieth round, without going through the counts' combinations. It stops
once nothing has been new for a while.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush

from markov_skill.diagnostics.branching import Branching, Position, first_position
from markov_skill.errors import MarkovSkillError
from markov_skill.rules import Ending, System
from markov_skill.rules.variables import Slot

PATIENCE = 1_000
"""Runs of a step, since the last new value, after which a survey stops."""
MOST_RUNS = 50_000


class Surveyor(Branching):
    """`complete` says, once a survey is over, whether it went every way through every state."""

    __slots__ = ("_thorough", "complete")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self._thorough = self.complete = True

    def survey(self, patience: int = PATIENCE) -> Iterator[tuple[Position, list[Position | Ending]]]:
        """Each state that is visited, with where it leads."""
        start = first_position(self.system)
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

    def totals_to_try(self, totals: Sequence[int]) -> Sequence[int]:
        """In a long survey, the ends of a roll and its second lowest total stand for the rest."""
        if self._thorough or len(totals) <= 3:
            return totals
        self.complete = False
        return totals[-1], totals[1], totals[0]
