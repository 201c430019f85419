"""The six games that ship as challenge files."""

from dataclasses import replace
from fractions import Fraction

import pytest

from markov_skill.language import load
from markov_skill.parties.reading import read_party
from markov_skill.rules import Character, Party
from tests.language.helpers import figures
from tests.systems.test_against_simulator import assert_agrees

REFERENCE = [
    (
        "obsidian",
        None,
        {},
        {
            "win": "360291786189850039/512000000000000000",
            "rounds": "3624690865613/1280000000000",
            "checks": "1321133911788373117/102400000000000000",
            "partial": "117482467810227961/512000000000000000",
        },
    ),
    (
        "victory-points",
        None,
        {},
        {
            "win": "456797218054521/1024000000000000",
            "rounds": "2329490047/800000000",
            "checks": "562574250966977/51200000000000",
        },
    ),
    (
        "victory-points",
        "13,13,13,13",
        {"goal": 4, "max_rounds": 1},
        {"win": "253/500", "rounds": "1/1", "checks": "927/250"},
    ),
    ("clocks", None, {}, {"win": "110297/331776", "rounds": "4189/3456", "checks": "2859959/746496"}),
    (
        "dramatic-task",
        None,
        {},
        {"win": "863992097/2176782336", "rounds": "4766671/1679616", "checks": "4766671/1679616"},
    ),
    (
        "dramatic-task",
        None,
        {"critical_failures": False},
        {"win": "868117859/2176782336", "rounds": "4766671/1679616", "checks": "4766671/1679616"},
    ),
    ("death-saves", None, {}, {"win": "4761/8000", "rounds": "1451/400", "checks": "1451/400"}),
    (
        "death-saves",
        None,
        {"lucky": True},
        {"win": "4344166869/6400000000", "rounds": "60192899/16000000", "checks": "60192899/16000000"},
    ),
    (
        "montage",
        None,
        {},
        {
            "win": "195527663909/305175781250",
            "rounds": "61202137/31250000",
            "checks": "1857507518359/244140625000",
            "partial": "0/1",
        },
    ),
    (
        "montage",
        "2,2,2,2",
        {"difficulty": "hard"},
        {
            "win": "1325400064/6103515625",
            "rounds": "603617/390625",
            "checks": "1162466754/244140625",
            "partial": "1173159936/6103515625",
        },
    ),
]


def game(name, party=None, **settings):
    return figures(replace(load(name), party=party and read_party(party)).with_settings(settings))


@pytest.mark.parametrize(("name", "party", "settings", "answer"), REFERENCE)
def test_reference_answers(name, party, settings, answer):
    found = game(name, party, **settings)
    assert {figure: found[figure] for figure in answer} == {figure: Fraction(text) for figure, text in answer.items()}


def test_obsidian_counts_a_natural_20_against_any_dc():
    assert game("obsidian", "0", dc=40, segments=1, victory=2)["win"] == Fraction(1, 20)


def test_victory_points_without_a_floor_keep_a_debt():
    # At +0 against DC 15: two points on a 20, one on 15 to 19, and one lost on 1 to 5.
    settings = {"dc": 15, "goal": 1, "max_rounds": 2}
    assert game("victory-points", "0", **settings)["win"] == Fraction(6 * 20 + 14 * 6, 400)
    assert game("victory-points", "0", floor=False, **settings)["win"] == Fraction(6 * 20 + 9 * 6 + 5 * 1, 400)


def test_victory_points_take_their_dc_from_the_level():
    assert [load("victory-points").with_settings({"level": n}).values()["dc"] for n in (0, 5, 25)] == [14, 20, 50]


@pytest.mark.parametrize(("dice", "progress", "win"), [(0, 2, "1/4"), (0, 3, "1/144"), (2, 3, "1/36 + 10/36 * 27/36")])
def test_clocks_with_no_dice_are_never_critical(dice, progress, win):
    first, *rest = win.split(" + ")
    expected = Fraction(first) + sum(Fraction(a) * Fraction(b) for a, b in (term.split(" * ") for term in rest))
    assert game("clocks", str(dice), progress=progress, danger=2)["win"] == expected


def test_a_dramatic_task_is_exact_however_far_the_dice_explode():
    # Ten tokens in one roll of two d6s need a 40: six 6s and then a 4 or more.
    one = Fraction(1, 6**6 * 2)
    assert game("dramatic-task", tokens=10, max_rounds=1)["win"] == 1 - (1 - one) ** 2


def test_montage_limits_follow_the_party_but_stay_at_two():
    values = replace(load("montage"), party=read_party("2,2")).with_settings({"difficulty": "hard"}).values()
    assert (values["successes"], values["failures"]) == (4, 2)


@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize(("arcana", "faces"), [(8, 13), (6, 12)])
def test_obsidians_primary_skill_gets_two_and_is_taken_if_that_makes_it_the_best(arcana, faces, play):
    one_check = {"segments": 1, "victory": 1, "skills": "heal", "primary_skills": "arcana"}
    party = Party([Character("Ann", skills={"heal": 9, "arcana": arcana})])
    found = figures(replace(load("obsidian"), party=party).with_settings(one_check), play)
    assert found["win"] == Fraction(faces, 20)


def test_a_party_of_numbers_may_all_use_a_primary_skill():
    assert game("obsidian", primary_skills="arcana") == game("obsidian", dc=16)


@pytest.mark.parametrize(("segments", "thresholds"), [(2, (6, 4)), (3, (8, 6)), (6, (16, 12))])
def test_obsidians_thresholds_follow_its_length(segments, thresholds):
    values = load("obsidian").with_settings({"segments": segments}).values()
    assert (values["victory"], values["partial"]) == thresholds


def test_a_dramatic_task_asks_a_party_for_a_token_a_character_a_round():
    assert load("dramatic-task").with_settings({"party_size": 5}).values()["tokens"] == 15
    # Two tokens from two rollers. Each fails on 1/4, and reaches 8 unless both d6s stay under it, as one does on 31/36.
    none, two = Fraction(1, 4), 1 - Fraction(31, 36) ** 2
    found = game("dramatic-task", "6,6", max_rounds=1, critical_failures=False)
    assert found["win"] == two + (1 - none - two) * (1 - none) + none * two


def test_easy_tests_always_pass():
    assert game("montage", "-5,-5,-5,-5,-5", test="easy")["win"] == 1
    # After two easy tests, +2 needs a 10 on 2d10.
    assert game("montage", "2", easy_tests=2, successes=3, failures=1, max_rounds=3)["win"] == Fraction(64, 100)


@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize(("passing", "chance"), [(False, 45), (True, 64)])
def test_a_weak_hero_may_leave_the_test_to_another(passing, chance, play):
    settings = {"successes": 1, "failures": 1, "max_rounds": 1, "passing": passing}
    montage = replace(load("montage"), party=read_party("0,2")).with_settings(settings)
    assert figures(montage, play)["win"] == Fraction(chance, 100)


@pytest.mark.slow
@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("obsidian", {"primary_skills": "arcana", "segments": 2}),
        ("dramatic-task", {"party_size": 2}),
        ("montage", {"passing": True, "easy_tests": 1, "test": "hard", "party_bonus": 3}),
    ],
)
def test_their_options_agree_with_real_dice(name, settings, play):
    assert 0.1 < assert_agrees(load(name).with_settings(settings), play).value < 0.9
