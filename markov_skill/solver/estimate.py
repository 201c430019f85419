"""The best win chance of every state in floating point, with a proven bound on its error.

Levels are taken last first. A level without cycles takes one step of "the best option's weighted sum". Weights add
up to 1 and values lie in [0, 1], so that step adds at most (n + 2) u to the error, for options of n edges and the unit
of rounding u. A level with cycles repeats the step from 0 and from 1: the first stays under the true value and the
second over it, and the gap that is left joins the error.

An option that falls more than twice the error short of the best is surely not the best.
"""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from markov_skill.chain import Array, Chain, ranges, run_lengths, run_starts, sorting
from markov_skill.effort import Effort
from markov_skill.errors import LimitError
from markov_skill.solver.order import order_of

ROUNDING = 2.0**-53
BATCH = 1 << 17
"""Edges times cells that are worked on together."""
MOST_REPEATS = 1000


class Estimate:
    """`value` is by row and cell. The rows are the states, then a win, then any other ending."""

    def __init__(self, chain: Chain, wins: list[int], phase: Array, effort: Effort) -> None:
        """Repeating is quickest if `phase`, by state, rises along nearly every edge."""
        self.phase = phase
        self.chain, self.wins, labels = chain, wins, len(chain.labels.option)
        self.cell_after = np.zeros((labels, 1), np.intp) if chain.cell_after is None else chain.cell_after
        self.cells = chain.cells
        if chain.states * (self.cells + 1) * 8 > effort.limits.memory * 2**19:
            raise LimitError(
                f"Optimal play over {chain.states * self.cells:,} states passes the memory limit of "
                f"{effort.limits.memory:,} MB. Make the challenge or the party smaller, use typical play, or raise "
                "the limit on memory."
            )
        self.weight = np.array([float(weight) for weight in chain.weights])
        self.value = np.zeros((chain.states + 2, self.cells + 1))  # the last cell stays 0
        self.value[-2, :-1] = 1
        self.error = 0.0
        self._solve(effort)

    def rows(self, target: Array) -> Array:
        """The rows of targets that are states or `~ending`."""
        rows = target.astype(np.intp)
        ending = (rows < 0).nonzero()[0]
        won = np.zeros(len(ending), bool)
        for win in self.wins:
            won |= rows[ending] == ~win
        rows[ending] = self.chain.states + 1 - won
        return rows

    def _solve(self, effort: Effort) -> None:
        chain = self.chain
        going = chain.target >= 0
        source, target = chain.source[going], chain.target[going]
        component, level = order_of(chain.states, source, target, chain.labels.final[chain.label[going]])
        cyclic = np.zeros(level.max() + 1, bool)
        cyclic[level[source[component[source] == component[target]]]] = True
        del source, target, going
        by_level = sorting(level)
        self._leaving = np.bincount(chain.source, minlength=chain.states)
        self._first = self._leaving.cumsum() - self._leaving
        options = run_starts(chain.source, chain.labels.option[chain.label])
        rounding = (int(run_lengths(options, len(chain.source)).max()) + 3) * ROUNDING
        size = max(1, BATCH * chain.states // (len(chain.source) * self.cells))
        with ThreadPoolExecutor(os.cpu_count()) as threads:  # numpy lets go of the interpreter
            for first, end in reversed(list(pairwise([*run_starts(level[by_level]).tolist(), chain.states]))):
                if cyclic[level[by_level[first]]]:
                    self.error += self._squeeze(by_level[first:end], rounding)
                else:
                    parts = [by_level[part : min(part + size, end)] for part in range(first, end, size)]
                    list((threads.map if len(parts) > 2 else map)(self._step, parts))
                self.error += rounding
                effort.progress("Weighing choices", chain.states - first, chain.states)

    def _step(self, states: Array) -> None:
        self.value[states, :-1] = Batch(self, states).best()

    def _squeeze(self, states: Array, rounding: float) -> float:
        """Solves a level with cycles, and gives the error that it adds. A step gives up what rounding might gain."""
        states = states[sorting(self.phase[states])]
        batches = [Batch(self, part) for part in np.split(states, run_starts(self.phase[states])[1:])][::-1]
        sides, value = [], self.value[:, :-1]
        for start, margin in ((0.0, -rounding), (1.0, rounding)):
            value[states] = start
            for _ in range(MOST_REPEATS):
                before = value[states]
                for batch in batches:
                    value[batch.states] = (batch.best() + margin).clip(0, 1)
                if np.abs(value[states] - before).max() <= rounding:
                    break
            sides.append(value[states])
        value[states] = (sides[0] + sides[1]) / 2
        return float(np.abs(sides[1] - sides[0]).max()) / 2 + rounding

    def promising(self, source: Array, label: Array, terms: Array, slack: float) -> Array:
        """Marks the edges whose option is within `slack` of its state's best. A term is a weight times a value."""
        options = run_starts(source, self.chain.labels.option[label])
        worth = np.add.reduceat(terms, options)
        states = run_starts(source[options])
        best = np.maximum.reduceat(worth, states).repeat(run_lengths(states, len(options)))
        return (worth >= best - slack).repeat(run_lengths(options, len(source)))


class Batch:
    """The edges of some states, laid out for taking the step."""

    def __init__(self, estimate: Estimate, states: Array) -> None:
        chain, leaving = estimate.chain, estimate._leaving[states]
        edges = ranges(estimate._first[states], leaving)
        source, label = chain.source[edges], chain.label[edges]
        self.states, self.value = states, estimate.value
        self.options = run_starts(source, chain.labels.option[label])
        self.first_options = run_starts(source[self.options])
        self.weight = estimate.weight[chain.weight[edges], None]
        self.read = estimate.cell_after.take(label, axis=0)
        self.read += (estimate.rows(chain.target[edges]) * (estimate.cells + 1))[:, None]

    def best(self) -> Array:
        terms = self.value.take(self.read)
        terms *= self.weight
        return np.maximum.reduceat(np.add.reduceat(terms, self.options), self.first_options)
