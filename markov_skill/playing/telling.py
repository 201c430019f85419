"""The scene as the table should hear it now: the obstacle, what can be spent, where it is heading, and why it ended."""

from __future__ import annotations

from typing import NamedTuple

from markov_skill.playing.board import Gauge
from markov_skill.playing.moments import GameMoment, Runner
from markov_skill.playing.prompts import Prompt, Reply, Stop, Trail
from markov_skill.rules import WIN, Ending, Scene
from markov_skill.rules.consequence import describe
from markov_skill.rules.course import Course
from markov_skill.rules.outcome import Outcome
from markov_skill.rules.progress import CLEARED, LEFT_BEHIND
from markov_skill.rules.text import capitalised
from markov_skill.rules.walker import Position

MOST_STEPS_AHEAD = 1_000


class WayNow(NamedTuple):
    name: str
    text: str
    progress: int
    needs: int
    on_miss: str


class ObstacleNow(NamedTuple):
    """`number` counts from 1, up to `of`. Where it has `ways`, so many are `needed` and each has its own `on_miss`."""

    name: str
    number: int
    of: int
    text: str
    group: bool
    each: bool
    on_miss: str
    ways: list[WayNow]
    needed: int


class Supply(NamedTuple):
    """What somebody has left to spend. `who` is None if the party shares it."""

    name: str
    who: str | None
    left: int
    gives: str


class Telling(NamedTuple):
    """`outcome` is how it went or, until then, how it will go if every check passes. `why` is empty until the end."""

    obstacle: ObstacleNow | None
    supplies: list[Supply]
    lines: list[str]
    outcome: Outcome | None
    why: str


def telling(runner: Runner, moment: GameMoment, gauges: list[Gauge]) -> Telling:
    system, scene = runner.system, runner.board.scene_at(moment.stop.values)
    owners = (system, *system.rules)
    lines = [] if moment.ending else [line for owner in owners for line in owner.declared("board_lines")(scene)]
    ending = moment.ending or (_if_all_pass(runner, moment) if system.declared("outcomes") else None)
    outcome = next((each for each in system.declared("outcomes") if ending and each.name == ending.outcome), None)
    obstacle = _obstacle(system, scene) if isinstance(system, Course) else None
    return Telling(obstacle, _supplies(scene), lines, outcome, _why(scene, gauges, moment) if moment.ending else "")


def _obstacle(course: Course, scene: Scene) -> ObstacleNow:
    obstacle = course.at_hand(scene)
    ways = [
        WayNow(way.name, way.text, course.progress_of(scene, place), way.needs, describe(way.on_miss))
        for place, way in enumerate(obstacle.ways)
    ]
    on_miss = describe(obstacle.on_miss)
    ways = [way._replace(on_miss="") if way.on_miss == on_miss else way for way in ways]
    number, count = int(scene.obstacle), len(course.obstacles)
    who_rolls = obstacle.group, obstacle.is_for_each
    return ObstacleNow(obstacle.name, number, count, obstacle.text, *who_rolls, on_miss, ways, obstacle.ways_needed)


def _supplies(scene: Scene) -> list[Supply]:
    """Of all who began with some, or have been given some."""
    system = scene.system
    return [
        Supply(spend.name, None if owner is None else system.name_of(owner), left, spend.meaning(owner))
        for spend in system.spends
        for owner, uses in spend.uses.items()
        if (left := spend.left(scene, owner)) or uses
    ]


def _why(scene: Scene, gauges: list[Gauge], moment: GameMoment) -> str:
    """A win by the obstacles comes before a limit, as in the rules. A rule that ends it is the last to speak."""
    system, ending = scene.system, moment.ending
    assert ending
    full = [gauge for gauge in gauges if gauge.is_at_limit and not gauge.title]
    full.sort(key=lambda gauge: gauge.ending != ending.name)
    if isinstance(system, Course) and _has_just_passed(system, scene, moment):
        if scene.obstacle < len(system.obstacles):  # the endings saw the party at the next
            system.stand_at(scene, scene.obstacle + 1, 0, 0)
        elif not (full and full[0].ending == WIN.name):
            short = ", but they are short of the goal" if system.winning_successes else ""
            return f"The last obstacle is behind them{short}."
    if full:
        return f"{capitalised(full[0].text)}."
    reasons = (reason for rule in system.rules for reason in rule.declared("reasons_to_end")(scene))
    last_words = [f"{capitalised(text).removesuffix('.')}." for text in moment.stop.said[-1:]]
    return next(filter(None, [*reasons, *last_words]), "")


def _has_just_passed(course: Course, scene: Scene, moment: GameMoment) -> bool:
    """The obstacle at hand. No variable says so, if it was left behind or cleared by a ruling."""
    name, deciding = course.at_hand(scene).name, next(each for each in moment.history() if each.ending)
    return not {CLEARED.format(name), LEFT_BEHIND.format(name)}.isdisjoint(deciding.effects)


def _if_all_pass(runner: Runner, moment: GameMoment) -> Ending | None:
    """The rules are played on with the usual choices, checks that just pass, and a middling roll of other dice."""
    position, trail, stop = moment.position, moment.trail, moment.stop
    for _ in range(MOST_STEPS_AHEAD):
        if isinstance(stop.at, Ending):
            return stop.at
        if isinstance(stop.at, Position):
            position, trail = stop.at, ()
            stop = runner.prompter.stop(position, trail)
        else:
            trail, stop = _going_well(runner, position, trail, stop.at)
    return None


def _going_well(runner: Runner, position: Position, trail: Trail, prompt: Prompt) -> tuple[Trail, Stop]:
    replies = list(prompt.weights)
    if prompt.attempt:
        needed = prompt.attempt.dc - sum(prompt.attempt.added)
        replies.sort(key=lambda reply: (reply < needed, abs(reply - needed)))
    else:
        replies = [replies[len(replies) // 2] if prompt.typical is None else prompt.typical]
    for reply in replies:
        onward = (*trail, Reply(prompt.text, reply))
        if (stop := runner.prompter.stop(position, onward)).passed:
            break
    return onward, stop
