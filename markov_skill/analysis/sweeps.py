"""A few figures for many setups: the one place where the cells of a table or a search are grouped to share work.

Cells share one chain if their steps do the same, but for `dc_shift`: one backward solve then gives every start, in a
lane for each shift. What the steps depend on is not declared but observed. A group is solved with the steps of its
first cell, and the result is kept for those cells that agree with it on all that the steps were seen to read. Run on
such a cell's own system, the steps would have read the same values, and so have done the same. The other cells are
grouped anew.

The groups depend on nothing but the cells, and each is solved by itself. So no answer depends on where that is done.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import NamedTuple

from markov_skill.analysis.parallel import run_tasks
from markov_skill.analysis.solving import figures_by_start, solved
from markov_skill.engine.model import RULE_FAULTS, Model, model_of, start_of
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import Figures, may_be_round
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.rules import Play, Setup
from markov_skill.rules.flow import OUTCOME
from markov_skill.rules.variant import PLAYS, Variant

AND = "+"
"""Joins the endings of a sum."""
MOST_LANES = 24
WORTH_PROCESSES = 4_000_000
"""The work left, in edges, that repays starting other processes: a few seconds' worth."""


def sweep(
    setups: Sequence[Setup], play: Play = "typical", of: str = "win", effort: Effort | None = None
) -> list[Number | None]:
    """The chance of an ending, or a tally's expected total, for each setup. A total that is infinite is None."""
    return [figure for (figure,) in sweep_all(setups, play, [of], effort)]


def summands(name: str) -> list[str]:
    """The figures that a name adds up. An outcome stands alone, and may have any sign in its name."""
    return [name] if name.startswith(OUTCOME) else name.split(AND)


def sweep_variants(variants: Sequence[Variant], of: Sequence[str], effort: Effort) -> list[Figures]:
    """As `sweep_all`, but each has its own play, and a figure may be a sum of endings."""
    sums = list(map(summands, of))
    parts = list(dict.fromkeys(part for each in sums for part in each))
    found: dict[int, Figures] = {}
    for play in PLAYS:
        setups = {index: variant.setup for index, variant in enumerate(variants) if variant.play == play}
        for index, figures in zip(setups, sweep_all([*setups.values()], play, parts, effort), strict=True):
            named = dict(zip(parts, figures, strict=True))
            found[index] = tuple(added([named[part] for part in each]) for each in sums)
    return [found[index] for index in range(len(variants))]


def added(figures: Sequence[Number | None]) -> Number | None:
    """One figure, or the chance of any of several endings."""
    return figures[0] if len(figures) == 1 else sum(filter(None, figures), Number.of(0)).as_chance()


def sweep_all(setups: Sequence[Setup], play: Play, of: Sequence[str], effort: Effort | None = None) -> list[Figures]:
    """Several figures for each setup.

    The first group is solved here, which shows what the steps read and how much work a group is. The others go to the
    effort's executor, or else to every core if that pays.
    """
    found: dict[int, Figures] = {}
    effort = effort or Effort()
    hear = effort.progress

    def report(*inner: object) -> None:
        """Also hears a group's own progress, so that a caller can cancel in the middle of a long one."""
        hear("Working out cells", len(found), len(setups))

    effort = replace(effort, progress=report)
    cells = sorted((_Cell.of(index, setup) for index, setup in enumerate(setups)), key=_Cell.size, reverse=True)
    if not cells:
        return []
    first = _solve_group(_groups(cells, _Observed())[0], _Observed(), play, of, effort)
    found |= first.figures
    groups = _groups([cell for cell in cells if cell.number not in found], first.observed)
    tasks = [{cell.number: cell.setup for cell in group} for group in groups]
    job = partial(_solve_all, first.observed, play, of)
    for figures in run_tasks(job, tasks, effort, all_cores=first.work * len(tasks) > WORTH_PROCESSES):
        found |= figures
        report()
    report()
    return [found[index] for index in range(len(setups))]


class _Observed(NamedTuple):
    """What the steps have been seen to depend on, beside the party and the declarations."""

    parameters: frozenset[str] = frozenset()
    limits: frozenset[int] = frozenset()
    """The addresses of tracks that are read as they stand, and not only as distances from their limits."""

    def including(self, model: Model) -> _Observed:
        consulted = model.starts[0].system.consulted
        return _Observed(self.parameters.union(consulted), self.limits | model.tree.read_from_zero)


class _Cell(NamedTuple):
    number: int
    setup: Setup
    shift: int
    values: tuple[int, ...]
    """Where it starts, as stored."""
    shape: Hashable
    """All that cells must have in common to share a chain, whatever the steps read."""

    @classmethod
    def of(cls, number: int, setup: Setup) -> _Cell:
        slots, _, tallies, shift = setup.outline()
        declared = []
        for slot in slots:
            fields = [value for name, value in vars(slot.variable).items() if name not in ("start", "limit", "each")]
            reset_to = slot.stored_start if slot.variable.per_round else None
            declared.append((slot.name, slot.key, type(slot.variable), reset_to, *fields))
        # Parties that compare equal may still differ in what a rule can read, such as a character's unread cells.
        shape = setup.system, setup.rules, id(setup.party), *tallies, *declared
        return cls(number, setup, shift, tuple(slot.stored_start for slot in slots), shape)

    def size(self) -> tuple[int, int]:
        """A guess, for putting the largest first: its states then hold most of the others' starts."""
        return len(self.values), sum(map(abs, self.values))

    def key(self, observed: _Observed) -> Hashable:
        """Equal for cells whose steps do the same, if they read no more than this."""
        settings = frozenset(setting for setting in self.setup.settings.items() if setting[0] in observed.parameters)
        slots = self.setup.outline().slots
        limits = tuple(slot.origin for address, slot in enumerate(slots) if address in observed.limits)
        return self.shape, settings, limits


class _Result(NamedTuple):
    figures: dict[int, Figures]
    """By the cell's number."""
    observed: _Observed
    work: int


def _groups(cells: Sequence[_Cell], observed: _Observed) -> list[list[_Cell]]:
    """Those that may share a chain. A group with too many shifts is cut into equal parts."""
    alike: dict[Hashable, list[_Cell]] = {}
    for cell in cells:
        alike.setdefault(cell.key(observed), []).append(cell)
    groups = []
    for group in alike.values():
        shifts = sorted({cell.shift for cell in group})
        lanes = ceil(len(shifts) / ceil(len(shifts) / MOST_LANES))
        for first in range(0, len(shifts), lanes):
            groups.append([cell for cell in group if cell.shift in shifts[first : first + lanes]])
    return groups


def _solve_all(
    observed: _Observed, play: Play, of: Sequence[str], setups: dict[int, Setup], effort: Effort
) -> dict[int, Figures]:
    """One task, which may run in another process: a group, and the groups that it turns out to fall into."""
    cells = [_Cell.of(number, setup) for number, setup in setups.items()]
    found = dict[int, Figures]()
    while cells:
        figures, observed, _ = _solve_group(_groups(cells, observed)[0], observed, play, of, effort)
        found |= figures
        cells = [cell for cell in cells if cell.number not in found]
    return found


def _solve_group(group: list[_Cell], observed: _Observed, play: Play, of: Sequence[str], effort: Effort) -> _Result:
    """The figures of the first cell, and of the others that prove to have the same steps."""
    leader = group[0]
    distinct = sorted({(cell.shift, cell.values) for cell in group})
    own = start_of(leader.setup)
    model = Model([own._replace(shift=shift, values=values) for shift, values in distinct], play == "optimal", effort)
    try:
        by_start = model.retrying(lambda: figures_by_start(model, model.codes(), of))
    except (LimitError, *RULE_FAULTS):
        if len(distinct) == 1:
            raise
        by_start = None  # the cause may be a state that only the sharing led to, so it is left for one cell to raise
    observed = observed.including(model)
    key = leader.key(observed)
    alike = [cell for cell in group if cell.key(observed) == key]
    if by_start is None:
        figures = {cell.number: _solve_alone(cell.setup, play, of, effort) for cell in alike}
        return _Result(figures, observed, model.work)
    of_start = dict(zip(distinct, by_start, strict=True))
    figures = {cell.number: of_start[cell.shift, cell.values] for cell in alike}
    # A small cell may have got an interval for speed, or from sharing the states of large ones.
    doubtful = {cell.number: cell.setup for cell in alike if any(map(may_be_round, figures[cell.number]))}
    if doubtful and (effort.prefers_intervals or len(doubtful) < len(group)):
        figures |= _solve_all(observed, play, of, doubtful, replace(effort, rounded=False))
    return _Result(figures, observed, model.work)


def _solve_alone(setup: Setup, play: Play, of: Sequence[str], effort: Effort) -> Figures:
    model = model_of(setup, play, effort)
    model.wanted = [name for name in model.tallies if name in of]
    return tuple(map(solved(model).figure, of))
