"""Every ending and total at every combination of some settings, parties and plays: tidy data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from markov_skill.analysis.figures import Figure
from markov_skill.diagnostics.context import Context
from markov_skill.errors import UnprovenError
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading, idle_notices, value_text
from markov_skill.output.document import Cell, Document, Grid
from markov_skill.output.figures import figure_cell
from markov_skill.output.tidy import Records, plain_csv, record
from markov_skill.parsing.values import one_by_one
from markov_skill.questions.asking.keywords import split_keywords
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules.text import words
from markov_skill.searches.axis import Axis
from markov_skill.searches.grid import Cells, any_axis, labelled
from markov_skill.searches.measure import figure_names

if TYPE_CHECKING:
    from concurrent.futures import Executor


class SweepRow(NamedTuple):
    """An expected total that is infinite is None."""

    set: dict[str, object]
    figures: dict[str, Figure]


@dataclass(frozen=True, repr=False)
class Sweep(Answer):
    """A row for each combination of the axes' values, of which the last runs fastest."""

    context: Context
    axes: list[Axis]
    endings: list[str]
    totals: list[str]
    rows: list[SweepRow]

    def view(self) -> View:
        return View(document, data, {"csv": lambda answer: plain_csv(records(answer))}, records=records)


def sweep(subject: Subject, /, over: object = None, *, executor: Executor | None = None, **axes: object) -> Sweep:
    """Every ending and total, at every combination of some parameters' values, parties and plays.

    Each keyword is an axis, `party` and `play` among them. Large sweeps use every core, or the `executor`.

    >>> import markov_skill as ms
    >>> ms.challenge("classic").sweep(dc=[10, 20], party=[[9], [5, 5]]).rows[-1].set
    {'dc': 20, 'party': '5,5'}
    """
    own, taken = split_keywords(subject.setup.parameters(), over=over, executor=executor)
    given = one_by_one([own["over"], taken | axes])
    along = [any_axis(subject.setup, axis, subject.read_party) for axis in given]
    cells = Cells(subject.variant(), along, subject.with_executor(own["executor"]).effort)
    endings, totals = figure_names(cells.kinds())
    context = cells.context()
    try:
        found = cells.figures(endings + totals)
    except UnprovenError as error:
        totals, context = [], context.with_notices([str(error)])
        found = cells.figures(endings)
    context = context.with_notices(idle_notices(cells.idle(endings + totals, found), "figures"))
    rows = [
        SweepRow(labelled(along, point), dict(zip(endings + totals, figures, strict=True)))
        for point, figures in zip(cells.points, found, strict=True)
    ]
    return Sweep(context, along, endings, totals, rows)


def command(subject: Subject, over: Sequence[str] = ()) -> Sweep:
    """Every ending and total, at every combination of some parameters' values, parties and plays."""
    return sweep(subject, list(over))


QUESTION = Question(
    command,
    {"over": Option("As dc=10..20, play, or party=weak.csv,strong.csv.", "NAME=VALUES", "texts", completes="setting")},
    rounded=True,
    notes="The CSV has plain numbers: a chance of 75% is 0.75.",
    examples=("classic --over dc=10..20 --over successes=4,6,8 --over party_size=3..6 --format csv",),
)


# How it reads


def document(answer: Sweep) -> Document:
    """Endings that never happen are left out here, but not from the data."""
    happen = [name for name in answer.endings if name == "win" or any(row.figures[name] != 0 for row in answer.rows)]
    varied, shown = [axis.name for axis in answer.axes], happen + answer.totals
    rows: list[list[Cell | str]] = [
        [*map(value_text, row.set.values()), *(figure_cell(row.figures[name], name in happen) for name in shown)]
        for row in answer.rows
    ]
    return [heading(answer.context), Grid([*varied, *map(words, shown)], rows), *footer(answer.context, varied)]


def records(answer: Sweep) -> Records:
    return [record(*row) for row in answer.rows]


def data(answer: Sweep) -> dict[str, object]:
    return {
        "over": {axis.name: axis.values for axis in answer.axes},
        "endings": answer.endings,
        "totals": answer.totals,
        "rows": [row._asdict() for row in answer.rows],
        **context_data(answer.context),
    }
