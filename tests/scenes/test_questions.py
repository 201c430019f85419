"""Answers in a scene's own terms."""

import pickle
import re
from fractions import Fraction as F

import pytest

import markov_skill as ms
from markov_skill import analysis
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.diagnostics.obstacles import approaches
from markov_skill.language import Text, load, shipped
from markov_skill.language.library import starter_for
from markov_skill.searches.targets import _obstacle_dials
from tests.language.helpers import figures, rule
from tests.scenes.support import FILES, WALL, character, scene

HEIST = ms.challenge(FILES / "heist.toml")


def flat(text):
    return " ".join(text.split())


def test_each_characters_chance_comes_from_the_rules():
    wall, *_ = approaches(HEIST.setup)
    chances = {(each.character, each.skill): each.chance.exact for each in wall.prospects}
    assert chances["Rogue", "stealth"] == F(17, 20)  # with neither his inspiration nor guidance
    assert chances["Paladin", "stealth"] == F(7, 20) ** 2
    assert (wall.best_at("athletics").character, wall.best_of("Wizard").skill) == ("Paladin", "stealth")

    def only(setup):
        ((prospect,),) = [each.prospects for each in approaches(setup)]
        return prospect.dc, prospect.chance.exact

    assert only(scene("pf2e-chase", party="[-6]")) == (15, F(1, 20))
    assert only(scene("5e", rules=["bonus-die"], dc_shift=1)) == (16, F(21, 40))
    assert only(scene("5e", WALL + rule("before roll", "dc += 2 * round"))) == (17, F(7, 20))
    storm = "[counters]\nstorm = 0\n" + rule("start", "storm = chance(1/4)") + rule("before roll", "bonus -= 4 * storm")
    assert only(scene("5e", storm + WALL)) == (15, F(8, 20))


@pytest.mark.parametrize("test", ["highest_die == 6", "showing(1) == 0", "natural > 9 and matching >= 2"])
def test_a_characters_chance_follows_rules_about_single_dice(test):
    rules = rule("before roll", "dice = 3d6") + rule("after roll", "bonus += 2", test) + rule("failure", "end loss")
    setup = scene("basic", rules + WALL)
    ((prospect,),) = [each.prospects for each in approaches(setup)]
    assert prospect.chance == analysis.solve(setup).chance("win") > F(3, 8)


def test_the_dc_of_a_rules_check_is_the_same_whether_it_is_read_off_the_file_or_met_in_play():
    def dcs(formula):
        return dcs_of(scene("5e", WALL + rule("failure", f"if not check({formula}) then end loss"), dc_shift=2))

    assert dcs("12") == dcs("12 + min(round, 0)")
    assert dcs("12")["resist"] == 14


def test_the_best_play_and_its_advice_come_from_one_set_of_tables():
    passes = []
    game = ms.challenge(FILES / "heist.toml", progress=lambda task, done, total: passes.append((task, done)))
    odds = game.solve("optimal")
    assert odds.plays.improvements == HEIST.solve().plays.improvements != []
    assert passes.count(("Weighing choices", 0)) == 1
    assert pickle.loads(pickle.dumps(odds)) == odds


def test_dc_for_nudges_only_a_few_obstacles_of_a_long_scene_from_the_first_to_the_last():
    setup = scene("5e", "".join(WALL.replace("Wall", f"Wall {number}") for number in range(21)))
    assert _obstacle_dials(setup) == [f"dc_shift_{number}" for number in (1, 5, 9, 13, 17, 21)]


@pytest.mark.parametrize(("settings", "order"), [({}, "fixed"), ({"order": "free"}, "free")])
def test_an_answer_names_the_order_of_turns_even_if_the_file_does_not(settings, order):
    game = ms.challenge(f'format = 1\nextends = "5e"\n{WALL}', **settings)
    assert f"Settings: failures=3, order={order}." in flat(game.solve().to_text())


def test_solve_gives_each_obstacle_and_the_best_play():
    odds = HEIST.solve()
    assert [list(each) for each in odds.to_dict()["obstacles"]] == [["name", "reached", "lost", "checks"]] * 4
    text = flat(odds.to_text())
    assert odds.plays.without_help == HEIST.with_settings(help=False).solve().win
    assert "If nobody Helps, 25.0%; typically, 61.1%; at best, 92.4%." in text
    assert "at best" not in HEIST.solve("typical").to_text()


def test_the_best_play_is_left_out_by_counted_work():
    assert ms.challenge(FILES / "heist.toml", limits={"states": 1000}).solve().plays.best is None


@pytest.mark.slow
def test_dc_for_names_dcs_that_give_its_figures_when_written_into_the_file():
    answer = HEIST.dc_for("75%")
    assert "every DC 2 lower" in flat(answer.to_text()) and "Athletics 11, Acrobatics 13" in answer.to_text()
    assert answer.finer
    for choice, data in zip(answer.finer, answer.to_dict()["finer"], strict=True):
        body = "".join(
            f'[[obstacle]]\nname = "{each["name"]}"\nneeds = {each["needs"]}\n'
            + "".join(f"skills.{skill} = {dc}\n" for skill, dc in each["skills"].items())
            for each in data["obstacles"]
        )
        written = scene("5e", body, party=repr((FILES / "party-5e.csv").as_posix()))
        assert figures(written)["win"] == choice.win.exact


def test_a_table_names_the_range_of_dcs_and_agrees_with_single_solves():
    table = HEIST.table("dc_shift=-1..1", "needs_2=1..2")
    assert "-1 (DCs 12 to 18)" in table.to_text()
    for shift in (-1, 0, 1):
        for needs in (1, 2):
            win = HEIST.with_settings(dc_shift=shift, needs_2=needs).solve("typical").win.exact
            assert f'"{win}"' in table.to_json()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["5e", "pf2e-chase", "classic"])
def test_show_and_report_describe_the_scene(game):
    challenge = ms.challenge(Text(f'format = 1\nextends = "{game}"\n{character(more="")}{WALL}'))
    for text in (challenge.show().to_text(), challenge.report().to_text()):
        assert "Athletics 15" in text
        assert not re.search(r"\bxp\b|complexity|level =|challenge level|successes before", text)


def test_the_handout_has_the_scene():
    text = HEIST.with_settings(max_rounds=4).handout().to_markdown()
    for part in ("Athletics 13, Acrobatics 15", "| Rogue | Stealth +10 | 14 | 85% |", "Guidance adds 1d4", "Win "):
        assert part in text
    assert [line.count("☐") for line in text.splitlines() if "☐" in line] == [3, 4, 2, 2, 2, 2, 2]


@pytest.mark.parametrize("format", ["html", "markdown", "text", "json"])
def test_the_players_copy_is_the_same_whatever_the_dcs(format):
    def copy(first, second):
        body = f'[[obstacle]]\nname = "<b>Wall (DC {first})"\nskills = {{ athletics = {first}, stealth = {second} }}\n'
        body += rule("before roll", "dc += 1", "failures > 0", f'name = "An alarm makes it DC {first + 1}"')
        return ms.challenge(Text(f'format = 1\nextends = "5e"\n{body}')).handout(players=True).render(format)

    assert copy(11, 19) == copy(23, 12)
    assert "Wall" in copy(11, 19) and (format != "html" or "<b>" not in copy(11, 19))


def test_a_challenge_without_obstacles_has_a_handout():
    text = ms.challenge("classic").handout().to_text()
    assert "DC 20" in text and text.count("☐") == 9
    assert "20" not in ms.challenge("classic").handout(players=True).to_text()


@pytest.mark.parametrize("game", shipped().challenges)
def test_each_game_has_a_starter(game):
    text = starter_for(game)
    assert f'extends = "{game}"' in text
    load(Text(re.sub(r"(?m)^# (?=\[\[|(?!party)\w+ = )", "", text))).checked()


def test_a_default_scene_suits_a_party_without_some_of_its_skills():
    assert 0 < ms.challenge("5e", party=FILES / "party-5e.csv").solve("typical").win.exact < 1


OWN_GAME = (
    'format = 1\nextends = "basic"\nparty = [3]\ncounters = { alarm = 0 }\n'
    + WALL
    + rule("failure", "alarm += 1", more='name = "The butler is listening"')
    + '[[ending]]\nname = "caught"\nif = "alarm >= 2"\n'
)


def test_an_ending_of_ones_own_is_lost_at_its_obstacle():
    (wall,) = ms.challenge(OWN_GAME).solve().obstacles
    assert wall.lost.exact == F(11, 20) ** 2


def test_the_handout_has_boxes_for_ones_own_counter():
    assert "Alarm ☐ ☐\n" in ms.challenge(OWN_GAME).handout().to_markdown()


def test_the_players_copy_keeps_the_game_masters_own_rules_from_them():
    game = ms.challenge(OWN_GAME, rules=["momentum", 'format = 1\ntitle = "A trap"\n' + rule("before roll", "dc += 1")])
    own, players = (game.handout(players=players).to_text() for players in (False, True))
    assert "butler" in own and "A trap" in own
    assert not re.search("butler|trap|rule-2", players) and game.setup.rules[0].title in players


def test_a_late_obstacles_dc_is_the_one_before_failures_raise_it():
    chase = ms.challenge("pf2e-chase", rules=["momentum", "rising-dc"])
    assert dcs_of(chase.setup) == chase.setup.build().dcs()
