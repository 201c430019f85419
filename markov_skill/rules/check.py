"""A check: one roll by one character. Every system's checks have this shape, so one house rule fits them all."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from markov_skill.rules.dice.kinds import Dice, d20
from markov_skill.rules.dice.roll import KeptRoll, Roll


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
    faces: Roll | KeptRoll | None = None
    """The dice as they fell, for questions about the single ones."""
    recovered: bool = False
    """Whether it missed and the system's own rules then made it a success."""
    successes: int = 0
    """What it adds to the successes if it passed; house rules may change this as it is counted."""
    failures: int = 0
    """What it adds to the failures if it missed."""
    rerolls: int = 0
    name: str = ""
    """What is being attempted, in the game's words: an action, a power or an obstacle. Empty for a plain check."""
    unread: dict[Hashable, list[Hashable]] | None = field(default=None, kw_only=True, compare=False, repr=False)
    """By part, the effects of files that have changed it since it was last read."""
    applied: tuple[Hashable, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """The rules with a limit for each check that have applied to it."""
    granted: tuple[str, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    """The effects, "gain advantage" or "gain disadvantage", that a ruling gives it and that no rule has taken up."""
    thrown: tuple[int, int | None] = field(default=(0, None), kw_only=True, compare=False, repr=False)
    """Where a rule rerolls one die of two: what the die that counts shows, and the other once it is known."""
    standing: tuple[Dice, int] | None = field(default=None, kw_only=True, compare=False, repr=False)
    """While one die of two is being rerolled: the pair, and what the other shows."""

    @property
    def total(self) -> int:
        return self.natural + (self.modifier + self.bonus)

    @property
    def margin(self) -> int:
        """0 if the total just meets the DC, and negative under it."""
        return self.natural + (self.modifier + self.bonus - self.dc)

    @property
    def is_group_result(self) -> bool:
        """Whether it stands for a whole group's rolls, and so has no dice of its own."""
        return self.kind == "group" and self.counted

    def twin(self, **changes: Any) -> Check:
        """A copy with these changes. Unlike `dataclasses.replace`, it does not count as reading every part."""
        return replace(self, **changes)

    def __bool__(self) -> bool:
        return self.margin >= 0 if self.verdict is None else self.verdict


Reads = Mapping[str, Collection[int] | None]
"""What a rule reads of a check as it is counted, beside who made it, with what skill, its kind and its result.

The keys are names of its parts. One that is only compared with numbers may give the values at which an answer changes:
`{"natural": [20]}` for `natural >= 20`. None stands for any use.
"""
ANY_PART: Reads = {"dice": None}
_SEPARABLE = frozenset({"natural", "margin", "rerolled"})
"""These can be kept each by itself. To read any other part keeps them all."""


class Kept(tuple[Any, ...]):
    """A rolled check in a form that can be a step's argument, where it is `Check(*kept)` again."""

    __slots__ = ()

    @classmethod
    def of(cls, check: Check, reads: Sequence[Reads]) -> Kept:
        """What no rule reads is blanked, since it would tell states apart."""
        kept = Check(check.who, 0, check.skill if reads else None, check.kind, check.counted, 0, 0, d20)
        if not _SEPARABLE.issuperset(part for read in reads for part in read):
            kept = replace(check, dc=int(check.dc), modifier=int(check.modifier))
            kept.bonus, kept.natural = int(check.bonus), int(check.natural)
            kept.faces = check.faces and check.faces.kept()
        elif reads:
            kept.natural, margin, rerolled = (
                _as_read(check, part, reads) for part in ("natural", "margin", "rerolled")
            )
            kept.dc, kept.rerolled = kept.natural - margin, bool(rerolled)
        kept.verdict = bool(check)
        return cls(_PARTS(kept))

    @classmethod
    def counted(cls, check: Check, reads: Sequence[Reads]) -> Kept:
        """Of a check that has been counted already, so that it keeps its worth and its name too."""
        kept = Check(*cls.of(check, reads))
        kept.successes, kept.failures, kept.name = int(check.successes), int(check.failures), check.name
        return cls(_PARTS(kept))

    @property
    def who(self) -> int:
        return int(self[0])


_PARTS = attrgetter(*Check.__match_args__)


def _as_read(check: Check, part: str, reads: Sequence[Reads]) -> int:
    """One value for all those that the rules cannot tell from this part's."""
    asked = [read[part] for read in reads if part in read]
    if None in asked:
        return int(getattr(check, part))
    cuts = sorted({cut for each in asked for cut in each or ()}, reverse=True)
    return next((cut for cut in cuts if getattr(check, part) >= cut), cuts[-1] - 1) if cuts else 0
