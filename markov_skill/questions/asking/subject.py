"""The challenge that a question is asked about, and how it is put together from what a user gave."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from markov_skill import language
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.output.context import party_text, settings_text
from markov_skill.parsing.values import read_mapping
from markov_skill.rules import HouseRule, Party, Play, Setup, System
from markov_skill.rules.variant import Variant, read_play

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from markov_skill.parties.reading import PartySource

ChallengeSource: TypeAlias = "language.Source | PathLike[str] | type[System]"
RuleSource: TypeAlias = "language.Source | type[HouseRule]"


def _read_party(source: PartySource) -> Party:
    from markov_skill.parties.reading import read_party

    return read_party(source)


class Additions(NamedTuple):
    """What a user put on a challenge, beside its file. Each text is as typed, and None stands for a Python object."""

    party: tuple[str | None, ...] = ()
    rules: tuple[str | None, ...] = ()


def _as_typed(sources: Iterable[object]) -> tuple[str | None, ...]:
    return tuple(str(source) if isinstance(source, str | int | PathLike) else None for source in sources)


@dataclass(frozen=True, repr=False)
class Subject:
    """A challenge with its kind of play and its limits. It never changes: each `with_` method gives a new one."""

    setup: Setup
    kind_of_play: Play = "typical"
    effort: Effort = Effort()  # noqa: RUF009 - it is frozen
    read_party: Callable[[Any], Party] = field(default=_read_party, compare=False)
    """Reads every other party that a question names. The web page's opens no file."""
    additions: Additions = field(default=Additions(), compare=False)

    def __repr__(self) -> str:
        rules = [f"with {rule.name}" for rule in self.setup.rules]
        play = f"{self.kind_of_play} play" if self.kind_of_play != "typical" else ""
        parts = [self.name, *rules, settings_text(self.setup.settings), play, f"party {party_text(self.party)}"]
        return f"<Challenge {', '.join(filter(None, parts))}>"

    @property
    def name(self) -> str:
        return self.setup.system.name

    @property
    def party(self) -> Party:
        return self.setup.build().party

    @property
    def parameters(self) -> dict[str, object]:
        """Every parameter's value."""
        return self.setup.values()

    def with_settings(self, settings: Mapping[str, object] | None = None, /, **more: object) -> Self:
        """With parameters changed, by keyword or in a mapping."""
        named = read_mapping(settings or {}, "settings", '{"dc": 15}')
        return replace(self, setup=self.setup.with_settings({**named, **more}))

    def with_party(self, party: PartySource) -> Self:
        """With another party: modifiers, a file, or a list of either."""
        additions = self.additions._replace(party=_as_typed(flattened([party])))
        return replace(self, setup=replace(self.setup, party=self.read_party(party)), additions=additions)

    def with_rules(self, /, *rules: RuleSource | Sequence[RuleSource], **settings: object) -> Self:
        """With more house rules, and settings for their parameters."""
        numbered = enumerate(flattened(rules), len(self.setup.rules) + 1)
        sources = [named_or_written(rule, f"rule-{place}") for place, rule in numbered]
        additions = self.additions._replace(rules=self.additions.rules + _as_typed(sources))
        return replace(self, setup=language.stacked(self.setup, sources).with_settings(settings), additions=additions)

    def with_play(self, play: str | None) -> Self:
        """With "typical" or "optimal" play. None keeps the present kind."""
        return self if play is None else replace(self, kind_of_play=read_play(play))

    def rounded(self) -> Self:
        """For tables and searches that are only to be shown: a cell is then an interval wherever that is quicker."""
        return replace(self, effort=replace(self.effort, rounded=True))

    def with_executor(self, executor: Executor | None) -> Self:
        """With its sweeps worked out there."""
        return replace(self, effort=replace(self.effort, executor=executor))

    def parts(self, play: str | None = None) -> tuple[Setup, Play, Effort]:
        """What the analysis takes. `play` overrides the challenge's own."""
        return *self.variant(play), self.effort

    def variant(self, play: str | None = None) -> Variant:
        return Variant(self.setup, self.with_play(play).kind_of_play)


@dataclass(frozen=True)
class Given:
    """The options that all questions share, as typed on the command line or on the page.

    Without `paths`, no text is taken for the name of a file. `files` gathers those that are read.
    """

    party: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    play: str | None = None
    rules: tuple[str, ...] = ()
    effort: Effort = Effort()  # noqa: RUF009 - it is frozen
    paths: bool = True
    files: list[str | Path] = field(default_factory=list)

    def subject(self, source: language.Source) -> Subject:
        """The challenge that `source` names, with all of these options applied."""
        setup = language.load(source, self.rules, paths=self.paths)
        self.files.extend(language.sources(setup))
        if self.party:
            setup = replace(setup, party=self.read_party(self.party))
        setup, additions = setup.with_settings(self.settings), Additions(self.party, _as_typed(self.rules))
        return Subject(setup, setup.usual_play, self.effort, self.read_party, additions).with_play(self.play)

    def read_party(self, who: str | Sequence[str]) -> Party:
        from markov_skill.parties.reading import party_from_text, read_party

        who = [who] if isinstance(who, str) else who
        if not self.paths:
            return party_from_text(*who)
        self.files.extend(who)
        return read_party(list(who))


def subject_of(source: Subject | ChallengeSource) -> Subject:
    """A challenge as Python names it: by itself, or by a shipped name, a path, its TOML or a `System` class."""
    if isinstance(source, Subject):
        return source
    if isinstance(source, type) and issubclass(source, System):
        return Subject(Setup(source))
    if isinstance(source, language.Source | PathLike):
        setup = language.load(named_or_written(source))
        return Subject(setup, setup.usual_play)
    raise InputError(f"{str(source)[:60]!r} is no challenge. Give a shipped name, a path, its TOML or a System class.")


def named_or_written(source: Any, name: str = "challenge") -> Any:
    """In Python, a text of several lines is a file's TOML, where one line is a name or a path."""
    if isinstance(source, str) and "\n" in source.strip():
        return language.Text(source, f"{name}.toml")
    return Path(source) if isinstance(source, PathLike) else source


def flattened(items: Iterable[Any]) -> list[Any]:
    """Several things that were given one by one, or in lists."""
    return [each for item in items for each in (item if isinstance(item, list | tuple) else [item])]
