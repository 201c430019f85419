"""Proven intervals, in floating point.

The chain is solved twice, once with every weight a little too small and once a little too large. All numbers are
sums of products of weights, none negative, so a sum of n products is off by a factor of at most (1 + u)^n, in whatever
order it is added, where u is the unit of rounding. Each weight is moved by that much beforehand, so one run stays
under the true value and the other over it. Underflow costs far less than `TINY` in all.

Pools are axes. A cell receives only from itself and from cells with less damage, so cells with the same total damage
are solved together, as the columns of one array.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from markov_skill.chain import Array, Pools, distinct, ranges, run_lengths, run_starts, sorting
from markov_skill.effort import Effort
from markov_skill.errors import LimitError
from markov_skill.number import Number
from markov_skill.solver.flow import Flow, Outcome
from markov_skill.solver.stages import Edges, stages_of

TINY = Fraction(1, 2**800)
LONG_SUM = 7
LONG_POOLS, EXTENDED_COST = 1000, 50
"""Pools so long need extended precision, which may be that much slower."""


class Unsure(Exception):
    """Floating point cannot bound the answer."""


class Bounds:
    """The arithmetic of weights that are each a lower and an upper bound."""

    def __init__(self, dtype: Any) -> None:
        self.dtype, self.epsilon = dtype, np.finfo(dtype).eps

    def widened(self, weights: Array, roundings: Any) -> Array:
        """Covers so many roundings, and this one. Epsilon is 2u, so both factors are exact."""
        count = np.asarray(roundings) + 1
        steps = np.stack([-count, count + 2 - count % 2], axis=-1).astype(self.dtype)
        return weights * (1 + steps * (self.epsilon / 2))  # type: ignore[no-any-return]

    def of(self, fractions: list[Fraction]) -> Array:
        return np.array([self._around(fraction) for fraction in fractions], self.dtype)

    def _around(self, fraction: Fraction) -> tuple[Any, Any]:
        """The neighbouring numbers with as many bits as the type holds."""
        shift = np.finfo(self.dtype).nmant + fraction.denominator.bit_length() - fraction.numerator.bit_length()
        whole, rest = divmod(fraction.numerator << shift, fraction.denominator)
        low, high = (np.ldexp(self.dtype(str(bits)), -shift) for bits in (whole, whole + bool(rest)))
        return low, high

    def ones(self, count: int) -> Array:
        return np.ones((count, 2), self.dtype)

    def products(self, left: Array, right: Array) -> Array:
        return self.widened(left * right, 1)

    def sums(self, weights: Array, starts: Array) -> Array:
        return self.widened(np.add.reduceat(weights, starts), run_lengths(starts, len(weights)) - 1)

    def repeats(self, loops: Array) -> Array:
        if (loops >= 1).any():
            raise Unsure
        return self.widened(1 / (1 - loops), 2)

    def total(self, terms: Array) -> Number:
        """Of products of up to three factors, added by halves so that each is rounded few times."""
        if not len(terms):
            return Number.of(0)
        roundings, halvings = 3.0, 0  # two for the products, and one for the way back from extended precision
        while len(terms) > 1:
            if (halvings := halvings + 1) == 4:
                terms = terms.astype(np.longdouble)
            half = len(terms) // 2
            terms = np.concatenate([terms[:half] + terms[half : 2 * half], terms[2 * half :]])
            roundings += float(np.finfo(terms.dtype).eps / self.epsilon)
        if not (terms < 1e30).all():
            raise Unsure
        sides = self.widened(terms[0].astype(self.dtype), int(roundings) + 1)
        low, high = (Fraction(*side.as_integer_ratio()) for side in sides)
        return Number(max(Fraction(0), low - TINY), high + TINY)


class Sums(NamedTuple):
    """Weighted sums of the states' values for some targets: for each side, matrices to apply in turn."""

    targets: Array
    matrices: list[list[Any]]

    @classmethod
    def of(cls, edges: Edges, states: int, bounds: Bounds, later: Array) -> Sums:
        """The edges are sorted by target. `later` counts, by state, the roundings that follow, and gains this one's.

        A long sum is added in pieces, which rounds each term about twice the square root of its length times.
        """
        starts = run_starts(edges.target)
        targets, lengths = edges.target[starts], run_lengths(starts, len(edges.target))
        size = np.where(lengths > LONG_SUM, np.sqrt(lengths).astype(np.intp) + 1, lengths)
        pieces = -(-lengths // size)
        later[targets] += 1
        roundings = size + pieces - 1 + later[targets]
        weight = bounds.widened(edges.weight, roundings.repeat(lengths))
        firsts = starts.repeat(pieces) + ranges(0 * pieces, pieces) * size.repeat(pieces)
        matrices = [[_matrix(side, edges.source, firsts, states)] for side in weight.T]
        if len(firsts) > len(starts):
            ones = np.ones(len(firsts), bounds.dtype)
            gather = _matrix(ones, np.arange(len(firsts)), pieces.cumsum() - pieces, len(firsts))
            matrices = [[*side, gather] for side in matrices]
        return cls(targets.astype(np.intp), matrices)

    def over(self, values: Array, side: int) -> Array:
        for matrix in self.matrices[side]:
            values = matrix @ values
        return values


def _matrix(weights: Array, columns: Array, row_starts: Array, width: int) -> Any:
    rows = np.append(row_starts, len(columns)).astype(np.int32)
    return csr_array((np.ascontiguousarray(weights), columns.astype(np.int32), rows), (len(row_starts), width))


class Bounded:
    def __init__(self, flow: Flow, dtype: Any, effort: Effort) -> None:
        self.flow, self.chain, self.effort, self.bounds = flow, flow.chain, effort, Bounds(dtype)
        self.weight = self.bounds.of(self.chain.weights)
        nowhere = np.zeros((len(self.chain.labels.option), 2), np.intp)
        self.pools = self.chain.pools or Pools((1, 1), nowhere, nowhere, nowhere)
        self._check_size()

    def _check_size(self) -> None:
        limits, sizes = self.effort.limits, self.pools.sizes
        held = 2 * self.chain.states * min(sizes) * (int(self.pools.damage.sum(axis=1).max()) + 4)
        if held * np.dtype(self.bounds.dtype).itemsize > limits.memory * 2**20:
            raise LimitError(
                f"The challenge's pools need more than the memory limit of {limits.memory:,} MB. "
                "Make them smaller, or raise the limit on memory."
            )
        work = len(self.chain.source) * self.chain.cells * (EXTENDED_COST if sum(sizes) > LONG_POOLS else 1)
        if work > 1000 * limits.states or sum(sizes) > limits.steps:
            raise LimitError(
                f"Pools of {sizes[0]:,} and {sizes[1]:,} in {self.chain.states:,} situations are past the limits on "
                "states and steps. Make them smaller, or raise those limits."
            )

    def _edges(self, which: Array) -> Edges:
        return Edges(
            self.chain.source[which], self.chain.target[which], self.weight.take(self.chain.weight[which], axis=0)
        )

    def _damage_sums(self, later: Array) -> dict[tuple[int, int], Sums]:
        """By the damage done."""
        chain, height = self.chain, self.pools.sizes[1]
        kind = self.pools.damage[:, 0] * height + self.pools.damage[:, 1]
        survivable = (self.pools.damage < self.pools.sizes).all(axis=1)
        which = ((chain.target >= 0) & (survivable & (kind > 0))[chain.label]).nonzero()[0]
        which = which[sorting(kind[chain.label[which]] * chain.states + chain.target[which])]
        edges, kinds = self._edges(which), kind[chain.label[which]]
        return {
            divmod(int(kinds[first]), height): Sums.of(edges.at(slice(first, end)), chain.states, self.bounds, later)
            for first, end in reversed(list(pairwise([*run_starts(kinds).tolist(), len(which)])))
        }

    def _stage_sums(self, later: Array) -> list[Sums]:
        """Each is added to its targets, so a state's edge to itself loses the 1 that stands for what it holds."""
        chain, flow, sums = self.chain, self.flow, []
        stages = stages_of(self._edges(flow.moving), flow.order, chain.codes, later[:0], self.bounds, self.effort)
        for first, end in reversed(list(pairwise(stages.starts))):
            edges = stages.edges.at(slice(first, end))
            own = edges.source == edges.target
            edges.weight[own] = self.bounds.widened(np.maximum(0, edges.weight[own] - 1), 1)
            if (edges := edges.at(edges.weight[:, 1] > 0)).source.size:
                sums.append(Sums.of(edges, chain.states, self.bounds, later))
        return sums[::-1]

    def _visits(self, start: int, boxes: list[tuple[Array, Array]]) -> list[Array]:
        """For each box (its states, and its first and last cell), bounds on each state's visits in those cells."""
        width, height = self.pools.sizes
        later = np.zeros(self.chain.states, np.intp)
        stages = self._stage_sums(later)
        damage = dict(reversed(self._damage_sums(later).items()))
        certain = self.bounds.widened(self.bounds.ones(1)[0], later[start])
        with ThreadPoolExecutor(2) as threads:  # scipy and numpy let go of the interpreter
            passes = [self._diagonals(start, certain[side], damage, stages, side) for side in (0, 1)]
            visits = [np.zeros((2, len(members)), self.bounds.dtype) for members, _ in boxes]

            def advance(side: int) -> None:
                total, first, values = next(passes[side])
                for found, (members, (left, top, right, bottom)) in zip(visits, boxes, strict=True):
                    low, high = max(0, max(left, total - bottom) - first), min(right, total - top) + 1 - first
                    if low < min(high, values.shape[1]):
                        found[side] += values[members, low:high].sum(axis=1)

            for total in range(diagonals := width + height - 1):
                list(threads.map(advance, (0, 1)))
                self.effort.progress("Bounding the answer", total, diagonals)
        return [self.bounds.widened(found.T, min(width, height) + diagonals - 2) for found in visits]

    def _diagonals(
        self, start: int, certain: Any, damage: dict[tuple[int, int], Sums], stages: list[Sums], side: int
    ) -> Iterator[tuple[int, int, Array]]:
        """For each total damage: that total, the least damage to the first pool, and the visits by state and cell."""
        width, height = self.pools.sizes
        earlier: deque[tuple[int, Array]] = deque(maxlen=max(map(sum, damage), default=1))
        for total in range(width + height - 1):
            first, end = max(0, total - height + 1), min(total + 1, width)
            values = np.zeros((self.chain.states, end - first), self.bounds.dtype)
            values[start] = certain if total == 0 else 0
            for (across, down), sums in damage.items():
                if across + down <= len(earlier):
                    before, source = earlier[-across - down]
                    low, high = max(first, before + across), min(end, before + across + source.shape[1])
                    if low < high:
                        arriving = sums.over(source, side)[:, low - across - before : high - across - before]
                        values[sums.targets, low - first : high - first] += arriving
            for sums in stages:
                values[sums.targets] += sums.over(values, side)
            earlier.append((first, values))
            yield total, first, values

    def outcome(self, start: int) -> Outcome:
        chain, flow, pools, bounds = self.chain, self.flow, self.pools, self.bounds
        corners, box_of = np.unique(np.hstack([pools.first, pools.last]), axis=0, return_inverse=True)
        ending = (chain.target < 0).nonzero()[0]
        ending = ending[sorting(box_of[chain.label[ending]])]
        groups = np.split(ending, run_starts(box_of[chain.label[ending]])[1:]) if ending.size else []
        members = [distinct(chain.source[group]) for group in groups]
        boxes = [(each[0], corners[box_of[chain.label[group[0]]]]) for each, group in zip(members, groups, strict=True)]
        visits, *boxed = self._visits(start, [(np.arange(chain.states), np.array([0, 0, *pools.sizes])), *boxes])
        reaching = np.concatenate([visits[:0], *(each[place] for each, (_, place) in zip(boxed, members, strict=True))])
        reaching *= self.weight[chain.weight[ending]]
        endings = {
            int(number): bounds.total(reaching[~chain.target[ending] == number])
            for number in distinct(~chain.target[ending])[0]
        }
        never = bounds.total(visits[flow.trapped]) if self._reaches(visits, flow.trapped.nonzero()[0]) else None
        return Outcome(endings, never, [self._total(visits, tally) for tally in range(chain.labels.tallies.shape[1])])

    def _reaches(self, visits: Array, states: Array) -> bool:
        """Without axes every state can be reached. With them, a chance too small to see may or may not be 0."""
        if states.size and self.chain.pools and not self.bounds.total(visits[states]).low:
            raise Unsure
        return bool(states.size)

    def _total(self, visits: Array, tally: int) -> Number | None:
        """Tallies do not depend on the cell, so each state's are read off the edges that hold in the first."""
        if self._reaches(visits, self.flow.endless(tally)):
            return None
        chain, amounts = self.chain, self.chain.labels.tallies[:, tally]
        counts = (amounts > 0) & (self.pools.first == 0).all(axis=1) & (self.pools.last >= 0).all(axis=1)
        edges = (counts[chain.label] & ~self.flow.trapped[chain.source]).nonzero()[0]
        terms = visits.take(chain.source[edges], axis=0) * self.weight.take(chain.weight[edges], axis=0)
        return self.bounds.total(terms * amounts[chain.label[edges], None])
