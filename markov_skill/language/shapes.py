"""The kinds of value in a challenge file. A shape checks a value and describes it in JSON Schema, so they agree."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from markov_skill.errors import InputError, LimitError, MarkovSkillError, suggest
from markov_skill.language.compiler.syntax import Node, number, parse_effects, parse_formula
from markov_skill.language.source import Place, placed
from markov_skill.rules.text import name_key

Schema = dict[str, Any]


class Entry(dict[str, Any]):
    """A table that has been checked, and where it stands."""

    def __init__(self, keys: dict[str, Any], place: Place) -> None:
        super().__init__(keys)
        self.place = place

    def refuse(self, keys: Iterable[str], cause: str) -> None:
        """Raises an error at the first of these keys that it has. In the cause, `{key}` stands for that."""
        for key in keys:
            if key in self:
                raise self.place.at(key).error(cause.format(key=key))


def entries_of(documents: Iterable[Entry], *keys: str) -> list[Entry]:
    """The tables that these files list under these keys, such as each `[[rule]]`."""
    return [entry for document in documents for key in keys for entry in document.get(key, ())]


class Written(NamedTuple):
    """A formula or a line of effects, where it stands, and its `text` as it was typed."""

    node: Node
    place: Place
    text: str = ""


class Shape:
    """A single value of one of some JSON types."""

    def __init__(self, types: str, wanted: str) -> None:
        self.types, self.wanted = types.split(), wanted

    def fits(self, value: object) -> bool:
        return _JSON_TYPES.get(type(value)) in self.types

    def read(self, value: Any, place: Place) -> Any:
        if not self.fits(value):
            key = next((key for key in reversed(place.path) if isinstance(key, str)), "The file")
            quoted = isinstance(value, str) and value.lower().lstrip("+-").replace(".", "") in _UNQUOTED
            advice = " Leave out the quotes." if quoted else ""
            raise place.error(f"{key} must be {self.wanted}, not {_described(value)}.{advice}")
        return self.convert(value, place)

    def convert(self, value: Any, place: Place) -> Any:
        return value

    def schema(self) -> Schema:
        return {"type": self.types[0] if len(self.types) == 1 else self.types}


class Word(Shape):
    def __init__(self, options: Sequence[str]) -> None:
        super().__init__("string", "a word in quotes")
        self.options = options

    def convert(self, value: str, place: Place) -> str:
        word = name_key(value, " ")
        if word not in self.options:
            ways_out = dict.fromkeys([suggest(word, self.options), suggest("", self.options)])
            raise place.error(f"{value[:60]!r} cannot stand here. {' '.join(ways_out)}")
        return word

    def schema(self) -> Schema:
        return {"enum": list(self.options)}


class FormulaShape(Shape):
    def __init__(self) -> None:
        super().__init__("string integer boolean", "a whole number, true, false, or a formula in quotes")

    def convert(self, value: str | int, place: Place) -> Written:
        node = placed(place, parse_formula)(value) if isinstance(value, str) else placed(place, number)(int(value))
        return Written(node, place, " ".join(str(value).split()))


class Amount(FormulaShape):
    """Most often a plain number, so text that is no formula is taken for a number in words."""

    def __init__(self, wanted: str = "a whole number") -> None:
        Shape.__init__(self, "string integer", wanted)

    def convert(self, value: str | int, place: Place) -> Any:
        try:
            return super().convert(value, place)
        except InputError:
            raise self.refusal(str(value), place) from None

    def refusal(self, text: str, place: Place) -> MarkovSkillError:
        key = str(place.path[-1])
        example = f"{name_key(key)} = {2 if key in ('needs', 'uses') else 15}"
        return place.error(f"{text[:60]!r} is no number. Give a whole number, as in {example}.")


class Quantity(Amount):
    def __init__(self) -> None:
        super().__init__('a whole number, or dice in quotes such as "2d6"')

    def refusal(self, text: str, place: Place) -> MarkovSkillError:
        return place.error(f"{text[:60]!r} is neither a number nor dice. Leave out any words, as in 2d6 + 1.")


class WordOrDice(Amount):
    """One of some words, or else a formula."""

    def __init__(self, options: Sequence[str]) -> None:
        super().__init__("a word or dice in quotes, or a whole number")
        self.options = options

    def convert(self, value: str | int, place: Place) -> Any:
        if isinstance(value, int) or re.search(r"[0-9(_]", value):
            return super().convert(value, place)
        if (word := name_key(value, " ")) not in self.options:
            raise self.refusal(value, place)
        return word

    def refusal(self, text: str, place: Place) -> MarkovSkillError:
        advice = f'{suggest(name_key(text, " "), self.options)} Or give dice or a number, as in "1d10".'
        return place.error(f"{text[:60]!r} cannot stand here. {advice}")


class Effects(Shape):
    """Each line of a text is a line of effects."""

    def __init__(self) -> None:
        super().__init__("string", 'effects in quotes, such as "bonus += 2"')

    def convert(self, value: str, place: Place) -> Written:
        lines = [line for line in value.split("\n") if line.strip()] or [""]
        return Written(Node("all", None, tuple(map(placed(place, parse_effects), lines))), place, value)


class Many(Shape):
    """A list. A list of one may be written without its brackets. `too_many` follows `most` in the refusal."""

    def __init__(self, item: Shape, most: int | None = None, too_many: str = "") -> None:
        super().__init__(" ".join(["array", *item.types]), f"{item.wanted}, or a list of such")
        self.item, self.most, self.too_many = item, most, too_many

    def convert(self, value: Any, place: Place) -> list[Any]:
        if not isinstance(value, list):
            return [self.item.read(value, place)]
        if self.most is not None and len(value) > self.most:
            raise place.at(self.most).error(LimitError(f"This is past the limit of {self.most} {self.too_many}"))
        return [self.item.read(item, place.at(position)) for position, item in enumerate(value)]

    def schema(self) -> Schema:
        return {"anyOf": [{"type": "array", "items": self.item.schema()}, self.item.schema()]}


class Named(Shape):
    """A table whose keys are the user's own names."""

    def __init__(self, item: Shape, example: str) -> None:
        super().__init__("object", f"a table, such as {{ {example} }}")
        self.item = item

    def convert(self, value: dict[str, Any], place: Place) -> Entry:
        return Entry({name: self.item.read(item, place.at(name)) for name, item in value.items()}, place)

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.item.schema()}


class Either(Shape):
    """Whichever of two shapes the value has."""

    def __init__(self, one: Shape, other: Shape) -> None:
        super().__init__(" ".join([*one.types, *other.types]), f"{one.wanted}, or {other.wanted}")
        self.one, self.other = one, other

    def convert(self, value: Any, place: Place) -> Any:
        return (self.one if self.one.fits(value) else self.other).convert(value, place)

    def schema(self) -> Schema:
        return {"anyOf": [self.one.schema(), self.other.schema()]}


class TableShape(Shape):
    """A table with known keys, each with its shape and meaning. A bare value stands for the key `short`."""

    def __init__(
        self, noun: str, keys: dict[str, tuple[Shape, str]], needs: Sequence[str] = (), short: str | None = None
    ) -> None:
        bare = keys[short][0] if short else None
        wanted = f"{bare.wanted}, or a table in braces" if bare else f"a table that describes {noun}"
        super().__init__(" ".join(["object", *(bare.types if bare else ())]), wanted)
        self.noun, self.keys, self.needs, self.short = noun, keys, needs, short
        self.hints: dict[str, str] = {}
        """For keys that belong elsewhere, the way out."""
        self.outer: Sequence[str] = ()
        """Keys of the file itself, which land in this table if they are written below its heading."""

    def convert(self, value: Any, place: Place) -> Entry:
        if not isinstance(value, dict):
            assert self.short
            return Entry({self.short: self.keys[self.short][0].read(value, place)}, place)
        for key in value:
            if key not in self.keys:
                advice = MISPLACED if key in self.outer else suggest(key, self.keys)
                if "set" in self.keys and not advice.endswith("?") and key not in self.outer:
                    advice = f"A parameter goes in set, as in set = {{ dc = 15 }}. {advice}"
                advice = self.hints.get(key, advice)
                raise place.at(key).error(f"{key[:60]!r} is no key of {self.noun}. {advice}")
        for key in self.needs:
            if key not in value:
                raise place.error(f"{self.noun.capitalize()} needs {key!r}: {self.keys[key][1]}. Add that line.")
        return Entry({key: self.keys[key][0].read(item, place.at(key)) for key, item in value.items()}, place)

    def schema(self) -> Schema:
        properties = {key: shape.schema() | {"description": meaning} for key, (shape, meaning) in self.keys.items()}
        table = {"type": "object", "properties": properties, "additionalProperties": False, "required": [*self.needs]}
        return {"anyOf": [table, self.keys[self.short][0].schema()]} if self.short else table


TEXT = Shape("string", "text in quotes")
WHOLE = Shape("integer", "a whole number")
TRUTH = Shape("boolean", "true or false")
AMOUNT, QUANTITY = Amount(), Quantity()
MISPLACED = "It belongs to the file itself: move it above the first heading in square brackets."
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_UNQUOTED = {"true", "false", *map(str, range(101))}


def _described(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    return f'"{value[:60]}"' if isinstance(value, str) else str(value).lower()[:60]
