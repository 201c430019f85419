"""Formulas: the same engine and solver, with a symbol for the chance that a check passes."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from markov_skill.effort import Effort
from markov_skill.engine.lazy import Lazy
from markov_skill.engine.model import Model, start_of
from markov_skill.engine.trace import Die, Trace, weights_before
from markov_skill.errors import InputError, LimitError
from markov_skill.rules import Check, Setup
from markov_skill.solver.exact import Exact
from markov_skill.solver.field import Field
from markov_skill.solver.flow import Flow

MOST_STATES = 20_000
MOST_TERMS = 20_000
MOST_SYMBOLS = 24


class NewSymbol(Exception):
    """The rules have come to a check for which there is no symbol yet."""


class Cuts(dict[int, Any]):
    """A check's weight before each place among its totals, known only where a formula can say it."""

    def __missing__(self, place: int) -> Any:
        raise InputError(
            "There is no formula in the chance of a check alone, since these rules also depend on how much a check "
            "passes or misses by. Turn those rules off, or use table for the numbers."
        )


class Natural(Lazy):
    """The die itself. That it shows a certain face, such as a 20, has its plain chance whatever the DC."""

    __slots__ = ("needed",)
    needed: int

    def __lt__(self, other: Any) -> bool:
        die: Any = self.source
        faces = die.dice.spread.totals
        if other != self.needed and faces[0] < other <= faces[-1]:
            if not faces[0] < self.needed <= faces[-1]:
                raise InputError(
                    "These rules look at the die of a check that cannot pass or cannot miss, so a formula in its "
                    "chance would not hold. Choose a DC at which every check can go either way."
                )
            die.before[other - die.totals[0]] = weights_before(die.dice)[sum(face < other for face in faces)]
        elif other != self.needed:
            return bool(other > faces[-1])
        return super().__lt__(other)


def formula(setup: Setup, of: str, symbol: Callable[[Check], str], effort: Effort | None = None) -> Any:
    """An ending's chance or a tally's total under typical play, as a sympy expression.

    `symbol` names the chance that a check passes. The habits of typical play stay as they are at these settings.
    """
    names: list[str] = []
    while True:
        try:
            return _formula(setup, of, symbol, names, effort or Effort())
        except NewSymbol as new:
            names.append(new.args[0])
            if len(names) > MOST_SYMBOLS:
                raise LimitError(f"The formula passes the limit of {MOST_SYMBOLS} symbols. Use fewer.") from None


def _formula(setup: Setup, of: str, symbol: Callable[[Check], str], names: list[str], effort: Effort) -> Any:
    import sympy

    functions = sympy.field([sympy.Symbol(name) for name in names or ["p"]], sympy.ZZ)[0]
    chances = dict(zip(names, functions.ring.gens, strict=False))

    class Symbolic(Trace):
        __slots__ = ()

        def _natural(self, check: Check) -> Any:
            check.dc, check.modifier, check.bonus = int(check.dc), int(check.modifier), int(check.bonus)
            if (name := symbol(check)) not in chances:
                raise NewSymbol(name)
            needed, faces, whole = (
                check.dc - check.modifier - check.bonus,
                check.dice.spread.totals,
                weights_before(check.dice)[-1],
            )
            totals = range(min(needed, faces[0]) - 1000, max(needed, faces[-1]) + 1000)
            cuts = Cuts({0: 0, needed - totals[0]: whole * (1 - chances[name]), len(totals): whole})
            self._dice.append(Die(self, check.dice, self._event(), totals, cuts))  # type: ignore[arg-type]
            natural = Natural(self._dice[-1])
            natural.needed = needed
            return natural

    def ratio(numerator: Any, denominator: Any) -> Any:
        return functions.new(functions.ring(numerator), functions.ring(denominator))

    model = Model([start_of(setup)], False, Effort(True, effort.limits, effort.progress), Symbolic, ratio)
    explorer = model.settled(lambda: (found := model.explorer(), found.run(MOST_STATES))[0])
    if explorer.done < explorer.numbering.count:
        raise LimitError(f"A formula has a limit of {MOST_STATES:,} states. Make the challenge smaller.")
    field = Field(functions, _parts, _lcm, ratio, _terms)
    exact = Exact(Flow.of(chain := explorer.chain()), model.effort, field)
    visits = exact.visits(0)
    if of in model.tallies:
        tally = model.tallies.index(of)
        if exact.chance_of(visits, exact.flow.endless(tally)):
            return sympy.oo
        return visits.total(*exact.tallied(tally), exact.denominator).as_expr()
    if of == "never":
        return exact.chance_of(visits, exact.flow.trapped.nonzero()[0]).as_expr()
    wanted = [number for ending, number in model.tree.endings.items() if ending.name == of]
    return visits.total(*exact.expected(np.isin(~chain.target, wanted).nonzero()[0]), exact.denominator).as_expr()


def _parts(function: Any) -> tuple[Any, Any]:
    return function.numer, function.denom


def _lcm(*polynomials: Any) -> Any:
    return reduce(lambda one, other: one.lcm(other), polynomials)


def _terms(polynomial: Any) -> int:
    return len(polynomial)
