"""Discovery: a turn spent on learning an obstacle's secrets, which are its hidden skills and its weaknesses.

The variable `discovered` holds, for each way of the obstacle at hand, how many of its secrets the party knows.
"""

from __future__ import annotations

from math import inf

from markov_skill.rules.check import Check
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.progress import Progress
from markov_skill.rules.scene import Scene
from markov_skill.rules.text import title_case


def as_known(course: Progress, scene: Scene, way: int) -> Obstacle:
    """That way of the obstacle at hand, with the skills and DCs that the party knows of."""
    part = course.at_hand(scene).parts[way]
    return part.knowing(int(scene.discovered[way + 1])) if part.secrets else part


def discoveries(course: Progress, scene: Scene, who: int) -> list[tuple[int, str]]:
    """Each open way that still has a secret, with each skill that he could study it by, the likeliest first."""
    parts, character = course.at_hand(scene).parts, course.party[who]
    found = [
        (way, skill)
        for way in course.open_ways(scene)
        for skill in parts[way].discovery
        if character.knows(skill) and scene.discovered[way + 1] < len(parts[way].secrets)
    ]
    return sorted(found, key=lambda each: parts[each[0]].discovery[each[1]] - character.modifier(each[1]))


def useful_discoveries(course: Progress, scene: Scene, who: int) -> list[tuple[int, str]]:
    """Those at a way whose remaining secrets would give some character a better check than he has there now."""

    def best_edge(part: Obstacle, roller: int) -> float:
        modifier = course.party[roller].modifier
        return max((modifier(skill) - part.dcs[skill] for skill in course.skills_at(part, roller)), default=-inf)

    def would_gain(way: int) -> bool:
        part = course.at_hand(scene).parts[way]
        now, in_the_end = as_known(course, scene, way), part.knowing(len(part.secrets))
        return any(best_edge(in_the_end, roller) > best_edge(now, roller) for roller in course.everyone)

    return [(way, skill) for way, skill in discoveries(course, scene, who) if would_gain(way)]


def roll_to_discover(course: Progress, scene: Scene, who: int) -> Check:
    """The way that he studies becomes the one at hand. `dc_shift` leaves this DC alone."""
    obstacle = course.at_hand(scene)

    def label(option: tuple[int, str]) -> str:
        way, skill = option
        return f"{obstacle.parts[way].name}: {title_case(skill)}" if obstacle.ways else title_case(skill)

    options = discoveries(course, scene, who)
    way, skill = scene.choose(
        options, ask="Which skill?", typical=lambda: (useful_discoveries(course, scene, who) or options)[0], label=label
    )
    course.take_way(scene, way)
    part = obstacle.parts[way]
    dc = part.discovery[skill] - scene.dc_shift
    return scene.check(who, dc, skill, kind="action", counted=False, name=f"{part.title} (discovery)")


def learn(course: Progress, scene: Scene, count: int) -> None:
    """So many more secrets of the way at hand."""
    way, secrets = course.way_at_hand(scene), course.part_at_hand(scene).secrets
    known = int(scene.discovered[way + 1])
    for secret in secrets[known : known + count]:
        scene.say("The party learns that {}.", secret.text)
    scene.discovered[way + 1] = min(known + count, len(secrets))
