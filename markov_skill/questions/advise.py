"""What to do now: the chance from a moment of play, and what each option is worth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import compress

from markov_skill.analysis import results
from markov_skill.analysis.figures import unbeaten
from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.notices import noticing_context, settings_context
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Bullets, Cell, Document, Grid, Heading, Paragraph
from markov_skill.output.markup import to_csv
from markov_skill.output.numbers import chance_cell, decimal, fraction, percent_in_full, points
from markov_skill.output.table_talk import plan_lines
from markov_skill.parsing.values import read_mapping
from markov_skill.playing import choices
from markov_skill.playing.resuming import whole_situation
from markov_skill.playing.situation import read_at, read_situation, situation_text
from markov_skill.questions import characters
from markov_skill.questions.asking.keywords import meant_for
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import WIN, Play, Setup

MOST_COLUMNS = 3


@dataclass(frozen=True, repr=False)
class Advice(Answer):
    """`turn` is None at the start of a round, and `expected` holds the totals to come, the round under way included."""

    context: Context
    situation: list[str]
    turn: str | None
    win: Number
    endings: dict[str, Number]
    expected: dict[str, Number | None]
    options: list[results.WeighedOption]
    """The ways to choose before the next roll, the best first. Empty if there is nothing to choose."""
    then: list[str]
    """What should follow the best option: the other choices up to the next check, and what to spend if it misses."""

    @property
    def best(self) -> list[results.WeighedOption]:
        """Those that no other option is proven to beat."""
        return list(compress(self.options, unbeaten([option.win for option in self.options])))

    @property
    def is_undecided(self) -> bool:
        """Whether the best play is too large to tell which of several options it takes."""
        return not self.expected and len(self.best) > 1

    def view(self) -> View:
        return View(document, data, {"csv": lambda answer: to_csv([_grid(answer)])})


def advise(
    subject: Subject, /, at: Mapping[str, object] | str | None = None, *, play: str | None = None, **more: object
) -> Advice:
    """The chance now and each option's worth, as in `advise(successes=5, failures=2, turn="Cleric")`.

    Whichever option is taken now, play goes on as `play` says.
    """
    named = meant_for(subject.setup.build().variables(), at=at, play=play)
    at, play = None if "at" in named else at, None if "play" in named else play
    named |= read_at([at]) if isinstance(at, str) else read_mapping(at or {}, "at", '{"successes": 5}')
    return _advice(*subject.parts(play), named | more)


def _advice(setup: Setup, play: Play, effort: Effort, at: Mapping[str, object]) -> Advice:
    system = setup.checked()
    named = read_situation(system, at, any_round=True)
    situation = whole_situation(setup, named) if at else None
    solution, options, plan = choices.options(setup, play, effort, situation)
    expected = copy(solution.totals)
    if named.turn is not None and (rounds := expected.get("rounds")) is not None:
        expected["rounds"] = rounds + 1
    return Advice(
        settings_context(setup, play, effort) if at else noticing_context(setup, play, effort, solution),
        situation_text(system, named, situation or named),
        None if named.turn is None else system.name_of(named.turn),
        solution.chance(WIN.name),
        {ending.name: solution.chance(ending.name) for ending in solution.endings},
        expected,
        sorted(options, key=lambda option: (-option.win.low, not option.typical)) if len(options) > 1 else [],
        plan_lines(plan, system) if solution.proof.has_totals else [],
    )


by_character = characters.by_character


def command(
    subject: Subject,
    at: Sequence[str] = (),
    more: Sequence[str] = (),
    by_character: bool = False,
    orders: object = None,
) -> Advice | characters.ByCharacter:
    """The chance to win from the start or from the middle of a challenge, and what each option is worth."""
    if more and not at:
        raise InputError(
            f"{more[0][:60]!r} follows no option. Put --at before a situation, or --set before a parameter."
        )
    if not (by_character or orders):
        return advise(subject, read_at([*at, *more]))
    if at:
        raise InputError("--by-character judges the whole challenge from its start. Leave out --at.")
    return characters.by_character(subject, orders)


QUESTION = Question(
    command,
    {
        "at": Option("The situation, as in successes=5 turn=Cleric rerolls.Cleric=1.", "NAME=VALUE", "texts"),
        "more": Option("The rest of the situation.", "", "arguments"),
        "by_character": Option("Each character's failures and worth, and the best order.", kind="flag"),
        "orders": Option("The most orders of the party to try, in judging by character.", "N"),
    },
    examples=("stalker0 --at successes=3 failures=2 turn=4 --play optimal",),
)


# How it reads


def document(answer: Advice) -> Document:
    lead = _lead(answer)
    moment = [*answer.situation, f"{answer.turn} is next" if answer.turn else "a round is about to begin"]
    blocks: Document = [heading(answer.context), Paragraph(lead, "lead"), Paragraph(f"Situation: {'; '.join(moment)}.")]
    if answer.options:
        blocks += [_grid(answer), Paragraph(f"Each chance supposes {answer.context.play} play from then on.")]
    else:
        blocks.append(Paragraph("There is nothing to choose before the next roll."))
    if answer.then:
        blocks += [Heading("Then, for the best chance"), Bullets(answer.then)]
    return [*blocks, *footer(answer.context)]


def _lead(answer: Advice) -> str:
    if not answer.expected:
        return f"Win {percent_in_full(answer.win)} from here. The best play is too large to narrow that down."
    total = "checks" if answer.context.has_party else "rounds"
    to_come = answer.expected[total]
    if not answer.context.setup.build().can_be_won():
        return f"About {decimal(to_come, 1)} {total} are to come." if to_come else "It may never end."
    exactly = fraction(answer.win)
    lead = f"Win {percent_in_full(answer.win)} from here" + (f" ({exactly})" if exactly and "/" in exactly else "")
    return lead + (f", with about {decimal(to_come, 1)} {total} to come." if to_come else ", and it may never end.")


def option_text(option: results.WeighedOption) -> str:
    """
    >>> option_text(results.WeighedOption((("Be the Guiding Light?", "no"), ("Which skill?", "bluff")), None, False))
    'Be the Guiding Light? no; Which skill? bluff'
    """
    return "; ".join(f"{question} {answer}" for question, answer in option.choices) or "go on"


def _grid(answer: Advice) -> Grid:
    """A column for each question, where they are few and none is asked twice."""
    options, best = answer.options, answer.best
    best_mark = "may be best" if answer.is_undecided else "best"
    asked = list(dict.fromkeys(question for option in options for question, _ in option.choices))
    if 0 < len(asked) <= MOST_COLUMNS and all(len(dict(each.choices)) == len(each.choices) for each in options):
        choices = [[dict(option.choices).get(question, "-") for question in asked] for option in options]
    else:
        asked, choices = ["Option"], [[option_text(option)] for option in options]
    rows: list[list[Cell | str]] = [
        [
            *chosen,
            chance_cell(option.win, 2),
            Cell("0" if option is best[0] else points(option.win - best[0].win, 2)),
            ", ".join(mark for mark, holds in ((best_mark, option in best), ("typical", option.typical)) if holds),
        ]
        for option, chosen in zip(options, choices, strict=True)
    ]
    return Grid([*asked, "Win", "Points", ""], rows or [["go on", chance_cell(answer.win, 2), Cell("0"), ""]])


def data(answer: Advice) -> dict[str, object]:
    options = [
        {
            "text": option_text(option),
            "choices": [{"question": question, "answer": reply} for question, reply in option.choices],
            "win": option.win,
            "best": option in answer.best,
            "typical": option.typical,
        }
        for option in answer.options
    ]
    return {
        "win": answer.win,
        "options": options,
        "then": answer.then,
        "endings": answer.endings,
        "expected": answer.expected,
        "situation": answer.situation,
        "turn": answer.turn,
        **context_data(answer.context),
    }
