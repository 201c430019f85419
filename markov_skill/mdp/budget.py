"""Counts the work of optimal play, so that where it gives up never depends on the machine or its load."""

from __future__ import annotations

from math import inf

from markov_skill.errors import LimitError
from markov_skill.limits import Effort

BYTES_A_CELL = 8
HOPELESS, SAMPLE = 2, 30
"""Work that is on course for twice the limit is given up, once a thirtieth of the limit has shown that."""


class OverBudget(LimitError):
    """Optimal play cannot be settled within the limits."""


def work_limit(effort: Effort) -> float:
    return inf if effort.exact else effort.limits.work * 1e6


class Budget:
    """The unit of work is one term of a weighted sum. Other work is counted as the terms that take as long."""

    def __init__(self, effort: Effort, most: float | None = None) -> None:
        self.effort, self.spent, self._begun = effort, 0.0, 0.0
        self.most = work_limit(effort) if most is None else most

    def spend(self, work: float) -> None:
        self.spent += work
        if self.spent > self.most:
            raise self._too_long()

    def hold(self, cells: float) -> None:
        """Checks that so many numbers fit in memory."""
        if not self.effort.fits(cells * BYTES_A_CELL) or cells >= 2**30:
            raise OverBudget(
                f"Optimal play passes the memory limit of {self.effort.limits.memory:,} MB. Make the challenge or the "
                "party smaller, use typical play, or raise the limit on memory."
            )

    def weighed(self, done: int, total: int) -> None:
        """Hears that so many of the situations have their tables, or are being worked on."""
        if not done:
            self._begun = self.spent
        spent = self.spent - self._begun
        if spent > self.most / SAMPLE and spent * total > HOPELESS * self.most * done:
            raise self._too_long()
        self.effort.progress("Weighing choices", done, total)

    def _too_long(self) -> OverBudget:
        return OverBudget(
            f"Optimal play passes the limit on work of {self.effort.limits.work:,} million steps. Make the challenge "
            "or the party smaller, use typical play, or raise the limit on work."
        )
