"""One page to run a scene from."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from markov_skill.diagnostics.branching import first_position
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.diagnostics.obstacles import Approaches, approaches
from markov_skill.language import users_rule_names
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import heading, not_counted_text, party_text, rolled_dcs_text
from markov_skill.output.document import Bullets, Cell, Document, Grid, Heading, Paragraph
from markov_skill.output.markup import html_cards
from markov_skill.output.numbers import decimal, percent_in_full
from markov_skill.output.obstacles import approaches_data, skills_text
from markov_skill.playing.board import Board
from markov_skill.questions import solve
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import Party, Setup
from markov_skill.rules.text import title_case, words

BOX = "\N{BALLOT BOX}"
MOST_BOXES = 30
LIMITS = {"successes": "Successes", "failures": "Failures", "max_rounds": "Rounds"}
"""The parameters that are ticked off in a game that has them."""
TELLS_ODDS = re.compile(r"\bDCs?(\b|[0-9])|difficulty|%|\bodds\b|\bchances?\b", re.IGNORECASE)
DC_IN_NAME = re.compile(r"[ ,:]*\(?\bDCs? *[0-9][0-9/ ,-]*\)?", re.IGNORECASE)


class Boxes(NamedTuple):
    label: str
    number: int


@dataclass(frozen=True, repr=False)
class Handout(Answer):
    """`odds` is None in the players' copy, which is written with no DC and no chance."""

    context: Context
    obstacles: list[Approaches]
    boxes: list[Boxes]
    rules: list[str]
    odds: solve.Odds | None

    def view(self) -> View:
        return View(document, data, {"html": lambda handout: html_cards(*_parts(handout))})


def handout(subject: Subject, /, *, players: bool = False, play: str | None = None) -> Handout:
    """One page to print or to read on a phone: the obstacles, who is best at each, boxes to tick, odds and rules."""
    subject = subject.with_play(play)
    setup = subject.setup
    odds = None if players else solve.solve(subject)
    context = odds.context if odds else context_of(setup, subject.kind_of_play)
    rules = [*context.reading, *(f"{(rule.title or rule.name).rstrip('.')}." for rule in setup.rules)]
    if players:
        secrets = users_rule_names(setup)
        rules = [line for line in rules if line.rstrip(".") not in secrets and not TELLS_ODDS.search(line)]
        context = context._replace(rules=())
    return Handout(context, approaches(setup), _boxes(setup), rules, odds)


def _boxes(setup: Setup) -> list[Boxes]:
    """For the challenge's limits, and for what each character can spend."""
    system, values = setup.checked(), setup.values()
    unused = system.unused_parameters()
    limits = {label: values.get(name) for name, label in LIMITS.items() if name not in unused}
    start = first_position(system).values
    for gauge in Board(system).gauges(start, start):
        if gauge.kind == "track" and not gauge.title:  # an obstacle's boxes are on its card
            limits[words(gauge.name).capitalize()] = gauge.size
    spendable = [slot.name.removesuffix("_spent") for slot in system.slots() if slot.name.endswith("_spent")]
    for character in system.party:
        for name in spendable:
            limits[f"{character.name}'s {words(name)}"] = character.count(name)
    return [Boxes(label, number) for label, number in limits.items() if type(number) is int and number > 0]


QUESTION = Question(
    handout,
    {"players": Option("The players' copy, with no DCs and no odds.", kind="flag")},
    ("html", "markdown", "text", "json"),
    examples=("5e --output scene.html", "5e --players --output players.md"),
)


# How it reads


def document(handout: Handout) -> Document:
    top, cards, foot = _parts(handout)
    return [*top, *(block for card in cards for block in card), *foot]


def _parts(handout: Handout) -> tuple[Document, list[Document], Document]:
    """What stands above the obstacles, each of those, and what stands below."""
    odds, context = handout.odds, handout.context
    top: Document = [Heading(_name(handout, heading(context).text))]
    if odds:
        top += [Paragraph(solve.headline(odds), "lead"), *solve.other_plays(odds.plays)]
        top += [Paragraph(notice, "bad") for notice in odds.notices]
        top += [Paragraph(not_counted_text(context), "note")] if context.not_counted else []
    if not handout.obstacles:
        top.append(Paragraph(f"Party: {party_text(context.party, context.skills)}."))
        if odds and context.rolled_dcs:
            top.append(Paragraph(f"{rolled_dcs_text(context.rolled_dcs)}."))
    if handout.boxes:
        top.append(Bullets([_boxes_text(boxes) for boxes in handout.boxes]))
    cards = [_card(handout, place) for place in range(len(handout.obstacles))]
    foot: Document = [Heading("The rules"), Bullets(handout.rules)] if handout.rules else []
    if odds and cards:
        note = "A character's chance is for one check by himself as the scene begins, with no help and nothing spent."
        foot.append(Paragraph(note, "note"))
    if context.author:
        foot.append(Paragraph(f"By {context.author}.", "note"))
    return top, cards, foot


def _name(handout: Handout, name: str) -> str:
    return name if handout.odds else DC_IN_NAME.sub("", name).strip()


def _boxes_text(boxes: Boxes) -> str:
    marks = " ".join([BOX] * boxes.number) if boxes.number <= MOST_BOXES else f"____ of {boxes.number}"
    return f"{boxes.label} {marks}"


def _card(handout: Handout, place: int) -> Document:
    obstacle, party = handout.obstacles[place], handout.context.party
    boxes = Boxes("Group checks passed" if obstacle.group else "Progress", obstacle.needs)
    card: Document = [Heading(f"{place + 1}. {_name(handout, obstacle.name)}")]
    if handout.odds is None:
        return [*card, Paragraph(_boxes_text(boxes)), _modifiers_grid(obstacle, party)]
    card += [Paragraph(skills_text(obstacle.dcs), "lead"), Paragraph(_boxes_text(boxes))]
    card.append(_chances_grid(obstacle, party))
    if not handout.odds.obstacles:  # the best play is too large to work out
        return card
    odds = handout.odds.obstacles[place]
    reached, lost, checks = percent_in_full(odds.reached, 0), percent_in_full(odds.lost, 0), decimal(odds.checks, 1)
    return [*card, Paragraph(f"Reached {reached}, lost here {lost}, about {checks} checks.", "note")]


def _chances_grid(obstacle: Approaches, party: Party) -> Grid:
    rows: list[list[Cell | str]] = []
    for character in party:
        if best := obstacle.best_of(character.name):
            skill = f"{title_case(best.skill)} {best.modifier:+d}"
            rows.append([character.name, skill, Cell(str(best.dc)), Cell(percent_in_full(best.chance, 0))])
        else:
            rows.append([character.name, "none", Cell(""), Cell("")])
    return Grid(("who", "best skill", "DC", "chance"), rows)


def _modifiers(obstacle: Approaches, character: str) -> dict[str, int]:
    return {each.skill: each.modifier for each in obstacle.prospects if each.character == character}


def _modifiers_grid(obstacle: Approaches, party: Party) -> Grid:
    """Every skill in its listed order, since to name a character's best would hint at the DCs."""
    rows = []
    for character in party:
        skills = _modifiers(obstacle, character.name).items()
        rows.append([character.name, ", ".join(f"{title_case(skill)} {bonus:+d}" for skill, bonus in skills) or "none"])
    return Grid(("who", "skills"), rows)


def data(handout: Handout) -> dict[str, object]:
    def for_players(obstacle: Approaches) -> dict[str, object]:
        modifiers = {character.name: _modifiers(obstacle, character.name) for character in handout.context.party}
        return {"name": _name(handout, obstacle.name), "needs": obstacle.needs, "modifiers": modifiers}

    shared: dict[str, object] = {
        "title": _name(handout, heading(handout.context).text),
        "obstacles": list(map(approaches_data if handout.odds else for_players, handout.obstacles)),
        "boxes": dict(handout.boxes),
        "rules": handout.rules,
    }
    return shared | {"odds": handout.odds.to_dict()} if handout.odds else shared
