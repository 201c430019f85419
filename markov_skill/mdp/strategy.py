"""Optimal play as a function that the simulator can follow."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from markov_skill.engine.model import Model, model_of
from markov_skill.engine.tree import CHOICE, CUT, FACE, PAUSE, TEST
from markov_skill.limits import Effort
from markov_skill.mdp.planner import Policy
from markov_skill.rules import Setup, Then
from markov_skill.rules.dice.scores import sides_shown


def policy(setup: Setup, effort: Effort | None = None) -> Callable[[Then, tuple[int, ...], tuple[Hashable, ...]], int]:
    """Optimal play for the simulator: from a step, its stored variables and its events so far, the option to take."""
    model = model_of(setup, "optimal", effort or Effort())
    taken = model.retrying(lambda: _leaves_taken(model))
    tree = model.tree
    places = {_step_key(place.then): place for place in reversed(tree.places)}

    def choose(step: Then, values: tuple[int, ...], events: tuple[Any, ...]) -> int:
        place = places[_step_key(step)]
        code, node = tree.layout.pack(values), place.root
        while True:
            question = tree.questions[node]
            assert question, "play has left the tree"
            kind, about, first_child = question[0], question[1:], tree.children[node]
            if kind == PAUSE:
                answer = 0
            elif kind == TEST:
                answer = values[about[0]] >= about[1]
            elif kind == CHOICE and about[0] == len(events):
                routes = (tree.route(tree.leaves[leaf].node) for leaf in taken(code | tree.place_of[node].number))
                child = next(each for route in routes for each in route if tree.parents[each] == node)
                return int(child - first_child)
            elif kind == CUT:
                answer = _rolled(events, about[0]) >= about[1]
            elif kind == FACE:
                answer = min(bisect_left(about[1], _rolled(events, about[0])), len(about[1]) - 1)
            else:
                answer = events[about[0]]
            node = first_child + int(answer)

    return choose


def _leaves_taken(model: Model) -> Policy:
    codes = model.codes()
    if not model.has_choices(codes):
        return lambda _: []
    from markov_skill.mdp.planning import Planning

    (found,) = Planning(model).ask(lambda planner, own: [planner.policy(own)], codes)
    return found


def _rolled(events: Sequence[Any], event: Any) -> Any:
    """A roll's total, or a sum of scores of the real dice."""
    if isinstance(event, int):
        return events[event]
    return sum(score.of(sides_shown(dice, events[number]) or ()) for number, dice, score in event)


def _step_key(step: Then) -> tuple[object, ...]:
    """The same for the same step of another copy of the system."""
    owner = getattr(step.step, "__self__", None)
    return type(owner), getattr(step.step, "__func__", step.step), step.arguments
