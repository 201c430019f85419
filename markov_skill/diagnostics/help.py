"""Whether a scene allows Help or Aid, and what a game master should know about who can give it."""

from __future__ import annotations

from typing import NamedTuple

from markov_skill.diagnostics.branching import Branching, Position, first_position
from markov_skill.rules import WIN, Ending, Scene, Setup, then
from markov_skill.rules.course import Course


class Helping(NamedTuple):
    """`without` is the same scene with nobody helping; None if no setting turns it off."""

    name: str
    without: Setup | None
    why_nobody: str
    """Empty if somebody can give it."""
    notes: tuple[str, ...]
    """What is taken for granted about who may."""


def helping_in(setup: Setup) -> Helping | None:
    """None unless the challenge has obstacles and allows it."""
    course = setup.checked()
    if not isinstance(course, Course) or course.help is None:
        return None
    name, setting = course.help.name, course.help.setting
    without = setup.with_settings({setting: False}) if setting else None
    return Helping(name, without, _why_nobody(course, name), _notes(course, name))


def _why_nobody(course: Course, name: str) -> str:
    if len(course.party) == 1:
        return f"Nobody can {name}, since the party has one character."
    if all(obstacle.group for obstacle in course.obstacles):
        return f"Nobody can {name}, since every obstacle is a group check."
    for obstacle in course.obstacles:
        usable = [(who, skill) for who in course.everyone for skill in course.skills_at(obstacle, who)]
        if any(course.could_aid(other, skill) for who, skill in usable for other in course.others(who)):
            return "" if _aids_a_best_skill(course) else _NOT_THE_BEST.format(name=name) + _way_out(course)
    return f"Nobody can {name}: no character may do so with a skill that another can roll here.{_way_out(course)}"


_NOT_THE_BEST = "Typically nobody can {name}: no character may do so with the skill that another would roll."


def _way_out(course: Course) -> str:
    is_limited = "helpers" in course.parameters() and course.value_of("helpers") == "proficient"
    return " Only the proficient may. To let anyone, set helpers=anyone." if is_limited else ""


def _aids_a_best_skill(course: Course) -> bool:
    """Whether anyone could aid the skill that another likes best, at some obstacle as the party comes to it."""

    def look(scene: Scene) -> Ending:
        for number, obstacle in enumerate(course.obstacles, 1):
            course.stand_at(scene, number, obstacle.first_way, 0)
            for who in course.everyone:
                skill = course.favourite(scene, who)
                if skill and any(course.could_aid(other, skill) for other in course.others(who)):
                    return WIN
        return Ending("nobody")

    return next(Branching.of(course).ways(Position(then(look), first_position(course).values))) == WIN


def _notes(course: Course, name: str) -> tuple[str, ...]:
    unlisted = [character.name for character in course.party if not character.listed("proficient")]
    if not (unlisted and _way_out(course)):
        return ()
    if len(unlisted) == len(course.party):
        return (f"The party has no proficient column, so anyone may {name} with any skill.",)
    return (f"No proficient skills are listed for {' or '.join(unlisted)}, who may therefore {name} with any.",)
