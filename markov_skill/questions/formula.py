"""A chance or a total as a formula in the chances of the checks, and where two such formulas cross."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from markov_skill import analysis
from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.errors import InputError, LimitError
from markov_skill.language import Source
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading, settings_text
from markov_skill.output.document import Bullets, Document, Heading, Paragraph, Verbatim, listing
from markov_skill.output.markup import to_latex
from markov_skill.output.numbers import decimal, percent, percent_in_full
from markov_skill.parsing.values import read_assignments
from markov_skill.questions.asking.question import CHALLENGE, Option, Question
from markov_skill.questions.asking.subject import ChallengeSource, Given, Subject, subject_of
from markov_skill.rules import OneOf, Play
from markov_skill.rules.text import words
from markov_skill.searches.measure import figure_named, totals_of
from markov_skill.symbolic import solving
from markov_skill.symbolic.symbols import Kind, Link, Namer, Symbol, link

SYMBOLS = OneOf("kind", ("kind", "one", "character"), "which checks share a symbol")
SYMBOLS.name = "symbols"
MOST_DEGREE = 400
P = sympy.Symbol("p")
HABITS = "Choices stay as typical play makes them with this party, and a natural 1 or 20 keeps its plain chance."
CYCLIC = "Play can go round in circles, so it may not hold at the very ends of a chance's range, such as 0%."


@dataclass(frozen=True, repr=False)
class Formula(Answer):
    """`expression` is sympy's. With one symbol, `link` says what each kind of check's chance is in terms of it."""

    context: Context
    of: str
    is_total: bool
    expression: Any
    symbols: list[Symbol]
    link: Link | None
    ranges: dict[str, tuple[Fraction, Fraction]]
    """The least and the most chance for which it holds, where rules limit that. A link has its own."""
    cyclic: bool
    """Play can go round in circles, so it may fail at the very ends of a range."""
    holds_here: bool = True
    """False where a check that is sure or hopeless keeps play from ending, which the formula cannot show."""

    @cached_property
    def here(self) -> Number | None:
        """Its value for this party, if each symbol has one chance here and the value is finite."""
        if not self.holds_here or any(len(symbol.chances) != 1 for symbol in self.symbols):
            return None
        value = self.expression.xreplace({sympy.Symbol(name): sympy.S(chance) for name, _, (chance,) in self.symbols})
        return Number.of(Fraction(value.p, value.q)) if value.is_Rational else None

    def _sympy_(self) -> Any:
        return self.expression

    def view(self) -> View:
        return View(document, data, {"latex": latex}, maths=maths)


class Crossing(NamedTuple):
    """`exact` is a sympy number: a fraction, a radical or a polynomial's root. `bounds` are proven to hold it."""

    exact: Any
    polynomial: Any
    bounds: Number


@dataclass(frozen=True, repr=False)
class BreakEven(Answer):
    """`higher` has an entry for each stretch that the crossings make: 0 or 1 for a variant, None if they are equal."""

    contexts: tuple[Context, Context]
    of: str
    expressions: tuple[Any, Any]
    link: Link
    crossings: list[Crossing]
    higher: list[int | None]

    def view(self) -> View:
        return View(break_even_document, break_even_data, {"latex": break_even_latex})


def formula(subject: Subject, /, of: str = "win", symbols: str = "kind", *, play: str | None = None) -> Formula:
    """The win chance or a length in terms of the chance of a check."""
    setup, play, effort = subject.parts(play)
    _refuse_optimal(play)
    context, of = noticing_context(setup, play, effort), figure_named([setup], of)
    namer = Namer(setup.build(), SYMBOLS.read(symbols))
    expression, ranges, cyclic = solving.formula(setup, of, namer, effort)
    named, tied = namer.symbols(), None
    if namer.way == "one":
        tied, ranges = link([namer], [ranges], P), {}
        expression = _in_one(expression, namer.kinds, tied)
        named = [Symbol("p", tied.meaning, named[0].chances if len(named) == 1 else ())]
    answer = Formula(context, of, of in totals_of(setup), _tidy(expression), named, tied, ranges, cyclic)
    if cyclic and answer.here is not None:
        (solved,) = analysis.sweep([setup], play, of, replace(effort, exact=True))
        return answer if solved == answer.here else replace(answer, holds_here=False)
    return answer


def break_even(subject: Subject, /, other: Subject | ChallengeSource, of: str = "win") -> BreakEven:
    """The chances of a check at which two variants are equal, for characters who all have one modifier."""
    (one, play, effort), two = subject.parts(), subject_of(other).setup
    _refuse_optimal(play)
    contexts = noticing_context(one, play, effort), noticing_context(two, play, effort)
    of = figure_named([one, two], of)
    namers = [Namer(setup.build(), "one") for setup in (one, two)]
    found = [solving.formula(setup, of, namer, effort) for setup, namer in zip((one, two), namers, strict=True)]
    if any(each.expression == sympy.oo for each in found):
        raise InputError(f"One variant may never end, so its expected {of} is infinite. Compare the win chance.")
    tied = link(namers, [each.ranges for each in found], P)
    first, second = (_in_one(each.expression, namer.kinds, tied) for each, namer in zip(found, namers, strict=True))
    gap = sympy.field([P], sympy.QQ)[0](first - second)
    crossings = _crossings(sympy.Poly(gap.numer.as_expr(), P), tied) if gap else []
    edges = [Number.of(tied.low), *(crossing.bounds for crossing in crossings), Number.of(tied.high)]
    signs = [(first - second).xreplace({P: sympy.S((below.high + above.low) / 2)}) for below, above in pairwise(edges)]
    higher = [None if not sign else int(bool(sign < 0)) for sign in signs]
    return BreakEven(contexts, of, (_tidy(first), _tidy(second)), tied, crossings, higher)


def _refuse_optimal(play: Play) -> None:
    if play == "optimal":
        raise InputError(
            "Optimal play has no single formula: the best choices change as the chances do, so it is the highest of "
            "many formulas. Use typical play, or table for the numbers."
        )


def _in_one(expression: Any, kinds: dict[str, Kind], tied: Link) -> Any:
    chances = {sympy.Symbol(name): tied.chances[kind] for name, kind in kinds.items()}
    if expression == sympy.oo or all(symbol == chance for symbol, chance in chances.items()):
        return expression
    return sympy.factor(sympy.field([P], sympy.QQ)[0](expression.xreplace(chances)).as_expr())


def _tidy(factored: Any) -> Any:
    """Takes a leading minus into a factor, so that -p**4*(4*p - 5) reads p**4*(5 - 4*p)."""
    factors = list(sympy.Mul.make_args(factored))
    sums = [place for place, factor in enumerate(factors) if factor.is_Add]
    if not (sums and factors[0].is_negative):
        return factored
    factors[0], factors[sums[-1]] = -factors[0], -factors[sums[-1]]
    return sympy.Mul(*factors)


def _crossings(gap: Any, tied: Link) -> list[Crossing]:
    """The real roots strictly inside the range in which the link holds."""
    if gap.degree() > MOST_DEGREE:
        raise LimitError(f"The formulas are past the limit of degree {MOST_DEGREE}. Make the challenges smaller.")
    crossings = []
    for factor, _ in gap.factor_list()[1]:
        isolated = factor.intervals(sqf=True)
        for place, (low, high) in enumerate(isolated):
            if high < tied.low or low > tied.high:
                continue
            if factor.degree() == 1:
                low = high = -factor.nth(0) / factor.nth(1)
            else:
                low, high = factor.refine_root(low, high, eps=sympy.Rational(1, 10**20))
            if tied.low < low and high < tied.high:
                bounds = Number(Fraction(low.p, low.q), Fraction(high.p, high.q))
                crossings.append(Crossing(sympy.rootof(factor, place), factor.as_expr(), bounds))
    return sorted(crossings, key=lambda crossing: crossing.bounds.low)


def command(
    given: Given, challenge: Source, of: str = "win", symbols: str | None = None,
    against: str | None = None, against_set: Sequence[str] = (), against_with: Sequence[str] = (),
) -> Formula | BreakEven:  # fmt: skip
    """The win chance or an expected total as a formula in the chance that a check passes."""
    subject = given.subject(challenge)
    if not (against or against_set or against_with):
        return formula(subject, of, symbols or "kind")
    if symbols not in (None, "one"):
        raise InputError("A break-even point is a value of one symbol. Leave out --symbols.")
    settings, rules = {**given.settings, **read_assignments(against_set)}, (*given.rules, *against_with)
    return break_even(subject, replace(given, settings=settings, rules=rules).subject(against or challenge), of)


QUESTION = Question(
    command,
    {
        "challenge": CHALLENGE,
        "of": Option("An ending, or a total such as checks.", "NAME"),
        "symbols": Option(
            "A symbol for each kind of check (the default), one for all, or one for each character.",
            choices=SYMBOLS.options,
        ),
        "against": Option("Break even with this challenge.", "CHALLENGE", completes="challenge"),
        "against_set": Option("Break even with this setting.", "NAME=VALUE", "texts"),
        "against_with": Option("Break even with this house rule.", "RULE", "texts", completes="rule"),
    },
    ("text", "json", "latex", "markdown", "html"),
    takes="given",
    notes="With an --against option, the chances at which a second variant breaks even with the first. "
    "The second has the first's party, settings and house rules, and then its own.",
)


# How it reads


def document(answer: Formula) -> Document:
    return [heading(answer.context), Verbatim(f"{answer.of} = {answer.expression}"), *_remarks(answer)]


def _remarks(answer: Formula) -> Document:
    lines = [
        f"{name} is the chance that {meaning} passes{_here(chances)}." for name, meaning, chances in answer.symbols
    ]
    lines += [_range_line(name, *ends) for name, ends in answer.ranges.items()]
    lines += _link_lines(answer.link)
    if answer.cyclic and answer.holds_here:
        lines.append(CYCLIC)
    blocks: Document = [Bullets(lines)]
    if answer.here:
        value = decimal(answer.here) if answer.is_total else percent_in_full(answer.here)
        blocks.append(Paragraph(f"With those chances it is {value}."))
    elif not answer.holds_here:
        blocks.append(Paragraph("It holds only for chances above 0% and under 100%. For this party, use solve.", "bad"))
    elif answer.link or any(len(symbol.chances) > 1 for symbol in answer.symbols):
        blocks.append(Paragraph("This takes all characters as equally skilled. --symbols character tells them apart."))
    return [*blocks, Paragraph(HABITS, "note"), *footer(answer.context)]


def _here(chances: Sequence[Fraction]) -> str:
    ends = dict.fromkeys(_percent(chance) for chance in (*chances[:1], *chances[-1:]))
    return f" (here {' to '.join(ends)})" if ends else ""


def _percent(chance: Fraction) -> str:
    return percent(Number.of(chance), 0 if (chance * 100).denominator == 1 else 2)


def _link_lines(link: Link | None) -> list[str]:
    if link is None:
        return []
    lines = [f"Each {kind} passes with chance {chance}." for kind, chance in link.chances.items() if chance != P]
    if link.high - link.low < 1:
        lines.append(_range_line("p", link.low, link.high))
    return lines


def _range_line(name: str, low: Fraction, high: Fraction) -> str:
    return f"This is for {name} from {_percent(low)} to {_percent(high)}."


def latex(answer: Formula) -> str:
    return (
        f"{to_latex([heading(answer.context)])}\n{_display(answer.of, answer.expression)}\n{to_latex(_remarks(answer))}"
    )


def maths(answer: Formula) -> str:
    name = re.sub(r"[^\w]|_", " ", answer.of)
    return f"$\\displaystyle \\text{{{name}}} = {sympy.latex(answer.expression)}$"


def _display(name: str, expression: Any) -> str:
    return f"\\[ \\mbox{{{to_latex([Paragraph(words(name))]).strip()}}} = {sympy.latex(expression)} \\]\n"


def data(answer: Formula) -> dict[str, object]:
    return {
        "formula": str(answer.expression),
        "symbols": [symbol.name for symbol in answer.symbols],
        "of": answer.of,
        "latex": sympy.latex(answer.expression),
        "meanings": {symbol.name: symbol.meaning for symbol in answer.symbols},
        "chances": {symbol.name: symbol.chances for symbol in answer.symbols},
        "range": answer.link and [answer.link.low, answer.link.high],
        "ranges": answer.ranges,
        "ends_included": not answer.cyclic,
        "here": answer.here,
        **context_data(answer.context),
    }


def break_even_document(answer: BreakEven) -> Document:
    formulas = [f"{letter}: {answer.of} = {each}" for letter, each in zip("AB", answer.expressions, strict=True)]
    roots = [
        f"p = {crossing.exact}" if crossing.polynomial.as_poly().degree() < 3 else f"{crossing.polynomial} = 0"
        for crossing in answer.crossings
    ]
    exactly: Document = [Paragraph("Exactly, they are equal where:"), Verbatim("\n".join(roots))] if roots else []
    return [*_verdict(answer), Verbatim("\n".join(formulas)), *exactly, *_terms(answer)]


def _verdict(answer: BreakEven) -> Document:
    points = [decimal(crossing.bounds, 6) for crossing in answer.crossings]
    lead = f"They break even at p = {listing(points)}." if points else "They never break even."
    edges = [f"{float(answer.link.low):g}", *points, f"{float(answer.link.high):g}"]
    stretches = [
        f"From p = {low} to {high}, {words(answer.of)} is higher in {'AB'[higher]}."
        for (low, high), higher in zip(pairwise(edges), answer.higher, strict=True)
        if higher is not None
    ]
    names = [f"{letter}: {_variant(context)}" for letter, context in zip("AB", answer.contexts, strict=True)]
    return [
        Heading("Break-even"),
        Bullets(names),
        Paragraph(lead if stretches else "They have the same formula, and are always equal.", "lead"),
        *map(Paragraph, [" ".join(stretches)] if stretches else []),
    ]


def _terms(answer: BreakEven) -> Document:
    meaning = f"p is the chance that {answer.link.meaning} passes, the same for every character in both."
    notices = dict.fromkeys(Paragraph(notice, "bad") for context in answer.contexts for notice in context.notices)
    return [Bullets([meaning, *_link_lines(answer.link)]), *notices, Paragraph(HABITS, "note")]


def _variant(context: Context) -> str:
    return heading(context).text + (f" ({settings_text(context.settings)})" if context.settings else "")


def break_even_latex(answer: BreakEven) -> str:
    displays = [_display(f"{answer.of} in {name}", each) for name, each in zip("AB", answer.expressions, strict=True)]
    displays += [f"\\[ {sympy.latex(crossing.polynomial)} = 0 \\]\n" for crossing in answer.crossings]
    return "\n".join([to_latex(_verdict(answer)), *displays, to_latex(_terms(answer))])


def break_even_data(answer: BreakEven) -> dict[str, object]:
    return {
        "of": answer.of,
        "break_even": [
            {"at": crossing.bounds, "exact": str(crossing.exact), "root_of": str(crossing.polynomial)}
            for crossing in answer.crossings
        ],
        "higher": answer.higher,
        "range": [answer.link.low, answer.link.high],
        "formulas": [str(expression) for expression in answer.expressions],
        "symbols": ["p"],
        "meanings": {"p": answer.link.meaning},
        "variants": [context_data(context) for context in answer.contexts],
    }
