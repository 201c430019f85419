"""on_miss and its kin: against sums done by hand, against the same rules written out, and against the simulator."""

from fractions import Fraction as F
from random import Random
from statistics import fmean, stdev

import pytest

from markov_skill.analysis import solve
from markov_skill.errors import InputError
from markov_skill.language.source import Located
from markov_skill.rules.consequence import describe
from markov_skill.simulator.game import Game
from tests.language.helpers import figures, rule, setup_of

HALVES = 'format = 1\nextends = "5e"\nparty = [0, 0]\n'
"""Two characters who pass DC 11 half of the time."""


def obstacle(name="A", needs=1, more="", dc=11):
    return f'[[obstacle]]\nname = "{name}"\nneeds = {needs}\nskills = {{ athletics = {dc} }}\n{more}\n'


def scene(body, head=HALVES, **settings):
    return setup_of(body, head, **({"help": False} if "5e" in head else {}) | settings)


def missing(keys, needs=1, **settings):
    return scene(obstacle(needs=needs, more=f"on_miss = {keys}"), **settings)


def assert_simulator_agrees(setup, plays=400):
    system, solution = setup.checked(), solve(setup, "typical")
    found = {"win": solution.chance("win"), **solution.totals}
    game, tallies = Game.of(system, Random(1)), system.all_tallies()
    samples = []
    for _ in range(plays):
        won = game.play().name == "win"
        samples.append({"win": won} | {name: game.totals[name] for name in tallies})
    for name in samples[0]:
        values = [sample[name] for sample in samples]
        assert abs(fmean(values) - found[name].value) <= 4.5 * stdev(values) / plays**0.5 + 0.01, name


MISSES = F(7, 8)
"""Expected, in one success before three failures."""


@pytest.mark.parametrize(
    ("keys", "total", "each_miss"),
    [
        ('{ damage = "2d6" }', "damage", 7),
        ('{ damage = "d4 - 2" }', "damage", F(3, 4)),
        ('{ damage = "min(d2!, 3)" }', "damage", 2),
        ('{ damage = "(level)d4" }', "damage", F(25, 2)),
        ('{ damage = 3, who = "everyone" }', "damage", 6),
        ('{ damage = 3, who = "random", chance = "25%" }', "damage", F(3, 4)),
        ('{ damage = "d4", save = { con = 20 } }', "damage", F(5, 2) * F(15, 20)),  # typed numbers save at +4
        ('{ damage = "d4", save = { Strength = 25, dex_save = 15 }, half = true }', "damage", (F(5, 2) + 1) / 2),
        ('[{ damage = 6 }, {}, { damage = 3, who = "everyone" }]', "damage", 4),
        ('{ costs = { "Gold coins" = "d4 * 10" } }', "gold_coins", 25),
        ('{ costs = { days = 1 }, who = "everyone", save = { con = 5 }, damage = 1 }', "days", 1),
    ],
)
def test_totals(keys, total, each_miss):
    found = figures(setup := missing(keys))
    assert (found["win"], found[total], found["checks"]) == (F(7, 8), MISSES * each_miss, F(7, 4))
    assert_simulator_agrees(setup)


@pytest.mark.parametrize(
    ("keys", "needs", "win"),
    [
        ("{ counts_as = 2 }", 1, F(3, 4)),
        ("{ counts_as = 0 }", 2, 1),
        ("[{ counts_as = 3 }, { counts_as = 0 }]", 1, F(2, 3)),
        ("{ raise_dcs = 5 }", 1, 1 - F(1, 2) * F(3, 4)),
        ("{ progress = -1 }", 2, F(37, 64)),
        ("{ move_on = true }", 2, 1),
        ("{ move_on = true, counts_as = 3 }", 2, F(1, 4)),
    ],
)
def test_what_a_miss_does_to_the_party(keys, needs, win):
    setup = missing(keys, needs)
    assert figures(setup)["win"] == win
    assert_simulator_agrees(setup)


GAMES = {
    "5e": 'format = 1\nextends = "5e"\nparty = [1, 4, 2]\n',
    "classic": 'format = 1\nextends = "classic"\nparty = [1, 4, 2]\n',
    "pf2e-chase": 'format = 1\nextends = "pf2e-chase"\nparty = [1, 4, 2]\n',
}
WRITTEN_OUT = [
    ("on_miss = { raise_dcs = 2 }", "counters = { up = 0 }\n",
     rule("failure", "up += 2") + rule("before roll", "dc += up")),
    ("on_miss = { progress = -1 }", "", rule("after check", "progress -= 1", "missed")),
    ("on_pass = { costs = { oil = 'd4' } }", "tallies = ['oil']\n", rule("success", "oil += d4")),
    ("on_clear = { progress = 1 }", "", rule("obstacle cleared", "progress += 1")),
    (
        "on_miss = { who = 'everyone', save = { dex = 13 }, half = true, damage = 5 }",
        "tallies = ['damage']\n",
        rule("failure", "for everyone: damage += if save(13, 'dex') then 2 else 5"),
    ),
    (
        "on_miss = { who = 'random', lose_turn = true }",
        "counters = { frozen = { per = 'character' } }\n",
        rule("failure", "for a random character: frozen = true") + rule("turn start", "frozen = false, skip", "frozen"),
    ),
    (
        "threshold = { successes = 2, damage = 1, who = 'everyone' }",
        "tallies = ['damage']\n",
        rule("after check", "damage += 3", "successes >= 2", "limit = 1"),
    ),
]  # fmt: skip


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(("key", "names", "rules"), WRITTEN_OUT)
def test_a_key_equals_its_rules_in_every_game(game, key, names, rules):
    course = obstacle("A", 2) + obstacle("B", 2, dc=13)
    short, long = (scene(body, GAMES[game], order="fixed") for body in (f"{key}\n{course}", names + course + rules))
    assert figures(short) == figures(long)
    assert figures(short, "optimal")["win"] == figures(long, "optimal")["win"]


def test_rules_after_the_check_see_what_everyone_suffered_and_the_check_itself():
    hit = obstacle(more="on_miss = { who = 'everyone', damage = 2 }")
    noted = rule("after check", "seen += damage + worth + (natural == 1) + 10 * (position == 1)", "missed")
    found = figures(scene("tallies = ['seen']\n" + hit + noted, failures=1))
    assert found["seen"] == F(1, 2) * (4 + 1 + 10) + F(1, 20)


def test_an_obstacle_has_its_own_or_else_the_files():
    body = "on_miss = { damage = 1 }\n" + obstacle("A") + obstacle("B", more="on_miss = { damage = 10 }")
    found = figures(scene(body + obstacle("C", more="on_miss = {}"), failures=1))
    assert found["damage"] == F(1, 2) + F(10, 4)


def test_a_game_without_obstacles_takes_them_too():
    head = 'format = 1\nextends = "classic"\nparty = [0]\nset = { dc = 11, successes = 1 }\n'
    found = figures(scene("on_miss = { damage = 2 }\nthreshold = { failures = 2, raise_dcs = 5 }\n", head))
    assert (found["win"], found["damage"]) == (1 - F(3, 16), 2 * (F(3, 4) + F(3, 16)))


def test_at_a_group_check_each_who_missed_is_hit_and_the_party_pays_once():
    found = figures(scene(obstacle(more="group = true\non_miss = { damage = 1, costs = { days = 1 } }"), failures=1))
    assert (found["damage"], found["days"]) == (1, F(1, 4))
    found = figures(scene(obstacle(more="group = true\non_miss = { damage = 1, who = 'everyone' }"), failures=1))
    assert found["damage"] == F(2, 4)


def test_who_clears_an_obstacle_is_the_one_who_is_hit():
    body = "counters = { damage = { per = 'character' } }\n" + obstacle(more="on_clear = { damage = 1 }")
    found = figures(scene(body + rule("end", "end partial", "damage[2] == 1")))
    assert (found["partial"], found["damage"]) == (F(1, 4), F(7, 8))


def test_a_threshold_happens_once_and_may_count_a_cost():
    steps = "on_miss = { costs = { alarm = 2 }, progress = -1 }\nthreshold = { reaches = { alarm = 3 }, damage = 1 }\n"
    assert figures(scene(steps + obstacle()))["damage"] == F(1, 4)


def test_a_way_has_its_own_or_else_its_obstacles():
    ways = "".join(
        f"[[obstacle.way]]\nname = '{name}'\nskills = {{ athletics = 11 }}\n{more}\n"
        for name, more in (("B", "on_miss = { damage = 10 }\non_clear = { costs = { oil = 1 } }"), ("C", ""))
    )
    both = "[[obstacle]]\nname = 'A'\nways_needed = 'all'\non_miss = { damage = 1 }\non_clear = { damage = 100 }\n"
    found = figures(scene(both + ways, failures=1))
    assert (found["damage"], found["oil"]) == (F(10, 2) + F(1, 4) + F(100, 4), F(1, 2))


@pytest.mark.parametrize(("edition", "passes"), [(2024, [F(8, 20), F(6, 20)]), (2014, [F(1, 4), F(1, 4)])])
def test_exhaustion_hinders_later_checks(edition, passes):
    found = figures(missing("{ who = 'everyone', exhaustion = 1 }", edition=edition))
    assert found["win"] == 1 - F(1, 2) * (1 - passes[0]) * (1 - passes[1])
    assert found["exhaustion"] == 2 * (F(1, 2) + F(1, 2) * (1 - passes[0]) + 1 - found["win"])


@pytest.mark.parametrize(("edition", "levels", "saved"), [(2024, 2, F(6, 20)), (2014, 2, F(1, 2)), (2014, 3, F(1, 4))])
def test_exhaustion_hinders_saves(edition, levels, saved):
    worn = obstacle(dc=40, more=f"on_miss = {{ exhaustion = {levels} }}")
    body = "tallies = ['saved']\n" + worn + rule("after check", "saved += save(15, 'con')")
    assert figures(scene(body, failures=1, edition=edition))["saved"] == saved


def test_a_sixth_level_of_exhaustion_loses_unless_that_check_wins():
    assert figures(missing("{ exhaustion = 6 }"))["win"] == F(1, 2)
    assert figures(scene(obstacle(more="on_pass = { exhaustion = 6, who = 'everyone' }")))["win"] == F(7, 8)


def test_a_files_own_exhaustion_has_only_its_own_rules():
    own = "counters = { exhaustion = { per = 'character' } }\n" + obstacle(more="on_miss = { exhaustion = 6 }")
    found = figures(scene(own + rule("end", "end partial", "exhaustion[1] == 6")))
    assert (found["partial"], found["exhaustion"]) == (F(3, 8), 6 * MISSES)


def test_a_rule_can_give_and_take_exhaustion():
    rested = rule("round start", "for everyone: exhaustion = 0") + rule("start", "for everyone: exhaustion += 1")
    found = figures(scene(obstacle(more="on_miss = { exhaustion = 1 }") + rested))
    assert (found["win"], found["exhaustion"]) == (F(7, 8), 2 + MISSES)


def test_where_anyone_may_act_a_lost_turn_leaves_the_next_roll_to_another():
    pair = 'format = 1\nextends = "5e"\nparty = [0, -5]\n'
    found = figures(scene(obstacle(more="on_miss = { lose_turn = true }"), pair, order="anyone"))
    assert found["win"] == 1 - F(1, 2) * F(3, 4) * F(1, 2)


def test_a_natural_20_or_1_moves_a_pathfinder_save():
    body = (
        "tallies = ['saved']\n"
        + obstacle()
        + rule("start", "for 1: saved += save(30, 'will') + save(5, 'will'), end win")
    )
    assert figures(scene(body, GAMES["pf2e-chase"]))["saved"] == 1


def test_a_save_is_no_check():
    head = 'format = 1\nextends = "5e"\ncharacter = { name = "Ann", modifier = 0, guidance = true, inspiration = 1 }\n'
    body = "tallies = ['saved']\n" + obstacle() + rule("start", "for everyone: saved += save(15, 'wis'), end win")
    found = figures(scene(body, head, dc_shift=5))
    assert (found["saved"], found["checks"]) == (F(1, 2), 0)
    blessed = figures(scene(body + rule("before save", "bonus += d4, gain advantage"), head))
    assert blessed["saved"] == sum(1 - F(10 - bless, 20) ** 2 for bless in range(1, 5)) / 4


@pytest.mark.parametrize("typed", ["2d6 + 1 fire", "2d6 + 1  fire Damage"])
def test_damage_may_name_its_type(typed):
    setup = missing(f'{{ damage = "{typed}" }}', failures=1)
    assert figures(setup)["damage"] == 4
    assert "takes 2d6 + 1 fire damage." in describe(setup.build().obstacles[0].on_miss)


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ('{ damage = "2d6 or so" }', "neither a number nor dice"),
        ('{ damage = "lots" }', "neither a number nor dice"),
        ('{ damage = "d6!" }', r"min\(d6!, 100\)"),
        ("{ damage = -3 }", "under 0"),
        ("{ damge = 3 }", "Did you mean 'damage'"),
        ('"2d6"', "table in braces"),
        ('{ damage = 1, who = "all" }', "everyone"),
        ('{ who = "everyone", costs = { gold = 1 } }', "remove who"),
        ("{ save = { con = 13 }, progress = -1 }", "chance ="),
        ("{ save = { cno = 13 }, damage = 1 }", "no saving throw 'cno'"),
        ("{ save = 13, damage = 1 }", "con = 13"),
        ('{ save = { con = "hard" }, damage = 1 }', "no number"),
        ("{ half = true, damage = 1 }", "needs a save"),
        ("{ costs = { failures = 1 } }", "counts_as"),
        ("{ costs = { exhaustion = 1 } }", "beside costs"),
        ('{ costs = "gold" }', "gold = "),
        ("{ counts_as = -1 }", "from 0 to"),
        ("{ exhaustion = true }", "whole number"),
        ('{ chance = "25", damage = 1 }', "no chance"),
    ],
)
def test_a_slip_is_refused_at_its_line(keys, advice):
    with pytest.raises(InputError, match=advice) as error:
        missing(keys).checked()
    assert isinstance(error.value, Located) and error.value.line == 8


@pytest.mark.parametrize(
    ("game", "body", "advice"),
    [
        ("5e", "threshold = { damage = 1 }\n", "failures = 2"),
        ("5e", "threshold = { failures = 0 }\n", "1 or more"),
        ("5e", "threshold = { reaches = { alram = 2 } }\n", "alram"),
        ("5e", "on_clear = { counts_as = 2 }\n", "on_pass"),
        ("pf2e-chase", "on_miss = { counts_as = 2 }\n", "counts no failures"),
        ("classic", "on_miss = { move_on = true }\n", r"Add an \[\[obstacle"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(game, body, advice):
    with pytest.raises(InputError, match=f"line 4: .*{advice}"):
        scene(body, GAMES[game]).checked()
