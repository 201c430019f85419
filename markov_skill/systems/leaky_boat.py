"""Rowing a Leaky Boat to Shore, FireLance's example of a complication."""

from markov_skill.rules import AnyVariable, Count, Ending, Flag, Next, OneOf, Scene, Switch, then
from markov_skill.systems.actions import Action, choose_action
from markov_skill.systems.firelance import AID, FireLance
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
    size = OneOf("standard", ("standard", "major"), "sets the successes, the failures and the XP")
    marks = Switch(True, "Nature and Perception add to the next stroke; if false, each is a plain success")
    recovery = Switch(True, "Endurance may bail, and the Make Whole ritual may plug the leak")
    prayer = OneOf("one-success", ("one-success", "one-attempt"), "what uses up Religion")

    def variables(self) -> dict[str, AnyVariable]:
        return super().variables() | {
            "marked": Flag(each=tuple(MARKS)),
            "prayed": Flag(),
            "plugged": Flag(per_round=True, told=False),
            "off_balance": Count(NOBODY, NOBODY, len(self.party) - 1, told=False),
        }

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
        action = choose_action(
            scene,
            who,
            self.progress_actions(who),
            is_open=lambda action: self.is_open(scene, who, action),
            prefer=lambda action: (self.habit(scene, action), self.party[who].modifier(action.skill)),
        )
        if action is None:
            pass
        elif action.name in AID:
            return self.aid_another(scene, who, action)
        elif action.name in (BAIL, PLUG):
            self.hold_back_the_water(scene, who, action)
        elif action.name == PRAY:
            heard = scene.count(self.attempt(scene, who, action), failures=0)
            scene.prayed = heard or self.prayer == "one-attempt"
        elif action.name == ROW or not self.marks:
            self.row(scene, who, action)
        elif self.attempt(scene, who, action, counted=False):
            scene.say("The next good stroke will earn one more success.")
            scene.marked[action.skill] = True
        return self.next_turn(scene, who)

    def progress_actions(self, who: int) -> list[Action]:
        has = self.party[who].has
        actions = {
            Action(BAIL, "endurance", self.hard): self.recovery,
            Action(PRAY, "religion", self.moderate): has("sea_god"),
            Action(ROW, "athletics", self.moderate): True,
            Action(ROW, "arcana", self.moderate): has("mage_hand"),
            **{Action(name, skill, self.moderate): True for skill, name in MARKS.items()},
            Action(PLUG, "arcana", self.hard): self.recovery and has("make_whole"),
        }
        aid = (action for skill in self.primary_skills(who) for action in self.aid_actions(skill))
        return [*(action for action, known in actions.items() if known), *aid]

    def primary_skills(self, who: int) -> list[str]:
        """His best first."""
        skills = ["athletics", *(["arcana"] if self.party[who].has("mage_hand") else []), *MARKS]
        return sorted(skills, key=self.party[who].modifier, reverse=True)

    def is_open(self, scene: Scene, who: int, action: Action) -> bool:
        def unmarked(skill: str | None) -> bool:
            return skill not in MARKS or not scene.marked[skill]

        if action.name == BAIL:
            return bool(scene.failures > 0)
        if action.name == PRAY:
            return not scene.prayed
        if action.name in AID:
            return action.skill == next(filter(unmarked, self.primary_skills(who)))
        return unmarked(action.skill)

    def habit(self, scene: Scene, action: Action) -> int:
        """How much a typical player likes this kind of action."""
        if action.name == BAIL:
            return 2 if scene.left("failures") <= 1 else 0
        return 0 if action.name == PLUG or action.name in AID else 1

    def row(self, scene: Scene, who: int, action: Action) -> None:
        if scene.count(self.attempt(scene, who, action), failures=0):
            for mark in MARKS:
                if scene.marked[mark]:
                    scene.say("{} adds a success.", mark.title())
                    scene.marked[mark] = False
                    scene.add("successes", 1)

    def hold_back_the_water(self, scene: Scene, who: int, action: Action) -> None:
        if not self.attempt(scene, who, action, "recovery", counted=False):
            return
        if action.name == BAIL:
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
        footing = Action("Unstable Footing", "acrobatics", self.moderate)
        steady = self.attempt(scene, who, footing, "resist", counted=False)
        scene.off_balance = NOBODY if steady else who
        return self.next_round(scene)

    def reached(self, scene: Scene, name: str, ending: Ending) -> Next:
        return ending.noting(squares=5 * int(scene.left("successes"))) if name == "failures" else ending
