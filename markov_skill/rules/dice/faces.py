"""Questions about the single dice of a roll, and rerolls of some of them. Only what is asked is ever drawn."""

from __future__ import annotations

from functools import cache, reduce

from markov_skill.errors import RuleError
from markov_skill.rules.check import Check
from markov_skill.rules.dice.kinds import Dice, constant
from markov_skill.rules.dice.roll import KeptRoll, Roll
from markov_skill.rules.dice.scores import (
    MATCHING,
    TOTAL,
    Face,
    Faces,
    Score,
    among_unrerolled,
    distance_from,
    faces_on,
    is_one_set,
    number_rerolled,
    parts_of,
    showing,
    sides_of,
    single_dice,
    single_dice_unknown,
)
from markov_skill.rules.scene import Scene


def roll_of(check: Check) -> Roll:
    """The check's dice as they lie."""
    if check.faces is None:
        check.faces = Roll(check.dice, check.natural, fresh=False)
    elif isinstance(check.faces, KeptRoll):
        check.faces = check.faces.opened()
    return check.faces


def read(scene: Scene, roll: Roll, score: Score) -> int:
    """A score of the dice as they lie, after any rerolls."""
    if score not in roll.known:
        roll.known[score] = scene.score([(roll, score)])
    if not roll.earlier:
        return roll.known[score]
    earlier, rerolled = roll.earlier
    return score.join(int(read(scene, earlier, among_unrerolled(score, rerolled))), roll.known[score])


def first_dice(roll: Roll) -> Dice:
    """All its dice, as they were before any reroll."""
    return first_dice(roll.earlier[0]) if roll.earlier else roll.dice


def count_showing(scene: Scene, roll: Roll, faces: Faces) -> int:
    return read(scene, roll, showing(faces))


def highest_die(scene: Scene, roll: Roll) -> int:
    start = min(0, _numbers(first_dice(roll))[0])
    return start + read(scene, roll, distance_from(start, 1))


def lowest_die(scene: Scene, roll: Roll) -> int:
    start = _numbers(first_dice(roll))[-1]
    return start - read(scene, roll, distance_from(start, -1))


def matching(scene: Scene, roll: Roll) -> int:
    """The most dice that show one face."""
    faces = _numbers(first_dice(roll))
    if not roll.earlier and is_one_set(roll.dice):
        return read(scene, roll, MATCHING)
    most, left = 1, single_dice(first_dice(roll)).total()
    for face in faces:
        if left > most:
            alike = int(count_showing(scene, roll, Faces((range(face, face + 1),))))
            most, left = max(most, alike), left - alike
    return most


@cache
def _numbers(dice: Dice) -> list[int]:
    faces: tuple[Face, ...] = faces_on(dice)
    if not faces:
        raise RuleError("No dice are rolled here, so none can be asked about. Give the roll dice.")
    _require_no_explosions(dice)
    if any(isinstance(face, str) for face in faces):
        raise RuleError(f"{dice} has symbols, which are neither high nor low. Count them with showing.")
    return [int(face) for face in faces]


def _require_no_explosions(dice: Dice) -> None:
    if any(die.face_values for die in single_dice(dice)):
        raise single_dice_unknown(dice)


def dice_to_reroll(scene: Scene, roll: Roll, faces: Faces) -> Dice:
    """Those of the dice that show one of these faces, with those that explosions added. They explode no more."""
    kinds = [die for die in single_dice(first_dice(roll)) if any(faces.on(side.face) for side in sides_of(die))]
    for die in kinds:
        if die.face_values and faces.on(max(die.face_values)):
            raise RuleError(
                f"A {die} has exploded on a {max(die.face_values)}, so that face stays. Reroll only lower ones."
            )
    counts = {die.unexploded: int(read(scene, roll, number_rerolled(die.unexploded, faces))) for die in kinds}
    sets = [die.times(count) for die, count in counts.items() if count]
    return reduce(Dice.__add__, sets) if sets else constant(0)


def total_held(scene: Scene, roll: Roll, faces: Faces) -> int:
    """What the roll comes to without the dice that show one of these faces."""
    return _added(first_dice(roll)) + int(read(scene, roll, among_unrerolled(TOTAL, faces)))


@cache
def _added(dice: Dice) -> int:
    """The plain number that is added to a sum of dice."""
    if not single_dice(dice):
        return dice.pmf.totals[0]
    if sides_of(dice):
        return 0
    if not dice.is_sum:
        raise RuleError(f"Only some of the dice count in {dice}, so some cannot be rerolled. Write as in 4d6ro1kh3.")
    return sum(map(_added, parts_of(dice)))


def reroll_showing(scene: Scene, check: Check, faces: Faces) -> None:
    """Rolls again those of a check's dice that show one of these faces."""
    roll = roll_of(check)
    again, stays = dice_to_reroll(scene, roll, faces), total_held(scene, roll, faces)
    scene.reroll(check, some=Roll(again + stays if stays else again, 0, earlier=(roll, faces)))
