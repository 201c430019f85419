"""The settings of several dials that meet several wants, or else the nearest and what stands in the way."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from markov_skill.analysis.figures import Figure, surely_below
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.diagnostics.dcs import difficulty_dial, main_dc
from markov_skill.errors import InputError
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import (
    context_data,
    dc_label,
    footer,
    heading,
    idle_notices,
    settings_text,
    value_text,
)
from markov_skill.output.document import Cell, Document, Grid, Paragraph, Verbatim, listing, text_of
from markov_skill.output.figures import text_against, want_text
from markov_skill.output.tidy import Records, column, plain_csv, record
from markov_skill.parsing.values import one_by_one, split_axis
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Additions, Subject
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.text import words
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import DC_DIALS, SHORT, Axis, usual_range, within_cell_limit
from markov_skill.searches.grid import (
    Point,
    any_axis,
    check_axes,
    idle_axes,
    labelled,
    noticed_among,
    points_of,
    variant_at,
)
from markov_skill.searches.measure import JudgedFigure, Meter, Want
from markov_skill.searches.search import Search, all_met
from markov_skill.searches.tuning import Obstruction, names_a_length, obstructions, rank, read_wants, tightest
from markov_skill.searches.widening import WideningSearch

if TYPE_CHECKING:
    from concurrent.futures import Executor

FEW, ON_THE_PAGE = 5, 30


class TunedCase(NamedTuple):
    """A setting at one combination of the values of `across`."""

    at: dict[str, object]
    variant: Variant
    judged: dict[str, JudgedFigure]


class Tuned(NamedTuple):
    """A setting. Each of its `figures` is from the case that comes off worst for that want."""

    set: dict[str, object]
    meets: bool | None
    """None if it misses no want for sure, but a figure is a range that leaves one undecided."""
    figures: dict[str, Figure]
    cases: list[TunedCase]


@dataclass(frozen=True, repr=False)
class Tuning(Answer):
    """`tried` holds every setting that fits together, the best first. `wants` gives each range as it was typed."""

    context: Context
    wants: dict[Want, str]
    dials: list[Axis]
    across: list[Axis]
    tried: list[Tuned]
    obstructions: list[Obstruction]
    passed_over: list[tuple[dict[str, object], str]]
    """The settings that do not fit together, and why."""
    additions: Additions

    @cached_property
    def meeting(self) -> list[Tuned]:
        return [setting for setting in self.tried if setting.meets]

    @cached_property
    def undecided(self) -> list[Tuned]:
        return [setting for setting in self.tried if setting.meets is None]

    @property
    def settings(self) -> list[Tuned]:
        """All that meet every want, the safest first; or if none does, the nearest few."""
        return self.meeting or self.tried[:FEW]

    @property
    def claims(self) -> str:
        """Lines for a challenge file, with which `verify` holds the first setting in place. Empty if none meets."""
        if not self.meeting:
            return ""
        from markov_skill.output.claims import claims_for

        return claims_for(self.context, self.meeting[0].set, self.across, self.wants, *self.additions)

    @property
    def failed(self) -> bool:
        return not self.meeting

    def view(self) -> View:
        return View(document, data, {"csv": lambda answer: plain_csv(records(answer))}, page=page, records=records)


def tune(
    subject: Subject,
    /,
    vary: object = None,
    want: object = None,
    across: object = None,
    *,
    play: str | None = None,
    executor: Executor | None = None,
) -> Tuning:
    """Every setting of some dials that meets all your wants, the safest first; or else the nearest.

    >>> import markov_skill as ms
    >>> ms.challenge("classic").tune("dc=10..20", {"win": "70%..80%", "checks": (7, 11)}).settings[0].set
    {'dc': 13}
    """
    subject = subject.with_play(play).with_executor(executor)
    setup = subject.setup
    if not one_by_one(vary) and "extra_needs" in setup.parameters() and names_a_length(want):
        # A scene's length is set less by the failures that it allows than by what its obstacles need.
        by_needs = _tuning(subject, [difficulty_dial(setup), "extra_needs"], want, across)
        if not by_needs.failed:
            return by_needs
    return _tuning(subject, vary, want, across)


def _tuning(subject: Subject, vary: object, want: object, across: object) -> Tuning:
    variant, effort = subject.variant(), subject.effort
    dials, open_dials = _dials(subject, vary)
    sides = [any_axis(variant.setup, given, subject.read_party) for given in one_by_one(across)]
    check_axes([*dials, *sides])
    within_cell_limit(prod(len(axis.values) for axis in (*dials, *sides)), effort)
    cases = points_of(sides, effort)

    def cases_at(setting: Point) -> list[Variant]:
        return [variant_at(variant, [*dials, *sides], setting + case) for case in cases]

    wants = read_wants(variant, [*dials, *sides], want)
    search = WideningSearch(dials, open_dials, cases_at, list(wants), Meter(effort))
    search.widen()
    dials = search.dials
    ats = [labelled(sides, case) for case in cases]
    ranked = sorted(search.found, key=lambda setting: rank(search.wants, search.found[setting]))
    tried = [_tuned(search, setting, labelled(dials, setting), ats) for setting in ranked]

    context = noticed_among(context_of(*variant), search.cases[ranked[0]], effort)
    cells = {
        setting + case: (search.cases[setting][place], [by_case[place].figure for by_case in judgements])
        for setting, judgements in search.found.items()
        for place, case in enumerate(cases)
    }
    idle = idle_axes([*dials, *sides], cells, [want.of for want in wants], effort)
    context = context.with_notices(idle_notices(idle, listing([words(want.of) for want in wants])))
    refused = [(labelled(dials, setting), str(refusal)) for setting, refusal in search.refused.items()]
    in_the_way = obstructions(list(search.found.values()))
    return Tuning(context, wants, dials, sides, tried, in_the_way, refused, subject.additions)


def _dials(subject: Subject, vary: object) -> tuple[list[Axis], dict[str, Bounded[object]]]:
    """Each with the values to try first; and those that were given no range, and have more values than those."""
    setup = subject.setup
    named = one_by_one(vary) or list(dict.fromkeys([difficulty_dial(setup), setup.build().size_dial]))
    dials = [any_axis(setup, given, subject.read_party) for given in named]
    for dial in dials:
        if dial.name not in setup.parameters():
            raise InputError(f"The {dial.name} is no dial to turn. To make the wants hold for each, put it in across.")
    bare = [dial for dial, given in zip(dials, named, strict=True) if split_axis(given)[1] is None]
    open_dials = {
        dial.name: parameter
        for dial in bare
        if isinstance(parameter := setup.parameter(dial.name), Bounded) and len(usual_range(setup, parameter)) > SHORT
    }
    return dials, open_dials


def _tuned(search: Search[Point], setting: Point, values: dict[str, object], ats: list[dict[str, object]]) -> Tuned:
    by_want = dict(zip(search.wants, search.found[setting], strict=True))
    cases = [
        TunedCase(at, variant, {want.of: by_case[place] for want, by_case in by_want.items()})
        for place, (at, variant) in enumerate(zip(ats, search.cases[setting], strict=True))
    ]
    figures = {want.of: tightest(want, by_case).figure for want, by_case in by_want.items()}
    return Tuned(values, search.verdict(setting), figures, cases)


QUESTION = Question(
    tune,
    {
        "vary": Option(
            "A dial and its values, as dc=10..20. By default the difficulty and the size.",
            "NAME[=VALUES]",
            "texts",
            completes="setting",
        ),
        "want": Option(
            "A range for an ending, a sum of endings or a total: win=70%..80%, win+partial=90%..100%, checks=7..9.",
            "FIGURE=RANGE",
            "texts",
        ),
        "across": Option(
            "The wants must hold at each of these: party_bonus=-2,0, party=weak.csv,strong.csv, or play.",
            "NAME[=VALUES]",
            "texts",
            completes="setting",
        ),
    },
    rounded=True,
    notes="The exit status is 1 if no setting meets every want.",
    examples=("classic --vary dc=10..20 --vary successes=4..10 --want win=70%..80% --want checks=7..9",),
)


# How it reads


def _want_text(tuning: Tuning, want: Want) -> str:
    return want_text(want, tuning.wants[want])


def headline(tuning: Tuning) -> str:
    wanted = listing([_want_text(tuning, want) for want in tuning.wants])
    if tuning.across:
        sides = (f"{side.name} {listing(list(map(value_text, side.values)))}" for side in tuning.across)
        wanted += f", for {', with '.join(sides)}"
    first, count = settings_text(tuning.tried[0].set), len(tuning.meeting)
    if count == 1:
        return f"Of {len(tuning.tried):,} tried, one setting gives {wanted}: {first}."
    if count:
        return f"Of {len(tuning.tried):,} tried, {count:,} settings give {wanted}. The safest is {first}."
    gives = "is proven to give" if tuning.undecided else "gives"
    return f"No setting with {listing(list(map(_tried, tuning.dials)))} {gives} {wanted}. The nearest is {first}."


def _tried(dial: Axis) -> str:
    """As in "dc from 10 to 20"."""
    first, last = dial.values[0], dial.values[-1]
    if isinstance(first, int) and len(dial.values) > 2 and dial.values == tuple(range(first, first + len(dial.values))):
        return f"{dial.name} from {first} to {last}"
    return f"{dial.name} {listing(list(map(value_text, dial.values)), 'or')}"


def _in_the_way(tuning: Tuning) -> list[str]:
    """Where every setting misses: the wants that none meets by itself, and what giving up one want would bring."""
    if tuning.tried[0].meets is not False:
        return []
    lines, counts = [], dict(zip(tuning.wants, tuning.obstructions, strict=True))
    for want in (want for want, count in counts.items() if not count.met):
        nearest = min(tuning.tried, key=lambda setting: rank([want], [_by_case(setting, want)]))
        cases = zip(*(_by_case(setting, want) for setting in tuning.tried), strict=True)
        apart = all(any(judged.meets for judged in case) for case in cases)
        at_once = f" for every {listing([side.name for side in tuning.across])} at once" if apart else ""
        lines.append(
            f"In the way: {_want_text(tuning, want)}, which none of them gives{at_once}. "
            f"The nearest to it is {_span(want, nearest)}, at {settings_text(nearest.set)}."
        )
    if not lines:
        lines.append("Each want can be met, but not all of them at once.")
    if len(counts) > 1:
        lines += [
            f"Without {_want_text(tuning, want)}, {_settings(count.met_without)} would do."
            for want, count in counts.items()
            if count.met_without
        ]
    return lines


def _settings(count: int) -> str:
    return "one setting" if count == 1 else f"{count:,} settings"


def _notes(tuning: Tuning) -> list[str]:
    lines = _in_the_way(tuning)
    if tuning.undecided:
        lines.append(f"Undecided: {_settings(len(tuning.undecided))}, where a proven range lies astride a want's end.")
    if tuning.passed_over:
        setting, reason = tuning.passed_over[0]
        lines.append(f"Passed over: {_settings(len(tuning.passed_over))}. At {settings_text(setting)}: {reason}")
    return lines


def _by_case(setting: Tuned, want: Want) -> list[JudgedFigure]:
    return [case.judged[want.of] for case in setting.cases]


def _span(want: Want, setting: Tuned) -> str:
    """The figure, or the lowest and the highest among the cases."""
    figures = [judged.figure for judged in _by_case(setting, want)]
    ordered = [*sorted(filter(None, figures), key=lambda figure: figure.low), *(each for each in figures if not each)]
    return " to ".join(dict.fromkeys(text_against(figure, want) for figure in (ordered[0], ordered[-1])))


def _trade_off(tuning: Tuning, setting: Tuned) -> str:
    """The wants that it misses, or else how it differs from the first setting in every case."""
    if not setting.meets:
        verdicts = {words(want.of): all_met(_by_case(setting, want)) for want in tuning.wants}
        if missed := [name for name, verdict in verdicts.items() if verdict is False]:
            return f"misses {listing(missed)}"
        return f"{listing([name for name, verdict in verdicts.items() if verdict is None])} undecided"
    if setting is tuning.tried[0]:
        return "most room to spare"
    changes = []
    for want in tuning.wants:
        pairs = list(zip(_by_case(setting, want), _by_case(tuning.tried[0], want), strict=True))
        if all(surely_below(own.figure, first.figure) for own, first in pairs):
            changes.append(f"{'lower' if want.is_chance else 'fewer'} {words(want.of)}")
        elif all(surely_below(first.figure, own.figure) for own, first in pairs):
            changes.append(f"{'higher' if want.is_chance else 'more'} {words(want.of)}")
    return ", ".join(changes)


def _typed(setting: Tuned) -> dict[str, str]:
    return {name: value_text(value) for name, value in setting.set.items()}


def _labels(setting: Tuned) -> list[str]:
    """A dial that turns the DC is followed by the main DC that is rolled, if that is another number."""
    labels = _typed(setting)
    is_scene = setting.cases[0].variant.setup.system.has_obstacles  # each obstacle has DCs of its own
    if not is_scene and (dial := next((name for name in reversed(DC_DIALS) if name in labels), None)):
        dc, *others = {main_dc(case.variant.setup) for case in setting.cases}
        if dc and not others and (dial, setting.set[dial]) != ("dc", dc[1]):
            labels[dial] += f" ({dc_label(dc[0])} {dc[1]})"
    return list(labels.values())


def grid(tuning: Tuning, most: int = FEW) -> Grid:
    header = [*(dial.name for dial in tuning.dials), *(words(want.of) for want in tuning.wants), ""]
    rows: list[list[Cell | str]] = [
        [
            *map(Cell, _labels(setting)),
            *(Cell(_span(want, setting)) for want in tuning.wants),
            _trade_off(tuning, setting),
        ]
        for setting in tuning.settings[:most]
    ]
    return Grid(header, rows)


def document(tuning: Tuning) -> Document:
    blocks: Document = [heading(tuning.context), Paragraph(headline(tuning), "bad" if tuning.failed else "lead")]
    blocks += [grid(tuning), *map(Paragraph, _notes(tuning))]
    if len(tuning.meeting) > FEW:
        blocks.append(
            Paragraph(f"These {FEW} have the most room to spare. The JSON and the CSV have them all.", "note")
        )
    if tuning.claims:
        advice = "To be told if a later change spoils this, add these lines to your file, and run verify"
        advice += " with the house rules that it cannot name." if None in tuning.additions.rules else "."
        blocks += [Paragraph(advice), Verbatim(tuning.claims.rstrip())]
    return [*blocks, *footer(tuning.context, [axis.name for axis in (*tuning.dials, *tuning.across)])]


def _figures(case: TunedCase) -> dict[str, Figure]:
    return {of: judged.figure for of, judged in case.judged.items()}


def records(tuning: Tuning) -> Records:
    """A row for each case of each setting that was tried. `meets` is the setting's verdict, over all its cases."""
    return [
        record(setting.set | case.at, _figures(case)) | {column("meets", setting.set | case.at): setting.meets}
        for setting in tuning.tried
        for case in setting.cases
    ]


def data(tuning: Tuning) -> dict[str, object]:
    def one(setting: Tuned) -> dict[str, object]:
        cases = [
            {"at": case.at, "meets": all_met(case.judged.values()), "figures": _figures(case)} for case in setting.cases
        ]
        own: dict[str, object] = {"set": setting.set, "meets": setting.meets, "figures": setting.figures}
        return own | {"across": cases} if tuning.across else own

    wants = zip(tuning.wants.items(), tuning.obstructions, strict=True)
    return {
        "settings": list(map(one, tuning.settings)),
        "undecided": list(map(one, tuning.undecided)),
        "wants": [{"of": want.of, "range": text, **counts._asdict()} for (want, text), counts in wants],
        "vary": {dial.name: dial.values for dial in tuning.dials},
        "across": {side.name: side.values for side in tuning.across},
        "tried": len(tuning.tried),
        "passed_over": len(tuning.passed_over),
        "claims": tuning.claims,
        **context_data(tuning.context),
    }


def page(tuning: Tuning) -> dict[str, object]:
    """The grid, with each row's settings for the button that uses them."""
    header, lines, _ = grid(tuning, ON_THE_PAGE)
    rows = [
        {"cells": list(map(text_of, line)), "meets": setting.meets, "settings": _typed(setting)}
        for line, setting in zip(lines, tuning.settings, strict=False)
    ]
    said = {"headline": headline(tuning), "notes": _notes(tuning), "warnings": tuning.context.notices}
    return said | {"met": not tuning.failed, "header": header, "rows": rows}
