"""The whole state at a moment of play, from the little that a game master names.

The rules fill in the rest. They run from the start up to that moment with all turns left out, so that what they do at
the start, and as each round begins and ends, has happened just once. What was named keeps its value throughout.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import cast

from markov_skill.diagnostics.branching import Branching
from markov_skill.diagnostics.survey import Surveyor
from markov_skill.errors import InputError
from markov_skill.playing.situation import ROUND
from markov_skill.rules import WIN, Dice, Ending, Next, Scene, Setup, Situation, System, Then, Track, then
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import Position, StoredValues, T, first_position, with_stored
from markov_skill.rules.wording import slot_name

MOST_STATES = 100_000


def _here(scene: Scene) -> Next:
    """Stands for the moment itself."""
    return HERE


HERE = then(_here)


class _RoundBegins(Exception):
    pass


class _NeedsDice(Exception):
    pass


class _Skipping(Branching):
    """Plays rounds without turns."""

    __slots__ = ("_diceless", "_last_round", "_pinned", "_round", "_rounds_before", "_under_way")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self._diceless = False
        system.hooks["round_start"].insert(0, self._begin_round)
        system.hooks["turn"].insert(0, self._skip_turns)

    def up_to(
        self, last_round: int, under_way: bool, pinned: Mapping[int, int]
    ) -> tuple[list[StoredValues], list[Ending]]:
        """The states at that round's first turn if it is `under_way`, or else before it; and the endings on the way."""
        self._last_round, self._under_way, self._pinned = last_round, under_way, pinned
        step, values = first_position(self.system)
        found = [(Position(step, with_stored(values, pinned)), 0)]
        known, arrived, endings = set(found), [], []
        for position, rounds in found:
            self._rounds_before: int = rounds
            for onward in self.ways(position):
                if isinstance(onward, Ending):
                    endings.append(onward)
                elif onward.step == HERE:
                    arrived.append(onward.values)
                elif (onward, self._round) not in known:
                    known.add((onward, self._round))
                    found.append((onward, self._round))
            if len(found) > MOST_STATES:
                raise _unknown(self.system, [each.values for each, number in found if number == rounds])
        return arrived, endings

    def _run(self, step: Then) -> Position | Ending:
        self._round = self._rounds_before
        try:
            return super()._run(step)
        except _RoundBegins:
            return Position(HERE, self.values())

    def _begin_round(self, scene: Scene) -> None:
        self._round += 1
        if self._round == self._last_round and not self._under_way:
            raise _RoundBegins

    def _skip_turns(self, scene: Scene, who: int) -> Next:
        if self._round >= self._last_round:
            return HERE
        self._let_time_pass()
        return self.system.next_round(scene)

    def _let_time_pass(self) -> None:
        """What the system does after a round's last turn, such as to count off a day, up to its first roll.

        The tracks stay as they are, since they follow from the turns that were left out.
        """
        system, self._diceless = self.system, True
        try:
            with suppress(_NeedsDice):
                if system.after_turn(self, len(system.party) - 1) == then(system.end_round):
                    system.end_round(self)
        finally:
            self._diceless = False

    def roll(self, dice: Dice) -> int:
        if self._diceless:
            raise _NeedsDice
        return cast(int, super().roll(dice))

    def fork(self, branches: Sequence[T]) -> T:
        if self._diceless:
            raise _NeedsDice
        return super().fork(branches)

    def _store(self, address: int, value: int) -> None:
        if not (self._diceless and isinstance(self._slots[address].variable, Track)):
            super()._store(address, self._pinned.get(address, value))


def whole_situation(setup: Setup, named: Situation) -> Situation:
    """With a value for every variable. Without a turn, the round that is named (or the first) is about to begin."""
    system = setup.checked()
    slots, under_way = system.slots(), named.turn is not None
    addresses = {(slot.name, slot.key): address for address, slot in enumerate(slots)}
    pinned = {at: named.values[key] - slots[at].origin for key, at in addresses.items() if key in named.values}
    for address, value in pinned.items():
        if slots[address].variable.per_round and value != slots[address].stored_start and not under_way:
            name = slot_name(system, slots[address])
            raise InputError(f"{name} starts afresh each round. Say whose turn it is as well, as in turn=1.")
    number = named.values.get(ROUND, 1)
    pinned.pop(addresses.get(ROUND, -1), None)
    scene = _Skipping.of(setup.build())
    states, endings = scene.up_to(number, under_way, pinned)
    if not states:  # an ending on the way may come only from values that held later
        states, _ = scene.up_to(number, under_way, {})
    if not states:
        raise _over(endings)
    if ROUND in addresses:
        pinned[addresses[ROUND]] = number if under_way else number - 1
    values, *others = states = list(dict.fromkeys(with_stored(values, pinned) for values in states))
    if others:
        raise _unknown(system, states)
    if ending := ending_at(Branching.of(system), values) or _overdue(system, values):
        raise _over([ending])
    return Situation({key: values[at] + slots[at].origin for key, at in addresses.items()}, named.turn)


def ending_at(scene: Branching, values: StoredValues) -> Ending | None:
    """The ending that these values bring about, by a limit or by a rule. It is an error if play cannot rest there."""
    onward = next(scene.ways(Position(TEST_ENDINGS, values)))
    if isinstance(onward, Ending):
        return onward
    slots = zip(scene.system.slots(), values, onward.values, strict=True)
    moved = [slot.name for slot, before, after in slots if before != after and slot.variable.told]
    if moved or onward.step != HERE:
        how = f", changing {' and '.join(dict.fromkeys(moved))}" if moved else ""
        raise InputError(
            f"From there the rules move on at once{how}. Give the values that follow, or ones short of it."
        )
    return None


def _overdue(system: System, values: StoredValues) -> Ending | None:
    """An ending that waits for an event, if its test holds here and play comes to no turn at which it does."""
    scene = Branching.of(system)

    def holds(test: Callable[[Scene], bool], at: StoredValues) -> bool:
        return next(scene.ways(Position(then(lambda scene: WIN if test(scene) else HERE), at))) == WIN

    for ending, test in (awaited for rule in system.rules for awaited in rule.awaited_endings()):
        if holds(test, values):
            visited = (position for position, _ in Surveyor.of(system, free=True).survey())
            resting = (at for step, at in visited if step == system.start() or step.step == system.take_turn)
            if not any(holds(test, at) for at in resting):
                return ending
    return None


def _rewrite_all(scene: Scene) -> Next:
    """A step that changes nothing, after which every limit and every ending is tested."""
    for slot in scene.system.slots():
        scene.put(slot.name, scene.get(slot.name, slot.key), slot.key)
    return HERE


TEST_ENDINGS = then(_rewrite_all)


def _over(endings: Sequence[Ending]) -> InputError:
    names = " or ".join(dict.fromkeys(ending.name for ending in endings))
    how = f", with the ending {names}" if names else ""
    return InputError(f"In that situation the challenge is already over{how}. Name a moment before it ends.")


def _unknown(system: System, states: Sequence[StoredValues]) -> InputError:
    columns = zip(system.slots(), zip(*states, strict=True), strict=True)
    varying = [(slot, column[0]) for slot, column in columns if len(set(column)) > 1]
    if not varying:
        return InputError("The rules never come to that moment. Name an earlier one.")
    slot, value = max(varying, key=lambda found: found[0].variable.told)
    name = slot_name(system, slot)
    return InputError(f"The dice have set {name} by then. Say what it is, such as {value + slot.origin}.")
