"""The chance of each ending, and each expected total."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from markov_skill import analysis
from markov_skill.analysis.outcomes import OutcomeOdds, outcome_odds
from markov_skill.analysis.watching import watched
from markov_skill.diagnostics.context import Context, ending_names, outcomes_of
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.diagnostics.obstacles import ByObstacle, ObstacleOdds, obstacle_odds
from markov_skill.evaluation.solution import Proof, Solution
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading, not_counted_text, rolled_dcs_text
from markov_skill.output.document import Bullets, Cell, Document, Grid, Paragraph
from markov_skill.output.figures import chance_data
from markov_skill.output.markup import html_fragment
from markov_skill.output.numbers import decimal, fraction, percent_in_full, total_cell
from markov_skill.output.obstacles import odds_grid
from markov_skill.questions.asking.question import Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import Setup
from markov_skill.rules.text import words

NEARLY_BEST = "The chance to win is proven. The rest is of a play that rounding cannot tell from the best."
TOTALS_OF = {Proof.TYPICAL_ONLY: "under typical play", Proof.WIN_ONLY: "under one such play"}
if TYPE_CHECKING:
    from markov_skill.playing.plays import Plays

Details = dict[str, dict[str, dict[int, Number]]]
"""By ending, final value and amount: `details["loss"]["squares"][10]` is the chance of losing 10 squares out."""


@dataclass(frozen=True, repr=False)
class Odds(Answer):
    """An expected total that is infinite is None.

    Where the best play is too large to work out, `expected` and `obstacles` are empty, and `unproven` has the totals
    of the play that was found in its place.
    """

    context: Context
    endings: dict[str, Number]
    expected: dict[str, Number | None]
    details: Details
    states: int
    obstacles: tuple[ObstacleOdds, ...] = ()
    _plays: Plays | Effort | None = field(default=None, compare=False)
    """Until they have been worked out, the effort that they may take."""
    proof: Proof = Proof.PROVEN
    unproven: dict[str, Number | None] = field(default_factory=dict)
    outcomes: tuple[OutcomeOdds, ...] = ()
    """The challenge's ladder, the best first."""

    @cached_property
    def plays(self) -> Plays | None:
        """A scene's chance under other kinds of play, unless typical play was named. It is worked out when wanted."""
        if not isinstance(self._plays, Effort):
            return self._plays
        from markov_skill.playing.plays import plays_of

        return plays_of(self.context.setup, self.context.play, self.win, self._plays)

    @property
    def win(self) -> Number:
        return self.endings["win"]

    @property
    def is_of_length(self) -> bool:
        """Whether there is nothing to win, so that the question is how long it lasts."""
        return self.win.exact == 0 and not self.context.setup.build().can_be_won()

    @property
    def notices(self) -> tuple[str, ...]:
        """A line for each house rule that never fires."""
        return self.context.notices

    def view(self) -> View:
        return View(document, data, page=page)


def solve(subject: Subject, /, play: str | None = None, *, exact: bool = False) -> Odds:
    """The chance of each ending of the challenge, and its expected length and costs.

    A scene with obstacles is also shown without Help and under the best play, unless typical play is named.

    >>> import markov_skill as ms
    >>> odds = ms.challenge("classic").solve()
    >>> odds.win, odds.expected["rounds"]
    (Number(2977/40000), Number(1367/1000))
    """
    is_named = play is not None
    setup, play, effort = subject.parts(play)
    effort = replace(effort, exact=True) if exact else effort
    obstacles: tuple[ObstacleOdds, ...] = ()
    plays: Plays | Effort | None = None
    if setup.system.has_obstacles:
        if play == "optimal":
            solution, plays = _best_with_plays(setup, effort)
        else:
            solution, plays = analysis.solve(watched(setup, ByObstacle), play, effort), None if is_named else effort
        if solution.proof.has_totals:
            obstacles = obstacle_odds(setup, solution.totals)
        own_totals = {name: solution.found_totals[name] for name in setup.build().all_tallies()}
        solution = replace(solution, found_totals=own_totals)
    else:
        solution = analysis.solve(setup, play, effort)
    names = ending_names(setup, found=[ending.name for ending in solution.endings])
    endings = {name: solution.chance(name) for name in names}
    context = noticing_context(setup, play, effort, solution)
    unproven = {} if solution.proof.has_totals else solution.found_totals
    return Odds(
        context,
        endings,
        solution.totals,
        _details(solution),
        solution.states,
        obstacles,
        plays,
        solution.proof,
        unproven,
        outcome_odds(outcomes_of(setup), solution),
    )


def _best_with_plays(setup: Setup, effort: Effort) -> tuple[Solution, Plays | None]:
    """The advice is drawn at once, from the same tables, which are too large for an answer to keep."""
    from markov_skill.playing.plays import plays_of
    from markov_skill.playing.win_chances import WinChances

    chances = WinChances(watched(setup, ByObstacle), "optimal", effort)
    solution = chances.solution()
    if not solution.proof.has_totals:
        return solution, None
    return solution, plays_of(setup, "optimal", solution.chance("win"), effort, known=chances)


def _details(solution: Solution) -> Details:
    details: Details = {}
    for ending, chance in sorted(solution.endings.items()):
        for name, amount in ending.values.items():
            chances = details.setdefault(ending.name, {}).setdefault(name, {})
            both = chances.get(amount, Number.of(0)) + chance
            chances[amount] = Number(both.low, min(both.high, solution.chance(ending.name).high))
    return {
        ending: {name: dict(sorted(chances.items())) for name, chances in values.items()}
        for ending, values in details.items()
    }


QUESTION = Question(solve, examples=("stalker0 --party 9,9,7,2,11 --set complexity=3",))


# How it reads


def headline(odds: Odds) -> str:
    win, never = percent_in_full(odds.win), odds.endings["never"]
    if odds.context.aim:
        win += f" ({odds.context.aim})"
    if odds.unproven:
        return "The best play is too large to work out." if odds.is_of_length else f"Win {win}."
    if odds.is_of_length and never.exact != 0:
        return f"The chance that it never ends is {percent_in_full(never)}."
    if odds.is_of_length:
        return f"It lasts about {_length(odds)}."
    if never.exact != 0:
        return f"Win {win}. The chance that it never ends is {percent_in_full(never)}."
    return f"Win {win}, in about {_length(odds)}."


def _length(odds: Odds) -> str:
    totals = _shown_totals(odds)
    return " and ".join(f"{decimal(totals[name], 1)} {name}" for name in ("rounds", "checks") if name in totals)


def _shown_totals(odds: Odds) -> dict[str, Number | None]:
    """Without a party there are no checks, unless a rule counts some."""
    totals = odds.expected or odds.unproven
    checks = totals["checks"]
    has_checks = odds.context.has_party or checks is None or checks.exact != 0
    return {name: total for name, total in totals.items() if name != "checks" or has_checks}


def document(odds: Odds) -> Document:
    lead: Document = [heading(odds.context), Paragraph(headline(odds), "lead"), *ladder(odds)]
    if reason := odds.context.setup.build().missing_aim():
        lead.append(Paragraph(reason))
    return [*lead, *other_plays(odds.plays), *particulars(odds)]


def ladder(odds: Odds) -> Document:
    """The outcomes, if there are any and they are proven."""
    if not odds.outcomes or odds.unproven:
        return []
    rows: list[list[Cell | str]] = [
        [name, Cell(percent_in_full(chance)), Cell(percent_in_full(or_better))]
        for name, chance, or_better in odds.outcomes
    ]
    rows += [[name, Cell(percent_in_full(rest)), Cell("")] for name, rest in _without_outcome(odds).items()]
    return [Grid(("outcome", "chance", "or better"), rows)]


def _without_outcome(odds: Odds) -> dict[str, Number]:
    """The chance that no outcome fits, if there is one."""
    if odds.outcomes and not odds.unproven and (rest := 1 - odds.outcomes[-1].or_better).low > 0:
        return {"None of these": rest}
    return {}


def other_plays(plays: Plays | None) -> Document:
    """The chance under other kinds of play, and what the best play does differently."""
    if plays is None:
        return []
    from markov_skill.output.plays import advice_lines, chances_line

    chances, advice = chances_line(plays), advice_lines(plays)
    return [*([Paragraph(chances)] if chances else []), *([Bullets(advice)] if advice else [])]


def _shown_endings(odds: Odds) -> dict[str, Number]:
    if odds.unproven:
        return {"win": odds.win, "any other": 1 - odds.win}
    always = () if odds.is_of_length else ("win", "loss")
    return {name: chance for name, chance in odds.endings.items() if name in always or chance.exact != 0}


def particulars(odds: Odds) -> Document:
    """All that follows the headline."""
    totals = {words(name): total for name, total in _shown_totals(odds).items()}
    endings = _shown_endings(odds)
    is_told = bool(odds.obstacles or ladder(odds)) and endings.keys() == {"win", "loss"}
    blocks: Document = [
        *(Paragraph(notice, "bad") for notice in odds.notices),
        *([odds_grid(odds.obstacles, odds.context.obstacles)] if odds.obstacles else []),
        *([] if is_told else [_chances("ending", {words(name): chance for name, chance in endings.items()})]),
        _grid(
            ("total", TOTALS_OF.get(odds.proof, "expected")), totals, [total_cell(total) for total in totals.values()]
        ),
    ]
    for ending, values in () if odds.unproven else odds.details.items():
        for name, chances in values.items():
            labelled = {str(amount): chance for amount, chance in chances.items()}
            blocks.append(_chances(f"{words(ending)}, by {words(name)}", labelled))
    return [*blocks, *_exactness(odds), *footer(odds.context._replace(notices=()))]


def _chances(label: str, chances: Mapping[str, Number]) -> Grid:
    return _grid((label, "chance"), chances, [Cell(percent_in_full(chance, 2)) for chance in chances.values()])


def _grid(header: tuple[str, str], numbers: Mapping[str, Number | None], cells: Sequence[Cell]) -> Grid:
    """With a column of fractions, if any is short enough to read."""
    fractions = [fraction(number) or "" for number in numbers.values()]
    if not any("/" in text for text in fractions):
        return Grid(header, list(zip(numbers, cells, strict=True)))
    return Grid((*header, "exactly"), list(zip(numbers, cells, fractions, strict=True)))


def _exactness(odds: Odds) -> Document:
    if odds.unproven:
        return []
    if odds.proof is Proof.NEARLY_BEST:
        return [Paragraph(NEARLY_BEST, "note")]
    numbers = [number for number in (*odds.endings.values(), *odds.expected.values()) if number is not None]
    if any(number.exact is None for number in numbers):
        note = "Rounded from proven intervals, as the fractions are too much work."
    elif not all(map(fraction, numbers)):
        note = "All figures are exact. The JSON has the fractions."
    else:
        return []
    return [Paragraph(note, "note")]


def data(odds: Odds) -> dict[str, object]:
    return {
        "win": odds.win,
        "endings": odds.endings,
        "expected": odds.expected,
        **({"outcomes": [each._asdict() for each in odds.outcomes]} if odds.outcomes else {}),
        "details": odds.details,
        "states": odds.states,
        **({} if odds.proof is Proof.PROVEN else {"proof": odds.proof.value}),
        **({"unproven": odds.unproven} if odds.unproven else {}),
        **({"obstacles": [each._asdict() for each in odds.obstacles]} if odds.obstacles else {}),
        **context_data(odds.context),
    }


def _lead(odds: Odds) -> dict[str, str]:
    """The figure that the page shows large, and the words beside it."""
    if odds.unproven or not odds.is_of_length:
        aim = odds.context.aim
        return {"figure": percent_in_full(odds.win), "words": f"for {aim}" if aim else "to win"}
    if odds.expected["rounds"] is None:
        return {"figure": percent_in_full(odds.endings["never"]), "words": "that it never ends"}
    return {"figure": decimal(odds.expected["rounds"], 1), "words": "rounds on average"}


def _length_line(odds: Odds) -> str:
    if odds.unproven:
        return "Its length is not known"
    return f"About {_length(odds)}" if odds.endings["never"].exact == 0 else "It may never end"


def _costs_line(odds: Odds) -> str:
    """The totals of a scene other than its length."""
    costs = [
        f"{words(name)} {total_cell(total).text}"
        for name, total in odds.expected.items()
        if odds.obstacles and name not in ("rounds", "checks") and total is not None and total.exact != 0
    ]
    return f"On average, for the whole party: {', '.join(costs)}." if costs else ""


def page(odds: Odds) -> dict[str, object]:
    return {
        "title": heading(odds.context).text,
        "play": odds.context.play,
        "dcs": rolled_dcs_text(odds.context.rolled_dcs) if odds.context.rolled_dcs else "",
        "win": chance_data(odds.win),
        "lead": _lead(odds),
        "endings": [{"name": name, **chance_data(chance)} for name, chance in _shown_endings(odds).items()],
        "aim": odds.context.aim,
        "outcomes": [
            {"name": name, **chance_data(chance), "or_better": chance_data(or_better)}
            for name, chance, or_better in (() if odds.unproven else odds.outcomes)
        ]
        + [{"name": name, **chance_data(rest)} for name, rest in _without_outcome(odds).items()],
        "costs": _costs_line(odds),
        "length": _length_line(odds),
        "obstacles": [
            {"name": name, "reached": chance_data(reached), "lost": chance_data(lost), "checks": decimal(checks, 1)}
            for name, reached, lost, checks in odds.obstacles
        ],
        "not_counted": not_counted_text(odds.context),
        "warnings": odds.notices,
        "details": html_fragment(particulars(odds)),
    }
