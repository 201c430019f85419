"""Figures, such as the win chance or the expected rounds, for many variants, and sure comparisons between them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, is_wide
from markov_skill.analysis.solving import solve
from markov_skill.analysis.sweeps import AND, summands, sweep_variants
from markov_skill.diagnostics.context import best_first, ending_names, outcomes_of
from markov_skill.errors import InputError, suggest
from markov_skill.limits import Effort, quiet
from markov_skill.number import Number
from markov_skill.parsing.ranges import Range
from markov_skill.parsing.values import read_name
from markov_skill.rules import Setup
from markov_skill.rules.flow import OUTCOME
from markov_skill.rules.variant import Variant

NEAR_1 = Fraction(99, 100)


class Want(NamedTuple):
    """A range for a figure."""

    of: str
    range: Range
    is_chance: bool


class JudgedFigure(NamedTuple):
    """A figure, and whether it meets a want: None if it is a range that leaves that open."""

    figure: Figure
    meets: bool | None


def figure_named(setups: Sequence[Setup], name: str) -> str:
    """The ending or total that a typed name stands for."""
    endings, totals = figure_names(setups)
    known = {read_name(found.removeprefix(OUTCOME)): found for found in endings if found.startswith(OUTCOME)}
    known |= {read_name(found): found for found in (*endings, *totals)}
    if (name := read_name(name)) not in known:
        raise InputError(f"{setups[0].system.name} has no ending or total {name[:60]!r}. {suggest(name, known)}")
    return known[name]


def figure_or_sum_named(setups: Sequence[Setup], name: object) -> str:
    """As `figure_named`, or a sum of endings such as `win+partial`, which a `Meter` can measure too."""
    with suppress(InputError):
        return figure_named(setups, str(name))
    parts = [figure_named(setups, part) for part in str(name).split(AND)]
    for part in parts:
        if part.startswith(OUTCOME):
            raise InputError("Outcomes cannot be added up. For one or a better one, set aim to it and ask for win.")
        if len(parts) > 1 and any(part in totals_of(setup) for setup in setups):
            raise InputError(f"Only endings can be added up, and {part} is a total. Name it by itself.")
        if parts.count(part) > 1:
            raise InputError(f"{part} stands twice in this sum. Name each ending once.")
    return AND.join(parts)


def usual_figure(setups: Sequence[Setup]) -> str:
    """What a question shows unless told: the win chance, or the length where there is nothing to win."""
    return "win" if any(setup.build().can_be_won() for setup in setups) else "rounds"


def one_of_each_kind(setups: Sequence[Setup]) -> list[Setup]:
    """A few of them that have between them every ending and every total."""
    return list({(setup.outline().endings, setup.outline().tallies): setup for setup in setups}.values())


def figure_names(setups: Sequence[Setup]) -> tuple[list[str], list[str]]:
    """The endings and outcomes, and the totals, that any of them has."""
    endings = best_first(dict.fromkeys(name for setup in setups for name in ending_names(setup)))
    outcomes = (outcome.figure for setup in setups for outcome in outcomes_of(setup))
    endings += dict.fromkeys(outcomes)
    return endings, list(dict.fromkeys(name for setup in setups for name in totals_of(setup)))


def totals_of(setup: Setup) -> tuple[str, ...]:
    return setup.build().all_tallies()


class Meter:
    """Measures figures, and remembers them for each variant."""

    def __init__(self, effort: Effort) -> None:
        self._progress = effort.progress
        self.effort = effort if effort.progress is quiet else replace(effort, progress=self._report)
        self._known: dict[object, dict[str, Figure]] = {}

    def _report(self, task: str, done: int, total: int | None) -> None:
        """The first batch may be the only one, so it is reported out of its own size."""
        self._progress("Settings tried", len(self._known) or done, None if self._known else total)

    def measure(self, variants: Sequence[Variant], names: Sequence[str]) -> None:
        """What is asked for at once shares work."""
        wanted, by_key = set(names), {_key(variant): variant for variant in variants}
        if new := {key: variant for key, variant in by_key.items() if not wanted <= self._known.get(key, {}).keys()}:
            for key, figures in zip(new, self.measured(list(new.values()), names, self.effort), strict=True):
                self._known[key] = dict(zip(names, figures, strict=True)) | self._known.get(key, {})

    def measured(self, variants: Sequence[Variant], names: Sequence[str], effort: Effort) -> Sequence[Sequence[Figure]]:
        return sweep_variants(variants, names, effort)

    def remember(self, variant: Variant, of: str, figure: Figure) -> None:
        self._known.setdefault(_key(variant), {})[of] = figure

    def figure(self, variant: Variant, of: str) -> Figure:
        if of not in self._known.get(key := _key(variant), ()):
            self.measure([variant], [of])
        return self._known[key][of]

    def figures(self, variants: Sequence[Variant], of: str) -> list[Figure]:
        self.measure(variants, [of])
        return [self.figure(variant, of) for variant in variants]

    def exactly(self, variant: Variant, of: str) -> Figure:
        """The figure as a fraction, however long that takes."""
        if (figure := self.figure(variant, of)) is not None and figure.exact is None:
            ((figure,),) = self.measured([variant], [of], replace(self.effort, exact=True))
            self.remember(variant, of, figure)
        return figure

    def judged(self, variant: Variant, want: Want, go_exact: bool = True) -> JudgedFigure:
        """With `go_exact`, a narrow interval that lies astride an end of the range is worked out until it decides."""
        figure = self.figure(variant, want.of)
        if (meets := want.range.verdict(figure)) is not None or not go_exact or is_wide(figure):
            return JudgedFigure(figure, meets)
        if want.is_chance and figure is not None and figure.low > NEAR_1:
            figure = self._by_other_endings(variant, want.of)
        if want.range.verdict(figure) is None:
            figure = self.exactly(variant, want.of)
        return JudgedFigure(figure, want.range.verdict(figure))

    def _by_other_endings(self, variant: Variant, of: str) -> Number:
        """An interval for a tiny chance is narrow in proportion, so a chance next to 1 is best told by the others."""
        endings = solve(*variant, self.effort).endings
        missing = (chance for ending, chance in endings.items() if not any(map(ending.is_called, summands(of))))
        others = sum(missing, Number.of(0))
        self.remember(variant, of, figure := Number.of(1) - others)
        return figure


def _key(variant: Variant) -> object:
    """Equal parties may differ in what a rule can read, so the very party counts; the key keeps it alive."""
    setup = variant.setup
    return variant.play, setup.system, setup.rules, setup.party, id(setup.party), frozenset(setup.settings.items())
