"""Parameters. Each is declared once; the command line, the web form, validation and the manual all read that."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cache
from typing import Any, Generic, Self, TypeVar, overload

from markov_skill.errors import InputError, suggest

T = TypeVar("T")


class Configured:
    """Something with parameters. `consulted` names those read so far: play cannot depend on any other."""

    def __init__(self, settings: Mapping[str, object], consulted: set[str]) -> None:
        self.settings, self.consulted = settings, consulted

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter[Any]]:
        """By name, a subclass's own before those that it inherits."""
        names = dict.fromkeys(name for base in cls.__mro__ for name in vars(base))
        return {name: found for name in names if isinstance(found := getattr(cls, name, None), Parameter)}


class Parameter(Generic[T]):
    """A dial. A default that is a function is looked up from the other parameters."""

    name = ""

    def __init__(self, default: T | Callable[[Any], T], meaning: str) -> None:
        self.default, self.meaning = default, meaning

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Configured, owner: type) -> T: ...
    def __get__(self, instance: Configured | None, owner: type) -> object:
        if instance is None:
            return self
        instance.consulted.add(self.name)
        value = instance.settings.get(self.name, self.default)
        instance.__dict__[self.name] = value = value(instance) if callable(value) else value
        return value

    def defaulting(self, default: T | Callable[[Any], T]) -> Self:
        """The same parameter with another default, for a scenario that extends a system."""
        twin = copy(self)
        twin.default = default
        return twin

    @property
    def accepts(self) -> str:
        """The type and range, in words."""
        raise NotImplementedError

    def read(self, given: object) -> T:
        """The value that `given`, typed or from Python, stands for."""
        raise NotImplementedError

    def expand(self, given: object) -> dict[str, object]:
        """The settings that `given` stands for. A notation such as DC 15/5 sets more than one."""
        return {self.name: given}

    def refusal(self, given: object, advice: str = "") -> InputError:
        return InputError(f"{self.name} must be {self.accepts}, not {str(given)[:60]!r}. {advice}".strip())


def plain(given: object) -> str:
    """Typed text without its padding, its letter case or a typographer's minus."""
    return str(given).strip().lower().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")


class Bounded(Parameter[T]):
    """A parameter whose values are the whole numbers from `low` to `high`."""

    def __init__(self, default: T | Callable[[Any], T], low: int, high: int, meaning: str) -> None:
        super().__init__(default, meaning)
        self.low, self.high = low, high

    @property
    def accepts(self) -> str:
        return f"a whole number from {self.low} to {self.high}"

    def whole(self, given: object) -> int:
        if type(given) is int and self.low <= given <= self.high:
            return given
        text = plain(given)
        if not re.fullmatch(r"[+-]?[0-9]+", text):
            raise self.refusal(given)
        if len(text) > 18 or not self.low <= int(text) <= self.high:
            raise self.refusal(given, "That is past its limit: choose a value in that range.")
        return int(text)


class Whole(Bounded[int]):
    def read(self, given: object) -> int:
        return self.whole(given)


class WholeOrNone(Bounded[int | None]):
    @property
    def accepts(self) -> str:
        return f"{super().accepts}, or none"

    def read(self, given: object) -> int | None:
        return None if plain(given) == "none" else self.whole(given)


class Switch(Parameter[bool]):
    @property
    def accepts(self) -> str:
        return "true or false"

    def read(self, given: object) -> bool:
        if plain(given) not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise self.refusal(given)
        return plain(given) in ("true", "yes", "on", "1")


class OneOf(Parameter[str]):
    def __init__(self, default: str | Callable[[Any], str], options: Sequence[str], meaning: str) -> None:
        super().__init__(default, meaning)
        self.options = tuple(options)

    @property
    def accepts(self) -> str:
        return "one of " + ", ".join(self.options)

    def read(self, given: object) -> str:
        for option in self.options:
            if plain(given).replace("_", "-") == option.replace("_", "-"):
                return option
        advice = suggest(plain(given), self.options)
        raise self.refusal(given, advice if advice.endswith("?") else "")


class Chance(Parameter[Fraction]):
    @property
    def accepts(self) -> str:
        return "a chance such as 1/10, 0.1 or 10%"

    def read(self, given: object) -> Fraction:
        text = plain(given).replace(" ", "")
        if not re.fullmatch(r"([0-9]{1,30}(/0*[1-9][0-9]{0,30})?|[0-9]{0,3}\.[0-9]{1,30})%?", text):
            raise self.refusal(given)
        chance = Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
        if chance > 1:
            raise self.refusal(given, "" if text.endswith("%") else f"For a percentage, write {text}%.")
        return chance


class Names(Parameter[tuple[str, ...]]):
    @property
    def accepts(self) -> str:
        return "names with commas between them"

    def read(self, given: object) -> tuple[str, ...]:
        names = given if isinstance(given, list | tuple) else str(given).split(",")
        return tuple(dict.fromkeys(name for name in map(plain, names) if name))
