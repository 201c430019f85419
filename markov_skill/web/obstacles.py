"""The file's obstacles as the form shows them: as they are written, beside who is best at each skill."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from markov_skill.diagnostics.obstacles import Approaches, approaches
from markov_skill.errors import MarkovSkillError
from markov_skill.output.context import value_text
from markov_skill.output.figures import chance_data
from markov_skill.rules import Party, Setup
from markov_skill.rules.text import name_key, title_case
from markov_skill.web.draft import Draft, listed, loaded

USUAL_DC = 15
OBSTACLE_DIAL = re.compile(r"(needs|dc_shift)_([1-9]\d*)")
"""A setting that turns one obstacle, by its number."""


def obstacles_data(keys: Mapping[str, Any], setup: Setup, party: Party) -> dict[str, object] | None:
    """None for a game that has no place for obstacles. `inherited` names the game's own, if the file has none."""
    entries = [entry if isinstance(entry, dict) else {} for entry in listed(keys.get("obstacle"))]
    if not entries and not _takes_obstacles(str(keys["extends"])):
        return None
    found: dict[str, Approaches] = {}
    with suppress(MarkovSkillError):  # the answer will say why
        found = {each.name: each for each in approaches(setup)}
    rows = [_row(entry, found.get(str(entry.get("name"))), party) for entry in entries]
    return {"rows": rows, "inherited": [] if entries else list(found), "dc": str(USUAL_DC)}


def write_dial(draft: Draft, name: str, value: object) -> bool:
    """Writes such a setting into the obstacle itself, so that it shows there and moves with it. False if it cannot."""
    dial, entries = OBSTACLE_DIAL.fullmatch(name), draft.keys.get("obstacle")
    if not (dial and type(value) is int and isinstance(entries, list) and int(dial[2]) <= len(entries)):
        return False
    place = int(dial[2]) - 1
    match dial[1], entries[place]:
        case "needs", _:
            draft.put(["obstacle", place, "needs"], value)
        case _, {"skills": dict(dcs)} if all(type(dc) is int for dc in dcs.values()):
            for skill, dc in dcs.items():
                draft.put(["obstacle", place, "skills", skill], dc + value)
        case _:
            return False
    draft.set(name, None)
    return True


@lru_cache(64)
def _takes_obstacles(game: str) -> bool:
    trial = {"extends": game, "party": [0], "obstacle": [{"name": "Any", "skills": {"athletics": USUAL_DC}}]}
    try:
        loaded(trial).checked()
    except MarkovSkillError:
        return False
    return True


def _row(entry: Mapping[str, Any], ways: Approaches | None, party: Party) -> dict[str, object]:
    skills = entry["skills"] if isinstance(entry.get("skills"), dict) else {}
    return {
        "name": str(entry.get("name", "")),
        "needs": value_text(entry.get("needs", "")),
        "needed": str(ways.needs) if ways else "",
        "group": entry.get("group") is True,
        "skills": [_skill(key, value_text(dc), ways, party) for key, dc in skills.items()],
    }


def _skill(key: str, dc: str, ways: Approaches | None, party: Party) -> dict[str, object]:
    """`rolled` gives the DC where settings or rules have moved it."""
    name = name_key(key)
    unknown = not any(character.knows(name) for character in party)
    data = {"key": key, "name": name, "label": title_case(name), "dc": dc, "unknown": unknown}
    if not (best := ways and ways.best_at(name)):
        return data
    rolled = "" if str(best.dc) == dc else f"rolled at DC {best.dc}"
    return data | {"best": f"{best.character} {best.modifier:+d}", "chance": chance_data(best.chance), "rolled": rolled}
