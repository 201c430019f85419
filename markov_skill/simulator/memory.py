"""Many plays of one challenge, without running the rules again for a step that has already gone the same way.

Every die of every play is rolled. What is remembered is only that a step which read these values and rolled these
numbers made those changes, so a seed gives the very plays that it gives at a plain `Table`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from markov_skill.errors import RuleError
from markov_skill.rules import NEVER, Ending, Next, System, Then
from markov_skill.rules.variables import Slot
from markov_skill.simulator.play import Draw, Policy, Table

MOST_REMEMBERED = 600_000
"""Forks and outcomes, of about 250 bytes each; a further way to an outcome is a fifth of one.
Past this, what is new is played but not remembered."""
DRAWN = -1
"""In place of an address, where a step rolls or chooses rather than reads."""


class Step:
    __slots__ = ("first", "then")

    def __init__(self, then: Then) -> None:
        self.then = then
        self.first: Fork | Outcome | None = None


class Fork:
    """A point at which a step reads the variable at `address`, or else draws, having drawn `trail` so far."""

    __slots__ = ("address", "after", "draw", "trail")

    def __init__(self, address: int, draw: Draw | None, trail: tuple[int, ...]) -> None:
        self.address, self.draw, self.trail = address, draw, trail
        self.after: dict[int, Fork | Outcome] = {}


Changes = tuple[tuple[int, int], ...]


class Outcome:
    """`writes` are by a variable's address, and `gains` by a tally's place."""

    __slots__ = ("gains", "onward", "writes")

    def __init__(self, writes: Changes, gains: Changes, onward: Step | Ending) -> None:
        self.writes, self.gains, self.onward = writes, gains, onward


class Rehearsal(Table):
    """Runs one step, noting what it reads and draws, and keeping its writes apart from the play's values."""

    __slots__ = ("_script", "_seen", "_step", "met", "writes")

    def __init__(self, system: System, slots: Sequence[Slot], rng: Random, policy: Policy | None) -> None:
        super().__init__(system, slots, rng, policy and lru_cache(MOST_REMEMBERED)(policy))
        self.writes: dict[int, int] = {}
        self.met: list[tuple[int, Draw | None, int]] = []
        self._seen: set[int] = set()

    def rehearse(self, step: Then, values: list[int], drawn: tuple[int, ...]) -> Next:
        """The step's first draws have been made already."""
        self._step, self._values, self._script = step, values, drawn
        self.writes, self.met, self._seen = {}, [], set()
        self._trail.clear()
        self.totals.clear()
        return self.run(step)

    def _draw(self, draw: Draw) -> int:
        made = len(self._trail)
        drawn = self._script[made] if made < len(self._script) else draw(self._rng)
        self._trail.append(drawn)
        self.met.append((DRAWN, draw, drawn))
        return drawn

    def _decision(self) -> Draw:
        assert self._policy
        policy, step, values, trail = self._policy, self._step, self._values, tuple(self._trail)
        return lambda _: policy(step, tuple(values), trail)

    def _load(self, address: int) -> int:
        if address in self.writes:
            return self.writes[address]
        if address not in self._seen:
            self._seen.add(address)
            self.met.append((address, None, self._values[address]))
        return self._values[address]

    def _store(self, address: int, value: int) -> None:
        self.writes[address] = value


class Memory:
    """Plays one challenge again and again."""

    def __init__(self, system: System, rng: Random, policy: Policy | None = None) -> None:
        self._rng, self._rehearsal = rng, Rehearsal.laid(system, rng, policy)
        self._start = [slot.stored_start for slot in system.slots()]
        self._values = list(self._start)
        self._places = {name: place for place, name in enumerate(system.all_tallies())}
        self._steps: dict[Then, Step] = {}
        self._outcomes: dict[tuple[Changes, Changes, Next], Outcome] = {}
        self._room: float = MOST_REMEMBERED
        self._first = Step(system.start())

    def play(self, most_steps: int) -> tuple[Ending, list[int], int]:
        """The ending (`never` if the play was cut off), the totals in the order of `all_tallies`, and the steps."""
        values, rng, step, totals = self._values, self._rng, self._first, [0] * len(self._places)
        values[:] = self._start
        for taken in range(1, most_steps + 1):
            fork, answer, found = None, 0, step.first
            while type(found) is Fork:
                fork, draw = found, found.draw
                answer = values[fork.address] if draw is None else draw(rng)
                found = fork.after.get(answer)
            outcome = found if type(found) is Outcome else self._learn(step, fork, answer)
            for address, value in outcome.writes:
                values[address] = value
            for place, amount in outcome.gains:
                totals[place] += amount
            onward = outcome.onward
            if not isinstance(onward, Step):
                return onward, totals, taken
            step = onward
        return NEVER, totals, most_steps

    def _learn(self, step: Step, fork: Fork | None, answer: int) -> Outcome:
        """Runs the rules for a step that gave, at `fork`, an answer that it never gave before."""
        drawn = () if fork is None else fork.trail if fork.draw is None else (*fork.trail, answer)
        rehearsal = self._rehearsal
        onward = rehearsal.rehearse(step.then, self._values, drawn)
        outcome = self._outcome(tuple(rehearsal.writes.items()), self._gains(), onward)
        if self._room > 0:
            self._remember(step, outcome)
        return outcome

    def _gains(self) -> Changes:
        totals = self._rehearsal.totals
        if unknown := totals.keys() - self._places.keys():
            raise RuleError(f"A rule adds to the tally {min(unknown)!r}, which is not declared. List it in tallies.")
        return tuple([(self._places[name], amount) for name, amount in totals.items()])

    def _outcome(self, writes: Changes, gains: Changes, onward: Next) -> Outcome:
        """Most rolls of a die come to the same, so they share one outcome."""
        if outcome := self._outcomes.get((writes, gains, onward)):
            return outcome
        outcome = Outcome(writes, gains, onward if isinstance(onward, Ending) else self._step(onward))
        if self._room > 0:
            self._room -= 1
            self._outcomes[writes, gains, onward] = outcome
        return outcome

    def _step(self, then: Then) -> Step:
        step = self._steps.get(then) or Step(then)
        if self._room > 0:
            self._steps[then] = step
        return step

    def _remember(self, step: Step, outcome: Outcome) -> None:
        fork, answer, found = None, 0, step.first
        trail: tuple[int, ...] = ()
        for address, draw, given in self._rehearsal.met:
            if found is None:
                found = Fork(address, draw, trail)
                self._attach(step, fork, answer, found)
            if not isinstance(found, Fork) or found.address != address:
                break
            fork, answer, found = found, given, found.after.get(given)
            if draw:
                trail = (*trail, given)
        if found is not None:
            raise RuleError(
                f"{step.then.step.__qualname__} went two ways on the same values and dice. "
                "A step may depend only on the scene and its arguments."
            )
        self._attach(step, fork, answer, outcome)

    def _attach(self, step: Step, fork: Fork | None, answer: int, found: Fork | Outcome) -> None:
        self._room -= 1 if isinstance(found, Fork) else 0.2
        if fork is None:
            step.first = found
        else:
            fork.after[answer] = found
