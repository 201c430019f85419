"""Dice that have been rolled, and what the rules have read off them so far."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from markov_skill.errors import RuleError
from markov_skill.rules.dice.joint import conditional
from markov_skill.rules.dice.kinds import Dice
from markov_skill.rules.dice.pmf import Pmf
from markov_skill.rules.dice.scores import TOTAL, Faces, Score, sides_shown, total_of


class Roll:
    """It is `fresh` if `total` is just what `scene.roll` gave in this step, which then knows the single dice.

    After a reroll of some dice, `dice` are those that were rolled again, and `earlier` is the roll that they came from,
    with the faces that they showed.
    """

    __slots__ = ("dice", "earlier", "fresh", "known", "total")

    def __init__(self, dice: Dice, total: int, fresh: bool = True, earlier: tuple[Roll, Faces] | None = None) -> None:
        self.dice, self.total, self.fresh, self.earlier = dice, total, fresh, earlier
        self.known: dict[Score, int] = {}

    def possible(self, score: Score) -> Pmf:
        """What a score can be, given the total and the scores that are known."""
        known = self.known | ({TOTAL: self.total} if len(self.dice.pmf.totals) > 1 else {})
        bounds = tuple((int(value), int(value)) for value in known.values())
        numbers = tuple(((0, each),) for each in (*known, score))
        if pmf := conditional(((0, self.dice),), numbers, bounds, len(known)):
            return pmf
        raise RuleError(f"{self.dice} cannot show {self.total}. Ask about single dice before changing the roll.")

    def score_by(self, faces: Sequence[int], score: Score) -> int | None:
        """The score if the dice show these faces. None if by what is known they do not."""
        total = total_of(self.dice, faces)
        if total is None or total != self.total or (sides := sides_shown(self.dice, total)) is None:
            return None
        return score.of(sides) if all(each.of(sides) == value for each, value in self.known.items()) else None

    def kept(self) -> KeptRoll | None:
        """None if the check's `natural` says as much."""
        return self._kept() if self.known or self.earlier else None

    def _kept(self) -> KeptRoll:
        known = tuple((score, int(value)) for score, value in self.known.items())
        return KeptRoll(self.dice, int(self.total), known, self.earlier and (self.earlier[0]._kept(), self.earlier[1]))


class KeptRoll(NamedTuple):
    """A roll in a form that can be part of a step's arguments."""

    dice: Dice
    total: int
    known: tuple[tuple[Score, int], ...]
    earlier: tuple[KeptRoll, Faces] | None

    def kept(self) -> KeptRoll:
        return self

    def opened(self) -> Roll:
        roll = Roll(self.dice, self.total, False, self.earlier and (self.earlier[0].opened(), self.earlier[1]))
        roll.known.update(self.known)
        return roll
