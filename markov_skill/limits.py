"""How hard to work on a question: its limits, whether a fraction is a must, and who hears of progress."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from markov_skill.heuristics import Heuristics

ProgressListener = Callable[[str, int, int | None], None]
"""Hears what is being done, how much of it is done, and of how much (None if unknown). It may raise to cancel."""
RESERVE = 200 * 2**20
"""Bytes of the limit on memory that are kept for the interpreter, work arrays, and what is freed but not given back."""


def quiet(task: str, done: int, total: int | None) -> None:
    """Ignores progress."""


class OverShare(Exception):
    """The work fits the limit on memory, but not the share of it that this process has."""


@dataclass(frozen=True)
class Limits:
    """The limits that a user may raise."""

    states: int = field(default=10_000_000, metadata={"meaning": "states held one by one"})
    memory: int = field(default=3_000, metadata={"meaning": "megabytes for the chain and its numbers"})
    steps: int = field(default=20_000, metadata={"meaning": "steps from the start to the farthest state"})
    cases: int = field(default=300_000, metadata={"meaning": "different ways through the rules' steps"})
    digits: int = field(default=50_000, metadata={"meaning": "digits of a fraction, past which it is an interval"})
    work: int = field(
        default=10_000, metadata={"meaning": "millions of steps for optimal play, past which it is a range"}
    )
    cells: int = field(default=100_000, metadata={"meaning": "cells of a table"})


@dataclass(frozen=True)
class Effort:
    """With `exact`, the answer is a fraction however long it takes, never an interval.

    Otherwise, with `rounded`, a table or a search takes an interval wherever that is quicker than a fraction.
    """

    exact: bool = False
    limits: Limits = Limits()
    progress: ProgressListener = quiet
    rounded: bool = False
    processes: int = 1
    """How many processes share the limit on memory."""
    executor: Any = None
    """The caller's `concurrent.futures.Executor` for sweeps, if any. The core itself never imports that package."""
    heuristics: ClassVar[Heuristics] = Heuristics()

    @property
    def prefers_intervals(self) -> bool:
        return self.rounded and not self.exact

    @property
    def room(self) -> int:
        """The bytes that a chain and its numbers may take."""
        limit = self.limits.memory * 2**20
        return limit - min(RESERVE, limit * 2 // 3)

    def fits(self, size: float) -> bool:
        """Whether so many bytes are within the limit on memory. The answer never depends on `processes`."""
        if size <= self.room < size * self.processes:
            raise OverShare
        return size <= self.room
