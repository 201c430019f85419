"""A file's consequences as plain records, with their DCs worked out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from markov_skill.language.compiler.formulas import constant
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.vocabulary import COUNTS, Vocabulary
from markov_skill.language.consequence_keys import FILE_KEYS, OCCASIONS
from markov_skill.language.declarations import nodes_in
from markov_skill.language.saves import save_key
from markov_skill.language.shapes import AMOUNT, Entry, Written
from markov_skill.language.source import placed
from markov_skill.rules import System
from markov_skill.rules.consequence import Consequence, ConsequenceTable, Threshold
from markov_skill.rules.text import name_key

LOWEST_DC, HIGHEST_DC = -100, 200


def written_number(system: System, written: Written) -> int:
    """A whole number, or a formula of parameters."""
    if type(written.node.value) is int:
        return written.node.value
    words = Vocabulary.before_play(system)
    for node in nodes_in(written):
        if node.kind == "name" and node.value.removeprefix("settings.") not in words.owners:
            raise AMOUNT.refusal(node.value, written.place)
    return constant(written, Scope(words, written.place, "in an obstacle", ()))


def written_dc(system: System, written: Written) -> int:
    dc = written_number(system, written)
    if not LOWEST_DC <= dc <= HIGHEST_DC:
        raise written.place.error(f"A DC of {dc} is past the limit. Give from {LOWEST_DC} to {HIGHEST_DC}.")
    return dc


def general_keys(system: System | type[System]) -> Mapping[str, list[Entry]]:
    """`on_miss` and its kin as they stand at the top of the challenge's files, and the thresholds."""
    return getattr(system, "general_consequences", {})


def has_consequences(part: Entry) -> bool:
    """Whether a file or an obstacle, or any obstacle or way within it, has one."""
    inner = (*part.get("obstacle", ()), *part.get("way", ()))
    return not part.keys().isdisjoint(FILE_KEYS) or any(map(has_consequences, inner))


def inherited_keys(base: type[System], document: Entry) -> dict[str, list[Entry]]:
    """A file's own replace those beneath it. New obstacles also replace those that came with the old ones."""
    kept = dict(general_keys(base))
    if "obstacle" in document and (old := getattr(base, "entries", None)):
        kept = {key: rows for key, rows in kept.items() if rows and rows[0].place.text != old[0].place.text}
    return kept | {key: document[key] for key in FILE_KEYS if key in document}


def rows_for(system: System, occasion: str, *owners: Mapping[str, Any]) -> list[Entry]:
    """Those of the first owner, a way or an obstacle, that has this key, or else the file's."""
    return next((owner[occasion] for owner in (*owners, general_keys(system)) if occasion in owner), [])


def consequence_of(system: System, entry: Entry) -> Consequence:
    keys = {field.name: entry[field.name] for field in fields(Consequence) if field.name in entry}
    keys["damage"] = entry["damage"].text if "damage" in entry else ""
    keys["costs"] = {name_key(name): amount.text for name, amount in entry.get("costs", {}).items()}
    saves = entry.get("save", {}).items()
    keys["save"] = {placed(dc.place, save_key)(name): written_dc(system, dc) for name, dc in saves}
    return Consequence(**keys)


def tables_of(system: System, *owners: Mapping[str, Any]) -> dict[str, ConsequenceTable]:
    """By occasion. With no owner, they are those of the file itself, as a game without obstacles has them."""
    return {key: tuple(consequence_of(system, row) for row in rows_for(system, key, *owners)) for key in OCCASIONS}


def threshold_of(system: System, entry: Entry) -> Threshold:
    written = {name: entry[name] for name in COUNTS if name in entry} | entry.get("reaches", {})
    if not written:
        raise entry.place.error("A threshold needs successes, failures or reaches. Add a line such as failures = 2.")
    reaches = {}
    for name, amount in written.items():
        if (count := written_number(system, amount)) < 1:
            raise amount.place.error(f"A threshold of {count} is reached before play begins. Give 1 or more.")
        reaches["round" if name_key(name) == "rounds" else name_key(name)] = count
    return Threshold(reaches, consequence_of(system, entry))


def thresholds_of(system: System) -> list[Threshold]:
    return [threshold_of(system, entry) for entry in general_keys(system).get("threshold", ())]
