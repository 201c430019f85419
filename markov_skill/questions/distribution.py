"""The whole distribution of a tally, of an ending's detail, or of a variable's final value.

In each case the value is a detail of the endings, so the solver needs to know nothing of distributions.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from math import ceil, log

from markov_skill import analysis
from markov_skill.analysis.figures import ratio, share
from markov_skill.analysis.tally_chain import TallyChain
from markov_skill.analysis.watching import NOTED, final_value, watched
from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.errors import InputError, LimitError, UnprovenError, suggest
from markov_skill.evaluation.solution import Solution
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output import plots
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Cell, Document, Grid, Paragraph, Picture
from markov_skill.output.figures import chance_data
from markov_skill.output.formats import PICTURE_FORMATS, USUAL_FORMATS
from markov_skill.output.markup import to_csv
from markov_skill.output.numbers import chance_cell, decimal, percent_in_full
from markov_skill.parsing.counts import read_count
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import LOSS, NEVER, WIN, Count, Play, Setup
from markov_skill.rules.flow import OUTCOME
from markov_skill.rules.text import capitalised, name_key, words
from markov_skill.rules.wording import slot_name, slots_called

MOST_VALUES = 10_000
MOST_UNASKED = 1000
SMALL_TAIL = Fraction(1, 10_000)
"""Unless told how far to go, a tally is followed until less than this lies beyond."""
NOTHING = Number.of(0)
LONGEST_BAR = 40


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

    def view(self) -> View:
        return View(
            document,
            data,
            {"csv": lambda answer: to_csv([_grid(answer, bars=False)]), "svg": histogram},
            illustrated,
            page=page,
        )


def distribution(
    subject: Subject, /, of: str = "rounds", given: str | None = None, up_to: object = None, *, play: str | None = None
) -> Distribution:
    """The chance of each value of a length, a cost or a final value, with the median and the 90th percentile.

    A variable that each character has, named without a character, stands for its sum over the party.
    """
    setup, play, effort = subject.parts(play)
    context, system = noticing_context(setup, play, effort), setup.build()
    last = None if up_to is None else read_count(up_to, "up_to", MOST_VALUES, least=0)
    tallies, mean = {name_key(name): name for name in system.all_tallies()}, None
    if name_key(of) in tallies:
        of = detail = tallies[name_key(of)]
        chain = TallyChain(setup, play, effort, of)
        plain = chain.up_to(None)
        ending = _ending_called(given, plain)
        mean = None if ending else plain.totals[of]
        solution, last = _followed(chain, of, ending, plain.totals[of]) if last is None else (chain.up_to(last), last)
    else:
        of, detail, solution = _final(setup, play, effort, of)
        ending = _ending_called(given, solution)
    shares = _Shares.of(solution, detail, ending, last)
    answer = Distribution(
        context, of, ending, shares.whole, shares.chances, last, shares.over, shares.never,
        shares.absent, mean or shares.mean(),
    )  # fmt: skip
    if not effort.exact and not all(_is_sure(answer, percent) for percent in (50, 90)):
        return distribution(Subject(setup, play, replace(effort, exact=True)), of, given, up_to)
    return answer


def _final(setup: Setup, play: Play, effort: Effort, of: str) -> tuple[str, str, Solution]:
    """A final value's proper name, the name of the detail that holds it, and a solution whose endings have that."""
    system = setup.build()
    variables = [slot.name for slot in system.slots() if slot.variable.told]
    if name_key(of).replace("[", ".").partition(".")[0] in map(name_key, variables):
        slots = slots_called(system, of)
        if isinstance(count := slots[0].variable, Count) and count.texts:
            raise InputError(f"{slots[0].name} holds a word, which has no mean. Count what you want in a tally.")
        name = slot_name(system, slots[0]) if len(slots) == 1 else slots[0].name
        return name, NOTED, _solved(watched(setup, final_value(slots)), play, effort)
    solution = _solved(setup, play, effort)
    details = {name_key(name): name for ending in solution.endings for name in ending.values}
    if detail := details.get(name_key(of)):
        return detail, detail, solution
    known = dict.fromkeys((*system.all_tallies(), *details.values(), *variables))
    raise InputError(f"{system.name} has no tally or final value {str(of)[:60]!r}. {suggest(str(of), known)}")


def _solved(setup: Setup, play: Play, effort: Effort) -> Solution:
    solution = analysis.solve(setup, play, effort)
    if not solution.proof.has_totals:
        raise UnprovenError("its final values")
    return solution


def _ending_called(given: str | None, solution: Solution) -> str | None:
    if not given:
        return None
    names = {name_key(ending.outcome): OUTCOME + ending.outcome for ending in solution.endings if ending.outcome}
    names |= {name_key(ending.name): ending.name for ending in (WIN, LOSS, *solution.endings) if ending != NEVER}
    if name_key(given := str(given)) not in names:
        raise InputError(f"No play of this challenge ends in {given[:60]!r}. {suggest(given, names.values())}")
    if solution.chance(name := names[name_key(given)]).high == 0:
        raise InputError(
            f"The chance of {name!r} is exactly 0, so nothing can be given it. Choose another ending, or none."
        )
    return name


def _is_sure(answer: Distribution, percent: int) -> bool:
    """Whether the intervals leave no doubt that the percentile has been reached."""
    found = answer.percentile(percent)
    within = sum(chance.low for value, chance in answer.chances.items() if found is not None and value <= found)
    return found is None or within >= Fraction(percent, 100) * (1 - answer.absent.low)


@dataclass(frozen=True)
class _Shares:
    """A solution's endings by one of their details, as shares of `whole`."""

    whole: Number
    chances: dict[int, Number]
    over: Number
    never: Number
    absent: Number

    @classmethod
    def of(cls, solution: Solution, detail: str, given: str | None, last: int | None) -> _Shares:
        whole = solution.chance(given) if given else Number.of(1)
        found: defaultdict[int | str, Number] = defaultdict(lambda: NOTHING)
        for ending, chance in solution.endings.items():
            if given is None or ending.is_called(given):
                value = dict(ending.details).get(detail)
                if ending == NEVER:
                    found["never"] += chance
                elif value is None:
                    found["absent"] += chance
                else:
                    found["over" if last is not None and value > last else value] += chance
        over_, never, absent = (share(found.pop(name, NOTHING), whole) for name in ("over", "never", "absent"))
        chances = {int(value): share(found[value], whole) for value in sorted(found)}
        return cls(whole, chances, over_, never, absent)

    def mean(self) -> Number | None:
        """Over the plays that have a value."""
        if self.over.high or self.never.high or not self.chances:
            return None
        least = min(self.chances)
        above = NOTHING
        for value, chance in self.chances.items():
            above += Number((value - least) * chance.low, (value - least) * chance.high)
        return ratio(above, sum(self.chances.values(), NOTHING)) + Number.of(least)


def _followed(chain: TallyChain, tally: str, given: str | None, mean: Number | None) -> tuple[Solution, int]:
    """Counts further and further, until the tail is small or a limit is near."""
    usual = min(ceil(mean.high), MOST_VALUES) if mean else 5
    furthest = min(MOST_VALUES, max(MOST_UNASKED, 2 * usual))
    last = min(furthest, 2 * usual + 1 if chain.is_large else max(10, 4 * usual))
    solution = chain.up_to(last)
    while (tail := _Shares.of(solution, tally, given, last).over.high) >= SMALL_TAIL and last < furthest:
        if_geometric = log(SMALL_TAIL) / log(min(float(tail), 0.5))
        further = min(furthest, ceil(last * min(4, 0.25 + if_geometric)))
        try:
            solution, last = chain.up_to(further), further
        except LimitError:
            break
    return solution, last


QUESTION = Question(
    distribution,
    {
        "of": Option("rounds, checks, a tally or a final value.", "NAME"),
        "given": Option("Count only the plays with this ending, such as win or loss.", "ENDING"),
        "up_to": Option("The highest value to list. All above it is reported as one tail.", "N"),
    },
    (*USUAL_FORMATS, *PICTURE_FORMATS),
)


# How it reads


def _notes(answer: Distribution) -> Document:
    notes = []
    if answer.given:
        chance = percent_in_full(answer.given_chance)
        notes.append(f"These are chances among the {chance} of plays that end in {words(answer.given)}.")
    if answer.absent.high and answer.chances:
        notes.append(f"The median, the percentile and the mean are of the plays that end with {words(answer.of)}.")
    if not all(chance.low for chance in answer.chances.values()):
        notes.append("Values whose proven interval reaches down to 0 are left out here, and listed in the JSON.")
    return [*map(Paragraph, notes), *footer(answer.context)]


def headline(answer: Distribution) -> str:
    return f"{_subject(answer)}: {_summary(answer)}."


def document(answer: Distribution) -> Document:
    return [heading(answer.context), Paragraph(headline(answer), "lead"), _grid(answer, bars=True), *_notes(answer)]


def _subject(answer: Distribution) -> str:
    return capitalised(words(answer.of)) + (f", given {words(answer.given)}" if answer.given else "")


def _summary(answer: Distribution) -> str:
    if not (answer.chances or answer.beyond.high):
        return "none"
    unlisted = f"over {answer.up_to}" if answer.over.high else "never reached"
    median, high = (unlisted if value is None else value for value in (answer.median, answer.percentile(90)))
    return f"median {median}, 90th percentile {high}" + (f", mean {decimal(answer.mean)}" if answer.mean else "")


def _tails(answer: Distribution) -> dict[str, Number]:
    tails = {f"over {answer.up_to}": answer.over, "never ends": answer.never}
    return {name: chance for name, chance in tails.items() if chance.high}


def _grid(answer: Distribution, bars: bool) -> Grid:
    listed = zip(answer.chances.items(), accumulate(answer.chances.values()), strict=True)
    lines: list[tuple[str, Number, Number | None]] = [
        (str(value), chance, upto) for (value, chance), upto in listed if chance.low
    ]
    rest = _tails(answer) | ({"none": answer.absent} if answer.absent.high else {})
    lines += [(name, chance, None) for name, chance in rest.items()]
    tallest = max(chance.value for chance in (*answer.chances.values(), answer.over, answer.never)) or 1
    rows: list[list[Cell | str]] = []
    for name, chance, upto in lines:
        rows.append([Cell(name), Cell(percent_in_full(chance, 2)), chance_cell(upto, 2) if upto else Cell("")])
        if bars:
            rows[-1].append("" if name == "none" else "#" * round(chance.value / tallest * LONGEST_BAR))
    return Grid([words(answer.of), "Chance", "At most", *([""] if bars else [])], rows)


def illustrated(answer: Distribution) -> Document:
    """With a histogram in the stead of the bars."""
    top: Document = [heading(answer.context), Paragraph(headline(answer), "lead")]
    return [*top, Picture(histogram(answer)), _grid(answer, bars=False), *_notes(answer)]


def histogram(answer: Distribution) -> str:
    marks = {"median": answer.median, "90th percentile": answer.percentile(90)}
    return plots.histogram(
        {value: chance.value for value, chance in answer.chances.items() if chance.low},
        beyond=answer.beyond.value,
        beyond_label=" or ".join(_tails(answer)),
        marks={name: value for name, value in marks.items() if value is not None},
        title=heading(answer.context).text,
        x_label=_subject(answer),
    )


def data(answer: Distribution) -> dict[str, object]:
    return {
        "of": answer.of,
        "chances": answer.chances,
        "beyond": answer.beyond,
        "up_to": answer.up_to,
        "never": answer.never,
        "absent": answer.absent,
        "given": answer.given,
        "given_chance": answer.given_chance,
        "median": answer.median,
        "percentile_90": answer.percentile(90),
        "mean": answer.mean,
        **context_data(answer.context),
    }


def page(answer: Distribution) -> dict[str, object]:
    return {
        "of": answer.of,
        "summary": headline(answer),
        "bars": [{"at": value, **chance_data(chance, in_full=False)} for value, chance in answer.chances.items()],
        "beyond": answer.over.high > 0,
        "never": chance_data(answer.never) if answer.never.high else None,
    }
