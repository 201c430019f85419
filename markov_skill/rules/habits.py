"""Who typically acts at an obstacle, and who Helps.

A character's *edge* is his modifier less the DC, in his best open skill. Every habit compares one edge with another,
and never with a fixed number, so that raising all the DCs changes nobody's mind. Otherwise a harder scene could be the
easier one to win.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any

from markov_skill.rules.discovery import useful_discoveries
from markov_skill.rules.help import HELP_GAP
from markov_skill.rules.players import Players, WaySkill
from markov_skill.rules.scene import Scene


def standing(attempt: WaySkill | None) -> tuple[float, Any]:
    """Edges as they rank. One who has no skill for the planned ways comes after the rest, and one with none last."""
    return (-inf, 0) if attempt is None else (attempt.planned, attempt.edge)


def next_to_act(course: Players, scene: Scene, waiting: Sequence[int]) -> int:
    """In a free order: one who would spend a success, or else the best suited, or before him his weakest helper."""
    for who in waiting:
        if course.spends_success_now(scene, who):
            return who
    best = _best_suited(course, scene, waiting)
    helpers = sorted(waiting, key=lambda who: standing(course.typical_attempt(scene, who))) if course.help else ()
    return next((who for who in helpers if _would_help(course, scene, who, best)), best)


def would_help(course: Players, scene: Scene, who: int) -> bool:
    """Whether he typically spends this turn on Help: for the next in a fixed order, and else for the best suited."""
    if course.order == "fixed":
        return _would_help(course, scene, who, next(iter(scene.those_after(who)), 0))
    return _would_help(course, scene, who, _best_suited(course, scene, course.waiting(scene)))


def would_discover(course: Players, scene: Scene, who: int) -> bool:
    """Whether he typically studies the obstacle: if that can still help somebody, and another is better suited."""
    best = course.typical_attempt(scene, _best_suited(course, scene, course.everyone))
    is_weaker = best is None or standing(course.typical_attempt(scene, who)) <= (best.planned, best.edge - HELP_GAP)
    return is_weaker and bool(useful_discoveries(course, scene, who))


def can_help(course: Players, scene: Scene, who: int) -> bool:
    """Whether he could aid some skill that is open to another."""
    return any(
        course.could_aid(who, attempt.skill) and course.can_try(scene, other, attempt)
        for other in course.others(who)
        for attempt in course.attempts(scene, other)
    )


def _best_suited(course: Players, scene: Scene, among: Sequence[int]) -> int:
    return max(among, key=lambda who: standing(course.typical_attempt(scene, who)))


def _would_help(course: Players, scene: Scene, who: int, roller: int) -> bool:
    if who == roller or course.help is None or (theirs := course.typical_attempt(scene, roller)) is None:
        return False
    if not course.could_aid(who, theirs.skill):
        return False
    is_weaker = standing(course.typical_attempt(scene, who)) <= (theirs.planned, theirs.edge - course.help.gap)
    return is_weaker and course.help.is_open(scene, who) and course.help.is_wise(scene, who)
