"""A file as the classes that a Python author would write: a `HouseRule`, and for a challenge a `System`."""

from __future__ import annotations

import copyreg
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePath
from typing import Any, ClassVar, TypeVar, cast

from markov_skill.errors import suggest
from markov_skill.language.basic import BASES
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.formulas import constant
from markov_skill.language.compiler.names import NEW_SETTINGS
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.consequence_keys import FILE_KEYS
from markov_skill.language.consequence_records import has_consequences, inherited_keys
from markov_skill.language.declarations import names_in, names_under, nodes_in, parameters_of, tallies_of
from markov_skill.language.format import PARTS, read_document
from markov_skill.language.notices import unused
from markov_skill.language.obstacles import course_bases, obstacle_parameters
from markov_skill.language.outcomes import outcome_attributes
from markov_skill.language.reading import left_out_settings, reading_of, reading_without
from markov_skill.language.rulebook import Rulebook
from markov_skill.language.shapes import Entry, Written
from markov_skill.language.source import Place, Text
from markov_skill.rules import AnyVariable, Ending, HouseRule, Party, Scene, System
from markov_skill.rules.check import Reads
from markov_skill.rules.parameters import Configured, Parameter
from markov_skill.rules.spending import Spend
from markov_skill.rules.text import name_key

T = TypeVar("T")
Made = TypeVar("Made", bound=Callable[..., Any])


class FromFile(type):
    """Such a class has no module to be found in, so it is pickled as the call that made it."""

    recipe: tuple[Callable[..., Any], tuple[Any, ...]]
    paths: tuple[Path, ...]
    """The files that were read for it."""


copyreg.pickle(FromFile, lambda made: made.recipe)


def remembered(make: Made) -> Made:
    """The same text gives the same class, so that work on it can be shared."""
    return cast(Made, lru_cache(256)(make))


document_of = remembered(read_document)


class FileRule(HouseRule):
    """A file's rules as a house rule. Files share counters and the order of events, so the first plays them all."""

    document: ClassVar[Entry]

    @cached_property
    def book(self) -> Rulebook | None:
        if next(rule for rule in self.system.rules if isinstance(rule, FileRule)) is not self:
            return None
        book = _rulebook(_Build(self.system))
        self.consulted.update(book.consulted)
        return book

    def listens(self, event: str) -> bool:
        return bool(self.hooks(event))

    def hooks(self, event: str) -> list[Callable[..., Any]]:
        return self.book.hooks.get(event, []) if self.book else []

    def declares(self, name: str) -> bool:
        return name in map(str.lower, self.document.get("counters", ()))

    def tells_skills_apart(self) -> bool:
        return self.book is not None and self.book.words.tells_skills_apart

    def moves_dcs(self) -> bool:
        return self.book is not None and self.book.moves_dcs

    def resist_dcs(self) -> Sequence[int]:
        return self.book.words.resist_dcs if self.book else ()

    def options(self) -> tuple[str, ...]:
        return self.book.options() if self.book else ()

    def spends(self) -> Sequence[Spend]:
        return self.book.spends if self.book else ()

    def variables(self) -> dict[str, AnyVariable]:
        return self.book.variables() if self.book else {}

    def tallies(self) -> tuple[str, ...]:
        """Those that only consequences name come after all that the files list."""
        files = [rule for rule in self.system.rules if isinstance(rule, FileRule)]
        unlisted = files[0].book.consequences.tallies if self is files[-1] and files[0].book else ()
        return (*tallies_of(self.document), *unlisted)

    def gains(self) -> tuple[str, ...]:
        return names_under(self.document, "gains")

    def endings(self) -> tuple[Ending, ...]:
        return tuple(map(Ending, self.book.words.endings)) if self.book else ()

    def awaited_endings(self) -> Sequence[tuple[Ending, Callable[[Scene], bool]]]:
        awaited = self.book.awaited if self.book else ()
        return [(ending, partial(_holds_in, holds)) for ending, holds in awaited]

    def check_reads(self) -> Reads:
        return self.book.words.check_reads() if self.book else {}

    def board_lines(self, scene: Scene) -> list[str]:
        return [text for line in self.book.board if (text := line.told(scene))] if self.book else []

    def reasons_to_end(self, scene: Scene) -> list[str]:
        return [reason for holds, reason in self.book.reasons if holds(Moment(scene))] if self.book else []

    def notices(self) -> list[str]:
        return unused(self.book, self.system.fired, self.system.lasting) if self.book else []


def _holds_in(holds: Callable[[Moment], bool], scene: Scene) -> bool:
    return holds(Moment(scene))


class _Build:
    """A system, which is equal to any other that was built from the same setup."""

    def __init__(self, system: System) -> None:
        self.system = system
        settings = frozenset(system.probe().settings.items())
        self.key = type(system), *map(type, system.rules), settings, id(system.given_party)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Build) and self.key == other.key


@lru_cache(8)
def _rulebook(build: _Build) -> Rulebook:
    """One question builds its system several times, and the rules are compiled for the first of them only."""
    system = build.system
    reads = [rule.reads for rule in system.rules if not isinstance(rule, FileRule)]
    watched = None if None in reads else {name for names in reads for name in names or ()}
    documents = [_kept(rule.document, system) for rule in system.rules if isinstance(rule, FileRule)]
    return Rulebook(system, documents, watched)


def _kept(document: Entry, system: System) -> Entry:
    if not (left_out := getattr(system, "left_out", ())):
        return document
    kinds = document.keys() & PARTS
    kept = {kind: [entry for entry in document[kind] if entry.place not in left_out] for kind in kinds}
    return Entry(document | kept, document.place)


@remembered
def rule_class(text: Text, paths: tuple[Path, ...], with_parameters: bool = True) -> type[HouseRule]:
    document = document_of(text)
    own = _attributes(FileRule, parameters_of(document)) if with_parameters else {}
    in_play = [part for key, part in document.items() if key not in ("obstacle", "party_growth")]
    own |= {"reads": tuple({node.value for node in nodes_in(in_play) if node.kind == "name"})}
    if "extends" not in document:
        own |= {key: tuple(map(name_key, document.get(key, ()))) for key in ("needs", "has")}
    recipe = rule_class, (text, paths, with_parameters)
    return _made(FileRule, document, own | {"document": document, "recipe": recipe, "paths": paths})


@remembered
def system_class(base: type[System], text: Text, paths: tuple[Path, ...], party: Party | None) -> type[System]:
    document, given_base = document_of(text), base
    if "obstacle" in document:
        base = _with_obstacles(base, document)
    if not text.shipped:
        base = yielded(base, names_in(document))
    own = outcome_attributes(base, document) | _attributes(base, parameters_of(document))
    for typed, entry in document.get("parameters", {}).items():
        if typed.lower() in base.parameters() and not (typed == "dc" and given_base in BASES.values()):
            raise entry.place.error(f"{base.name} has a parameter {typed} already. Give it a value in set, or rename.")
    own |= {"recipe": (system_class, (given_base, text, paths, party)), "paths": (*getattr(base, "paths", ()), *paths)}
    credit = base.author and f"{base.author} (the base game)"
    if _is_users(given_base) or (isinstance(given_base, FromFile) and text.shipped):
        credit = base.author
    elif not text.shipped and not _keeps_rules(given_base, document):
        own["__doc__"] = document.get("about", f"It builds on {given_base.name} ({given_base.title}).")
    own |= {"author": document.get("author", credit), "reading": reading_of(base, document)}
    own["shipped"] = text.shipped
    document.refuse(["needs"], "Only a house rule has needs. Remove it, or take out extends.")
    if "has" in document:
        own["has"] = (*base.has, *map(name_key, document["has"]))
    if lacking := {name_key(need): reason.rstrip(". ") for need, reason in document.get("lacks", {}).items()}:
        own["lacks"] = lambda system: base.lacks(system) | lacking
    own["general_consequences"] = inherited_keys(given_base, document)
    has_rules = document.keys() & {*PARTS, "outcome", "counters", "values", "tallies", "gains", "for_obstacles"}
    if given_base in BASES.values() or has_rules or has_consequences(document):
        own["own_rules"] = (*base.own_rules, rule_class(text, (), False))
    for key, attribute in (("values", "named_values"), ("for_obstacles", "habits")):
        own[attribute] = getattr(base, attribute, {}) | {
            name.lower(): each for name, each in document.get(key, {}).items()
        }
    if document.get("for_obstacles", {}).keys() & {"ease", "edge_bonus"} == {"ease"}:
        own["habits"].pop("edge_bonus", None)
    if "party_growth" in document:
        own["growth"] = _growth(document["party_growth"])
    if party:
        own |= {"default_party": party, "default_party_level": document.get("party_level")}
    for dial, name in document.get("dials", {}).items():
        if name not in (known := [*base.parameters(), *parameters_of(document)]):
            raise document.place.at("dials", dial).error(f"There is no parameter {name!r}. {suggest(name, known)}")
        own[f"{dial}_dial"] = name
    return _made(base, document, own)


def _is_users(base: type[System]) -> bool:
    return isinstance(base, FromFile) and not getattr(base, "shipped", False)


def _keeps_rules(base: type[System], document: Entry) -> bool:
    """Whether the file only sets a scene, so that its game's description holds for it."""
    keys = {"format", "title", "author", "extends", "with", "set", "party", "party_level", "character", "claim"}
    keys |= {"outcome", "spend"}
    return set(document) <= (keys | {"obstacle", *FILE_KEYS} if base.has_obstacles else keys)


def _with_obstacles(base: type[System], document: Entry) -> type[System]:
    """The game with this file's obstacles, in place of any that it has."""
    bases = course_bases(base, document)
    own: dict[str, Any] = {"entries": document["obstacle"], "__doc__": base.__doc__}
    own |= obstacle_parameters(base, document["obstacle"])
    if not base.has_obstacles:
        own["has"] = (*bases[0].has, *base.has)
    return cast("type[System]", FromFile(base.__name__, bases, own))


def _growth(written: Written) -> Callable[[System, int, int], int]:
    def growth(system: System, level: int, rank: int) -> int:
        scope = Scope(Vocabulary.before_play(system), written.place, "in party_growth", ())
        scope.names = {"level": Term.of(level), "proficient": Term.of(rank > 0), "rank": Term.of(rank)}
        return constant(written, scope)

    return growth


@remembered
def without_class(base: type[System], places: frozenset[Place], size_dial: str) -> type[System]:
    """The system with the parts of files that stand at these places left out."""
    own = {
        "left_out": places | getattr(base, "left_out", frozenset()),
        "recipe": (without_class, (base, places, size_dial)),
    }
    told = {
        "__doc__": base.__doc__,
        "size_dial": size_dial,
        "reading": reading_without(base, places),
        "unused_parameters": lambda system: (*base.unused_parameters(system), *left_out_settings(system)),
    }
    return cast("type[System]", FromFile(base.__name__, (base,), own | told))


@remembered
def yielded(base: type[System], names: frozenset[str]) -> type[System]:
    """The system with these names left to a user's file, as far as they are those of its `NEW_SETTINGS`."""
    earlier: frozenset[str] = getattr(base, "users_names", frozenset())
    if not (taken := (names & NEW_SETTINGS) - earlier):
        return base
    own: dict[str, Any] = {"users_names": earlier | taken, "recipe": (yielded, (base, names)), "__doc__": base.__doc__}
    for name in taken & base.parameters().keys() if base.has_obstacles else ():
        parameter = base.parameters()[name]
        if name == "goal" or parameter.attribute != name:  # else it is that of a system in Python
            renamed = copy(parameter)
            renamed.name = renamed.attribute = f"game_{name}"
            own |= {name: None, parameter.attribute: None, renamed.name: renamed}
    return cast("type[System]", FromFile(base.__name__, (base,), own))


def _attributes(base: type[Configured], parameters: dict[str, Parameter[Any]]) -> dict[str, Any]:
    """A file's parameters as class attributes. Each goes by its own name too, if the class has that free."""
    free = [name for name in parameters if name in base.parameters() or not _is_taken(base, name)]
    return {each.attribute: each for each in parameters.values()} | {name: parameters[name] for name in free}


def _is_taken(base: type[Configured], name: str) -> bool:
    """Beside the base's attributes, there are those that a file's class may be given later."""
    return hasattr(base, name) or name in ("entries", "habits", "left_out", "named_values", "paths", "shipped")


def _made(base: type[T], document: Entry, own: dict[str, Any]) -> type[T]:
    name = PurePath(document.place.text.name).stem
    title = document.get("title", name)
    about = document.get("about", base.__doc__ if issubclass(base, System) else title)
    return cast("type[T]", FromFile(name, (base,), {"name": name, "title": title, "__doc__": about, **own}))
