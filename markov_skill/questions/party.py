"""A party as it was read."""

from __future__ import annotations

from collections.abc import Sequence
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
        for name, skills in character.lists.items():
            if len(skills) > 1:
                blocks.append(Paragraph(f"{character.name}, {name}: {listing([*skills])}."))
        if character.not_counted:
            blocks.append(Paragraph(f"Not counted for {character.name}: {'; '.join(character.not_counted)}.", "note"))
        if blank := [column for column, cell in character.unread.items() if not cell]:
            blocks.append(
                Paragraph(f"Blank for {character.name}: {listing(blank)}. A challenge that needs one stops.", "note")
            )
        causes: dict[str, list[str]] = {}
        for column, cell in character.unread.items():
            if cell.startswith(UNKNOWN):
                causes.setdefault(cell.removeprefix(UNKNOWN), []).append(column)
        if causes:
            unknown = "; ".join(f"{listing(columns)} ({cause})" for cause, columns in causes.items())
            way_out = f"Add a line such as '{character.name}: {next(iter(causes.values()))[0]}=5' to the party."
            blocks.append(
                Paragraph(
                    f"Not known for {character.name}: {unknown}. A challenge that needs one stops. {way_out}", "note"
                )
            )
    texts = (column for one in party for column, cell in one.unread.items() if cell and not cell.startswith(UNKNOWN))
    if ignored := [*dict.fromkeys(texts)]:
        blocks.append(
            Paragraph(f"Ignored, being no number, yes, no or list of skills: text under {listing(ignored)}.", "note")
        )
    if any(character.level is not None for character in party):
        blocks.append(
            Paragraph("A character's level changes no modifier. A challenge has its own setting for the level.", "note")
        )
    return blocks


def data(roster: Roster) -> dict[str, object]:
    return {"party": [_whole(character) for character in roster.party]}


def _whole(character: Character) -> dict[str, object]:
    fields = vars(character) | {"traits": sorted(character.traits)}
    return {"modifier" if name == "flat" else name: value for name, value in fields.items()}
