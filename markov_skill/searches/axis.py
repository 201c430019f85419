"""A parameter and the values that it takes along a table's side."""

from collections.abc import Sequence
from typing import NamedTuple

from markov_skill.diagnostics.dcs import dcs_of, main_dc
from markov_skill.errors import InputError, LimitError
from markov_skill.limits import Effort
from markov_skill.parsing.values import read_axis
from markov_skill.rules import OneOf, Setup, Switch
from markov_skill.rules.parameters import Bounded

SHORT = 31
AROUND = 5
SIZES = 5
USUAL_PARTY = 8
DC_DIALS = ("dc", "dc_shift")


class Axis(NamedTuple):
    name: str
    values: tuple[object, ...]


def axis_of(setup: Setup, given: object) -> Axis:
    """From "dc=10..30" or `{"dc": range(10, 31)}`. A bare name gets all its values, or those around the present one."""
    name, values = read_axis(given)
    parameter = setup.parameter(name)
    read = (parameter.read(value) for value in values or _usual_values(setup, parameter.name))
    return Axis(parameter.name, tuple(dict.fromkeys(read)))


def usual_range(setup: Setup, parameter: Bounded[object]) -> range:
    """All its values, but no party larger than a table seats."""
    high = max(USUAL_PARTY, setup.build().party_size) if parameter.name == "party_size" else parameter.high
    return range(parameter.low, high + 1)


def _usual_values(setup: Setup, name: str) -> list[object]:
    parameter, present = setup.parameter(name), setup.values()[name]
    if isinstance(parameter, OneOf):
        return list(parameter.options)
    if isinstance(parameter, Switch):
        return [False, True]
    if not isinstance(parameter, Bounded):
        raise InputError(f"{name} has no usual values. List those that you want, as in {name}=A,B,C.")
    if len(every := usual_range(setup, parameter)) <= SHORT:
        return list(every)
    centre = present if isinstance(present, int) else parameter.low
    if is_like_a_dc(parameter):
        values = range(centre - AROUND, centre + AROUND + 1)
    else:
        step = max(1, centre // 6)
        values = range(max(centre - 2 * step, parameter.low), parameter.high + 1, step)[:SIZES]
    return [value for value in values if value in every]


def is_like_a_dc(parameter: Bounded[object]) -> bool:
    """A DC, a shift or a bonus, rather than a count, which makes the model grow."""
    return parameter.low < 0 and parameter.name != "extra_needs"


def within_cell_limit(cells: int, effort: Effort) -> None:
    if cells > effort.limits.cells:
        raise LimitError(
            f"A table of {cells:,} cells is past the limit of {effort.limits.cells:,}. "
            "Narrow its ranges, or raise the limit on cells."
        )


def dcs_along(name: str, lines: Sequence[Sequence[Setup]]) -> list[dict[str, int]] | None:
    """The main DC that is rolled at each setting of a dial that turns it. `lines` holds each setting's cells.

    A scene has no main DC, and gives them all.
    None for another dial, or if the DC also changes within the first or the last line.
    """

    def main(setup: Setup) -> dict[str, int]:
        if setup.system.has_obstacles:
            return dcs_of(setup)
        return dict([found]) if (found := main_dc(setup)) else {}

    if name not in DC_DIALS:
        return None
    dcs = [main(line[0]) for line in lines]
    steady = all(main(cell) == dcs[end] for end in {0, len(lines) - 1} for cell in lines[end][1:])
    return dcs if steady and all(dcs) else None
