"""An axis of the tables: a few variables, such as one character's, packed into one number apart from the state.

Three kinds of thing are numbered as they are first met, so that whole arrays of them are arrays of numbers and what
follows from them is worked out once: an *effect* is what a leaf tests and writes on the axis, a *domain* is a set of
its values, and a *partition* sorts a domain into classes that share a slice of a table.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, largest, pair_keys, run_starts
from markov_skill.engine.layout import Layout

EMPTY = NO_EFFECT = UNDIVIDED = 0
"""The first domain, the first effect, and the first partition, which has every value at all in one class."""
GUARD, SET, ADD = range(3)
MOST_BITS = 62
WORD_BITS = 63
WORD_MASK = 2**WORD_BITS - 1
SMALL_DOMAIN = 2048
"""Up to this many values, where an effect leads from a domain is remembered."""

Guard = tuple[int, int, int]
"""A field's mask, and the least and the most that it may hold, all shifted to where the field lies."""


class AxisEffect(NamedTuple):
    """A value that passes the guards becomes `value & kept_bits + added`."""

    guards: tuple[Guard, ...]
    kept_bits: int
    added: int


class Partition(NamedTuple):
    domain: int
    classes: Array
    """By value of the domain. They are numbered in the order of their first values."""


class TableAxis:
    def __init__(self, layout: Layout, addresses: Sequence[int]) -> None:
        self.layout = layout
        self.addresses = sorted(addresses)
        self._shifts: dict[int, int] = {}
        """By address, where its field begins in a value of the axis."""
        self._masks_by_distance: dict[int, int] = {}
        """The fields in a value of the axis, by how many bits higher they lie in a state's code."""
        shift = 0
        for address in self.addresses:
            self._shifts[address] = shift
            distance = layout.shifts[address] - shift
            self._masks_by_distance[distance] = self._masks_by_distance.get(distance, 0) | self._mask(address)
            shift += layout.masks[address].bit_count()
        self.effects: list[AxisEffect] = []
        self.domains: list[Array] = []
        """Each in rising order."""
        self.partitions: list[Partition] = [Partition(EMPTY, np.zeros(0, np.intp))]
        self.values_held = 0
        """About how many numbers it remembers."""
        self._numbers: dict[object, int] = {}
        self.effect = cache(self._effect)
        self.image = cache(self._image)
        self.union = cache(self._union)
        self.sample = cache(self._sample)
        self._passing = cache(self._find_passing)
        self._remembered_classes = cache(self._classes_after)
        self.effect()  # NO_EFFECT
        self.domain(np.zeros(0, np.int64))  # EMPTY

    def values_of(self, codes: Array) -> Array:
        return self.values_in(words_of(codes))

    def values_in(self, words: Sequence[Array]) -> Array:
        """The same from `words_of` the codes, which several axes can share."""
        values = np.zeros(len(words[0]), np.int64)
        for distance, mask in self._masks_by_distance.items():
            for number, word in enumerate(words):
                start = number * WORD_BITS
                if part := (mask << distance >> start) & WORD_MASK:
                    values |= (word & part) << max(start - distance, 0) >> max(distance - start, 0)
        return values

    def code_of(self, value: int) -> int:
        """The bits of a code that hold this value."""
        return sum((value & mask) << distance for distance, mask in self._masks_by_distance.items())

    def domain_of(self, codes: Array) -> int:
        return self.domain(_sorted_set(self.values_of(codes)))

    # Numbering

    def _effect(self, *parts: tuple[int, int, Any]) -> int:
        """Of those guards and writes of a leaf that concern this axis: each a kind, an address and a value."""
        guards = []
        kept_bits = -1
        added = 0
        for kind, address, value in parts:
            if kind == GUARD:
                low, high = value
                guards.append((self._mask(address), self._placed(address, low), self._placed(address, high)))
            elif kind == SET:
                kept_bits &= ~self._mask(address)
                added += self._placed(address, value)
            else:
                added += value << self._shifts[address]
        effect = AxisEffect(tuple(guards), kept_bits, added)
        number = self._numbers.setdefault(effect, len(self.effects))
        if number == len(self.effects):
            self.effects.append(effect)
        return number

    def domain(self, values: Array) -> int:
        number = self._numbers.setdefault(values.tobytes(), len(self.domains))
        if number == len(self.domains):
            self.domains.append(values)
            self.values_held += 2 * len(values)
        return number

    def partition(self, domain: int, classes: Array) -> int:
        number = self._numbers.setdefault((domain, classes.tobytes()), len(self.partitions))
        if number == len(self.partitions):
            self.partitions.append(Partition(domain, classes))
            self.values_held += len(classes)
        return number

    # What follows from them

    def _sample(self, effect: int, domain: int) -> int:
        """The bits of a code for a value of the domain that passes the effect's guards."""
        return self.code_of(int(self.domains[domain][self._passing(self.effects[effect].guards, domain)[0]]))

    def classes_after(self, effect: int, partition: int, domain: int) -> Array:
        """By value of the domain, its class once the effect has moved it; -1 if it fails a guard or has no class."""
        small = len(self.domains[domain]) <= SMALL_DOMAIN
        return (self._remembered_classes if small else self._classes_after)(effect, partition, domain)

    def _classes_after(self, effect: int, partition: int, domain: int) -> Array:
        passing, moved = self._moved(effect, domain)
        found = np.full(len(self.domains[domain]), -1, np.int32)
        self.values_held += len(found) // 2 if len(found) <= SMALL_DOMAIN else 0
        if partition == UNDIVIDED:
            found[passing] = 0
        else:
            target, classes = self.partitions[partition]
            index = self.domains[target][:-1].searchsorted(moved)
            found[passing] = np.where(self.domains[target][index] == moved, classes[index], -1)
        return found

    def _image(self, effect: int, domain: int) -> int:
        """The domain to which an effect leads from this one."""
        return self.domain(_sorted_set(self._moved(effect, domain)[1])) if effect != NO_EFFECT else domain

    def _union(self, *domains: int) -> int:
        return self.domain(_sorted_set(np.concatenate([self.domains[each] for each in domains])))

    def _moved(self, effect: int, domain: int) -> tuple[Array, Array]:
        """The indices in the domain of the values that pass the effect's guards, and what those values become."""
        guards, kept_bits, added = self.effects[effect]
        passing = self._passing(guards, domain)
        return passing, (self.domains[domain][passing] & kept_bits) + added

    def _find_passing(self, guards: tuple[Guard, ...], domain: int) -> Array:
        """The indices in the domain of the values that pass. Leaves share their first guards, and so this work."""
        if not guards:
            return np.arange(len(self.domains[domain]))
        passing = self._passing(guards[:-1], domain)
        mask, least, most = guards[-1]
        field = self.domains[domain][passing] & mask
        passing = passing[(least <= field) & (field <= most)]
        self.values_held += len(passing)
        return passing

    def _mask(self, address: int) -> int:
        return self.layout.masks[address] >> self.layout.shifts[address] << self._shifts[address]

    def _placed(self, address: int, value: int) -> int:
        return (value - self.layout.ranges[address][0]) << self._shifts[address]


def words_of(codes: Array) -> list[Array]:
    """The codes in machine words, from the lowest. Arithmetic on wider ones is done in Python, one at a time."""
    if codes.dtype != object:
        return [codes]
    starts = range(0, int(codes.max(initial=1)).bit_length(), WORD_BITS)
    return [((codes >> start) & WORD_MASK).astype(np.int64) for start in starts]


def _sorted_set(values: Array) -> Array:
    values = np.sort(values)
    return values[run_starts(values)]


def for_distinct_pairs(function: Callable[[int, int], object], first: Array, second: Array) -> tuple[Array, Array]:
    """The function's value for each different pair of numbers, and each pair's index among those."""
    count = largest(second) + 1
    keys, which = distinct(pair_keys(first, second, count))
    return np.array([function(*divmod(key, count)) for key in keys.tolist()], np.int32), which
