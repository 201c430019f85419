"""Involved skill checks, for 5e."""

from fractions import Fraction
from typing import TypeVar

from markov_skill.errors import InputError
from markov_skill.rules import (
    LOSS,
    WIN,
    AnyVariable,
    Chance,
    Count,
    Dice,
    Names,
    Next,
    OneOf,
    Parameter,
    Pool,
    Scene,
    Switch,
    System,
    Track,
    Whole,
    WholeOrNone,
    d20,
    highest,
    keep,
    then,
)  # fmt: skip
from markov_skill.rules.dice.kinds import constant
from markov_skill.rules.party import Party
from markov_skill.rules.text import plain

T = TypeVar("T")
RELIABLE_FLOOR = 10
SEVERITIES = ("safe", "risky", "dangerous", "deadly")
SAFE, DEADLY = 0, 3
TRAINING = {"none": 0, "proficiency": 1, "expertise": 2}
ADVANTAGE = {"none": 0, "advantage": 1, "disadvantage": -1}


class Rating(Whole):
    """A DC, or a DC and a complexity written as 15/5."""

    def expand(self, given: object) -> dict[str, object]:
        dc, slash, complexity = plain(given).removeprefix("dc").partition("/")
        if "/" in complexity:
            raise self.refusal(given, "With a complexity, write it as in 15/5.")
        return {"dc": dc, "complexity": complexity} if slash else {"dc": dc}


class EachCharacter(Parameter[tuple[T, ...]]):
    """A value of another parameter for each character, in the party's order."""

    def __init__(self, each: Parameter[T], meaning: str) -> None:
        super().__init__((), meaning)
        self.each = each

    @property
    def accepts(self) -> str:
        return f"a value for each character, with commas between them, each {self.each.accepts}"

    def read(self, given: object) -> tuple[T, ...]:
        values = given if isinstance(given, list | tuple) else str(given).split(",")
        return tuple(self.each.read(value) for value in values if plain(value))


class Involved(System):
    """A problem has a DC and a complexity, written 15/5. Each point by which a check beats the DC removes one.

    Every check that does not finish it brings a complication: safe, risky, dangerous or deadly. A miss also raises
    the severity. The party shares one complexity and one severity, and a deadly complication loses. Meeting the DC
    exactly is no miss, but removes nothing; so at complexity 0 this is the ordinary check, tried until it passes.
    """

    name = "involved"
    title = "Involved skill checks, for 5e"
    author = "baatag.blogspot.com"
    default_party = Party.of([5])
    difficulty_dial = "dc"
    size_dial = "complexity"

    dc = Rating(15, -100, 200, "the least total that makes progress; 15/5 sets the complexity too")
    complexity = Whole(5, 0, 5000, "the points that the party must remove")
    severity = OneOf("safe", SEVERITIES, "the severity at the start")
    escalate = OneOf("miss", ("miss", "always", "never"), "which complications raise the severity")
    max_complications = WholeOrNone(None, 1, 1000, "the party loses at this many complications")
    catastrophe = Chance(Fraction(0), "the chance that any one complication loses")
    progress = OneOf("margin", ("margin", "steps"), "a check removes its margin; in steps, 1 plus a fifth of it")
    training = OneOf("none", tuple(TRAINING), "proficiency as one extra die, or expertise as two")
    advantage = OneOf("none", tuple(ADVANTAGE), "one die more, or one fewer")
    extra_dice = Whole(
        lambda system: TRAINING[system.training] + ADVANTAGE[system.advantage],
        -20,
        20,
        "more d20s, of which the highest counts; under 0, the lowest",
    )
    floor = Whole(1, 1, 20, "a lower roll is raised to this")
    trainings = EachCharacter(training, "each character's training, in place of the shared one and of his traits")
    floors = EachCharacter(floor, "each character's floor, in place of the shared one and of his traits")
    must_beat = Switch(False, "a total must exceed the DC, as in the author's own odds: the same as a DC one higher")
    safe_turns_risky = Switch(False, "a safe problem becomes risky after any check that does not finish it")
    partial_success = OneOf("complication", ("complication", "escalation"), "what a pass that does not finish brings")
    deadly_loses = Switch(True, "a deadly complication loses the challenge")
    attempts = WholeOrNone(None, 1, 1000, "the tries that each character has, after which the challenge is lost")
    save_dc = WholeOrNone(None, -100, 200, "the DC of a saving roll that averts a complication")
    save_skills = Names(lambda system: system.skills, "the skills allowed for that saving roll")

    def variables(self) -> dict[str, AnyVariable]:
        variables: dict[str, AnyVariable] = {
            "complexity": Pool(max(1, self.complexity), WIN),
            "severity": Count(
                SEVERITIES.index(self.severity),
                SAFE,
                DEADLY,
                told=False,
                shown=tuple(f"Severity: {severity}" for severity in SEVERITIES),
            ),
        }
        if self.max_complications:
            variables["complications"] = Track(self.max_complications, LOSS)
        if self.attempts:
            variables["attempts"] = Pool(self.attempts, LOSS)
        return variables

    def tallies(self) -> tuple[str, ...]:
        return tuple(f"complications_{severity}" for severity in SEVERITIES)

    def dcs(self) -> dict[str, int]:
        return {"DC": self.dc + self.must_beat} | ({} if self.save_dc is None else {"save": self.save_dc})

    def validate(self) -> None:
        for name, values in (("trainings", self.trainings), ("floors", self.floors)):
            if values and len(values) != len(self.listed_party):
                raise InputError(
                    f"{name} lists {len(values)}, and the party has {len(self.listed_party)}. "
                    "Give one for each character, in the party's order."
                )

    def reading(self) -> list[str]:
        removes = "its margin over the DC" if self.progress == "margin" else "1, and 1 more for each 5 over the DC"
        rises = {"miss": "rises after a miss", "always": "rises with each complication", "never": "stays"}
        dice = {self.name_of(who): self.dice(who) for who in self.everyone}
        rollers = dice if len(set(dice.values())) > 1 else {"A check": self.dice(0)}
        lines = {
            f"Complexity {self.complexity}; a check that passes removes {removes}.": True,
            f"Severity starts {self.severity} and {rises[self.escalate]}.": True,
            **{f"{roller} rolls {rolled}.": rolled is not d20 for roller, rolled in rollers.items()},
            "A safe problem that is not finished becomes risky.": self.safe_turns_risky,
            "A partial success raises the severity in place of a complication.": self.partial_success == "escalation",
            "A saving roll averts a complication, but not the rise in severity.": self.save_dc is not None,
            "A deadly complication loses.": self.deadly_loses,
            f"Complication number {self.max_complications} loses.": self.max_complications,
            f"Any complication loses with a chance of {self.catastrophe}.": self.catastrophe,
            f"Tries for each character: {self.attempts}.": self.attempts,
        }
        return [line for line, holds in lines.items() if holds]

    def training_of(self, who: int) -> str:
        if self.trainings:
            return self.trainings[who % len(self.trainings)]
        return next(filter(self.party[who].has, ("expertise", "proficiency")), self.training)

    def floor_of(self, who: int) -> int:
        if self.floors:
            return self.floors[who % len(self.floors)]
        return max(self.floor, RELIABLE_FLOOR) if self.party[who].has("reliable_talent") else self.floor

    def dice(self, who: int) -> Dice:
        """His own training takes the place of the shared one in `extra_dice`."""
        extra, floor = self.extra_dice - TRAINING[self.training] + TRAINING[self.training_of(who)], self.floor_of(who)
        dice = keep(d20, 1 + abs(extra), 1, extra > 0) if extra else d20
        return highest(dice, constant(floor)) if floor > 1 else dice

    def turn(self, scene: Scene, who: int) -> Next:
        check = scene.check(who, self.dc + self.must_beat, scene.skill(who), dice=self.dice(who))
        passed = scene.count(check, 0, 0)
        if passed:
            if self.complexity == 0:
                return WIN
            margin = max(0, int(check.margin))
            removed = margin if self.progress == "margin" else 1 + margin // 5
            scene.say("The complexity falls by {}.", removed)
            scene.add("complexity", -removed)
        return then(self.complicate, who, passed)

    def complicate(self, scene: Scene, who: int, passed: bool) -> Next:
        """The problem's turn, after a check that did not finish it."""
        severity = int(scene.severity)
        instead = passed and self.partial_success == "escalation" and severity < DEADLY
        if not instead and not self.saves(scene, who):
            scene.say("A {} complication.", SEVERITIES[severity])
            scene.tally(f"complications_{SEVERITIES[severity]}")
            if severity == DEADLY and self.deadly_loses:
                return LOSS
            if self.catastrophe and self.is_catastrophe(scene):
                scene.say("It is a catastrophe.")
                return LOSS
            if self.max_complications:
                scene.add("complications", 1)
        rises = self.escalate == "always" or (self.escalate == "miss" and not passed)
        if severity < DEADLY and (rises or instead or (severity == SAFE and self.safe_turns_risky)):
            scene.say("The problem is now {}.", SEVERITIES[severity + 1])
            scene.severity = severity + 1
        return self.next_turn(scene, who)

    def after_turn(self, scene: Scene, who: int) -> Next:
        if self.attempts and not scene.those_after(who):
            scene.add("attempts", -1)
        return super().after_turn(scene, who)

    def is_catastrophe(self, scene: Scene) -> bool:
        scene.announce_roll("Is it a catastrophe?")
        return scene.chance(self.catastrophe)

    def saves(self, scene: Scene, who: int) -> bool:
        if self.save_dc is None:
            return False
        skill = scene.choose_skill(who, self.save_skills)
        return bool(scene.check(who, self.save_dc, skill, kind="resist", counted=False, name="save"))
