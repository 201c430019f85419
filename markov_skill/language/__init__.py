"""Challenge files, house rules and party files in; a challenge that is ready to play out."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from markov_skill.language.library import LIBRARY, Shipped, Source, as_name, shipped, starter
from markov_skill.language.source import Located, Text
from markov_skill.rules import HouseRule, Setup, System
from markov_skill.systems import SYSTEMS, system_named

__all__ = [
    "LIBRARY",
    "Located",
    "Shipped",
    "Source",
    "Text",
    "as_name",
    "has_users_rules",
    "house_rule",
    "load",
    "shipped",
    "sources",
    "stacked",
    "starter",
    "users_reading",
    "users_rule_names",
]


def load(source: Source, rules: Sequence[Source | type[HouseRule]] = (), *, paths: bool = True) -> Setup:
    """A challenge with house rules on it. Without `paths`, only shipped names and texts are read, never a file."""
    if isinstance(source, str) and (name := as_name(source)) in SYSTEMS:
        return stacked(Setup(system_named(name)), rules, paths=paths)
    from markov_skill.language.loading import Reader

    return stacked(Reader(paths).challenge(source), rules, paths=paths)


def stacked(setup: Setup, rules: Sequence[Source | type[HouseRule]], *, paths: bool = True) -> Setup:
    """The same challenge with more house rules."""
    for rule in rules:
        from markov_skill.language.loading import Reader

        setup = Reader(paths).stack(setup, rule)
    return setup


def house_rule(source: Source, *, paths: bool = True) -> type[HouseRule]:
    """A house rule by itself, for its `name`, `title`, docstring and `parameters()`."""
    from markov_skill.language.loading import Reader

    return Reader(paths).house_rule(source)


def users_rule_names(setup: Setup) -> set[str]:
    """The titles of the house rules that do not ship, and the names of all rules in such files, without a full stop."""
    names = []
    for rule in (*setup.system.own_rules, *setup.rules):
        document = getattr(rule, "document", None)
        if not (document and document.place.text.shipped):
            names += [rule.title or rule.name, *(each.get("name", "") for each in (document or {}).get("rule", ()))]
    return {name.rstrip(".") for name in names}


def has_users_rules(setup: Setup) -> bool:
    """Whether there are house rules, or rules or actions in a file that does not ship."""
    documents = [document for rule in setup.system.own_rules if (document := getattr(rule, "document", None))]
    users = [document for document in documents if not document.place.text.shipped]
    return bool(setup.rules) or any("rule" in document or "action" in document for document in users)


def users_reading(system: System) -> list[str]:
    """The sentences that the user's own files add to the game's."""
    owners = [owner for owner in type(system).__mro__ if issubclass(owner, System) and "reading" in vars(owner)]
    game = next(owner for owner in owners if vars(owner).get("shipped", True))
    known = game.reading(system)
    return [line for line in system.reading() if line not in known]


def sources(setup: Setup) -> list[Path]:
    """Every file that was read to make the challenge."""
    return [path for made in (setup.system, *setup.rules) for path in getattr(made, "paths", ())]
