"""A game's action for helping another's check, as the players' habits need to know it."""

from collections.abc import Callable
from typing import NamedTuple

from markov_skill.rules.scene import Scene

HELP_GAP = 2


class Help(NamedTuple):
    """`setting` is the switch that turns it off, if there is one."""

    name: str
    setting: str | None
    is_allowed: bool
    could_aid: Callable[[Scene, int, str], bool]
    """Whether this character may ever help with this skill. It reads no variable."""
    is_open: Callable[[Scene, int], bool]
    is_wise: Callable[[Scene, int], bool]
    """The game's own condition on the habit, such as that there is time."""
    gap: int = HELP_GAP
    """A character typically helps only one whose edge is so much higher than his own."""
