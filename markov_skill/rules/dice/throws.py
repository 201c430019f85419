"""The two dice of a check with advantage or disadvantage, of which a rule may reroll one.

Such a check is rolled as one total. The die that did not count is drawn only when a rule asks about it.
"""

from __future__ import annotations

from functools import cache, partial
from typing import Any

from markov_skill.errors import RuleError
from markov_skill.rules.check import Check
from markov_skill.rules.dice.kinds import Dice, weighted
from markov_skill.rules.scene import Scene


def note_throw(scene: Scene, check: Check) -> None:
    """Comes first after each roll, to keep what the dice showed before any rule changes it."""
    if check.standing is None:
        check.thrown = check.natural, None
        return
    (check.dice, standing), check.standing = check.standing, None
    _pair_up(check, standing, check.natural)


note_throw.judges = False  # type: ignore[attr-defined]


def reroll_lowest(scene: Scene, check: Check) -> None:
    """Rerolls the check's die, or the lower of its two."""
    die, best = _pair(check.dice)
    if best is not None:
        standing = check.thrown[0] if best else _other(scene, check)
        check.standing, check.dice = (check.dice, standing), die
        scene.say("The other die stands at {}.", standing)
    scene.reroll(check)


def replace_lowest(scene: Scene, check: Check, face: int) -> None:
    """Puts a face in place of the check's die, or of the lower of its two. That is no new check."""
    best = _pair(check.dice)[1]
    if best is None:
        check.thrown = face, None
        check.natural, check.faces = face, None
    else:
        _pair_up(check, check.thrown[0] if best else _other(scene, check), face)


def _pair_up(check: Check, standing: int, new: int) -> None:
    best = bool(_pair(check.dice)[1])
    check.thrown = _extreme(standing, new, best), _extreme(standing, new, not best)
    check.natural, check.faces = check.thrown[0], None


def lowest_throw(scene: Scene, check: Check) -> int:
    """What the die that `reroll_lowest` would reroll shows."""
    return _other(scene, check) if _pair(check.dice)[1] else check.thrown[0]


def reroll_could_pass(scene: Scene, check: Check) -> bool:
    """Whether `reroll_lowest` could bring the total up to the DC."""
    return best_reroll(scene, check) + (check.modifier + check.bonus - check.dc) >= 0


def best_reroll(scene: Scene, check: Check) -> int:
    """The most that the check's dice can count for after `reroll_lowest`."""
    die, best = _pair(check.dice)
    return _other(scene, check) if best is False else die.pmf.totals[-1]


@cache
def is_one_die(dice: Dice) -> bool:
    """Whether it is one die, or the better or the worse of two, as `reroll_lowest` needs."""
    try:
        _pair(dice)
    except RuleError:
        return False
    return True


@cache
def _pair(dice: Dice) -> tuple[Dice, bool | None]:
    """The die, and whether the better of two counts; None if it is rolled alone."""
    die, best = dice.rethrown or (dice, None)
    if dice.reading:
        parts, read = dice.reading
        if len(parts) == 2 and parts[0] is parts[1] and read((1, 2)) in (1, 2):
            die, best = parts[0], read((1, 2)) == 2
    if die.reading or die.rethrown or die.pmf.open:
        raise RuleError(
            f"One die is rerolled here, but the check rolls {dice}. It must be one die, or the better or the worse of "
            "two: to roll twice, write gain advantage."
        )
    return die, best


def _other(scene: Scene, check: Check) -> int:
    kept, other = check.thrown
    if other is None:
        scene.announce_roll("What does the other die show?", str)
        other = scene.reveal_given(kept, partial(_beside, *_pair(check.dice)))
        check.thrown = kept, other
    return other


@cache
def _beside(die: Dice, best: bool, kept: int) -> Dice:
    """The die that did not count. Two different faces come up in two ways, and a double in one."""
    faces = zip(die.pmf.totals, die.pmf.weights, strict=True)
    possible = {face: weight for face, weight in faces if (face <= kept if best else face >= kept)}
    return weighted("", {face: weight if face == kept else 2 * weight for face, weight in possible.items()})


def _extreme(one: Any, other: Any, highest: bool) -> Any:
    """The engine's lazy numbers stay lazy."""
    if isinstance(one, int) and isinstance(other, int):
        return max(one, other) if highest else min(one, other)
    return other.extreme(one, highest) if isinstance(one, int) else one.extreme(other, highest)
