"""An actor of Foundry VTT's dnd5e system. Totals are worked out as that system does, since stored ones go stale."""

import re
from collections.abc import Collection
from typing import Any

from markov_skill.errors import InputError
from markov_skill.parties.dnd5e import (
    ABILITY_OF,
    SAVES,
    TOOLS,
    Build,
    add_features,
    add_proficiency,
    proficiency_bonus,
)
from markov_skill.parties.export import ExportedCharacter, Json
from markov_skill.parties.foundry_effects import (
    EffectChange,
    changed_number,
    changes_of,
    effects_in_force,
    flattened,
    is_in_use,
    system_of,
)
from markov_skill.parties.records import modifier_of_score
from markov_skill.rules.party import ABILITIES, UNKNOWN
from markov_skill.rules.text import name_key, read_whole

CODES = "acr ani arc ath dec his ins itm inv med nat prc prf per rel slt ste sur"
PATHS = dict(zip(ABILITY_OF, [*(f"skills.{code}" for code in CODES.split()), "tools.thief"], strict=True))
NUMBER = re.compile(r"(abilities|skills|tools)\.\w+\.value|abilities\.\w+\.proficient")
BONUS = re.compile(
    r"(abilities|skills|tools)\.\w+\.(bonuses\.(check|save)|(check\.|save\.)?roll\.bonus)"
    r"|bonuses\.abilities\.(check|skill|save)|rolls\.ability\.(check|skill|tool|save)\.bonus"
)
ROLL = r"(abilities\.\w+\.check\.roll|(skills|tools)\.\w+\.roll|rolls\.ability\.(check|skill|tool))"
ROLL_MODE = re.compile(rf"{ROLL}\.mode")
LEAST_ROLL = re.compile(rf"{ROLL}\.min|flags\.midi-qol\.min\.(ability\.check|check|skill)\.\w+")
MIDI_MODE = re.compile(r"flags\.midi-qol\.(no)?(advantage|disadvantage)\..*", re.I)
"""Midi QOL is a module that most worlds use. It gives advantage, or with `no` ends it, by flags of its own."""
FLAG = re.compile(
    r"flags\.dnd5e\.(jackOfAllTrades|remarkableAthlete|reliableTalent|halflingLucky|toolExpertise|diamondSoul)"
)
HARMLESS = re.compile(r"passive|\.save|\.dc$|abilities\.\w+\.max$|\.attack|\.grants\.")
OFF = ("", "0", "false")
CONDITIONS = ("frightened", "poisoned")
BY_NAME = {
    r"stone_of_good_luck|luckstone|ioun_stone_of_mastery": (*ABILITY_OF, *SAVES),
    r"gauntlets_of_ogre_power|belt_of_\w*giant_strength|ioun_stone_of_strength": ("str",),
    r"headband_of_intellect|ioun_stone_of_intellect": ("int",),
    r"ioun_stone_of_agility": ("dex",),
    r"ioun_stone_of_insight": ("wis",),
    r"ioun_stone_of_leadership": ("cha",),
    r"gloves_of_thievery": ("sleight_of_hand", TOOLS),
    r"(boots|cloak)_of_elvenkind|eyes_of_the_eagle|(cloak|ring)_of_protection": (),
}
"""Items that bear on rolls, and that a world may hold as text with no effect, each with the totals put in doubt."""


def is_dnd5e(actor: Json) -> bool:
    """Other systems have skills of the same codes, but not these two."""
    system = system_of(actor)
    skills = system.get("skills") if isinstance(system, dict) else None
    stated = (actor.get("_stats") or {}).get("systemId") or "dnd5e"
    return stated == "dnd5e" and isinstance(skills, dict) and skills.keys() >= {"ani", "inv"}


def read(actor: Json) -> ExportedCharacter:
    classes = [item for item in actor["items"] if item["type"] == "class"]
    if not classes:
        raise InputError(
            f"{actor['name']} has no class, so his totals cannot be worked out. Copy them into a CSV file."
        )
    level = sum(int(system_of(item)["levels"]) for item in classes)
    export = ExportedCharacter(actor["name"], level, ABILITY_OF | SAVES)
    values = dict(flattened({**system_of(actor), "flags": actor.get("flags") or {}}))
    _read_tools(actor, values)
    for skill, path in PATHS.items():
        export.ability_of[skill] = values.get(f"{path}.ability") or ABILITY_OF[skill]
    # Each stored bonus, mode or module's flag is treated as a change that adds it.
    stored = [
        EffectChange(0, path, "add", str(value), f"the setting {path}")
        for path, value in values.items()
        if value and _is_setting(path)
    ]
    effects = effects_in_force(actor)
    changes = stored + changes_of(effects)
    bonuses = _apply(export, values, changes)
    for ability in dict.fromkeys((*ABILITIES, *export.ability_of.values())):
        values[f"abilities.{ability}.mod"] = modifier_of_score(int(values[f"abilities.{ability}.value"]))
    export.abilities = {ability: values[f"abilities.{ability}.mod"] for ability in ABILITIES}
    for skill, ability in export.ability_of.items():
        if ability not in ABILITIES:  # such as Honor or Sanity
            export.cells[skill], export.ability_of[skill] = f"{UNKNOWN}it uses the ability {ability}", ABILITY_OF[skill]
    values["prof"] = values["attributes.prof"] = proficiency_bonus(export.level)
    for change in bonuses:
        _add_bonus(export, values, change)
    build = _build(actor, values, classes)
    _add_proficiencies(export, values, build)
    _add_items(export, actor["items"])
    _add_midi_modes(export, changes)
    _doubt_conditions(export, values, effects)
    add_features(export, build, bool(values.get("attributes.inspiration")))
    return export


def _read_tools(actor: Json, values: dict[str, Any]) -> None:
    """Older versions keep a tool's proficiency on the item, and on updating give every tool Intelligence."""
    if values.get("tools.thief.ability") == "int":
        del values["tools.thief.ability"]
    if "tools.thief.value" not in values:
        owned = [system_of(item).get("proficient") or 0 for item in actor["items"] if name_key(item["name"]) == TOOLS]
        values["tools.thief.value"] = max([int("thief" in (values.get("traits.toolProf.value") or ())), *owned])


def _is_setting(path: str) -> bool:
    """Whether a stored value changes rolls, as an effect might."""
    if any(pattern.fullmatch(path) for pattern in (BONUS, ROLL_MODE, LEAST_ROLL, MIDI_MODE)):
        return True
    return re.search(r"^flags\.skill-customization|(roll|rolls\.ability\.\w+)\.(max|proficiency)$", path) is not None


def _apply(export: ExportedCharacter, values: dict[str, Any], changes: list[EffectChange]) -> list[EffectChange]:
    """Applies what it can to `values`, and doubts the rest. Returns the bonuses, whose formulas need final scores."""
    bonuses: list[EffectChange] = []
    for change in changes:
        path = change.path
        if NUMBER.fullmatch(path) and (number := changed_number(float(values.get(path) or 0), change)) is not None:
            values[path] = number
        elif FLAG.fullmatch(path):
            values[path] = change.value.lower() not in OFF
        elif BONUS.fullmatch(path) and change.mode == "add":
            bonuses.append(change)
        elif BONUS.fullmatch(path) and change.mode == "override":
            bonuses = [*(bonus for bonus in bonuses if bonus.path != path), change]
        elif ROLL_MODE.fullmatch(path) and (mode := changed_number(0, change)) in (1, -1):
            export.lists["advantage" if mode == 1 else "disadvantage"].update(_touched(export, path))
        elif LEAST_ROLL.fullmatch(path) and re.fullmatch(r"1?[0-9]|20", change.value):
            export.lists[f"least_roll_{change.value}"].update(_touched(export, path))
        elif HARMLESS.search(path) or MIDI_MODE.fullmatch(path):
            continue
        elif path.startswith("flags.") and "skill-customization" not in path:  # a module's, which changes no total
            if _touched(export, path):
                export.leave_out(change.source)
        else:
            score = re.fullmatch(r"abilities\.(\w+)\.(value|mod)", path)
            export.doubt([score[1]] if score else _touched(export, path), change.source)
    return bonuses


def _add_midi_modes(export: ExportedCharacter, changes: list[EffectChange]) -> None:
    """A flag holds yes, no, or a condition."""
    ended = []
    for change in changes:
        found, value = MIDI_MODE.fullmatch(change.path), change.value.lower()
        if not found or HARMLESS.search(change.path) or value in OFF or not (skills := _touched(export, change.path)):
            continue
        if value not in ("1", "true"):
            export.leave_out(change.source)
        elif found[1]:
            ended.append((found[2].lower(), skills))
        else:
            export.lists[found[2].lower()].update(skills)
    for mode, skills in ended:
        export.lists[mode].difference_update(skills)


def _touched(export: ExportedCharacter, path: str) -> Collection[str]:
    """The skills or saves that the value at `path` bears on, be it the system's or a module's."""
    words = set(re.split(r"[.:]", path))
    if words & {"save", "proficient"} and words & {"abilities", "ability"}:
        return [save for save, ability in SAVES.items() if ability in words or words.isdisjoint(ABILITIES)]
    if named := [skill for skill, own in PATHS.items() if own.split(".")[1] in words]:
        return named
    if abilities := words.intersection(ABILITIES):
        of_checks = words & {"abilities", "ability", "check"}
        return [skill for skill in export.skills_of(*abilities) if skill in PATHS and of_checks]
    if path.startswith(("skills.", "tools.", "traits.")):
        return ()
    if words & {"skill", "tool"}:
        return [skill for skill in PATHS if (skill == TOOLS) == ("tool" in words)]
    if re.fullmatch(r"attributes\.(prof|exhaustion)|details\.level", path):
        return export.ability_of
    return PATHS if re.search(r"(advantage|ability)\.all$", path, re.I) or words & {"check", "d20"} else ()


def _add_bonus(export: ExportedCharacter, values: dict[str, Any], change: EffectChange) -> None:
    """Applies a sum of whole numbers, ability modifiers and the proficiency bonus, and doubts any other formula."""
    skills, total = _touched(export, change.path), 0
    for sign, term in re.findall(r"([-+]*)([^-+]+)", re.sub(r"\[.*?\]| ", "", change.value)):  # [...] is a label
        at_least_1 = re.fullmatch(r"max\(1,(@[\w.]+)\)|max\((@[\w.]+),1\)", term)
        term = at_least_1[1] or at_least_1[2] if at_least_1 else term
        known = re.fullmatch(r"@(prof|attributes\.prof|abilities\.(str|dex|con|int|wis|cha)\.mod)", term)
        if re.fullmatch(r"\d*d\d+", term):
            if skills:
                export.leave_out(change.source)
            continue
        if not re.fullmatch(r"[0-9]{1,4}", term) and (not known or export.doubts[known[2] or ""]):
            export.doubt(skills, f"{change.source} ({change.value[:40]})")
            return
        number = values[known[1]] if known else int(term)
        total += (-1) ** sign.count("-") * (max(number, 1) if at_least_1 else number)
    for skill in skills:
        export.bonuses[skill] += total


def _add_proficiencies(export: ExportedCharacter, values: dict[str, Any], build: Build) -> None:
    features, is_2024 = build.features, build.is_2024
    for save, ability in SAVES.items():
        is_proficient = values.get(f"abilities.{ability}.proficient") or values.get("flags.dnd5e.diamondSoul")
        add_proficiency(export, save, values["prof"], 1 if is_proficient else 0)
    athlete, jack = values.get("flags.dnd5e.remarkableAthlete"), values.get("flags.dnd5e.jackOfAllTrades")
    if athlete and is_2024:
        export.lists["advantage"].add("athletics")
    for skill, path in PATHS.items():
        multiple = float(values.get(f"{path}.value", 0) if skill == TOOLS else values[f"{path}.value"] or 0)
        is_athletic = export.ability_of[skill] in ("str", "dex", "con") and not is_2024
        if multiple == 0 and not (is_2024 and skill == TOOLS):
            if jack:
                multiple = 0.5
            elif "jack_of_all_trades" in features:
                export.doubt([skill], "Jack of All Trades, which he has but which is not switched on")
            if is_athletic and not athlete and "remarkable_athlete" in features:
                export.doubt([skill], "Remarkable Athlete, which he has but which is not switched on")
        if skill == TOOLS and multiple == 1 and values.get("flags.dnd5e.toolExpertise"):
            multiple = 2
        add_proficiency(export, skill, values["prof"], multiple, round_up=bool(athlete and is_athletic))


def _add_items(export: ExportedCharacter, items: list[Json]) -> None:
    for item in filter(is_in_use, items):
        system = system_of(item)
        is_noisy = system.get("stealth") or "stealthDisadvantage" in (system.get("properties") or ())
        if item["type"] == "equipment" and is_noisy:
            export.lists["disadvantage"].add("stealth")
        if name_key(item["name"]) == TOOLS and str(system.get("bonus") or 0) != "0":
            export.doubt([TOOLS], f"the bonus of his {item['name']} ({system['bonus']})")
        for pattern, keys in BY_NAME.items():
            if re.match(pattern, name_key(item["name"])) and not item.get("effects"):
                export.doubt(keys, item["name"])
                if not keys:
                    export.leave_out(item["name"])


def _doubt_conditions(export: ExportedCharacter, values: dict[str, Any], effects: list[Json]) -> None:
    if values.get("attributes.exhaustion"):
        export.doubt(export.ability_of, "exhaustion")
    if values.get("flags.dnd5e.isPolymorphed"):
        export.doubt(export.ability_of, "what he keeps of his own shape")
    for effect in effects:
        statuses = [*(effect.get("statuses") or ()), dict(flattened(effect.get("flags") or {})).get("core.statusId")]
        for condition in CONDITIONS:
            if condition in statuses:
                export.doubt(PATHS, f"being {condition}")


def _build(actor: Json, values: dict[str, Any], classes: list[Json]) -> Build:
    species = [values.get("details.race") or "", *(item["name"] for item in actor["items"] if item["type"] == "race")]
    is_halfling = values.get("flags.dnd5e.halflingLucky") or "halfling" in " ".join(species).lower()
    features = {"halfling"} if is_halfling else set()
    if values.get("flags.dnd5e.reliableTalent"):
        features.add("reliable_talent")
    luck_points = None
    for item in actor["items"]:
        names, system = _names(item), dict(flattened(system_of(item)))
        if "lucky" in names:
            uses = str(system.get("uses.max") or "")
            if system.get("type.value") == "race" or (is_halfling and not uses and system.get("type.value") != "feat"):
                continue  # the halfling's trait
            luck_points = values["prof"] if "prof" in uses else read_whole(uses)
        features |= names
    levels = {name: int(system_of(item)["levels"]) for item in classes for name in _names(item)}
    is_2024 = any(dict(flattened(system_of(item))).get("source.rules") == "2024" for item in classes)
    return Build(levels, features, is_2024, luck_points)


def _names(item: Json) -> set[str]:
    """A world may translate a name, add a note in brackets, or name a feature's part as in `Maneuvers: Ambush`."""
    name = item["name"].partition("(")[0]
    parts = name.split(":") if item["type"] == "feat" else [name]
    return {name_key(part).removesuffix("_legacy") for part in (*parts, system_of(item).get("identifier") or "")}
