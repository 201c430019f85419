"""A formula's tree becomes a closure. What is known before play, such as a parameter, is worked out once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import ceil, floor

from markov_skill.errors import InputError
from markov_skill.language.compiler import arithmetic, functions, rolls, single_dice, slips
from markov_skill.language.compiler.arithmetic import TESTS, Value, compared, minus, times, truth, whole
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.dcs import is_margin
from markov_skill.language.compiler.lookup import named_term
from markov_skill.language.compiler.names import game_name, is_dc
from markov_skill.language.compiler.scope import Scope, expanded, with_character, within_limits
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.terms import (
    Term,
    as_character,
    folded,
    note_comparison,
    position_of,
    shifted,
    tested,
)
from markov_skill.language.shapes import Written
from markov_skill.language.source import placed
from markov_skill.rules.text import name_key

OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "+": arithmetic.plus, "-": arithmetic.minus, "*": arithmetic.times, "/": arithmetic.divided,
    "mod": arithmetic.remainder, "**": arithmetic.power,
}  # fmt: skip


def formula(written: Written, scope: Scope) -> Term:
    """A whole formula that gives a number."""
    there = scope.but(place=written.place)
    term = placed(written.place, lambda node: numeric(node, there))(written.node)
    if not term.fixed:
        term.run = placed(written.place, term.run)
    return term


def dc_formula(written: Written, scope: Scope) -> Term:
    """A whole formula that gives a DC."""
    return shifted(formula(written, scope.but(unshifted=True)))


def condition(written: Written, scope: Scope) -> Callable[[Moment], bool]:
    return placed(written.place, tested)(formula(written, scope))


def constant(written: Written, scope: Scope) -> int:
    """A formula over parameters alone."""
    return whole(formula(written, scope.but(sees=frozenset(), where="before play")).run(None))  # type: ignore[arg-type]


def numeric(node: Node, scope: Scope) -> Term:
    term = compiled(node, scope)
    if term.is_text:
        raise InputError(f"{str(node.value)[:40]!r} is text, where a number is needed. Compare it with == instead.")
    return term


@within_limits
def compiled(node: Node, scope: Scope) -> Term:
    if scope.unshifted and (node.kind in (*TESTS, "tests", "and", "or", "not") or is_margin(node)):
        scope = scope.but(unshifted=False)
    if node.kind in ("number", "text"):
        return Term.of(name_key(node.value) if node.kind == "text" else node.value)
    if node.kind == "range":
        raise InputError("A range of faces stands only in showing and reroll. Elsewhere, write as in: x in 1..3.")
    if term := single_dice.asked(node, scope, numeric):
        return term
    if node.kind == "name":
        return _named(node.value, scope)
    if rolls.is_dice(node):
        return rolls.rolled(node, scope, numeric)
    if node.kind == "call":
        return functions.called(node, scope, numeric)
    if node.kind == "index":
        return _indexed(node, scope)
    if node.kind in OPERATIONS:
        return _operation(node.kind, *(numeric(part, scope) for part in node.parts))
    if node.kind in TESTS or node.kind == "tests":
        for part in node.parts:
            slips.check_no_dash(part)
        return _tests(node.value or ("and", node.kind), [compiled(part, scope) for part in node.parts])
    return _conditional(node, scope) if node.kind == "if" else _logical(node, scope)


def _named(name: str, scope: Scope) -> Term:
    if scope.place.text.shipped:
        name = game_name(scope.words.system, name)
    if name in scope.names or name not in scope.words.values:
        term = scope.names.get(name) or named_term(name, scope)
        if isinstance(term, single_dice.NamedRoll):
            term.total_is_read = True
        shifts = (scope.words.held_shifts | scope.held_shifts).get(name, int(is_dc(name))) if scope.unshifted else 0
        if not shifts:
            return term
        return Term(lambda moment: minus(term.run(moment), times(moment.scene.dc_shift, shifts)))
    written, inner = expanded(name, scope)
    term = placed(written.place, lambda node: compiled(node, inner))(written.node)
    if not term.fixed and not term.counter:
        term.run = placed(written.place, term.run)
    return term


def _indexed(node: Node, scope: Scope) -> Term:
    scope.require(f"{node.value}[...]", "play")
    require_personal(node.value, scope)
    who, inner = position_of(numeric(node.parts[0], scope)), _named(node.value, with_character(scope))
    options = inner.options if inner.is_text else None
    return Term(
        lambda moment: as_character(who(moment), inner.run, moment),
        nonnegative=inner.nonnegative,
        counter=inner.counter,
        options=options,
    )


def require_personal(name: str, scope: Scope) -> None:
    if (counter := scope.words.counter(name, scope.place)) and not counter.by_character:
        raise InputError(f'{name} is shared by the party, so it takes no position. Give it per = "character".')


def _operation(sign: str, one: Term, other: Term) -> Term:
    operate, first, second = OPERATIONS[sign], one.run, other.run
    if sign == "mod" and one.counter and type(other.value) is int and 0 < other.value <= 100:
        one.counter.read_up_to(0, other.value)
    nonnegative = sign != "-" and one.nonnegative and other.nonnegative
    return folded(lambda moment: operate(first(moment), second(moment)), (one, other), nonnegative=nonnegative)


def _tests(signs: Sequence[str], terms: list[Term]) -> Term:
    """The first term against each of the others. `signs` begins with how the answers are joined."""
    subject, others = terms[0], terms[1:]
    for sign, other in zip(signs[1:], others, strict=True):
        _check_comparable(sign, subject, other)
    note_comparison(terms)
    if not subject.is_text and all(other.fixed for other in others):
        subject.cuts = {cut for other in others for cut in (ceil(other.value), floor(other.value) + 1)}
    test: Callable[[str, Value, Value], bool] = (lambda s, a, b: TESTS[s](a, b)) if subject.is_text else compared
    first, pairs = subject.run, [(sign, other.run) for sign, other in zip(signs[1:], others, strict=True)]
    if len(pairs) == 1:
        ((sign, second),) = pairs
        return folded(lambda moment: test(sign, first(moment), second(moment)), terms, nonnegative=True)
    joined = all if signs[0] == "and" else any

    def run(moment: Moment) -> bool:
        value = first(moment)
        return joined(test(sign, value, other(moment)) for sign, other in pairs)

    return folded(run, terms, nonnegative=True)


def _check_comparable(sign: str, one: Term, other: Term) -> None:
    if one.is_text != other.is_text:
        raise InputError("Text is compared with a number. Put a word in 'quotes', and a number in none.")
    if one.is_text and sign not in ("==", "!="):
        raise InputError(f"Text cannot be compared with {sign}. Use == or !=.")
    slips.check_word(one, other)
    slips.check_word(other, one)


def _logical(node: Node, scope: Scope) -> Term:
    terms = [numeric(node.parts[0], scope)]
    if node.kind == "not":
        holds = tested(terms[0])
        return folded(lambda moment: not holds(moment), terms, nonnegative=True)
    if any(part.kind == "number" for part in node.parts):
        raise InputError(f"A bare number stands beside {node.kind}. Compare each side, or write: natural in (19, 20).")
    is_settled = terms[0].fixed and truth(terms[0].value) == (node.kind == "or")
    terms.append(numeric(node.parts[1], _unless(is_settled, scope)))
    first, second = map(tested, terms)
    if is_settled:
        return Term.of(node.kind == "or")
    if node.kind == "and":
        return folded(lambda moment: first(moment) and second(moment), terms, nonnegative=True)
    return folded(lambda moment: first(moment) or second(moment), terms, nonnegative=True)


def _unless(is_ruled_out: bool, scope: Scope) -> Scope:
    return scope.but(is_ruled_out=True) if is_ruled_out else scope


def _conditional(node: Node, scope: Scope) -> Term:
    test = numeric(node.parts[0], scope)
    chosen = compiled(node.parts[1], _unless(test.fixed and not truth(test.value), scope))
    otherwise = compiled(node.parts[2], _unless(test.fixed and truth(test.value), scope))
    if chosen.is_text != otherwise.is_text:
        raise InputError("One of then and else gives text and the other a number. Make them alike.")
    if test.fixed:
        return chosen if truth(test.value) else otherwise
    holds, first, second = tested(test), chosen.run, otherwise.run
    return Term(
        lambda moment: first(moment) if holds(moment) else second(moment),
        nonnegative=chosen.nonnegative and otherwise.nonnegative,
        options=() if chosen.is_text else None,
    )
