"""One `[[action]]` of a file, compiled: when it is open, its DC, its limits and its effects."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from markov_skill.language.approaches import written_parts
from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.effects import Effect, effects
from markov_skill.language.compiler.formulas import condition, dc_formula, formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term, tested
from markov_skill.language.compiler.vocabulary import OWN_CHECKS, Vocabulary
from markov_skill.language.declarations import skills_of, title_of
from markov_skill.language.foresight import Foresight, Judged
from markov_skill.language.rule import Limit
from markov_skill.language.shapes import Entry
from markov_skill.language.source import placed
from markov_skill.rules import Check, Scene, Then
from markov_skill.rules.course import course_of
from markov_skill.rules.discovery import learn, roll_to_discover
from markov_skill.rules.habits import would_discover, would_help
from markov_skill.rules.text import name_key

OF_A_ROLL = ("skills", "dc", "bonus", "success", "failure", "counts")


def _dc_of(entry: Entry, scope: Scope) -> Term | None:
    """One for all its skills, or each skill's own."""
    if not isinstance(entry.get("skills"), Entry):
        return dc_formula(entry["dc"], scope) if "dc" in entry else None
    entry.refuse(["dc"], "Each of this action's skills has its DC already. Remove dc.")
    dcs = {name_key(skill): dc_formula(written, scope) for skill, written in entry["skills"].items()}
    if not dcs or list(dcs) != skills_of(entry):
        advice = "List each once, with its DC, as in skills = { athletics = 15, stealth = 13 }."
        raise entry.place.at("skills").error(f"These are no skills with a DC each. {advice}")
    return Term(lambda moment: dcs[moment.skill or ""].run(moment))


class Action:
    def __init__(
        self, number: int, entry: Entry, words: Vocabulary, begin: Callable[[Moment, ActionOption], bool]
    ) -> None:
        self.number, self.entry, self.title, self.skills = number, entry, title_of(entry), skills_of(entry)
        self.rolls = entry.get("roll", True)
        self.is_plain = entry.keys() <= {"name", "text"}
        self.counts = self.rolls and entry.get("counts", "discovers" not in entry)
        limit = entry.get("limit", Entry({}, entry.place))
        if not self.rolls:
            entry.refuse(OF_A_ROLL, "An action without a roll has no {key}. Remove one of the two.")
        if "limit" in entry and not limit.keys() & {"attempts", "successes"}:
            raise limit.place.error("An action's limit needs attempts or successes. Add one, as in attempts = 1.")
        choosing = Scope(words, entry.place, "in choosing an action", ("play", "character", "skill"))
        rating = Scope(words, entry.place, "in an action's DC or bonus", ("play", "character", "skill", "check"))
        self.words, self.foresight = words, Foresight()
        habit = choosing.but(chance=self.chance if self.rolls else None)
        opening = choosing.but(used=set())
        test = formula(entry["if"], opening) if "if" in entry else None
        self.open_if = placed(entry["if"].place, tested)(test) if test else None
        self.typical = condition(entry["typical"], habit) if "typical" in entry else None
        self.opened_by = set(opening.used)
        """The names in its `if`."""
        self.helps = "helps" in entry and words.system.has_obstacles
        self.can_be_taken = test is None or test.value != 0
        """False if the settings alone rule it out."""
        self.discovers = self._discovers(words) if "discovers" in entry else None
        self.has_dc_for_each_skill = isinstance(entry.get("skills"), Entry)
        self.dc = _dc_of(entry, rating)
        self.then_dc = dc_formula(limit["then_dc"], rating) if "then_dc" in limit else None
        self.bonus = formula(entry["bonus"], rating) if "bonus" in entry else None
        self.limits = {
            key: Limit(f"{key} at {self.title}", limit, key, choosing, self.skills)
            for key in ("attempts", "successes")
            if key in limit
        }
        self.do, self.success, self.failure = (self._effects(key, words) for key in ("do", "success", "failure"))
        self.begin = begin
        self.unlocked_by: list[Counter] = []
        self.succeeded: Counter | None = None

    def _discovers(self, words: Vocabulary) -> Term:
        """How many secrets a pass reveals. Where there are none, the action is never offered."""
        unfit = "skills", "dc", "roll", "counts", "helps"
        self.entry.refuse(unfit, "An action that discovers has no {key}. Remove one of the two.")
        self.can_be_taken &= any("discovery" in part for part in written_parts(words.system))
        return formula(self.entry["discovers"], Scope.at(words, self.entry.place, "after check"))

    def discover(self, scene: Scene, who: int) -> None:
        course = course_of(scene)
        check = roll_to_discover(course, scene, who)
        moment = Moment(scene, who, check)
        if check and self.discovers:
            learn(course, scene, max(0, int(whole(self.discovers.run(moment)))))
        self.resolved(moment, bool(check))

    def _effects(self, key: str, words: Vocabulary) -> Effect:
        event = "turn start" if key == "do" else key if self.counts else "after check"
        scope = Scope.at(words, self.entry.place, event).but(subject=self.title)
        if key == "do":
            scope = scope.but(event="turn end", where="in an action's do", sees=scope.sees | {"skill"})
        return effects(self.entry.get(key, ()), scope)

    def chance(self, moment: Moment) -> Fraction:
        """That its check would pass, were it taken now with the skill at hand."""
        who, skill = moment.who, moment.skill

        def attempt(scene: Scene) -> None:
            if self.begin(Moment(scene, who), ActionOption(self, skill)):
                onward = scene.system.turn(scene, who)
                while isinstance(onward, Then) and onward.step != scene.system.next_turn(scene, who)[0]:
                    onward = onward.step(scene, *onward.arguments)

        def watch(scene: Scene, check: Check) -> None:
            if check.who == who and check.kind in OWN_CHECKS:
                raise Judged(self.words.judge(scene, check))

        return self.foresight.chance(moment.scene, (who, skill), attempt, watch)

    def is_open(self, moment: Moment) -> bool:
        return (
            (self.then_dc is not None or not self.spent(moment))
            and (not self.unlocked_by or any(counter.read(moment) for counter in self.unlocked_by))
            and (self.open_if is None or self.open_if(moment))
        )

    def is_habit(self, moment: Moment) -> bool:
        if self.helps:
            return would_help(course_of(moment.scene), moment.scene, moment.who)
        if self.discovers:
            has_time = self.typical is None or self.typical(moment)
            return has_time and would_discover(course_of(moment.scene), moment.scene, moment.who)
        return self.typical is not None and self.typical(moment)

    def spent(self, moment: Moment) -> bool:
        return any(limit.reached(moment) for limit in self.limits.values())

    def shape(self, moment: Moment) -> None:
        """Gives the check this action's name, DC and bonus."""
        check = moment.check
        if self.entry.keys() & {"name", "skills"} and not (check.name and moment.scene.system.has_obstacles):
            check.name = option_label(ActionOption(self, check.skill)) if self.has_dc_for_each_skill else self.title
        for dc in (self.dc, self.then_dc if self.then_dc and self.spent(moment) else None):
            if dc:
                check.dc = dc.run(moment)
        if self.bonus:
            check.bonus += whole(self.bonus.run(moment))

    def attempted(self, moment: Moment) -> None:
        if "attempts" in self.limits:
            self.limits["attempts"].use(moment)

    def resolved(self, moment: Moment, passed: bool) -> None:
        if passed and "successes" in self.limits:
            self.limits["successes"].use(moment)
        if passed and self.succeeded:
            self.succeeded.write(moment, 1)
        (self.success if passed else self.failure)(moment)


class ActionOption(NamedTuple):
    action: Action
    skill: str | None


def option_label(option: ActionOption | None) -> str:
    if option is None:
        return "Nothing"
    action, skill = option
    if skill and "name" not in action.entry:
        return skill
    return f"{action.title} ({skill})" if skill and len(action.skills) != 1 else action.title
