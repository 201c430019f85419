"""`without`, in a file or a claim: house rules, or named parts of files, that are left out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from markov_skill.errors import suggest
from markov_skill.language.classes import FileRule, without_class
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.declarations import nodes_in
from markov_skill.language.format import PARTS
from markov_skill.language.shapes import Entry
from markov_skill.language.source import Place
from markov_skill.rules import Setup
from markov_skill.rules.spending import loose_name


def without(setup: Setup, names: Sequence[str], place: Place) -> Setup:
    """Only what the setup has so far is left out, so a file may then give a part of its own the same name."""
    files = [rule for rule in (*setup.system.own_rules, *setup.rules) if issubclass(rule, FileRule)]
    parts = [(kind, entry) for rule in files for kind in PARTS for entry in rule.document.get(kind, ())]
    known = [(name, entry.place) for kind, entry in parts for name in _names_of(kind, entry, setup)]
    rules = list(setup.rules)
    left_out: set[Place] = set()
    for position, typed in enumerate(names):
        meant = _meant(typed, [*(rule.name for rule in setup.rules), *(name for name, _ in known)])
        if not meant:
            raise place.at(position).error(_unknown(typed, setup, [name for name, _ in known]))
        rules = [rule for rule in rules if rule.name not in meant]
        left_out.update(part for name, part in known if name in meant)
    kept = replace(setup, rules=tuple(rules))
    settings = {name: value for name, value in setup.settings.items() if name in kept.parameters()}
    if not left_out:
        return replace(kept, settings=settings)
    dial = setup.system.size_dial
    if any(name == dial and part in left_out for name, part in known):  # that limit is gone
        dial = "extra_needs" if setup.system.has_obstacles else "party_size"
    return replace(kept, settings=settings, system=without_class(setup.system, frozenset(left_out), dial))


def _meant(typed: str, names: Sequence[str]) -> set[str]:
    return {typed} if typed in names else {name for name in names if loose_name(name) == loose_name(typed)}


def _names_of(kind: str, entry: Entry, setup: Setup) -> list[str]:
    """Several endings may be called loss, so each also goes by the parameter that it is compared with."""
    names = [entry["name"]] if "name" in entry else []
    if kind == "ending":
        limits = (node.parts[1] for node in nodes_in(entry) if node.kind in (">=", ">", "=="))
        names += [name for name in map(_name_in, limits) if name in setup.parameters()]
    return names


def _name_in(node: Node) -> str:
    return node.value.removeprefix("settings.") if node.kind == "name" else ""


def _unknown(typed: str, setup: Setup, names: Sequence[str]) -> str:
    if loose_name(typed) in map(loose_name, ("win", "loss", "failures")):
        return (
            f"{setup.system.name} has no ending {typed!r} that can be left out. "
            'For other endings than its own, build on extends = "basic".'
        )
    known = dict.fromkeys([*(rule.name for rule in setup.rules), *names])
    return f"There is no rule {typed[:60]!r} to leave out. {suggest(typed, known) if known else 'Remove it.'}"
