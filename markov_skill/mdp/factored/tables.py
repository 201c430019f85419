"""Value iteration: what every state is worth, in floating point, with proven bounds on the error of its chance to win.

The levels are taken from the last to the first, in blocks of vertices. On a level without a cycle, each block gets one
backup and is then merged. The head of this package bounds the error of that.

A level with a cycle is swept from 0, with every sum rounded up, until nothing changes. The true values are the least
that a backup does not raise, so they are no higher than these. Each sweep overshoots by at most twice the rounding,
which bounds them from below. No sum is rounded above its largest term, so play that stalls does not creep upwards.

Where memory runs short, the tables within a step are freed once they have been read. `values` works them out again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil, prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, pair_keys, reachable
from markov_skill.engine.reductions import Reduction
from markov_skill.engine.successors import Successors
from markov_skill.limits import Effort
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.factored.backup import Backup
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.hashing import hashed, scrambled
from markov_skill.mdp.factored.merging import MergedTable, merged
from markov_skill.mdp.factored.q_values import BlockEdges, RoundingUp
from markov_skill.mdp.factored.ratings import state_values
from markov_skill.mdp.factored.store import FIXED_CELLS, Store
from markov_skill.mdp.factored.subgames import NO_SUBGAME
from markov_skill.number import Number
from markov_skill.solver.floats import ROUNDING

TOLERANCE = 2.0**-49
"""Slices that differ by no more than this are merged."""
COST_UNIT = 2.0**-14
"""A cost is held as 1 less this much for each point that is expected to be paid, and never under 0."""
MOST_SPLIT = 8
"""Into how many blocks one that is too large is split at a time."""
GROWTH_BETWEEN_FREEING = 1.25
MOST_SWEEPS = 2000
KEPT_WORK = 10_000_000
"""Multiply-adds of a level with a cycle, up to which its backups stay laid out from one sweep to the next."""


class AlmostSureRegion(NamedTuple):
    """What a play that wins with probability 1 may use."""

    least_value: float
    """States that the tables give less than this are outside it."""
    vertices: Array
    edges: Array


class Tables:
    """The objectives are to win, and then to keep each of the `costs` low: a tally, or with None, the chance to stall.

    `bits` is the precision to which sweeps are rounded up. With fewer they converge sooner, which suits an upper bound.
    With a `region`, all states outside it count as lost.
    """

    def __init__(
        self,
        graph: Graph,
        lane: int,
        costs: Sequence[int | None],
        budget: Budget,
        bits: int = 52,
        region: AlmostSureRegion | None = None,
    ) -> None:
        self.graph = graph
        self.lane = lane
        self._objectives = [None, *costs]
        self._budget = budget
        self._region = region
        self._costs_by_label = self._costs_of(graph.labels.tallies)
        self._successors = Successors(graph.abstraction.tracer, Reduction(), lane)

        # By transition:
        self._weight = np.array([sum(map(float, chances)) for chances in graph.chances_in(lane)])
        self._costs = self._costs_of(graph.tallies)
        self.subgames = graph.subgames_in(lane)
        self._subgame, self._node = graph.exits_in(lane)
        own_hashes = hashed(graph.option_key, self._node, self._weight.view(np.int64), *self._costs.view(np.int64))
        self._signatures = graph.signatures(own_hashes)

        roundings = [graph.longest_option + 3, *(subgame.roundings for subgame in self.subgames.distinct)]
        self._rounding = max(roundings) * ROUNDING
        """The most by which one Q-value is rounded: r, in the head of this package."""
        self._rounding_up = RoundingUp(margin=self._rounding + 2.0 ** (1 - bits), scale=2.0 ** (52 - bits))
        self.error_above = 0.0
        """By how much a chance to win in the tables may be over the true one. From 1 on, it says nothing."""
        self.error_below = 0.0
        """By how much it may be under the true one."""
        self._store = Store(graph.axes, graph.count, len(self._objectives))
        self._is_freed = np.zeros(graph.count + 2, bool)
        self._work_an_edge = 0.0
        """A running estimate, by which blocks are sized."""
        self._vertices_begun = 0
        spent_before = budget.spent
        self._solve_levels()
        self.work = budget.spent - spent_before

    @property
    def slack(self) -> float:
        """An option that falls further short of the best, as the tables have it, is surely not the best."""
        return self.error_above + self.error_below + 2 * self._rounding

    @property
    def size(self) -> int:
        """In cells."""
        return self._store.used - FIXED_CELLS

    def wins(self, codes: Sequence[int]) -> list[Number]:
        """Bounds on each state's best chance to win. Where a fault counts as a win, the lower bound is 0."""
        over = Fraction(1 if self.graph.abstraction.faults else self.error_above)
        under = Fraction(self.error_below)
        values = self.values(np.array(codes, self.graph.tree.layout.dtype))
        wins = map(Fraction, values[0].tolist())
        return [Number(win - over, win + under).as_chance() for win in wins]

    def values(self, codes: Array) -> Array:
        """By objective and by state or `~ending`."""
        vertices = self.graph.vertices_of(codes)
        is_freed = self._is_freed[vertices]
        values = np.empty((len(self._objectives), len(codes)))
        values[:, ~is_freed] = self._store.read(vertices[~is_freed], codes[~is_freed])
        if is_freed.any():
            freed, which = distinct(codes[is_freed])
            edges, targets = self._successors.of(freed)
            ahead = self.edge_values(edges.label, targets)
            best = state_values(self.graph, self.subgames, edges, ahead, self._successors.weights, self.slack)
            values[:, is_freed] = best[:, which]
        return values

    def edge_values(self, label: Array, targets: Array) -> Array:
        """By objective and edge, the value of its target, less its own cost."""
        return np.asarray(np.maximum(self.values(targets) - self._costs_by_label[:, label], 0))

    def _costs_of(self, tallies: Array) -> Array:
        """By objective, what each row of tallies takes off the value."""
        costs = np.zeros((len(self._objectives), len(tallies)))
        for number, tally in enumerate(self._objectives):
            if tally is not None:
                costs[number] = tallies[:, tally] * COST_UNIT
        return costs

    def almost_sure_region(self, codes: Sequence[int]) -> AlmostSureRegion | None:
        """What play from these states may use, if the tables show a sure win from each, up to their error."""
        if self.slack > Effort.heuristics.most_relative_error or any(win.high < 1 for win in self.wins(codes)):
            return None
        graph = self.graph
        least_value = 1 - 2 * self.slack
        weight = self._weight[graph.transition] * (self._store.highest[graph.target] >= least_value)
        is_exit = self._subgame[graph.transition] != NO_SUBGAME  # which exits are taken is up to the players
        edges = (weight > 0) & (is_exit | (np.bincount(graph.option, weight)[graph.option] >= least_value))
        source = np.arange(graph.count).repeat(graph.leaving.counts)
        starts = graph.vertices_of(np.array(codes, graph.tree.layout.dtype))
        vertices = reachable(source[edges], graph.target[edges], starts, graph.count + 2)
        return AlmostSureRegion(least_value, vertices, edges)

    # Levels without a cycle

    def _solve_levels(self) -> None:
        self._budget.report_progress(0, self.graph.count)
        most_cells: float = Effort.heuristics.most_kept_cells
        for number, (vertices, has_cycle) in enumerate(self.graph.levels):
            self._vertices_begun += len(vertices)
            if has_cycle:
                self._solve_cycle(vertices)
            else:
                self._solve_acyclic(vertices)
            if self._store.used > most_cells:
                self._free_tables(number)
                most_cells = max(most_cells, self._store.used * GROWTH_BETWEEN_FREEING)

    def _solve_acyclic(self, vertices: Array) -> None:
        if self._region:
            vertices = vertices[self._region.vertices[vertices]]
        self._keep(self._merged_table(backup) for backup in self._backups(self._share_tables(vertices)))

    def _free_tables(self, level: int) -> None:
        """Frees the tables whose last reader is this level or one that was solved before it."""
        self._is_freed = self.graph.last_reader <= level
        self._store.compact(~self._is_freed)

    def _share_tables(self, vertices: Array) -> Array:
        """A vertex that only leads on to another shares that one's table. Gives the rest."""
        graph = self.graph
        single = (graph.leaving.counts[vertices] == 1).nonzero()[0]
        edges = graph.leaving.edges(vertices[single])
        transition = graph.transition[edges]
        shares = self._weight[transition] == 1
        shares &= ~graph.effects[transition].any(axis=1)
        shares &= ~self._costs[:, transition].any(axis=0)
        self._store.share(vertices[single[shares]], graph.target[edges[shares]])
        return np.delete(vertices, single[shares])

    def _keep(self, tables: Iterable[tuple[MergedTable, float]]) -> None:
        """Stores the tables of one level, each with how far merging has moved it, and adds that level's error."""
        most_moved = 0.0
        for table, moved in tables:
            self._store.add(table)
            most_moved = max(most_moved, moved)
        self.error_above += self._rounding + most_moved
        self.error_below += self._rounding + most_moved

    # Levels with a cycle

    def _solve_cycle(self, vertices: Array) -> None:
        store = self._store
        first_cell = store.used
        blocks = self.graph.sweep_order(vertices)
        stable = (self._sweep_until_stable(blocks, last + 1) for last in range(len(self._objectives)))
        if self.error_above >= 1 or not all(stable):
            store.share(vertices, self.graph.count)  # all that is known is that no state is worth more than a win
            store.used = first_cell
            self.error_above = 1.0  # so no option is dropped, and policy iteration does all the work
        elif self.graph.axes:
            tables = [self._merged_table(backup) for block in blocks for backup in self._backups(block)]
            store.used = first_cell  # drops the tables that the sweeps have left behind
            self._keep(tables)

    def _sweep_until_stable(self, blocks: list[Array], objectives: int) -> bool:
        """Gauss-Seidel sweeps by the first so many objectives. Gives whether they came to a fixed point.

        Blocks that prove too large are split, in the caller's list. While all tables are small they are not merged.
        A block keeps its backup until some table gets new classes.
        """
        store = self._store
        kept_backups: list[Backup] = []
        merging = False
        for _ in range(MOST_SWEEPS):
            swept_blocks = []
            backups = []
            changed = has_new_classes = False
            work = 0.0
            for number, block in enumerate(blocks):
                can_reuse = kept_backups and not has_new_classes
                for backup in [kept_backups[number]] if can_reuse else self._backups(block):
                    merging |= bool(self.graph.axes) and backup.work > Effort.heuristics.block_work / MOST_SPLIT
                    table = self._table(backup, objectives, self._rounding_up)
                    if merging:
                        table, _moved = merged(table, 0, layers=False)
                    if store.can_overwrite(table):
                        changed |= store.overwrite(table)
                    else:
                        store.add(table)
                        changed = has_new_classes = True
                    swept_blocks.append(backup.vertices)
                    work += backup.work
                    if work < KEPT_WORK:
                        backups.append(backup)
            if objectives == 1:
                self.error_above += 2 * self._rounding_up.margin * len(swept_blocks)
            blocks[:] = swept_blocks
            kept_backups = [] if has_new_classes or work >= KEPT_WORK else backups
            if not changed:
                return True
        return False

    # Blocks

    def _backups(self, vertices: Array) -> Iterator[Backup]:
        """The backups of these vertices, in as many blocks as keep each small."""
        block_work = Effort.heuristics.block_work
        work = self._work_an_edge * self.graph.leaving.counts[vertices].sum()
        if work < 2 * block_work or len(vertices) == 1:  # or else it is split without a closer look
            edges = self._edges_of(vertices)
            if not edges.source.size:
                return
            by_axis = zip(self.graph.axes, self.graph.domains[vertices].T.tolist(), strict=True)
            united_domains = [axis.union(*sorted(set(domains))) for axis, domains in by_axis]
            backup = Backup(self.graph.axes, united_domains, vertices, edges, self.subgames.distinct)
            self._budget.spend(backup.setup_work)
            work = max(backup.work, backup.size)
            if work <= 1.5 * block_work or len(vertices) == 1:
                self._work_an_edge = (self._work_an_edge + work / len(edges.source)) / 2
                yield backup
                return
            del backup, edges
        for block in np.array_split(vertices, min(ceil(work / block_work), len(vertices), MOST_SPLIT)):
            yield from self._backups(block)

    def _edges_of(self, vertices: Array) -> BlockEdges:
        graph = self.graph
        store = self._store
        edges = graph.leaving.edges(vertices)
        possible = self._weight[graph.transition[edges]] > 0
        if self._region and not graph.has_cycles:
            possible &= self._region.edges[edges]
        source = np.arange(len(vertices)).repeat(graph.leaving.counts[vertices])[possible]
        edges = edges[possible]
        transition = graph.transition[edges]
        target = graph.target[edges]
        hash_of_ends = scrambled(pair_keys(source, target, graph.count + 2) + 1)
        return BlockEdges(
            source=source,
            option=graph.option[edges],
            weight=self._weight[transition],
            costs=self._costs[:, transition],
            subgame=self._subgame[transition],
            node=self._node[transition],
            start=store.start[target],
            effects=graph.effects[transition],
            partitions=store.partitions[target],
            strides=store.strides[target],
            signatures=scrambled(self._signatures[transition] + hash_of_ends[:, None]),
        )

    def _merged_table(self, backup: Backup) -> tuple[MergedTable, float]:
        table = self._table(backup, len(self._objectives))
        if self._region:
            table.cells[:] *= table.cells[0] >= self._region.least_value
        return merged(table, TOLERANCE)

    def _table(self, backup: Backup, objectives: int, rounding: RoundingUp | None = None) -> MergedTable:
        """Runs a backup, if the budget has the memory and the work for it."""
        cells = len(backup.vertices) * prod(backup.shape)
        graph_numbers = self.graph.size + sum(axis.values_held for axis in self.graph.axes)
        table_numbers = len(self._objectives) * (1.2 * self._store.used + 4 * cells)
        self._budget.check_memory(graph_numbers + table_numbers + 6 * backup.size)
        work = backup.work + backup.subgame_work + 3 * cells
        self._budget.spend(work * objectives + 3 * backup.size + backup.setup_work / 8)
        self._budget.report_progress(self._vertices_begun, self.graph.count)
        return backup.table(self._store.cells, objectives, self.slack + TOLERANCE, rounding)
