"""A file's obstacles, and what a game's file says of how they are met."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, ClassVar

from markov_skill.errors import LimitError, suggest
from markov_skill.language.basic import Basic, PrimarySkills
from markov_skill.language.compiler.arithmetic import exact
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.formulas import constant, formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.declarations import nodes_in
from markov_skill.language.shapes import Entry, Written, no_number
from markov_skill.language.source import Place
from markov_skill.rules import Check, Scene, System, Whole, d20
from markov_skill.rules.course import Course
from markov_skill.rules.obstacle import Obstacle, shift_name
from markov_skill.rules.text import name_key

MOST_OBSTACLES = 50
MOST_NEEDS = 1000
LOWEST_DC, HIGHEST_DC = -100, 200
OWN_NAMES = ("obstacle", "progress", "order", "skill_limit", "extra_needs")


class FileCourse(Course):
    """`entries` are the obstacles as they are written, and `habits` the game's `for_obstacles`."""

    entries: ClassVar[Sequence[Entry]]
    habits: ClassVar[dict[str, Written]]
    named_values: ClassVar[dict[str, Written]]
    """The `values` of the files that it is made of."""

    extra_needs = Whole(0, -10, 30, "added to what every obstacle needs, which stays at least 1")

    @cached_property
    def obstacles(self) -> Sequence[Obstacle]:
        return [self._obstacle(number, entry) for number, entry in enumerate(self.entries, 1)]

    def written_needs(self, entry: Entry) -> int:
        written = entry.get("needs") or (None if entry.get("group") else self.habits.get("needs"))
        needs = self._number(written) if written else 1
        if not 1 <= needs <= MOST_NEEDS:
            raise entry.place.at("needs").error(f"An obstacle cannot need {needs}. Give from 1 to {MOST_NEEDS}.")
        return needs

    def _obstacle(self, number: int, entry: Entry) -> Obstacle:
        dcs, shift = {}, self.value_of(shift_name(number))
        for skill, written in entry["skills"].items():
            if entry.place.text.shipped and not self._is_known(skill):
                continue  # a default scene suits any party that has some of its skills
            dc = self._number(written)
            if not LOWEST_DC <= dc <= HIGHEST_DC:
                raise written.place.error(f"A DC of {dc} is past the limit. Give from {LOWEST_DC} to {HIGHEST_DC}.")
            dcs[name_key(skill)] = dc + shift
        needs = max(1, self.value_of(f"needs_{number}") + self.extra_needs)
        return Obstacle(entry["name"], needs, dcs, entry.get("group", False))

    def unused_parameters(self) -> tuple[str, ...]:
        """A `dc` matters only if some formula names it, and a `level` only through that or a party that grows."""
        named = {node.value for node in nodes_in(list(self.entries)) if node.kind == "name"}
        named |= {name for rule in self.rules for name in rule.reads or () if name != "dc"}  # that is the check's
        named = {name.removeprefix("settings.") for name in named}
        grows = self.given_party is None and self.default_party_level is not None
        if grows or "dc" in named:
            named.add("level")
        unused = ("skills", "dc", "level", *super().unused_parameters())
        return tuple(name for name in unused if name not in named)

    def _is_known(self, skill: str) -> bool:
        return any(character.knows(skill) for character in self.listed_party)

    def _number(self, written: Written) -> int:
        """A whole number, or a formula of parameters."""
        if type(written.node.value) is int:
            return written.node.value
        words = Vocabulary.before_play(self)
        for node in nodes_in(written):
            if node.kind == "name" and node.value.removeprefix("settings.") not in words.owners:
                raise no_number(node.value, written.place)
        return constant(written, Scope(words, written.place, "in an obstacle", ()))

    def validate(self) -> None:
        super().validate()
        if reason := self.lacks().get("obstacles"):
            raise self.entries[0].place.error(f"This game has no place for obstacles: {reason}. {_OTHERS}")
        known = dict.fromkeys(skill for character in self.party for skill in character.skills)
        for entry, obstacle in zip(self.entries, self.obstacles, strict=True):
            for skill in obstacle.dcs or entry["skills"]:
                if not self._is_known(skill):
                    advice = suggest(name_key(skill), known)
                    typed = next(typed for typed in entry["skills"] if name_key(typed) == name_key(skill))
                    raise entry.place.at("skills", typed).error(
                        f"Nobody in the party has the skill {typed[:60]!r}. {advice} Or add it to the party."
                    )

    def preference(self, scene: Scene, who: int, skill: str) -> Any:
        return self.ease(scene, who, skill) if "ease" in self.habits else super().preference(scene, who, skill)

    def ease(self, scene: Scene, who: int, skill: str) -> Any:
        if "ease" not in self.habits:
            return super().ease(scene, who, skill)
        key = who, skill, self.at_hand(scene).dcs[skill] + int(scene.dc_shift)
        if key not in self._eases:
            check = Check(who, key[2], skill, "turn", True, self.party[who].modifier(skill), 0, d20)
            self._eases[key] = exact(self._ease.run(Moment(scene, who, check)))
        return self._eases[key]

    @cached_property
    def _eases(self) -> dict[tuple[int, str, int], Any]:
        return {}

    @cached_property
    def _ease(self) -> Term:
        written, words = self.habits["ease"], Vocabulary.before_play(self)
        words.values = self.named_values
        return formula(written, Scope(words, written.place, "in ease", ("character", "skill", "check")))


def obstacle_parameters(base: type[System], entries: Sequence[Entry]) -> dict[str, Whole | None]:
    """Two dials for each obstacle, in place of any that the game has for its own."""
    parameters: dict[str, Whole | None] = {}
    for number in range(1, len(getattr(base, "entries", ())) + 1):
        parameters |= dict.fromkeys((shift_name(number), f"needs_{number}"))
    for number, entry in enumerate(entries, 1):
        parameters[shift_name(number)] = Whole(0, -100, 100, f"added to the DCs of {entry['name']}")
        needs = partial(FileCourse.written_needs, entry=entry)
        parameters[f"needs_{number}"] = Whole(needs, 1, MOST_NEEDS, f"the successes that clear {entry['name']}")
    return parameters


_OTHERS = 'Build on another, such as extends = "5e", "pf2e-chase", "classic" or "basic".'


def course_bases(base: type[System], document: Entry) -> tuple[type[System], ...]:
    """The classes that a file with obstacles builds on."""
    from markov_skill.systems.classic import Classic

    place = document.place.at("obstacle", 0)
    _check_entries(document["obstacle"], document.place.at("obstacle"))
    if issubclass(base, FileCourse):
        return (base,)
    if taken := [name for name in OWN_NAMES if name in base.parameters()]:
        raise place.error(
            f"{base.name} has no place for obstacles: its parameter {taken[0]} has a name that they need. {_OTHERS}"
        )
    if issubclass(base, Classic):
        from markov_skill.systems.classic_course import ClassicCourse

        return FileCourse, ClassicCourse, base
    if not issubclass(base, Basic) or issubclass(base, PrimarySkills):
        raise place.error(f"{base.name} has turns of its own, and no place for obstacles. {_OTHERS}")
    return FileCourse, base


def _check_entries(entries: Sequence[Entry], place: Place) -> None:
    if not entries:
        raise place.error("The list of obstacles is empty. Add one under [[obstacle]].")
    if len(entries) > MOST_OBSTACLES:
        error = LimitError(f"This is past the limit of {MOST_OBSTACLES} obstacles. Split the scene.")
        raise entries[MOST_OBSTACLES].place.error(error)
    names: set[str] = set()
    for entry in entries:
        if not (name := name_key(entry["name"])) or name in names:
            cause = f"Two obstacles are called {entry['name']!r}" if name else "This obstacle's name is blank"
            raise entry.place.at("name").error(f"{cause}. Give each its own name.")
        names.add(name)
        skills = [name_key(skill) for skill in entry["skills"]]
        if not skills or not all(skills):
            advice = "List each with its DC, as in skills = { athletics = 15 }."
            raise entry.place.at("skills").error(f"This obstacle has no skills. {advice}")
        if twice := [skill for skill in skills if skills.count(skill) > 1]:
            raise entry.place.at("skills").error(f"This obstacle lists {twice[0]} twice. Keep one.")
