"""Counts the work of optimal play, so that where it gives up never depends on the machine or its load.

The unit of work is one multiply-add in an array. Other work is counted as the multiply-adds that take as long.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from markov_skill.errors import LimitError
from markov_skill.limits import Effort

WORK_AN_EDGE = 100
"""Finding one edge of a state."""
WORK_A_RUN = 60_000
"""Running the rules once, along one way through a step."""
BYTES_A_NUMBER = 8
MOST_NUMBERS = 2**30
SEARCH_SHARE = 1 / 3
SHORT_SEARCH = 1e9
"""A search may take this much whatever its share, since most of it then goes on running the rules."""
HOPELESS = 2
"""Work that is on course for so many times the limit is given up early."""
SAMPLE = 1 / 30
"""The share of the limit that must have been spent, before the course of the work is judged."""


class OverBudget(LimitError):
    """Optimal play cannot be settled within the limits."""


def work_limit(effort: Effort) -> float:
    return inf if effort.exact else effort.limits.work * 1e6


class Budget:
    def __init__(self, effort: Effort, most: float | None = None) -> None:
        self.effort = effort
        self.most = work_limit(effort) if most is None else most
        self.spent = 0.0
        self._spent_before_pass = 0.0

    def spend(self, work: float) -> None:
        self.spent += work
        if self.spent > self.most:
            raise self._too_long()

    @contextmanager
    def searching(self) -> Iterator[None]:
        """A search for states that takes over its share of the limit leaves too little to solve them."""
        whole = self.most
        self.most = max(whole * SEARCH_SHARE, min(whole, SHORT_SEARCH))
        try:
            yield
        finally:
            self.most = whole

    def check_memory(self, numbers: float) -> None:
        """Checks that so many numbers fit in memory."""
        if not self.effort.fits(numbers * BYTES_A_NUMBER) or numbers >= MOST_NUMBERS:
            raise OverBudget(
                f"Optimal play passes the memory limit of {self.effort.limits.memory:,} MB. Make the challenge or the "
                "party smaller, use typical play, or raise the limit on memory."
            )

    def report_progress(self, done: int, total: int) -> None:
        """A pass of value iteration has come to so many of its tables. It is given up if the rest is hopeless."""
        if not done:
            self._spent_before_pass = self.spent
        spent = self.spent - self._spent_before_pass
        if spent > self.most * SAMPLE and spent * total > HOPELESS * self.most * done:
            raise self._too_long()
        self.effort.progress("Weighing choices", done, total)

    def _too_long(self) -> OverBudget:
        return OverBudget(
            f"Optimal play passes the limit on work of {self.effort.limits.work:,} million steps. Make the challenge "
            "or the party smaller, use typical play, or raise the limit on work."
        )
