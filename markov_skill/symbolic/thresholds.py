"""Dice whose thresholds are symbols: the scene in which the rules run for a formula.

A formula lets a character's modifier vary, and nothing else. The modifier reaches the rules as a lazy number. Wherever
they compare it with the die, as in `margin >= 0` or `total >= 20`, the die is cut at a threshold that moves with the
modifier, and the chance of reaching that is a symbol. A cut at a fixed face, as in `natural == 20`, keeps its plain
chance. Two cuts of one die are taken in the order that they have for this party, and any other test of the modifier
goes as it does for this party. Each such assumption narrows the symbol's range, so the formula is exact within it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from markov_skill.engine.lazy import Lazy, LazySource
from markov_skill.engine.path import Die, Path
from markov_skill.engine.trace import Trace
from markov_skill.engine.tree import CUT
from markov_skill.errors import InputError
from markov_skill.rules import Check, Dice
from markov_skill.symbolic.symbols import ThresholdThrow, passing

FAR = 10**6
"""Stands for no bound on a modifier."""


class NewSymbol(Exception):
    """The rules have come to a threshold for which there is no symbol yet."""


class Symbols:
    """`chances` has the polynomial for each name that `name_of` has given so far."""

    def __init__(self, name_of: Callable[[ThresholdThrow], str], chances: dict[str, Any]) -> None:
        self.name_of, self.chances = name_of, chances
        self.ranges: dict[str, tuple[Fraction, Fraction]] = {}
        """The least and the most chance, for the symbols that cannot have every one."""
        self.modifier_varies = self.modifier_assumed = False
        """Some symbol moves with a character's modifier; some rule read one that it then replaced."""

    def chance(self, throw: ThresholdThrow) -> Any:
        if (name := self.name_of(throw)) not in self.chances:
            raise NewSymbol(name)
        self.modifier_varies |= not throw.replaced
        return self.chances[name]

    def check_assumptions(self) -> None:
        """A modifier that was replaced has no symbol whose range could show what was assumed of it."""
        if self.modifier_varies and self.modifier_assumed:
            _refuse("the character's modifier itself")

    def narrow(self, throw: ThresholdThrow, low: Fraction = Fraction(0), high: Fraction = Fraction(1)) -> None:
        self.chance(throw)
        lowest, highest = self.ranges.get(name := self.name_of(throw), (low, high))
        low, high = self.ranges[name] = max(low, lowest), min(high, highest)
        if low >= high:
            raise InputError(
                "There is no formula in the chance of a check, since these rules also look at the die's face or at "
                "the modifier, in a way that leaves no range of chances for which one would hold. Try a symbol "
                "for each character, or checks that are well clear of sure and of hopeless; or use table."
            )


def _refuse(what: str) -> NoReturn:
    raise InputError(
        f"There is no formula in the chance of a check alone, since these rules also depend on {what}. "
        "Turn those rules off, or use table for the numbers."
    )


class Handicap(LazySource):
    """By how much a check's modifier is lower than for this party. It answers as 0, and notes what was assumed."""

    __slots__ = ("check", "modifier", "symbols", "throw")
    rank = 5

    def __init__(self, symbols: Symbols, modifier: int) -> None:
        self.symbols, self.modifier, self.low, self.high = symbols, modifier, -FAR, FAR
        self.check: Check | None = None
        self.throw: ThresholdThrow | None = None

    def under(self, cut: int) -> bool:
        if cut > 0:
            self.high = min(self.high, cut - 1)
        else:
            self.low = max(self.low, cut)
        self.narrow()
        return cut > 0

    def resolve(self) -> int:
        self.low = self.high = 0
        self.narrow()
        return 0

    def narrow(self) -> None:
        """To the chances that no modifier outside the assumed bounds can give."""
        if not (throw := self.throw):
            return
        faces = throw.dice.pmf.totals
        if self.high < FAR:
            passing_faces = faces[: bisect_right(faces, throw.needed + self.high)]
            self.symbols.narrow(throw, low=passing(throw.dice, max(passing_faces, default=faces[0])))
        if self.low > -FAR:
            missing_faces = faces[bisect_left(faces, throw.needed + self.low - 1) :]
            self.symbols.narrow(throw, high=passing(throw.dice, min(missing_faces, default=faces[-1]) + 1))


class DieCut(NamedTuple):
    """A die is cut under the total `at`, for this party. A threshold has the `throw` that just passes there."""

    at: int
    weight_under: Any
    throw: ThresholdThrow | None = None


class CutDie(Die):
    """Once it has met a modifier, it is known to lie from the cut `lower` up to the cut `upper`. None is no bound."""

    __slots__ = ("handicap", "lower", "throw", "upper")

    def __init__(self, path: Path, dice: Dice) -> None:
        super().__init__(path, dice, dice.pmf.totals, dice.pmf.weight_before)
        self.handicap: Handicap | None = None
        self.lower: DieCut | None = None
        self.upper: DieCut | None = None

    def less(self, other: LazySource) -> LazySource | None:
        if not isinstance(other, Handicap) or other.check is None:
            return None
        if getattr(other.check.natural, "source", None) is not self:
            return None
        if self.handicap is None:
            self.handicap, self.throw = other, other.throw
            self.lower = self._fixed(self.first) if self.first else None
            self.upper = self._fixed(self.end) if self.end < len(self.totals) else None
        return Margin(self) if other is self.handicap else None

    def _fixed(self, index: int) -> DieCut:
        return DieCut(self.totals[index], self.before[index])

    def under(self, cut: int) -> bool:
        if not (self.handicap and self.low < cut <= self.high):
            return super().under(cut)
        index = bisect_left(self.totals, cut)
        if under := self.is_under(self._fixed(index)):
            self.end, self.high = index, self.totals[index - 1]
        else:
            self.first, self.low = index, self.totals[index]
        return under

    def reveal(self, cut: Any) -> None:
        if self.handicap and self.low < self.high:
            _refuse("the very number that a check's die shows")
        super().reveal(cut)

    def is_under(self, cut: DieCut) -> bool:
        lower, upper = self.lower, self.upper
        if lower and not self._precedes(lower, cut):
            return False
        if upper and not self._precedes(cut, upper):
            return True
        start, end = lower.weight_under if lower else 0, upper.weight_under if upper else self.before[-1]
        if self.path.ask((CUT, self.event, cut.throw or cut.at), 2):
            self.lower = cut
            self.path.weigh(end - cut.weight_under, end - start)
            return False
        self.upper = cut
        self.path.weigh(cut.weight_under - start, end - start)
        return True

    def _precedes(self, one: DieCut, other: DieCut) -> bool:
        """A threshold at a fixed cut is put on the side that leaves it more room."""
        if bool(one.throw) == bool(other.throw):
            return one.at < other.at
        threshold, fixed = (one, other) if one.throw else (other, one)
        assert threshold.throw and self.handicap
        chance = passing(self.dice, fixed.at)
        own = passing(self.dice, threshold.at)
        if is_lower := own > chance or (own == chance and 2 * chance <= 1):
            self.handicap.symbols.narrow(threshold.throw, low=chance)
        else:
            self.handicap.symbols.narrow(threshold.throw, high=chance)
        return is_lower == (threshold is one)


class Margin(LazySource):
    """A check's die less its handicap."""

    __slots__ = ("die",)
    rank = 6

    def __init__(self, die: CutDie) -> None:
        self.die, self.low, self.high = die, -FAR, FAR

    def under(self, cut: int) -> bool:
        die, handicap = self.die, self.die.handicap
        assert handicap and die.throw
        throw = die.throw._replace(dice=die.dice, bonus=die.throw.bonus + die.throw.needed - cut)
        return die.is_under(DieCut(cut, die.before[-1] * (1 - handicap.symbols.chance(throw)), throw))

    def resolve(self) -> int:
        _refuse("how much a check passes or misses by")


def symbolic_trace(symbols: Symbols) -> type[Trace]:
    def unknown(modifier: int) -> Any:
        return Lazy(Handicap(symbols, modifier), modifier, -1)

    class Symbolic(Trace):
        __slots__ = ()

        def roll(self, dice: Dice) -> Any:
            self._path.dice.append(die := CutDie(self._path, dice))
            return Lazy(die)

        def check(self, who: int, dc: int, skill: str | None = None, *, modifier: Any = None, **more: Any) -> Check:
            modifier = self.system.party[who].modifier(skill) if modifier is None else int(modifier)
            lazy = unknown(modifier)
            check, handicap = super().check(who, dc, skill, modifier=lazy, **more), lazy.source
            symbols.modifier_assumed |= not handicap.throw and (handicap.low, handicap.high) != (-FAR, FAR)
            return check

        def _natural(self, check: Check) -> Any:
            """What a rule has added to the modifier counts as a bonus. If it was replaced, the new one varies."""
            check.dc, check.bonus = int(check.dc), int(check.bonus)
            modifier: Any = check.modifier
            replaced = not (isinstance(getattr(modifier, "source", None), Handicap) and modifier.sign < 0)
            if replaced:
                modifier = check.modifier = unknown(int(modifier))
            handicap = modifier.source
            bonus = check.bonus + modifier.offset - handicap.modifier
            replaced = replaced or bool(handicap.throw and handicap.throw.replaced)
            handicap.check = check
            handicap.throw = ThresholdThrow(
                check.who, check.kind, check.skill, check.dc, handicap.modifier, bonus, check.dice, replaced
            )
            handicap.narrow()
            return self.roll(check.dice)

    return Symbolic
