"""What a game master has ruled for one check, and a scene in which the rules run under it.

A ruling is no part of any state. The scene runs from step to step until the check has been made, so that every
position that it hands on is an ordinary one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from markov_skill.diagnostics.branching import Branching
from markov_skill.rules import Check, Ending, Next, Scene, System, Then
from markov_skill.rules.dice.kinds import twice
from markov_skill.rules.order import without_order
from markov_skill.rules.party import OffList
from markov_skill.rules.scene import option_text
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import Position

T = TypeVar("T")
Choices = tuple[tuple[str, str], ...]
"""Questions, each with the option that was taken."""
NO_SKILL = OffList("ruling")
"""For a success or a failure that is put down to no skill, and so uses none up."""
GAINS = {"advantage": "gain advantage", "disadvantage": "gain disadvantage"}
PLAIN_ROLL = 10
"""For rules that look, a result without dice is this roll, which just passes or just misses."""


class Terms(NamedTuple):
    """They hold for his next check of his own. With no `who`, he is whoever is chosen to act."""

    who: int | None
    skill: OffList | None = None
    dc: int | None = None
    bonus: int = 0
    edges: tuple[str, ...] = ()
    """Keys of `GAINS`."""
    verdict: bool | None = None
    die: int | None = None
    total: int | None = None
    has_modifier: bool = True
    """False if only the total tells anything of it."""
    offers: frozenset[str] = frozenset()
    """The questions to which he says yes. Until he has rolled, he says no to all others."""
    routes: tuple[Choices, ...] = ()
    """The ways to choose that fit the ruling. Where they differ, he is asked."""
    check_number: int | None = None
    """If given, they are for that check of the step instead, counting from 0, and settle no choice."""


class Ruled(Branching):
    """Subclasses set `terms` before a run, and say in `_select` how a choice is made."""

    __slots__ = ("_actor", "_checks", "_in_force", "_made", "_pending", "_unrolled", "_wanted", "terms")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self.terms: Sequence[Terms] = ()

        def begin_turn(scene: Scene, who: int) -> None:
            if scene is self:
                self._begin_turn(who)

        system.hooks["turn"].insert(0, begin_turn)

    def _run(self, step: Then) -> Position | Ending:
        self._pending = next((terms for terms in self.terms if terms.check_number is None), None)
        self._actor = self._pending.who if self._pending else None
        self._wanted = set(self._pending.offers if self._pending else ())
        self._made: Choices = ()
        self._checks = 0
        self._in_force: list[Terms] = []
        """Those of the check that is being made."""
        self._unrolled: Check | None = None
        return super()._run(step)

    def run(self, step: Then) -> Next:
        onward = super().run(step)
        while self._pending and isinstance(onward, Then) and self._is_his(onward):
            onward = super().run(onward)
        return onward

    def _is_his(self, step: Then) -> bool:
        return self._actor is None or without_order(step)[1].arguments[:1] == (self._actor,)

    def _begin_turn(self, who: int) -> None:
        if self._actor is None:
            self._actor = who

    def announce_turn_over(self) -> None:
        self._pending = None

    # Choices

    def _select(self, ask: str, labels: Mapping[int, str], typical: int) -> int:
        """The place of the option to take."""
        raise NotImplementedError

    def choose(self, options: Sequence[T], **how: Any) -> T:
        ask, allowed = how["ask"], how.get("allowed")
        labels = distinct(
            {
                place: option_text(option, how.get("label"))
                for place, option in enumerate(options)
                if allowed is None or allowed(option)
            }
        )
        if fitting := self._fitting(ask, labels):
            labels, kept = fitting, [options[place] for place in fitting]
            how = how | {"allowed": kept.__contains__}
        place = self._select(ask, labels, options.index(super().choose(options, **how)))
        if len(labels) > 1 or fitting:
            self._made += ((ask, labels[place]),)
        return options[place]

    def _fitting(self, ask: str, labels: Mapping[int, str]) -> dict[int, str]:
        routes = [route for route in self._pending.routes if set(self._made) <= set(route)] if self._pending else []
        return {place: label for place, label in labels.items() if any((ask, label) in route for route in routes)}

    def may(self, ask: str, *, typical: bool | Callable[[], bool], allowed: Callable[[], bool] | None = None) -> bool:
        if not (self._pending or ask in self._wanted):
            return super().may(ask, typical=typical, allowed=allowed)
        if ask not in self._wanted or (allowed and not allowed()):
            return False
        self._wanted.remove(ask)
        return True

    # The check

    def ruled_skill(self, who: int) -> str | None:
        return self._pending.skill if self._pending and who == self._actor else None

    def has_no_dice(self, check: Check) -> bool:
        return check is self._unrolled or super().has_no_dice(check)

    def is_awaited(self, check: Check) -> bool:
        """Whether it is the check that the character makes for his turn."""
        return bool(self._pending) and check.who == self._actor and check.kind != "resist"

    def _make(self, check: Check) -> Check:
        own = [self._pending] if self._pending and self.is_awaited(check) else []
        ruled = [*own, *(terms for terms in self.terms if terms.check_number == self._checks)]
        self._checks += 1
        for terms in own:
            if terms.skill:
                check.skill, check.modifier = terms.skill, self.system.party[check.who].modifier(terms.skill)
            if terms.verdict is not None:
                self._pending = None
                return self._without_dice(check, terms.verdict)
        if ruled:
            self._shape_as_ruled(check, ruled)
        else:
            self._shape(check)
        self._pending, self._in_force = None if own else self._pending, ruled
        return self._throw(check)

    def _shape_as_ruled(self, check: Check, ruled: Sequence[Terms]) -> None:
        """The rules see the ruling. Her DC is the last word, even where one of them would raise it."""
        dc = next((terms.dc for terms in reversed(ruled) if terms.dc is not None), None)
        check.dc = check.dc if dc is None else dc
        check.bonus += sum(terms.bonus for terms in ruled)
        check.granted = tuple({GAINS[edge] for terms in ruled for edge in terms.edges})
        self._shape(check)
        check.dc = check.dc if dc is None else dc
        if len(check.granted) == 1:  # no file's rules have taken it up
            better, (die, already) = GAINS["advantage"] in check.granted, check.dice.rethrown or (check.dice, None)
            check.dice = twice(die, better) if already in (None, better) else die

    def _without_dice(self, check: Check, verdict: bool) -> Check:
        """No rule on rolls applies, so that Help and the like wait for the next."""
        check.natural, check.verdict = PLAIN_ROLL, verdict
        check.dc = int(check.total) + (0 if verdict else 1)
        self._unrolled = check
        return check


def distinct(labels: Mapping[int, str]) -> dict[int, str]:
    seen: Counter[str] = Counter()
    numbered = {}
    for place, label in labels.items():
        seen[label.lower()] += 1
        numbered[place] = label if seen[label.lower()] == 1 else f"{label} ({seen[label.lower()]})"
    return numbered
