"""Where typical play gives away its chance to win, and what to do instead.

The *regret* of a move is the best chance to win before it, less the best chance after it. Along typical play the
regrets add up, on average, to all that the best play gains (the performance difference lemma). So some typical plays
are followed, and at each turn every other move is weighed against the one that was made. A move is advised only if,
over all the times that it could have replaced that one, it gains on average: both when the best play follows, and
when typical play does. Without the second, a table that took the advice and changed nothing else could lose by it.

The plays are a sample, with fixed dice. They choose what is worth saying, and no figure is taken from them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from random import Random
from typing import NamedTuple

from markov_skill.playing.lookahead import Lookahead, PromptNode
from markov_skill.playing.prompts import Prompt
from markov_skill.rules import Next, Then
from markov_skill.rules.order import WHO_ACTS
from markov_skill.rules.walker import Position
from markov_skill.simulator.game import Game

PLAYS = 40
STEPS = 1500
"""So many typical plays are followed, or as many as take so many steps."""
FEWEST_PLAYS = 10
RUNS = 1500
"""From so many plays on, it is enough once the moves have taken so many runs of the rules."""
LEAST_GAIN = 0.004
"""In the chance to win. A change that gains less is not worth telling."""
Answers = tuple[tuple[str, str], ...]


class Move(NamedTuple):
    """All that is chosen for one turn before any die is rolled. `skill` is that of the check, if one follows."""

    who: int
    answers: Answers
    skill: str | None


Swap = tuple[int, Move, Move]
"""The obstacle, the typical move and another."""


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


class _Sample(NamedTuple):
    """The turns of some typical plays: how often each came up, and the moves that were open."""

    plays: int
    turns: Counter[Position]
    options: dict[Position, list[_Option]]


class _Follower(Game):
    __slots__ = ("visited",)

    def _run_step(self, step: Then) -> Next:
        self.visited.append(Position(step, tuple(self._values)))
        return super()._run_step(step)


def improvements(best: Lookahead, typical: Lookahead) -> list[Improvement]:
    """The changes that gain most, the greatest first, given one system under both plays. Raises past a limit."""
    best.win_chances.are_shown = False
    sample = _sample(best)
    if not (under_best := _gains(best, sample)):
        return []
    by_itself = _gains(typical, sample)
    found = [
        Improvement(*change, min(gain, by_itself[change])) for change, gain in under_best.items() if change in by_itself
    ]
    greatest: dict[tuple[int, Move], Improvement] = {}
    for each in sorted(found, key=lambda each: -each.gain):
        greatest.setdefault((each.obstacle, each.typical), each)
    return list(greatest.values())


def _sample(lookahead: Lookahead) -> _Sample:
    turns: Counter[Position] = Counter()
    options: dict[Position, list[_Option]] = {}
    plays = 0
    for visited in _typical_turns(lookahead):
        plays += 1
        turns.update(visited)
        options |= {position: list(_options(lookahead, position)) for position in visited if position not in options}
        if plays >= FEWEST_PLAYS and lookahead.prompter.runs > RUNS:
            break
    return _Sample(plays, turns, options)


def _gains(lookahead: Lookahead, sample: _Sample) -> dict[Swap, float]:
    """The changes that gain enough, if the lookahead's kind of play follows them."""
    plays, turns, options = sample
    nodes = [option.node for each in options.values() for option in each]
    for node in nodes:
        node.forget_win()
    lookahead.weigh(nodes)

    address = next(place for place, slot in enumerate(lookahead.system.slots()) if slot.name == "obstacle")
    gains: defaultdict[Swap, float] = defaultdict(float)
    for position, visits in turns.items():
        typical = next(option for option in options[position] if option.is_typical)
        for option in options[position]:
            gain = visits * (option.node.win.value - typical.node.win.value) / plays
            gains[position.values[address] - 1, typical.move, option.move] += gain
    return {change: gain for change, gain in gains.items() if gain >= LEAST_GAIN}


def _typical_turns(lookahead: Lookahead) -> Iterator[list[Position]]:
    """For one play after another, where it came to a choice of who acts or of what he does."""
    game = _Follower.of(lookahead.system, Random(0))
    first_question = cache(partial(_first_question, lookahead))
    steps = 0
    for _ in range(PLAYS):
        game.visited = []
        game.play(STEPS)
        asked = [None, *map(first_question, game.visited)]
        # What one does is weighed with the choice of who acts.
        yield [
            at for at, (before, now) in zip(game.visited, pairwise(asked), strict=True) if now and before != WHO_ACTS
        ]
        steps += len(game.visited)
        if steps >= STEPS:
            return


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
