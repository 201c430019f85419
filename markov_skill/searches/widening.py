"""The search of several dials, which widens those that were given no range until some setting meets every want.

A DC is followed in each direction until the figures stop changing, or the win chance has left its range behind.
A count is followed down to its least value, and up for as long as that brings the wants nearer.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod

from markov_skill.analysis.figures import Figure, rows_alike
from markov_skill.errors import LimitError
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import AROUND, Axis, is_like_a_dc
from markov_skill.searches.grid import Point, lines_along
from markov_skill.searches.measure import Meter, Want
from markov_skill.searches.search import Search, run
from markov_skill.searches.tuning import rank

PATIENCE = 2
"""A count is given up once it has been raised so many times running without bringing the wants nearer."""
NEARER = 0.001
"""The least gain that counts, as a share of a want's range."""


class WideningSearch(Search[Point]):
    """`open_dials` holds those that may be widened, by name. Once it has run, `dials` holds the values tried."""

    def __init__(
        self,
        dials: Sequence[Axis],
        open_dials: Mapping[str, Bounded[object]],
        cases_at: Callable[[Point], list[Variant]],
        wants: Sequence[Want],
        meter: Meter,
    ) -> None:
        super().__init__(list(product(*(dial.values for dial in dials))), cases_at, wants, meter)
        self.dials, self.open_dials = list(dials), open_dials
        self._fruitless = 0

    def widen(self) -> None:
        """Runs the search. A limit that is met on the way ends the widening, and leaves what was found."""
        run([self])
        while not any(map(self.verdict, self.found)):
            wider = [self._wider(place) for place in range(len(self.dials))]
            cases = len(next(iter(self.cases.values())))
            if wider == self.dials or cases * prod(len(dial.values) for dial in wider) > self.meter.effort.limits.cells:
                return
            before = self._shortfall()
            self.settings = list(product(*(dial.values for dial in wider)))
            try:
                run([self])
            except LimitError:
                return
            self.dials = wider
            self._fruitless = 0 if self._shortfall() < before - NEARER else self._fruitless + 1

    def _shortfall(self) -> float:
        """By how much the nearest setting misses the wants."""
        return min(rank(self.wants, judgements)[1] for judgements in self.found.values())

    def _wider(self, place: int) -> Axis:
        dial = self.dials[place]
        if (parameter := self.open_dials.get(dial.name)) is None:
            return dial
        values = [value for value in dial.values if isinstance(value, int)]
        low, high = min(values), max(values)
        if not is_like_a_dc(parameter):
            low = parameter.low
            high += max(2, high // 2) if self._fruitless < PATIENCE else 0
        elif len(values) == 1:
            low, high = low - 1, high + 1
        elif self._is_level(place, values):
            low, high = low - len(values), high + len(values)
        else:
            low -= 0 if self._is_dead_end(place, values[:AROUND]) else AROUND
            high += 0 if self._is_dead_end(place, values[::-1][:AROUND]) else AROUND
        return Axis(dial.name, tuple(range(max(low, parameter.low), min(high, parameter.high) + 1)))

    def _is_dead_end(self, place: int, edge: Sequence[int]) -> bool:
        """`edge` holds a dial's outermost values, from the outside in."""
        if self._is_level(place, edge):
            return True
        win = next((number for number, want in enumerate(self.wants) if want.of == "win"), None)
        if win is None:
            return False
        lines = lines_along(place, (setting for setting in self.found if setting[place] in (edge[0], edge[-1])))
        gains = []
        for line in lines:
            shortfall = {setting[place]: rank([self.wants[win]], [self.found[setting][win]])[1] for setting in line}
            if shortfall.get(edge[0], 0) == 0 or edge[-1] not in shortfall:
                return False
            gains.append(shortfall[edge[-1]] - shortfall[edge[0]])
        return max(gains) <= 0 and min(gains) < 0

    def _is_level(self, place: int, values: Sequence[int]) -> bool:
        """Whether these values of one dial give the same figures, whatever the other dials are set to."""

        def figures(setting: Point) -> list[Figure]:
            return [judged.figure for by_case in self.found[setting] for judged in by_case]

        lines = lines_along(place, (setting for setting in self.found if setting[place] in values))
        return all(rows_alike(list(map(figures, line))) for line in lines)
