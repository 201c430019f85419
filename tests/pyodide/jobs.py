"""Work that is done both under Pyodide and here. Each job gives JSON, and imports nothing for testing."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np

import markov_skill as ms
from markov_skill import language
from markov_skill.chain import Chain, Labels
from markov_skill.limits import Effort
from markov_skill.output.numbers import fraction_text
from markov_skill.rules import LOSS
from markov_skill.solver.exact import Exact
from markov_skill.solver.floats import Floats
from markov_skill.solver.flow import Flow
from markov_skill.solver.intervals import Intervals
from markov_skill.solver.rewards import outcome
from markov_skill.systems.parties import LEVEL_4
from markov_skill.web.questions import reply
from tests.systems.support import solve

CASES = json.loads((Path(__file__).parent.parent / "systems" / "reference.json").read_text("utf-8"))


def sides(number):
    return [fraction_text(number.low), fraction_text(number.high)]


def reference():
    """By case and figure, the two ends of the answer."""
    found = {}
    for key, case in CASES.items():
        party = LEVEL_4 if case["party"] == "level 4" else case["party"] and list(map(int, case["party"].split(",")))
        solution = solve(case["challenge"], party, case["play"], **case["set"])
        found[key] = {name: sides(figure(solution, name)) for name in case["figures"]}
    return found


def figure(solution, name):
    if name.startswith("squares_"):
        return solution.endings[LOSS.noting(squares=int(name.removeprefix("squares_")))]
    return solution.totals[name] if name in solution.totals else solution.chance(name)


def asked(requests):
    return [reply(question, json.dumps(body).encode(), Effort()) for question, body in requests]


def first_answers():
    return asked(("solve", {"challenge": name}) for name in language.shipped().challenges)


def many_cycles(pairs):
    """The win chance and length, by both solvers, of a start that leads to so many cycles of two states.

    Each state goes to its twin with chance 1/2, and otherwise ends: the first of a pair in a win. So 2/3 and 3 steps.
    """
    first = 1 + 2 * np.arange(pairs)
    source = np.concatenate([0 * first, np.arange(1, 2 * pairs + 1).repeat(2)])
    target = np.concatenate([first, np.stack([first + 1, 0 * first + ~0, first, 0 * first + ~1], axis=1).ravel()])
    labels = Labels(np.ones((1, 1), int), np.zeros(1, int), np.zeros(1, bool))
    weights, codes = [Fraction(1, pairs), Fraction(1, 2)], np.arange(2 * pairs + 1)
    flow = Flow.of(Chain(source, target, 0 * source, np.sign(source), weights, labels, codes, np.array([0])))
    found = [outcome(solver, 0) for solver in (Exact(flow, Effort()), Intervals(flow, Floats(), Effort()))]
    return [[sides(each.endings[0]), sides(each.totals[0])] for each in found]


def long_race(successes, failures):
    return sides(ms.challenge("classic", party=[12], successes=successes, failures=failures, dc=15).solve().win)
