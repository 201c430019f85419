"""What the language could carry out, but is surely not what the writer meant. It is refused, or else pointed out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from markov_skill.errors import InputError, suggest
from markov_skill.language.compiler.functions import function_of
from markov_skill.language.compiler.notation import Notation
from markov_skill.language.compiler.syntax import COMPARISONS, SIGN, Node, number
from markov_skill.language.compiler.terms import Term

MEANT = {"win": ("won", "wins", "victory", "success"), "loss": ("lose", "lost", "defeat", "fail", "failure")}
D20 = Node("dice", Notation(), (number(1), number(20)))


def meant(word: str, usual: Collection[str]) -> str | None:
    """The usual word that this one is a slip for, where a word of one's own would be allowed too."""
    if word in usual or not usual:
        return None
    from difflib import get_close_matches

    alike = [each for each in usual if word in MEANT.get(each, ()) or sorted(word) == sorted(each)]
    return next(iter(alike or get_close_matches(word, usual, cutoff=0.8)), None)


def check_word(known: Term, word: Term) -> None:
    """Text that can never be equal would make == never hold, and != always."""
    if not word.fixed or word.options:
        return
    if known.options and word.value not in known.options:
        raise InputError(f"{word.value!r} never comes up here. {suggest(word.value, dict.fromkeys(known.options))}")
    if other := meant(word.value, known.usual):
        raise InputError(f"{word.value!r} never comes up here. Did you mean {other!r}?")


def check_no_dash(node: Node) -> None:
    """For what is compared: 18-20 is -2."""
    if node.kind == "-" and node.value is None and all(part.kind == "number" for part in node.parts):
        low, high = (part.value for part in node.parts)
        if low < high:
            raise InputError(f"{low}-{high} is a subtraction. For a range, write as in: natural in {low}..{high}.")


def check_stored(name: str, sign: str, node: Node) -> None:
    """A number that is written out should be stored as it is written."""
    for value in _written_out(node):
        if value.denominator > 1:
            raise InputError(
                f"{name} holds whole numbers, so {value} would be rounded down. "
                f"Multiply all its amounts and its limit by {value.denominator}."
            )
        if value < 0 and (name, sign) == ("worth", "="):
            raise InputError("worth cannot go under 0. To take one away, write successes -= 1 or failures -= 1.")


def _written_out(node: Node) -> Iterator[Fraction]:
    """The plain numbers that a formula may come to: 0.5, 1/2 and -1, alone or as one of its cases."""
    if node.kind == "number":
        yield Fraction(node.value)
    elif cases := _cases(node):
        for case in cases:
            yield from _written_out(case)
    elif node.kind in ("+", "-") and node.value == SIGN:
        yield from (-value if node.kind == "-" else value for value in _written_out(node.parts[1]))
    elif node.kind == "/" and all(part.kind == "number" for part in node.parts) and node.parts[1].value:
        yield Fraction(node.parts[0].value) / node.parts[1].value


def _cases(node: Node) -> tuple[Node, ...]:
    if function := function_of(node):
        return node.parts[function.follows] if function.is_table else ()
    return node.parts[1:] if node.kind == "if" else ()


def where_instead(effect: str, events: Sequence[str], event: str) -> str:
    """Advice for an effect at the wrong event. Merely to move the rule would most often make it apply every time."""
    first = events[0]
    if effect in ("dc", "bonus", "modifier") and event != "skill choice":
        return (
            f"To change all later checks, write extra_{effect} here in place of {effect}, put extra_{effect} = 0 under "
            f'[counters], and add a rule with when = "before roll" and do = "{effect} += extra_{effect}".'
        )
    if event in ("success", "failure") and first == "after roll":
        return f'Do it at "after roll", with if = "{"passed" if event == "success" else "missed"}".'
    listed = ", ".join(map(repr, events))
    if first in ("before roll", "turn start", "skill choice") and len(events) < 3:
        return f"Do it at {listed}. To have it follow from this rule, set a counter here and test it there."
    return f"Do it at {listed}."


def asks_a_new_d20(condition: Node) -> bool:
    """Whether it compares a bare d20, as one might who means the check's own."""
    if condition.kind in ("and", "or", "not"):
        return any(map(asks_a_new_d20, condition.parts))
    return condition.kind in (*COMPARISONS, "tests") and _is_d20(condition.parts[0])


def _is_d20(node: Node) -> bool:
    return node.kind == "dice" and node._replace(value=node.value._replace(doubt=None)) == D20
