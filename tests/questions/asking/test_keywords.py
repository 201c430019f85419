"""Keywords that share their name with one of a challenge's parameters."""

import pytest

import markov_skill as ms
from markov_skill.rules import LOSS, WIN, Switch, System, Whole


def with_parameter(name, parameter=None):
    """One check, against DC 10 and the parameter."""

    def turn(self, scene, who):
        return WIN if scene.check(who, 10 + getattr(self, name)) else LOSS

    return type("Odd", (System,), {"name": "odd", "turn": turn, name: parameter or Whole(0, 0, 9, "added to the DC")})


def test_progress_is_a_parameter_or_the_callback():
    assert (
        ms.challenge("clocks", progress=3).solve().win == ms.challenge("clocks").with_settings(progress=3).solve().win
    )
    assert ms.challenge("clocks", progress=3).solve().win != ms.challenge("clocks").solve().win
    heard = []
    ms.challenge("clocks", progress=lambda *report: heard.append(report)).table(progress=[2, 3])
    assert heard


@pytest.mark.parametrize("name", ["play", "exact", "limits", "progress", "source"])
def test_a_number_sets_the_parameter(name):
    assert ms.challenge(with_parameter(name), [0], **{name: 1}).solve().win == 0.5


@pytest.mark.parametrize("name", ["rows", "columns", "show", "vary", "play", "executor", "subject"])
def test_a_list_of_numbers_makes_a_side(name):
    game = ms.challenge(with_parameter(name), [0])
    assert game.table(**{name: [1, 6]}).cells == [[0.5], [0.25]]


@pytest.mark.parametrize("name", ["across", "show", "play", "executor", "games"])
def test_a_list_of_numbers_makes_an_axis(name):
    game = ms.challenge(with_parameter(name), [0])
    comparison = ms.compare(game, game.with_party([1]), **{name: [1, 6]})
    assert [first.value for first, _ in comparison.outcomes] == [0.5, 0.25]


def test_what_could_be_either_is_refused():
    with pytest.raises(ms.InputError, match="with_settings"):
        ms.challenge(with_parameter("exact", Switch(False, "one harder")), [0], exact=True)
