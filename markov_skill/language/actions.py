"""The choice among a file's actions, which are the options of a character's turn.

The chosen one is noted in the state, and the system's own turn then goes on with that skill, DC and bonus. So actions
keep all else that the system does around a check.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from markov_skill.errors import RuleError, suggest
from markov_skill.language.action import Action, ActionOption, option_label
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.vocabulary import CHOSEN, Vocabulary
from markov_skill.language.declarations import nobody_has
from markov_skill.language.habits import help_gap, of_character
from markov_skill.language.shapes import Entry
from markov_skill.rules import Check, Scene, Switch, System, d20
from markov_skill.rules.course import course_of
from markov_skill.rules.discovery import discoveries
from markov_skill.rules.habits import can_help
from markov_skill.rules.help import Help
from markov_skill.rules.text import name_key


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
            label=option_label,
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
