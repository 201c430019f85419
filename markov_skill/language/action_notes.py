"""A user's own actions, as a game master needs them at the table."""

from __future__ import annotations

from typing import NamedTuple

from markov_skill.errors import InputError
from markov_skill.language.consequence_records import written_number
from markov_skill.language.declarations import skills_of, title_of
from markov_skill.language.shapes import Entry, Written, entries_of
from markov_skill.rules import System
from markov_skill.rules.text import title_case

EFFECTS = {"do": "As it is taken", "success": "On a pass", "failure": "On a miss"}


class ActionNote(NamedTuple):
    """`roll` names the skills and DCs, and `text` tells the rest in sentences."""

    name: str
    roll: str
    text: str


def action_notes(system: System) -> list[ActionNote]:
    """Those of files that do not ship. An action that is just the plain check has none."""
    book = next(filter(None, (getattr(rule, "book", None) for rule in system.rules)), None)
    return [
        ActionNote(title_of(entry), _roll(system, entry), _text(entry))
        for entry in entries_of(book.documents if book else (), "action")
        if not entry.place.text.shipped and entry.keys() - {"name", "typical"}
    ]


def _roll(system: System, entry: Entry) -> str:
    if not entry.get("roll", True):
        return "no roll"

    def dc(written: Written) -> str:
        try:
            return f"DC {written_number(system, written) + system.dc_shift}"
        except InputError:  # it depends on how play stands
            return f"DC {written.text}" + (f" {system.dc_shift:+d}" if system.dc_shift else "")

    if isinstance(by_skill := entry.get("skills"), Entry):
        return ", ".join(f"{title_case(skill)} {dc(written)}" for skill, written in by_skill.items())
    skills = " or ".join(map(title_case, skills_of(entry))) or "any open skill"
    return f"{skills}, {dc(entry['dc'])}" if "dc" in entry else skills


def _text(entry: Entry) -> str:
    """Her own words if she gave any, and otherwise its keys as she wrote them."""
    if "text" in entry:
        return str(entry["text"])
    sentences = []
    if "if" in entry:
        sentences.append(f"Only if {entry['if'].text}.")
    if "unlocked_by" in entry:
        sentences.append(f"Only after a success at {' or '.join(entry['unlocked_by'])}.")
    if "limit" in entry:
        sentences.append(_limit(entry["limit"]))
    if "bonus" in entry:
        sentences.append(f"Add {entry['bonus'].text} to the roll.")
    if not entry.get("counts", True):
        sentences.append("It counts as neither a success nor a failure.")
    for key, occasion in EFFECTS.items():
        if key in entry:
            sentences.append(f"{occasion}: {'; '.join(line.text for line in entry[key])}.")
    return " ".join(sentences)


def _limit(limit: Entry) -> str:
    counts = ", ".join(f"{key}: {limit[key].text}" for key in ("attempts", "successes") if key in limit)
    each = f" for each {' and '.join(limit['per'])}" if "per" in limit else ""
    after = f", and after that DC {limit['then_dc'].text}" if "then_dc" in limit else ""
    return f"Most {counts}{each}{after}."
