"""The rules of D&D 5e that its exports leave to be applied. They follow the SRD, by Wizards of the Coast."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from markov_skill.parties.export import ExportedCharacter
from markov_skill.rules.features import OTHERS_5E
from markov_skill.rules.party import UNKNOWN

TOOLS = "thieves_tools"
ABILITY_OF = {
    "acrobatics": "dex",
    "animal_handling": "wis",
    "arcana": "int",
    "athletics": "str",
    "deception": "cha",
    "history": "int",
    "insight": "wis",
    "intimidation": "cha",
    "investigation": "int",
    "medicine": "wis",
    "nature": "int",
    "perception": "wis",
    "performance": "cha",
    "persuasion": "cha",
    "religion": "int",
    "sleight_of_hand": "dex",
    "stealth": "dex",
    "survival": "wis",
    TOOLS: "dex",
}
SAVES = {f"{ability}_save": ability for ability in ("str", "dex", "con", "int", "wis", "cha")}
LUCK_POINTS_2014 = 3


class Build(NamedTuple):
    """What a character has chosen. All names are as `name_key` spells them."""

    levels: Mapping[str, int]
    """By class."""
    features: Collection[str]
    """His spells, feats and features, and his species. `lucky` is the feat, and never the halfling's trait."""
    is_2024: bool
    luck_points: int | None = None
    """If the file states them, since a feat may be of the other edition."""


def proficiency_bonus(level: int) -> int:
    return (level + 7) // 4


def add_proficiency(export: ExportedCharacter, skill: str, bonus: int, multiple: float, round_up: bool = False) -> None:
    """`multiple` is 0, a half, 1, or 2 for expertise."""
    export.bonuses[skill] += (bonus + 1) // 2 if round_up and multiple < 1 else int(bonus * multiple)
    if multiple >= 1 and skill not in SAVES:
        export.lists["proficient"].add(skill)


def add_features(export: ExportedCharacter, build: Build, inspired: bool) -> None:
    """He is rested, and has all the uses of each."""
    features = build.features
    export.cells["inspiration"] = int(inspired)
    export.cells["halfling_luck"] = "halfling" in features
    export.cells |= {trait: trait in features for trait in ("guidance", "reliable_talent", "silver_tongue")}
    by_charisma = f"{UNKNOWN}it follows his Charisma" if export.doubts["cha"] else max(1, export.abilities["cha"])
    if bard := build.levels.get("bard"):
        export.cells |= {"bardic_inspiration": by_charisma, "bardic_die": 6 + 2 * min(bard // 5, 3)}
    fighter = build.levels.get("fighter", 0)
    uses = {
        "lucky": build.luck_points or (proficiency_bonus(export.level) if build.is_2024 else LUCK_POINTS_2014),
        "tactical_mind": 2 + (fighter >= 4) + (fighter >= 10),  # those of Second Wind
        "tides_of_chaos": 1,
        "dark_ones_own_luck": by_charisma if build.is_2024 else 1,
    }
    export.cells |= {feature: count for feature, count in uses.items() if feature in features}
    for key, name in OTHERS_5E.items():
        if key in features:
            export.leave_out(name)
