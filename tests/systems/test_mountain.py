from fractions import Fraction as F

import pytest

from markov_skill.rules import HouseRule
from tests.systems.support import NotOffered, Pick, bonuses, hero, played, rollers, skills, solve, win

ABILITIES = {"str": 1, "con": 2, "dex": 0, "int": 3, "wis": 4, "cha": 5}
CLIMBER = [hero(abilities=ABILITIES)]
CLIMB, SCOUT = "Skill Check (Athletics)", "Skill Check (Perception)"
HERMIT, MARKERS, PIECES = "Old Hermit (Diplomacy)", "Ancient Markers (History)", "Pick up the Pieces (Athletics)"
LIVING, VIGOR = "Living from the Land (Nature)", "Spirit and Vigor (Endurance)"
HARSH = Pick("Harsh Environment")
QUIET_ROUND = CLIMB, 1, HARSH, 20


@pytest.mark.parametrize(
    ("power", "dc", "roll", "damage"),
    [(HERMIT, 15, 12, 17), (MARKERS, 17, 6, 9), (PIECES, 17, 12, 13), (LIVING, 15, 6, 9), (VIGOR, 18, 6, 8)],
)
def test_the_partys_powers(power, dc, roll, damage):
    assert played("mountain", CLIMBER, power, dc, roll, timing=False).obstacle == 30 - damage
    with pytest.raises(NotOffered, match=power[:5]):
        played("mountain", CLIMBER * 2, power, dc - 1, power, timing=False)


@pytest.mark.parametrize(
    ("power", "skill", "dc", "most", "costs"),
    [
        ("Harsh Environment", "endurance", 17, 4, (1, 0)),
        ("Rough Terrain", "athletics", 17, 8, (0, 0)),
        ("Landslide", "athletics", 17, 6, (0, 0)),
        ("Illness", "endurance", 15, 16, (0, 0)),
        ("Snowstorm", "perception", 18, 16, (0, 0)),
        ("Wolves on the Hunt", "stealth", 20, 8, (0, 1)),
    ],
)
def test_the_mountains_powers(power, skill, dc, most, costs):
    scene = played("mountain", CLIMBER, 1, Pick(power), dc - 1, most)
    assert (scene.rolled[1], scene.resolve) == ((0, skill, dc, 0), 30 - most)
    assert (scene.totals["surges_lost"], scene.totals["side_encounters"]) == costs


def test_costs_up_to_the_first_blow():
    # He can never hit, and always fails to resist: the first blow ends it, after the scouts one time in seven.
    totals = solve("mountain", [-10], resolve=1).totals
    assert totals["surges_lost"].exact == F(1, 6)
    assert totals["side_encounters"].exact == F(1, 7) + F(1, 6)


@pytest.mark.parametrize("rounds_before", [0, 1, 3])
def test_the_hermit_is_there_in_round_three_only(rounds_before):
    assert skills(played("mountain", CLIMBER, *QUIET_ROUND * 2, HERMIT, actions=1))[-1] == "diplomacy"
    with pytest.raises(NotOffered):
        played("mountain", CLIMBER, *QUIET_ROUND * rounds_before, HERMIT, actions=1)


def test_perception_finds_the_markers_which_save_one_action_once():
    script = SCOUT, 1, MARKERS, 20, 1, HARSH, Pick(0), 20, CLIMB, 1, CLIMB, 1, HARSH, Pick(1), 20, HARSH, Pick(1)
    assert rollers(played("mountain", CLIMBER * 2, *script)) == [0, 1, 0, 0, 1, 1, 1]
    with pytest.raises(NotOffered):
        played("mountain", CLIMBER * 2, CLIMB, 1, MARKERS)


def test_the_pieces_are_picked_up_in_the_next_round_or_never():
    landslide = CLIMB, 1, Pick("Landslide"), 20
    assert played("mountain", CLIMBER, *landslide, PIECES, 20, 2, actions=1).obstacle == 27
    with pytest.raises(NotOffered):
        played("mountain", CLIMBER, *landslide, *QUIET_ROUND, PIECES, actions=1)


def test_living_from_the_land_helps_to_resist_for_two_rounds():
    scene = played("mountain", CLIMBER, LIVING, 20, 1, HARSH, 20, *QUIET_ROUND * 2, actions=1)
    assert bonuses(scene)[:6] == [0, 2, 0, 2, 0, 0]


def test_illness_lasts_and_snow_costs_one_turn():
    scene = played("mountain", CLIMBER, 1, Pick("Illness"), 1, 6, Pick("Snowstorm"), 1, 6, HARSH, 20, HARSH, 20)
    assert skills(scene)[3:5] == ["endurance", "endurance"]
    assert (bonuses(scene), scene.totals["rounds"]) == ([0, 0, -2, -2, -2, -2], 3)


def test_a_landslide_hits_three_in_party_order():
    scene = played("mountain", CLIMBER * 4, 1, 1, 1, 1, Pick("Landslide"), Pick(0), 20, Pick(2), 20, 20)
    assert rollers(scene)[4:] == [0, 2, 3]
    assert scene.picks[1] == [0, 0, 0, 1]
    assert "Landslide" not in scene.picks[-1]


@pytest.mark.parametrize(("worn", "regained"), [((0, 0), 1), ((1, 2), 1), ((0, 2), 2)])
def test_spirit_and_vigor_gives_back_a_surge_each_to_him_and_one_ally(worn, regained):
    harsh = [step for who in worn for step in (HARSH, Pick(who), 1, 1)]
    scene = played("mountain", CLIMBER * 3, *(CLIMB, 1) * 3, *harsh, VIGOR, 20, 1, regain_surges=True)
    assert (scene.totals["surges_lost"], scene.totals["surges_regained"]) == (2, regained)


def test_skills_left_out_could_not_have_helped():
    class Nothing(HouseRule):
        """Any house rule brings back all the skills."""

    party = [hero(athletics=9, endurance=8, nature=7, perception=2, abilities=ABILITIES | {"con": 1})]
    small = {"obstacle": 6, "resolve": 1, "actions": 1}
    assert win("mountain", party, "optimal", **small) == win("mountain", party, "optimal", rules=[Nothing], **small)
