"""Exact answers, in integers.

Each stage multiplies one running denominator by the least factor that makes its weights whole. A state holds a
numerator over the denominator as it stood at some stage, its *stamp*, and is brought up to date only when it is read.
Nothing is reduced until the end.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, starmap
from math import inf, log10, prod
from typing import Any

import numpy as np

from markov_skill.arrays import Array, distinct, objects, pair_keys, run_starts, stable_order
from markov_skill.chain import BYTES_AN_EDGE
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.solver.field import FRACTIONS, Field, TooLong, Weights, in_lanes
from markov_skill.solver.flow import Flow, SplitLanes
from markov_skill.solver.order import once_each
from markov_skill.solver.rewards import Reward
from markov_skill.solver.stages import StageEdges, Stages, stages_of

MOST_WORK = 6e9
"""Edges times digits, past which an answer is an interval: a few seconds."""
MOST_EDGES = 3_000_000
MOST_WEIGHT_BITS = 1e9
"""Of all the fractions that are made while cycles are removed."""
SAMPLE = 16
"""A level's common factor is first sought in so many sums of its numerators, each taken from all over the level."""


class Numerators:
    """Solves x = b + xW for whole b, in place. A state's x is its `value` over the first `stamp` of the `factors`."""

    def __init__(self, stages: Stages, weights: Weights, b: Array, states: int, effort: Effort) -> None:
        self.weights, self.effort, self.stages = weights, effort, stages
        self.terms = run_starts(stages.stage, stages.edges.target, stages.edges.weight, stages.source_stage)
        """Where each term begins: edges that differ only in their source, which are added up and multiplied once."""
        self.multiplier, self.factors = self._whole_weights()
        digits = sum(map(weights.field.size, self.factors)) * log10(2)
        self._check_size(states, digits)
        if digits > effort.heuristics.flint_digits and weights.field.for_long:
            weights.use_field_for_long()
            self.multiplier, self.factors = self._whole_weights()
        self.value: Array = b
        is_nonzero = b.astype(bool).reshape(states, -1).any(axis=1)
        self.stamp = np.where(is_nonzero, 0, len(self.factors))
        """By state, how many of the factors its denominator has. Any will do for 0."""
        self._sweep()

    def _whole_weights(self) -> tuple[Array, list[Any]]:
        """By term, a multiplier, which also brings a source from the same level up to date; by stage, the factor."""
        stage = self.stages.stage[self.terms]
        weight = self.stages.edges.weight[self.terms]
        source_stage = self.stages.source_stage[self.terms]
        lag = np.where(source_stage < 0, 0, stage - 1 - source_stage)  # how many factors its source lacks
        weight_count = len(self.weights.values)
        lag_count = int(lag.max(initial=0)) + 1

        # By different triple of a stage, a weight and a lag:
        triples, which = distinct(pair_keys(pair_keys(stage, weight, weight_count), lag, lag_count))
        stage_starts = run_starts(triples // (lag_count * weight_count)).tolist()
        weights = (triples // lag_count % weight_count).tolist()
        lags = (triples % lag_count).tolist()

        multipliers: list[Any] = []
        factors: list[Any] = []
        over_common_denominator = cache(self.weights.over_common_denominator)
        for first, end in pairwise([*stage_starts, len(triples)]):
            numerators, factor = over_common_denominator(tuple(weights[first:end]))
            for numerator, behind in zip(numerators, lags[first:end], strict=True):
                multipliers.append(prod(factors[-behind:], start=numerator) if behind else numerator)
            factors.append(factor)
        return self.weights.field.array(multipliers)[which], factors

    def _check_size(self, states: int, digits: float) -> None:
        """Raises if fractions of so many digits for so many states are past a limit."""
        limits = self.effort.limits
        needed = states * (digits / 4 + 100)
        chain_size = len(self.stages.stage) * BYTES_AN_EDGE
        fits = self.effort.fits(chain_size + needed)
        is_slow = digits * len(self.stages.stage) > MOST_WORK
        if not self.effort.exact and (not fits or digits > limits.digits or is_slow):
            raise TooLong
        if self.weights.field.shape:
            in_all_lanes = needed * self.weights.field.shape[0]
            if in_all_lanes > self.effort.heuristics.most_lane_bytes or not self.effort.fits(chain_size + in_all_lanes):
                raise SplitLanes
        if not fits:
            raise LimitError(
                f"Fractions of up to {digits:,.0f} digits for {states:,} states pass the memory limit of "
                f"{limits.memory:,} MB. Accept an interval, make the challenge smaller, or raise the limit on memory."
            )

    def _sweep(self) -> None:
        """Applies the stages in order. Edges add up to terms, and terms to rows: one for each state that is written."""
        edges, edge_starts, stage, source_stage = self.stages
        source = edges.source.astype(np.intp, copy=False)
        rows = run_starts(stage[self.terms], edges.target[self.terms])
        row_edges = self.terms[rows]
        target = edges.target[row_edges].astype(np.intp, copy=False)
        term_starts = self.terms.searchsorted(edge_starts)
        row_starts = rows.searchsorted(term_starts)
        rows_in_stage = rows - term_starts[stage[row_edges]]
        terms_in_stage = self.terms - np.array(edge_starts)[stage[self.terms]]

        self._scratch = np.empty(len(self.stamp), np.intp)
        level = target[:0]
        level_began = 0
        by_stage = zip(_spans(edge_starts), _spans(term_starts.tolist()), _spans(row_starts.tolist()), strict=True)
        for number, (own_edges, own_terms, own_rows) in enumerate(by_stage):
            read = source[own_edges]
            written = target[own_rows]
            if source_stage[own_edges.start] < 0:  # the first stage of a level
                self._cancel(level, level_began, number)
                level, level_began = written, number
                self.update(read, number)
            sums = _added(self.value[read], terms_in_stage[own_terms]) * self.multiplier[own_terms]
            sums = _added(sums, rows_in_stage[own_rows])
            self.value[written] = sums
            self.stamp[written] = number + 1
            if self.weights.field.watch:
                self.weights.field.watch(sums)
            self.effort.progress("Solving exactly", number, len(self.factors))

    def _cancel(self, level: Array, entered: int, stage: int) -> None:
        """Divides out the factor that solving a level's cycles leaves in its numerators and the denominator.

        That is done only if it costs less than the shorter numbers will save in the stages that are left.
        """
        starts = self.stages.starts
        field = self.weights.field
        factor = prod(self.factors[entered:stage])
        if not (field.gcd and stage > entered + 1 and field.size(factor) > 64):
            return
        cost = field.size(self.value[level[0]]) * (starts[stage] - starts[entered])
        if cost > field.size(factor) * (starts[-1] - starts[stage]):
            return
        self.update(level, stage)
        values = self.value[level]
        sums = field.array([values[first::SAMPLE].sum(axis=0) for first in range(min(SAMPLE, len(values)))])
        common = field.gcd(factor, sums)
        quotients = values // common
        if np.any(quotients.sum(axis=0) * common != sums.sum(axis=0)):  # the sums misled: some remainder is not 0
            common = field.gcd(common, values)
            quotients = values // common
        self.value[level] = quotients
        self.factors[entered:stage] = [factor // common, *[1] * (stage - entered - 1)]

    def update(self, states: Array, stage: int) -> None:
        """Brings these states to the denominator that has the first `stage` factors."""
        stale = states[self.stamp[states] < stage]
        if not stale.size:
            return
        stale = once_each(stale, self._scratch)
        stamps = self.stamp[stale]
        oldest = int(stamps.min())
        stamps -= oldest
        scales = np.empty((stage - oldest, *self.weights.field.shape), object)
        scale = 1
        later = stage
        for stamp in np.bincount(stamps).nonzero()[0][::-1].tolist():
            scale = prod(self.factors[oldest + stamp : later]) * scale
            later = oldest + stamp
            scales[stamp] = scale
        self.value[stale] *= scales[stamps]
        self.stamp[stale] = stage

    @property
    def denominator(self) -> Any:
        """The denominator after the last stage."""
        return product(self.factors)

    def total(self, states: Array, multipliers: Array, denominator: Any) -> Any:
        """The sum of x times these multipliers, over that denominator."""
        if multipliers.dtype == object:
            different, which = multipliers, np.arange(len(states))
        else:
            different, which = distinct(multipliers)
        order = stable_order(pair_keys(self.stamp[states], which, len(different)))
        states, which = states[order], which[order]
        terms = run_starts(self.stamp[states], which)
        sums = _added(self.value[states], terms) * different[which[terms]].astype(object)
        states = states[terms]
        starts = run_starts(self.stamp[states])
        parts = _added(sums, starts).tolist()
        numerator = 0 * denominator
        multiplied = 0
        for stamp, part in zip(self.stamp[states[starts]].tolist(), parts, strict=True):
            numerator = numerator * prod(self.factors[multiplied:stamp]) + part
            multiplied = stamp
        return self.weights.field.answer(numerator, product(self.factors[:multiplied]) * denominator)


def _spans(starts: Sequence[int]) -> Iterator[slice]:
    return starmap(slice, pairwise(starts))


def _added(values: Array, starts: Array) -> Array:
    return values if len(values) == len(starts) else np.add.reduceat(values, starts)


def product(factors: Sequence[Any]) -> Any:
    """Multiplies by halves, which is faster than `prod` where the result is long."""
    half = len(factors) // 2
    return prod(factors) if half < 8 else product(factors[:half]) * product(factors[half:])


class Exact:
    """A `Solver` in fractions, or in another field. It raises `TooLong` past the sizes above, unless told to be exact.

    `whole` holds the numerators of the chain's weights, over one `denominator`.
    """

    def __init__(self, flow: Flow, effort: Effort, field: Field = FRACTIONS) -> None:
        self.flow, self.chain, self.effort = flow, flow.chain, effort
        if len(flow.moving) > MOST_EDGES and not effort.exact:
            raise TooLong
        if self.chain.lanes > 1:
            field = in_lanes(field, self.chain.lanes)
        self.weights = Weights(field, self.chain.weights, inf if effort.exact else MOST_WEIGHT_BITS)
        whole, self.denominator = self.weights.over_common_denominator(range(len(self.chain.weights)))
        largest = field.size(self.denominator) + int(self.chain.labels.tallies.max(initial=1)).bit_length()
        small = largest < 62 and isinstance(self.denominator, int)
        self.whole = field.array(whole).astype(np.int64 if small else object)

    def forwards(self, start: int, rewards: Sequence[Reward]) -> list[Any]:
        visits = self.solve(np.array([start]), objects([self.weights.one]), backwards=False)
        return [visits.total(*self.expected(edges, amounts), self.denominator) for edges, amounts, _ in rewards]

    def backwards(self, reward: Reward) -> list[Any]:
        starts, lanes = self.chain.starts, self.chain.start_lanes
        if not reward.edges.size:
            return [self.weights.field.answer(0, 1)] * len(starts)
        values = self.solve(*self.expected(reward.edges, reward.amounts), backwards=True)
        by_stamp = {}
        multiplied = 0
        denominator = self.denominator
        stamps = values.stamp[starts].tolist()
        for stamp in sorted(set(stamps)):
            denominator = by_stamp[stamp] = denominator * product(values.factors[multiplied:stamp])
            multiplied = stamp
        field = self.weights.field
        numerators = values.value[starts]
        denominators = field.array([by_stamp[stamp] for stamp in stamps])
        own = slice(None) if lanes is None else (np.arange(len(lanes)), lanes)
        return [*map(field.answer, numerators[own], denominators[own])]

    def expected(self, edges: Array, amounts: Array) -> tuple[Array, Array]:
        """The states that these edges leave, and what each expects of the amounts in a step, times the denominator."""
        source = self.chain.source[edges]
        if not source.size:
            return source, self.whole[:0]
        starts = run_starts(source)
        gains = self.whole[self.chain.weight[edges]].T * amounts.astype(self.whole.dtype)
        return source[starts], np.add.reduceat(gains.T, starts)

    def solve(self, states: Array, amounts: Array, backwards: bool) -> Numerators:
        """Solves x = b + xW, where b has these amounts in these states and is 0 elsewhere."""
        chain = self.chain
        moving = self.flow.moving.nonzero()[0]
        ends = chain.source.take(moving), chain.target.take(moving)
        edges = StageEdges(*(ends[::-1] if backwards else ends), chain.weight.take(moving).astype(np.intp))
        order = self.flow.order.transposed() if backwards else self.flow.order
        stages = stages_of(edges, order, chain.codes, states, self.weights, self.effort)
        b = np.zeros((chain.states, *self.weights.field.shape), object)
        b[states] = amounts.astype(object)
        return Numerators(stages, self.weights, b, chain.states, self.effort)
