"""A ceiling on the best chance to win, from a relaxation: a smaller MDP that can simulate every real policy.

Some variables are dropped, and the players decide every test of them. One way to decide is to answer as the variable
would, so the best play there wins at least as often. The characters' own variables are dropped, or if that leaves too
much, all but the tracks and pools. They are then taken back one at a time, for as long as the budget lasts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import log
from typing import Any

from markov_skill.engine.layout import LARGEST_VALUE, Layout
from markov_skill.engine.lazy import Lazy, LazySource, find_value
from markov_skill.engine.model import Model
from markov_skill.engine.path import Path
from markov_skill.engine.trace import Tracer
from markov_skill.engine.tree import DEAD_END
from markov_skill.errors import LimitError, RuleError, UnprovenError
from markov_skill.evaluation.precision import Figures
from markov_skill.evaluation.solution import Proof, Solution, typical_solutions, widened
from markov_skill.mdp.budget import Budget, work_limit
from markov_skill.mdp.factored.axis_choice import abstraction_of, owner
from markov_skill.mdp.factored.graph import Graph
from markov_skill.mdp.factored.tables import Tables
from markov_skill.mdp.planner import Planner, Policy
from markov_skill.number import Number
from markov_skill.rules import NEVER, WIN, Count, Pool, Track
from markov_skill.rules.variables import Slot

SHARE = 1 / 5
"""Of the limit on work, for all attempts together. Each may spend two thirds of what is left."""
LEAST_WORK = 500e6
"""For all attempts together, however low the limit is."""
NEARLY_SURE = 0.99
"""From a chance as high as this, a range up to 100% is narrow enough to be an answer."""
BITS = 24
"""A ceiling needs few digits."""
MOST_VALUES = 64
"""From which the players may pick a dropped variable's very value."""


class MustKeep(Exception):
    """A rule needs the very value of a dropped variable that has too many."""

    def __init__(self, name: str) -> None:
        self.name = name


ONLY_A_RANGE = (
    "The best play is too large to work out within the limits, so its chance to win is a range that is proven to hold "
    "it. The least that it wins is what typical play does. A higher limit on work may settle it."
)


class NoCeilingError(UnprovenError):
    """Not even the best play's chance to win can be bounded."""

    def __str__(self) -> str:
        return str(self.args[0])


class RangePlanner(Planner):
    """For optimal play that is past a limit: each chance to win lies between that of typical play and a ceiling.

    Where no ceiling under 100% is found, that says nothing of the best play, and the `refusal` stands.
    """

    def __init__(self, model: Model, refusal: str) -> None:
        self._model = model
        self._refusal = refusal

    def holds(self, codes: Sequence[int]) -> bool:
        return True

    def wins(self, codes: Sequence[int]) -> list[Number]:
        return [solution.chance(WIN.name) for solution in self.solutions(codes)]

    def solutions(self, codes: Sequence[int]) -> list[Solution]:
        model = self._model
        typical = model.typical()
        typical.wanted = model.wanted
        floors = typical.retrying(lambda: typical_solutions(typical, typical.carried_over(model, codes)))
        highest = ceilings(model, codes)
        if min(highest) == 1 and all(floor.chance(WIN.name).low < NEARLY_SURE for floor in floors):
            raise NoCeilingError(self._refusal)
        possible = [*model.starts[0].system.endings(), *model.tree.endings, NEVER]
        return [
            replace(widened(floor, Proof.TYPICAL_ONLY, ceiling, possible), notices=(ONLY_A_RANGE,))
            for floor, ceiling in zip(floors, highest, strict=True)
        ]

    def figures(self, codes: Sequence[int], names: Sequence[str]) -> list[Figures]:
        if not set(names).isdisjoint(self._model.tallies):  # refused before any time is spent on the ceilings
            raise UnprovenError("its expected totals")
        return super().figures(codes, names)

    def policy(self, codes: Sequence[int]) -> Policy:
        raise UnprovenError("its moves")


def ceilings(model: Model, codes: Sequence[int]) -> list[Fraction]:
    """For each of these states. The model has one lane."""
    slots = [slot for slot in model.tree.layout.slots if not isinstance(slot.variable, Track | Pool)]
    sizes = dict.fromkeys((slot.name for slot in slots), 0.0)
    for slot in slots:
        low, high = _declared_range(slot)
        sizes[slot.name] += log(min(high - low + 1, MOST_VALUES))
    lowest = [Fraction(1)] * len(codes)
    work_left = max(SHARE * work_limit(model.effort), LEAST_WORK)

    def tried(dropped: set[str]) -> set[str] | None:
        """Lowers the ceilings. Gives the variables that could be dropped, or None if that leaves too much work."""
        nonlocal lowest, work_left
        budget = Budget(model.effort, work_left * 2 / 3)
        try:
            found, dropped = _attempt(model, codes, dropped, budget)
        except LimitError:
            return None
        finally:
            work_left -= min(budget.spent, budget.most)
        lowest = list(map(min, lowest, found))
        return dropped

    personal = {slot.name for slot in slots if owner(slot, model.starts[0].system.everyone) is not None}
    dropped = (personal and tried(personal)) or tried(set(sizes)) or set()
    for name in sorted(dropped, key=lambda name: (sizes[name], name)):
        if len(dropped) > 1:
            dropped = tried(dropped - {name}) or set()
    return lowest


def _attempt(model: Model, codes: Sequence[int], dropped: set[str], budget: Budget) -> tuple[list[Fraction], set[str]]:
    """The ceilings, and those of the variables that could be dropped."""
    relaxed = RelaxedModel(model, dropped)

    def solved() -> list[Fraction]:
        own = relaxed.carried_over(model, codes)
        tables = Tables(Graph(abstraction_of(relaxed, own, budget, dropped)), 0, [], budget, BITS)
        return [win.high for win in tables.wins(own)]

    try:
        return relaxed.retrying(solved), dropped
    except MustKeep as needed:
        return _attempt(model, codes, dropped - {needed.name}, budget)


class RelaxedModel(Model):
    def __init__(self, model: Model, dropped: set[str]) -> None:
        self._dropped = dropped
        super().__init__(model.starts, True, model.effort, layout=model.tree.layout, may_split=False)

    def _reset(self, layout: Layout) -> None:
        super()._reset(layout)
        path = RelaxedPath(self.tree, self._revealed, self._ratio, self._shifts[0])
        path.dropped = {address for address, slot in enumerate(layout.slots) if slot.name in self._dropped}
        self.tracer = RelaxedTracer(self._scene_on(path), path)


class RelaxedTracer(Tracer):
    def _run(self, *run: Any) -> None:
        """A rule may fail on answers that no real state gives. Real play does not come there, so it leads nowhere."""
        try:
            super()._run(*run)
        except RuleError:
            self.tree.leaf_numbers[self.last_node] = DEAD_END


class RelaxedPath(Path):
    dropped: set[int]

    def load(self, address: int) -> Any:
        if address in self.dropped and address not in self._values:
            self._values[address] = Lazy(NondeterministicVariable(self, self.tree.layout.slots[address]))
        return super().load(address)

    def store(self, address: int, value: int) -> None:
        super().store(address, value)
        if address in self.dropped:
            self._written.remove(address)


class NondeterministicVariable(LazySource):
    """A dropped variable at the start of a step: each test of it is the players' choice.

    They need not see any die to answer as the variable would, so no die is revealed for that choice.
    """

    __slots__ = ("path", "slot")
    rank = 4

    def __init__(self, path: Path, slot: Slot) -> None:
        self.path = path
        self.slot = slot
        self.low, self.high = _declared_range(slot)

    def under(self, cut: int) -> bool:
        if self.low < cut <= self.high:
            if self.path.choose(2):
                self.low = cut
            else:
                self.high = cut - 1
        return self.high < cut

    def resolve(self) -> int:
        if self.high - self.low >= MOST_VALUES:
            raise MustKeep(self.slot.name)
        return find_value(self, self.low)


def _declared_range(slot: Slot) -> tuple[int, int]:
    count = slot.variable
    if isinstance(count, Count):
        return -LARGEST_VALUE if count.low is None else count.low, LARGEST_VALUE if count.high is None else count.high
    return 0, 1
