"""A rule system: its parameters, its variables, and the rounds and turns that all systems share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

from markov_skill.errors import InputError
from markov_skill.rules.check import Check, Reads
from markov_skill.rules.flow import LOSS, WIN, Ending, Next, Then, then
from markov_skill.rules.house import EVENTS, HouseRule
from markov_skill.rules.judging import after_roll
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.outcome import Outcome
from markov_skill.rules.parameters import Configured, Names, Settings, Whole
from markov_skill.rules.party import MOST_CHARACTERS, Character, Party, level_bonus
from markov_skill.rules.scene import Scene
from markov_skill.rules.spending import Spend
from markov_skill.rules.variables import AnyVariable, Pool, Slot, Track, slots_of


class System(Configured):
    """Declare parameters as class attributes, and override `variables` and `turn`.

    A round is `begin_round`, a `turn` for each character, then `end_round`. The docstring is what `show` prints.
    """

    name: ClassVar[str] = ""
    title: ClassVar[str] = ""
    author: ClassVar[str] = ""
    default_party: ClassVar[Party] = Party.of([9, 9, 7, 2, 11])
    default_party_level: ClassVar[int | None] = 1
    """The level from which the default party keeps pace with a `level` parameter; None if it does not."""
    difficulty_dial: ClassVar[str] = "dc_shift"
    size_dial: ClassVar[str] = "party_size"
    own_rules: ClassVar[tuple[type[HouseRule], ...]] = ()
    """House rules that are part of the system. They come before any that the user adds."""
    has: ClassVar[tuple[str, ...]] = ()
    """What it has of its own, such as "criticals". A house rule that brings the same is refused."""
    outcomes: ClassVar[tuple[Outcome, ...]] = ()
    """The grades of its endings, the best first."""
    has_party: ClassVar[bool] = True
    """False if nobody takes turns, so that answers say nothing of a party."""
    has_obstacles: ClassVar[bool] = False

    skills = Names((), "the skills that may be rolled, if the challenge names none; each character takes his best")
    dc_shift = Whole(0, -100, 100, "added to every DC")
    party_bonus = Whole(0, -100, 100, "added to every character's modifiers")
    party_size = Whole(
        lambda system: len(system.listed_party),
        1,
        MOST_CHARACTERS,
        "how many play: the last characters are left out, or the first are copied",
    )

    def __init__(
        self, settings: Mapping[str, object], party: Party | None = None, rules: Sequence[type[HouseRule]] = ()
    ) -> None:
        super().__init__(settings if isinstance(settings, Settings) else Settings(settings))
        self.given_party = party
        self.fired: set[Hashable] = set()
        """Where house rules note which of their parts have come into play, for `notices`."""
        self.lasting: Counter[Hashable] = Counter()
        """How often each of their effects was carried out and not overwritten, for `notices` too."""
        self.rules = [rule(self) for rule in (*self.own_rules, *rules)]
        self._refuse_unfit_rules()
        self.hooks: dict[str, list[Callable[..., Any]]] = {
            event: [hook for rule in self.rules for hook in rule.hooks(event)] for event in EVENTS
        }
        if len(self.hooks["after_roll"]) > 1:
            self.hooks["after_roll"] = [partial(after_roll, self.hooks["after_roll"])]

    def _refuse_unfit_rules(self) -> None:
        """Raises `InputError` for a house rule that the game has no place for."""
        lacking = System.probe(self).declared("lacks")() if any(rule.declared("needs") for rule in self.rules) else {}
        holders = dict.fromkeys(self.declared("has"), self.name)
        for rule in self.rules:
            reasons = [
                f"{holders[own]} has its own {own.replace('_', ' ')}" for own in rule.declared("has") if own in holders
            ]
            reasons += [lacking[need] for need in rule.declared("needs") if need in lacking]
            if reasons:
                raise InputError(
                    f"The house rule {rule.name} cannot apply to {self.name}: {reasons[0]}. "
                    "Leave the rule out, or choose another challenge."
                )
            holders |= dict.fromkeys(rule.declared("has"), rule.name)

    # What a system declares

    def variables(self) -> dict[str, AnyVariable]:
        """If two limits are reached in one step, the one listed first counts."""
        return {}

    def tallies(self) -> tuple[str, ...]:
        """The totals that it reports, beside `rounds` and `checks`. They are costs, the gravest first."""
        return ()

    def gains(self) -> tuple[str, ...]:
        """Those of its tallies that are no cost, such as allies rescued."""
        return ()

    def endings(self) -> tuple[Ending, ...]:
        """The ways in which it can end. A system that has others than its tracks' and pools' adds them."""
        limits = (variable.ending for variable in self.variables().values() if isinstance(variable, Track | Pool))
        return tuple(dict.fromkeys((WIN, LOSS, *limits, *(ending for rule in self.rules for ending in rule.endings()))))

    def can_be_won(self) -> bool:
        """False if no rule leads to a win, so that the question is how long it lasts."""
        return True

    def missing_aim(self) -> str:
        """How to say what counts as a win, if it can end in several ways and none is a win yet. Otherwise empty."""
        if self.can_be_won() or "aim" not in self.parameters():
            return ""
        if outcomes := self.declared("outcomes"):
            names = ", ".join(repr(outcome.name) for outcome in outcomes)
            return f"No ending is called win, so set aim to the least outcome that will do: {names}."
        names = ", ".join(ending.name for rule in self.rules for ending in rule.endings())
        return f"No ending is called win, so set aim to all those that will do, with commas between them: {names}."

    def dcs(self) -> dict[str, int]:
        """Its DCs by name, before `dc_shift`, the main one first."""
        return {}

    def allowed_skills(self) -> tuple[str, ...]:
        """Those among which a character takes his best on an ordinary turn."""
        return self.skills

    def named_skills(self) -> tuple[str, ...]:
        """The skills that its own rules name, beside those in its parameters."""
        return ()

    def reading(self) -> list[str]:
        """The rules as these settings make them, a short sentence each."""
        return []

    def board_lines(self, scene: Scene) -> list[str]:
        """What the table should know of this moment beside the counts, a short sentence each."""
        return []

    def facts(self) -> dict[str, int]:
        """Figures that need no dice, such as an XP award."""
        return {}

    def lacks(self) -> dict[str, str]:
        """What a house rule may need and this game has no place for, each with the reason."""
        if "failures" in self.variables() or any(rule.declares("failures") for rule in self.rules):
            return {}
        return dict.fromkeys(("failures", "costly_misses"), "it counts no failures")

    def validate(self) -> None:
        """Raises `InputError` if the settings or the party do not fit together."""

    def unused_parameters(self) -> tuple[str, ...]:
        """Those that it inherits but that have no bearing on it, and so are not shown."""
        return ()

    def growth(self, level: int, rank: int) -> int:
        """What a level adds to a modifier of the default party: rank 0 is untrained, 1 proficient and 2 expert."""
        return level_bonus(level)

    def skills_at_hand(self, scene: Scene, who: int) -> Sequence[str]:
        """Those among which a character takes his best for a check that names none."""
        return [skill for skill in self.skills if self.party[who].knows(skill)]

    def dc_name(self, scene: Scene, check: Check) -> str:
        """What this check's DC goes by in `dcs`, if it has one of its own."""
        return check.name

    # Obstacles, of which only a `Course` has any

    @cached_property
    def obstacles(self) -> Sequence[Obstacle]:
        return ()

    def at_hand(self, scene: Scene) -> Obstacle:
        return self.obstacles[int(scene.obstacle) - 1]

    def skills_at(self, obstacle: Obstacle, who: int) -> list[str]:
        """Those of its skills that the character has."""
        return [skill for skill in obstacle.dcs if self.party[who].knows(skill)]

    def is_open_to(self, scene: Scene, who: int, skill: str) -> bool:
        """Whether he may roll this skill now."""
        return scene.allows(who, skill)

    def favourite(self, scene: Scene, who: int) -> str | None:
        """The skill that he would typically roll at the obstacle at hand; None if none is open to him."""
        return None

    def ease(self, scene: Scene, who: int, skill: str) -> Any:
        """How easy the obstacle at hand is for him in this skill: by default, his modifier less the DC."""
        return self.party[who].modifier(skill) - self.at_hand(scene).dcs[skill] - scene.dc_shift

    def pass_obstacles(self, scene: Scene) -> None:
        """Clears the obstacle at hand if it has what it needs, and moves on."""

    def has_passed_obstacles(self, scene: Scene) -> bool:
        """Whether this step has given the last obstacle what it needs, and so won."""
        return False

    # Its steps

    def start(self) -> Then:
        return then(self._round)

    def begin_round(self, scene: Scene) -> Next:
        return self.first_turn(scene)

    def turn(self, scene: Scene, who: int) -> Next:
        """One character's turn, which leads in the end to `next_turn`."""
        raise NotImplementedError

    def end_round(self, scene: Scene) -> Next:
        """What follows the last turn, which leads in the end to `next_round`."""
        return self.next_round(scene)

    def admit(self, scene: Scene, name: str, amount: int) -> int:
        """How much of a rise in a track counts, whichever rule brings it. A game may allow one failure a day, say."""
        return amount

    def reached(self, scene: Scene, name: str, ending: Ending) -> Next:
        """What happens when the track or pool of that name reaches its limit."""
        return ending

    # The order of play

    def has_free_order(self) -> bool:
        """True if the players choose who acts next, among those for whom the flag `acted` is not set."""
        return False

    def first_turn(self, scene: Scene) -> Next:
        return then(self.take_turn, 0)

    def take_turn(self, scene: Scene, who: int) -> Next:
        """The step for a turn, which a house rule may replace."""
        for hook in self.hooks["turn"]:
            if (instead := hook(scene, who)) is not None:
                return instead  # type: ignore[no-any-return]
        return self.turn(scene, who)

    def next_turn(self, scene: Scene, who: int) -> Next:
        scene.announce_turn_over()
        return then(self._turn_end, who) if self.hooks["turn_end"] else self.after_turn(scene, who)

    def after_turn(self, scene: Scene, who: int) -> Next:
        """Who acts next. A system with another order of turns overrides this and `first_turn`."""
        if waiting := scene.those_after(who):
            return then(self.take_turn, waiting[0])
        return self.next_round(scene) if type(self).end_round is System.end_round else then(self.end_round)

    def last_turn_over(self, scene: Scene) -> Next:
        """Nobody else acts this round."""
        return self.after_turn(scene, scene.order_of_turns()[-1])

    def after_group(self, scene: Scene) -> Next:
        """A group check has been counted, which ends the round."""
        return self.last_turn_over(scene)

    def next_round(self, scene: Scene) -> Next:
        if self.hooks["round_end"]:
            return then(self._round_end)
        scene.reset_round()
        return then(self._round)

    def _round(self, scene: Scene) -> Next:
        scene.tally("rounds")
        for hook in (hooks := self.hooks["start"] + self.hooks["round_start"]):
            hook(scene)
        if hooks:
            return then(self.begin_round)
        if type(self).begin_round is System.begin_round and type(self).first_turn is System.first_turn:
            return self.take_turn(scene, 0)  # nothing has happened yet, so this needs no state of its own
        return self.begin_round(scene)

    def _turn_end(self, scene: Scene, who: int) -> Next:
        for hook in self.hooks["turn_end"]:
            if (instead := hook(scene, who)) is not None:
                return instead  # type: ignore[no-any-return]
        return self.after_turn(scene, who)

    def _round_end(self, scene: Scene) -> Next:
        for hook in self.hooks["round_end"]:
            hook(scene)
        scene.reset_round()
        return then(self._round)

    # What follows from the declarations

    @cached_property
    def listed_party(self) -> Party:
        """The party as given, or the default one at this level."""
        if self.given_party is not None:
            return self.given_party
        if self.default_party_level is None or "level" not in self.parameters():
            return self.default_party
        level: int = getattr(self, "level")  # noqa: B009 - only some systems declare it
        start = self.default_party_level
        gain = [self.growth(level, rank) - self.growth(start, rank) for rank in range(5)]

        def grown(character: Character) -> Character:
            proficient = character.lists.get("proficient", ())
            ranks = {skill: character.rank(skill) or int(skill in proficient) for skill in character.skills}
            skills = {skill: modifier + gain[ranks[skill]] for skill, modifier in character.skills.items()}
            return replace(character.raised(gain[1]), skills=skills)

        return Party(map(grown, self.default_party))

    @cached_property
    def party(self) -> Party:
        return self.listed_party.resized(self.party_size).raised(self.party_bonus)

    @cached_property
    def everyone(self) -> range:
        return range(len(self.party))

    @cached_property
    def spends(self) -> list[Spend]:
        """All that the party can spend: first what the sheets give, then what the files add."""
        return [spend for rule in self.rules for spend in rule.declared("spends")()]

    @cached_property
    def check_reads(self) -> list[Reads]:
        """Of each house rule that sees checks being counted."""
        return [rule.check_reads() for rule in self.rules if rule.listens("counting") or rule.listens("counted")]

    @cached_property
    def tells_skills_apart(self) -> bool:
        """Whether some rule can make a skill with a lower modifier the better one to use."""
        return any(rule.tells_skills_apart() for rule in self.rules)

    @cached_property
    def rations_tracks(self) -> bool:
        """Whether `admit` is to be asked."""
        return type(self).admit is not System.admit and "admit" not in self.parameters()

    def skills_to_weigh(self, who: int, skills: Sequence[str]) -> Sequence[str | None]:
        """Of skills that do the same, those that could be his best choice, the highest modifier first.

        That is one skill unless a rule tells them apart, and `[None]` if none are named.
        """
        ranked = sorted(skills, key=self.party[who].modifier, reverse=True)
        return (ranked if self.tells_skills_apart else ranked[:1]) or [None]

    def probe(self) -> Self:
        """A twin to ask for declarations, such as its variables, on which no step depends. Its reads are not noted."""
        twin = copy(self)
        twin.settings = self.settings._twin()
        return twin

    def others(self, who: int) -> list[int]:
        return [other for other in self.everyone if other != who]

    def name_of(self, who: int | None) -> str:
        return "nobody" if who is None else self.party[who].name

    def slots(self) -> list[Slot]:
        """The system's variables and its house rules', one number at a time."""
        variables = dict(self.variables())
        for rule in self.rules:
            for name, variable in rule.variables().items():
                if name in variables:
                    raise InputError(f"The rule {rule.name} adds {name!r}, which {self.name} has already. Rename it.")
                variables[name] = variable
        return slots_of(variables)

    def notices(self) -> list[str]:
        """What the house rules have to report, once this very system has been played in every way."""
        return [notice for rule in self.rules for notice in rule.notices()]

    def priorities(self) -> dict[str, int]:
        """The tallies that settle ties between plays that win equally often, in order: -1 for a cost, 1 for a gain.

        Gains come last, so that play is never drawn out to collect them.
        """
        owners: list[System | HouseRule] = [self, *(rule for rule in self.rules if not rule.only_watches)]
        gains = [name for owner in owners for name in owner.declared("gains")()]
        costs = [name for owner in owners for name in owner.tallies() if name not in gains]
        return dict.fromkeys((*costs, "checks", "rounds"), -1) | dict.fromkeys(gains, 1)

    def all_tallies(self) -> tuple[str, ...]:
        added = (name for rule in self.rules for name in rule.tallies())
        return tuple(dict.fromkeys(("rounds", "checks", *self.tallies(), *added)))
