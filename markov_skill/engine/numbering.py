"""Numbers states as they are first met: a hash table with linear probing, a whole array at a time."""

from typing import Any

import numpy as np

from markov_skill.arrays import Array

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""The multiplier of Fibonacci hashing."""
PRIME = 2**61 - 2373
"""Codes that are wider than a machine word are hashed by their remainder."""
EMPTY = -1


class Numbering:
    """Gives each different code the next number, from 0."""

    def __init__(self, dtype: Any) -> None:
        self.count = 0
        self._codes: Array = np.empty(0, dtype)
        self._resize(13)

    @property
    def codes(self) -> Array:
        """By number."""
        return self._codes[: self.count]

    def number(self, codes: Array) -> Array:
        """Each code's number; those not met before get the next ones."""
        most = self.count + len(codes)
        buckets_per_code = 8 if most < 5000 else 2  # a small table saves rounds of probing, a large one memory
        if buckets_per_code * most > len(self._keys):
            self._resize((3 * buckets_per_code * most // 2).bit_length())
        bucket = self._claim(codes)
        numbers = self._numbers[bucket]
        new = (numbers == EMPTY).nonzero()[0]
        if new.size:
            claimed = bucket[new]
            self._numbers[claimed] = new  # of several equal codes, one write stays
            unique = claimed[self._numbers[claimed] == new]
            self._numbers[unique] = np.arange(self.count, self.count + len(unique))
            self._codes[self.count : self.count + len(unique)] = self._keys[unique]
            self.count += len(unique)
            numbers[new] = self._numbers[claimed]
        return numbers

    def known(self, codes: Array) -> Array:
        """The numbers of codes that have all been met."""
        numbers: Array = self._numbers[self._claim(codes)]
        assert numbers.min(initial=0) != EMPTY
        return numbers

    def _claim(self, codes: Array) -> Array:
        """The bucket that holds each code, after putting it in a free one if need be."""
        digest = (codes % PRIME).astype(np.int64) if codes.dtype == object else codes
        mixed = digest.view(np.uint64) * GOLDEN_RATIO
        mixed ^= mixed >> np.uint64(32)
        mixed *= GOLDEN_RATIO
        bucket = (mixed >> np.uint64(64 - self._bits)).view(np.int64)
        colliding = (self._keys[bucket] != codes).nonzero()[0]
        while colliding.size:
            tried, wanted = bucket[colliding], codes[colliding]
            free = self._keys[tried] == EMPTY
            self._keys[tried[free]] = wanted[free]
            colliding = colliding[self._keys[tried] != wanted]
            bucket[colliding] = (bucket[colliding] + 1) & (len(self._keys) - 1)
        return bucket

    def _resize(self, bits: int) -> None:
        codes = self.codes
        self._bits = bits
        self._keys = np.full(1 << bits, EMPTY, codes.dtype)
        self._numbers = np.full(1 << bits, EMPTY, np.int32)
        self._codes = np.empty(1 << (bits - 1), codes.dtype)
        self._codes[: self.count] = codes
        if self.count:
            self._numbers[self._claim(codes)] = np.arange(self.count)
