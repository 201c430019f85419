"""The official 4e rules, by edition."""

from functools import partial
from math import inf

from markov_skill.errors import InputError
from markov_skill.rules import (
    LOSS,
    WIN,
    AnyVariable,
    Check,
    Count,
    Flag,
    Names,
    Next,
    OneOf,
    Scene,
    Switch,
    System,
    Track,
    Whole,
    then,
)  # fmt: skip
from markov_skill.rules.counting import count_group
from markov_skill.rules.text import race_text
from markov_skill.systems.deeds import Deed, choose_deed
from markov_skill.systems.editions import DIFFICULTIES, EDITIONS, monster_xp, printed_dc, skill_dc

ROLL, AID, PASS = "Roll", "Aid Another", "Pass"
KEEP, DOUBLE, CANCEL = "No", "Count it twice", "Cancel a failure instead"


class Classic(System):
    """So many successes before so many failures, each character rolling in turn.

    The edition, level, complexity and difficulty look up the DC and both limits; any that is given outright wins.
    The 2008 book adds its footnote's 5 to the DC. In the Rules Compendium complexity - 1 of the checks are hard: the
    book does not say which, and here they are the last successes needed. Aid Another, passing, group checks and the
    Compendium's advantages are off unless asked for. Where they are on, typically the weakest aid the strongest, all
    but the strongest pass, and an advantage is spent at the first chance.
    """

    name = "classic"
    title = "The official 4e rules"
    author = "Wizards of the Coast"
    difficulty_dial = "dc"
    size_dial = "successes"

    successes = Whole(lambda system: 2 * system.complexity + 2, 1, 5000, "successes needed to win")
    failures = Whole(
        lambda system: system.complexity + 1 if system.edition == "dmg" else 3, 1, 5000, "failures that lose"
    )
    dc = Whole(lambda system: system.table_dc(system.difficulty), -100, 200, "the DC of an ordinary check")
    edition = OneOf("dmg", EDITIONS, "the 2008 book, its errata, or the Rules Compendium of 2010")
    level = Whole(1, 1, 30, "looks up the DCs")
    complexity = Whole(2, 1, 5, "looks up the successes, the failures, the hard checks and the advantages")
    difficulty = OneOf("moderate", DIFFICULTIES, "looks up the DC")
    plus_five = Switch(True, "dmg: add the 5 that the table's footnote asks for")
    hard_checks = OneOf(
        "last", ("last", "first", "none"), "compendium: the last successes needed are hard, or the first checks rolled"
    )
    hard_dc = Whole(lambda system: system.table_dc("hard"), -100, 200, "the DC of a hard check")
    easy_dc = Whole(lambda system: system.table_dc("easy"), -100, 200, "the DC of an easy check")
    repeats_hard = Switch(False, "a skill that a character has rolled before is hard for him")
    secondary_skills = Names((), "further skills, each good for one success a character")
    advantages = Whole(lambda system: max(0, 2 * system.complexity - 4), 0, 50, "uses of the four advantages, in all")
    advantage_double = Switch(False, "advantage: a success that meets the hard DC counts twice")
    advantage_cancel = Switch(False, "advantage: a success that meets the hard DC cancels a failure instead")
    advantage_easy = Switch(False, "advantage: a miss that meets the easy DC is a success")
    advantage_repeat = Switch(False, "advantage: a repeated skill stays at the ordinary DC")
    aid = Switch(False, "a character may spend his turn on Aid Another, for +2 on another's next turn")
    aid_dc = Whole(
        lambda system: 10 + (system.level // 2 if system.edition == "compendium" else 0), -100, 200, "the DC to aid"
    )
    helpers = Whole(lambda system: 2 if system.edition == "errata" else 4, 1, 50, "the most who may aid one check")
    who_rolls = OneOf("everyone", ("everyone", "anyone"), "all in order, or whoever the party likes: the rest pass")
    group_checks = OneOf("none", ("none", "first", "every"), "the rounds that are one group check, which all roll")
    group_dc = Whole(
        lambda system: system.dc if "dc" in system.settings else system.easy_dc,
        -100,
        200,
        "the DC of a group check: the easy one, unless dc is given",
    )
    group_needs = Whole(lambda system: (system.party_size + 1) // 2, 1, 50, "how many must pass a group check")

    def table_dc(self, difficulty: str) -> int:
        return (skill_dc if self.plus_five else printed_dc)(self.edition, self.level, difficulty)

    @property
    def hard_count(self) -> int:
        return self.complexity - 1 if self.edition == "compendium" and self.hard_checks != "none" else 0

    @property
    def has_advantages(self) -> bool:
        return self.advantage_double or self.advantage_cancel or self.advantage_easy or self.advantage_repeat

    def variables(self) -> dict[str, AnyVariable]:
        variables: dict[str, AnyVariable] = {
            "successes": Track(self.successes, WIN),
            "failures": Track(self.failures, LOSS),
        }
        if self.hard_count and self.hard_checks == "first":
            variables["hard_checks_left"] = Count(self.hard_count, 0, self.hard_count)
        if self.repeats_hard or self.secondary_skills:
            variables["used"] = Flag(
                each=[(who, skill or "skill") for who in self.everyone for skill in self.all_skills],
                shown="Used already: {who}",
            )
        if self.has_advantages:
            variables["advantages_left"] = Count(self.advantages, 0, self.advantages, supply="Advantages")
        if self.aid:
            variables["aid_bonus"] = Count(each=self.everyone, shown="{who} has {value:+} from aid")
            variables["helped_by"] = Count(low=0, each=self.everyone, shown="")
        if self.group_checks != "none":
            variables["group_passes"] = Count(low=0, per_round=True, shown="Passes in the group check: {value}")
            variables["first_to_miss"] = Count(low=0, per_round=True, told=False, shown="")  # counting from 1
            variables["group_done"] = Flag(shown="")
        return variables

    def dcs(self) -> dict[str, int]:
        hard = self.hard_count or self.repeats_hard or self.advantage_double or self.advantage_cancel
        dcs = {"DC": self.dc} if self.group_checks != "every" else {}
        for name, matters in (("group", self.group_checks != "none"), ("hard", hard), ("easy", self.advantage_easy)):
            if matters:
                dcs[name] = getattr(self, f"{name}_dc")
        return dcs | ({"aid": self.aid_dc} if self.aid else {})

    def facts(self) -> dict[str, int]:
        """The award is for the complexities in the book only."""
        return {"xp": self.complexity * monster_xp(self.level)} if self.successes == 2 * self.complexity + 2 else {}

    def lacks(self) -> dict[str, str]:
        if self.group_checks != "every":
            return super().lacks()
        reason = "every round is a group check, so nobody makes a counted check of his own"
        return dict.fromkeys(("counted_checks", "costly_misses", "failures", "d20"), reason)

    def validate(self) -> None:
        if self.advantage_repeat and not self.repeats_hard:
            raise InputError("advantage_repeat spares a repeated skill the hard DC. Set repeats_hard=true as well.")
        if both := [skill for skill in self.secondary_skills if skill in self.skills]:
            raise InputError(f"{both[0]!r} is in both skills and secondary_skills. Keep it in one.")
        if self.group_checks != "none" and self.group_needs > len(self.party):
            raise InputError(f"group_needs is {self.group_needs}, but the party has {len(self.party)}. Lower it.")

    def reading(self) -> list[str]:
        hard = "last successes needed" if self.hard_checks == "last" else "first checks rolled"
        miss = ", and a miss -1" if self.edition == "compendium" else ""
        group = f"{'The first' if self.group_checks == 'first' else 'Every'} round is one group check"
        lines = {
            race_text(self.successes, self.failures): True,
            f"Hard checks: {self.hard_count}, the {hard}.": self.hard_count,
            "A skill that a character has rolled before is hard for him.": self.repeats_hard,
            "A secondary skill gives each character one success at most.": self.secondary_skills,
            f"Advantages to spend: {self.advantages}.": self.has_advantages,
            f"Aid Another gives +2{miss}; up to {self.helpers} may aid one check, and it adds up.": self.aid,
            "A character may pass.": self.who_rolls == "anyone",
            f"{group}, a success if {self.group_needs} pass.": self.group_checks != "none",
        }
        return [line for line, holds in lines.items() if holds]

    # A turn

    def turn(self, scene: Scene, who: int) -> Next:
        if self.is_group_round(scene):
            return self.group_check(scene, who)
        plan = self.plan(scene, who) if self.aid or self.who_rolls == "anyone" else ROLL
        if plan == ROLL:
            self.attempt(scene, who)
        self.end_aid(scene, who)
        return then(self.aid_another, who) if plan == AID else self.next_turn(scene, who)

    def attempt(self, scene: Scene, who: int) -> None:
        if self.repeats_hard or self.secondary_skills:
            deeds = [Deed(skill.title() if skill else ROLL, skill) for skill in self.all_skills]
            is_open, edge = partial(self.is_open, scene, who), partial(self.edge, scene, who)
            deed = choose_deed(scene, who, deeds, lambda one: is_open(one.skill), lambda one: edge(one.skill))
            if deed is None:
                return
            skill = deed.skill
        else:
            skill = scene.skill(who)
        hard = self.falls_hard(scene) or (self.is_repeat(scene, who, skill) and not self.spares_repeat(scene))
        bonus = int(scene.aid_bonus[who]) if self.aid else 0
        dc = self.hard_dc if hard else self.dc
        check = scene.check(who, dc, skill, bonus=bonus)
        passed = self.count_with_advantages(scene, check, dc) if self.has_advantages else scene.count(check)
        if passed if skill in self.secondary_skills else self.repeats_hard:
            scene.used[who, skill or "skill"] = True

    # The Rules Compendium's hard checks, repeated skills and advantages

    def falls_hard(self, scene: Scene) -> bool:
        """Whether the check about to be rolled is one of the hard ones."""
        if not self.hard_count:
            return False
        if self.hard_checks == "last":
            return scene.left("successes") <= self.hard_count
        if hard := bool(scene.hard_checks_left > 0):
            scene.hard_checks_left -= 1
        return hard

    @property
    def all_skills(self) -> tuple[str | None, ...]:
        return (*(self.skills or [None]), *self.secondary_skills)

    def is_open(self, scene: Scene, who: int, skill: str | None) -> bool:
        return skill not in self.secondary_skills or not scene.used[who, skill]

    def is_repeat(self, scene: Scene, who: int, skill: str | None) -> bool:
        return self.repeats_hard and scene.used[who, skill or "skill"]

    def edge(self, scene: Scene, who: int, skill: str | None) -> int:
        """His modifier, less what repeating the skill would add to the DC."""
        return self.party[who].modifier(skill) - (self.hard_dc - self.dc if self.is_repeat(scene, who, skill) else 0)

    def spares_repeat(self, scene: Scene) -> bool:
        return self.advantage_repeat and self.spends_advantage(scene, "Spend an advantage to keep the ordinary DC?")

    def spends_advantage(self, scene: Scene, ask: str) -> bool:
        if spent := scene.may(ask, typical=True, allowed=lambda: scene.advantages_left > 0):
            scene.advantages_left -= 1
        return spent

    def count_with_advantages(self, scene: Scene, check: Check, dc: int) -> bool:
        use = KEEP
        if not check:
            if self.advantage_easy and check.margin >= self.easy_dc - dc:
                check.verdict = check.recovered = self.spends_advantage(
                    scene, "Spend an advantage to make it a success?"
                )
        elif (self.advantage_double or self.advantage_cancel) and check.margin >= self.hard_dc - dc:
            use = self.advantage_for_hard_success(scene)
        if use != KEEP:
            scene.advantages_left -= 1
        if use == CANCEL:
            scene.add("failures", -1)
        return scene.count(check, successes={KEEP: 1, DOUBLE: 2, CANCEL: 0}[use])

    def advantage_for_hard_success(self, scene: Scene) -> str:
        """Typically a failure is cancelled only when one more would lose, and the win is not at hand."""

        def habit() -> str:
            if scene.left("successes") <= 1:
                return KEEP
            at_hand = self.advantage_double and scene.left("successes") <= 2
            return CANCEL if allowed(CANCEL) and scene.left("failures") <= 1 and not at_hand else DOUBLE

        def allowed(use: str) -> bool:
            known = self.advantage_double if use == DOUBLE else self.advantage_cancel and scene.failures > 0
            return use == KEEP or (known and scene.advantages_left > 0)

        return scene.choose((KEEP, DOUBLE, CANCEL), ask="Spend an advantage on it?", typical=habit, allowed=allowed)

    # Aid Another, passing and group checks

    def plan(self, scene: Scene, who: int) -> str:
        return scene.choose(
            [ROLL, *([AID] if self.aid else []), *([PASS] if self.who_rolls == "anyone" else [])],
            ask=f"What does {self.name_of(who)} do?",
            typical=partial(self.usual_plan, scene, who),
            allowed=lambda plan: plan != AID or any(self.can_be_aided(scene, ally) for ally in self.others(who)),
        )

    def usual_plan(self, scene: Scene, who: int) -> str:
        strongest, *rest = self.by_strength(scene)
        if who == strongest:
            return ROLL
        return AID if self.aid and who in rest[-self.helpers :] and self.can_be_aided(scene, strongest) else PASS

    def by_strength(self, scene: Scene) -> list[int]:
        """The characters, from the likeliest to pass to the least."""

        def strength(who: int) -> float:
            skills = (skill for skill in self.all_skills if skill is None or scene.allows(who, skill))
            edges = (self.edge(scene, who, skill) for skill in skills if self.is_open(scene, who, skill))
            return max(edges, default=-inf)

        return sorted(self.everyone, key=strength, reverse=True)

    def end_aid(self, scene: Scene, who: int) -> None:
        if self.aid:
            scene.aid_bonus[who] = scene.helped_by[who] = 0

    def can_be_aided(self, scene: Scene, ally: int) -> bool:
        return self.helpers >= len(self.party) - 1 or scene.helped_by[ally] < self.helpers

    def aid_another(self, scene: Scene, who: int) -> Next:
        ally = scene.choose(
            self.others(who),
            ask="Who is aided?",
            typical=lambda: self.by_strength(scene)[0],
            allowed=lambda ally: self.can_be_aided(scene, ally),
            label=self.name_of,
        )
        if self.helpers < len(self.party) - 1:
            scene.helped_by[ally] += 1
        skill = scene.choose_skill(who, self.skills_at_hand(scene, who))
        if scene.check(who, self.aid_dc, skill, kind="aid", counted=False, name=AID):
            scene.aid_bonus[ally] += 2
        elif self.edition == "compendium":
            scene.aid_bonus[ally] -= 1
        return self.next_turn(scene, who)

    def group_check(self, scene: Scene, who: int) -> Next:
        """All roll, even once the result is settled."""
        if scene.check(
            who, self.group_dc, scene.choose_skill(who, self.skills), kind="group", counted=False, name="Group check"
        ):
            scene.group_passes += 1
        elif (self.hooks["counting"] or self.hooks["counted"]) and not scene.first_to_miss:
            scene.first_to_miss = who + 1
        return self.next_turn(scene, who)

    def is_group_round(self, scene: Scene) -> bool:
        return self.group_checks == "every" or (self.group_checks == "first" and not scene.group_done)

    def after_turn(self, scene: Scene, who: int) -> Next:
        """Aid lapses, and after the last turn a group check is settled, even if a house rule took the turn away."""
        self.end_aid(scene, who)
        if not scene.those_after(who) and self.is_group_round(scene):
            scene.group_done = True
            first_to_miss = int(scene.first_to_miss) - 1 if scene.first_to_miss else None
            return count_group(scene, bool(scene.group_passes >= self.group_needs), first_to_miss, "Group check")
        return super().after_turn(scene, who)

    def after_group(self, scene: Scene) -> Next:
        last = scene.order_of_turns()[-1]
        return self.last_turn_over(scene) if self.has_obstacles else super().after_turn(scene, last)
