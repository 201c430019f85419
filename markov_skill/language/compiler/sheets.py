"""Formulas that read the characters' sheets before play, such as the uses of a feature or a counter's start."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from markov_skill.language.compiler.arithmetic import Value, greatest, least, whole
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.formulas import formula, numeric
from markov_skill.language.compiler.rolls import handful
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.shapes import Written
from markov_skill.language.source import Place, placed
from markov_skill.rules import AnyVariable, Count, Dice, Scene, System


class CounterRange(NamedTuple):
    """Where a counter starts and stops."""

    start: int
    low: int | None
    high: int | None


class SheetCounter(Counter):
    """One whose range differs from one character to the next. Its own `low` and `high` are the widest of them."""

    def __init__(self, name: str, place: Place, ranges: Sequence[CounterRange]) -> None:
        starts, lows, highs = zip(*ranges, strict=True)
        low, high = None if None in lows else min(lows), None if None in highs else max(highs)
        super().__init__(name, place, max(starts), low, high)
        self.ranges = ranges

    def variable(self, everyone: range) -> AnyVariable:
        variable = cast(Count, super().variable(everyone))
        owners = [key[0] if isinstance(key, tuple) else key for key in variable.each or ()]
        return replace(variable, starts=tuple(self.ranges[cast(int, who)].start for who in owners))

    def write(self, moment: Moment, value: Value) -> None:
        _, low, high = self.ranges[moment.who]
        value = value if high is None else least(value, high)
        super().write(moment, value if low is None else greatest(value, low))


def number_from_sheet(written: Written, words: Vocabulary, who: int | None) -> int:
    """For one character, or with None for the party."""
    return whole(formula(written, _scope(written, words, who)).run(_moment(words, who)))


def dice_from_sheet(written: Written, words: Vocabulary, who: int | None) -> Dice:
    def dice(moment: Moment) -> Dice:
        return handful(written.node, _scope(written, words, who), numeric).run(moment)

    return placed(written.place, dice)(_moment(words, who))


def _scope(written: Written, words: Vocabulary, who: int | None) -> Scope:
    return Scope(words, written.place, "before play", ("party",) if who is None else ("party", "sheet"))


def _moment(words: Vocabulary, who: int | None) -> Moment:
    return Moment(_BeforePlay(words.system), who or 0)


class _BeforePlay(Scene):
    """It has only the system, which is still being built. No formula that is allowed here reads more."""

    __slots__ = ()

    def __init__(self, system: System) -> None:
        self.system = system
