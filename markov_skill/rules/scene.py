"""The scene: all that a rule can see and do. The engine and the simulator each supply the dice and the memory."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from markov_skill.errors import RuleError, suggest
from markov_skill.rules import counting
from markov_skill.rules.check import Check, Kept
from markov_skill.rules.dice.kinds import Dice, d20, with_pmf
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score, sides_shown
from markov_skill.rules.flow import Ending, Next, Then
from markov_skill.rules.order import Lineup, with_order
from markov_skill.rules.variables import Flag, Slot, Track

if TYPE_CHECKING:
    from markov_skill.rules.system import System

T = TypeVar("T")
FIRST: Any = object()
"""Stands for "the first option that is allowed" as the typical choice."""


class Over(Exception):
    """Carries an ending out of a step."""


class Scene:
    """Variables are attributes: `scene.failures`, `scene.rerolls[who] += 1`.

    A step must be a pure function of the scene and its arguments: the engine runs it once for each way through it,
    and applies the result to every state that would go the same way.
    """

    __slots__ = (
        "_addresses", "_changed", "_hooks", "_is_counting", "_keyed", "_old_values", "_order", "_slots", "system",
    )  # fmt: skip

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        self.system, self._slots, self._hooks = system, slots, system.hooks
        self._addresses = {slot.name: address for address, slot in enumerate(slots) if slot.variable.each is None}
        self._keyed = {(slot.name, slot.key): address for address, slot in enumerate(slots)}
        self._changed: set[int] = set()
        self._is_counting = False
        self._order: Lineup = ()
        self._old_values: list[tuple[int, int]] | None = None
        """Once this step has had a roll judged: each address that is written to, with what it held before."""

    # Dice and choices

    def roll(self, dice: Dice) -> int:
        """Rolls dice that are no check, such as damage."""
        raise NotImplementedError

    def reveal(self, which: Dice) -> int:
        """Draws something more about dice that have been rolled already, such as which throw gave their total."""
        return self.roll(which)

    def reveal_given(self, known: int, dice_for: Callable[[int], Dice]) -> int:
        """As `reveal`, where what is drawn depends on a number that has been rolled."""
        return self.reveal(dice_for(int(known)))

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> int:
        """The sum of these scores, each of the single dice of its roll. Rules ask through `rules.dice.faces`."""
        total = 0
        for roll, score in terms:
            if not roll.fresh or (sides := sides_shown(roll.dice, roll.total)) is None:
                total += self.draw_score(roll, score)
            else:
                total += score.of(sides)
        return total

    def draw_score(self, roll: Roll, score: Score) -> int:
        """For dice of which only the total is at hand: one of the values that go with all that is known of them."""
        pmf = roll.possible(score)
        return int(self.reveal(with_pmf(pmf))) if len(pmf.totals) > 1 else pmf.totals[0]

    def pick(self, options: Sequence[T]) -> T:
        """One of the options, at random."""
        raise NotImplementedError

    def chance(self, chance: Fraction) -> bool:
        """True with that chance."""
        raise NotImplementedError

    def choose(
        self,
        options: Sequence[T],
        *,
        ask: str,
        typical: T | Callable[[], T] = FIRST,
        prefer: Callable[[T], Any] | None = None,
        allowed: Callable[[T], bool] | None = None,
        label: Callable[[T], str] | None = None,
    ) -> T:
        """The players' choice among the options that are `allowed`, of which there must be one.

        Optimal play takes the best, knowing all that has been rolled. Typical play takes `typical` (a function is
        called only then), or else the allowed option that `prefer` rates highest, or else the first allowed.
        To test options in `allowed`, rather than to filter the list, spares the engine their combinations.
        """
        if len(options) > 1 and self._is_free():
            return self._branch(options, allowed, ask, label)
        if typical is not FIRST:
            ranked: Sequence[Any] = [typical() if callable(typical) else typical, *options]
        else:
            ranked = sorted(options, key=prefer, reverse=True) if prefer else options
        for option in ranked:
            if option in options and (allowed is None or allowed(option)):
                return self._chosen(option, ask, label)  # type: ignore[no-any-return]
        raise RuleError(f"No option is allowed for {ask!r}. Add one that always is, such as passing.")

    def may(self, ask: str, *, typical: bool | Callable[[], bool], allowed: Callable[[], bool] | None = None) -> bool:
        """A choice of yes or no, where yes may not be `allowed`. In a tie, no is taken."""
        test: Callable[[bool], bool] | None = allowed and (lambda yes: not yes or allowed())
        return self.choose((False, True), ask=ask, typical=typical, allowed=test)

    def skill(self, who: int, skills: Sequence[str] | None = None) -> str | None:
        """The skill for a character's own turn: one of `skills` (by default, of the `skills` parameter).

        It is chosen as by `choose_skill`, among those that the house rules allow. With none left, his turn ends.
        """
        for hook in self._hooks["skill"]:
            if settled := hook(self, who):
                return settled  # type: ignore[no-any-return]
        if ruled := self.ruled_skill(who):
            return ruled
        skills = self.system.skills if skills is None else skills
        if not skills or not self._hooks["allows"]:
            return self.choose_skill(who, skills)
        options = self.system.skills_to_weigh(who, skills)

        def allowed(skill: str | None) -> bool:
            return self.allows(who, skill) if skill else not any(map(allowed, options))

        if skill := self.choose([*options, None], ask="Which skill?", allowed=allowed):
            return skill
        self.say("{} has no skill left to use.", self.system.name_of(who))
        raise Over(self.system.next_turn(self, who))

    def choose_skill(self, who: int, skills: Sequence[str]) -> str | None:
        """His best of these skills, or None if there are none. Where a rule tells skills apart, it is a choice."""
        options = self.system.skills_to_weigh(who, skills)
        return options[0] if len(options) == 1 else self.choose(options, ask="Which skill?")

    def allows(self, who: int, skill: str) -> bool:
        """Whether the house rules let a character use this skill on his turn."""
        return all(hook(self, who, skill) for hook in self._hooks["allows"])

    # What a game master may have ruled at the table

    def order_of_turns(self) -> Sequence[int]:
        """The characters as they act in this round, where the order is fixed."""
        return self._order or self.system.everyone

    def those_after(self, who: int) -> Sequence[int]:
        """Those whose turns come after his in that order."""
        order = self.order_of_turns()
        return order[order.index(who) + 1 :]

    def ruled_skill(self, who: int) -> str | None:
        """The skill that he is allowed for this turn, whatever the challenge lists."""
        return None

    def has_no_dice(self, check: Check) -> bool:
        """Whether the check has a result that nobody rolled."""
        return check.is_group_result

    # Checks

    @property
    def dc_shift(self) -> int:
        """The parameter of that name. Rules that read it here are run once for all the DCs of a table."""
        return self.system.dc_shift

    def check(
        self,
        who: int,
        dc: int,
        skill: str | None = None,
        *,
        bonus: int = 0,
        kind: str = "turn",
        counted: bool = True,
        dice: Dice = d20,
        modifier: int | None = None,
        name: str = "",
    ) -> Check:
        """A character rolls against a DC, to which `dc_shift` is added here. Pass a counted check on to `count`."""
        if modifier is None:
            modifier = self.system.party[who].modifier(skill)
        check = Check(who, dc + self.dc_shift, skill, kind, counted, modifier, bonus, dice, name=name)
        return self._make(check)

    def _make(self, check: Check) -> Check:
        self._shape(check)
        return self._throw(check)

    def _shape(self, check: Check) -> None:
        for hook in self._hooks["before_check"]:
            hook(self, check)

    def reroll(self, check: Check, *, tallied: bool = True, some: Roll | None = None) -> Check:
        """Rolls the same check again, or `some` of its dice, with the same bonuses. The new result replaces the old."""
        check.rerolled, check.verdict, check.faces = True, None, some
        check.rerolls += 1
        return self._throw(check, tallied)

    def _throw(self, check: Check, tallied: bool = True) -> Check:
        if tallied:
            self.tally("checks")
        dice, roll = check.dice, check.faces if isinstance(check.faces, Roll) else Roll(check.dice, 0)
        check.dice = roll.dice
        check.natural = roll.total = self._natural(check)
        check.dice, check.faces = dice, roll
        for hook in self._hooks["after_roll"]:
            hook(self, check)
        return check

    def count(self, check: Check, successes: int = 1, failures: int = 1) -> bool:
        """Adds the check to the `successes` or the `failures`, if the system keeps that count. True if it passed."""
        check.successes, check.failures = successes, failures
        return counting.count(self, check)

    def keep(self, check: Check) -> Kept:
        """The check as a step's argument, to be counted there as `Check(*kept)`."""
        return Kept.of(check, self.system.check_reads)

    # Variables and tallies

    def get(self, name: str, key: Hashable = None) -> int:
        """A variable whose name is not known as the rule is written."""
        return self._read(self._keyed[name, key])

    def put(self, name: str, value: int, key: Hashable = None) -> None:
        self._write(self._keyed[name, key], value)

    def add(self, name: str, amount: int) -> int:
        """Adds to a variable without looking at it, and returns how much of that the system admitted."""
        address = self._address(name)
        if self._is_rationed(address) and amount > 0:
            amount = self.system.admit(self, name, amount)
        self._note_change(address)
        self._store(address, self._load(address) + amount)
        return amount

    def left(self, name: str) -> int:
        """How far a track or a pool is from ending the challenge."""
        return self._left(self._address(name))

    def has_changed(self, name: str) -> bool:
        """Whether this step has written to the variable."""
        return any(self._slots[address].name == name for address in self._changed)

    def tally(self, name: str, amount: int = 1) -> None:
        """Adds to a total that is reported but that no rule reads, such as a cost. It takes no room in the state."""
        self._tally(name, amount)
        for hook in self._hooks["tallied"]:
            hook(self, name, amount)

    def say(self, text: str, *values: object) -> None:
        """A line for the log of a play, with the values in place of each `{}`."""

    def announce_roll(self, text: str, label: Callable[[Any], str] | None = None) -> None:
        """Words for the next `roll`, `pick` or `chance`, for whoever is asked to make it. `label` names an option."""

    def announce_no_turn(self) -> None:
        """Tells whoever follows the play that this step is part of nobody's turn."""

    def announce_turn_over(self) -> None:
        """Likewise, that the character has done all that he does in his turn."""

    def announce_save(self, save: Check) -> None:
        """Likewise, that the next `roll` is for this saving throw."""

    # Steps and endings

    def isolated(self, effect: Callable[[], None]) -> None:
        """Carries out an effect that changes only the scene, such as one character's share of a trap.

        The engine then adds up the ways through several such effects, where it would otherwise multiply them.
        """
        effect()

    def end(self, ending: Ending) -> NoReturn:
        """Ends the challenge here and now. A limit that has already been reached comes first."""
        raise Over(ending)

    def run(self, step: Then) -> Next:
        """Runs one step, then tests the limits of the tracks and pools that it changed, in their declared order."""
        self._changed.clear()
        self._old_values = None
        self._is_counting = False
        self._order = ()
        try:
            onward = step.step(self, *step.arguments)
            if isinstance(onward, Then):
                if self._is_counting:
                    return self._in_this_order(onward)  # the check goes on in the next step
                if self.system.has_obstacles and self.has_changed("progress"):
                    counting.settle(self)
                for hook in self._hooks["step_end"]:
                    hook(self)
        except Over as over:
            onward = over.args[0]
        onward = counting.end_of_step(self, onward)
        if isinstance(onward, Ending):
            for hook in self._hooks["ending"]:
                onward = hook(self, onward)
            return onward
        if not isinstance(onward, Then):
            raise RuleError(f"{step.step.__qualname__} returned {onward!r}. A step returns an ending or then(...).")
        return self._in_this_order(onward)

    def _in_this_order(self, step: Then) -> Then:
        return with_order(self._order, step) if self._order and step.step != self.system._round else step

    def reset_round(self) -> None:
        """Puts every `per_round` variable back to its start."""
        for address, slot in enumerate(self._slots):
            if slot.variable.per_round:
                self._write(address, slot.variable.start)

    def _address(self, name: str) -> int:
        if name not in self._addresses:
            raise RuleError(f"{self.system.name} has no variable {name!r}. {suggest(name, self._addresses)}")
        return self._addresses[name]

    def _is_rationed(self, address: int) -> bool:
        return self.system.rations_tracks and isinstance(self._slots[address].variable, Track)

    def _assign(self, address: int, value: int) -> None:
        """As for `scene.failures += 1`. Unlike with `put`, the system is asked how much of a rise it admits."""
        if self._is_rationed(address):
            self.add(self._slots[address].name, value - self._read(address))
        else:
            self._write(address, value)

    def _left(self, address: int) -> int:
        return -self._load(address) if isinstance(self._slots[address].variable, Track) else self._load(address)

    def _read(self, address: int) -> int:
        if isinstance(self._slots[address].variable, Flag):
            return bool(self._load(address))
        origin = self._origin(address)
        return self._load(address) + origin if origin else self._load(address)

    def _note_change(self, address: int) -> None:
        self._changed.add(address)
        if self._old_values is not None:
            self._old_values.append((address, self._load(address)))

    def _write(self, address: int, value: int) -> None:
        self._note_change(address)
        if isinstance(self._slots[address].variable, Flag):
            self._store(address, int(bool(value)))
        else:
            origin = self._origin(address)
            self._store(address, value - origin if origin else value)

    # What the engine and the simulator supply, beside the dice

    def _load(self, address: int) -> int:
        raise NotImplementedError

    def _store(self, address: int, value: int) -> None:
        raise NotImplementedError

    def _tally(self, name: str, amount: int) -> None:
        raise NotImplementedError

    def _origin(self, address: int) -> int:
        return self._slots[address].origin

    def _natural(self, check: Check) -> int:
        return self.roll(check.dice)

    def _is_free(self) -> bool:
        """Whether a choice here is open, rather than left to habit."""
        raise NotImplementedError

    def _branch(
        self, options: Sequence[T], allowed: Callable[[T], bool] | None, ask: str, label: Callable[[T], str] | None
    ) -> T:
        raise NotImplementedError

    def _chosen(self, option: T, ask: str, label: Callable[[T], str] | None) -> T:
        return option


def option_text(option: T, label: Callable[[T], str] | None) -> str:
    """An option in the game's words."""
    if label:
        return label(option)
    if option is None:
        return "none"
    return ("yes" if option else "no") if isinstance(option, bool) else str(option)
