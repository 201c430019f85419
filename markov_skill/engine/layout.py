"""How a state is packed into one integer: the place in the rules lowest, then a field for each variable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from markov_skill.arrays import Array
from markov_skill.errors import LimitError
from markov_skill.rules.variables import Count, Flag, Slot, Track

PLACE = -1
"""The address of the place, where a variable's would stand."""
PLACE_BITS, WIDE_PLACE_BITS = 11, 19
"""The first guess at the width of the place: in a code that fits a machine word, and in one that does not."""
MORE_PLACE_BITS = 4
"""By how much the place is widened when it must be."""
FEW_KEYS = 8
"""In a code that is wider than a machine word anyway, a count with no more keys than this gets a wider field."""
LARGEST_VALUE = 2**40


class Overflow(Exception):
    """A variable has left its field, which was only a guess."""

    def __init__(self, address: int, value: int) -> None:
        self.address, self.value = address, value


def _expected_range(count: Count) -> tuple[int | None, int | None]:
    """None where nothing is known. A count that stops counting, or counts uses, is not expected to fall below 0."""
    if count.expected:
        (most,) = count.expected
        return min(count.start, 0), most and most + 1  # the spare value shows optimal play that uses run out
    if count.stops_at is None:
        return count.low, count.high
    return min(count.start, 0) if count.low is None else count.low, count.stops_at if count.high is None else count.high


class Layout:
    """A field holds its variable's stored value less the low end of its range. Past 63 bits, codes are Python ints.

    `slots`, `ranges`, `shifts` and `masks` are by address.
    """

    def __init__(self, slots: Sequence[Slot], ranges: Sequence[tuple[int, int]], place_bits: int = PLACE_BITS) -> None:
        self.slots, self.ranges, self.place_bits = slots, ranges, place_bits
        self.place_mask = (1 << place_bits) - 1
        self.shifts: list[int] = []
        self.masks: list[int] = []
        shift = place_bits
        for low, high in ranges:
            bits = (high - low).bit_length()
            self.shifts.append(shift)
            self.masks.append(((1 << bits) - 1) << shift)
            shift += bits
        self.all_fields = sum(self.masks)
        self.dtype: Any = np.int64 if shift <= 63 else object

    @classmethod
    def guessed(cls, slots: Sequence[Slot], starts: Sequence[Sequence[int]]) -> Layout:
        """A first layout that holds these starts. Counts with no declared range share the bits that the rest leave."""
        ranges = []
        open_ended = []
        for address, (slot, values) in enumerate(zip(slots, zip(*starts, strict=True), strict=True)):
            variable = slot.variable
            low, high = min(values), max(values)
            if isinstance(variable, Flag):
                low, high = 0, 1
            elif isinstance(variable, Count):
                least, most = _expected_range(variable)
                low = min(low, variable.start if least is None else least)
                high = max(high, variable.start if most is None else most)
                if least is None or most is None:
                    open_ended.append((address, variable))
            elif isinstance(variable, Track):
                high = max(high, -1)
            else:
                low = min(low, 1)
            ranges.append((low, high))
        spare = 63 - max(cls(slots, ranges).all_fields.bit_length(), PLACE_BITS)
        if spare - MORE_PLACE_BITS >= 4 * len(open_ended):
            spare -= MORE_PLACE_BITS
        bits = min(10, max(2, spare // max(1, len(open_ended))))
        too_wide = bits * len(open_ended) > spare
        for address, count in open_ended:
            extra_bits = 2 if too_wide and len(count.each or ()) <= FEW_KEYS else 0
            room = 2 ** (bits + extra_bits) - 1
            if count.low is not None:
                below = 0
            elif count.high is not None:
                below = room
            else:
                below = room // 4
            low, high = ranges[address]
            ranges[address] = low - below, high + room - below
        return cls(slots, ranges, WIDE_PLACE_BITS) if too_wide else cls(slots, ranges)

    def widened(self, overflow: Overflow) -> Layout:
        """The layout with room for the value, here and under the variable's other keys."""
        if overflow.address == PLACE:
            return Layout(self.slots, self.ranges, self.place_bits + MORE_PLACE_BITS)
        slot = self.slots[overflow.address]
        value = overflow.value
        low, high = self.ranges[overflow.address]
        if abs(value) > LARGEST_VALUE:
            raise LimitError(
                f"{slot} grows past the limit of {LARGEST_VALUE:,}. Give it a most and a least, or an ending."
            )
        room = 3 * (max(high, value) - min(low, value) + 1)
        wider = (low - room, high) if value < low else (low, high + room)
        ranges = [
            (min(wider[0], old[0]), max(wider[1], old[1])) if other.name == slot.name else old
            for other, old in zip(self.slots, self.ranges, strict=True)
        ]
        return Layout(self.slots, ranges, self.place_bits)

    def with_room_for_places(self) -> Layout:
        """With a wider place, as split steps need, if that is still the first guess and a machine word has room."""
        wider = self.widened(Overflow(PLACE, 0))
        return wider if self.place_bits == PLACE_BITS and wider.dtype is not object else self

    def pack(self, values: Sequence[int]) -> int:
        """The code of these stored values, at place 0."""
        return sum(
            (value - low) << shift for value, (low, _), shift in zip(values, self.ranges, self.shifts, strict=True)
        )

    def places(self, codes: Array) -> Array:
        """The number of each code's place."""
        return (codes & self.place_mask).astype(np.intp, copy=False)

    def mask_of(self, addresses: Iterable[int]) -> int:
        return sum(map(self.masks.__getitem__, addresses))

    def field(self, code: Any, address: int) -> Any:
        """The stored value in one code, or in an array of them."""
        return ((code & self.masks[address]) >> self.shifts[address]) + self.ranges[address][0]
