"""A course of obstacles: a scene in which the party meets one after another, each with its own skills and DCs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from markov_skill.rules.check import Check
from markov_skill.rules.counting import count_group, ending_due
from markov_skill.rules.flow import LOSS, WIN, Next, then
from markov_skill.rules.obstacle import Obstacle, shift_name
from markov_skill.rules.parameters import OneOf
from markov_skill.rules.scene import Over, Scene
from markov_skill.rules.system import System
from markov_skill.rules.text import title_case
from markov_skill.rules.variables import AnyVariable, Count, Flag

__all__ = ["MOVING_ON", "Course", "Obstacle", "shift_name"]

MOVING_ON = "moving on"
"""A variable that a rule may declare, and set while a check is counted, to leave the obstacle behind uncleared."""


class Course(System):
    """Obstacles are met in order, and to clear the last one wins. Progress beyond an obstacle's needs is lost."""

    has_obstacles = True
    has = ("limit_on_skills",)
    difficulty_dial = "dc_shift"

    order = OneOf("fixed", ("fixed", "free"), "each acts once a round: as listed, or in an order chosen turn by turn")
    skill_limit = OneOf(
        "none", ("none", "character", "party"), "each skill may be tried once by each character, or once in all"
    )

    @cached_property
    def obstacles(self) -> Sequence[Obstacle]:
        raise NotImplementedError

    def preference(self, scene: Scene, who: int, skill: str) -> Any:
        """Typically a character takes the skill for which this is highest."""
        return self.party[who].modifier(skill) - self.at_hand(scene).dcs[skill]

    def variables(self) -> dict[str, AnyVariable]:
        last = len(self.obstacles)
        variables = super().variables() | {
            "obstacle": Count(1, 1, last, shown=f"Obstacle {{value}} of {last}" if last > 1 else ""),
            "progress": Count(low=0),
        }
        if self.order == "free":
            variables["acted"] = Flag(each=self.everyone, per_round=True, shown="{who} has acted")
        if self.skill_limit != "none":
            uses = (self._use(who, skill) for who in self.everyone for skill in self.named_skills())
            variables["used"] = Flag(each=list(dict.fromkeys(uses)), shown="Used up: {who}")
        return variables

    def named_skills(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(skill for obstacle in self.obstacles for skill in obstacle.dcs))

    def dcs(self) -> dict[str, int]:
        return {obstacle.dc_name(skill): dc for obstacle in self.obstacles for skill, dc in obstacle.dcs.items()}

    def dc_name(self, scene: Scene, check: Check) -> str:
        obstacle = self.at_hand(scene)
        return obstacle.dc_name(check.skill or "") if check.name == obstacle.name else check.name

    def lacks(self) -> dict[str, str]:
        return super().lacks() | {"main_dc": "each obstacle has its own DCs"}

    def reading(self) -> list[str]:
        lines = {
            "The obstacles are met in order, and spare successes do not carry over.": len(self.obstacles) > 1,
            "Each character acts once a round, in any order.": self.order == "free",
            "Each character may try each skill only once.": self.skill_limit == "character",
            "Each skill may be tried only once, by anyone.": self.skill_limit == "party",
            "The party loses if nobody has a skill left for the obstacle.": self.skill_limit != "none",
            "In a group check everyone rolls, and it is a success if at least half pass. It ends the round.": any(
                obstacle.group for obstacle in self.obstacles
            ),
        }
        return [*(line for line, holds in lines.items() if holds), *super().reading()]

    # The obstacle at hand

    def pass_obstacles(self, scene: Scene) -> None:
        """Progress that is given as one obstacle is cleared may clear the next in turn."""
        if scene.has_changed(MOVING_ON) and scene.get(MOVING_ON):
            scene.put(MOVING_ON, 0)
            if not self._has_enough(scene):
                if ending := ending_due(scene):
                    scene.end(ending)
                scene.say("The party leaves {} behind.", self.at_hand(scene).name)
                self._go_to_next(scene, head_start=0)
        while self._has_enough(scene):
            self._go_to_next(scene, head_start=self._clear(scene))

    def _clear(self, scene: Scene) -> int:
        """Runs the rules for a cleared obstacle, and returns the progress that they give."""
        scene.say("{} is cleared.", self.at_hand(scene).name)
        earned = scene.progress
        try:
            for hook in self.hooks["cleared"]:
                hook(scene)
        except Over:
            scene.progress = 0  # or the last obstacle's win would overrule this ending
            raise
        given = max(0, int(scene.progress) - int(earned)) if self.hooks["cleared"] else 0
        scene.progress = self.at_hand(scene).needs
        return given

    def has_passed_obstacles(self, scene: Scene) -> bool:
        return self._has_enough(scene) and scene.obstacle == len(self.obstacles)

    def _has_enough(self, scene: Scene) -> bool:
        return scene.has_changed("progress") and scene.progress >= self.at_hand(scene).needs

    def _go_to_next(self, scene: Scene, head_start: int) -> None:
        """The endings see the party at the next obstacle. If one of them holds, it never gets there."""
        number, progress = int(scene.obstacle), scene.progress
        if number == len(self.obstacles):
            scene.end(WIN)
        scene.obstacle, scene.progress = number + 1, head_start
        if ending := ending_due(scene):
            scene.obstacle, scene.progress = number, progress
            scene.end(ending)
        if self.skill_limit != "none":
            self._forget_uses(scene, self.obstacles[number - 1])
        for hook in self.hooks["arrived"]:
            hook(scene)

    def _forget_uses(self, scene: Scene, cleared: Obstacle) -> None:
        """Of the skills that no later obstacle has, since they would only tell states apart."""
        later = {skill for obstacle in self.obstacles[int(scene.obstacle) - 1 :] for skill in obstacle.dcs}
        for skill in cleared.dcs:
            for who in self.everyone if skill not in later else ():
                scene.used[self._use(who, skill)] = False

    def skills_at_hand(self, scene: Scene, who: int) -> Sequence[str]:
        return self.skills_at(self.at_hand(scene), who)

    def by_habit(self, scene: Scene, who: int) -> Sequence[str]:
        """His skills at the obstacle at hand, open or not, from the one that he likes best."""
        return sorted(self.skills_at_hand(scene, who), key=partial(self.preference, scene, who), reverse=True)

    def _use(self, who: int, skill: str) -> str | tuple[int, str]:
        return skill if self.skill_limit == "party" else (who, skill)

    def is_unused(self, scene: Scene, who: int, skill: str) -> bool:
        return not (self._is_limited(scene, skill) and scene.used[self._use(who, skill)])

    def _is_limited(self, scene: Scene, skill: str) -> bool:
        """The limit is on the obstacles' skills. An action with another skill has its own."""
        return self.skill_limit != "none" and skill in self.at_hand(scene).dcs

    def is_open_to(self, scene: Scene, who: int, skill: str) -> bool:
        return self.is_unused(scene, who, skill) and scene.allows(who, skill)

    def favourite(self, scene: Scene, who: int) -> str | None:
        return next((skill for skill in self.by_habit(scene, who) if self.is_open_to(scene, who, skill)), None)

    def skill_against(self, scene: Scene, who: int) -> str | None:
        """His choice among the skills that are open to him."""
        skills, is_open = self.by_habit(scene, who), partial(self.is_open_to, scene, who)
        if not any(map(is_open, skills)):
            return None
        return scene.choose(skills, ask="Which skill?", allowed=is_open, label=title_case)

    # A turn

    def take_turn(self, scene: Scene, who: int) -> Next:
        if any(obstacle.group for obstacle in self.obstacles) and self.at_hand(scene).group:
            return then(self.group_roll, 0, 0, None)
        return super().take_turn(scene, who)

    def turn(self, scene: Scene, who: int) -> Next:
        settled = next(filter(None, (hook(scene, who) for hook in self.hooks["skill"])), None)
        skill = settled or self.skill_against(scene, who)
        if skill is None:
            scene.say("{} has no skill to use here.", self.name_of(who))
            return self.next_turn(scene, who)
        return then(self.roll_skill, who, skill)

    def roll_skill(self, scene: Scene, who: int, skill: str) -> Next:
        obstacle = self.at_hand(scene)
        if self._is_limited(scene, skill):
            scene.used[self._use(who, skill)] = True
        bonus = self.take_bonus(scene, who)
        scene.count(scene.check(who, obstacle.dc_for(skill), skill, bonus=bonus, name=obstacle.name))
        return self.next_turn(scene, who)

    def take_bonus(self, scene: Scene, who: int) -> int:
        """What the game's own rules add to his check."""
        return 0

    def group_roll(self, scene: Scene, who: int, passes: int, first_to_miss: int | None) -> Next:
        """All roll, even once the result is settled. No skill is used up."""
        scene.announce_no_turn()
        obstacle, passed = self.at_hand(scene), False
        if skills := self.by_habit(scene, who):
            skill = scene.choose(skills, ask=f"Which skill does {self.name_of(who)} use?", label=title_case)
            check = scene.check(who, obstacle.dcs[skill], skill, kind="group", counted=False, name=obstacle.name)
            passed = bool(check)
        if passed:
            passes += 1
        elif first_to_miss is None:
            first_to_miss = who
        if who + 1 < len(self.party):
            return then(self.group_roll, who + 1, passes, first_to_miss)
        return then(self.group_result, passes, first_to_miss)

    def group_result(self, scene: Scene, passes: int, first_to_miss: int | None) -> Next:
        scene.announce_no_turn()
        scene.say("{} of {} pass the group check.", passes, len(self.party))
        count_group(scene, 2 * passes >= len(self.party), first_to_miss, self.at_hand(scene).name)
        return self.last_turn_over(scene)

    # The order of play

    def first_turn(self, scene: Scene) -> Next:
        return then(self.next_actor) if self.order == "free" else then(self.take_turn, 0)

    def next_actor(self, scene: Scene) -> Next:
        scene.announce_no_turn()
        who = scene.choose(
            self.everyone, ask="Who acts next?", allowed=lambda who: not scene.acted[who], label=self.name_of
        )
        return then(self.take_turn, who)

    def after_turn(self, scene: Scene, who: int) -> Next:
        """Who is next is settled in a step apart from the roll, or the ways through the two would multiply."""
        if self.skill_limit == "none" and self.order == "fixed":
            return super().after_turn(scene, who)
        return self.pass_on(scene, who) if self.hooks["turn_end"] else then(self.pass_on, who)

    def pass_on(self, scene: Scene, who: int) -> Next:
        if self.order == "fixed" and who + 1 < len(self.party):
            self._stop_if_stuck(scene)
            return then(self.take_turn, who + 1)
        if self.order == "free":
            scene.acted[who] = True
            if not all(scene.acted):
                self._stop_if_stuck(scene)
                return self.next_actor(scene)
        return self.end_turns(scene)

    def last_turn_over(self, scene: Scene) -> Next:
        return then(self.end_turns)

    def end_turns(self, scene: Scene) -> Next:
        self._stop_if_stuck(scene)
        return super().after_turn(scene, len(self.party) - 1)

    def _stop_if_stuck(self, scene: Scene) -> None:
        if self.skill_limit == "none" or (obstacle := self.at_hand(scene)).group:
            return
        if not any(
            self.is_unused(scene, who, skill) for who in self.everyone for skill in self.skills_at(obstacle, who)
        ):
            scene.say("Nobody has a skill left for {}.", obstacle.name)
            scene.end(LOSS)
