"""The JSON of Pathbuilder 2e, which holds no totals. The rules applied are those of Pathfinder 2e, by Paizo."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from markov_skill.parties.export import ExportedCharacter
from markov_skill.parties.records import modifier_of_score
from markov_skill.rules.features import OTHERS_PATHFINDER
from markov_skill.rules.party import ABILITIES
from markov_skill.rules.party import PATHFINDER_SAVES as SAVES
from markov_skill.rules.text import name_key, title_case

SKILLS = {
    "acrobatics": "dex",
    "arcana": "int",
    "athletics": "str",
    "crafting": "int",
    "deception": "cha",
    "diplomacy": "cha",
    "intimidation": "cha",
    "medicine": "wis",
    "nature": "wis",
    "occultism": "int",
    "performance": "cha",
    "religion": "wis",
    "society": "int",
    "stealth": "dex",
    "survival": "wis",
    "thievery": "dex",
}
RANKS = {4: "expert", 6: "master", 8: "legendary"}
"""By what each adds to his level."""


class Armour(NamedTuple):
    penalty: int
    strength: int
    """The score that lifts the penalty."""
    flexible: bool = False
    """The penalty never applies to Acrobatics and Athletics."""
    noisy: bool = False
    """It always applies to Stealth."""


ARMOUR = {
    name: armour
    for armour, names in {
        Armour(0, 10): "padded elvenchain",
        Armour(1, 10): "leather leafweave leatherlamellar rattan",
        Armour(1, 12): "studdedleather mantisshell quilted sankeit",
        Armour(1, 12, flexible=True): "armoredcloak kiltedbreastplate",
        Armour(1, 12, noisy=True): "buckle",
        Armour(1, 12, flexible=True, noisy=True): "chainshirt",
        Armour(1, 14, flexible=True): "armoredcoat",
        Armour(2, 14): "hide scalemail coral woodenbreastplate",
        Armour(2, 14, noisy=True): "ceramicplate",
        Armour(2, 16): "breastplate lamellarbreastplate lattice",
        Armour(2, 16, flexible=True, noisy=True): "chainmail",
        Armour(3, 16): "splintmail halfplate",
        Armour(3, 18): "fullplate bastionplate fortressplate hellknightplate oyoroi",
    }.items()
    for name in names.split()
}
MOST_STRENGTH = {"light": 14, "medium": 16, "heavy": 18}
"""The score that lifts the penalty of any armour of a kind."""
PLAIN_MATERIALS = re.compile(r"adamantine|coldiron|silver|dragonhide")
"""Those that leave the penalty as it is."""
RUNES = {"shadow": ["stealth"], "resilient": [*SAVES]}
PLAIN_GEAR = re.compile(
    r"backpack|bedroll|beltpouch|chalk|flintandsteel|rope|rations|torch|waterskin|soap|arrows|bolts"
)


def read(document: Mapping[str, Any]) -> ExportedCharacter:
    build = _squashed(document.get("build", document))
    scores, ranks = _squashed(build["abilities"]), _squashed(build["proficiencies"])
    export = ExportedCharacter(build["name"], int(build["level"]), SKILLS | {"perception": "wis"} | SAVES)
    export.abilities = {ability: modifier_of_score(scores[ability]) for ability in ABILITIES}
    for topic, rank in build.get("lores") or ():
        lore = f"{name_key(topic).removesuffix('_lore')}_lore"
        export.ability_of[lore], ranks[_squash(lore)] = "int", rank
    feats = {
        _squash(name): name for name in (*(feat[0] for feat in build.get("feats") or ()), *build.get("specials", ()))
    }
    for skill in export.ability_of:
        if rank := ranks.get(skill, 0) if skill in SAVES else ranks[_squash(skill)]:
            export.bonuses[skill] += export.level + rank
            export.lists["proficient"].add(skill)
            if rank in RANKS:
                export.lists[RANKS[rank]].add(skill)
        elif skill in SKILLS:
            _add_untrained(export, skill, feats)
    with_items = _add_items(export, build)
    for armour in map(_squashed, build.get("armor") or ()):
        if armour.get("worn") and armour.get("prof") != "shield":
            _add_armour(export, armour, scores["str"], feats)
            for rune in filter(None, (armour.get("res"), *(armour.get("runes") or ()))):
                _add_rune(export, rune, with_items)
    _add_features(export, build, feats)
    return export


def _add_features(export: ExportedCharacter, build: Mapping[str, Any], feats: Mapping[str, str]) -> None:
    export.cells["hero_points"] = 1  # as at the start of each session
    skills = {_squash(skill): skill for skill in export.ability_of}
    for name, *more in build.get("feats") or ():
        if _squash(name).startswith("assurance"):
            chosen = _squash((more and more[0]) or name).removeprefix("assurance")
            if skill := skills.get(chosen) or skills.get(f"{chosen.removeprefix('lore')}lore"):
                export.lists["assurance"].add(skill)
            else:
                export.leave_out("Assurance in a skill that the file does not name")
    casters = map(_squashed, build.get("spellcasters") or ())
    spells = {_squash(spell) for caster in casters for rank in caster.get("spells") or () for spell in rank["list"]}
    for name in OTHERS_PATHFINDER.values():
        if _squash(name) in feats or _squash(name) in spells:
            export.leave_out(name)


def _add_rune(export: ExportedCharacter, rune: str, with_items: set[str]) -> None:
    """Newer exports state its bonus among those of items, which do not add up."""
    name = _squash(rune)
    if "slick" in name:
        export.leave_out(f"the rune {rune}")
    for kind, skills in RUNES.items():
        for skill in skills:
            if kind in name and skill not in with_items:
                export.bonuses[skill] += 3 if "major" in name else 2 if "greater" in name else 1


def _add_untrained(export: ExportedCharacter, skill: str, feats: Mapping[str, str]) -> None:
    level = export.level
    if "eclecticskill" in feats:
        export.bonuses[skill] += level
    elif feats.keys() & {"untrainedimprovisation", "cleverimproviser"}:
        original, remastered = (level, level) if level >= 7 else (level // 2, level - (1 if level >= 5 else 2))
        if original == remastered:
            export.bonuses[skill] += original
        else:
            export.doubt(
                [skill], f"Untrained Improvisation, which adds {remastered}, or {original} before the remaster"
            )
    else:
        for feat in sorted(feats.keys() & {"pathfinderagentdedication", "ceremonyofknowledge"}):
            export.doubt([skill], feats[feat])


def _add_items(export: ExportedCharacter, build: Mapping[str, Any]) -> set[str]:
    """Returns the skills that have an item bonus. A bonus of another kind may be one that holds only at times."""
    if "mods" not in build:
        if gear := [item[0] for item in build.get("equipment") or () if not PLAIN_GEAR.match(_squash(item[0]))]:
            export.doubt(export.ability_of, f"any bonus from items such as {gear[0]}, which only newer exports state")
        return set()
    mods, with_items = _squashed(build["mods"] or {}), set()
    for skill in export.ability_of:
        key = _squash(skill)
        topic = key.removesuffix("lore")
        for kind, number in (mods.get(key) or mods.get(f"lore{topic}") or mods.get(topic) or {}).items():
            if _squash(kind) in ("itembonus", "potencybonus") and skill not in with_items:
                export.bonuses[skill] += int(number)
                with_items.add(skill)
            elif number and _squash(kind).startswith(("circumstance", "status")):
                export.leave_out(f"a {kind.lower()} of {number} to {title_case(skill)}")
            elif number:
                export.doubt([skill], f"his {kind} of {number}")
    return with_items


def _add_armour(export: ExportedCharacter, worn: Mapping[str, Any], strength: int, feats: Mapping[str, str]) -> None:
    if worn.get("prof") == "unarmored":
        return
    skills = [skill for skill in export.skills_of("str", "dex") if skill in SKILLS]
    armour = ARMOUR.get(_squash(worn["name"].partition("(")[0]).removesuffix("armor"))
    if armour is None:
        is_strong = strength >= MOST_STRENGTH.get(worn.get("prof", ""), MOST_STRENGTH["heavy"])
        export.doubt(["stealth"] if is_strong else skills, f"the check penalty of {worn['name']}")  # it may be noisy
        return
    for skill in skills:
        applies = strength < armour.strength or (armour.noisy and skill == "stealth")
        if not applies or not armour.penalty or (armour.flexible and skill in ("acrobatics", "athletics")):
            continue
        if worn.get("mat") and not PLAIN_MATERIALS.match(_squash(worn["mat"])):
            export.doubt([skill], f"the check penalty of {worn['name']} made of {worn['mat']}")
        elif skill == "stealth" and "armoredstealth" in feats:
            export.doubt([skill], f"the check penalty of {worn['name']} with Armored Stealth")
        else:
            export.bonuses[skill] -= armour.penalty


def _squash(name: str) -> str:
    """Letters and digits alone, since exports that were copied from a screen have spaces inside their words."""
    return re.sub(r"[\W_]", "", name_key(name))


def _squashed(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_squash(key): value for key, value in table.items()}
