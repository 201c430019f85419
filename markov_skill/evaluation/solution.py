"""Every ending and total of play from one state, and how far they are proven."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from typing import NoReturn

from markov_skill.chain import Chain
from markov_skill.engine.model import Model
from markov_skill.errors import UnprovenError
from markov_skill.evaluation.precision import on_typical_chain, outcome_of
from markov_skill.number import Number
from markov_skill.rules import NEVER, WIN, Ending
from markov_skill.rules.flow import OUTCOME

Totals = dict[str, Number | None]
"""Expected totals by name. One that is infinite is None."""


class Proof(Enum):
    """How the play that was found stands to the play that was asked for."""

    PROVEN = "proven"
    """It is that play."""
    NEARLY_BEST = "nearly the best"
    """It is the best as far as floating point can tell, both in its chance to win and in how it breaks ties."""
    WIN_ONLY = "only the win"
    """Its chance to win bounds the best play's. The best play may differ from it in all else."""
    TYPICAL_ONLY = "only typical play"
    """The same, and it is just typical play."""

    @property
    def has_totals(self) -> bool:
        """Whether the totals of the play that was found may stand as the answer."""
        return self in (Proof.PROVEN, Proof.NEARLY_BEST)


class UnprovenTotals(Totals):
    """Holds no total, and says why when it is asked for one."""

    def __missing__(self, name: str) -> NoReturn:
        raise UnprovenError("its expected totals")


@dataclass(frozen=True)
class Solution:
    """`endings` holds those that can happen, `NEVER` among them."""

    endings: dict[Ending, Number]
    found_totals: Totals
    """Those of the play that was found. Read `totals` instead, unless they are to be labelled as that."""
    states: int
    notices: tuple[str, ...] = ()
    """What the user should know, such as a house rule that never fired."""
    proof: Proof = Proof.PROVEN
    bounds: dict[str, Number] = field(default_factory=dict)
    """For some names of endings, a range that is narrower than the sum of the ranges of their details."""

    @property
    def totals(self) -> Totals:
        """Empty if they are not proven. To look one up then raises `UnprovenError`."""
        return self.found_totals if self.proof.has_totals else UnprovenTotals()

    def chance(self, name: str) -> Number:
        """Of the ending of that name, whatever its details; or of an outcome, by its name as a figure."""
        if name in self.bounds:
            return self.bounds[name]
        if name.startswith(OUTCOME) and not self.proof.has_totals:
            return Number(Fraction(0), Fraction(1))
        return sum((chance for ending, chance in self.endings.items() if ending.is_called(name)), Number.of(0))

    def figure(self, name: str) -> Number | None:
        """The total of that name, or else the chance of that ending."""
        return self.totals[name] if name in self.found_totals else self.chance(name)


def solution_of(model: Model, chain: Chain) -> Solution | None:
    """For play along this chain from its first start. None if it has axes, and cannot be bounded closely with them."""
    wanted_tallies = chain.labels.tallies[:, [model.tallies.index(name) for name in model.wanted]]
    chain = replace(chain, labels=replace(chain.labels, tallies=wanted_tallies))
    outcome = outcome_of(chain, int(chain.starts[0]), model.effort)
    if outcome is None:
        return None
    known_endings = list(model.tree.endings)
    endings = {known_endings[number]: chance for number, chance in outcome.endings.items()}
    if outcome.never:
        endings[NEVER] = outcome.never
    totals = dict(zip(model.wanted, outcome.totals, strict=True))
    return Solution(endings, totals, chain.states * chain.cells, tuple(model.starts[0].system.notices()))


def typical_solutions(model: Model, codes: Sequence[int]) -> list[Solution]:
    """One for each of these states, of a model that has no open choices."""
    return [on_typical_chain(model, [code], lambda chain: solution_of(model, chain)) for code in codes]


def widened(found: Solution, proof: Proof, ceiling: Fraction, possible: Collection[Ending]) -> Solution:
    """The solution of a play that was found, with every chance widened to hold that of the best play.

    The best play wins at least as often as the play found, and no more often than the `ceiling`. It comes to no other
    endings than those that are `possible`, whatever their details.
    """
    floor = found.chance(WIN.name).low
    win = Number(floor, max(ceiling, floor))
    if proof.has_totals:
        gain = win.high - win.low
        endings = {ending: _moved_by(gain, ending, chance) for ending, chance in found.endings.items()}
        return replace(found, endings=endings, proof=proof, bounds={WIN.name: win})
    candidates = list(dict.fromkeys([*found.endings, *possible]))
    other_names = {ending.name for ending in candidates} - {WIN.name}
    not_won = 1 - win if len(other_names) == 1 else Number(Fraction(0), 1 - win.low)
    bounds = dict.fromkeys(other_names, not_won) | {WIN.name: win}
    namesakes = Counter(ending.name for ending in candidates)
    endings = {}
    for ending in candidates:
        whole = bounds[ending.name]
        if whole.high:
            is_alone = namesakes[ending.name] == 1 and not ending.details
            endings[ending] = whole if is_alone else Number(Fraction(0), whole.high)
    return replace(found, endings=endings, proof=proof, bounds=bounds)


def _moved_by(gain: Fraction, ending: Ending, chance: Number) -> Number:
    """Any winning ending may have all of the gain, and any other ending may lose it."""
    if ending.name == WIN.name:
        return Number(chance.low, chance.high + gain).as_chance()
    return Number(chance.low - gain, chance.high).as_chance()
