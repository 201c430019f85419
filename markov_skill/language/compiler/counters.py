"""The numbers that a file's rules remember, and how far each must be counted.

A counter that only rises, and that is only compared with fixed numbers, is the same to the rules at every value past
the highest of them. It stops there. That is why `round == 3` can be asked in a challenge that has no last round.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import product
from math import lcm

from markov_skill.errors import LimitError, RuleError
from markov_skill.language.compiler.arithmetic import Value, compared, down, plus, times, whole
from markov_skill.language.source import Place
from markov_skill.rules import AnyVariable, Check, Count, Flag, Pool, Scene, Track
from markov_skill.rules.dice.kinds import twice
from markov_skill.rules.dice.scores import Faces
from markov_skill.rules.party import OffList

REACH = 1000
"""How far a counter without `min` or `max` may go beyond every number that the file compares it with."""
STRIDES = 100
"""Or how many of its own changes, if it is the round or is kept for each character: these multiply the states."""
UNCOUNTED = object()
"""In place of the key of a skill that a game master has allowed for one roll, and for which no count is kept."""


class Moment:
    """What a rule is looking at. `who` is the character that names refer to, and `actor` the one whose event it is."""

    __slots__ = (
        "_skill",
        "actor",
        "added",
        "check",
        "decided",
        "ending",
        "names",
        "order",
        "repeats",
        "scene",
        "to_reroll",
        "unread",
        "who",
    )

    def __init__(self, scene: Scene, who: int = 0, check: Check | None = None, *, skill: str | None = None) -> None:
        self.scene, self.who, self.actor = scene, who, who
        self.check: Check = check  # type: ignore[assignment]  # only rules that have one can name it
        self._skill = skill
        self.names: dict[str, Value] = {}
        self.order = self.ending = ""
        """What a rule has asked for, such as a reroll, and the name of the ending at hand."""
        self.to_reroll: Faces | None = None
        """The faces that a reroll is of, unless it is of all the dice."""
        self.decided = False
        """Whether a rule at this event has set `passed`."""
        self.added = self.repeats = False
        """Whether the rule has just added to a check that is rolled; whether it did so before a reroll."""
        self.unread: dict[Hashable, list[Hashable]] = {}
        """By what they changed, this event's effects whose result has not been read yet."""

    @property
    def skill(self) -> str | None:
        """A check's is read only when it is wanted, since checks that differ in nothing that is read share work."""
        return self.check.skill if self._skill is None and self.check is not None else self._skill

    @skill.setter
    def skill(self, skill: str | None) -> None:
        self._skill = skill

    def settle_advantage(self) -> None:
        """Once the rules before a roll have had their say. Advantage and disadvantage cancel."""
        if (better := "gain advantage" in self.names) != ("gain disadvantage" in self.names):
            self.check.dice = twice(self.check.dice, better)


class Counter:
    """One of a file's own. `low` and `high` are where it stops."""

    def __init__(
        self, name: str, place: Place | None, start: int = 0, low: int | None = None, high: int | None = None
    ) -> None:
        self.name, self.place, self.start, self.low, self.high = name, place, start, low, high
        self.by_character = self.by_skill = self.per_round = False
        self.told = " " not in name and name not in ("round", "checks")
        """What the file did not declare has a space in its name, so that no file can name it."""
        self.shown: str | None = None
        self.skills: Sequence[str] = ()
        self.texts: tuple[str, ...] = ()
        """If it remembers a word: the word that each value stands for."""
        self.open_reads = 0
        """Reads that may tell any two values apart."""
        self.horizon, self.period, self.falls = start, 1, False
        self.stride = 1
        """The most by which one effect moves it."""
        self.cap: int | None = None
        self.expected: tuple[int, ...] = ()
        """By character, a guess at the most that it reaches."""
        self.toward = 0
        """The direction in which it ends the challenge, if it is a track or a pool of the system."""

    def kept_per(self, per: Sequence[str], skills: Sequence[str]) -> Counter:
        self.by_character, self.by_skill, self.per_round = ("character" in per, "skill" in per, "round" in per)
        self.skills = skills
        return self

    def read_up_to(self, horizon: int, period: int = 1) -> None:
        """Says of one read that past `horizon` it sees only the remainder by `period`."""
        self.open_reads -= 1
        self.horizon, self.period = max(self.horizon, horizon), lcm(self.period, period)

    def find_cap(self) -> None:
        """Once every read and write is known, sets the value past which no rule can tell a difference."""
        if not self.open_reads and not self.falls and (self.high is None or self.period == 1):
            self.cap = self.horizon + 1

    def variable(self, everyone: range) -> AnyVariable:
        each: Sequence[Hashable] | None = self.skills if self.by_skill else everyone if self.by_character else None
        if self.by_skill and self.by_character:
            each = list(product(everyone, self.skills))
        return Count(
            self.start, self.low, self.high, each=each, per_round=self.per_round, any_name=True, told=self.told,
            stops_at=self.cap if self.period == 1 else None, texts=self.texts, shown=self.shown,
            expected=self.expected,
        )  # fmt: skip

    def key(self, moment: Moment) -> Hashable:
        if not self.by_skill:
            return moment.who if self.by_character else None
        if moment.skill not in self.skills:
            if isinstance(moment.skill, OffList):
                return UNCOUNTED
            raise RuleError(
                "A rule that is kept for each skill cannot apply to a check that uses none of the challenge's skills. "
                "List them in the setting skills, as in skills=arcana,nature, and ask only about counted checks."
            )
        return (moment.who, moment.skill) if self.by_character else moment.skill

    def read(self, moment: Moment) -> Value:
        return self.start if (key := self.key(moment)) is UNCOUNTED else moment.scene.get(self.name, key)

    def add(self, moment: Moment, amount: Value) -> None:
        self.write(moment, plus(amount, self.read(moment)))

    def write(self, moment: Moment, value: Value) -> None:
        if (key := self.key(moment)) is not UNCOUNTED:
            moment.scene.put(self.name, self.stopped(value), key)

    def stopped(self, value: Value) -> Value:
        if self.high is not None and compared(">=", value, self.high):
            return self.high
        if self.low is not None and compared("<", value, self.low):
            return self.low
        if self.cap is not None and compared(">=", value, self.cap):
            return self.cap if self.period == 1 else self.cap + (whole(value) - self.cap) % self.period
        value = down(value)
        reach = min(REACH, STRIDES * self.stride) if self.by_character or self.name == "round" else REACH
        if self.high is None and self.cap is None and self.toward <= 0 and value > self.horizon + reach:
            raise self.unbounded(self.horizon + reach, "max")
        if self.low is None and self.falls and value < -abs(self.horizon) - reach:
            raise self.unbounded(-abs(self.horizon) - reach, "min")
        return value

    def unbounded(self, bound: int, side: str) -> Exception:
        advice = f"Give it a {side} under [counters], or make it a tally if no rule reads it."
        if self.place is None:
            advice = f"Cap it where it is raised, as in {self.name} = min({self.name} + 1, {self.start})."
        elif "counters" not in self.place.path:
            advice = f"Read it as min({self.name}, 10), or for a lead keep one counter that goes up and down."
        error = LimitError(f"The counter {self.name} can grow without bound, past its limit of {bound}. {advice}")
        return self.place.error(error) if self.place else error


class Borrowed(Counter):
    """A variable of the system. A track stops at 0 on the way down."""

    def __init__(self, name: str, variable: AnyVariable) -> None:
        low, high = (variable.low, variable.high) if isinstance(variable, Count) else (None, None)
        super().__init__(name, None, variable.start, 0 if isinstance(variable, Track) else low, high)
        self.by_character, self.stride = variable.each is not None, REACH
        self.toward = {Track: 1, Pool: -1}.get(type(variable), 0)
        self.exploding = False
        """Whether what is added to it may have no highest value, and so can only be compared."""
        if isinstance(variable, Flag):
            self.low, self.high = 0, 1
        elif isinstance(variable, Track):
            self.horizon = variable.limit

    def find_cap(self) -> None:
        """It has none, since the system reads it too."""

    def add(self, moment: Moment, amount: Value) -> None:
        if self.toward > 0 and not self.by_character:  # as an attribute, so that the system can ration it
            setattr(moment.scene, self.name, self.stopped(plus(amount, self.read(moment))))
        else:
            super().add(moment, amount)

    def advance(self, moment: Moment, amount: Value) -> None:
        """Moves a track or a pool toward its ending without reading it, which lets the engine hold it more cheaply."""
        amount = down(amount) if self.exploding else whole(amount)
        moment.scene.add(self.name, times(amount, self.toward))
