"""What the table needs to see of a state: the score, and what is in force."""

from __future__ import annotations

import re
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, cast

from markov_skill.diagnostics.branching import Branching
from markov_skill.errors import MarkovSkillError
from markov_skill.playing.resuming import ending_at
from markov_skill.playing.situation import FARTHEST
from markov_skill.rules import WIN, Count, Pool, Scene, System, Track
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.course import Course
from markov_skill.rules.overlay import Overlay
from markov_skill.rules.text import words
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import StoredValues, with_stored
from markov_skill.rules.wording import is_score, key_name, slot_name, slot_text

STATES_KEPT = 1_000


class Gauge(NamedTuple):
    """A track ends the challenge as it rises to its `size`, and a pool as it falls from there to 0."""

    name: str
    value: int
    kind: str
    """"track", "pool", or "count" for a score that ends nothing by itself."""
    size: int | None = None
    ending: str | None = None
    title: str = ""
    """In place of its name."""

    @property
    def label(self) -> str:
        return self.title or words(self.name)

    @property
    def is_at_limit(self) -> bool:
        return self.size is not None and (self.value <= 0 if self.kind == "pool" else self.value >= self.size)

    @property
    def text(self) -> str:
        name = self.label
        if self.kind == "pool":
            return f"{name}: {max(0, self.value)} left"
        return f"{name}: {self.value} of {self.size}" if self.kind == "track" else f"{name}: {self.value}"


class Remark(NamedTuple):
    """A variable that matters now, such as a bonus that is waiting. Unless `told`, the rules say so in words."""

    name: str
    value: int
    text: str
    told: bool
    is_number: bool
    """Whether its text shows the value, which a game master may then correct."""

    @property
    def is_about_order(self) -> bool:
        return self.name.startswith("acted.")


class Board:
    """Reads the gauges and remarks off a state.

    A file's count is a gauge while some value of it alone would end the challenge, which may depend on the others.
    That is judged in a state `before`, in which play goes on: the same state, or the last before an ending.
    """

    def __init__(self, system: System) -> None:
        self.system, self.slots, self._scene = system, system.slots(), Branching.of(system)
        self._gauges = lru_cache(STATES_KEPT)(self._find_gauges)
        self._spends = {spend.variable: spend for spend in system.spends}

    def scene_at(self, values: StoredValues) -> Scene:
        """For reading the variables by their names."""
        return with_variables(Overlay, self.slots)(self._scene, dict(enumerate(values)))

    def is_over(self, values: StoredValues) -> bool:
        return self._ending(values) is not None

    def gauges(self, values: StoredValues, before: StoredValues) -> list[Gauge]:
        """Those that lead to a win come first."""
        found = [gauge._replace(value=values[at] + self.slots[at].origin) for at, gauge in self._gauges(before).items()]
        return sorted(found, key=lambda gauge: gauge.ending != WIN.name)

    def remarks(self, values: StoredValues, before: StoredValues) -> list[Remark]:
        gauges = self._gauges(before)
        return [
            Remark(slot_name(self.system, slot), value, text, slot.variable.told, _is_number(slot))
            for address, (slot, value) in enumerate(zip(self.slots, values, strict=True))
            if address not in gauges and slot.name not in self._spends and (text := self._line(slot, value))
        ]

    def changes(self, before: StoredValues, after: StoredValues) -> list[str]:
        """The gauges that have moved, and the remarks that are new."""
        if before == after:
            return []
        basis = before if self.is_over(after) else after
        old = {each.text for each in self.remarks(before, basis)}
        old |= {each.text for each in self.gauges(before, basis) if not each.title}
        if self.system.has_obstacles:  # `progress` may have been that of another obstacle or way
            old |= {each.text for each in self.gauges(before, before) if each.title}
        now = [each.text for each in self.gauges(after, basis)]
        now += [each.text for each in self.remarks(after, basis) if each.told and not each.is_about_order]
        return [text for text in now if text not in old] + self._spent(before, after)

    def _spent(self, before: StoredValues, after: StoredValues) -> list[str]:
        lines = []
        for slot, was, now in zip(self.slots, before, after, strict=True):
            if was != now and (spend := self._spends.get(slot.name)) and slot.key in spend.uses:
                owner = None if spend.is_shared else cast(int, slot.key)
                whose = "" if owner is None else f" for {self.system.name_of(owner)}"
                lines.append(f"{spend.name} left{whose}: {spend.uses[owner] - now}")
        return lines

    def _line(self, slot: Slot, value: int) -> str:
        shown, system = slot.variable.shown, self.system
        if isinstance(shown, tuple):
            return shown[value]
        if value == slot.variable.start <= 0 or (slot.name == "successes" and _stopped_at(slot, value) == 1):
            return ""
        if shown is None:
            return _value_text(system, slot, value) if slot.variable.told else ""
        names = dict(enumerate(character.name for character in system.party))
        blanks = {"who": _key_text(system, slot), "whom": names.get(value, ""), "position": names.get(value - 1, "")}
        blanks |= {"value": _number_text(slot, value), "value:+": f"{value:+}"}
        return re.sub(r"\{([\w:+]+)\}", lambda found: blanks.get(found[1], found[0]), shown)

    def _ending(self, values: StoredValues) -> str | None:
        with suppress(MarkovSkillError):  # the rules need not allow for values that play cannot rest at
            found = ending_at(self._scene, values)
            return found.name if found else None
        return None

    def _find_gauges(self, values: StoredValues) -> dict[int, Gauge]:
        goes_on = not self.is_over(values)
        found = {}
        for address, slot in enumerate(self.slots):
            name = slot_name(self.system, slot)
            match slot.variable:
                case Track(limit=limit, ending=ending):
                    found[address] = Gauge(name, 0, "track", limit, ending.name)
                case Pool(start=start, ending=ending):
                    found[address] = Gauge(name, 0, "pool", start, ending.name)
                case Count() if self.system.has_obstacles and slot.name in ("obstacle", "progress_on"):
                    continue
                case Count() if self.system.has_obstacles and slot.name == "progress":
                    found |= self._progress(values)
                case Count(each=None, told=True) as count if goes_on and (own := self._count(count, address, values)):
                    found[address] = Gauge(name, 0, *own)
                case Count(stops_at=None) if is_score(slot):
                    found[address] = Gauge(name, 0, "count")
        return found

    def _progress(self, values: StoredValues) -> dict[int, Gauge]:
        """Of the obstacle at hand, or of each of its ways. That of the way at hand is kept in `progress`."""
        course, scene = cast(Course, self.system), self.scene_at(values)
        addresses = {(slot.name, slot.key): address for address, slot in enumerate(self.slots)}
        found = {}
        for way, part in enumerate(course.at_hand(scene).parts):
            address = addresses[("progress", None) if way == course.way_at_hand(scene) else ("progress_on", way + 1)]
            found[address] = Gauge(slot_name(course, self.slots[address]), 0, "track", part.needs, WIN.name, part.name)
        return found

    def _count(self, count: Count, address: int, values: StoredValues) -> tuple[str, int, str] | None:
        """The kind, size and ending of the gauge that it is."""

        def ending(value: int) -> str | None:
            return self._ending(with_stored(values, {address: value}))

        now, top = values[address], FARTHEST if count.high is None else count.high
        if now > 0 and (count.low or 0) <= 0 and (ended := ending(0)) and not ending(1):
            return "pool", max(count.start, now), ended
        if not ending(top):
            return None
        size = bisect_left(range(now, top), True, key=lambda value: bool(ending(value))) + now
        return "track", size, str(ending(size))


def _is_number(slot: Slot) -> bool:
    shown, variable = slot.variable.shown, slot.variable
    is_count = isinstance(variable, Count) and not variable.texts and slot.name != "obstacle"
    return is_count and (shown is None or "{value" in shown)


def _value_text(system: System, slot: Slot, value: int) -> str:
    stop = _stopped_at(slot, value)
    return slot_text(system, slot, value) if stop is None else f"{slot_text(system, slot, stop)} or more"


def _number_text(slot: Slot, value: int) -> str:
    if isinstance(slot.variable, Count) and slot.variable.texts:
        return slot.variable.texts[value]
    stop = _stopped_at(slot, value)
    return str(value) if stop is None else f"{stop} or more"


def _stopped_at(slot: Slot, value: int) -> int | None:
    """Where the counting stopped, if the true count may be higher."""
    count = slot.variable
    if not isinstance(count, Count) or count.stops_at is None or value < count.stops_at:
        return None
    return count.stops_at if count.high is None or count.stops_at < count.high else None


def _key_text(system: System, slot: Slot) -> str:
    """A key that is a pair reads as "Rogue's stealth"."""
    name = key_name(system, slot)
    return "'s ".join(name.rsplit(".", 1)) if isinstance(slot.key, tuple) else name
