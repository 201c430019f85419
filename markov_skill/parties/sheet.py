"""Each character's cells, from a grid that is laid out as people lay them out."""

import re
from collections.abc import Iterable

from markov_skill.errors import InputError, LimitError
from markov_skill.parties.headings import (
    ABOUT_SKILLS,
    CORNERS,
    HEADINGS,
    KNOWN,
    NAME,
    NO,
    NOT_COUNTED,
    SUMMARIES,
    YES,
    holds_a_list,
    is_numeric,
    key_of,
    tidy,
)
from markov_skill.parties.records import Record
from markov_skill.rules.party import MOST_CHARACTERS
from markov_skill.rules.text import name_key

MOST_ROWS = 2_000
MOST_COLUMNS = 500
OWN_CORNER = "stat"
"""The first cell of the sheets that this package writes."""

Sheet = list[list[str]]


def sheet_of(name: str, rows: Iterable[Iterable[object]]) -> Sheet:
    """As text, without the empty cells that spreadsheets save beyond the last one used."""
    sheet: Sheet = []
    for row in rows:
        cells = ["" if cell is None else tidy(str(cell)) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and (len(sheet) >= MOST_ROWS or len(cells) > MOST_COLUMNS):
            raise LimitError(
                f"{name} is past the limit of {MOST_ROWS} rows and {MOST_COLUMNS} columns. Save the party alone."
            )
        if len(sheet) < MOST_ROWS:
            sheet.append(cells)
    return sheet


def records_in(name: str, sheet: Sheet) -> list[Record]:
    """`name` is for messages. A character who has no name in the sheet has an empty one."""
    header, *rows = _upright(_table(name, sheet))
    keys = [key_of(heading) for heading in header]
    name_column = _name_column(keys, rows)
    if name_column is not None:
        rows = [row for row in rows if name_key(row[name_column]) not in SUMMARIES]
    if len(rows) > MOST_CHARACTERS:
        raise LimitError(f"{name} lists {len(rows)} characters, past the limit of {MOST_CHARACTERS}. Leave some out.")
    records = []
    for row in rows:
        for column in range((name_column or 0) + 1, len(keys)):
            if not keys[column] and is_numeric(row[column]):
                raise InputError(
                    f"{name}: the {row[column]} of {row[name_column or 0]} is under no heading. "
                    "Name that column, or put quotes around a name that has a comma."
                )
        who = "" if name_column is None else unbracketed(row[name_column])
        records.append(
            Record(who, [pair for column, pair in enumerate(zip(header, row, strict=True)) if column != name_column])
        )
    return records


def _table(name: str, rows: Sheet) -> Sheet:
    """The header and the rows below it, all of one width, without titles, footnotes, empty rows or empty columns."""
    last = max(
        (place for place, row in enumerate(rows) if sum(map(bool, row)) > 1 or any(map(is_numeric, row))), default=0
    )
    gap = next((place for place in range(last + 1, len(rows)) if not any(rows[place])), len(rows))
    rows = [row for row in rows[:gap] if not re.fullmatch(r"[-:= ]*|```.*|# .*", "".join(row))]  # rules and remarks
    if not any(is_numeric(cell) for row in rows for cell in row):
        raise InputError(f"{name} has no modifiers. Give whole numbers such as 9,9,7,2,11, or a sheet of them.")
    width = max(map(len, rows))
    rows = _trimmed([row + [""] * (width - len(row)) for row in rows])
    # The header is the fullest row of words that has numbers below it. Its first cell may be empty.
    last = max(place for place, row in enumerate(rows) if any(map(is_numeric, row)))
    words = {place: row for place, row in enumerate(rows[:last]) if not any(map(is_numeric, row)) and any(row[1:])}
    if not words:
        return _headed(name, rows)
    top = max(words, key=lambda place: _header_rank(words[place]))
    known = any(key_of(cell) in KNOWN or key_of(cell) in NAME for cell in rows[top])
    as_full_above = [row for row in rows[:top] if sum(map(bool, row)) >= sum(map(bool, rows[top]))]
    if not known and any(is_numeric(cell) for row in as_full_above for cell in row):
        raise _no_header(name)
    return _trimmed([rows[top], *(row for row in rows[top + 1 :] if row != rows[top])])


def _header_rank(row: list[str]) -> tuple[bool, bool, int]:
    return row[0] == OWN_CORNER, not {*map(key_of, row)}.isdisjoint(NAME), sum(map(bool, row[1:]))


def _trimmed(rows: Sheet) -> Sheet:
    return _turned([column for column in _turned(rows) if any(column)])


def _turned(rows: Sheet) -> Sheet:
    return [list(column) for column in zip(*rows, strict=True)]


def _headed(name: str, rows: Sheet) -> Sheet:
    """Rows that have no header can only be one modifier each, with or without a name."""
    first = next(place for place, row in enumerate(rows) if any(map(is_numeric, row)))
    if len(rows[0]) == 1:
        return [["modifier"], *rows[first:]]
    if len(rows[0]) == 2 and not any(is_numeric(row[0]) or key_of(row[0]) in KNOWN for row in rows):
        return [["name", "modifier"], *rows]
    raise _no_header(name)


def _no_header(name: str) -> InputError:
    return InputError(f"{name} has no header. Put a row such as name,arcana,nature above the numbers.")


def _upright(table: Sheet) -> Sheet:
    """With a character in each row, whichever way the sheet has them."""
    columns = _turned(table)
    across = sum(key_of(cell) in HEADINGS for cell in table[0] if name_key(cell) not in CORNERS)
    labels = max(columns, key=lambda column: sum(key_of(cell) in HEADINGS for cell in column[1:]))
    if table[0][0] == OWN_CORNER and not across:
        labels = columns[0]
    elif sum(key_of(cell) in HEADINGS for cell in labels[1:]) <= across:
        labels = columns[0]
        if across or name_key(labels[0]) not in CORNERS or any(map(is_numeric, labels)):
            return table
    characters = (column for column in columns if column is not labels and name_key(column[0]) not in ABOUT_SKILLS)
    return [["name", *labels[1:]], *characters]


def _name_column(keys: list[str], rows: Sheet) -> int | None:
    """The one headed so, or else the first that holds words."""
    for key in NAME:
        if key in keys:
            return keys.index(key)
    for column, key in enumerate(keys):
        cells = [row[column] for row in rows]
        words = any(cells) and not any(is_numeric(cell) or cell.lower() in YES + NO for cell in cells)
        if words and key not in HEADINGS and key != NOT_COUNTED and not holds_a_list(key):
            return column
    return None


def unbracketed(name: str) -> str:
    """A name without the double brackets that keep it from being taken for a heading."""
    return re.sub(r"^\[\[(.+)\]\]$", r"\1", name)
