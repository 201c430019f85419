"""Chances, ranges and settings as people type them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from fractions import Fraction
from itertools import islice

from markov_skill.errors import InputError, LimitError, suggest
from markov_skill.limits import Limits
from markov_skill.number import Number
from markov_skill.parsing.counts import read_count
from markov_skill.rules import Chance
from markov_skill.rules.text import plain, read_number

MOST_VALUES = 100_000
WHOLE = r"[+-]?[0-9]{1,18}"
RANGE = re.compile(rf"({WHOLE}) ?(?:\.\.\.?|\N{{HORIZONTAL ELLIPSIS}}|to|-) ?({WHOLE})(?: ?(?:by|step|:) ?({WHOLE}))?")


def read_assignment(text: str) -> tuple[str, str]:
    """A name and the text of its value.

    >>> read_assignment("Max-Complications = 3")
    ('max_complications', '3')
    """
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise InputError(f"{text[:60]!r} is not NAME=VALUE. Write it as in dc=15, without spaces.")
    return read_name(name), value.strip()


def read_assignments(texts: Iterable[str]) -> dict[str, str]:
    """Each text may hold several, with commas between them.

    >>> read_assignments(["dc=15, skills=arcana,nature", "aid=true"])
    {'dc': '15', 'skills': 'arcana,nature', 'aid': 'true'}
    """
    named: dict[str, str] = {}
    for name, value in (read_assignment(piece) for text in texts for piece in re.split(r",(?= *[\w-]+ *=)", text)):
        if named.setdefault(name, value) != value:
            raise InputError(f"{name[:60]} is given twice, as {named[name][:60]!r} and {value[:60]!r}. Keep one.")
    return named


def read_name(text: str) -> str:
    return plain(text).replace("-", "_").replace(" ", "_")


def read_chance(given: object) -> Fraction:
    """A chance, exactly as it is written. A bare 75 is refused, not taken for 75%.

    >>> read_chance("75%") == read_chance(0.75) == read_chance("3/4")
    True
    """
    if isinstance(given, Number) and given.exact is not None:
        given = given.exact
    if isinstance(given, Fraction) and 0 <= given <= 1:
        return given
    chance = Chance(Fraction(0), "")
    chance.name = "The target"
    return chance.read(_without_exponent(given))


def read_amount(given: object, name: str = "The target") -> Fraction:
    """A length or a cost, such as 3, 2.5 or 5/2."""
    if (amount := read_number(given)) is None:
        raise InputError(f"{name} must be a number such as 3 or 2.5, not {plain(given)[:60]!r}.")
    return amount


def _without_exponent(given: object) -> object:
    from decimal import Decimal

    return format(Decimal(str(given)), "f") if isinstance(given, float) else given


def read_values(given: object) -> list[object]:
    """The values of a list, of ranges, or of both. A range includes both its ends, and may run downwards.

    >>> read_values("10..12, 15, 30..20 by 5")
    [10, 11, 12, '15', 30, 25, 20]
    """
    if isinstance(given, str):
        pieces = [" ".join(plain(piece).split()) for piece in given.split(",")]
        given = (value for piece in pieces if piece for value in _spelled_out(piece))
    values = list(islice(given, MOST_VALUES + 1)) if isinstance(given, Iterable) else [given]
    if not values:
        raise InputError("No values are given. Write a range such as 10..30, or a list such as 10,15,20.")
    if len(values) > MOST_VALUES:
        raise LimitError(f"A range is past the limit of {MOST_VALUES:,} values. Narrow it, or step it: 10..30 by 5.")
    return values


def _spelled_out(piece: str) -> Iterable[object]:
    if not (match := RANGE.fullmatch(piece)):
        if ".." in piece:
            raise InputError(f"{piece[:60]!r} is not a range of whole numbers. Write it as in 10..30 or 10..30 by 5.")
        return [piece]
    first, last, step = int(match[1]), int(match[2]), abs(int(match[3] or 1))
    if not step:
        raise InputError(f"The range {piece!r} never moves. Give it a step of 1 or more.")
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)


def read_mapping(given: object, name: str, example: str) -> Mapping[str, object]:
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must map names to values, as in {example}, not be {str(given)[:60]!r}.")
    return {str(key): value for key, value in given.items()}


def read_limits(given: Mapping[str, object]) -> Limits:
    """The limits with some changed.

    >>> read_limits({"states": "20,000,000"}).states, read_limits({"digits": "1e6"}).digits
    (20000000, 1000000)
    """
    known, given = [field.name for field in fields(Limits)], read_mapping(given, "limits", '{"states": 20_000_000}')
    named = {read_name(name): value for name, value in given.items()}
    for name in named:
        if name not in known:
            raise InputError(f"There is no limit {name[:60]!r} to set. {suggest(name, known)}")
    return Limits(**{name: read_count(value, f"The limit on {name}", 10**18) for name, value in named.items()})


def read_axis(given: object) -> tuple[str, list[object] | None]:
    """A parameter and its values, if any are given: "dc", "dc=10..30", or `{"dc": range(10, 31)}`.

    >>> read_axis("Size = minor, major"), read_axis("dc")
    (('size', ['minor', 'major']), ('dc', None))
    """
    name, values = split_axis(given)
    return name, None if values is None else read_values(values)


def split_axis(given: object) -> tuple[str, object]:
    """The name, and its values as they were given, or None."""
    if isinstance(given, str):
        return read_assignment(given) if "=" in given else (read_name(given), None)
    if isinstance(given, Mapping) and len(given) == 1:
        ((name, values),) = given.items()
        return read_name(name), values
    raise InputError(f"{str(given)[:60]!r} does not name one parameter. Write it as in 'dc=10..30'.")


def one_by_one(given: object) -> list[object]:
    """Several things with names, given as one text, a mapping, or a list of either. Texts stay as they are.

    >>> one_by_one(["dc=10..12", {"successes": [4, 6], "failures": 3}])
    ['dc=10..12', {'successes': [4, 6]}, {'failures': 3}]
    """
    if isinstance(given, Mapping):
        return [{name: value} for name, value in given.items()]
    if isinstance(given, list | tuple):
        return [each for item in given for each in one_by_one(item)]
    return [] if given is None else [given]
