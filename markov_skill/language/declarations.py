"""A file's parameters, counters, tallies and values: the names that it brings to a challenge."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from markov_skill.errors import LimitError, suggest
from markov_skill.language.compiler.counters import Counter
from markov_skill.language.compiler.dcs import Shifts
from markov_skill.language.compiler.formulas import compiled, constant
from markov_skill.language.compiler.names import RESERVED
from markov_skill.language.compiler.rolls import symbols_in
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.sheets import CounterRange, SheetCounter, number_from_sheet
from markov_skill.language.compiler.syntax import KEYWORDS, TOKEN, VERBS, Node
from markov_skill.language.compiler.texts import text_counter, texts_held
from markov_skill.language.compiler.vocabulary import COUNTS, Vocabulary
from markov_skill.language.format import FORMULA
from markov_skill.language.shapes import MISPLACED, Entry, Written, entries_of
from markov_skill.language.source import Place, placed
from markov_skill.rules import Chance, HouseRule, OneOf, Parameter, Party, Switch, System, Whole
from markov_skill.rules.party import ABILITY_NAMES
from markov_skill.rules.text import name_key, plain

WIDEST = 1000
MOST_LOOKUPS = 4
"""Defaults that are looked up, each from the next."""
MISPLACED_KEYS = frozenset({
    "about", "author", "claim", "counters", "dials", "ending", "extends", "format", "parameters", "party",
    "party_level", "reading", "set", "tallies", "title", "values", "with",
})  # fmt: skip
"""The keys of a file that format 1 allows as no name. Like `RESERVED`, it does not grow."""


def new_name(typed: str, place: Place) -> str:
    """A name that formulas can use."""
    name = typed.lower()
    token = TOKEN.fullmatch(name)
    if name in MISPLACED_KEYS:
        raise place.error(f"{typed!r} cannot stand here. {MISPLACED}")
    if not token or token["name"] != name or "." in name or name.startswith("_"):
        raise place.error(f"{typed[:60]!r} cannot be a name. Use letters, digits and _, as in luck_tokens.")
    if name in (*KEYWORDS, *VERBS, *RESERVED):
        raise place.error(f"{name!r} means something already. Choose another name, such as my_{name}.")
    return name


def parameters_of(document: Entry) -> dict[str, Parameter[Any]]:
    declared = {}
    for typed, entry in document.get("parameters", {}).items():
        name = typed if typed in ("dc", "modifier") else new_name(typed, entry.place)
        declared[name] = parameter = _parameter(name, entry)
        parameter.name, parameter.attribute = name, f"parameter {name}"
        if not callable(parameter.default):
            parameter.default = placed(entry.place, parameter.read)(entry["default"])
    return declared


def _parameter(name: str, entry: Entry) -> Parameter[Any]:
    default, meaning = entry["default"], entry.get("about", "a parameter of the file")
    if "options" in entry:
        options = [plain(option) for option in entry["options"]]
        if not str(default).startswith("if ") or plain(default) in options:
            return OneOf("", options, meaning)
        chosen = OneOf("", options, meaning)
        chosen.default = lambda owner: placed(entry.place, chosen.read)(_looked_up(name, entry, owner))
        return chosen
    if isinstance(default, bool):
        return Switch(default, meaning)
    if isinstance(default, str) and re.fullmatch(r"[0-9. ]+(%|/ ?[0-9]+)|0?\.[0-9]+", default.strip()):
        return Chance(Fraction(0), meaning)
    widest = max(WIDEST, abs(default)) if isinstance(default, int) else WIDEST
    low, high = entry.get("min", -widest), entry.get("max", widest)
    if isinstance(default, int):
        return Whole(default, low, high, meaning)
    FORMULA.read(default, entry.place)
    return Whole(lambda owner: _looked_up(name, entry, owner), low, high, meaning)


def _looked_up(name: str, entry: Entry, owner: System | HouseRule) -> Any:
    """A default that is a formula of other parameters: a number, or one of the options."""
    system = owner if isinstance(owner, System) else owner.system
    pending = vars(system).get("_looking_up", ())
    if name in pending:
        raise entry.place.error(f"The default of {name} depends on itself. Give it a plain number.")
    if len(pending) >= MOST_LOOKUPS:
        raise entry.place.error(LimitError(f"A default is past the limit of {MOST_LOOKUPS} look-ups. Use fewer."))
    vars(system)["_looking_up"] = (*pending, name)
    written = FORMULA.read(entry["default"], entry.place)
    scope = Scope(Vocabulary(system), entry.place, "before play", ())
    value = compiled(written.node, scope).value if "options" in entry else constant(written, scope)
    vars(system)["_looking_up"] = pending
    return value


def skills_of(entry: Entry) -> list[str]:
    return [name_key(skill) for listed in entry.get("skills", ()) for skill in listed.split(",") if skill.strip()]


def nobody_has(skill: str, party: Party) -> str:
    if (key := name_key(skill)) in {*ABILITY_NAMES, *ABILITY_NAMES.values()}:
        return (
            f"{skill!r} is an ability. For a plain check, write {key}_check, and give the party a skill of that name."
        )
    advice = suggest(key, dict.fromkeys(known for character in party for known in character.skills))
    return f"Nobody in the party has the skill {skill[:60]!r}. {advice} Or add it to the party."


def title_of(entry: Entry) -> str:
    return str(entry.get("name") or " or ".join(skills_of(entry)) or "check")


def tallies_of(document: Entry) -> tuple[str, ...]:
    """Its costs, and then its gains."""
    return names_under(document, "tallies") + names_under(document, "gains")


def names_under(document: Entry, key: str) -> tuple[str, ...]:
    return tuple(new_name(name_key(name), document.place.at(key)) for name in document.get(key, ()))


def names_in(document: Entry) -> frozenset[str]:
    """Those that a file declares."""
    keys = ("parameters", "counters", "values", "tallies", "gains")
    return frozenset(name_key(name) for key in keys for name in document.get(key, ()))


def declare(system: System, documents: Sequence[Entry]) -> Vocabulary:
    words = Vocabulary(system, [name for document in documents for name in tallies_of(document)])
    taken = {*words.probe.variables(), *words.probe.tallies(), *(words.owners.keys() - COUNTS)}

    def claim(typed: str, place: Place) -> str:
        name = new_name(typed, place)
        if name in taken:
            raise place.error(f"The challenge uses the name {name!r} already. Choose another, such as my_{name}.")
        taken.add(name)
        return name

    for document in documents:
        for key in ("tallies", "gains"):
            for name in names_under(document, key):
                claim(name, document.place.at(key))
        for typed, written in document.get("values", {}).items():
            words.values[claim(typed, written.place)] = written
        for entry in document.get("action", ()):
            if (name := name_key(title_of(entry))) in dict(words.actions):
                raise entry.place.error(f"Two actions are called {title_of(entry)!r}. Give each its own name.")
            words.actions.append((name, [name_key(tag) for tag in entry.get("tags", ())]))
            words.action_skills += skills_of(entry)
        words.action_skills += [skill for entry in document.get("attack", ()) for skill in skills_of(entry)]
    nodes = list(nodes_in(list(documents)))
    sides = [side for node in nodes if node[:2] == ("call", "die") for side in node.parts]
    words.symbols = sorted({word for side in sides if side.kind == "text" for word in symbols_in(side.value)})
    counters = {typed.lower(): entry for document in documents for typed, entry in document.get("counters", {}).items()}
    _note_counters_of_dcs(words, nodes, set(counters))
    texts = texts_held(words, nodes, counters)
    for document in documents:
        for typed, entry in document.get("counters", {}).items():
            if typed.lower() in words.owners and typed.lower() in taken:
                raise entry.place.error(
                    f"{typed!r} is a parameter already. Give it a value in set, above the first heading, "
                    "or choose another name for the counter."
                )
            if typed.lower() == "successes" and system.has_obstacles and "successes" in words.borrowed:
                continue  # the scene's goal counts them
            name = claim(typed, entry.place)
            words.counters[name] = _counter(name, entry, words, texts[name])
            words.counters[name].shown = entry.get("shown")
    taken |= {*COUNTS}
    words.dice_names = [claim(name, place) for name, place in _dice_names(documents).items()]
    return words


def _dice_names(documents: Sequence[Entry]) -> dict[str, Place]:
    """Those of dice that a rule gives to a check, at once or through a value."""
    formulas = [written for document in documents for written in document.get("values", {}).values()]
    for rule in entries_of(documents, "rule"):
        for line in (*rule["do"], *rule.get("else", ())):
            changes = (node for node in nodes_in(line) if node.kind == "change" and node.parts[0].value == "dice")
            formulas += [Written(change, line.place) for change in changes]
    return {node.value: written.place for written in formulas for node in nodes_in(written) if node.kind == "named"}


def formulas_in(part: object) -> Iterator[Written]:
    """Every formula and line of effects in a file, or in some of its entries."""
    if isinstance(part, Written):
        yield part
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from formulas_in(inner)


def nodes_in(part: object) -> Iterator[Node]:
    """Every node of those, or of one node's own tree."""
    waiting = [part] if isinstance(part, Node) else [written.node for written in formulas_in(part)][::-1]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.parts)


def _note_counters_of_dcs(words: Vocabulary, nodes: Sequence[Node], counters: set[str]) -> None:
    """Finds the counters that some effect sets to a DC."""
    if not counters:
        return
    held: dict[str, int] = {}
    shifts = Shifts(words.values, held)
    for node in nodes:
        if node.kind == "let":
            held[node.value] = shifts.of(node.parts[0])
        elif node.kind == "change" and node.value == "=" and (name := node.parts[0].value) in counters:
            held[name] = held.get(name) or shifts.of(node.parts[1])
    words.held_shifts = {name: held[name] for name in counters & held.keys()}


def _counter(name: str, entry: Entry, words: Vocabulary, texts: Sequence[str]) -> Counter:
    if texts:
        return text_counter(name, entry, texts).kept_per(entry.get("per", ()), words.skills)
    per = entry.get("per", ())
    if name in COUNTS and set(per) - {"round"}:
        raise entry.place.error(f"{name} is shared by the party. Give a counter of each character another name.")
    ranges = [_range(name, entry, words, who) for who in (words.system.everyone if "character" in per else [None])]
    counter = (
        Counter(name, entry.place, *ranges[0]) if len(set(ranges)) == 1 else SheetCounter(name, entry.place, ranges)
    )
    return counter.kept_per(per, words.skills if "skill" in per else ())


def _range(name: str, entry: Entry, words: Vocabulary, who: int | None) -> CounterRange:
    """Of one character's counter, or with None of the party's."""
    keys = ("start", "min", "max")
    start, low, high = (number_from_sheet(entry[key], words, who) if key in entry else None for key in keys)
    start = start or 0
    if (low is not None and start < low) or (high is not None and start > high):
        raise entry.place.error(f"{name} starts at {start}, outside its min and max. Give it a start between them.")
    return CounterRange(start, low, high)
