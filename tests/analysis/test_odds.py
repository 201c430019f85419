"""Setups in, numbers out: closed forms, laws, edges, and work that is shared or reduced."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import comb
from random import Random
from unittest.mock import patch

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from markov_skill import analysis
from markov_skill.errors import LimitError
from markov_skill.limits import Effort, Limits
from markov_skill.mdp import strategy
from markov_skill.playing import choices
from markov_skill.rules import LOSS, WIN, Flag, HouseRule, Party, Setup, Situation, System, Track, Whole, then
from markov_skill.simulator.game import Game
from markov_skill.solver.field import TooLong
from markov_skill.symbolic import solving
from markov_skill.systems import system_named
from tests import naive
from tests.heuristics import heuristics, reduced_from

SEEDED = settings(max_examples=25, deadline=None, derandomize=True)


def game(name, party=None, **settings):
    return Setup(system_named(name), party=party and Party.of(party)).with_settings(settings)


def negative_binomial(successes, failures, p):
    return sum(comb(successes - 1 + k, k) * p**successes * (1 - p) ** k for k in range(failures))


@SEEDED
@given(st.integers(1, 40), st.integers(1, 20), st.integers(-2, 24))
def test_one_modifier_is_the_negative_binomial(successes, failures, dc):
    solution = analysis.solve(game("classic", [0, 0, 0], successes=successes, failures=failures, dc=dc))
    assert solution.chance("win") == negative_binomial(successes, failures, Fraction(min(20, max(0, 21 - dc)), 20))


@pytest.mark.slow
@SEEDED
@given(st.lists(st.integers(-5, 25), min_size=1, max_size=3), st.integers(-3, 3))
def test_laws(party, shift):
    setup = game("stalker0", party, complexity=1, dc_shift=shift)
    typical, optimal = analysis.solve(setup), analysis.solve(setup, "optimal")
    for solution in (typical, optimal):
        assert sum(chance.exact for chance in solution.endings.values()) == 1
        assert 1 <= solution.totals["rounds"] <= solution.totals["checks"]
    assert typical.chance("win") <= optimal.chance("win")


def test_a_check_that_cannot_pass():
    solution = analysis.solve(game("classic", [4], dc=30))
    assert (solution.chance("win"), solution.totals["checks"]) == (0, 3)


def test_a_chance_too_small_for_a_float():
    setup = game("classic", [0], dc=20, successes=400, failures=1)
    assert analysis.solve(setup).chance("win") == Fraction(1, 20**400)
    bounded = analysis.solve(setup, effort=Effort(limits=Limits(digits=10))).chance("win")
    assert bounded.low <= Fraction(1, 20**400) <= bounded.high < Fraction(1, 10**200)


def test_exact_insists():
    effort = Effort(limits=Limits(digits=5))
    assert analysis.solve(game("pools"), effort=effort).chance("win").exact is None
    assert analysis.solve(game("pools"), effort=replace(effort, exact=True)) == analysis.solve(game("pools"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setup", "play"),
    [
        (game("stalker0", [9, 4], successes=2, failures=2), "typical"),
        (game("stalker0", [9, 4], successes=2, failures=1, heroic_surge=False), "optimal"),
        (game("classic", list(range(12)), dc=14), "typical"),
        (game("pools", [9, 2], obstacle=12, resolve=8), "typical"),
        (game("complication", [9, 2], size="minor", gambles=True), "optimal"),
    ],
)
def test_shipped_rules_against_enumeration(setup, play):
    naive.assert_agrees(analysis.solve(setup, play), naive.solve(setup, play, most_runs=10**6))


@pytest.mark.parametrize(
    ("setup", "play"),
    [
        (game("mountain", [9, 3], obstacle=9, resolve=9), "typical"),
        (game("duke", [9, 3]), "typical"),
        (game("leaky-boat"), "typical"),
    ],
)
def test_reductions_against_the_unreduced_chain(setup, play):
    with heuristics(pilot_states=10**9):
        whole = analysis.solve(setup, play, Effort(exact=True))
    with reduced_from(500):
        reduced = analysis.solve(setup, play)
    assert reduced.states != whole.states
    pairs = [(reduced.endings[ending], chance) for ending, chance in whole.endings.items()]
    for found, truth in pairs + [(reduced.totals[name], total) for name, total in whole.totals.items()]:
        assert found.low <= truth.exact <= found.high < found.low + Fraction(1, 10**12)


@pytest.mark.parametrize(
    ("name", "play", "axes"),
    [
        ("classic", "typical", {"dc": [5, 15, 40], "successes": [1, 4, 9], "failures": [1, 3]}),
        ("classic", "typical", {"edition": ["dmg", "compendium"], "complexity": [1, 3, 5], "party_size": [1, 4]}),
        ("stalker0", "typical", {"complexity": [1, 2, 4], "level": [1, 11], "heroic_surge": [True, False]}),
        ("stalker0", "optimal", {"complexity": [1, 2], "party_size": [2, 3]}),
        ("pools", "typical", {"obstacle": [5, 12], "resolve": [4, 9], "dc": [17, 40], "resist_dc": [0, 17]}),
        ("involved", "typical", {"complexity": [0, 1, 9], "max_complications": [1, 3, "none"]}),
        ("fallcrest", "typical", {"days": [1, 2, 5]}),
    ],
)
def test_a_sweep_is_each_setup_solved_alone(name, play, axes):
    setups = [game(name, **dict(zip(axes, values, strict=True))) for values in product(*axes.values())]
    alone = [analysis.solve(setup, play) for setup in setups]
    expected = [(each.chance("win"), each.chance("never"), each.totals["rounds"]) for each in alone]
    assert analysis.sweep_all(setups, play, ["win", "never", "rounds"]) == expected


def test_a_sweep_notices_a_rule_that_reads_a_track_late():
    class Fatigue(HouseRule):
        def before_check(self, scene, check):
            if scene.left("successes") == 1 and scene.successes > 50:
                check.dc += 5

    setups = [replace(game("classic", successes=count, failures=40), rules=(Fatigue,)) for count in (70, 60, 30)]
    assert analysis.sweep(setups) == [analysis.solve(setup).chance("win") for setup in setups]


def test_a_sweep_regroups_setups_by_what_an_earlier_batch_was_the_first_to_consult():
    class Late(System):
        length = Whole(1, 1, 9, "")
        luck = Whole(1, 1, 9, "")

        def variables(self):
            return {"days": Track(self.length, WIN)}

        def turn(self, scene, who):
            sides = 10 + self.party_bonus
            if scene.left("days") == 1 and not scene.chance(Fraction(self.luck, sides)):
                return LOSS
            scene.add("days", 1)
            return self.next_turn(scene, who)

    setup = Setup(Late, party=Party.of([0]))
    cells = [{"length": 8}, {"length": 9, "party_bonus": 1}, {"length": 9, "party_bonus": 1, "luck": 2}]
    found = analysis.sweep([setup.with_settings(cell) for cell in cells])
    assert found == [Fraction(1, 10), Fraction(1, 11), Fraction(2, 11)]


def test_from_the_middle_of_a_challenge():
    situation = Situation({("successes", None): 5, ("failures", None): 1}, turn=3)
    assert analysis.solve(game("classic"), situation=situation).chance("win") == 1 - Fraction(17, 20) * Fraction(8, 20)


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_options_are_worth_what_play_makes_of_them(play):
    setup = game("stalker0", [9, 4, 7], complexity=1)
    (now, options, _), alone = choices.options(setup, play), analysis.solve(setup, play)
    assert (now.endings, now.totals) == (alone.endings, alone.totals)
    win = alone.chance("win")
    assert len({option.choices for option in options}) == 4
    (typical,) = (option for option in options if option.typical)
    assert win == (typical.win if play == "typical" else max(option.win for option in options))


@pytest.mark.slow
def test_real_dice_under_the_optimal_policy():
    setup, plays = game("stalker0", [6, 2, 4], complexity=1), 6000
    table, best = (
        Game.of(setup.checked(), Random(1), strategy.policy(setup)),
        analysis.solve(setup, "optimal").chance("win"),
    )
    margin = 4 * (0.25 / plays) ** 0.5
    assert abs(sum(table.play() == WIN for _ in range(plays)) / plays - best.value) < margin
    assert best.value - analysis.solve(setup).chance("win").value > 2 * margin


def test_play_that_is_only_nearly_best_gives_an_interval_around_the_best():
    setup = game("complication", [9, 2], gambles=True)
    best = analysis.solve(setup, "optimal").chance("win").exact
    near = analysis.solve(setup, "optimal", Effort(limits=Limits(digits=5))).chance("win")
    assert near.low < best < near.high < near.low + Fraction(1, 10**12)


def test_the_interval_reaches_the_best_even_if_floating_point_picks_the_second_best():
    class Close(System):
        def turn(self, scene, who):
            edge = Fraction(scene.may("Try harder?", typical=False), 10**25)
            return then(self.settle, edge)

        def settle(self, scene, edge):
            return WIN if scene.chance(Fraction(1, 3) + edge) else LOSS

    with patch("markov_skill.mdp.factored.policy.best_play", side_effect=TooLong):
        win = analysis.solve(Setup(Close, party=Party.of([0])), "optimal").chance("win")
        (swept,) = analysis.sweep([Setup(Close, party=Party.of([0]))], "optimal")
    assert swept.low <= Fraction(1, 3) + Fraction(1, 10**25) <= swept.high
    assert win.low == Fraction(1, 3)
    assert win.high >= Fraction(1, 3) + Fraction(1, 10**25)


def test_formulas():
    p, q = sympy.symbols("turn resist")
    setup = game("classic", [9], successes=4, failures=2)
    assert sympy.expand(solving.formula(setup, "win", lambda check: check.kind).expression) == 5 * p**4 - 4 * p**5
    setup = game("complication", [9], size="minor")
    for name in ("win", "rounds"):
        value, solution = solving.formula(setup, name, lambda check: check.kind).expression, analysis.solve(setup)
        at_the_table = value.subs({p: sympy.Rational(14, 20), q: sympy.Rational(14, 20)})
        assert Fraction(at_the_table.p, at_the_table.q) == solution.totals.get(name, solution.chance(name))


def test_a_size_that_is_evident_is_refused():
    with pytest.raises(LimitError, match="limit"):
        analysis.solve(game("classic", successes=5000, failures=5000), effort=Effort(limits=Limits(states=100_000)))


def test_advice_where_nothing_is_ever_rolled():
    class Circling(System):
        def variables(self):
            return {"tide": Flag()}

        def turn(self, scene, who):
            if scene.tide == who:
                scene.tide = not scene.tide
                return self.next_turn(scene, who)
            return WIN

    assert [option.win for option in choices.options(Setup(Circling, party=Party.of([0, 0])))[1]] == [0]
