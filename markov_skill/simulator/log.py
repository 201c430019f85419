"""One play, told roll by roll."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple

from markov_skill.rules import Check, Dice, Next, Scene, System, Then, d20
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score, sides_shown
from markov_skill.rules.scene import option_text
from markov_skill.rules.text import sum_text, words
from markov_skill.rules.variables import Slot
from markov_skill.rules.wording import slot_text
from markov_skill.simulator.game import Chooser, Game, T


class LogLine(NamedTuple):
    """`turn` names the character whose turn it is, and is empty between turns."""

    round: int
    turn: str
    text: str


class Narrator(Game):
    """A game that writes down what happens. It listens to its system's turns, so it needs a system of its own."""

    __slots__ = ("_rolls_told", "_told", "_turn", "lines")

    def __init__(self, system: System, slots: Sequence[Slot], rng: Random, policy: Chooser | None) -> None:
        super().__init__(system, slots, rng, policy)
        self.lines: list[LogLine] = []
        self._turn = ""
        self._rolls_told: list[tuple[int, str]] = []
        """The DC and the sum of each roll that rules may still change, the latest last."""
        self._told = [slot.stored_start for slot in slots]
        system.hooks["turn"].insert(0, self._begin_turn)

    def say(self, text: str, *values: object) -> None:
        self._tell(text.format(*values) if values else text)

    def roll(self, dice: Dice) -> int:
        total = super().roll(dice)
        if len(dice.pmf.totals) == 1 and (sides := sides_shown(dice, total)):  # only its single dice matter
            self._tell(f"{dice} shows {', '.join(str(side.face) or 'a blank' for side in sides)}.")
        elif dice.text:
            self._tell(f"{dice} rolls {total}.")
        return total

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> int:
        total = super().score(terms)
        self._tell(f"{', plus '.join(score.text for _, score in terms)}: {total}.")
        return total

    def chance(self, chance: Fraction) -> bool:
        happens = super().chance(chance)
        if 0 < chance < 1:
            self._tell(f"A chance of {chance} {'comes' if happens else 'does not come'} up.")
        return happens

    def reset_round(self) -> None:
        self._tell_changes()
        super().reset_round()
        self._told = list(self._values)

    def _begin_turn(self, scene: Scene, who: int) -> None:
        self._tell_changes()
        self._turn = self.system.name_of(who)

    def _run_step(self, step: Then) -> Next:
        if step.step.__name__ in ("end_round", "_round_end"):
            self._turn = ""
        onward = super()._run_step(step)
        self._tell_changes()
        return onward

    def _tally(self, name: str, amount: int) -> None:
        super()._tally(name, amount)
        if name == "rounds":
            self._turn = ""
        elif name != "checks" and amount:
            self._tell(f"{words(name)}: {self.totals[name]} so far")

    def _chosen(self, option: T, ask: str, label: Callable[[T], str] | None) -> T:
        if option is not False:
            self._tell(f"{ask} {option_text(option, label)}")
        return option

    def _natural(self, check: Check) -> int:
        check.natural = super().roll(check.dice)
        self._rolls_told.append((check.dc, _sum_text(check)))
        self._tell(self._check_text(check))
        return check.natural

    def _throw(self, check: Check, tallied: bool = True) -> Check:
        rerolls = check.rerolls
        super()._throw(check, tallied)
        told = self._rolls_told.pop()
        if check.rerolls != rerolls:
            return check  # the new roll has been told to its end
        if told != (check.dc, _sum_text(check)):
            self._tell(f"At DC {check.dc}, that makes it {_sum_text(check)}.")
        if bool(check) != (check.margin >= 0):
            self._tell(f"A rule makes it a {'pass' if check else 'miss'}.")
        return check

    def _check_text(self, check: Check) -> str:
        what = words(check.skill).title() if check.skill else "a check"
        remarks = [] if check.kind == "turn" else [words(check.kind)]
        remarks += [] if check.dice is d20 else [str(check.dice)]
        aside = f" ({', '.join(remarks)})" if remarks else ""
        verb = "rerolls" if check.rerolled else "rolls"
        return f"{self.system.name_of(check.who)} {verb} {what}{aside} against DC {check.dc}: {_sum_text(check)}."

    def _tell(self, text: str) -> None:
        self._tell_changes()
        self.lines.append(LogLine(self.totals["rounds"], self._turn, text))

    def _tell_changes(self) -> None:
        for slot, told, value in zip(self._slots, self._told, self._values, strict=True):
            if value != told and slot.variable.told:
                text = slot_text(self.system, slot, value + slot.origin)
                self.lines.append(LogLine(self.totals["rounds"], self._turn, text))
        self._told = list(self._values)


def _sum_text(check: Check) -> str:
    """As in "8 + 9 = 17, a pass"."""
    sums = sum_text(filter(None, (check.modifier, check.bonus)))
    total = f"{check.natural}{sums} = {check.total}" if sums else check.total
    return f"{total}, a {'pass' if check.margin >= 0 else 'miss'}"
