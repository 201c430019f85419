"""The chance to win under typical play from any states, with what one solve found kept for the next."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from markov_skill.analysis.kept_wins import KeptWins
from markov_skill.engine.explore import Explorer
from markov_skill.engine.model import Model
from markov_skill.evaluation.precision import Wanted, axes_from, figures_of
from markov_skill.number import Number
from markov_skill.rules import WIN
from markov_skill.solver.rewards import Imprecise

MOST_KEPT = 200_000
"""States whose fractions are all kept."""


class TypicalWins:
    """Answers for the codes of the model's present tree.

    It keeps the values of the latest chain that has pools as axes, as floats; or else those of the first chain.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._kept_floats: KeptWins | None = None
        self._first_chain_wins: dict[int, Number] = {}
        self._reduced: Callable[[int], int] = int
        """Gives a code as the first chain has it."""

    def wins(self, codes: Sequence[int]) -> list[Number] | None:
        """None if the chain has axes, and its values cannot be kept."""
        kept = {code: self._first_chain_wins.get(self._reduced(code)) for code in codes}
        known = {code: win for code, win in kept.items() if win is not None}
        new = [code for code in codes if code not in known]
        if new:
            found = self._solved(new)
            if found is None:
                return None
            known.update(zip(new, found, strict=True))
        return [known[code] for code in codes]

    def _solved(self, codes: Sequence[int]) -> list[Number] | None:
        if self._kept_floats and (wins := self._kept_floats.wins(codes)):
            return wins
        explorer = self.model.explore(codes, axes_from(self.model.effort))
        if not explorer.reduction.axes:
            return self._without_axes(explorer)
        self._kept_floats = None  # before the next takes as much memory
        with suppress(Imprecise):
            self._kept_floats = KeptWins(self.model, explorer)
        return self._kept_floats.wins(codes) if self._kept_floats else None

    def _without_axes(self, explorer: Explorer) -> list[Number]:
        chain = explorer.chain()
        wanted = Wanted(endings=self.model.tree.endings_named(WIN.name))
        keeping = not (self._first_chain_wins or self._kept_floats) and chain.states <= MOST_KEPT
        starts = np.arange(chain.states) if keeping else chain.starts
        figures = figures_of(replace(chain, starts=starts), [wanted], self.model.effort) or ()
        wins = [win for (win,) in figures if win is not None]
        if not keeping:
            return wins
        self._first_chain_wins = dict(zip(chain.codes.tolist(), wins, strict=True))
        self._reduced = explorer.successors.reduced
        return [wins[state] for state in chain.starts.tolist()]
