"""A course of obstacles: what the manual calls a scene. This is its order of play, and a character's turn in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, cast

from markov_skill.rules.counting import count_and_go_on, count_group, rolled_in_group
from markov_skill.rules.discovery import as_known, discoveries
from markov_skill.rules.flow import LOSS, Next, then
from markov_skill.rules.habits import Attempt, Help, next_to_act
from markov_skill.rules.obstacle import Obstacle, shift_name
from markov_skill.rules.parameters import OneOf
from markov_skill.rules.progress import MOVING_ON, Progress
from markov_skill.rules.scene import Scene
from markov_skill.rules.system import System
from markov_skill.rules.text import title_case
from markov_skill.rules.variables import AnyVariable, Count, Flag

__all__ = ["MOVING_ON", "Course", "Obstacle", "course_of", "shift_name"]

NOT_TWICE = "not twice running"
ONCE_ONLY = ("character", "party")


def course_of(scene: Scene) -> Course:
    """For what only a challenge with obstacles can ask."""
    return cast(Course, scene.system)


class Course(Progress):
    """Obstacles are met in order, and to clear the last one wins. Progress beyond an obstacle's needs is lost."""

    has = ("limit_on_skills",)
    difficulty_dial = "dc_shift"

    order = OneOf(
        "fixed", ("fixed", "free", "anyone"), "each acts once a round, as listed or freely; or anyone, however often"
    )
    skill_limit = OneOf(
        "none",
        ("none", *ONCE_ONLY, NOT_TWICE),
        "each skill may be tried once by each character, once in all, or by nobody twice running",
    )

    def variables(self) -> dict[str, AnyVariable]:
        variables = super().variables()
        if self.order != "fixed":
            variables["acted"] = Flag(each=self.everyone, per_round=True, shown="{who} has acted")
        if self.skill_limit in ONCE_ONLY:
            uses = (self._use(who, skill) for who in self.everyone for skill in self.named_skills())
            variables["used"] = Flag(each=list(dict.fromkeys(uses)), shown="Used up: {who}")
        if self.skill_limit == NOT_TWICE:
            variables["last_skill"] = Count(each=self.everyone, texts=self._remembered, shown="{who} last used {value}")
        return variables

    def lacks(self) -> dict[str, str]:
        return super().lacks() | {"main_dc": "each obstacle has its own DCs"}

    def reading(self) -> list[str]:
        goal, has_group = self.winning_successes, any(obstacle.group for obstacle in self.obstacles)
        lines = {
            "The obstacles are met in order, and spare successes do not carry over.": len(self.obstacles) > 1,
            "Each way past an obstacle has its own progress, and a character may try any that is open.": self.most_ways,
            f"{goal} successes in all win. To pass the last obstacle with fewer loses.": goal,
            "Each character acts once a round, in any order.": self.order == "free",
            "Anyone may act, however often. Each roll is a round of its own.": self.order == "anyone",
            "Each character may try each skill only once.": self.skill_limit == "character",
            "Each skill may be tried only once, by anyone.": self.skill_limit == "party",
            "No character may try the same skill twice running.": self.skill_limit == NOT_TWICE,
            "The party loses if nobody has a skill left for the obstacle.": self._can_be_stuck,
            "In a group check everyone rolls, and it is a success if at least half pass. It ends the round.": has_group,
        }
        return [*(line for line, holds in lines.items() if holds), *super().reading()]

    # What a game settles

    def edge_at(self, scene: Scene, who: int, skill: str, dc: int) -> Any:
        """Typically he takes the skill for which this is highest. The DC is without `dc_shift`."""
        bonus = sum(hook(scene, who, skill) for hook in self.hooks["edge_bonus"])
        return self.party[who].modifier(skill) - dc + bonus

    def take_bonus(self, scene: Scene, who: int) -> int:
        """What the game's own rules add to his check."""
        return 0

    def can_spend_success(self, scene: Scene, who: int) -> bool:
        return any(spend.can_use(scene, who) for spend in self.spends)

    def spends_success_now(self, scene: Scene, who: int) -> bool:
        """Whether he typically would, were it his turn."""
        return any(spend.is_due(scene, who) for spend in self.spends)

    @cached_property
    def help(self) -> Help | None:
        """None if the game has none, or has it switched off."""
        return next((help for hook in self.hooks["help_action"] if (help := hook()).is_allowed), None)

    @cached_property
    def could_aid(self) -> Callable[[int, str], bool]:
        return cache(lambda who, skill: self.help is not None and self.help.could_aid(self, who, skill))

    # The skills that are open

    def skills_at_hand(self, scene: Scene, who: int) -> Sequence[str]:
        parts = [as_known(self, scene, way) for way in self.open_ways(scene)]
        return list(dict.fromkeys(skill for part in parts for skill in self.skills_at(part, who)))

    def attempts(self, scene: Scene, who: int) -> list[Attempt]:
        """His skills for the open ways, used up or not, from the one that he likes best."""
        ways, wanted = self.open_ways(scene), self.ways_wanted(scene)
        parts = {way: as_known(self, scene, way) for way in ways}

        def by_edge(among: Sequence[int], planned: bool) -> list[Attempt]:
            found = [
                Attempt(way, skill, planned, self.edge_at(scene, who, skill, parts[way].dcs[skill]))
                for way in among
                for skill in self.skills_at(parts[way], who)
            ]
            return sorted(found, key=lambda attempt: attempt.edge, reverse=True)

        return by_edge(ways[:wanted], True) + [attempt for way in ways[wanted:] for attempt in by_edge([way], False)]

    def can_try(self, scene: Scene, who: int, attempt: Attempt) -> bool:
        """A rule that forbids skills sees the way in question as the one at hand."""
        if not self.is_unused(scene, who, attempt.skill):
            return False
        if not self.hooks["allows"]:
            return True
        before = self.way_at_hand(scene)
        self.take_way(scene, attempt.way)
        is_allowed = scene.allows(who, attempt.skill)
        self.take_way(scene, before)
        return is_allowed

    def typical_attempt(self, scene: Scene, who: int) -> Attempt | None:
        return next(filter(partial(self.can_try, scene, who), self.attempts(scene, who)), None)

    def favourite(self, scene: Scene, who: int) -> str | None:
        attempt = self.typical_attempt(scene, who)
        return attempt.skill if attempt else None

    def is_open_to(self, scene: Scene, who: int, skill: str) -> bool:
        return any(map(partial(self.can_try, scene, who), self._attempts_with(scene, who, skill)))

    def _attempts_with(self, scene: Scene, who: int, skill: str) -> list[Attempt]:
        """For an action's skill. One that no open way lists may be used for any of them."""
        listed = [attempt for attempt in self.attempts(scene, who) if attempt.skill == skill]
        return listed or [Attempt(way, skill, True, 0) for way in self.open_ways(scene) if self.may_roll(who, skill)]

    # The limit on skills

    def is_unused(self, scene: Scene, who: int, skill: str) -> bool:
        if not self._is_limited(scene, skill):
            return True
        if self.skill_limit == NOT_TWICE:
            return bool(scene.last_skill[who] != self._remembered.index(skill))
        return not scene.used[self._use(who, skill)]

    def _use_up(self, scene: Scene, who: int, skill: str) -> None:
        if self.skill_limit == NOT_TWICE:
            scene.last_skill[who] = self._remembered.index(skill) if self._is_limited(scene, skill) else 0
        elif self._is_limited(scene, skill):
            scene.used[self._use(who, skill)] = True

    def _is_limited(self, scene: Scene, skill: str) -> bool:
        """The limit is on the obstacles' skills. An action with another skill has its own."""
        return self.skill_limit != "none" and skill in self.at_hand(scene).dcs

    def _use(self, who: int, skill: str) -> str | tuple[int, str]:
        return skill if self.skill_limit == "party" else (who, skill)

    @cached_property
    def _remembered(self) -> tuple[str, ...]:
        """What each value of `last_skill` stands for."""
        return ("", *self.named_skills())

    def forget_obstacle(self, scene: Scene, passed: Obstacle) -> None:
        """Also the uses of skills that no later obstacle has, since they would only tell states apart."""
        super().forget_obstacle(scene, passed)
        later = {skill for obstacle in self.obstacles[int(scene.obstacle) - 1 :] for skill in obstacle.dcs}
        for who in self.everyone:
            if self.skill_limit == NOT_TWICE and self._remembered[int(scene.last_skill[who])] not in later:
                scene.last_skill[who] = 0
            for skill in passed.dcs if self.skill_limit in ONCE_ONLY else ():
                if skill not in later:
                    scene.used[self._use(who, skill)] = False

    @cached_property
    def _can_be_stuck(self) -> bool:
        parts = (part for obstacle in self.obstacles for part in obstacle.parts)
        lacking = (not any(self.skills_at(part, who) for who in self.everyone) for part in parts)
        return self.skill_limit != "none" or any(lacking)

    def has_no_skill_left(self, scene: Scene) -> bool:
        """Whether nobody can ever roll again. A skill that a rule forbids may yet be allowed, so that is no matter."""
        if not self._can_be_stuck or self.at_hand(scene).group:
            return False
        return not any(discoveries(self, scene, who) for who in self.everyone) and not any(
            self.is_unused(scene, who, skill) for who in self.everyone for skill in self.skills_at_hand(scene, who)
        )

    def _stop_if_stuck(self, scene: Scene) -> None:
        if self.has_no_skill_left(scene) and not any(self.can_spend_success(scene, who) for who in self.everyone):
            scene.say("Nobody has a skill left for {}.", self.at_hand(scene).name)
            scene.end(LOSS)

    # A turn

    def take_turn(self, scene: Scene, who: int) -> Next:
        return then(self.group_roll, 0, 0, None) if self._is_at_group(scene) else super().take_turn(scene, who)

    def turn(self, scene: Scene, who: int) -> Next:
        if self._is_at_group(scene):  # a rule has cleared the last one since his turn began
            return then(self.group_roll, 0, 0, None)
        settled = next(filter(None, (hook(scene, who) for hook in self.hooks["skill"])), None)
        if settled:
            self._choose_way(scene, self._attempts_with(scene, who, settled), partial(self.can_try, scene, who))
        skill = settled or self._choose_skill(scene, who)
        if skill is None:
            idle = "{} waits for the others." if self.is_through(scene, who) else "{} has no skill to use here."
            scene.say(idle, self.name_of(who))
            self.pass_turn(scene, who)
            return self.next_turn(scene, who)
        return then(self.roll_skill, who, skill)

    def _choose_way(self, scene: Scene, attempts: Sequence[Attempt], can_try: Callable[[Attempt], bool]) -> None:
        if ways := self.at_hand(scene).ways:
            way = scene.choose(
                sorted({attempt.way for attempt in attempts}),
                ask="Which way?",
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
        self._use_up(scene, who, skill)
        bonus = self.take_bonus(scene, who)
        return count_and_go_on(scene, scene.check(who, part.dc_for(skill), skill, bonus=bonus, name=part.title))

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

    def group_roll(self, scene: Scene, who: int, passes: int, first_to_miss: int | None) -> Next:
        """All roll, even once the result is settled. No skill is used up."""
        scene.announce_no_turn()
        obstacle, passed = self.at_hand(scene), False
        if skills := [attempt.skill for attempt in self.attempts(scene, who)]:
            skill = scene.choose(skills, ask=f"Which skill does {self.name_of(who)} use?", label=title_case)
            check = scene.check(who, obstacle.dcs[skill], skill, kind="group", counted=False, name=obstacle.name)
            passed = bool(check)
        rolled_in_group(scene, who, passed)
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
        return count_group(scene, 2 * passes >= len(self.party), first_to_miss, self.at_hand(scene).name)

    # The order of play

    def waiting(self, scene: Scene) -> list[int]:
        """Those who may still act in this round, unless the order is fixed."""
        return [who for who in self.everyone if not scene.acted[who]]

    def turns_left(self, scene: Scene, who: int) -> int:
        """Those after his, in this round."""
        return len(self.party) - 1 - who if self.order == "fixed" else len(set(self.waiting(scene)) - {who})

    def first_turn(self, scene: Scene) -> Next:
        if not any(self.skills_at(self.obstacles[0], who) for who in self.everyone):
            self._stop_if_stuck(scene)
        return then(self.take_turn, 0) if self.order == "fixed" else then(self.next_actor)

    def next_actor(self, scene: Scene) -> Next:
        scene.announce_no_turn()
        who = scene.choose(
            self.everyone,
            ask="Who acts next?",
            typical=lambda: next_to_act(self, scene, self.waiting(scene)),
            allowed=lambda who: not scene.acted[who],
            label=self.name_of,
        )
        return then(self.take_turn, who)

    def after_turn(self, scene: Scene, who: int) -> Next:
        """Who is next is settled in a step apart from the roll, or the ways through the two would multiply."""
        if self.order == "fixed" and not (self._can_be_stuck or self.most_ways):
            return super().after_turn(scene, who)
        return self.pass_on(scene, who) if self.hooks["turn_end"] else then(self.pass_on, who)

    def pass_on(self, scene: Scene, who: int) -> Next:
        if self.order == "free":
            scene.acted[who] = True
        goes_on = who + 1 < len(self.party) if self.order == "fixed" else scene.acted[who] and not all(scene.acted)
        if not goes_on:
            return self.end_turns(scene)
        self.take_first_way(scene)
        self._stop_if_stuck(scene)
        return then(self.take_turn, who + 1) if self.order == "fixed" else self.next_actor(scene)

    def last_turn_over(self, scene: Scene) -> Next:
        return then(self.end_turns)

    def end_turns(self, scene: Scene) -> Next:
        self.take_first_way(scene)
        self._stop_if_stuck(scene)
        return System.after_turn(self, scene, len(self.party) - 1)  # in a free order, it was not that seat's turn
