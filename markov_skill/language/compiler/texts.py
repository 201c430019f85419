"""Counters that remember a word, as after `last = skill`. Each holds its place in a list of all that it can be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from markov_skill.errors import InputError, RuleError
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.formulas import compiled
from markov_skill.language.compiler.names import NAMES, USUAL
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.syntax import Node, number
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.shapes import Entry
from markov_skill.rules.party import OffList
from markov_skill.rules.text import name_key

MOST_VALUES = 8
"""No more are followed, one from another."""


def texts_held(words: Vocabulary, nodes: Sequence[Node], counters: Mapping[str, Entry]) -> dict[str, list[str]]:
    """The words that each counter starts with or is given by some effect; none if it holds numbers."""
    given = [(name, entry["start"].node) for name, entry in counters.items() if "start" in entry]
    given += [(node.parts[0].value, node.parts[1]) for node in nodes if node[:2] == ("change", "=")]
    held: dict[str, list[str]] = {name: [] for name in counters}
    while True:
        before = dict(held)
        for name, node in given:
            if name in held:
                held[name] = list(dict.fromkeys([*held[name], *_texts(node, words, held, ())]))
        if held == before:
            return held


def _texts(node: Node, words: Vocabulary, held: Mapping[str, list[str]], within: tuple[str, ...]) -> list[str]:
    """Those that a formula can come to. `within` names the values that are being written out."""
    if node.kind == "text":
        return ["", name_key(node.value)]
    if node.kind == "if":
        return [text for case in node.parts[1:] for text in _texts(case, words, held, within)]
    if node.kind not in ("name", "index") or (name := node.value) in within or len(within) > MOST_VALUES:
        return []
    if name in words.values:
        return _texts(words.values[name].node, words, held, (*within, name))
    if name in held:
        return held[name]
    if name == "action":
        return ["", *dict(words.actions)]
    if name in NAMES and NAMES[name].is_text and not words.is_own_name(name):
        return ["", *words.options(name), *USUAL.get(name, ())]
    return []


def text_counter(name: str, entry: Entry, texts: Sequence[str]) -> Counter:
    start = entry["start"].node if "start" in entry else number(0)
    if entry.keys() & {"min", "max"} or (start.kind != "text" and start != number(0)):
        raise entry.place.error(f"{name} is given words, so it has no min or max, and starts at 0 or at a 'word'.")
    counter = Counter(name, entry.place, texts.index(name_key(start.value or "")), 0, len(texts) - 1)
    counter.texts = tuple(texts)
    return counter


def text_number(name: str, texts: Sequence[str], sign: str, node: Node, scope: Scope) -> Term:
    """What such a counter is to hold after an effect. To give it 0 is to forget."""
    term = Term.of("") if node == number(0) else compiled(node, scope)
    if sign != "=" or not term.is_text:
        raise InputError(f"{name} remembers a word, so it takes no number. Use another counter for that.")

    def run(moment: Moment) -> int:
        if (text := term.run(moment)) not in texts:
            if isinstance(moment.skill, OffList):
                return texts.index("")
            raise RuleError(f"{name} cannot remember {text!r}. Name it among the challenge's skills.")
        return texts.index(text)

    return Term(run)
