"""The choices inside a throw, as a short list of small matrices. What happens after a roll is then no state.

At a choice the players have seen some dice. Rows in which every option has the same chances of the same futures are
one *class*: with a reroll on offer, all misses by 3. A *stage* has a value for each of its classes, which follows from
the values of earlier stages. The last stage has one class, and its value is that of the throw. For a d20 that must
show 20 and may be rerolled, with V(pass) and V(miss) the values of the states that the exits lead to:

    0  Exit: missed, reroll kept          V(miss)
    1  Mix of 0, weights [[1]]            to decline
    2  Exit: missed, reroll spent
    3  Exit: passed, reroll spent
    4  Mix of 2 and 3, weights [[19, 1]]  to reroll
    5  Choice of 1 and 4                  the better of the two, class by class
    6  Exit: passed, reroll kept
    7  Mix of 5 and 6, weights [[19, 1]]  the first roll
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import lcm
from typing import NamedTuple

import numpy as np

from markov_skill.arrays import Array
from markov_skill.engine.splitting.outcomes import LARGEST, TooManyOutcomes
from markov_skill.engine.splitting.summary import ThrowNode

MOST_CELLS = 5_000_000
"""Of a matrix before its rows are lumped."""


class ExitStage(NamedTuple):
    """One class, worth what this one of the subgame's leaves leads to."""

    number: int


class Mix(NamedTuple):
    """Chance. `weights` has a row for each class, and a column for each class of each child in turn.

    A chance is a weight over the sum of its row.
    """

    children: tuple[int, ...]
    weights: Array


class ChoiceStage(NamedTuple):
    """The best of some stages that have the same classes, in the rules' order.

    Where an option is not allowed, its row repeats that of the first that is.
    """

    options: tuple[int, ...]


Stage = ExitStage | Mix | ChoiceStage


class Subgame(NamedTuple):
    """The leaves of one throw, and by lane the stages that decide between them."""

    leaves: tuple[int, ...]
    stages: Callable[[int], tuple[Stage, ...]]


class Decision(NamedTuple):
    """How a choice in a summary appears among the stages, for one who follows real dice through it."""

    stage: int
    classes: Array
    """By row."""
    answers: Array
    """By class and option of the stage, the index of the option in the rule."""


class Reached(NamedTuple):
    """A choice that a throw can come to. For each option that is ever allowed, its index and what follows it."""

    node: ThrowNode
    options: tuple[tuple[int, Frontier], ...]


Frontier = tuple[ThrowNode | Reached, ...]
"""The exits and the choices that come next, whatever the dice show."""


class LumpedChoice(NamedTuple):
    """A choice with its rows lumped into classes."""

    classes: Array
    """By row."""
    matrices: list[Matrix]
    answers: Array


class Matrix(NamedTuple):
    """Weights by row and column. The columns are the classes of each child in turn; an exit has one."""

    children: list[Hashable]
    widths: list[int]
    weights: Array


class Lumper:
    """Lumps the rows of one summary's choices, for all numbers needed at once."""

    def __init__(self) -> None:
        self._known: dict[Reached, LumpedChoice] = {}

    def matrix(self, frontier: Frontier, depth: int, rows: int) -> Matrix:
        """From the rows of the root (at depth 0), or of the choice at that depth, to the frontier's classes."""
        nodes = [each.node if isinstance(each, Reached) else each for each in frontier]
        denominator = lcm(*(node.denominator for node in nodes))
        widths: dict[Hashable, int] = {}
        for each in frontier:
            if isinstance(each, Reached):
                widths[each] = len(self.lumped(each).answers)
            else:
                widths[each.exit] = 1
        firsts = dict(zip(widths, np.cumsum([0, *widths.values()]).tolist(), strict=False))
        columns = sum(widths.values())
        if denominator > LARGEST or rows * columns > MOST_CELLS:
            raise TooManyOutcomes
        cells = []
        for each, node in zip(frontier, nodes, strict=True):
            column = firsts[each] + self.lumped(each).classes if isinstance(each, Reached) else firsts[node.exit]
            cells.append(node.origins[depth] * columns + column)
        weights = np.concatenate([node.weights * (denominator // node.denominator) for node in nodes])
        summed = np.bincount(np.concatenate(cells), weights, rows * columns)
        return Matrix(list(widths), list(widths.values()), summed.astype(np.int64).reshape(rows, columns))

    def lumped(self, choice: Reached) -> LumpedChoice:
        if choice not in self._known:
            self._known[choice] = self._lump(choice)
        return self._known[choice]

    def _lump(self, choice: Reached) -> LumpedChoice:
        node = choice.node
        matrices = [self.matrix(frontier, len(node.origins), len(node.weights)) for _, frontier in choice.options]
        reduced = [_in_lowest_terms(matrix.weights) for matrix in matrices]
        side_by_side = np.hstack(reduced)
        as_bytes = side_by_side.view(np.dtype((np.void, side_by_side.strides[0]))).ravel()
        _, firsts, classes = np.unique(as_bytes, return_index=True, return_inverse=True)
        matrices = [matrix._replace(weights=each[firsts]) for matrix, each in zip(matrices, reduced, strict=True)]
        allowed: Array = np.stack([matrix.weights.any(axis=1) for matrix in matrices], axis=1)
        first_allowed = np.argmax(allowed, axis=1, keepdims=True)
        taken = np.where(allowed, np.arange(len(matrices)), first_allowed)
        if not allowed.all():
            matrices = [_with_rows_of(matrices, column) for column in taken.T]
        return LumpedChoice(classes, matrices, np.array([answer for answer, _ in choice.options])[taken])


def _in_lowest_terms(weights: Array) -> Array:
    return weights // np.maximum(np.gcd.reduce(weights, axis=1), 1)[:, None]  # type: ignore[no-any-return]


def _with_rows_of(matrices: Sequence[Matrix], which: Array) -> Matrix:
    """Each row from the matrix that `which` names for it."""
    return Matrix(
        [child for matrix in matrices for child in matrix.children],
        [width for matrix in matrices for width in matrix.widths],
        np.hstack([matrix.weights * (which == number)[:, None] for number, matrix in enumerate(matrices)]),
    )


class StageLister:
    """Lists the stages below a root of one row, with only the classes that it can lead to."""

    def __init__(self, root: Matrix, lumper: Lumper, exits: dict[Hashable, int]) -> None:
        self._lumper, self._exits = lumper, exits
        self._listed: list[Stage] = []
        self._exit_stages: dict[Hashable, int] = {}
        self._kept: dict[ThrowNode, tuple[int, LumpedChoice, Array]] = {}
        self._add_mix(root, np.zeros(1, np.intp))
        self.stages = tuple(self._listed)

    @cached_property
    def decisions(self) -> dict[ThrowNode, Decision]:
        """By node of the summary."""
        return {
            node: Decision(stage, kept.searchsorted(lumped.classes), lumped.answers[kept])
            for node, (stage, lumped, kept) in self._kept.items()
        }

    def _add(self, stage: Stage) -> int:
        self._listed.append(stage)
        return len(self._listed) - 1

    def _add_mix(self, matrix: Matrix, rows: Array) -> int:
        weights = matrix.weights[rows]
        used = np.count_nonzero(weights, axis=0) > 0
        children = []
        first = 0
        for child, width in zip(matrix.children, matrix.widths, strict=True):
            classes = used[first : first + width].nonzero()[0]
            if classes.size:
                children.append(self._add_choice(child, classes) if isinstance(child, Reached) else self._exit(child))
            first += width
        return self._add(Mix(tuple(children), weights[:, used]))

    def _exit(self, exit: Hashable) -> int:
        if exit not in self._exit_stages:
            self._exit_stages[exit] = self._add(ExitStage(self._exits[exit]))
        return self._exit_stages[exit]

    def _add_choice(self, choice: Reached, classes: Array) -> int:
        lumped = self._lumper.lumped(choice)
        stage = self._add(ChoiceStage(tuple(self._add_mix(matrix, classes) for matrix in lumped.matrices)))
        self._kept[choice.node] = stage, lumped, classes
        return stage
