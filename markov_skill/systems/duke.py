"""The Negotiation with the Duke and his advisor, FireLance's running example of a complication."""

from collections.abc import Sequence

from markov_skill.rules import AnyVariable, Check, Count, Flag, Next, OneOf, Scene, Switch, Then, then
from markov_skill.systems.actions import Action, choose_action
from markov_skill.systems.firelance import AID, FireLance
from markov_skill.systems.parties import LEVEL_4

PRIMARY = ("diplomacy", "insight", "bluff")
TOPICS = ("history", "religion", "streetwise")
HEEDED_AS = {"insight": "insight", "bluff": "speech", "diplomacy": "speech"}
"""The Duke picks on the lowest total of each of these two kinds."""
QUESTIONS = {"insight": "why he is staring", "speech": "what he has just said"}
DISCREDIT = "Discredit the advisor"
NOBODY = -1


class Duke(FireLance):
    """Persuade the Duke, who questions whoever did worst, while his advisor works against the party.

    Diplomacy, Insight and Bluff earn successes, History earns one, and Intimidate is a failure. Then the Duke and the
    advisor each take one of their three actions, at random among those whose condition holds; a miss is a failure.
    Of the checks and characters that may answer, the likeliest to pass is taken. A total includes any -2, and of equal
    totals the first listed is the lowest. The advisor misses a Bluff that meets the hard DC, and of several that do not
    he takes up the last. Typically each character uses the open progress skill that he is best at.
    """

    name = "duke"
    title = "The Negotiation with the Duke, as a skill complication"
    default_party = LEVEL_4
    default_party_level = 4

    level = FireLance.level.defaulting(4)
    size = OneOf("standard", ("standard", "major"), "sets the successes, the failures and the XP")
    recovery = Switch(False, "hard Religion or Streetwise may undo a failure that the advisor caused")
    advisor_notices = OneOf("weak", ("weak", "all"), "which Bluffs he takes up: those under the hard DC, or all")

    def variables(self) -> dict[str, AnyVariable]:
        last = len(self.party) - 1
        variables: dict[str, AnyVariable] = {
            "history_used": Flag(),
            "doubted": Flag(each=self.everyone, told=False),
            "rattled": Flag(each=self.everyone, told=False),
            "lowest_total": Count(each=tuple(QUESTIONS), per_round=True, told=False),
            "lowest_by": Count(NOBODY, NOBODY, last, each=tuple(QUESTIONS), per_round=True, told=False),
            "bluffer": Count(NOBODY, NOBODY, last, per_round=True, told=False),
        }
        if self.recovery:
            variables["advisor_failures"] = Count(low=0)
        return super().variables() | variables

    def reading(self) -> list[str]:
        lines = {
            "The advisor misses a Bluff that meets the hard DC.": self.advisor_notices == "weak",
            "The advisor notices every Bluff.": self.advisor_notices == "all",
            "Hard Religion or Streetwise undoes a failure that the advisor caused.": self.recovery,
        }
        return super().reading() + [line for line, holds in lines.items() if holds]

    # The progress phase

    def turn(self, scene: Scene, who: int) -> Next:
        action = choose_action(
            scene,
            who,
            self.progress_actions(who),
            is_open=lambda action: self.is_open(scene, action),
            prefer=lambda action: (self.habit(scene, action), action.dc and self.party[who].modifier(action.skill)),
        )
        if action is None:
            return self.next_turn(scene, who)
        if action.dc is None:
            scene.say("The Duke will not be threatened: a failure.")
            scene.add("failures", 1)
            return self.next_turn(scene, who)
        penalty = -2 * scene.doubted[who]
        if action.name in AID:
            return self.aid_another(scene, who, action, penalty)
        if action.name == DISCREDIT:
            if self.attempt(scene, who, action, "recovery", counted=False, bonus=penalty):
                scene.say("The advisor is discredited, and a failure is negated.")
                scene.add("advisor_failures", -1)
                scene.add("failures", -1)
            return self.next_turn(scene, who)
        check = self.attempt(scene, who, action, bonus=penalty)
        passed = scene.count(check, failures=0)
        if action.skill == "history":
            scene.history_used = passed
        else:
            self.take_note(scene, check)
        return self.next_turn(scene, who)

    def progress_actions(self, who: int) -> list[Action]:
        return [
            *(Action(skill.title(), skill, self.moderate) for skill in (*PRIMARY, "history")),
            *(Action(DISCREDIT, skill, self.hard) for skill in ("religion", "streetwise") if self.recovery),
            *self.aid_actions(max(PRIMARY, key=self.party[who].modifier)),
            Action("Intimidate", "intimidate"),
        ]

    def is_open(self, scene: Scene, action: Action) -> bool:
        if action.name == DISCREDIT:
            return bool(scene.advisor_failures > 0 and scene.failures > 0)
        return action.skill != "history" or not scene.history_used

    def habit(self, scene: Scene, action: Action) -> int:
        """How much a typical player likes this kind of action."""
        if action.name == DISCREDIT:
            return 3 if scene.left("failures") <= 2 else 1
        return 0 if action.dc is None else 1 if action.name in AID else 2

    def take_note(self, scene: Scene, check: Check) -> None:
        """What the Duke and the advisor will remember of a check."""
        kind, total = HEEDED_AS[str(check.skill)], int(check.total)
        if (
            scene.lowest_by[kind] == NOBODY
            or scene.lowest_total[kind] > total
            or (self.free_order and scene.lowest_total[kind] == total and scene.lowest_by[kind] > check.who)
        ):
            scene.lowest_total[kind], scene.lowest_by[kind] = total, check.who
        if check.skill == "bluff" and (self.advisor_notices == "all" or total < self.hard + scene.dc_shift):
            scene.bluffer = check.who

    def after_turn(self, scene: Scene, who: int) -> Next:
        """Once all have rolled, it matters only who was lowest."""
        onward = super().after_turn(scene, who)
        if isinstance(onward, Then) and onward.step == self.end_round:
            for kind in QUESTIONS:
                scene.lowest_total[kind] = 0
        return onward

    # The complications phase

    def end_round(self, scene: Scene) -> Next:
        """The Duke's action."""
        if kinds := [kind for kind in QUESTIONS if scene.lowest_by[kind] != NOBODY]:
            kind = scene.pick(kinds)
            who = int(scene.lowest_by[kind])
            scene.say("The Duke asks {} {}.", self.name_of(who), QUESTIONS[kind])
            self.answer(scene, [who], bluff=self.moderate, diplomacy=self.moderate)
        else:
            scene.say("The Duke grows weary.")
            self.answer(scene, self.everyone, bluff=self.hard, diplomacy=self.hard)
        for kind in QUESTIONS:
            scene.lowest_total[kind], scene.lowest_by[kind] = 0, NOBODY
        return then(self.advisor)

    def advisor(self, scene: Scene) -> Next:
        actions = [self.raise_a_point, self.taunt]
        check = scene.pick(actions if scene.bluffer == NOBODY else [self.sense_something_odd, *actions])(scene)
        if self.recovery and not check:
            scene.add("advisor_failures", check.failures)
        return self.next_round(scene)

    def sense_something_odd(self, scene: Scene) -> Check:
        who = int(scene.bluffer)
        scene.say("The advisor casts doubt on the Bluff of {}.", self.name_of(who))
        if not (check := self.answer(scene, [who], diplomacy=self.moderate, bluff=self.hard)):
            scene.say("{} is doubted: -2 in progress phases.", self.name_of(who))
            scene.doubted[who] = True
        return check

    def raise_a_point(self, scene: Scene) -> Check:
        topic = scene.pick(TOPICS)
        scene.say("The advisor raises a point of {}.", topic.title())
        return self.answer(scene, self.everyone, **{topic: self.moderate}, diplomacy=self.hard)

    def taunt(self, scene: Scene) -> Check:
        dcs = {"insight": self.moderate, "diplomacy": self.hard}
        who = self.target(scene, [self.best_answer(who, dcs)[0] for who in self.everyone])
        scene.say("The advisor taunts {}.", self.name_of(who))
        if not (check := self.answer(scene, [who], **dcs)):
            scene.say("{} is rattled: -2 in complications phases.", self.name_of(who))
            scene.rattled[who] = True
        return check

    def answer(self, scene: Scene, candidates: Sequence[int], **dcs: int) -> Check:
        """The likeliest to pass of these characters, with these skills at these DCs, rolls to avoid a failure."""
        ranked = sorted(((self.best_answer(who, dcs)[0], -who) for who in candidates), reverse=True)
        standings: list[tuple[int, int]] = []
        for edge, place in ranked:
            if standings and not self.aid and (edge, place) < max(standings):
                break  # no need to ask who else is rattled
            aided = int(scene.aided[-place]) if self.aid else 0
            standings.append((edge + aided - 2 * scene.rattled[-place], place))
        who = -max(standings)[1]
        skill = self.best_answer(who, dcs)[1]
        check = self.attempt(scene, who, Action("Answer", skill, dcs[skill]), "resist", bonus=-2 * scene.rattled[who])
        scene.count(check, successes=0)
        return check

    def best_answer(self, who: int, dcs: dict[str, int]) -> tuple[int, str]:
        """His modifier less the DC, and the skill, where that is highest."""
        edges = {skill: self.party[who].modifier(skill) - dc for skill, dc in dcs.items()}
        skill = max(edges, key=edges.__getitem__)
        return edges[skill], skill
