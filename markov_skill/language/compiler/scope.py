"""What a formula can see where it stands."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Concatenate, ParamSpec, TypeVar

from markov_skill.errors import InputError, LimitError
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.terms import Run, Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.shapes import Written
from markov_skill.language.source import Place

T = TypeVar("T")
P = ParamSpec("P")
MOST_WORK = 20_000
MOST_NESTING = 80
_CHECK = ("character", "skill", "check")
SEES: dict[str, tuple[str, ...]] = {
    "start": (),
    "round start": (),
    "turn start": ("character",),
    "skill choice": ("character", "skill"),
    "before roll": _CHECK,
    "after roll": (*_CHECK, "roll"),
    "result": (*_CHECK, "roll", "worth"),
    "success": (*_CHECK, "roll", "worth"),
    "failure": (*_CHECK, "roll", "worth"),
    "after check": (*_CHECK, "roll", "worth"),
    "before save": _CHECK,
    "after save": (*_CHECK, "roll"),
    "way cleared": (),
    "obstacle cleared": (),
    "turn passed": ("character",),
    "turn end": ("character",),
    "round end": (),
    "end": ("ending",),
}


class Scope:
    """`sees` holds "play" once the challenge is under way, "dice" where chance is allowed, and what the event adds.

    Before play it may hold "party", if the sheets can be read, and "sheet" if the formula is one character's.
    """

    def __init__(self, words: Vocabulary, place: Place, where: str, sees: Iterable[str]) -> None:
        self.words, self.place, self.where, self.sees = words, place, where, frozenset(sees)
        self.event = self.subject = ""
        self.names: dict[str, Term] = {}
        """Those given by `let`."""
        self.held_shifts: dict[str, int] = {}
        """How often `dc_shift` is in each of those."""
        self.unshifted = False
        """Whether DCs are read without `dc_shift` here, as they are within a formula that gives a DC."""
        self.is_ruled_out = False
        """Whether the settings keep play from coming here. Mistakes are still refused, but no read counts."""
        self.chance: Run | None = None
        """In a habit about a check: its chance of passing."""
        self.used: set[str] = set()
        self.required: set[str] = set()
        """What its formulas have needed to see."""
        self.expanding: tuple[str, ...] = ()

    @classmethod
    def at(cls, words: Vocabulary, place: Place, event: str) -> Scope:
        sees = ("play", *SEES[event], *(() if event == "skill choice" else ("dice",)))
        scope = cls(words, place, f'at "{event}"', sees)
        scope.event = event
        return scope

    def but(self, **changes: object) -> Scope:
        twin = object.__new__(Scope)
        twin.__dict__ = vars(self) | changes
        return twin

    def block(self) -> Scope:
        """For effects whose `let` does not reach past them."""
        return self.but(names=dict(self.names), held_shifts=dict(self.held_shifts))

    def require(self, name: str, need: str) -> None:
        """Refuses the name unless the scope sees what it needs."""
        if need in self.sees:
            self.required.add(need)
            if need == "dice":
                self.used.add(need)
            return
        if need == "sheet":
            if "party" in self.sees:
                raise InputError(
                    f"{name} differs from one character to the next, and this is the party's. Give each his own, with "
                    'per = "character" for a counter or who = "everyone" for a spend, or add them up with party_sum.'
                )
            self.require(name, "character")
            return
        if need == "dice" or "play" not in self.sees:
            raise InputError(f"{name} cannot be used {self.where}. Use it in a rule's do.")
        events = ", ".join(f'"{event}"' for event, seen in SEES.items() if need in seen)
        if need == "character" and "ending" in self.sees:
            raise InputError(f"{name} is not known {self.where}. Say whose it is, with anyone(...) or party_sum(...).")
        loop = ", or say whose it is with for or [position]" if need == "character" else ""
        raise InputError(f"{name} is not known {self.where}. Use it at {events}{loop}.")


Numeric = Callable[[Node, Scope], Term]
"""Compiles a formula that must give a number. Calls and dice are handed it, as their parts are formulas in turn."""


def within_limits(compile: Callable[Concatenate[Node, Scope, P], T]) -> Callable[Concatenate[Node, Scope, P], T]:
    """Limits the size and depth of what is compiled: values are written out wherever they are used."""

    def counted(node: Node, scope: Scope, /, *more: P.args, **named: P.kwargs) -> T:
        words = scope.words
        words.work += 1
        words.nesting += 1
        if words.nesting > MOST_NESTING or words.work > MOST_WORK:
            limit = f"{MOST_WORK:,} parts" if words.work > MOST_WORK else f"{MOST_NESTING} steps, one upon another"
            raise LimitError(f"With values written out, this is past the limit of {limit}. Make it simpler.")
        result = compile(node, scope, *more, **named)
        words.nesting -= 1
        return result

    return counted


def with_character(scope: Scope) -> Scope:
    """Before play, only his sheet is there to be read."""
    return scope.but(sees=scope.sees | {"sheet" if "party" in scope.sees else "character"})


def expanded(name: str, scope: Scope) -> tuple[Written, Scope]:
    """A value's formula, and the scope in which to compile it."""
    if name in scope.expanding:
        chain = " > ".join([*scope.expanding[scope.expanding.index(name) :], name])
        raise InputError(f"The value {name} is defined by itself ({chain}). To remember a number, use a counter.")
    scope.words.used.add(name)
    return scope.words.values[name], scope.but(expanding=(*scope.expanding, name), names={}, held_shifts={})
