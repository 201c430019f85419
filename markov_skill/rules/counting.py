"""The one order in which a check is counted: with obstacles or without, alone or as a group.

1. The roll, with its rerolls and added dice. That is `Scene.check`, and is over before this module is asked.
2. The `counting` hooks settle the result and its worth. It is added to the successes and the progress, or the failures.
3. Its consequence, such as an `on_miss`, and then the `counted` hooks. The party is still at the same obstacle, and
   these happen even if this check ends the challenge.
4. An obstacle that has what it needs is cleared, and the party moves on.
5. The endings. A check that both wins and loses, wins.

What a rule changes at another time goes through steps 4 and 5 as well: see `settle`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Protocol

from markov_skill.rules.check import Check, Kept
from markov_skill.rules.dice.kinds import d20
from markov_skill.rules.flow import LOSS, WIN, Ending, Next, then
from markov_skill.rules.variables import Pool, Slot, Track

if TYPE_CHECKING:
    from markov_skill.rules.scene import Scene


class CheckConsequences(Protocol):
    """What checks bring with them, in rows that go by their numbers."""

    def follow(self, scene: Scene, check: Check) -> bool:
        """Whether there is a row to draw."""

    def draw(self, scene: Scene, check: Check) -> int | None:
        """The row for a check whose result is final, if there is one. It may change the check's worth."""

    def apply(self, scene: Scene, row: int, check: Check) -> bool:
        """Once the check is counted. True if the row hits everyone, which is then left to `hit`."""

    def hit(self, scene: Scene, row: int, who: int) -> None: ...

    def rolled_in_group(self, scene: Scene, who: int, passed: bool) -> None: ...


def count(scene: Scene, check: Check) -> bool:
    """Steps 2 to 5. True if the check passed."""
    with as_one_event(scene):
        _judge(scene, check)
        if (row := _add_up(scene, check)) is not None:
            for who in scene.system.everyone:
                scene.isolated(partial(_hit, scene, row, who))
        _close(scene, check)
    return bool(check)


def would_count_as_pass(scene: Scene, check: Check) -> bool:
    """For a trial of one check: its result once the `counting` hooks have had their say. Nothing is added up."""
    check.successes = check.failures = 1
    if check.counted:
        _judge(scene, check)
    return bool(check)


def count_and_go_on(scene: Scene, check: Check) -> Next:
    """The same for a check that ends a turn, or a group's round. It returns what comes next.

    A consequence has steps of its own. The engine would split one long step by itself, but play at the table looks
    ahead through a whole step, where the ways through each character's dice would multiply. A step in the middle of a
    check leaves `_is_counting` set, so that no limit or ending is tested yet.
    """
    check.successes = check.failures = 1
    scene._is_counting = True
    _judge(scene, check)
    if (consequences := _consequences(scene)) and consequences.follow(scene, check):
        return then(consequence, Kept.counted(check, scene.system.check_reads))
    _add_up(scene, check)
    return _close_and_go_on(scene, check)


def consequence(scene: Scene, kept: Kept) -> Next:
    scene._is_counting = True
    row = _add_up(scene, check := Check(*kept))
    kept = Kept.counted(check, scene.system.check_reads)
    return then(after_consequence, kept) if row is None else then(everyone_is_hit, row, 0, kept)


def everyone_is_hit(scene: Scene, row: int, who: int, kept: Kept) -> Next:
    scene._is_counting = True
    _hit(scene, row, who)
    is_last = who + 1 == len(scene.system.party)
    return then(after_consequence, kept) if is_last else then(everyone_is_hit, row, who + 1, kept)


def after_consequence(scene: Scene, kept: Kept) -> Next:
    scene._is_counting = True
    scene._changed.update(range(len(scene._slots)))  # what the earlier steps changed is tested now
    return _close_and_go_on(scene, Check(*kept))


def _judge(scene: Scene, check: Check) -> None:
    for hook in scene._hooks["counting"]:
        hook(scene, check)


def _add_up(scene: Scene, check: Check) -> int | None:
    """The count and the consequence. Returns the row that is yet to hit everyone, if there is one."""
    consequences = _consequences(scene)
    row = consequences.draw(scene, check) if consequences else None
    passed = bool(check)
    name, amount = ("successes", check.successes) if passed else ("failures", check.failures)
    if name in scene._addresses and amount:
        setattr(check, name, scene.add(name, amount))
    if passed and check.successes and scene.system.has_obstacles:
        scene.progress += check.successes
    return row if consequences and row is not None and consequences.apply(scene, row, check) else None


def _consequences(scene: Scene) -> CheckConsequences | None:
    return next((hook() for hook in scene._hooks["consequences"]), None)


def _hit(scene: Scene, row: int, who: int) -> None:
    if consequences := _consequences(scene):
        consequences.hit(scene, row, who)


def _close(scene: Scene, check: Check) -> None:
    for hook in scene._hooks["counted"]:
        hook(scene, check)
    scene.system.pass_obstacles(scene)
    _end_if_due(scene)


def _close_and_go_on(scene: Scene, check: Check) -> Next:
    _close(scene, check)
    scene._is_counting = False
    return scene.system.after_group(scene) if check.is_group_result else scene.system.next_turn(scene, check.who)


def rolled_in_group(scene: Scene, who: int, passed: bool) -> None:
    """One character's part in a group check is over. One who could not roll has missed."""
    if consequences := _consequences(scene):
        consequences.rolled_in_group(scene, who, passed)


def count_group(scene: Scene, passed: bool, first_to_miss: int | None, name: str) -> Next:
    """A group's result is one counted check. A failure is that of the first who missed, and a success the leader's."""
    who = 0 if passed else first_to_miss or 0
    skills = scene.system.skills_at_hand(scene, who)
    skill = max(skills, key=scene.system.party[who].modifier, default=None)
    # It has no dice of its own. For a rule in Python that looks, it is an unremarkable roll.
    result = Check(who, 10 if passed else 15, skill, "group", True, 0, 0, d20, natural=10, verdict=passed, name=name)
    return count_and_go_on(scene, result)


def settle(scene: Scene) -> None:
    """Steps 4 and 5, after rules have changed something. While a check is being counted, they wait for their place."""
    if not scene._is_counting:
        with as_one_event(scene):
            scene.system.pass_obstacles(scene)
        _end_if_due(scene)


def stop_if_over(scene: Scene) -> None:
    """Between two things in one step, since no roll may follow a limit that a rule has brought about."""
    settle(scene)
    if not scene._is_counting and (slot := _at_limit(scene)):
        scene.end(_ending_of(slot))


def ending_due(scene: Scene) -> Ending | None:
    """The ending, if any, that a limit or a rule calls for as things stand."""
    by_rule, slot = _ending_by_rule(scene), _at_limit(scene)
    return _ending_of(slot) if slot and by_rule != WIN else by_rule


def end_of_step(scene: Scene, onward: Next) -> Next:
    """Where a step really leads. A limit that it has reached comes before what it says itself, but for step 5's win."""
    if scene.system.has_passed_obstacles(scene):
        return WIN
    cut_short = scene._is_counting
    if cut_short and onward == LOSS and _ending_by_rule(scene) == WIN:
        onward = WIN
    slot = _at_limit(scene)
    if slot is None or (cut_short and onward == WIN and _ending_of(slot) == LOSS):
        return onward
    return scene.system.reached(scene, slot.name, _ending_of(slot))


@contextmanager
def as_one_event(scene: Scene) -> Iterator[None]:
    """An ending that is raised within it leaves the mark in place, for `end_of_step` to see."""
    before, scene._is_counting = scene._is_counting, True
    yield
    scene._is_counting = before


def _end_if_due(scene: Scene) -> None:
    if ending := _ending_by_rule(scene):
        scene.end(ending)


def _ending_by_rule(scene: Scene) -> Ending | None:
    """The first that holds. In a check, a loss gives way if a win holds too."""
    due: Iterator[Ending] = (ending for hook in scene._hooks["endings_due"] for ending in hook(scene))
    first = next(due, None)
    if first == LOSS and scene._is_counting and WIN in (others := [ending for ending in due if ending != LOSS]):
        return others[0]
    return first


def _at_limit(scene: Scene) -> Slot | None:
    """The first track or pool that this step has brought to its limit."""
    for address in sorted(scene._changed):
        slot = scene._slots[address]
        if isinstance(slot.variable, Track | Pool) and scene._left(address) < 1:
            return slot
    return None


def _ending_of(slot: Slot) -> Ending:
    assert isinstance(slot.variable, Track | Pool)
    return slot.variable.ending
