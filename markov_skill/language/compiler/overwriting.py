"""Keeps count of the effects that are overwritten before anything has read them. One that always is gets a notice."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from markov_skill.language.compiler.arithmetic import Value
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.source import Place

_TOTAL = ("natural", "modifier", "bonus")
_RESULT = (*_TOTAL, "dc", "passed")
PARTS_READ: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in (*_TOTAL, "dc", "dice", "worth")},
    **dict.fromkeys(("highest_die", "lowest_die", "matching", "showing"), ("natural",)),
    "total": _TOTAL,
    "margin": (*_TOTAL, "dc"),
    "passed": _RESULT,
    "missed": _RESULT,
}
"""For each name, the changeable parts of a check that it reads."""
_LASTING_PARTS = ("dc", "modifier", "bonus")
"""These are followed from before the roll to after it. The game itself reads the others once an event is over."""


class Change(NamedTuple):
    """An effect, as the line on which it stands and the name that it changes."""

    place: Place
    name: str


def _unread(moment: Moment, name: str) -> dict[Hashable, list[Hashable]]:
    if name not in _LASTING_PARTS:
        return moment.unread
    if moment.check.unread is None:
        moment.check.unread = {}
    return moment.check.unread


def reading_check(name: str, run: Callable[[Moment], Value]) -> Callable[[Moment], Value]:
    """The same read of a name, which is noted."""
    parts = PARTS_READ.get(name, ())

    def read(moment: Moment) -> Value:
        if moment.check is not None:
            for part in parts:
                _unread(moment, part).pop(part, None)
        return run(moment)

    return read if parts else run


def reading_counter(counter: Counter) -> Callable[[Moment], Value]:
    """Reads the counter, and notes that."""

    def read(moment: Moment) -> Value:
        if moment.unread:
            moment.unread.pop((counter.name, counter.key(moment)), None)
        return counter.read(moment)

    return read


def changing(
    change: Change, sign: str, effect: Callable[[Moment], None], counter: Counter | None
) -> Callable[[Moment], None]:
    """The same effect, which is noted. With the sign `=` it overwrites the changes that are still unread."""

    def run(moment: Moment) -> None:
        effect(moment)
        lasting, unread = moment.scene.system.lasting, moment.unread if counter else _unread(moment, change.name)
        key = (counter.name, counter.key(moment)) if counter else change.name
        if sign == "=":
            lasting.subtract(unread.pop(key, ()))
        unread.setdefault(key, []).append(change)
        lasting[change] += 1

    return run
