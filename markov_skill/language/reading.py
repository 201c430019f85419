"""The sentences at the foot of an answer that say how a file's rules are read."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from markov_skill.language.compiler.formulas import constant
from markov_skill.language.compiler.names import game_name
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.vocabulary import COUNTS, Vocabulary
from markov_skill.language.declarations import nodes_in
from markov_skill.language.format import PARTS
from markov_skill.language.shapes import Entry, entries_of
from markov_skill.language.source import Place
from markov_skill.rules import System

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def reading_of(base: type[System], document: Entry) -> Callable[[System], list[str]]:
    """The base's reading, then the file's; a file that gives none is read by the names of its rules."""
    named = [{"text": rule["name"].rstrip(".") + "."} for rule in document.get("rule", ()) if "name" in rule]

    def reading(system: System) -> list[str]:
        def value(found: re.Match[str]) -> str:
            name = game_name(system, found[1]) if document.place.text.shipped else found[1]
            return str(system.value_of(name)).lower() if name in system.parameters() else found[0]

        def holds(line: Entry) -> bool:
            if _is_left_out(line, system):
                return False
            if "trait" in line and not any(character.has(line["trait"]) for character in system.party):
                return False
            return "if" not in line or bool(
                constant(line["if"], Scope(Vocabulary.before_play(system), line.place, "", ()))
            )

        lines = [line["text"] for line in document.get("reading", named) if holds(line)]
        return [*base.reading(system), *(PLACEHOLDER.sub(value, line) for line in lines)]

    return reading


def reading_without(base: type[System], places: Collection[Place]) -> Callable[[System], list[str]]:
    """The base's reading, then the names of the parts at these places, which are left out."""

    def reading(system: System) -> list[str]:
        names = dict.fromkeys(_title_of(part, system) for part in _parts(system) if part.place in places)
        return [*base.reading(system), *([f"Left out: {', '.join(names)}."] if names else [])]

    return reading


def _parts(system: System) -> list[Entry]:
    return entries_of([rule.document for rule in system.rules if hasattr(rule, "document")], *PARTS)


def _title_of(part: Entry, system: System) -> str:
    name = str(part["name"]).rstrip(".")
    if "ending" not in part.place.path:
        return name
    limits = [each for each in system.parameters() if _read([part], each)]
    return f"the {name} by {limits[0]}" if len(limits) == 1 else f"the ending {name}"


def left_out_settings(system: System) -> list[str]:
    """The limits of endings that are left out, unless some other part reads them."""
    left_out = getattr(system, "left_out", ())
    gone = [part for part in _parts(system) if part.place in left_out]
    kept = [part for part in _parts(system) if part.place not in left_out]
    endings = [part for part in gone if "ending" in part.place.path]
    return [name for name in system.parameters() if _read(endings, name) and not _read(kept, name)]


def _is_left_out(line: Entry, system: System) -> bool:
    """Whether a sentence is about a part that is left out: by its name, or by its limit."""
    if not (left_out := getattr(system, "left_out", ())):
        return False
    gone = [part["name"].rstrip(".") for part in _parts(system) if part.place in left_out]
    by_name = line.get("part", line["text"]).rstrip(".") in gone
    return by_name or not set(left_out_settings(system)).isdisjoint(PLACEHOLDER.findall(line["text"]))


def _read(parts: list[Entry], parameter: str) -> bool:
    """Plain `failures` is the count, and not the limit."""
    names = {node.value for node in nodes_in(parts) if node.kind == "name"}
    return f"settings.{parameter}" in names or (parameter in names and parameter not in COUNTS)
