"""The choices that come before the next roll, and what each way of making them is worth."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from markov_skill.analysis.results import WeighedOption
from markov_skill.analysis.solving import solve
from markov_skill.errors import LimitError
from markov_skill.evaluation.solution import Solution
from markov_skill.limits import Effort
from markov_skill.playing.lookahead import Lookahead, PromptNode
from markov_skill.playing.next_roll import NextRoll, next_roll
from markov_skill.playing.prompts import Prompt
from markov_skill.rules import WIN, Play, Setup, Situation, then
from markov_skill.rules.walker import Position, first_position

MOST_IDLE_STEPS = 100


def options(
    setup: Setup, play: Play = "typical", effort: Effort | None = None, situation: Situation | None = None
) -> tuple[Solution, list[WeighedOption], NextRoll]:
    """The odds from here, the ways to choose, and what should follow the best of them.

    If there is nothing to choose, that is one option with no choices.
    """
    solution, lookahead = solve(setup, play, effort, situation), Lookahead(setup, play, effort or Effort())
    system = lookahead.system
    position = first_position(system)
    if situation:
        values = tuple(
            situation.values.get((slot.name, slot.key), slot.variable.start) - slot.origin for slot in system.slots()
        )
        position = Position(position.step if situation.turn is None else then(system.take_turn, situation.turn), values)
    for _ in range(MOST_IDLE_STEPS):
        if not isinstance(at := lookahead.prompter.stop(position, ()).at, Position):
            break
        position = at
    found, plan = [WeighedOption((), solution.chance(WIN.name), True)], NextRoll([], [])
    if isinstance(at, Prompt) and at.kind == "choice":
        node = lookahead.node(position, ())
        lookahead.weigh([node])
        leaves = dict(_options(node, (), True))
        found = list(leaves)
        best = leaves[max(found, key=lambda option: (option.win.low, option.typical))]
        with suppress(LimitError):
            plan = next_roll(lookahead, best)
    elif isinstance(at, Prompt):
        with suppress(LimitError):
            node = lookahead.node(position, ())
            lookahead.weigh([node])
            plan = next_roll(lookahead, node)
    return solution, found, plan


def _options(
    node: PromptNode, choices: tuple[tuple[str, str], ...], typical: bool
) -> Iterator[tuple[WeighedOption, PromptNode]]:
    if not (isinstance(prompt := node.stop.at, Prompt) and prompt.kind == "choice"):
        yield WeighedOption(choices, node.win, typical), node
        return
    for (reply,), _, onward in node.branches:
        yield from _options(
            onward, (*choices, (prompt.text, prompt.labels[reply])), typical and reply == prompt.typical
        )
