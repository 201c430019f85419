"""Optimal play in two passes: floating point over every state, then fractions over the options that may be best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from markov_skill.chain import Array, Chain
from markov_skill.engine.explore import Explorer
from markov_skill.engine.model import Model
from markov_skill.engine.moves import Fan
from markov_skill.engine.reduce import cell_of
from markov_skill.solver.estimate import Estimate
from markov_skill.solver.field import TooLong
from markov_skill.solver.policy import Options, best_play


class Best(NamedTuple):
    """The chain under the best play. If that is only known to be nearly best, `ceilings` bound each start's win."""

    chain: Chain
    explorer: Explorer
    states: int
    ceilings: list[Fraction] | None = None


class Sieve:
    """Looks up states that are spelled out in an estimate that may have axes."""

    def __init__(self, whole: Explorer, estimate: Estimate) -> None:
        self.whole, self.estimate, self.weight = whole, estimate, estimate.weight

    def locate(self, codes: Array) -> tuple[Array, Array]:
        """The row and the cell of each code or `~ending`."""
        whole, going = self.whole, (codes >= 0).nonzero()[0]
        target, cell, held = codes.copy(), np.zeros(len(codes), np.intp), codes[going]
        cell[going] = cell_of(whole.tree.layout, whole.reduction.axes, held)
        target[going] = whole.numbering.known(held & ~whole.moves.axis_mask)
        return self.estimate.rows(target), cell

    def __call__(self, fan: Fan, onward: Array, slack: float = 2) -> Array:
        """Marks the edges of the options that are within so many times the error of the best."""
        if len(self.weight) < len(weights := self.whole.tree.weights):
            self.weight = np.array([float(weight) for weight in weights])
        terms = self.weight[fan.weight] * self.estimate.value[self.locate(onward)]
        return self.estimate.promising(fan.row, fan.label, terms, slack * self.estimate.error)


def best_of(model: Model, codes: Sequence[int], proven: bool = False) -> Best:
    """With `proven`, ties are settled exactly however long that takes."""
    tree, whole = model.tree, model.explore(codes, pools=True)
    wins = tree.endings_named("win")
    chain = whole.chain()
    if not whole.reduction.axes and len(chain.option_starts()) == chain.states:
        return Best(chain, whole, chain.states)  # there is nothing to choose
    phase = tree.phases()[(chain.codes & tree.layout.place_mask).astype(np.intp)]
    estimate = Estimate(chain, wins, phase, model.effort)
    sieve = Sieve(whole, estimate)
    explorer = Explorer(tree, codes, model.effort, whole.spelled_out(), sieve)
    explorer.run()
    chain, states = explorer.chain(), chain.states * chain.cells
    onward = np.where(chain.target >= 0, chain.codes[np.maximum(chain.target, 0)], chain.target)
    guess = sieve(Fan(chain.source, chain.label, chain.weight), onward, slack=0)
    try:
        effort = replace(model.effort, exact=True) if proven else model.effort
        return Best(best_play(chain, wins, guess, effort).reached(), explorer, states)
    except TooLong:
        options = Options(chain)
        values = estimate.value[sieve.locate(chain.codes[chain.starts])].tolist()
        ceilings = [Fraction(value) for value in values]
        return Best(
            options.chain_under(options.first_that_ends(guess[options.starts])).reached(), explorer, states, ceilings
        )
