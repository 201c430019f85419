"""Decides a file's claims: on fractions, or on intervals where those leave no doubt."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from math import floor, inf, prod
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, difference, is_wide, surely_below, undecided
from markov_skill.analysis.tally_chain import TallyChain
from markov_skill.errors import InputError, LimitError, UnprovenError
from markov_skill.language.claims import ALONG, RIVALLED, SIZED, Claims, kind_of
from markov_skill.language.shapes import Entry
from markov_skill.language.source import placed
from markov_skill.limits import Effort, quiet
from markov_skill.number import Number
from markov_skill.parsing.ranges import Range, read_range
from markov_skill.parsing.values import read_name, read_values
from markov_skill.rules import Play, Setup
from markov_skill.rules.variant import Variant
from markov_skill.searches.measure import Meter, figure_or_sum_named, totals_of

Values = Mapping[str, object]


class Finding(NamedTuple):
    """A figure, and the values of `over` at which it was found."""

    at: Values
    figure: Figure


class Case(NamedTuple):
    """One instance of a claim: a figure alone, beside its rival's, or at the two ends of a step."""

    holds: bool | None
    """None if a figure is a proven range that does not settle it."""
    findings: tuple[Finding, ...]
    measure: Figure
    """What the claim's range was held against: the figure, or else the difference."""


class Verdict(NamedTuple):
    text: str
    line: int
    kind: str
    of: str
    is_chance: bool
    cases: tuple[Case, ...]
    unproven: str = ""
    """Why there are no cases, if the figure could not be worked out."""

    @property
    def holds(self) -> bool | None:
        """None if no case fails, but some case is undecided."""
        if self.counter_example:
            return False
        return None if self.open_case or self.unproven else True

    @property
    def counter_example(self) -> Case | None:
        return next((case for case in self.cases if case.holds is False), None)

    @property
    def open_case(self) -> Case | None:
        return next((case for case in self.cases if case.holds is None), None)


class RangeMeter(Meter):
    """Measures the chance that play ends with a total in a range."""

    def __init__(self, effort: Effort, within: Range) -> None:
        super().__init__(effort)
        self.within = within

    def measured(self, variants: Sequence[Variant], names: Sequence[str], effort: Effort) -> list[list[Figure]]:
        return [[self._chance(variant, of, effort) for of in names] for variant in variants]

    def _chance(self, variant: Variant, of: str, effort: Effort) -> Number:
        last = max(0, *(floor(end) for end in (self.within.low, self.within.high) if end is not None))
        endings = TallyChain(*variant, effort, of).up_to(last).endings
        totals = [(total, chance) for ending, chance in endings.items() for total in ending.values.values()]
        return sum((chance for total, chance in totals if self.within.holds(Number.of(total))), Number.of(0))


def decide(setup: Setup, play: Play, effort: Effort, claims: Claims) -> tuple[Verdict, ...]:
    """`setup` is the claims' own file, as the user has changed it. Every claim is read before any is decided."""
    meters: dict[Range | None, Meter] = {}
    working = replace(effort, progress=lambda *_: effort.progress("Deciding claims", len(verdicts), len(trials)))
    working = effort if effort.progress is quiet else working

    def meter(value: Range | None) -> Meter:
        return meters.setdefault(value, Meter(working) if value is None else RangeMeter(working, value))

    def read(entry: Entry) -> Trial:
        return Trial(entry, claims, Variant(setup, play), effort.limits.cells)

    trials = [placed(entry.place, read)(entry) for entry in claims.entries]
    verdicts: list[Verdict] = []
    for trial in trials:
        verdicts.append(placed(trial.entry.place, trial.verdict)(meter(trial.value)))
    return tuple(verdicts)


class Trial:
    """A claim spelled out: for each combination of `over`, the variants whose figures decide it."""

    def __init__(self, entry: Entry, claims: Claims, base: Variant, most: int) -> None:
        self.entry, self.claims, self.kind = entry, claims, kind_of(entry)
        self.subject = claims.varied(base, entry)
        over = self._sides("over")
        self.course = next((key for key in ALONG if key in entry), "")
        """The key that names values to run along, if there is one."""
        self.along = self._sides(self.course)
        if (size := prod(map(len, (*over.values(), *self.along.values())))) > most:
            raise LimitError(
                f"This claim has {size:,} cases, past the limit of {most:,}. Narrow it, or raise the limit on cells."
            )
        if any(len(values) < 2 for values in self.along.values()):
            raise entry.place.at(self.course).error(f'{self.course} needs two values or more, as in "10..30".')
        self.rows = [list(self._row(dict(zip(over, values, strict=True)))) for values in product(*over.values())]
        of = "never" if self.kind == "always_ends" else entry.get("of", "win")
        setups = [variant.setup for _, variant in self.rows[0]]
        place = entry.place.at("of") if "of" in entry else entry.place
        self.of = placed(place, lambda name: figure_or_sum_named(setups, name))(of)
        self.is_chance = all(self.of not in totals_of(setup) for setup in setups)
        self.value = None
        if "value" in entry:
            if any(self.of not in totals_of(setup) for setup in setups):
                raise entry.place.at("value").error(f"{self.of} is no total here, so it has no value. Remove value.")
            self.value = placed(entry.place.at("value"), lambda given: read_range(given, False))(entry["value"])
            self.is_chance = True
        key = next((key for key in ("win", "is", "by") if key in entry), None)
        self.range = Range()
        if key:
            self.range = placed(entry.place.at(key), lambda given: read_range(given, self.is_chance))(entry[key])

    def _sides(self, key: str) -> dict[str, list[object]]:
        sides = {}
        for typed, given in self.entry.get(key, {}).items():
            name, place = read_name(typed), self.entry.place.at(key, typed)
            sides[name] = placed(place, read_values)([given] if name == "party" and isinstance(given, str) else given)
            for value in sides[name][:1] + sides[name][-1:]:
                placed(place, lambda values: self.claims.with_values(self.subject, values))({name: value})
        return sides

    def _row(self, at: Values) -> Iterator[tuple[Values, Variant]]:
        points: list[Values] = [{**at, name: value} for name, values in self.along.items() for value in values]
        own = [(point, self.claims.with_values(self.subject, point)) for point in points or [at]]
        yield from own
        if self.kind in RIVALLED:
            yield from ((point, self.claims.varied(variant, self.entry[self.kind], point)) for point, variant in own)

    def verdict(self, meter: Meter) -> Verdict:
        of = self.of if self.value is None else f"chance ({self.of} {self.entry['value']})"
        if self.kind in RIVALLED and self.course:
            of = f"{self.course} of {of}"
        verdict = Verdict(self.entry["text"], self.entry.place.line, self.kind, of, self.is_chance, ())
        try:
            return verdict._replace(cases=self._cases(meter))
        except UnprovenError as error:
            return verdict._replace(unproven=str(error))

    def _cases(self, meter: Meter) -> tuple[Case, ...]:
        meter.measure([variant for row in self.rows for _, variant in row], [self.of])
        cases = []
        for row in self.rows:
            findings = [Finding(at, meter.figure(variant, self.of)) for at, variant in row]
            try:
                cases.append(self._case(findings))
            except InputError:  # an interval left it in doubt
                if wide := [finding for finding in findings if is_wide(finding.figure)]:
                    cases.append(Case(None, (wide[0],), wide[0].figure))
                else:
                    cases.append(self._case([Finding(at, meter.exactly(variant, self.of)) for at, variant in row]))
        return tuple(cases)

    def _case(self, findings: Sequence[Finding]) -> Case:
        if self.kind in RIVALLED and self.course:
            at = {name: value for name, value in findings[0].at.items() if name not in self.along}
            half = len(findings) // 2
            findings = [Finding(at, self._largest_gap(side)[1]) for side in (findings[:half], findings[half:])]
        first, last = findings[0], findings[-1]
        if self.kind == "always_ends":
            return Case(Range(high=Fraction(0)).holds(first.figure) == self.entry[self.kind], (first,), first.figure)
        if self.kind in ("win", "is"):
            return Case(self.range.holds(first.figure), (first,), first.figure)
        if self.kind in RIVALLED:
            gap = _gap(first, last)
            ahead = self.kind == "differs_from" or _below(last, first)
            return Case(
                ahead and ("by" not in self.entry or (gap is not None and self.range.holds(gap))), (first, last), gap
            )
        if self.kind in SIZED:
            ends, size = self._largest_gap(findings)
            return Case(self.range.holds(size), ends, size)
        for step in pairwise(findings):
            if _below(*(step if self.kind == "falls" else step[::-1])):
                return Case(False, step, _gap(*step[::-1]))
        moved = _below(last, first) if self.kind == "falls" else _below(first, last)
        return Case(moved, (first, last), _gap(last, first))

    def _largest_gap(self, findings: Sequence[Finding]) -> tuple[tuple[Finding, Finding], Figure]:
        """The two findings that make the spread or the largest step, and its size."""
        sizes = []
        for step in _extremes(findings) if self.course == "spread" else pairwise(findings):
            if (gap := _gap(*step)) is None:
                return step, None
            sizes.append((abs(gap), step))
        size, step = max(sizes, key=lambda each: each[0].high)
        return step, Number(max(size.low for size, _ in sizes), size.high)


def _extremes(findings: Sequence[Finding]) -> Iterator[tuple[Finding, Finding]]:
    """The highest with the lowest: by the intervals' outer ends, then by their inner ends."""
    for top, bottom in (("high", "low"), ("low", "high")):
        highest = max(findings, key=lambda finding: getattr(finding.figure, top, inf))
        yield highest, min(findings, key=lambda finding: getattr(finding.figure, bottom, inf))


def _gap(one: Finding, other: Finding) -> Figure:
    return difference(one.figure, other.figure)


def _below(one: Finding, other: Finding) -> bool:
    if undecided(one.figure, other.figure):
        raise InputError("These intervals overlap.")
    return surely_below(one.figure, other.figure)
