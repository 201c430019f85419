import json
from fractions import Fraction
from math import comb

import pytest
from click.testing import CliRunner

import markov_skill as ms
from markov_skill.cli import main
from markov_skill.errors import InputError
from markov_skill.number import Number
from tests.questions.games import Dawdle, Persistence, Trap, game

P = Fraction(7, 10)
LONE = ms.challenge("classic", party=[9], dc=16, successes=4, failures=3)
WON = {4 + misses: comb(3 + misses, misses) * P**4 * (1 - P) ** misses for misses in range(3)}
LOST = {3 + passes: comb(2 + passes, passes) * P**passes * (1 - P) ** 3 for passes in range(4)}


def total(answer):
    return sum(answer.chances.values(), answer.beyond + answer.absent)


def test_checks_follow_the_negative_binomial():
    answer = LONE.distribution("checks")
    assert answer.chances == {checks: WON.get(checks, 0) + LOST.get(checks, 0) for checks in range(3, 7)}
    assert answer.beyond == 0


def test_failures_at_a_win():
    answer = LONE.distribution("Failures", given="WIN")
    assert answer.chances == {checks - 4: chance / sum(WON.values()) for checks, chance in WON.items()}
    assert answer.mean == sum((checks - 4) * chance for checks, chance in WON.items()) / sum(WON.values())


def test_an_endless_tail_is_reported():
    answer = game(Persistence).distribution("rounds")
    assert answer.chances == {rounds: Fraction(1, 2**rounds) for rounds in range(1, answer.up_to + 1)}
    assert answer.beyond == Fraction(1, 2**answer.up_to) < Fraction(1, 10_000)
    assert (answer.median, answer.percentile(90), answer.mean) == (1, 4, 2)


def test_a_percentile_in_the_tail_is_not_made_up():
    answer = game(Persistence).distribution("rounds", up_to=2)
    assert (answer.beyond, answer.percentile(90)) == (Fraction(1, 4), None)
    assert "90th percentile over 2" in answer.to_text()


def test_play_that_never_ends_lies_beyond():
    answer = game(Trap).distribution("rounds")
    assert (answer.chances, answer.beyond, answer.never, answer.mean) == ({1: 0.5}, 0.5, 0.5, None)


def test_optimal_play_does_not_stall_for_being_counted():
    assert game(Dawdle).distribution("rounds", play="optimal").chances == {2: 0.5, 3: 0.5}


@pytest.mark.parametrize(
    ("name", "of", "play"),
    [
        ("stalker0", "checks", "optimal"),
        ("stalker0", "surges_spent", "typical"),
        ("fallcrest", "casualties", "typical"),
    ],
)
def test_the_mean_is_what_solve_expects(name, of, play):
    answer = ms.challenge(name).distribution(of, up_to=40, play=play)
    assert total(answer) == 1
    mean = sum(value * chance.exact for value, chance in answer.chances.items())
    assert mean == ms.challenge(name).solve(play).expected[of]


def test_a_variable_of_each_character_is_summed_unless_one_is_named():
    stalker0 = ms.challenge("stalker0")
    assert stalker0.distribution("surged").chances == stalker0.distribution("surges_spent").chances
    means = [stalker0.distribution(f"surged.{place}").mean for place in range(1, 6)]
    assert sum(means, Number.of(0)) == stalker0.solve().expected["surges_spent"]


def test_a_detail_that_only_some_endings_have():
    boat = ms.challenge("leaky-boat", party=[5, 5])
    answer = boat.distribution("squares")
    assert list(answer.chances) == list(range(5, 45, 5))
    assert (answer.absent, total(answer)) == (boat.solve().win, 1)
    assert boat.distribution("squares", given="loss").absent == 0


def test_intervals_hold_the_fractions():
    exact = ms.challenge("pools", complexity=1).distribution("checks", given="loss", up_to=20)
    bounded = ms.challenge("pools", complexity=1, limits={"digits": 5}).distribution("checks", given="loss", up_to=20)
    assert bounded.median == exact.median
    for value, chance in exact.chances.items():
        assert bounded.chances[value].low < chance.exact < bounded.chances[value].high


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"of": "round"}, "'rounds'"),
        ({"given": "lost"}, "'loss'"),
        ({"given": "win"}, "exactly 0"),
        ({"up_to": -1}, "0 or more"),
    ],
)
def test_bad_questions(asked, words):
    with pytest.raises(InputError, match=words):
        ms.challenge("classic", party=[4], dc=30).distribution(**asked)


def test_the_command_and_the_notebook():
    data = json.loads(CliRunner().invoke(main, "distribution classic --of rounds --format json").output)
    assert (data["of"], list(data["chances"]), data["beyond"]["exact"]) == ("rounds", ["1", "2"], "0")
    assert "<svg" in LONE.distribution()._repr_mimebundle_()["text/html"]
