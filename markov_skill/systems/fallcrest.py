"""The Siege of Fallcrest."""

from functools import cached_property

from markov_skill.rules import (
    LOSS,
    WIN,
    AnyVariable,
    Check,
    Count,
    Ending,
    Flag,
    Next,
    OneOf,
    Pool,
    Scene,
    Switch,
    System,
    Track,
    Whole,
    then,
)  # fmt: skip
from markov_skill.systems.deeds import Deed, choose_ally, choose_deed, is_allowed
from markov_skill.systems.editions import DIFFICULTIES, EDITIONS, monster_xp, skill_dc
from markov_skill.systems.fallcrest_deeds import (
    ARCANA,
    ATHLETICS,
    BLUFF,
    COUNTED,
    DEEDS,
    FIGHT,
    INSIGHT,
    INTIMIDATE,
    LOOKOUT,
    PARLEY,
    PASS,
    RELIGION,
    RESCUE,
    STEALTH,
    STRIKE,
    TEND,
    THIEVERY,
    TRAPS,
)  # fmt: skip
from markov_skill.systems.parties import LEVEL_9


class Fallcrest(System):
    """Hold the town against the gnolls: {successes} successes before 3 failures, by the end of day {days}.

    Each failure changes the fight.
    A round is a day, and only its first counted miss is a failure; each later one is a casualty. Which actions are
    open, and at what DC, depends on the failures so far. If the days run out the town is relieved, which is no win.
    Parley counts as a success. Arcana's +2 holds only while there are two failures. A miss at Athletics or Intimidate
    obeys the limit of one failure a day. Surges lost include those sacrificed. Typically each takes the counted action
    that is likeliest to succeed, and sacrifices nothing.
    """

    name = "fallcrest"
    title = "The Siege of Fallcrest"
    author = "Rob Donoghue"
    default_party = LEVEL_9
    default_party_level = 9
    size_dial = "successes"
    retired_parameters = ("every_action",)

    level = Whole(9, 1, 30, "sets the DCs")
    edition = OneOf("compendium", EDITIONS, "whose table gives the DCs; the siege was written under the errata")
    days = Whole(5, 1, 100, "days until the reinforcements come")
    successes = Whole(8, 1, 100, "successes needed to win")
    surges = Whole(0, 0, 20, "healing surges that each character is willing to sacrifice to Stand and Fight")
    relief = OneOf("relieved", ("relieved", "win", "loss"), "the ending when the days run out")
    sermon = OneOf(
        "one-attempt", ("one-attempt", "one-success"), "whether one attempt uses up Religion, or one success"
    )
    insight_difficulty = OneOf("moderate", ("moderate", "easy"), "the DC of Insight")
    arcana_lasts = Switch(False, "Arcana's +2 holds from the second failure on, even if that is cancelled")
    traps_last = Switch(False, "the +2 from traps may go to one who acts only on the next day")
    daring_fails = Switch(False, "a miss at Athletics or Intimidate is a failure even if the day has had one")
    starting_surges = Whole(0, 0, 50, "each character's healing surges; if 0, as many as his party file says")
    rescuing = Switch(False, "typical play goes after each casualty, if it has even odds of bringing him back")
    regain_surges = Switch(False, "report the surges that tending allies gives back, as surges_regained")

    def variables(self) -> dict[str, AnyVariable]:
        return {
            "successes": Track(self.successes, WIN),
            "failures": Track(3, LOSS),
            "days": Pool(self.days, Ending(self.relief)),
            "failed_today": Flag(
                per_round=True, told=False, shown="Today has had its failure, so a miss is a casualty"
            ),
            "gap_to_hold": Flag(told=False, shown="There is a gap to hold, with Intimidate"),
            "bluffs": Count(low=0, shown="Bluffs that the gnolls have grown wise to: {value}"),
            "ambushes": Count(low=0, shown="Ambushes that the gnolls have grown wise to: {value}"),
            "unrescued": Count(low=0, shown="Fallen allies to rescue: {value}"),
            "done": Flag(each=(INSIGHT, RELIGION, ARCANA, ATHLETICS, INTIMIDATE), shown="{who} is used up"),
            "keep_reached": Flag(shown=""),
            "forewarned": Flag(each=self.everyone, shown="{who} has +2 to his next check"),
            "sacrificed": Count(
                low=0,
                high=self.surges,
                each=self.everyone if self.surges else (),
                shown="Surges that {who} has sacrificed: {value}",
            ),
            "wounds": Count(
                low=0, each=self.everyone if self.regain_surges else (), shown="Surges that {who} has lost: {value}"
            ),
        }

    def tallies(self) -> tuple[str, ...]:
        return ("casualties", "rescued", "surges_lost", *(["surges_regained"] if self.regain_surges else []))

    def gains(self) -> tuple[str, ...]:
        return ("rescued", "surges_regained") if self.regain_surges else ("rescued",)

    def dcs(self) -> dict[str, int]:
        return {"moderate": self.table["moderate"]} | self.table

    def named_skills(self) -> tuple[str, ...]:
        return tuple(skill for tactic in DEEDS.values() for skill in tactic.skills)

    def facts(self) -> dict[str, int]:
        """A challenge of complexity 3 is worth three monsters."""
        return {"xp": 3 * monster_xp(self.level)} if self.successes == 8 else {}

    def reading(self) -> list[str]:
        lines = {
            f"{self.successes} successes before 3 failures, of which a day can bring one.": True,
            f"When day {self.days} ends, the ending is {self.relief}.": True,
            f"Surges that each character may sacrifice: {self.surges}.": self.surges,
            "Religion may be tried until it succeeds.": self.sermon == "one-success",
            "Insight is easy.": self.insight_difficulty == "easy",
            "Arcana's +2 outlasts a cancelled second failure.": self.arcana_lasts,
            "The +2 from traps lasts into the next day.": self.traps_last,
            "A miss at Athletics or Intimidate is always a failure.": self.daring_fails,
            "Intimidate costs a character half of his healing surges.": any(map(self.surges_of, self.everyone)),
            "Typical play goes after each casualty.": self.rescuing,
        }
        return [line for line, holds in lines.items() if holds]

    @cached_property
    def table(self) -> dict[str, int]:
        return {difficulty: skill_dc(self.edition, self.level, difficulty) for difficulty in DIFFICULTIES}

    def surges_of(self, who: int) -> int:
        """0 if that is not known."""
        return self.starting_surges or self.party[who].count("healing_surges")

    # What a character can do

    @cached_property
    def deeds(self) -> list[list[list[Deed]]]:
        """By character and by failures so far, at their DCs before the gnolls have learnt anything."""
        return [[self.deeds_at(who, stage) for stage in range(3)] for who in self.everyone]

    def deeds_at(self, who: int, stage: int) -> list[Deed]:
        deeds = []
        for name, (skills, difficulties, per_failure) in DEEDS.items():
            if difficulty := self.insight_difficulty if name == INSIGHT else difficulties[stage]:
                dc = self.table[difficulty] + per_failure * stage
                deeds += [Deed(name, skill, dc) for skill in self.skills_to_weigh(who, skills)]
                if name == LOOKOUT:
                    deeds.append(Deed(name, "insight", dc))
        return [*deeds, Deed(PASS)]

    def is_open(self, scene: Scene, who: int, deed: Deed) -> bool:
        if deed.name in (INSIGHT, RELIGION, ARCANA, ATHLETICS):
            return not scene.done[deed.name]
        if deed.name == INTIMIDATE:
            return bool(scene.gap_to_hold)
        if deed.name in (STRIKE, RESCUE):
            return bool(scene.unrescued > 0)
        if deed.name in (TRAPS, LOOKOUT):
            return bool(self.can_warn(who, deed.name)) and (deed.skill != "insight" or scene.done[INSIGHT])
        return deed.name != TEND or len(self.party) > 1

    def can_warn(self, who: int, name: str) -> list[int]:
        """Those who act later this day come first."""
        tomorrow = self.everyone[:who] if name == TRAPS and self.traps_last else []
        return [*self.everyone[who + 1 :], *tomorrow]

    def dc(self, scene: Scene, deed: Deed) -> int:
        """The gnolls grow wise to tricks and to ambushes."""
        lessons = scene.bluffs if deed.name == BLUFF else scene.ambushes if deed.name == STEALTH else 0
        return (deed.dc or 0) + 5 * int(lessons)

    def bonus(self, scene: Scene, who: int, stage: int) -> int:
        moonlight = (stage == 2 or (self.arcana_lasts and scene.keep_reached)) and scene.done[ARCANA]
        return int(2 * moonlight + 2 * scene.forewarned[who])

    def edge(self, who: int, deed: Deed, dc: int | None = None) -> int:
        """His modifier less the unshifted DC, by default the one before the gnolls have learnt anything."""
        return self.party[who].modifier(deed.skill) - (dc or deed.dc or 0)

    def habit(self, scene: Scene, who: int, stage: int) -> Deed:
        """The first of the counted deeds that are likeliest to pass. All sure ones tie, and so do all hopeless ones.

        With `rescuing`, he first tries a rescue that strikes, or else a plain one, if he has even odds.
        """
        bonus = self.bonus(scene, who, stage)

        def edges(*names: str) -> dict[Deed, int]:
            named = (deed for deed in self.deeds[who][stage] if deed.name in names)
            usable = (deed for deed in named if self.is_open(scene, who, deed) and is_allowed(scene, who, deed))
            return {deed: self.edge(who, deed, self.dc(scene, deed)) for deed in usable}

        def passes(roll: int, edge: int) -> bool:
            return roll + edge + bonus >= scene.dc_shift

        for deed, edge in edges(STRIKE, RESCUE).items() if self.rescuing else ():
            if passes(11, edge):
                return deed
        if not (counted := edges(*COUNTED)):
            return Deed(PASS)
        best = max(counted.values())
        return next(deed for deed, edge in counted.items() if edge == best or passes(1, edge) or not passes(20, best))

    # A turn

    def turn(self, scene: Scene, who: int) -> Next:
        stage = 0 if scene.failures <= 0 else 1 if scene.failures <= 1 else 2
        deed = choose_deed(
            scene,
            who,
            self.deeds[who][stage],
            is_open=lambda deed: self.is_open(scene, who, deed),
            typical=lambda: self.habit(scene, who, stage),
        )
        scene.gap_to_hold = False
        if deed is None or deed.name == PASS:
            scene.forewarned[who] = False
            scene.add("failures", 1)
            return self.next_turn(scene, who)
        bonus = self.bonus(scene, who, stage) + (2 * self.sacrifice(scene, who) if deed.name == FIGHT else 0)
        scene.forewarned[who] = False
        if self.arcana_lasts and stage == 2:
            scene.keep_reached = True
        risky = deed.name in (*COUNTED, ATHLETICS, INTIMIDATE, THIEVERY)
        check = scene.check(who, self.dc(scene, deed), deed.skill, bonus=bonus, counted=risky, name=deed.name)
        passed = self.count(scene, check, deed.name) if risky else bool(check)
        self.aftermath(scene, who, deed.name, passed)
        if passed and deed.name in (TRAPS, LOOKOUT):
            return then(self.warn, who, deed.name)
        return self.next_turn(scene, who)

    def sacrifice(self, scene: Scene, who: int) -> int:
        most = min(self.surges, self.surges_of(who) or self.surges)
        if not most:
            return 0
        surges = scene.choose(
            range(most + 1),
            ask="How many healing surges are sacrificed?",
            allowed=lambda surges: not surges or scene.sacrificed[who] <= most - surges,
        )
        scene.sacrificed[who] += surges
        self.lose_surges(scene, who, surges)
        return surges

    def count(self, scene: Scene, check: Check, name: str) -> bool:
        """With `daring_fails`, a miss at Athletics or Intimidate is judged as if the day had had no failure."""
        reopened = self.daring_fails and name in (ATHLETICS, INTIMIDATE) and scene.failed_today
        if reopened:
            scene.failed_today = False
        passed = scene.count(check, successes=1 if name in COUNTED else 0)
        if reopened:
            scene.failed_today = True
        return passed

    def admit(self, scene: Scene, name: str, amount: int) -> int:
        """Whichever rule brings them, only the day's first setback counts as failures. Each later one is a casualty."""
        if name != "failures":
            return amount
        if scene.failed_today:
            scene.say("An ally falls in the town's defence.")
            scene.tally("casualties")
            scene.add("unrescued", 1)
            return 0
        scene.say("The gnolls gain ground.")
        scene.failed_today = True
        scene.gap_to_hold = not scene.done[INTIMIDATE]
        return amount

    def aftermath(self, scene: Scene, who: int, name: str, passed: bool) -> None:
        if name in (ATHLETICS, INTIMIDATE) or (name == RELIGION and self.sermon == "one-attempt"):
            scene.done[name] = True
        if name == STEALTH:
            scene.add("ambushes", 1)
        elif name == INTIMIDATE:
            scene.gap_to_hold = False
            self.lose_surges(scene, who, self.surges_of(who) // 2)
        if not passed:
            self.lose_surges(scene, who, int(name in (PARLEY, TRAPS, LOOKOUT)))
        elif name in (INSIGHT, RELIGION, ARCANA):
            scene.done[name] = True
        elif name == BLUFF:
            scene.add("bluffs", 1)
        elif name in (STRIKE, RESCUE):
            scene.tally("rescued")
            scene.add("unrescued", -1)
        elif name in (ATHLETICS, INTIMIDATE):
            scene.say("The gnolls are thrown back: a failure is cancelled.")
            scene.add("failures", -1)
            if name == INTIMIDATE:
                scene.failed_today = False
        elif name == TEND and self.regain_surges:
            ally = max(self.others(who), key=lambda ally: 2 if scene.wounds[ally] >= 2 else int(scene.wounds[ally]))
            regained = int(min(2, scene.wounds[ally]))
            scene.wounds[ally] -= regained
            scene.tally("surges_regained", regained)

    def warn(self, scene: Scene, who: int, name: str) -> Next:
        scene.forewarned[choose_ally(scene, 2, self.can_warn(who, name))] = True
        return self.next_turn(scene, who)

    def lose_surges(self, scene: Scene, who: int, surges: int) -> None:
        if surges:
            scene.tally("surges_lost", surges)
            if self.regain_surges:
                scene.wounds[who] += surges

    def after_turn(self, scene: Scene, who: int) -> Next:
        if not scene.those_after(who):
            scene.add("days", -1)
        return super().after_turn(scene, who)
