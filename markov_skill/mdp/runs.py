"""Segmented reduction: the sum or the maximum of each run of rows in a matrix."""

from itertools import pairwise

import numpy as np

from markov_skill.arrays import Array, ranges, run_lengths, stable_order


class Runs:
    """Folds each run of rows into one row, faster than numpy's `reduceat`.

    The caller lays the rows out as every run's first row, then every second row and so on, with the longest runs first
    (the jagged diagonal format). Each of those strips is then folded into the first by one operation.

    >>> runs = Runs(np.array([0, 1]), 3)
    >>> runs.folded(np.add, np.array([5, 10, 20])[runs.layout]).tolist(), runs.firsts.tolist()
    ([30, 5], [1, 0])
    """

    def __init__(self, starts: Array, total: int) -> None:
        lengths = run_lengths(starts, total)
        strip_sizes = np.bincount(lengths)[:0:-1].cumsum()[::-1]
        self.longest_first = stable_order(lengths.max() - lengths)
        """By folded row, the number of its run."""
        self.firsts = starts[self.longest_first]
        """By folded row, where its run began."""
        self.run = ranges(np.zeros_like(strip_sizes), strip_sizes)
        """By row as laid out, the folded row that it goes into."""
        self.layout = self.firsts[self.run] + np.arange(len(strip_sizes)).repeat(strip_sizes)
        """By row as laid out, where it stood before."""
        self._strip_ends = strip_sizes.cumsum().tolist()

    def folded(self, operation: np.ufunc, rows: Array, overwrite: bool = True) -> Array:
        folded = rows[: self._strip_ends[0]]
        if not overwrite:
            folded = folded.copy()
        for first, end in pairwise(self._strip_ends):
            long_enough = folded[: end - first]
            operation(long_enough, rows[first:end], out=long_enough)
        return folded
