"""Where optimal play is past its limits, no question passes off a figure of typical play as one of the best play."""

import json
from fractions import Fraction
from unittest.mock import patch

import pytest

import markov_skill as ms
from markov_skill import analysis
from markov_skill.analysis.watching import final_value, watched
from markov_skill.errors import LimitError, UnprovenError
from markov_skill.language.source import Text
from tests.mdp.thresholds import too_large

GAMBLE = """
format = 1
extends = "basic"
party = [0]
tallies = ["gold"]
counters = { tries = { min = 0, max = 2 }, winded = { per = "character", max = 1 } }
action = [
    { name = "Creep", roll = false, do = "tries += 1, winded = 1 - winded, if d(4) == 1 then end win" },
    { name = "Dash", roll = false, do = "tries += 1, gold += 3, if d(4) > 1 then end win else end escaped" },
]
ending = [{ name = "loss", if = "tries >= 2" }, { name = "escaped", if = "tries > 2" }]
"""
WALL = """
format = 1
extends = "basic"
party = [0]
spend = [{ name = "Rope", gives = "advantage" }]
obstacle = [{ name = "Ditch", skills = { jump = 2 } }, { name = "Wall", skills = { climb = 12 } }]
ending = [{ name = "loss", if = "failures >= 1" }]
"""


@pytest.fixture
def gamble(tmp_path):
    """Typical play creeps, so it never escapes and pays no gold. The best play does both."""
    (path := tmp_path / "gamble.toml").write_text(GAMBLE)
    return ms.challenge(path, play="optimal")


def assert_holds(chances, truth):
    for name, chance in truth.items():
        assert chances[name].low <= chance.exact <= chances[name].high, name


def test_it_is_not_said_to_be_endless_only_because_that_is_not_ruled_out(gamble):
    with too_large():
        odds = gamble.solve()
    assert odds.endings["never"].high > 0 and "never end" not in odds.to_text()


def test_no_option_is_called_the_best_where_the_ranges_overlap(gamble):
    assert "may be best" not in gamble.advise().to_text()
    with too_large():
        assert gamble.advise().to_text().count("may be best") == 2


def test_every_ending_is_a_range_that_holds_the_best_plays(gamble):
    truth = gamble.solve()
    assert truth.endings["escaped"] > 0 == gamble.solve("typical").endings["escaped"]
    with too_large():
        assert_holds(gamble.solve().endings, truth.endings)
        assert_holds(gamble.advise().endings, truth.endings)
        assert_holds(ms.compare(gamble, gamble.with_settings(dc_shift=1)).odds[0].endings, truth.endings)
        for name, chance in truth.endings.items():
            assert_holds({name: gamble.table("dc_shift=0,1", show=name).cells[0][0]}, {name: chance})


def test_every_detail_is_a_range_that_holds_the_best_plays():
    setup = ms.challenge("stalker0", [9, 7, 2], complexity=1).setup
    noted = watched(setup, final_value([slot for slot in setup.build().slots() if slot.name == "failures"]))
    truth = analysis.solve(noted, "optimal").endings
    assert len(truth) > 3
    with too_large():
        assert_holds(analysis.solve(noted, "optimal").endings, truth)


def test_solve_labels_the_totals_of_typical_play(gamble):
    with too_large():
        odds = gamble.solve()
    data = json.loads(odds.to_json())
    assert (data["proof"], data["expected"], data["unproven"]["gold"]["exact"]) == ("only typical play", {}, "0")
    assert "under typical play" in str(odds)
    assert odds.win.low == Fraction(7, 16)


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: game.solve().expected["gold"],
        lambda game: game.advise().expected["gold"],
        lambda game: game.table("dc_shift=0,1", show="gold"),
        lambda game: game.tune("dc_shift=0..1", {"gold": (0, 1)}),
        lambda game: game.dc_for("gold=1", vary="dc_shift"),
        lambda game: game.distribution("tries"),
        lambda game: game.by_character(),
        lambda game: ms.compare(game, game.with_settings(dc_shift=1), show="gold"),
    ],
)
def test_a_total_is_refused(gamble, ask):
    with too_large(), pytest.raises(UnprovenError, match="typical play"):
        ask(gamble)


def test_a_scene_has_no_odds_by_obstacle():
    scene = ms.challenge(Text(WALL), play="optimal")
    with too_large():
        odds, handout = scene.solve(), scene.handout()
    assert odds.win.low < scene.solve().win.exact <= odds.win.high < 1
    assert odds.obstacles == ()
    assert odds.plays is None
    assert "Reached" not in str(handout)


def test_a_ceiling_of_certainty_is_a_refusal(gamble):
    no_ceiling = patch("markov_skill.mdp.relaxed.ceilings", return_value=[Fraction(1)])
    with too_large(), no_ceiling, pytest.raises(LimitError, match="Too large"):
        gamble.solve()
