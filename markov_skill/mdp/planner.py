"""What every method for optimal play can be asked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from markov_skill.arrays import Array
from markov_skill.evaluation.precision import Figures
from markov_skill.evaluation.solution import Solution
from markov_skill.number import Number
from markov_skill.rules import WIN


class Policy(NamedTuple):
    """What to do in a state, which is given by its code."""

    leaves: Callable[[int], list[int]]
    """The leaves that stand for the option to take."""
    inside: Callable[[int], dict[int, Array]] = lambda _: {}
    """At a throw with a subgame, by stage and class the option to take."""


class Planner(Protocol):
    """Plans the best play in one lane. States are given by their codes, and any method may raise `LimitError`."""

    def holds(self, codes: Sequence[int]) -> bool:
        """Whether it can be asked about these states."""

    def wins(self, codes: Sequence[int]) -> list[Number]:
        """For each state, the best chance to win, or an interval that is proven to hold it."""

    def interval_wins(self, codes: Sequence[int]) -> list[Number]:
        """As `wins`, for figures that are not shown, so that even a round one may stay an interval."""
        return self.wins(codes)

    def solutions(self, codes: Sequence[int]) -> list[Solution]:
        """For each state, every ending and total, with how far they are proven."""

    def policy(self, codes: Sequence[int]) -> Policy:
        """The play that `solutions` reports, for all the states that it comes to from these."""

    def figures(self, codes: Sequence[int], names: Sequence[str]) -> list[Figures]:
        """For each state, the endings and totals of these names. A total that is not proven raises `UnprovenError`."""
        if list(names) == [WIN.name]:
            return [(win,) for win in self.wins(codes)]
        return [tuple(map(solution.figure, names)) for solution in self.solutions(codes)]
