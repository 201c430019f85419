"""What the party's sheets hold that bears on checks, and that the rules never ask about.

The rules are run on a party that notes each column that it is asked for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from markov_skill.diagnostics.survey import Surveyor
from markov_skill.rules import Character, Party, Setup
from markov_skill.rules.features import OTHERS_5E, OTHERS_PATHFINDER, WITH_A_COLUMN
from markov_skill.rules.party import RANKS, UNKNOWN
from markov_skill.rules.text import name_key, title_case

NAMES = OTHERS_PATHFINDER | OTHERS_5E | WITH_A_COLUMN
NO_FEATURES = {*RANKS, "bardic_die", "healing_surges", "mage_hand", "make_whole"}
"""Columns that exports give, and that change no check by themselves."""
LIKE_A_FEATURE = re.compile(r"luck|insp|hero_p|advantage|reroll|least_roll|expertise|(^|_)(uses|points|die)($|_)")
FEATURE_LISTS = re.compile(r"feat|trait|abilities|special|spell|cantrip")
"""In the heading of a column that names features in its text."""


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


@lru_cache(64)
def _asked_among(setup: Setup, party: Party, columns: frozenset[str]) -> frozenset[str]:
    """Those of the columns that the rules read, however the players choose."""
    asked = _Asked()
    listeners = Party(_Listener(**vars(character), asked=asked) for character in party)
    for _ in Surveyor.of(replace(setup, party=listeners).build(), free=True).survey():
        if columns <= asked.columns:
            break
    return columns & asked.columns


def not_counted(setup: Setup) -> tuple[NotCounted, ...]:
    """Each feature of the party that the odds leave out. A game's own default party has none."""
    party = setup.party
    if party is None or not setup.system.has_party:
        return ()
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
