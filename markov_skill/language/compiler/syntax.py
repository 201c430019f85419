"""The grammar of formulas and effects. Text becomes a tree here; it is never handed to Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from markov_skill.errors import InputError, LimitError, suggest
from markov_skill.language.compiler.notation import DIE, Notation, doubt, read_modifiers

MOST_TOKENS = 400
MOST_DEPTH = 30
LARGEST = 10**9
T = TypeVar("T")

TOKEN = re.compile(
    r"""\s*(?:(?P<number>[0-9]+(?:\.[0-9]+)?%?)
    |(?P<die>d(?:[0-9]+|f)(?=k[hl]|\b)|d(?=\())
    |(?P<keep>k[hl](?:[0-9]+\b|(?=\()))
    |(?P<name>[^\W\d]\w*(?:\.[^\W\d]\w*)?)
    |(?P<text>'[^']*'|"[^"]*")
    |(?P<sign>\*\*|\.\.|[-+*/<>=!]=|=[+<>]|<>|(?<=\s)=-|=-(?=\s)|\S))""",
    re.VERBOSE,
)
BARE_DIE = re.compile(r"d(?:[%{]|[0-9]+r[or]?(?:[0-9]+\b|[<>]=?[0-9]))")
"""Dice without a count that would otherwise be a name or a mistake."""
AS_TYPED = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u00d7": "*", "\u00f7": "/", "^": "**", ";": ","}
    | {"\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
)
KEYWORDS = frozenset(["and", "or", "not", "in", "mod", "if", "then", "else", "for", "with", "preferring", "let", "end"])
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
VERBS = (
    "reroll lowest", "reroll", "skip", "forbid", "take over", "go again", "end round", "gain advantage",
    "gain disadvantage",
)  # fmt: skip
GROUPS = ("everyone", "others", "random character", "random other", "chosen character", "chosen other")
SIGN = "sign"
"""The value of a + or - that stands before a number, not between two."""
ADVICE = {
    "%": "For a remainder, write mod.",
    "&": "Write and.",
    "|": "Write or.",
    "!": "Write not.",
    "'": "A quote is left open.",
    "+=": "An effect belongs in do, and several have commas between them.",
    "-=": "An effect belongs in do, and several have commas between them.",
    "=": "Put a comma between two effects; to compare, write ==.",
    "==": "To set a value, write a single =.",
    "=+": "To add, write +=.",
    "=-": "To subtract, write -=. For a negative number, put a space between = and -.",
    "=>": "Write >=.",
    "=<": "Write <=.",
    "<>": "Write !=.",
    "*=": "Write it out, as in worth = worth * 2.",
    "/=": "Write it out, as in worth = worth / 2.",
    "[": "For the highest three of four dice, write 4d6kh3. A name follows its dice, as in d12[hope].",
    "{": "For a die with faces of your own, write die(0, 1, 1). To count dice, write hits(5d6, 4).",
    "@": "For the highest of three dice, write 3d6kh1.",
    "x": "To multiply, write *.",
    "is": "To compare, write ==.",
}


class Node(NamedTuple):
    """`kind` is an operator or a word such as "name" or "dice"; `value` is what was written there."""

    kind: str
    value: Any = None
    parts: tuple[Node, ...] = ()


def number(value: int | Fraction) -> Node:
    if not -LARGEST <= value <= LARGEST:
        raise LimitError(f"A number is past the limit of {LARGEST:,}. Use a smaller one.")
    return Node("number", int(value) if value.denominator == 1 else value)


Summand = tuple[int, Node]
"""With 1 if it is added, and -1 if it is taken away."""


def summands_of(node: Node, sign: int = 1) -> Iterator[Summand]:
    if node.kind in ("+", "-"):
        yield from summands_of(node.parts[0], sign)
        yield from summands_of(node.parts[1], sign if node.kind == "+" else -sign)
    else:
        yield sign, node


def parse_formula(text: str) -> Node:
    """
    >>> parse_formula("natural == 20")
    Node(kind='==', value=None, parts=(Node(kind='name', value='natural', parts=()), Node(kind='number', value=20, parts=())))
    """  # noqa: E501
    parser = _Parser(text)
    return parser.whole(parser.formula)


def parse_effects(text: str) -> Node:
    parser = _Parser(text)
    return parser.whole(parser.effects)


class _Token(NamedTuple):
    kind: str
    word: str
    start: int


class _Parser:
    """Recursive descent: one method for each rule of the grammar, the loosest first."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.typed = self.text.lower().translate(AS_TYPED)
        self.tokens: list[_Token] = []
        self.at = self.depth = 0
        self.assigning = False
        self.split_from(0)

    def split_from(self, offset: int) -> None:
        """Makes the text from this offset on the tokens to come."""
        found = [(token, token.lastgroup or "") for token in TOKEN.finditer(self.typed, offset)]
        self.tokens[self.at :] = [_Token(kind, token[kind], token.start(kind)) for token, kind in found]
        if len(self.tokens) > MOST_TOKENS:
            raise LimitError(f"A formula is past the limit of {MOST_TOKENS} words and signs. Split it into values.")
        self.tokens.append(_Token("stop", "", len(self.typed)))

    def whole(self, rule: Callable[[], Node]) -> Node:
        node = rule()
        if self.kind != "stop":
            raise self.mistake("an operator or nothing more")
        return node

    @property
    def kind(self) -> str:
        return self.tokens[self.at][0]

    @property
    def word(self) -> str:
        return self.tokens[self.at][1]

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1][1]

    def skip(self, phrase: str) -> bool:
        words = phrase.split()
        if self.word != words[0] or [each.word for each in self.tokens[self.at :][: len(words)]] != words:
            return False
        self.at += len(words)
        return True

    def need(self, word: str) -> None:
        if not self.skip(word):
            raise self.mistake(repr(word))

    def mistake(self, wanted: str) -> InputError:
        found = f"has {self.word[:30]!r}" if self.word else "stops"
        advice = ADVICE.get(self.word, "")
        return InputError(f"{self.text[:80]!r} {found} where it needs {wanted}. {advice}".strip())

    def nested(self, rule: Callable[[], T]) -> T:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise LimitError(f"A formula is past the limit of {MOST_DEPTH} levels, one inside another. Simplify it.")
        result = rule()
        self.depth -= 1
        return result

    def listed(self, rule: Callable[[], Node]) -> tuple[Node, ...]:
        nodes = [self.nested(rule)]
        while self.skip(","):
            nodes.append(self.nested(rule))
        return tuple(nodes)

    # Effects

    def effects(self) -> Node:
        return Node("all", None, self.listed(self.effect))

    def effect(self) -> Node:
        if self.skip("if"):
            condition = self.formula()
            self.need("then")
            chosen = self.effects()
            return Node("if", None, (condition, chosen, self.effects() if self.skip("else") else Node("all")))
        if self.skip("for"):
            return self.repeated()
        if self.word.rpartition(".")[2] == "reroll" and self.tokens[self.at + 1].word == "(":
            return Node("reroll", self.take().rpartition(".")[0], self.arguments())
        for verb in VERBS:
            if self.skip(verb):
                return Node("verb", verb)
        if self.skip("end"):
            return Node("end", self.name("an ending's name, such as win"))
        if self.skip("let"):
            name = self.name("a name")
            self.need("=")
            return Node("let", name, (self.assigned(),))
        target = self.indexed(self.name("an effect, such as bonus += 2"))
        if self.word not in ("=", "+=", "-="):
            advice = suggest(target.value, (*VERBS, "end win", "end loss"))
            raise InputError(f"{self.mistake('=, += or -=')} {advice if advice.endswith('?') else ''}".strip())
        return Node("change", self.take(), (target, self.assigned()))

    def assigned(self) -> Node:
        """A lone = is no comparison here, or `a = 0 and b = 0` would pass for one effect."""
        self.assigning = True
        value = self.formula()
        self.assigning = False
        return value

    def repeated(self) -> Node:
        _ = self.skip("a") or self.skip("the")
        group = next((group for group in GROUPS if self.skip(group)), None)
        position = number(0) if group else self.sum()
        among = self.formula() if self.skip("with") else number(1)
        rating = self.formula() if self.skip("preferring") else number(0)
        if not self.skip(":"):
            raise InputError(f"{self.mistake('a colon')} After for, write a position or one of: {', '.join(GROUPS)}.")
        return Node("for", group, (position, among, rating, self.effects()))

    # Formulas

    def formula(self) -> Node:
        if not self.skip("if"):
            return self.joined(("or",), lambda: self.joined(("and",), self.negation))
        condition = self.nested(self.formula)
        self.need("then")
        chosen = self.nested(self.formula)
        self.need("else")
        return Node("if", None, (condition, chosen, self.nested(self.formula)))

    def joined(self, signs: tuple[str, ...], rule: Callable[[], Node]) -> Node:
        node = rule()
        while self.word in signs:
            node = Node(self.take(), None, (node, rule()))
        return node

    def negation(self) -> Node:
        return Node("not", None, (self.nested(self.negation),)) if self.skip("not") else self.comparison()

    def comparison(self) -> Node:
        left = self.sum()
        if self.skip("in"):
            return self.membership(left)
        if self.skip("not in"):
            return Node("not", None, (self.membership(left),))
        if (sign := self.comparing()) is None:
            return left
        middle = self.sum()
        if (second := self.comparing()) is None:
            return Node(sign, None, (left, middle))
        return Node("tests", ("and", sign.translate(_MIRRORED), second), (middle, left, self.sum()))

    def comparing(self) -> str | None:
        if self.word in COMPARISONS:
            return self.take()
        return "==" if not self.assigning and self.skip("=") else None

    def membership(self, subject: Node) -> Node:
        """A "tests" node holds one subject against several values, so that dice in the subject are rolled once."""
        start = self.at
        if self.word in ("(", "["):
            closing = ")" if self.take() == "(" else "]"
            options = self.listed(self.formula)
            self.need(closing)
            if len(options) > 1 or self.word not in ("..", "+", "-", "*", "/"):
                return Node("tests", ("or", *["=="] * len(options)), (subject, *options))
            self.at = start
        low = self.sum()
        self.need("..")
        return Node("tests", ("and", ">=", "<="), (subject, low, self.sum()))

    def sum(self) -> Node:
        return self.joined(("+", "-"), lambda: self.joined(("*", "/", "mod"), self.signed))

    def signed(self) -> Node:
        if self.word in ("+", "-"):
            return Node(self.take(), SIGN, (number(0), self.nested(self.signed)))
        first = self.at
        base = self.dice(number(1), first) if self.kind == "die" or self.is_at(BARE_DIE) else self.atom()
        if self.is_at(DIE):
            base = self.dice(base, first)
        if base.kind not in ("name", "index", "number", "text") and self.skip("["):
            base = Node("named", self.name("a name for the dice, as in d12[hope]"), (base,))
            self.need("]")
        return Node("**", None, (base, self.nested(self.signed))) if self.skip("**") else base

    def is_at(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.typed, self.tokens[self.at].start))

    def dice(self, count: Node, first: int) -> Node:
        """Its value is a `Notation`; its parts are the count, the sides, and the number of dice kept or dropped."""
        found = DIE.match(self.typed, self.tokens[self.at].start)
        assert found
        start = self.tokens[first].start
        self.split_from(end := found.end())
        if self.word == "{" and not found[1]:
            self.take()
            faces = self.listed(self.formula)
            self.need("}")
            return Node("call", "copies", (count, Node("call", "die", faces)))
        if found[1]:
            sides = number(100) if found[1] == "%" else number(3) if found[1] == "f" else self.numeral(found[1])
        else:
            sides = self.atom()
            end = self.tokens[self.at - 1].start + 1
        notation, amount, end = read_modifiers(self.typed, end, Notation(fate=found[1] == "f"))
        self.split_from(end)
        parts = [count, sides]
        if notation.keeping:
            parts.append(self.numeral(amount) if amount else self.atom() if self.word == "(" else number(1))
        before = [token.word for token in self.tokens[:first][-2:]]
        is_number = self.assigning and before[-1] not in ("if", "and", "or", "not") and before != ["passed", "="]
        written = self.typed[start:end].strip()
        notation = notation._replace(doubt=doubt(written, self.typed[end:], notation, count.value, sides.value))
        if notation.doubt and notation.doubt.is_likely and is_number:
            raise InputError(notation.doubt.text)
        return Node("dice", notation, tuple(parts))

    def atom(self) -> Node:
        if self.kind == "number":
            return self.numeral(self.take())
        if self.kind == "text":
            return Node("text", self.take()[1:-1])
        if self.word == "if":
            return self.nested(self.formula)
        if self.skip("("):
            inner = self.nested(self.formula)
            self.need(")")
            return inner
        name = self.name("a number or a name")
        return Node("call", name, self.arguments()) if self.word == "(" else self.indexed(name)

    def arguments(self) -> tuple[Node, ...]:
        self.need("(")
        arguments = () if self.word == ")" else self.listed(self.argument)
        self.need(")")
        return arguments

    def argument(self) -> Node:
        value = self.formula()
        return Node("range", None, (value, self.sum())) if self.skip("..") else value

    def indexed(self, name: str) -> Node:
        if not self.skip("["):
            return Node("name", name)
        position = self.nested(self.formula)
        self.need("]")
        return Node("index", name, (position,))

    def name(self, wanted: str) -> str:
        if self.kind != "name" or self.word in KEYWORDS:
            raise self.mistake(wanted)
        return self.take()

    def numeral(self, written: str) -> Node:
        if len(written) > 20:
            raise LimitError("A number is past the limit of 20 digits. Use a shorter one.")
        if written.isdigit():
            return number(int(written))
        return number(Fraction(written.rstrip("%")) / (100 if written.endswith("%") else 1))


_MIRRORED = str.maketrans("<>", "><")
