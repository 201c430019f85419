"""Changes to the scene that touch more than one key of the file."""

from collections.abc import Mapping

from markov_skill.errors import InputError
from markov_skill.language import approaches
from markov_skill.rules.text import name_key
from markov_skill.web.draft import Draft, KeyPath, listed, settings_in
from markov_skill.web.loose_ends import forget_places, places_in

FIRST_WAY = "The first way"
OF_A_WAY = ("needs", "skills", *approaches.KEYS)


def place_of(draft: Draft, path: KeyPath, name: object, seen: int) -> int | None:
    """Of the table with this name in a list. Among several, or without a name, it is at the place where it was seen."""
    tables = listed(draft.at(path))
    places = [place for place, table in enumerate(tables) if isinstance(table, dict) and table.get("name") == name]
    return seen if seen in places else places[0] if places and name is not None else None


def add(draft: Draft, path: KeyPath, entry: Mapping[str, object], place: int | None) -> None:
    """At the end of the list, or at this place. An obstacle's first new way makes a way of its own skills too."""
    if "name" in entry and place_of(draft, path, entry["name"], 0) is not None:
        return
    *obstacle, key = path
    if key == "way" and draft.at(path) is None:
        own = {key: value for key in OF_A_WAY if (value := draft.at([*obstacle, key])) is not None}
        for key in (*own, "group", "each"):
            draft.put([*obstacle, key], None)
        draft.add(path, {"name": FIRST_WAY, **own})
    draft.add(path, entry)
    if place is not None:
        move(draft, path, len(draft.at(path)) - 1, place)


def move(draft: Draft, path: KeyPath, place: int, to: int) -> None:
    step = 1 if to > place else -1
    for at in range(place, to, step):
        draft.swap(path, at, at + step)


def remove(draft: Draft, path: KeyPath, place: int) -> list[str]:
    """The aim goes with its outcome, and no more ways are needed than are left. Tells of the tables that go too."""
    name, places = listed(draft.at(path))[place].get("name"), places_in(draft.keys)
    draft.remove(path, place)
    if list(path) == ["outcome"] and _is_aim(draft, name):
        draft.set("aim", None)
    if path[-1] == "way" and isinstance(needed := draft.at(at := [*path[:-1], "ways_needed"]), int):
        draft.put(at, min(needed, len(listed(draft.at(path)))) or None)
    notes = []
    for kind, other in forget_places(draft, places - places_in(draft.keys)):
        notes.append(f"The {kind} “{draft.at([kind, other, 'name'])}” was only for “{name}”, and goes too.")
        remove(draft, [kind], other)
    return notes


def rename(draft: Draft, path: KeyPath, new: str) -> None:
    """Gives the table at `path` a name, under which the rest of the file then speaks of it."""
    *tables, place = path
    old = str(draft.at([*path, "name"]))
    others = [each for at, each in enumerate(listed(draft.at(tables))) if at != place and isinstance(each, dict)]
    if any(name_key(str(each.get("name"))) == name_key(new) for each in others):
        raise InputError(f"Another is called {new[:60]!r} already. Give each its own name.")
    draft.put([*path, "name"], new)
    if tables[-1] == "outcome" and _is_aim(draft, old):
        draft.set("aim", new)
    if tables[-1] in ("obstacle", "way"):
        follow_name(draft, "at", old, new)
    if tables[-1] == "way":
        for at in range(len(listed(draft.at(["outcome"])))):
            if isinstance(ways := draft.at(["outcome", at, "ways"]), dict) and any(_same(way, old) for way in ways):
                draft.put(["outcome", at, "ways"], {new if _same(way, old) else way: ways[way] for way in ways})


def follow_name(draft: Draft, key: str, old: str, new: str) -> None:
    """In this key of every spend."""
    for place in range(len(listed(draft.at(["spend"])))):
        names = listed(draft.at(["spend", place, key]))
        if any(_same(name, old) for name in names):
            draft.put(["spend", place, key], [new if _same(name, old) else name for name in names])


def _same(name: object, other: object) -> bool:
    return name_key(str(name)) == name_key(str(other))


def _is_aim(draft: Draft, name: object) -> bool:
    return any(_same(key, "aim") and _same(value, name) for key, value in settings_in(draft.keys).items())
