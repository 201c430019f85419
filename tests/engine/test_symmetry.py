"""Counting characters who are alike, against telling them apart and against real dice."""

from fractions import Fraction
from math import factorial, inf
from random import Random

import pytest
from sympy import Poly, Rational
from sympy.abc import x

import markov_skill as ms
from markov_skill import analysis
from markov_skill.language.source import Text
from markov_skill.limits import Effort
from tests.heuristics import heuristics

EVEN_HANDED = (
    "for a random character: marks += 1",
    "for a random character: if d4 > marks then marks += 1 else scars += 1",
    "for a random character: if marks then scars += 1",
    "for everyone: if d4 == 1 and marks then marks -= 1",
    "for a random character: if check(11) then cost += marks else marks += 1",
    "if anyone(marks >= 2) then cost += 1",
    "if everyone(marks or scars) then alarm += 1",
)
PARTIAL = (
    "for everyone: if position == 1 and marks then cost += 1",
    "for everyone: if position == 3 and scars and alarm then marks += 1",
    "for a random character: if position < 3 or not alarm then marks += 1",
    "for everyone: if marks == 1 and not alarm then alarm += 1, scars += 1",
)


def random_file(seed):
    luck = Random(seed)
    effects = [EVEN_HANDED[0], *luck.sample(EVEN_HANDED[1:], 1), *luck.sample(PARTIAL, seed % 2)]
    rules = "".join(f'[[rule]]\nwhen = "round end"\ndo = "{effect}"\n' for effect in luck.sample(effects, len(effects)))
    return ms.challenge(
        Text(f"""
        format = 1
        extends = "rounds"
        party = {luck.choice([[0, 0, 0], [0, 0, 0], [2, 0, 2], [0, 0, 3, 3]])}
        tallies = ["cost"]
        [counters]
        marks = {{ per = "character", min = 0, max = 3 }}
        scars = {{ per = "character", max = 1 }}
        alarm = {{ max = 1 }}
        {rules}
        [[ending]]
        name = "loss"
        if = "anyone(marks >= 3)"
        [[ending]]
        name = "win"
        if = "everyone(marks) and {luck.choice(["true", "anyone(marks == 2)", "not alarm"])}"
        """)
    )


def counted():
    return heuristics(pilot_states=3, least_symmetry_gain=1, split_runs=inf)


def told_apart():
    return heuristics(least_symmetry_gain=inf)


@pytest.mark.slow
def test_random_files_get_the_same_answers_from_fewer_states():
    reduced = 0
    for seed in range(16):
        challenge = random_file(seed)
        with told_apart():
            truth = analysis.solve(challenge.setup)
        with counted():
            found = analysis.solve(challenge.setup)
        assert (found.endings, found.totals) == (truth.endings, truth.totals), seed
        reduced += found.states < truth.states
        plays, win = 300, float(found.chance("win").low)
        wins = challenge.simulate(plays, seed=seed).counts.get("win", 0)
        assert abs(wins - plays * win) <= 4.5 * (plays * win * (1 - win)) ** 0.5 + 1
    assert reduced >= 5


@pytest.mark.parametrize("seed", [0, 4, 5])
def test_each_lane_gets_its_own_answer(seed):
    cells = [random_file(seed).setup.with_settings({"dc_shift": shift}) for shift in (-3, 0, 30)]
    with told_apart():
        truth = analysis.sweep_all(cells, "typical", ["win", "cost"], Effort())
    with counted():
        assert analysis.sweep_all(cells, "typical", ["win", "cost"], Effort()) == truth


@pytest.mark.slow
def test_twenty_counters_that_are_alike():
    """The chance that n rolls leave every count under 5 is n! / 20^n times the nth coefficient of a power."""
    tower = ms.challenge(
        Text("""
        format = 1
        extends = "rounds"
        party = [0]
        set = { party_size = 20 }
        counters = { marks = { per = "character" } }
        rule = [{ when = "round end", do = "for a random character: marks += 1" }]
        ending = [{ name = "fallen", if = "anyone(marks >= 5)" }]
        """)
    )
    power = (Poly([Rational(1, factorial(marks)) for marks in range(4, -1, -1)], x) ** 20).all_coeffs()[::-1]
    rounds = sum(term * factorial(rolls) / 20**rolls for rolls, term in enumerate(power))
    assert tower.solve().expected["rounds"] == Fraction(rounds.p, rounds.q)
