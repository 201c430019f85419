"""What stands in the party's way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from markov_skill.rules.consequence import ConsequenceTable
from markov_skill.rules.text import title_case


class Secret(NamedTuple):
    """A hidden skill that can be rolled or, if it `lowers` some DCs, a weakness."""

    skills: tuple[str, ...]
    lowers: int = 0

    @property
    def text(self) -> str:
        skills = " and ".join(map(title_case, self.skills))
        return f"a weakness lowers the DC of {skills} by {self.lowers}" if self.lowers else f"{skills} can be used"


class Obstacle(NamedTuple):
    """`dcs` holds each skill's, before `dc_shift`. At a `group` obstacle all roll, and half of them must pass.

    One that has `ways` is cleared when `ways_needed` of them are. A way is an obstacle in its turn, `within` the other.
    """

    name: str
    needs: int
    dcs: Mapping[str, int]
    group: bool = False
    ways: tuple[Obstacle, ...] = ()
    ways_needed: int = 1
    first_way: int = 0
    """The place of the way that typical play takes first. The rest follow as listed."""
    within: str = ""
    text: str = ""
    """To be read aloud."""
    on_miss: ConsequenceTable = ()
    on_pass: ConsequenceTable = ()
    on_clear: ConsequenceTable = ()
    least_ranks: Mapping[str, str] = MappingProxyType({})
    """The rank of proficiency, such as "trained", that a character needs in a skill to roll it."""
    discovery: Mapping[str, int] = MappingProxyType({})
    """The DC of each skill by which its `secrets` are learned, one after another."""
    secrets: tuple[Secret, ...] = ()
    only_for: int | None = None
    """Where each character must pass an obstacle by himself, each has a way of his own, and this says whose."""

    @classmethod
    def of_ways(cls, name: str, ways: Sequence[Obstacle], needed: int, first: int = 0) -> Obstacle:
        """Its own `needs` are the fewest successes that clear it, and its `dcs` each skill's lowest."""
        needs = sum(sorted(way.needs for way in ways)[:needed])
        dcs = {skill: min(other.dcs.get(skill, dc) for other in ways) for way in ways for skill, dc in way.dcs.items()}
        return cls(name, needs, dcs, ways=tuple(ways), ways_needed=needed, first_way=first)

    @classmethod
    def for_each(cls, obstacle: Obstacle, names: Sequence[str]) -> Obstacle:
        """One that each of these characters must pass by himself."""
        own = obstacle._replace(within=obstacle.name, text="", on_clear=())
        ways = [own._replace(name=name, only_for=who) for who, name in enumerate(names)]
        return obstacle._replace(needs=obstacle.needs * len(ways), ways=tuple(ways), ways_needed=len(ways))

    @property
    def is_for_each(self) -> bool:
        return bool(self.ways) and self.ways[0].only_for is not None

    @property
    def listed_ways(self) -> tuple[Obstacle, ...]:
        """Those that its file lists. One that each must pass has none."""
        return () if self.is_for_each else self.ways

    @property
    def hidden(self) -> set[str]:
        return self.dcs.keys() - self.knowing(0).dcs.keys()

    def knowing(self, count: int) -> Obstacle:
        """As it is for a party that has learned so many of its secrets."""
        hidden = {skill for secret in self.secrets[count:] if not secret.lowers for skill in secret.skills}
        dcs = {skill: dc for skill, dc in self.dcs.items() if skill not in hidden}
        for secret in self.secrets[:count]:
            dcs |= {skill: dcs[skill] - secret.lowers for skill in secret.skills}
        return self._replace(dcs=dcs)

    @property
    def parts(self) -> tuple[Obstacle, ...]:
        """What is rolled against: its ways, or else itself."""
        return self.ways or (self,)

    @property
    def title(self) -> str:
        """A character's own way goes by its obstacle's name."""
        if self.only_for is not None:
            return self.within
        return f"{self.within}, {self.name}" if self.within else self.name

    def shifted(self, shift: int) -> Obstacle:
        dcs = {skill: dc + shift for skill, dc in self.dcs.items()}
        return self._replace(dcs=dcs, ways=tuple(way.shifted(shift) for way in self.ways))

    def dc_for(self, skill: str | None) -> int:
        """An action may roll a skill that is not listed, and then starts from the lowest DC."""
        return self.dcs.get(skill or "", min(self.dcs.values()))

    def dc_name(self, skill: str) -> str:
        return f"{self.title}: {title_case(skill)}"


def shift_name(number: int) -> str:
    """The parameter, in a file's scene, that moves the DCs of one obstacle. They count from 1."""
    return f"dc_shift_{number}"
