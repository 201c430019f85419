"""A table's two sides, the variant of each cell, and the setting in each that meets a target."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from markov_skill.analysis.figures import Figure
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import dcs_along
from markov_skill.searches.dial import DialSearch, dial_of, winnable
from markov_skill.searches.grid import PartyReader, any_axis, fitted, idle_axes, noticed_among, points_of
from markov_skill.searches.measure import Meter
from markov_skill.searches.search import run
from markov_skill.searches.targets import Target

T = TypeVar("T")


class Sides:
    """The sides, by default the dial `first` and the size dial, and a variant for each cell, row by row."""

    def __init__(
        self, variant: Variant, effort: Effort, read_party: PartyReader, rows: object, columns: object,
        first: str, vary: str = "",
    ) -> None:  # fmt: skip
        setup = variant.setup
        if rows is None and columns is None and (size := setup.build().size_dial) not in (first, vary):
            columns = size
        self.columns = None if columns is None else any_axis(setup, columns, read_party)
        if rows is None and self.columns and self.columns.name == first:
            rows = setup.build().size_dial
        self.rows = any_axis(setup, first if rows is None else rows, read_party)
        self._axes = [axis for axis in (self.rows, self.columns) if axis]
        if any(axis.name == vary for axis in self._axes):
            raise InputError(
                f"Each cell shows the {vary} that meets the target, so {vary} cannot be a side too. "
                "Choose other rows or columns, or vary another parameter."
            )
        self.width = len(self.columns.values) if self.columns else 1
        self._points = points_of(self._axes, effort)
        self.cells = [fitted(variant, self._axes, point) for point in self._points]
        self._variant, self._effort = variant, effort

    def context(self) -> Context:
        return noticed_among(context_of(*self._variant), self.cells, self._effort)

    def shaped(self, cells: Sequence[T]) -> list[list[T]]:
        return [list(cells[start : start + self.width]) for start in range(0, len(cells), self.width)]

    def dcs(self) -> tuple[list[dict[str, int]] | None, list[dict[str, int]] | None]:
        """The main DC of each row and of each column, where one stands for it."""
        rows = self.shaped([cell.setup for cell in self.cells])
        columns = list(zip(*rows, strict=True))
        return dcs_along(self.rows.name, rows), dcs_along(self.columns.name, columns) if self.columns else None

    def idle(self, cells: Sequence[T], alike: Callable[[Sequence[T]], bool]) -> list[str]:
        """The sides along which all cells are `alike`."""
        return idle_axes(self._axes, dict(zip(self._points, cells, strict=True)), alike)


class FoundSetting(NamedTuple):
    """The hardest setting that meets a target, the DCs that it means, and what it gives."""

    setting: int
    dcs: dict[str, int]
    value: Figure


def find_settings(
    targets: list[Target], vary: str, settings: list[object] | None, cells: list[Variant], meter: Meter
) -> list[list[tuple[FoundSetting | None, bool]]]:
    """For each cell and target, what was found, and whether turning the dial changed nothing."""
    dials = [dial_of(cell.setup, vary, settings) for cell in cells]
    searches = [
        [DialSearch(cell, dial, target.of, Number.of(target.amount), meter) for target in targets]
        for cell, dial in zip(cells, dials, strict=True)
    ]
    run([search for cell in searches for search in cell])
    if targets[0].is_length and settings is None:
        searches = [[search if search.best is None else winnable(search) for search in cell] for cell in searches]
    like = dcs_of(cells[0].setup)
    return [[(_found(search, like), search.is_flat()) for search in cell] for cell in searches]


def _found(search: DialSearch, like: Collection[str]) -> FoundSetting | None:
    if search.best is None:
        return None
    return FoundSetting(search.best, dcs_of(search.at(search.best).setup, like), search.seen[search.best])
