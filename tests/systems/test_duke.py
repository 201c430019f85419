from fractions import Fraction as F

import pytest

import markov_skill as ms
from markov_skill.errors import InputError
from markov_skill.rules import HouseRule
from tests.systems.support import NotOffered, Pick, bonuses, hero, played, rollers, setup, skills, win

ODD, POINT, TAUNT = Pick("sense_something_odd"), Pick("raise_a_point"), Pick("taunt")
DISCREDIT = "Discredit the advisor (Religion)"


def test_the_award():
    assert setup("duke").checked().facts() == {"xp": 350}


@pytest.mark.parametrize(("rolls", "lowest"), [((9, 8, 10), 1), ((9, 9, 9), 0), ((9, 9, 8), 2)])
def test_the_duke_turns_to_the_lowest_total(rolls, lowest):
    assert played("duke", [0, 0, 0], *rolls).rolled[-1] == (lowest, "bluff", 18, 0)


def test_in_free_order_a_tie_still_goes_to_the_first_listed():
    assert rollers(played("duke", [0, 0], "Character 2", 9, 9, free_order=True)) == [1, 0, 0]
    assert rollers(played("duke", [0, 0], "Character 2", 9, 10, free_order=True)) == [1, 0, 1]
    assert rollers(played("duke", [0, 0], 9, 9, free_order=True)) == [0, 1, 0]


@pytest.mark.parametrize(("kind", "who"), [("insight", 0), ("speech", 1)])
def test_insight_and_speech_are_judged_apart(kind, who):
    assert rollers(played("duke", [0, 0], "Insight", 20, 1, Pick(kind)))[-1] == who


def test_the_duke_grows_weary_of_history_and_threats():
    scene = played("duke", [hero(history=5), hero(diplomacy=3)], 20, "Intimidate")
    assert (scene.rolled[-1], scene.successes, scene.failures) == ((1, "diplomacy", 22, 0), 1, 1)


@pytest.mark.parametrize(
    ("roll", "settings", "noticed"),
    [(11, {}, True), (12, {}, False), (12, {"dc_shift": 1}, True), (20, {"advisor_notices": "all"}, True)],
)
def test_which_bluffs_the_advisor_notices(roll, settings, noticed):
    scene = played("duke", [hero(bluff=10)], roll, 20, **settings)
    assert (ODD.option in scene.picks[-1]) == noticed


def test_a_doubted_bluffer_suffers_in_progress_phases_only():
    scene = played("duke", [hero(bluff=3)] * 2, 1, 2, 20, ODD, 1, 2, 3)
    assert scene.rolled[3:] == [(1, "diplomacy", 18, 0), (0, "bluff", 18, 0), (1, "bluff", 18, -2), (1, "bluff", 18, 0)]


def test_a_rattled_character_suffers_in_complications_phases_and_is_passed_over():
    party = [hero(religion=5), hero(religion=4)]
    scene = played("duke", party, 1, 2, 20, TAUNT, Pick(0), 1, 1, 2, 20, POINT, Pick("religion"))
    assert bonuses(scene)[4:7] == [0, 0, -2]
    assert scene.rolled[-1] == (1, "religion", 18, 0)


def test_aid_can_make_another_the_likeliest_to_answer():
    party = [hero(religion=1), hero(religion=2)]
    scene = played("duke", party, "History", 1, "Aid for +2 (Diplomacy)", 20, aid=True)
    assert scene.rolled[-1] == (0, "bluff", 22, 2)
    scene = played("duke", party, "Aid for +2 (Diplomacy)", 1, "History", 1, 20, POINT, Pick("religion"), aid=True)
    assert scene.rolled[-1] == (1, "religion", 18, 0)
    party = [hero(), hero(bluff=1)]
    assert rollers(played("duke", party, "History", 1, "Aid for +2 (Bluff)", 20, aid=True))[-1] == 0


def test_the_weakest_is_taunted():
    assert rollers(played("duke", [hero(insight=1), hero()], "Diplomacy", 1, 2, 20, TAUNT, targets="weakest"))[-1] == 1


def test_only_the_advisors_failures_can_be_undone():
    both = 1, 1, TAUNT, 1
    scene = played("duke", [hero(religion=2)], *both, DISCREDIT, 20, recovery=True)
    assert (scene.rolled[3], scene.failures, scene.advisor_failures) == ((0, "religion", 22, 0), 1, 0)
    with pytest.raises(NotOffered):
        played("duke", [0], 1, 1, TAUNT, 20, DISCREDIT, recovery=True)
    with pytest.raises(NotOffered):
        played("duke", [0], *both, DISCREDIT)


@pytest.mark.parametrize(("failures", "skill"), [(4, "streetwise"), (5, "diplomacy")])
def test_a_typical_party_recovers_when_one_round_could_lose(failures, skill):
    scene = played("duke", [hero(streetwise=1)], 1, 1, TAUNT, 1, recovery=True, failures=failures)
    assert scene.rolled[-1][1] == skill


def test_a_rattled_character_still_answers_if_he_is_as_good():
    party = [hero(religion=6), hero(religion=4)]
    scene = played("duke", party, 1, 2, 20, TAUNT, Pick(0), 1, 1, 2, 20, POINT, Pick("religion"))
    assert scene.rolled[-1] == (0, "religion", 18, -2)


def test_the_advisors_only_failure_can_be_undone():
    assert played("duke", [0], 1, 20, TAUNT, 1, DISCREDIT, 20, recovery=True, dc_shift=-2).failures == 0


def test_the_game_master_picks_the_primary_skills():
    party = [hero(arcana=9, history=8, diplomacy=12)] * 3
    scene = played("duke", party, 20, 20, 20, skills="arcana,heal")
    assert (skills(scene)[:3], scene.successes) == (["arcana"] * 3, 3)
    assert scene.rolled[3] == (0, "diplomacy", 22, 0)  # the Duke heeds none of that, and grows weary
    with pytest.raises(NotOffered):
        played("duke", party, "Diplomacy", skills="arcana,heal")


@pytest.mark.parametrize("skill", ["history", "intimidate"])
def test_a_primary_skill_neither_runs_out_nor_backfires(skill):
    scene = played("duke", [0] * 3, 20, 20, skills=skill)
    assert (skills(scene), scene.successes, scene.failures) == ([skill] * 3, 2, 0)


def test_he_needs_a_primary_skill():
    with pytest.raises(InputError, match="needs primary skills"):
        setup("duke", skills="").checked()


@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize(("gambles", "chance"), [(False, 0), (True, F(11, 20))])
def test_a_hard_check_can_win_before_the_duke_answers(play, gambles, chance):
    envoy = [hero(flat=-20, arcana=12)]
    assert win("duke", envoy, play, skills="arcana", gambles=gambles, successes=2, failures=1) == chance


def test_the_duke_heeds_a_gamble_and_its_miss_is_not_the_advisors_doing():
    scene = played("duke", [0, 0], 9, "Easy check, risking a failure (Bluff)", 8, gambles=True, recovery=True)
    assert (scene.failures, scene.advisor_failures, rollers(scene)[-1]) == (1, 0, 1)


@pytest.mark.slow
def test_optimal_play_lets_one_whom_a_house_rule_favours_answer():
    # The first cannot miss an answer. The second's higher number must not make him the one to give it.
    class Favoured(HouseRule):
        reads_skill = False

        def before_check(self, scene, check):
            check.bonus += 30 if check.who == 0 and check.kind == "resist" else 0

    def chance(second):
        return ms.challenge("duke", party=[0, second], rules=[Favoured], successes=2, failures=1).solve("optimal").win

    assert chance(1) > chance(0)
