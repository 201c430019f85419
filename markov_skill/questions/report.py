"""Everything that a game master wants to know of one challenge."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from markov_skill.errors import LimitError, MarkovSkillError
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import heading
from markov_skill.output.document import Bullets, Document, Heading, Paragraph, Picture
from markov_skill.output.numbers import percent_in_full
from markov_skill.output.obstacles import obstacles_grid
from markov_skill.output.party import party_grid
from markov_skill.questions import dc_for, distribution, show, solve, table
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.searches import overview
from markov_skill.searches.axis import axis_of
from markov_skill.searches.targets import read_target

T = TypeVar("T")
PART_SHARE = 20
"""The other kind of play may take one in so many of the states and of the work that the limits allow."""
BUDGET = {"typical": 10, "optimal": 1}
"""A part's solves together may hold so many times the limit on states."""
SEARCH_SOLVES = 5
"""About how many solves a search or a distribution is worth."""
LEAST_REACH = 2
"""The curve of a large challenge is cut short, but to no fewer settings than this on either side."""
TOO_LARGE = "It is past the limit on the size of a report's part. Ask for it by itself."


@dataclass(frozen=True, repr=False)
class Report(Answer):
    """`other` holds the odds under the other kind of play. A part that is None has its reason in `left_out`."""

    description: show.Description
    odds: solve.Odds
    other: solve.Odds | None
    lengths: distribution.Distribution | None
    setting: dc_for.Setting | None
    grid: table.Table | None
    curve: table.Table | None
    left_out: dict[str, str]

    def view(self) -> View:
        return View(document, data)


def report(subject: Subject, /, target: object = "75%", *, play: str | None = None) -> Report:
    """The main answers together, as one self-contained HTML page to print or to send.

    A part is left out, and named, if the number of states says that it would take long.
    """
    subject = subject.with_play(play)
    setup, limits = subject.setup, subject.effort.limits
    read_target(setup, target)
    odds, left_out = solve.solve(subject), {}
    smaller = replace(limits, states=max(1, limits.states // PART_SHARE), work=max(1, limits.work // PART_SHARE))
    brief = replace(subject, effort=replace(subject.effort, limits=smaller))

    budget = limits.states * BUDGET[subject.kind_of_play]

    def part(name: str, solves: int, question: Callable[[], T]) -> T | None:
        if solves * odds.states > budget:
            left_out[name] = TOO_LARGE
            return None
        try:
            return question()
        except MarkovSkillError as error:
            left_out[name] = TOO_LARGE if isinstance(error, LimitError) else str(error)
            return None

    if odds.is_of_length or not odds.context.has_party:  # there is no DC to turn for a chance of winning
        lengths = part("distribution", SEARCH_SOLVES, lambda: distribution.distribution(subject, "rounds"))
        return Report(show.show(subject), odds, None, lengths, None, None, None, left_out)
    other = "optimal" if subject.kind_of_play == "typical" else "typical"
    reach = max(LEAST_REACH, min(overview.REACH, (budget // max(1, odds.states) - 1) // 2))
    rows, columns = overview.difficulties(setup, reach), overview.sizes(setup)
    height, width = (len(axis_of(setup, side).values) for side in (rows, columns))
    return Report(
        show.show(subject),
        odds,
        part(f"{other} play", 1, lambda: solve.solve(brief, other)),
        part("distribution", SEARCH_SOLVES, lambda: distribution.distribution(subject, "checks")),
        part("dc-for", SEARCH_SOLVES, lambda: dc_for.dc_for(subject, target)),
        part("table", height * width, lambda: table.table(subject, rows, columns)),
        part("curve", height, lambda: table.table(subject, rows)),
        left_out,
    )


QUESTION = Question(
    report,
    {"target": Option("The chance for which to find a DC.", "CHANCE")},
    ("html", "markdown", "text", "json"),
    examples=("stalker0 --output stalker0.html",),
)


# How it reads


def document(report: Report) -> Document:
    blocks: Document = [heading(report.odds.context), Paragraph(solve.headline(report.odds), "lead")]
    blocks += solve.ladder(report.odds)
    if report.odds.plays:
        blocks += solve.other_plays(report.odds.plays)
    elif report.other and report.other.win != report.odds.win:
        blocks.append(Paragraph(f"With {report.other.context.play} play, win {percent_in_full(report.other.win)}."))
    if obstacles := report.odds.context.obstacles:
        blocks.append(obstacles_grid(obstacles))
    blocks += solve.particulars(report.odds)
    if report.lengths:
        summary, histogram = distribution.headline(report.lengths), distribution.histogram(report.lengths)
        blocks += [Heading("How long it takes"), Paragraph(summary, "lead"), Picture(histogram)]
    if report.setting or report.curve or report.grid:
        blocks.append(Heading("Harder or easier"))
    if report.setting:
        blocks += [Paragraph(dc_for.headline(report.setting)), dc_for.grid(report.setting)]
    if report.curve:
        target = report.setting and report.setting.target
        line = float(target.amount) if target and target.of == "win" else None
        blocks.append(Picture(table.picture(report.curve, line, marked=True)))
    if report.grid:
        blocks.append(table.grid(report.grid))
    if report.odds.context.has_party:
        blocks += [Heading("The party"), party_grid(report.odds.context.party)]
    blocks += [Heading("The rules"), *map(Paragraph, report.description.paragraphs)]
    if author := report.description.entry.author:
        blocks.append(Paragraph(f"By {author}."))
    if report.left_out:
        blocks += [Heading("Left out"), Bullets([f"{part}: {reason}" for part, reason in report.left_out.items()])]
    return blocks


def data(report: Report) -> dict[str, object]:
    parts = {name: part for name, part in vars(report).items() if name != "left_out"}
    return {name: part and part.to_dict() for name, part in parts.items()} | {"left_out": report.left_out}
