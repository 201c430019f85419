"""FireLance's skill complications."""

from collections import Counter

from markov_skill.errors import InputError
from markov_skill.rules import AnyVariable, Count, Flag, Names, Next, OneOf, Scene, Switch, Whole, then
from markov_skill.systems.actions import Action, best_skill, choose_action, worth_trying
from markov_skill.systems.editions import minion_xp
from markov_skill.systems.firelance import AID, SIZES, FireLance

ORDINARY, HARD_GAMBLE, EASY_GAMBLE = "Moderate check", "Hard check for two successes", "Easy check, risking a failure"
BONUS, BACKLASH, RECOVERY = "Bonus skill", "Backlash skill", "Recovery skill"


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
    gambles = Switch(False, "a character may roll hard for two successes, or easy at the risk of a failure")
    targets = OneOf(
        "random",
        ("random", "weakest", "anyone"),
        "whom the game master picks in the complications phase; a check open to anyone is hard",
    )
    resist_skills = Names(lambda system: system.skills, "the skills allowed in the complications phase")
    bonus_skills = Names((), "skills that give only so many successes")
    bonus_successes = Whole(1, 1, 100, "the successes that each bonus skill can give")
    backlash_skills = Names((), "skills whose use brings a failure")
    backlash = OneOf("automatic", ("automatic", "hard"), "that failure comes always, or on missing a hard check")
    backlash_known = Switch(True, "if false, a typical party avoids a backlash skill only once it has hurt them")
    recovery_skills = Names((), "skills that remove a failure")
    recovery_difficulty = OneOf("hard", ("hard", "moderate"), "the DC of a recovery skill")

    def variables(self) -> dict[str, AnyVariable]:
        return super().variables() | {
            "bonus_earned": Count(low=0, high=self.bonus_successes, each=self.bonus_skills),
            "burnt": Flag(each=() if self.backlash_known else self.backlash_skills),
        }

    def facts(self) -> dict[str, int]:
        """A minion more for every two backlash skills over the bonus skills, and one less for the reverse."""
        spare = len(self.backlash_skills) - len(self.bonus_skills)
        minions = spare // 2 if spare > 0 else -(-spare // 2)
        if self.recovery_difficulty != "hard":
            minions -= len(self.recovery_skills) // 2
        return {"xp": max(0, super().facts()["xp"] + minions * minion_xp(self.level))}

    def validate(self) -> None:
        for skill, times in Counter(self.skills + self.bonus_skills + self.backlash_skills).items():
            if times > 1:
                raise InputError(f"{skill!r} is in two of skills, bonus_skills and backlash_skills. Keep it in one.")

    def reading(self) -> list[str]:
        dc = "hard" if self.targets == "anyone" else "moderate"
        backlash = "always" if self.backlash == "automatic" else "on missing a hard check"
        lines = {
            f"Checks in each complications phase: {self.actions}, at the {dc} DC.": True,
            "A hard check earns two successes; an easy one earns one, and its miss is a failure.": self.gambles,
            f"Successes from each bonus skill: at most {self.bonus_successes}.": self.bonus_skills,
            f"A backlash skill brings a failure {backlash}.": self.backlash_skills,
            f"A recovery skill removes a failure at the {self.recovery_difficulty} DC.": self.recovery_skills,
        }
        return super().reading() + [line for line, holds in lines.items() if holds]

    # The progress phase

    def turn(self, scene: Scene, who: int) -> Next:
        action = choose_action(
            scene,
            who,
            self.progress_actions(who),
            is_open=lambda action: self.is_open(scene, action),
            prefer=lambda action: (self.habit(scene, action), self.party[who].modifier(action.skill)),
        )
        if action is None:
            return self.next_turn(scene, who)
        if action.name in AID:
            return self.aid_another(scene, who, action)
        if action.name == RECOVERY:
            if self.attempt(scene, who, action, "recovery", counted=False):
                scene.say("A failure is negated.")
                scene.add("failures", -1)
        elif action.name == BACKLASH:
            self.suffer_backlash(scene, who, action)
        else:
            check = self.attempt(scene, who, action)
            passed = scene.count(check, 2 if action.name == HARD_GAMBLE else 1, int(action.name == EASY_GAMBLE))
            if passed and action.name == BONUS:
                scene.bonus_earned[action.skill] += 1
        return self.next_turn(scene, who)

    def progress_actions(self, who: int) -> list[Action]:
        primary = worth_trying(self, who, self.skills)
        grades = {ORDINARY: self.moderate} | ({HARD_GAMBLE: self.hard, EASY_GAMBLE: self.easy} if self.gambles else {})
        return [
            *(Action(name, skill, dc) for name, dc in grades.items() for skill in primary),
            *(Action(BONUS, skill, self.moderate) for skill in self.bonus_skills),
            *(Action(RECOVERY, skill, self.dcs()[self.recovery_difficulty]) for skill in self.recovery_skills),
            *(action for skill in primary for action in self.aid_actions(skill)),
            *(
                Action(BACKLASH, skill, self.hard if self.backlash == "hard" else None)
                for skill in self.backlash_skills
            ),
        ]

    def is_open(self, scene: Scene, action: Action) -> bool:
        if action.name == BONUS:
            return bool(scene.bonus_earned[action.skill] < self.bonus_successes)
        return action.name != RECOVERY or scene.failures > 0

    def habit(self, scene: Scene, action: Action) -> int:
        """How much a typical player likes this kind of action."""
        if action.name == RECOVERY:
            return 3 if scene.left("failures") <= self.actions else 1
        if action.name == BACKLASH:
            return 0 if self.backlash_known or scene.burnt[action.skill] else 2
        return 2 if action.name in (ORDINARY, BONUS) else 1

    def suffer_backlash(self, scene: Scene, who: int, action: Action) -> None:
        if action.dc is None:
            scene.say("That backfires: a failure.")
            scene.add("failures", 1)
        elif scene.count(self.attempt(scene, who, action)):
            return
        if not self.backlash_known:
            scene.burnt[action.skill] = True

    # The complications phase

    def end_round(self, scene: Scene) -> Next:
        return self.complicate(scene, self.actions) if self.actions else self.next_round(scene)

    def complicate(self, scene: Scene, actions: int) -> Next:
        skills = [best_skill(self, who, self.resist_skills) for who in self.everyone]
        modifiers = [character.modifier(skill) for character, skill in zip(self.party, skills, strict=True)]
        if self.targets == "anyone":
            who = scene.choose(self.everyone, ask="Who answers it?", prefer=modifiers.__getitem__, label=self.name_of)
        else:
            who = self.target(scene, modifiers)
        scene.say("A complication falls on {}.", self.name_of(who))
        action = Action("Complication", skills[who], self.hard if self.targets == "anyone" else self.moderate)
        scene.count(self.attempt(scene, who, action, "resist"), successes=0)
        return then(self.complicate, actions - 1) if actions > 1 else self.next_round(scene)
