"""A tally's distribution: the product of the chain that play follows with a counter of the tally so far.

The count is added after the choices have been made. In the rules it would make a stall look like progress, and
optimal play would no longer be the play that `solve` reports.
"""

from __future__ import annotations

from dataclasses import replace
from math import inf

import numpy as np

from markov_skill.arrays import Array, EdgesBySource, closure
from markov_skill.chain import BYTES_AN_EDGE, Chain
from markov_skill.engine.model import Model, model_of
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import axes_from, outcome_of
from markov_skill.evaluation.solution import Solution
from markov_skill.limits import Effort
from markov_skill.rules import NEVER, Play, Setup

LARGE = 50_000
"""Edges."""


class TallyChain:
    """Finds the chain once, however far the tally is then followed."""

    def __init__(self, setup: Setup, play: Play, effort: Effort, tally: str) -> None:
        self._model = model_of(setup, play, effort)
        self._model.keep_spread([tally])
        self._tally = tally
        self._chain = self._played(pools=True)

    @property
    def is_large(self) -> bool:
        """Whether each further value costs noticeable time."""
        return self._chain.pools is not None or len(self._chain.source) > LARGE

    def up_to(self, last: int | None) -> Solution:
        """Solves with the tally as each ending's one detail, counted up to `last + 1`, which stands for all above.

        With None, the tally is not counted.
        """
        model = self._model
        width = 1 if last is None else last + 2
        chain = _with_count(self._chain, model.tallies.index(self._tally), width, model.effort)
        outcome = outcome_of(chain, int(chain.starts[0]), model.effort)
        if outcome is None:
            self._chain = self._played(pools=False)
            return self.up_to(last)
        known = list(model.tree.endings)
        endings = {NEVER: outcome.never} if outcome.never else {}
        for number, chance in outcome.endings.items():
            ending = known[number // width].without_values()
            if last is not None:
                ending = ending.noting(**{self._tally: number % width})
            endings[ending] = endings[ending] + chance if ending in endings else chance
        return Solution(endings, {self._tally: outcome.totals[0]}, chain.states)

    def _played(self, pools: bool) -> Chain:
        return self._model.retrying(lambda: played_chain(self._model, pools))


def played_chain(model: Model, pools: bool = False) -> Chain:
    """The chain that play follows: under optimal play, that of the best choices. With `pools`, these may be axes."""
    if model.optimal:
        from markov_skill.mdp.factored.policy import best_chain

        return best_chain(model)
    return model.explore(axes_from=axes_from(model.effort) if pools else inf).chain()


def _with_count(chain: Chain, tally: int, width: int, effort: Effort) -> Chain:
    """State s with count c is numbered s * width + c, and so is an ending. Only pairs that are reached are kept."""
    leaving = EdgesBySource(chain.source, chain.states)
    gain = chain.labels.tallies[:, tally].astype(np.int64)

    def edges_of(pairs: Array) -> tuple[Array, Array]:
        state, count = divmod(pairs, width)
        edges = leaving.edges(state)
        count = np.minimum(count.repeat(leaving.counts[state]) + gain[chain.label[edges]], width - 1)
        target = chain.target[edges].astype(np.int64)
        return edges, np.where(target >= 0, target * width + count, ~(~target * width + count))

    size = chain.states * width

    def make_room(edges: int) -> None:
        nonlocal size
        size += edges * BYTES_AN_EDGE
        if not effort.fits(size):
            raise LimitError(
                f"Counting up to {width - 2:,} passes the memory limit of {effort.limits.memory:,} MB. "
                "Count up to less, make the challenge smaller, or raise the limit on memory."
            )

    def targets_of(pairs: Array) -> Array:
        make_room(int(leaving.counts[pairs // width].sum()))
        return edges_of(pairs)[1]

    make_room(0)
    start = chain.starts[:1].astype(np.int64) * width
    pairs = closure(start, chain.states * width, targets_of).nonzero()[0]
    edges, onward = edges_of(pairs)
    return replace(
        chain,
        source=np.arange(len(pairs)).repeat(leaving.counts[pairs // width]),
        target=np.where(onward >= 0, pairs.searchsorted(onward), onward),
        label=chain.label[edges],
        weight=chain.weight[edges],
        labels=replace(chain.labels, tallies=chain.labels.tallies[:, [tally]]),
        codes=chain.codes[pairs // width],
        starts=pairs.searchsorted(start),
    )
