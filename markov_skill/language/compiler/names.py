"""The names that every formula knows: the character, the check and the ending."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from markov_skill.language.compiler.arithmetic import Value
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.terms import Run
from markov_skill.rules import Scene, System
from markov_skill.rules.course import course_of
from markov_skill.rules.dice import faces
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.throws import lowest_throw, reroll_could_pass
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.text import name_key

NO_SKILL = -1000
"""The modifier, and the ease, of a character who has no skill for the obstacle at hand."""
NEW_SETTINGS = frozenset({"edition", "escape", "goal", "guidance", "helpers", "proficient_only"})
"""Those of the shipped scenes that yield to a file's own name. The game's is then `game_goal`, and so on."""


def game_name(system: System, name: str) -> str:
    """What the shipped game means by a name."""
    return f"game_{name}" if name in NEW_SETTINGS and f"game_{name}" in system.parameters() else name


class Name(NamedTuple):
    """`needs` is what the event must see."""

    needs: str
    read: Run
    nonnegative: bool = False
    is_text: bool = False


def is_dc(name: str) -> bool:
    return name == "dc" or name.startswith("dcs.")


def best_modifier(scene: Scene, who: int) -> int:
    character = scene.system.party[who]
    if skills := scene.system.skills_at_hand(scene, who):
        return max(map(character.modifier, skills))
    return NO_SKILL if scene.system.has_obstacles or scene.system.skills else character.modifier()


def _modifier(moment: Moment) -> Value:
    return moment.check.modifier if moment.check is not None and moment.check.who == moment.who else _rating(moment)


def _rating(moment: Moment) -> int:
    scene = moment.scene
    return scene.system.party[moment.who].modifier(moment.skill) if moment.skill else best_modifier(scene, moment.who)


def _ranked(moment: Moment, sign: int) -> int:
    system = moment.scene.system
    return 1 + max(system.everyone, key=lambda who: sign * best_modifier(moment.scene, who))


def _neighbour(moment: Moment, step: int) -> int:
    return 1 + (moment.who + step) % len(moment.scene.system.party)


def _of_dice(ask: Callable[[Scene, Roll], int]) -> Run:
    return lambda moment: ask(moment.scene, faces.roll_of(moment.check))


def _obstacle(moment: Moment) -> Obstacle:
    return moment.scene.system.at_hand(moment.scene)


def _part(moment: Moment) -> Obstacle:
    return course_of(moment.scene).part_at_hand(moment.scene)


def _is_proficient(moment: Moment) -> bool:
    """One who has no such list counts as proficient in all."""
    listed = moment.scene.system.party[moment.who].listed("proficient")
    return not listed or name_key(moment.skill or "") in listed


def _favourite(moment: Moment) -> str | None:
    return moment.scene.system.favourite(moment.scene, moment.who)


def _ease(moment: Moment) -> Value:
    skill = _favourite(moment)
    return moment.scene.system.ease(moment.scene, moment.who, skill) if skill else NO_SKILL


OF_OBSTACLES = {
    "obstacle_name": Name("play", lambda moment: name_key(_obstacle(moment).name), is_text=True),
    "way": Name("play", lambda moment: course_of(moment.scene).way_at_hand(moment.scene) + 1, nonnegative=True),
    "way_name": Name("play", lambda moment: name_key(_part(moment).name), is_text=True),
    "needs": Name("play", lambda moment: _part(moment).needs, nonnegative=True),
    "needs_left": Name("play", lambda moment: course_of(moment.scene).needs_left(moment.scene), nonnegative=True),
    "turns_left": Name("character", lambda moment: course_of(moment.scene).turns_left(moment.scene, moment.who), True),
    "can_roll": Name("character", lambda moment: _favourite(moment) is not None, True),
    "ease": Name("character", _ease),
}
"""The names that only a challenge with obstacles has."""
OF_THROWS = ("lowest_throw", "reroll_could_pass")
NAMES = {
    "strongest": Name("play", lambda moment: _ranked(moment, 1), nonnegative=True),
    "weakest": Name("play", lambda moment: _ranked(moment, -1), nonnegative=True),
    "position": Name("character", lambda moment: moment.who + 1, nonnegative=True),
    "actor": Name("character", lambda moment: moment.actor + 1, nonnegative=True),
    "next": Name("character", lambda moment: _neighbour(moment, 1), nonnegative=True),
    "previous": Name("character", lambda moment: _neighbour(moment, -1), nonnegative=True),
    "name": Name("character", lambda moment: name_key(moment.scene.system.name_of(moment.who)), is_text=True),
    "modifier": Name("character", _modifier),
    "rating": Name("character", _rating),
    "skill": Name("skill", lambda moment: name_key(moment.skill or ""), is_text=True),
    "proficient": Name("skill", _is_proficient, nonnegative=True),
    "dc": Name("check", lambda moment: moment.check.dc),
    "bonus": Name("check", lambda moment: moment.check.bonus),
    "kind": Name("check", lambda moment: name_key(moment.check.kind), is_text=True),
    "counted": Name("check", lambda moment: moment.check.counted, nonnegative=True),
    "natural": Name("roll", lambda moment: moment.check.natural),
    "total": Name("roll", lambda moment: moment.check.total),
    "margin": Name("roll", lambda moment: moment.check.margin),
    "passed": Name("roll", lambda moment: bool(moment.check), nonnegative=True),
    "missed": Name("roll", lambda moment: not moment.check, nonnegative=True),
    "rerolled": Name("roll", lambda moment: moment.check.rerolled, nonnegative=True),
    "times_rerolled": Name("roll", lambda moment: max(moment.check.rerolls, moment.check.rerolled), nonnegative=True),
    "recovered": Name("roll", lambda moment: moment.check.recovered, nonnegative=True),
    "highest_die": Name("roll", _of_dice(faces.highest_die)),
    "lowest_die": Name("roll", _of_dice(faces.lowest_die)),
    "matching": Name("roll", _of_dice(faces.matching), nonnegative=True),
    "lowest_throw": Name("roll", lambda moment: lowest_throw(moment.scene, moment.check)),
    "reroll_could_pass": Name("roll", lambda moment: reroll_could_pass(moment.scene, moment.check), nonnegative=True),
    "decided": Name("roll", lambda moment: moment.decided, nonnegative=True),
    "worth": Name("worth", lambda moment: moment.check.successes if moment.check else moment.check.failures, True),
    "ending": Name("ending", lambda moment: moment.ending, is_text=True),
}
OF_THE_ROLL = frozenset(
    {"dc", "modifier", "bonus", "natural", "total", "margin", "rerolled", "times_rerolled"}
    | {"highest_die", "lowest_die", "matching", "showing"}
)
"""What a check that is kept for later forgets, unless a rule reads it."""
USUAL = {"kind": ("turn", "resist", "action", "aid", "recovery", "group"), "ending": ("win", "loss", "partial")}
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
RESERVED = frozenset({
    "a", "action", "actor", "bonus", "checks", "counted", "dc", "dice", "ending", "everyone", "false", "highest_die",
    "kind", "lowest_die", "margin", "matching", "missed", "modifier", "name", "natural", "next", "no", "others",
    "passed", "position", "previous", "rating", "recovered", "rerolled", "round", "rounds", "skill", "strongest", "the",
    "times_rerolled", "total", "true", "weakest", "worth", "yes",
})  # fmt: skip
"""Format 1 reserves these and no more, so that its files stay valid. Any other word yields to a file's own name."""
