"""The functions that a formula may call. All that the compiler knows of each is in its record in `FUNCTIONS`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from markov_skill.errors import InputError, RuleError, suggest
from markov_skill.language.compiler.arithmetic import (
    Value,
    compared,
    down,
    exact,
    greatest,
    least,
    plus,
    times,
    up,
    whole,
)
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.lookup import tagged_term
from markov_skill.language.compiler.scope import Numeric, Scope, with_character
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.terms import Term, as_character, folded, note_comparison, tested
from markov_skill.language.conditions import EXHAUSTION
from markov_skill.language.saves import save_key
from markov_skill.rules import Character, Dice, highest, lowest
from markov_skill.rules.party import ABILITIES
from markov_skill.rules.text import name_key

ANY = 1000


class FunctionCall(NamedTuple):
    """The values that a function is given, not compiled yet, and where it stands."""

    parts: Sequence[Node]
    scope: Scope
    numeric: Numeric

    def terms(self) -> list[Term]:
        return [self.numeric(part, self.scope) for part in self.parts]


class Function(NamedTuple):
    """`make` compiles a call that has from `fewest` to `most` values. It is None for one that makes dice."""

    make: Callable[[FunctionCall], Term] | None
    fewest: int
    most: int
    example: str
    follows: slice = slice(0)
    """The values of which its result is one, or is near one. A DC among them makes the result a DC."""
    is_table: bool = False
    """Whether those values are entries that it looks up, as an `if` does its two."""
    is_plain: bool = False
    """Whether it is arithmetic that can be done for every face of a die: it cannot fail, roll or choose."""
    of_dice: Callable[..., Dice] | None = None
    """If all its values are dice, this makes one roll of them."""


def function_of(node: Node) -> Function | None:
    return FUNCTIONS.get(node.value) if node.kind == "call" else None


def called(node: Node, scope: Scope, numeric: Numeric) -> Term:
    function = function_of(node)
    if function is None or function.make is None:
        raise InputError(f"There is no function {node.value!r}. {suggest(node.value, [*FUNCTIONS, 'showing'])}")
    check_count(node, function)
    return function.make(FunctionCall(node.parts, scope, numeric))


def check_count(call: Node, function: Function) -> None:
    if not function.fewest <= len(call.parts) <= function.most:
        name = call.value
        raise InputError(f"{name} is given {len(call.parts)} values. Write it as in {name}({function.example}).")


def _word(node: Node) -> str:
    if node.kind != "text":
        raise InputError("A skill, an ability, a trait or a tag is named here. Put it in 'single quotes'.")
    return name_key(node.value)


def _extreme(pick: Callable[[Value, Value], Value], call: FunctionCall) -> Term:
    terms = call.terms()
    if pick is least:
        note_comparison(terms)
    nonnegative = (all if pick is least else any)(term.nonnegative for term in terms)
    return folded(lambda moment: reduce(pick, [term.run(moment) for term in terms]), terms, nonnegative=nonnegative)


def _unary(change: Callable[[Value], Value], call: FunctionCall) -> Term:
    (term,) = call.terms()
    return folded(lambda moment: change(term.run(moment)), [term], nonnegative=term.nonnegative or change is _size)


def _size(value: Value) -> Value:
    return times(value, -1) if compared("<", value, 0) else value


def _nth(call: FunctionCall) -> Term:
    place, *entries = call.terms()
    note_comparison([place, Term.of(len(entries))])

    def run(moment: Moment) -> Value:
        wanted = place.run(moment)
        within = (entry for number, entry in enumerate(entries, 1) if compared("<", wanted, number + 1))
        return next(within, entries[-1]).run(moment)

    return folded(run, [place, *entries], nonnegative=all(entry.nonnegative for entry in entries))


def _chance(call: FunctionCall) -> Term:
    call.scope.require("chance", "dice")
    (term,) = call.terms()

    def run(moment: Moment) -> bool:
        chance = Fraction(exact(term.run(moment)))
        if not 0 <= chance <= 1:
            raise RuleError(f"A chance of {chance} is not from 0 to 1. Write it as in chance(25%) or chance(1/6).")
        moment.scene.announce_roll(call.scope.subject and f"{call.scope.subject}: does it happen?")
        return moment.scene.chance(chance)

    return Term(run, nonnegative=True)


def _choose(call: FunctionCall) -> Term:
    call.scope.require("choose", "dice")
    terms, ask = call.terms(), f"{call.scope.subject}: which number?"

    def run(moment: Moment) -> int:
        return moment.scene.choose(list(dict.fromkeys(whole(term.run(moment)) for term in terms)), ask=ask)

    return Term(run, nonnegative=all(term.nonnegative for term in terms))


def _check(call: FunctionCall) -> Term:
    call.scope.require("check", "dice")
    call.scope.require("check", "character")
    if call.scope.event in ("before roll", "after roll", "before save", "after save"):
        raise InputError(
            f"A check {call.scope.where} would set off the same rule again. Roll dice, or use a later event."
        )
    call.scope.used.add("check")
    dc, skills = call.numeric(call.parts[0], call.scope.but(unshifted=True)), [_word(part) for part in call.parts[1:]]
    if not dc.fixed:
        call.scope.words.used.add("check()")
    elif not call.scope.is_ruled_out:
        call.scope.words.resist_dcs.append(whole(dc.value))

    def run(moment: Moment) -> bool:
        scene, who = moment.scene, moment.who
        skill = scene.choose_skill(who, skills or scene.system.skills_at_hand(scene, who))
        return bool(scene.check(who, whole(dc.run(moment)), skill, kind="resist", counted=False))

    return Term(run, nonnegative=True)


def _save(call: FunctionCall) -> Term:
    scope = call.scope
    scope.require("save", "dice")
    scope.require("save", "character")
    if scope.event in ("before save", "after save"):
        raise InputError(f"A save {scope.where} would set off the same rule again. Roll dice, or use another event.")
    dc = call.numeric(call.parts[0], scope.but(unshifted=True))
    names = [save_key(_word(part)) for part in call.parts[1:]]
    return Term(
        lambda moment: scope.words.roll_save(moment, dict.fromkeys(names, whole(dc.run(moment)))), nonnegative=True
    )


def _suffers(call: FunctionCall) -> Term:
    """His levels of the exhaustion that consequences give."""
    if _word(call.parts[0]) != EXHAUSTION:
        raise InputError(f"Only exhaustion is kept for each character. Write suffers('{EXHAUSTION}').")
    call.scope.require("suffers", "character")
    if (counter := call.scope.words.exhaustion) is None:
        return Term.of(0)
    counter.open_reads += 1
    call.scope.words.used.add(counter.name)
    return Term(counter.read, nonnegative=True, counter=counter)


def _personal(read: Callable[[Character, str], int], call: FunctionCall) -> Term:
    word = _word(call.parts[0])
    call.scope.require(f"A character's {word}", "sheet")
    call.scope.used.add(f"{read.__name__}()")
    if read is Character.ability and word not in ABILITIES:
        raise InputError(f"There is no ability {word!r}. {suggest(word[:3], ABILITIES)}")
    nonnegative = read in (Character.has, Character.count)
    return Term(lambda moment: read(moment.scene.system.party[moment.who], word), nonnegative=nonnegative)


def _listed(needed: bool, call: FunctionCall) -> Term:
    """Whether the check's skill is on one of the character's lists."""
    word = _word(call.parts[0])
    call.scope.require(f"A character's {word}", "skill")
    call.scope.words.used.add("listed")
    return Term(
        lambda moment: moment.skill in moment.scene.system.party[moment.who].listed(word, needed), nonnegative=True
    )


def _in_skill(read: Callable[[Character, str], int | None], otherwise: int, call: FunctionCall) -> Term:
    """What the character's sheet gives him in the skill at hand."""
    call.scope.require(read.__name__, "skill")
    call.scope.words.used.add("listed")

    def run(moment: Moment) -> int:
        return (moment.skill and read(moment.scene.system.party[moment.who], moment.skill)) or otherwise

    return Term(run, nonnegative=True)


def _least_roll(call: FunctionCall) -> Term:
    """The skill is not read for one who has no least roll in any, so that all his checks share their work."""
    in_skill = _in_skill(Character.least_roll, 1, call).run
    return Term(
        lambda moment: in_skill(moment) if moment.scene.system.party[moment.who].has_least_roll() else 1,
        nonnegative=True,
    )


def _left(call: FunctionCall) -> Term:
    call.scope.require("left", "play")
    words, name = call.scope.words, str(call.parts[0].value)
    limited = [each for each, counter in words.borrowed.items() if counter.toward]
    if call.parts[0].kind != "name" or name not in limited:
        raise InputError(f"left takes a count whose limit ends {words.system.name}. {suggest(name, limited)}")
    call.scope.used.add(name)
    return Term(lambda moment: moment.scene.left(name))


def _across(gather: Callable[[Iterable[Value]], Value], asks: bool, call: FunctionCall) -> Term:
    """Over the whole party. If it `asks`, the formula is a condition."""
    if "party" not in call.scope.sees:
        call.scope.require("The party", "play")
    term = call.numeric(call.parts[0], with_character(call.scope))
    each = tested(term) if asks else term.run
    return Term(
        lambda moment: gather(as_character(who, each, moment) for who in moment.scene.system.everyone),
        nonnegative=asks or term.nonnegative,
    )


EVERY_VALUE = slice(None)
FUNCTIONS = {
    "min": Function(
        partial(_extreme, least), 2, ANY, "failures, 2", follows=EVERY_VALUE, is_plain=True, of_dice=lowest
    ),
    "max": Function(
        partial(_extreme, greatest), 2, ANY, "margin, 0", follows=EVERY_VALUE, is_plain=True, of_dice=highest
    ),
    "abs": Function(partial(_unary, _size), 1, 1, "margin", is_plain=True),
    "down": Function(partial(_unary, down), 1, 1, "level / 2", follows=EVERY_VALUE),
    "up": Function(partial(_unary, up), 1, 1, "party_size / 2", follows=EVERY_VALUE),
    "nth": Function(_nth, 2, ANY, "round, 12, 15, 18", follows=slice(1, None), is_table=True),
    "chance": Function(_chance, 1, 1, "25%"),
    "choose": Function(_choose, 2, ANY, "0, 1, 2", follows=EVERY_VALUE),
    "check": Function(_check, 1, ANY, "15, 'endurance'"),
    "save": Function(_save, 2, ANY, "15, 'con'"),
    "suffers": Function(_suffers, 1, 1, "'exhaustion'"),
    "modifier": Function(partial(_personal, Character.modifier), 1, 1, "'arcana'"),
    "ability": Function(partial(_personal, Character.ability), 1, 1, "'str'"),
    "has": Function(partial(_personal, Character.has), 1, 1, "'mage hand'"),
    "count": Function(partial(_personal, Character.count), 1, 1, "'hero_points'"),
    "listed": Function(partial(_listed, False), 1, 1, "'advantage'"),
    "must_list": Function(partial(_listed, True), 1, 1, "'proficient'"),
    "least_roll": Function(_least_roll, 0, 0, ""),
    "assured": Function(partial(_in_skill, Character.assured, 0), 0, 0, ""),
    "tagged": Function(lambda call: tagged_term(_word(call.parts[0]), call.scope), 1, 1, "'social'"),
    "left": Function(_left, 1, 1, "successes"),
    "anyone": Function(partial(_across, any, True), 1, 1, "wounds > 0"),
    "everyone": Function(partial(_across, all, True), 1, 1, "wounds > 0"),
    "party_count": Function(partial(_across, sum, True), 1, 1, "wounds > 0"),
    "party_sum": Function(partial(_across, partial(reduce, plus), False), 1, 1, "wounds"),
    "party_min": Function(partial(_across, partial(reduce, least), False), 1, 1, "wounds"),
    "party_max": Function(partial(_across, partial(reduce, greatest), False), 1, 1, "wounds"),
    "hits": Function(None, 2, 2, "5d10, 8"),
    "die": Function(None, 1, ANY, "0, 0, 1, 1, 2, 3"),
    "copies": Function(None, 2, 2, "3, die(0, 1, 1)"),
    "better": Function(None, 1, 1, "2d6"),
    "worse": Function(None, 1, 1, "2d6"),
}
