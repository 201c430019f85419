"""Setups that share one chain, each in a lane, against each one by itself."""

from fractions import Fraction
from functools import cached_property
from unittest.mock import patch

import pytest
from hypothesis import given, settings

from markov_skill import analysis
from markov_skill.analysis.solving import figures_by_start
from markov_skill.engine import model
from markov_skill.engine.trace import Trace
from markov_skill.errors import LimitError, RuleError
from markov_skill.evaluation import precision
from markov_skill.limits import Effort
from markov_skill.rules import LOSS, WIN, Count, Party, Scene, Setup, System, Track, Whole, exploding
from markov_skill.solver import exact
from markov_skill.systems import system_named
from tests.engine.random_rules import setups
from tests.engine.test_random_rules import INTERVALS, SEEDED
from tests.heuristics import heuristics, reduced_from
from tests.mdp.thresholds import on_axes_from

NAMES = "win", "loss", "checks", "cost"
ALONE = Party.of([0])


def together(cells, play, effort, names):
    """`cells` lists the setups of each lane. Unlike a sweep, this never falls back on solving them one by one."""
    built = model.Model([model.start_of(setup) for lane in cells for setup in lane], play == "optimal", effort)
    return built.retrying(lambda: figures_by_start(built, built.codes(), names))


def assert_holds(found, truths, names):
    assert truths
    for figures, truth in zip(found, truths, strict=True):
        for figure, name in zip(figures, names, strict=True):
            true = truth.totals.get(name, truth.chance(name))
            assert figure is true is None or figure.low <= true.exact <= figure.high
            assert figure is None or figure.high - figure.low < Fraction(1, 10**9) * max(1, figure.high)


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize("play", ["typical", "optimal"])
@settings(SEEDED, max_examples=50)
@given(setup=setups())
def test_every_lane_gets_its_own_answer(play, setup):
    sizes = [0] if "heal" in setup.system.name else [0, 2]  # healing reads the harm, and so depends on its limit
    cells = [[setup.with_settings({"dc_shift": shift, "size": size}) for size in sizes] for shift in (-2, 0, 1, 3)]
    listed = [each for lane in cells for each in lane]
    truths = [analysis.solve(each, play) for each in listed]
    for names in (NAMES, ("never",)):
        expected = [tuple(truth.totals.get(name, truth.chance(name)) for name in names) for truth in truths]
        assert together(cells, play, Effort(), names) == expected
        assert_holds(analysis.sweep_all(listed, play, names, INTERVALS), truths, names)
    with reduced_from(6, least_dead_gain=0.99):
        assert_holds(together(cells, play, Effort(), NAMES), truths, NAMES)
        for names in (["win"], ["loss"]):
            assert_holds(together(cells, play, Effort(rounded=True), names), truths, names)
    with heuristics(most_rounded_edges=0):
        assert_holds(together(cells, play, Effort(rounded=True), ["win"]), truths, ["win"])


def game(system, **settings):
    return Setup(system, party=ALONE).with_settings(settings)


def assert_swept(cells, play="typical"):
    assert analysis.sweep(cells, play) == [analysis.solve(cell, play).chance("win") for cell in cells]


class Climb(System):
    """Three checks. A success goes as far as the shift, so lanes take one another to heights that none reaches."""

    def variables(self):
        return {"height": Count(low=0), "tries": Track(3, LOSS)}

    def turn(self, scene, who):
        scene.add("tries", 1)
        if scene.check(who, 11):
            scene.height += scene.dc_shift
            return self.arrive(scene) or self.next_turn(scene, who)
        return self.next_turn(scene, who)

    def arrive(self, scene):
        assert scene.height % scene.dc_shift == 0
        return WIN if scene.height == 2 * scene.dc_shift else None


class EndlessClimb(Climb):
    def variables(self):
        return {"height": Count(low=0), "tries": Count(low=0, high=1, per_round=True)}

    def arrive(self, scene):
        return WIN if scene.height == 2 * scene.dc_shift else None


@pytest.mark.parametrize("system", [Climb, EndlessClimb])
def test_what_goes_wrong_only_where_lanes_mix_is_not_the_users_fault(system):
    assert_swept([game(system, dc_shift=shift) for shift in (2, 3)])


def test_what_goes_wrong_in_one_lane_is_reported():
    class Cornered(System):
        def turn(self, scene, who):
            scene.choose(["fight", "flee"], ask="What now?", allowed=lambda option: scene.dc_shift < 2)
            return WIN if scene.may("Win?", typical=True) else LOSS

    for play in ("typical", "optimal"):
        with pytest.raises(RuleError, match="option"):
            analysis.sweep([game(Cornered, dc_shift=shift) for shift in range(4)], play)


def test_rules_may_read_the_shift_as_a_parameter_and_keep_it():
    class Cached(Climb):
        @cached_property
        def goal(self):
            return 1 + self.dc_shift % 2

        def arrive(self, scene):
            return WIN if scene.height == self.goal * scene.dc_shift else None

    assert_swept([game(Cached, dc_shift=shift) for shift in range(1, 5)])


@pytest.mark.parametrize(
    "wins",
    [
        lambda check: int(check.natural) % 2 and check.margin >= 2,
        lambda check: check.dc - check.natural < 3,
        lambda check: -check.natural + check.dc > 4,
        lambda check: check.total >= check.dc + 5 or check.margin // 4 == -1,
        lambda check: check.dc > 12 and abs(check.margin) * 2 < 7,
        lambda check: check.natural == 20 or (check.natural > 1 and check.margin % 3 == 0),
    ],
)
def test_any_arithmetic_on_a_shifted_check(wins):
    class Once(System):
        def turn(self, scene, who):
            return WIN if wins(scene.check(who, 11)) else LOSS

    cells = [game(Once, dc_shift=shift) for shift in (-30, -9, -1, 0, 1, 2, 7, 12)]
    found = together([[cell] for cell in cells], "typical", Effort(), ["win"])
    assert found == [(analysis.solve(cell).chance("win"),) for cell in cells]


def test_a_margin_that_is_asked_about_after_a_choice_is_known_at_that_choice():
    class Bet(System):
        def turn(self, scene, who):
            check = scene.check(who, 11)
            return WIN if scene.may("Bet that it passed well?", typical=True) == (check.margin >= 3) else LOSS

    assert analysis.sweep([game(Bet, dc_shift=shift) for shift in (-20, 0, 4, 20)], "optimal") == [1] * 4


def test_a_shift_that_an_exploding_die_cannot_follow_is_refused():
    class Aces(System):
        def turn(self, scene, who):
            return WIN if scene.check(who, aces.pmf.totals[-1] - 1, dice=aces) else LOSS

    aces = exploding(6)
    assert_swept([game(Aces, dc_shift=shift) for shift in (-9, 0, 1)])
    with pytest.raises(LimitError, match="no highest total"):
        analysis.sweep([game(Aces, dc_shift=shift) for shift in (0, 2)])


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_shifts_share_the_runs_of_the_rules(play):
    def runs(shifts):
        with patch.object(Trace, "run", autospec=True, side_effect=Scene.run) as run:
            analysis.sweep([setup.with_settings({"dc_shift": shift}) for shift in shifts], play)
        return run.call_count

    setup = game(system_named("stalker0"), party_size=3, party_bonus=8)
    assert runs(range(-6, 6)) < 3 * runs([0])


@pytest.mark.parametrize(("name", "dial", "first"), [("leaky-boat", "dc_shift", 0)])
def test_lanes_share_one_solve(name, dial, first):
    cells = [Setup(system_named(name)).with_settings({dial: first + more}) for more in range(4)]
    with patch.object(precision, "Exact", side_effect=exact.Exact) as solver:
        found = analysis.sweep(cells)
    assert solver.call_count == 1
    assert found == [analysis.solve(cell).chance("win") for cell in cells]


@pytest.mark.parametrize("limit", ["most_lane_edges", "most_lane_bytes"])
def test_lanes_that_need_too_much_memory_are_solved_in_parts(limit):
    cells = [game(system_named("complication"), gambles=True, dc_shift=shift) for shift in range(-9, -4)]
    with heuristics(**{limit: 1}):
        assert_swept(cells, "typical")


def test_the_first_pass_of_optimal_play_is_read_in_the_cell_of_each_start():
    class Duel(System):
        size = Whole(1, 1, 99, "")

        def variables(self):
            return {"successes": Track(self.size, WIN), "failures": Track(9, LOSS)}

        def turn(self, scene, who):
            stake = scene.choose((1, 2), ask="How much?")
            scene.count(scene.check(who, 9 + stake), stake, stake)
            return self.next_turn(scene, who)

    cells = [game(Duel, size=size) for size in (9, 14)]
    with on_axes_from(20):
        found = analysis.sweep(cells, "optimal", effort=Effort(rounded=True))
    for win, cell in zip(found, cells, strict=True):
        assert win.low < analysis.solve(cell, "optimal").chance("win") < win.high
