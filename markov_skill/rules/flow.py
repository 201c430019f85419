"""Where a step leads: to an ending, or to another step."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple


class Ending(NamedTuple):
    """A way for the challenge to end. Its details are final values whose distribution is reported."""

    name: str
    details: tuple[tuple[str, int], ...] = ()

    def noting(self, **details: int) -> Ending:
        """The same ending with more details, as in `LOSS.noting(squares=10)`."""
        return Ending(self.name, self.details + tuple((name, int(value)) for name, value in details.items()))


WIN = Ending("win")
LOSS = Ending("loss")
PARTIAL = Ending("partial")
NEVER = Ending("never")
"""Not for rules to return: the name under which play that goes on for ever is reported."""


class Then(NamedTuple):
    """A step to come. Its arguments are part of the state until it has run."""

    step: Callable[..., Next]
    arguments: tuple[Hashable, ...]


Next = Ending | Then


def then(step: Callable[..., Next], *arguments: Hashable) -> Then:
    """Go on with `step(scene, *arguments)`, a method of the system or of a house rule."""
    return Then(step, arguments)
