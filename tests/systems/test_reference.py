"""Answers from small models written apart from this package. A text is a fraction, and a number is good to 1e-9."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from markov_skill.rules import LOSS
from markov_skill.systems.parties import LEVEL_4
from tests.systems.support import solve

CASES = json.loads(Path(__file__).with_name("reference.json").read_text("utf-8"))


def figure(solution, name):
    if name.startswith("squares_"):
        return solution.endings[LOSS.noting(squares=int(name.removeprefix("squares_")))]
    return solution.totals[name] if name in solution.totals else solution.chance(name)


@pytest.mark.slow_for("duke", "mountain", "fallcrest-two-days")
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_reference_answer(case):
    party = LEVEL_4 if case["party"] == "level 4" else case["party"] and list(map(int, case["party"].split(",")))
    solution = solve(case["challenge"], party, case["play"], **case["set"])
    for name, expected in case["figures"].items():
        found = figure(solution, name)
        if isinstance(expected, str):
            assert found.exact == Fraction(expected), name
        else:
            assert found.value == pytest.approx(expected, abs=1e-9), name
    if "never" in case["figures"]:
        assert solution.totals["rounds"] is None
