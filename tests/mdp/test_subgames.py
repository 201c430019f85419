"""Optimal play where the choices after a roll are games inside a throw, against plain enumeration."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings

import markov_skill as ms
from markov_skill import analysis
from markov_skill.language.source import Text
from markov_skill.mdp import strategy
from markov_skill.simulator.game import Game
from tests import naive
from tests.engine.random_throws import setups
from tests.engine.test_splitting import enumerated
from tests.heuristics import heuristics
from tests.mdp.test_against_enumeration import NARROW, SEEDED
from tests.mdp.thresholds import on_axes_from, with_too_many_ties

SCENES = Path(__file__).parents[1] / "scenes" / "files"
SECOND_TRY = """
format = 1
extends = "classic"
party = [0, 3]
set = { dc = 12, successes = 2, failures = 2 }
tallies = ["gold"]
counters = { coins = { start = 2, min = 0 }, charms = { start = 2, min = 0 } }
rule = [
    { when = "after roll", if = "missed and coins", ask = "Pay?", do = "coins -= 1, gold += 1, reroll" },
    { when = "after roll", if = "missed and charms", ask = "Charm?", do = "charms -= 1, reroll" },
    { when = "failure", if = "d(4) == 1", do = "worth = 0" },
]
"""


def assert_every_way_agrees(setup, truth):
    win = truth.endings["win"]
    with heuristics(split_runs=0):
        naive.assert_agrees(analysis.solve(setup, "optimal"), truth)
        with on_axes_from(1):
            naive.assert_agrees(analysis.solve(setup, "optimal"), truth)
            with with_too_many_ties():
                nearly = analysis.solve(setup, "optimal")
    assert nearly.chance("win").low <= win <= nearly.chance("win").high < win + NARROW
    assert {name: nearly.totals[name].exact for name in truth.totals} == truth.totals


@pytest.mark.parametrize("examples", [15, pytest.param(200, marks=pytest.mark.slow)])
def test_random_throws(examples):
    @settings(SEEDED, max_examples=examples)
    @given(setups())
    def check(setup):
        assert_every_way_agrees(setup, enumerated(setup, "optimal"))

    check()


@pytest.mark.slow
@settings(SEEDED, max_examples=10)
@given(setups())
def test_each_lane_has_its_own_games(setup):
    cells = [setup.with_settings({"dc_shift": shift}) for shift in (-30, 0, 2, 30)]
    truths = [enumerated(cell, "optimal") for cell in cells]
    with heuristics(split_runs=0), on_axes_from(5):
        found = analysis.sweep_all(cells, "optimal", ["win", "cost"])
    assert [(win.exact, cost.exact) for win, cost in found] == [(t.endings["win"], t.totals["cost"]) for t in truths]


def test_tied_decisions_on_a_cycle_go_to_the_cheaper_and_real_dice_follow_them():
    setup = ms.challenge(Text(SECOND_TRY)).setup
    with heuristics(split_runs=10**9):
        whole = analysis.solve(setup, "optimal")
    with heuristics(split_runs=0):
        split = analysis.solve(setup, "optimal")
        game = Game.of(setup.checked(), Random(1), strategy.policy(setup))
    assert (split.endings, split.totals) == (whole.endings, whole.totals)
    plays, totals = 2000, Counter()
    for _ in range(plays):
        totals["win"] += game.play().name == "win"
        totals["gold"] += game.totals["gold"]
    assert totals["win"] / plays == pytest.approx(whole.chance("win").value, abs=0.04)
    assert totals["gold"] / plays == pytest.approx(whole.totals["gold"].value, abs=0.06)


@pytest.mark.slow
def test_an_ordinary_table_is_a_fraction():
    win = ms.challenge(SCENES / "table.toml", play="optimal").solve().win
    assert float(win.exact) == pytest.approx(0.7286581563690062, abs=1e-14)
