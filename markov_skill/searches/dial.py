"""The simplest search, of one dial for one target: the settings on either side of it, assuming no direction.

A short range is tried whole. A long one is probed outwards from the present setting, at doubling distances, until the
target is passed. The gap is then closed by bisection. If the figure may both rise and fall, the settings within `REACH`
of the present one and of each crossing are tried too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, all_alike, is_wide, surely_below, undecided
from markov_skill.analysis.solving import is_small
from markov_skill.errors import InputError
from markov_skill.language import has_users_rules
from markov_skill.number import Number
from markov_skill.parsing.ranges import Range
from markov_skill.rules import Setup
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import SHORT, is_like_a_dc, usual_range
from markov_skill.searches.measure import Meter, Want, totals_of
from markov_skill.searches.search import Search, Steps, run

REACH = 30
BLOCK = 9
WINNABLE = Fraction(1, 20)
"""A length is not worth having at a lower win chance than this, unless the challenge is as hard already."""
CONVERGING, CONVERGED = Fraction(1, 10**3), Fraction(1, 10**9)
"""A figure that moves less than these, as a count doubles and doubles again, has all but reached its limit."""


class Dial(NamedTuple):
    """A whole-number parameter, and the settings to choose among, in rising order."""

    name: str
    settings: Sequence[int]
    try_all: bool
    like_a_dc: bool = False


def dial_of(setup: Setup, name: str, settings: Iterable[object] | None = None) -> Dial:
    parameter = setup.parameter(name)
    if not isinstance(parameter, Bounded):
        wholes = ", ".join(name for name, other in setup.parameters().items() if isinstance(other, Bounded))
        raise InputError(f"{parameter.name} is not a whole number, so it cannot be searched. Vary one of: {wholes}.")
    if settings is not None:
        return Dial(parameter.name, sorted({parameter.whole(setting) for setting in settings}), try_all=True)
    every = usual_range(setup, parameter)
    return Dial(parameter.name, every, try_all=len(every) <= SHORT, like_a_dc=is_like_a_dc(parameter))


class DialSearch(Search[int]):
    """Wants at least `target` of the figure `of`. Once it has run, `best` and `next` are settings, or None.

    `best` gives the least of those that meet the target; `next` gives the most of those that do not.
    """

    def __init__(
        self, variant: Variant, dial: Dial, of: str, target: Number, meter: Meter, *, goes_exact: bool = True
    ) -> None:
        """Unless it `goes_exact`, a figure that an interval cannot tell from the target counts as meeting it."""
        self.want = Want(of, Range(low=target.low), is_chance=of not in totals_of(variant.setup))
        super().__init__(dial.settings, lambda setting: [self.at(setting)], [self.want], meter)
        self.variant, self.dial, self.target, self.goes_exact = variant, dial, target, goes_exact
        self.present = variant.setup.values()[dial.name]
        self.seen: dict[int, Figure] = {}
        self.best: int | None = None
        self.next: int | None = None
        self.highest = dial.settings[-1]
        """The highest setting that the search covers."""

    def at(self, setting: int) -> Variant:
        return self.variant.with_values({self.dial.name: setting})

    def steps(self) -> Steps:
        yield from super().steps()
        self.best, self.next = self._choose()
        if self.dial.try_all:
            return
        if self.is_flat() and isinstance(self.present, int) and self.present in self.seen:
            self.best, self.next = (None, self.present) if self.best is None else (self.present, None)
        elif self.best is None and self.next is not None:
            yield from self._edge_of_plateau(self.next)

    def exploring(self) -> Steps:
        return super().exploring() if self.dial.try_all else self._probe()

    def trying(self, settings: Iterable[int]) -> Steps:
        on_dial = [setting for setting in settings if setting in self.dial.settings]
        if shared := self._sharing_a_chain_with(on_dial):
            yield shared
        yield from super().trying(on_dial)
        self.seen |= {setting: self.found[setting][0][0].figure for setting in on_dial if setting in self.found}

    def _sharing_a_chain_with(self, settings: Sequence[int]) -> list[Variant]:
        """The blocks in which these lie, where a block costs little more than one: a scene's DCs in typical play."""
        is_cheap = self.dial.name == "dc_shift" and self.variant.play == "typical" and not self.dial.try_all
        if not (is_cheap and self.variant.setup.system.has_obstacles and isinstance(self.present, int)):
            return []
        firsts = {setting - (setting - self.present + BLOCK // 2) % BLOCK for setting in settings}
        near = (setting for first in sorted(firsts) for setting in range(first, first + BLOCK))
        return [self.at(setting) for setting in near if setting in self.dial.settings]

    def meets(self, setting: int) -> bool:
        """Where it goes exact, only a wide range stays undecided, and that does not meet the target."""
        verdict = self.verdict(setting)
        return not self.goes_exact if verdict is None else verdict

    def directions(self) -> set[int]:
        """1 if the figure has been seen to rise with the setting, and -1 if to fall."""
        pairs = list(pairwise(self.seen[setting] for setting in sorted(self.seen)))
        rises = {1 for left, right in pairs if surely_below(left, right)}
        return rises | {-1 for left, right in pairs if surely_below(right, left)}

    def is_flat(self) -> bool:
        """Whether several settings were tried, and all gave the same."""
        return len(self.seen) > 1 and all_alike(list(self.seen.values()))

    def tried(self) -> list[Variant]:
        return [self.at(setting) for setting in self.seen]

    def _probe(self) -> Steps:
        low, high = self.dial.settings[0], self.dial.settings[-1]
        start = min(max(self.present if isinstance(self.present, int) else low, low), high)
        yield from self.trying((start, start + 1 if start < high else start - 1))
        for side in self._sides():
            yield from self._walk(start, high if side > 0 else low)
        yield from self._close_gaps()
        if len(self.seen) < 4 or not self.dial.like_a_dc:
            yield from self.trying([near for left, right in self._crossings() for near in (left - 1, right + 1)])
        if len(self.directions()) > 1 or (self.dial.like_a_dc and self._may_dip()):
            farthest = high if self.dial.like_a_dc else max(self.seen)
            for centre in (start, *(left for left, _ in self._crossings())):
                yield from self.trying(range(centre - REACH, min(centre + REACH, farthest) + 1))
            yield from self._close_gaps()

    def _may_dip(self) -> bool:
        """Whether to look for a dip or a peak that the probes of a DC have not shown.

        A length, like a partial win, peaks between the easy DCs and the hard ones. A rule can make the win chance dip
        anywhere, which is worth ruling out in a small challenge. The habits of a scene's game ignore the DCs' height.
        """
        if self.want.of not in ("win", "loss"):
            return True
        setup = self.variant.setup
        has_rules = has_users_rules(setup) if setup.system.has_obstacles else bool(setup.build().rules)
        return has_rules and is_small(*self.variant, self.meter.effort)

    def _walk(self, start: int, end: int) -> Steps:
        """Toward one end of the dial, doubling the distance, until the target is passed."""
        side = 1 if end > start else -1
        distance = 1
        path = [start]
        while not self._crossings() and path[-1] != end:
            if side > 0 and not self.dial.like_a_dc and self._is_hopeless(path):
                self.highest = path[-1]
                return
            path.append(start + side * min(distance, abs(end - start)))
            yield from self.trying(path[-1:])
            distance *= 2

    def _is_hopeless(self, path: list[int]) -> bool:
        """Whether a count's last three probes each led away from the target, or the figure has converged short of it.

        Larger counts cost ever more, and a chance that only creeps toward 0 or 1 would be followed to the dial's end.
        """
        figures = [figure for setting in path if (figure := self.seen.get(setting)) is not None][-4:]
        if len(figures) < 4:
            return False
        rising = figures[::-1] if surely_below(figures[0], self.target) else figures
        if all(surely_below(left, right) for left, right in pairwise(rising)):
            return True
        before, last = (abs(right.low - left.low) for left, right in pairwise(figures[1:]))
        creeps = self.want.is_chance and self.target.exact in (0, 1)
        converged = 0 < last < min(before, CONVERGED) and before < CONVERGING
        return converged and (creeps or abs(self.target.low - figures[-1].low) > 1000 * last)

    def _sides(self) -> tuple[int, int]:
        """First the side on which the figure seems to near the target. The other follows if that fails."""
        falls = 1 not in self.directions()
        return (1, -1) if not self.seen or falls == self.meets(min(self.seen)) else (-1, 1)

    def _crossings(self) -> list[tuple[int, int]]:
        return [(left, right) for left, right in pairwise(sorted(self.seen)) if self.meets(left) != self.meets(right)]

    def _close_gaps(self) -> Steps:
        while middles := [setting for gap in self._crossings() for setting in self._middle(*gap)]:
            yield from self.trying(middles)

    def _middle(self, left: int, right: int) -> list[int]:
        """The untried setting nearest to the middle of a gap, if there is one."""
        untried = (setting for setting in range(left + 1, right) if setting not in self.refused)
        return sorted(untried, key=lambda setting: abs(left + right - 2 * setting))[:1]

    def _choose(self) -> tuple[int | None, int | None]:
        """Of equals, `best` is the hardest: the farthest in the direction in which the figure falls overall."""
        order = sorted(self.seen)
        if not surely_below(self.seen[order[0]], self.seen[order[-1]]):
            order.reverse()
        meeting = [setting for setting in order if self.meets(setting)]
        missing = [setting for setting in reversed(order) if not self.meets(setting)]
        best = self._extreme(meeting, least=True)
        if best is not None:
            missing.sort(key=lambda setting: abs(setting - best))
        else:
            missing.reverse()
        return best, self._extreme(missing, least=False)

    def _extreme(self, settings: list[int], least: bool) -> int | None:
        """The first of those whose figure is the least, or the greatest."""
        if not settings:
            return None
        found = settings[0]
        for setting in settings[1:]:
            pair = self.seen[setting], self.seen[found]
            if self.goes_exact and undecided(*pair) and not any(map(is_wide, pair)) and len(self.directions()) > 1:
                self.seen.update({tied: self.meter.exactly(self.at(tied), self.want.of) for tied in (setting, found)})
            new, old = self.seen[setting], self.seen[found]
            if surely_below(new, old) if least else surely_below(old, new):
                found = setting
        return found

    def _edge_of_plateau(self, highest: int) -> Steps:
        """The target is out of reach, so `next` is the hardest setting that gives the most there is."""
        if (most := self.seen[highest]) is not None:
            edge = DialSearch(self.variant, self.dial, self.want.of, most, self.meter, goes_exact=False)
            yield from edge.trying(self.seen)
            yield from edge._close_gaps()
            yield from self.trying(edge.seen)
            self.next = self._choose()[1]


def least_win(variant: Variant, meter: Meter) -> Number:
    """The win chance below which a setting is of no use to a game master."""
    present = meter.figure(variant, "win")
    assert present is not None
    return present if present.high < WINNABLE else Number.of(WINNABLE)


def winnable(search: DialSearch) -> DialSearch:
    """A search that has run; or, if it offers a setting below `least_win`, another among those that are not."""
    variant, dial, meter = search.variant, search.dial, search.meter
    floor = least_win(variant, meter)
    offered = [search.at(setting) for setting in (search.best, search.next) if setting is not None]
    if not any(surely_below(win, floor) for win in meter.figures(offered, "win")):
        return search
    covered = dial.settings[: dial.settings.index(search.highest) + 1]
    edge = DialSearch(variant, dial._replace(settings=covered), "win", floor, meter, goes_exact=False)
    run([edge])
    if edge.best is None or edge.next is None:
        return search
    settings: Sequence[int]
    if dial.try_all:
        settings = [setting for setting in sorted(edge.seen) if edge.meets(setting)]
    else:
        settings = range(covered[0], edge.best + 1) if edge.best < edge.next else range(edge.best, covered[-1] + 1)
    narrowed = dial._replace(settings=settings, try_all=len(settings) <= SHORT)
    again = DialSearch(variant, narrowed, search.want.of, search.target, meter)
    run([again])
    return again
