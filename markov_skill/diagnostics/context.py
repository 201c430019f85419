"""What an answer was worked out for: the rules, their settings and the party."""

from collections.abc import Iterable
from typing import NamedTuple

from markov_skill.diagnostics.dcs import DC, dcs_of, rolled_dcs
from markov_skill.diagnostics.help import helping_in
from markov_skill.diagnostics.not_counted import NotCounted, not_counted
from markov_skill.diagnostics.obstacles import obstacles_of
from markov_skill.language.outcomes import aim_text
from markov_skill.rules import Party, Play, Setup
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.outcome import Outcome


class Context(NamedTuple):
    """`dcs` include `dc_shift`. `parameters` holds every value, and `settings` those that were given."""

    name: str
    title: str
    author: str
    rules: tuple[str, ...]
    play: Play
    party: Party
    keeps_pace: bool
    """Whether the party is the default one, and grows with the level."""
    skills: tuple[str, ...]
    parameters: dict[str, object]
    settings: dict[str, object]
    setup: Setup
    reading: tuple[str, ...]
    facts: dict[str, int]
    notices: tuple[str, ...] = ()
    """Rules that never fire, settings that change nothing, and why play may never end."""

    @property
    def has_party(self) -> bool:
        return self.setup.system.has_party

    @property
    def obstacles(self) -> list[Obstacle]:
        """With `dc_shift` in their DCs."""
        return obstacles_of(self.setup)

    @property
    def help_notes(self) -> list[str]:
        """In a scene that allows Help: why nobody can give it, and what is taken for granted about who may."""
        helping = helping_in(self.setup)
        return [note for note in (helping.why_nobody, *helping.notes) if note] if helping else []

    @property
    def aim(self) -> str:
        """What counts as a win, as in "Late or better", if an aim is set. Otherwise empty."""
        return aim_text(self.setup.build())

    @property
    def dcs(self) -> dict[str, int]:
        """The usual value of each DC that is rolled against, the main one first. They are found when first wanted."""
        return dcs_of(self.setup)

    @property
    def rolled_dcs(self) -> tuple[DC, ...]:
        """The same with how far play moves them, and those that are opposed."""
        return rolled_dcs(self.setup)

    @property
    def not_counted(self) -> tuple[NotCounted, ...]:
        """The party's features that bear on checks and that these rules leave out."""
        return not_counted(self.setup)

    def with_notices(self, notices: Iterable[str]) -> "Context":
        """With these after those that it has."""
        return self._replace(notices=(*self.notices, *notices))


def context_of(setup: Setup, play: Play) -> Context:
    system = setup.checked()
    return Context(
        name=system.name,
        title=system.title or system.name,
        author=system.author,
        rules=tuple(rule.name for rule in setup.rules),
        play=play,
        party=system.party,
        keeps_pace=setup.party is None and system.default_party_level is not None,
        skills=system.allowed_skills(),
        parameters=setup.values(),
        settings=dict(setup.settings),
        setup=setup,
        reading=(*system.reading(), *(line for spend in system.spends for line in spend.sentences(system.name_of))),
        facts=system.facts(),
    )


def outcomes_of(setup: Setup) -> tuple[Outcome, ...]:
    """The best first. Empty for a challenge that has none."""
    outcomes: tuple[Outcome, ...] = setup.build().declared("outcomes")
    return outcomes


def ending_names(setup: Setup, found: Iterable[str] = ()) -> list[str]:
    """Those that the rules declare and those that were `found`, from the best to the worst."""
    names = dict.fromkeys([*(ending.name for ending in setup.build().endings()), "never", *found])
    return best_first(names)


def best_first(endings: Iterable[str]) -> list[str]:
    return sorted(endings, key=lambda name: {"win": 0, "loss": 2, "never": 3}.get(name, 1))
