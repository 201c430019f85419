"""The whole distribution of a tally, of an ending's detail, or of a variable's final value.

A house rule of our own notes the value on each ending, so the solver needs to know nothing of distributions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, log

from markov_skill import odds
from markov_skill.effort import Effort
from markov_skill.errors import InputError, LimitError, suggest
from markov_skill.number import Number
from markov_skill.odds.results import Solution
from markov_skill.questions.answer import Answer
from markov_skill.questions.context import Context, context_of
from markov_skill.questions.counts import read_count
from markov_skill.rules import LOSS, NEVER, WIN, AnyVariable, Count, Ending, HouseRule, Play, Scene, Setup
from markov_skill.rules.variables import Slot
from markov_skill.rules.wording import loosely, slot_name, slots_called

MOST_VALUES = 10_000
MOST_UNASKED = 1000
SMALL_TAIL = Fraction(1, 10_000)
"""Unless told how far to go, a tally is followed until less than this lies beyond."""
NOTED, SO_FAR = "noted value", "tally so far"
NOTHING = Number.of(0)


@dataclass(frozen=True, repr=False)
class Distribution(Answer):
    """`chances`, `beyond` and `absent` add up to 1. With `given`, all are chances among the plays with that ending."""

    context: Context
    of: str
    given: str | None
    given_chance: Number
    chances: dict[int, Number]
    up_to: int | None
    over: Number
    """Of a play that ends with a value above `up_to`."""
    never: Number
    absent: Number
    """Of an ending without this detail, as a boat that lands has no distance from shore."""
    mean: Number | None
    """None if it is infinite, or depends on what lies beyond."""

    @property
    def beyond(self) -> Number:
        """The tail: of a value above those listed, or of a play that never ends."""
        return self.over + self.never

    def percentile(self, percent: int) -> int | None:
        """The least value that so many percent of the plays that have one stay within. None if that lies beyond."""
        wanted, within = Fraction(percent, 100), NOTHING
        for value, chance in self.chances.items():
            within += chance
            if within.high >= wanted * (1 - self.absent.high):
                return value
        return None

    @property
    def median(self) -> int | None:
        return self.percentile(50)


def distribution(
    setup: Setup, play: Play, effort: Effort, of: str = "rounds", given: str | None = None, up_to: object = None
) -> Distribution:
    """A variable that each character has, named without a character, stands for its sum over the party."""
    context, system = context_of(setup, play), setup.build()
    last = None if up_to is None else read_count(up_to, "up_to", MOST_VALUES, least=0)
    plain = odds.solve(setup, play, effort)
    ending = given and _ending_called(given, plain)
    tallies = {loosely(name): name for name in system.all_tallies()}
    details = {loosely(name): name for each in plain.endings for name, _ in each.details}
    variables = {loosely(slot.name): slot.name for slot in system.slots()}
    wanted, mean = loosely(of), None
    if wanted in tallies:
        of = tallies[wanted]
        mean = None if ending else plain.totals[of]
        solution, last = _followed(setup, play, effort, of, ending, last, plain)
    elif wanted in details:
        of, solution = details[wanted], plain
    elif wanted.replace("[", ".").partition(".")[0] in variables:
        slots = slots_called(system, of)
        of = slot_name(system, slots[0]) if len(slots) == 1 else slots[0].name
        solution = odds.solve(_with(setup, _final_value(slots)), play, effort)
    else:
        known = [name for name in {**tallies, **details, **variables}.values() if " " not in name]
        raise InputError(f"{system.name} has no tally or final value {of!r}. {suggest(of, known)}")
    spread = _Spread.of(solution, of if solution is plain else NOTED, ending, last)
    answer = Distribution(
        context, of, ending, spread.whole, spread.chances, last, spread.over, spread.never,
        spread.absent, mean or spread.mean(),
    )  # fmt: skip
    if not effort.exact and not all(_is_sure(answer, percent) for percent in (50, 90)):
        return distribution(setup, play, replace(effort, exact=True), of, given, up_to)
    return answer


def _ending_called(given: str, solution: Solution) -> str:
    names = {loosely(ending.name): ending.name for ending in (WIN, LOSS, *solution.endings) if ending != NEVER}
    if loosely(given) not in names:
        raise InputError(f"No play of this challenge ends in {given!r}. {suggest(given, names.values())}")
    if solution.chance(name := names[loosely(given)]).high == 0:
        raise InputError(f"The chance of {name!r} is exactly 0, so nothing can be given it. Leave out --given.")
    return name


def _is_sure(answer: Distribution, percent: int) -> bool:
    """Whether the intervals leave no doubt that the percentile has been reached."""
    found = answer.percentile(percent)
    within = sum(chance.low for value, chance in answer.chances.items() if found is not None and value <= found)
    return found is None or within >= Fraction(percent, 100) * (1 - answer.absent.low)


@dataclass(frozen=True)
class _Spread:
    """A solution's endings by one of their details, as shares of `whole`."""

    whole: Number
    chances: dict[int, Number]
    over: Number
    never: Number
    absent: Number

    @classmethod
    def of(cls, solution: Solution, detail: str, given: str | None, last: int | None) -> _Spread:
        whole = solution.chance(given) if given else Number.of(1)
        found: defaultdict[int | str, Number] = defaultdict(lambda: NOTHING)
        for ending, chance in solution.endings.items():
            if given in (None, ending.name):
                value = dict(ending.details).get(detail)
                over = value is not None and last is not None and value > last
                found["never" if ending == NEVER else "absent" if value is None else "over" if over else value] += chance
        over_, never, absent = (_share(found.pop(name, NOTHING), whole) for name in ("over", "never", "absent"))
        chances = {int(value): _share(found[value], whole) for value in sorted(found)}
        return cls(whole, chances, over_, never, absent)

    def mean(self) -> Number | None:
        """Over the plays that have a value."""
        if self.over.high or self.never.high or not self.chances:
            return None
        least = min(self.chances)
        above = NOTHING
        for value, chance in self.chances.items():
            above += Number((value - least) * chance.low, (value - least) * chance.high)
        return _ratio(above, sum(self.chances.values(), NOTHING)) + Number.of(least)


def _ratio(part: Number, whole: Number) -> Number:
    if whole.low <= 0:
        raise LimitError("That ending is too rare for an interval, which is a limit of this method. Add --exact.")
    if part.exact is not None and whole.exact is not None:
        return Number.of(part.low / whole.low)
    return Number(part.low / whole.high, part.high / whole.low)


def _share(part: Number, whole: Number) -> Number:
    share = part if whole.exact == 1 else _ratio(part, whole)
    return share if share.high <= 1 else Number(share.low, Fraction(1))


def _followed(
    setup: Setup, play: Play, effort: Effort, tally: str, given: str | None, last: int | None, plain: Solution
) -> tuple[Solution, int]:
    """Counts the tally up to `last`, or else further and further until the tail is small or a limit is near."""

    def counted_to(last: int) -> tuple[Solution, int]:
        return odds.solve(_with(setup, _counting(tally, last)), play, effort), last

    if last is not None:
        return counted_to(last)
    mean = plain.totals[tally]
    solution, last = counted_to(min(MOST_UNASKED, max(10, ceil(4 * mean.value)) if mean else 20))
    while (tail := _Spread.of(solution, NOTED, given, last).over.high) >= SMALL_TAIL and last < MOST_UNASKED:
        geometric = log(SMALL_TAIL) / log(min(tail, 0.5))
        try:
            solution, last = counted_to(min(MOST_UNASKED, ceil(last * min(4, 0.25 + geometric))))
        except LimitError:
            break
    return solution, last


def _with(setup: Setup, rule: type[HouseRule]) -> Setup:
    return replace(setup, rules=(*setup.rules, rule))


def _counting(tally: str, last: int) -> type[HouseRule]:
    class Counting(HouseRule):
        """Keeps the tally in the state, where `last + 1` stands for all that is higher."""

        name = "distribution"
        reads = ()

        def variables(self) -> dict[str, AnyVariable]:
            return {SO_FAR: Count(high=last + 1)}

        def tallied(self, scene: Scene, name: str, amount: int) -> None:
            if name != tally or not (amount := int(amount)):
                return
            so_far = getattr(scene, SO_FAR)
            if amount < 0 and so_far > last:
                raise InputError(f"{tally} can fall again from over {last}, so its tail is unknown. Raise --up-to.")
            setattr(scene, SO_FAR, last + 1 if so_far > last - amount else so_far + amount)

        def ending(self, scene: Scene, ending: Ending) -> Ending:
            return Ending(ending.name).noting(**{NOTED: getattr(scene, SO_FAR)})

    return Counting


def _final_value(slots: Sequence[Slot]) -> type[HouseRule]:
    class FinalValue(HouseRule):
        name = "distribution"
        reads = (slots[0].name,)

        def ending(self, scene: Scene, ending: Ending) -> Ending:
            found = getattr(scene, slots[0].name)
            values = [found if slot.variable.each is None else found[slot.key] for slot in slots]
            return Ending(ending.name).noting(**{NOTED: sum(map(int, values))})

    return FinalValue
