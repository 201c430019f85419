"""A scene's figures obstacle by obstacle: who is likely to pass each check, and where the party gets to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from markov_skill.diagnostics.branching import Branching
from markov_skill.number import Number
from markov_skill.rules import WIN, Ending, HouseRule, Scene, Setup, then
from markov_skill.rules.counting import would_count_as_pass
from markov_skill.rules.course import course_of
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.walker import Position, first_position


class Prospect(NamedTuple):
    """One character's check, made by himself as the scene begins: with no help, and with nothing spent or chosen."""

    character: str
    skill: str
    modifier: int
    dc: int
    chance: Number


class Approaches(NamedTuple):
    """One obstacle, or one of its ways. `dcs` include `dc_shift`; `prospects` has each character's in each skill."""

    name: str
    needs: int
    group: bool
    dcs: dict[str, int]
    prospects: tuple[Prospect, ...]
    obstacle: Obstacle
    ways: tuple[Approaches, ...] = ()
    """If it has any, its own `prospects` are all of theirs."""

    def best_at(self, skill: str) -> Prospect | None:
        """Of the character who is likeliest to pass in this skill; None if nobody has it."""
        return _likeliest([each for each in self.prospects if each.skill == skill])

    def best_of(self, character: str) -> Prospect | None:
        """In the skill that he is likeliest to pass, of those that are no secret; None if he has none of them."""
        hidden = self.obstacle.hidden
        return _likeliest([each for each in self.prospects if each.character == character and each.skill not in hidden])


def _likeliest(prospects: Sequence[Prospect]) -> Prospect | None:
    return max(prospects, key=lambda each: each.chance.low, default=None)


def obstacles_of(setup: Setup) -> list[Obstacle]:
    """With `dc_shift` in their DCs. Empty for a challenge that has none."""
    if not (course := setup.checked()).has_obstacles:
        return []
    return [obstacle.shifted(course.dc_shift) for obstacle in course.obstacles]


def approaches(setup: Setup) -> list[Approaches]:
    """For each obstacle, if there are any. The chances come from the rules as they run, but nothing is solved."""
    if not (course := setup.checked()).has_obstacles:
        return []
    scene = _Alone.of(course)
    openings, found = scene.openings(), []
    for number, obstacle in enumerate(obstacles_of(setup), 1):
        parts = []
        for way, part in enumerate(obstacle.parts):
            pairs = [(who, skill) for who in course.everyone for skill in course.skills_at(part, who)]
            prospects = (scene.prospect(openings, number, way, who, skill) for who, skill in pairs)
            parts.append(_approaches(part, tuple(filter(None, prospects))))
        together = tuple(prospect for part in parts for prospect in part.prospects)
        found.append(_approaches(obstacle, together)._replace(ways=tuple(parts) if obstacle.ways else ()))
    return found


def _approaches(obstacle: Obstacle, prospects: tuple[Prospect, ...]) -> Approaches:
    return Approaches(obstacle.name, obstacle.needs, obstacle.group, dict(obstacle.dcs), prospects, obstacle)


class _Alone(Branching):
    """A scene in which the players say no to every offer."""

    __slots__ = ()

    def openings(self) -> Mapping[tuple[int, ...], Fraction]:
        """The variables as the first turn comes, with their chances."""
        waiting: list[tuple[Position | Ending, Fraction]] = [(first_position(self.system), Fraction(1))]
        found: defaultdict[tuple[int, ...], Fraction] = defaultdict(Fraction)
        while waiting:
            position, chance = waiting.pop()
            if isinstance(position, Position) and position.step.step == self.system.take_turn:
                found[position.values] += chance
            elif isinstance(position, Position):
                waiting += [(onward, chance * share) for onward, share in self.ways_with_chances(position)]
        return found or {first_position(self.system).values: Fraction(1)}

    def prospect(
        self, openings: Mapping[tuple[int, ...], Fraction], number: int, way: int, who: int, skill: str
    ) -> Prospect | None:
        """None if a rule forbids him the skill."""
        passing, dcs, is_open = Fraction(0), set(), False
        for values, chance in openings.items():
            attempt = Position(then(self._attempt, number, way, who, skill), values)
            for ending, share in self.ways_with_chances(attempt):
                assert isinstance(ending, Ending)
                details = dict(ending.details)
                passing += chance * share * details.get("passed", ending.name == "win")
                dcs.add(details.get("dc"))
                is_open |= ending.name != "forbidden"
        if not is_open:
            return None
        listed = self.system.obstacles[number - 1].parts[way].dcs[skill] + self.dc_shift
        dc = dcs.pop() if len(dcs) == 1 else None
        character, chance = self.system.party[who], passing / sum(openings.values())
        return Prospect(character.name, skill, character.modifier(skill), dc or listed, Number.of(chance))

    def _attempt(self, _: Scene, number: int, way: int, who: int, skill: str) -> Ending:
        course_of(self).stand_at(self, number, way, self.progress)
        obstacle = course_of(self).part_at_hand(self)
        if not (obstacle.group or self.allows(who, skill)):
            return Ending("forbidden")
        kind = "group" if obstacle.group else "turn"
        check = self.check(who, obstacle.dcs[skill], skill, kind=kind, counted=not obstacle.group, name=obstacle.title)
        return Ending("rolled").noting(passed=would_count_as_pass(self, check), dc=check.dc)

    def may(self, ask: str, **_: Any) -> bool:
        return False


class ObstacleOdds(NamedTuple):
    """The chances to reach an obstacle and to end there without a win, and its expected checks (None if infinite)."""

    name: str
    reached: Number
    lost: Number
    checks: Number | None


class ByObstacle(HouseRule):
    """Tallies what `ObstacleOdds` needs."""

    name = "by obstacle"
    reads = ()
    only_watches = True

    def tallies(self) -> tuple[str, ...]:
        numbers = range(1, len(self.system.obstacles) + 1)
        return tuple(f"{what} at {number}" for number in numbers for what in ("arrived", "lost", "checks"))

    def arrived(self, scene: Scene) -> None:
        scene.tally(f"arrived at {int(scene.obstacle)}")

    def tallied(self, scene: Scene, name: str, amount: int) -> None:
        if name == "checks":
            scene.tally(f"checks at {int(scene.obstacle)}", amount)

    def ending(self, scene: Scene, ending: Ending) -> Ending:
        if ending.name != WIN.name:
            scene.tally(f"lost at {int(scene.obstacle)}")
        return ending


def obstacle_odds(setup: Setup, totals: Mapping[str, Number | None]) -> tuple[ObstacleOdds, ...]:
    """From the totals of a solve that `ByObstacle` watched."""
    found = []
    for number, obstacle in enumerate(obstacles_of(setup), 1):
        arrived, lost, checks = (totals[f"{what} at {number}"] for what in ("arrived", "lost", "checks"))
        assert arrived is not None and lost is not None
        found.append(ObstacleOdds(obstacle.name, arrived if number > 1 else Number.of(1), lost, checks))
    return tuple(found)
