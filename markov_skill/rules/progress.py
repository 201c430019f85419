"""How far the party has come: the obstacle at hand, the way that it is trying, and what clears them.

`progress` is always that of the way at hand, so that a rule need not know whether an obstacle has several. What the
other ways have earned waits in `progress_on`. Between turns the way at hand is the first open one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from markov_skill.rules.check import Check
from markov_skill.rules.counting import as_one_event, ending_due, settle
from markov_skill.rules.flow import LOSS, WIN
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.party import RANKS
from markov_skill.rules.scene import Over, Scene
from markov_skill.rules.system import System
from markov_skill.rules.variables import AnyVariable, Count, Track

MOVING_ON = "moving on"
"""A variable that a rule may declare, and set while a check is counted, to leave the obstacle behind uncleared."""
CLEARED, LEFT_BEHIND = "{} is cleared.", "The party leaves {} behind."


class Progress(System):
    """The part of a `Course` that knows nothing of turns. A way goes by its place in `Obstacle.parts`, from 0."""

    has_obstacles = True

    @cached_property
    def obstacles(self) -> Sequence[Obstacle]:
        raise NotImplementedError

    @property
    def winning_successes(self) -> int:
        """So many in all win, and to pass the last obstacle short of them loses. With 0, to pass it wins."""
        return 0

    @cached_property
    def most_ways(self) -> int:
        return max(len(obstacle.ways) for obstacle in self.obstacles)

    def variables(self) -> dict[str, AnyVariable]:
        last, variables = len(self.obstacles), super().variables()
        variables.pop("successes", None)
        if self.winning_successes:
            variables = {"successes": Track(self.winning_successes, WIN)} | variables
        variables["obstacle"] = Count(1, 1, last, shown=f"Obstacle {{value}} of {last}" if last > 1 else "")
        variables["progress"] = Count(low=0)
        if self.most_ways:
            variables["way"] = Count(self.obstacles[0].first_way + 1, 1, self.most_ways, told=False, shown="")
            variables["progress_on"] = Count(low=0, each=range(1, self.most_ways + 1), told=False, shown="")
        if any(part.secrets for obstacle in self.obstacles for part in obstacle.parts):
            ways = range(1, max(self.most_ways, 1) + 1)
            variables["discovered"] = Count(low=0, each=ways, shown="Secrets discovered: {value}")
        return variables

    def named_skills(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(skill for obstacle in self.obstacles for skill in obstacle.dcs))

    def dcs(self) -> dict[str, int]:
        parts = (part for obstacle in self.obstacles for part in obstacle.parts)
        return {part.dc_name(skill): dc for part in parts for skill, dc in part.dcs.items()}

    def dc_name(self, scene: Scene, check: Check) -> str:
        part = self.part_at_hand(scene)
        return part.dc_name(check.skill or "") if check.name == part.title else check.name

    # Who can roll what

    def may_roll(self, who: int, skill: str) -> bool:
        """Whether he can ever use this skill."""
        return self.party[who].knows(skill)

    def skills_at(self, obstacle: Obstacle, who: int) -> list[str]:
        if obstacle.only_for not in (None, who):
            return []
        skills = [skill for skill in obstacle.dcs if self.may_roll(who, skill)]
        return [skill for skill in skills if self._has_rank(who, skill, obstacle.least_ranks.get(skill))]

    def _has_rank(self, who: int, skill: str, least: str | None) -> bool:
        """A character who is only a number has every rank."""
        character = self.party[who]
        return least is None or not character.skills or character.rank(skill) >= RANKS[least]

    # Ways

    def way_at_hand(self, scene: Scene) -> int:
        return min(int(scene.way), len(self.at_hand(scene).parts)) - 1 if self.most_ways else 0

    def part_at_hand(self, scene: Scene) -> Obstacle:
        """The way that is being tried, or the obstacle itself if it has none."""
        return self.at_hand(scene).parts[self.way_at_hand(scene)]

    def written_way(self, scene: Scene) -> int:
        """The place of the way at hand among those that were written. Each character's own way was not."""
        return 0 if self.most_ways and self.at_hand(scene).is_for_each else self.way_at_hand(scene)

    def progress_of(self, scene: Scene, way: int) -> int:
        waiting = scene.progress_on[way + 1] if self.most_ways else 0
        progress: int = waiting + scene.progress if way == self.way_at_hand(scene) else waiting
        return progress

    def open_ways(self, scene: Scene) -> list[int]:
        """Those not yet cleared, in the order in which the party typically takes them."""
        obstacle = self.at_hand(scene)
        if not obstacle.ways:
            return [0]
        ways = sorted(range(len(obstacle.ways)), key=lambda way: way != obstacle.first_way)
        return [way for way in ways if self.progress_of(scene, way) < obstacle.ways[way].needs]

    def ways_wanted(self, scene: Scene) -> int:
        """How many more must be cleared."""
        obstacle = self.at_hand(scene)
        return obstacle.ways_needed - (len(obstacle.parts) - len(self.open_ways(scene)))

    def take_way(self, scene: Scene, way: int) -> None:
        """A situation that a game master names may have some `progress_on` the way at hand, too."""
        before = self.way_at_hand(scene)
        if way != before or (self.most_ways and scene.progress_on[way + 1]):
            scene.progress_on[before + 1] += scene.progress
            scene.way, scene.progress = way + 1, scene.progress_on[way + 1]
            scene.progress_on[way + 1] = 0

    def take_first_way(self, scene: Scene) -> None:
        if self.most_ways:
            self.take_way(scene, self.open_ways(scene)[0])

    def needs_left(self, scene: Scene) -> int:
        """The fewest successes that would win."""
        if self.winning_successes:
            return scene.left("successes")
        return self.lacking(scene, None) + sum(obstacle.needs for obstacle in self.obstacles[int(scene.obstacle) :])

    def lacking(self, scene: Scene, way: int | None) -> int:
        """The fewest successes that would clear that way, or with None the obstacle at hand."""
        parts, ways = self.at_hand(scene).parts, self.open_ways(scene) if way is None else [way]
        missing = sorted(parts[way].needs - int(self.progress_of(scene, way)) for way in ways)
        return sum(missing[: self.ways_wanted(scene)])

    # Step 4 of a counted check

    def pass_obstacles(self, scene: Scene) -> None:
        """Progress that is given as one obstacle is cleared may clear the next in turn."""
        is_leaving = scene.has_changed(MOVING_ON) and bool(scene.get(MOVING_ON))
        if is_leaving:
            scene.put(MOVING_ON, 0)
        while self._has_enough(scene):
            if self.at_hand(scene).ways:
                self._clear(scene, self.part_at_hand(scene), "way_cleared")
                if self.ways_wanted(scene) > 0:
                    self.take_first_way(scene)
                    break
            is_leaving = False
            self._go_to_next(scene, head_start=self._clear(scene, self.at_hand(scene), "cleared"))
        if is_leaving:
            if ending := ending_due(scene):
                scene.end(ending)
            scene.say(LEFT_BEHIND, self.at_hand(scene).name)
            self._go_to_next(scene, head_start=0)

    def clear_at_once(self, scene: Scene, way: int | None) -> None:
        """That way, or with None the whole obstacle, whose ways then stay as they were.

        Toward a goal it earns the successes that it lacked, which could not be earned any more.
        """
        if self.winning_successes:
            scene.successes += min(self.lacking(scene, way), scene.left("successes"))
        if way is None and self.at_hand(scene).ways:
            earned = int(scene.progress)
            with as_one_event(scene):
                head_start = self._clear(scene, self.at_hand(scene), "cleared")
                scene.progress = earned
                self._go_to_next(scene, head_start)
        else:
            self.take_way(scene, way or 0)
            scene.progress = self.part_at_hand(scene).needs
        settle(scene)

    def has_passed_obstacles(self, scene: Scene) -> bool:
        if self.winning_successes or not (self._has_enough(scene) and scene.obstacle == len(self.obstacles)):
            return False
        return not self.at_hand(scene).ways or self.ways_wanted(scene) <= 0

    def _has_enough(self, scene: Scene) -> bool:
        return scene.has_changed("progress") and scene.progress >= self.part_at_hand(scene).needs

    def _clear(self, scene: Scene, cleared: Obstacle, event: str) -> int:
        """Runs the rules for a cleared way or obstacle, and returns the progress that they give."""
        scene.say(CLEARED if cleared.only_for is None else "{} is through.", cleared.name)
        earned = scene.progress
        try:
            for hook in self.hooks[event]:
                hook(scene)
        except Over:
            scene.progress = 0  # or the last obstacle's win would overrule this ending
            raise
        given = max(0, int(scene.progress) - int(earned)) if self.hooks[event] else 0
        scene.progress = self.part_at_hand(scene).needs
        return given

    def _go_to_next(self, scene: Scene, head_start: int) -> None:
        """The endings see the party at the next obstacle. If one of them holds, it never gets there."""
        number, way, progress = int(scene.obstacle), self.way_at_hand(scene), scene.progress
        if number == len(self.obstacles):
            scene.end((ending_due(scene) or LOSS) if self.winning_successes else WIN)
        self.stand_at(scene, number + 1, self.obstacles[number].first_way, head_start)
        if ending := ending_due(scene):
            self.stand_at(scene, number, way, progress)
            scene.end(ending)
        self.forget_obstacle(scene, self.obstacles[number - 1])
        for hook in self.hooks["arrived"]:
            hook(scene)

    def stand_at(self, scene: Scene, number: int, way: int, progress: int) -> None:
        scene.obstacle, scene.progress = number, progress
        if self.most_ways:
            scene.way = way + 1

    def forget_obstacle(self, scene: Scene, passed: Obstacle) -> None:
        """Clears what was kept about the one that the party has just left."""
        for number in range(1, len(passed.ways) + 1):
            scene.progress_on[number] = 0
        for number, part in enumerate(passed.parts, 1):
            if part.secrets:
                scene.discovered[number] = 0
