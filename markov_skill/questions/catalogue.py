"""The challenges, house rules and claim files that ship."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from markov_skill import language
from markov_skill.output.answer import Answer, View
from markov_skill.output.document import Document, Grid, Paragraph, listing
from markov_skill.questions.asking.question import Question
from markov_skill.rules import HouseRule, System


class CatalogueEntry(NamedTuple):
    name: str
    title: str
    author: str = ""


@dataclass(frozen=True, repr=False)
class Catalogue(Answer):
    """`claims` names the claim files that `verify` takes."""

    challenges: list[CatalogueEntry]
    rules: list[CatalogueEntry]
    claims: tuple[str, ...]

    def view(self) -> View:
        return View(document, data)


def catalogue() -> Catalogue:
    """The challenges, house rules and claim files that ship."""
    shipped = language.shipped()
    challenges = [entry_of(language.load(name).system) for name in shipped.challenges]
    return Catalogue(challenges, [entry_of(language.house_rule(name)) for name in shipped.rules], shipped.claims)


def entry_of(kind: type[System] | type[HouseRule]) -> CatalogueEntry:
    return CatalogueEntry(kind.name, kind.title or kind.name, getattr(kind, "author", ""))


QUESTION = Question(catalogue, takes="nothing")


# How it reads


def document(catalogue: Catalogue) -> Document:
    blocks: Document = [Grid(("challenge", "what it is"), [entry[:2] for entry in catalogue.challenges])]
    if catalogue.rules:
        blocks.append(Grid(("house rule", "what it does"), [entry[:2] for entry in catalogue.rules]))
    if catalogue.claims:
        blocks.append(Paragraph(f"Claim files, for verify: {listing(catalogue.claims)}."))
    return [*blocks, Paragraph("markov-skill show NAME gives the rules and the parameters of any of these.", "note")]


def data(catalogue: Catalogue) -> dict[str, object]:
    return {
        "challenges": [entry._asdict() for entry in catalogue.challenges],
        "rules": [{"name": entry.name, "title": entry.title} for entry in catalogue.rules],
        "claims": catalogue.claims,
    }
