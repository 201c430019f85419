"""What the party can spend, against chances worked out by hand."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import product
from random import Random

import pytest

from markov_skill.analysis import solve
from markov_skill.errors import InputError
from markov_skill.language import Text, load, starter
from markov_skill.rules import Character, Party
from markov_skill.simulator.game import Game
from tests import naive
from tests.language.helpers import BASIC, figures, rule, setup_of

D20 = range(1, 21)
PAIR = 'character = [{ name = "Ann", modifier = 0 }, { name = "Bob", modifier = 0 }]\n'
ONE_CHECK = 'format = 1\nextends = "classic"\nset = { dc = 16, successes = 1, failures = 1 }\n' + PAIR


def spend(gives, more="", name="Coin"):
    return f'[[spend]]\nname = "{name}"\ngives = "{gives}"\n{more}\n'


def obstacle(name, dc=16, more=""):
    return f'[[obstacle]]\nname = "{name}"\nskills = {{ climb = {dc} }}\n{more}\n'


def scene(body, game="5e", rules=(), party=None, **settings):
    setup = setup_of(body, f'format = 1\nextends = "{game}"\n{PAIR}', rules, **settings)
    return replace(setup, party=Party(party)) if party else setup


def win(setup, play="typical"):
    return figures(setup, play)["win"]


def share(outcomes):
    outcomes = list(outcomes)
    return F(sum(outcomes), len(outcomes))


def with_die(sides, dc=16):
    return share(face + die >= dc for face, die in product(D20, range(1, sides + 1)))


TWICE = 1 - F(3, 4) ** 2


@pytest.mark.parametrize(
    ("gives", "chance"),
    [
        ("success", 1),
        ("advantage", TWICE),
        ("reroll", TWICE),
        ("new roll", TWICE),
        ("1d10", with_die(10)),
        ("+3", F(8, 20)),
        ("pass", 1),
    ],
)
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_each_kind_works_with_obstacles_and_without(gives, chance, play):
    assert win(setup_of(spend(gives), ONE_CHECK), play) == chance
    assert win(scene(spend(gives) + obstacle("Wall"), failures=1, help=False), play) == chance


@pytest.mark.parametrize(
    ("who", "first", "second"),
    [("", TWICE, F(1, 4)), ('who = "Bob"', F(1, 4), TWICE), ('who = ["Ann", "Bob"]', TWICE, TWICE)],
)
def test_uses_are_shared_or_each_owners_own(who, first, second):
    assert win(setup_of(spend("advantage", who), ONE_CHECK, successes=2)) == first * second


def test_it_can_be_for_the_others_rolls_only():
    assert win(setup_of(spend("advantage", 'who = "Ann"\nfor = "others"'), ONE_CHECK, successes=2)) == F(1, 4) * TWICE


@pytest.mark.parametrize(("kept", "spent"), [("false", F(4, 20)), ("true", with_die(4) - F(1, 4))])
def test_a_die_is_spent_only_on_a_miss_that_it_could_turn(kept, spent):
    body = 'tallies = "used"\n' + spend("1d4", f"kept_on_miss = {kept}") + rule("end", "used += coin_spent")
    assert figures(setup_of(body, ONE_CHECK))["used"] == spent


def test_a_check_takes_one_reroll_and_then_one_die():
    body = "".join(spend(gives, "uses = 2", name) for gives, name in zip(["1d4", "reroll"] * 2, "ABCD", strict=True))
    assert win(setup_of(body, ONE_CHECK)) == F(1, 4) + F(3, 4) * with_die(4)


def test_a_house_rules_reroll_comes_before_a_die_too():
    assert win(setup_of(spend("1d4"), ONE_CHECK, ["rerolls"])) == F(1, 4) + F(3, 4) * with_die(4)


def test_a_reroll_is_of_the_lower_die():
    passes = share(max(a, b) >= 16 and max(min(a, b), again) >= 16 for a, b, again in product(D20, repeat=3))
    assert win(setup_of(spend("reroll"), ONE_CHECK, ["advantage"], disadvantage=True)) == passes


def test_a_reroll_of_several_dice_is_of_them_all():
    once = share(a + b >= 16 for a, b in product(range(1, 11), repeat=2))
    assert win(setup_of(spend("reroll") + rule("before roll", "dice = 2d10"), ONE_CHECK)) == 1 - (1 - once) ** 2


def test_advantage_is_saved_where_something_else_gives_it():
    setup = setup_of(spend("advantage"), ONE_CHECK, ["advantage"], advantage_for=1, successes=2)
    assert win(setup) == TWICE**2


def test_what_could_turn_a_miss_goes_by_the_verdicts():
    assert win(setup_of(spend("reroll"), ONE_CHECK, ["criticals"], dc=30)) == 1 - F(19, 20) ** 2
    body = 'tallies = "used"\n' + spend("+5") + rule("end", "used += coin_spent")
    assert figures(setup_of(body, ONE_CHECK, ["criticals"], dc=3))["used"] == F(1, 20)  # a 2, and never a fumble
    assert win(setup_of(spend("pass"), ONE_CHECK, ["criticals"])) == 1


def test_a_success_waits_for_the_last_failure_or_the_last_obstacle():
    found = figures(scene(spend("success") + obstacle("Wall") + obstacle("Gate", 11), failures=2, help=False))
    assert found["win"] == F(1, 4) + F(3, 4) * F(1, 2)
    assert found["checks"] == 1 + F(3, 4)


def test_a_success_is_only_for_its_obstacle():
    walls = obstacle("Wall") + obstacle("Gate", 11)
    assert win(
        scene(spend("success", 'at = "the gate"') + walls.replace("Gate", "The Gate"), failures=1, help=False)
    ) == F(1, 4)
    assert win(scene(spend("success", 'at = "Wall"') + walls, failures=1, help=False)) == F(1, 2)


@pytest.mark.parametrize("own", ["", "parameters = { needs = 1 }\n"])
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_a_spell_can_clear_a_whole_obstacle_and_no_more(own, play):
    body = own + spend("clear", 'at = "Wall"') + obstacle("Wall", more="needs = 3") + obstacle("Gate", 11, "needs = 2")
    assert win(scene(body, failures=1, help=False), play) == F(1, 4)


def test_clearing_earns_only_the_successes_that_were_lacking():
    earned = 'tallies = "earned"\n' + rule("end", "earned += successes")
    body = earned + spend("clear", 'who = "Bob"') + obstacle("Wall", 11, "needs = 3")
    found = figures(scene(body, failures=2, help=False))
    assert (found["win"], found["checks"], found["earned"]) == (1, 1, 3)


def test_clearing_counts_toward_a_goal_and_sets_off_what_it_passes():
    turning_point = "[[threshold]]\nsuccesses = 2\ncosts = { gold = 1 }\n"
    walls = obstacle("Wall", more="needs = 3\non_clear = { costs = { hours = 1 } }") + obstacle("Gate", 11, "needs = 5")
    found = figures(scene(turning_point + spend("clear", 'at = "Wall"') + walls, failures=1, help=False, goal=4))
    assert (found["win"], found["gold"], found["hours"]) == (F(1, 2), 1, 1)


def test_clearing_takes_one_way_even_if_it_is_not_the_first():
    ways = "".join(f'[[obstacle.way]]\nname = "{name}"\nneeds = 2\nskills = {{ climb = 11 }}\n' for name in "AB")
    for needed, chance in [(1, 1), (2, F(1, 4))]:
        body = spend("clear", 'at = "B"') + f'[[obstacle]]\nname = "Keep"\nways_needed = {needed}\n' + ways
        assert win(scene(body, failures=1, help=False)) == chance


def test_where_each_must_pass_he_clears_only_his_own_way():
    body = spend("clear", 'who = "Bob"') + obstacle("Wall", 11, "each = true\nneeds = 2")
    assert win(scene(body, failures=1, help=False, order="free")) == F(1, 4)


@pytest.mark.parametrize(("order", "chance"), [("fixed", F(1, 4)), ("free", 1), ("anyone", 1)])
def test_its_owner_goes_first_where_the_order_allows(order, chance):
    setup = scene(spend("success", 'who = "Bob"') + obstacle("Wall"), failures=1, help=False, order=order)
    assert win(setup) == chance


def test_a_success_is_spent_when_nobody_has_a_skill_left():
    body = spend("success") + obstacle("Wall", 1, "needs = 2") + obstacle("Gate", 1).replace("climb", "swim")
    assert win(scene(body, help=False, skill_limit="party")) == 1


WAYS = """[[obstacle]]
name = "The keep"
way = [{ name = "Wall", needs = 2, skills = { climb = 11 } }, { name = "Door", needs = %d, skills = { pick = 21 } }]
"""


@pytest.mark.parametrize(
    ("at", "door_needs", "chance"),
    [("The keep", 1, F(1, 2)), ("Door", 1, 1), ("Door", 2, F(1, 4)), ("Wall", 1, F(1, 2))],
)
def test_a_success_goes_to_a_way(at, door_needs, chance):
    assert win(scene(spend("success", f'at = "{at}"') + WAYS % door_needs, failures=1, help=False)) == chance


def test_the_best_play_chooses_the_way_for_a_success():
    assert win(scene(spend("success") + WAYS % 1, failures=1, help=False), "optimal") == 1


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_spends_of_every_kind_together_agree_with_plain_enumeration(play):
    body = rule("before roll", "dice = d4") + spend("success", 'who = "Bob"', "A") + spend("advantage", name="B")
    body += spend("reroll", 'who = "Ann"', "C") + spend("1d2", "kept_on_miss = true", "D")
    setup = setup_of(body, ONE_CHECK, dc=4, successes=3, failures=2)
    naive.assert_agrees(solve(setup, play), naive.solve(setup, play))


def ann(**counts):
    return [Character("Ann", 0, counts=counts)]


@pytest.mark.parametrize(
    ("column", "edition", "chance", "checks"),
    [
        ("inspiration", "2024", TWICE, F(7, 4)),
        ("inspiration", "2014", TWICE, 1),
        ("lucky", "2024", TWICE, 1),
        ("lucky", "2014", TWICE, F(7, 4)),
        ("tides_of_chaos", "2024", TWICE, 1),
        ("tactical_mind", "2024", with_die(10), 1),
        ("dark_ones_own_luck", "2014", with_die(10), 1),
        ("bardic_inspiration", "2024", F(1, 4), 1),
    ],
)
def test_what_a_5e_sheet_gives(column, edition, chance, checks):
    found = figures(scene(obstacle("Wall"), party=ann(**{column: 1}), failures=1, edition=edition))
    assert (found["win"], found["checks"]) == (chance, checks)


def test_the_bard_with_the_larger_die_gives_it():
    bards = [Character(f"Bard {die}", 0, counts={"bardic_inspiration": 1, "bardic_die": die}) for die in (6, 10)]
    assert win(scene(obstacle("Wall"), party=[*ann(), *bards], failures=1, help=False)) == with_die(10)


def test_hero_points_count_in_victory_points_and_in_a_game_built_on_it():
    for setup in (load("victory-points"), scene("", "victory-points")):
        setup = replace(setup, party=Party(ann(hero_points=2))).with_settings({"goal": 1, "max_rounds": 1, "dc": 16})
        assert win(setup) == TWICE


@pytest.mark.parametrize(("spent", "most"), [("gone", "count('hero_points')"), ("hero_points_spent", "1")])
def test_a_file_that_plays_hero_points_by_its_own_rule_does_not_get_them_twice(spent, most):
    own = f"counters.{spent} = 0\n" + rule("after roll", f"{spent} += 1, reroll", f"missed and {spent} < {most}")
    setup = scene(own, "victory-points", party=ann(hero_points=1), goal=1, max_rounds=2, dc=20)
    assert win(setup) == 1 - F(19, 20) ** 3


@pytest.mark.parametrize(("game", "name"), [("5e", "Inspiration"), ("pf2e-chase", "A hero point")])
def test_the_old_counters_and_rule_names_still_serve(game, name):
    walls = obstacle("Wall", more="needs = 1")
    counter = "inspiration_spent" if game == "5e" else "hero_points_spent"
    party = ann(inspiration=1, hero_points=1)
    body = (
        'tallies = "used"\n' + rule("end", f"used += party_sum({counter})") + rule("after check", "end partial") + walls
    )
    assert figures(scene(body, game, party=party))["used"] == F(3, 4)
    assert figures(scene(f'without = "{name}"\n{body}', game, party=party))["used"] == 0


def test_what_is_left_can_be_asked_and_more_can_be_given():
    system = scene(spend("1d4", "uses = 2", "Lucky coin") + obstacle("Wall"), party=ann(tactical_mind=3)).checked()
    game = Game.of(system, Random(0), None)
    game.play(0)
    by_name = {spend.name.lower(): spend for spend in system.spends}
    inspiration, mind, coin = (by_name[name] for name in ("inspiration", "tactical mind", "lucky coin"))
    assert [each.left(game, 0) for each in (inspiration, mind, coin)] == [0, 3, 2]
    inspiration.give(game, 0)
    coin.give(game, 0)
    assert (inspiration.left(game, 0), coin.left(game)) == (1, 3)
    assert mind.meaning(0) == "+d10 to a miss, kept if it still misses"


def test_an_owner_whom_party_size_leaves_out_takes_his_uses_along():
    assert win(setup_of(spend("success", 'who = "Bob"'), ONE_CHECK, party_size=1)) == F(1, 4)


@pytest.mark.parametrize("edition", ["2014", "2024"])
def test_a_copy_of_the_game_spends_as_the_game_does(edition):
    party = Party([Character("Ann", 2, counts={"inspiration": 1, "lucky": 1, "tactical_mind": 1})])
    copy, game = (replace(load(source), party=party) for source in (Text(starter("5e")), "5e"))
    assert figures(copy.with_settings({"edition": edition})) == figures(game.with_settings({"edition": edition}))


def test_a_rule_may_read_the_uses_of_a_feature_that_nobody_has():
    assert win(scene(obstacle("Wall") + rule("before roll", "bonus += lucky_spent"), failures=1, help=False)) == F(1, 4)


def test_a_rule_can_give_a_use_back():
    body = spend("advantage") + rule("success", "coin_spent -= 1")
    assert win(setup_of(body, ONE_CHECK, successes=3)) == TWICE**3


@pytest.mark.parametrize("game", ["stalker0", "obsidian", "montage", "clocks", "death-saves", "involved"])
@pytest.mark.parametrize("gives", ["advantage", "reroll", "+3", "pass"])
def test_a_game_with_dice_or_turns_of_its_own_gains_by_a_spend(game, gives):
    plain, spending = (load(game, rules) for rules in ([], [Text("format = 1\n" + spend(gives))]))
    assert float(solve(spending).chance("win")) > float(solve(plain).chance("win"))


def test_where_each_must_pass_a_success_is_its_owners_own():
    body = spend("success", 'who = "Bob"\nuses = 2') + obstacle("Wall", 11, "each = true")
    found = figures(scene(body, failures=1, help=False, order="free"), "optimal")
    assert (found["win"], found["checks"]) == (F(1, 2), 1)


def test_a_house_rule_can_bring_a_spend():
    assert win(setup_of("", ONE_CHECK, [Text("format = 1\n" + spend("reroll"))])) == TWICE


@pytest.mark.parametrize(
    ("body", "line", "advice"),
    [
        (spend("sucess"), 6, "Did you mean 'success'"),
        (spend("disadvantage"), 6, "Or give dice or a number"),
        (spend("-2"), 6, "adds nothing"),
        (spend("reroll", 'who = "Anne"'), 7, "Ann, Bob"),
        (spend("reroll", 'at = "Wal"') + obstacle("Wall"), 7, "Choose from: Wall"),
        (spend("reroll", "uses = -1"), 7, "from 0 to 100"),
        (spend("reroll", "uses = \"count('lucky')\""), 7, 'who = "everyone"'),
        (spend("reroll", "use = 2"), 7, "Did you mean 'uses'"),
        (spend("reroll", "kept_on_miss = true"), 7, "Remove it"),
        (spend("reroll", 'for = "others"'), 7, "Add who"),
        (spend("reroll") + spend("pass"), 9, "Give each its own name"),
        (spend("success", 'at = "Wall"') + obstacle("Wall", more="group = true"), 7, 'gives = "pass"'),
    ],
)
def test_a_slip_is_refused_with_its_line_and_the_way_out(body, line, advice):
    with pytest.raises(InputError, match=f"line {line}: .*{advice}"):
        scene(body).checked()


def test_a_success_is_refused_where_none_are_counted():
    with pytest.raises(InputError, match="counts no successes"):
        setup_of(spend("success") + rule("failure", "end loss"), BASIC).checked()
    with pytest.raises(InputError, match="this challenge has none"):
        setup_of(spend("success", 'at = "Wall"')).checked()
    with pytest.raises(InputError, match="no obstacle to clear"):
        setup_of(spend("clear")).checked()


@pytest.mark.parametrize(
    ("sheet", "chance"),
    [
        ({"traits": frozenset({"silver_tongue"})}, 1),
        ({"traits": frozenset({"reliable_talent"}), "lists": {"proficient": ("persuasion",)}}, 1),
        ({"lists": {"least_roll_10": ("persuasion",)}}, 1),
        ({"lists": {"least_roll_8": ("arcana",)}}, F(12, 20)),
    ],
)
def test_a_least_roll_is_always_on_and_draws_him_to_its_skill(sheet, chance):
    party = [Character("Ann", skills={"arcana": 6, "persuasion": 5}, **sheet)]
    body = '[[obstacle]]\nname = "Guard"\nskills = { arcana = 15, persuasion = 15 }\n'
    assert win(scene(body, party=party, failures=1)) == chance


@pytest.mark.parametrize("game", ["pf2e-chase", "victory-points"])
@pytest.mark.parametrize(("dc", "chance"), [(17, 1), (18, 1 - F(8, 20) ** 2)])
def test_assurance_is_taken_where_it_passes_and_ignores_bonuses(game, dc, chance):
    party = [Character("Ann", skills={"climb": 9}, level=5, counts={"hero_points": 1}, lists={"assurance": ("climb",)})]
    body = obstacle("Wall", dc, "needs = 1") + rule("failure", "end loss")
    assert win(scene(body, game, party=party)) == chance
    late_penalty = rule("before roll", "bonus -= 2", f"{dc} == 17")
    assert win(scene(body + late_penalty, game, party=party)) == chance
