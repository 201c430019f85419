"""A user's own actions, as a game master needs them at the table."""

from __future__ import annotations

from typing import Any, NamedTuple

from markov_skill.errors import InputError
from markov_skill.language.consequence_records import written_number
from markov_skill.language.declarations import skills_of, title_of
from markov_skill.language.outcomes import as_typed
from markov_skill.language.shapes import Entry, Written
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
    notes = []
    for document in book.documents if book else ():
        for entry in () if document.place.text.shipped else document.get("action", ()):
            if entry.keys() - {"name", "typical"}:
                typed = as_typed(entry)
                notes.append(ActionNote(title_of(entry), _roll(system, entry, typed), _text(entry, typed)))
    return notes


def _roll(system: System, entry: Entry, typed: dict[str, Any]) -> str:
    if not entry.get("roll", True):
        return "no roll"

    def dc(written: Written, text: object) -> str:
        try:
            return f"DC {written_number(system, written) + system.dc_shift}"
        except InputError:  # it depends on how play stands
            return f"DC {text}" + (f" {system.dc_shift:+d}" if system.dc_shift else "")

    if isinstance(by_skill := typed.get("skills"), dict):
        return ", ".join(f"{title_case(skill)} {dc(entry['skills'][skill], text)}" for skill, text in by_skill.items())
    skills = " or ".join(map(title_case, skills_of(entry))) or "any open skill"
    return f"{skills}, {dc(entry['dc'], typed['dc'])}" if "dc" in entry else skills


def _text(entry: Entry, typed: dict[str, Any]) -> str:
    """Her own words if she gave any, and otherwise its keys as she wrote them."""
    if "text" in entry:
        return str(entry["text"])
    sentences = []
    if "if" in entry:
        sentences.append(f"Only if {typed['if']}.")
    if "unlocked_by" in entry:
        sentences.append(f"Only after a success at {' or '.join(entry['unlocked_by'])}.")
    if "limit" in entry:
        sentences.append(_limit(typed["limit"]))
    if "bonus" in entry:
        sentences.append(f"Add {typed['bonus']} to the roll.")
    if not entry.get("counts", True):
        sentences.append("It counts as neither a success nor a failure.")
    sentences += [f"{occasion}: {_listed(typed[key], '; ')}." for key, occasion in EFFECTS.items() if key in entry]
    return " ".join(sentences)


def _limit(typed: Any) -> str:
    limit = typed if isinstance(typed, dict) else {"attempts": typed}
    counts = ", ".join(f"{key}: {limit[key]}" for key in ("attempts", "successes") if key in limit)
    each = f" for each {_listed(limit['per'], ' and ')}" if "per" in limit else ""
    after = f", and after that DC {limit['then_dc']}" if "then_dc" in limit else ""
    return f"Most {counts}{each}{after}."


def _listed(typed: Any, joint: str) -> str:
    return joint.join(typed) if isinstance(typed, list) else str(typed)
