"""What every state is worth under the best play, in floating point, with proven bounds on the win chance's error.

Levels of situations are taken last first, in blocks. Each block gets a table, whose equal slices are then merged, and
that is what finds dominance, symmetry and variables that no longer matter without knowing any game.

Weights add up to 1 and values lie in [0, 1], so rounding moves one backup by less than (n + 3) u, for options of n
leaves and the unit of rounding u. Merging moves it by what is measured. Neither a weighted mean nor a maximum makes an
error larger, so these add up level by level.

A level with cycles repeats the backup from 0, rounded up, until nothing changes. The true values are the least that a
backup does not raise, so they are no higher; and each repeat overshoots by no more than twice the rounding. No sum is
rounded above its largest term, so a stall does not creep upwards.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil, inf, prod
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array, pair_keys, reachable
from markov_skill.limits import Effort
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.factored.backup import Backup, BlockEdges, RoundingUp
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.merging import MergedTable, hashed, merged, scrambled
from markov_skill.mdp.factored.store import Store
from markov_skill.number import Number
from markov_skill.solver.floats import ROUNDING

TOLERANCE = 2.0**-49
"""Slices that differ by no more are merged."""
COST_UNIT = 2.0**-14
"""A tally is held as 1 less so much for each point that it is expected to rise, and stops at 0."""
BLOCK = 1_000_000
"""Terms of a block of several situations. A smaller one merges more, and a larger one spends less time in Python."""
MOST_SPLIT = 8
MOST_SWEEPS = 2000
KEPT_WORK = 10_000_000
"""Terms of a level with cycles, up to which its backups stay laid out from one sweep to the next."""
ALL_KEPT = 4_000_000
"""Past so many cells, a table within a step is freed once it has been read."""


class Sure(NamedTuple):
    """What play that is sure to win may use: the states that win at least so often, and these rows and edges."""

    least: float
    rows: Array
    edges: Array


class Tables:
    """The objectives are to win, and then to keep each of the `costs` low: a tally, or with None, stalling.

    With fewer `bits`, cycles are rounded up further, and so come to rest sooner. With `sure`, all that play which is
    sure to win does not use counts as lost.
    """

    def __init__(
        self,
        graph: Graph,
        lane: int,
        costs: Sequence[int | None],
        budget: Budget,
        bits: int = 52,
        sure: Sure | None = None,
    ) -> None:
        self._sure, self._work_an_edge = sure, 0.0
        self.graph, self.lane, self._objectives, self._budget = graph, lane, [None, *costs], budget
        self._weight = np.array([sum(map(float, leaves)) for leaves in graph.chances_in(lane)])
        self._costs = self.costs_of(graph.tallies)
        self._likeness = graph.likeness(hashed(graph.choices, self._weight.view(np.int64), *self._costs.view(np.int64)))
        self._rounding = (graph.longest_option + 3) * ROUNDING
        self._rounding_up = RoundingUp(self._rounding + 2.0 ** (1 - bits), 2.0 ** (52 - bits))
        self.over = self.under = 0.0
        """By how much a win chance in the tables may be over the true one, and under it."""
        self._store = Store(graph.axes, graph.count, len(self._objectives))
        self.freed, self._inner_cells = np.zeros(graph.count + 2, bool), (0, 0)
        """By row. `_inner_cells` are those to be freed after the next level."""
        self._begun, self.work = 0, -budget.spent
        budget.weighed(0, graph.count)
        for rows, cyclic in graph.levels:
            self._begun += len(rows)
            if cyclic:
                self._solve_cycles(rows)
            elif graph.has_cycles or (self._store.used < ALL_KEPT and not self.freed.any()):
                self._solve_once(rows)
            else:
                self._solve_freeing(rows)
        self.work += budget.spent

    @property
    def slack(self) -> float:
        """An option that falls further short of the best, as the tables have it, is surely not the best."""
        return self.over + self.under + 2 * self._rounding

    @property
    def size(self) -> int:
        """In cells."""
        return self._store.used - 3

    def wins(self, codes: Sequence[int]) -> list[Number]:
        """Bounds on the best win chance of each state. A fault that counts as a win leaves no lower one."""
        over, under = Fraction(1 if self.graph.situations.faults else self.over), Fraction(self.under)
        values = map(Fraction, self.worth(np.array(codes, self.graph.tree.layout.dtype))[0][0].tolist())
        return [Number(max(value - over, Fraction(0)), min(value + under, Fraction(1))) for value in values]

    def worth(self, codes: Array) -> tuple[Array, Array]:
        """By objective and by state or `~ending`. Also gives the places of the states whose tables have been freed."""
        rows = self.graph.rows_of(codes)
        return self._store.read(rows, codes), self.freed[rows].nonzero()[0]

    def sure_from(self, codes: Sequence[int]) -> Sure | None:
        """None unless a win from each of these states is as good as certain."""
        graph, least = self.graph, 1 - 2 * self.slack
        if self.slack > Effort.heuristics.most_relative_error or any(win.high < 1 for win in self.wins(codes)):
            return None
        weight = self._weight[graph.move] * (self._store.highest[graph.target] >= least)
        edges = (weight > 0) & (np.bincount(graph.option, weight)[graph.option] >= least)
        source = np.arange(graph.count).repeat(graph.leaving.counts)
        starts = graph.rows_of(np.array(codes, graph.tree.layout.dtype))
        return Sure(least, reachable(source[edges], graph.target[edges], starts, graph.count + 2), edges)

    # Levels

    def _solve_once(self, rows: Array) -> None:
        if not rows.size:
            return
        rows = self._without_shared(rows[self._sure.rows[rows]] if self._sure else rows)
        self._keep(self._merged_table(backup) for backup in self._backups(rows))

    def _solve_freeing(self, rows: Array) -> None:
        """Frees the inner tables of the level before, which only this one reads."""
        store, inner = self._store, self.graph.is_inner[rows]
        self._solve_once(rows[~inner])
        before = store.used
        self._solve_once(rows[inner])
        size, self.freed[rows[inner]] = store.used - before, True
        store.release(*self._inner_cells)
        self._inner_cells = store.used - size, store.used

    def _without_shared(self, rows: Array) -> Array:
        """A row that only leads on to another shares its table. Gives the rest."""
        graph = self.graph
        single = (graph.leaving.counts[rows] == 1).nonzero()[0]
        edges = graph.leaving.edges(rows[single])
        move = graph.move[edges]
        idle = (self._weight[move] == 1) & ~graph.effects[move].any(axis=1) & ~self._costs[:, move].any(axis=0)
        idle &= ~self.freed[graph.target[edges]]
        self._store.share(rows[single[idle]], graph.target[edges[idle]])
        return np.delete(rows, single[idle])

    def _keep(self, tables: Iterable[tuple[MergedTable, float]]) -> None:
        """The tables of one level, each with how far merging has moved it."""
        most = 0.0
        for table, moved in tables:
            self._store.add(table)
            most = max(most, moved)
        self.over, self.under = (error + self._rounding + most for error in (self.over, self.under))

    def _solve_cycles(self, rows: Array) -> None:
        """Where the sweeps come to no rest, all that is known is that no state wins more than always."""
        store, first_cell, blocks = self._store, self._store.used, self.graph.phases(rows)
        counts = range(1, len(self._objectives) + 1)
        if self.over >= 1 or not all(self._comes_to_rest(blocks, count, first_cell) for count in counts):
            store.share(rows, self.graph.count)
            store.used, self.over = first_cell, 1.0
        elif self.graph.axes:
            tables = [self._merged_table(backup) for block in blocks for backup in self._backups(block)]
            store.used = first_cell  # the sweeps have left tables behind
            self._keep(tables)

    def _comes_to_rest(self, blocks: list[Array], objectives: int, first_cell: int) -> bool:
        """Value iteration on the first so many objectives. Blocks that prove too large are split, in the list.

        While all tables are small they are not merged. A block keeps its backup until a table gets new classes.
        """
        store, rounding = self._store, self._rounding_up
        kept: list[Backup] = []
        merging = False
        for _ in range(MOST_SWEEPS):
            done, backups, changed, moved, work = [], [], False, False, 0.0
            for number, block in enumerate(blocks):
                for backup in [kept[number]] if kept and not moved else self._backups(block, first_cell):
                    merging |= bool(self.graph.axes) and backup.work > BLOCK / MOST_SPLIT
                    table = self._table(backup, objectives, rounding)
                    table = merged(table, 0, layers=False)[0] if merging else table
                    if store.has_place_for(table):
                        changed |= store.overwrite(table)
                    else:
                        store.add(table)
                        changed = moved = True
                    done.append(backup.situations)
                    if (work := work + backup.work) < KEPT_WORK:
                        backups.append(backup)
            self.over += 2 * rounding.margin * len(done) if objectives == 1 else 0
            kept, blocks[:] = [] if moved or work >= KEPT_WORK else backups, done
            if not changed:
                return True
        return False

    # Blocks

    def _backups(self, rows: Array, swept_from: float = inf) -> Iterator[Backup]:
        """For these rows, in as many blocks as keep each small. Only cells from `swept_from` on may yet change."""
        work = self._work_an_edge * self.graph.leaving.counts[rows].sum()
        if work < 2 * BLOCK or len(rows) == 1:  # or else it is split without a closer look
            if not (edges := self._edges_of(rows, swept_from)).source.size:
                return
            axes, domains = self.graph.axes, self.graph.domains[rows].T.tolist()
            united = [axis.union(*sorted(set(own))) for axis, own in zip(axes, domains, strict=True)]
            backup = Backup(axes, united, rows, edges)
            self._budget.spend(backup.overhead)
            work = max(backup.work, backup.size)
            if work <= 1.5 * BLOCK or len(rows) == 1:
                self._work_an_edge = (self._work_an_edge + work / len(edges.source)) / 2
                yield backup
                return
            del backup, edges
        blocks = min(ceil(work / BLOCK), len(rows), MOST_SPLIT)
        for block in np.array_split(rows, blocks):
            yield from self._backups(block, swept_from)

    def _edges_of(self, rows: Array, swept_from: float) -> BlockEdges:
        graph, store = self.graph, self._store
        edges, source = graph.leaving.edges(rows), np.arange(len(rows)).repeat(graph.leaving.counts[rows])
        possible = self._weight[graph.move[edges]] > 0
        if self._sure and not graph.has_cycles:
            possible &= self._sure.edges[edges]
        edges, source = edges[possible], source[possible]
        move, target = graph.move[edges], graph.target[edges]
        ends = scrambled(pair_keys(source, target, graph.count + 2) + 1)
        return BlockEdges(
            source=source,
            option=graph.option[edges],
            weight=self._weight[move],
            costs=self._costs[:, move],
            start=store.start[target],
            stays=store.start[target] >= swept_from,
            effects=graph.effects[move],
            partitions=store.partitions[target],
            strides=store.strides[target],
            likeness=scrambled(self._likeness[move] + ends[:, None]),
        )

    def _merged_table(self, backup: Backup) -> tuple[MergedTable, float]:
        table = self._table(backup, len(self._objectives))
        if self._sure:
            table.cells[:] *= table.cells[0] >= self._sure.least
        return merged(table, TOLERANCE)

    def _table(self, backup: Backup, objectives: int, rounding: RoundingUp | None = None) -> MergedTable:
        cells = len(backup.situations) * prod(backup.shape)
        held = self.graph.size + sum(axis.values_held for axis in self.graph.axes)
        self._budget.hold(held + len(self._objectives) * (1.2 * self._store.used + 4 * cells) + 6 * backup.size)
        self._budget.spend((backup.work + 3 * cells) * objectives + 3 * backup.size + backup.overhead / 8)
        self._budget.weighed(self._begun, self.graph.count)
        return backup.table(self._store.cells, objectives, self.slack + TOLERANCE, rounding)

    def costs_of(self, tallies: Array) -> Array:
        """By objective, what each row of tallies takes off."""
        costs = np.zeros((len(self._objectives), len(tallies)))
        for number, tally in enumerate(self._objectives):
            if tally is not None:
                costs[number] = tallies[:, tally] * COST_UNIT
        return costs
