"""A sparse matrix of bounded weights, laid out so that numpy multiplies by it in a few calls.

Rows of about one length make a block, padded with weights of 0, which round nothing. A long row is added in pieces,
which rounds each term about twice the square root of its length times. Every weight is widened to cover its roundings.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import isqrt
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts, stable_order
from markov_skill.solver.bounds import Bounds
from markov_skill.solver.floats import Floats

LONGEST_PIECE = 4
"""Of a row that is added in one go."""
MOST_PADDING, BLOCK = 4_000, 100_000
"""In numbers: the padding that costs as much as another block, and the size of a block that stays in the cache."""


class MatrixBlock(NamedTuple):
    """`column` and `weight` are by place in a piece, piece and row. `weight` goes on by lane and side, or by run."""

    rows: Array
    column: Array
    weight: Array

    def times(self, values: Array, floats: Floats) -> Array:
        """By row, run and cell, from values by column, run and cell."""
        pieces: Array = floats.dot(self.weight, values.take(self.column, axis=0))
        return floats.sum(pieces, 0) if len(pieces) > 1 else pieces[0]  # type: ignore[no-any-return]


def blocks_of(row: Array, column: Array, weight: Array, bounds: Bounds, width: int) -> list[MatrixBlock]:
    """The entries are sorted by row. Each column will stand for `width` numbers."""
    starts = run_starts(row)
    lengths = run_lengths(starts, len(row))
    blocks = []
    for rows in _alike(lengths, width):
        length = lengths[rows]
        longest = int(lengths[rows[0]])
        size = longest if longest <= LONGEST_PIECE else isqrt(longest) + 1
        place = np.arange(size)[:, None, None] + np.arange(0, longest, size)[:, None]
        entry = starts[rows] + np.minimum(place, length - 1)
        own = bounds.widened(weight.take(entry, axis=0), np.minimum(length, size) + (length - 1) // size)
        own[place >= length] = 0
        blocks.append(MatrixBlock(row[starts[rows]].astype(np.intp), column[entry].astype(np.intp), own))
    return blocks


def _alike(lengths: Array, width: int) -> Iterator[Array]:
    """Groups of rows, each with its longest first."""
    rows = stable_order(lengths.max(initial=0) - lengths)
    while rows.size:
        longest = lengths[rows[0]]
        fitting = lengths[rows[: max(1, BLOCK // (longest * width))]]
        count = (longest - fitting).cumsum().searchsorted(MOST_PADDING // width, "right")
        if count < len(fitting):  # rows of one length stay together
            count = (fitting > fitting[count]).sum()
        yield rows[:count]
        rows = rows[count:]
