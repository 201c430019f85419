"""A few figures for many setups.

Setups that agree on every parameter that the steps consult follow the same rules from different starts. They make a
group, and share their states. Groups that differ in a DC or a modifier go through much the same states with other
chances, so they are joined, each in a lane; if they differ only in `dc_shift`, the rules are even run just once. Small
groups that prove too unlike for that stand side by side instead.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from markov_skill.effort import Effort, quiet
from markov_skill.engine.explore import Unlike
from markov_skill.engine.model import RULE_FAULTS, Model, Start, start_of
from markov_skill.errors import LimitError
from markov_skill.number import Number
from markov_skill.odds.single import solved
from markov_skill.odds.starts import figures_from, may_be_round
from markov_skill.rules import Play, Pool, Setup, Track
from markov_skill.solver.outcome import Figures

PILOT = 300
"""States to find for a first idea of what the steps consult. A chain with no more is tiny."""
MOST_LANES, MOST_MISFITS = 24, 6
SMALL, MOST_SIDE_BY_SIDE = 5_000, 8
"""The states and the groups of a batch that stands side by side. Its cycles lengthen one another's denominators."""


def sweep(
    setups: Sequence[Setup], play: Play = "typical", of: str = "win", effort: Effort | None = None
) -> list[Number | None]:
    """`of` names an ending or a tally. A total that is infinite is None."""
    return [figures[0] for figures in sweep_all(setups, play, [of], effort)]


def sweep_all(setups: Sequence[Setup], play: Play, of: Sequence[str], effort: Effort | None = None) -> list[Figures]:
    """Several figures for each setup.

    A small setup may get an interval, for speed or because it shares the states of large ones. If that may hide a
    round figure, it is worked out again, without haste and without them.
    """
    effort = effort or Effort()
    found = Sweep(setups, play, of, effort).answers()
    again = [index for index, figures in enumerate(found) if any(map(may_be_round, figures))]
    if again and (effort.hurried or len(again) < len(setups)):
        sweep = Sweep([setups[index] for index in again], play, of, replace(effort, rounded=False))
        for index, figures in zip(again, sweep.answers(), strict=True):
            found[index] = figures
    return found


class Group(NamedTuple):
    """Setups that differ only in where they start, and the setup whose system runs their steps."""

    leader: int
    members: list[int]


Batch = list[Group]


class Sweep:
    def __init__(self, setups: Sequence[Setup], play: Play, of: Sequence[str], effort: Effort) -> None:
        self.setups, self.optimal, self.of, self.progress = setups, play == "optimal", of, effort.progress
        self.effort = replace(effort, progress=self._heard if effort.progress is not quiet else quiet)
        self.starts = [start_of(setup) for setup in setups]
        self.found: dict[int, Figures] = {}
        self.consulted: set[str] = set()
        self.absolute: set[int] = set()
        self.tiny = self.too_large = False
        self.misfits = 0
        """The trees that failed batches have wasted, less the chains that the others have saved."""
        self.joining, self.most = True, MOST_LANES
        """Whether the groups of the next chain are joined, and how many it may hold."""

    def _heard(self, task: str, done: int, total: int | None) -> None:
        self.progress("Solving", len(self.found), len(self.setups))

    def answers(self) -> list[Figures]:
        if len(self.setups) > 1:
            self._pilot()
        while len(self.found) < len(self.setups):
            for batch in self._batches():
                if not self._solve(batch):
                    break
        return [self.found[index] for index in range(len(self.setups))]

    def _pilot(self) -> None:
        pilot = Model([self.starts[len(self.starts) // 2]], self.optimal, self.effort)
        self.tiny = pilot.settled(lambda: pilot.explorer().run(PILOT))
        self._learn(pilot)

    def _learn(self, model: Model) -> None:
        for start in model.starts:
            self.consulted |= start.system.consulted
        self.absolute |= model.tree.counted_from_zero

    def _shape(self, index: int) -> tuple[object, ...]:
        """Setups of one shape can stand in one chain."""
        setup = self.setups[index]
        slots = (
            (slot.name, slot.key, type(each), getattr(each, "low", None), getattr(each, "high", None))
            for slot in self.starts[index].slots
            for each in [slot.variable]
        )
        return setup.system, setup.rules, tuple(self.starts[index].tallies), tuple(slots)

    def _rules(self, index: int) -> Hashable:
        """Setups of one shape for which this is equal run the same steps."""
        setup, slots = self.setups[index], self.starts[index].slots
        settings = tuple(setup.settings.get(name, ...) for name in sorted(self.consulted))
        declared = (
            (
                slot.variable.ending if isinstance(slot.variable, Track | Pool) else None,
                slot.stored_start if slot.variable.per_round else None,
                slot.origin if address in self.absolute else None,
            )
            for address, slot in enumerate(slots)
        )
        return id(setup.party), settings, tuple(declared)

    def _batches(self) -> Iterator[Batch]:
        """Each lane is worked out for all of the states, so larger groups are joined only if their starts agree."""
        groups: dict[tuple[Hashable, Hashable], dict[int, list[int]]] = {}
        for index, start in enumerate(self.starts):
            if index not in self.found:
                by_shift = groups.setdefault((self._shape(index), self._rules(index)), {})
                by_shift.setdefault(start.shift, []).append(index)
        alike: dict[Hashable, Batch] = {}
        for (shape, rules), by_shift in groups.items():
            for shift in sorted(by_shift):
                members, shifting = by_shift[shift], self.joining and len(by_shift) > 1
                starts = frozenset(tuple(self.starts[index].values) for index in members)
                company = rules if shifting else starts if self.joining and not self.tiny else None
                leader = by_shift[min(by_shift)][0] if shifting else members[0]
                alike.setdefault((shape, company), []).append(Group(leader, members))
        for waiting in alike.values():
            while waiting:
                size = ceil(len(waiting) / ceil(len(waiting) / self.most))
                batch, waiting = waiting[:size], waiting[size:]
                yield batch

    def _solve(self, batch: Batch) -> bool:
        """False if all that is left must be grouped anew."""
        members = [index for group in batch for index in group.members]
        if self.too_large:
            self.found.update((index, self._alone(index)) for index in members)
            return True
        starts = [self._as_led_by(group.leader, index) for group in batch for index in group.members]
        model = Model(starts, self.optimal, self.effort, joined=self.joining)
        if not (figures := self._together(model)):
            return self._solve_apart(batch)
        known = len(self.consulted), len(self.absolute)
        self._learn(model)
        if known != (len(self.consulted), len(self.absolute)) and any(
            self._rules(index) != self._rules(group.leader) for group in batch for index in group.members
        ):
            return False
        self.found.update(zip(members, figures, strict=True))
        self.misfits -= len(batch) - 1
        if not (self.joining or self.optimal):
            self.most = max(1, min(MOST_SIDE_BY_SIDE, SMALL * len(batch) // model.states))
        return True

    def _solve_apart(self, batch: Batch) -> bool:
        """Neighbours are the most alike, so lanes are halved for as long as that seems to help."""
        self.misfits += len({group.leader for group in batch})
        if len(batch) == 1:
            self.found.update((index, self._alone(index)) for index in batch[0].members)
            return True
        if self.joining and self.misfits > MOST_MISFITS:
            self.joining, self.most = False, 1
            return False
        return self._solve(batch[: len(batch) // 2]) and self._solve(batch[len(batch) // 2 :])

    def _as_led_by(self, leader: int, index: int) -> Start:
        return self.starts[index]._replace(system=self.starts[leader].system, slots=self.starts[leader].slots)

    def _together(self, model: Model) -> list[Figures] | None:
        """An error may come from a state that only the sharing led to, so it is left for a setup alone to raise."""
        try:
            return model.settled(lambda: figures_from(model, model.codes(), self.of))
        except (Unlike, LimitError, *RULE_FAULTS) as fault:
            if len(model.starts) == 1:
                raise
            self.too_large = isinstance(fault, LimitError)
            return None

    def _alone(self, index: int) -> Figures:
        model = Model([self.starts[index]], self.optimal, self.effort)
        model.wanted = [name for name in model.tallies if name in self.of]
        solution = solved(model)
        return tuple(solution.totals.get(name, solution.chance(name)) for name in self.of)
