"""A challenge ready to play: a system, its house rules, their settings and a party."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from markov_skill.errors import InputError, suggest
from markov_skill.rules.flow import Ending
from markov_skill.rules.house import HouseRule
from markov_skill.rules.parameters import Parameter, Settings
from markov_skill.rules.party import Party
from markov_skill.rules.system import System
from markov_skill.rules.text import name_key
from markov_skill.rules.variables import Slot

Play = Literal["typical", "optimal"]


class Outline(NamedTuple):
    """What a setup declares, without the rules that a system carries."""

    slots: Sequence[Slot]
    endings: tuple[Ending, ...]
    tallies: tuple[str, ...]
    dc_shift: int


@dataclass(frozen=True)
class Setup:
    """`settings` holds values that have been read already: add more with `with_settings`."""

    system: type[System]
    rules: tuple[type[HouseRule], ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict, hash=False)
    party: Party | None = None
    implied: frozenset[str] = frozenset()
    """The settings that nobody gave, but that follow from a file."""
    usual_play: Play = field(default="typical", compare=False)
    """The kind of play that its file asks for. It holds where a question names none."""

    def parameters(self) -> dict[str, Parameter[Any]]:
        parameters = self.system.parameters()
        for rule in self.rules:
            parameters = parameters | rule.parameters()
        return parameters

    def parameter(self, name: str) -> Parameter[Any]:
        """By its name as typed."""
        parameters = self.parameters()
        if name not in parameters and (name := name_key(name)) not in parameters:
            raise InputError(f"{self.system.name} has no parameter {name[:60]!r}. {suggest(name, parameters)}")
        return parameters[name]

    def with_settings(self, given: Mapping[str, object]) -> Setup:
        settings = {}
        for name, value in given.items():
            if name_key(name) in self.system.retired_parameters and name_key(name) not in self.parameters():
                continue
            for meant, part in self.parameter(name).expand(value).items():
                settings[meant] = self.parameter(meant).read(part)
        return replace(self, settings={**self.settings, **settings}, implied=self.implied.difference(settings))

    def build(self) -> System:
        """A fresh system, which notes each parameter that it consults."""
        names = self.parameters()
        settings = Settings(self.settings, names)
        system = self.system(settings, self.party, self.rules)
        if system.settings is not settings:  # its own __init__ has put others in their place
            system.consulted.update(names)
        return system

    def checked(self) -> System:
        """A fresh system whose settings, party and house rules are known to fit together."""
        system = self.build()
        if system.party_bonus and (reason := system.declared("lacks")().get("modifiers")):
            raise InputError(
                f"party_bonus cannot apply to {system.name}: {reason}. Change the party's numbers instead."
            )
        system.validate()
        for rule in system.rules:
            rule.validate()
        return system

    def outline(self) -> Outline:
        """Checks the setup, as `checked` does. It is kept, since each of a table's cells is asked several times."""
        return self._outline

    @cached_property
    def _outline(self) -> Outline:
        system = self.checked()
        return Outline(system.slots(), system.endings(), system.all_tallies(), system.dc_shift)

    def values(self) -> dict[str, object]:
        """Every parameter's value, given, default or looked up."""
        system = self.build()
        return {name: owner.value_of(name) for owner in (system, *system.rules) for name in owner.parameters()}


@dataclass(frozen=True)
class Situation:
    """A moment of play: variables by name and key (None for a single one), and who is next (None between rounds)."""

    values: Mapping[tuple[str, Hashable], int] = field(default_factory=dict)
    turn: int | None = None
