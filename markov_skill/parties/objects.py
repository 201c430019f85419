"""Characters from Python's own data: dicts and data frames."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, runtime_checkable

from markov_skill.errors import InputError
from markov_skill.parties.headings import COUNT_MARK, LIST_MARK, NAME, NOT_COUNTED, SKILLS, key_of, tidy
from markov_skill.parties.records import Record, characters_of
from markov_skill.parties.sheet import records_in, sheet_of
from markov_skill.rules.party import Character, read_modifier

PLACE = "The party"
GROUPS = {"skills": "", "abilities": " mod", "counts": f" {COUNT_MARK}", "lists": f" {LIST_MARK}"}
"""The dicts that a character's dict may hold, and what each adds to the headings in it."""


@runtime_checkable
class Frame(Protocol):
    """A pandas DataFrame or Series, known by what it can do, so that pandas need not be imported."""

    @property
    def iloc(self) -> Any: ...

    def to_dict(self, *args: Any) -> Any: ...


def characters_in_frame(frame: Frame) -> list[Character]:
    """A data frame is read as a sheet is. Its index counts as a column if it holds words."""
    if not hasattr(frame, "columns"):
        return characters_in_mapping(frame.to_dict())
    parts = frame.to_dict("split")
    rows = [parts["columns"], *parts["data"]]
    if any(isinstance(label, str) for label in parts["index"]):
        rows = [[label, *row] for label, row in zip(["", *parts["index"]], rows, strict=True)]
    return _from_rows(rows)


def characters_in_mapping(given: Mapping[Any, Any]) -> list[Character]:
    """One character's cells, a list for each column, or each character's name with his modifier or his cells."""
    if given and all(isinstance(value, list | tuple) for value in given.values()):
        if len({len(column) for column in given.values()}) > 1:
            raise InputError(f"{PLACE} has columns of different lengths. Give each a value for every character.")
        return _from_rows([given, *zip(*given.values(), strict=True)])
    keys = {key_of(str(key)): key for key in given}
    name = next((given[keys[key]] for key in NAME if key in keys and isinstance(given[keys[key]], str)), None)
    if name is not None or not keys.keys().isdisjoint({*SKILLS, "modifier", "skills"}):
        if name is None and all(isinstance(value, Mapping) for value in given.values()) and "skills" not in keys:
            raise InputError(f"{PLACE} is keyed by skills. Key it by names, as in {{'Ann': {{'arcana': 9}}}}.")
        return [_character(name or "", given)]
    return [_character(name if isinstance(name, str) else "", value) for name, value in given.items()]


def _from_rows(rows: list[Any]) -> list[Character]:
    return characters_of(PLACE, records_in(PLACE, sheet_of(PLACE, (map(_text, row) for row in rows))))


def _character(name: str, given: object) -> Character:
    if isinstance(given, Mapping):
        (character,) = characters_of(PLACE, [Record(tidy(name), list(cells_in(given)))])
        return character
    if (flat := read_modifier(str(given), name)) is None:
        raise InputError(f"{PLACE} has {str(given)[:40]!r} for {name!r}. Give a whole number, or a dict of skills.")
    return Character(tidy(name), flat)


def cells_in(given: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    """One character's dict as cells with their headings."""
    for heading, value in given.items():
        key = key_of(str(heading))
        if key in GROUPS and isinstance(value, Mapping):
            yield from ((f"{name}{GROUPS[key]}", _text(item)) for name, item in value.items())
        elif key == "traits":
            yield from ((trait, "yes") for trait in _text(value).split(","))
        elif key == NOT_COUNTED and isinstance(value, list | tuple):
            yield key, tidy("; ".join(map(str, value)))
        elif key == "modifier" and value is None:
            continue
        elif key == "modifier":
            yield "other_skills", _text(value)
        elif key not in NAME:
            yield str(heading), _text(value)


def _text(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tidy(", ".join(map(str, value)))
    return "" if str(value) in ("None", "nan", "<NA>") else tidy(str(value))
