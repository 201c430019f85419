"""Formulas: the same engine and solver, with a symbol for the chance that a check passes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from markov_skill.chain import Chain
from markov_skill.engine.model import Model, start_of
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import wanted_of
from markov_skill.limits import Effort
from markov_skill.rules import Setup
from markov_skill.solver.exact import Exact
from markov_skill.solver.flow import Flow
from markov_skill.solver.rewards import from_start
from markov_skill.symbolic.symbols import ThresholdThrow
from markov_skill.symbolic.thresholds import NewSymbol, Symbols, symbolic_trace

MOST_STATES = 20_000
MOST_SYMBOLS = 24


class Derived(NamedTuple):
    """A factored sympy expression, and the least and most chance of each symbol that cannot have every one."""

    expression: Any
    ranges: dict[str, tuple[Fraction, Fraction]]
    cyclic: bool
    """Play can go round in circles. At the end of a range a way out may close, and the formula then fails."""


def formula(setup: Setup, of: str, name_of: Callable[[ThresholdThrow], str], effort: Effort | None = None) -> Derived:
    """An ending's chance or a tally's total under typical play, whose habits stay as they are at these settings.

    `name_of` names the chance that a throw passes. The work starts again whenever it gives a new name.
    """
    names: list[str] = []
    while True:
        try:
            return _formula(setup, of, name_of, names, effort or Effort())
        except NewSymbol as new:
            names.append(new.args[0])
            if len(names) > MOST_SYMBOLS:
                raise LimitError(f"The formula passes the limit of {MOST_SYMBOLS} symbols. Use fewer.") from None


def _formula(
    setup: Setup, of: str, name_of: Callable[[ThresholdThrow], str], names: list[str], effort: Effort
) -> Derived:
    import sympy

    from markov_skill.solver.functions import Functions

    functions = Functions(len(names))
    symbols = Symbols(name_of, dict(zip(names, functions.symbols, strict=False)))
    model = Model([start_of(setup)], False, replace(effort, exact=True), symbolic_trace(symbols), functions.ratio)

    def explored() -> Chain:
        if not (explorer := model.explorer()).run(MOST_STATES):
            raise LimitError(f"A formula has a limit of {MOST_STATES:,} states. Make the challenge smaller.")
        return explorer.chain()

    flow = Flow.of(model.retrying(explored))
    symbols.check_assumptions()
    if (ratio := from_start(Exact(flow, model.effort, functions.field), 0, wanted_of(model, of))) is None:
        return Derived(sympy.oo, symbols.ranges, True)
    letters = [sympy.Symbol(name) for name in names or ["p"]]
    top, bottom = (_factors(polynomial, letters) for polynomial in (ratio.numerator, ratio.denominator))
    return Derived(sympy.Mul(*top, *(1 / factor for factor in bottom)), symbols.ranges, flow.has_cycles())


def _factors(polynomial: Any, symbols: list[Any]) -> list[Any]:
    import sympy

    def expression(factor: Any) -> Any:
        return sympy.Add(
            *(
                sympy.Mul(
                    int(coefficient),
                    *(each ** int(power) for each, power in zip(symbols, powers, strict=True) if power),
                )
                for powers, coefficient in factor.terms()
            )
        )

    content, factors = polynomial.factor()
    return [sympy.Integer(int(content)), *(expression(factor) ** int(power) for factor, power in factors)]
