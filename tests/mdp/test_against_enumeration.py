"""Every way to optimal play against plain enumeration: every value equal, and every range holding the truth."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from markov_skill import analysis
from markov_skill.limits import Effort, Limits
from markov_skill.mdp.relaxed import NoCeilingError
from tests import naive
from tests.engine import random_rules
from tests.mdp import random_tables
from tests.mdp.thresholds import on_axes_from, too_large, with_too_many_ties

SEEDED = settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
NARROW = Fraction(1, 10**9)


def assert_every_way_agrees(setup):
    truth, plain = naive.solve(setup, "optimal", 2_000_000), analysis.solve(setup, "optimal")
    naive.assert_agrees(plain, truth)
    win = truth.endings["win"]
    for situations, block in ((1, 200), (10, 10**6)):
        with on_axes_from(situations, block):
            merged = analysis.solve(setup, "optimal")
            (rounded,) = analysis.sweep([setup], "optimal", effort=Effort(rounded=True))
            with with_too_many_ties():
                nearly = analysis.solve(setup, "optimal")
        naive.assert_agrees(merged, truth)
        assert merged.chance("win").exact == win
        assert merged.totals == plain.totals or truth.endings["never"]
        for found in (rounded, nearly.chance("win")):
            assert found.low <= win <= found.high < found.low + NARROW
        for name, total in truth.totals.items():
            assert nearly.totals[name].exact == total
    for work in (0, 1, 3, 1000):
        with too_large(), suppress(NoCeilingError):
            bounded = analysis.solve(setup, "optimal", Effort(limits=Limits(work=work)))
            for name, chance in truth.endings.items():
                assert bounded.chance(name).low <= chance <= bounded.chance(name).high


@pytest.mark.parametrize("kind", [random_rules, random_tables])
@pytest.mark.parametrize("examples", [5, pytest.param(200, marks=pytest.mark.slow)])
def test_random_challenges(kind, examples):
    settings(SEEDED, max_examples=examples)(given(kind.setups())(assert_every_way_agrees))()


@pytest.mark.parametrize(
    ("setups", "examples"), [(random_rules.setups(), 150), (random_tables.setups(cycles=False), 50)]
)
def test_the_merged_tables_of_many_more(setups, examples):
    @settings(SEEDED, max_examples=examples)
    @given(setups)
    def agrees(setup):
        with on_axes_from(1):
            merged = analysis.solve(setup, "optimal")
        naive.assert_agrees(merged, naive.solve(setup, "optimal", 2_000_000))

    agrees()
