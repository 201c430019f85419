"""What several systems do alike: choose an action, a skill and an ally."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from markov_skill.rules import Scene, System
from markov_skill.rules.scene import FIRST


class Action(NamedTuple):
    """Something to do on a turn. Its DC is None if nothing is rolled, or if that is settled later."""

    name: str
    skill: str | None = None
    dc: int | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.skill.title()})" if self.skill and self.skill != self.name.lower() else self.name


def choose_action(
    scene: Scene,
    who: int,
    actions: Sequence[Action],
    is_open: Callable[[Action], bool],
    prefer: Callable[[Action], Any] = lambda action: 0,
    typical: Callable[[], Action] = FIRST,
) -> Action | None:
    """One of the open actions; the habit is as in `Scene.choose`. None if house rules bar them all."""

    def allowed(action: Action | None) -> bool:
        if action is None:
            return not any(map(allowed, actions))
        return is_open(action) and (action.skill is None or scene.allows(who, action.skill))

    return scene.choose(
        [*actions, None] if scene.system.hooks["allows"] else actions,
        ask=f"What does {scene.system.name_of(who)} do?",
        typical=typical,
        prefer=lambda action: (False,) if action is None else (True, prefer(action)),
        allowed=allowed,
        label=lambda action: "Nothing" if action is None else str(action),
    )


def best_skill(system: System, who: int, skills: Sequence[str]) -> str | None:
    """None if no skills are named."""
    return max(skills, key=system.party[who].modifier, default=None)


def worth_trying(system: System, who: int, skills: Sequence[str]) -> Sequence[str | None]:
    """Of skills that do the same only his best is worth a thought, unless a house rule may bar it."""
    return skills if skills and system.hooks["allows"] else [best_skill(system, who, skills)]


def choose_ally(scene: Scene, who: int, bonus: int, allies: Sequence[int]) -> int:
    """Who gets a helper's bonus: typically the next in order."""
    return scene.choose(
        allies, ask=f"Who gets the +{bonus}?", prefer=lambda ally: ally > who, label=scene.system.name_of
    )
