"""Dice in formulas. Dice that are added or compared among themselves become one roll, which the engine finds cheap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from markov_skill.errors import InputError
from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.functions import check_count, function_of
from markov_skill.language.compiler.notation import Notation
from markov_skill.language.compiler.overwriting import reading_check
from markov_skill.language.compiler.scope import Numeric, Scope, expanded, within_limits
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.terms import Term, tested
from markov_skill.language.source import placed
from markov_skill.rules import Dice, d, exploding, keep
from markov_skill.rules.dice.after_keeping import keep_then_roll
from markov_skill.rules.dice.kinds import constant, counting, exploding_hits, marked, rerolling, twice, with_symbols
from markov_skill.rules.dice.named import named


class Handful:
    """Compiled dice. `dice` is set if they are known before play."""

    def __init__(self, run: Callable[[Moment], Dice], dice: Dice | None = None) -> None:
        self.run, self.dice = run, dice


def is_dice(node: Node) -> bool:
    if function := function_of(node):
        return bool(node.parts) and all(map(is_dice, node.parts)) if function.of_dice else function.make is None
    if node.kind == "+":
        return is_dice(node.parts[1]) and is_dice(node.parts[0])
    return node.kind in ("dice", "named")


def is_only_dice(node: Node, scope: Scope) -> bool:
    """Whether it is only dice, once values are written out."""
    if node.kind == "name" and node.value in scope.words.values and node.value not in scope.names:
        written, inner = expanded(node.value, scope)
        return _is_only_dice(written.node, inner)
    if node.kind in ("+", "if"):
        return all(_is_only_dice(part, scope) for part in node.parts[-2:])
    return is_dice(node)


_is_only_dice = within_limits(is_only_dice)


def rolled(node: Node, scope: Scope, numeric: Numeric) -> Term:
    """Dice where a number is wanted are rolled there and then."""
    dice, nonnegative = to_roll(node, scope, numeric)

    def run(moment: Moment) -> int:
        ready = dice.run(moment)
        moment.scene.announce_roll(scope.subject)
        return moment.scene.roll(ready)

    return Term(run, nonnegative=nonnegative)


def to_roll(node: Node, scope: Scope, numeric: Numeric) -> tuple[Handful, bool]:
    """The dice, and whether their total is never negative."""
    scope.require("Dice", "dice")
    dice = handful(node, scope, numeric)
    return dice, dice.dice.pmf.totals[0] >= 0 if dice.dice else node.kind == "dice" and not node.value.fate


@within_limits
def handful(node: Node, scope: Scope, numeric: Numeric) -> Handful:
    """Dice that are not rolled yet, as for `dice = 2d10`."""
    if node.kind == "dice":
        return _made(_notation(node.value, scope), _dice_numbers(node, scope, numeric))
    if node.kind == "named":
        return _made(partial(named, name=node.value), [handful(node.parts[0], scope, numeric)])
    if node.kind == "name" and node.value == "dice":
        scope.require("dice", "check")
        return Handful(reading_check("dice", lambda moment: moment.check.dice))
    if node.kind == "name" and node.value in scope.words.values:
        written, inner = expanded(node.value, scope)
        return placed(written.place, lambda formula: handful(formula, inner, numeric))(written.node)
    if node.kind in ("+", "-"):
        sides = [handful(part, scope, numeric) for part in node.parts]
        return _made(Dice.__add__ if node.kind == "+" else Dice.__sub__, sides)
    if node.kind == "if":
        holds = tested(numeric(node.parts[0], scope))
        chosen, other = (handful(part, scope, numeric) for part in node.parts[1:])
        return Handful(lambda moment: (chosen if holds(moment) else other).run(moment))
    function = function_of(node)
    if function and function.of_dice and node.parts:
        return _made(function.of_dice, [handful(part, scope, numeric) for part in node.parts])
    if function and function.make is None:
        check_count(node, function)
        make = {"die": _own_die, "copies": _copies, "hits": _hits, "better": _twice, "worse": _twice}[node.value]
        return make(node, scope, numeric)
    if node.parts and node.parts[0].kind == "dice" and (doubt := node.parts[0].value.doubt) and doubt.is_comparison:
        raise InputError(doubt.text)
    return _made(constant, _numbers([node], scope, numeric))


def _numbers(nodes: Sequence[Node], scope: Scope, numeric: Numeric) -> list[Term]:
    return [numeric(node, scope) for node in nodes]


def _dice_numbers(dice: Node, scope: Scope, numeric: Numeric) -> list[Term]:
    """Their count, their sides and the number kept. A bonus must not turn a character's d6 into a d7."""
    in_sides: set[str] = set()
    terms = [numeric(part, scope.but(used=in_sides) if place == 1 else scope) for place, part in enumerate(dice.parts)]
    scope.used.update(in_sides)
    system = scope.words.system
    if in_sides & {"rating", "modifier", "modifier()"} and "party_bonus" not in in_sides and system.party_bonus:
        raise InputError(
            f"party_bonus cannot apply to {system.name}: a character's number is the size of his die. "
            "Give the party other dice, or add a bonus to the roll."
        )
    return terms


def _made(make: Callable[..., Dice], parts: Sequence[Term | Handful]) -> Handful:
    def run(moment: Any) -> Dice:
        return make(*(whole(part.run(moment)) if isinstance(part, Term) else part.run(moment) for part in parts))

    if not all(part.fixed if isinstance(part, Term) else part.dice for part in parts):
        return Handful(run)
    dice = run(None)
    return Handful(lambda _: dice, dice)


def _notation(notation: Notation, scope: Scope, has_target: bool = False) -> Callable[..., Dice]:
    """Makes the dice from their count, their sides, and the number kept or else the face that each must reach."""
    if notation.exploding:
        scope.words.used.add("!")

    def make(count: int, sides: int, last: int = 0) -> Dice:
        die = _single(notation, sides, last if has_target else None)
        if not notation.keeping:
            return _several(count, die)
        kept = last if notation.keeping[0] == "k" else max(0, count - last)
        best = notation.keeping in ("kh", "dl")
        if notation.keeps_first:
            return _keep_first(notation, sides, _not_negative(count), kept, best)
        return keep(die, _not_negative(count), kept, best)

    return make


def _keep_first(notation: Notation, sides: int, count: int, kept: int, best: bool) -> Dice:
    """Only the dice that are kept explode, or are rerolled."""
    plain, treated = _single(Notation(notation.fate), sides, None), _single(notation, sides, None)
    text = keep(plain, count, kept, best).text + treated.text.removeprefix(plain.text)
    if notation.rerolling:
        new_roll = plain if notation.once else treated
        return keep_then_roll(text, plain, count, kept, best, notation.rerolling, new_roll, replaces=True)
    faces = notation.explodes_on or range(sides, sides + 1)
    return keep_then_roll(text, plain, count, kept, best, faces, treated, replaces=False)


def _single(notation: Notation, sides: int, target: int | None) -> Dice:
    """One of the dice. With a `target`, or with cs, it is worth 1 for a hit."""
    hits = notation.counting
    die = marked((-1, 0, 1)) if notation.fate else d(sides)
    if notation.rerolling:
        die = rerolling(die, notation.rerolling, notation.once)
    if notation.exploding:
        least = notation.explodes_on.start if notation.explodes_on else None
        if (notation.explodes_on and sides not in notation.explodes_on) or (hits and sides >= hits.stop):
            raise InputError(f"A d{sides} explodes on its highest faces, and counts those. Write as in 5d10x>=9cs>=8.")
        if (target := hits.start if hits else target) is None:
            return exploding(sides, least, die)
        if notation.exploding == "!!":
            return exploding(sides, least, die).scored(((target, 1),))
        return exploding_hits(sides, target, least, die)
    return counting(die, hits) if hits else die if target is None else die.scored(((target, 1),))


def _not_negative(count: int) -> int:
    if count < 0:
        raise InputError(f"{count} dice cannot be rolled. Keep the number at 0 or more, with max(0, ...).")
    return count


def _several(count: int, die: Dice) -> Dice:
    return die if count == 1 else die.times(_not_negative(count))


def _twice(node: Node, scope: Scope, numeric: Numeric) -> Handful:
    return _made(lambda dice: twice(dice, node.value == "better"), [handful(node.parts[0], scope, numeric)])


def _copies(node: Node, scope: Scope, numeric: Numeric) -> Handful:
    if not _is_die(node.parts[1], scope):
        raise InputError("copies takes a number and a die, as in copies(3, die(0, 1, 1)).")
    return _made(_several, [numeric(node.parts[0], scope), handful(node.parts[1], scope, numeric)])


def _is_die(node: Node, scope: Scope) -> bool:
    """Dice may be bounded or raised by plain numbers. Other arithmetic would be done once, on a single roll."""
    function = function_of(node)
    if node.kind in ("+", "-") or (function and function.of_dice):
        return all(part.kind == "number" or is_only_dice(part, scope) for part in node.parts)
    return is_only_dice(node, scope)


def symbols_in(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _own_die(node: Node, scope: Scope, numeric: Numeric) -> Handful:
    if not any(part.kind == "text" for part in node.parts):
        return _made(lambda *faces: marked(faces), _numbers(node.parts, scope, numeric))
    if not all(part.kind == "text" for part in node.parts):
        raise InputError("A die has numbers or symbols, not both. Write a blank side as '', as in die('', 'hit').")
    return _made(lambda: with_symbols(tuple(" ".join(symbols_in(part.value)) for part in node.parts)), [])


def _hits(node: Node, scope: Scope, numeric: Numeric) -> Handful:
    return _hits_among(node.parts[0], scope, numeric, numeric(node.parts[1], scope))


@within_limits
def _hits_among(dice: Node, scope: Scope, numeric: Numeric, target: Term) -> Handful:
    if dice.kind == "+":
        return _made(Dice.__add__, [_hits_among(part, scope, numeric, target) for part in dice.parts])
    if dice.kind == "named":
        return _made(partial(named, name=dice.value), [_hits_among(dice.parts[0], scope, numeric, target)])
    if dice.kind == "name" and dice.value in scope.words.values:
        written, inner = expanded(dice.value, scope)
        return _hits_among(written.node, inner, numeric, target)
    if dice.kind != "dice" or dice.value.keeping or dice.value.counting:
        raise InputError(_HITS)
    return _made(_notation(dice.value, scope, has_target=True), [*_dice_numbers(dice, scope, numeric), target])


_HITS = (
    "hits takes plain dice and the face that each must reach, as in hits(5d10, 8) or hits(2d8 + 3d6, 5). "
    "For dice that explode on 9 or more, write 5d10x>=9."
)
