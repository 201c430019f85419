"""What each character can do at the obstacle at hand: his open skills and his edge in each, Help, and his turn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import groupby
from typing import Any, NamedTuple

from markov_skill.rules.discovery import as_known, discoveries
from markov_skill.rules.help import Help
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.parameters import OneOf
from markov_skill.rules.progress import Progress
from markov_skill.rules.scene import Scene
from markov_skill.rules.variables import AnyVariable, Count, Flag

NOT_TWICE = "not twice running"
ONCE_ONLY = ("character", "party")


class WaySkill(NamedTuple):
    """A skill that one character has for one way. The party has `planned` on the ways that it works on first."""

    way: int
    skill: str
    planned: bool
    edge: Any


class Players(Progress):
    """The part of a `Course` that says what is allowed. What they typically do with it is in `habits`."""

    order = OneOf(
        "fixed",
        ("fixed", "free", "anyone"),
        "fixed is the listed order; free lets them choose who goes next; anyone also lets a character go again",
    )
    skill_limit = OneOf(
        "none",
        ("none", *ONCE_ONLY, NOT_TWICE),
        "how often a skill may be tried: once a character, once for the party, or not twice running",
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

    # What a game settles

    def edge_at(self, scene: Scene, who: int, skill: str, dc: int) -> Any:
        """Typically he takes the skill for which this is highest. The DC is without `dc_shift`."""
        bonus = sum(hook(scene, who, skill) for hook in self.hooks["edge_bonus"])
        return self.party[who].modifier(skill) - dc + bonus

    @property
    def shares_out_ways(self) -> bool:
        """Whether each typically takes the way at which he stands out, rather than the one that is easiest for him."""
        return False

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
        return cache(lambda who, skill: self.help is not None and self.help.could_aid(Scene(self, ()), who, skill))

    # The skills that are open

    def skills_at_hand(self, scene: Scene, who: int) -> Sequence[str]:
        parts = [as_known(self, scene, way) for way in self.open_ways(scene)]
        return list(dict.fromkeys(skill for part in parts for skill in self.skills_at(part, who)))

    def unranked_attempts(self, scene: Scene, who: int) -> list[WaySkill]:
        """His skills for the open ways, used up or not. Their edges are left at 0, since those may read much."""
        ways, wanted = self.open_ways(scene), self.ways_wanted(scene)
        parts = {way: as_known(self, scene, way) for way in ways}
        if ruled := scene.ruled_skill(who):
            return [WaySkill(way, ruled, True, 0) for way in ways if parts[way].only_for in (None, who)]
        return [
            WaySkill(way, skill, way in ways[:wanted], 0) for way in ways for skill in self.skills_at(parts[way], who)
        ]

    def attempts(self, scene: Scene, who: int) -> list[WaySkill]:
        """The same, from the one that he likes best: the planned ways together, and then each other way in turn."""
        unranked = self.unranked_attempts(scene, who)
        if scene.ruled_skill(who):
            return unranked
        ranked: list[WaySkill] = []
        for _, group in groupby(unranked, key=lambda attempt: None if attempt.planned else attempt.way):
            with_edges = [
                WaySkill(way, skill, planned, self.edge_at(scene, who, skill, as_known(self, scene, way).dcs[skill]))
                for way, skill, planned, _ in group
            ]
            ranked += sorted(with_edges, key=partial(self._liking, scene), reverse=True)
        return ranked

    def _liking(self, scene: Scene, attempt: WaySkill) -> Any:
        """His edge; or where ways are shared out, how few others can take the way, and his lead over the party there.

        By edge alone all would take the easiest way, and leave idle one who has no other. Raising its DC would help.
        """
        if not (self.shares_out_ways and attempt.planned):
            return attempt.edge
        part = as_known(self, scene, attempt.way)
        edges = [
            max(self.edge_at(scene, who, skill, part.dcs[skill]) for skill in skills)
            for who in self.everyone
            if (skills := self.skills_at(part, who))
        ]
        return -len(edges), len(edges) * attempt.edge - sum(edges)

    def can_try(self, scene: Scene, who: int, attempt: WaySkill) -> bool:
        """A rule that forbids skills sees the way in question as the one at hand."""
        if scene.ruled_skill(who):
            return True
        if not self.is_unused(scene, who, attempt.skill):
            return False
        if not self.hooks["allows"]:
            return True
        before = self.way_at_hand(scene)
        self.take_way(scene, attempt.way)
        is_allowed = scene.allows(who, attempt.skill)
        self.take_way(scene, before)
        return is_allowed

    def typical_attempt(self, scene: Scene, who: int) -> WaySkill | None:
        return next(filter(partial(self.can_try, scene, who), self.attempts(scene, who)), None)

    def favourite(self, scene: Scene, who: int) -> str | None:
        attempt = self.typical_attempt(scene, who)
        return attempt.skill if attempt else None

    def is_open_to(self, scene: Scene, who: int, skill: str) -> bool:
        return any(map(partial(self.can_try, scene, who), self.attempts_with(scene, who, skill)))

    def attempts_with(self, scene: Scene, who: int, skill: str) -> list[WaySkill]:
        """For an action's skill. One that no open way lists may be used for any of them."""
        listed = [attempt for attempt in self.attempts(scene, who) if attempt.skill == skill]
        return listed or [WaySkill(way, skill, True, 0) for way in self.open_ways(scene) if self.may_roll(who, skill)]

    # The limit on skills

    def is_unused(self, scene: Scene, who: int, skill: str) -> bool:
        if not self._is_limited(scene, skill):
            return True
        if self.skill_limit == NOT_TWICE:
            return bool(scene.last_skill[who] != self._remembered.index(skill))
        return not scene.used[self._use(who, skill)]

    def use_up(self, scene: Scene, who: int, skill: str) -> None:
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
    def can_be_stuck(self) -> bool:
        parts = (part for obstacle in self.obstacles for part in obstacle.parts)
        lacking = (not any(self.skills_at(part, who) for who in self.everyone) for part in parts)
        return self.skill_limit != "none" or any(lacking)

    def has_no_skill_left(self, scene: Scene) -> bool:
        """Whether nobody can ever roll again. A skill that a rule forbids may yet be allowed, so that is no matter."""
        if not self.can_be_stuck or self.at_hand(scene).group:
            return False
        return not any(discoveries(self, scene, who) for who in self.everyone) and not any(
            self.is_unused(scene, who, skill) for who in self.everyone for skill in self.skills_at_hand(scene, who)
        )

    # Whose turn it can be

    def waiting(self, scene: Scene) -> list[int]:
        """Those who may still act in this round, unless the order is fixed."""
        return [who for who in self.everyone if not scene.acted[who]]

    def turns_left(self, scene: Scene, who: int) -> int:
        """Those after his, in this round."""
        return len(scene.those_after(who) if self.order == "fixed" else set(self.waiting(scene)) - {who})
