"""Where house rules meet the systems' own rules."""

from fractions import Fraction as F
from functools import partial

import pytest

from markov_skill.errors import InputError
from markov_skill.language import Text, house_rule
from markov_skill.rules import HouseRule
from markov_skill.systems.parties import LEVEL_4
from tests.systems.support import Pick, hero, played, setup, skills, solve, win


def rule(when, do, condition="true"):
    return house_rule(Text(f'format = 1\n[[rule]]\nwhen = "{when}"\nif = "{condition}"\ndo = "{do}"'))


def siege(rules, *script):
    """Three at +10, who heal at DC 12 until the first failure and at 17 after it."""
    scene = played("fallcrest", [hero(flat=10)] * 3, *script, rules=rules)
    return scene.successes, scene.failures, scene.totals["casualties"]


class Ambush(HouseRule):
    def turn_end(self, scene, who):
        scene.failures += 1


def test_a_costly_success_obeys_the_one_failure_a_day():
    near_misses = "Heal", 1, "Heal", 6, "Heal", 5, "Heal", 6
    assert siege([house_rule("success-at-a-cost")], *near_misses) == (4, 2, 2)


def test_a_fumble_is_two_failures_as_the_days_first_miss_and_one_casualty_after_it():
    assert siege([house_rule("criticals")], "Heal", 1) == (0, 2, 0)
    assert siege([house_rule("criticals")], "Heal", 1, "Heal", 1, "Heal", 20) == (2, 2, 1)
    assert float(win("fallcrest", rules=[house_rule("criticals")])) == pytest.approx(0.7698363893087251, abs=1e-12)


@pytest.mark.parametrize("when", ["after roll", "success", "after check", "turn end", None])
def test_a_failure_from_any_rule_obeys_it_too(when):
    added = rule(when, "failures += 1") if when else Ambush
    assert siege([added], *["Heal", 20] * 3) == (3, 1, 2)


def test_such_a_failure_can_be_answered_by_intimidate():
    assert siege([rule("success", "failures += 1", "skill == 'heal'")], "Heal", 20, "Intimidate", 20) == (1, 0, 0)


@pytest.mark.parametrize(
    ("name", "settings", "added"),
    [
        *(("classic", {"group_checks": "every"}, added) for added in ("criticals", "momentum", "opposed", "rising-dc")),
        ("classic", {"group_checks": "every"}, "success-at-a-cost"),
        *((name, {}, "success-at-a-cost") for name in ("complication", "duke", "leaky-boat")),
    ],
)
def test_a_rule_about_checks_that_are_never_made_is_refused(name, settings, added):
    with pytest.raises(InputError, match=f"{added} cannot apply"):
        setup(name, rules=[house_rule(added)], **settings).checked()


def test_an_easy_gamble_may_succeed_at_a_cost_but_a_complication_may_not():
    script = "Easy check, risking a failure", 11, 15
    scene = played("complication", [0], *script, gambles=True, rules=[house_rule("success-at-a-cost")])
    assert (scene.successes, scene.failures, scene.totals["costly_successes"]) == (1, 2, 1)


def test_a_miss_that_became_a_casualty_is_worth_no_failure():
    seen = []

    class Witness(HouseRule):
        def counted(self, scene, check):
            seen.append(check.failures)

    siege([Witness], "Heal", 1, "Heal", 1)
    assert seen == [1, 0]


def test_a_failure_without_a_check_raises_the_dc_all_the_same():
    rising = [house_rule("rising-dc")]
    assert played("leaky-boat", [0], 1, 20, rules=rising).rolled[-1][2] == 18 + 2
    assert played("classic", [0], 1, group_checks="first", rules=rising).rolled[-1][2] == 20 + 2


@pytest.mark.parametrize("party", [None, [9]])
@pytest.mark.parametrize(
    ("name", "script", "first"),
    [("mountain", ("Living from the Land (Nature)", 1), "nature"), ("duke", ("History", 1), "history")],
)
def test_no_repeats_knows_the_skills_that_a_scenario_names(name, script, first, party):
    scene = played(name, party, *script, rules=[house_rule("no-repeats")])
    assert skills(scene)[0] == first
    assert scene.get("times_used", (0, first)) == 1


def test_a_power_on_the_mountain_uses_up_its_skill():
    quiet = Pick("Harsh Environment"), 20
    script = "Living from the Land (Nature)", 1, *quiet
    scene = played("mountain", [hero(nature=9)], *script, skills="nature", actions=1, rules=[house_rule("no-repeats")])
    assert skills(scene) == ["nature", "endurance", "endurance"]


def test_a_guide_whose_allies_have_no_skill_left_guides_for_ever():
    # The second has one check, which the guide's +2 reaches on 7 faces. To miss it loses, and one success cannot win.
    plain = {"heroic_surge": False, "bold_recovery": False, "successes": 2, "failures": 1, "skills": "heal"}
    solution = solve("stalker0", [0, 9], rules=[house_rule("no-repeats")], **plain)
    assert solution.chance("never").exact == F(7, 20) * F(14, 20) + F(13, 20) * F(12, 20)
    assert solution.totals["rounds"] is None


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_stalker0_cannot_be_won_with_too_few_skills(play):
    solution = solve("stalker0", [9, 9, 2], play, rules=[house_rule("no-repeats")], skills="heal")
    assert solution.chance("never").exact == 1


ARCANIST = hero(
    flat=-20, heal=0, arcana=-1, athletics=0, bluff=0, streetwise=0, abilities={"int": 4, "wis": 4, "str": 4}
)
SUDDEN_DEATH = {"successes": 1, "failures": 1}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("classic", {"successes": 1, "failures": 1}),
        ("classic", {"successes": 1, "failures": 1, "group_checks": "every"}),
        ("stalker0", SUDDEN_DEATH),
        ("stalker0", {"bold": "heal", **SUDDEN_DEATH}),
        ("complication", SUDDEN_DEATH),
        ("duke", SUDDEN_DEATH),
        ("pools", {"obstacle": 1, "resolve": 1}),
        ("mountain", {"obstacle": 1, "resolve": 1}),
        ("involved", {"complexity": 0, "max_complications": 1}),
    ],
)
def test_optimal_play_takes_a_lesser_skill_that_a_rule_favours(name, settings):
    favour = rule("before roll", "bonus += 30", "skill == 'arcana'")
    chance = partial(win, name, [ARCANIST], skills="heal,arcana", rules=[favour], **settings)
    assert chance(play="optimal") == 1 > chance(play="typical")


@pytest.mark.parametrize(
    ("name", "skill", "settings"),
    [
        ("complication", "arcana", {"resist_skills": "heal,arcana", "skills": "heal", **SUDDEN_DEATH}),
        ("pools", "arcana", {"resist_skills": "heal,arcana", "skills": "heal", "obstacle": 1, "resolve": 1}),
        ("involved", "arcana", {"save_skills": "heal,arcana", "skills": "heal", "save_dc": 15, "max_complications": 1}),
        ("duke", "diplomacy", {"skills": "heal", **SUDDEN_DEATH}),
    ],
)
def test_and_resists_with_one(name, skill, settings):
    favour = rule("before roll", "bonus += 50", f"skill == '{skill}'")
    chance = partial(win, name, [ARCANIST], rules=[favour], **settings)
    assert chance(play="optimal") == 1 > chance(play="typical")


def test_and_rescues_with_one():
    # The first two cannot help missing. Only Stealth can be rolled at a rescue that strikes, and only there.
    favour = rule("before roll", "bonus += 60", "skill == 'stealth' and dc == 25 and position == 3")
    party = [hero(flat=-40), hero(flat=-40), hero(flat=-20, streetwise=-19)]
    assert win("fallcrest", party, "optimal", rules=[favour], successes=1, days=1) == 1


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_a_rule_that_does_nothing_changes_no_total_of_the_siege(play):
    small = {"party_size": 3, "days": 2, "successes": 4, "dc_shift": 4}
    idle = solve("fallcrest", LEVEL_4, play, rules=[rule("before roll", "bonus += 0")], **small)
    plain = solve("fallcrest", LEVEL_4, play, **small)
    assert plain.totals["casualties"].exact > 0
    assert (idle.endings, idle.totals) == (plain.endings, plain.totals)
