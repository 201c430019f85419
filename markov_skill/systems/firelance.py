"""What FireLance's skill complications share: sizes, DCs, the two phases, gambles, Aid Another and the XP award."""

from collections.abc import Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from markov_skill.rules import (
    LOSS,
    WIN,
    AnyVariable,
    Chance,
    Check,
    Count,
    Flag,
    Next,
    OneOf,
    Scene,
    Switch,
    System,
    Track,
    Whole,
    then,
)  # fmt: skip
from markov_skill.rules.order import WHO_ACTS
from markov_skill.rules.text import race_text
from markov_skill.systems.deeds import Deed, best_modifier, choose_ally, choose_deed, is_allowed
from markov_skill.systems.editions import monster_xp


class Size(NamedTuple):
    successes: int
    failures: int
    actions: int


class Liking(IntEnum):
    """How ready a typical player is to do a deed. Of the deeds that he likes most, he takes the one he is best at."""

    NEVER = 0
    LAST_RESORT = 1
    USUAL = 2
    URGENT = 3


SIZES = {"minor": Size(4, 4, 1), "standard": Size(8, 8, 2), "major": Size(12, 6, 2)}
MONSTERS = {SIZES["minor"]: 1, SIZES["standard"]: 2, SIZES["major"]: 5}
AID = {"Aid for +2": 2, "Aid for +4": 4, "Aid for +6": 6}
HARD_GAMBLE, EASY_GAMBLE = GAMBLES = "Hard check for two successes", "Easy check, risking a failure"


def stakes(deed: Deed) -> tuple[int, int]:
    """The successes for a pass in the progress phase, and the failures for a miss."""
    return {HARD_GAMBLE: (2, 0), EASY_GAMBLE: (1, 1)}.get(deed.name, (1, 0))


class FireLance(System):
    """The turns are the progress phase, and `end_round` begins the complications phase."""

    author = "FireLance"
    size_dial = "size"

    level = Whole(1, 1, 30, "sets the easy, moderate and hard DCs")
    size = OneOf("standard", tuple(SIZES), "sets the successes and the failures")
    successes = Whole(lambda system: SIZES[system.size].successes, 1, 1000, "successes needed to win")
    failures = Whole(lambda system: SIZES[system.size].failures, 1, 1000, "failures that lose")
    gambles = Switch(False, "a character may roll hard for two successes, or easy at the risk of a failure")
    aid = Switch(False, "a character may roll easy, moderate or hard to give another +2, +4 or +6 this round")
    aid_below = Chance(Fraction(1, 2), "with aid, one whose own chance is under this typically aids, even at a loss")
    free_order = Switch(False, "the party picks who goes next in the progress phase")
    targets = OneOf("random", ("random", "weakest"), "whom the game master picks in the complications phase")

    def variables(self) -> dict[str, AnyVariable]:
        variables: dict[str, AnyVariable] = {
            "successes": Track(self.successes, WIN),
            "failures": Track(self.failures, LOSS),
        }
        if self.aid:
            variables["aided"] = Count(
                low=0, high=6, each=self.everyone, per_round=True, shown="{who} has +{value} from aid"
            )
        if self.free_order:
            variables["acted"] = Flag(each=self.everyone, per_round=True, told=False)
        return variables

    def dcs(self) -> dict[str, int]:
        return {"moderate": self.moderate, "easy": self.easy, "hard": self.hard}

    def facts(self) -> dict[str, int]:
        """The source gives an award for its three sizes only."""
        monsters = MONSTERS.get(self.real_size())
        return {"xp": monsters * monster_xp(self.level)} if monsters else {}

    def lacks(self) -> dict[str, str]:
        if self.gambles:
            return {}
        return {"costly_misses": "without gambles, no check for a success brings a failure when it misses"}

    def real_size(self) -> Size:
        """Both scenarios act twice in a complications phase, or do what stands for that."""
        return Size(self.successes, self.failures, 2)

    def reading(self) -> list[str]:
        lines = {
            race_text(self.successes, self.failures): True,
            "A hard check earns two successes; an easy one earns one, and its miss is a failure.": self.gambles,
            "Aid gives +2, +4 or +6 to another's next check this round; the highest applies.": self.aid,
            "The party picks who goes next.": self.free_order,
            "The game master targets the character with the lowest modifier.": self.targets == "weakest",
        }
        return [line for line, holds in lines.items() if holds]

    @cached_property
    def easy(self) -> int:
        return 12 + self.level // 2

    @cached_property
    def moderate(self) -> int:
        return self.easy + 4 + (self.level - 1) // 10

    @cached_property
    def hard(self) -> int:
        return self.easy + 8 + 2 * ((self.level - 1) // 10)

    # What each complication says for itself

    def primary_skills(self, who: int) -> Sequence[str]:
        return self.skills

    def progress_deeds(self, who: int) -> list[Deed]:
        raise NotImplementedError

    def is_open(self, scene: Scene, who: int, deed: Deed) -> bool:
        raise NotImplementedError

    def liking(self, scene: Scene, deed: Deed) -> Liking:
        """It is not asked about gambles and aid."""
        raise NotImplementedError

    def penalty(self, scene: Scene, who: int) -> int:
        """On his checks in the progress phase."""
        return 0

    def is_still_to_act(self, scene: Scene, ally: int, who: int) -> bool:
        """In this progress phase, after the turn of `who`."""
        return not scene.acted[ally] if self.free_order else ally in scene.those_after(who)

    # The order of the progress phase

    def has_free_order(self) -> bool:
        return self.free_order

    def first_turn(self, scene: Scene) -> Next:
        return self.pick_next(scene) if self.free_order else self.take_turn(scene, 0)

    def after_turn(self, scene: Scene, who: int) -> Next:
        if not self.free_order:
            return super().after_turn(scene, who)
        scene.acted[who] = True
        return then(self.pick_next)

    def pick_next(self, scene: Scene) -> Next:
        """The party picks one who has not acted this round: typically the first listed."""
        if all(scene.acted):
            return then(self.end_round)
        who = scene.choose(self.everyone, ask=WHO_ACTS, allowed=lambda who: not scene.acted[who], label=self.name_of)
        return self.take_turn(scene, who)

    # What a character chooses

    def chosen_deed(self, scene: Scene, who: int) -> Deed | None:
        deeds = self.progress_deeds(who)
        return choose_deed(
            scene,
            who,
            deeds,
            lambda deed: self.is_open(scene, who, deed),
            typical=lambda: self.habit(scene, who, deeds),
        )

    def habit(self, scene: Scene, who: int, deeds: Sequence[Deed]) -> Deed | None:
        """The deed that he likes most. If it is an ordinary check, he may gamble or aid in its place."""

        def usable(deed: Deed) -> bool:
            return self.is_open(scene, who, deed) and is_allowed(scene, who, deed)

        plain = [deed for deed in deeds if deed.name not in (*AID, *GAMBLES)]
        plain.sort(key=lambda deed: (self.liking(scene, deed), self.party[who].modifier(deed.skill)), reverse=True)
        best = next(filter(usable, plain), None)
        if best is None or self.liking(scene, best) != Liking.USUAL:
            return best
        bonus = self.penalty(scene, who) + (int(scene.aided[who]) if self.aid else 0)
        rating = self.party[who].modifier(best.skill) + bonus
        if self.gambles:
            grades = [best, *(deed for deed in deeds if deed.name in GAMBLES and deed.skill == best.skill)]
            best = max(grades, key=lambda deed: self.expected_gain(scene, deed, rating))
        aids = [deed for deed in deeds if deed.name in AID and usable(deed)]
        return self.aid_or_roll(scene, who, best, aids, bonus) if aids else best

    def aid_or_roll(self, scene: Scene, who: int, own: Deed, aids: Sequence[Deed], bonus: int) -> Deed:
        """He aids if that is worth as much as his own check, or if `aid_below` says so."""

        def chance(deed: Deed) -> Fraction:
            return self.plain_chance(scene, deed.dc, self.party[who].modifier(deed.skill) + bonus)

        aid = max(aids, key=lambda deed: AID[deed.name] * chance(deed))
        if not chance(aid):
            return own
        own_gain = self.expected_gain(scene, own, self.party[who].modifier(own.skill) + bonus)
        if (ally := self.usual_ally(scene, who)) is None:
            return own if own_gain > 0 else aid  # it may still help in the complications phase
        if chance(own._replace(dc=self.moderate)) < self.aid_below:
            return aid
        rating = self.rating(ally) + self.penalty(scene, ally)
        lift = self.best_gain(scene, rating + AID[aid.name]) - self.best_gain(scene, rating)
        return aid if chance(aid) * lift >= own_gain else own

    def plain_chance(self, scene: Scene, dc: int | None, modifier: int) -> Fraction:
        """On a plain d20, whatever house rules then do to the check."""
        needed = (dc or self.moderate) + int(scene.dc_shift) - modifier
        return Fraction(max(0, min(20, 21 - needed)), 20)

    def expected_gain(self, scene: Scene, deed: Deed, modifier: int) -> Fraction:
        """Successes less failures."""
        chance, (successes, failures) = self.plain_chance(scene, deed.dc, modifier), stakes(deed)
        return chance * successes - (1 - chance) * failures

    def best_gain(self, scene: Scene, modifier: int) -> Fraction:
        """That of the ordinary check, or of a gamble if that is more."""
        gambles = (self.expected_gain(scene, deed, modifier) for deed in self.gamble_deeds([None]))
        return max([self.plain_chance(scene, self.moderate, modifier), *gambles])

    def rating(self, who: int) -> int:
        return best_modifier(self.party[who], self.primary_skills(who))

    def usual_ally(self, scene: Scene, who: int) -> int | None:
        """The next who is still to act, is better than he is, and has no aid yet."""
        better = (ally for ally in self.others(who) if self.rating(ally) > self.rating(who))
        return next((ally for ally in better if self.is_still_to_act(scene, ally, who) and not scene.aided[ally]), None)

    # Checks, gambles and Aid Another

    def attempt(
        self, scene: Scene, who: int, deed: Deed, kind: str = "turn", *, counted: bool = True, bonus: int = 0
    ) -> Check:
        """Any check, which uses up the aid that he was given."""
        assert deed.dc is not None
        if kind != "resist":
            bonus += self.penalty(scene, who)
        if self.aid:
            bonus += int(scene.aided[who])
            scene.aided[who] = 0
        return scene.check(who, deed.dc, deed.skill, bonus=bonus, kind=kind, counted=counted, name=deed.name)

    def make_progress(self, scene: Scene, who: int, deed: Deed) -> Check:
        """A check for successes, whose miss costs nothing unless it is the easy gamble."""
        check = self.attempt(scene, who, deed)
        scene.count(check, *stakes(deed))
        return check

    def gamble_deeds(self, skills: Sequence[str | None]) -> list[Deed]:
        grades = {HARD_GAMBLE: self.hard, EASY_GAMBLE: self.easy} if self.gambles else {}
        return [Deed(name, skill, dc) for name, dc in grades.items() for skill in skills]

    def aid_deeds(self, skills: Sequence[str | None]) -> list[Deed]:
        if not self.aid or len(self.party) == 1:
            return []
        grades = dict(zip(AID, (self.easy, self.moderate, self.hard), strict=True))
        return [Deed(name, skill, dc) for skill in skills for name, dc in grades.items()]

    def aid_another(self, scene: Scene, who: int, deed: Deed) -> Next:
        if self.attempt(scene, who, deed, "aid", counted=False):
            return then(self.give, who, AID[deed.name])
        return self.next_turn(scene, who)

    def give(self, scene: Scene, who: int, bonus: int) -> Next:
        def usual() -> int:
            ally = self.usual_ally(scene, who)
            return (who + 1) % len(self.party) if ally is None else ally

        ally = choose_ally(scene, bonus, self.others(who), usual)
        if scene.aided[ally] < bonus:
            scene.aided[ally] = bonus
        return self.next_turn(scene, who)

    def target(self, scene: Scene, modifiers: list[int]) -> int:
        """Whom a complication falls on, given what each would roll it with."""
        if self.targets == "weakest":
            return modifiers.index(min(modifiers))
        scene.announce_roll("Whom does the complication fall on?", self.name_of)
        return scene.pick(self.everyone)
