"""What the party can spend: a spell, a token, or what a sheet gives, such as inspiration. See `System.spends`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap

from markov_skill.errors import InputError
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.counting import ending_due
from markov_skill.rules.dice.kinds import Dice
from markov_skill.rules.flow import WIN
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.overlay import Overlay
from markov_skill.rules.scene import Scene
from markov_skill.rules.text import name_key

SUCCESS, ADVANTAGE, REROLL, NEW_ROLL, PASS, BONUS = "success", "advantage", "reroll", "new roll", "pass", "bonus"
CLEAR = "clear"
MEANINGS = {
    SUCCESS: "a success without a roll, in place of a turn",
    CLEAR: "all the successes that an obstacle or way still needs, in place of a turn",
    ADVANTAGE: "advantage on a roll",
    REROLL: "a reroll of one die after a miss",
    NEW_ROLL: "a new roll after a miss",
    PASS: "a pass in place of a miss",
}
Owner = int | None
"""A character, or None for the party."""
Test = Callable[[Scene, int], bool]


def _never(scene: Scene, who: int) -> bool:
    return False


@dataclass(eq=False)
class Spend:
    """`uses` holds what each owner starts with, even where that is 0. The `variable` counts the uses that are spent."""

    name: str
    gives: str
    uses: Mapping[Owner, int]
    variable: str
    ask: str
    """The question that offers it in play."""
    bonus: Mapping[Owner, Dice] = field(default_factory=dict)
    """What each owner adds to a miss, if it gives a bonus."""
    kept_on_miss: bool = False
    clears: bool = False
    """For a success: whether it is as many as the obstacle or way still needs."""
    serves: str = "owner"
    """Whose rolls it is for: "owner", "others" or "anyone"."""
    at: Sequence[str] = ()
    """The obstacles and ways at which it can be used; empty for all."""
    text: str = ""
    can_use: Test = _never
    """For a success: whether this character could spend it on a turn that began now."""
    is_due: Test = _never
    """For a success: whether he typically would."""

    @property
    def is_shared(self) -> bool:
        return None in self.uses

    def is_for(self, obstacle: Obstacle, way: int = 0) -> bool:
        """Whether it can be used at this obstacle, on the way at that place in its `parts`."""
        return not self.at or obstacle.name in self.at or obstacle.parts[way].name in self.at

    def left(self, scene: Scene, who: Owner = None) -> int:
        """His uses, or the party's if they are shared."""
        owner = None if self.is_shared else who
        return self.uses[owner] - scene.get(self.variable, owner) if owner in self.uses else 0

    def give(self, scene: Scene, who: Owner = None) -> None:
        """One more use, which may take him past what he began with."""
        owner = None if self.is_shared else who
        if owner not in self.uses:
            owners = " or ".join(map(scene.system.name_of, self.uses))
            raise InputError(f"{self.name} is not for {scene.system.name_of(who)}. Give it to {owners}.")
        scene.put(self.variable, scene.get(self.variable, owner) - 1, owner)

    def meaning(self, who: Owner = None) -> str:
        """What one use gives, in a game master's words."""
        if self.clears:
            return MEANINGS[CLEAR]
        if self.gives != BONUS:
            return MEANINGS[self.gives] + (", for another" if self.serves == "others" else "")
        dice = self.bonus[None if self.is_shared else who]
        kept = ", kept if it still misses" if self.kept_on_miss else ""
        amount = dice if len(dice.pmf.totals) > 1 else dice.pmf.totals[0]
        whose = "another's" if self.serves == "others" else "a"
        return f"+{amount} to {whose} miss{kept}"

    def holders(self) -> dict[str, dict[Owner, int]]:
        """Who has how many uses, by what one gives, since one bard's die may be larger than another's."""
        holders: dict[str, dict[Owner, int]] = {}
        for owner, uses in self.uses.items():
            if uses:
                holders.setdefault(self.meaning(owner), {})[owner] = uses
        return holders

    def sentences(self, name_of: Callable[[int], str]) -> list[str]:
        """Who has it, where, and what it gives. None if nobody has it."""

        def held(owner: Owner, uses: int) -> str:
            return ("shared" if owner is None else name_of(owner)) + (f", {uses} uses" if uses > 1 else "")

        where = f" at {' or '.join(self.at)}" if self.at else ""
        return [
            f"{self.name} ({'; '.join(starmap(held, uses.items()))}){where}: {meaning}."
            for meaning, uses in self.holders().items()
        ]


def loose_name(name: str) -> str:
    """
    >>> loose_name("A hero point") == loose_name("Hero Points")
    True
    """
    return re.sub(r"^(a|an|the)_|s$", "", name_key(name))


def one_more_failure_loses(scene: Scene) -> bool:
    if "failures" not in scene._addresses:
        return False
    trial = with_variables(Overlay, scene._slots)(scene, {})
    trial.add("failures", 1)
    return ending_due(trial) not in (None, WIN)
