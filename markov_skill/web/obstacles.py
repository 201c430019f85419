"""The file's obstacles as the form shows them: as they are written, beside who is best at each skill."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from markov_skill.diagnostics.obstacles import Approaches, approaches
from markov_skill.errors import MarkovSkillError
from markov_skill.output.context import value_text
from markov_skill.output.figures import chance_data
from markov_skill.rules import Party, Setup
from markov_skill.rules.text import name_key, read_whole, title_case
from markov_skill.web.draft import listed, loaded

USUAL_DC = 15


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


def _skill(key: str, written: str, ways: Approaches | None, party: Party) -> dict[str, object]:
    """`dc` is as the handout prints it, whatever is `written`. `rolled` tells of a rule that moves it."""
    name = name_key(key)
    unknown = not any(character.knows(name) for character in party)
    dc = str(ways.dcs.get(name, written)) if ways else written
    formula = "" if read_whole(written) is not None or dc == written else written
    data = {"key": key, "name": name, "label": title_case(name), "dc": dc, "formula": formula, "unknown": unknown}
    if not (best := ways and ways.best_at(name)):
        return data
    rolled = "" if str(best.dc) == dc else f"rolled at DC {best.dc}"
    return data | {"best": f"{best.character} {best.modifier:+d}", "chance": chance_data(best.chance), "rolled": rolled}
