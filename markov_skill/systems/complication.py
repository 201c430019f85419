"""FireLance's skill complications."""

from collections import Counter

from markov_skill.errors import InputError
from markov_skill.rules import AnyVariable, Count, Flag, Names, Next, OneOf, Scene, Switch, Whole, then
from markov_skill.systems.deeds import Deed, best_modifier
from markov_skill.systems.editions import minion_xp
from markov_skill.systems.firelance import AID, SIZES, FireLance, Liking, Size

ORDINARY, BONUS, BACKLASH, RECOVERY = "Moderate check", "Bonus skill", "Backlash skill", "Recovery skill"


class Complication(FireLance):
    """The party and the complication take turns, as in a fight: the party earns successes, and it deals failures.

    In the progress phase each character makes a moderate check, where a miss costs nothing. In the complications
    phase a random character makes a moderate check, once or twice, where a miss is a failure.
    Aid goes to the next check that the ally makes this round, in either phase. Nobody may pass. A bonus skill is
    spent by its successes, not by attempts. Typically each makes the moderate check with his best open skill, and
    turns to a recovery skill when the next complications phase could lose the challenge.
    """

    name = "complication"
    title = "FireLance's skill complications"

    actions = Whole(lambda system: SIZES[system.size].actions, 0, 20, "checks in each complications phase")
    targets = OneOf(
        "random",
        ("random", "weakest", "anyone"),
        "whom the game master picks in the complications phase; a check open to anyone is hard",
    )
    resist_skills = Names(lambda system: system.skills, "the skills allowed in the complications phase")
    bonus_skills = Names((), "skills that can earn only a few successes")
    bonus_successes = Whole(1, 1, 100, "the successes that each bonus skill can give")
    backlash_skills = Names((), "skills whose use brings a failure")
    backlash = OneOf("automatic", ("automatic", "hard"), "that failure comes always, or on missing a hard check")
    backlash_known = Switch(True, "if false, a typical party avoids a backlash skill only once it has hurt them")
    recovery_skills = Names((), "skills that remove a failure")
    recovery_difficulty = OneOf("hard", ("hard", "moderate"), "the DC of a recovery skill")

    def variables(self) -> dict[str, AnyVariable]:
        return super().variables() | {
            "bonus_earned": Count(
                low=0, high=self.bonus_successes, each=self.bonus_skills, shown="Successes from {who}: {value}"
            ),
            "burnt": Flag(each=() if self.backlash_known else self.backlash_skills, shown="{who} is known to backfire"),
        }

    def facts(self) -> dict[str, int]:
        """A minion more for every two backlash skills over the bonus skills, and one less for the reverse."""
        spare = len(self.backlash_skills) - len(self.bonus_skills)
        minions = spare // 2 if spare > 0 else -(-spare // 2)
        if self.recovery_difficulty != "hard":
            minions -= len(self.recovery_skills) // 2
        return {name: max(0, xp + minions * minion_xp(self.level)) for name, xp in super().facts().items()}

    def lacks(self) -> dict[str, str]:
        return {} if self.backlash_skills and self.backlash == "hard" else super().lacks()

    def real_size(self) -> Size:
        return Size(self.successes, self.failures, self.actions)

    def validate(self) -> None:
        for skill, times in Counter(self.skills + self.bonus_skills + self.backlash_skills).items():
            if times > 1:
                raise InputError(f"{skill!r} is in two of skills, bonus_skills and backlash_skills. Keep it in one.")

    def reading(self) -> list[str]:
        dc = "hard" if self.targets == "anyone" else "moderate"
        backlash = "always" if self.backlash == "automatic" else "on missing a hard check"
        lines = {
            f"Checks in each complications phase: {self.actions}, at the {dc} DC.": True,
            f"Successes from each bonus skill: at most {self.bonus_successes}.": self.bonus_skills,
            f"A backlash skill brings a failure {backlash}.": self.backlash_skills,
            f"A recovery skill removes a failure at the {self.recovery_difficulty} DC.": self.recovery_skills,
        }
        return super().reading() + [line for line, holds in lines.items() if holds]

    # The progress phase

    def turn(self, scene: Scene, who: int) -> Next:
        deed = self.chosen_deed(scene, who)
        if deed is None:
            return self.next_turn(scene, who)
        if deed.name in AID:
            return self.aid_another(scene, who, deed)
        if deed.name == RECOVERY:
            if self.attempt(scene, who, deed, "recovery", counted=False):
                scene.say("A failure is negated.")
                scene.add("failures", -1)
        elif deed.name == BACKLASH:
            self.suffer_backlash(scene, who, deed)
        elif self.make_progress(scene, who, deed) and deed.name == BONUS:
            scene.bonus_earned[deed.skill] += 1
        return self.next_turn(scene, who)

    def progress_deeds(self, who: int) -> list[Deed]:
        primary, backlash_dc = self.skills_to_weigh(who, self.skills), self.hard if self.backlash == "hard" else None
        return [
            *(Deed(ORDINARY, skill, self.moderate) for skill in primary),
            *self.gamble_deeds(primary),
            *(Deed(BONUS, skill, self.moderate) for skill in self.bonus_skills),
            *(Deed(RECOVERY, skill, self.dcs()[self.recovery_difficulty]) for skill in self.recovery_skills),
            *self.aid_deeds(primary),
            *(Deed(BACKLASH, skill, backlash_dc) for skill in self.backlash_skills),
        ]

    def is_open(self, scene: Scene, who: int, deed: Deed) -> bool:
        if deed.name == BONUS:
            return bool(scene.bonus_earned[deed.skill] < self.bonus_successes)
        return deed.name != RECOVERY or scene.failures > 0

    def liking(self, scene: Scene, deed: Deed) -> Liking:
        if deed.name == RECOVERY:
            return Liking.URGENT if scene.left("failures") <= self.actions else Liking.LAST_RESORT
        if deed.name == BACKLASH and (self.backlash_known or scene.burnt[deed.skill]):
            return Liking.NEVER
        return Liking.USUAL

    def suffer_backlash(self, scene: Scene, who: int, deed: Deed) -> None:
        if deed.dc is None:
            scene.say("That backfires: a failure.")
            scene.add("failures", 1)
        elif scene.count(self.attempt(scene, who, deed)):
            return
        if not self.backlash_known:
            scene.burnt[deed.skill] = True

    # The complications phase

    def end_round(self, scene: Scene) -> Next:
        return self.complicate(scene, self.actions) if self.actions else self.next_round(scene)

    def complicate(self, scene: Scene, actions: int) -> Next:
        modifiers = [best_modifier(character, self.resist_skills) for character in self.party]
        if self.targets == "anyone":
            who = scene.choose(self.everyone, ask="Who answers it?", prefer=modifiers.__getitem__, label=self.name_of)
        else:
            who = self.target(scene, modifiers)
        scene.say("A complication falls on {}.", self.name_of(who))
        skill = scene.choose_skill(who, self.resist_skills)
        deed = Deed("Complication", skill, self.hard if self.targets == "anyone" else self.moderate)
        scene.count(self.attempt(scene, who, deed, "resist"), successes=0)
        return then(self.complicate, actions - 1) if actions > 1 else self.next_round(scene)
