"""Characters from their cells. Every format comes down to records, so a cell means the same in all of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from markov_skill.errors import InputError, LimitError, suggest
from markov_skill.parties.headings import (
    ABSENT,
    BLANK,
    COUNT_MARK,
    COUNTS,
    FEATURE_COUNTS,
    FEATURE_LISTS,
    FEATURE_TRAITS,
    FLAT,
    KNOWN,
    LEVEL,
    LIST_MARK,
    LISTS,
    NEVER_ROLLED,
    NO,
    NOT_COUNTED,
    OTHER_SKILLS,
    RANK,
    SKILLS,
    TRAITS,
    YES,
    holds_a_list,
    key_of,
)
from markov_skill.rules.party import ABILITIES, RANKS, SAVES, UNKNOWN, Character, read_modifier

ACCEPTED = (
    "Give modifiers such as 9,9,7,2,11, a sheet of skill totals (CSV, TSV, xlsx or a Markdown table), "
    "a .dnd4e file, a PDF sheet for 5e, or the JSON of Pathbuilder 2e, Foundry dnd5e or D&D Beyond."
)
HIGHEST_ABILITY = 10
LOWEST_SCORE = 8


class Record(NamedTuple):
    """A character's name, and each of his cells with its heading."""

    name: str
    cells: list[tuple[str, str]]


def characters_of(file: str, records: Iterable[Record]) -> list[Character]:
    """`file` is for messages."""
    drafts = []
    for place, record in enumerate(records, 1):
        draft = _Draft(file, record.name, record.name or f"Character {place}")
        draft.take_all(record.cells)
        drafts.append(draft)
    rolled = {key for draft in drafts for key in draft.rolled()}
    if not rolled:
        raise InputError(f"{file} has no modifiers. Give it a column for each skill, or one column named modifier.")
    flat = [key for key in FLAT if key in rolled and rolled.isdisjoint({*SKILLS, OTHER_SKILLS})]
    if len(flat) > 1:
        raise InputError(f"{file}: either of {flat[0]!r} and {flat[1]!r} could be the modifier. Keep one of them.")
    for draft in drafts:
        if flat:
            draft.keep_one_modifier(flat[0])
        # A blank among yes and no is a no, and so is nothing to remember.
        needed = KNOWN - {*LEVEL, OTHER_SKILLS} | (set() if flat else rolled)
        draft.unread = {key: cell for key, cell in draft.unread.items() if cell or key in needed}
    return [draft.character() for draft in drafts]


def amended(character: Character, cells: Iterable[tuple[str, str]]) -> Character:
    """With `cells` in place of what he had under their headings."""
    from difflib import get_close_matches

    draft = _Draft("The party", character.name, character.name, character.level)
    draft.skills, draft.abilities, draft.unread = {**character.skills}, {**character.abilities}, {**character.unread}
    draft.traits, draft.counts, draft.lists = {*character.traits}, {**character.counts}, {**character.lists}
    draft.not_counted = character.not_counted
    if character.flat is not None:
        draft.skills[OTHER_SKILLS] = character.flat
    known = {*draft.skills, *draft.unread, *draft.traits, *draft.counts, *draft.lists, *KNOWN, *TRAITS, *COUNTS, *LISTS}
    known |= {*FEATURE_TRAITS, *FEATURE_COUNTS, *FEATURE_LISTS, *SAVES, NOT_COUNTED}
    for heading, cell in cells:
        key = OTHER_SKILLS if key_of(heading) in FLAT else key_of(heading)
        is_marked = heading.lower().endswith((COUNT_MARK, LIST_MARK)) or holds_a_list(key)
        if key not in known and not is_marked and get_close_matches(key, known, cutoff=0.8):
            raise InputError(f"{character.name} has no {heading!r}. {suggest(key, known)}")
        draft.forget(key)
        draft.take_all([(key if key == OTHER_SKILLS else heading, cell)])
        if draft.unread.pop(key, None) or (key in KNOWN and cell.lower() in BLANK):
            wanted = "some of his skills" if holds_a_list(key) else "yes or no" if key in TRAITS else "a whole number"
            raise InputError(f"{character.name}'s {heading} cannot be {cell[:40]!r}. Give {wanted}.")
    return draft.character()


@dataclass
class _Draft:
    """One character, a cell at a time."""

    file: str
    name: str
    called: str
    level: int | None = None
    skills: dict[str, int] = field(default_factory=dict)
    abilities: dict[str, int] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)
    counts: dict[str, int] = field(default_factory=dict)
    lists: dict[str, tuple[str, ...]] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    not_counted: tuple[str, ...] = ()

    def take_all(self, cells: list[tuple[str, str]]) -> None:
        columns = self._columns(cells)
        for key, (heading, cell) in columns.items():
            self._take(key, heading, cell)
        for key, (heading, cell) in columns.items():  # lists come last, since they name the skills
            if self.unread.get(key) and key not in TRAITS + COUNTS and not cell.startswith(UNKNOWN):
                self._take_list(key, heading, cell)
        if self.unread.get(NOT_COUNTED):
            self.not_counted = tuple(filter(None, map(str.strip, self.unread.pop(NOT_COUNTED).split(";"))))
        self._take_ranks(columns)
        bare = [self.abilities[key] for key in self.abilities.keys() & columns if "mod" not in columns[key][0].lower()]
        if len(bare) > 2 and min(bare) >= LOWEST_SCORE:
            raise InputError(f"{self.file}: {self.called}'s abilities look like ability scores. Write their modifiers.")

    def _columns(self, cells: list[tuple[str, str]]) -> dict[str, tuple[str, str]]:
        """The heading and the cell for each key that a rule may ask for. Of `Str` and `Str mod`, the second counts."""
        columns: dict[str, tuple[str, str]] = {}
        for heading, cell in cells:
            key = key_of(heading)
            never_asked = key in NEVER_ROLLED and not heading.lower().endswith(COUNT_MARK)
            if not key or never_asked or key.startswith("unnamed") or cell == ABSENT:
                continue
            if key in columns:
                says_modifier = ["mod" in title.lower() for title in (columns[key][0], heading)]
                if key not in ABILITIES or says_modifier[0] == says_modifier[1]:
                    raise InputError(f"{self.file} has two columns named {key!r}. Rename one or remove one.")
                if says_modifier[0]:
                    continue
            columns[key] = heading, cell
        return columns

    def _take(self, key: str, heading: str, cell: str) -> None:
        place = f"{self.file}: {self.called}'s {heading}"
        if cell.lower() in BLANK:
            self.unread[key] = ""
        elif key in LEVEL:
            self.level = read_modifier(cell, place)
        elif cell.startswith(UNKNOWN):
            self.unread[key] = cell
        elif key in COUNTS or heading.lower().endswith(COUNT_MARK):
            self._take_count(key, place, cell)
        elif key in LISTS or heading.lower().endswith(LIST_MARK):
            if cell.lower() not in (*NO, "0"):
                self.unread[key] = cell
        elif key in KNOWN:
            if (number := read_modifier(RANK.sub("", cell), place)) is None:
                raise InputError(f"{place} is {cell[:40]!r}, not a whole number. Write the modifier, such as +7.")
            if key in ABILITIES:
                self.abilities[key] = _ability(place, heading, number)
            else:
                self.skills[key] = number
        else:
            self._take_other(key, cell)

    def _take_ranks(self, columns: dict[str, tuple[str, str]]) -> None:
        """Pathfinder's ranks, where they follow the numbers, as in `11 (E)`. Only Assurance needs them from there."""
        if "assurance" not in self.lists or not columns.keys().isdisjoint(RANKS.keys() - {"proficient"}):
            return
        for skill, (_, cell) in columns.items():
            mark = RANK.search(cell)
            for rank in ("expert", "master", "legendary"):
                if mark and rank.startswith(mark[1].lower()):
                    self.lists[rank] = tuple(sorted({*self.lists.get(rank, ()), skill}))

    def _take_other(self, key: str, cell: str) -> None:
        """Another game's skill, a trait, or something that no challenge will ask for. A 1 may be any of them."""
        try:
            number = read_modifier(RANK.sub("", cell), key)
        except LimitError:
            number = None
        if key in FEATURE_COUNTS and number is not None and number >= 0:
            self.counts[key] = number
            return
        if cell.lower() in YES or (number == 1 and key not in SAVES):
            self.traits.add(key)
        if number is not None and key not in TRAITS + FEATURE_TRAITS:
            self.skills[key] = number
        elif cell.lower() not in YES + NO and number not in (0, 1):
            self.unread[key] = cell

    def _take_count(self, key: str, place: str, cell: str) -> None:
        text = cell.lower()
        if key == "bardic_inspiration" and (dice := re.fullmatch(r"(\d{1,2}) ?[x(]? ?d(\d{1,2})\)?", text)):
            text, self.counts["bardic_die"] = dice[1], int(dice[2])
        elif key == "bardic_die":
            text = re.sub(r"^1?d", "", text)
        number = int(text in YES) if text in YES + NO else read_modifier(text, place)
        if number is not None and number >= 0:
            self.counts[key] = number
        elif key in COUNTS:
            self.unread[key] = cell
        else:
            raise InputError(f"{place} is {cell[:40]!r}, not a count. Write a whole number, 0 or more.")

    def _take_list(self, key: str, heading: str, cell: str) -> None:
        """Takes the cell out of `unread` if it names skills and nothing else."""
        marked = heading.lower().endswith(LIST_MARK)
        skills = {*SKILLS, *self.rolled(), *(skill for skill, text in self.unread.items() if not text)}
        rolls_anything = skills & {OTHER_SKILLS, *FLAT} and (marked or holds_a_list(key))
        named = []
        for item in re.split(r"[,;/&+|]| and ", re.sub(r"[\[\]{}\"]|(?<!\w)'|'(?![\w ])", "", cell)):
            words = [key_of(word) for word in item.split()]
            named += words if skills.issuperset(words) else [key_of(item)]
        is_answer = any(name in (*YES, "all") or not name[:1].isalpha() for name in named)
        if skills.issuperset(named) or (rolls_anything and not is_answer):
            del self.unread[key]
            if named:
                self.lists[key] = tuple(sorted(set(named)))
        elif marked:
            raise InputError(f"{self.file}: {self.called}'s {heading} is {cell[:40]!r}. List some of his skills there.")

    def rolled(self) -> set[str]:
        """The keys under which he has a modifier, be it known or not."""
        unknown = {key for key, cell in self.unread.items() if cell.startswith(UNKNOWN)}
        return {*self.skills, *unknown.difference(ABILITIES, TRAITS, COUNTS, LISTS, FEATURE_COUNTS)}

    def keep_one_modifier(self, key: str) -> None:
        """Makes the number under `key` his modifier in every skill. Other numbers are then saves or counts."""
        if key not in self.skills:
            cell = self.unread.get(key, "").removeprefix(UNKNOWN) or "blank"
            raise InputError(f"{self.file}: {self.called}'s {key} is {cell}. Fill it in, with 0 if that is meant.")
        numbers = self.skills
        self.skills = {OTHER_SKILLS: numbers.pop(key)}
        self.skills |= {name: numbers.pop(name) for name in ("attack", *SAVES) if name in numbers}
        self.counts |= {name: number for name, number in numbers.items() if number > 1}

    def forget(self, key: str) -> None:
        self.traits.discard(key)
        if key == NOT_COUNTED:
            self.not_counted = ()
        for cells in (self.skills, self.abilities, self.counts, self.lists, self.unread):
            cells.pop(key, None)

    def character(self) -> Character:
        flat = self.skills.pop(OTHER_SKILLS, None)
        return Character(
            self.name,
            flat,
            self.skills,
            self.abilities,
            frozenset(self.traits),
            self.level,
            self.unread,
            self.counts,
            self.lists,
            self.not_counted,
        )


def modifier_of_score(score: int) -> int:
    return (score - 10) // 2


def _ability(place: str, heading: str, number: int) -> int:
    if "score" in heading.lower():
        return modifier_of_score(number)
    if number > HIGHEST_ABILITY and "mod" not in heading.lower():
        raise InputError(
            f"{place} is {number}, which looks like an ability score. "
            f"Write its modifier, {modifier_of_score(number):+}, "
            f"or head the column '{heading} score' or '{heading} modifier'."
        )
    return number
