"""The engine, the solver and every reduction against plain enumeration."""

from fractions import Fraction
from math import inf

import pytest
from hypothesis import HealthCheck, given, settings

from markov_skill import analysis
from markov_skill.limits import Effort, Limits
from markov_skill.playing import choices
from tests import naive
from tests.engine.random_rules import setups
from tests.heuristics import heuristics, reduced_from

SEEDED = settings(max_examples=120, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
INTERVALS = Effort(limits=Limits(digits=0))


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize("play", ["typical", "optimal"])
@SEEDED
@given(setup=setups())
def test_every_way_of_solving_agrees_with_enumeration(play, setup):
    truth, exact = naive.solve(setup, play), analysis.solve(setup, play)
    naive.assert_agrees(exact, truth)
    assert sum(chance.exact for chance in exact.endings.values()) == 1
    solutions = [(analysis.solve(setup, play, INTERVALS), 12)]
    for states in (3, 12):
        with reduced_from(states, least_dead_gain=0.99, cached_frontier=1):
            with heuristics(least_bundled_damage=inf):
                solutions.append((analysis.solve(setup, play), 12))
            if play == "optimal":  # which may take the pool tables, whose intervals are wider
                solutions.append((analysis.solve(setup, play), 9))
    for solution, places in solutions:
        naive.assert_agrees(solution, truth)
        assert solution.chance("win").high - solution.chance("win").low < Fraction(1, 10**places)


@pytest.mark.slow
@SEEDED
@given(setups())
def test_backwards_agrees_with_forwards_and_optimal_is_at_least_typical(setup):
    solution = analysis.solve(setup)
    for ending in ("win", "never"):
        assert analysis.sweep([setup], of=ending) == [solution.chance(ending)]
    for tally in ("checks", "cost"):
        assert analysis.sweep([setup], of=tally) == [solution.totals[tally]]
    best = analysis.solve(setup, "optimal").chance("win")
    assert best >= solution.chance("win")
    assert max(option.win for option in choices.options(setup, "optimal")[1]) == best
    options = choices.options(setup)[1]
    assert [option.win for option in options if option.typical] == [solution.chance("win")]
    with reduced_from(3, least_dead_gain=0.99):
        for reduced, option in zip(choices.options(setup)[1], options, strict=True):
            assert reduced.win.low <= option.win.exact <= reduced.win.high
