"""One rung of the ladder by which a challenge's endings are graded."""

from typing import NamedTuple

from markov_skill.rules.flow import OUTCOME


class Outcome(NamedTuple):
    """`conditions` say in words what must all hold for it. `text` is the game master's own."""

    name: str
    text: str
    conditions: tuple[str, ...]

    @property
    def figure(self) -> str:
        """The name under which its chance is asked for, beside those of endings and totals."""
        return OUTCOME + self.name
