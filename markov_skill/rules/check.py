"""A check: one roll by one character. Every system's checks have this shape, so one house rule fits them all."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from markov_skill.rules.dice import Dice


@dataclass(slots=True)
class Check:
    """True if it passed. The engine tells rolls apart only as far as the rules ask about them."""

    who: int
    dc: int
    skill: str | None
    kind: str
    """"turn" for a character's own attempt, "resist" if the challenge forces it, "aid", or the system's own word."""
    counted: bool
    """Whether it will be counted as a success or a failure."""
    modifier: int
    bonus: int
    dice: Dice
    natural: int = 0
    rerolled: bool = False
    verdict: bool | None = None
    """Set by a rule that makes the check pass or miss whatever its total."""
    faces: tuple[int, ...] | None = None
    """What the single dice show, once a rule has asked."""
    recovered: bool = False
    """Whether it missed and the system's own rules then made it a success."""
    successes: int = 0
    """What it adds to the successes if it passed; house rules may change this as it is counted."""
    failures: int = 0
    """What it adds to the failures if it missed."""
    rerolls: int = 0

    @property
    def total(self) -> int:
        return self.natural + (self.modifier + self.bonus)

    @property
    def margin(self) -> int:
        """0 if the total just meets the DC, and negative under it."""
        return self.natural + (self.modifier + self.bonus - self.dc)

    def __bool__(self) -> bool:
        return self.margin >= 0 if self.verdict is None else self.verdict


class Kept(NamedTuple):
    """A rolled check in a form that can be a step's argument: the first fields of `Check`."""

    who: int
    dc: int
    skill: str | None
    kind: str
    counted: bool
    modifier: int
    bonus: int
    dice: Dice
    natural: int
    rerolled: bool
    verdict: bool | None
    faces: tuple[int, ...] | None = None
