"""A rule that changes what a check is worth must be felt in full, or else it is refused."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.declarations import nodes_in
from markov_skill.language.shapes import Entry

COUNTED_AS = {"success": "successes", "failure": "failures"}
VERDICTS = {"true": "success", "yes": "success", "false": "failure", "no": "failure"}


def check_worth_is_felt(words: Vocabulary, documents: Sequence[Entry], has_obstacles: bool) -> None:
    """That a shipped house rule reads `failures`, say, does not make the game count them."""
    if words.worth_set is None:
        return
    game = [document for document in documents if "extends" in document or not document.place.text.shipped]
    read = {*words.borrowed, *_names_read(game), *(["successes"] if has_obstacles else [])}
    uncounted = [result for result, count in COUNTED_AS.items() if count not in read and "worth" not in read]
    for rule in (rule for document in documents if "extends" not in document for rule in document.get("rule", ())):
        for result in _results_reweighed(rule):
            if result in uncounted and (counter := _own_count(documents, result)):
                raise rule.place.at("do").error(
                    f"{words.system.name} counts each {result} in {counter}, whatever it is worth, so a rule that "
                    f"changes worth cannot apply. Leave the rule out, or change {counter} by worth, and not by 1."
                )
    if len(uncounted) == len(COUNTED_AS):
        raise words.worth_set.error(
            f"{words.system.name} counts no successes or failures, so a rule that changes worth cannot apply. "
            "Leave the rule out, or choose another challenge."
        )


def _changes(written: object, name: str | None = None) -> list[Node]:
    return [node for node in nodes_in(written) if node.kind == "change" and name in (None, node.parts[0].value)]


def _names_read(written: object) -> set[str]:
    """To read `worth` in order to change it is no use of it."""
    own_use = {id(node) for change in _changes(written, "worth") for node in nodes_in(change) if node.value == "worth"}
    return {node.value for node in nodes_in(written) if node.kind == "name" and id(node) not in own_use}


def _results_reweighed(rule: Entry) -> Iterator[str]:
    """Those whose worth the rule may change: "success", "failure" or both."""
    if not _changes(rule, "worth"):
        return
    verdicts = [VERDICTS.get(change.parts[1].value) for change in _changes(rule, "passed")]
    for result in COUNTED_AS:
        ruled_out = verdicts and None not in verdicts and result not in verdicts
        if result in rule["when"] or ("result" in rule["when"] and not ruled_out):
            yield result


def _own_count(documents: Sequence[Entry], result: str) -> str | None:
    """A counter that each such result moves, and that ends the challenge."""
    watched = _names_read([document.get("ending", []) for document in documents])
    rules = [rule for document in documents if "extends" in document for rule in document.get("rule", ())]
    moved = [change for rule in rules if result in rule["when"] and "if" not in rule for change in _changes(rule)]
    names = [change.parts[0].value for change in moved if change.value != "="]
    return next((name for name in names if name in watched), None)
