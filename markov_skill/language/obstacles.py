"""A file's obstacles, and what a game's file says of how they are met."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, ClassVar

from markov_skill.language import approaches
from markov_skill.language.basic import Basic, PrimarySkills
from markov_skill.language.compiler.arithmetic import exact
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.formulas import formula
from markov_skill.language.compiler.names import game_name
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.consequence_records import tables_of, written_dc, written_number
from markov_skill.language.declarations import nobody_has, nodes_in
from markov_skill.language.habits import of_character
from markov_skill.language.outcomes import aim_text
from markov_skill.language.shapes import Entry, Written
from markov_skill.language.source import Place
from markov_skill.rules import Check, Scene, System, Whole, d20
from markov_skill.rules.course import Course
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.text import name_key, read_whole

MOST_NEEDS = 1000
OWN_NAMES = ("obstacle", "progress", "order", "skill_limit", "extra_needs")
OTHER_GAMES = 'Build on another, such as extends = "5e", "pf2e-chase", "classic" or "basic".'


class FileCourse(Course):
    """`entries` are the obstacles as they are written, and `habits` the game's `for_obstacles`."""

    entries: ClassVar[Sequence[Entry]]
    habits: ClassVar[dict[str, Written]]
    named_values: ClassVar[dict[str, Written]]
    """The `values` of the files that it is made of."""

    order = Course.order.defaulting(lambda system: system.habits.get("order", "fixed"))
    extra_needs = Whole(0, -10, 30, "each obstacle takes this many more successes to clear")

    @cached_property
    def obstacles(self) -> Sequence[Obstacle]:
        return [self._obstacle(str(number), entry) for number, entry in enumerate(self.entries, 1)]

    @property
    def winning_successes(self) -> int:
        """A game's own `goal`, as that of victory points, counts only if it is set."""
        name = game_name(self, "goal")
        return int(self.value_of(name)) if name in self.settings else 0

    @cached_property
    def shares_out_ways(self) -> bool:
        """In a game whose ways must all be cleared, unless a goal or an aim makes any success as good as another."""
        return "ways_needed" in self.habits and not (self.winning_successes or aim_text(self))

    def written_needs(self, entry: Entry) -> int:
        written = entry.get("needs") or (None if entry.get("group") else self.habits.get("needs"))
        needs = written_number(self, written) if written else 1
        if not 1 <= needs <= MOST_NEEDS:
            raise entry.place.at("needs").error(f"An obstacle cannot need {needs}. Give from 1 to {MOST_NEEDS}.")
        return needs

    def _obstacle(self, number: str, entry: Entry) -> Obstacle:
        """`number` ends the names of its dials: "2" for the second obstacle, and "2_1" for its first way."""
        shift = self.value_of(f"dc_shift_{number}")
        if "way" not in entry:
            obstacle = self._described(self._part(number, entry, shift), entry)
            names = [character.name for character in self.party]
            return Obstacle.for_each(obstacle, names) if entry.get("each") else obstacle
        ways = []
        for place, way in enumerate(entry["way"], 1):
            own = f"{number}_{place}"
            part = self._part(own, way, shift + self.value_of(f"dc_shift_{own}"))
            ways.append(self._described(part, way, entry)._replace(within=entry["name"]))
        first = self.value_of(f"first_way_{number}") - 1
        needed = _ways_needed(entry, "all" if "ways_needed" in self.habits else 1)
        return self._described(Obstacle.of_ways(entry["name"], ways, needed, first), entry)

    def _described(self, obstacle: Obstacle, entry: Entry, *around: Entry) -> Obstacle:
        """With its text and its consequences. A way takes its obstacle's `on_miss` and `on_pass`, if it has none."""
        tables = tables_of(self, entry, *around)
        on_clear = () if around and "on_clear" not in entry else tables["on_clear"]
        return obstacle._replace(
            text=entry.get("text", ""), on_miss=tables["on_miss"], on_pass=tables["on_pass"], on_clear=on_clear
        )

    def _part(self, number: str, entry: Entry, shift: int) -> Obstacle:
        """A way, or an obstacle that has none."""
        dcs = {}
        for skill, written in entry["skills"].items():
            if entry.place.text.shipped and not self._is_known(skill):
                continue  # a default scene suits any party that has some of its skills
            dcs[name_key(skill)] = written_dc(self, written) + shift
        needs = max(1, self.value_of(f"needs_{number}") + self.extra_needs)
        return approaches.with_approaches(self, Obstacle(entry["name"], needs, dcs, entry.get("group", False)), entry)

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

    def validate(self) -> None:
        super().validate()
        if reason := self.lacks().get("obstacles"):
            raise self.entries[0].place.error(f"This game has no place for obstacles: {reason}. {OTHER_GAMES}")
        for part in approaches.written_parts(self):
            self._check_party_can_roll(part)

    def _check_party_can_roll(self, part: Entry) -> None:
        """A skill that nobody has is likely a slip. It is none in a shipped scene, or if it is a Lore."""
        approaches.check_ranks_are_known(self, part)
        for key in ("skills", "discovery"):
            listed = part.get(key, {})
            unknown = [typed for typed in listed if not self._is_known(typed)]
            if len(unknown) < len(listed):
                unknown = [typed for typed in unknown if not (part.place.text.shipped or _is_lore(typed))]
            if unknown:
                raise part.place.at(key, unknown[0]).error(nobody_has(unknown[0], self.party))

    def may_roll(self, who: int, skill: str) -> bool:
        return self.party[who].knows(skill) and self._game_lets_roll(who, skill)

    @cached_property
    def _game_lets_roll(self) -> Callable[[int, str], bool]:
        if "may_roll" not in self.habits:
            return lambda who, skill: True
        return cache(partial(of_character(self.habits["may_roll"], self._words(), "in may_roll"), Scene(self, ())))

    def edge_at(self, scene: Scene, who: int, skill: str, dc: int) -> Any:
        by_ease = "ease" in self.habits and "edge_bonus" not in self.habits
        return self._ease_at(scene, who, skill, dc) if by_ease else super().edge_at(scene, who, skill, dc)

    def ease(self, scene: Scene, who: int, skill: str) -> Any:
        if "ease" not in self.habits:
            return super().ease(scene, who, skill)
        return self._ease_at(scene, who, skill, self.at_hand(scene).dcs[skill])

    def _ease_at(self, scene: Scene, who: int, skill: str, dc: int) -> Any:
        key = who, skill, dc + int(scene.dc_shift)
        if key not in self._eases:
            check = Check(who, key[2], skill, "turn", True, self.party[who].modifier(skill), 0, d20)
            self._eases[key] = exact(self._ease.run(Moment(scene, who, check)))
        return self._eases[key]

    @cached_property
    def _eases(self) -> dict[tuple[int, str, int], Any]:
        return {}

    @cached_property
    def _ease(self) -> Term:
        written = self.habits["ease"]
        return formula(written, Scope(self._words(), written.place, "in ease", ("character", "skill", "check")))

    def _words(self) -> Vocabulary:
        words = Vocabulary.before_play(self)
        words.values = self.named_values
        return words


def _is_lore(skill: str) -> bool:
    return name_key(skill).endswith("_lore")


def obstacle_parameters(base: type[System], entries: Sequence[Entry]) -> dict[str, Whole | None]:
    """The dials of these obstacles, in place of any that the game has for its own."""
    parameters: dict[str, Whole | None] = dict.fromkeys(_dials(getattr(base, "entries", ())))
    goal = "game_goal" if "goal" in getattr(base, "users_names", ()) else "goal"
    if goal not in base.parameters():
        parameters[goal] = Whole(0, 0, MOST_NEEDS, "the party wins once it has this many successes; 0 for no goal")
    return parameters | _dials(entries)


def _dials(entries: Sequence[Entry]) -> dict[str, Whole]:
    dials = {}
    for number, entry in enumerate(entries, 1):
        ways = {f"{number}_{place}": way for place, way in enumerate(entry.get("way", ()), 1)}
        for own, part in ({str(number): entry} | ways).items():
            dials[f"dc_shift_{own}"] = Whole(0, -100, 100, f"added to the DCs of {part['name']}")
            if "way" not in part:
                needs = partial(FileCourse.written_needs, entry=part)
                dials[f"needs_{own}"] = Whole(needs, 1, MOST_NEEDS, f"the successes that clear {part['name']}")
        if ways:
            meaning = f"the way past {entry['name']} that the party typically takes first"
            dials[f"first_way_{number}"] = Whole(1, 1, len(ways), meaning)
    return dials


def course_bases(base: type[System], document: Entry) -> tuple[type[System], ...]:
    """The classes that a file with obstacles builds on."""
    from markov_skill.systems.classic import Classic

    place = document.place.at("obstacle", 0)
    _check_entries(document["obstacle"], document.place.at("obstacle"))
    if issubclass(base, FileCourse):
        return (base,)
    if taken := [name for name in OWN_NAMES if name in base.parameters()]:
        raise place.error(
            f"{base.name} has no place for obstacles: its parameter {taken[0]} has a name that they need. {OTHER_GAMES}"
        )
    if issubclass(base, Classic):
        from markov_skill.systems.classic_course import ClassicCourse

        return FileCourse, ClassicCourse, base
    if not issubclass(base, Basic) or issubclass(base, PrimarySkills):
        raise place.error(f"{base.name} has turns of its own, and no place for obstacles. {OTHER_GAMES}")
    return FileCourse, base


def _check_entries(entries: Sequence[Entry], place: Place) -> None:
    if not entries:
        raise place.error("The list of obstacles is empty. Add one under [[obstacle]].")
    _check_names(entries, "obstacle")
    for entry in entries:
        if "way" in entry:
            _check_ways(entry)
        else:
            advice = "Add each under [[obstacle.way]], or write needs for its successes."
            entry.refuse(["ways_needed"], f"This obstacle has no ways. {advice}")
            _check_skills(entry, "obstacle")


def _check_ways(entry: Entry) -> None:
    ways = entry["way"]
    not_its_own = "An obstacle with ways has no {key} of its own. Put that in each way."
    entry.refuse(["skills", *approaches.KEYS], not_its_own)
    entry.refuse(["needs"], f"{not_its_own} For how many of the ways must be cleared, write ways_needed.")
    if entry.get("each"):
        raise entry.place.at("each").error(
            "An obstacle that each must pass has no ways. List its skills together, or remove each."
        )
    if entry.get("group"):
        raise entry.place.at("group").error("A group check has no ways. List its skills together, or remove group.")
    if not ways:
        raise entry.place.at("way").error("The list of ways is empty. Add one under [[obstacle.way]].")
    _check_names(ways, "way")
    _ways_needed(entry)
    for way in ways:
        _check_skills(way, "way")


def _ways_needed(entry: Entry, usual: int | str = 1) -> int:
    given, most = entry.get("ways_needed", usual), len(entry["way"])
    needed = most if name_key(str(given)) == "all" else read_whole(given)
    if needed is None or not 1 <= needed <= most:
        raise entry.place.at("ways_needed").error(
            f'ways_needed cannot be {str(given)[:60]!r}. Give a number from 1 to {most}, or "all".'
        )
    return needed


def _check_names(entries: Sequence[Entry], noun: str) -> None:
    names: set[str] = set()
    for entry in entries:
        if not (name := name_key(entry["name"])) or name in names:
            cause = f"Two {noun}s are called {entry['name']!r}" if name else f"This {noun}'s name is blank"
            raise entry.place.at("name").error(f"{cause}. Give each its own name.")
        names.add(name)


def _check_skills(entry: Entry, noun: str) -> None:
    skills = [name_key(skill) for skill in entry.get("skills", ())]
    if not skills or not all(skills):
        place = entry.place.at("skills") if "skills" in entry else entry.place
        raise place.error(f"This {noun} has no skills. List each with its DC, as in skills = {{ athletics = 15 }}.")
    if twice := [skill for skill in skills if skills.count(skill) > 1]:
        raise entry.place.at("skills").error(f"This {noun} lists {twice[0]} twice. Keep one.")
    if entry.get("each") and entry.get("group"):
        raise entry.place.at("each").error("With each, all must pass, and with group, half of them. Keep one.")
    approaches.check_keys(entry)
