"""A party as a sheet with a character in each column, which reads back as the same party."""

from collections.abc import Iterator
from typing import NamedTuple

from markov_skill.parties.headings import (
    ABOUT_SKILLS,
    ABSENT,
    COUNT_MARK,
    COUNTS,
    FEATURE_COUNTS,
    FLAT,
    HEADINGS,
    LIST_MARK,
    NOT_COUNTED,
    OTHER_SKILLS,
    SKILLS,
    SUMMARIES,
    TRAITS,
    holds_a_list,
    is_numeric,
    key_of,
)
from markov_skill.parties.records import LOWEST_SCORE
from markov_skill.parties.sheet import OWN_CORNER
from markov_skill.rules.party import ABILITIES, UNKNOWN, Character, Party
from markov_skill.rules.text import name_key


class SheetCell(NamedTuple):
    """A cell as it is shown to a reader, and as it is saved in a file."""

    shown: str
    saved: str


def sheet_for(party: Party) -> list[list[SheetCell]]:
    """The header, and then a row for each thing that anyone has."""
    skills = {skill for character in party for skill in (*character.skills, *character.unread)}
    has_skills = any(character.skills.keys() - {"attack"} or character.flat is None for character in party)
    flat_heading = OTHER_SKILLS if has_skills or not skills.isdisjoint({*SKILLS, *FLAT}) else "modifier"
    like_scores = any(number >= LOWEST_SCORE for character in party for number in character.abilities.values())
    columns = [dict(_cells(character, flat_heading, " mod" if like_scores else "")) for character in party]
    traits = {trait for character in party for trait in character.traits} - {key for one in party for key in one.skills}
    headings = sorted(
        dict.fromkeys(heading for column in columns for heading in column), key=lambda heading: _place(heading, traits)
    )
    rows = [[_text(OWN_CORNER), *(name_cell(character.name) for character in party)]]
    for heading in headings:
        rows.append([_text(heading), *(column.get(heading) or _missing(heading, column, traits) for column in columns)])
    return rows


def _cells(character: Character, flat_heading: str, ability_suffix: str) -> Iterator[tuple[str, SheetCell]]:
    if character.level is not None:
        yield "level", _text(str(character.level))
    if character.flat is not None:
        yield flat_heading, _signed(character.flat)
    for ability, number in character.abilities.items():
        yield ability + ability_suffix, _signed(number)
    for skill, number in character.skills.items():
        yield skill, _signed(number)
    for trait in sorted(character.traits - {*character.skills}):
        yield trait, _text("yes")
    for key, count in character.counts.items():
        yield key if key in COUNTS + FEATURE_COUNTS else f"{key} {COUNT_MARK}", _text(str(count))
    for key, skills in character.lists.items():
        shown = skills[0] if len(skills) == 1 else f"{len(skills)} skills"
        yield key if holds_a_list(key) else f"{key} {LIST_MARK}", SheetCell(shown, ", ".join(skills))
    if character.not_counted:
        yield NOT_COUNTED, SheetCell(str(len(character.not_counted)), "; ".join(character.not_counted))
    for key, cell in character.unread.items():
        heading = key + ability_suffix if key in ABILITIES else key
        yield heading, SheetCell("?" if cell.startswith(UNKNOWN) else cell, cell)


def _place(heading: str, traits: set[str]) -> int:
    """The order of the rows: the level, one modifier for all, abilities, skills, and then the rest."""
    key = key_of(heading)
    is_skill = key == heading and key not in traits and not _may_be_blank(key)
    return [key == "level", key in ("modifier", OTHER_SKILLS), key in ABILITIES, is_skill, True].index(True)


def _missing(heading: str, column: dict[str, SheetCell], traits: set[str]) -> SheetCell:
    """What stands where a character has nothing under a heading that another has."""
    if key_of(heading) in map(key_of, column):  # he has it under another heading
        return SheetCell("", ABSENT)
    if heading in traits:
        return _text("no")
    if heading == "level" or _may_be_blank(heading):
        return _text("")
    return SheetCell("", ABSENT)


def _may_be_blank(key: str) -> bool:
    return key in (*TRAITS, *COUNTS, *FEATURE_COUNTS, NOT_COUNTED) or holds_a_list(key)


def name_cell(name: str) -> SheetCell:
    """In double brackets if it would otherwise be taken for a heading, a number or a row of totals."""
    mistakable = is_numeric(name) or key_of(name) in HEADINGS or name_key(name) in ABOUT_SKILLS + SUMMARIES
    return SheetCell(name, f"[[{name}]]" if mistakable or name.startswith("[[") else name)


def _text(text: str) -> SheetCell:
    return SheetCell(text, text)


def _signed(modifier: int) -> SheetCell:
    return SheetCell(f"{modifier:+d}", str(modifier))


def rows_of(party: Party) -> list[list[str]]:
    """The sheet as it is saved."""
    return [[cell.saved for cell in row] for row in sheet_for(party)]
