"""Scenes whose answers come from a small model that was written apart from this one."""

import json
from fractions import Fraction

import pytest

import markov_skill as ms
from markov_skill.analysis.sweeps import sweep
from markov_skill.language import load
from markov_skill.limits import Effort
from tests.scenes.support import FILES
from tests.systems.test_against_simulator import assert_agrees

ANSWERS = json.loads((FILES / "answers.json").read_text())
BEST = [name for name, answer in ANSWERS.items() if answer["optimal"]]


def exact(figure):
    return Fraction(figure["exact"])


@pytest.mark.parametrize("name", ANSWERS)
def test_typical_play(name):
    odds, wanted = ms.challenge(FILES / name).solve("typical"), dict(ANSWERS[name]["typical"])
    outcomes, lost_at = wanted.pop("outcomes", {}), list(map(exact, wanted.pop("lost_at", ())))
    assert {"win": odds.win.exact} | {total: figure.exact for total, figure in odds.expected.items()} == {
        total: exact(figure) for total, figure in wanted.items()
    }
    assert {each.name: each.chance.exact for each in odds.outcomes} == {
        outcome: exact(chance) for outcome, chance in outcomes.items()
    }
    assert [notice for notice in odds.notices if "changes nothing in typical play" not in notice] == []
    if lost_at:
        assert [each.lost.exact for each in odds.obstacles] == lost_at
        assert sum(each.checks.exact for each in odds.obstacles) == exact(wanted["checks"])
    if name not in ("pursuit.toml", "escape.toml"):  # which can be won before the last obstacle
        assert [1 - each.reached.exact for each in odds.obstacles] == [
            sum(lost_at[:place]) for place in range(len(odds.obstacles))
        ]


@pytest.mark.slow
@pytest.mark.parametrize("name", BEST)
def test_optimal_play(name):
    (win,) = sweep([load(FILES / name)], "optimal", "win", Effort(rounded=True))
    assert (win.low, win.high) == pytest.approx([ANSWERS[name]["optimal"]["win"]["value"]] * 2, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS)
def test_the_simulator_agrees(name):
    assert_agrees(load(FILES / name), "typical")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["heist-no-help.toml", "rooftops.toml"])
def test_the_simulator_agrees_on_the_best_play(name):
    assert_agrees(load(FILES / name), "optimal")
