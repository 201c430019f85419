"""What goes along with a part of the scene that is removed, since it would be a mistake without it."""

from collections.abc import Collection, Mapping
from typing import Any

from markov_skill.language.approaches import SECRETS
from markov_skill.language.consequence_keys import HARMS
from markov_skill.rules.text import name_key
from markov_skill.web.draft import Draft, KeyPath, listed

RESTS_ON = [
    ("save", HARMS),
    ("who", HARMS),
    ("half", ["damage"]),
    ("half", ["save"]),
    ("for", ["who"]),
    ("discovery", SECRETS),
    *((secret, ["discovery"]) for secret in SECRETS),
]
"""Each key, and those of which it needs one in its table."""
NAMES_PLACES = {"spend": "at", "outcome": "ways"}


def remove_key(draft: Draft, path: KeyPath) -> None:
    is_skill = list(path[-2:-1]) == ["skills"]
    table = path[: -2 if is_skill else -1]
    before = draft.at(table)
    draft.put(path, None)
    if not isinstance(before, dict):
        return
    for key in ("least_rank", *SECRETS) if is_skill else ():
        _strike(draft, [*table, key], {name_key(str(path[-1]))})
    for key, needed in RESTS_ON:
        if key in before and before.keys() & needed and not any(draft.at([*table, each]) for each in needed):
            draft.put([*table, key], None)


def places_in(keys: Mapping[str, Any]) -> set[str]:
    """The names of the obstacles and their ways."""
    obstacles = [each for each in listed(keys.get("obstacle")) if isinstance(each, dict)]
    ways = [way for each in obstacles for way in listed(each.get("way")) if isinstance(way, dict)]
    return {name_key(str(each.get("name"))) for each in (*obstacles, *ways)}


def forget_places(draft: Draft, gone: Collection[str]) -> list[tuple[str, int]]:
    """Gives the spends and outcomes that spoke of no other place, each as its list and its place there, last first."""
    return [
        (kind, place)
        for kind, key in NAMES_PLACES.items()
        for place in reversed(range(len(listed(draft.at([kind])))))
        if _strike(draft, [kind, place, key], gone)
    ]


def _strike(draft: Draft, path: KeyPath, gone: Collection[str]) -> bool:
    """Takes these names out of a list, or a table of amounts. True if that took the last, and so the key."""
    value = draft.at(path)
    names = list(value) if isinstance(value, dict) else listed(value)
    kept = [name for name in names if name_key(str(name)) not in gone]
    if kept != names:
        draft.put(path, ({name: value[name] for name in kept} if isinstance(value, dict) else kept) or None)
    return bool(names) and not kept
