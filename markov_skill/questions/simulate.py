"""The second opinion: real dice, beside the exact answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from math import sqrt
from random import Random, SystemRandom
from typing import NamedTuple

from markov_skill import analysis
from markov_skill.diagnostics.context import Context, context_of, outcomes_of
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.errors import InputError, LimitError
from markov_skill.evaluation.solution import Solution
from markov_skill.limits import Effort
from markov_skill.mdp import strategy
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Cell, Document, Grid, Paragraph, Verbatim, listing
from markov_skill.output.markup import to_csv
from markov_skill.output.numbers import decimal, percent
from markov_skill.parsing.counts import read_count
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import LOSS, NEVER, WIN, Ending, Play, Setup
from markov_skill.rules.text import words
from markov_skill.simulator.game import Chooser
from markov_skill.simulator.log import LogLine, Narrator
from markov_skill.simulator.sample import sample

USUAL_PLAYS, MOST_PLAYS = 10_000, 100_000_000
MOST_LOGGED_STEPS = 1000
STATES_WORTH_A_WAIT = 1_000_000
Z = 1.959963984540054
"""The normal distribution holds 95% within so many standard deviations."""


class Estimate(NamedTuple):
    """What the dice gave, and a 95% confidence interval: None where the plays show too little for one."""

    value: float
    interval: tuple[float, float] | None

    def holds(self, exact: Number) -> bool:
        return self.interval is not None and self.interval[0] <= exact.value <= self.interval[1]


@dataclass(frozen=True, repr=False)
class Simulation(Answer):
    """Plays that were given up count as `never`; if there are any, no expected total is estimated.

    `exact` is None for a challenge too large to solve, and `unsolved` then says why.
    """

    context: Context
    plays: int
    seed: int
    counts: dict[str, int]
    endings: dict[str, Estimate]
    expected: dict[str, Estimate | None]
    given_up_after: int
    exact: Solution | None
    unsolved: str

    @property
    def win(self) -> Estimate:
        return self.endings[WIN.name]

    def view(self) -> View:
        return View(document, data)


@dataclass(frozen=True, repr=False)
class Log(Answer):
    """The ending of a play that was given up is `never`."""

    context: Context
    seed: int
    lines: list[LogLine]
    ending: Ending
    totals: dict[str, int]

    def view(self) -> View:
        return View(log_document, log_data, {"csv": log_csv})


def simulate(
    subject: Subject, /, plays: object = USUAL_PLAYS, seed: object = None, *, play: str | None = None
) -> Simulation:
    """Estimates from real dice, beside the exact values. Without a seed one is drawn, and the answer names it."""
    setup, play, effort = subject.parts(play)
    count, start = read_count(plays, "plays", MOST_PLAYS), _seed(seed)
    policy = _policy(setup, play, effort)
    try:
        exact, unsolved = analysis.solve(setup, play, effort if policy else _brief(effort)), ""
    except LimitError as error:
        exact, unsolved = None, str(error)
    context = noticing_context(setup, play, effort, exact) if exact else context_of(setup, play)
    rolled = sample(setup.build(), policy, count, start, effort)
    counts = dict.fromkeys([WIN.name, LOSS.name, *(ending.name for ending in (exact.endings if exact else ()))], 0)
    for ending, times in rolled.endings.items():
        counts[ending.name] = counts.get(ending.name, 0) + times
    for outcome in outcomes_of(setup):
        graded = (times for ending, times in rolled.endings.items() if ending.outcome == outcome.name)
        counts[outcome.figure] = sum(graded)
    endings = {name: _share(times, count) for name, times in counts.items()}
    expected = {name: None if rolled.endings[NEVER] else _mean(totals) for name, totals in rolled.totals.items()}
    return Simulation(context, count, start, counts, endings, expected, rolled.given_up_after, exact, unsolved)


def log(subject: Subject, /, seed: object = None, *, play: str | None = None) -> Log:
    """One play, roll by roll: the first that `simulate` makes with this seed."""
    return _one_play(subject.with_play(play), seed)


def _one_play(subject: Subject, seed: object) -> Log:
    setup, play, effort = subject.parts()
    start, system = _seed(seed), setup.checked()
    narrator = Narrator.of(system, Random(start), _policy(setup, play, effort))
    ending = narrator.play(MOST_LOGGED_STEPS)
    totals = {name: narrator.totals[name] for name in system.all_tallies()}
    return Log(context_of(setup, play), start, narrator.lines, ending, totals)


def _brief(effort: Effort) -> Effort:
    """Dice are wanted most where the exact answer is out of reach, so that gets a tenth of a large limit on states."""
    states = effort.limits.states
    return replace(effort, limits=replace(effort.limits, states=max(states // 10, min(states, STATES_WORTH_A_WAIT))))


def _policy(setup: Setup, play: Play, effort: Effort) -> Chooser | None:
    return strategy.policy(setup, effort) if play == "optimal" else None


def _seed(given: object) -> int:
    return SystemRandom().randrange(1_000_000) if given is None else read_count(given, "seed", 10**30, least=0)


def _share(times: int, plays: int) -> Estimate:
    """With Wilson's score interval, which stays honest near 0 and 1."""
    centre, spread = times + Z**2 / 2, Z * sqrt(times * (plays - times) / plays + Z**2 / 4)
    low = (centre - spread) / (plays + Z**2) if times else 0.0
    high = (centre + spread) / (plays + Z**2) if times < plays else 1.0
    return Estimate(times / plays, (low, high))


def _mean(totals: Counter[int]) -> Estimate:
    """With the normal approximation, which has nothing to go on if every play gave the same."""
    plays, first, second = (sum(times * total**power for total, times in totals.items()) for power in range(3))
    if len(totals) == 1:
        return Estimate(first / plays, None)
    margin = Z * sqrt((plays * second - first**2) / (plays**2 * (plays - 1)))
    return Estimate(first / plays, (first / plays - margin, first / plays + margin))


def command(subject: Subject, plays: object = None, seed: object = None, log: bool = False) -> Simulation | Log:
    """Play a challenge with real dice, and set the results beside the exact values."""
    if not log:
        return simulate(subject, USUAL_PLAYS if plays is None else plays, seed)
    if plays is not None and read_count(plays, "plays", MOST_PLAYS) != 1:
        raise InputError("--log tells one play. Leave out --plays, and change --seed for another play.")
    return _one_play(subject, seed)


QUESTION = Question(
    command,
    {
        "plays": Option(f"How many times to play. Default: {USUAL_PLAYS}.", "N"),
        "seed": Option("A whole number. The same seed gives the same result.", "S"),
        "log": Option("Tell one play, roll by roll.", kind="flag"),
    },
)


# How it reads


def document(answer: Simulation) -> Document:
    exact = answer.exact
    rows = [
        _row(name, estimate, exact.chance(name) if exact else None, lambda chance: percent(chance, 2))
        for name, estimate in answer.endings.items()
    ] + [
        _row(name, estimate, exact.found_totals[name] if exact else None, lambda total: decimal(total, 3))
        for name, estimate in answer.expected.items()
    ]
    columns = ["", "Simulated", "95% interval", *(["Exact", ""] if exact else [])]
    notes = []
    if any(row[-1] for row in rows):
        notes.append("By luck alone, about one exact value in twenty lies outside its interval.")
    if given_up := answer.counts.get(NEVER.name):
        notes.append(
            f"{given_up:,} plays were given up after {answer.given_up_after:,} steps or more. They count as never "
            "ending, so no total is estimated. To follow plays further, raise --limit steps."
        )
    if answer.unsolved:
        notes.append(f"There are no exact values. {answer.unsolved}")
    wins = (
        f"{answer.counts['win']:,} wins in "
        if answer.counts["win"] or answer.context.setup.build().can_be_won()
        else ""
    )
    lead = f"Simulated: {wins}{answer.plays:,} plays, with seed {answer.seed}."
    return [
        heading(answer.context),
        Paragraph(lead, "lead"),
        Grid(columns, [row[: len(columns)] for row in rows]),
        *map(Paragraph, notes),
        *footer(answer.context),
    ]


def _row(name: str, estimate: Estimate | None, exact: Number | None, show: Callable[[Number], str]) -> list[Cell | str]:
    def rolled(value: float) -> str:
        return show(Number.of(Fraction(repr(value))))

    truth = Cell(show(exact) if exact else "infinite")
    if estimate is None or estimate.interval is None:
        return [words(name), Cell(rolled(estimate.value) if estimate else "-"), Cell("-"), truth, ""]
    interval = Cell(" to ".join(map(rolled, estimate.interval)))
    remark = "outside" if exact and not estimate.holds(exact) else ""
    return [words(name), Cell(rolled(estimate.value)), interval, truth, remark]


def data(answer: Simulation) -> dict[str, object]:
    exact = answer.exact
    endings = {
        name: {**_estimate_data(estimate), "count": answer.counts[name], "exact": exact and exact.chance(name)}
        for name, estimate in answer.endings.items()
    }
    outcomes = [{"name": each.name, **endings.pop(each.figure)} for each in outcomes_of(answer.context.setup)]
    expected = {
        name: {**_estimate_data(estimate), "exact": exact and exact.found_totals[name]}
        for name, estimate in answer.expected.items()
    }
    return {
        "plays": answer.plays,
        "seed": answer.seed,
        "confidence": 0.95,
        "win": endings["win"],
        "endings": endings,
        **({"outcomes": outcomes} if outcomes else {}),
        "expected": expected,
        "given_up": answer.counts.get(NEVER.name, 0),
        "unsolved": answer.unsolved or None,
        **context_data(answer.context),
    }


def _estimate_data(estimate: Estimate | None) -> dict[str, object]:
    low, high = (estimate and estimate.interval) or (None, None)
    return {"estimate": estimate and estimate.value, "low": low, "high": high}


def log_document(answer: Log) -> Document:
    lines = []
    for number, in_round in groupby(answer.lines, lambda line: line.round):
        lines += [f"Round {number}"] if number else []
        for turn, in_turn in groupby(in_round, lambda line: line.turn):
            lines += [f"  {turn}'s turn"] if turn else []
            lines += [f"{'    ' if turn else '  '}{line.text}" for line in in_turn]
    details = "".join(f", {words(name)} {value}" for name, value in answer.ending.values.items())
    outcome = f"Ending: {words(answer.ending.name)}{details}."
    if answer.ending.outcome:
        outcome += f" Outcome: {answer.ending.outcome}."
    if answer.ending == NEVER:
        outcome = f"Given up after {MOST_LOGGED_STEPS:,} steps without an ending."
    totals = listing([f"{words(name)} {total}" for name, total in answer.totals.items()])
    return [
        heading(answer.context),
        Paragraph(f"One play, with seed {answer.seed}."),
        Verbatim("\n".join(lines)),
        Paragraph(f"{outcome} In all: {totals}.", "lead"),
        *footer(answer.context),
    ]


def log_data(answer: Log) -> dict[str, object]:
    return {
        "seed": answer.seed,
        "ending": answer.ending.name,
        "outcome": answer.ending.outcome,
        "details": answer.ending.values,
        "totals": answer.totals,
        "log": [{"round": line.round, "turn": line.turn or None, "text": line.text} for line in answer.lines],
        **context_data(answer.context),
    }


def log_csv(answer: Log) -> str:
    return to_csv([Grid(["Round", "Turn", "Event"], [[str(part) for part in line] for line in answer.lines])])
