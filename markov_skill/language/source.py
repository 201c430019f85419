"""A challenge file's text, and places in it, so that every complaint can name its line."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from markov_skill.errors import InputError, LimitError, MarkovSkillError, RuleError

T = TypeVar("T")


class Text(NamedTuple):
    """A challenge file that is given as text. Its name is for messages only, and is never opened."""

    content: str
    name: str = "challenge.toml"
    shipped: bool = False


class Place(NamedTuple):
    """A key of a file, as the keys and list positions that lead to it."""

    text: Text
    path: tuple[str | int, ...] = ()

    def at(self, *keys: str | int) -> Place:
        return Place(self.text, self.path + keys)

    @property
    def line(self) -> int:
        """The TOML library keeps no positions, so this finds the shortest start of the file that holds the key."""
        lines = self.text.content.split("\n")

        def holds(count: int) -> bool:
            # A start that breaks off inside a list is closed; one that cannot be is read on.
            for end in range(count, min(count + 50, len(lines)) + 1):
                for closing in ("", "]", "]]", "]}", "]}]"):
                    if (data := parsed("\n".join([*lines[:end], closing]))) is not None:
                        return _has(data, self.path)
            return True

        return min(bisect_left(range(1, len(lines) + 1), True, key=holds) + 1, len(lines))

    def __str__(self) -> str:
        return f"{self.text.name}, line {self.line}"

    def error(self, cause: str | MarkovSkillError) -> MarkovSkillError:
        """The cause with this place before it. An error keeps its kind, and a place that it already has."""
        if isinstance(cause, Located):
            return cause
        error = located(self.text.name, self.line, cause)
        error.path = self.path
        return error


def placed(place: Place, run: Callable[[Any], T]) -> Callable[[Any], T]:
    """The same function, whose errors name the line."""

    def run_there(argument: Any) -> T:
        try:
            return run(argument)
        except MarkovSkillError as error:
            raise place.error(error) from None

    return run_there


class Located(MarkovSkillError):
    """An error at a line of a challenge file. It is also an `InputError`, a `RuleError` or a `LimitError`."""

    path: tuple[str | int, ...] = ()
    """The keys that lead there, if they are known."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


class FileError(Located, InputError):
    """A mistake that shows when the file is read."""


class FileRuleError(Located, RuleError):
    """A mistake that shows in play."""


class FileLimitError(Located, LimitError):
    """A part of the file that is past a limit."""


def located(file: str, line: int, cause: str | MarkovSkillError) -> Located:
    kinds: dict[type, type[Located]] = {LimitError: FileLimitError, RuleError: FileRuleError}
    return kinds.get(type(cause), FileError)(file, line, str(cause))


def parsed(content: str) -> dict[str, Any] | None:
    """None if it cannot be read."""
    import tomllib

    try:
        return tomllib.loads(content)
    except tomllib.TOMLDecodeError:
        return None


def _has(data: Any, path: tuple[str | int, ...]) -> bool:
    """A position asked of a single value finds that value, since a list of one may be written without brackets."""
    for key in path:
        if isinstance(data, list) and isinstance(key, int):
            if key >= len(data):
                return False
            data = data[key]
        elif isinstance(data, dict) and isinstance(key, str):
            if key not in data:
                return False
            data = data[key]
    return True
