"""What stands in the party's way."""

from collections.abc import Mapping
from typing import NamedTuple

from markov_skill.rules.consequence import Table
from markov_skill.rules.text import title_case


class Obstacle(NamedTuple):
    """`dcs` holds each skill's, before `dc_shift`. At a `group` obstacle all roll, and half of them must pass."""

    name: str
    needs: int
    dcs: Mapping[str, int]
    group: bool = False
    text: str = ""
    """To be read aloud."""
    on_miss: Table = ()
    on_pass: Table = ()
    on_clear: Table = ()

    def dc_for(self, skill: str | None) -> int:
        """An action may roll a skill that is not listed, and then starts from the lowest DC."""
        return self.dcs.get(skill or "", min(self.dcs.values()))

    def dc_name(self, skill: str) -> str:
        return f"{self.name}: {title_case(skill)}"


def shift_name(number: int) -> str:
    """The parameter, in a file's scene, that moves the DCs of one obstacle. They count from 1."""
    return f"dc_shift_{number}"
