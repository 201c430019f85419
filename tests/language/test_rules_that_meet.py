"""Rules that are each right alone must be right together, whatever the compiler leaves uncounted."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import pairwise, product

import pytest

from markov_skill.errors import InputError, LimitError
from markov_skill.language import Text, load
from markov_skill.rules import Character, Party
from tests.language.helpers import BASIC, CLASSIC, figures, rule, setup_of

ONE_CHECK = 'format = 1\nextends = "classic"\nparty = [0]\nset = { dc = 16, successes = 1, failures = 1 }\n'
FIRST_SUCCESS_WINS = '[[ending]]\nname = "win"\nif = "successes >= 1"\n'


def test_an_obstacle_gets_all_of_a_checks_worth_though_successes_are_only_compared_with_0():
    head = 'format = 1\nextends = "5e"\nparty = [0]\nset = { failures = 1 }\n'
    body = '[[obstacle]]\nname = "Wall"\nneeds = 2\nskills = { athletics = 11 }\n'
    body += rule("success", "worth += margin / 5") + rule("before roll", "bonus += 2", "successes == 0")
    assert figures(setup_of(body, head))["win"] == F(7, 20) + F(5, 20) * F(10, 20)


@pytest.mark.parametrize(
    ("worth", "paid", "gold"),
    [("d6", "worth", F(7, 2)), ("d2!", "min(worth, 4)", F(1, 2) + F(3, 4) + F(4, 4))],
)
def test_a_later_rule_reads_all_of_a_checks_worth(worth, paid, gold):
    body = 'party = [20]\ngains = "gold"\n' + rule("success", f"worth = {worth}")
    assert figures(setup_of(body + rule("after check", f"gold += {paid}") + FIRST_SUCCESS_WINS, BASIC))["gold"] == gold


@pytest.mark.parametrize("gain", ["worth = d2!", "successes += d2! - 1"])
def test_exploding_dice_carry_a_track_past_its_limit(gain):
    body = 'gains = "gold"\n' + rule("success", gain) + rule("end", "gold += min(successes, 4)")
    assert figures(setup_of(body, ONE_CHECK, dc=1))["gold"] == F(1, 2) + F(3, 4) + F(4, 4)


def test_what_is_taken_back_is_taken_from_the_whole_of_an_exploding_die():
    body = rule("success", "failures += d2!, failures -= 2, worth = 0, if failures == 0 then worth = 1")
    assert figures(setup_of(body, ONE_CHECK, dc=1))["win"] == F(1, 2)


def test_a_total_of_exploding_dice_is_refused_and_not_cut_short():
    body = 'gains = "gold"\n' + rule("success", "worth = d4!") + rule("after check", "gold += worth")
    with pytest.raises(LimitError, match="no highest total"):
        figures(setup_of(body))


@pytest.mark.parametrize(
    ("effect", "more"),
    [
        ("luck -= 1, bonus += 2", ""),
        ("luck -= 1, dc -= 2", ""),
        ("bonus = bonus + 2", ""),
        ("let gift = 2, bonus += gift", ""),
        ("if natural < 20 then modifier += 2", ""),
        ("bonus += 2, passed = total >= dc", ""),
        ("bonus += 2", 'else = "luck = 0"'),
        ("bonus += 2", "limit = 2"),
    ],
)
def test_a_late_bonus_is_added_once_a_check_however_it_is_written(effect, more):
    body = "counters = { luck = { start = 2, min = 0 } }\n" + rule("after roll", effect, "missed and luck > 0", more)
    assert figures(setup_of(body, ONE_CHECK, ["rerolls"]))["win"] == 1 - F(13, 20) ** 2


def test_a_late_bonus_that_the_first_roll_did_not_earn_can_come_with_the_second():
    body = rule("after roll", "if natural == 15 then bonus += 1")
    assert figures(setup_of(body, ONE_CHECK, ["rerolls"]))["win"] == 1 - F(14, 20) ** 2


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("", ["criticals", "rerolls"]),
        ("", ["rerolls", "criticals"]),
        (rule("after roll", "reroll", "missed"), ["criticals"]),
        (rule("after roll", "passed = total >= dc"), ["criticals", "rerolls"]),
    ],
)
@pytest.mark.parametrize(("dc", "miss"), [(1, F(1, 20)), (30, F(19, 20))])
def test_a_fumble_may_be_rerolled_and_a_critical_is_not(body, rules, dc, miss):
    assert figures(setup_of(body, ONE_CHECK, rules, dc=dc))["win"] == 1 - miss**2


@pytest.mark.parametrize(
    ("game", "rules"),
    [("classic", ["criticals"]), ("death-saves", []), ("obsidian", []), ("victory-points", []), ("montage", [])],
)
def test_with_rerolls_a_higher_dc_is_never_easier(game, rules):
    setup = replace(load(game, [*rules, "rerolls"]), party=Party.of([9, 9]))
    for shifts in (range(-12, -6), range(-1, 3), range(8, 13), range(18, 22)):
        wins = [figures(setup.with_settings({"dc_shift": shift}))["win"] for shift in shifts]
        assert all(easier >= harder for easier, harder in pairwise(wins))


def test_a_critical_failure_in_a_dramatic_task_is_a_miss_that_may_be_rerolled():
    settings = {"tokens": 1, "max_rounds": 1, "modifier": 10, "critical_failures": True}
    setup = replace(load("dramatic-task", ["rerolls"]), party=Party.of([6])).with_settings(settings)
    assert figures(setup)["win"] == 1 - F(1, 36) ** 2


def test_inspiration_rerolls_a_fumble():
    head = 'format = 1\nextends = "5e"\nset = { failures = 1 }\nobstacle = { name = "Wall", skills = { climb = 5 } }\n'
    party = Party([Character("Ann", 9, counts={"inspiration": 1})])
    assert figures(replace(setup_of("", head, ["criticals"]), party=party))["win"] == 1 - F(1, 20) ** 2


def own_game(gain, setback, lost="alarm >= 4"):
    body = "party = [5]\ncounters = { progress = 0, alarm = 0 }\n"
    body += f'[[rule]]\nwhen = "success"\ndo = "{gain}"\n[[rule]]\nwhen = "failure"\ndo = "{setback}"\n'
    return body + f'[[ending]]\nname = "win"\nif = "progress >= 6"\n[[ending]]\nname = "loss"\nif = "{lost}"\n'


@pytest.mark.parametrize("others", [[], ["rising-dc"], [Text("format = 1\n" + rule("before roll", "dc += failures"))]])
@pytest.mark.parametrize("lost", ["alarm >= 4", "failures >= 4"])
def test_criticals_are_refused_where_a_games_own_counter_would_ignore_them(others, lost):
    with pytest.raises(InputError, match=r"counts each success in progress.* change progress by worth"):
        setup_of(own_game("progress += 1", "alarm += 1", lost), BASIC, ["criticals", *others]).checked()


def test_criticals_apply_once_that_counter_follows_worth():
    own = setup_of(own_game("progress += worth", "alarm += worth"), BASIC, ["criticals"])
    classic = setup_of("party = [5]", CLASSIC, ["criticals"], successes=6, failures=4)
    assert figures(own) == figures(classic)


@pytest.mark.parametrize(("disadvantage", "keep"), [(False, max), (True, min)])
def test_luck_rerolls_one_die_of_two_in_a_death_save(disadvantage, keep):
    faces = range(1, 21)
    kept = [keep(max(a, b), again if min(a, b) == 1 else min(a, b)) for a, b, again in product(faces, repeat=3)]
    settings = {"lucky": True, "disadvantage": disadvantage, "successes": 1, "failures": 1}
    found = figures(load("death-saves", ["advantage"]).with_settings(settings))
    assert (found["win"], found["checks"]) == (F(sum(face >= 10 for face in kept), len(kept)), 1)


def test_lucky_death_saves_with_advantage():
    found = figures(load("death-saves", ["advantage"]).with_settings({"lucky": True}))
    assert found["win"] == F(7896407867907, 8192000000000)


@pytest.mark.parametrize("word", ["sign", "left_out", "entries", "habits", "paths", "shipped", "named_values"])
@pytest.mark.parametrize("table", ["parameters", "counters", "values"])
def test_a_files_own_name_may_be_one_that_the_compiler_uses(word, table, tmp_path):
    (tmp_path / "game.toml").write_text(f"{CLASSIC}[{table}]\n{word} = 2\n" + rule("before roll", f"bonus += {word}"))
    wall = '[[obstacle]]\nname = "Wall"\nskills = { climb = 15 }\n'
    (tmp_path / "scene.toml").write_text(f'format = 1\nextends = "game.toml"\n{wall}')
    assert figures(load(str(tmp_path / "scene.toml"))) == figures(setup_of(wall, party_bonus=2))
