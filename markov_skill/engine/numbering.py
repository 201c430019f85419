"""Numbers states as they are first met: a hash table with linear probing, a whole array at a time.

Its keys are machine words. A wider code is held by its remainder, and is then compared with the code that has that
number. Should two codes ever share a remainder, the table is made again with another modulus.
"""

from typing import Any

import numpy as np

from markov_skill.arrays import Array

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""The multiplier of Fibonacci hashing."""
PRIME = 0x4F1BBCDCBFA53E3B
"""The first modulus. It is far from any power of two, so that fields do not cancel."""
EMPTY = -1


class Numbering:
    """Gives each different code the next number, from 0."""

    def __init__(self, dtype: Any) -> None:
        self.count = 0
        self._codes: Array = np.empty(0, dtype)
        self._modulus = PRIME
        self._fill(13, np.empty(0, np.int64))

    @property
    def codes(self) -> Array:
        """By number."""
        return self._codes[: self.count]

    def number(self, codes: Array) -> Array:
        """Each code's number; those not met before get the next ones."""
        before = self.count
        most = self.count + len(codes)
        buckets_per_code = 8 if most < 5000 else 2  # a small table saves rounds of probing, a large one memory
        if buckets_per_code * most > len(self._keys):
            self._fill((3 * buckets_per_code * most // 2).bit_length(), self._keys_by_number())
        bucket = self._claim(self._keys_of(codes))
        numbers = self._numbers[bucket]
        new = (numbers == EMPTY).nonzero()[0]
        if new.size:
            claimed = bucket[new]
            self._numbers[claimed] = new  # of several equal codes, one write stays
            unique = new[self._numbers[claimed] == new]
            self.count += len(unique)
            self._numbers[bucket[unique]] = np.arange(before, self.count)
            self._codes[before : self.count] = codes[unique]
            numbers[new] = self._numbers[claimed]
        if codes.dtype == object and (self._codes[numbers] != codes).any():
            self.count = before
            self._change_modulus()
            return self.number(codes)
        return numbers

    def known(self, codes: Array) -> Array:
        """The numbers of codes that have all been met."""
        numbers: Array = self._numbers[self._claim(self._keys_of(codes))]
        assert numbers.min(initial=0) != EMPTY
        return numbers

    def _keys_of(self, codes: Array) -> Array:
        return (codes % self._modulus).astype(np.int64) if codes.dtype == object else codes

    def _keys_by_number(self) -> Array:
        if self._codes.dtype != object:
            return self.codes
        taken = self._numbers != EMPTY
        keys = np.empty(self.count, np.int64)
        keys[self._numbers[taken]] = self._keys[taken]
        return keys

    def _change_modulus(self) -> None:
        """To one that tells apart all the codes so far."""
        while True:
            self._modulus = (3 * self._modulus + 2) % 2**63
            keys = self._keys_of(self.codes)
            if len(np.unique(keys)) == self.count:
                return self._fill(self._bits, keys)

    def _claim(self, keys: Array) -> Array:
        """The bucket that holds each key, after putting it in a free one if need be."""
        mixed = keys.view(np.uint64) * GOLDEN_RATIO
        mixed ^= mixed >> np.uint64(32)
        mixed *= GOLDEN_RATIO
        bucket = (mixed >> np.uint64(64 - self._bits)).view(np.int64)
        colliding = (self._keys[bucket] != keys).nonzero()[0]
        while colliding.size:
            tried, wanted = bucket[colliding], keys[colliding]
            free = self._keys[tried] == EMPTY
            self._keys[tried[free]] = wanted[free]
            colliding = colliding[self._keys[tried] != wanted]
            bucket[colliding] = (bucket[colliding] + 1) & (len(self._keys) - 1)
        return bucket

    def _fill(self, bits: int, keys: Array) -> None:
        """Makes a new table of this size, from the keys by number."""
        codes = self.codes
        self._bits = bits
        self._keys = np.full(1 << bits, EMPTY, np.int64)
        self._numbers = np.full(1 << bits, EMPTY, np.int32)
        self._codes = np.empty(1 << (bits - 1), codes.dtype)
        self._codes[: self.count] = codes
        if self.count:
            self._numbers[self._claim(keys)] = np.arange(self.count)
