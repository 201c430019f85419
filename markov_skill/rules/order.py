"""A round in which a game master has let somebody act out of turn.

The order goes with each step as an argument, until the next round begins. So it takes no room in any other state.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Protocol, cast

from markov_skill.rules.flow import Next, Then, then

WHO_ACTS = "Who acts next?"
"""The question by which a free order is settled."""
Lineup = tuple[int, ...]
"""The characters as they act in this round. Empty if that is as they are listed."""


class _OrderedScene(Protocol):
    _order: Lineup


def in_order(scene: _OrderedScene, order: Lineup, step: Callable[..., Next], *arguments: Hashable) -> Next:
    scene._order = order
    return step(scene, *arguments)


def with_order(order: Lineup, step: Then) -> Then:
    return step if list(order) == sorted(order) else then(in_order, order, step.step, *step.arguments)


def without_order(step: Then) -> tuple[Lineup, Then]:
    if step.step is not in_order:
        return (), step
    order, inner, *arguments = step.arguments
    return cast(Lineup, order), then(cast(Callable[..., Next], inner), *arguments)
