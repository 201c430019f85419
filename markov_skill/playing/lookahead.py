"""The rest of a step, as a tree of prompts, and the chance to win at each.

A roll is worth the mean of its results. A choice is worth its typical option, or under optimal play its best. The end
of the step is worth what the state that it leads to is.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.playing.prompts import Prompt, Prompter, Reply, Stop, Trail
from markov_skill.playing.win_chances import WinChances
from markov_skill.rules import WIN, Ending, Play, Setup
from markov_skill.rules.walker import Position

NODES_KEPT = 5_000


class Branch(NamedTuple):
    """Replies that all come to the same. `chance` is None for an option."""

    replies: tuple[int, ...]
    chance: Fraction | None
    node: PromptNode


@dataclass(eq=False)
class PromptNode:
    stop: Stop
    branches: list[Branch]
    future: Hashable
    """Equal for nodes from which all goes the same way, and is told in the same words."""
    likelihood: Fraction | int = 1
    """The chance, from here, of a total that has been called already. What came before it is weighed by this."""
    _win: Number | None = None

    @property
    def win(self) -> Number:
        """Once it has been weighed."""
        assert self._win is not None
        return self._win

    def unweighed(self) -> Iterator[PromptNode]:
        """It and those below it, the lowest first."""
        if self._win is None:
            for branch in self.branches:
                yield from branch.node.unweighed()
            yield self

    def forget_win(self) -> None:
        """So that it and those below it can be weighed under another kind of play."""
        if self._win is not None:
            self._win = None
            for branch in self.branches:
                branch.node.forget_win()


class Lookahead:
    def __init__(self, setup: Setup, play: Play, effort: Effort, known: WinChances | None = None) -> None:
        """`known` may hold what has been worked out for the same rules and play."""
        self.play = play
        self.win_chances = known or WinChances(setup, play, effort)
        self.system = self.win_chances.system
        self.prompter = Prompter.of(self.system)
        self._grown = lru_cache(NODES_KEPT)(self._grow)
        self._most_runs = 0

    def node(self, position: Position, trail: Trail) -> PromptNode:
        self._most_runs = self.prompter.runs + self.win_chances.model.effort.limits.cases
        return self._grown(position, trail)

    def weigh(self, nodes: Sequence[PromptNode]) -> None:
        """Gives each of them, and all below it, its `win`."""
        waiting = [each for node in nodes for each in node.unweighed()]
        wins = self.win_chances.wins(node.stop.at for node in waiting if isinstance(node.stop.at, Position))
        for node in waiting:
            match at := node.stop.at:
                case Position():
                    node._win = wins[at]
                case Ending():
                    node._win = Number.of(int(at.name == WIN.name))
                case Prompt():
                    node._win = self._combined(at, node.branches)

    def _combined(self, prompt: Prompt, branches: Sequence[Branch]) -> Number:
        if prompt.kind != "choice":
            return sum((node.win * (chance or 0) for _, chance, node in branches), Number.of(0))
        if self.play == "typical":
            return next((branch for branch in branches if prompt.typical in branch.replies), branches[0]).node.win
        wins = [branch.node.win for branch in branches]
        return Number(max(win.low for win in wins), max(win.high for win in wins))

    def _grow(self, position: Position, trail: Trail) -> PromptNode:
        if self.prompter.runs > self._most_runs:
            raise LimitError(
                f"One turn can go in more ways than the limit of {self.win_chances.model.effort.limits.cases:,} cases. "
                "Roll fewer dice in it, or raise the limit on cases."
            )
        stop = self.prompter.stop(position, trail)
        told = stop.said, stop.passed, frozenset(stop.tallies.items())
        if not isinstance(prompt := stop.at, Prompt):
            return PromptNode(stop, [], (told, stop.at), stop.likelihood)
        branches, likelihood = self._branches(position, trail, prompt)
        onward = tuple((branch.replies, branch.node.future) for branch in branches)
        return PromptNode(stop, branches, (told, prompt.text, stop.values, onward), stop.likelihood * likelihood)

    def _branches(self, position: Position, trail: Trail, prompt: Prompt) -> tuple[list[Branch], Fraction | int]:
        """Totals next to one another that come to the same are one result, and so are any such throws.

        With them comes the likelihood of the prompt.
        """
        runs = [(reply,) for reply in prompt.labels]
        results = self.prompter.results_of(position, trail, prompt.dice) if prompt.dice else runs
        found = [(replies, self._grown(position, (*trail, Reply(prompt.text, replies[0])))) for replies in results]
        found = [(replies, node) for replies, node in found if node.likelihood]
        if prompt.kind == "choice":
            return [Branch(replies, None, node) for replies, node in found], int(bool(found))
        weights = {reply: prompt.weights[reply] * node.likelihood for replies, node in found for reply in replies}
        if prompt.kind == "throw":
            first = {node.future: place for place, (_, node) in reversed(list(enumerate(found)))}
            found.sort(key=lambda each: first[each[1].future])
        branches, whole = [], sum(weights.values())
        for _, alike in groupby(found, lambda each: each[0] if prompt.kind == "pick" else each[1].future):
            merged, nodes = zip(*alike, strict=True)
            replies = sum(merged, ())
            branches.append(Branch(replies, Fraction(sum(weights[each] for each in replies), whole), nodes[0]))
        return branches, Fraction(whole, sum(prompt.weights.values()))
