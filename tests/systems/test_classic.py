from fractions import Fraction as F

import pytest

from markov_skill.errors import InputError
from markov_skill.rules import LOSS, WIN
from tests.systems.support import NotOffered, bonuses, dcs, hero, played, rollers, setup, skills, solve, win


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (20, 6, 3)),
        ({"plus_five": False, "complexity": 1}, (15, 4, 2)),
        ({"level": 3, "difficulty": "easy", "complexity": 5}, (15, 12, 6)),
        ({"level": 4, "difficulty": "hard"}, (26, 6, 3)),
        ({"level": 19}, (31, 6, 3)),
        ({"edition": "errata", "level": 7, "complexity": 5}, (14, 12, 3)),
        ({"edition": "compendium", "level": 30, "difficulty": "hard", "complexity": 1}, (42, 4, 3)),
        ({"edition": "compendium", "dc": 7, "successes": 2, "failures": 9}, (7, 2, 9)),
    ],
)
def test_an_edition_looks_up_what_is_not_given(settings, expected):
    system = setup("classic", **settings).checked()
    assert (system.dc, system.successes, system.failures) == expected


def test_the_award_is_a_monster_for_each_point_of_complexity():
    assert setup("classic", level=11, complexity=3).checked().facts() == {"xp": 1800}
    assert setup("classic", successes=7).checked().facts() == {}


@pytest.mark.parametrize(
    ("hard_checks", "expected"), [("last", [12, 12, 12, 19, 19]), ("first", [19, 19, 12, 12, 12]), ("none", [12] * 5)]
)
def test_where_the_hard_checks_fall(hard_checks, expected):
    settings = {"edition": "compendium", "complexity": 3, "successes": 4, "hard_checks": hard_checks}
    assert dcs(played("classic", [0], 1, 20, 20, 20, **settings)) == expected


def test_a_repeated_skill_is_hard_for_that_character_only():
    party = [hero(arcana=9, nature=6), hero(arcana=9)]
    scene = played("classic", party, 1, 20, 20, 20, skills="arcana,nature", repeats_hard=True)
    assert skills(scene) == ["arcana", "arcana", "nature", "arcana", "arcana"]
    assert dcs(scene) == [20, 20, 20, 25, 25]


def test_a_secondary_skill_is_spent_by_a_success():
    scene = played("classic", [hero(history=9)] * 2, 1, 20, 20, skills="arcana", secondary_skills="history")
    assert skills(scene) == ["history", "history", "history", "arcana"]


def test_a_success_at_the_hard_dc_counts_twice_while_advantages_last():
    # At +9, 5 faces pass DC 20 only and 5 meet 25. Two successes: at once, or a plain one and then any.
    settings = {"successes": 2, "failures": 1, "advantage_double": True, "advantages": 1}
    assert win("classic", [9], **settings) == F(1, 4) + F(1, 4) * F(1, 2)
    scene = played("classic", [9], 15, 16, 16, 16, advantage_double=True, advantages=2, successes=9)
    assert scene.successes == 6


def test_a_success_at_the_hard_dc_may_cancel_a_failure_instead():
    settings = {"advantage_cancel": True, "advantages": 1}
    scene = played("classic", [9], 1, 16, 1, 16, **settings)
    assert (scene.successes, scene.failures, scene.advantages_left) == (1, 1, 0)
    with pytest.raises(NotOffered):
        played("classic", [9], 16, "Cancel a failure instead", **settings)


@pytest.mark.parametrize(("successes", "double", "ending"), [(1, False, WIN), (2, True, WIN), (2, False, None)])
def test_a_win_is_not_given_up_to_cancel_a_failure(successes, double, ending):
    settings = {"advantage_cancel": True, "advantage_double": double, "advantages": 1, "successes": successes}
    scene = played("classic", [9], 1, 1, 16, **settings)
    assert (scene.ending, scene.failures) == (ending, 2 if ending else 1)


def test_a_miss_at_the_easy_dc_is_saved_while_advantages_last():
    # At +9, 10 faces pass DC 20 and 5 more meet 15.
    settings = {"successes": 2, "failures": 1, "advantage_easy": True, "advantages": 1}
    assert win("classic", [9], **settings) == F(1, 2) * F(3, 4) + F(1, 4) * F(1, 2)


def test_an_advantage_spares_one_repeat():
    scene = played("classic", [9], 20, 20, repeats_hard=True, advantage_repeat=True, advantages=1)
    assert dcs(scene) == [20, 20, 25]


def test_the_compendium_allots_advantages_by_complexity():
    assert [setup("classic", complexity=n).checked().advantages for n in range(1, 6)] == [0, 0, 2, 4, 6]


def test_aid_adds_up_and_is_used_once():
    scene = played("classic", [0, 0, 9], 10, 10, 1, 9, 10, aid=True)
    assert scene.rolled == [
        *[(0, None, 10, 0), (1, None, 10, 0), (2, None, 20, 4)],
        *[(0, None, 10, 0), (1, None, 10, 0), (2, None, 20, 2)],
    ]
    assert (scene.successes, scene.failures) == (0, 1)


def test_a_missed_aid_hinders_in_the_compendium():
    scene = played("classic", [0, 9], 13, aid=True, edition="compendium", level=9)
    assert scene.rolled == [(0, None, 14, 0), (1, None, 17, -1)]


def test_the_errata_allows_two_helpers():
    settings = {"aid": True, "edition": "errata"}
    assert bonuses(played("classic", [0, 1, 0, 9], 20, 20, 20, **settings)) == [0, 0, 0, 4]
    with pytest.raises(NotOffered):
        played("classic", [0, 0, 0, 9], "Aid Another", 1, 1, "Aid Another", "Character 4", **settings)


def test_aid_is_worth_its_chance_times_two_faces():
    assert win("classic", [0, 9], aid=True, successes=1, failures=1) == F(1, 2) + F(11, 20) * F(2, 20)


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_where_anyone_may_roll_the_best_does(play):
    assert win("classic", [2, 11, 7], play, who_rolls="anyone") == win("classic", [11])


def test_where_anyone_may_roll_a_spent_skill_passes_the_lead_on():
    scene = played("classic", [9, 8], 20, 20, who_rolls="anyone", repeats_hard=True)
    assert rollers(scene) == [0, 1, 0]


def test_a_group_check_needs_half_and_all_roll():
    # Three at +4 against the easy DC 15 each pass half the time, so two or more pass half the time.
    solution = solve("classic", [4, 4, 4], group_checks="every", successes=2, failures=1)
    assert (solution.chance("win").exact, solution.totals["checks"].exact) == (F(1, 4), 3 + F(3, 2))
    assert win("classic", [4, 4], group_checks="every", successes=1, failures=1, group_needs=2) == F(1, 4)
    assert win("classic", [4, 4], group_checks="every", successes=1, failures=1, dc=20) == 1 - F(3, 4) ** 2


def test_only_the_first_round_is_a_group_check():
    scene = played("classic", [0, 0], 1, 1, 1, 1, group_checks="first")
    assert (dcs(scene), scene.ending) == ([15, 15, 20, 20], LOSS)


@pytest.mark.parametrize(
    ("settings", "way_out"),
    [
        ({"advantage_repeat": True}, "repeats_hard"),
        ({"skills": "heal", "secondary_skills": "heal"}, "Keep it in one"),
        ({"group_checks": "every", "group_needs": 6}, "Lower it"),
    ],
)
def test_settings_that_do_not_fit_are_refused(settings, way_out):
    with pytest.raises(InputError, match=way_out):
        setup("classic", **settings).checked()


def test_a_single_failure_can_be_cancelled_but_typically_is_not():
    settings = {"advantage_cancel": True, "advantages": 1}
    assert played("classic", [9], 1, 16, "Cancel a failure instead", **settings).failures == 0
    assert played("classic", [9], 1, 16, **settings).failures == 1


def test_a_fresh_skill_is_weighed_against_a_repeated_one():
    party, settings = [hero(arcana=9, nature=4)], {"skills": "nature,arcana", "repeats_hard": True}
    assert skills(played("classic", party, 20, **settings)) == ["arcana", "nature"]


def test_a_lone_character_has_nobody_to_aid():
    assert win("classic", [9], "optimal", aid=True) == win("classic", [9])


def test_the_strongest_is_judged_by_the_skills_allowed():
    party = [hero(heal=20), hero(arcana=1)]
    assert rollers(played("classic", party, skills="arcana", who_rolls="anyone")) == [1]
