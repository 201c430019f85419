"""Runs a step of the rules on the replies given so far, and stops at the first roll or choice that has none."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeVar

from markov_skill.playing.terms import Ruled, Terms, distinct
from markov_skill.rules import NEVER, Check, Dice, Ending, Then, then
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score, total_of
from markov_skill.rules.order import with_order
from markov_skill.rules.scene import option_text
from markov_skill.rules.text import sum_text, title_case, words
from markov_skill.rules.walker import Position

T = TypeVar("T")
PURPOSES = {"resist": "to resist", "aid": "to aid", "recovery": "to recover", "group": "in the group check"}


class PendingCheck(NamedTuple):
    """A check that is about to be rolled. `added` holds its modifier and its bonus, unless they are 0."""

    title: str
    added: tuple[int, ...]
    dc: int
    kind: str
    who: int
    number: int | None
    """Its place among the step's checks. None for a reroll or a save, whose terms are settled."""


class Prompt(NamedTuple):
    """A reply is the total of the `dice`, or else a key of `labels`. A "throw" asks a score of the single dice."""

    kind: Literal["choice", "pick", "dice", "throw"]
    text: str
    labels: Mapping[int, str]
    weights: Mapping[int, int]
    """By reply, unless it is a choice."""
    dice: Dice | None = None
    attempt: PendingCheck | None = None
    typical: int | None = None
    from_faces: Callable[[Sequence[int]], int | None] | None = None
    """For a throw: the reply if the dice showed these faces, or None if they cannot have."""

    @property
    def is_offer(self) -> bool:
        return self.kind == "choice" and set(self.labels.values()) == {"yes", "no"}


class Reply(NamedTuple):
    asked: str
    value: int
    faces: tuple[int, ...] = ()
    """What the single dice showed, if that was given."""


class Correction(NamedTuple):
    """A variable's stored value, set by hand in the middle of a step."""

    address: int
    value: int


Trail = tuple[Reply | Correction | Terms, ...]
"""Terms hold from the start of the step, wherever they stand."""


class TurnStart(NamedTuple):
    """With the variables, and what the step had tallied, before any rule for that turn ran."""

    who: int
    step: Then
    values: tuple[int, ...]
    tallies: Counter[str]


class Stop(NamedTuple):
    """Where a step stands after some replies: at a prompt, at the next step, or at an ending."""

    at: Prompt | Position | Ending
    values: tuple[int, ...]
    tallies: Counter[str]
    said: tuple[str, ...]
    """Since the last reply."""
    passed: bool | None
    """Whether the check passed, if the last reply was its roll."""
    turn: TurnStart | None
    """The turn that began in this step."""
    between_turns: bool = False
    """True if the rules have said that this step is part of nobody's turn."""
    is_settled: bool = False
    """True if a ruling has given a check its result."""
    awaits_total: bool = False
    """True if a total has been called for a check that is yet to come."""
    likelihood: Fraction | int = 1
    """The chance of the total that was called, if its check has come since the last reply."""
    refusal: str = ""
    """Why the dice cannot have shown what was called."""


class OutOfStep(Exception):
    """The rules do not ask what a reply was given to."""


class _Unanswered(Exception):
    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt


class _Impossible(Exception):
    pass


class Prompter(Ruled):
    """Once the replies run out it stops, or in `results_of` it goes every way."""

    __slots__ = (
        "_announced", "_between", "_branching", "_called", "_check", "_faces", "_given", "_is_settled", "_likelihood",
        "_refusal", "_said", "_save", "_tallies", "_trail", "_turn",
    )  # fmt: skip

    def stop(self, position: Position, trail: Trail) -> Stop:
        self._follow(trail, branching=False)
        at: Prompt | Position | Ending
        try:
            (at,) = self.ways(position)
        except _Unanswered as unanswered:
            at = unanswered.prompt
        if self._trail and not self._refusal:
            raise OutOfStep
        passed = None if self._check is None else bool(self._check)
        if self._called is not None:
            self._said[self._called] += ", a pass" if passed else ", a miss"
        likelihood = 0 if self._refusal else self._likelihood
        awaits_total = bool(self._pending and self._pending.total is not None)
        return Stop(
            at, self.values(), self._tallies, tuple(self._said), passed, self._turn, self._between,
            self._is_settled or self._unrolled is not None, awaits_total, likelihood, self._refusal,
        )  # fmt: skip

    def _follow(self, trail: Trail, branching: bool) -> None:
        self.terms = [each for each in trail if isinstance(each, Terms)]
        self._given, self._branching = [each for each in trail if not isinstance(each, Terms)], branching

    def results_of(self, position: Position, trail: Trail, dice: Dice) -> list[tuple[int, ...]]:
        """The totals of the dice that are asked for next, in runs that nothing later in the step tells apart."""
        self._follow(trail, branching=True)
        cuts = {cut for _ in self.ways(position) for cut in self.rolls[0].cuts}
        runs: list[list[int]] = []
        for total in dice.pmf.totals:
            if total in cuts or not runs:
                runs.append([])
            runs[-1].append(total)
        return [tuple(run) for run in runs]

    def _run(self, step: Then) -> Position | Ending:
        self._trail = deque(self._given)
        self._tallies: Counter[str] = Counter()
        self._forget()
        self._check: Check | None = None
        self._save: Check | None = None
        self._is_settled, self._refusal = False, ""
        self._turn: TurnStart | None = None
        self._between = False
        self._announced: tuple[str, Callable[[Any], str] | None] = "", None
        try:
            return super()._run(step)
        except _Impossible as impossible:
            self._refusal = str(impossible)
            return NEVER

    def _forget(self) -> None:
        """What came before a reply has been told already."""
        self._said: list[str] = []
        self._called: int | None = None
        """The place in `_said` of a roll whose result was called."""
        self._likelihood: Fraction | int = 1

    def _reply(self, prompt: Prompt) -> int | None:
        """None if the replies have run out, and every way is to be tried."""
        while self._trail and isinstance(correction := self._trail[0], Correction):
            self._trail.popleft()
            self._changed.add(correction.address)
            self._store(correction.address, correction.value)
            self._forget()
            self._check = None
        if not self._trail:
            if self._branching:
                return None
            raise _Unanswered(prompt)
        reply = self._trail.popleft()
        if not isinstance(reply, Reply) or reply.asked != prompt.text:
            raise OutOfStep
        if prompt.labels and reply.value not in prompt.labels:
            raise OutOfStep
        self._forget()
        self._faces = reply.faces
        if prompt.kind != "throw":
            self._check = None
        return reply.value

    def _labelled(self, prompt: Prompt) -> int:
        if len(prompt.labels) == 1:
            return next(iter(prompt.labels))
        reply = self._reply(prompt)
        return self.fork(list(prompt.labels)) if reply is None else reply

    def _announcement(self) -> tuple[str, Callable[[Any], str] | None]:
        announced, self._announced = self._announced, ("", None)
        return announced

    def _rolled(self, dice: Dice, text: str, attempt: PendingCheck | None = None) -> Any:
        totals, weights = dice.pmf.totals, dice.pmf.weights
        if len(totals) == 1:
            return totals[0]
        reply = self._reply(Prompt("dice", text, {}, dict(zip(totals, weights, strict=True)), dice, attempt))
        if reply is None:
            return super().roll(dice)
        return total_of(dice, self._faces) if self._faces else reply

    # What the rules call

    def announce_roll(self, text: str, label: Callable[[Any], str] | None = None) -> None:
        self._announced = text, label

    def announce_no_turn(self) -> None:
        self._between = True

    def announce_save(self, save: Check) -> None:
        self._save = save

    def roll(self, dice: Dice) -> Any:
        if (save := self._save) is not None:
            self._save = None
            return self._natural(save)
        purpose, _ = self._announcement()
        if self._said[-1:] == [purpose]:  # a rule's name, which the prompt now gives
            self._said.pop()
        return self._rolled(dice, f"{purpose}: roll {dice}" if purpose else f"Roll {dice}")

    def reveal(self, which: Dice) -> int:
        text, label = self._announcement()
        weights = dict(zip(which.pmf.totals, which.pmf.weights, strict=True))
        return self._labelled(Prompt("throw", text, {each: option_text(each, label) for each in weights}, weights))

    def draw_score(self, roll: Roll, score: Score) -> int:
        pmf, self._faces = roll.possible(score), ()
        labels = {value: str(value) for value in pmf.totals}
        weights = dict(zip(pmf.totals, pmf.weights, strict=True))
        text = f"{score.text}, of the {roll.dice}?"
        value = self._labelled(
            Prompt("throw", text, labels, weights, from_faces=lambda each: roll.score_by(each, score))
        )
        if self._faces and (total := total_of(roll.dice, self._faces)) is not None:
            roll.total, roll.fresh = total, True
        return value

    def pick(self, options: Sequence[T]) -> T:
        text, label = self._announcement()
        name: Callable[[Any], str] = self.system.name_of if options is self.system.everyone else _name
        weights = Counter(map(options.index, options))
        labels = {place: option_text(options[place], label or name) for place in weights}
        return options[self._labelled(Prompt("pick", text or "Pick one at random", distinct(labels), weights))]

    def chance(self, chance: Fraction) -> bool:
        text, _ = self._announcement()
        if not 0 < chance < 1:
            return chance >= 1
        weights = {0: chance.denominator - chance.numerator, 1: chance.numerator}
        ask = f"{text} (a chance of {chance})" if text else f"Does a chance of {chance} come up?"
        return bool(self._labelled(Prompt("pick", ask, {0: "no", 1: "yes"}, weights)))

    def _select(self, ask: str, labels: Mapping[int, str], typical: int) -> int:
        return self._labelled(Prompt("choice", ask, labels, {}, typical=typical))

    def say(self, text: str, *values: object) -> None:
        self._said.append(text.format(*values) if values else text)

    def _natural(self, check: Check) -> Any:
        ruled, self._in_force = self._in_force, []
        for terms in ruled:
            if (terms.die, terms.total) != (None, None):
                return self._as_called(check, terms)
        number = None if check.rerolled or check.kind == "save" else self._checks - 1
        added = tuple(filter(None, (int(check.modifier), int(check.bonus))))
        attempt = PendingCheck(self._title(check), added, int(check.dc), check.kind, check.who, number)
        comma = "" if attempt.title.endswith("rolls") else ","
        dice, _ = check.dice.rethrown or (check.dice, None)
        text = f"{attempt.title}{comma} {dice}{sum_text(added)}{comma} against DC {attempt.dc}"
        natural = self._rolled(check.dice, text, attempt)
        bool(natural + sum(added) >= attempt.dc)  # no result may hold both passes and misses
        self._check = check
        return natural

    def _as_called(self, check: Check, terms: Terms) -> int:
        """What a die and a total differ by is a bonus. With no modifier on the sheet, the die is no 1 and no 20."""
        pmf, added = check.dice.pmf, int(check.modifier) + int(check.bonus)
        natural = terms.die if terms.total is None or terms.die is not None else terms.total - added
        assert natural is not None
        if not terms.has_modifier and terms.die is None:
            plain = pmf.totals[1:-1] or pmf.totals
            natural = min(plain, key=lambda total: abs(total - (natural or 0)))
        if not check.dice.can_show(natural):
            raise _Impossible(
                impossible_roll(check.dice, added, None if terms.die is not None else terms.total, natural)
            )
        if terms.total is not None:
            check.bonus += terms.total - natural - added
        if terms.die is not None:
            sums = sum_text(filter(None, (int(check.modifier), int(check.bonus))))
            result = f"{natural}{sums} = {natural + check.modifier + check.bonus}" if sums else str(natural)
        else:
            result = f"a total of {terms.total}"
            weight = pmf.weights[pmf.totals.index(min(natural, pmf.totals[-1]))]
            self._likelihood = Fraction(weight, sum(pmf.weights)) if terms.has_modifier else 1
        self._check, self._called, self._is_settled = check, len(self._said), True
        self._said.append(f"{self._title(check)} against DC {int(check.dc)}: {result}")
        return natural

    def _title(self, check: Check) -> str:
        """As in "Wolves on the Hunt: Rogue rolls Stealth to resist"."""
        edge = check.dice.rethrown and ("with advantage" if check.dice.rethrown[1] else "with disadvantage")
        if check.kind == "save":
            return " ".join(filter(None, (f"{self.system.name_of(check.who)}'s {check.name}", edge)))
        skill = title_case(check.skill) if check.skill else ""
        name = f"{check.name}:" if check.name.lower() not in ("", skill.lower()) else ""
        purpose = PURPOSES.get(check.kind, "") if check.kind == "resist" or not name else ""
        verb = "rerolls" if check.rerolled else "rolls"
        return " ".join(filter(None, (name, self.system.name_of(check.who), verb, skill, purpose, edge)))

    def _tally(self, name: str, amount: int) -> None:
        self._tallies[name] += int(amount)

    def _begin_turn(self, who: int) -> None:
        super()._begin_turn(who)
        step = with_order(self._order, then(self.system.take_turn, who))
        self._turn = TurnStart(who, step, self.values(), self._tallies.copy())


def impossible_roll(dice: Dice, added: int, total: int | None, natural: int) -> str:
    """The refusal of a total that was called, or with None of a die."""
    (die, _), totals = dice.rethrown or (dice, None), dice.pmf.totals
    low, high = (totals[0], totals[-1]) if total is None else (totals[0] + added, totals[-1] + added)
    reach = f"{low} or more" if dice.pmf.open else f"from {low} to {high}"
    if total is None:
        return f"{die} cannot show {natural}. Give the roll without any modifier, {reach}."
    return (
        f"{die}{sum_text([added] if added else [])} cannot come to {total}: it goes {reach}. "
        "If something else was added, give it too, as in +2."
    )


def _name(option: object) -> str:
    """A rule may pick among its own methods."""
    return words(str(getattr(option, "__name__", option)))
