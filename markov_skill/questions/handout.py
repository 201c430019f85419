"""One page to run a scene from."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from markov_skill.diagnostics.context import Context, context_of, outcomes_of
from markov_skill.diagnostics.obstacles import Approaches, approaches
from markov_skill.language import users_rule_names
from markov_skill.language.action_notes import ActionNote, action_notes
from markov_skill.language.consequence_records import tables_of, thresholds_of
from markov_skill.output import cards
from markov_skill.output.answer import Answer, View
from markov_skill.output.cards import Boxes
from markov_skill.output.context import heading, not_counted_text, party_text, rolled_dcs_text, unlisted_dcs
from markov_skill.output.document import Bullets, Cell, Document, Grid, Heading, Paragraph, listing
from markov_skill.output.markup import cards_fragment, html_cards
from markov_skill.output.numbers import percent_in_full
from markov_skill.output.obstacles import approaches_data
from markov_skill.output.plays import advice_lines, chances_line
from markov_skill.playing.board import Board
from markov_skill.questions import solve
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import Setup, System
from markov_skill.rules.consequence import describe_threshold
from markov_skill.rules.outcome import Outcome
from markov_skill.rules.text import words
from markov_skill.rules.walker import first_position

LIMITS = {"successes": "Successes", "goal": "Successes", "failures": "Failures", "max_rounds": "Rounds"}
"""The parameters that are ticked off in a game that has them."""
TELLS_ODDS = re.compile(r"\bDCs?(\b|[0-9])|difficulty|%|\bodds\b|\bchances?\b", re.IGNORECASE)


class SpendNote(NamedTuple):
    """`uses` is by owner, and `at` is empty if it can be used anywhere."""

    name: str
    gives: str
    uses: dict[str, int]
    at: list[str]
    text: str


@dataclass(frozen=True, repr=False)
class Handout(Answer):
    """The players' copy has nothing from `odds` on, and is written with no DC and no chance."""

    context: Context
    obstacles: list[Approaches]
    boxes: list[Boxes]
    rules: list[str]
    spends: list[SpendNote]
    odds: solve.Odds | None = None
    outcomes: tuple[Outcome, ...] = ()
    actions: list[ActionNote] = field(default_factory=list)
    consequences: dict[str, str] = field(default_factory=dict)
    """By occasion, in a challenge without obstacles."""
    thresholds: list[str] = field(default_factory=list)

    def view(self) -> View:
        return View(document, data, {"html": lambda handout: html_cards(*_parts(handout))}, page=page)


def handout(subject: Subject, /, *, players: bool = False, play: str | None = None) -> Handout:
    """One page to print or to read on a phone: the obstacles, what a miss costs, boxes to tick, odds and rules."""
    subject = subject.with_play(play)
    setup = subject.setup
    context, system = context_of(setup, subject.kind_of_play), setup.checked()
    rules = [*context.reading, *(f"{(rule.title or rule.name).rstrip('.')}." for rule in setup.rules)]
    told_apart = {line for spend in system.spends for line in spend.sentences(system.name_of)}
    rules = [line for line in rules if line not in told_apart]
    sheet = Handout(context, approaches(setup), _boxes(setup), rules, _spends(system))
    if players:
        secrets = users_rule_names(setup)
        rules = [line for line in rules if line.rstrip(".") not in secrets and not TELLS_ODDS.search(line)]
        spends = [spend._replace(text="") for spend in sheet.spends]
        return replace(sheet, context=context._replace(rules=()), rules=rules, spends=spends)
    odds = solve.solve(subject, play)
    return replace(
        sheet,
        odds=replace(odds, context=odds.context._replace(notices=())),  # they are for whoever edits the file
        outcomes=outcomes_of(setup),
        actions=action_notes(system),
        consequences={} if system.has_obstacles else cards.consequence_lines(tables_of(system)),
        thresholds=list(map(describe_threshold, thresholds_of(system))),
    )


def _boxes(setup: Setup) -> list[Boxes]:
    """For the challenge's limits."""
    system, values = setup.checked(), setup.values()
    unused = system.unused_parameters()
    limits = {label: values[name] for name, label in LIMITS.items() if values.get(name) and name not in unused}
    start = first_position(system).values
    for gauge in Board(system).gauges(start, start):
        is_on_cards = gauge.title or (system.has_obstacles and gauge.name == "obstacle")
        if gauge.kind == "track" and not is_on_cards:
            limits[words(gauge.name).capitalize()] = gauge.size
    return [Boxes(label, number) for label, number in limits.items() if type(number) is int and number > 0]


def _spends(system: System) -> list[SpendNote]:
    notes = []
    for spend in system.spends:
        for gives, uses in spend.holders().items():
            by_name = {"The party" if owner is None else system.name_of(owner): uses[owner] for owner in uses}
            notes.append(SpendNote(spend.name, gives, by_name, list(spend.at), spend.text))
    return notes


QUESTION = Question(
    handout,
    {"players": Option("The players' copy, with no DCs and no odds.", kind="flag")},
    ("html", "markdown", "text", "json"),
    examples=("5e --output scene.html", "5e --players --output players.md"),
)


# How it reads


def document(handout: Handout) -> Document:
    top, obstacles, notes = _parts(handout)
    return [*top, *(block for part in (*obstacles, *notes) for block in part)]


def _parts(handout: Handout) -> tuple[Document, list[Document], list[Document]]:
    """What stands above the obstacles, each of those, and each section below."""
    odds, party = handout.odds, handout.context.party
    obstacles = []
    for place, at in enumerate(handout.obstacles):
        if odds is None:
            obstacles.append(cards.players_card(place + 1, at, party))
        else:
            reached = odds.obstacles[place] if odds.obstacles else None
            obstacles.append(cards.masters_card(place + 1, at, party, reached))
    sections = {
        "To spend": list(map(_spend_text, handout.spends)),
        "Other actions": [f"{name} ({roll}). {text}".strip() for name, roll, text in handout.actions],
        "Along the way": handout.thresholds,
        "To play it well": advice_lines(odds.plays) if odds and odds.plays else [],
        "The rules": handout.rules,
    }
    notes: list[Document] = [[Heading(title), Bullets(items)] for title, items in sections.items() if items]
    return _top(handout), obstacles, [part for part in (_outcomes(handout), *notes, _small_print(handout)) if part]


def _title(handout: Handout) -> str:
    title = heading(handout.context).text
    return title if handout.odds else cards.without_dcs(title)


def _top(handout: Handout) -> Document:
    odds, context = handout.odds, handout.context
    top: Document = [Heading(_title(handout))]
    if odds:
        top.append(Paragraph(solve.headline(odds), "lead"))
        if odds.plays and (chances := chances_line(odds.plays, brief=True)):
            top.append(Paragraph(chances))
    if not handout.obstacles:
        top.append(Paragraph(f"Party: {party_text(context.party, context.skills)}."))
    if odds and (dcs := unlisted_dcs(context)):
        top.append(Paragraph(f"{rolled_dcs_text(dcs)}."))
    top += cards.consequence_blocks(handout.consequences)
    return [*top, Bullets(list(map(str, handout.boxes)))] if handout.boxes else top


def _spend_text(spend: SpendNote) -> str:
    where = f", at {listing(spend.at, 'or')}" if spend.at else ""
    boxes = ", ".join(str(Boxes(owner, uses)) for owner, uses in spend.uses.items())
    return " ".join(filter(None, (f"{spend.name}: {spend.gives}{where}.", spend.text, boxes)))


def _outcomes(handout: Handout) -> Document:
    if not (handout.outcomes and handout.odds):
        return []
    rows: list[list[Cell | str]] = []
    for outcome, odds in zip(handout.outcomes, handout.odds.outcomes, strict=True):
        when = f"If {listing(outcome.conditions)}." if outcome.conditions else "Otherwise."
        chance = "" if handout.odds.unproven else percent_in_full(odds.chance, 0)
        rows.append([outcome.name, f"{when} {outcome.text}".strip(), Cell(chance)])
    return [Heading("How it ends"), Grid(("outcome", "take the first that applies", "chance"), rows)]


def _small_print(handout: Handout) -> Document:
    context, lines = handout.context, []
    if handout.odds:
        lines += [*context.help_notes, not_counted_text(context)]
    if handout.odds and handout.obstacles:
        lines.append("A character's chance is for one check as the scene begins, with no help and nothing spent.")
    if context.author:
        lines.append(f"Rules by {context.author}.")
    return [Paragraph(line, "note") for line in lines if line]


def data(handout: Handout) -> dict[str, object]:
    def for_players(at: Approaches) -> dict[str, object]:
        modifiers = {character.name: cards.modifiers(at, character.name) for character in handout.context.party}
        shown: dict[str, object] = {"name": cards.without_dcs(at.name), "needs": at.needs, "modifiers": modifiers}
        return shown | {"ways": list(map(for_players, at.ways))} if cards.ways_of(at) else shown

    def for_master(at: Approaches) -> dict[str, object]:
        told = {"text": at.obstacle.text, **cards.consequence_lines(cards.tables_at(at.obstacle))}
        ways = {"ways": list(map(for_master, at.ways))} if cards.ways_of(at) else {}
        return {**approaches_data(at), **told, **ways}

    shared: dict[str, object] = {
        "title": _title(handout),
        "obstacles": list(map(for_master if handout.odds else for_players, handout.obstacles)),
        "boxes": dict(handout.boxes),
        "rules": handout.rules,
        "spends": [spend._asdict() for spend in handout.spends],
    }
    if handout.odds is None:
        return shared
    return shared | {
        "outcomes": [outcome._asdict() for outcome in handout.outcomes],
        "actions": [action._asdict() for action in handout.actions],
        **handout.consequences,
        "thresholds": handout.thresholds,
        "odds": handout.odds.to_dict(),
    }


def page(handout: Handout) -> dict[str, object]:
    return {"html": cards_fragment(*_parts(handout))}
