"""The joint distribution of the scores that rules read off some rolls.

Throws are never listed. Faces that no score tells apart are one, and only the combinations of the scores' values are
kept, so the 6s and the 1s among thirty dice are some five hundred cases.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from math import comb
from operator import add

from markov_skill.errors import LimitError
from markov_skill.rules.dice.kinds import MOST_HITS, Dice
from markov_skill.rules.dice.pmf import Pmf
from markov_skill.rules.dice.scores import (
    TOTAL,
    Faces,
    Score,
    Side,
    faces_on,
    showing,
    sides_of,
    single_dice,
    single_dice_unknown,
)

MOST_STEPS = 3_000_000
JointValues = tuple[int, ...]
JointWeights = dict[JointValues, int]
ScoreTerms = tuple[tuple[int, Score], ...]
"""A number that rules read: the sum of these scores, each of the roll with that number."""
Rolls = tuple[tuple[int, Dice], ...]
JointBounds = tuple[tuple[int, int] | None, ...]
NOTHING = Score("Nothing", lambda _: 0)


@lru_cache(4096)
def conditional(rolls: Rolls, numbers: tuple[ScoreTerms, ...], bounds: JointBounds, asked: int) -> Pmf | None:
    """The distribution of `numbers[asked]`, given that each number lies within its bounds. None if they cannot."""
    weights: dict[int, int] = defaultdict(int)
    for values, weight in _cases(rolls, numbers, bounds):
        weights[values[asked]] += weight
    return Pmf.of(weights, _cut_off(rolls, numbers[asked])) if weights else None


def _cut_off(rolls: Rolls, terms: ScoreTerms) -> int | None:
    """Where exploding dice give a number no highest value: that from which on its values are listed as one."""
    number, score = terms[0]  # a sum over several rolls has no exploding dice
    dice = dict(rolls)[number]
    if score is TOTAL:
        return dice.pmf.totals[-1] if dice.pmf.open else None
    kinds = single_dice(dice)
    tops = [points for die in kinds if die.face_values and (points := score.points([*sides_of(die)][-1]))]
    if any(points < 0 for points in tops):
        raise LimitError(f"The top faces of {dice} have no limit, so they cannot be taken away. Turn the sum round.")
    least = sum(count * min(0, *map(score.points, sides_of(die))) for die, count in kinds.items())
    return MOST_HITS * min(tops) + least if tops else None


@lru_cache(256)
def _cases(rolls: Rolls, numbers: tuple[ScoreTerms, ...], bounds: JointBounds) -> list[tuple[JointValues, int]]:
    """Those within the bounds, which are for the first so many numbers."""
    if bounds:
        cases, place = _cases(rolls, numbers, bounds[:-1]), len(bounds) - 1
        if bounds[-1] is None:
            return cases
        low, high = bounds[-1]
        if (end := _cut_off(rolls, numbers[place])) is not None and high >= end:
            return [case for case in cases if min(low, end) <= case[0][place]]
        return [case for case in cases if low <= case[0][place] <= high]
    weights: JointWeights = {(0,) * len(numbers): 1}
    for number, dice in rolls:
        scores = [dict(terms).get(number, NOTHING) for terms in numbers]
        single = tuple(score for score in scores if score is not TOTAL)
        places = [0 if score is TOTAL else 1 + single.index(score) for score in scores]
        own: JointWeights = defaultdict(int)
        for values, weight in joint(dice, single, TOTAL in scores).items():
            own[tuple([values[place] for place in places])] += weight
        weights = _convolved(dice, weights, own, [add] * len(numbers))
    return list(weights.items())


@lru_cache(256)
def joint(dice: Dice, scores: tuple[Score, ...], totalled: bool) -> JointWeights:
    """The weight of each total together with the scores' values. Unless `totalled`, every total is taken as 0."""
    if dice.rethrown:
        return _better_throw(dice, *dice.rethrown, scores, totalled)
    if dice.face_values:
        return _exploded(dice, dice, 1, scores, totalled)
    weights: JointWeights = defaultdict(int)
    if sides := sides_of(dice):
        for side, weight in sides.items():
            weights[_values(side, scores, totalled)] += weight
        return weights
    assert dice.reading
    parts, read = dice.reading
    if not parts:
        return {(read(()) if totalled else 0, *(0 for _ in scores)): 1}
    if dice.keeping and parts[0].face_values:
        return _exploded(dice, parts[0], len(parts), scores, totalled)
    each = [joint(part, scores, totalled) for part in parts]
    if dice.keeping:
        return _like_dice(dice, each[0], len(parts), *dice.keeping, scores)
    if len(parts) == 2:
        total = add if dice.is_sum else lambda one, other: read((one, other))
        return _convolved(dice, each[0], each[1], [total, *(score.join for score in scores)])
    for (part_total, *values), weight in each[0].items():
        weights[read([part_total]) if totalled else 0, *values] += weight
    return weights


def _values(side: Side, scores: Sequence[Score], totalled: bool) -> JointValues:
    return side.total if totalled else 0, *(score.points(side) for score in scores)


def _joiner(joins: Sequence[Callable[[int, int], int]]) -> Callable[[JointValues, JointValues], JointValues]:
    if all(join is add for join in joins):
        return lambda one, other: tuple(map(add, one, other))
    return lambda one, other: tuple([join(*pair) for join, *pair in zip(joins, one, other, strict=True)])


def _convolved(
    dice: Dice, one: JointWeights, other: JointWeights, joins: Sequence[Callable[[int, int], int]]
) -> JointWeights:
    _check_steps(dice, len(one) * len(other))
    weights: JointWeights = defaultdict(int)
    joined = _joiner(joins)
    for first, first_weight in one.items():
        for second, second_weight in other.items():
            weights[joined(first, second)] += first_weight * second_weight
    return weights


def _like_dice(
    dice: Dice, die: JointWeights, count: int, kept: int, best: bool, scores: Sequence[Score]
) -> JointWeights:
    """Goes through the die's outcomes, those kept first, deciding how many of the dice show each."""
    joined, steps = _joiner([add, *(score.join for score in scores)]), 0
    by_placed: dict[int, JointWeights] = {0: {(0,) * (1 + len(scores)): 1}}
    for number, ((total, *points), weight) in enumerate(sorted(die.items(), reverse=best), 1):
        is_last = number == len(die)
        steps += sum(len(ways) * (1 if is_last else count - placed + 1) for placed, ways in by_placed.items())
        _check_steps(dice, steps)
        onward: dict[int, JointWeights] = defaultdict(lambda: defaultdict(int))
        for placed, ways in by_placed.items():
            left = count - placed
            for alike in [left] if is_last else range(left + 1):
                gains = (score.repeated(own, alike) if alike else 0 for score, own in zip(scores, points, strict=True))
                gain = total * min(alike, max(0, kept - placed)), *gains
                share, target = comb(left, alike) * weight**alike, onward[placed + alike]
                for values, so_far in ways.items():
                    target[joined(values, gain)] += so_far * share
        by_placed = onward
    return by_placed[count]


def _exploded(dice: Dice, die: Dice, count: int, scores: Sequence[Score], totalled: bool) -> JointWeights:
    """Each die ends on a face under its top one, however many top faces come up in all. Past so many, they are one."""
    *others, top = (_values(side, scores, totalled) for side in sides_of(die))
    sides, most = len(die.face_values), max(MOST_HITS, die.pmf.totals[-1] // die.face_values[len(die.face_values)] + 1)
    shares = [comb(count + tops - 1, tops) * (sides - 1) ** count * sides ** (most - tops) for tops in range(most)]
    by_tops: JointWeights = Counter()
    for tops, share in enumerate([*shares, sides ** (count + most) - sum(shares)]):
        by_tops[tuple(tops * points for points in top)] += share
    return _convolved(dice, _like_dice(dice, Counter(others), count, count, True, scores), by_tops, [add] * len(top))


def _better_throw(both: Dice, dice: Dice, best: bool, scores: tuple[Score, ...], totalled: bool) -> JointWeights:
    """Throws rank by their total and then by how many dice show each face, from the top, as far as a score can tell."""
    if dice.pmf.open:
        raise single_dice_unknown(both)
    sides = [side for die in single_dice(dice) for side in sides_of(die)]
    faces = list(faces_on(dice))
    counts = []
    while len({tuple(score.points(side) for score in scores) for side in sides if side.face in faces}) > 1:
        if isinstance(face := faces.pop(), str):
            raise LimitError(f"{both} is past the limit of dice with numbers: symbols have no order. Roll them once.")
        counts.append(showing(Faces((range(face, face + 1),))))
    throws = joint(dice, (*counts, *scores), True)
    weights: JointWeights = Counter()
    worse = 0  # the weight of the throws that rank lower
    for _, group in groupby(sorted(throws, reverse=not best), lambda values: values[: 1 + len(counts)]):
        tied = list(group)
        no_better = worse + sum(throws[values] for values in tied)
        for values in tied:  # they share no_better ** 2 - worse ** 2 by their weights
            weights[values[0] if totalled else 0, *values[1 + len(counts) :]] += throws[values] * (no_better + worse)
        worse = no_better
    return weights


def _check_steps(dice: Dice, steps: int) -> None:
    if steps > MOST_STEPS:
        raise LimitError(
            f"What the rules ask of {dice} is past the limit of {MOST_STEPS:,} steps. Ask about fewer things at once: "
            "the total of many dice takes longest."
        )
