"""Scores: the numbers that rules read off the single dice of a roll, such as how many show a 6."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import add
from typing import NamedTuple

from markov_skill.errors import RuleError
from markov_skill.rules.dice.kinds import Dice, Rolled
from markov_skill.rules.text import capitalised

Face = int | str
"""A number, or the words on a side."""


class Side(NamedTuple):
    """One way in which a single die can fall. `total` is what it then adds to a sum: its face, or 1 for a hit."""

    die: Dice
    total: int
    face: Face


class Score:
    """Each die has some `points`, and these are joined by `add` or `max`. For `max`, none is under 0.

    Scores are compared by identity, so each is made only once.
    """

    def __init__(self, text: str, points: Callable[[Side], int], join: Callable[[int, int], int] = add) -> None:
        self.text, self.points, self.join = text, points, join

    def of(self, sides: Iterable[Side]) -> int:
        """For real dice."""
        alike = Counter(map(self.points, sides))
        return reduce(self.join, (self.repeated(points, count) for points, count in alike.items()), 0)

    def repeated(self, points: int, count: int) -> int:
        """For one or more dice that have the same points."""
        return points * count if self.join is add else points


class _Matching(Score):
    """The most dice that show one face, in one set of like dice. Its points only tell the faces apart."""

    def repeated(self, points: int, count: int) -> int:
        return count


MATCHING = _Matching("The most dice that show one face", lambda side: int(side.face), max)
TOTAL = Score("The total", lambda side: side.total)
"""Stands for the roll's own total, however that is read from its dice."""


class Faces(NamedTuple):
    """Some faces: ranges of numbers, and symbols."""

    numbers: tuple[range, ...]
    symbols: tuple[str, ...] = ()

    def __str__(self) -> str:
        spans = [str(span.start) if len(span) == 1 else f"{span.start} to {span.stop - 1}" for span in self.numbers]
        return " or ".join([*spans, *self.symbols])

    def on(self, face: Face) -> int:
        """How often a side shows one of them."""
        if isinstance(face, str):
            return sum(word in self.symbols for word in face.split())
        return int(any(face in span for span in self.numbers))


@cache
def showing(faces: Faces) -> Score:
    text = f"Symbols of {faces}" if faces.symbols else f"Dice showing {faces}"
    return Score(text, lambda side: faces.on(side.face))


@cache
def distance_from(start: int, way: int) -> Score:
    """How far the highest die lies above `start`, or with a `way` of -1 the lowest below it."""
    if way < 0:
        text = f"The lowest die, taken from {start}"
    else:
        text = f"The highest die, less {start}" if start else "The highest die"
    return Score(text, lambda side: max(0, way * (int(side.face) - start)), max)


@cache
def combined(scores: tuple[tuple[int, Score], ...]) -> Score:
    """Scores that add up, each added or (with -1) taken away."""
    words = [f"{'plus' if sign > 0 else 'less'} {score.text[0].lower()}{score.text[1:]}" for sign, score in scores]
    text = ", ".join(words).removeprefix("plus ")
    return Score(capitalised(text), lambda side: sum(sign * score.points(side) for sign, score in scores))


@lru_cache(4096)
def tabulated(points: tuple[tuple[int, int], ...]) -> Score:
    """Gives each total of a single die its points."""
    by_total = dict(points)
    return Score("Its worth", lambda side: by_total[side.total])


@cache
def among_unrerolled(score: Score, rerolled: Faces) -> Score:
    """The same score, of only the dice that stay when those that show these faces are rerolled."""
    text = f"{score.text}, among the dice that stay"
    return Score(text, lambda side: 0 if rerolled.on(side.face) else score.points(side), score.join)


@cache
def number_rerolled(die: Dice, rerolled: Faces) -> Score:
    """How many dice of this kind show a face that is rerolled."""
    text = f"Dice to reroll ({die} showing {rerolled})"
    return Score(text, lambda side: int(side.die.unexploded is die and rerolled.on(side.face) > 0))


@cache
def sides_of(dice: Dice) -> dict[Side, int]:
    """The weight of each side of a single die. Empty for anything else."""
    if dice.reading is None:
        if dice.face_values:
            return {Side(dice, worth, face): 1 for face, worth in dice.face_values.items()}
        if dice.pmf.open or dice.hides_single_dice:
            raise single_dice_unknown(dice)
        shown = () if dice.rethrown else zip(dice.pmf.totals, dice.pmf.weights, strict=True)
        return {Side(dice, face, face): weight for face, weight in shown}
    parts, read = dice.reading
    weights: Counter[Side] = Counter()
    if not dice.is_sum and any(part.pmf.open for part in parts):
        raise single_dice_unknown(dice)
    if len(parts) == 1 and not dice.is_sum and not dice.keeping:
        for side, weight in sides_of(parts[0]).items():
            weights[_side_of(dice, read([side.total]), side)] += weight
    return weights


def single_dice_unknown(dice: Dice) -> RuleError:
    if not dice.pmf.open and dice.hides_single_dice:
        return RuleError(f"{dice} is rerolled after keeping, so no single die can be asked about. Ask about its total.")
    return RuleError(
        f"{dice} explodes, so only showing and reroll can reach its single dice, and only in a sum or in hits of plain "
        "dice that explode on their top face. Ask about its total instead."
    )


def _side_of(die: Dice, total: int, inner: Side) -> Side:
    """For a die that is a way of reading another."""
    return Side(die, total, die.symbols[inner.total - 1] if die.symbols else inner.face)


def parts_of(dice: Dice) -> Sequence[Dice]:
    return dice.rethrown[:1] if dice.rethrown else dice.reading[0] if dice.reading else ()


@cache
def single_dice(dice: Dice) -> Counter[Dice]:
    """How many there are of each kind."""
    return Counter([dice]) if sides_of(dice) else sum(map(single_dice, parts_of(dice)), Counter())


@cache
def faces_on(dice: Dice) -> tuple[Face, ...]:
    """All that its dice can show: numbers in rising order, and then symbols."""
    faces = {side.face for die in single_dice(dice) for side in sides_of(die)}
    return tuple(sorted(faces, key=lambda face: (isinstance(face, str), face)))


def is_one_set(dice: Dice) -> bool:
    """Whether all its dice are alike, and rolled as one set, as in `5d10`."""
    parts = [part for part in parts_of(dice) if single_dice(part)]
    if dice.keeping and parts and sides_of(parts[0]):
        return True
    return not dice.rethrown and len(parts) == 1 and is_one_set(parts[0])


def sides_shown(dice: Dice, total: int) -> list[Side] | None:
    """What the single dice showed, if the total is that of real dice."""
    if dice.rethrown:
        return sides_shown(dice.rethrown[0], total) if isinstance(total, Rolled) or sides_of(dice.rethrown[0]) else None
    if dice.face_values:
        return [Side(dice, dice.face_values[face], face) for face in total.parts] if isinstance(total, Rolled) else None
    if dice.reading is None:
        return [Side(dice, total, total)] if sides_of(dice) else None
    if not isinstance(total, Rolled):
        return None
    sides = []
    for part, its_total in zip(dice.reading[0], total.parts, strict=True):
        if (its_sides := sides_shown(part, its_total)) is None:
            return None
        sides += its_sides
    if sides_of(dice):
        return [_side_of(dice, int(total), sides[0])]
    return sides


def total_of(dice: Dice, faces: Sequence[int]) -> int | None:
    """The total of real dice that showed these faces in turn, or None if they cannot."""
    total = _read_faces(dice, left := iter(faces))
    return total if next(left, None) is None else None


def _read_faces(dice: Dice, faces: Iterator[int]) -> int | None:
    if dice.rethrown:
        return _read_faces(dice.rethrown[0], faces)
    if dice.reading is None:
        face = next(faces, None)
        return face if face is not None and dice.can_show(face) else None
    totals = []
    for part in dice.reading[0]:
        if (total := _read_faces(part, faces)) is None:
            return None
        totals.append(total)
    return Rolled.of(dice.reading[1](totals), totals)
