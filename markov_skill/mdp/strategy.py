"""Optimal play as a function that the simulator can follow."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from markov_skill.engine.following import Follower
from markov_skill.engine.model import Model, model_of
from markov_skill.limits import Effort
from markov_skill.mdp.planner import Policy
from markov_skill.rules import Setup, Then


def policy(setup: Setup, effort: Effort | None = None) -> Callable[[Then, tuple[int, ...], tuple[Hashable, ...]], int]:
    """Optimal play for the simulator: from a step, its stored variables and its events so far, the option to take."""
    model = model_of(setup, "optimal", effort or Effort())
    best = model.retrying(lambda: _best_policy(model))
    tree = model.tree
    places = {_step_key(place.then): place for place in reversed(tree.places)}

    def choose(step: Then, values: tuple[int, ...], events: tuple[Any, ...]) -> int:
        return Follower(tree, best.leaves, best.inside, values, events).next_choice(places[_step_key(step)])

    return choose


def _best_policy(model: Model) -> Policy:
    codes = model.codes()
    if not model.has_choices(codes):
        return Policy(lambda _: [])
    from markov_skill.mdp.planning import Planning

    (found,) = Planning(model).ask(lambda planner, own: [planner.policy(own)], codes)
    return found


def _step_key(step: Then) -> tuple[object, ...]:
    """The same for the same step of another copy of the system."""
    owner = getattr(step.step, "__self__", None)
    return type(owner), getattr(step.step, "__func__", step.step), step.arguments
