"""Scenes that mix ways, spends, outcomes and consequences, through the questions and against the simulator."""

import json
from pathlib import Path

import pytest

import markov_skill as ms
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.diagnostics.help import helping_in
from markov_skill.language import Text, load
from tests.language.helpers import figures, rule
from tests.scenes.support import WALL, obstacle, scene
from tests.systems.test_against_simulator import assert_agrees

MIXED = Path(__file__).with_name("mixed")
SCENES = sorted(path.stem for path in MIXED.glob("*.toml"))
LADDER = '[[outcome]]\nname = "Clean"\nwon = true\nmax_failures = 0\n[[outcome]]\nname = "Through"\nwon = true\n'


def mixed(name):
    return ms.challenge(MIXED / f"{name}.toml")


def written(body, game="5e", party="[4]", **settings):
    return ms.challenge(Text(f'format = 1\nextends = "{game}"\nparty = {party}\n{body}'), **settings)


def flat(answer):
    return " ".join(answer.to_text().split())


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENES)
def test_the_simulator_agrees(name):
    assert_agrees(mixed(name).setup, "typical")


@pytest.mark.parametrize("name", ["mine", "storm", "trial"])
def test_where_help_changes_the_odds_it_is_not_said_that_nobody_can(name):
    assert helping_in(mixed(name).setup).why_nobody == ""


def test_a_party_of_one_is_told_nothing_of_who_may_help():
    text = flat(written(WALL).solve())
    assert "the party has one character" in text
    assert "If nobody Helps" not in text and "anyone may Help" not in text


@pytest.mark.parametrize("source", ["pf2e-infiltration", MIXED / "mine.toml", MIXED / "storm.toml"])
def test_raised_dcs_are_not_taken_for_the_usual_ones(source):
    setup = load(source)
    assert dcs_of(setup) == setup.build().dcs()


def test_an_actions_dc_is_the_one_that_is_written_though_all_have_fallen_before_it_is_open():
    setup = mixed("trial").setup
    assert dcs_of(setup) == setup.build().dcs() | {"Object (history)": 18, "Object (insight)": 20}
    assert "skills" not in setup.settings


def test_a_rule_that_moves_one_obstacles_dc_is_seen():
    setup = scene("5e", WALL + obstacle("Door", 10) + rule("before roll", "dc += 2 + failures", "obstacle == 2"))
    assert dcs_of(setup) == {"Wall: Athletics": 15, "Door: Athletics": 12}


def test_an_obstacle_that_each_must_pass_is_one_obstacle_with_its_own_dials():
    each = written(WALL + "each = true\n", party="[4, 4]", help=False, failures=1)
    assert each.solve("typical").context.dcs == {"Wall: Athletics": 15}
    assert figures(each.setup.with_settings({"dc_shift_1": 5, "needs_1": 2}))["win"] == 0.25**4


def test_an_outcome_may_ask_for_successes_at_a_whole_obstacle_that_each_must_pass():
    outcome = '[[outcome]]\nname = "Both"\nways = { Wall = 2 }\n'
    each = written(WALL + "each = true\n" + obstacle("Cliff", 99) + outcome, party="[4, 4]", help=False, failures=1)
    assert each.solve("typical").outcomes[0].chance == 0.25


def test_an_outcome_about_exhaustion_is_shown_how_to_say_whose():
    body = WALL + 'on_miss = { exhaustion = 1 }\n[[outcome]]\nname = "Fresh"\nif = "%s"\n'
    with pytest.raises(ms.InputError, match=r"line 10.*party_sum"):
        written(body % "exhaustion == 0").solve()
    assert written(body % "party_sum(exhaustion) == 0").solve("typical").outcomes[0].chance == 0.5


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ('damage = "2d6"', "It belongs in on_miss"),
        ("on_failure = { damage = 1 }", "Did you mean 'on_miss'"),
        ("dc = 15", "Each skill has its own"),
        ('[[outcome]]\nname = "Hurt"\nmin_failures = 2', 'if = "failures >= 2"'),
        ("[[threshold]]\nrounds = 2", "reaches = { rounds = 3 }"),
    ],
)
def test_a_key_in_the_wrong_place_is_shown_the_right_one(slip, advice):
    with pytest.raises(ms.InputError, match=r"line \d") as error:
        written(WALL + slip).solve()
    assert advice in str(error.value)


def test_a_level_that_no_dc_follows_says_how_to_use_it():
    assert 'write "dc"' in written(WALL, "pf2e-chase", level=3).solve("typical").notices[0]
    assert not written(WALL.replace("15", '"dc"'), "pf2e-chase", level=3).solve("typical").notices


def test_a_comparison_has_the_outcomes_and_the_costs():
    game = written(WALL + "on_miss = { damage = 4 }\n" + LADDER, failures=2)
    comparison = ms.compare(game, game.with_settings(dc_shift=5))
    assert "checks damage" in flat(comparison) and "Clean 50.0% 25.0% Through 25.0% 18.8%" in flat(comparison)
    assert json.loads(comparison.to_json())["variants"][1]["outcomes"][1]["or_better"]["exact"] == "7/16"


@pytest.mark.slow
def test_dc_for_a_cost_passes_over_scenes_that_nobody_wins():
    """Damage at the door rises with the DCs, and falls again once nobody gets that far."""
    game = written(obstacle("Wall", 10, needs=3) + obstacle("Door", 10) + "on_miss = { damage = 10 }\n")
    assert game.dc_for("damage=0.5").best.win > 0.05


def test_the_handout_marks_a_hidden_skill_and_counts_on_nobody_to_roll_it():
    text = flat(mixed("gala").handout(play="typical"))
    assert "Performance 19 (hidden)" in text and "Crafting 17 (trained, hidden)" in text
    assert "Sol Diplomacy +12, 50%" in text and "Performance +12" not in text


@pytest.mark.parametrize("format", ["text", "json", "html", "markdown"])
def test_the_players_copy_has_no_secret(format):
    text = getattr(mixed("gala").handout(players=True), f"to_{format}")().lower()
    assert "diplomacy" in text
    assert not [secret for secret in ("performance", "crafting", "weakness", "gossip", "patron") if secret in text]


def test_advantage_is_spent_before_the_die_of_guidance_is_seen():
    ann = '[[character]]\nname = "Ann"\nmodifier = 0\nguidance = true\ninspiration = 1\n'
    game = ms.challenge(Text(f'format = 1\nextends = "5e"\n{ann}{WALL}'), edition=2014)
    log = flat(game.log(seed=1))
    assert log.index("Spend inspiration?") < log.index("d4 rolls")


def test_a_miss_that_is_turned_into_a_pass_earns_a_token():
    task = written('[[spend]]\nname = "Fate"\ngives = "pass"\n', "dramatic-task", tokens=1, max_rounds=1)
    assert task.solve("typical").win == 1


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ('[[spend]]\nname = "Wish"\ngives = "2 successes"', "line 9: .*Did you mean 'success'"),
        ('[[spend]]\nname = "Wish"\ngives = "pass"\nuses = "1/day"', "line 10: .*as in uses = 2"),
        ('[[spend]]\nname = "Wish"\ngives = "pass"\nuses = "once a day"', "line 10: .*as in uses = 2"),
        ("on_miss = { costs = { gold = 1 } }\n[[threshold]]\nreaches = { gld = 2 }", "line 9: .*Did you mean 'gold'"),
        ("on_miss = { exhaustion = 1 }\n[[threshold]]\nreaches = { exhaustion = 2 }", "line 9: .*whole party"),
        ('[set]\naim = "Unseen"', r"line 8: .*under \[\[outcome\]\]"),
    ],
)
def test_a_slip_is_told_in_the_words_of_its_key(slip, message):
    with pytest.raises(ms.InputError, match=message):
        written(WALL + slip).solve()


def test_a_threshold_or_a_goal_that_cannot_be_reached_is_noticed():
    def notices(failures, goal):
        threshold = f"[[threshold]]\nfailures = {failures}\nraise_dcs = 1\n"
        return " ".join(written(WALL + threshold, goal=goal).solve("typical").notices)

    assert notices(2, goal=0) == ""
    assert "line 7: this threshold is never reached" in notices(4, goal=0)
    assert "The goal is 2, but the obstacles need only 1 success" in notices(2, goal=2)


def test_the_handout_tells_a_threshold_of_rounds_as_it_is_played():
    body = WALL + "[[threshold]]\nreaches = { rounds = 2 }\ndamage = 10\n"
    game = written(body, party="[4, 4]", help=False, max_rounds=2)
    assert "As round 2 begins: Everyone takes 10 damage." in flat(game.handout(play="typical"))
    assert figures(game.setup)["damage"] == 0.5**2 * 20


def test_the_handout_of_a_pursuit_has_the_dc_to_aid_and_says_where_progress_goes():
    body = WALL + "on_clear = { progress = 1 }\n" + obstacle("Gate", 15) + obstacle("Roof", 15) + obstacle("Quay", 15)
    sheet = written(body, "pf2e-chase", "[4, 4]", role="pursuing", aid=True, aid_dc=13).handout(play="typical")
    assert "Aid DC 13." in flat(sheet) and "Progress +1 at the next obstacle." in flat(sheet)
    assert sheet.boxes == []


@pytest.mark.parametrize(("order", "told"), [("fixed", "in the order listed"), ("free", "in any order")])
def test_the_handout_says_who_goes_next(order, told):
    rules = written(WALL, party="[4, 4]", order=order).handout(players=True).rules
    assert [line for line in rules if "once a round" in line] == [f"Each character acts once a round, {told}."]
