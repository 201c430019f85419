"""The JSON of D&D Beyond's character service, which holds base scores and modifiers but no totals."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from markov_skill.errors import InputError
from markov_skill.parties.beyond_modifiers import Modifier, modifiers_in_force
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
from markov_skill.parties.records import modifier_of_score
from markov_skill.rules.party import ABILITY_NAMES, UNKNOWN
from markov_skill.rules.text import name_key

STATS = dict(enumerate(("str", "dex", "con", "int", "wis", "cha"), 1))
_BY_ABILITY = sorted(ABILITY_OF.keys() - {TOOLS}, key=lambda skill: ([*STATS.values()].index(ABILITY_OF[skill]), skill))
SKILL_IDS = {str(number): skill for number, skill in enumerate(_BY_ABILITY, 2)}
"""Skills are numbered from 2, by ability and then by name."""
OVERRIDE, MISC_BONUS, MAGIC_BONUS, PROFICIENCY, ABILITY = 23, 24, 25, 26, 27
"""The kinds of value that a player can set for a skill. Those for a saving throw follow."""
FOR_SAVES = {38: OVERRIDE, 39: MISC_BONUS, 40: MAGIC_BONUS, 41: PROFICIENCY}
TOOL_PROFICIENCY, TOOL_IDS = 34, ("126", "495")
FIRST_CLASS_OF_2024 = 2190875
CUSTOM_MULTIPLES = {1: 0, 2: 0.5, 3: 1, 4: 2}
MULTIPLES = {
    "half_proficiency": 0.5,
    "half_proficiency_round_up": 0.5,
    "proficiency": 1,
    "expertise": 2,
    "twice_proficiency": 2,
}
EXHAUSTION = 4
CONDITIONS = {EXHAUSTION: "exhaustion", 5: "being frightened", 11: "being poisoned"}
NOISY_ARMOUR = 2
ADD_AT_LEAST_1 = ("aura_of_protection", "divine_order", "otherworldly_glamour", "primal_order")
HIGHEST_SCORE = 20


def read(document: Json) -> ExportedCharacter:
    data = document.get("data") or document.get("character") or document
    export = ExportedCharacter(data["name"], sum(taken["level"] for taken in data["classes"]), ABILITY_OF | SAVES)
    modifiers = list(modifiers_in_force(data))
    for name, ability in ABILITY_NAMES.items():
        export.abilities[ability] = modifier_of_score(_score(export, data, name, modifiers))
    bonus = proficiency_bonus(export.level)
    for modifier in modifiers:
        if modifier.target == "proficiency_bonus":
            if modifier.kind == "bonus" and modifier.number is not None:
                bonus += modifier.number
            else:
                export.doubt(export.ability_of, modifier.cause)
    build, custom = _build(data, export.level), _set_by_player(data)
    _add_own_skills(export, data, custom)
    halves_for_tools = not any(_is_of_2024(taken) for taken in data["classes"] if _class_name(taken) == "bard")
    for skill in export.ability_of:
        is_excepted = skill == TOOLS and not halves_for_tools  # Jack of All Trades is for skills alone since 2024
        bearing = [modifier for modifier in modifiers if not (is_excepted and modifier.kind == "half_proficiency")]
        _add_total(export, skill, bonus, bearing, custom[skill])
    for condition in data.get("conditions") or ():
        if condition["id"] in CONDITIONS:
            touched = [key for key in export.ability_of if key not in SAVES or condition["id"] == EXHAUSTION]
            export.doubt(touched, CONDITIONS[condition["id"]])
    worn = (item for item in data.get("inventory") or () if item["equipped"])
    if any(modifier.target == "stealth_disadvantage" for modifier in modifiers):  # such as mithral, which removes it
        export.lists["disadvantage"].discard("stealth")
    elif any(item["definition"].get("stealthCheck") == NOISY_ARMOUR for item in worn):
        export.lists["disadvantage"].add("stealth")
    add_features(export, build, bool(data.get("inspiration")))
    return export


def _set_by_player(data: Json) -> defaultdict[str, dict[int, Any]]:
    """For each skill or save, the values that the player has set, by their kind."""
    custom: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    for entry in data.get("characterValues") or ():
        kind, target, value = entry["typeId"], str(entry.get("valueId")), entry.get("value")
        if value is None:
            continue
        if kind in FOR_SAVES:
            custom[f"{STATS[int(target)]}_save"][FOR_SAVES[kind]] = value
        elif kind == TOOL_PROFICIENCY and target in TOOL_IDS:
            custom[TOOLS][PROFICIENCY] = value
        elif target in SKILL_IDS:
            custom[SKILL_IDS[target]][kind] = value
    return custom


def _add_own_skills(export: ExportedCharacter, data: Json, custom: defaultdict[str, dict[int, Any]]) -> None:
    """Those that the player has added. Thieves' tools may be among them."""
    kinds = {"override": OVERRIDE, "miscBonus": MISC_BONUS, "magicBonus": MAGIC_BONUS, "proficiencyLevel": PROFICIENCY}
    for own in data.get("customProficiencies") or ():
        skill = name_key(own["name"])
        if skill == TOOLS or (own.get("type") == 1 and own.get("statId") and skill not in ABILITY_OF):
            export.ability_of[skill] = STATS.get(own.get("statId"), "dex")
            custom[skill] |= {kind: own[key] for key, kind in kinds.items() if own.get(key) is not None}
        elif own.get("type") == 1 and skill not in ABILITY_OF:
            export.cells[skill] = f"{UNKNOWN}the player added it, with no ability"
        elif own.get("type") == 1:
            export.leave_out(f"the second {own['name']} that the player added")


def _score(export: ExportedCharacter, data: Json, name: str, modifiers: list[Modifier]) -> int:
    ability = ABILITY_NAMES[name]
    base, extra, override = (
        next((stat["value"] for stat in data.get(key) or () if STATS.get(stat["id"]) == ability), None)
        for key in ("stats", "bonusStats", "overrideStats")
    )
    if override:
        return int(override)
    if base is None:
        raise InputError(f"{export.name} has no {name} score. Finish the character, and export him again.")
    score, highest, least = int(base), HIGHEST_SCORE, 0
    with_own_maximum = []
    for modifier in modifiers:
        if modifier.target == "ability_score_maximum" and STATS.get(modifier.data.get("statId") or 0) == ability:
            highest += modifier.data["value"]
        elif modifier.target != f"{name}_score" or modifier.kind == "replace_weapon_ability":
            continue
        elif modifier.kind == "set" and modifier.restriction.lower() in ("", "if not already higher"):
            least = max(least, modifier.data["value"])
        elif modifier.kind == "bonus" and "maximum" in modifier.restriction.lower():
            with_own_maximum.append(modifier)
        elif modifier.kind == "bonus" and modifier.number is not None:
            score += modifier.number
        elif modifier.kind == "bonus" and re.match(r"Can.t be an Ability|That you do not have", modifier.restriction):
            score += modifier.data["value"]  # the restriction is on his choice, which he has made
        else:
            export.doubt([ability], modifier.cause)
    if score > max(highest, least):
        export.doubt([ability], f"increases that take his {name} to {score}, past its maximum of {highest}")
    score = min(score, highest)
    for modifier in with_own_maximum:  # a tome, or a feat
        stated = re.search(r"\b[1-3]\d\b", modifier.restriction)
        maximum = int(stated[0]) if stated else max(highest, HIGHEST_SCORE + modifier.data["value"])
        score = max(score, min(score + modifier.data["value"], maximum))
    return max(score + (extra or 0), least)


def _targets(skill: str, short: str) -> set[str]:
    """What a modifier may name that bears on a skill or a save with this ability."""
    ability = next(name for name in ABILITY_NAMES if ABILITY_NAMES[name] == short)
    if skill in SAVES:
        return {"saving_throws", f"{ability}_saving_throws", "d20_tests"}
    targets = {skill, "ability_checks", f"{ability}_ability_checks", f"{ability}_checks", "d20_tests"}
    return targets if skill == TOOLS else targets | {"skill_checks", "skills", f"{ability}_skill_checks"}


def _add_total(
    export: ExportedCharacter, skill: str, bonus: int, modifiers: list[Modifier], custom: Mapping[int, Any]
) -> None:
    """Of a skill or a save. `custom` holds what the player has set for it."""
    if ABILITY in custom:
        export.ability_of[skill] = STATS[int(custom[ABILITY])]
    targets, multiple, round_up = _targets(skill, export.ability_of[skill]), 0.0, False
    for modifier in modifiers:
        if modifier.target not in targets:
            is_about_it = f"_{skill}_" in f"_{modifier.target}_" and skill in ABILITY_OF
            if is_about_it and "passive" not in modifier.target and modifier.target != "stealth_disadvantage":
                export.leave_out(modifier.source)
        elif modifier.kind in ("advantage", "disadvantage"):
            if skill not in SAVES:
                export.lists[f"{modifier.kind}_at_times" if modifier.restriction else modifier.kind].add(skill)
                if modifier.restriction:
                    export.leave_out(modifier.source)
        elif modifier.restriction or modifier.data.get("dice") or modifier.kind not in (*MULTIPLES, "bonus", "set"):
            export.leave_out(modifier.source)
        elif modifier.kind in MULTIPLES:
            multiple = max(multiple, MULTIPLES[modifier.kind])
            round_up |= modifier.kind.endswith("round_up")
        elif modifier.kind == "bonus" and (number := _bonus(export, modifier)) is not None:
            export.bonuses[skill] += number
        else:
            export.doubt([skill], modifier.cause)
    if PROFICIENCY in custom:
        multiple, round_up = CUSTOM_MULTIPLES[int(custom[PROFICIENCY])], False
    add_proficiency(export, skill, bonus, multiple, round_up)
    export.bonuses[skill] += int(custom.get(MISC_BONUS, 0)) + int(custom.get(MAGIC_BONUS, 0))
    if OVERRIDE in custom:
        export.stated[skill] = int(custom[OVERRIDE])


def _bonus(export: ExportedCharacter, modifier: Modifier) -> int | None:
    """A number, or an ability's modifier. Most features of the second kind add at least 1, which no file says."""
    ability = STATS.get(modifier.data.get("statId") or 0)
    if ability is None or modifier.data.get("value"):
        return modifier.number
    if export.doubts[ability] or (export.abilities[ability] < 1 and name_key(modifier.source) not in ADD_AT_LEAST_1):
        return None
    return max(export.abilities[ability], 1)


def _class_name(taken: Json) -> str:
    return name_key(taken["definition"]["name"])


def _is_of_2024(taken: Json) -> bool:
    return bool(taken["definition"].get("id", 0) >= FIRST_CLASS_OF_2024)


def _build(data: Json, level: int) -> Build:
    race = data.get("race") or {}
    species = name_key(race.get("baseRaceName") or race.get("fullName") or "").split("_")
    traits = {name_key(trait["definition"]["name"]) for trait in race.get("racialTraits") or ()} - {"lucky"}
    features = {name_key(part) for name in _feature_names(data) for part in name.split(":")}
    levels = {_class_name(taken): taken["level"] for taken in data["classes"]}
    luck_points = None
    for action in (data.get("actions") or {}).get("feat") or ():
        if name_key(action["name"]) in ("luck_points", "lucky") and (uses := action.get("limitedUse")):
            luck_points = proficiency_bonus(level) if uses.get("useProficiencyBonus") else uses.get("maxUses")
    return Build(levels, {*features, *traits, *species}, any(map(_is_of_2024, data["classes"])), luck_points)


def _feature_names(data: Json) -> Iterator[str]:
    """Of his class features, feats, options and spells. A part of a feature is named as in `Maneuvers: Ambush`."""
    replaced = {one.get("affectedClassFeatureId") for one in data.get("optionalClassFeatures") or ()} - {None}
    for taken in data["classes"]:
        for feature in (one["definition"] for one in taken.get("classFeatures") or ()):
            if feature["requiredLevel"] <= taken["level"] and feature["id"] not in replaced:
                yield feature["name"]
    spells = [known["spells"] for known in data.get("classSpells") or ()] + [*(data.get("spells") or {}).values()]
    for group in (data.get("feats"), *(data.get("options") or {}).values(), *spells):
        yield from (one["definition"]["name"] for one in group or () if one["definition"])
    yield from (action["name"] for action in (data.get("actions") or {}).get("class") or ())
