"""The names that one challenge gives its formulas: parameters, counters, tallies and values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from markov_skill.errors import InputError
from markov_skill.language.basic import Basic
from markov_skill.language.compiler.arithmetic import KNOWN
from markov_skill.language.compiler.counters import Borrowed, Counter, Moment
from markov_skill.language.compiler.names import NAMES, OF_OBSTACLES, RESERVED
from markov_skill.language.compiler.overwriting import Change
from markov_skill.language.compiler.terms import Term
from markov_skill.language.conditions import Exhaustion
from markov_skill.language.shapes import Written
from markov_skill.language.source import Place
from markov_skill.rules import Check, Names, OneOf, Scene, System
from markov_skill.rules.check import Reads
from markov_skill.rules.text import name_key

COUNTS = ("successes", "failures")
CHOSEN = "chosen action"
OWN_CHECKS = ("turn", "action")
"""The kinds of check that are the chosen action's."""


class Vocabulary:
    """A challenge's names. It also notes which of them formulas use, since only those need a place in the state."""

    def __init__(self, system: System, tallies: Iterable[str] = ()) -> None:
        self.system, self.own_tallies = system, tuple(tallies)
        self.owners = {name: owner for owner in (system, *system.rules) for name in owner.parameters()}
        self.names = NAMES | OF_OBSTACLES if system.has_obstacles else NAMES
        self.counts_for_files = isinstance(system, Basic) or system.has_obstacles
        """Whether `successes` and `failures` are kept, where the system has none, as soon as a formula names them."""
        self.counters: dict[str, Counter] = {}
        self.shadows: dict[str, Counter] = {}
        """Tallies that a rule reads, each with the counter that follows it."""
        self.values: dict[str, Written] = {}
        self.actions: list[tuple[str, Sequence[str]]] = []
        """Each action's name and tags."""
        self.action_skills: list[str] = []
        self.symbols: list[str] = []
        """Those on the sides of its dice."""
        self.dice_names: list[str] = []
        """Those that parts of a check's dice have, as in `dice = d12[hope] + d12[fear]`."""
        self.endings: dict[str, None] = {}
        self.used: set[str] = set()
        self.resist_dcs: list[int] = []
        """Of the checks that its rules call for, those DCs that are known before play."""
        self.looks: list[tuple[str, Term]] = []
        """Each read of the roll by a rule that sees the check being counted."""
        self.changes: dict[Change, None] = {}
        self.held_shifts: dict[str, int] = {}
        """How often `dc_shift` is in each counter that is given a DC."""
        self.worth_set: Place | None = None
        self.stop_if_over: Callable[[Scene], None] = lambda _: None
        self.chance_at: Callable[..., Fraction]
        self.judge: Callable[[Scene, Check], bool]
        """These two are the rulebook's, for habits that ask for the chance of a check."""
        self.roll_save: Callable[[Moment, Mapping[str, int]], bool]
        self.exhaustion: Exhaustion | None = None
        """The characters' levels, if a consequence gives any and no file has its own counter for them."""
        self.work = self.nesting = 0

    @classmethod
    def before_play(cls, system: System) -> Vocabulary:
        """Without the system's variables, for a formula on which those may depend in turn."""
        words = cls(system)
        words.borrowed = {}
        return words

    @cached_property
    def probe(self) -> System:
        """Asked only for names, and for the kinds and ranges of variables, which setups that share steps agree on."""
        return self.system.probe()

    @property
    def tells_skills_apart(self) -> bool:
        by_skill = any(counter.by_skill for counter in self.counters.values())
        return by_skill or not self.used.isdisjoint({"skill", "forbid", "modifier", "rating", "listed", "proficient"})

    @cached_property
    def borrowed(self) -> dict[str, Borrowed]:
        """The system's own variables, as counters."""
        variables = self.probe.variables()
        return {
            name: Borrowed(name, variable)
            for name, variable in variables.items()
            if variable.each is None or variable.each == self.probe.everyone
        }

    @cached_property
    def tallies(self) -> tuple[str, ...]:
        return ("rounds", "checks", *self.probe.tallies(), *self.own_tallies)

    @cached_property
    def skills(self) -> list[str]:
        """Every skill that a check may use, as far as can be told before play."""
        probe, parameters = self.probe, self.system.parameters()
        named = [skill for name in parameters if isinstance(parameters[name], Names) for skill in probe.value_of(name)]
        if not self.system.skills:
            named += [skill for character in (*probe.party, *probe.default_party) for skill in character.skills]
        return list(dict.fromkeys((*named, *probe.named_skills(), *self.action_skills)))

    def is_own_name(self, name: str) -> bool:
        """Whether the challenge gives this name a meaning, which comes before that of a word that is not reserved."""
        known = self.counters, self.borrowed, self.owners, self.tallies
        return name not in RESERVED and any(name in names for names in known)

    def counter(self, name: str, place: Place) -> Counter | None:
        if name in COUNTS and self.counts_for_files and name not in self.counters and name not in self.borrowed:
            self.counters[name] = Counter(name, place, low=0)
        return self.counters.get(name) or self.borrowed.get(name)

    def check_reads(self) -> Reads:
        reads: dict[str, set[int] | None] = {}
        for name, term in self.looks:
            cuts = reads.get(name, set())
            reads[name] = None if cuts is None or term.cuts is None else cuts | term.cuts
        return reads

    def shadow(self, name: str, place: Place) -> Counter | None:
        """The counter that follows a tally, so that rules can read it. None if the name is no tally's."""
        tally = "rounds" if name == "round" else name
        if tally in self.tallies and tally not in self.shadows:
            self.shadows[tally] = Counter("round" if tally == "rounds" else tally, place, low=0)
        return self.shadows.get(tally)

    def parameter(self, name: str) -> Term:
        owner = self.owners[name]
        value, declared = owner.value_of(name), owner.parameters()[name]
        if isinstance(declared, OneOf):
            return Term.of(name_key(value), [name_key(option) for option in declared.options])
        if type(value) not in KNOWN:
            raise InputError(f"The parameter {name} holds no number here. Set it to one, or use another.")
        return Term.of(value)

    def dcs(self) -> dict[str, int]:
        """The main one is also plain `dc`."""
        dcs = {f"dcs.{name_key(name)}": dc for name, dc in self.system.dcs().items()}
        return dcs | {"dc": next(iter(dcs.values()))} if dcs else {}

    def options(self, name: str) -> list[str]:
        """The texts that a name can be; none if that cannot be told."""
        if name == "obstacle_name" and self.probe.has_obstacles:
            return [name_key(obstacle.name) for obstacle in self.probe.obstacles]
        if name == "way_name":
            return [name_key(part.name) for obstacle in self.probe.obstacles for part in obstacle.parts]
        if name == "name":
            return [name_key(character.name) for character in (*self.probe.listed_party, *self.probe.party)]
        return [name_key(skill) for skill in self.skills] if name == "skill" else []
