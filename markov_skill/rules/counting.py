"""The one order in which a check is counted: with obstacles or without, alone or as a group.

1. The roll, with its rerolls and added dice. That is `Scene.check`, and is over before this module is asked.
2. The `counting` hooks settle the result and its worth. It is added to the successes and the progress, or the failures.
3. The `counted` hooks. The party is still at the same obstacle, and they run even if this check ends the challenge.
4. An obstacle that has what it needs is cleared, and the party moves on.
5. The endings. A check that both wins and loses, wins.

What a rule changes at another time goes through steps 4 and 5 as well: see `settle`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from markov_skill.rules.check import Check
from markov_skill.rules.dice.kinds import d20
from markov_skill.rules.flow import LOSS, WIN, Ending, Next
from markov_skill.rules.variables import Pool, Slot, Track

if TYPE_CHECKING:
    from markov_skill.rules.scene import Scene


def count(scene: Scene, check: Check) -> bool:
    """Steps 2 to 5. True if the check passed."""
    with _as_one_event(scene):
        for hook in scene._hooks["counting"]:
            hook(scene, check)
        passed = bool(check)
        name, amount = ("successes", check.successes) if passed else ("failures", check.failures)
        if name in scene._addresses and amount:
            setattr(check, name, scene.add(name, amount))
        if passed and check.successes and scene.system.has_obstacles:
            scene.progress += check.successes
        for hook in scene._hooks["counted"]:
            hook(scene, check)
        scene.system.pass_obstacles(scene)
        _end_if_due(scene)
    return passed


def count_group(scene: Scene, passed: bool, first_to_miss: int | None, name: str) -> None:
    """A group's result is one counted check. A failure is that of the first who missed, and a success the leader's."""
    who = 0 if passed else first_to_miss or 0
    skills = scene.system.skills_at_hand(scene, who)
    skill = max(skills, key=scene.system.party[who].modifier, default=None)
    # It has no dice of its own. For a rule in Python that looks, it is an unremarkable roll.
    result = Check(who, 10 if passed else 15, skill, "group", True, 0, 0, d20, natural=10, verdict=passed, name=name)
    scene.count(result)


def settle(scene: Scene) -> None:
    """Steps 4 and 5, after rules have changed something. While a check is being counted, they wait for their place."""
    if not scene._is_counting:
        with _as_one_event(scene):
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
def _as_one_event(scene: Scene) -> Iterator[None]:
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
