"""The single dice of a check, as in `showing(6)`, or of a roll that `let` has named, as in `roll.showing(6)`.

A sum of such counts, or of what several named dice are each worth, is asked of the scene as one number. The engine then
tells apart the values of the sum, and not those of its parts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce

from markov_skill.errors import InputError, suggest
from markov_skill.language.compiler.arithmetic import TESTS, Value, exact, plus, times, whole
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.functions import function_of
from markov_skill.language.compiler.lookup import note_roll_read
from markov_skill.language.compiler.overwriting import reading_check
from markov_skill.language.compiler.rolls import symbols_in, to_roll
from markov_skill.language.compiler.scope import Numeric, Scope
from markov_skill.language.compiler.syntax import Node, Summand, summands_of
from markov_skill.language.compiler.terms import Term
from markov_skill.rules import Dice
from markov_skill.rules.dice import faces
from markov_skill.rules.dice.kinds import untotalled
from markov_skill.rules.dice.named import among_named
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import TOTAL, Faces, Score, combined, showing, tabulated

QUESTIONS = {"highest_die": faces.highest_die, "lowest_die": faces.lowest_die, "matching": faces.matching}


class NamedRoll(Term):
    """`let name = dice`. Its `dice` are known before play, or else None."""

    __slots__ = ("dice", "dice_are_read", "handful", "key", "name", "subject", "total_is_read")

    def __init__(self, name: str, node: Node, scope: Scope, numeric: Numeric) -> None:
        self.handful, nonnegative = to_roll(node, scope, numeric)
        super().__init__(lambda moment: moment.names[name], nonnegative=nonnegative)
        self.name, self.key, self.dice, self.subject = name, f"dice of {name}", self.handful.dice, scope.subject
        self.total_is_read = self.dice_are_read = False

    def roll(self, moment: Moment) -> None:
        self._throw(moment, self.handful.run(moment), 0, None)

    def reroll(self, moment: Moment, some: Faces) -> None:
        scene, roll = moment.scene, moment.names[self.key]
        again = faces.dice_to_reroll(scene, roll, some)
        self._throw(moment, again, faces.total_held(scene, roll, some) if self.total_is_read else 0, (roll, some))

    def _throw(self, moment: Moment, dice: Dice, held: int, earlier: tuple[Roll, Faces] | None) -> None:
        if self.dice_are_read and not self.total_is_read:
            dice = untotalled(dice)
        moment.scene.announce_roll(self.subject)
        total = moment.scene.roll(dice)
        moment.names[self.key], moment.names[self.name] = Roll(dice, total, earlier=earlier), total + held


def named_roll(name: str, scope: Scope) -> NamedRoll:
    if not isinstance(named := scope.names.get(name), NamedRoll):
        raise InputError(f"{name} is no roll of dice. Name one earlier in this do, as in: let {name} = 5d6.")
    named.dice_are_read = True
    return named


def asked(node: Node, scope: Scope, numeric: Numeric) -> Term | None:
    """The term for a formula that is about single dice, and None for any other."""
    if node.kind in ("+", "-") and not scope.unshifted:
        return _sum(node, scope, numeric)
    if _roll_shown(node) is not None:
        return _counts([(1, node)], scope, numeric)
    roll_name, _, word = node.value.rpartition(".") if node.kind in ("name", "call") else ("", "", "")
    if node.kind == "name" and _is_of_check(node.value, scope):
        return _of_check(node.value, lambda _: among_named(TOTAL, node.value), scope, nonnegative=False)
    if _is_of_check(roll_name, scope):
        raise InputError(f"{node.value} cannot be asked. Write {roll_name} for the total, or {roll_name}.showing(6).")
    if not roll_name or (word not in QUESTIONS and roll_name not in scope.names):
        return None
    key = named_roll(roll_name, scope).key
    if node.kind == "call" or word not in QUESTIONS:
        known = ", ".join(f"{roll_name}.{each}" for each in ("showing(6)", *QUESTIONS))
        raise InputError(f"{node.value} cannot be asked in this way. Write one of: {known}.")
    return Term(lambda moment: QUESTIONS[word](moment.scene, moment.names[key]), nonnegative=word == "matching")


def _roll_shown(node: Node) -> str | None:
    """For a call of showing, the name of its roll, which is empty for the check's."""
    roll_name, _, word = node.value.rpartition(".") if node.kind == "call" else ("", "", "")
    return roll_name if word == "showing" else None


def faces_given(parts: Sequence[Node], scope: Scope, numeric: Numeric) -> Callable[[Moment], Faces]:
    """Numbers, ranges of them and symbols, as showing and reroll take them."""
    if not parts:
        raise InputError("Say which faces are meant, as in showing(6), showing(5..6) or reroll(1).")
    symbols = tuple(word for part in parts if part.kind == "text" for word in symbols_in(part.value) or [""])
    for word in symbols:
        if word not in scope.words.symbols:
            raise InputError(f"No die has the symbol {word!r}. {suggest(word, scope.words.symbols)}")
    ends = [
        [numeric(end, scope) for end in (part.parts if part.kind == "range" else [part])]
        for part in parts
        if part.kind != "text"
    ]
    for part in parts:
        if part.kind == "-" and part.value is None and all(end.kind == "number" for end in part.parts):
            raise InputError("A dash between faces is a subtraction. For a range, write as in showing(6..10).")

    def run(moment: Moment) -> Faces:
        spans = [[whole(end.run(moment)) for end in each] for each in ends]
        return Faces(tuple(range(span[0], span[-1] + 1) for span in spans), symbols)

    if all(end.fixed for each in ends for end in each):
        fixed = run(None)  # type: ignore[arg-type]
        return lambda _: fixed
    return run


def _counts(calls: Sequence[Summand], scope: Scope, numeric: Numeric) -> Term:
    """A sum of calls of showing, all on one roll."""
    name = _roll_shown(calls[0][1])
    given = [(sign, faces_given(call.parts, scope, numeric)) for sign, call in calls]
    nonnegative = all(sign > 0 for sign, _ in calls)

    def score(moment: Moment) -> Score:
        scores = tuple((sign, showing(each(moment))) for sign, each in given)
        return combined(scores) if scores[1:] else scores[0][1]

    if not name:
        return _of_check("showing", score, scope, nonnegative)
    if _is_of_check(name, scope):
        return _of_check(name, lambda moment: among_named(score(moment), name), scope, nonnegative)
    key = named_roll(name, scope).key
    return Term(lambda moment: faces.read(moment.scene, moment.names[key], score(moment)), nonnegative=nonnegative)


def _is_of_check(name: str, scope: Scope) -> bool:
    """Whether some of a check's dice have this name."""
    return name in scope.words.dice_names and name not in scope.names


def _of_check(word: str, score: Callable[[Moment], Score], scope: Scope, nonnegative: bool) -> Term:
    """A score of the check's dice, which a formula asks for by this word."""
    scope.require(word, "roll")
    scope.used.add("showing")

    def run(moment: Moment) -> int:
        return faces.read(moment.scene, faces.roll_of(moment.check), score(moment))

    return note_roll_read("showing", Term(reading_check("showing", run), nonnegative=nonnegative), scope)


def _sum(node: Node, scope: Scope, numeric: Numeric) -> Term | None:
    """None unless two or more of its parts can be asked as one number."""
    summands = list(summands_of(node))
    roll_names = [_roll_shown(part) for _, part in summands]
    dice = [_one_die_in(part, scope) for _, part in summands]
    roll_name = next((name for name in roll_names if name is not None and roll_names.count(name) > 1), None)
    if roll_name is not None:
        is_joined = [each == roll_name for each in roll_names]
    elif len(set(filter(None, dice))) > 1:
        is_joined = [die is not None for die in dice]
    else:
        return None
    joined = [summand for summand, is_in in zip(summands, is_joined, strict=True) if is_in]
    terms = [(1, _worths(joined, scope, numeric) if roll_name is None else _counts(joined, scope, numeric))]
    terms += [
        (sign, numeric(part, scope)) for (sign, part), is_in in zip(summands, is_joined, strict=True) if not is_in
    ]
    nonnegative = all(sign > 0 and term.nonnegative for sign, term in terms)
    return Term(
        lambda moment: reduce(plus, [times(term.run(moment), sign) for sign, term in terms]), nonnegative=nonnegative
    )


def _is_plain(node: Node) -> bool:
    """Whether it is arithmetic that can be done for any face, and that neither rolls nor chooses."""
    if node.kind in ("name", "number"):
        return "." not in str(node.value)
    function = function_of(node)
    is_safe = function.is_plain if function else node.kind in ("+", "-", "*", *TESTS)
    return is_safe and all(map(_is_plain, node.parts))


def _rolls_in(node: Node, scope: Scope) -> set[NamedRoll]:
    if node.kind == "name" and isinstance(named := scope.names.get(node.value), NamedRoll):
        return {named}
    return {named for part in node.parts for named in _rolls_in(part, scope)}


def _one_die_in(node: Node, scope: Scope) -> NamedRoll | None:
    """The one named roll that plain arithmetic depends on, if that is a single die with a highest face."""
    if len(rolls := _rolls_in(node, scope)) != 1 or not _is_plain(node):
        return None
    dice = (named := rolls.pop()).dice
    return named if dice and dice.reading is None and not dice.rethrown and not dice.pmf.open else None


def _worths(summands: Sequence[Summand], scope: Scope, numeric: Numeric) -> Term:
    """A sum of parts that each depend on one named die. Each die's share is worked out for all its faces."""
    by_die: dict[NamedRoll, Node] = {}
    for sign, part in summands:
        named = _rolls_in(part, scope).pop()
        by_die[named] = Node("+" if sign > 0 else "-", None, (by_die.get(named, Node("number", 0)), part))
    shares = [_Share(named, node, scope, numeric) for named, node in by_die.items()]

    def run(moment: Moment) -> Value:
        total: Value = 0
        terms = []
        for share in shares:
            inputs, roll = share.inputs_at(moment), moment.names[share.named.key]
            if not roll.earlier and (score := share.score(inputs)):
                terms.append((roll, score))
            else:
                total = plus(total, share.worth(inputs, share.named.run(moment)))
        return plus(total, moment.scene.score(terms)) if terms else total

    return Term(run, nonnegative=all(share.term.nonnegative for share in shares))


class _Share:
    """A formula of one named die, whose other parts are its `inputs`."""

    def __init__(self, named: NamedRoll, node: Node, scope: Scope, numeric: Numeric) -> None:
        self.named = named
        self.inputs: list[Term] = []
        inner = scope.block()

        def with_inputs(node: Node) -> Node:
            if node.kind == "number" or _rolls_in(node, scope):
                return node._replace(parts=tuple(map(with_inputs, node.parts)))
            key = f"input {len(self.inputs)}"
            self.inputs.append(numeric(node, scope))
            inner.names[key] = Term(lambda moment: moment.names[key], nonnegative=self.inputs[-1].nonnegative)
            return Node("name", key)

        self.term = numeric(with_inputs(node), inner)
        self.score = cache(self._score)

    def inputs_at(self, moment: Moment) -> tuple[Value, ...]:
        return tuple(exact(term.run(moment)) for term in self.inputs)

    def worth(self, inputs: tuple[Value, ...], face: int) -> Value:
        moment = Moment(None)  # type: ignore[arg-type]  # it reads nothing but these names
        moment.names = {self.named.name: face} | {f"input {place}": value for place, value in enumerate(inputs)}
        return self.term.run(moment)

    def _score(self, inputs: tuple[Value, ...]) -> Score | None:
        """None if some face is worth a fraction."""
        assert self.named.dice
        points = tuple((face, exact(self.worth(inputs, face))) for face in self.named.dice.pmf.totals)
        if any(worth.denominator > 1 for _, worth in points):
            return None
        return tabulated(tuple((face, int(worth)) for face, worth in points))
