"""The scene as the form shows it: its obstacles beside who is best at each skill, and all that goes with them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

from markov_skill.diagnostics.obstacles import Approaches, approaches
from markov_skill.errors import MarkovSkillError
from markov_skill.language import shapes
from markov_skill.language.consequence_keys import OCCASIONS
from markov_skill.language.format import FILE, OBSTACLE, WAY
from markov_skill.output.context import value_text
from markov_skill.output.figures import chance_data
from markov_skill.rules import Party, Setup
from markov_skill.rules.consequence import ABILITY_TITLES, describe
from markov_skill.rules.spending import CLEAR, MEANINGS
from markov_skill.rules.text import name_key, read_whole, title_case
from markov_skill.web.draft import KeyPath, listed, loaded
from markov_skill.web.keys import Describer, FormField
from markov_skill.web.party_grid import is_pathfinder, skills_of

USUAL_DC = 15
SHOWN_APART = ("name", "skills", "needs", "way", "ways_needed")
SECTIONS: dict[str, tuple[str, str, list[dict[str, object]]]] = {
    "on_miss": ("What every miss costs", "This applies at each obstacle that has no “On a miss” of its own.", []),
    "spend": (
        "What they can spend",
        "A spell, a favour or an item. What a character's sheet gives is counted already.",
        [{"name": "A spell", "gives": "success"}],
    ),
    "outcome": (
        "Outcomes",
        "List the best first. The party gets the first outcome whose conditions it meets.",
        [{"name": "Flawless", "won": True, "max_failures": 0}, {"name": "Success", "won": True}, {"name": "Failure"}],
    ),
    "threshold": (
        "Turning points",
        "Each happens once, when the party reaches a number of successes or failures.",
        [{"failures": 2, "raise_dcs": 2}],
    ),
    "on_pass": ("What every pass brings", "", []),
    "on_clear": ("What every cleared obstacle brings", "", []),
}
"""The scene's own lists, each with its title, a word on it, and the tables that it begins with."""
RARE = ("on_pass", "on_clear")
"""These are shown if the file has them, and not offered."""
PATHFINDER_SAVES = ("fortitude", "reflex", "will")


def scene_data(keys: Mapping[str, Any], setup: Setup, party: Party) -> dict[str, object]:
    """`obstacles` is None for a game that has no place for any. `inherited` names the game's own, if it meets those."""
    entries, found = _tables(keys.get("obstacle")), {}
    with suppress(MarkovSkillError):  # the answer will say why
        found = {each.name: each for each in approaches(setup)}
    describer = Describer(_names(keys, party, [*_names_of(entries)] or list(found)))
    sections = [_section(describer, key, keys) for key in SECTIONS if key in keys or key not in RARE]
    titles = {name: title_case(name) for name in (*skills_of(party), *PATHFINDER_SAVES)} | ABILITY_TITLES
    if not entries and not _takes_obstacle(str(keys["extends"])):
        return {"obstacles": None, "sections": sections, "titles": titles}
    rows = [
        _obstacle(describer, OBSTACLE, entry, ["obstacle", place], found.get(str(entry.get("name"))), party)
        for place, entry in enumerate(entries)
    ]
    obstacles = {"rows": rows, "inherited": [] if entries else list(found), "dc": str(USUAL_DC)}
    return {"obstacles": obstacles, "sections": sections, "titles": titles}


def _tables(value: object) -> list[dict[str, Any]]:
    return [entry if isinstance(entry, dict) else {} for entry in listed(value)]


def _names_of(entries: Sequence[Mapping[str, Any]]) -> list[str]:
    return [str(entry.get("name", "")) for entry in entries]


def _names(keys: Mapping[str, Any], party: Party, obstacles: list[str]) -> dict[tuple[str, str], Sequence[str]]:
    """The words that a key may take in this scene."""
    ways = [name for entry in _tables(keys.get("obstacle")) for name in _names_of(_tables(entry.get("way")))]
    abilities = sorted(ABILITY_TITLES, key=lambda name: name != "con")
    saves = PATHFINDER_SAVES if is_pathfinder(str(keys["extends"])) else abilities
    can_discover = _takes_obstacle(str(keys["extends"]), with_secrets=True)
    discovery = sorted(skills_of(party) or ["perception"], key=lambda skill: skill != "perception")
    idle: dict[tuple[str, str], Sequence[str]] = {}
    if not obstacles:
        idle = {(noun, key): [] for noun in ("a consequence", "a threshold") for key in ("progress", "move_on")}
    return idle | {
        ("an obstacle", "discovery"): discovery if can_discover else [],
        ("a way", "discovery"): discovery if can_discover else [],
        ("a spend", "who"): [*(character.name for character in party), "everyone"],
        ("a spend", "at"): list(dict.fromkeys([*obstacles, *ways])),
        ("a spend", "gives"): [*(word for word in MEANINGS if obstacles or word != CLEAR), "1d4", "1d6", "1d10"],
        ("an outcome", "ways"): ways,
        ("a consequence", "save"): saves,
        ("a threshold", "save"): saves,
    }


def _section(describer: Describer, key: str, keys: Mapping[str, Any]) -> FormField:
    title, about, first = SECTIONS[key]
    field = describer.field(FILE, key, keys.get(key, []), [key])
    if key == "outcome":
        _offer_no_second_win(_tables(keys.get(key, [])), cast(list[dict[str, Any]], field["rows"]))
    if key == "spend" and "obstacle" not in keys:  # not every such game counts successes
        first = [{"name": "A stroke of luck", "gives": "reroll"}]
    return field | {"label": title, "meaning": about, "first": first}


def _offer_no_second_win(outcomes: Sequence[Mapping[str, Any]], rows: Sequence[dict[str, Any]]) -> None:
    """Below an outcome that takes every win, one that asks for a win could never be reached."""
    is_taken = False
    for outcome, row in zip(outcomes, rows, strict=True):
        if is_taken:
            row["offers"] = [offer for offer in row["offers"] if offer["key"] != "won"]
        is_taken |= outcome.get("won") is True and outcome.keys() <= {"name", "text", "won"}


@lru_cache(64)
def _takes_obstacle(game: str, with_secrets: bool = False) -> bool:
    secrets = {"discovery": {"perception": USUAL_DC}, "weakness": {"athletics": 2}} if with_secrets else {}
    trial = {"extends": game, "party": [0], "obstacle": [{"name": "Any", "skills": {"athletics": USUAL_DC}, **secrets}]}
    try:
        loaded(trial).checked()
    except MarkovSkillError:
        return False
    return True


def _obstacle(
    describer: Describer, shape: shapes.TableShape, entry: Mapping[str, Any], path: KeyPath, found: Approaches | None,
    party: Party,
) -> FormField:  # fmt: skip
    """Or one of its ways. `found` is how it runs, if the file can be run."""
    skills = entry["skills"] if isinstance(entry.get("skills"), dict) else {}
    by_name = {way.name: way for way in found.ways} if found else {}
    ways = [
        _obstacle(describer, WAY, way, [*path, "way", place], by_name.get(str(way.get("name"))), party)
        for place, way in enumerate(_tables(entry.get("way")))
    ]
    own = [name_key(skill) for skill in skills]
    has_ranks = any("trained" in character.lists for character in party)
    secret = own if describer.names["an obstacle", "discovery"] else []
    names = {"least_rank": own if has_ranks else [], "hidden": secret, "weakness": secret}
    describer = Describer({**describer.names, **{(shape.noun, key): each for key, each in names.items()}})
    return describer.table(shape, entry, path, [*SHOWN_APART, *(["group", "each"] if ways else [])]) | {
        "needs": value_text(entry.get("needs", "")),
        "needed": str(found.needs) if found else "",
        "skills": [_skill(key, value_text(dc), found, party) for key, dc in skills.items()],
        "ways": ways,
        "ways_needed": name_key(str(entry.get("ways_needed", 1))),
        "told": {key: describe(getattr(found.obstacle, key), key) for key in OCCASIONS if found},
    }


def _skill(key: str, written: str, found: Approaches | None, party: Party) -> FormField:
    """`dc` is as the handout prints it, whatever is `written`. `rolled` tells of a rule that moves it."""
    name = name_key(key)
    unknown = not any(character.knows(name) for character in party)
    dc = str(found.dcs.get(name, written)) if found else written
    formula = "" if read_whole(written) is not None or dc == written else written
    data: FormField = {
        "key": key,
        "name": name,
        "label": title_case(name),
        "dc": dc,
        "formula": formula,
        "unknown": unknown,
    }
    if not (best := found and found.best_at(name)):
        return data
    rolled = "" if str(best.dc) == dc else f"rolled at DC {best.dc}"
    return data | {"best": f"{best.character} {best.modifier:+d}", "chance": chance_data(best.chance), "rolled": rolled}
