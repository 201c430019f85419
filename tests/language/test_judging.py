"""A roll is judged after all that changes it, a DC is shifted once, and dice explode wherever they are read."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import product
from random import Random

import pytest

from markov_skill.analysis import solve, sweep
from markov_skill.language import Text, load
from markov_skill.rules import HouseRule, Party, d4
from markov_skill.rules.dice.kinds import exploding_hits
from tests.language.helpers import BASIC, figures, rule, setup_of

ONE_CHECK = 'format = 1\nextends = "classic"\nparty = [0]\nset = { dc = 11, successes = 1, failures = 1 }\n'
D20 = range(1, 21)


def house(*rules):
    return Text("format = 1\n" + "".join(rules), "house.toml")


def one_check(body, rules=(), **settings):
    return figures(setup_of(body, ONE_CHECK, rules, **settings))


def share(outcomes):
    outcomes = list(outcomes)
    return F(sum(outcomes), len(outcomes))


def test_victory_points_are_judged_after_a_late_bonus():
    def degree(natural, total):
        rolled = (total > 10) + (total >= 20) + (total >= 30)
        return min(3, max(0, rolled + (natural == 20) - (natural == 1)))

    points = {0: F(1)}
    for modifier in [13, 11, 9, 7] * 3:
        before, points = points, {}
        for (held, chance), natural, die in product(before.items(), D20, range(1, 7)):
            total = natural + modifier + (die if degree(natural, natural + modifier) < 2 else 0)
            now = held if held >= 8 else max(0, held + degree(natural, total) - 1)
            points[now] = points.get(now, 0) + chance / 120
    win = figures(load("victory-points", [house(rule("after roll", "bonus += d6", "missed"))]))["win"]
    assert win == sum(chance for held, chance in points.items() if held >= 8)
    assert round(float(win), 4) == 0.8101


def test_a_montages_natural_19_passes_whatever_is_taken_off_later():
    setup = replace(load("montage", [house(rule("after roll", "bonus -= 30"))]), party=Party.of([0]))
    assert figures(setup.with_settings({"successes": 1, "failures": 1}))["win"] == F(3, 100)


@pytest.mark.parametrize(
    ("judge", "later", "win"),
    [
        ("passed = total >= 16", "bonus += 5", F(10, 20)),
        ("passed = total >= 16, seen += 1", "bonus += 5", F(10, 20)),
        ("let x = total, passed = x >= 16", "modifier += 5", F(10, 20)),
        ("passed = margin >= 5", "dc -= 2", F(7, 20)),
        ("passed = natural >= 16", "if missed then natural = d20", 1 - F(15, 20) ** 2),
        ("passed = natural >= 16", "if missed then reroll", 1 - F(15, 20) ** 2),
        ("if natural == 1 then passed = false", "if natural == 1 then natural = 20", F(11, 20)),
        ("if natural == 1 then passed = false", "bonus += 30", F(19, 20)),
        ("if seen == 0 then passed = true", "seen = 1, bonus += 1", 1),
        ("passed = chance(25%)", "bonus += 30", F(1, 4)),
        ("if missed and seen == 0 then seen = 1, passed = true", "bonus -= 2", F(18, 20)),
    ],
)
def test_a_verdict_follows_later_changes(judge, later, win):
    body = "counters = { seen = { max = 1 } }\n" + rule("after roll", judge) + rule("after roll", later)
    assert one_check(body)["win"] == win


def test_a_rule_that_is_asked_again_does_not_act_again():
    body = (
        'tallies = "paid"\n' + rule("after roll", "passed = total >= 16, paid += 1") + rule("after roll", "bonus += 5")
    )
    assert one_check(body)["paid"] == 1


class Judges(HouseRule):
    def after_roll(self, scene, check):
        check.verdict = bool(check.total >= 16)


class Helps(HouseRule):
    def after_roll(self, scene, check):
        check.bonus += int(scene.roll(d4))


@pytest.mark.parametrize("judge", [Judges, house(rule("after roll", "passed = total >= 16"))])
@pytest.mark.parametrize("helps", [Helps, house(rule("after roll", "bonus += d4"))])
def test_python_and_files_are_judged_alike(judge, helps):
    assert one_check("", [judge, helps])["win"] == share(a + b >= 16 for a in D20 for b in range(1, 5))


@pytest.mark.parametrize("shift", [-3, 0, 4])
@pytest.mark.parametrize(
    ("body", "dc"),
    [
        (rule("before roll", "dc = 13"), 13),
        (rule("before roll", "dc = dc + 2"), 13),
        (rule("after roll", "dc = dc + 2"), 13),
        (rule("after roll", "dc += 2"), 13),
        (rule("before roll", "dc = max(dc, 13)"), 13),
        (rule("before roll", "dc = 2 * dc - 9"), 13),
        (rule("before roll", "let x = dc, dc = x + 2"), 13),
        (rule("before roll", "let x = dc + 1, let y = x + 1, dc = y"), 13),
        (rule("before roll", "let x = dc - dcs.dc, dc = 13 + x"), 13),
        ('values = { steep = "dc + 2" }\n' + rule("before roll", "dc = steep"), 13),
        ("counters = { aim = 0 }\n" + rule("turn start", "aim = dc + 2") + rule("before roll", "dc = aim"), 13),
        ('[[action]]\ndc = "dc + 2"', 13),
        (rule("result", "passed = total >= dc + 2"), 13),
        (rule("result", "passed = total - dc >= 2"), 13),
        (rule("result", "passed = total >= dcs.dc + 2"), 13),
        (rule("result", "let x = dc, passed = total >= x + 2"), 13),
        (rule("after roll", "dc = if total >= dc then dc + 2 else dc"), 13),
        (rule("after roll", "dc = dc + (total - dc) - margin"), 11),
        (rule("result", "passed = check(dc)"), 11),
        (rule("result", "passed = check(13)"), 13),
        (rule("turn start", "if check(dc + 2) then end win else end loss"), 13),
        (rule("turn start", "if d20 >= dc then end win else end loss"), 11),
    ],
)
def test_the_shift_moves_every_dc_once(body, dc, shift):
    assert one_check(body, dc_shift=shift)["win"] == F(21 - dc - shift, 20)


@pytest.mark.parametrize(
    "body",
    [
        rule("success", "worth = 2", "total >= dc + 5"),
        rule("before roll", "let x = dc, dc = max(x + 2, 16)"),
        rule("after roll", "passed = 2 * total >= 2 * dc + 3") + rule("after roll", "bonus += d4", "missed"),
    ],
)
def test_shifts_that_are_solved_together_agree_with_those_solved_alone(body):
    setups = [setup_of(body, dc_shift=shift) for shift in range(-3, 4)]
    assert [chance.exact for chance in sweep(setups, "typical", "win")] == [figures(each)["win"] for each in setups]


def test_a_total_less_the_dc_is_the_margin_in_a_check_that_is_kept():
    by_total, by_margin = (
        figures(load("stalker0", [house(rule("success", "worth = 2", test))]).with_settings({"dc_shift": 4}))
        for test in ("total >= dc + 5", "margin >= 5")
    )
    assert by_total == by_margin
    assert round(float(by_total["win"]), 3) == 0.456


@pytest.mark.parametrize(
    ("dice", "dc", "win"),
    [
        ("hits(4d6!, 4)", 4, F(85, 432)),
        ("hits(d6!, 6)", 3, F(1, 216)),
        ("hits(d6!, 1)", 2, F(1, 6)),
        ("hits(d6!, 8)", 1, F(5, 36)),
        ("hits(d6!, 5) + hits(d6!, 5)", 1, F(5, 9)),
        ("2d6!kh1", 7, F(11, 36)),
        ("2d6!kl1", 7, F(1, 36)),
        ("max(d4!, d6!)", 7, 1 - F(14, 16) * F(5, 6)),
        ("better(d6!)", 7, F(11, 36)),
        ("(d2)d6!", 2, F(11, 12)),
        ("hits(4dF, 1)", 4, F(1, 81)),
    ],
)
def test_exploding_dice_and_their_relatives(dice, dc, win):
    assert one_check(rule("before roll", f"dice = {dice}"), dc=dc)["win"] == win


def test_exploding_hits_are_rolled_as_they_are_listed():
    dice, rng = exploding_hits(6, 4), Random(1)
    rolls = [dice.roll(rng) for _ in range(6000)]
    assert all(abs(rolls.count(hits) / 6000 - dice.pmf.chance(hits, hits)) < 0.02 for hits in range(4))


SKILLED = """format = 1
extends = "classic"
set = { dc = 15, successes = 1, failures = 1, skills = ["arcana", "stealth"] }
character = [{ name = "A", skills = { arcana = 5, stealth = 3 } }]
"""
FAVOURED = rule("before roll", "bonus += 10", "skill == 'stealth'")


class Favours(HouseRule):
    def before_check(self, scene, check):
        check.bonus += 10 if check.skill == "stealth" else 0


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (FAVOURED, []),
        (rule("before roll", "bonus += 10", "modifier < 5"), []),
        (FAVOURED + rule("turn start", "if check(15, 'arcana', 'stealth') then end win else end loss"), []),
        ("", [Favours]),
        ('[[action]]\nskills = ["arcana", "stealth"]', [Favours]),
    ],
)
def test_a_skill_that_a_rule_favours_is_a_choice(body, rules):
    setup = setup_of(body, SKILLED, rules)
    assert (figures(setup)["win"], figures(setup, "optimal")["win"]) == (F(11, 20), F(19, 20))


def test_only_the_best_skill_is_weighed_where_no_rule_tells_them_apart():
    system = setup_of("", SKILLED, ["criticals", "momentum"]).build()
    assert system.skills_to_weigh(0, system.skills) == ["arcana"]


@pytest.mark.parametrize(
    ("first", "second", "reported"),
    [
        (rule("before roll", "dc += 2"), rule("before roll", "dc = 12"), True),
        (rule("before roll", "bonus += 2"), rule("after roll", "bonus = 1"), True),
        (rule("before roll", "dice = 2d10"), rule("before roll", "dice = 3d6"), True),
        (rule("success", "worth = 2"), rule("success", "worth = 3"), True),
        (rule("success", "heat += 1"), rule("success", "heat = 0"), True),
        (rule("before roll", "dc += 2"), rule("before roll", "dc = dc + 1"), False),
        (rule("before roll", "dc += 2"), rule("before roll", "dc = 12", "position == 1"), False),
        (rule("before roll", "bonus += 2"), rule("after roll", "bonus = 1", "missed"), False),
        (rule("before roll", "dice = 2d10"), rule("before roll", "dice = better(dice)"), False),
        (rule("success", "heat += 1"), rule("success", "heat = 0", "heat > 0"), False),
    ],
)
def test_an_effect_that_is_always_overwritten_is_reported(first, second, reported):
    notices = solve(setup_of("counters = { heat = 0 }\n" + first + second)).notices
    lines = [notice.split(":")[0] for notice in notices if "overwritten" in notice]
    assert lines == (["challenge.toml, line 8"] if reported else [])


def test_an_action_names_its_check():
    names = set()

    class Notes(HouseRule):
        def before_check(self, scene, check):
            names.add(check.name)

    actions = '[[action]]\nname = "Climb"\n[[action]]\nname = "Scout"\ncounts = false\n'
    solve(setup_of(actions + '[[ending]]\nname = "win"\nif = "successes >= 1"', BASIC, [Notes]), "optimal")
    assert names == {"Climb", "Scout"}


@pytest.mark.parametrize("late", ["bonus += 3", "dc -= 3", "modifier += 1, bonus += 2"])
def test_what_is_added_after_the_roll_is_not_added_again_after_a_reroll(late):
    rules = [house(rule("after roll", late)), "rerolls"]
    assert one_check("", rules)["win"] == 1 - F(7, 20) ** 2


def test_a_late_die_is_rolled_once_for_a_check():
    win = one_check(rule("after roll", "bonus += d4", "missed") + rule("after roll", "reroll", "missed"))["win"]
    assert win == share(max(first, second) + die >= 11 for first, second, die in product(D20, D20, range(1, 5)))


def test_a_rule_that_says_how_often_in_a_check_adds_again():
    twice = 'limit = { times = 2, per = "check" }'
    paid = rule("after roll", "bonus += 3", "missed", twice) + rule("after roll", "reroll", "missed")
    assert one_check(paid)["win"] == 1 - F(7, 20) * F(4, 20)
