"""Whether a scene allows Help or Aid, and what a game master should know about who can give it."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from markov_skill.diagnostics.branching import Branching
from markov_skill.rules import WIN, Ending, Scene, Setup, then
from markov_skill.rules.course import Course
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.text import setting_text
from markov_skill.rules.walker import Position, first_position


class Helping(NamedTuple):
    """`without` is the same scene with nobody helping; None if no setting turns it off, or if nobody could."""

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
    if reason := _why_impossible(course, name):
        return Helping(name, None, reason, ())
    without = setup.with_settings({setting: False}) if setting else None
    why_nobody = "" if _may_aid_a_best_skill(course) else _NOT_THE_BEST.format(name=name) + _way_out(course)
    return Helping(name, without, why_nobody, _notes(course, name))


def _why_impossible(course: Course, name: str) -> str:
    if len(course.party) == 1:
        return f"Nobody can {name}, since the party has one character."
    if all(obstacle.group for obstacle in course.obstacles):
        return f"Nobody can {name}, since every obstacle is a group check."
    for part in _parts(course):
        if any(_can_be_aided(course, who, skill) for who in course.everyone for skill in course.skills_at(part, who)):
            return ""
    return f"Nobody can {name}: no character may do so with a skill that another can roll here.{_way_out(course)}"


_NOT_THE_BEST = "Typically nobody can {name} here: no ally may do so with the skills that get rolled."


def _parts(course: Course) -> list[Obstacle]:
    return [part for obstacle in course.obstacles for part in obstacle.parts]


def _can_be_aided(course: Course, who: int, skill: str) -> bool:
    return any(course.could_aid(other, skill) for other in course.others(who))


def _way_out(course: Course) -> str:
    is_limited = "helpers" in course.parameters() and course.value_of("helpers") == "proficient"
    return f" Only the proficient may. To let anyone, set {setting_text('helpers', 'anyone')}." if is_limited else ""


def _may_aid_a_best_skill(course: Course) -> bool:
    """Whether anyone could aid the skill that another likes best on some way. Where play can change that, he may."""
    if course.skill_limit != "none" or course.hooks["allows"] or any(part.secrets for part in _parts(course)):
        return True
    favourites: list[tuple[int, str]] = []

    def look(scene: Scene) -> Ending:
        for part, who in product(_parts(course), course.everyone):
            edges = {skill: course.edge_at(scene, who, skill, part.dcs[skill]) for skill in course.skills_at(part, who)}
            if edges:
                favourites.append((who, max(edges, key=edges.__getitem__)))
        return WIN

    next(Branching.of(course).ways(Position(then(look), first_position(course).values)))
    return any(_can_be_aided(course, who, skill) for who, skill in favourites)


def _notes(course: Course, name: str) -> tuple[str, ...]:
    unlisted = [character.name for character in course.party if not character.listed("proficient")]
    if not (unlisted and _way_out(course)):
        return ()
    if len(unlisted) == len(course.party):
        return (f"The party has no proficient column, so anyone may {name} with any skill.",)
    return (f"No proficient skills are listed for {' or '.join(unlisted)}, who may therefore {name} with any.",)
