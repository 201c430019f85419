"""Python keywords that share their name with one of a challenge's own parameters, as `progress` does in `clocks`."""

from collections.abc import Callable, Container, Mapping
from os import PathLike
from typing import Any

from markov_skill.errors import InputError
from markov_skill.rules.variant import PLAYS


def _is_side(value: object) -> bool:
    """A table's side names a parameter, where a parameter's values are numbers or a list."""
    return isinstance(value, Mapping) or (isinstance(value, str) and value.strip()[:1].isalpha())


IS_OWN_VALUE: dict[str, Callable[[object], bool]] = {
    "across": _is_side,
    "at": lambda value: isinstance(value, Mapping) or (isinstance(value, str) and not value.strip().isdigit()),
    "columns": _is_side,
    "exact": lambda value: isinstance(value, bool),
    "executor": lambda value: hasattr(value, "submit"),
    "limits": lambda value: isinstance(value, Mapping),
    "over": lambda value: _is_side(value) or (isinstance(value, list | tuple) and all(map(_is_side, value))),
    "party": lambda value: not isinstance(value, int),
    "play": lambda value: str(value).strip().lower() in PLAYS,
    "progress": callable,
    "rows": _is_side,
    "rules": lambda value: isinstance(value, str | PathLike | type | list | tuple),
    "show": lambda value: not isinstance(value, list | tuple | range) and ".." not in str(value),
    "vary": _is_side,
}


def play_among(sides: dict[str, object]) -> str | None:
    """Takes out a `play` that names one kind of play. One that lists several stays, as a side."""
    if sides.get("play") is None or IS_OWN_VALUE["play"](sides["play"]):
        return None if (play := sides.pop("play", None)) is None else str(play)
    return None


def meant_for(names: Container[str], /, **keywords: object) -> dict[str, object]:
    """The keywords that are among the challenge's own `names`, and hold a value that the keyword itself cannot take."""
    if keywords.get("exact") is True and "exact" in names:
        raise InputError(
            "exact=True could mean exact answers, or this challenge's own parameter. "
            "Use solve(exact=True) for the one, or with_settings(exact=True) for the other."
        )
    return {
        name: value
        for name, value in keywords.items()
        if name in names and value is not None and not IS_OWN_VALUE[name](value)
    }


def split_keywords(names: Container[str], /, **keywords: object) -> tuple[dict[str, Any], dict[str, object]]:
    """The question's own keywords, and those `meant_for` the challenge. The question gets defaults for the latter."""
    taken = meant_for(names, **keywords)
    return keywords | dict.fromkeys(taken), taken
