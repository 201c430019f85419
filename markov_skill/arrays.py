"""Runs, ranges, sorting and searching in flat arrays.

Indices are `np.intp`, which has only 32 bits in a browser. A key that is made of several indices is `np.int64`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
RADIX_BITS = range(12, 21)
"""The lengths, in bits, of arrays that are long enough for a radix sort, and that still fit in the cache."""


def objects(values: Sequence[Any]) -> Array:
    """An array of these very objects, even if they look like sequences to numpy."""
    return np.fromiter(values, object, len(values))


def pair_keys(major: Array, minor: Array, count: int) -> Array:
    """One key for each pair, in the pairs' order. Every `minor` is under `count`, and `divmod` undoes it."""
    keys = np.multiply(major, count, dtype=np.int64)
    keys += minor
    return keys


def largest(numbers: Array) -> int:
    """Or 0 if there are none. For a short array this is several times as fast as `max`."""
    return int(numbers[numbers.argmax()]) if len(numbers) else 0


def run_starts(*keys: Array) -> Array:
    """Where each run of equal keys begins."""
    differs = np.empty(len(keys[0]), bool)
    differs[:1] = True
    np.not_equal(keys[0][1:], keys[0][:-1], out=differs[1:])
    for key in keys[1:]:
        differs[1:] |= key[1:] != key[:-1]
    return differs.nonzero()[0]


def run_lengths(starts: Array, total: int) -> Array:
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = total
    return lengths - starts


def ranges(starts: Array, lengths: Array) -> Array:
    """The ranges with these starts and lengths, one after another."""
    numbers: Array = (starts - lengths.cumsum() + lengths).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


class EdgesBySource:
    """The row pointers of a compressed sparse row matrix: finds states' edges among edges that are sorted by source."""

    def __init__(self, source: Array, states: int) -> None:
        self.counts = np.bincount(source, minlength=states)
        self._first = self.counts.cumsum() - self.counts

    def edges(self, states: Array) -> Array:
        return ranges(self._first[states], self.counts[states])


def stable_order(keys: Array) -> Array:
    """The stable order of keys that are not negative."""
    bits = len(keys).bit_length()
    if bits in RADIX_BITS and keys.dtype != object and largest(keys) < 2**32:  # numpy sorts 16 bits in linear time
        order = keys.astype(np.uint16).argsort(kind="stable")
        return order.take((keys >> 16).astype(np.uint16).take(order).argsort(kind="stable"))
    if not len(keys) or largest(keys).bit_length() + bits > 62 or keys.dtype == object:
        return keys.argsort(kind="stable")
    packed = keys.astype(np.int64) << bits  # with the index packed in, the sort need not be stable
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed.astype(np.intp, copy=False)


def distinct(keys: Array) -> tuple[Array, Array]:
    """The different keys in rising order, and each key's index among them."""
    top = largest(keys) + 1 if len(keys) and keys.dtype != object else 0
    if 0 < top <= 4 * len(keys) + 4096:  # small enough for a table
        place = np.zeros(top, np.intp)
        place[keys] = 1
        found = place.nonzero()[0]
        place[found] = np.arange(len(found))
        return found.astype(np.int64, copy=False), place[keys]
    order = stable_order(keys)
    starts = run_starts(keys[order])
    place = np.empty(len(keys), np.intp)
    place[order] = np.arange(len(starts)).repeat(run_lengths(starts, len(keys)))
    return keys[order[starts]], place


def closure(starts: Array, states: int, onward: Callable[[Array], Array]) -> Array:
    """By state, whether a start leads to it. `onward` gives the targets of some states; negative ones are endings."""
    frontier, seen = starts, np.zeros(states + 1, bool)
    seen[-1] = True  # stands for the endings
    while frontier.size:
        seen[frontier] = True
        targets = np.maximum(onward(frontier), -1)
        frontier = distinct(targets[~seen[targets]])[0]
    return seen[:-1]


def reachable(source: Array, target: Array, starts: Array, states: int) -> Array:
    """The `closure` of the starts along these edges."""
    if (source[1:] < source[:-1]).any():
        target = target[stable_order(source)]
    by_source = EdgesBySource(source, states)
    return closure(starts, states, lambda frontier: target[by_source.edges(frontier)])
