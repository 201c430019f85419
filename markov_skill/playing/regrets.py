"""Where typical play gives away its chance to win, and what to do instead.

The *regret* of a move is the best chance to win before it, less the best chance after it. Along typical play the
regrets add up, on average, to all that the best play gains (the performance difference lemma). So some typical plays
are followed, and at each turn every other move is weighed against the one that was made. A move is advised only if,
over all the times that it could have replaced that one, it gains on average.

The plays are a sample, with fixed dice. They choose what is worth saying, and no figure is taken from them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.playing.lookahead import Lookahead, PromptNode
from markov_skill.playing.prompts import Prompt
from markov_skill.rules import Next, Setup, Then
from markov_skill.rules.order import WHO_ACTS
from markov_skill.rules.walker import Position, first_position
from markov_skill.simulator.game import Game

PLAYS = 40
STEPS = 1500
"""So many typical plays are followed, or as many as take so many steps."""
LEAST_GAIN = 0.004
"""In the chance to win. A change that gains less is not worth telling."""
Answers = tuple[tuple[str, str], ...]


class Move(NamedTuple):
    """All that is chosen for one turn before any die is rolled. `skill` is that of the check, if one follows."""

    who: int
    answers: Answers
    skill: str | None


class Improvement(NamedTuple):
    """At one obstacle, by its place from 0. `gain` is an estimate, and serves only to rank."""

    obstacle: int
    typical: Move
    better: Move
    gain: float


class _Option(NamedTuple):
    move: Move
    node: PromptNode
    is_typical: bool


class _Follower(Game):
    __slots__ = ("visited",)

    def _run_step(self, step: Then) -> Next:
        self.visited.append(Position(step, tuple(self._values)))
        return super()._run_step(step)


def best_play(setup: Setup, effort: Effort) -> tuple[Number, list[Improvement]]:
    """A scene's best chance to win, and the changes that gain most, the greatest first. Raises past a limit."""
    lookahead = Lookahead(setup, "optimal", effort, or_range=False)
    start = first_position(lookahead.system)
    turns, plays = _typical_turns(lookahead)
    options = {position: list(_options(lookahead, position)) for position in turns}
    nodes = [option.node for each in options.values() for option in each]
    ends = [each.stop.at for node in nodes for each in node.unweighed()]
    win = lookahead.win_chances.wins([start, *(end for end in ends if isinstance(end, Position))])[start]
    lookahead.weigh(nodes)

    address = next(place for place, slot in enumerate(lookahead.system.slots()) if slot.name == "obstacle")
    gains: defaultdict[tuple[int, Move], Counter[Move]] = defaultdict(Counter)
    for position, visits in turns.items():
        typical = next(option for option in options[position] if option.is_typical)
        for option in options[position]:
            gain = visits * (option.node.win.value - typical.node.win.value) / plays
            gains[position.values[address] - 1, typical.move].update({option.move: gain})
    found = [Improvement(*where, *by_move.most_common(1)[0]) for where, by_move in gains.items()]
    return win, sorted((each for each in found if each.gain >= LEAST_GAIN), key=lambda each: -each.gain)


def _typical_turns(lookahead: Lookahead) -> tuple[Counter[Position], int]:
    """How often the plays came to each choice of who acts or of what he does, and how many plays there were."""
    system = lookahead.system
    game = _Follower.of(system, Random(0))
    game.visited = []
    plays = 0
    while plays < PLAYS and len(game.visited) < STEPS:
        game.play(STEPS)
        plays += 1
    asked = {position: _first_question(lookahead, position) for position in set(game.visited)}
    turns: Counter[Position] = Counter()
    previous = None
    for position in game.visited:
        if asked[position] and previous != WHO_ACTS:  # what he then does is weighed with the choice of who acts
            turns[position] += 1
        previous = asked[position]
    return turns, plays


def _first_question(lookahead: Lookahead, position: Position) -> str | None:
    """If the step begins with a choice that belongs to a turn's start."""
    if position.step.step.__name__ == "roll_skill":
        return None
    stop = lookahead.prompter.stop(position, ())
    if isinstance(stop.at, Prompt) and stop.at.kind == "choice" and (stop.turn or stop.at.text == WHO_ACTS):
        return stop.at.text
    return None


def _options(lookahead: Lookahead, position: Position) -> Iterator[_Option]:
    def below(node: PromptNode, answers: Answers, is_typical: bool) -> Iterator[_Option]:
        at = node.stop.at
        if isinstance(at, Prompt) and at.kind == "choice":
            for (reply,), _, onward in node.branches:
                answer = () if at.text == WHO_ACTS else ((at.text, at.labels[reply]),)
                yield from below(onward, answers + answer, is_typical and reply == at.typical)
        elif node.stop.turn is None and isinstance(at, Position) and at.step.step == lookahead.system.take_turn:
            yield from below(lookahead.node(at, ()), answers, is_typical)
        else:
            rolls = isinstance(at, Position) and at.step.step.__name__ == "roll_skill"
            skill = str(at.step.arguments[1]) if rolls and isinstance(at, Position) else None
            yield _Option(Move(node.stop.turn.who if node.stop.turn else 0, answers, skill), node, is_typical)

    return below(lookahead.node(position, ()), (), True)
