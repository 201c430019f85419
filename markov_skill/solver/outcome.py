"""The answer for a chain: exact where that is not too long, and otherwise a narrow interval."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from markov_skill.chain import Chain
from markov_skill.effort import Effort
from markov_skill.number import Number
from markov_skill.solver.exact import Exact
from markov_skill.solver.field import TooLong
from markov_skill.solver.flow import Flow, Outcome

WIDEST = Fraction(9, 10**13)
CHEAP = 1e7
"""Edges times cells, up to which a second try in extended precision costs little."""


def outcome_of(chain: Chain, start: int, effort: Effort) -> Outcome | None:
    """None if the chain has axes, and cannot be bounded closely enough with them."""
    flow = Flow.of(chain)
    if not chain.pools:
        with suppress(TooLong):
            return Exact(flow, effort).outcome(start)
    from markov_skill.solver.bounds import Bounded, Unsure

    found = None
    for dtype in (np.float64, np.longdouble):
        with suppress(Unsure):
            endings, never, totals = Bounded(flow, dtype, effort).outcome(start)
            figures = [sum(endings.values(), never or Number.of(0)), *(total for total in totals if total)]
            if all(map(is_narrow, figures)):
                endings = {ending: _at_most_1(chance) for ending, chance in endings.items()}
                found = Outcome(endings, never and _at_most_1(never), totals)
                if len(chain.source) * chain.cells > CHEAP or all(each.high - each.low < WIDEST for each in figures):
                    break
    return found or (None if chain.pools else Exact(flow, replace(effort, exact=True)).outcome(start))


def is_narrow(number: Number) -> bool:
    """For a total over 1, as a share of its size."""
    return number.high - number.low < WIDEST * max(Fraction(1), number.low)


def _at_most_1(chance: Number) -> Number:
    return Number(chance.low, min(chance.high, Fraction(1)))
