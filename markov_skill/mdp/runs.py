"""Sums and maxima over runs of rows."""

from itertools import pairwise

import numpy as np

from markov_skill.arrays import Array, ranges, run_lengths, stable_order


class Runs:
    """Folds runs of rows, each into one.

    Laid out as every run's first row, then every second row and so on, with the longest runs first, they are folded
    in whole blocks, which is faster than numpy's `reduceat`.
    """

    def __init__(self, starts: Array, total: int) -> None:
        lengths = run_lengths(starts, total)
        self.longest_first = stable_order(lengths.max() - lengths)
        blocks = np.bincount(lengths)[:0:-1].cumsum()[::-1]
        self.run = ranges(0 * blocks, blocks)
        """By row as laid out, its run's place among the folded rows."""
        self.firsts = starts[self.longest_first]
        """By folded row, where its run began."""
        self.layout = self.firsts[self.run] + np.arange(len(blocks)).repeat(blocks)
        self._bounds = blocks.cumsum().tolist()

    def folded(self, operation: np.ufunc, rows: Array, overwrite: bool = True) -> Array:
        folded = rows[: self._bounds[0]] if overwrite else rows[: self._bounds[0]].copy()
        for first, end in pairwise(self._bounds):
            operation(head := folded[: end - first], rows[first:end], out=head)
        return folded
