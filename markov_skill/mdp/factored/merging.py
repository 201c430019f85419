"""A table, and how the equal slices of each of its axes become one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts

MIXING = [(np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)), (np.uint64(27), np.uint64(0x94D049BB133111EB))]
LAST_SHIFT = np.uint64(31)
MOST_COMPARISONS = 6
MEANS_APART = 2.0**-48
"""How far rounding may part the means of equal slices. If it parts them further, they only stay unmerged."""


class MergedTable(NamedTuple):
    rows: Array
    domains: Sequence[int]
    classes: list[Array]
    """By axis, the class of each value of its domain."""
    cells: Array
    """By objective, layer, and class on each axis."""
    layers: Array
    """By row. Each has its own, until those that are equal are merged."""


def scrambled(numbers: Array) -> Array:
    """A hash of each, which leaves 0 as it is: the finaliser of SplitMix64."""
    mixed = numbers.astype(np.uint64)
    for shift, factor in MIXING:
        mixed ^= mixed >> shift
        mixed *= factor
    mixed ^= mixed >> LAST_SHIFT
    return mixed


def hashed(first: Array, *others: Array) -> Array:
    """A hash of each row of these columns of whole numbers."""
    mixed = scrambled(first + 1)
    for column in others:
        mixed = scrambled(mixed + column.astype(np.uint64))
    return mixed


def classes_of(keys: Array) -> tuple[Array, Array]:
    """Numbers equal keys alike, in the order in which they first appear. Also gives each class's first place."""
    order = keys.argsort(kind="stable")
    starts = run_starts(keys[order])
    firsts, classes = order[starts], np.empty(len(keys), np.int32)
    by_first = firsts.argsort()
    classes[order] = by_first.argsort().repeat(run_lengths(starts, len(keys)))
    return classes, firsts[by_first]


def merged(table: MergedTable, tolerance: float, layers: bool = True) -> tuple[MergedTable, float]:
    """With one slice for all that differ from it by at most the tolerance. Also gives the most that a cell moved."""
    cells, classes, moved = np.ascontiguousarray(table.cells), [table.layers, *table.classes], 0.0
    for axis in sorted(range(not layers, len(classes)), key=lambda axis: -cells.shape[axis + 1]):
        shape = list(cells.shape)
        if shape[axis + 1] > 1 and table.classes:
            slices = cells.reshape(prod(shape[: axis + 1]), shape[axis + 1], -1)
            like, gap = _like_slices(slices, tolerance)
            if (like != np.arange(len(like))).any():
                numbers, firsts = classes_of(like)
                shape[axis + 1], classes[axis], moved = len(firsts), numbers[classes[axis]], moved + gap
                cells = slices.take(like[firsts], axis=1).reshape(shape)
    return table._replace(cells=cells, layers=classes[0], classes=classes[1:]), moved


def _like_slices(slices: Array, tolerance: float) -> tuple[Array, float]:
    """For each `slices[:, i]`, one that may stand for it, and the widest gap between two such.

    Slices with nearly the same weighted mean are compared with the first of them, and those that differ again.
    """
    outer, count, inner = slices.shape
    means = _weights(outer) @ slices.reshape(outer, -1)
    means = means.reshape(count, inner) @ _weights(inner)
    like, widest, open_ = np.arange(count), 0.0, means.argsort(kind="stable")
    for _ in range(MOST_COMPARISONS):
        leads = np.ones(len(open_), bool)
        leads[1:] = np.diff(means[open_]) > tolerance + MEANS_APART
        if leads.all():
            break
        leader, open_ = open_[leads][leads.cumsum()[~leads] - 1], open_[~leads]
        gaps = slices.take(open_, axis=1)
        gaps -= slices.take(leader, axis=1)
        gap = np.abs(gaps, out=gaps).max(axis=0).max(axis=1)
        close = gap <= tolerance
        like[open_[close]], widest = leader[close], max(widest, gap[close].max(initial=0))
        open_ = open_[~close]
    return like, widest


def _weights(count: int) -> Array:
    """Irregular ones that add up to 1."""
    weights = _irregular(count.bit_length())[:count]
    return np.asarray(weights / weights.sum())


@cache
def _irregular(bits: int) -> Array:
    return np.asarray(2.0**64 + scrambled(np.arange(1 << bits)))
