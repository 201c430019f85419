"""One figure for many setups.

Setups that agree on every parameter that the steps consult follow the same rules from different starts, so they
share their states. Small chains are also found and solved side by side, as one.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from markov_skill.effort import Effort, quiet
from markov_skill.engine.model import Model, Start, start_of
from markov_skill.errors import LimitError, RuleError
from markov_skill.number import Number
from markov_skill.odds.optimal import best_of
from markov_skill.odds.single import solved
from markov_skill.rules import Play, Pool, Setup, Track
from markov_skill.solver.exact import Exact
from markov_skill.solver.field import TooLong
from markov_skill.solver.flow import Flow

Figures = tuple[Number | None, ...]

PILOT = 300
"""States to find for a first idea of what the steps consult."""
SMALL = 20_000
"""States in a batch of chains that are solved side by side."""
MOST_GROUPS = 64
MOST_SHARED = 400_000


def sweep(
    setups: Sequence[Setup], play: Play = "typical", of: str = "win", effort: Effort | None = None
) -> list[Number | None]:
    """`of` names an ending or a tally. A total that is infinite is None."""
    return [figures[0] for figures in sweep_all(setups, play, [of], effort)]


def sweep_all(setups: Sequence[Setup], play: Play, of: Sequence[str], effort: Effort | None = None) -> list[Figures]:
    """Several figures for each setup."""
    return Sweep(setups, play, of, effort or Effort()).answers() if setups else []


class Sweep:
    def __init__(self, setups: Sequence[Setup], play: Play, of: Sequence[str], effort: Effort) -> None:
        self.setups, self.play, self.of, self.progress = setups, play, of, effort.progress
        self.effort = replace(effort, progress=self._heard if effort.progress is not quiet else quiet)
        self.starts = [start_of(setup) for setup in setups]
        self.found: dict[int, Figures] = {}
        self.consulted: set[str] = set()
        self.absolute: set[int] = set()
        self.too_large = False
        self.largest = 0
        """The most states that a group has had."""
        self.batch = 1
        """How many groups the next chain may hold."""

    def _heard(self, task: str, done: int, total: int | None) -> None:
        self.progress("Solving", len(self.found), len(self.setups))

    def answers(self) -> list[Figures]:
        pilot = Model(self.starts[:1], self.play == "optimal", self.effort)

        def size_up() -> None:
            if (explorer := pilot.explorer()).run(PILOT):
                self._size_batch(Flow.of(explorer.chain()), 1)

        pilot.settled(size_up)
        self._learn(pilot)
        while len(self.found) < len(self.setups):
            for groups in self._batches():
                if not self._solve(groups):
                    break
        return [self.found[index] for index in range(len(self.setups))]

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

    def _batches(self) -> Iterator[list[list[int]]]:
        shapes: dict[Hashable, dict[Hashable, list[int]]] = {}
        for index in range(len(self.setups)):
            if index not in self.found:
                shapes.setdefault(self._shape(index), {}).setdefault(self._rules(index), []).append(index)
        for by_rules in shapes.values():
            groups = list(by_rules.values())
            while groups:
                batch, groups = groups[: self.batch], groups[self.batch :]
                yield batch

    def _solve(self, groups: list[list[int]]) -> bool:
        """False if they must be grouped anew: they are too many, or differ in something that the steps consulted."""
        members = [index for group in groups for index in group]
        if len(members) > 1 or not self.too_large:
            starts = [self._as_led_by(group[0], index) for group in groups for index in group]
            model = Model(starts, self.play == "optimal", self.effort)
            with suppress(TooLong, RuleError, LimitError):
                figures = model.settled(lambda: self._together(model, len(groups)))
                known = len(self.consulted), len(self.absolute)
                self._learn(model)
                if known != (len(self.consulted), len(self.absolute)) and any(
                    len({self._rules(index) for index in group}) > 1 for group in groups
                ):
                    return False
                self.found.update(zip(members, figures, strict=True))
                return True
        self.batch = 1
        if len(groups) > 1:
            return False
        self.too_large = True
        for index in members:
            model = Model([self.starts[index]], self.play == "optimal", self.effort)
            model.wanted = [name for name in model.tallies if name in self.of]
            solution = solved(model)
            self.found[index] = tuple(solution.totals.get(name, solution.chance(name)) for name in self.of)
        return True

    def _size_batch(self, flow: Flow, groups: int) -> None:
        """Chains with cycles lengthen one another's denominators, so only a few small ones gain from company."""
        component, chain = flow.order.component, flow.chain
        cyclic = (component[chain.source[flow.moving]] == component[chain.target[flow.moving]]).any()
        states, most = (SMALL // 4, MOST_GROUPS // 8) if cyclic else (SMALL, MOST_GROUPS)
        self.largest = max(self.largest, chain.states // groups)
        self.batch = 1 if self.play == "optimal" else min(most, max(1, states // max(1, self.largest)))

    def _as_led_by(self, leader: int, index: int) -> Start:
        return self.starts[leader]._replace(values=self.starts[index].values)

    def _together(self, model: Model, groups: int) -> list[Figures]:
        if model.optimal:
            chain, _, _, ceilings = best_of(model, model.codes())
            if ceilings:
                raise TooLong
        elif (explorer := model.explorer()).run(MOST_SHARED):
            chain = explorer.chain()
        else:
            raise TooLong
        exact = Exact(Flow.of(chain), self.effort)
        self._size_batch(exact.flow, groups)
        return list(zip(*(_figure(model, exact, name) for name in self.of), strict=True))


def _figure(model: Model, exact: Exact, name: str) -> Sequence[Number | None]:
    if name in model.tallies:
        return exact.totals(model.tallies.index(name))
    if name == "never":
        return exact.trap_chances(exact.flow.trapped.nonzero()[0])
    return exact.chances(model.tree.endings_named(name))
