"""The chance that a check will pass, found by playing it out in every way on a scene of its own.

The rules run as they really would, with their dice, bonuses and verdicts, but the players decline every question, and
nothing that happens there lasts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

from markov_skill.errors import LimitError
from markov_skill.rules import Check, Dice, Scene, System
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.scene import Over
from markov_skill.rules.walker import Walker

MOST_WAYS = 20_000
ByReads = dict[tuple[int, ...], dict[tuple[int, ...], Fraction]]
"""Chances, by the addresses that were read and by their values."""
Watch = Callable[[Scene, Check], None]


class Judged(Exception):
    """Ends one way through a check."""

    def __init__(self, passed: bool) -> None:
        self.passed = passed


class Foresight:
    """The chances that one habit asks for. Each is remembered with the variables that were read for it."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[System, dict[Hashable, ByReads]] = WeakKeyDictionary()
        """By what was given. Each system must run the rules for itself, since it notes the settings consulted."""

    def chance(
        self, scene: Scene, given: tuple[object, ...], play: Callable[[Scene], None], watch: Watch | None = None
    ) -> Fraction:
        """`play` raises `Judged`, or `watch` does as it is shown each new check. If neither does, it is a miss.

        Beside the variables, they may depend only on what is `given`.
        """
        given = (*given, scene.dc_shift)
        known = self._known.setdefault(scene.system, {}).setdefault(given, {}) if _are_plain(given) else {}
        for addresses, chances in known.items():
            if _are_plain(values := tuple(map(scene._load, addresses))) and values in chances:
                return chances[values]
        system, trial = scene.system, with_variables(_Trial, scene._slots)(scene, watch)
        noted, system.fired, system.lasting = (system.fired, system.lasting), set(), Counter()
        try:
            chance = trial.share_passed(play)
        finally:
            system.fired, system.lasting = noted
        addresses = tuple(sorted(trial.read))
        if _are_plain(values := tuple(map(scene._load, addresses))):
            known.setdefault(addresses, {})[values] = chance
        return chance


def _are_plain(values: tuple[object, ...]) -> bool:
    """Not so for the engine's lazy numbers, which are not to be looked at."""
    return all(value is None or isinstance(value, int | str | Dice | frozenset) for value in values)


class _Trial(Walker):
    """Reads the variables of another scene, and keeps its writes to itself."""

    __slots__ = ("_scene", "_watch", "_written", "read")

    def __init__(self, scene: Scene, watch: Watch | None) -> None:
        super().__init__(scene.system, scene._slots)
        self._scene, self._watch = scene, watch
        self.read: set[int] = set()
        """The addresses at which it has read the other scene."""

    def share_passed(self, play: Callable[[Scene], None]) -> Fraction:
        passing = Fraction(0)
        for _ in self._runs():
            if self.runs > MOST_WAYS:
                raise LimitError(
                    f"To find chance, a check is past the limit of {MOST_WAYS:,} ways to go. Use another habit."
                )
            self._written: dict[int, int] = {}
            self._changed.clear()
            self._old_values = None
            if self._passes(play):
                passing += self.chance_of_way()
        return passing

    def _passes(self, play: Callable[[Scene], None]) -> bool:
        try:
            play(self)
        except Judged as judged:
            return judged.passed
        except Over:
            pass
        return False

    def may(self, ask: str, **_: Any) -> bool:
        return False

    def check(self, *parts: Any, **named: Any) -> Check:
        check = super().check(*parts, **named)
        if self._watch:
            self._watch(self, check)
        return check

    @property
    def dc_shift(self) -> int:
        return self._scene.dc_shift

    def _load(self, address: int) -> int:
        if address in self._written:
            return self._written[address]
        self.read.add(address)
        return self._scene._load(address)

    def _store(self, address: int, value: int) -> None:
        self._written[address] = value

    def _origin(self, address: int) -> int:
        return self._scene._origin(address)
