"""Stalker0's system, version 1.8, and its example, the Negotiation."""

from collections.abc import Hashable
from functools import cached_property
from itertools import product

from markov_skill.errors import InputError
from markov_skill.rules import (
    LOSS,
    WIN,
    AnyVariable,
    Check,
    Count,
    Flag,
    Kept,
    Names,
    Next,
    Scene,
    Switch,
    System,
    Track,
    Whole,
    then,
)  # fmt: skip
from markov_skill.rules.text import plain, race_text
from markov_skill.systems.deeds import best_modifier, choose_ally
from markov_skill.systems.parties import LEVEL_4

# fmt: off
EASY = (14, 15, 15, 16, 16, 17, 17, 19, 19, 20, 20, 20, 20, 22, 22,
        23, 23, 24, 24, 25, 25, 26, 26, 27, 27, 28, 28, 30, 30, 31)
MEDIUM = (18, 19, 19, 20, 20, 21, 21, 23, 23, 24, 24, 25, 25, 27, 27,
          28, 28, 29, 29, 30, 31, 32, 32, 33, 33, 34, 34, 36, 36, 37)
HARD = (23, 24, 24, 25, 25, 26, 26, 28, 28, 29, 30, 31, 31, 33, 33,
        34, 34, 35, 35, 36, 38, 39, 39, 40, 40, 41, 41, 43, 43, 44)
# fmt: on
LIMITS = {1: (3, 3), 2: (5, 4), 3: (7, 5), 4: (9, 6), 5: (11, 7)}
CHECK_NAMES = {"turn": "", "aid": "Guiding Light", "recovery": "Bold Recovery"}


class NamesInOrder(Names):
    """Names that are matched with another list, so that one may come twice."""

    def read(self, given: object) -> tuple[str, ...]:
        names = given if isinstance(given, list | tuple) else str(given).split(",")
        return tuple(name for name in map(plain, names) if name)


class Stalker0(System):
    """Successes before failures at a medium DC, with three ways to help a party that is losing.

    One character a round may be the Guiding Light, who gives +2 to another and earns a reroll. Each may spend one
    Heroic Surge. In the Time of Trials, one failure from the end, each may try one Bold Recovery of another's miss.
    Typically the weakest guides, rerolls are spent at once, and surges are saved for the Time of Trials.
    """

    name = "stalker0"
    title = "Stalker0's skill challenges, version 1.8"
    author = "Stalker0"
    size_dial = "complexity"

    level = Whole(1, 1, 30, "sets the easy, medium and hard DCs")
    complexity = Whole(2, 1, 5, "sets the successes and failures")
    successes = Whole(lambda system: LIMITS[system.complexity][0], 1, 1000, "successes needed to win")
    failures = Whole(lambda system: LIMITS[system.complexity][1], 1, 1000, "failures that lose")
    guiding_light = Switch(True, "one character a round may help instead of rolling for a success")
    heroic_surge = Switch(True, "each character may once add a bonus to a check")
    bold_recovery = Switch(True, "in the Time of Trials each character may once try to save another's miss")
    recovery_counts = Switch(True, "a recovered miss is a success; if false, the failure is only negated")
    surge_bonus = Whole(2, 0, 20, "what a Heroic Surge adds; one more in the Time of Trials")
    bold = Names((), "Bold (or Daring) skills: +1 more with a surge, +2 in a Bold Recovery")
    helpful = Names((), "Helpful skills: the Guiding Light gives +3")
    secondary = Names((), "skills that open once a success with their primary skill also meets the hard DC")
    primary = NamesInOrder((), "the skill that unlocks each secondary one, in the same order; one may serve for all")
    guiding_only = Names((), "skills allowed for the Guiding Light only")

    def variables(self) -> dict[str, AnyVariable]:
        return {
            "successes": Track(self.successes, WIN),
            "failures": Track(self.failures, LOSS),
            "light_taken": Flag(per_round=True, shown="This round has had its Guiding Light"),
            "unlocked": Flag(each=self.secondary, shown="{who} is unlocked"),
            "guided": Count(low=0, high=3, each=self.everyone, shown="{who} has +{value} from the Guiding Light"),
            "rerolls": Count(low=0, each=self.everyone, supply="A reroll", shown="Rerolls for {who}: {value}"),
            "surged": Flag(each=self.everyone, supply="A Heroic Surge", shown="{who} has spent his Heroic Surge"),
            "tried_recovery": Flag(each=self.everyone, shown="{who} has tried his Bold Recovery"),
        }

    def tallies(self) -> tuple[str, ...]:
        return ("surges_spent",)

    def dcs(self) -> dict[str, int]:
        return {"medium": self.medium, "easy": EASY[self.level - 1], "hard": HARD[self.level - 1]}

    def validate(self) -> None:
        listed = self.skills + self.secondary + self.guiding_only
        if listed and not self.skills:
            raise InputError("Secondary and Guiding Light skills need ordinary ones too. List those in skills.")
        for tag in ("bold", "helpful", "primary"):
            for skill in getattr(self, tag):
                if skill not in listed:
                    raise InputError(f"{tag} names {skill!r}, which is not an allowed skill. Add it to skills.")
        if bool(self.primary) != bool(self.secondary):
            raise InputError("Secondary skills are unlocked by primary ones. Set both secondary and primary.")
        if len(self.primary) != len(self.secondary) and 1 not in (len(self.primary), len(self.secondary)):
            raise InputError(
                f"There are {len(self.secondary)} secondary skills and {len(self.primary)} primary ones. "
                "Name a primary skill for each secondary one, in the same order; a name may come twice."
            )

    def reading(self) -> list[str]:
        recovery = "counts as a success" if self.recovery_counts else "only negates the failure"
        lines = {
            race_text(self.successes, self.failures): True,
            "The Guiding Light earns both the bonus for another and a reroll.": self.guiding_light,
            f"A Heroic Surge is +{self.surge_bonus}, and one more in the Time of Trials.": self.heroic_surge,
            f"A Bold Recovery {recovery}.": self.bold_recovery,
            **{f"{primary.title()} unlocks {secondary.title()}.": True for primary, secondary in self.locks},
        }
        return [line for line, holds in lines.items() if holds]

    @cached_property
    def medium(self) -> int:
        return MEDIUM[self.level - 1]

    @cached_property
    def locks(self) -> list[tuple[str, str]]:
        """Each primary skill with a secondary one that it unlocks."""
        paired = len(self.primary) == len(self.secondary)
        return list(zip(self.primary, self.secondary, strict=True) if paired else product(self.primary, self.secondary))

    def turn(self, scene: Scene, who: int) -> Next:
        if (
            self.guiding_light
            and len(self.party) > 1
            and scene.may(
                "Be the Guiding Light?", typical=who == self.weakest, allowed=lambda: self.can_guide(scene, who)
            )
        ):
            return self.guide(scene, who)
        check = self.attempt(scene, who, "turn", self.medium)
        if not check and (needed := self.recovery_needs(scene, check)):
            return then(self.recover, scene.keep(check), needed)
        if scene.count(check):
            for primary, secondary in self.locks:
                if check.skill == primary and self.meets_hard(check):
                    scene.unlocked[secondary] = True
        return self.next_turn(scene, who)

    def can_guide(self, scene: Scene, who: int) -> bool:
        """Once a round. One whom house rules leave no skill loses his turn."""
        if scene.light_taken:
            return False
        skills = self.open_skills(scene, "aid") if self.hooks["allows"] else ()
        return not skills or any(scene.allows(who, skill) for skill in skills)

    def guide(self, scene: Scene, who: int) -> Next:
        scene.light_taken = True
        check = self.attempt(scene, who, "aid", EASY[self.level - 1])
        if not check:
            return self.next_turn(scene, who)
        if not self.rules or self.may_keep_reroll(scene, who):
            scene.rerolls[who] += 1
        return then(self.give, who, 3 if check.skill in self.helpful else 2)

    def may_keep_reroll(self, scene: Scene, who: int) -> bool:
        """If a house rule stalls it, rerolls stop piling up at more than the rounds that it can last by its own rules.

        The limits are read only past the least that they can be, so that all complexities share one chain.
        """
        spare = scene.rerolls[who] - len(self.party)
        return bool(spare < 2 or spare < self.successes + self.failures)

    def give(self, scene: Scene, who: int, bonus: int) -> Next:
        ally = choose_ally(scene, bonus, self.others(who), lambda: (who + 1) % len(self.party))
        scene.guided[ally] = max(bonus, scene.guided[ally]) if self.helpful else bonus
        return self.next_turn(scene, who)

    def recover(self, scene: Scene, missed: Kept, needed: int) -> Next:
        """Bold Recovery: +4 at the hard DC, or +6 at a penalty of 5."""
        ally = scene.choose(
            [*self.others(missed.who), None],
            ask="Who tries a Bold Recovery?",
            prefer=lambda ally: -1000 if ally is None else self.best_tagged(scene, ally, "recovery"),
            allowed=lambda ally: ally is None or not scene.tried_recovery[ally],
            label=self.name_of,
        )
        check = Check(*missed)
        if ally is not None:
            scene.tried_recovery[ally] = True
            if self.attempt(scene, ally, "recovery", HARD[self.level - 1], -5 if needed > 4 else 0):
                check.verdict = check.recovered = True
        if self.recovery_counts or not check.recovered:
            scene.count(check)
        return self.next_turn(scene, missed.who)

    def attempt(self, scene: Scene, who: int, kind: str, dc: int, bonus: int = 0) -> Check:
        """Any check, with the Guiding Light's bonus, a Heroic Surge before it and a reroll after it."""
        skill = self.skill_for(scene, who, kind)
        if self.heroic_surge and scene.may(
            f"Does {self.name_of(who)} spend a Heroic Surge?" if kind == "recovery" else "Spend a Heroic Surge?",
            typical=lambda: kind == "turn" and self.time_of_trials(scene),
            allowed=lambda: not scene.surged[who],
        ):
            scene.surged[who] = True
            scene.tally("surges_spent")
            bonus += self.surge_bonus + self.time_of_trials(scene) + (skill in self.bold)
        if kind == "recovery" and skill in self.bold:
            bonus += 2
        if scene.guided[who]:
            bonus += int(scene.guided[who])
            scene.guided[who] = 0
        check = scene.check(who, dc, skill, bonus=bonus, kind=kind, counted=kind == "turn", name=CHECK_NAMES[kind])
        if not check and scene.rerolls[who] > 0 and not scene.has_no_dice(check) and self.wants_reroll(scene, check):
            scene.rerolls[who] -= 1
            scene.reroll(check)
        return check

    def wants_reroll(self, scene: Scene, check: Check) -> bool:
        """The player knows whether a Bold Recovery could save the miss instead."""
        needed = self.recovery_needs(scene, check) if check.kind == "turn" else None
        hope = f" A Bold Recovery of +{needed} could also save it." if needed else ""
        return scene.may(f"Spend a reroll?{hope}", typical=True)

    def time_of_trials(self, scene: Scene) -> bool:
        return scene.left("failures") <= 1

    def board_lines(self, scene: Scene) -> list[str]:
        return ["Time of Trials: one more failure loses."] if self.time_of_trials(scene) else []

    def recovery_needs(self, scene: Scene, missed: Check) -> int | None:
        """The bonus, 4 or 6, with which a Bold Recovery could save this miss."""
        if not (self.bold_recovery and self.time_of_trials(scene)) or missed.margin < -6 or scene.has_no_dice(missed):
            return None
        return 6 if missed.margin < -4 else 4

    def meets_hard(self, check: Check) -> bool:
        return check.margin >= HARD[self.level - 1] - self.medium

    # Skills and their tags

    def open_skills(self, scene: Scene, kind: str) -> tuple[str, ...]:
        unlocked = tuple(skill for skill in self.secondary if scene.unlocked[skill])
        return self.skills + unlocked + (self.guiding_only if kind == "aid" else ())

    def tagged_modifier(self, scene: Scene, who: int, skill: str | None, kind: str) -> int:
        """The modifier with what the Bold tag adds to it in typical play."""
        tag = 0
        if skill in self.bold and kind != "aid":
            surging = self.heroic_surge and kind == "turn" and self.time_of_trials(scene) and not scene.surged[who]
            tag = 2 if kind == "recovery" else surging
        return self.party[who].modifier(skill) + tag

    def best_tagged(self, scene: Scene, who: int, kind: str) -> int:
        return max(self.tagged_modifier(scene, who, skill, kind) for skill in self.open_skills(scene, kind) or [None])

    def skill_for(self, scene: Scene, who: int, kind: str) -> str | None:
        """Skills with the same tags do the same, so he weighs only the best of them unless a rule tells them apart."""
        alike: dict[Hashable, list[str]] = {}
        skills = self.open_skills(scene, kind)
        for skill in skills:
            if kind != "turn" or scene.allows(who, skill):
                unlocks = tuple(second for first, second in self.locks if first == skill and kind == "turn")
                tags = skill in self.bold, kind == "aid" and skill in self.helpful, unlocks
                alike.setdefault(tags, []).append(skill)
        if kind == "turn" and len(alike) < 2:
            return scene.skill(who, skills)
        best = [str(skill) for group in alike.values() for skill in self.skills_to_weigh(who, group)]
        if not best:
            return None
        return scene.choose(
            sorted(best, key=skills.index),
            ask="Which skill?",
            prefer=lambda skill: (
                self.tagged_modifier(scene, who, skill, kind),
                kind == "aid" and skill in self.helpful,
            ),
        )

    @cached_property
    def weakest(self) -> int:
        """Judged by each character's best skill of those open at the start."""
        return min(self.everyone, key=lambda who: best_modifier(self.party[who], self.skills))


class Negotiation(Stalker0):
    """Stalker0's example. Bluff is Bold. A Diplomacy success that meets the hard DC unlocks History, which is Helpful.

    Typically each check uses the open skill with the highest modifier, its tag's bonus included.
    """

    name = "stalker0-negotiation"
    title = "The Negotiation, in Stalker0's system"
    default_party = LEVEL_4
    default_party_level = 4

    level = Stalker0.level.defaulting(4)
    skills = Stalker0.skills.defaulting(("bluff", "diplomacy", "insight"))
    bold = Stalker0.bold.defaulting(("bluff",))
    helpful = Stalker0.helpful.defaulting(("history",))
    secondary = Stalker0.secondary.defaulting(("history",))
    primary = Stalker0.primary.defaulting(("diplomacy",))
