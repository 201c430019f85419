"""Variants side by side: how far each is from the first, what that is worth in DC, and where the lead changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from markov_skill.analysis.figures import Figure, all_alike, rows_alike
from markov_skill.analysis.sweeps import added, summands, sweep_variants
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import (
    context_data,
    figure_label,
    footer,
    idle_notices,
    not_counted_text,
    party_text,
    rolled_dcs_text,
    sameness_text,
    settings_text,
    settings_with_dcs,
    side_labels,
)
from markov_skill.output.document import Cell, Document, Grid, Heading, Paragraph, listing
from markov_skill.output.figures import figure_cell, plotted
from markov_skill.output.formats import PICTURE_FORMATS, USUAL_FORMATS
from markov_skill.output.numbers import points, signed, total_cell
from markov_skill.output.plots import curves
from markov_skill.output.tidy import Records, column, record
from markov_skill.parsing.values import read_assignments
from markov_skill.questions import solve
from markov_skill.questions.asking.keywords import play_among, split_keywords
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import ChallengeSource, Given, Subject, flattened, subject_of
from markov_skill.questions.solve import Odds
from markov_skill.rules.flow import OUTCOME
from markov_skill.rules.text import words
from markov_skill.rules.variant import Variant
from markov_skill.searches.axis import Axis, dcs_along
from markov_skill.searches.grid import any_axis, fitted, noticed_among, points_of
from markov_skill.searches.idle import Sameness, sameness
from markov_skill.searches.measure import Meter, figure_or_sum_named, totals_of, usual_figure
from markov_skill.searches.standings import Flip, Standing, flips_along, standings

if TYPE_CHECKING:
    from concurrent.futures import Executor
WORTH = "In DC: about how far the first one's DCs would have to move to do as much."


@dataclass(frozen=True, repr=False)
class Comparison(Answer):
    """`outcomes[setting][variant]`. Without `across` there is one setting, and `odds` holds each variant's in full."""

    contexts: list[Context]
    of: str
    is_chance: bool
    across: Axis | None
    outcomes: list[list[Standing]]
    flips: list[Flip]
    odds: list[Odds]
    across_dcs: list[dict[str, int]] | None = None
    """The main DC at each setting, where `across` turns it and all variants share it."""

    def view(self) -> View:
        return View(document, data, {"svg": picture}, records=records)


def compare(
    *games: Subject | ChallengeSource | Sequence[Subject | ChallengeSource],
    across: object = None,
    show: str | None = None,
    executor: Executor | None = None,
    **side: object,
) -> Comparison:
    """Variants beside the first, at one setting or across several, as in `compare(a, b, dc=range(10, 21))`.

    The axis may also be `party`, with a list of parties, or `play`, with both kinds. One kind is the play of all.

    >>> import markov_skill as ms
    >>> game = ms.challenge("classic", party=[9], successes=1, failures=1)
    >>> compare(game, game.with_settings(dc=18)).outcomes[0][1].change
    Number(1/10)
    """
    variants, play = list(map(subject_of, flattened(games))), play_among(side)
    parameters = variants[0].setup.parameters() if variants else ()
    own, taken = split_keywords(parameters, across=across, show=show, executor=executor)
    if (side := taken | side) and own["across"] is not None:
        raise InputError("A comparison runs across one parameter. Give either across or a keyword.")
    variants = [variant.with_play(play).with_executor(own["executor"]) for variant in variants]
    return comparison_of(variants, side or own["across"], own["show"])


def comparison_of(variants: Sequence[Subject], across: object = None, show: str | None = None) -> Comparison:
    """All are worked out with the first variant's effort."""
    if len(variants) < 2:
        raise InputError("A comparison needs two variants. Name another challenge, or add --with RULE or --vs dc=15.")
    setups, effort = [variant.setup for variant in variants], variants[0].effort
    contexts = [context_of(variant.setup, variant.kind_of_play) for variant in variants]
    of = figure_or_sum_named(setups, usual_figure(setups) if show is None else show)
    is_chance = not any(of in totals_of(setup) for setup in setups)
    if lacking := [setup for setup in setups if not is_chance and of not in totals_of(setup)]:
        raise InputError(f"Not every variant has the total {of!r}: {lacking[0].system.name} has not. Show another.")
    axis = None if across is None else any_axis(setups[0], across, variants[0].read_party)
    odds, dcs = [], None
    if axis is None:
        effort = replace(effort, executor=None)  # the odds keep their effort, and may outlive the executor
        odds = [solve.solve(replace(variant, effort=effort)) for variant in variants]
        contexts, cells = [each.context for each in odds], [[variant.variant()] for variant in variants]
        columns = [[_chance(each, of) if is_chance else each.expected[of]] for each in odds]
    else:
        points = points_of([axis], effort, times=len(variants))
        cells = [[fitted(variant.variant(), [axis], point) for point in points] for variant in variants]
        columns = [[figure for (figure,) in sweep_variants(line, [of], effort)] for line in cells]
        contexts = [noticed_among(context, line, effort) for context, line in zip(contexts, cells, strict=True)]
        dcs = dcs_along(axis.name, [[cell.setup for cell in row] for row in zip(*cells, strict=True)])
    meter, firsts = Meter(effort), cells[0]
    for first, figure in zip(firsts, columns[0], strict=True):
        meter.remember(first, of, figure)
    rows = [list(row) for row in zip(*columns, strict=True)]
    outcomes = standings(firsts if of == "win" and contexts[0].rolled_dcs else [], rows, meter)
    flips = flips_along(axis, rows) if axis else []
    comparison = Comparison(contexts, of, is_chance, axis, outcomes, flips, odds, dcs)
    return _noting_idle(comparison, cells, columns, effort)


def _chance(odds: Odds, of: str) -> Number:
    chances = odds.endings | {OUTCOME + outcome.name: outcome.chance for outcome in odds.outcomes}
    return added([chances[name] for name in summands(of) if name in chances]) or Number.of(0)


def _noting_idle(
    comparison: Comparison, cells: Sequence[Sequence[Variant]], columns: Sequence[Sequence[Figure]], effort: Effort
) -> Comparison:
    """With a notice for each variant that gives what the first gives, and for an axis along which nothing changes."""
    contexts, names, axis = list(comparison.contexts), labels(comparison.contexts), comparison.across
    figure = figure_label(comparison.of, comparison.is_chance)
    for place in range(1, len(contexts)):
        is_explained = not set(contexts[place].notices) <= set(contexts[0].notices)
        if not is_explained and rows_alike([columns[0], columns[place]]):
            found = sameness(list(zip(cells[0], cells[place], strict=True)), [comparison.of], effort)
            contexts[place] = contexts[place].with_notices(_same_as_first(names[place], names[0], found, figure))
    if axis and len(axis.values) > 1 and all(map(all_alike, columns)):
        idle = {axis.name: sameness(cells, [comparison.of], effort)}
        contexts[0] = contexts[0].with_notices(idle_notices(idle, figure))
    return replace(comparison, contexts=contexts)


def _same_as_first(name: str, first: str, found: Sameness | None, figure: str) -> list[str]:
    if found is None:
        return []
    if found.all_equal:
        return [f"{name} changes nothing: its figures are those of {first}."]
    return [sameness_text(name, found, f"{figure.lower()} as {first}")]


def command(
    given: Given, challenges: Sequence[str], vs: Sequence[str] = (), across: object = None, show: str | None = None
) -> Comparison:
    """Variants beside the first: the change in points, the shift in DC that it is worth, and where its sign flips."""
    unset = replace(given, settings={})
    if len(challenges) == 1 and not vs:
        stacks = dict.fromkeys([(), *((rule,) for rule in given.rules), given.rules])
        variants = [replace(unset, rules=stack).subject(challenges[0]) for stack in stacks]
    else:
        variants = [unset.subject(source) for source in challenges]
    for name, value in given.settings.items():
        # A setting that no variant has is refused by the last, which has the most rules to suggest names from.
        takers = [each for each in variants if name in each.setup.parameters()] or variants[-1:]
        variants = [each.with_settings({name: value}) if each in takers else each for each in variants]
    return comparison_of([*variants, *(_changed(variants[0], change) for change in vs)], across, show)


def _changed(variant: Subject, change: str) -> Subject:
    """`party` and `play` may stand among the settings."""
    values: dict[str, object] = {**read_assignments([change])}
    if "party" in values and "party" not in variant.setup.parameters():
        values["party"] = variant.read_party(values["party"])
    setup, play = variant.variant().with_values(values)
    return replace(variant, setup=setup, kind_of_play=play)


QUESTION = Question(
    command,
    {
        "challenges": Option("Shipped names or files.", "CHALLENGE...", "arguments", completes="challenge"),
        "vs": Option(
            "One more variant: the first with parameters, the play or the party changed.",
            "NAME=VALUE",
            "texts",
            completes="setting",
        ),
        "across": Option("As dc=10..20, party=weak.csv,strong.csv, or play.", "NAME=VALUES", completes="setting"),
        "show": Option("The ending or total to compare. Default: win.", "WHAT"),
    },
    (*USUAL_FORMATS, *PICTURE_FORMATS),
    takes="given",
    notes="One CHALLENGE with house rules is compared without them, with each, and with all. Otherwise the rules "
    "apply to every variant. A --set applies to each variant that has that parameter.",
    examples=("classic --with criticals --across dc=10..20", "stalker0 --vs heroic_surge=false --vs play=optimal"),
)


# How it reads


def labels(contexts: Sequence[Context]) -> list[str]:
    """Variants that still look alike are numbered."""
    names = [_label(context, contexts) for context in contexts]
    return [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def _label(context: Context, contexts: Sequence[Context]) -> str:
    rules = [rule for rule in context.rules if any(rule not in other.rules for other in contexts)]
    settings = {
        name: value
        for name, value in context.settings.items()
        if any(other.parameters.get(name, value) != value for other in contexts)
    }
    parts = [f"{context.name} with {listing(rules)}" if rules else context.name, settings_text(settings)]
    if context.play == "optimal" and any(other.play != context.play for other in contexts):
        parts.append(f"{context.play} play")
    alike = (other for other in contexts if (other.name, other.settings) == (context.name, context.settings))
    if any(other.party != context.party for other in alike):
        parts.append(f"party {party_text(context.party)}")
    return ", ".join(filter(None, parts))


def _change_cells(comparison: Comparison, outcome: Standing) -> list[Cell]:
    change = "" if outcome.change is None else (points if comparison.is_chance else signed)(outcome.change)
    worth = "0" if change == "0" else signed(outcome.worth.shift, 1) if outcome.worth else ""
    return [Cell(change), Cell(worth)] if _has_worth(comparison) else [Cell(change)]


def _change_labels(comparison: Comparison) -> list[str]:
    change = "points" if comparison.is_chance else "change"
    return [change, "in DC"] if _has_worth(comparison) else [change]


def _has_worth(comparison: Comparison) -> bool:
    return comparison.of == "win" and bool(comparison.contexts[0].rolled_dcs)


def _side_by_side(comparison: Comparison, names: list[str]) -> Grid:
    totals = [
        "rounds",
        "checks",
        *(name for odds in comparison.odds if odds.context.obstacles for name in odds.expected),
    ]
    totals = [name for name in dict.fromkeys(totals) if name != comparison.of]
    rows: list[list[Cell | str]] = [
        [
            name,
            figure_cell(outcome.value, comparison.is_chance),
            *_change_cells(comparison, outcome),
            *(total_cell(odds.expected[total]) if total in odds.expected else Cell("-") for total in totals),
        ]
        for name, outcome, odds in zip(names, comparison.outcomes[0], comparison.odds, strict=True)
    ]
    return Grid(["variant", words(comparison.of), *_change_labels(comparison), *map(words, totals)], rows)


def _outcomes(comparison: Comparison, names: list[str]) -> Document:
    """Each variant's chance of each outcome, where any has a ladder and it is proven."""
    ladders = [{} if odds.unproven else {each.name: each.chance for each in odds.outcomes} for odds in comparison.odds]
    rows: list[list[Cell | str]] = [
        [outcome, *(figure_cell(ladder[outcome], True) if outcome in ladder else Cell("-") for ladder in ladders)]
        for outcome in dict.fromkeys(name for ladder in ladders for name in ladder)
    ]
    return [Grid(["outcome", *names], rows)] if rows else []


def _across(comparison: Comparison, names: list[str]) -> Grid:
    assert comparison.across is not None
    header = [comparison.across.name, names[0]]
    header += [label for name in names[1:] for label in (name, *_change_labels(comparison))]
    rows, settings = [], settings_with_dcs(comparison.across, comparison.across_dcs)
    for setting, (first, *others) in zip(settings, comparison.outcomes, strict=True):
        row: list[Cell | str] = [setting, figure_cell(first.value, comparison.is_chance)]
        for outcome in others:
            row += [figure_cell(outcome.value, comparison.is_chance), *_change_cells(comparison, outcome)]
        rows.append(row)
    return Grid(header, rows, _caption(comparison))


def _caption(comparison: Comparison) -> str:
    by = f" by {comparison.across.name}" if comparison.across else ""
    return figure_label(comparison.of, comparison.is_chance) + by


def _flip_text(flip: Flip, dial: str, names: list[str]) -> str:
    was, now = ("below", "above") if flip.rises else ("above", "below")
    before, after = (settings_text({dial: setting}) for setting in (flip.before, flip.after))
    return f"The sign flips: {names[flip.variant]} is {was} {names[0]} at {before}, and {now} it at {after}."


def document(comparison: Comparison) -> Document:
    names, across = labels(comparison.contexts), comparison.across
    blocks: Document = [Heading(" vs ".join(names) if len(names) == 2 else f"{len(names)} variants")]
    if across is None:
        blocks += [_side_by_side(comparison, names), *_outcomes(comparison, names)]
    else:
        flips = [_flip_text(flip, across.name, names) for flip in comparison.flips]
        blocks.append(_across(comparison, names))
        blocks += [Paragraph(line, "lead") for line in flips or ["No sign flips over these settings."]]
    notices = dict.fromkeys(notice for context in comparison.contexts for notice in context.notices)
    blocks += [Paragraph(notice, "bad") for notice in notices]
    if _has_worth(comparison):
        blocks.append(Paragraph(WORTH, "note"))
    first, *others = comparison.contexts
    blocks += footer(first._replace(notices=()), [across.name] if across else ())
    for name, context in zip(names[1:], others, strict=True):
        if differences := _differences(context, first, across):
            blocks.append(Paragraph(f"For {name}: {' '.join(differences)}", "note"))
    return blocks


def _differences(context: Context, first: Context, across: Axis | None) -> list[str]:
    """What its label does not tell. The DCs and the reading hold only where nothing is varied."""
    same_party = context.party == first.party or (across and across.name == "party")
    lines = [] if same_party else [f"Party: {party_text(context.party, context.skills)}."]
    if context.not_counted != first.not_counted:
        lines.append(not_counted_text(context) or "All the party's features are counted.")
    if across is None:
        if context.rolled_dcs and context.rolled_dcs != first.rolled_dcs:
            lines.append(f"{rolled_dcs_text(context.rolled_dcs)}.")
        lines += [line for line in context.reading if line not in first.reading]
    return lines


def _outcome_data(outcome: Standing) -> dict[str, object]:
    return outcome._asdict() | {"worth": outcome.worth and outcome.worth._asdict()}


def data(comparison: Comparison) -> dict[str, object]:
    variants: list[dict[str, object]] = [{"label": name} for name in labels(comparison.contexts)]
    for place, variant in enumerate(variants):
        if comparison.across is None:
            odds = comparison.odds[place]
            variant |= {"win": odds.win, **_outcome_data(comparison.outcomes[0][place])}
            variant |= {"endings": odds.endings, "expected": odds.expected}
            if odds.outcomes:
                variant["outcomes"] = [each._asdict() for each in odds.outcomes]
        else:
            variant["outcomes"] = [_outcome_data(row[place]) for row in comparison.outcomes]
        variant |= context_data(comparison.contexts[place])
    return {
        "show": comparison.of,
        "across": comparison.across and comparison.across.name,
        "settings": comparison.across and comparison.across.values,
        "flips": [flip._asdict() for flip in comparison.flips],
        "variants": variants,
    }


def records(comparison: Comparison) -> Records:
    """A row for each variant at each setting. The first variant has no `change`."""
    axis, rows = comparison.across, []
    settings = [{axis.name: value} for value in axis.values] if axis else [{}]
    names, has_worth = labels(comparison.contexts), _has_worth(comparison)
    for at, outcomes in zip(settings, comparison.outcomes, strict=True):
        for name, outcome in zip(names, outcomes, strict=True):
            row = record(at | {column("variant", at): name}, {comparison.of: outcome.value})
            row[column("change", row)] = outcome.change
            if has_worth:
                row[column("in_dc", row)] = outcome.worth and outcome.worth.shift
            rows.append(row)
    return rows


def picture(comparison: Comparison) -> str:
    if comparison.across is None:
        raise InputError("A picture of a comparison needs an axis. Add one, as in --across dc_shift=-5..5.")
    values = [[plotted(outcome.value) for outcome in row] for row in comparison.outcomes]
    series = dict(zip(labels(comparison.contexts), zip(*values, strict=True), strict=True))
    side = side_labels(comparison.across, comparison.across_dcs)
    figure = figure_label(comparison.of, comparison.is_chance)
    return curves(
        side.texts, series, title=_caption(comparison), x_label=side.title, y_label=figure, chances=comparison.is_chance
    )
