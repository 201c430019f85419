"""Parameters. Each is declared once; the command line, the web form, validation and the manual all read that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from markov_skill.errors import InputError, suggest
from markov_skill.rules.text import name_key, plain, read_number, read_whole

T = TypeVar("T")


class Settings(Mapping[str, object]):
    """The values that were given, read-only. Each name that is asked for, given or not, is added to `consulted`.

    Tables share work between settings that agree on all that was consulted, so no read may go unnoted. To list or to
    count the settings consults every one of `names`, the parameters that could have been given.
    """

    def __init__(self, given: Mapping[str, object], names: Iterable[str] = ()) -> None:
        self.__given, self.__names = given, (*names, *given)
        self.consulted: set[str] = set()

    def __getitem__(self, name: str) -> object:
        self.consulted.add(name)
        return self.__given[name]

    def __iter__(self) -> Iterator[str]:
        self.consulted.update(self.__names)
        return iter(self.__given)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _twin(self) -> Settings:
        return Settings(self.__given, self.__names)


class Configured:
    """Something with parameters."""

    retired_parameters: ClassVar[tuple[str, ...]] = ()
    """Those that it no longer has, but that stored files and links may set. They are passed over."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def consulted(self) -> set[str]:
        """The parameters that have been read so far, in any way. Play cannot depend on any other."""
        return self.settings.consulted

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter[Any]]:
        """By name, a subclass's own before those that it inherits."""
        names = dict.fromkeys(name for base in cls.__mro__ for name in vars(base))
        return {found.name: found for name in names if isinstance(found := getattr(cls, name, None), Parameter)}

    def value_of(self, name: str) -> Any:
        """A parameter's value, given, default or looked up."""
        return getattr(self, self.parameters()[name].attribute)

    def declared(self, name: str) -> Any:
        """An attribute such as `needs`, passing over a subclass's parameter of the same name."""
        if not isinstance(getattr(type(self), name), Parameter):
            return getattr(self, name)
        owner = [base for base in type(self).__mro__ if isinstance(vars(base).get(name), Parameter)][-1]
        return getattr(super(owner, self), name)


class Parameter(Generic[T]):
    """A dial. A default that is a function is looked up from the other parameters."""

    name = attribute = ""
    """As it is set, and as its class holds it. They differ for a file's, which may have any name."""

    def __init__(self, default: T | Callable[[Any], T], meaning: str) -> None:
        self.default, self.meaning = default, meaning

    def __set_name__(self, owner: type, name: str) -> None:
        if self.name == self.attribute:
            self.name = self.attribute = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Configured, owner: type) -> T: ...
    def __get__(self, instance: Configured | None, owner: type) -> object:
        if instance is None:
            return self
        known = vars(instance)
        if self.attribute not in known:
            value = instance.settings.get(self.name, self.default)
            known[self.attribute] = value(instance) if callable(value) else value
        return known[self.attribute]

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
        if (number := read_whole(given)) is None and not plain(given).isdecimal():
            raise self.refusal(given)
        if number is None or not self.low <= number <= self.high:
            raise self.refusal(given, "That is past its limit: choose a value in that range.")
        return number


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
        if plain(given) in self.options:
            return plain(given)
        for option in self.options:
            if name_key(str(given)) == name_key(option):
                return option
        advice = suggest(plain(given), self.options)
        raise self.refusal(given, advice if advice.endswith("?") else "")


class Chance(Parameter[Fraction]):
    @property
    def accepts(self) -> str:
        return "a chance such as 1/10, 0.1 or 10%"

    def read(self, given: object) -> Fraction:
        chance, text = read_number(given, percent=True), plain(given)
        if chance is None or chance < 0:
            raise self.refusal(given)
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
