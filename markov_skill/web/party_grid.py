"""The file's party as a grid with a character in each column, and back again."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from markov_skill.language.classes import document_of
from markov_skill.language.loading import Reader
from markov_skill.parties.headings import (
    ABSENT,
    COUNTS,
    FEATURE_COUNTS,
    FEATURE_LISTS,
    FEATURE_TRAITS,
    LISTS,
    TRAITS,
)
from markov_skill.parties.sheet import OWN_CORNER, unbracketed
from markov_skill.parties.writing import name_cell, rows_of
from markov_skill.rules import Party
from markov_skill.rules.consequence import ABILITY_TITLES
from markov_skill.rules.features import WITH_A_COLUMN
from markov_skill.rules.party import SAVES, UNKNOWN
from markov_skill.rules.text import capitalised, words
from markov_skill.web.draft import PARTY_KEYS, part_of

Rows = list[list[str]]
NO_SKILLS = {*TRAITS, *COUNTS, *LISTS, *FEATURE_TRAITS, *FEATURE_COUNTS, *FEATURE_LISTS}
TRAIT_TITLES = {name: WITH_A_COLUMN.get(name) or capitalised(words(name)) for name in sorted(NO_SKILLS)}
OF_PATHFINDER = {"hero_points", *FEATURE_LISTS}
OF_4E = {"healing_surges", "mage_hand", "make_whole", "sea_god"}
PLAIN_CHECKS = {name: f"{title} check" for key, title in ABILITY_TITLES.items() for name in (key, title.lower())}
"""An obstacle cannot roll the row of an ability, so a plain check has a row of its own."""


def is_pathfinder(game: str) -> bool:
    return game.lower().startswith(("pf2e", "victory"))


def traits_for(game: str) -> list[str]:
    """Those to offer. A game of any other kind may have rules that read any of them."""
    if game.lower() == "5e":
        return sorted(NO_SKILLS - OF_PATHFINDER - OF_4E)
    return sorted(OF_PATHFINDER if is_pathfinder(game) else NO_SKILLS)


def party_in(keys: Mapping[str, Any]) -> Party | None:
    """None if the file leaves it to the game."""
    return Reader(paths=False).party_in(document_of(part_of(keys, PARTY_KEYS)))[0]


def rows_in(keys: Mapping[str, Any]) -> Rows | None:
    """The cells as they were typed, mistakes and all, if the file's party is a sheet that the grid wrote."""
    sheet = keys.get("party")
    if not (isinstance(sheet, str) and sheet.startswith(f"{OWN_CORNER},")) or "\r" in sheet or "\0" in sheet:
        return None
    rows = [row for row in csv.reader(io.StringIO(sheet)) if row]
    return rows if len({len(row) for row in rows}) == 1 else None


def sheet_text(rows: Sequence[Sequence[str]]) -> str:
    sheet = io.StringIO()
    csv.writer(sheet, lineterminator="\n").writerows(rows)
    return sheet.getvalue()


def typed_sheet(rows: Sequence[Sequence[str]]) -> str:
    """The grid as a sheet in which no name, such as Notes, can be taken for a heading."""
    header = [name_cell(unbracketed(str(name))).saved if name else name for row in rows[:1] for name in row[1:]]
    return sheet_text([[OWN_CORNER, *header], *rows[1:]])


def as_value(party: Party) -> list[int] | str:
    """What a file gives as its `party`: bare modifiers where that is all there is to say, or else a sheet."""
    rows, modifiers = rows_of(party), [each.flat for each in party if each.flat is not None]
    return modifiers if len(modifiers) == len(party) and rows == rows_of(Party.of(modifiers)) else sheet_text(rows)


def grid_data(rows: Rows) -> dict[str, object]:
    """A cell that holds no value is shown empty, with a `hint`; one that a file left unknown says `why`."""

    def cell(text: str) -> dict[str, str]:
        if text.startswith(UNKNOWN):
            return {"saved": text, "text": "", "hint": "?", "why": text.removeprefix(UNKNOWN)}
        return (
            {"saved": text, "text": "", "hint": "\N{EN DASH}"}
            if text == ABSENT
            else {"saved": text, "text": unbracketed(text)}
        )

    return {"rows": [[cell(text) for text in row] for row in rows], "traits": TRAIT_TITLES, "checks": PLAIN_CHECKS}


def skills_of(party: Party) -> list[str]:
    """Those in which anybody has a modifier of his own. A saving throw is none."""
    return sorted({skill for character in party for skill in character.skills} - {*SAVES})
