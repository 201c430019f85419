"""Where a step leads: to an ending, or to another step."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

OUTCOME = "outcome "
"""With an outcome's name after it: the detail by which an ending is graded."""


class Ending(NamedTuple):
    """A way for the challenge to end. Its details are final values whose distribution is reported."""

    name: str
    details: tuple[tuple[str, int], ...] = ()

    def noting(self, /, **details: int) -> Ending:
        """The same ending with more details, as in `LOSS.noting(squares=10)`."""
        return Ending(self.name, self.details + tuple((name, int(value)) for name, value in details.items()))

    def with_outcome(self, name: str) -> Ending:
        return self.noting(**{OUTCOME + name: 1})

    @property
    def outcome(self) -> str | None:
        """The name of the outcome that it was graded as, if the challenge has outcomes and one fits."""
        return next((name.removeprefix(OUTCOME) for name, _ in self.details if name.startswith(OUTCOME)), None)

    @property
    def values(self) -> dict[str, int]:
        """Its details but for the outcome."""
        return {name: value for name, value in self.details if not name.startswith(OUTCOME)}

    def without_values(self) -> Ending:
        return Ending(self.name, tuple(detail for detail in self.details if detail[0].startswith(OUTCOME)))

    def is_called(self, name: str) -> bool:
        """By its own name, or by its outcome's as a figure: "outcome Unseen"."""
        return name == self.name or (name.startswith(OUTCOME) and (name, 1) in self.details)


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
