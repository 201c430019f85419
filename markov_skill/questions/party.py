"""A party as it was read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markov_skill.output.answer import Answer, View
from markov_skill.output.document import Document, Paragraph, listing
from markov_skill.output.party import party_csv, party_grid
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Given
from markov_skill.rules import Character, Party
from markov_skill.rules.party import UNKNOWN


@dataclass(frozen=True, repr=False)
class Roster(Answer):
    party: Party

    def view(self) -> View:
        return View(document, data, {"csv": lambda roster: party_csv(roster.party)})


def party(given: Given, who: Sequence[str]) -> Roster:
    """Show a party as it was read. WHO is a sheet, a character's export, notes, a folder of them, or modifiers."""
    return Roster(given.read_party(who))


QUESTION = Question(party, {"who": Option("Files or modifiers.", kind="arguments", completes="file")}, takes="files")


# How it reads


def document(roster: Roster) -> Document:
    party = roster.party
    blocks: Document = [party_grid(party)]
    for character in party:
        lists = {name: skills for name, skills in character.lists.items() if len(skills) > 1}
        blocks += [Paragraph(f"{character.name}, {name}: {listing(skills)}.") for name, skills in lists.items()]
        blocks += [Paragraph(note, "note") for note in _gaps(character)]
    notes = []
    texts = (column for one in party for column, cell in one.unread.items() if cell and not cell.startswith(UNKNOWN))
    if ignored := [*dict.fromkeys(texts)]:
        notes.append(f"Ignored, being no number, yes, no or list of skills: text under {listing(ignored)}.")
    if any(character.level is not None for character in party):
        notes.append("A character's level changes no modifier. A challenge has its own setting for the level.")
    return [*blocks, *(Paragraph(note, "note") for note in notes)]


def _gaps(character: Character) -> Iterator[str]:
    """What the odds will lack of one character's sheet."""
    if character.not_counted:
        yield f"Not counted for {character.name}: {'; '.join(character.not_counted)}."
    if blank := [column for column, cell in character.unread.items() if not cell]:
        yield f"Blank for {character.name}: {listing(blank)}. A challenge that needs one stops."
    causes: dict[str, list[str]] = {}
    for column, cell in character.unread.items():
        if cell.startswith(UNKNOWN):
            causes.setdefault(cell.removeprefix(UNKNOWN), []).append(column)
    if causes:
        unknown = "; ".join(f"{listing(columns)} ({cause})" for cause, columns in causes.items())
        way_out = f"Add a line such as '{character.name}: {next(iter(causes.values()))[0]}=5' to the party."
        yield f"Not known for {character.name}: {unknown}. A challenge that needs one stops. {way_out}"


def data(roster: Roster) -> dict[str, object]:
    return {"party": [_whole(character) for character in roster.party]}


def _whole(character: Character) -> dict[str, object]:
    fields = vars(character) | {"traits": sorted(character.traits)}
    return {"modifier" if name == "flat" else name: value for name, value in fields.items()}
