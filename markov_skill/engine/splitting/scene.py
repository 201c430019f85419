"""The scene that splits steps at their calls, and the check that it hands back at a join."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from markov_skill.engine.lazy import Lazy, LazySource
from markov_skill.engine.path import CannotSplit, Path, RunOver
from markov_skill.engine.splitting.plan import FAR, Identity, Plan, Result
from markov_skill.engine.splitting.summary import SHARED_FIELDS, ThrowScene
from markov_skill.engine.splitting.throws import Throw, Throws
from markov_skill.engine.trace import Trace
from markov_skill.engine.tree import Call, Join
from markov_skill.errors import LimitError
from markov_skill.rules import Check, Next, System, Then
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.scene import Over
from markov_skill.rules.variables import Slot

NUMBERS = "natural", "modifier", "bonus", "dc", "margin", "total"
SINGLE_DICE = "faces", "thrown", "standing"
"""The fields of a check that a join cannot hold."""


class SplittingTrace(Trace):
    __slots__ = ("_check_call", "_forks", "_plan", "throws")

    def __init__(self, system: System, slots: Sequence[Slot], path: Path, plan: Plan) -> None:
        super().__init__(system, slots, path)
        self._plan = plan
        self.throws = Throws(with_variables(ThrowScene, slots)(system, slots, path), plan, path)

    def run(self, step: Then) -> Next:
        throw = self._path.tree.mid_step.get(self._path.place.number)
        if isinstance(throw, Throw):
            self.throws.grow(throw)
            raise RunOver
        self._check_call: tuple[Call, set[int]] | None = None
        self._forks = 0
        """How many nodes this run of a whole step has passed in its calls."""
        onward = super().run(step)
        self._plan.count_run(self._forks)
        return onward

    def _splits(self) -> bool:
        return self._plan.is_on and self._path.place.name not in self._plan.whole

    def has_changed(self, name: str) -> bool:
        self._plan.note_change_asked(name)
        return super().has_changed(name)

    def isolated(self, effect: Callable[[], None]) -> None:
        path = self._path
        if not self._splits():
            asked = path.asked
            effect()
            self._forks += path.asked > asked
            return
        call = path.enter_call()
        if isinstance(call, Join):
            self._changed |= call.changed
            return
        changed_before = set(self._changed)
        effect()
        if path.node != call.node:
            join = Join(call, None, self._remembered_changes(changed_before))
            path.leave_for(path.tree.place_within(path.place, join), *path.writes_within(call))

    def check(self, *parts: Any, **named: Any) -> Check:
        path = self._path
        if not self._hooks["after_roll"]:
            return super().check(*parts, **named)
        if not self._splits():
            asked = path.asked
            check = super().check(*parts, **named)
            self._forks += path.asked - asked
            return check
        call = path.enter_call()
        if isinstance(call, Join):
            self._changed |= call.changed
            identity, result = call.result
            if result.ended:
                raise Over(result.ended)
            return ThrownCheck(identity, result, self._plan, path.place.name)
        if self._check_call:  # a rule makes a check before another's roll, which it may then change
            raise CannotSplit(path.place.name)
        self._check_call = call, set(self._changed)
        path.dice_stay_lazy = self._plan.keeps_bonus_lazy
        return super().check(*parts, **named)

    def reroll(self, check: Check, **how: Any) -> Check:
        if isinstance(check, ThrownCheck):  # a join does not know the number needed
            raise CannotSplit(self._path.place.name)
        return super().reroll(check, **how)

    def _throw(self, check: Check, tallied: bool = True) -> Check:
        if not self._check_call:
            return super()._throw(check, tallied)
        path = self._path
        call, changed_before = self._check_call
        sets, adds = path.writes_within(call)
        try:
            throw = self._throw_of(check, call, self._remembered_changes(changed_before))
            place = path.tree.place_within(path.place, throw)
        except (LimitError, TypeError):  # a bonus with no highest total, or a field that cannot be part of a state
            raise CannotSplit(path.place.name) from None
        return path.leave_for(place, sets, adds)

    def _throw_of(self, check: Check, call: Call, changed: frozenset[int]) -> Throw:
        path = self._path
        dc, shifts = path.by_lane(check.dc)
        modifier = int(check.modifier)
        lazy_bonus: Any = check.bonus
        by_total = lazy_bonus.by_total() if isinstance(lazy_bonus, Lazy) else None
        if by_total and not by_total[0].sealed and self._plan.keeps_bonus_lazy:
            die, bonuses = by_total
            bonus = None
            bonus_die = die.event, tuple(die.totals[die.first : die.end])
            needs = tuple((dc - modifier - each, weight) for each, weight in zip(bonuses, die.weights(), strict=True))
        else:
            bonus = int(check.bonus)
            bonus_die = None
            needs = ((dc - modifier - bonus, 1),)
        identity = Identity(int(check.who), check.skill, check.kind, check.counted, check.name)
        shared = tuple(getattr(check, name) for name in SHARED_FIELDS)
        return Throw(call, changed, path.pending(), identity, shared, modifier, bonus, bonus_die, needs, shifts)

    def _remembered_changes(self, before: set[int]) -> frozenset[int]:
        """Of the variables that a call has written to, those that the rest of the step may ask about."""
        written = self._changed - before
        return frozenset(address for address in written if self._plan.remembers_change(self._slots[address].name))


class Observed(LazySource):
    """A number of a thrown check, of which a join knows only two bounds. To ask for more changes the plan."""

    __slots__ = ("name", "plan")

    def __init__(self, name: str, plan: Plan, low: int = -FAR, high: int = FAR) -> None:
        self.name, self.plan = name, plan
        self.low, self.high = low, high

    def under(self, cut: int) -> bool:
        if self.low < cut <= self.high:
            self.plan.tell_apart(self.name, cut)
        return self.high < cut

    def resolve(self) -> int:
        if self.low < self.high:
            self.plan.tell_apart(self.name, None)
        return self.low


class ThrownCheck(Check):
    """A check as a join knows it. The other fields are left unset, so that a rule that reads one is noticed."""

    __slots__ = ("_numbers", "_plan", "_step")

    def __init__(self, identity: Identity, result: Result, plan: Plan, step: str) -> None:
        self._plan, self._step = plan, step
        self.who, self.skill, self.kind, self.counted, self.name = identity
        self.unread = None
        bounds = {name: (low, high) for name, low, high in result.bounds}
        self._numbers: dict[str, Any] = {name: Lazy(Observed(name, plan, *bounds.get(name, ()))) for name in NUMBERS}
        self.natural, self.modifier, self.bonus, self.dc = (self._numbers[name] for name in NUMBERS[:4])
        for name, value in result.fields:
            setattr(self, name, value)

    def __getattr__(self, name: str) -> NoReturn:
        if name in SINGLE_DICE:
            raise CannotSplit(self._step)
        if name in SHARED_FIELDS:
            self._plan.keep_field(name)
        raise AttributeError(name)

    def _as_thrown(self, name: str) -> Any:
        """The margin or the total, which no longer follows from the other numbers if a rule has changed one."""
        if any(getattr(self, part) is not self._numbers[part] for part in NUMBERS[:4]):
            raise CannotSplit(self._step)
        return self._numbers[name]

    @property
    def margin(self) -> Any:
        return self._as_thrown("margin")

    @property
    def total(self) -> Any:
        return self._as_thrown("total")
