"""A house rule: hooks on the events that all systems share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from markov_skill.rules.attack import Attack
from markov_skill.rules.check import ANY_PART, Check, Reads
from markov_skill.rules.flow import Ending, Next
from markov_skill.rules.parameters import Configured
from markov_skill.rules.scene import Scene
from markov_skill.rules.variables import AnyVariable

if TYPE_CHECKING:
    from markov_skill.rules.counting import CheckConsequences
    from markov_skill.rules.help import Help
    from markov_skill.rules.spending import Spend
    from markov_skill.rules.system import System


class Hooks:
    """A method for each event that all systems share. Here none does anything."""

    def start(self, scene: Scene) -> None:
        """Before `round_start`, to set the challenge up. It is called each round, so note in a flag that it is done."""

    def round_start(self, scene: Scene) -> None:
        """Before the round's first turn."""

    def turn(self, scene: Scene, who: int) -> Next | None:
        """Before a character's turn. To return anything, such as `system.next_turn(scene, who)`, replaces the turn."""
        return None

    def skill(self, scene: Scene, who: int) -> str | None:
        """May settle the skill for a character's own turn."""
        return None

    def allows(self, scene: Scene, who: int, skill: str) -> bool:
        """Whether the character may use this skill on his turn."""
        return True

    def before_check(self, scene: Scene, check: Check) -> None:
        """May change the DC, the bonus and the dice. A reroll keeps them, and does not come here again."""

    def after_roll(self, scene: Scene, check: Check) -> None:
        """After any roll, a reroll too. May reroll, change the roll, or set the verdict.

        If a later rule changes the roll, this is called again for its verdict alone: nothing else that it does counts.
        """

    def counting(self, scene: Scene, check: Check) -> None:
        """After the system's own rerolls and recoveries. May change the verdict and what the check is worth."""

    def consequences(self) -> CheckConsequences | None:
        """The `on_miss` and `on_pass` of a challenge's files."""
        return None

    def counted(self, scene: Scene, check: Check) -> None:
        """After the successes or failures have been added, and before an obstacle is cleared or an ending tested."""

    def way_cleared(self, scene: Scene) -> None:
        """As one way past an obstacle is cleared, and before `cleared` if that was the last one needed."""

    def cleared(self, scene: Scene) -> None:
        """As the obstacle at hand is cleared, before the party moves on. Progress given here goes to the next."""

    def arrived(self, scene: Scene) -> None:
        """When the party has come to a further obstacle, and the challenge goes on."""

    def endings_due(self, scene: Scene) -> Iterable[Ending]:
        """Those of its endings that hold now, in their order. It is asked once a check is wholly counted."""
        return ()

    def chose(self, scene: Scene, option: str) -> None:
        """When the players take one of the `options` of some rule."""

    def help_action(self) -> Help | None:
        """With obstacles, its action for helping another's check."""
        return None

    def edge_bonus(self, scene: Scene, who: int, skill: str) -> int:
        """With obstacles, what the players' habits add to his modifier in this skill, as for advantage."""
        return 0

    def turn_passed(self, scene: Scene, who: int) -> None:
        """With obstacles, when a character has nothing that he can do on his turn."""

    def power_damage(self, scene: Scene, check: Check) -> int | None:
        """In `pools`, may settle what a check that passed deals to the obstacle."""
        return None

    def attacks(self) -> Sequence[Attack]:
        """In `pools`, the challenge's attacks, in place of the usual one."""
        return ()

    def turn_end(self, scene: Scene, who: int) -> Next | None:
        """After a character's turn, unless that ended the challenge. To return anything replaces what comes next."""
        return None

    def round_end(self, scene: Scene) -> None:
        """After all else in the round, unless that ended the challenge."""

    def step_end(self, scene: Scene) -> None:
        """After any step that did not end the challenge itself. May ask `scene.has_changed`, and call `scene.end`."""

    def tallied(self, scene: Scene, name: str, amount: int) -> None:
        """Whenever a tally, such as `rounds` or `checks`, goes up."""

    def ending(self, scene: Scene, ending: Ending) -> Ending:
        """As the challenge ends. May give another ending."""
        return ending


EVENTS = tuple(name for name in vars(Hooks) if not name.startswith("_"))


class HouseRule(Hooks, Configured):
    """Override the hooks that the rule needs. Its parameters and variables share the system's namespace."""

    name: ClassVar[str] = ""
    title: ClassVar[str] = ""
    reads: ClassVar[tuple[str, ...] | None] = None
    """The counters of challenge files that it reads, which are then counted in full. None if it may read any."""
    only_watches: ClassVar[bool] = False
    """True if its tallies are only there to be reported, and must not steer optimal play."""
    needs: ClassVar[tuple[str, ...]] = ()
    """What a game must have for the rule to mean anything. It is refused where the system `lacks` one of them."""
    has: ClassVar[tuple[str, ...]] = ()
    """What it brings that a game can have only once, such as "criticals". A second is refused."""
    reads_skill: ClassVar[bool] = True
    """False if it treats a check alike whatever its skill and modifier, so that only the best skill need be weighed."""

    def __init__(self, system: System) -> None:
        super().__init__(system.settings)
        self.system = system

    def listens(self, event: str) -> bool:
        """Events that nobody listens to cost nothing."""
        return getattr(type(self), event) is not getattr(Hooks, event) and event not in self.parameters()

    def hooks(self, event: str) -> list[Callable[..., Any]]:
        """What is called at an event, in order."""
        return [getattr(self, event)] if self.listens(event) else []

    def tells_skills_apart(self) -> bool:
        """Whether it can make a skill with a lower modifier the better one to use."""
        sees_checks = any(map(self.listens, ("before_check", "after_roll", "counting", "counted")))
        return self.listens("allows") or (sees_checks and self.reads_skill and not self.only_watches)

    def moves_dcs(self) -> bool:
        """Whether it may change a check's DC, or call for a check whose DC is not among its `resist_dcs`."""
        return not self.only_watches and any(self.listens(event) for event in EVENTS)

    def resist_dcs(self) -> Sequence[int]:
        """Of the checks that it calls for by itself, those DCs that are known before play, without `dc_shift`."""
        return ()

    def options(self) -> tuple[str, ...]:
        """The actions and offers that it tells `chose` of."""
        return ()

    def spends(self) -> Sequence[Spend]:
        """What it lets the party spend."""
        return ()

    def validate(self) -> None:
        """Raises `InputError` if the rule cannot apply to the system."""

    def variables(self) -> dict[str, AnyVariable]:
        return {}

    def declares(self, name: str) -> bool:
        """Whether it adds a variable of this name."""
        return name in self.variables()

    def tallies(self) -> tuple[str, ...]:
        return ()

    def gains(self) -> tuple[str, ...]:
        """Those of its tallies that are no cost."""
        return ()

    def endings(self) -> tuple[Ending, ...]:
        """Those that it brings about."""
        return ()

    def awaited_endings(self) -> Sequence[tuple[Ending, Callable[[Scene], bool]]]:
        """Those that it tests only after a check or a turn, each with its test, if that needs only the variables."""
        return ()

    def check_reads(self) -> Reads:
        """What `counting` and `counted` read of the check, as in `{"natural": [20]}` for `natural >= 20`.

        Less makes fewer states where a system keeps a check, as `stalker0` does.
        """
        return ANY_PART

    def notices(self) -> list[str]:
        """What the user should hear once every way through the challenge has been played, such as a rule unused."""
        return []

    def board_lines(self, scene: Scene) -> list[str]:
        """What the table should know of this moment beside the counts, a short sentence each."""
        return []

    def reasons_to_end(self, scene: Scene) -> list[str]:
        """Once the challenge is over: those of its endings whose conditions hold, in words."""
        return []
