"""Rowing a Leaky Boat to Shore, FireLance's example of a complication."""

from markov_skill.rules import AnyVariable, Count, Ending, Flag, Next, OneOf, Scene, Switch, then
from markov_skill.systems.deeds import Deed
from markov_skill.systems.firelance import AID, FireLance, Liking
from markov_skill.systems.parties import LEVEL_4

BAIL, PRAY, ROW, PLUG = "Bail", "Pray", "Row", "Make whole"
MARKS = {"nature": "Read the currents", "perception": "Find the direct path"}
NOBODY = -1


class LeakyBoat(FireLance):
    """Row to shore before the boat sinks. It takes on a failure every round, and somebody may lose his footing.

    Athletics rows (or Arcana, with the trait mage_hand). Nature and Perception each set a mark, which adds a success
    to the next good stroke. Religion, with sea_god, gives one success. Endurance bails out a failure, and Arcana, with
    make_whole, stops this round's. A boat that sinks does so 5 squares from shore for each success still needed.
    A mark lasts until used, and the prayer may be tried until it succeeds. Typically a character bails when one more
    failure would sink the boat, and otherwise prays, rows or marks, whichever he is best at.
    """

    name = "leaky-boat"
    title = "Rowing a Leaky Boat to Shore"
    default_party = LEVEL_4
    default_party_level = 4

    level = FireLance.level.defaulting(4)
    size = OneOf("standard", ("standard", "major"), "sets the successes and the failures")
    marks = Switch(True, "Nature and Perception add to the next stroke; if false, each is a plain success")
    recovery = Switch(True, "Endurance may bail, and the Make Whole ritual may plug the leak")
    plugging = Switch(False, "typical play tries Make Whole where it would bail, and does not bail a plugged boat")
    prayer = OneOf(
        "one-success", ("one-success", "one-attempt"), "whether one attempt uses up Religion, or one success"
    )

    def variables(self) -> dict[str, AnyVariable]:
        return super().variables() | {
            "marked": Flag(each=tuple(MARKS), shown="The {who} mark is set"),
            "prayed": Flag(shown="The prayer is used up"),
            "plugged": Flag(per_round=True, told=False, shown="The holes are plugged for this round"),
            "off_balance": Count(
                NOBODY, NOBODY, len(self.party) - 1, told=False, shown="{whom} is off balance, and loses a turn"
            ),
        }

    def named_skills(self) -> tuple[str, ...]:
        return ("athletics", "arcana", *MARKS, "religion", "endurance", "acrobatics")

    def reading(self) -> list[str]:
        marks = "add a success to the next good stroke" if self.marks else "earn plain successes"
        return [
            *super().reading(),
            f"Nature and Perception {marks}.",
            f"Religion is good for {self.prayer.replace('-', ' ')}.",
            "Endurance and Make Whole can hold back the water." if self.recovery else "Nothing holds back the water.",
        ]

    # The progress phase

    def turn(self, scene: Scene, who: int) -> Next:
        if scene.off_balance == who:
            scene.say("{} is off balance and cannot act.", self.name_of(who))
            scene.off_balance = NOBODY
            return self.next_turn(scene, who)
        deed = self.chosen_deed(scene, who)
        if deed is None:
            pass
        elif deed.name in AID:
            return self.aid_another(scene, who, deed)
        elif deed.name in (BAIL, PLUG):
            self.hold_back_the_water(scene, who, deed)
        elif deed.name == PRAY:
            heard = bool(self.make_progress(scene, who, deed))
            scene.prayed = heard or self.prayer == "one-attempt"
        elif deed.skill not in MARKS or not self.marks:
            self.row(scene, who, deed)
        elif self.attempt(scene, who, deed, counted=False):
            scene.say("The next good stroke will earn one more success.")
            scene.marked[deed.skill] = True
        return self.next_turn(scene, who)

    def progress_deeds(self, who: int) -> list[Deed]:
        has = self.party[who].has
        deeds = {
            Deed(BAIL, "endurance", self.hard): self.recovery,
            Deed(PRAY, "religion", self.moderate): has("sea_god"),
            Deed(ROW, "athletics", self.moderate): True,
            Deed(ROW, "arcana", self.moderate): has("mage_hand"),
            **{Deed(name, skill, self.moderate): True for skill, name in MARKS.items()},
            Deed(PLUG, "arcana", self.hard): self.recovery and has("make_whole"),
        }
        primary = self.primary_skills(who)
        earning = [skill for skill in primary if skill not in MARKS or not self.marks]
        return [
            *(deed for deed, known in deeds.items() if known),
            *self.gamble_deeds(earning),
            *self.aid_deeds(primary),
        ]

    def primary_skills(self, who: int) -> list[str]:
        """His best first."""
        skills = ["athletics", *(["arcana"] if self.party[who].has("mage_hand") else []), *MARKS]
        return sorted(skills, key=self.party[who].modifier, reverse=True)

    def is_open(self, scene: Scene, who: int, deed: Deed) -> bool:
        def unmarked(skill: str | None) -> bool:
            return skill not in MARKS or not scene.marked[skill]

        if deed.name == BAIL:
            return bool(scene.failures > 0)
        if deed.name == PRAY:
            return not scene.prayed
        if deed.name in AID and not self.tells_skills_apart:
            return deed.skill == next(filter(unmarked, self.primary_skills(who)))
        return unmarked(deed.skill)

    def liking(self, scene: Scene, deed: Deed) -> Liking:
        if deed.name not in (BAIL, PLUG):
            return Liking.USUAL
        if scene.left("failures") > 1 or (scene.plugged if self.plugging else deed.name == PLUG):
            return Liking.NEVER
        return Liking.URGENT

    def is_still_to_act(self, scene: Scene, ally: int, who: int) -> bool:
        return super().is_still_to_act(scene, ally, who) and scene.off_balance != ally

    def row(self, scene: Scene, who: int, deed: Deed) -> None:
        if self.make_progress(scene, who, deed):
            for mark in MARKS:
                if scene.marked[mark]:
                    scene.say("{} adds a success.", mark.title())
                    scene.marked[mark] = False
                    scene.add("successes", 1)

    def hold_back_the_water(self, scene: Scene, who: int, deed: Deed) -> None:
        if not self.attempt(scene, who, deed, "recovery", counted=False):
            return
        if deed.name == BAIL:
            scene.say("A failure is bailed out.")
            scene.add("failures", -1)
        else:
            scene.say("The holes are plugged for this round.")
            scene.plugged = True

    # The complications phase

    def end_round(self, scene: Scene) -> Next:
        """Slow Sinking."""
        if not scene.plugged:
            scene.say("The boat takes on water: a failure.")
            scene.add("failures", 1)
        scene.plugged = False
        return then(self.unstable_footing)

    def unstable_footing(self, scene: Scene) -> Next:
        who = self.target(scene, [character.modifier("acrobatics") for character in self.party])
        scene.say("The boat lurches under {}.", self.name_of(who))
        footing = Deed("Unstable Footing", "acrobatics", self.moderate)
        steady = self.attempt(scene, who, footing, "resist", counted=False)
        scene.off_balance = NOBODY if steady else who
        return self.next_round(scene)

    def reached(self, scene: Scene, name: str, ending: Ending) -> Next:
        return ending.noting(squares=5 * int(scene.left("successes"))) if name == "failures" else ending
