"""What a challenge remembers from step to step."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from markov_skill.rules.flow import Ending


@dataclass(frozen=True)
class Variable:
    """With `each`, there is one for every key, as in `scene.surged[who]`. With `per_round`, each round resets it."""

    _: KW_ONLY
    each: Sequence[Hashable] | None = None
    per_round: bool = False
    any_name: bool = False
    """True if its rules use `scene.get` and `scene.put`, so that its name may be one that the scene has already."""
    told: bool = True
    """False for bookkeeping, which the log of a play leaves out."""
    supply: str = ""
    """What a game master can give one more of, if it counts those that are left or flags the one that is spent."""
    shown: str | tuple[str, ...] | None = None
    """Its line on the board at the table, while it is away from a start of 0 or less: "{who} has +{value}".

    `{who}` is its key. Where its value stands for a character, he is `{whom}`, or counting from 1 `{position}`.
    A tuple has a line for each value. An empty line is not shown.
    """


@dataclass(frozen=True)
class Flag(Variable):
    """Yes or no."""

    start: bool = False


@dataclass(frozen=True)
class Count(Variable):
    """A whole number. Its range is worked out; to leave a range that is declared is an error that names it."""

    start: int = 0
    low: int | None = None
    high: int | None = None
    texts: tuple[str, ...] = field(default=(), kw_only=True)
    """If it remembers a word, such as a skill: the word that each value stands for."""
    stops_at: int | None = None
    """Where it stops counting, since no rule tells higher values apart."""
    starts: tuple[int, ...] = field(default=(), kw_only=True)
    """A start for each key, where they differ."""
    expected: tuple[int, ...] = field(default=(), kw_only=True)
    """For each key, the most that it is expected to reach. This is a hint for the engine, and may be wrong."""


@dataclass(frozen=True)
class Track(Variable):
    """A count that rises: a step that leaves it at or over `limit` ends the challenge."""

    limit: int
    ending: Ending
    start: int = 0


@dataclass(frozen=True)
class Pool(Variable):
    """A count that falls: a step that leaves it at or under 0 ends the challenge."""

    start: int
    ending: Ending


AnyVariable = Flag | Count | Track | Pool


@dataclass(frozen=True)
class Slot:
    """One number of the state: a variable, or one key's share of it."""

    name: str
    key: Hashable
    variable: AnyVariable

    def __str__(self) -> str:
        return self.name if self.variable.each is None else f"{self.name}[{self.key}]"

    @property
    def origin(self) -> int:
        """A track is stored as its distance from the limit, so that challenges of different sizes share states."""
        return self.variable.limit if isinstance(self.variable, Track) else 0

    @property
    def stored_start(self) -> int:
        return self.variable.start - self.origin


def _for_key(variable: AnyVariable, key: Hashable) -> AnyVariable:
    if not isinstance(variable, Count) or not variable.each or not (variable.starts or variable.expected):
        return variable
    index = variable.each.index(key)
    start = variable.starts[index] if variable.starts else variable.start
    return replace(variable, start=start, starts=(), expected=variable.expected[index : index + 1])


def slots_of(variables: dict[str, AnyVariable]) -> list[Slot]:
    return [
        Slot(name, key, _for_key(variable, key))
        for name, variable in variables.items()
        for key in ([None] if variable.each is None else variable.each)
    ]
