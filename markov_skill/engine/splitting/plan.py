"""What the engine has learnt about splitting a system's steps. It outlasts any one tree."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple, NoReturn

from markov_skill.rules import Next
from markov_skill.rules.check import Reads

MOST_CUTS = 6
"""A number of a check that is compared with more values than this is told apart at every value."""
MANY_FORKS = 5
"""A run that passes so many stands for all the runs that their other sides will take."""
FAR = 2**40
"""Stands for no bound."""


class Retrace(Exception):
    """The plan has changed, so the tree must be grown again."""


class Identity(NamedTuple):
    """The parts of a check that are settled before the roll."""

    who: int
    skill: str | None
    kind: str
    counted: bool
    name: str


class Result(NamedTuple):
    """All that the rest of a step may know of a throw."""

    bounds: tuple[tuple[str, int, int], ...]
    """The least and the most of each number that is told apart."""
    fields: tuple[tuple[str, Hashable], ...]
    """The check's other fields that are read."""
    ended: Next | None = None
    """Where the step leads, if a rule left it during the throw."""


class Plan:
    def __init__(self, runs_before_splitting: float, reads: Sequence[Reads]) -> None:
        """`reads` is what the house rules say that they read of a counted check, which is the first guess."""
        self.is_on = runs_before_splitting <= 0
        self._runs_left = runs_before_splitting
        self.whole: set[str] = set()
        """The steps that cannot be split."""
        self.cuts: dict[str, list[int] | None] = {"margin": [0]}
        """By number of a check, the values at which it is told apart after the throw. None is every value."""
        for read in reads:
            for number in read.keys() & {"natural", "margin"}:
                if cuts := read[number]:
                    self.cuts[number] = sorted({*(self.cuts.get(number) or ()), *cuts})
        self.fields = ["verdict"]
        """The other fields of a check that are read after the throw."""
        self.keeps_bonus_lazy = True
        """Whether a die that is added before the roll is rolled with it, which saves a throw for each of its faces."""
        self._changes_asked: set[str] = set()
        self._changes_forgotten: set[str] = set()

    def count_run(self, forks: int) -> None:
        """Notes a run of a whole step that passed so many forks in its calls. After enough runs, splitting begins."""
        if forks and not self.is_on:
            self._runs_left -= 2**forks if forks >= MANY_FORKS else 1
            if self._runs_left <= 0:
                self.is_on = True
                raise Retrace

    def tell_apart(self, number: str, cut: int | None) -> NoReturn:
        cuts = self.cuts.get(number) or []
        self.cuts[number] = None if cut is None or len(cuts) >= MOST_CUTS else sorted([*cuts, cut])
        raise Retrace

    def keep_field(self, field: str) -> NoReturn:
        self.fields.append(field)
        raise Retrace

    def roll_bonus_first(self) -> NoReturn:
        self.keeps_bonus_lazy = False
        raise Retrace

    def note_change_asked(self, variable: str) -> None:
        """A rule asks whether its step has written to the variable, so joins must remember that."""
        if variable not in self._changes_asked:
            self._changes_asked.add(variable)
            if variable in self._changes_forgotten:
                raise Retrace

    def remembers_change(self, variable: str) -> bool:
        """Whether a join must remember that a call wrote to the variable."""
        if variable not in self._changes_asked:
            self._changes_forgotten.add(variable)
        return variable in self._changes_asked
