"""A sweep along two axes, laid out as a grid of one figure, or of the setting that meets a target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import TYPE_CHECKING, TypeVar

from markov_skill.analysis.figures import Figure
from markov_skill.analysis.sweeps import AND
from markov_skill.diagnostics.context import Context, outcomes_of
from markov_skill.diagnostics.dcs import dcs_of, difficulty_dial
from markov_skill.errors import InputError, suggest
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import (
    SideLabels,
    as_dcs,
    context_data,
    figure_label,
    footer,
    heading,
    idle_notices,
    settings_with_dcs,
    side_labels,
    value_text,
)
from markov_skill.output.document import Cell, Document, Grid, Paragraph, shade_hex
from markov_skill.output.figures import chance_data, figure_cell, plotted
from markov_skill.output.formats import PICTURE_FORMATS, USUAL_FORMATS
from markov_skill.output.markup import to_csv
from markov_skill.output.plots import Scale, curves, heat_map
from markov_skill.output.tidy import Records, column, record
from markov_skill.parsing.counts import read_count
from markov_skill.parsing.values import read_axis
from markov_skill.questions.asking.keywords import play_among, split_keywords
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.questions.dc_for import target_text
from markov_skill.rules.text import words
from markov_skill.searches.axis import Axis, dcs_along
from markov_skill.searches.dial import dial_of
from markov_skill.searches.grid import Cells, any_axis, labelled
from markov_skill.searches.idle import sameness
from markov_skill.searches.measure import (
    Meter,
    figure_names,
    figure_or_sum_named,
    usual_figure,
)
from markov_skill.searches.targets import FoundSetting, Target, default_dial, find_settings, found_by, read_target

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
MOST_PLACES = 30
ROUNDED_PLACES = 3
"""Up to so many, an interval that does not decide them all is worked out again."""
PLOTS = ("heat-map", "curves")
OUT_OF_REACH = "none"
KEY = (0, 0.25, 0.5, 0.75, 1)
"""The chances whose colours the page explains."""


@dataclass(frozen=True, repr=False)
class Table(Answer):
    """`cells[row][column]` is a chance or a total, None if infinite. Without `columns`, a row has one cell.

    With a `target`, a cell is the setting of `vary` that meets it, None if out of reach, and `found` tells more.
    Where a side turns the DC, `row_dcs` or `column_dcs` holds the main DC that is rolled at each of its settings.
    """

    context: Context
    rows: Axis
    columns: Axis | None
    of: str
    is_chance: bool
    cells: list[list[Figure]]
    target: Target | None = None
    vary: str | None = None
    found: list[list[FoundSetting | None]] | None = None
    reach: tuple[int, int] | None = None
    """The lowest and the highest setting of `vary` that the search covered in every cell."""
    row_dcs: list[dict[str, int]] | None = None
    column_dcs: list[dict[str, int]] | None = None
    places: int | None = None
    plot: str | None = None

    def styled(self, places: int | None = None, plot: str | None = None) -> Table:
        """The same table, to be shown to so many decimal `places`, and drawn as a "heat-map" or as "curves"."""
        if places is not None and places not in range(MOST_PLACES + 1):
            raise InputError(
                f"{places!r:.60} decimal places is past the limit of 0 to {MOST_PLACES}. The JSON has them all."
            )
        if plot not in (None, *PLOTS):
            raise InputError(f"There is no plot {plot!r}. {suggest(str(plot), PLOTS)}")
        return replace(self, places=places and int(places), plot=plot)

    def view(self) -> View:
        return View(document, data, {"csv": spreadsheet, "svg": picture}, page=page, records=records)


def table(
    subject: Subject,
    /,
    rows: object = None,
    columns: object = None,
    *,
    show: object = None,
    vary: object = None,
    executor: Executor | None = None,
    **sides: object,
) -> Table:
    """One parameter against another. A side is a keyword (rows first) or text such as "dc=10..30".

    `party` and `play` can be sides too, as in `party=[[9, 9], [5, 5, 5]]` or `play=["typical", "optimal"]`.
    Large tables use every core, or the `executor`.

    >>> import markov_skill as ms
    >>> ms.challenge("classic", party=[9]).table(dc=[10, 20], successes=[1, 2], show="checks").cells[0]
    [Number(1), Number(2)]
    """
    subject = subject.with_play(play_among(sides))
    parameters = subject.setup.parameters()
    own, taken = split_keywords(parameters, rows=rows, columns=columns, show=show, vary=vary, executor=executor)
    named = [{name: values} for name, values in (taken | sides).items()]
    rows, columns = (named.pop(0) if own[side] is None and named else own[side] for side in ("rows", "columns"))
    if named:
        raise InputError(f"A table has two sides, so {next(iter(named[0]))} is one too many. Use sweep for more.")
    return tables(subject.with_executor(own["executor"]), rows, columns, [own["show"]], own["vary"])[0]


def command(
    subject: Subject, rows: object = None, columns: object = None, show: object = None, vary: object = None,
    places: object = None, plot: str | None = None,
) -> Table:  # fmt: skip
    """One parameter of the challenge against another: by default its difficulty against its size."""
    shown = None if places is None else read_count(places, "places", MOST_PLACES, least=0)
    if (shown or 0) > ROUNDED_PLACES:
        subject = replace(subject, effort=replace(subject.effort, rounded=False))
    return tables(subject, rows, columns, [show], vary)[0].styled(shown, plot)


QUESTION = Question(
    command,
    {
        "rows": Option("As dc=10..30 or size=minor,major.", "NAME=VALUES", completes="setting"),
        "columns": Option("As complexity=1..5, party=a.csv,b.csv, or play.", "NAME=VALUES", completes="setting"),
        "show": Option("An ending, a sum of endings, a total, or a target such as 75%. Default: win.", "WHAT"),
        "vary": Option("The parameter to turn for a target, as in dc-for.", "NAME[=VALUES]", completes="parameter"),
        "places": Option("Decimal places: by default 1 for chances, 2 for totals.", "N"),
        "plot": Option("For svg and png.", choices=PLOTS, formats=PICTURE_FORMATS),
    },
    (*USUAL_FORMATS, *PICTURE_FORMATS),
    rounded=True,
    examples=(
        "classic --rows dc=10..20 --columns successes=4,6,8",
        "stalker0 --rows level=1..10 --columns complexity --show 75%",
    ),
)


def tables(
    subject: Subject, rows: object, columns: object, shows: Sequence[object], vary: object = None
) -> list[Table]:
    """The same grid for several figures, or for several targets for one figure, whose searches then share work."""
    setup = subject.setup
    shows = [usual_figure([setup]) if show is None else show for show in shows]
    if _is_name(shows[0]):
        if vary is not None:
            raise InputError("vary goes with a target, such as 75%. To set a table's sides, use rows and columns.")
        return _of_figures(_sides(subject, rows, columns, difficulty_dial(setup)), shows)
    targets = [read_target(setup, show) for show in shows]
    name, settings = read_axis(default_dial(setup, targets[0]) if vary is None else vary)
    name = dial_of(setup, name, settings).name
    cells = _sides(subject, rows, columns, "level" if "level" in setup.parameters() else "party_bonus", name)
    return _of_targets(cells, targets, name, settings)


def _is_name(show: object) -> bool:
    return isinstance(show, str) and show.strip()[:1].isalpha() and "=" not in show


def _sides(subject: Subject, rows: object, columns: object, first: str, vary: str = "") -> Cells:
    """By default the rows are the dial `first`, and the columns the size dial."""
    setup, size = subject.setup, subject.setup.build().size_dial
    if rows is None and columns is None and size not in (first, vary):
        columns = size
    axes = [] if columns is None else [any_axis(setup, columns, subject.read_party)]
    if rows is None:
        rows = size if axes and axes[0].name == first else first
    axes.insert(0, any_axis(setup, rows, subject.read_party))
    if any(axis.name == vary for axis in axes):
        raise InputError(
            f"Each cell shows the {vary} that meets the target, so {vary} cannot be a side too. "
            "Choose other rows or columns, or vary another parameter."
        )
    return Cells(subject.variant(), axes, subject.effort)


def _in_rows(cells: Cells, values: Sequence[T]) -> list[list[T]]:
    width = len(values) // len(cells.axes[0].values)
    return [list(values[start : start + width]) for start in range(0, len(values), width)]


def _table(cells: Cells, context: Context, of: str, is_chance: bool, figures: Sequence[Figure]) -> Table:
    rows, *columns = cells.axes
    return Table(context, rows, columns[0] if columns else None, of, is_chance, _in_rows(cells, figures))


def _of_figures(cells: Cells, shows: Sequence[object]) -> list[Table]:
    kinds, context = cells.kinds(), cells.context()
    names = [figure_or_sum_named(kinds, show) for show in shows]
    _, totals = figure_names(kinds)
    setups = _in_rows(cells, [variant.setup for variant in cells.variants])
    row_dcs = dcs_along(cells.axes[0].name, setups)
    column_dcs = dcs_along(cells.axes[1].name, list(zip(*setups, strict=True))) if cells.axes[1:] else None
    made = []
    for name, figures in zip(names, zip(*cells.figures(names), strict=True), strict=True):
        idle = cells.idle([name], [[figure] for figure in figures])
        notices = idle_notices(idle, figure_label(name, name not in totals))
        answer = _table(cells, context.with_notices(notices), name, name not in totals, figures)
        made.append(replace(answer, row_dcs=row_dcs, column_dcs=column_dcs))
    return made


def _of_targets(cells: Cells, targets: list[Target], vary: str, settings: list[object] | None) -> list[Table]:
    results = find_settings(targets, vary, settings, cells.variants, Meter(cells.effort))
    made, context = [], cells.context()
    like = dcs_of(cells.variants[0].setup)
    for target, searches in zip(targets, zip(*results, strict=True), strict=True):
        found = [found_by(search, like) for search in searches]
        notices = []
        if all(search.is_flat() for search in searches):
            idle = sameness([search.tried() for search in searches], [target.of], cells.effort)
            notices = idle_notices({vary: idle}, figure_label(target.of, target.is_chance))
        reach = max(search.dial.settings[0] for search in searches), min(search.highest for search in searches)
        figures = [None if cell is None else Number.of(cell.setting) for cell in found]
        answer = _table(cells, context.with_notices(notices), target.of, False, figures)
        made.append(replace(answer, target=target, vary=vary, found=_in_rows(cells, found), reach=reach))
    return made


# How it reads


def caption(table: Table) -> str:
    sides = " and ".join(axis.name for axis in (table.rows, table.columns) if axis)
    return f"{_subject(table)} by {sides}"


def _subject(table: Table) -> str:
    if table.target is None:
        return figure_label(table.of, table.is_chance)
    return f"The {_found_labels(table).title} for {target_text(table.target)}"


def _found_labels(table: Table) -> SideLabels:
    """The settings that meet the target, row after row, as the DCs that they lead to where those stand for them."""
    found = [cell for row in table.found or () for cell in row if cell]
    shown = as_dcs(str(table.vary), [cell.dcs for cell in found])
    return shown or SideLabels(str(table.vary), [str(cell.setting) for cell in found])


def _scale(table: Table) -> Scale:
    """The colour of a win goes to what the party would want: a low chance to lose, and a low cost."""
    setup = table.context.setup
    outcomes = outcomes_of(setup)
    costs = [name for name, sign in setup.build().priorities().items() if sign < 0]
    unwanted = {"loss", "never", *costs, *(outcome.figure for outcome in outcomes[(len(outcomes) + 1) // 2 :])}
    values = [0, 1] if table.is_chance else [cell.value for cell in chain(*table.cells) if cell is not None] or [0]
    return Scale(min(values), max(values), is_reversed=unwanted.issuperset(table.of.split(AND)))


def _cells(table: Table) -> list[list[Cell]]:
    if table.found is None:
        scale = _scale(table)

        def shaded(figure: Figure) -> Cell:
            shade = None if figure is None else scale.shade(figure.value)
            return figure_cell(figure, table.is_chance, table.places)._replace(shade=shade)

        return [list(map(shaded, row)) for row in table.cells]
    texts = iter(_found_labels(table).texts)
    return [[Cell(next(texts) if cell else OUT_OF_REACH) for cell in row] for row in table.found]


def _column_labels(table: Table) -> SideLabels:
    if table.columns is None:
        return SideLabels("", [words(table.of) if table.target is None else _found_labels(table).title])
    return side_labels(table.columns, table.column_dcs)


def grid(table: Table, name_dcs: bool = True) -> Grid:
    """A setting is followed by the DC that it leads to, but not for a spreadsheet, which wants bare numbers."""
    corner = f"{table.rows.name} / {table.columns.name}" if table.columns else table.rows.name
    labels = settings_with_dcs(table.rows, table.row_dcs if name_dcs else None)
    header = _column_labels(table).texts
    if table.columns:
        header = settings_with_dcs(table.columns, table.column_dcs if name_dcs else None)
    rows: list[list[Cell | str]] = [[label, *cells] for label, cells in zip(labels, _cells(table), strict=True)]
    return Grid([corner, *header], rows, caption(table))


def document(table: Table) -> Document:
    varied = [name for name in (table.rows.name, table.columns and table.columns.name, table.vary) if name]
    blocks: Document = [heading(table.context), grid(table)]
    if table.found and table.reach and not all(map(all, table.found)):
        tried = f"{table.vary} from {table.reach[0]} to {table.reach[1]}"
        blocks.append(Paragraph(f"Where a cell says {OUT_OF_REACH}, the target is out of reach with {tried}.", "note"))
    return [*blocks, *footer(table.context, varied)]


def data(table: Table) -> dict[str, object]:
    searched = {}
    if table.target is not None:
        found = [[cell and cell._asdict() for cell in row] for row in table.found or ()]
        searched = {"target": Number.of(table.target.amount), "vary": table.vary, "found": found}
    return {
        "rows": table.rows.values,
        "columns": table.columns.values if table.columns else [table.of],
        "cells": table.cells,
        "row_parameter": table.rows.name,
        "column_parameter": table.columns and table.columns.name,
        "show": table.of,
        **searched,
        **context_data(table.context),
    }


def records(table: Table) -> Records:
    """A row for each cell. With a target, it holds the setting found and what that gives, or neither."""
    axes = [axis for axis in (table.rows, table.columns) if axis]
    settings = [labelled(axes, point) for point in product(*(axis.values for axis in axes))]
    if table.found is None:
        return [record(at, {table.of: cell}) for at, cell in zip(settings, chain(*table.cells), strict=True)]
    missing = str(table.vary), column(table.of, [*settings[0], str(table.vary)])
    return [
        record(at | {str(table.vary): found.setting}, {table.of: found.value}) if found else at | dict.fromkeys(missing)
        for at, found in zip(settings, chain(*table.found), strict=True)
    ]


def _present(table: Table, axis: Axis) -> object:
    """The side's present setting. A party has none."""
    return ({"play": table.context.play} | table.context.parameters).get(axis.name)


def picture(table: Table, target: float | None = None, marked: bool = False) -> str:
    """Curves can have a `target` ruled across them, and the present setting `marked`."""
    texts = [[cell.text for cell in row] for row in _cells(table)]
    figure = _subject(table)
    values = [[plotted(cell) for cell in row] for row in table.cells]
    if table.target and any(" to " in text for text in chain(*texts)):  # a scene's DCs are a range, which has no height
        figure = f"The {table.vary} for {target_text(table.target)}"
    elif table.target:
        values = [[None if text == OUT_OF_REACH else float(text) for text in row] for row in texts]
    rows, columns = side_labels(table.rows, table.row_dcs), _column_labels(table)
    title = f"{heading(table.context).text}: {caption(table)}"
    if table.plot == "heat-map" or (table.plot is None and table.columns):
        return heat_map(
            rows.texts, columns.texts, values, texts,
            title=title, row_label=rows.title, column_label=columns.title, chances=table.is_chance,
            is_reversed=not table.target and _scale(table).is_reversed,
        )  # fmt: skip
    present = dict(zip(table.rows.values, rows.texts, strict=True)).get(_present(table, table.rows))
    return curves(
        rows.texts, dict(zip(columns.texts, zip(*values, strict=True), strict=True)),
        title=title, x_label=rows.title, y_label=figure, legend_title=columns.title,
        target=target, marked=present if marked else None, chances=table.is_chance,
    )  # fmt: skip


def spreadsheet(table: Table) -> str:
    return to_csv([grid(table, name_dcs=False)])


def as_labelled(table: Table) -> Table:
    """With each side's settings named as the page names them, for a spreadsheet of what is on the screen."""

    def renamed(axis: Axis, dcs: list[dict[str, int]] | None) -> Axis:
        title, labels = side_labels(axis, dcs)
        return Axis(title, tuple(labels))

    columns = table.columns and renamed(table.columns, table.column_dcs)
    return replace(table, rows=renamed(table.rows, table.row_dcs), columns=columns)


def _key(table: Table) -> list[dict[str, str]]:
    """Round chances, or the lowest and the highest total."""
    scale = _scale(table)
    if table.is_chance:
        marks = {f"{share:.0%}": share for share in KEY}
    else:
        totals = sorted((cell for cell in chain(*table.cells) if cell is not None), key=lambda cell: cell.value)
        marks = {figure_cell(cell, False, table.places).text: cell.value for cell in totals[:1] + totals[-1:]}
    return [{"text": text, "colour": shade_hex(scale.shade(value))} for text, value in marks.items()]


def page(table: Table) -> dict[str, object]:
    """A heat map, or without columns a curve."""

    def side(axis: Axis, dcs: list[dict[str, int]] | None) -> dict[str, object]:
        title, labels = side_labels(axis, dcs)
        settings, now = list(map(value_text, axis.values)), value_text(_present(table, axis))
        together = axis.name == "dc_shift" and labels != settings and title != "DCs" and len(table.context.dcs) > 1
        note = "Every other DC moves with it." if together else ""
        return {"name": axis.name, "title": title, "settings": settings, "labels": labels, "now": now, "note": note}

    def colour(cell: Cell) -> str | None:
        return None if cell.shade is None else shade_hex(cell.shade)

    rows = side(table.rows, table.row_dcs)
    if table.columns is None and table.is_chance:
        chances = [chance_data(cell, in_full=False) for (cell,) in table.cells if cell]
        return rows | {"play": table.context.play, "chances": chances}
    return {
        "subject": _subject(table),
        "rows": rows,
        "columns": table.columns and side(table.columns, table.column_dcs),
        "cells": [[{"text": cell.text, "colour": colour(cell)} for cell in row] for row in _cells(table)],
        "key": [] if table.target else _key(table),
        "warnings": table.context.notices,
    }
