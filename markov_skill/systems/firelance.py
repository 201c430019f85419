"""What FireLance's skill complications share: sizes, DCs, the two phases, Aid Another and the XP award."""

from functools import cached_property
from typing import NamedTuple

from markov_skill.rules import (
    LOSS,
    WIN,
    AnyVariable,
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
from markov_skill.systems.actions import Action, choose_ally
from markov_skill.systems.editions import monster_xp


class Size(NamedTuple):
    successes: int
    failures: int
    actions: int
    monsters: int


SIZES = {"minor": Size(4, 4, 1, 1), "standard": Size(8, 8, 2, 2), "major": Size(12, 6, 2, 5)}
AID = {"Aid for +2": 2, "Aid for +4": 4, "Aid for +6": 6}


class FireLance(System):
    """The turns are the progress phase, and `end_round` begins the complications phase."""

    author = "FireLance"
    size_dial = "size"

    level = Whole(1, 1, 30, "sets the easy, moderate and hard DCs")
    size = OneOf("standard", tuple(SIZES), "sets the successes, the failures and the XP")
    successes = Whole(lambda system: SIZES[system.size].successes, 1, 1000, "successes needed to win")
    failures = Whole(lambda system: SIZES[system.size].failures, 1, 1000, "failures that lose")
    aid = Switch(False, "a character may roll easy, moderate or hard to give another +2, +4 or +6 this round")
    free_order = Switch(False, "the party picks who goes next in the progress phase")
    targets = OneOf("random", ("random", "weakest"), "whom the game master picks in the complications phase")

    def variables(self) -> dict[str, AnyVariable]:
        variables: dict[str, AnyVariable] = {
            "successes": Track(self.successes, WIN),
            "failures": Track(self.failures, LOSS),
        }
        if self.aid:
            variables["aided"] = Count(low=0, high=6, each=self.everyone, per_round=True)
        if self.free_order:
            variables["acted"] = Flag(each=self.everyone, per_round=True, told=False)
        return variables

    def dcs(self) -> dict[str, int]:
        return {"moderate": self.moderate, "easy": self.easy, "hard": self.hard}

    def facts(self) -> dict[str, int]:
        return {"xp": SIZES[self.size].monsters * monster_xp(self.level)}

    def reading(self) -> list[str]:
        lines = {
            f"{self.successes} successes before {self.failures} failures.": True,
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

    # The order of the progress phase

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
        who = scene.choose(
            self.everyone, ask="Who goes next?", allowed=lambda who: not scene.acted[who], label=self.name_of
        )
        return self.take_turn(scene, who)

    # Checks and Aid Another

    def attempt(
        self, scene: Scene, who: int, action: Action, kind: str = "turn", *, counted: bool = True, bonus: int = 0
    ) -> Check:
        """Any check, which uses up the aid that he was given."""
        assert action.dc is not None
        if self.aid:
            bonus += int(scene.aided[who])
            scene.aided[who] = 0
        return scene.check(who, action.dc, action.skill, bonus=bonus, kind=kind, counted=counted)

    def aid_actions(self, skill: str | None) -> list[Action]:
        if not self.aid or len(self.party) == 1:
            return []
        return [Action(name, skill, dc) for name, dc in zip(AID, (self.easy, self.moderate, self.hard), strict=True)]

    def aid_another(self, scene: Scene, who: int, action: Action, penalty: int = 0) -> Next:
        if self.attempt(scene, who, action, "aid", counted=False, bonus=penalty):
            return then(self.give, who, AID[action.name])
        return self.next_turn(scene, who)

    def give(self, scene: Scene, who: int, bonus: int) -> Next:
        ally = choose_ally(scene, who, bonus, self.others(who))
        if scene.aided[ally] < bonus:
            scene.aided[ally] = bonus
        return self.next_turn(scene, who)

    def target(self, scene: Scene, modifiers: list[int]) -> int:
        """Whom a complication falls on, given what each would roll it with."""
        return modifiers.index(min(modifiers)) if self.targets == "weakest" else scene.pick(self.everyone)
