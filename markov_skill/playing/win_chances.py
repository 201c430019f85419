"""The chance to win from any state of a challenge, kept from one question to the next."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from typing import TYPE_CHECKING

from markov_skill.analysis.solving import figures_by_start
from markov_skill.analysis.typical_wins import TypicalWins
from markov_skill.engine.layout import Overflow
from markov_skill.engine.model import model_of
from markov_skill.evaluation.solution import Solution, typical_solutions
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.rules import WIN, Play, Setup
from markov_skill.rules.walker import Position

if TYPE_CHECKING:
    from markov_skill.mdp.planning import Planning


class WinChances:
    """Its positions' steps must be those of its own `system`."""

    def __init__(self, setup: Setup, play: Play, effort: Effort) -> None:
        self._allows_range = True
        self.model = model_of(setup, play, effort)
        self.system = self.model.starts[0].system
        self._tree, self._typical = self.model.tree, TypicalWins(self.model)
        self._by_code: dict[int, Number] = {}
        """For the codes of that tree."""
        self._planning: Planning | None = None
        self.are_shown = True
        """If not, a round chance under optimal play may stay a narrow interval."""

    def wins(self, positions: Iterable[Position]) -> dict[Position, Number]:
        """One backward solve gives all that are not known yet."""
        distinct = list(dict.fromkeys(positions))
        return dict(zip(distinct, self.model.retrying(lambda: self._wins(distinct)), strict=True))

    def under_typical_play(self, effort: Effort) -> WinChances:
        """With the same `system`, so that it takes the same positions."""
        typical = copy(self)
        typical.model = self.model.typical()
        typical.model.effort = effort
        return typical

    def limit(self, effort: Effort) -> None:
        """From now on it works no harder than this, and past that it refuses."""
        self.model.effort, self._allows_range = effort, False
        if self._planning:
            self._planning.allows_range = False

    def solution(self) -> Solution:
        """Every ending and total from the start. Under optimal play, the tables that it takes then serve `wins`."""
        return self.model.retrying(self._solution)

    def _solution(self) -> Solution:
        self._follow_tree()
        codes = self.model.codes()
        if not self.model.has_choices(codes):
            return typical_solutions(self.model, codes)[0]
        return self._planned().ask(lambda planner, own: planner.solutions(own), codes)[0]

    def _follow_tree(self) -> None:
        """Forgets all, if the model has begun a new tree."""
        if self._tree is not self.model.tree:
            self._typical = TypicalWins(self.model)
            self._tree, self._by_code, self._planning = self.model.tree, {}, None

    def _wins(self, positions: Sequence[Position]) -> list[Number]:
        self._follow_tree()
        codes = [self._code(position) for position in positions]
        if new := [code for code in codes if code not in self._by_code]:
            typical = None if self.model.optimal else self._typical.wins(new)
            self._by_code.update(zip(new, typical or self._solved(new), strict=True))
        return [self._by_code[code] for code in codes]

    def _code(self, position: Position) -> int:
        layout = self._tree.layout
        for address, (value, (low, high)) in enumerate(zip(position.values, layout.ranges, strict=True)):
            if not low <= value <= high:
                raise Overflow(address, value)
        return layout.pack(position.values) | self._tree.place(position.step).number

    def _solved(self, codes: list[int]) -> list[Number]:
        if not self.model.has_choices(codes):
            return [win for (win,) in figures_by_start(self.model, codes, [WIN.name]) if win is not None]
        if self.are_shown:
            return self._planned().ask(lambda planner, own: planner.wins(own), codes)
        return self._planned().ask(lambda planner, own: planner.interval_wins(own), codes)

    def _planned(self) -> Planning:
        from markov_skill.mdp.planning import Planning

        self._planning = self._planning or Planning(self.model, self._allows_range)
        return self._planning
