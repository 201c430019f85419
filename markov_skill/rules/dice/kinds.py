"""Dice. Each kind can be rolled for real, by the simulator, and listed with its chances, for the engine."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, reduce
from itertools import accumulate
from operator import add
from random import Random

from markov_skill.errors import InputError, LimitError
from markov_skill.rules.dice.pmf import Pmf, kept_pmf

MOST_DICE = 100
MOST_SIDES = 1000
MOST_TOTALS = 2000
MOST_KEEPING = 20_000_000
"""The most steps, roughly, to work out the chances of dice of which only some are kept."""
HORIZON = 400
"""An exploding die's totals from here up are listed as one, which a rule can compare with but not count."""
MOST_HITS = 100
"""The same for the hits of one exploding die."""
FARTHEST_EXPLOSION = 10_000
"""The highest total that a player may report of exploding dice."""
Reading = tuple[Sequence["Dice"], Callable[[Sequence[int]], int]]
"""The parts of a compound roll, and the function from the parts' totals to its own."""


class Rolled(int):
    """The total of real dice, which remembers what each of its `parts` came to."""

    parts: Sequence[int]

    @classmethod
    def of(cls, total: int, parts: Sequence[int]) -> Rolled:
        rolled = cls(total)
        rolled.parts = parts
        return rolled


class Dice:
    """Some dice read as one number. Build them from `d`, `+`, `highest`, `lowest`, `keep` and the methods here.

    >>> str(d(6, 2) + 4), (d(6, 2) + 4).pmf.totals[-1]
    ('2d6 + 4', 16)
    """

    def __init__(
        self, text: str, roll: Callable[[Random], int], pmf: Callable[[], Pmf], reading: Reading | None = None
    ) -> None:
        self.text, self.roll, self._pmf, self.reading = text, roll, pmf, reading
        self.rethrown: tuple[Dice, bool] | None = None
        """For one of two whole throws: the dice thrown, and whether the better is kept."""
        self.keeping: tuple[int, bool] | None = None
        """For a set of like dice: how many are kept, and whether these are the highest."""
        self.is_sum = False
        """Whether its parts are simply added up."""
        self.symbols: tuple[str, ...] = ()
        """For a die that shows no numbers: the words on each of its sides."""
        self.face_values: dict[int, int] = {}
        """For a die whose top face adds another die: what each face adds to its total."""
        self.unexploded = self
        """For such a die: the same one, if its top face added nothing."""
        self.name = ""
        """For a single die: the name by which rules can tell it from the others of its roll."""
        self.hides_single_dice = False
        """True if only its total can be asked about."""

    def __repr__(self) -> str:
        return self.text

    @cached_property
    def pmf(self) -> Pmf:
        return self._pmf()

    def can_show(self, total: int) -> bool:
        return total in self.pmf.totals or (self.pmf.open and self.pmf.totals[-1] < total <= FARTHEST_EXPLOSION)

    def __add__(self, other: Dice | int) -> Dice:
        return _joined(add, "{} + {}", self, other if isinstance(other, Dice) else constant(int(other)))

    def __sub__(self, other: Dice | int) -> Dice:
        return self + (_negated(other) if isinstance(other, Dice) else -other)

    def times(self, count: int) -> Dice:
        """The sum of so many of these."""
        return keep(self, count, count)

    def scored(self, scores: tuple[tuple[int, int], ...]) -> Dice:
        """Each (least total, score) pair in rising order gives that score from that total up; under the first, 0."""
        return _scored(self, scores)


def made_of(text: str, parts: Sequence[Dice], read: Callable[[Sequence[int]], int], pmf: Callable[[], Pmf]) -> Dice:
    """Dice whose total is read from the totals of others."""

    def roll(rng: Random) -> int:
        totals = [part.roll(rng) for part in parts]
        return Rolled.of(read(totals), totals)

    return Dice(text, roll, pmf, (parts, read))


@cache
def constant(total: int) -> Dice:
    dice = made_of(str(total), (), lambda _: total, lambda: Pmf((total,), (1,)))
    dice.is_sum = True
    return dice


@cache
def untotalled(dice: Dice) -> Dice:
    """The same dice with a total of 0, for rules that ask only about the single ones."""
    blank = made_of(dice.text, (dice,), lambda _: 0, lambda: Pmf((0,), (1,)))
    blank.is_sum = True
    return blank


@cache
def d(sides: int, count: int = 1) -> Dice:
    """`count` dice of so many sides, added up."""
    if sides < 1:
        raise InputError(f"A die needs at least 1 side, not {sides}.")
    if sides > MOST_SIDES:
        raise LimitError(f"A d{sides} is past the limit of {MOST_SIDES} sides. Use a smaller die.")
    if count != 1:
        return d(sides).times(count)
    faces = tuple(range(1, sides + 1))
    return Dice(f"d{sides}", lambda rng: int(rng.random() * sides) + 1, lambda: Pmf(faces, (1,) * sides))


def weighted(text: str, weights: dict[int, int]) -> Dice:
    """A die that shows each number as often as its weight says."""
    pmf, numbers, reach = Pmf.of(weights), list(weights), list(accumulate(weights.values()))
    return Dice(text, lambda rng: numbers[bisect_right(reach, rng.randrange(reach[-1]))], lambda: pmf)


@lru_cache(1024)
def with_pmf(pmf: Pmf) -> Dice:
    """A die without a name."""
    return Dice("", weighted("", dict(zip(pmf.totals, pmf.weights, strict=True))).roll, lambda: pmf)


@cache
def marked(faces: tuple[int, ...]) -> Dice:
    """A die with these numbers on its faces."""
    return weighted(f"die({', '.join(map(str, faces))})", Counter(faces))


@cache
def with_symbols(sides: tuple[str, ...]) -> Dice:
    """A die with words on its sides, such as "success advantage". Its total is 0."""
    die = made_of(f"symbol d{len(sides)}", (d(len(sides)),), lambda _: 0, lambda: Pmf((0,), (1,)))
    die.symbols = sides
    return die


@cache
def rerolling(die: Dice, faces: range, once: bool) -> Dice:
    """A die that is rolled again if it shows one of these faces: once, or until it shows another."""
    weights = dict(zip(die.pmf.totals, die.pmf.weights, strict=True))
    again, whole = sum(weights[face] for face in weights if face in faces), sum(weights.values())
    if not again:
        raise InputError(f"A {die} never shows a face that is to be rerolled. Name one that it has.")
    if again == whole and not once:
        raise InputError(f"A {die} would be rerolled for ever. Leave it a face to stop on.")

    def roll(rng: Random) -> int:
        face = die.roll(rng)
        while face in faces:
            face = die.roll(rng)
            if once:
                break
        return face

    second = again if once else 0
    final = {face: weight * (second if face in faces else second + whole) for face, weight in weights.items()}
    return Dice(f"{die}{'ro' if once else 'rr'}{_faces_text(faces, die)}", roll, lambda: Pmf.of(final))


def _faces_text(faces: range, die: Dice) -> str:
    if len(faces) == 1:
        return str(faces[0])
    return f"<={faces[-1]}" if faces[0] <= die.pmf.totals[0] else f">={faces[0]}"


@cache
def counting(dice: Dice, faces: range) -> Dice:
    """1 if the dice come to one of these totals, and otherwise 0."""
    hit = dice.scored(((faces.start, 1), (faces.stop, 0)))
    sign = "=" if len(faces) == 1 else ""
    return made_of(f"{dice}cs{sign}{_faces_text(faces, dice)}", (dice,), lambda one: int(one[0] in faces), hit._pmf)


@cache
def _negated(dice: Dice) -> Dice:
    if dice.pmf.open:
        raise InputError(f"{dice} explodes, so it cannot be subtracted. Add it to the DC, within a min(...).")
    pmf = Pmf(tuple(-total for total in reversed(dice.pmf.totals)), dice.pmf.weights[::-1])
    return made_of(f"-({dice})", (dice,), lambda totals: -totals[0], lambda: pmf)


@cache
def exploding(sides: int, least: int | None = None, first: Dice | None = None) -> Dice:
    """A die that is rolled again and added whenever it shows its top face, or `least` or more, without limit.

    `first` takes the plain die's place for the first roll, as one whose 1s are rerolled does.
    """
    return _exploding(sides, least or sides, None, first or d(sides))


@cache
def exploding_hits(sides: int, target: int, least: int | None = None, first: Dice | None = None) -> Dice:
    """How many faces reach `target`, where a top face adds another die. A higher target is met by their sum."""
    if target > sides:
        return exploding(sides, least, first).scored(((target, 1),))
    return _exploding(sides, least or sides, target, first or d(sides))


def _exploding(sides: int, least: int, target: int | None, first: Dice) -> Dice:
    """Each face counts for itself, or with a `target` for 1 if it reaches that."""
    if sides < 2:
        raise InputError(
            f"An exploding die needs at least 2 sides, not {sides}, or it never stops. Where a character's number is "
            "his die, give its size, as in a party of 6, 8."
        )
    if not 1 < least <= sides:
        raise InputError(f"A d{sides} cannot explode from {least} up. Name a face from 2 to {sides}.")
    if target and target > least:
        raise InputError(f"A {least} adds a die but is no hit. Let only the faces that are hits explode.")
    die = d(sides)
    worth = {face: face if target is None else int(face >= target) for face in die.pmf.totals}
    cut = (HORIZON // sides + 1) * sides + 1 if target is None else MOST_HITS

    def roll(rng: Random) -> int:
        faces = [first.roll(rng)]
        while faces[-1] >= least:
            faces.append(die.roll(rng))
        return Rolled.of(sum(worth[face] for face in faces), faces)

    def pmf() -> Pmf:
        later_rolls = -(-cut // worth[least]) - 1
        whole = sum(first.pmf.weights) * sides**later_rolls
        weights: Counter[int] = Counter()
        rolling: Counter[int] = Counter()  # by the total so far, the weight of rolling once more
        for face, weight in zip(first.pmf.totals, first.pmf.weights, strict=True):
            (rolling if face >= least else weights)[worth[face]] += weight * sides**later_rolls
        for total in range(cut):
            for face in worth if rolling[total] else ():
                (rolling if face >= least else weights)[total + worth[face]] += rolling[total] // sides
        weights[cut] += whole - weights.total()
        return Pmf.of(weights, cut)

    text = f"{first}!" if least == sides else f"{first}x>={least}"
    dice = Dice(text if target is None else f"{text}cs>={target}", roll, pmf)
    if least == sides and first is die:
        dice.face_values = worth
        dice.unexploded = die if target is None else die.scored(((target, 1),))
    else:
        dice.hides_single_dice = True
    return dice


@cache
def _joined(rule: Callable[[int, int], int], text: str, one: Dice, other: Dice) -> Dice:
    def pmf() -> Pmf:
        _check_totals(text.format(one, other), len(one.pmf.totals) + len(other.pmf.totals))
        return one.pmf.combine(other.pmf, rule)

    both = made_of(text.format(one, other), (one, other), lambda totals: rule(*totals), pmf)
    both.is_sum = rule is add
    return both


def highest(*dice: Dice) -> Dice:
    return reduce(lambda one, other: _joined(max, "highest({}, {})", one, other), dice)


def lowest(*dice: Dice) -> Dice:
    return reduce(lambda one, other: _joined(min, "lowest({}, {})", one, other), dice)


@cache
def twice(dice: Dice, best: bool = True) -> Dice:
    """The better (or the worse) of two throws. Unlike with `highest`, the other throw's faces are gone.

    Between equal totals, the throw with the higher faces is the better.
    """
    both = highest(dice, dice) if best else lowest(dice, dice)

    def roll(rng: Random) -> int:
        throws = dice.roll(rng), dice.roll(rng)
        return (max if best else min)(throws, key=lambda total: (total, sorted(_faces(total), reverse=True)))

    kept = Dice(both.text, roll, lambda: both.pmf)
    kept.rethrown = dice, best
    return kept


def _faces(total: int) -> list[int]:
    return [face for part in total.parts for face in _faces(part)] if isinstance(total, Rolled) else [total]


@cache
def keep(die: Dice, count: int, kept: int, best: bool = True) -> Dice:
    """The sum of the `kept` highest (or lowest) of `count` dice."""
    text = f"{count}{die}" if die.text.startswith("d") and " " not in die.text else f"{count}({die})"
    if kept != count:
        text += f"k{'h' if best else 'l'}{kept}"
    if not 0 <= kept <= count:
        raise InputError(f"{text} keeps {kept} of {count} dice. Keep between none and all of them.")
    if count > MOST_DICE:
        raise LimitError(f"{text} is past the limit of {MOST_DICE} dice in one roll. Use fewer dice.")
    _check_totals(text, 0 if die.pmf.open else kept * len(die.pmf.totals))
    if kept != count and (kept * len(die.pmf.totals)) ** 2 * (kept - 1) > MOST_KEEPING:
        raise LimitError(f"{text} is past the limit on dice that are kept. Keep fewer, or use smaller dice.")

    def read(totals: Sequence[int]) -> int:
        return sum(sorted(totals, reverse=best)[:kept])

    dice = made_of(text, [die] * count, read, lambda: kept_pmf(die.pmf, count, kept, best))
    dice.keeping = kept, best
    dice.is_sum = kept == count
    return dice


@cache
def _scored(dice: Dice, scores: tuple[tuple[int, int], ...]) -> Dice:
    def score(total: int) -> int:
        return next((points for least, points in reversed(scores) if total >= least), 0)

    def pmf() -> Pmf:
        if dice.pmf.open and scores[-1][0] > dice.pmf.totals[-1]:
            raise LimitError(f"{dice} is scored past the limit of {dice.pmf.totals[-1]}. Use lower totals.")
        weights: Counter[int] = Counter()
        for total, weight in zip(dice.pmf.totals, dice.pmf.weights, strict=True):
            weights[score(total)] += weight
        return Pmf.of(weights)

    is_hit = len(scores) == 1 and scores[0][1] == 1 and " " not in dice.text
    text = f"{dice}cs>={scores[0][0]}" if is_hit else f"score({dice})"
    return made_of(text, (dice,), lambda totals: score(*totals), pmf)


def _check_totals(text: str, totals: int) -> None:
    if totals > MOST_TOTALS:
        raise LimitError(f"{text} is past the limit of {MOST_TOTALS} different totals. Use fewer or smaller dice.")


d4, d6, d8, d10, d12, d20 = (d(sides) for sides in (4, 6, 8, 10, 12, 20))
