"""One play of a challenge with real dice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from random import Random
from typing import Self, TypeVar

from markov_skill.errors import RuleError
from markov_skill.rules import NEVER, Dice, Ending, Next, Scene, System, Then
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.variables import Slot

T = TypeVar("T")
StepEvents = tuple[Hashable, ...]
Chooser = Callable[[Then, tuple[int, ...], StepEvents], int]
"""Which option to take, given the step, the stored variables at its start, and its rolls and choices so far."""


class Game(Scene):
    """A scene with plain numbers for its variables, and real dice."""

    __slots__ = ("_policy", "_rng", "_step_start", "_trail", "_values", "steps", "totals")

    def __init__(self, system: System, slots: Sequence[Slot], rng: Random, policy: Chooser | None) -> None:
        super().__init__(system, slots)
        self._rng, self._policy = rng, policy
        self._values: list[int] = []
        self._trail: list[int] = []
        self.totals: Counter[str] = Counter()

    @classmethod
    def of(cls, system: System, rng: Random, policy: Chooser | None = None) -> Self:
        """Without a policy, play is typical."""
        slots = system.slots()
        return with_variables(cls, slots)(system, slots, rng, policy)

    def play(self, most_steps: int = 10_000) -> Ending:
        """Plays from the start, leaving the tallies in `totals`. A play that is cut off ends as `never`."""
        self._values = [slot.stored_start for slot in self._slots]
        self.totals.clear()
        self.steps = 0
        step = self.system.start()
        while self.steps < most_steps:
            self.steps += 1
            onward = self._run_step(step)
            if isinstance(onward, Ending):
                return onward
            step = onward
        return NEVER

    def _run_step(self, step: Then) -> Next:
        self._trail.clear()
        if self._policy:
            self._step_start = step, tuple(self._values)
        return self.run(step)

    def roll(self, dice: Dice) -> int:
        return self._noted(dice.roll(self._rng))

    def pick(self, options: Sequence[T]) -> T:
        return options[self._noted(int(self._rng.random() * len(options)))]

    def chance(self, chance: Fraction) -> bool:
        return bool(self._noted(self._rng.randrange(chance.denominator) < chance.numerator))

    def _noted(self, event: int) -> int:
        """The policy is told each roll and choice of the step so far."""
        self._trail.append(event)
        return event

    def _load(self, address: int) -> int:
        return self._values[address]

    def _store(self, address: int, value: int) -> None:
        self._values[address] = value

    def _tally(self, name: str, amount: int) -> None:
        self.totals[name] += amount

    def _is_free(self) -> bool:
        return self._policy is not None

    def _branch(
        self, options: Sequence[T], allowed: Callable[[T], bool] | None, ask: str, label: Callable[[T], str] | None
    ) -> T:
        assert self._policy
        place = self._noted(self._policy(*self._step_start, tuple(self._trail)))
        if allowed and not allowed(options[place]):
            raise RuleError(f"The policy took an option that is not allowed for {ask!r}.")
        return self._chosen(options[place], ask, label)
