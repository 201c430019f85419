"""What can be asked of a chain, whichever solver answers.

Every figure is an expected total reward. An ending's chance gives 1 on each edge into it, and a tally gives what each
edge adds to it. The chance of never ending gives 1 on each edge of a trapped state, since a solver counts only the
arrival there as a visit.

Forwards, a solver finds the expected visits to each state from one start, which gives all rewards at once. Backwards,
it finds what each state is worth, which gives one reward for every start, in every lane.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from markov_skill.arrays import Array, run_starts, stable_order
from markov_skill.number import Number
from markov_skill.solver.flow import Flow

N = TypeVar("N")


class Imprecise(Exception):
    """Floating point cannot bound the answer closely enough."""


class Reward(NamedTuple):
    """A whole amount on each of some edges, which are in rising order."""

    edges: Array
    amounts: Array
    on_ending: bool = False
    """With pools, such an edge holds only in some cells. Any other reward is the same in every cell."""


class Solver(Protocol[N]):
    """N is a `Number`, exact or an interval, or a rational function."""

    flow: Flow

    def forwards(self, start: int, rewards: Sequence[Reward]) -> list[N]:
        """By reward, its expected total from this state."""

    def backwards(self, reward: Reward) -> list[N]:
        """By start of the chain, the reward's expected total."""


class Wanted(NamedTuple):
    """A tally's expected total; or else the chance of any of these endings; or else that of never ending."""

    tally: int | None = None
    endings: Sequence[int] | None = None


class Absorption(NamedTuple):
    """The chance of each ending; that of never ending, if it can happen; and each tally's total, None if infinite."""

    endings: dict[int, Number]
    never: Number | None
    totals: list[Number | None]


def outcome(solver: Solver[Number], start: int) -> Absorption:
    """Every ending and tally, from one state."""
    flow, chain = solver.flow, solver.flow.chain
    edges = (chain.target < 0).nonzero()[0]
    edges = edges[stable_order(~chain.target[edges])]
    groups = np.split(edges, run_starts(chain.target[edges]))[1:]
    rewards = [_unit_reward(group, on_ending=True) for group in groups] + [reward_of(flow, Wanted())]
    for tally in range(chain.labels.tallies.shape[1]):
        rewards += [reward_of(flow, Wanted(tally)), _endless(flow, tally)]
    found = solver.forwards(start, rewards)
    chances, (never, *tallies) = found[: len(groups)], found[len(groups) :]
    endings = {~int(chain.target[group[0]]): chance for group, chance in zip(groups, chances, strict=True)}
    return Absorption(
        {ending: chance.as_chance() for ending, chance in endings.items() if chance != 0},
        never.as_chance() if _is_positive(never) else None,
        [*map(_finite, tallies[::2], tallies[1::2])],
    )


def from_start(solver: Solver[N], start: int, wanted: Wanted) -> N | None:
    """One figure, from one state. None is an infinite total."""
    return _finite(*solver.forwards(start, [reward_of(solver.flow, wanted), _endless(solver.flow, wanted.tally)]))


def by_start(solver: Solver[Number], wanted: Wanted) -> Sequence[Number | None]:
    """One figure, for each start of the chain. None is an infinite total."""
    found = solver.backwards(reward_of(solver.flow, wanted))
    if wanted.tally is None:
        return [chance.as_chance() for chance in found]
    return [*map(_finite, found, solver.backwards(_endless(solver.flow, wanted.tally)))]


def reward_of(flow: Flow, wanted: Wanted) -> Reward:
    """The reward whose expected total is the figure that is wanted."""
    chain = flow.chain
    if wanted.endings is not None:
        return _unit_reward(np.isin(~chain.target, wanted.endings).nonzero()[0], on_ending=True)
    if wanted.tally is None:
        return _unit_reward(flow.trapped_edges)
    amounts = chain.labels.tallies[:, wanted.tally]
    counted = amounts > 0
    if pools := chain.pools:  # tallies do not depend on the cell, so the edges that hold in the first will do
        counted &= (pools.first == 0).all(axis=1) & (pools.last >= 0).all(axis=1)
    marked = counted[chain.label]
    marked[flow.trapped_edges] = False
    edges = marked.nonzero()[0]
    return Reward(edges, amounts[chain.label[edges]])


def _endless(flow: Flow, tally: int | None) -> Reward:
    """The reward whose total is the chance of a trap in which the tally rises for ever."""
    chain, edges = flow.chain, flow.trapped_edges
    if tally is None:
        return _unit_reward(edges[:0])
    trap = flow.order.component[chain.source[edges]]
    return _unit_reward(edges[np.isin(trap, trap[chain.labels.tallies[chain.label[edges], tally] > 0])])


def _unit_reward(edges: Array, on_ending: bool = False) -> Reward:
    """A reward of 1 on each of these edges."""
    return Reward(edges, np.ones(len(edges), np.int8), on_ending)


def _finite(total: N, endless: N) -> N | None:
    return None if _is_positive(endless) else total


def _is_positive(chance: object) -> bool:
    if isinstance(chance, Number) and chance.low == 0 < chance.high:
        raise Imprecise
    return chance != 0
