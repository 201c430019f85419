"""Every ending and total of play from one state."""

from dataclasses import dataclass

from markov_skill.number import Number
from markov_skill.rules import Ending


@dataclass(frozen=True)
class Solution:
    """`endings` holds those that can happen, `NEVER` among them. A total that is infinite is None."""

    endings: dict[Ending, Number]
    totals: dict[str, Number | None]
    states: int
    notices: tuple[str, ...] = ()
    """What the user should know, such as a house rule that never fired."""

    def chance(self, name: str) -> Number:
        """Of the ending of that name, whatever its details."""
        return sum((chance for ending, chance in self.endings.items() if ending.name == name), Number.of(0))

    def figure(self, name: str) -> Number | None:
        """The total of that name, or else the chance of that ending."""
        return self.totals[name] if name in self.totals else self.chance(name)
