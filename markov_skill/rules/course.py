"""A course of obstacles: what the manual calls a scene. This is its order of play, and a character's turn in it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import cast

from markov_skill.rules.counting import count_and_go_on, count_group, rolled_in_group
from markov_skill.rules.discovery import as_known
from markov_skill.rules.flow import LOSS, Next, then
from markov_skill.rules.habits import next_to_act
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.order import WHO_ACTS
from markov_skill.rules.players import NOT_TWICE, Players, WaySkill
from markov_skill.rules.progress import MOVING_ON
from markov_skill.rules.scene import Scene
from markov_skill.rules.system import System
from markov_skill.rules.text import title_case

__all__ = ["MOVING_ON", "Course", "Obstacle", "course_of"]
WHICH_WAY = "Which way?"


def course_of(scene: Scene) -> Course:
    """For what only a challenge with obstacles can ask."""
    return cast(Course, scene.system)


class Course(Players):
    """Obstacles are met in order, and to clear the last one wins. Progress beyond an obstacle's needs is lost."""

    has = ("limit_on_skills",)
    difficulty_dial = "dc_shift"

    def lacks(self) -> dict[str, str]:
        return super().lacks() | {"main_dc": "each obstacle has its own DCs"}

    def reading(self) -> list[str]:
        goal, has_group = self.winning_successes, any(obstacle.group for obstacle in self.obstacles)
        has_ways = any(obstacle.ways and not obstacle.is_for_each for obstacle in self.obstacles)
        lines = {
            "The obstacles are met in order, and spare successes do not carry over.": len(self.obstacles) > 1,
            "Each way past an obstacle has its own progress, and a character may try any that is open.": has_ways,
            f"{goal} successes in all win. To pass the last obstacle with fewer loses.": goal,
            "Each character acts once a round, in the order listed.": self.order == "fixed" and len(self.party) > 1,
            "Each character acts once a round, in any order.": self.order == "free",
            "Anyone may act, however often. Each roll is a round of its own.": self.order == "anyone",
            "Each character may try each skill only once.": self.skill_limit == "character",
            "Each skill may be tried only once, by anyone.": self.skill_limit == "party",
            "No character may try the same skill twice running.": self.skill_limit == NOT_TWICE,
            "The party loses if nobody has a skill left for the obstacle.": self.can_be_stuck,
            "In a group check everyone rolls, and it is a success if at least half pass. It ends the round.": has_group,
        }
        return [*(line for line, holds in lines.items() if holds), *super().reading()]

    # A turn

    def take_turn(self, scene: Scene, who: int) -> Next:
        return self._group_check(scene) if self._is_at_group(scene) else super().take_turn(scene, who)

    def turn(self, scene: Scene, who: int) -> Next:
        if self._is_at_group(scene):  # a rule has cleared the last one since his turn began
            return self._group_check(scene)
        settled = next(filter(None, (hook(scene, who) for hook in self.hooks["skill"])), None)
        if settled:
            self._choose_way(scene, self.attempts_with(scene, who, settled), partial(self.can_try, scene, who))
        skill = settled or self._choose_skill(scene, who)
        if skill is None:
            idle = "{} waits for the others." if self.is_through(scene, who) else "{} has no skill to use here."
            scene.say(idle, self.name_of(who))
            self.pass_turn(scene, who)
            return self.next_turn(scene, who)
        return then(self.roll_skill, who, skill)

    def _choose_way(self, scene: Scene, attempts: Sequence[WaySkill], can_try: Callable[[WaySkill], bool]) -> None:
        if self.at_hand(scene).is_for_each:
            self.take_way(scene, attempts[0].way)
        elif ways := self.at_hand(scene).ways:
            way = scene.choose(
                sorted({attempt.way for attempt in attempts}),
                ask=WHICH_WAY,
                typical=lambda: next(filter(can_try, attempts)).way,
                allowed=lambda way: any(attempt.way == way and can_try(attempt) for attempt in attempts),
                label=lambda way: ways[way].name,
            )
            self.take_way(scene, way)

    def _choose_skill(self, scene: Scene, who: int) -> str | None:
        attempts, can_try = self.attempts(scene, who), partial(self.can_try, scene, who)
        if not any(map(can_try, attempts)):
            return None
        self._choose_way(scene, attempts, can_try)
        way = self.way_at_hand(scene)
        by_skill = {attempt.skill: attempt for attempt in attempts if attempt.way == way}
        return scene.choose(
            list(by_skill), ask="Which skill?", allowed=lambda skill: can_try(by_skill[skill]), label=title_case
        )

    def roll_skill(self, scene: Scene, who: int, skill: str) -> Next:
        part = as_known(self, scene, self.way_at_hand(scene))
        self.use_up(scene, who, skill)
        bonus = self.take_bonus(scene, who)
        return count_and_go_on(scene, scene.check(who, part.dc_for(skill), skill, bonus=bonus, name=part.title))

    def take_bonus(self, scene: Scene, who: int) -> int:
        """What the game's own rules add to his check."""
        return 0

    def pass_turn(self, scene: Scene, who: int) -> None:
        """He has nothing that he can do."""
        self.stand_aside(scene, who)
        for hook in () if self.is_through(scene, who) else self.hooks["turn_passed"]:
            hook(scene, who)

    def is_through(self, scene: Scene, who: int) -> bool:
        """Whether he has passed an obstacle that each must pass, and waits for the others."""
        return bool(self.most_ways) and self.at_hand(scene).is_for_each and who not in self.open_ways(scene)

    def stand_aside(self, scene: Scene, who: int) -> None:
        """His turn went on Help, or on nothing. Where anyone may act, that leaves the round to another."""
        if self.order == "anyone":
            scene.acted[who] = True

    # A group check

    def _is_at_group(self, scene: Scene) -> bool:
        return any(obstacle.group for obstacle in self.obstacles) and self.at_hand(scene).group

    def _group_check(self, scene: Scene) -> Next:
        return then(self.group_roll, scene.order_of_turns()[0], 0, None)

    def group_roll(self, scene: Scene, who: int, passes: int, first_to_miss: int | None) -> Next:
        """All roll, even once the result is settled. No skill is used up."""
        scene.announce_no_turn()
        obstacle, passed = self.at_hand(scene), False
        if skills := [attempt.skill for attempt in self.attempts(scene, who)]:
            skill = scene.choose(skills, ask=f"Which skill does {self.name_of(who)} use?", label=title_case)
            check = scene.check(who, obstacle.dc_for(skill), skill, kind="group", counted=False, name=obstacle.name)
            passed = bool(check)
        rolled_in_group(scene, who, passed)
        if passed:
            passes += 1
        elif first_to_miss is None:
            first_to_miss = who
        if waiting := scene.those_after(who):
            return then(self.group_roll, waiting[0], passes, first_to_miss)
        return then(self.group_result, passes, first_to_miss)

    def group_result(self, scene: Scene, passes: int, first_to_miss: int | None) -> Next:
        scene.announce_no_turn()
        scene.say("{} of {} pass the group check.", passes, len(self.party))
        return count_group(scene, 2 * passes >= len(self.party), first_to_miss, self.at_hand(scene).name)

    # The order of play

    def has_free_order(self) -> bool:
        return self.order != "fixed"

    def first_turn(self, scene: Scene) -> Next:
        if not any(self.skills_at(self.obstacles[0], who) for who in self.everyone):
            self._stop_if_stuck(scene)
        return then(self.take_turn, 0) if self.order == "fixed" else then(self.next_actor)

    def next_actor(self, scene: Scene) -> Next:
        scene.announce_no_turn()
        who = scene.choose(
            self.everyone,
            ask=WHO_ACTS,
            typical=lambda: next_to_act(self, scene, self.waiting(scene)),
            allowed=lambda who: not scene.acted[who],
            label=self.name_of,
        )
        return then(self.take_turn, who)

    def after_turn(self, scene: Scene, who: int) -> Next:
        """Who is next is settled in a step apart from the roll, or the ways through the two would multiply."""
        if self.order == "fixed" and not (self.can_be_stuck or self.most_ways):
            return super().after_turn(scene, who)
        return self.pass_on(scene, who) if self.hooks["turn_end"] else then(self.pass_on, who)

    def pass_on(self, scene: Scene, who: int) -> Next:
        if self.order == "free":
            scene.acted[who] = True
        goes_on = scene.those_after(who) if self.order == "fixed" else scene.acted[who] and not all(scene.acted)
        if not goes_on:
            return self.end_turns(scene)
        self.take_first_way(scene)
        self._stop_if_stuck(scene)
        return then(self.take_turn, scene.those_after(who)[0]) if self.order == "fixed" else then(self.next_actor)

    def last_turn_over(self, scene: Scene) -> Next:
        return then(self.end_turns)

    def end_turns(self, scene: Scene) -> Next:
        self.take_first_way(scene)
        self._stop_if_stuck(scene)
        return System.after_turn(self, scene, scene.order_of_turns()[-1])  # in a free order, it was not his turn

    def cleared_by_ruling(self, scene: Scene, way: int | None, step: Callable[..., Next], *arguments: Hashable) -> Next:
        """A step that is nobody's turn. It clears the obstacle or one of its ways, and play goes on with `step`."""
        scene.announce_no_turn()
        self.clear_at_once(scene, way)
        self.take_first_way(scene)
        self._stop_if_stuck(scene)
        return then(step, *arguments)

    def _stop_if_stuck(self, scene: Scene) -> None:
        if self.has_no_skill_left(scene) and not any(self.can_spend_success(scene, who) for who in self.everyone):
            scene.say("Nobody has a skill left for {}.", self.at_hand(scene).name)
            scene.end(LOSS)
