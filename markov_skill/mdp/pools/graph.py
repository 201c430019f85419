"""The abstract states of a chain with bundled leaves, as terms that read tables, in the order of their solving."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, distinct, ranges, run_lengths, run_starts, stable_order
from markov_skill.chain import Chain
from markov_skill.engine.tree import Tree
from markov_skill.limits import Effort
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.phases import phases_of
from markov_skill.rules import WIN
from markov_skill.solver.floats import ROUNDING
from markov_skill.solver.order import order_of
from markov_skill.solver.rewards import Imprecise

LONGEST_WAIT = 400
"""Steps within which any play must be likelier than not to do damage, or to end."""
WORK_A_BATCH, WORK_A_CELL, WORK_A_PRODUCT = 20_000, 1 / 2, 1 / 20
NONE = -1

Bundle = Sequence[tuple[int, Fraction]]
"""Leaves that differ only in their damage, each with its chance."""
DamageRoll = tuple[tuple[int, Fraction], ...]
"""The chance of each amount of damage."""
Rectangles = tuple[tuple[Fraction, tuple[int, ...]], ...]
"""Chances, each with the rectangle of cells in which it holds."""


class TermKind(NamedTuple):
    weight: float
    harmless: float
    """The chance that the term is taken and does no damage."""
    first_matrix: int
    second_matrix: int
    ending: int
    """This and the matrices are numbers, or NONE."""


class PoolLevel(NamedTuple):
    acyclic: Array
    """Abstract states that lead only to later levels."""
    phases: list[Array]
    """Those on cycles, from the first step of a cycle to the last."""


class PoolGraph:
    """An option is the sum of its terms. Raises `Imprecise` if some play can stall.

    The target of a term that ends play is one of the `endings`: a table of the chance that it does. These are numbered
    on from the abstract states. Tables are kept in *buffers*, each of which is used again once nothing reads it.
    """

    def __init__(self, chain: Chain, tree: Tree, budget: Budget) -> None:
        assert chain.pools
        self.chain = chain
        self.pools = chain.pools
        self.sizes = chain.pools.sizes
        self.budget = budget
        self._tree = tree
        self._wins = set(tree.endings_named(WIN.name))
        self._matrix_numbers: list[dict[DamageRoll, int]] = [{}, {}]
        self._ending_numbers: dict[tuple[bool, Rectangles], int] = {}

        # By kind of term:
        bundles, bundle = distinct(chain.weight)
        kinds_by_bundle = [list(self._kinds_of(chain.weights[each])) for each in bundles.tolist()]
        kinds = [kind for own in kinds_by_bundle for kind in own]
        self.weight = np.array([kind.weight for kind in kinds])
        self._harmless = np.array([kind.harmless for kind in kinds])
        self._matrix = np.array([(kind.first_matrix, kind.second_matrix) for kind in kinds]).T

        # By term:
        counts = np.array([len(own) for own in kinds_by_bundle])
        edge = np.arange(len(bundle), dtype=np.int32).repeat(counts[bundle])
        self.kind = ranges((counts.cumsum() - counts)[bundle], counts[bundle]).astype(np.int32)
        self.label = chain.label[edge]
        source = chain.source[edge]
        ending = np.array([kind.ending for kind in kinds])[self.kind]
        self.target = np.where(ending == NONE, chain.target[edge], chain.states + ending)
        self.on_cycle = np.zeros(len(edge), bool)

        option_starts = run_starts(source, chain.labels.option[self.label])
        option = np.arange(len(option_starts)).repeat(run_lengths(option_starts, len(edge)))
        self.options = EdgesBySource(source[option_starts], chain.states)
        self.terms = EdgesBySource(option, len(option_starts))
        self._terms_of_state = np.bincount(source)
        self.most_steps = self._most_steps(source[option_starts], option)
        self.rounding = 1.01 * ROUNDING * (sum(self.sizes) + self.terms.counts.max() + 6)
        """The share by which an option's sum may be off."""

        self.levels, self.buffer = self._ordered(source)
        self.buffers = int(self.buffer.max()) + 1
        by_axis = list(zip(self._matrix_numbers, self.sizes, strict=True))
        self.size = 8 * len(edge) + sum(len(rolls) * size**2 for rolls, size in by_axis) + self.buffers * chain.cells
        """About how many numbers it and one set of tables hold."""
        budget.check_memory(self.size + 8 * self._terms_of_state.max() * chain.cells)
        self._matrices = [_matrices(rolls, size) for rolls, size in by_axis]
        self.endings = np.array([self._ending_table(boxes) for _, boxes in self._ending_numbers])
        self.is_win = np.array([wins for wins, _ in self._ending_numbers])

    def batches(self, states: Array) -> list[Array]:
        """These abstract states, in parts that stay in the cache."""
        terms_a_batch = max(1, Effort.heuristics.pool_batch_cells // self.chain.cells)
        batch = (self._terms_of_state[states].cumsum() - 1) // terms_a_batch
        return np.split(states, run_starts(batch))[1:]

    def apply_terms(self, tables: Array, kind: Array, forwards: bool) -> Array:
        """Overwrites each table with its term. Forwards, the matrices are transposed, and so carry visits."""
        tables *= self.weight[kind, None, None]
        work = WORK_A_BATCH + WORK_A_CELL * tables.size
        for axis, numbers in enumerate(self._matrix[:, kind]):
            damaging = (numbers != NONE).nonzero()[0]
            if damaging.size:
                matrices = self._matrices[axis].take(numbers[damaging], axis=0)
                if forwards != bool(axis):
                    matrices = matrices.swapaxes(1, 2)
                tables[damaging] = tables[damaging] @ matrices if axis else matrices @ tables[damaging]
                work += WORK_A_PRODUCT * len(damaging) * self.chain.cells * self.sizes[axis]
        self.budget.spend(work)
        return tables

    def _kinds_of(self, bundle: Bundle) -> Iterator[TermKind]:
        """The damage to one pool becomes a matrix, with one term for each amount of damage to the other."""
        pools = self.pools
        target = self._tree.leaves[bundle[0][0]].target
        if target < 0:
            boxes = tuple((chance, (*pools.first[label], *pools.last[label] + 1)) for label, chance in bundle)
            ending = self._ending_numbers.setdefault((~target in self._wins, boxes), len(self._ending_numbers))
            yield TermKind(1, 0, NONE, NONE, ending)
            return
        axis = 0 if any(pools.damage[label, 0] for label, _ in bundle) else 1
        rolls: dict[int, dict[int, Fraction]] = {}
        for label, chance in bundle:
            roll = rolls.setdefault(pools.damage[label, 1 - axis], {})
            damage = pools.damage[label, axis]
            roll[damage] = roll.get(damage, 0) + chance
        for other_damage, roll in rolls.items():
            matrices = [NONE, NONE]
            weight = 1.0
            if list(roll) == [0]:
                weight = float(roll[0])
            else:
                matrices[axis] = self._matrix_number(axis, tuple(sorted(roll.items())))
            if other_damage:
                matrices[1 - axis] = self._matrix_number(1 - axis, ((other_damage, Fraction(1)),))
            yield TermKind(weight, 0 if other_damage else float(roll.get(0, 0)), matrices[0], matrices[1], NONE)

    def _matrix_number(self, axis: int, roll: DamageRoll) -> int:
        return self._matrix_numbers[axis].setdefault(roll, len(self._matrix_numbers[axis]))

    def _ending_table(self, boxes: Rectangles) -> Array:
        table = np.zeros(self.sizes)
        for chance, (left, top, right, bottom) in boxes:
            table[left : max(0, right), top : max(0, bottom)] += float(chance)
        return table

    def _most_steps(self, source_of_option: Array, option_of_term: Array) -> int:
        """A bound on the expected time to absorption, from any state and under any policy.

        If every policy does damage or ends within n steps more than half the time, the mean wait for that is under 2 n.
        And damage can be done only as often as the pools have points.
        """
        terms = self._harmless[self.kind].nonzero()[0]
        option = option_of_term[terms]
        target = self.target[terms]
        weight = self._harmless[self.kind[terms]]
        state_starts = run_starts(source_of_option)
        unharmed = np.ones(self.chain.states)  # by state, the highest chance of so many steps without damage
        surely_unharmed = None
        for steps in range(1, LONGEST_WAIT):
            by_option = np.bincount(option, weight * unharmed[target], len(source_of_option))
            unharmed = np.maximum.reduceat(by_option, state_starts)
            if unharmed.max() < 0.499:
                return 2 * steps * sum(self.sizes)
            before, surely_unharmed = surely_unharmed, int((unharmed > 1 - 1e-9).sum())
            if surely_unharmed and surely_unharmed == before:  # these can stall for ever
                break
        raise Imprecise

    def _ordered(self, source_of_term: Array) -> tuple[list[PoolLevel], Array]:
        """The levels, from the last to the first; and by abstract state or ending, the buffer of its table."""
        chain = self.chain
        terms = (self.target < chain.states).nonzero()[0]
        source = source_of_term[terms]
        target = self.target[terms]
        component, level = order_of(chain.states, source, target, chain.labels.acyclic[self.label[terms]])
        self.on_cycle[terms] = component[source] == component[target]
        cyclic = source[self.on_cycle[terms]]
        phase = np.zeros(chain.states, np.intp)
        phase[cyclic] = 1 + phases_of(self._tree)[self._tree.layout.places(chain.codes[cyclic])]
        last_read = level.copy()
        np.minimum.at(last_read, target, level[source])
        last_read[chain.starts] = level.max() + 1

        levels = []
        used = len(self._ending_numbers)
        free = np.zeros(0, np.intp)
        buffer = np.append(np.zeros(chain.states, np.intp), np.arange(used))
        count = level.max() + 1
        for states, done in zip(_grouped(level, count)[::-1], _grouped(last_read, count)[::-1], strict=True):
            lacking = max(0, len(states) - len(free))
            free = np.append(free, used + np.arange(lacking))
            used += lacking
            buffer[states] = free[: len(states)]
            free = np.append(buffer[done], free[len(states) :])
            acyclic, *phases = (states[own] for own in _grouped(phase[states], phase[states].max() + 1))
            levels.append(PoolLevel(acyclic, [own for own in phases if own.size]))
        return levels, buffer


def _matrices(rolls: Iterable[DamageRoll], size: int) -> Array:
    """For each, the chance to go from one amount of damage to another that the pool survives."""
    shift = cache(lambda damage: np.eye(size, k=damage))
    return np.array([sum(float(chance) * shift(damage) for damage, chance in roll) for roll in rolls])


def _grouped(keys: Array, count: int) -> list[Array]:
    """For each number under the count, the indices of the keys that equal it."""
    return np.split(stable_order(keys), np.bincount(keys, minlength=count).cumsum())[:count]
