"""Why a challenge may never end: states that play can come to, and from which no way leads to an ending."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markov_skill.diagnostics.survey import Surveyor
from markov_skill.errors import MarkovSkillError
from markov_skill.rules import Check, Ending, Play, Setup, System
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import Position
from markov_skill.rules.wording import is_score, slot_text

MOST_SAID = 2
LONG_SEARCH = 200_000
"""Runs of a step that are spent on a trap that is known to be there."""
SHORT_SEARCH = 500
ADD_A_LIMIT = "add a limit on rounds, such as the house rule round-limit"


class _Witness(Surveyor):
    """Notes what the rules say, and how the checks turn out."""

    __slots__ = ("passed", "said")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self.said: dict[str, None] = {}
        self.passed: set[bool] = set()

    def say(self, text: str, *values: object) -> None:
        self.said[text.format(*values) if values else text] = None

    def _throw(self, check: Check, tallied: bool = True) -> Check:
        self.passed.add(bool(super()._throw(check, tallied)))
        return check


class _TooFar(Exception):
    pass


class _TrapFinder:
    def __init__(self, setup: Setup, free: bool, most_runs: int) -> None:
        self.scene, self.most_runs = Surveyor.of(setup.build(), free=free), most_runs
        self._onward: dict[Position, list[Position | Ending]] = {}
        self._can_end: set[Position] = set()

    def trap(self) -> list[Position]:
        """States that all lead to each other and nowhere else. Empty if none are found."""
        walker = Surveyor.of(self.scene.system, free=self.scene.free)
        try:
            for position, _ in walker.survey(self.most_runs):
                if trapped := self.reached(position):
                    return self._innermost(trapped)
        except (_TooFar, MarkovSkillError):
            pass
        return []

    def reached(self, start: Position) -> list[Position]:
        """All that can be reached from there, or none if an ending can."""
        came_from: dict[Position, Position | None] = {start: None}
        waiting = [start]
        while waiting:
            position = waiting.pop()
            for onward in self._leads_to(position):
                if isinstance(onward, Ending) or onward in self._can_end:
                    self._can_end.update(_route(position, came_from))
                    return []
                if onward not in came_from:
                    came_from[onward] = position
                    waiting.append(onward)
        return list(came_from)

    def _innermost(self, trapped: list[Position]) -> list[Position]:
        while len(inner := self.reached(trapped[-1])) < len(trapped):
            trapped = inner
        return trapped

    def _leads_to(self, position: Position) -> list[Position | Ending]:
        if position not in self._onward:
            if self.scene.runs > self.most_runs:
                raise _TooFar
            self._onward[position] = list(dict.fromkeys(self.scene.ways(position)))
        return self._onward[position]


def _route(last: Position, came_from: dict[Position, Position | None]) -> Iterator[Position]:
    position: Position | None = last
    while position is not None:
        yield position
        position = came_from[position]


def why_endless(setup: Setup, play: Play, known: bool) -> str | None:
    """The cause and the remedy, from one trap. Unless the challenge is `known` to have one, the search is short."""
    search = _TrapFinder(setup, play == "optimal", LONG_SEARCH if known else SHORT_SEARCH)
    if not (trap := search.trap()):
        return (
            f"It may never end: play can come to where no ending is in reach. To end it, {ADD_A_LIMIT}."
            if known
            else None
        )
    witness = _Witness.of(search.scene.system, free=search.scene.free)
    for position in trap:
        list(witness.ways(position))
    cause, remedy = _cause(witness)
    stuck = f"play can get stuck{_score(witness.system, trap)}, where {cause}"
    return f"It may never end: {stuck} To end it, {remedy}, or {ADD_A_LIMIT}."


def _score(system: System, trap: list[Position]) -> str:
    """As far as it is the same throughout the trap."""
    fixed = [
        slot_text(system, slot, trap[0].values[address] + slot.origin)
        for address, slot in enumerate(system.slots())
        if is_score(slot) and len({position.values[address] for position in trap}) == 1
    ]
    return f", as at {' and '.join(text.replace(':', '') for text in fixed)}" if fixed else ""


def _cause(witness: _Witness) -> tuple[str, str]:
    said = list(witness.said)
    quoted = " " + " ".join(said[:MOST_SAID]) + (" And so on." if said[MOST_SAID:] else "") if said else ""
    if not witness.passed:
        return f"nobody rolls any more.{quoted}", "leave the party something that it can always roll"
    if witness.passed == {False}:
        return "no check can pass, and misses bring no ending nearer.", "lower the DC or make misses cost something"
    if witness.passed == {True}:
        return "every check passes, and that brings no ending nearer.", "make a success count toward an ending"
    return "neither a pass nor a miss can bring about an ending.", "add an ending that can still be reached"
