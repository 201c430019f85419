"""The situations of a chain with bundled leaves, as *terms* that read tables, in the order in which they are solved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, distinct, ranges, run_lengths, run_starts, stable_order
from markov_skill.chain import Chain
from markov_skill.engine.tree import Tree
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.factored.graph import phases_of
from markov_skill.rules import WIN
from markov_skill.solver.floats import ROUNDING
from markov_skill.solver.order import order_of
from markov_skill.solver.rewards import Imprecise

BATCH = 200_000
"""Cells of the terms that are worked on together: few enough to stay in the cache."""
LONGEST_CALM = 400
"""Steps within which any play must be likelier than not to do damage, or to end."""
WORK_A_BATCH, WORK_A_CELL, WORK_A_PRODUCT = 20_000, 1 / 2, 1 / 20

Bundle = Sequence[tuple[int, Fraction]]
Spread = tuple[tuple[int, Fraction], ...]
"""The chance of each amount of damage."""


class Level(NamedTuple):
    """Situations that lead only to later levels; and, in phases from the first to the last, those on cycles."""

    plain: Array
    phases: list[Array]


class PoolGraph:
    """A term is `weight * across @ table @ down.T`, for the table of its target. An option is the sum of its terms.

    The target of a term that ends play is one of the `endings`: by cell, the chance that it does. These are counted
    on from the situations. Raises `Imprecise` if some play can stall.
    """

    def __init__(self, chain: Chain, tree: Tree, budget: Budget) -> None:
        assert chain.pools
        self.chain, self.pools, self.budget, self.sizes = chain, chain.pools, budget, chain.pools.sizes
        self._spreads: list[dict[Spread, int]] = [{}, {}]
        self._endings: dict[tuple[bool, tuple[tuple[Fraction, tuple[int, ...]], ...]], int] = {}
        self._tree, self._wins = tree, set(tree.endings_named(WIN.name))
        bundles, bundle = distinct(chain.weight)
        kinds = [list(self._kinds_of(chain.weights[each])) for each in bundles.tolist()]
        counts = np.array([*map(len, kinds)])
        # By kind of term:
        self.weight, self._calm, *kernels, ending = map(np.array, zip(*(k for own in kinds for k in own), strict=True))
        self.kernel = np.array(kernels)
        """By axis and kind, the number of its matrix, or -1."""
        # By term:
        edge = np.arange(len(bundle), dtype=np.int32).repeat(counts[bundle])
        self.kind = ranges((counts.cumsum() - counts)[bundle], counts[bundle]).astype(np.int32)
        self.label, source = chain.label[edge], chain.source[edge]
        self.target = np.where(ending[self.kind] < 0, chain.target[edge], chain.states + ending[self.kind])
        firsts = run_starts(source, chain.labels.option[self.label])
        option = np.arange(len(firsts)).repeat(run_lengths(firsts, len(edge)))
        self.options, self.terms = EdgesBySource(source[firsts], chain.states), EdgesBySource(option, len(firsts))
        self._term_counts = np.bincount(source)
        self.most_steps = self._most_steps(source[firsts], option)
        """No play from any state takes more, on average."""
        self.rounding = 1.01 * ROUNDING * (sum(self.sizes) + self.terms.counts.max() + 6)
        """The share by which an option's sum may be off."""
        going = (self.target < chain.states).nonzero()[0]
        self.stays = np.zeros(len(edge), bool)
        """By term, whether it lies on a cycle."""
        self.levels, self.slot = self._ordered(source[going], going)
        self.slots = int(self.slot.max()) + 1
        matrices = sum(len(own) * size**2 for own, size in zip(self._spreads, self.sizes, strict=True))
        self.size = 8 * len(edge) + matrices + self.slots * chain.cells
        """About how many numbers it and one set of tables hold."""
        budget.hold(self.size + 8 * self._term_counts.max() * chain.cells)
        self._matrices = [_matrices(own, size) for own, size in zip(self._spreads, self.sizes, strict=True)]
        self.endings = np.array([self._ending_table(boxes) for _, boxes in self._endings])
        self.is_win = np.array([wins for wins, _ in self._endings])

    def _kinds_of(self, bundle: Bundle) -> Iterator[tuple[float, float, int, int, int]]:
        """For each of its terms: the weight, the chance of no damage, the two matrices and the ending; -1 for none."""
        pools, target = self.pools, self._tree.leaves[bundle[0][0]].target
        if target < 0:
            boxes = tuple((chance, (*pools.first[label], *pools.last[label] + 1)) for label, chance in bundle)
            yield 1, 0, -1, -1, self._endings.setdefault((~target in self._wins, boxes), len(self._endings))
            return
        rows: dict[int, dict[int, Fraction]] = {}
        axis = 0 if any(pools.damage[label, 0] for label, _ in bundle) else 1
        for label, chance in bundle:
            own, other = pools.damage[label, axis], pools.damage[label, 1 - axis]
            row = rows.setdefault(other, {})
            row[own] = row.get(own, 0) + chance
        for other, row in rows.items():
            kernels, is_plain = [-1, -1], list(row) == [0]
            if not is_plain:
                kernels[axis] = self._number(axis, tuple(sorted(row.items())))
            if other:
                kernels[1 - axis] = self._number(1 - axis, ((other, Fraction(1)),))
            yield float(row[0]) if is_plain else 1, 0 if other else float(row.get(0, 0)), kernels[0], kernels[1], -1

    def _number(self, axis: int, spread: Spread) -> int:
        return self._spreads[axis].setdefault(spread, len(self._spreads[axis]))

    def _ending_table(self, boxes: Sequence[tuple[Fraction, tuple[int, ...]]]) -> Array:
        table = np.zeros(self.sizes)
        for chance, (left, top, right, bottom) in boxes:
            table[left : max(0, right), top : max(0, bottom)] += float(chance)
        return table

    def _most_steps(self, owner: Array, option: Array) -> int:
        """The pools take only so many blows, so it is enough to bound the wait for each."""
        own = self._calm[self.kind].nonzero()[0]
        option, target, weight = option[own], self.target[own], self._calm[self.kind[own]]
        calm, starts, surely = np.ones(self.chain.states), run_starts(owner), self.chain.states + 1
        for steps in range(1, LONGEST_CALM):
            calm = np.maximum.reduceat(np.bincount(option, weight * calm[target], len(owner)), starts)
            if calm.max() < 0.499:
                return 2 * steps * sum(self.sizes)
            before, surely = surely, int((calm > 1 - 1e-9).sum())
            if 0 < surely == before:
                break
        raise Imprecise

    def _ordered(self, source: Array, going: Array) -> tuple[list[Level], Array]:
        """The levels, the last first; and by situation or ending, the slot of its table.

        A table is needed from its own level back to the first that leads to it. Its slot then goes to another.
        """
        chain, target = self.chain, self.target[going]
        component, level = order_of(chain.states, source, target, chain.labels.acyclic[self.label[going]])
        self.stays[going] = stays = component[source] == component[target]
        phase, last_read = np.zeros(chain.states, np.intp), level.copy()
        phase[source[stays]] = 1 + phases_of(self._tree)[self._tree.layout.places(chain.codes[source[stays]])]
        np.minimum.at(last_read, target, level[source])
        last_read[chain.starts] = level.max() + 1
        levels, used, free = [], len(self._endings), np.zeros(0, np.intp)
        slot = np.append(np.zeros(chain.states, np.intp), np.arange(used))
        by_level = zip(*(_grouped(keys, level.max() + 1)[::-1] for keys in (level, last_read)), strict=True)
        for rows, done in by_level:
            more = max(0, len(rows) - len(free))
            free, used = np.append(free, used + np.arange(more)), used + more
            slot[rows] = free[: len(rows)]
            free = np.append(slot[done], free[len(rows) :])
            plain, *phases = (rows[own] for own in _grouped(phase[rows], phase[rows].max() + 1))
            levels.append(Level(plain, [own for own in phases if own.size]))
        return levels, slot

    def batches(self, rows: Array) -> list[Array]:
        """These situations, in parts that stay in the cache."""
        part = (self._term_counts[rows].cumsum() - 1) // max(1, BATCH // self.chain.cells)
        return np.split(rows, run_starts(part))[1:]

    def moved(self, tables: Array, kind: Array, forwards: bool) -> Array:
        """Overwrites each table with its term. Forwards, the matrices are turned, and so carry visits."""
        tables *= self.weight[kind, None, None]
        work = WORK_A_BATCH + WORK_A_CELL * tables.size
        for axis, kernel in enumerate(self.kernel[:, kind]):
            if (own := (kernel >= 0).nonzero()[0]).size:
                matrices = self._matrices[axis].take(kernel[own], axis=0)
                matrices = matrices.swapaxes(1, 2) if forwards != axis else matrices
                tables[own] = tables[own] @ matrices if axis else matrices @ tables[own]
                work += WORK_A_PRODUCT * len(own) * self.chain.cells * self.sizes[axis]
        self.budget.spend(work)
        return tables


def _matrices(spreads: Iterable[Spread], size: int) -> Array:
    """For each, the chance to go from one amount of damage to another that the pool survives."""
    shift = cache(lambda damage: np.eye(size, k=damage))
    return np.array([sum(float(chance) * shift(damage) for damage, chance in spread) for spread in spreads])


def _grouped(keys: Array, count: int) -> list[Array]:
    """For each number under the count, the places of the keys that equal it."""
    return np.split(stable_order(keys), np.bincount(keys, minlength=count).cumsum())[:count]
