"""A character whose totals are worked out from a tool's export, and the doubts that the export leaves."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

from markov_skill.parties.headings import LONGEST_CELL, NOT_COUNTED, tidy
from markov_skill.parties.records import Record
from markov_skill.rules.party import UNKNOWN

Json = Mapping[str, Any]
COPY_TOTALS = "Copy the skill totals from the character's sheet into a CSV file or a Markdown table."


@dataclass
class ExportedCharacter:
    """`ability_of` names the ability behind each skill. `bonuses` holds all that a skill adds to that ability."""

    name: str
    level: int
    ability_of: dict[str, str]
    abilities: dict[str, int] = field(default_factory=dict)
    bonuses: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    lists: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    cells: dict[str, object] = field(default_factory=dict)
    doubts: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    stated: dict[str, int] = field(default_factory=dict)
    """The totals that the player has set outright."""
    left_out: dict[str, None] = field(default_factory=dict)

    def skills_of(self, *abilities: str) -> list[str]:
        return [skill for skill, ability in self.ability_of.items() if ability in abilities]

    def doubt(self, keys: Iterable[str], cause: str) -> None:
        """Notes something that changes some skills or abilities and is not applied. They get no total."""
        for key in keys:
            self.doubts[key].append(cause)

    def leave_out(self, feature: str) -> None:
        """Notes something that bears on checks but is no part of a total, such as a bonus that holds only at times."""
        self.left_out[feature.replace(";", ",")[:60]] = None

    def record(self) -> Record:
        cells: dict[str, object] = {"level": self.level or ""}
        for ability, modifier in self.abilities.items():
            cells[f"{ability} mod"] = _total(modifier, self.doubts[ability])
        for skill, ability in self.ability_of.items():
            total = _total(self.abilities[ability] + self.bonuses[skill], self.doubts[ability] + self.doubts[skill])
            cells[skill] = self.stated.get(skill, total)
        cells |= self.cells | {key: ", ".join(sorted(skills)) for key, skills in self.lists.items()}
        cells[NOT_COUNTED] = shorten("; ".join(self.left_out), LONGEST_CELL, placeholder=" and more")
        return Record(tidy(self.name), [(heading, tidy(str(cell))) for heading, cell in cells.items()])


def _total(number: int, doubts: list[str]) -> int | str:
    return f"{UNKNOWN}it is {number:+} before {' and '.join(dict.fromkeys(doubts))}" if doubts else number
