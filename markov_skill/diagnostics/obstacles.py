"""A scene's figures obstacle by obstacle: who is likely to pass each check, and where the party gets to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple, TypeVar

from markov_skill.diagnostics.branching import Branching, Position, first_position
from markov_skill.number import Number
from markov_skill.rules import WIN, Dice, Ending, HouseRule, Scene, Setup, then
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score
from markov_skill.rules.obstacle import Obstacle

T = TypeVar("T")


class Prospect(NamedTuple):
    """One character's check, made by himself as the scene begins: with no help, and with nothing spent or chosen."""

    character: str
    skill: str
    modifier: int
    dc: int
    chance: Number


class Approaches(NamedTuple):
    """The ways past one obstacle. `dcs` include `dc_shift`, and `prospects` holds each character's in each skill."""

    name: str
    needs: int
    group: bool
    dcs: dict[str, int]
    prospects: tuple[Prospect, ...]

    def best_at(self, skill: str) -> Prospect | None:
        """Of the character who is likeliest to pass in this skill; None if nobody has it."""
        return _likeliest([each for each in self.prospects if each.skill == skill])

    def best_of(self, character: str) -> Prospect | None:
        """In the skill that he is likeliest to pass; None if he has none of them."""
        return _likeliest([each for each in self.prospects if each.character == character])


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
        pairs = [(who, skill) for who in course.everyone for skill in course.skills_at(obstacle, who)]
        prospects = tuple(filter(None, (scene.prospect(openings, number, who, skill) for who, skill in pairs)))
        found.append(Approaches(obstacle.name, obstacle.needs, obstacle.group, dict(obstacle.dcs), prospects))
    return found


class _Alone(Branching):
    """A scene in which the players say no to every offer. It knows the chance of each way through a step."""

    __slots__ = ("_chances", "_dice")

    def openings(self) -> Mapping[tuple[int, ...], Fraction]:
        """The variables as the first turn comes, with their chances."""
        waiting: list[tuple[Position | Ending, Fraction]] = [(first_position(self.system), Fraction(1))]
        found: defaultdict[tuple[int, ...], Fraction] = defaultdict(Fraction)
        while waiting:
            position, chance = waiting.pop()
            if isinstance(position, Position) and position.step.step == self.system.take_turn:
                found[position.values] += chance
            elif isinstance(position, Position):
                waiting += [(onward, chance * share) for onward, share in self._weighed_ways(position)]
        return found or {first_position(self.system).values: Fraction(1)}

    def prospect(
        self, openings: Mapping[tuple[int, ...], Fraction], number: int, who: int, skill: str
    ) -> Prospect | None:
        """None if a rule forbids him the skill."""
        passing, dcs, is_open = Fraction(0), set(), False
        for values, chance in openings.items():
            for ending, share in self._weighed_ways(Position(then(self._attempt, number, who, skill), values)):
                assert isinstance(ending, Ending)
                details = dict(ending.details)
                passing += chance * share * details.get("passed", ending.name == "win")
                dcs.add(details.get("dc"))
                is_open |= ending.name != "forbidden"
        if not is_open:
            return None
        listed = self.system.obstacles[number - 1].dcs[skill] + self.dc_shift
        dc = dcs.pop() if len(dcs) == 1 else None
        character, chance = self.system.party[who], passing / sum(openings.values())
        return Prospect(character.name, skill, character.modifier(skill), dc or listed, Number.of(chance))

    def _attempt(self, _: Scene, number: int, who: int, skill: str) -> Ending:
        self.obstacle, obstacle = number, self.system.obstacles[number - 1]
        if not (obstacle.group or self.allows(who, skill)):
            return Ending("forbidden")
        kind = "group" if obstacle.group else "turn"
        check = self.check(who, obstacle.dcs[skill], skill, kind=kind, counted=not obstacle.group, name=obstacle.name)
        check.successes = check.failures = 1
        for hook in self.system.hooks["counting"] if check.counted else ():
            hook(self, check)
        return Ending("rolled").noting(passed=bool(check), dc=check.dc)

    def _weighed_ways(self, position: Position) -> Iterator[tuple[Position | Ending, Fraction]]:
        self._dice: list[Dice] = []
        self._chances: list[Fraction] = []
        for onward in self.ways(position):
            for dice, roll in zip(self._dice, self.rolls, strict=True):
                totals = dice.pmf.totals
                self._chances.append(dice.pmf.chance(totals.index(roll.low), totals.index(roll.high)))
            yield onward, prod(self._chances, start=Fraction(1))
            self._dice, self._chances = [], []

    def roll(self, dice: Dice) -> Any:
        self._dice.append(dice)
        return super().roll(dice)

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> int:
        """Each is drawn as a roll of its own, given the total, so that the chances of the rolls multiply."""
        return Scene.score(self, terms)

    def pick(self, options: Sequence[T]) -> T:
        self._chances.append(Fraction(1, len(options)))
        return super().pick(options)

    def chance(self, chance: Fraction) -> bool:
        happens = super().chance(chance)
        self._chances.append(chance if happens else 1 - chance)
        return happens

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
