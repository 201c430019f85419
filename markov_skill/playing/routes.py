"""What a character can do with his turn, found by running the rules: each way to choose, and the check it leads to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from markov_skill.errors import LimitError
from markov_skill.playing.terms import Choices, Ruled, Terms
from markov_skill.rules import NEVER, Check, Ending, Then
from markov_skill.rules.counting import would_count_as_pass
from markov_skill.rules.walker import Position

MOST_WAYS = 20_000


@dataclass
class Route:
    """It has no `check` if his turn ends without one. Dice before the check may give it several modifiers and DCs."""

    choices: Choices
    is_typical: bool
    check: Check | None
    offers: dict[str, None] = field(default_factory=dict)
    """The questions of yes or no that he may meet on it."""
    modifiers: set[int] = field(default_factory=set)
    dcs: set[int] = field(default_factory=set)
    reached: Fraction = Fraction(0)
    passing: Fraction = Fraction(0)

    @property
    def chance(self) -> Fraction:
        """That the check passes, if nothing is spent but what the terms name."""
        return self.passing / self.reached

    @property
    def is_for_progress(self) -> bool:
        """Not so for aid, discovery and the like."""
        return self.check is not None and self.check.kind in ("turn", "group")

    @property
    def counts(self) -> bool:
        return self.check is not None and (self.check.counted or self.check.kind == "group")


class _Arrived(Exception):
    pass


class Router(Ruled):
    __slots__ = ("_check", "_choices", "_is_typical", "_offers", "_passed")

    def routes(self, position: Position, terms: Terms) -> list[Route]:
        """In the order in which the rules list their options."""
        self.terms, found = (terms,), dict[Choices, Route]()
        for number, _ in enumerate(self.ways(position)):
            if number > MOST_WAYS:
                raise LimitError(f"One turn is past the limit of {MOST_WAYS:,} ways to go. Answer its prompts instead.")
            route = found.setdefault(self._choices, Route(self._choices, self._is_typical, self._check))
            route.offers |= dict.fromkeys(self._offers)
            if self._check is not None:
                route.check = route.check if route.check is not None else self._check
                route.modifiers.add(int(self._check.modifier + self._check.bonus))
                route.dcs.add(int(self._check.dc))
                route.reached += self.chance_of_way()
                route.passing += self.chance_of_way() * self._passed
        return list(found.values())

    def _run(self, step: Then) -> Position | Ending:
        self._check: Check | None = None
        self._choices: Choices = ()
        self._offers: list[str] = []
        self._is_typical, self._passed = True, False
        try:
            return super()._run(step)
        except _Arrived:
            return NEVER

    def announce_turn_over(self) -> None:
        raise _Arrived

    def _select(self, ask: str, labels: Mapping[int, str], typical: int) -> int:
        if not self._pending or len(labels) == 1:
            return typical
        place = self.fork(list(labels))
        self._choices += ((ask, labels[place]),)
        self._is_typical &= place == typical
        return place

    def may(self, ask: str, *, typical: bool | Callable[[], bool], allowed: Callable[[], bool] | None = None) -> bool:
        if allowed and not allowed():
            return False
        self._offers.append(ask)
        return ask in self._wanted and super().may(ask, typical=typical)

    def _throw(self, check: Check, tallied: bool = True) -> Check:
        if self._in_force and self._check is None:
            self._check = check.twin(modifier=int(check.modifier), bonus=int(check.bonus), dc=int(check.dc))
        return super()._throw(check, tallied)

    def _make(self, check: Check) -> Check:
        if not self.is_awaited(check):
            return super()._make(check)
        made = super()._make(check)
        self._check = made if self._check is None else self._check
        self._passed = bool(made)  # this stands if a rule ends the challenge as the check is counted
        self._passed = would_count_as_pass(self, made)
        raise _Arrived
