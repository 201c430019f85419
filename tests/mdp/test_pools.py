"""Optimal play with a table for each situation, against plain enumeration, the merged tables and the simulator."""

from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings

import markov_skill as ms
from markov_skill import analysis
from markov_skill.limits import Effort
from markov_skill.playing import choices
from markov_skill.rules import LOSS, WIN, Party, Pool, Setup, System, d
from tests import naive
from tests.mdp import random_pools
from tests.mdp.thresholds import by_pools

NARROW = Fraction(1, 10**9)


def holds(interval, truth):
    return interval.low <= truth <= interval.high < interval.low + NARROW * max(1, truth)


@pytest.mark.slow
def test_random_monsters():
    by_tables = []

    @settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(random_pools.setups())
    def agrees(setup):
        truth = naive.solve(setup, "optimal", 2_000_000)
        for batch in (1, 10**6):
            with by_pools(batch):
                found, (cell,) = analysis.solve(setup, "optimal"), analysis.sweep([setup], "optimal")
            assert holds(found.chance("win"), truth.endings["win"])
            assert holds(cell, truth.endings["win"])
            assert holds(sum(found.endings.values()), 1)
            assert all(holds(found.totals[name], total) for name, total in truth.totals.items())
        by_tables.append(found.totals["checks"].exact is None)

    agrees()
    assert sum(by_tables) > 40


BRIBE = """format = 1
extends = "pools"
party = [9, 4]
set = { obstacle = 14, resolve = 9 }
tallies = ["gold"]
action = [{ name = "Bribe", do = "gold += 100" }, { name = "Skill Check" }]
"""


def test_a_cost_that_buys_nothing_is_not_paid():
    with by_pools():
        odds = ms.challenge(BRIBE, play="optimal").solve()
    assert odds.win.exact is None
    assert holds(odds.expected["gold"], 0)


def test_a_sure_loss_is_exact():
    with by_pools():
        odds = ms.challenge("mountain", [-20], play="optimal", obstacle=12, resolve=5).solve()
    assert (odds.win.exact, odds.endings["loss"].exact, odds.expected["rounds"].exact) == (0, 1, None)


def small_mountain(**settings):
    return ms.challenge("mountain", [9, 4], play="optimal", obstacle=12, resolve=5, actions=1, **settings)


@pytest.mark.slow
def test_the_simulator_follows_the_play_whose_totals_are_given():
    with by_pools():
        answer = small_mountain(dc_shift=3).simulate(plays=6_000, seed=1)
    assert answer.exact.chance("win").exact is None
    for name, estimate in (answer.endings | answer.expected).items():
        low, high = estimate.interval
        assert abs(estimate.value - float(answer.exact.figure(name))) <= high - low, name


def test_each_lane_and_each_size_has_its_own_best_play():
    setups = [
        ms.challenge("pools", [9, 4], rules="rerolls", obstacle=size, resolve=7, dc_shift=shift).setup
        for size in (9, 14)
        for shift in (0, 5)
    ]
    exact = [analysis.solve(setup, "optimal") for setup in setups]
    with by_pools():
        wins, rounds = (analysis.sweep(setups, "optimal", name) for name in ("win", "rounds"))
    for truth, win, length in zip(exact, wins, rounds, strict=True):
        assert win.exact is None
        assert holds(win, truth.chance("win").exact)
        assert holds(length, truth.totals["rounds"].exact)


@pytest.mark.slow
def test_every_option_has_its_worth():
    setup = ms.challenge("mountain", [9], obstacle=6, resolve=3, actions=1).setup
    _, exact, _ = choices.options(setup, "optimal", Effort(exact=True))
    with by_pools():
        _, found, _ = choices.options(setup, "optimal")
    assert len(found) > 2
    for option, truth in zip(found, exact, strict=True):
        assert option.win.exact is None
        assert holds(option.win, truth.win.exact)


def test_a_play_that_can_stall_is_left_to_the_merged_tables():
    class Siege(System):
        def variables(self):
            return {"wall": Pool(6, WIN), "food": Pool(3, LOSS)}

        def turn(self, scene, who):
            if scene.may("Storm the wall?", typical=True):
                scene.add(*(("wall", -2) if scene.roll(d(2)) == 1 else ("food", -1)))
            return self.next_turn(scene, who)

    with by_pools():
        assert analysis.solve(Setup(Siege, party=Party.of([0])), "optimal").chance("win").exact == Fraction(1, 2)


@pytest.mark.slow
def test_a_pool_that_counts_days_is_left_to_the_merged_tables():
    assert analysis.solve(ms.challenge("fallcrest").setup, "optimal").chance("win").exact == 1


@pytest.mark.slow
def test_the_whole_mountain():
    odds = ms.challenge("mountain", play="optimal", dc_shift=4).solve()
    assert float(odds.win) == pytest.approx(0.935057622, abs=1e-9)
    assert odds.win.high - odds.win.low < 10 * NARROW
