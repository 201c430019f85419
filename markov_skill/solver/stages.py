"""Turns x = b + xW, for a graph with cycles, into stages that each replace some x by a weighted sum of others.

Start with x = b. For each level in turn, one stage brings in what flows from earlier levels. The level's cycles are
then solved by sparse Gaussian elimination, in all components at once: to eliminate a state p with a loop of weight l,

    x[p] = (b[p] + sum of x[u] w[u,p]) / (1 - l),

so its successors receive b[p] / (1 - l) on the way down, its predecessors gain edges to its successors, and x[p]
receives its predecessors' share on the way back. No weight is ever negative, and 1 - l is the only difference taken.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, distinct, pair_keys, ranges, run_starts, stable_order
from markov_skill.chain import BYTES_AN_EDGE
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.solver.order import Order


class Arithmetic(Protocol):
    """Arrays of weights, whatever kind of number they are."""

    def ones(self, count: int) -> Array: ...
    def products(self, left: Array, right: Array) -> Array: ...
    def sums(self, weights: Array, starts: Array) -> Array: ...
    def geometric_sums(self, loops: Array) -> Array:
        """1 + loop + loop^2 + ..., which is 1 / (1 - loop)."""


class StageEdges(NamedTuple):
    source: Array
    target: Array
    weight: Array

    def at(self, which: Array | slice) -> StageEdges:
        if isinstance(which, slice):
            return StageEdges(self.source[which], self.target[which], self.weight[which])
        index = which.nonzero()[0] if which.dtype == bool else which
        return StageEdges(self.source.take(index), self.target.take(index), self.weight.take(index, axis=0))

    @staticmethod
    def joined(parts: list[StageEdges]) -> StageEdges:
        return StageEdges(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Stages(NamedTuple):
    """Edges sorted by stage and then by target."""

    edges: StageEdges
    starts: list[int]
    """Where each stage begins, and where the last one ends."""
    stage: Array
    source_stage: Array
    """By edge, the stage at which its source was last written, if that was at this level, and otherwise -1."""


def stages_of(
    edges: StageEdges, order: Order, codes: Array, nonzero: Array, arithmetic: Arithmetic, effort: Effort
) -> Stages:
    """The stages that solve a graph without traps. `nonzero` lists the states whose b may not be 0."""
    phases = _phases(edges, order, codes, nonzero, arithmetic, effort)
    del edges  # here and below: the edges of a large chain are held no more than twice at a time
    level = order.level.astype(np.int64) * len(phases)
    stage = np.concatenate([level[each.target] + number for number, each in enumerate(phases)])
    stage = distinct(stage)[1].astype(np.int32)
    written = np.full(len(codes), -1, np.int32)
    source_stage = np.empty_like(stage)
    first = 0
    for phase in phases:
        own = slice(first, first + len(phase.source))
        first = own.stop
        source_stage[own] = written[phase.source]
        written[phase.target] = stage[own]
    edges = StageEdges.joined(phases)
    del phases, phase
    by_row = stable_order(pair_keys(stage, edges.target, len(codes)))
    edges = edges.at(by_row)
    stage = stage[by_row].astype(np.intp)
    source_stage = source_stage[by_row]
    return Stages(edges, [*run_starts(stage).tolist(), len(stage)], stage, source_stage)


def _phases(
    edges: StageEdges, order: Order, codes: Array, nonzero: Array, arithmetic: Arithmetic, effort: Effort
) -> list[StageEdges]:
    """The nth phase is the nth stage of every level. The first brings in what flows from earlier levels."""
    inner = order.component[edges.source] == order.component[edges.target]
    entered = np.zeros(len(codes), bool)
    entered[nonzero] = entered[edges.target[~inner]] = True
    members = distinct(edges.source[inner])[0]
    unentered = members[~entered[members]]  # they keep their 0, but count as written at this level
    kept = np.concatenate([nonzero, unentered]).astype(edges.source.dtype)
    entering = StageEdges.joined([edges.at(~inner), StageEdges(kept, kept, arithmetic.ones(len(kept)))])
    cyclic = edges.at(inner)
    return [entering, *(_eliminate(cyclic, order.component, codes, arithmetic, effort) if members.size else ())]


def _eliminate(
    edges: StageEdges, component: Array, codes: Array, arithmetic: Arithmetic, effort: Effort
) -> list[StageEdges]:
    """The phases that solve every component. Each round eliminates *pivots*, of which no two are neighbours.

    `down` is the forward substitution, and `back` the back substitution. A pivot's edges onward are `handed_down`, and
    wait there until their target is a pivot in its turn.
    """
    states, ends = distinct(np.concatenate([edges.source, edges.target]))
    states = states.astype(edges.source.dtype)
    edges = StageEdges(ends[: len(edges.source)], ends[len(edges.source) :], edges.weight)
    count = len(states)
    group = distinct(component[states])[1]
    tie_break = _tie_breaks(group, codes[states])
    handed_down = edges.at(ends[:0])
    down: list[StageEdges] = []
    back: list[StageEdges] = []
    while True:
        edges = _merged(edges, count, arithmetic)
        looping = edges.source == edges.target
        links = edges.at(~looping)
        pivot = _pivots(links, group, tie_break) if links.source.size else np.ones(count, bool)
        loops = edges.at(looping & pivot[edges.source])
        loops = loops._replace(weight=arithmetic.geometric_sums(loops.weight))
        arrived = pivot[handed_down.target]
        down += [_added(handed_down.at(arrived), arithmetic), loops]
        if not links.source.size:
            phases = (phase for phase in down + back[::-1] if phase.source.size)
            return [StageEdges(states[source], states[target], weight) for source, target, weight in phases]
        into, onward = links.at(pivot[links.target]), links.at(pivot[links.source])
        geometric_sums = arithmetic.ones(count)
        geometric_sums[loops.source] = loops.weight
        scaled = np.isin(into.target, loops.source, kind="table")
        into.weight[scaled] = arithmetic.products(into.weight[scaled], geometric_sums[into.target[scaled]])
        back.append(_added(into, arithmetic))
        handed_down = StageEdges.joined([handed_down.at(~arrived), onward])
        untouched = edges.at(~(pivot[edges.source] | pivot[edges.target]))
        held = sum(len(each.source) for each in (untouched, handed_down, *down, *back))
        edges = StageEdges.joined([untouched, _bypasses(into, onward, count, arithmetic, effort, held)])
        effort.progress("Solving cycles", len(back), None)


def _tie_breaks(group: Array, codes: Array) -> Array:
    """A tie-break that scatters neighbours, and is the same in components that are alike, so they share their sums."""
    by_code = codes.argsort(kind="stable")
    by_group = by_code[stable_order(group[by_code])]
    rank = np.empty(len(group), np.int64)
    rank[by_group] = ranges(np.zeros(group.max() + 1, np.intp), np.bincount(group))
    return rank * 0x9E3779B1 & 0xFFFFFFFF


def _pivots(links: StageEdges, group: Array, tie_break: Array) -> Array:
    """Markowitz's rule: states that make few new edges for their component, and fewer than each neighbour does."""
    count = len(group)
    entering, leaving = np.bincount(links.target, minlength=count), np.bincount(links.source, minlength=count)
    pivot = entering > 0
    fill = (entering - 1).astype(np.int64) * (leaving - 1)
    cost = np.where(pivot, np.minimum(fill, 2**29), 2**30)
    cheapest = np.full(count, 2**30, np.int64)
    np.minimum.at(cheapest, group, cost)
    pivot &= cost <= 2 * cheapest[group] + 1
    priority = cost << 32 | tie_break
    pivot[np.where(priority[links.source] > priority[links.target], links.source, links.target)] = False
    return pivot


def _merged(edges: StageEdges, count: int, arithmetic: Arithmetic) -> StageEdges:
    """Sorted by source, with parallel edges made one."""
    edges = edges.at(stable_order(pair_keys(edges.source, edges.target, count)))
    starts = run_starts(edges.source, edges.target)
    if len(starts) == len(edges.source):
        return edges
    return StageEdges(edges.source[starts], edges.target[starts], arithmetic.sums(edges.weight, starts))


def _added(edges: StageEdges, arithmetic: Arithmetic) -> StageEdges:
    """A phase that adds to its targets rather than replacing them."""
    targets = distinct(edges.target)[0]
    return StageEdges.joined([edges, StageEdges(targets, targets, arithmetic.ones(len(targets)))])


def _bypasses(
    into: StageEdges, onward: StageEdges, count: int, arithmetic: Arithmetic, effort: Effort, held: int
) -> StageEdges:
    """An edge for each way into a pivot and out again. `held` counts the other edges that are in memory."""
    leaving = EdgesBySource(onward.source, count)
    fan = leaving.counts[into.target]
    if not effort.fits((held + int(fan.sum(dtype=np.int64))) * BYTES_AN_EDGE):
        raise LimitError(
            f"The challenge's cycles need more than the memory limit of {effort.limits.memory:,} MB. "
            "Make the counters that go both up and down smaller, or raise the limit on memory."
        )
    before = into.at(np.arange(len(fan)).repeat(fan))
    after = onward.at(leaving.edges(into.target))
    return StageEdges(before.source, after.target, arithmetic.products(before.weight, after.weight))
