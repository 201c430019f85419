from fractions import Fraction
from math import comb

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import markov_skill as ms
from markov_skill.analysis.sweeps import sweep_variants
from markov_skill.cli import main
from markov_skill.language import Text
from markov_skill.rules import LOSS, WIN, System, Whole
from markov_skill.searches.measure import Meter


def by_formula(dc, successes=6, failures=3, modifier=9):
    """One character: the negative binomial."""
    hit = Fraction(min(20, max(0, 21 + modifier - dc)), 20)
    return sum(
        comb(successes - 1 + misses, misses) * hit**successes * (1 - hit) ** misses for misses in range(failures)
    )


def lookup(twentieths, low=0, start=0):
    """A challenge whose win chance is read from a list, by a dial that starts at `low`."""

    class Lookup(System):
        name = "lookup"
        difficulty_dial = "dial"
        dial = Whole(start, low, low + len(twentieths) - 1, "a place in the list")

        def turn(self, scene, who):
            return WIN if scene.check(who, 21 - twentieths[self.dial - low], modifier=0) else LOSS

    return ms.challenge(Lookup)


@pytest.mark.parametrize("percent", [1, 30, 50, 75, 90, 99, 100])
@pytest.mark.parametrize("start", [-100, 15, 200])
def test_best_and_next_agree_with_the_closed_form(percent, start):
    answer = ms.challenge("classic", party=[9], dc=start).dc_for(f"{percent}%")
    hardest = max(dc for dc in range(40) if by_formula(dc) >= Fraction(percent, 100))
    assert (answer.vary, answer.best.setting, answer.next.setting) == ("dc", hardest, hardest + 1)
    assert (answer.best.win, answer.next.win) == (by_formula(hardest), by_formula(hardest + 1))


@pytest.mark.parametrize("limits", [{}, {"digits": 1}], ids=["fractions", "intervals"])
def test_a_target_met_exactly_is_met_and_a_hair_more_is_not(limits):
    game, chance = ms.challenge("classic", party=[9], limits=limits), by_formula(15)
    assert (game.solve().win.exact is None) == bool(limits)
    assert game.dc_for(chance).best.setting == 15
    assert game.dc_for(chance + Fraction(1, 10**40)).best.setting == 14


@pytest.mark.parametrize(("dc", "rises"), [(16, True), (17, False)], ids=["70%", "65%"])
def test_complexity_has_no_assumed_direction(dc, rises):
    chances = {size: by_formula(dc, 2 * size + 2, size + 1) for size in range(1, 6)}
    assert (chances[5] > chances[3]) == rises
    answer = ms.challenge("classic", party=[9], dc=dc).dc_for(chances[4], vary="complexity")
    below = max((size for size in chances if chances[size] < chances[4]), key=chances.get)
    assert (answer.best.setting, answer.next.setting, answer.tried_all) == (4, below, True)


@given(st.lists(st.integers(0, 20), min_size=2, max_size=12), st.integers(0, 20))
@settings(max_examples=30, derandomize=True, deadline=None)
def test_a_short_dial_is_judged_whole(twentieths, target):
    answer = lookup(twentieths).dc_for(Fraction(target, 20))
    best = min((value for value in twentieths if value >= target), default=None)
    below = max((value for value in twentieths if value < target), default=None)
    assert [choice and twentieths[choice.setting] for choice in (answer.best, answer.next)] == [best, below]


@given(st.lists(st.integers(0, 20), min_size=40, max_size=70), st.booleans(), st.integers(1, 20), st.data())
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_long_dial_gives_the_hardest_of_equals_in_either_direction(values, falls, target, data):
    twentieths, low = sorted(values, reverse=falls), data.draw(st.sampled_from([-20, 0]))
    start = low + data.draw(st.integers(0, len(values) - 1))
    answer = lookup(twentieths, low, start).dc_for(Fraction(target, 20))
    hardest = (lambda equals: start) if twentieths[0] == twentieths[-1] else max if falls else min
    meeting = [low + place for place, value in enumerate(twentieths) if value >= target]
    if meeting:
        assert answer.best.setting == hardest(meeting)
    else:
        most = [low + place for place, value in enumerate(twentieths) if value == max(twentieths)]
        assert (answer.best, answer.next.setting) == (None, hardest(most))


def test_a_dial_that_is_seen_to_turn_is_searched_widely():
    twentieths = [20] * 20 + [18, 19, 16, 11, 6, 4, 2, 2, 2, 2, 2, 10, 9] + [0] * 20
    answer = lookup(twentieths, low=-20).dc_for("50%")
    assert (answer.best.win, answer.next.win) == (Fraction(10, 20), Fraction(9, 20))


def test_a_length_is_sought_on_both_sides_of_its_peak():
    game = ms.challenge("classic")
    lengths = {dc: game.with_settings(dc=dc).solve().expected["checks"].exact for dc in range(5, 30)}
    answer = game.dc_for("6.2 checks", vary="dc")
    assert answer.best.value == min(length for length in lengths.values() if length >= Fraction("6.2"))
    assert answer.next.value == max(length for length in lengths.values() if length < Fraction("6.2"))


def test_a_length_turns_the_size_dial():
    answer = ms.challenge("classic", party=[9], dc=5).dc_for("Rounds = 7.5")
    assert (answer.vary, answer.best.setting, answer.best.value, answer.next.setting) == ("successes", 8, 8, 7)


def test_a_shift_names_the_real_dcs():
    answer = ms.challenge("stalker0").dc_for("65%")
    assert (answer.vary, answer.best.setting) == ("dc_shift", 1)
    assert answer.best.dcs == {"medium": 19, "easy": 15, "hard": 24}
    assert "medium 19" in str(answer)


def test_finer_dials_land_nearer():
    answer, target = ms.challenge("classic", party=[9]).dc_for("70%"), Fraction(7, 10)
    assert answer.finer
    for choice in answer.finer:
        assert choice.win == by_formula(choice.setting, **choice.changed)
        assert abs(choice.win.exact - target) < answer.best.win.exact - target
        assert choice.meets == (choice.win >= target)


def test_out_of_reach_says_what_can_be_reached():
    answer = ms.challenge("classic", party=[9], dc=20).dc_for("99%", vary="successes")
    assert (answer.best, answer.next.setting, answer.next.win) == (None, 1, Fraction(7, 8))
    assert "out of reach" in str(answer) and "87.5%" in str(answer)


def test_a_miss_never_reads_as_the_target():
    answer = ms.challenge("classic", party=[9], successes=1, failures=5).dc_for("96.9%")
    assert answer.next.win == Fraction(31, 32)
    assert "96.88%" in str(answer)


def test_only_the_given_settings_are_tried():
    answer = ms.challenge("classic", party=[9]).dc_for("75%", vary="DC=10..30 by 5")
    assert (list(answer.tried), answer.best.setting, answer.next.setting) == ([10, 15, 20, 25, 30], 10, 15)


def test_a_dial_must_be_a_whole_number():
    with pytest.raises(ms.InputError, match="not a whole number"):
        ms.challenge("complication").dc_for("75%", vary="size")


def test_a_target_that_is_met_never_reads_as_missed():
    assert "DC 20 gives 7.443%" in str(ms.challenge("classic").dc_for("7.4425 percent"))


def test_another_answer_may_be_the_target():
    game = ms.challenge("classic")
    assert game.dc_for(game.with_settings(dc=17).solve().win).best.setting == 17


@pytest.mark.parametrize(("target", "vary"), [("100%", "failures"), ("loss=100%", "successes")])
def test_a_count_is_not_followed_once_the_figure_has_settled(target, vary):
    answer = ms.challenge("classic").dc_for(target, vary)
    assert (answer.best, answer.gave_up, max(answer.tried)) == (None, True, answer.high)
    assert answer.high < 300
    assert f"out of reach with {vary} up to {answer.high}." in str(answer)


def test_a_count_is_followed_to_a_target_that_is_very_near_certainty():
    target = 1 - Fraction(1, 10**30)
    best = ms.challenge("classic", party=[9]).dc_for(target, "failures").best.setting
    assert by_formula(20, failures=best - 1) < target <= by_formula(20, failures=best)


@pytest.mark.parametrize("percent", [5, 25, 50, 75, 95])
def test_bisection_finds_the_dc_in_few_tries(percent):
    assert len(ms.challenge("complication").dc_for(f"{percent}%").tried) <= 10


def test_an_ending_that_peaks_between_the_dcs_is_sought_on_both_sides():
    game, target = ms.challenge("obsidian"), Fraction(1, 5)
    chances = [cell.exact for (cell,) in game.table(dc_shift=range(-15, 16), show="partial").cells]
    answer = game.dc_for("partial=20%", "dc_shift")
    assert answer.best.value == min(chance for chance in chances if chance >= target)
    assert answer.next.value == max(chance for chance in chances if chance < target)


@pytest.mark.parametrize("target", ["75%", "0.75", "3/4", "win=75%"])
def test_the_target_may_follow_the_challenge(target):
    assert "DC 13 gives" in CliRunner().invoke(main, ["dc-for", "classic", target]).output


@pytest.mark.parametrize(("target", "best"), [("100%", 10), ("0%", 200)])
def test_certainty_is_told_from_intervals_without_going_exact(target, best, monkeypatch):
    game = ms.challenge("classic", party=[9], failures=20, dc=15, limits={"digits": 1})
    assert game.with_settings(dc=11).solve().win.high == 1
    monkeypatch.setattr(Meter, "exactly", None)
    assert game.dc_for(target).best.setting == best


CLIMB = Text(
    """format = 1
extends = "classic"
party = [5]
[[action]]
name = "Climb"
dc = 15
""",
    "climb.toml",
)


def test_the_default_dial_moves_every_dc():
    compendium = ms.challenge("classic", edition="compendium")
    best = compendium.dc_for("75%").best
    assert list(compendium.solve().context.dcs.values()) == [12, 19]
    assert list(best.dcs.values()) == [11, 18]
    climb = ms.challenge(CLIMB).dc_for("75%")
    assert list(climb.best.dcs.values()) == [10]
    assert climb.best.win == ms.challenge("classic", party=[5], dc=10).solve().win
    assert [choice["label"] for choice in climb.to_page()["choices"][:2]] == ["Climb DC 10", "Climb DC 11"]


def test_a_dial_without_effect_is_said_to_change_nothing_and_stays_where_it_is():
    answer = ms.challenge(CLIMB).dc_for("75%", vary="dc")
    assert (answer.best, answer.next.setting) == (None, 20)
    assert any("dc changes nothing" in notice for notice in answer.context.notices)


def test_a_length_is_offered_only_where_the_party_can_win_and_shows_that_chance():
    answer = ms.challenge("classic").dc_for("3 rounds")
    assert (answer.best, answer.next.setting, answer.finer) == (None, 6, ())
    assert "win 7.4%" in answer.to_page()["headline"]
    assert "win 74.9%" in ms.challenge("classic", dc=12).dc_for("2 rounds").to_page()["headline"]


def test_a_length_that_only_a_hopeless_size_gives_is_out_of_reach_unless_that_size_is_listed():
    game = ms.challenge("classic")
    assert game.dc_for("1.375 rounds", vary="successes=1..20").best.win < 0.05
    assert game.dc_for("1.375 rounds").best is None
    assert game.table(dc=[20], show="rounds=1.375").cells == [[None]]


def test_a_wide_range_that_holds_the_target_is_undecided(monkeypatch):
    def widened(variants, of, effort):
        assert not effort.exact
        return [[ms.Number(win.low * Fraction(9, 10), win.high)] for (win,) in sweep_variants(variants, of, effort)]

    monkeypatch.setattr("markov_skill.searches.measure.sweep_variants", widened)
    answer = ms.challenge("classic").dc_for("75%")
    assert (answer.best.setting, answer.next.setting, answer.next.meets) == (12, 13, None)
    assert "undecided" in str(answer)


def test_a_dip_that_a_rule_makes_between_the_probes_is_found():
    rule = 'format = 1\n[[rule]]\nwhen = "before roll"\nif = "dc == 27"\ndo = "bonus += 12"\n'
    found = ms.challenge("classic", party=[9], dc=12, rules=[rule]).dc_for(by_formula(15), "dc")
    assert (found.best.setting, found.best.win) == (27, by_formula(15))
