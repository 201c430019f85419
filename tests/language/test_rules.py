"""The words of the format, each against a sum done by hand or a rule that must be the same."""

import pickle
from dataclasses import replace
from fractions import Fraction as F
from random import Random

import pytest

from markov_skill.analysis import solve
from markov_skill.diagnostics.dcs import difficulty_dial
from markov_skill.errors import MarkovSkillError
from markov_skill.language import Text, classes, load, shipped
from markov_skill.rules import Party
from markov_skill.simulator.game import Game
from tests.language.helpers import BASIC, CLASSIC, figures, rule, setup_of

COINS = "party = [0, 0, 0]\nset = { dc = 11 }\n"
ONE_ROUND = rule("round end", "end win")
SHEETS = """
set = { dc = 15, successes = 2, failures = 1 }
[[character]]
name = "Ann"
skills = { climb = 9, talk = 4 }
abilities = { str = 3 }
traits = "Rope Trick"
[[character]]
name = "Bo"
skills = { climb = 0, talk = 6 }
abilities = { str = -1 }
"""


def coins(body, play="typical"):
    """Three characters who each pass half the time."""
    return figures(setup_of(COINS + body, BASIC), play)


def sheets(body, play="typical", **settings):
    return figures(setup_of(SHEETS + body, 'format = 1\nextends = "classic"', **settings), play)


@pytest.mark.parametrize(
    ("body", "checks"),
    [
        (rule("success", "go again"), 6),
        (rule("failure", "end round"), F(7, 4)),
        (rule("turn start", "skip", "position == 2"), 2),
        (rule("after roll", "reroll", "missed"), F(9, 2)),
        (rule("after roll", "reroll", "missed") * 2, F(9, 2)),
        (rule("after roll", "reroll", "missed and times_rerolled < 2"), F(21, 4)),
        (rule("after roll", "reroll", more="limit = 2"), 5),
        (rule("after roll", "natural = d20"), 3),
        (rule("round start", "for everyone: if not check(11) then end loss"), F(7, 4) + F(3, 8)),
        (rule("success", "for others: let x = check(5)", "position == 1"), 4),
        (rule("after check", "end loss", "checks == 2"), 2),
    ],
)
def test_the_order_of_play(body, checks):
    assert coins(body + ONE_ROUND)["checks"] == checks


def test_no_roll_follows_a_limit_that_a_rule_has_reached():
    assert figures(setup_of(rule("turn start", "failures += 3")))["checks"] == 0
    assert figures(setup_of(rule("start", "for everyone: if not check(40) then failures += 1")))["checks"] == 3
    assert figures(setup_of('[[action]]\ndo = "failures += 3"'))["checks"] == 0


def test_a_turn_that_is_taken_over_keeps_its_place_in_the_round():
    found = coins(
        'tallies = "places"\n'
        + rule("turn start", "for 3: take over")
        + rule("result", "places += position")
        + ONE_ROUND
    )
    assert (found["checks"], found["places"]) == (3, 9)


def test_an_ending_sees_a_counter_before_the_round_resets_it():
    body = (
        'counters = { run = { per = "round" } }\n'
        + rule("success", "run += 1")
        + '[[ending]]\nname = "win"\nif = "run == 3"'
    )
    assert coins(body)["rounds"] == 8


def test_an_ending_watches_what_the_system_changes_by_itself():
    watched = setup_of('[[ending]]\nname = "loss"\nif = "resolve <= 20"', 'format = 1\nextends = "pools"\n')
    assert figures(watched) == figures(load("pools").with_settings({"resolve": 10}))


def test_rounds_can_be_asked_about_in_a_challenge_without_a_last_one():
    # Only every second round can win, one time in eight; so it lasts 16 rounds.
    body = 'counters = { run = { per = "round" } }\n' + rule("success", "run += 1")
    assert coins(body + rule("round end", "end win", "run == 3 and round mod 2 == 0"))["rounds"] == 16
    assert coins(body + rule("round end", "end win", "run == 3 and round > 4"))["rounds"] == 12


def test_exploding_dice_may_feed_a_counter_that_is_only_compared():
    body = "counters = { turn = 0 }\n" + rule("turn start", "turn += d6!, skip", "position < 3")
    assert coins(body + rule("round end", "if turn >= 4 then end win else end loss"))["win"] == F(33, 36)


def test_failures_stop_at_zero():
    assert figures(setup_of(rule("start", "failures -= 2"))) == figures(setup_of(""))


def test_exploding_dice_may_feed_a_limit():
    # From one success short, any total at all wins; from four short, a first die of 4 or more.
    body = "party = [40]\n" + rule("success", "worth = d6!") + rule("turn end", "end loss")
    assert figures(setup_of(body, successes=4))["win"] == F(1, 2)
    assert figures(setup_of(body.replace("worth = ", "worth = 0, successes += "), successes=9))["win"] == F(1, 9)


@pytest.mark.parametrize(
    ("dice", "condition", "chance"),
    [
        ("4dF", "natural == 4", F(1, 81)),
        ("2d6 - d4", "natural < 0", F(4, 144)),
        ("die(0, 0, 5)", "natural == 5", F(1, 3)),
        ("(rating + 2)d(2 * 2)kl1", "natural == 4", F(1, 16)),
        ("3d6", "matching == 3", F(1, 36)),
        ("3d6kh1", "lowest_die == 6", F(1, 216)),
        ("d6 + d4 + 1", "highest_die == 1", F(1, 24)),
        ("hits(2d6, 5)", "natural == 0 and showing(1) > 0", F(7, 36)),
        ("d20!", "natural > 40", F(1, 400)),
    ],
)
def test_dice(dice, condition, chance):
    body = rule("before roll", f"dice = {dice}") + rule("result", f"if {condition} then end win else end loss")
    assert coins(body)["win"] == chance


def test_formulas_as_people_type_them():
    typed = rule("Before-Roll", "Bonus += 2 \u00d7 3 \u2212 1; DC = dc", "Position \u2264 2 AND round = 1")
    assert figures(setup_of(typed)) == figures(setup_of(rule("before roll", "bonus += 5", "checks < 2")))


def test_a_characters_sheet():
    helped = rule("before roll", "bonus += ability('str') + has('rope trick') + (name == 'Bo') * modifier('talk')")
    assert sheets(helped, skills="climb")["win"] == F(19, 20) * F(11, 20)


def test_actions_by_tag_limit_and_condition():
    actions = '[[action]]\nskills = "climb"\nif = "position == 1"\n[[action]]\nskills = "talk"\ntags = "social"\n'
    assert sheets(actions + rule("before roll", "bonus += 4", "tagged('social')"))["win"] == F(15 * 16, 400)
    assert sheets('[[action]]\nskills = ["climb", "talk"]\nlimit = { attempts = 1, per = "round" }')["win"] == F(9, 16)


def test_optimal_play_may_pass_for_ever_but_does_not():
    body = '[[action]]\nskills = ["climb", "talk"]\n[[action]]\nname = "Wait"\nroll = false'
    assert (sheets(body)["win"], sheets(body, "optimal")["win"]) == (F(15 * 12, 400), F(15 * 15, 400))


def test_a_fixed_dc_still_follows_the_dial():
    setup = setup_of("[[action]]\ndc = 12")
    assert difficulty_dial(setup) == "dc_shift"
    assert figures(setup.with_settings({"dc_shift": 3})) == figures(setup_of(""))


def test_an_action_keeps_what_the_system_does_around_a_check():
    acting = load("stalker0", [Text('format = 1\n[[action]]\nname = "Try"')])
    assert figures(acting) == figures(load("stalker0"))


def test_an_actions_skill_holds_in_a_system_that_picks_its_own():
    head = 'format = 1\nextends = "complication"\n' + SHEETS.replace("dc = 15,", "actions = 0,")
    talking = setup_of('[[action]]\nskills = "climb"\nif = false\n[[action]]\nskills = "talk"', head)
    assert figures(talking) == figures(setup_of("", head, skills="talk"))


def test_a_stake_of_nothing_is_not_doubled():
    # In a complication, a miss in the progress phase is no failure and a pass in the other is no success.
    free = rule("failure", "worth = 2", "kind == 'turn'") + rule("success", "worth = 2", "kind == 'resist'")
    assert figures(load("complication", [Text("format = 1\n" + free)])) == figures(load("complication"))


def test_all_files_finish_one_event_before_the_next():
    counting = 'tallies = "paid"\nparty = [-30]\n' + rule("success", "paid += worth") + rule("turn end", "end loss")
    assert figures(setup_of(counting, rules=["criticals"]))["paid"] == F(2, 20)


@pytest.mark.parametrize(
    ("name", "settings", "win"),
    [
        ("advantage", {}, F(3, 4)),
        ("advantage", {"disadvantage": True}, F(1, 4)),
        ("advantage", {"advantage_for": 0}, F(1, 2)),
        ("bonus-die", {"bonus_die": 6}, F(27, 40)),
        ("criticals", {"critical_at": 19, "successes": 2, "dc": 30}, F(1, 10)),
        ("success-at-a-cost", {"near_miss": 3}, F(13, 20)),
        ("success-at-a-cost", {"successes": 2}, F(1, 2) * F(12, 20)),
        ("round-limit", {"max_rounds": 2, "failures": 9}, F(3, 4)),
    ],
)
def test_shipped_rules(name, settings, win):
    setup = replace(load("classic", [name]), party=Party.of([0]))
    assert figures(setup.with_settings({"dc": 11, "successes": 1, "failures": 1} | settings))["win"] == win


@pytest.mark.parametrize("challenge", shipped().challenges)
def test_every_shipped_rule_plays_on_every_challenge_or_says_why_not(challenge):
    played = 0
    for name in shipped().rules:
        try:
            table = Game.of(load(challenge, [name]).checked(), Random(1))
            endings = {table.play().name for _ in range(10)}
        except MarkovSkillError as error:
            assert "cannot apply" in str(error) or "skills=" in str(error)
        else:
            played += 1
            assert endings <= {ending.name for ending in table.system.endings()} | {"never"}
    assert played >= 5


def test_a_challenge_from_files_can_go_to_another_process():
    setup = setup_of(
        "party = [3, 4]\n[parameters]\nluck = 2\n" + rule("before roll", "bonus += luck"), CLASSIC, ["momentum"]
    )
    pickled = pickle.dumps(setup)
    for made in (classes.system_class, classes.rule_class, classes.document_of):
        made.cache_clear()
    assert solve(pickle.loads(pickled)).endings == solve(setup).endings
