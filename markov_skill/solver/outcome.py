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
"""For a chance. For a total over 1, this share of its size."""


def outcome_of(chain: Chain, start: int, effort: Effort) -> Outcome | None:
    """None if the chain has axes, and cannot be bounded closely enough with them."""
    flow = Flow.of(chain)
    if not chain.pools:
        with suppress(TooLong):
            return Exact(flow, effort).outcome(start)
    from markov_skill.solver.bounds import Bounded, Unsure

    for dtype in (np.float64, np.longdouble):
        with suppress(Unsure):
            endings, never, totals = Bounded(flow, dtype, effort).outcome(start)
            chances = sum(endings.values(), never or Number.of(0))
            if all(is_narrow(number) for number in (chances, *totals) if number):
                return Outcome(
                    {key: _at_most_1(each) for key, each in endings.items()}, never and _at_most_1(never), totals
                )
    return None if chain.pools else Exact(flow, replace(effort, exact=True)).outcome(start)


def is_narrow(number: Number) -> bool:
    return number.high - number.low < WIDEST * max(1, number.low)


def _at_most_1(chance: Number) -> Number:
    return Number(chance.low, min(chance.high, Fraction(1)))
