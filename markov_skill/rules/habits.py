"""Who typically acts at an obstacle, and who Helps.

A character's *edge* is his modifier less the DC, in his best open skill. Every habit compares one edge with another,
and never with a fixed number, so that raising all the DCs changes nobody's mind. Otherwise a harder scene could be the
easier one to win.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from markov_skill.rules.discovery import useful_discoveries
from markov_skill.rules.help import HELP_GAP
from markov_skill.rules.players import Players, WaySkill
from markov_skill.rules.scene import Scene

AttemptOf = Callable[[int], WaySkill | None]
"""The attempt that a character would typically make."""


def standing(attempt: WaySkill | None) -> tuple[float, Any]:
    """Edges as they rank. One who has no skill for the planned ways comes after the rest, and one with none last."""
    return (-inf, 0) if attempt is None else (attempt.planned, attempt.edge)


def next_to_act(course: Players, scene: Scene, waiting: Sequence[int]) -> int:
    """In a free order: one who would spend a success, or else the best suited, or before him his weakest helper."""
    for who in waiting:
        if course.spends_success_now(scene, who):
            return who
    attempt_of = _typical_attempts(course, scene)
    best = _best_suited(attempt_of, waiting)
    helpers = sorted(waiting, key=lambda who: standing(attempt_of(who))) if course.help else ()
    return next((who for who in helpers if _would_help(course, scene, attempt_of, who, best)), best)


def would_help(course: Players, scene: Scene, who: int) -> bool:
    """Whether he typically spends this turn on Help: for the next in a fixed order, and else for the best suited."""
    attempt_of = _typical_attempts(course, scene)
    if course.order == "fixed":
        return _would_help(course, scene, attempt_of, who, next(iter(scene.those_after(who)), 0))
    return _would_help(course, scene, attempt_of, who, _best_suited(attempt_of, course.waiting(scene)))


def would_discover(course: Players, scene: Scene, who: int) -> bool:
    """Whether he typically studies the obstacle: if that can still help somebody, and another is better suited."""
    attempt_of = _typical_attempts(course, scene)
    best = attempt_of(_best_suited(attempt_of, course.everyone))
    is_weaker = best is None or standing(attempt_of(who)) <= (best.planned, best.edge - HELP_GAP)
    return is_weaker and bool(useful_discoveries(course, scene, who))


def can_help(course: Players, scene: Scene, who: int) -> bool:
    """Whether he could aid some skill that is open to another."""
    return any(
        course.could_aid(who, attempt.skill) and course.can_try(scene, other, attempt)
        for other in course.others(who)
        for attempt in course.unranked_attempts(scene, other)
    )


def _typical_attempts(course: Players, scene: Scene) -> AttemptOf:
    """Each is worked out at most once, so it holds only while the scene stays as it is."""
    known: dict[int, WaySkill | None] = {}

    def attempt_of(who: int) -> WaySkill | None:
        if who not in known:
            known[who] = course.typical_attempt(scene, who)
        return known[who]

    return attempt_of


def _best_suited(attempt_of: AttemptOf, among: Sequence[int]) -> int:
    return max(among, key=lambda who: standing(attempt_of(who)))


def _would_help(course: Players, scene: Scene, attempt_of: AttemptOf, who: int, roller: int) -> bool:
    if who == roller or course.help is None or (theirs := attempt_of(roller)) is None:
        return False
    if not course.could_aid(who, theirs.skill):
        return False
    is_weaker = standing(attempt_of(who)) <= (theirs.planned, theirs.edge - course.help.gap)
    return is_weaker and course.help.is_open(scene, who) and course.help.is_wise(scene, who)
