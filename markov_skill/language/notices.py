"""What a file says that play never used or that is easily misread. It is reported, as it is most often a mistake."""

from __future__ import annotations

from collections.abc import Container, Hashable, Mapping

from markov_skill.language.compiler.scope import SEES
from markov_skill.language.compiler.slips import asks_a_new_d20
from markov_skill.language.consequence_records import general_keys
from markov_skill.language.declarations import formulas_in, nodes_in
from markov_skill.language.format import PARTS
from markov_skill.language.rulebook import Rulebook
from markov_skill.language.shapes import Entry
from markov_skill.rules import System
from markov_skill.rules.course import Course
from markov_skill.rules.text import name_key, so_many


class Unused(str):
    """A notice that some part never came into the play that was solved. Another play may yet bring it about."""

    if_avoidable: str
    """What is true of typical play in that case. It is empty if nothing is worth saying."""

    @classmethod
    def of(cls, text: str, if_avoidable: str = "") -> Unused:
        notice = cls(text)
        notice.if_avoidable = if_avoidable
        return notice


def unused(book: Rulebook, fired: Container[Hashable], lasting: Mapping[Hashable, int]) -> list[str]:
    """Call it once every way through the challenge has been played. Shipped games are not judged."""
    notices = []
    for document in book.documents:
        parts = [(kind, entry) for kind in PARTS for entry in document.get(kind, ())]
        idle = [(kind, entry) for kind, entry in parts if entry.place not in fired]
        if not document.place.text.shipped:
            notices += [_idle(kind, entry) for kind, entry in idle] + _idle_names(document, book)
            notices += _new_rolls(document) + _doubtful_dice(document)
        elif "extends" not in document:
            notices += _idle_house_rule(document, [entry for _, entry in parts], [entry for _, entry in idle])
        if not (document.place.text.shipped and "extends" in document):
            notices += _overwritten(document, book, lasting)
    thresholds = general_keys(book.system).get("threshold", ())
    unmet = [entry for entry in thresholds if entry.place not in fired and not entry.place.text.shipped]
    return notices + [_idle("threshold", entry) for entry in unmet] + _far_goal(book.system)


def _far_goal(system: System) -> list[str]:
    if not isinstance(system, Course):
        return []
    goal, held = system.winning_successes, sum(part.needs for each in system.obstacles for part in each.parts)
    cause = f"The goal is {goal}, but the obstacles need only {so_many(held, 'successes')} in all."
    return [f"{cause} Lower it, or add obstacles."] if goal > held else []


def _overwritten(document: Entry, book: Rulebook, lasting: Mapping[Hashable, int]) -> list[str]:
    text = document.place.text
    return [
        Unused.of(
            f"{_house_rule(document) if text.shipped else change.place}: its change to {change.name} is always "
            "overwritten by a later one, so it changes nothing. Put it after the other, or have that one use +=."
        )
        for change in book.words.changes
        if change.place.text == text and lasting.get(change) == 0
    ]


def _house_rule(document: Entry) -> str:
    return f"The house rule {document.place.text.name.removesuffix('.toml')}"


def _doubtful_dice(document: Entry) -> list[str]:
    return [
        f"{written.place}: {node.value.doubt.text}"
        for written in formulas_in(document)
        for node in nodes_in(written)
        if node.kind == "dice" and node.value.doubt
    ]


def _new_rolls(document: Entry) -> list[str]:
    return [
        f"{rule['if'].place}: d20 is a new roll here. For the check's own die, write natural."
        for rule in document.get("rule", ())
        if "if" in rule and any("roll" in SEES[event] for event in rule["when"]) and asks_a_new_d20(rule["if"].node)
    ]


def _idle_house_rule(document: Entry, parts: list[Entry], idle: list[Entry]) -> list[str]:
    """In a shipped house rule, the parts that have names are its point, and the others keep its books."""
    rule = _house_rule(document)
    if len(idle) == len(parts):
        typically = f"{rule} never fires in typical play. Try optimal play."
        return [Unused.of(f"{rule} never fires in this challenge, so it changes nothing.", typically)]
    missing = [entry["name"] for entry in idle if "name" in entry]
    return [Unused.of(f"{rule} applies only in part: {name!r} never fires in this challenge.") for name in missing]


def _idle(kind: str, entry: Entry) -> Unused:
    part = f"{entry.place}: the {kind} {entry['name']!r}" if "name" in entry else f"{entry.place}: this {kind}"
    if kind == "rule":
        is_lazy = "skill choice" in entry["when"]  # typical play asks only about the skill that it wants
        typically = "" if is_lazy else f"{part} never fires in typical play. Try optimal play."
        return Unused.of(f"{part} never fires, so it changes nothing. Check its when and if.", typically)
    way_out = "Check its typical, or try optimal play." if "typical" in entry else "Try optimal play."
    if kind == "spend":
        typically = f"{part} is never used in typical play. {way_out}"
        return Unused.of(f"{part} is never used. Check its who, uses and at.", typically)
    if kind == "attack":
        return Unused.of(f"{part} is never drawn. Check its if and limit.")
    if kind == "action":
        typically = f"{part} is never taken in typical play. Check its typical, or try optimal play."
        return Unused.of(f"{part} is never taken. Check its if.", typically)
    check = "Give it a lower count." if kind == "threshold" else "Check its if."
    return Unused.of(f"{part} is never reached. {check}", f"{part} is never reached in typical play.")


def _idle_names(document: Entry, book: Rulebook) -> list[str]:
    used = book.words.used
    tags = [
        f"{entry.place.at('tags')}: no rule asks for the tag {tag!r}, so it changes nothing. Use tagged({tag!r})."
        for entry in document.get("action", ())
        for tag in entry.get("tags", ())
        if f"tag {name_key(tag)}" not in used
    ]
    return tags + [
        f"{declared.place}: no rule {verb} the {kind} {name!r}, so it changes nothing."
        for kind, verb in (("value", "uses"), ("counter", "reads"))
        for name, declared in document.get(f"{kind}s", {}).items()
        if name.lower() not in used
    ]
