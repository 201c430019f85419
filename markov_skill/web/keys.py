"""The file's tables as fields of the form, made from the format's own declarations.

A table shows the keys that it has, and offers those that its declaration would accept beside them.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markov_skill import language
from markov_skill.errors import MarkovSkillError
from markov_skill.language import shapes
from markov_skill.language.consequence_keys import WholeBetween
from markov_skill.language.source import Place
from markov_skill.output.context import value_text
from markov_skill.rules.spending import CLEAR, MEANINGS, SUCCESS
from markov_skill.rules.text import capitalised, name_key, words
from markov_skill.web.draft import KeyPath, listed

FormField = dict[str, object]
LABELS = {
    "text": "In your words",
    "on_miss": "On a miss",
    "on_pass": "On a pass",
    "on_clear": "When it is cleared",
    "group": "Group check",
    "half": "Half damage on a save",
    "lose_turn": "Lose a turn",
    "raise_dcs": "Raise later DCs",
    "move_on": "Move on anyway",
    "min_successes": "Successes, at least",
    "max_failures": "Failures, at most",
    "max_rounds": "Rounds, at most",
    "at": "Where",
    "if": "Only if",
    "each": "Each must pass",
    "hidden": "Hidden skills",
    "for": "Whose rolls",
    "kept_on_miss": "Kept if it does not help",
    "ask": "The question in play",
}
"""For the keys whose own words would not do."""
FIRST_VALUES: dict[str, object] = {
    "on_miss": {"damage": "1d6"},
    "on_pass": {"raise_dcs": -1},
    "on_clear": {"raise_dcs": -1},
    "damage": "1d6",
    "costs": {"hours": 1},
    "chance": "50%",
    "raise_dcs": 2,
    "counts_as": 2,
    "progress": -1,
    "uses": 2,
    "max_rounds": 3,
    "min_successes": 2,
    "failures": 2,
    "successes": 2,
}
"""What a key holds as it is added, where that is not the plainest value of its kind."""
NOT_OFFERED = ("ask", "discovery")
COMES_WITH = {"hidden": "discovery", "weakness": "discovery"}
NEEDS = {"for": "who"}
CLASHES = ({"group", "each"}, {"group", "hidden"}, {"group", "weakness"}, {"each", "hidden"}, {"each", "weakness"})


@dataclass(frozen=True)
class Describer:
    """`names` holds the words that a key may take, such as the party's names, by the table's noun and the key.

    A key whose list of names is empty is not offered.
    """

    names: Mapping[tuple[str, str], Sequence[str]]

    def table(self, shape: shapes.TableShape, value: object, path: KeyPath, apart: Collection[str] = ()) -> FormField:
        """Without the keys that the form shows `apart`."""
        entry = value if isinstance(value, dict) else {}
        keys = [key for key in shape.keys if key not in apart]
        offers = [offer for key in keys if key not in entry and (offer := self._offer(shape, entry, key, path))]
        fields = [self.field(shape, key, entry[key], [*path, key]) for key in keys if key in entry]
        name = entry.get("name")
        return {"path": path, "name": None if name is None else str(name), "fields": fields, "offers": offers}

    def _offer(
        self, shape: shapes.TableShape, entry: Mapping[str, object], key: str, path: KeyPath
    ) -> FormField | None:
        """The `changes` that add the key, if it would do anything beside those that are there."""
        has = {name for name, value in entry.items() if value is not False} | {key}
        if key in NOT_OFFERED or NEEDS.get(key, key) not in has or any(pair <= has for pair in CLASHES):
            return None
        gives = name_key(str(entry.get("gives")), " ")
        if (key == "for" and gives in (SUCCESS, CLEAR)) or (key == "kept_on_miss" and gives in MEANINGS):
            return None
        added = {name: self._first_value(shape, name) for name in (COMES_WITH.get(key, key), key) if name not in entry}
        if None in added.values() or (_accepts(shape, entry) and not _accepts(shape, {**entry, **added})):
            return None
        return _titled(shape, key) | {"changes": [{"put": [*path, name], "value": added[name]} for name in added]}

    def field(self, table: shapes.TableShape, key: str, value: Any, path: KeyPath) -> FormField:
        shape, names = table.keys[key][0], self.names.get((table.noun, key), ())
        field = _titled(table, key) | {"path": path, "needed": key in table.needs}
        match shape:
            case shapes.Many(item=shapes.TableShape() as item):
                paths = [[*path, place] for place in range(len(value))] if isinstance(value, list) else [path]
                rows = [self.table(item, row, at, ["name"]) for row, at in zip(listed(value), paths, strict=True)]
                return field | {"kind": "tables", "rows": rows, "new": FIRST_VALUES.get(key, {})}
            case shapes.Many():
                options = getattr(shape.item, "options", names)
                return field | {"kind": "names", "value": list(map(str, listed(value))), "options": options}
            case shapes.Named():
                entries = value.items() if isinstance(value, dict) else ()
                rows = [{"name": name, **_single(shape.item, each)} for name, each in entries]
                return field | {"kind": "named", "rows": rows, "options": names, "new": _first_amount(key)}
        if key == "gives":  # its choices stand beside it, so say what the chosen one does
            field["meaning"] = MEANINGS.get(name_key(str(value), " "), "this much is added to a roll that missed")
        return field | _single(shape, value) | ({"suggestions": names} if names else {})

    def _first_value(self, table: shapes.TableShape, key: str) -> object:
        """None for a key that is not offered, such as one that takes a formula."""
        shape, names = table.keys[key][0], self.names.get((table.noun, key))
        if names is not None and not names:
            return None
        if key in FIRST_VALUES:
            return FIRST_VALUES[key]
        match shape:
            case shapes.Many():
                return names and [names[0]]
            case shapes.Named():
                return names and {names[0]: _first_amount(key)}
            case shapes.Word():
                return shape.options[min(1, len(shape.options) - 1)]
        if type(shape) is shapes.FormulaShape:
            return None
        return True if shape.types == ["boolean"] else 1 if "integer" in shape.types else ""


def _first_amount(key: str) -> object:
    return {"save": 13, "discovery": 15, "weakness": 2, "least_rank": "trained"}.get(key, 1)


def _titled(table: shapes.TableShape, key: str) -> FormField:
    meaning = re.sub(r"\btrue\b", "yes", re.sub(r"\bfalse\b", "no", table.keys[key][1]))  # as the form's choices read
    return {"key": key, "label": LABELS.get(key, capitalised(words(key))), "meaning": meaning}


def _single(shape: shapes.Shape, value: object) -> FormField:
    text = value if isinstance(value, str) else value_text(value)
    if isinstance(shape, shapes.Word):
        return {"kind": "choice", "value": name_key(text, " "), "options": shape.options}
    if shape.types == ["boolean"]:
        return {"kind": "choice", "value": text, "options": ["true", "false"]}
    if isinstance(shape, WholeBetween):
        return {"kind": "whole", "value": text, "low": shape.low, "high": shape.high}
    if type(shape) is shapes.Amount or shape.types == ["integer"]:  # its subclasses take dice or words
        return {"kind": "whole", "value": text, "low": 0, "high": 1000}
    return {"kind": "text" if shape.types == ["string"] else "amount", "value": text}


def _accepts(shape: shapes.TableShape, entry: Mapping[str, object]) -> bool:
    try:
        shape.read(entry, Place(language.Text("")))
    except MarkovSkillError:
        return False
    return True
