"""Which checks share a symbol in a formula, and what each symbol stands for."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from markov_skill.errors import InputError, LimitError
from markov_skill.rules import Dice, System, d20
from markov_skill.rules.text import words

LETTERS = "pqrstuvwxyzabcdfghjkmn"
"""Sympy reads each as a plain symbol."""
MOST_DEGREE = 6


class ThresholdThrow(NamedTuple):
    """A check as its die is thrown, with whatever bonus makes it just pass at the threshold in question."""

    who: int
    kind: str
    skill: str | None
    dc: int
    modifier: int
    bonus: int
    dice: Dice
    replaced: bool
    """A rule has put another modifier in place of the character's."""

    @property
    def needed(self) -> int:
        return self.dc - self.modifier - self.bonus


class Kind(NamedTuple):
    """Checks that are alike but for who rolls them."""

    kind: str
    skill: str | None
    dc: int
    bonus: int
    dice: Dice
    set_modifier: int | None
    """The one that a rule has put in place of the character's."""

    def __str__(self) -> str:
        what = " ".join(words(word) for word in (self.skill, self.kind) if word and word != "turn")
        text = f"{what} check at DC {self.dc}".strip()
        if self.bonus:
            text += f" with {self.bonus:+d}"
        if self.dice is not d20:
            text += f" on {self.dice}"
        return text if self.set_modifier is None else f"{text} whose modifier is set to {self.set_modifier:+d}"

    @property
    def roll(self) -> tuple[int, Dice, int | None]:
        """Two checks that agree in this are equally likely to pass, given one modifier."""
        return self.dc - self.bonus, self.dice, self.set_modifier


class Symbol(NamedTuple):
    """`chances` are those that it has with this party, in rising order."""

    name: str
    meaning: str
    chances: tuple[Fraction, ...]


class Namer:
    """Names each check as the engine meets it: by its `kind`, by kind and `character`, or (`one`) by its roll alone."""

    def __init__(self, system: System, way: str) -> None:
        self.system, self.way = system, way
        self.kinds: dict[str, Kind] = {}
        self._letters: dict[object, str] = {}
        self._meanings: dict[str, str] = {}
        self._chances: dict[str, set[Fraction]] = {}
        self._modifiers: dict[tuple[Kind, int], dict[int, int]] = {}

    def __call__(self, check: ThresholdThrow) -> str:
        skill = None if check.skill in self.system.skills else check.skill
        kind = Kind(check.kind, skill, check.dc, check.bonus, check.dice, check.modifier if check.replaced else None)
        if self.way == "character":
            seen = self._modifiers.setdefault((kind, check.who), {})
            name = f"{self._letter((kind, seen.setdefault(check.modifier, len(seen))))}{check.who + 1}"
            meaning = f"{self.system.name_of(check.who)}'s {kind}"
        else:
            name, meaning = self._letter(kind.roll if self.way == "one" else kind), f"each {kind}"
        self.kinds.setdefault(name, kind)
        self._meanings.setdefault(name, meaning)
        self._chances.setdefault(name, set()).add(passing(check.dice, check.needed))
        return name

    def symbols(self) -> list[Symbol]:
        names = sorted(self.kinds, key=lambda name: (LETTERS.index(name[0]), len(name), name))
        return [Symbol(name, self._meanings[name], tuple(sorted(self._chances[name]))) for name in names]

    def _letter(self, key: object) -> str:
        if key not in self._letters and len(self._letters) == len(LETTERS):
            raise LimitError(
                f"The formula is past the limit of {len(LETTERS)} kinds of check: the rules have many DCs or bonuses, "
                "or depend on how much a check passes or misses by. Turn some off, or use table for the numbers."
            )
        return self._letters.setdefault(key, LETTERS[len(self._letters) % len(LETTERS)])


def passing(dice: Dice, needed: int) -> Fraction:
    totals = dice.pmf.totals
    return dice.pmf.chance(bisect_left(totals, needed), len(totals) - 1)


class Link(NamedTuple):
    """Every kind's chance as a polynomial in one symbol, which holds while that lies from `low` to `high`."""

    meaning: str
    chances: dict[Kind, Any]
    low: Fraction
    high: Fraction


def link(namers: Sequence[Namer], ranges: Sequence[Mapping[str, tuple[Fraction, Fraction]]], symbol: Any) -> Link:
    """One symbol for all the kinds of check, as far as each formula's own symbols stay within their `ranges`."""
    tied = _tied([kind for namer in namers for kind in namer.kinds.values()], symbol)
    limits = [
        (tied.chances[namer.kinds[name]], *ends)
        for namer, own in zip(namers, ranges, strict=True)
        for name, ends in own.items()
    ]
    ends = {tied.low, tied.high, *(Fraction(faces, 20) for faces in range(21))}
    ends.update(end for chance, *own in limits if chance == symbol for end in own)
    held = [
        end
        for end in ends
        if tied.low <= end <= tied.high and all(low <= chance.subs(symbol, end) <= high for chance, low, high in limits)
    ]
    if len(held) < 2:
        raise InputError("These rules look at the die's face, and leave no range of chances that one symbol covers.")
    return tied._replace(low=min(held), high=max(held))


def _tied(kinds: list[Kind], symbol: Any) -> Link:
    """Each point of DC is 1/20 on a d20, so one chance fixes all others, for characters with one modifier."""
    import sympy

    if len({kind.roll for kind in kinds}) <= 1:
        return Link("any check", dict.fromkeys(kinds, symbol), Fraction(0), Fraction(1))
    base = kinds[0].dc
    chances, shifts = {}, [Fraction(base - kind.roll[0], 20) for kind in kinds]
    for kind, shift in zip(kinds, shifts, strict=True):
        points = [(sympy.Rational(21 - needed, 20), passing(kind.dice, needed)) for needed in range(1, 22)]
        curve = sympy.interpolate(points[: MOST_DEGREE + 1], symbol)
        fits = all(curve.subs(symbol, plain) == chance for plain, chance in points)
        if not fits or kind.set_modifier != kinds[0].set_modifier:
            raise InputError(
                f"No one symbol covers both a {kinds[0]} and a {kind}: their chances are not tied by one formula. "
                "Use --symbols kind for a formula, or compare for the numbers."
            )
        chances[kind] = curve.subs(symbol, symbol + shift).expand()
    if (low := -min(Fraction(0), *shifts)) >= (high := 1 - max(Fraction(0), *shifts)):
        raise InputError("No one symbol covers checks whose DCs lie 20 or more apart. Use --symbols kind.")
    return Link(f"a plain d20 check at DC {base}", chances, low, high)
