from dataclasses import replace
from fractions import Fraction as F

import pytest

import markov_skill as ms
from markov_skill.playing import choices
from markov_skill.rules import LOSS, WIN, Ending
from tests.systems import support
from tests.systems.support import NotOffered, bonuses, dcs, hero, setup, skills, solve, win

STRONG = [hero(flat=10)]
STRIKE = "Rescue and strike (Streetwise)"
TRAPS, FIGHT, TEND = "Set traps (Dungeoneering)", "Stand and Fight (Attack)", "Tend allies (Heal)"


def played(party, *script, **settings):
    return support.played("fallcrest", party, *script, **settings)


@pytest.mark.parametrize(
    ("action", "by_failures"),
    [
        ("Bluff", (17, 17, 17)),
        ("Diplomacy", (17, 22, 27)),
        ("Dungeoneering", (17, None, 17)),
        ("Heal", (12, 17, 25)),
        ("Insight", (17, 17, 17)),
        ("Nature", (17, None, None)),
        ("Religion", (25, 17, 12)),
        ("Stealth", (17, 17, 17)),
        ("Streetwise", (None, 17, 17)),
        (FIGHT, (25, 25, 25)),
        ("Parley (Diplomacy)", (25, None, None)),
        ("Arcana", (25, 25, 25)),
        ("Athletics", (None, None, 25)),
        ("Intimidate", (None, 25, 25)),
        ("Thievery", (17, 17, 17)),
    ],
)
def test_dcs_by_stage(action, by_failures):
    def dc(failures):
        try:
            return dcs(played(STRONG, *["Pass"] * failures, action))[0]
        except NotOffered:
            return None

    assert tuple(map(dc, range(3))) == by_failures


def test_without_the_characters_the_town_falls_on_day_three():
    scene = played(STRONG * 2, *["Pass"] * 5)
    assert (scene.ending, scene.totals["rounds"], scene.totals["casualties"]) == (LOSS, 3, 2)


@pytest.mark.parametrize("relief", [Ending("relieved"), WIN, LOSS])
def test_when_the_days_run_out(relief):
    assert played(STRONG, 20, 20, days=2, relief=relief.name).ending == relief


def test_the_award():
    assert setup("fallcrest").checked().facts() == {"xp": 1200}


def test_bluff_hardens_with_successes_and_stealth_with_attempts():
    assert dcs(played(STRONG * 3, "Bluff", 1, "Bluff", 20, "Bluff")) == [17, 17, 22]
    assert dcs(played(STRONG * 3, "Stealth", 1, "Stealth", 20, "Stealth")) == [17, 22, 27]


@pytest.mark.parametrize(
    ("action", "settings", "after_a_miss"),
    [
        ("Insight", {}, True),
        ("Religion", {}, False),
        ("Religion", {"sermon": "one-success"}, True),
        ("Arcana", {}, True),
    ],
)
def test_actions_that_run_out(action, settings, after_a_miss):
    def again(roll):
        try:
            return bool(played(STRONG, action, roll, action, **settings))
        except NotOffered:
            return False

    assert (again(1), again(20)) == (after_a_miss, False)


def test_insight_may_be_easy():
    assert dcs(played(STRONG, "Insight", insight_difficulty="easy")) == [12]


@pytest.mark.parametrize(("lasts", "afterwards"), [(False, 0), (True, 2)])
def test_arcana_helps_at_the_keep(lasts, afterwards):
    scene = played(STRONG, "Arcana", 20, "Heal", 1, "Heal", 1, "Athletics", 20, arcana_lasts=lasts)
    assert (bonuses(scene), scene.successes, scene.failures) == ([0, 0, 0, 2, afterwards], 0, 1)


def test_athletics_does_not_give_the_day_its_failure_back():
    scene = played(STRONG * 3, *["Pass"] * 4, "Athletics", 20, "Pass")
    assert (scene.failures, scene.totals["casualties"]) == (1, 3)
    with pytest.raises(NotOffered):
        played(STRONG * 3, *["Pass"] * 4, "Athletics", 1, "Athletics")


def test_intimidate_gives_the_day_its_failure_back_and_costs_half_his_surges():
    scene = played(STRONG * 3, "Pass", "Intimidate", 15, "Pass", starting_surges=9)
    assert (scene.successes, scene.failures, scene.totals["casualties"], scene.totals["surges_lost"]) == (0, 1, 0, 4)


@pytest.mark.parametrize(
    "before", [("Pass", "Pass"), ("Pass", "Heal", 20), ("Pass", "Intimidate", 20, "Pass"), ("Pass", "Intimidate", 1)]
)
def test_intimidate_answers_a_failure_at_once_and_only_once(before):
    with pytest.raises(NotOffered):
        played(STRONG * 3, *before, "Intimidate")


def test_intimidate_does_not_answer_its_own_miss():
    with pytest.raises(NotOffered):
        played(STRONG, "Pass", "Intimidate", 1, "Intimidate")


@pytest.mark.parametrize(("fails", "expected"), [(False, (1, 1)), (True, (2, 0))])
def test_a_missed_daring_deed(fails, expected):
    scene = played(STRONG * 2, "Pass", "Intimidate", 1, daring_fails=fails)
    assert (scene.failures, scene.totals["casualties"]) == expected


@pytest.mark.parametrize(
    ("action", "roll", "successes", "casualties", "surges"),
    [
        ("Thievery", 20, 0, 0, 0),
        ("Thievery", 1, 0, 1, 0),
        ("Arcana", 1, 0, 0, 0),
        (TRAPS, 1, 0, 0, 1),
        ("Lookout (Acrobatics)", 1, 0, 0, 1),
        (TEND, 1, 0, 0, 0),
        (FIGHT, 20, 1, 0, 0),
    ],
)
def test_what_an_action_earns_and_costs(action, roll, successes, casualties, surges):
    scene = played(STRONG * 3, "Pass", action, roll)
    assert (scene.successes, scene.totals["casualties"], scene.totals["surges_lost"]) == (successes, casualties, surges)


def test_a_missed_parley_costs_a_surge_too():
    scene = played(STRONG, "Parley (Diplomacy)", 1)
    assert (scene.failures, scene.totals["surges_lost"]) == (1, 1)


@pytest.mark.parametrize(("action", "dc", "successes"), [(STRIKE, 25, 1), ("Rescue (Streetwise)", 17, 0)])
def test_each_casualty_is_rescued_once(action, dc, successes):
    scene = played(STRONG * 4, "Pass", "Pass", action, dc - 10)
    assert (dcs(scene)[0], scene.successes, scene.totals["rescued"]) == (dc, successes, 1)
    with pytest.raises(NotOffered):
        played(STRONG * 4, "Pass", "Pass", action, 20, action)


def test_traps_and_lookouts_do_not_add_up():
    party = [hero(name, 10) for name in "ABCD"]
    scene = played(party, "Pass", TRAPS, 7, "D", "Lookout (Acrobatics)", 7, *[20] * 4)
    assert bonuses(scene) == [0, 0, 2, 0, 0, 0, 0]


def test_a_warning_lapses_if_he_passes():
    assert bonuses(played(STRONG * 2, "Lookout (Acrobatics)", 7, "Pass", 20)) == [0, 0, 0]


def test_only_lasting_traps_help_the_next_day():
    assert bonuses(played(STRONG * 2, "Pass", TRAPS, 7, traps_last=True)) == [0, 2]
    for action, lasting in ((TRAPS, False), ("Lookout (Acrobatics)", True)):
        with pytest.raises(NotOffered):
            played(STRONG * 2, "Pass", action, traps_last=lasting)


def test_insight_serves_a_lookout_once_it_has_succeeded():
    assert skills(played(STRONG * 3, "Insight", 20, "Lookout (Insight)")) == ["insight", "insight"]
    with pytest.raises(NotOffered):
        played(STRONG * 3, "Lookout (Insight)")


def test_surges_are_sacrificed_up_to_the_number_for_the_whole_siege():
    scene = played(STRONG, FIGHT, "2", 20, FIGHT, "1", 20, FIGHT, surges=3)
    assert (bonuses(scene), scene.totals["surges_lost"]) == ([4, 2, 0], 3)
    with pytest.raises(NotOffered):
        played(STRONG, FIGHT, "2", 20, FIGHT, "2", surges=3)


def test_optimal_play_sacrifices_surges_and_typical_play_does_not():
    party, one_blow = [hero(flat=-20, attack=14)], {"successes": 1, "days": 1, "surges": 2}
    assert (win("fallcrest", party, **one_blow), win("fallcrest", party, "optimal", **one_blow)) == (F(1, 2), F(7, 10))


def test_tending_gives_back_two_surges_at_most_and_only_those_lost():
    script = TEND, 20, FIGHT, "3", 20, TEND, 20, TEND, 20, "Heal", 20, TEND, 20
    scene = played(STRONG * 3, *script[:7], surges=3, regain_surges=True)
    assert scene.totals["surges_regained"] == 2
    assert played(STRONG * 3, *script, surges=3, regain_surges=True).totals["surges_regained"] == 3


def test_sure_actions_tie_and_so_do_hopeless_ones():
    assert skills(support.played("fallcrest", [hero(diplomacy=16, heal=30)])) == ["diplomacy"]
    assert skills(support.played("fallcrest", [hero(flat=-20, heal=-9)])) == ["bluff"]


def test_a_typical_character_rescues_when_that_is_his_best_chance():
    party = [hero(flat=-20), hero(flat=-20), hero(flat=-20, nature=14)]
    assert solve("fallcrest", party, days=1).totals["rescued"].exact == F(1, 2)


def test_a_stored_file_that_sets_every_action_opens(tmp_path):
    stored = tmp_path / "siege.toml"
    stored.write_text('format = 1\nextends = "fallcrest"\nset = { every_action = true, days = 1 }\n')
    assert ms.challenge(stored).setup.settings == {"days": 1}


def test_tending_takes_an_ally():
    assert skills(played(STRONG * 2, TEND)) == ["heal"]
    with pytest.raises(NotOffered):
        played(STRONG, TEND)


def test_one_face_in_twenty_is_not_hopeless():
    assert skills(support.played("fallcrest", [hero(flat=-20, heal=-8)])) == ["heal"]


def test_the_plain_rescue_is_offered():
    game = support.played("fallcrest", STRONG * 3, "Pass", "Pass", "Rescue (Streetwise)")
    assert skills(game) == ["streetwise"]


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_advice_lists_the_actions_that_optimal_play_leaves_out(play):
    # At +5 Heal passes DC 12 on 14 faces, Stealth DC 17 on 9 and Religion DC 25 on 1.
    _, options, _ = choices.options(setup("fallcrest", [5], days=1, successes=1), play)
    wins = {option.choices[0][1]: option.win.exact for option in options}
    assert [wins["Heal"], wins["Stealth"], wins["Religion"]] == [F(14, 20), F(9, 20), F(1, 20)]


def test_a_bonus_counts_toward_what_is_sure():
    party = [hero(), hero(diplomacy=14, heal=30)]
    assert skills(support.played("fallcrest", party, "Lookout (Acrobatics)", 20)) == ["acrobatics", "diplomacy"]


def test_under_the_erratas_dcs():
    assert setup("fallcrest", edition="errata").checked().dcs() == {"easy": 8, "moderate": 14, "hard": 19}
    assert win("fallcrest", edition="errata") == F(49965533, 50000000)


@pytest.mark.parametrize(
    ("nature", "rescued", "won"), [(6, F(1, 2), 0), (14, F(1, 2), F(1, 2)), (13, F(17, 20), 0), (5, 0, F(9, 20))]
)
def test_a_party_in_the_habit_of_rescuing(nature, rescued, won):
    # Two sure misses bring a failure and a casualty. The third has even odds of a rescue at +6, and of a strike at +14.
    party = [hero(flat=-20), hero(flat=-20), hero(flat=-20, nature=nature, bluff=5)]
    solution = solve("fallcrest", party, days=1, successes=1, rescuing=True)
    assert (solution.totals["rescued"].exact, solution.chance("win").exact) == (rescued, won)


def test_a_character_may_bring_his_own_healing_surges():
    party = [replace(hero(flat=10), counts={"healing_surges": surges}) for surges in (2, 11)]
    assert played(party, "Pass", "Intimidate", 15).totals["surges_lost"] == 5
    assert played(party, "Pass", "Intimidate", 15, starting_surges=4).totals["surges_lost"] == 2
    assert bonuses(played(party, FIGHT, "2", 20, FIGHT, "3", surges=3)) == [4, 6]
    with pytest.raises(NotOffered):
        played(party, FIGHT, "3", surges=3)
