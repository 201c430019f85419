"""The modifiers in the JSON of D&D Beyond: which are in force, and where each comes from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markov_skill.parties.export import Json
from markov_skill.rules.text import name_key


class Modifier(NamedTuple):
    kind: str
    target: str
    source: str
    restriction: str
    data: Json

    @property
    def cause(self) -> str:
        return f"{self.source} ({self.restriction[:80]})" if self.restriction else self.source

    @property
    def number(self) -> int | None:
        """None if it is a die, or depends on something."""
        varies = self.restriction or any(self.data.get(key) for key in ("dice", "statId", "bonusTypes"))
        return None if varies else self.data.get("value")


def modifiers_in_force(data: Json) -> Iterator[Modifier]:
    """Not those of a level still to come, of a feature that was replaced, or of an item that is not in use."""
    race = data.get("race") or {}
    features = {
        one["definition"]["id"]: (taken, one["definition"])
        for taken in data["classes"]
        for one in taken.get("classFeatures") or ()
    }
    options = {one["definition"]["id"]: one for group in (data.get("options") or {}).values() for one in group or ()}
    named = (*(data.get("feats") or ()), *(race.get("racialTraits") or ()), *options.values())
    names = {one["definition"]["id"]: one["definition"]["name"] for one in named}
    replaced = {one.get("affectedClassFeatureId") for one in data.get("optionalClassFeatures") or ()}
    replaced |= {one.get("affectedRacialTraitId") for one in data.get("optionalOrigins") or ()}
    # A background of 2024 raises scores in place of a species of 2014, whose modifiers stay in the file.
    by_background = any(_is_of_a_background(feat["definition"]) for feat in data.get("feats") or ())
    for group, modifiers in data["modifiers"].items():
        for modifier in modifiers if modifiers and group != "item" else ():
            component = modifier.get("componentId")
            feature_id = options[component]["componentId"] if component in options else component
            source = names.get(component, f"a modifier from his {group}")
            if group == "class" and feature_id in features:
                taken, feature = features[feature_id]
                source = feature["name"]
                only_first_class = modifier.get("availableToMulticlass") is False and not taken.get("isStartingClass")
                if feature["requiredLevel"] > taken["level"] or (only_first_class and len(data["classes"]) > 1):
                    continue
            if by_background and group == "race" and modifier["subType"].endswith("-score"):
                continue
            if feature_id is None or feature_id not in replaced:
                is_switch = component in options and names[component].startswith("Activate ")  # such as a Rage
                yield _modifier(modifier, source, "while it lasts" if is_switch else "")
    yield from _item_modifiers(data)


def _is_of_a_background(feat: Json) -> bool:
    """Whether it is the feat that holds a background's increases."""
    tags = [category.get("tagName") for category in feat.get("categories") or ()]
    return "__INITIAL_ASI" in tags or re.search(r".Ability Score I", feat["name"]) is not None


def _item_modifiers(data: Json) -> Iterator[Modifier]:
    listed = data["modifiers"].get("item") or ()
    items = {item["definition"]["id"]: item["definition"] for item in data.get("inventory") or ()}
    in_use = {item["definition"]["id"] for item in data.get("inventory") or () if _is_in_use(item)}
    for key, item in items.items():
        if key in in_use:
            for modifier in item.get("grantedModifiers") or [one for one in listed if one.get("componentId") == key]:
                yield _modifier(modifier, item["name"])
    for modifier in listed:
        if modifier.get("componentId") not in items:
            yield _modifier(modifier, "a modifier from an item", "the item is not in his inventory")


def _is_in_use(item: Json) -> bool:
    kind = item["definition"]
    at_hand = item["equipped"] or not (kind.get("canEquip", True) or kind.get("isConsumable"))
    return bool(at_hand and (item.get("isAttuned") or not kind.get("canAttune")))


def _modifier(data: Json, source: str, restriction: str = "") -> Modifier:
    restriction = (data.get("restriction") or "").strip() or restriction
    return Modifier(name_key(data["type"]), name_key(data["subType"]), source, restriction, data)
