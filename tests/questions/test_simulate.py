import json

import pytest
from click.testing import CliRunner
from scipy.stats import binomtest

import markov_skill as ms
from markov_skill.cli import main
from markov_skill.errors import InputError, LimitError
from tests.questions.games import Persistence, Trap, game


def test_the_same_seed_gives_the_same_answer_and_another_does_not():
    classic = ms.challenge("classic")
    assert classic.simulate(2000, 1).to_json() == classic.simulate(2000, 1).to_json()
    assert classic.simulate(2000, 1).expected != classic.simulate(2000, 2).expected


def test_a_seed_that_was_drawn_repeats_the_answer():
    first = ms.challenge("classic").simulate(500)
    assert ms.challenge("classic").simulate(500, first.seed).expected == first.expected


def test_a_chance_has_wilsons_interval():
    answer = ms.challenge("classic").simulate(1000, 3)
    wilson = binomtest(answer.counts["win"], 1000).proportion_ci(method="wilson")
    assert answer.win.interval == pytest.approx((wilson.low, wilson.high))


@pytest.mark.slow
def test_intervals_hold_the_truth_about_19_times_in_20():
    answers = [game(Persistence).simulate(400, seed) for seed in range(200)]
    held = sum(answer.expected["checks"].holds(answer.exact.totals["checks"]) for answer in answers)
    assert 180 <= held <= 198


@pytest.mark.slow
def test_optimal_play_is_simulated_as_optimal():
    answer = ms.challenge("stalker0", complexity=1).simulate(6000, 1, play="optimal")
    assert answer.win.value == pytest.approx(answer.exact.chance("win").value, abs=0.01)
    assert not answer.win.holds(ms.challenge("stalker0", complexity=1).solve().win)


@pytest.mark.slow
def test_plays_that_never_end_are_given_up_and_counted():
    answer = game(Trap).simulate(3000, 1)
    assert answer.counts["win"] + answer.counts["never"] == 3000
    assert answer.endings["never"].value == pytest.approx(0.5, abs=0.03)
    assert answer.expected["rounds"] is None
    assert "given up" in answer.to_text()


def test_a_challenge_too_large_to_solve_is_still_simulated():
    answer = ms.challenge("stalker0", limits={"states": 5}).simulate(2000, 1)
    assert answer.exact is None
    assert "limit" in answer.to_text()
    assert answer.win.value == pytest.approx(0.809, abs=0.03)


def test_a_certain_loss_has_an_honest_interval():
    data = ms.challenge("classic", party=[4], dc=30).simulate(100, 1).to_dict()
    assert (data["win"]["estimate"], data["win"]["low"], data["win"]["exact"]["exact"]) == (0, 0, "0")
    assert data["win"]["high"] == pytest.approx(0.037, abs=0.001)
    assert (data["expected"]["checks"]["estimate"], data["expected"]["checks"]["low"]) == (3, None)


def test_the_log_tells_the_first_play_of_that_seed():
    for seed in range(10):
        told, rolled = ms.challenge("stalker0").log(seed), ms.challenge("stalker0").simulate(1, seed)
        assert rolled.counts[told.ending.name] == 1
        assert sum(" against DC " in line.text for line in told.lines) == rolled.expected["checks"].value


def test_the_log_of_an_endless_play_says_so():
    assert "Given up after" in game(Persistence, -10).log(1).to_text()


@pytest.mark.parametrize(
    ("plays", "error"), [(0, InputError), ("many", InputError), (2.5, InputError), (10**9, LimitError)]
)
def test_bad_numbers_of_plays(plays, error):
    with pytest.raises(error, match="plays"):
        ms.challenge("classic").simulate(plays)


def test_the_command():
    result = CliRunner().invoke(main, "simulate classic --plays 1,000 --seed 7 --format json")
    data = json.loads(result.output)
    assert (data["plays"], data["seed"], data["win"]["exact"]["exact"]) == (1000, 7, "2977/40000")


def test_the_log_tells_a_change_after_the_roll(tmp_path):
    late = tmp_path / "late.toml"
    late.write_text('format = 1\n[[rule]]\nwhen = "after roll"\ndo = "bonus += 30"\n')
    game = ms.challenge("classic", party=[0], dc=25, successes=1, rules=[late])
    rolled, changed, *_ = (line.text for line in game.log(1).lines)
    assert rolled.endswith("a miss.")
    assert changed.startswith("At DC 25, that makes it") and changed.endswith("a pass.")


def test_a_log_of_several_plays_is_refused():
    assert "--log tells one play" in CliRunner().invoke(main, "simulate classic --log --plays 5").output
    assert CliRunner().invoke(main, "simulate classic --log --plays 1").exit_code == 0


@pytest.mark.parametrize(("limit", "has_exact_values"), [(50, False), (10_000, True)])
def test_the_exact_values_get_a_tenth_of_a_large_limit(monkeypatch, limit, has_exact_values):
    monkeypatch.setattr("markov_skill.questions.simulate.STATES_WORTH_A_WAIT", 5)
    classic = ms.challenge("classic", party="9", limits={"states": limit})
    assert classic.solve().states > 5
    assert (classic.simulate(10, 1).exact is not None) == has_exact_values
