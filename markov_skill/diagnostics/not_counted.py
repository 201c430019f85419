"""What the party's sheets hold that bears on checks, and that the rules never ask about.

The rules are run on a party that notes each column that it is asked for.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from markov_skill.diagnostics.survey import Surveyor
from markov_skill.language.basic import Basic
from markov_skill.language.classes import FileRule
from markov_skill.language.declarations import nodes_in
from markov_skill.rules import Character, Ending, Party, Setup, System
from markov_skill.rules.features import OTHERS_5E, OTHERS_PATHFINDER, WITH_A_COLUMN
from markov_skill.rules.party import LEAST_ROLL, RANKS, UNKNOWN
from markov_skill.rules.text import name_key, title_case
from markov_skill.rules.walker import Position

NAMES = OTHERS_PATHFINDER | OTHERS_5E | WITH_A_COLUMN
NO_FEATURES = {*RANKS, "bardic_die", "healing_surges", "mage_hand", "make_whole", "sea_god"}
"""Columns that exports and default parties have, and that change no check by themselves."""
LIKE_A_FEATURE = re.compile(
    r"luck|insp|hero_p|advantage|reroll|least_roll|expertise|exhaust|bless|poisoned|(^|_)(uses|points|die)($|_)"
)
FEATURE_LISTS = re.compile(r"feat|trait|abilities|special|spell|cantrip")
"""In the heading of a column that names features in its text."""
FIRST_RUNS = 300
"""Runs of a step, within which the rules for every check have been met."""


class NotCounted(NamedTuple):
    character: str
    feature: str


@dataclass(eq=False)
class _Asked:
    columns: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Listener(Character):
    asked: _Asked = field(default_factory=_Asked)

    def modifier(self, skill: str | None = None) -> int:
        self.asked.columns.add(name_key(skill or ""))
        return super().modifier(skill)

    def _column(self, name: str) -> str:
        self.asked.columns.add(name_key(name))
        return name_key(name)


class _Search(Surveyor):
    """A survey that can stop within a step, which may have thousands of ways."""

    __slots__ = ("is_over",)
    is_over: Callable[[], bool]

    def ways(self, position: Position) -> Iterator[Position | Ending]:
        return takewhile(lambda _: not self.is_over(), super().ways(position))


@lru_cache(64)
def _asked_among(setup: Setup, party: Party, columns: frozenset[str]) -> frozenset[str]:
    """Those of the columns that the rules read, however the players choose."""
    asked = _Asked()
    listeners = Party(_Listener(**vars(character), asked=asked) for character in party)
    system = replace(setup, party=listeners).build()
    search, awaited = _Search.of(system, free=True), _may_be_read_late(system, columns)
    search.is_over = lambda: (awaited if search.runs > FIRST_RUNS else columns) <= asked.columns
    for _ in search.survey():
        if search.is_over():
            break
    return columns & asked.columns


def _may_be_read_late(system: System, columns: frozenset[str]) -> frozenset[str]:
    """Rules in Python may read any column. A file reads those that it names, and those of one character's rolls."""
    documents = [rule.document for rule in system.rules if isinstance(rule, FileRule)]
    if not isinstance(system, Basic) or len(documents) < len(system.rules):
        return columns
    named = {name_key(node.value) for node in nodes_in(documents) if node.kind == "text"}
    return frozenset(column for column in columns if column in {*named, "assurance"} or LEAST_ROLL.fullmatch(column))


def not_counted(setup: Setup) -> tuple[NotCounted, ...]:
    """Each feature of the party that the odds leave out."""
    if not setup.system.has_party:
        return ()
    party = setup.build().listed_party
    columns = [dict(_columns(character)) for character in party]
    wanted = frozenset(column for own in columns for column in own)
    asked = _asked_among(setup, party, wanted) if wanted else frozenset()
    found = []
    for character, own in zip(party, columns, strict=True):
        features = [name for column, name in own.items() if column not in asked]
        features += [name for name in (*character.not_counted, *_in_text(character)) if name_key(name) not in own]
        found += [NotCounted(character.name, feature) for feature in dict.fromkeys(features)]
    return tuple(found)


def _columns(character: Character) -> Iterator[tuple[str, str]]:
    """Each of his columns that looks like a feature, with its name in words."""
    counts = [column for column, count in character.counts.items() if count]
    numbers = [column for column, number in character.skills.items() if number]
    texts = [column for column, cell in character.unread.items() if cell]
    like_features = [column for column in (*numbers, *texts) if _is_like_a_feature(column)]
    for column in (*sorted(character.traits.difference(character.skills)), *counts, *like_features):
        if column not in NO_FEATURES:
            yield column, NAMES.get(column) or title_case(column)
    for column, skills in character.lists.items():
        is_named = column.endswith("_at_times") and character.not_counted  # by the feature that gives it
        if column not in NO_FEATURES and not is_named:
            yield column, NAMES.get(column) or f"{title_case(column)} ({', '.join(map(title_case, skills))})"


def _is_like_a_feature(column: str) -> bool:
    from difflib import get_close_matches

    return column in NAMES or bool(LIKE_A_FEATURE.search(column) or get_close_matches(column, WITH_A_COLUMN, 1, 0.85))


def _in_text(character: Character) -> Iterator[str]:
    """The features that are named under a heading such as Feats."""
    for column, cell in character.unread.items():
        if FEATURE_LISTS.search(column) and not cell.startswith(UNKNOWN):
            text = re.sub(r"\W+", "_", f" {name_key(cell)} ")
            yield from (name for key, name in NAMES.items() if f"_{key}_" in text)
