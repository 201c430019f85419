"""The form shows the DCs that are rolled, so the file should hold them too, with no setting left to add."""

import re
from contextlib import suppress

from markov_skill.diagnostics.dcs import rolled_dcs
from markov_skill.errors import MarkovSkillError
from markov_skill.rules.text import name_key, read_whole
from markov_skill.web.draft import Draft, KeyPath, listed, loaded, settings_in
from markov_skill.web.scene_edits import move

OBSTACLE_DIAL = re.compile(r"(needs|dc_shift|first_way)_([1-9]\d*)(?:_([1-9]\d*))?")
"""A setting that turns one obstacle, or one of its ways, by their numbers."""


def write_dials(draft: Draft) -> None:
    """Writes the settings that turn obstacles into the obstacles themselves, where that leaves the game the same."""
    dials = [(dial, amount) for name, amount in _amounts(draft).items() if (dial := OBSTACLE_DIAL.fullmatch(name))]
    for dial, amount in sorted(dials, key=lambda each: each[0][1] == "first_way"):  # that one renumbers the ways
        kind, obstacle, way = dial.groups()
        path: list[str | int] = ["obstacle", int(obstacle) - 1]
        path += ["way", int(way) - 1] if way else []
        if not draft.at(path):
            continue
        if kind == "needs":
            draft.put([*path, "needs"], amount)
        elif kind == "first_way":
            move(draft, [*path, "way"], amount - 1, 0)
        else:
            _shift(draft, _dc_paths(draft, path), amount)
        draft.set(dial[0], None)
    if "dc_shift" in _amounts(draft) and _only_obstacles_shift(draft):
        _write_shift(draft)


def write_dc(draft: Draft, path: KeyPath, dc: object) -> None:
    """Makes `dc` the one that is rolled for the skill at `path`."""
    write_dials(draft)
    draft.put(path, dc - _amounts(draft).get("dc_shift", 0) if isinstance(dc, int) else dc)


def _amounts(draft: Draft) -> dict[str, int]:
    amounts = {name_key(name): read_whole(value) for name, value in settings_in(draft.keys).items()}
    return {name: amount for name, amount in amounts.items() if amount is not None}


def _dc_paths(draft: Draft, obstacle: KeyPath) -> list[KeyPath]:
    ways = range(len(listed(draft.at([*obstacle, "way"]))))
    tables: list[KeyPath] = [[*obstacle, "skills"], *([*obstacle, "way", place, "skills"] for place in ways)]
    return [[*table, skill] for table in tables if isinstance(dcs := draft.at(table), dict) for skill in dcs]


def _shift(draft: Draft, paths: list[KeyPath], amount: int) -> None:
    for path in paths if amount else ():
        dc = draft.at(path)
        draft.put(path, dc + amount if isinstance(dc, int) else f"({dc}) {'+' if amount > 0 else '-'} {abs(amount)}")


def _all_dc_paths(draft: Draft) -> list[KeyPath]:
    places = range(len(listed(draft.at(["obstacle"]))))
    return [path for place in places for path in _dc_paths(draft, ["obstacle", place])]


def _write_shift(draft: Draft) -> None:
    _shift(draft, _all_dc_paths(draft), _amounts(draft)["dc_shift"])
    draft.set("dc_shift", None)


def _only_obstacles_shift(draft: Draft) -> bool:
    """Not so where it also moves another check, such as Aid or an action with a DC of its own."""
    paths = _all_dc_paths(draft)
    if paths and all(isinstance(draft.at(path), int) for path in paths):
        _write_shift(trial := Draft(draft.text))
        with suppress(MarkovSkillError):  # the answer will say why
            return set(rolled_dcs(loaded(draft.keys))) == set(rolled_dcs(loaded(trial.keys)))
    return False
