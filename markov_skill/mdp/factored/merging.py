"""A table of values, and how the slices of an axis that came out equal become one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.mdp.factored.hashing import classes_of, scrambled

MOST_COMPARISONS = 6
MEANS_APART = 2.0**-48
"""How far rounding may part the means of equal slices. If it parts them further, they only stay unmerged."""


class MergedTable(NamedTuple):
    """The values of all the states that some vertices of the graph stand for."""

    vertices: Array
    domains: Sequence[int]
    """By axis."""
    classes: list[Array]
    """By axis, the class of each value of its domain."""
    cells: Array
    """By objective, layer, and class on each axis."""
    layers: Array
    """By vertex. Each has its own layer, until those that are equal are merged."""


def merged(table: MergedTable, tolerance: float, layers: bool = True) -> tuple[MergedTable, float]:
    """With one slice for all that differ from it by at most the tolerance. Also gives the most that a cell moved.

    The layers are merged like one more axis, unless `layers` is false.
    """
    if not table.classes:
        return table, 0.0
    cells = np.ascontiguousarray(table.cells)
    classes = [table.layers, *table.classes]
    moved = 0.0
    dimensions = range(1 if layers else 2, cells.ndim)
    for dimension in sorted(dimensions, key=lambda dimension: -cells.shape[dimension]):
        shape = list(cells.shape)
        if shape[dimension] == 1:
            continue
        slices = cells.reshape(prod(shape[:dimension]), shape[dimension], -1)
        representatives, gap = _representatives(slices, tolerance)
        if (representatives != np.arange(len(representatives))).any():
            new_classes, firsts = classes_of(representatives)
            classes[dimension - 1] = new_classes[classes[dimension - 1]]
            shape[dimension] = len(firsts)
            cells = slices.take(representatives[firsts], axis=1).reshape(shape)
            moved += gap
    return table._replace(cells=cells, layers=classes[0], classes=classes[1:]), moved


def _representatives(slices: Array, tolerance: float) -> tuple[Array, float]:
    """For each `slices[:, i]`, the index of one that may stand for it; and the widest gap between two such.

    Slices are sorted by a weighted mean. Those whose means nearly agree are compared, cell by cell, with the first of
    them, their leader. Those that differ from it are compared again among themselves.
    """
    outer, count, inner = slices.shape
    means = _weights(outer) @ slices.reshape(outer, -1)
    means = means.reshape(count, inner) @ _weights(inner)
    representatives = np.arange(count)
    undecided = means.argsort(kind="stable")
    widest = 0.0
    for _ in range(MOST_COMPARISONS):
        leads = np.ones(len(undecided), bool)
        leads[1:] = np.diff(means[undecided]) > tolerance + MEANS_APART
        if leads.all():
            break
        leaders = undecided[leads][leads.cumsum()[~leads] - 1]
        followers = undecided[~leads]
        differences = slices.take(followers, axis=1)
        differences -= slices.take(leaders, axis=1)
        gaps = np.abs(differences, out=differences).max(axis=0).max(axis=1)
        close = gaps <= tolerance
        representatives[followers[close]] = leaders[close]
        widest = max(widest, gaps[close].max(initial=0))
        undecided = followers[~close]
    return representatives, widest


def _weights(count: int) -> Array:
    """Irregular weights that add up to 1, so that different slices seldom have the same mean."""
    weights = _irregular(count.bit_length())[:count]
    return np.asarray(weights / weights.sum())


@cache
def _irregular(bits: int) -> Array:
    return np.asarray(2.0**64 + scrambled(np.arange(1 << bits)))
