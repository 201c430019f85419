"""A file's actions: the options of a character's turn.

The chosen one is noted in the state, and the system's own turn then goes on with that skill, DC and bonus. So actions
keep all else that the system does around a check.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from markov_skill.errors import RuleError, suggest
from markov_skill.language.approaches import written_parts
from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.effects import Effect, effects
from markov_skill.language.compiler.formulas import condition, constant, dc_formula, formula
from markov_skill.language.compiler.lookup import require_key
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term, tested
from markov_skill.language.compiler.vocabulary import CHOSEN, OWN_CHECKS, Vocabulary
from markov_skill.language.declarations import nobody_has, skills_of, title_of
from markov_skill.language.foresight import Foresight, Judged
from markov_skill.language.habits import help_gap, of_character
from markov_skill.language.shapes import Entry
from markov_skill.language.source import placed
from markov_skill.rules import Check, Scene, Switch, System, Then, d20
from markov_skill.rules.course import course_of
from markov_skill.rules.discovery import discoveries, learn, roll_to_discover
from markov_skill.rules.habits import can_help, would_discover, would_help
from markov_skill.rules.help import Help
from markov_skill.rules.text import name_key

OF_A_ROLL = ("skills", "dc", "bonus", "success", "failure", "counts")


class Limit:
    """So many uses, for the party or for each character, skill or round."""

    def __init__(self, name: str, entry: Entry, key: str, scope: Scope, skills: Sequence[str] = ()) -> None:
        self.most, words = constant(entry[key], scope), scope.words
        counter = Counter(name, entry.place, low=0, high=max(0, self.most))
        counter.horizon = self.most
        self.counter = counter.kept_per(entry.get("per", ()), skills or words.skills if "per" in entry else ())
        placed(entry.place, partial(require_key, counter))(scope)
        words.counters[name] = counter

    def reached(self, moment: Moment) -> bool:
        return bool(self.counter.read(moment) >= self.most)

    def use(self, moment: Moment) -> None:
        self.counter.add(moment, 1)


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
            check.name = _label(ActionOption(self, check.skill)) if self.has_dc_for_each_skill else self.title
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


class Actions:
    """`allows` tells whether the rules let the character use the skill."""

    def __init__(self, entries: Sequence[Entry], words: Vocabulary, allows: Callable[[Moment], bool]) -> None:
        self.words, self.allows = words, allows
        self.actions = [Action(number, entry, words, self._begin) for number, entry in enumerate(entries, 1)]
        named = {name_key(action.title): action for action in self.actions}
        for action in self.actions:
            for name in map(name_key, action.entry.get("unlocked_by", ())):
                if name not in named:
                    raise action.entry.place.at("unlocked_by").error(f"No action is {name!r}. {suggest(name, named)}")
                key = f"{named[name].title} succeeded"
                named[name].succeeded = words.counters.setdefault(key, Counter(key, None, low=0, high=1))
                action.unlocked_by.append(words.counters[key])
            _check_skills(action, words.system)
        self.skills = [None, *dict.fromkeys((*words.system.skills, *(s for a in self.actions for s in a.skills)))]
        words.counters[CHOSEN] = Counter(CHOSEN, None, low=0, high=len(self.actions))
        words.counters["chosen skill"] = Counter("chosen skill", None, low=0, high=len(self.skills))

    def help_action(self) -> Help | None:
        """The first action that `helps`, as the players' habits need to know it."""
        action, words = next((action for action in self.actions if action.helps), None), self.words
        if action is None:
            return None
        parameters = words.system.parameters()
        switches = [name for name in sorted(action.opened_by) if isinstance(parameters.get(name), Switch)]
        return Help(
            action.title,
            next(iter(switches), None),
            action.can_be_taken,
            could_aid=of_character(action.entry["helps"], words, "in helps"),
            is_open=lambda scene, who: self._is_open(Moment(scene, who), ActionOption(action, None)),
            is_wise=lambda scene, who: action.typical is None or action.typical(Moment(scene, who)),
            gap=help_gap(words),
        )

    def chosen(self, scene: Scene) -> Action | None:
        return self.actions[number - 1] if (number := int(scene.get(CHOSEN))) else None

    def chosen_skill(self, scene: Scene) -> str | None:
        """It is asked for once, and forgotten then so as not to tell states apart."""
        skill = self.skills[int(scene.get("chosen skill"))]
        scene.put("chosen skill", 0)
        return skill

    def options(self, system: System, who: int) -> list[ActionOption]:
        """Each action, with each of its skills that the character has and that is worth weighing."""
        options = []
        for action in (action for action in self.actions if action.can_be_taken):
            skills: Sequence[str] = [skill for skill in action.skills if system.party[who].knows(skill)]
            if action.skills and not skills:
                continue
            if not system.has_obstacles:  # with them, the obstacle's skill is a choice of its own, which follows
                skills = skills or (system.skills if action.rolls else ())
                if len(skills) > 1 and not action.has_dc_for_each_skill:
                    weighed = system.skills_to_weigh(who, skills)
                    skills = [skill for skill in skills if skill in weighed]
            options += [ActionOption(action, skill) for skill in skills] or [ActionOption(action, None)]
        return options

    def take(self, moment: Moment) -> bool:
        """Chooses an action and begins it. True if the system's own turn is to follow."""
        scene, who = moment.scene, moment.who

        def is_open(option: ActionOption | None) -> bool:
            if option is None:  # nobody is made to Help
                return not any(is_open(each) for each in strongest if not each.action.helps)
            return self._is_open(moment, option)

        options = self.options(scene.system, who)
        strongest = sorted(options, key=lambda option: _modifier(scene, who, option), reverse=True)
        chosen = scene.choose(
            [*options, None],
            ask="Which action?",
            typical=lambda: self._typical(moment, options, strongest, is_open),
            allowed=is_open,
            label=_label,
        )
        if chosen is None:
            scene.say("{} has no action left.", scene.system.name_of(who))
            scene.put(CHOSEN, 0)
            if scene.system.has_obstacles:
                course_of(scene).pass_turn(scene, who)
            return False
        if chosen.action.helps:
            course_of(scene).stand_aside(scene, who)
        return self._begin(moment, chosen)

    def _is_open(self, moment: Moment, option: ActionOption) -> bool:
        scene, who, moment.skill = moment.scene, moment.who, option.skill
        if not option.action.is_open(moment):
            return False
        if option.action.helps and not can_help(course_of(scene), scene, who):
            return False
        if option.action.discovers:
            return bool(discoveries(course_of(scene), scene, who))
        if scene.system.has_obstacles and option.action.rolls:
            return _fits_obstacle(scene.system, scene, who, option)
        return option.skill is None or self.allows(moment)

    def _begin(self, moment: Moment, chosen: ActionOption) -> bool:
        scene, who, (action, skill) = moment.scene, moment.who, chosen
        scene.system.fired.add(action.entry.place)
        if not action.is_plain:
            for hook in scene.system.hooks["chose"]:
                hook(scene, action.title)
        scene.put(CHOSEN, action.number)
        scene.put("chosen skill", self.skills.index(skill))
        moment.skill = skill
        if "do" in action.entry:
            action.do(moment)
            self.words.stop_if_over(scene)
        if not action.rolls:
            action.attempted(moment)
            action.resolved(moment, True)
        elif action.discovers:
            action.discover(scene, who)
        elif not action.counts:
            skill = _skill(scene, who, ActionOption(action, skill))
            check = scene.check(who, _main_dc(scene, action, skill), skill, kind="action", counted=False)
            action.resolved(Moment(scene, who, check), bool(check))
        return bool(action.counts)

    def _typical(
        self,
        moment: Moment,
        options: list[ActionOption],
        strongest: list[ActionOption],
        is_open: Callable[[ActionOption], bool],
    ) -> ActionOption | None:
        """The first action whose `typical` holds; or else the counted one, without that key, that is likeliest."""
        for action in self.actions:
            if action.typical or action.helps or action.discovers:
                for option in self._best_first(moment, action, strongest):
                    if is_open(option) and action.is_habit(moment):
                        return option
        usual = [option for option in strongest if option.action.counts and not option.action.typical]
        if any(option.action.dc or option.action.bonus or option.action.then_dc for option in usual) and usual[1:]:
            usual = [option for option in options if option in usual]
            usual = list(filter(is_open, usual)) if moment.scene.system.has_obstacles else usual
            usual.sort(key=lambda option: self._ease(moment, option), reverse=True)
        return next((option for option in (*usual, *options) if not option.action.helps and is_open(option)), None)

    def _best_first(self, moment: Moment, action: Action, strongest: list[ActionOption]) -> list[ActionOption]:
        own = [option for option in strongest if option.action is action]
        return sorted(own, key=partial(self._ease, moment), reverse=True) if action.has_dc_for_each_skill else own

    def _ease(self, moment: Moment, option: ActionOption) -> int:
        scene, who = moment.scene, moment.who
        skill = _skill(scene, who, option)
        dc = _main_dc(scene, option.action, skill) + scene.dc_shift
        modifier = scene.system.party[who].modifier(skill) if skill else _modifier(scene, who, option)
        check = Check(who, dc, skill, "turn", True, modifier, 0, d20)
        option.action.shape(Moment(moment.scene, who, check))
        return check.modifier + check.bonus - check.dc


def _check_skills(action: Action, system: System) -> None:
    """A character who lacks a skill is passed over, but one that they all lack is most likely a slip."""
    if action.entry.place.text.shipped or not action.can_be_taken:
        return
    if system.has_obstacles and not action.has_dc_for_each_skill:
        return
    for skill in action.skills:
        if not any(character.knows(skill) for character in system.listed_party):
            raise action.entry.place.at("skills").error(nobody_has(skill, system.listed_party))


def _fits_obstacle(system: System, scene: Scene, who: int, option: ActionOption) -> bool:
    """A counted action needs one of the obstacle's skills, unless it has skills and a DC of its own."""
    action, skill = option
    if skill is None:
        return bool(system.favourite(scene, who) if action.counts else system.skills_at_hand(scene, who))
    if not (action.dc or skill in system.skills_at_hand(scene, who)):
        return False
    return system.party[who].knows(skill) and system.is_open_to(scene, who, skill)


def _skill(scene: Scene, who: int, option: ActionOption) -> str | None:
    """The option's own, or else the one that he would typically take against the obstacle."""
    if option.skill or not (system := scene.system).has_obstacles:
        return option.skill
    if option.action.counts:
        return system.favourite(scene, who)
    return max(system.skills_at_hand(scene, who), key=system.party[who].modifier)


def _modifier(scene: Scene, who: int, option: ActionOption) -> int:
    character = scene.system.party[who]
    if scene.system.has_obstacles and not (option.skill and character.knows(option.skill)):
        return 0
    return character.modifier(option.skill) if option.action.rolls else 0


def _main_dc(scene: Scene, action: Action, skill: str | None) -> int:
    if (system := scene.system).has_obstacles:
        return system.at_hand(scene).dc_for(skill)
    dc = next(iter(system.dcs().values()), None)
    if dc is None and action.dc is None:
        raise action.entry.place.error(RuleError("This challenge has no main DC. Give the action a dc."))
    return dc or 0


def _label(option: ActionOption | None) -> str:
    if option is None:
        return "Nothing"
    action, skill = option
    if skill and "name" not in action.entry:
        return skill
    return f"{action.title} ({skill})" if skill and len(action.skills) != 1 else action.title
