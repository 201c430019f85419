"""Every combination of some axes' values, and the variant at each. An axis is a parameter, the party or the play."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from os import PathLike
from typing import Any

from markov_skill.analysis.figures import Figure, rows_alike
from markov_skill.analysis.sweeps import sweep_variants
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.diagnostics.notices import noticed
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.parsing.values import read_values, split_axis
from markov_skill.rules import Party, Play, Setup
from markov_skill.rules.text import setting_text
from markov_skill.rules.variant import PLAYS, Variant, read_play
from markov_skill.searches.axis import Axis, axis_of, within_cell_limit
from markov_skill.searches.idle import Sameness, sameness
from markov_skill.searches.measure import one_of_each_kind

Point = tuple[object, ...]
"""A value for each axis."""
PartyReader = Callable[[Any], Party]
PARTIES = "List the parties, as in party=weak.csv,strong.csv or party=9,9,7;5,5,5."


class NamedParty(str):
    """A value of the party's axis. It is shown, compared and saved as its name."""

    party: Party
    typed: str | None
    """The text or the path that it was read from, if there was one."""

    @classmethod
    def of(cls, name: str, party: Party, typed: str | None) -> NamedParty:
        named = cls(name)
        named.party, named.typed = party, typed
        return named


def any_axis(setup: Setup, given: object, read_party: PartyReader) -> Axis:
    """As `axis_of`; or the `party` or the `play`, unless the challenge has a parameter of that name."""
    name, values = split_axis(given)
    if name not in ("party", "play") or name in setup.parameters():
        return axis_of(setup, given)
    if name == "play":
        return Axis(name, tuple(dict.fromkeys(map(read_play, PLAYS if values is None else read_values(values)))))
    named = _named_parties(values).items()
    return Axis(name, tuple(NamedParty.of(label, read_party(source), _typed(source)) for label, source in named))


def _named_parties(given: object) -> dict[str, object]:
    """From a text, a list of parties, or a mapping from their names to them."""
    from markov_skill.parties.reading import is_typed

    if isinstance(given, str):
        pieces = [given] if ";" not in given and is_typed(given) else given.split(";" if ";" in given else ",")
        given = [piece.strip() for piece in pieces if piece.strip()]
    if isinstance(given, Mapping) and given:
        return {str(label): source for label, source in given.items()}
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f"No parties are given to run along. {PARTIES}")
    if any(isinstance(source, int) for source in given):
        raise InputError("These are one party's modifiers. Give a list for each party, as in [[9, 9, 7], [5, 5, 5]].")
    return {_typed(source) or f"party {place}": source for place, source in enumerate(given, 1)}


def _typed(source: object) -> str | None:
    if isinstance(source, str | PathLike):
        return str(source)
    if isinstance(source, list | tuple) and all(isinstance(modifier, int) for modifier in source):
        return ",".join(map(str, source))
    return None


def points_of(axes: Sequence[Axis], effort: Effort, times: int = 1) -> list[Point]:
    """The last axis runs fastest. Each point counts so many `times` toward the limit on cells."""
    check_axes(axes)
    within_cell_limit(times * prod(len(axis.values) for axis in axes), effort)
    return list(product(*(axis.values for axis in axes)))


def check_axes(axes: Sequence[Axis]) -> None:
    names = [axis.name for axis in axes]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is varied twice. Give all its values in one place, or vary something else.")


def labelled(axes: Sequence[Axis], point: Point) -> dict[str, object]:
    return {axis.name: value for axis, value in zip(axes, point, strict=True)}


def variant_at(variant: Variant, axes: Sequence[Axis], point: Point) -> Variant:
    meant = tuple(value.party if isinstance(value, NamedParty) else value for value in point)
    return variant.with_values(labelled(axes, meant))


def fitted(variant: Variant, axes: Sequence[Axis], point: Point) -> Variant:
    """One cell. If its settings do not fit together, the error says which cell it is."""
    try:
        (cell := variant_at(variant, axes, point)).setup.outline()
    except InputError as error:
        where = ", ".join(setting_text(name, value) for name, value in labelled(axes, point).items())
        raise InputError(f"At {where}: {error}" if where else str(error)) from None
    return cell


class Cells:
    """The variant at every combination of the axes' values. The last axis runs fastest."""

    def __init__(self, variant: Variant, axes: Sequence[Axis], effort: Effort) -> None:
        self.base, self.axes, self.effort = variant, axes, effort
        self.points = points_of(axes, effort)
        self.variants = [fitted(variant, axes, point) for point in self.points]

    def kinds(self) -> list[Setup]:
        """A few setups that have between them every ending and every total."""
        return one_of_each_kind([variant.setup for variant in self.variants])

    def figures(self, names: Sequence[str]) -> list[Sequence[Figure]]:
        """For each cell, those endings and totals."""
        return list(sweep_variants(self.variants, names, self.effort))

    def context(self) -> Context:
        return noticed_among(context_of(*self.base), self.variants, self.effort)

    def idle(self, shown: Sequence[str], figures: Sequence[Sequence[Figure]]) -> dict[str, Sameness | None]:
        """From the figures `shown` of each cell."""
        cells = dict(zip(self.points, zip(self.variants, figures, strict=True), strict=True))
        return idle_axes(self.axes, cells, shown, self.effort)


def lines_along(place: int, points: Iterable[Point]) -> list[list[Point]]:
    """The points that differ only in the axis at this place."""
    lines: dict[Point, list[Point]] = {}
    for point in points:
        lines.setdefault(point[:place] + point[place + 1 :], []).append(point)
    return list(lines.values())


def idle_axes(
    axes: Sequence[Axis], cells: Mapping[Point, tuple[Variant, Sequence[Figure]]], shown: Sequence[str], effort: Effort
) -> dict[str, Sameness | None]:
    """Those with several values along which the figures `shown` do not move, with what else is true of them."""
    idle = {}
    for place, axis in enumerate(axes):
        lines = [[cells[point] for point in line] for line in lines_along(place, cells)]
        if len(lines) < len(cells) and all(rows_alike([figures for _, figures in line]) for line in lines):
            idle[axis.name] = sameness([[variant for variant, _ in line] for line in lines], shown, effort)
    return idle


def noticed_among(context: Context, cells: Iterable[Variant], effort: Effort) -> Context:
    """With the notices that hold under every kind of play among the cells."""
    by_play: dict[Play, list[Setup]] = {}
    for setup, play in cells:
        by_play.setdefault(play, []).append(setup)
    first, *others = (noticed(context._replace(play=play), setups, effort).notices for play, setups in by_play.items())
    return context._replace(notices=tuple(notice for notice in first if all(notice in other for other in others)))
