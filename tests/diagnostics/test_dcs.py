from random import Random

import pytest

import markov_skill as ms
from markov_skill.diagnostics.dcs import DC, dc_dial, dcs_of, difficulty_dial, main_dc, rolled_dcs
from markov_skill.simulator.game import Game
from markov_skill.systems import SYSTEMS
from tests.language.helpers import rule, setup_of

CLIMB = '[[action]]\nname = "Climb"\ndc = 12\n'


def shipped(name, **settings):
    return ms.challenge(name, **settings).setup


def test_an_actions_dc_replaces_the_systems():
    assert list(dcs_of(setup_of(CLIMB)).values()) == [12]
    assert list(dcs_of(setup_of(CLIMB, dc_shift=-5)).values()) == [7]
    assert main_dc(setup_of(CLIMB))[1] == 12


def test_a_rules_dc_replaces_the_systems():
    assert dcs_of(setup_of(rule("before roll", "dc = 9"))) == {"DC": 9}


def test_a_dc_that_no_check_uses_is_left_out():
    assert dcs_of(shipped("complication")) == {"moderate": 16}
    assert dcs_of(shipped("complication", gambles=True)) == {"moderate": 16, "easy": 12, "hard": 20}
    assert dcs_of(shipped("stalker0", bold_recovery=False)) == {"medium": 18, "easy": 14}
    assert dcs_of(shipped("pools", actions=0)) == {"Skill Check": 17}


def test_rising_and_opposed_dcs_are_what_they_are():
    assert rolled_dcs(shipped("classic", rules=["rising-dc"])) == (DC("DC", 20, 20, 24),)
    opposed = shipped("classic", rules=["opposed"])
    assert [(dc.low, dc.high, dc.dice) for dc in rolled_dcs(opposed)] == [(11, 30, "d20")]
    assert (dcs_of(opposed), main_dc(opposed)) == ({}, None)
    assert dcs_of(shipped("classic", rules=["bonus-die", "rising-dc"])) == {"DC": 20}


@pytest.mark.parametrize(
    "condition", ["successes == 299", "failures == 79", "round == 60", "checks == 333", "round > 40 and failures > 70"]
)
def test_a_dc_that_comes_late_is_found(condition):
    (dc,) = rolled_dcs(setup_of(rule("before roll", "dc = 3", condition), successes=300, failures=80))
    assert (dc.usual, dc.low) == (15, 3)


def test_the_last_hard_checks_of_a_long_challenge_are_found():
    assert dcs_of(shipped("classic", edition="compendium", successes=2000, failures=300)) == {"DC": 12, "hard": 19}


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_dc_that_the_simulator_rolls_is_shown(name):
    class Noting(Game):
        def _natural(self, check):
            rolled.add(check.dc)
            return super()._natural(check)

    rolled, setup = set(), shipped(name, dc_shift=2)
    game = Noting.of(setup.build(), Random(1))
    for _ in range(50):
        game.play()
    assert rolled
    assert all(any(dc.low <= value <= dc.high for dc in rolled_dcs(setup)) for value in rolled)
    assert dcs_of(setup, like=dcs_of(setup)) == dcs_of(setup)
    assert main_dc(setup) == next(iter(dcs_of(setup).items()))


def test_the_dial_moves_every_dc():
    assert difficulty_dial(shipped("classic")) == dc_dial(shipped("classic", rules=["opposed"])) == "dc"
    assert difficulty_dial(shipped("classic", edition="compendium")) == "dc_shift"
    assert difficulty_dial(shipped("classic", aid=True)) == dc_dial(shipped("pools")) == "dc_shift"
    assert difficulty_dial(setup_of(CLIMB)) == "dc_shift"
    assert difficulty_dial(setup_of('[[action]]\nname = "Leap"\ndc = "dc + 5"\n')) == "dc"
    assert difficulty_dial(shipped("clocks")) == "danger"


def test_a_rising_dc_is_never_said_to_fall():
    dcs = rolled_dcs(shipped("duke", party_size=2, successes=3, failures=3, rules=["rising-dc"]))
    assert [(dc.name, dc.usual, dc.low) for dc in dcs] == [("moderate", 18, 18), ("hard", 22, 22)]


def test_an_attack_is_not_named_for_a_check_with_the_same_dc():
    powers = '[[action]]\nname = "Jab"\ndc = 14\n[[attack]]\nname = "Club"\ndc = 16\n'
    setup = setup_of(powers, 'format = 1\nextends = "pools"\nset = { dc = 16 }\n')
    assert dcs_of(setup) == {"Jab": 14, "Club": 16}
