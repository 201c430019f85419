import json
import os
import select
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from click.testing import CliRunner
from hypothesis import assume, given
from hypothesis import strategies as st

import markov_skill as ms
from markov_skill.cli import main
from markov_skill.cli.conversation import converse
from markov_skill.cli.output import Output
from markov_skill.errors import InputError, LimitError
from markov_skill.language import shipped
from markov_skill.number import Number
from markov_skill.playing.session import AnySkill
from markov_skill.rules import NEVER
from markov_skill.simulator.game import Game
from tests.language.helpers import BASIC, rule, setup_of
from tests.language.test_random_files import files, quick

SMALLER = {
    "5e": {"party_size": 2},
    "pf2e-chase": {"party_size": 2},
    "pf2e-infiltration": {"party_size": 1, "failures": 6},
    "pf2e-influence": {"party_size": 2},
    "pf2e-research": {"party_size": 2, "max_rounds": 3},
    "duke": {"party_size": 2, "successes": 2, "failures": 2},
    "mountain": {"party_size": 1, "obstacle": 6, "resolve": 3, "actions": 1},
    "fallcrest": {"party_size": 2, "successes": 2, "days": 2},
    "leaky-boat": {"party_size": 2, "successes": 3, "failures": 2},
    "stalker0": {"party_size": 3, "complexity": 1},
    "stalker0-negotiation": {"party_size": 2, "complexity": 1},
}
HEIST = """
counters = { progress = 0, alarm = 0 }
[[action]]
name = "Safe"
success = "progress += 1"
failure = "alarm += 1"
[[action]]
name = "Risky"
dc = "dc + 5"
success = "progress += 2"
failure = "alarm += 1"
[[ending]]
name = "win"
if = "progress >= 6"
[[ending]]
name = "loss"
if = "alarm >= 4"
"""


class Scribe(Game):
    """The simulator with real dice and any option that is allowed. It notes each as a player would type it."""

    def roll(self, dice):
        total = super().roll(dice)
        if len(dice.pmf.totals) > 1:
            self.moves.append(total)
        return total

    def score(self, terms):
        """Each is typed as the number that it comes to, unless the total leaves only one."""
        scores = []
        for roll, score in terms:
            known = len(roll.possible(score).totals) == 1
            scores.append(super().score([(roll, score)]))
            if not known and roll.fresh:
                self.moves.append(scores[-1])
        return sum(scores)

    def pick(self, options):
        return self.noted(super().pick(options), list(dict.fromkeys(options)))

    def chance(self, chance):
        return self.noted(super().chance(chance), [False, True]) if 0 < chance < 1 else chance >= 1

    def choose(self, options, *, allowed=None, **_):
        open_options = list(filter(allowed or (lambda _: True), options))
        return self.noted(self._rng.choice(open_options), open_options)

    def noted(self, option, options):
        if len(options) > 1:
            self.moves.append([options.index(option)])
        return option


def agree(one, other):
    return one.low <= other.high and other.low <= one.high and abs(one.value - other.value) < 1e-9


def assert_follows_from_its_answers(game):
    answers = game.prompt.answers
    if game.prompt.kind == "roll":
        assert sum(answer.chance.exact for answer in answers) == 1
        assert agree(game.win, sum((answer.chance * answer.win for answer in answers), Number.of(0)))
    else:
        taken = [each for each in answers if (each.best if game.context.play == "optimal" else each.typical)]
        assert taken
        assert all(agree(game.win, answer.win) for answer in taken)


def assert_plays_as_the_simulator(challenge, seed):
    scribe = Scribe.of(challenge.with_rules(AnySkill).setup.checked(), Random(seed))
    scribe.moves = []
    ending = scribe.play(200)
    game = challenge.play()
    assert agree(game.win, challenge.solve().win)
    for move in scribe.moves:
        assert_follows_from_its_answers(game)
        offered = [game.prompt.answers[move[0]]] if isinstance(move, list) else game.prompt.answers
        game = game.move(offered[0].move if isinstance(move, list) else move)
        assert any(agree(game.win, answer.win) for answer in offered)
    if ending is not NEVER:
        costs = {name: total for name, total in scribe.totals.items() if total and name not in ("rounds", "checks")}
        assert (game.ending, game.prompt, game.win) == (ending.name, None, int(ending.name == "win"))
        assert (game.round, game.costs) == (scribe.totals["rounds"], costs)
    assert challenge.play(game.moves).log == game.log


@pytest.mark.slow
@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize("name", shipped().challenges)
def test_random_games_of_every_shipped_challenge(name, play):
    for seed in range(3):
        assert_plays_as_the_simulator(ms.challenge(name, play=play, **SMALLER.get(name, {})), seed)


@pytest.mark.slow
@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize("name", shipped().rules)
def test_random_games_under_every_shipped_rule(name, play):
    challenge = ms.challenge("classic", [5, 2], rules=[name], play=play, dc=13, successes=4, skills="heal,bluff")
    for seed in range(3):
        assert_plays_as_the_simulator(challenge, seed)


@pytest.mark.slow
@quick(40)
@given(files(), st.sampled_from(["typical", "optimal"]), st.integers(0, 99))
def test_random_games_of_random_files(setup, play, seed):
    challenge = ms.challenge("classic", play=play, limits={"states": 5000, "cases": 5000})
    challenge = replace(challenge, setup=setup)
    try:
        challenge.solve(play="optimal")
    except LimitError:
        assume(False)
    assert_plays_as_the_simulator(challenge, seed)


def turn(game, result):
    """Takes the typical options, and then rolls the check: its lowest miss, or its highest pass."""
    while game.prompt.kind == "choice":
        game = game.move(next(answer.move for answer in game.prompt.answers if answer.typical))
    return game.move(game.prompt.answers[0 if result == "miss" else -1].move)


def board(game):
    return {each.name: each.value for each in (*game.gauges, *game.remarks)}


def test_fallcrest_has_one_failure_a_day():
    game = ms.challenge("fallcrest").play(["Bluff", "miss"])
    assert round(game.win, 3) == 0.695
    game = turn(turn(game, "miss"), "miss")
    assert (game.ending, board(game)["failures"], game.costs["casualties"]) == (None, 1, 2)


def test_a_miss_in_the_time_of_trials_may_be_recovered():
    game = ms.challenge("stalker0").play(["failures=3", "no", "no"])
    assert [answer.text for answer in game.prompt.answers][:2] == ["1 to 2: a miss", "3 to 4: a miss"]
    assert (game.move(8).prompt.text, game.move(1).ending) == ("Who tries a Bold Recovery?", "loss")


def test_the_guiding_lights_bonus_is_used_up():
    game = ms.challenge("stalker0").play(["yes", "no", 20, "Character 2", "no"])
    assert game.prompt.text == "Character 2 rolls d20 + 9 + 2 against DC 18"
    game = game.move("pass")
    assert board(game) == {"successes": 1, "failures": 0, "light_taken": 1, "rerolls.Character 1": 1}
    situation = board(game) | {"turn": 3}
    assert game.win == ms.challenge("stalker0").advise(situation).win


def test_a_missed_stroke_is_no_failure():
    game = ms.challenge("leaky-boat", size="major").play(["Row", "miss"])
    assert (board(game)["failures"], round(game.win, 3)) == (0, 0.855)


def test_the_challenge_strikes_as_a_round_ends():
    game = ms.challenge("pools", [9, 2]).play(["miss", "miss"])
    assert (game.prompt.text, game.turn) == ("Whom does it strike?", None)
    game = game.move("Character 2")
    assert game.prompt.text == "Character 2 rolls to resist, d20 + 2, against DC 17"
    assert game.move(3).prompt.text == "Damage to the resolve, with +2 added: roll d6"
    assert board(game.move(3, 4))["resolve"] == 24


def test_a_files_own_counters_are_its_tracks():
    game = replace(ms.challenge("classic"), setup=setup_of(HEIST, BASIC)).play()
    assert [gauge.text for gauge in game.gauges] == ["progress: 0 of 6", "alarm: 0 of 4"]
    assert game.move(*["Safe", "pass"] * 6).ending == "win"


def test_a_goal_that_moves_is_shown_where_it_stands():
    lead = '[[ending]]\nname = "win"\nif = "successes >= failures + 2"\n[[ending]]\nname = "loss"\nif = "failures >= 3"'
    game = replace(ms.challenge("classic"), setup=setup_of(lead, BASIC)).play()
    assert [gauge.text for gauge in game.gauges] == ["successes: 0 of 2", "failures: 0 of 3"]
    assert [gauge.text for gauge in game.move(1).gauges] == ["successes: 0 of 3", "failures: 1 of 3"]


def test_a_files_counters_are_shown_in_its_words_and_as_far_as_they_are_counted():
    counters = '[counters]\nheat = 0\nlast = { shown = "{position} slipped {0.__class__}" }\n'
    rules = rule("failure", "heat += 1, last = position") + rule("before roll", "dc += last", "heat >= 1")
    game = replace(ms.challenge("classic"), setup=setup_of(counters + rules, failures=9)).play([1, 1, 1])
    assert [remark.text for remark in game.remarks] == ["heat: 2 or more", "Character 3 slipped {0.__class__}"]


def test_the_log_tells_each_rolls_swing_and_a_move_can_be_undone():
    start = ms.challenge("classic", [9], successes=1, failures=2).play()
    game = start.move(7)
    assert game.log == ["Character 1 rolls against DC 20: 7 + 9 = 16, a miss. Failures: 1 of 2. Win 50.0% (-25.0)."]
    assert game.events[0].swing == Fraction(-1, 4)
    assert game.undo().to_json() == game.move(20, "undo", "undo").to_json() == start.to_json()


def test_dice_that_are_rolled_for_the_players_are_recorded():
    challenge = ms.challenge("pools")
    game = challenge.play(["roll"] * 6, seed=4)
    assert (len(game.moves), "roll" in game.moves) == (6, False)
    assert challenge.play(game.moves).to_json() == challenge.play(["roll"] * 6, seed=4).to_json() == game.to_json()
    start = ms.challenge("montage").play(seed=1)
    totals = Counter(start.move("roll").moves[0] for _ in range(300))
    assert totals["11"] > 3 * totals["2"]


def test_single_dice_may_be_typed():
    clocks = ms.challenge("clocks").play()
    assert clocks.move(6).prompt.text == "Dice showing 6, of the 2d6kh1?"
    assert [board(clocks.move(dice))["successes"] for dice in ("6 6", "2, 6", "1 2")] == [3, 2, 0]
    assert ms.challenge("montage").play("9 8").win == ms.challenge("montage").play(17).win
    assert ms.challenge("dramatic-task").play(999).ending == "win"


def test_a_correction_bears_on_the_check_at_hand():
    challenge = ms.challenge("classic", edition="compendium")
    game = challenge.play("successes=5")
    assert (game.prompt.text[-5:], game.win) == ("DC 19", challenge.advise(successes=5).win)
    assert challenge.play("failures=3").ending == "loss"
    assert ms.challenge("montage").play(["successes=5", "failures=4"]).ending == "loss"
    assert ms.challenge("pools").play("obstacle=45").win == ms.challenge("pools", obstacle=45).solve().win


def test_a_correction_between_two_dice_loses_neither():
    game = ms.challenge("pools").play([15, "obstacle=9", "resolve=4"])
    assert game.prompt.text.startswith("Damage to the obstacle")
    assert (board(game.move(1)), game.move(5).ending) == ({"obstacle": 4, "resolve": 4}, "win")


def test_a_correction_keeps_the_choices_made():
    game = ms.challenge("stalker0").play(["no", "yes", "failures=3"])
    assert (game.prompt.text, game.costs) == ("Character 1 rolls d20 + 9 + 3 against DC 18", {"surges_spent": 1})


def test_a_course_shows_its_obstacle_and_can_be_corrected_in_mid_turn():
    chase = ms.challenge("pf2e-chase", order="fixed")
    game = chase.play("Athletics")
    assert (game.gauges[0].label, game.remarks[0].text) == ("The fish market", "Obstacle 1 of 4")
    assert game.move("obstacle=2").prompt.text.startswith("The canal: Fighter rolls Athletics")
    assert game.move("obstacle=3").prompt.text == "Which skill?"
    assert game.move("turn=2").win == chase.advise(turn=2).win


def test_the_turn_can_be_passed():
    challenge = ms.challenge("stalker0")
    game = challenge.play(["no", "yes", "turn=4"])
    assert (game.turn, game.costs, game.win) == ("Character 4", {}, challenge.advise(turn=4).win)
    timed = ms.challenge("obsidian")
    assert timed.play("turn=1").win == timed.solve().win
    assert (timed.play(["skip"] * 5).round, timed.play(["skip"] * 15).ending) == (2, "loss")


@pytest.mark.parametrize(
    ("name", "moves", "words"),
    [
        ("classic", [21], "d20 cannot show '21'. Give the roll without any modifier, from 1 to 20"),
        ("classic", [""], "cannot show"),
        ("classic", ["x", 3], "Move 1: "),
        ("classic", ["undo"], "no move to undo"),
        ("classic", ["failures=-1"], "from 0 to 2"),
        ("classic", ["luck=2"], "no variable 'luck'"),
        ("classic", ["turn=Zed"], "no 'Zed'"),
        ("classic", [1, 1, 1, 1], "is over"),
        ("stalker0", ["maybe"], "Give one of: no; yes"),
        ("stalker0", ["roll"], "for the players"),
        ("death-saves", ["pass"], "tell one pass from another"),
        ("pools", [20, "turn=2"], "before its first roll"),
        ("montage", ["11 3"], "cannot show"),
    ],
)
def test_a_bad_move_is_refused(name, moves, words):
    with pytest.raises(InputError, match=words):
        ms.challenge(name).play(moves)


def test_a_game_that_is_stuck_says_so():
    setup = setup_of("[[action]]\nlimit = { attempts = 1 }")
    game = replace(ms.challenge("classic"), setup=setup).play(20)
    assert (game.ending, game.win) == ("never", 0)


def test_dice_rolled_before_play_are_asked_for():
    game = replace(ms.challenge("classic"), setup=setup_of(rule("start", "successes += d4"))).play()
    assert (game.prompt.dice, board(game.move(3))["successes"]) == ("d4", 3)


@pytest.mark.parametrize(
    ("name", "clicks", "score", "followed"),
    [
        ("classic", "success failure pass turn=5 successes=4 success", (5, 1), 6),
        ("stalker0", "success success success success failure", (4, 1), 5),
        ("fallcrest", "failure failure failure", (0, 1), 3),
        ("pools", "success:7 failure pass pass pass success:5", (23, 30), 5),
        ("pools", "success:70", (30, 30), 0),
        ("classic", "failure failure failure success", (0, 3), 3),
        ("classic", "success nonsense", (1, 0), 1),
    ],
)
def test_a_link_to_the_old_tracker_opens_as_far_as_the_rules_follow(name, clicks, score, followed):
    challenge, clicks = ms.challenge(name), clicks.split()
    game = challenge.play(clicks=clicks)
    assert tuple(gauge.value for gauge in game.gauges[:2]) == score
    stopped = [notice[: notice.index(" moves")] for notice in game.context.notices]
    assert stopped == ([f"This link's first {followed} of {len(clicks)}"] if followed < len(clicks) else [])
    assert challenge.play(game.moves).win == game.win


def test_the_command_answers_once_without_a_terminal():
    answer = json.loads(CliRunner().invoke(main, "play classic --party 10 --set dc=15 --move 9 --format json").output)
    assert (answer["ending"], answer["prompt"]["kind"], len(answer["log"])) == (None, "roll", 1)
    miss, _ = answer["prompt"]["answers"]
    assert (miss["move"], miss["text"], miss["chance"]["exact"]) == ("1", "1 to 4: a miss", "1/5")
    no, _ = json.loads(CliRunner().invoke(main, "play stalker0 --format json").output)["prompt"]["answers"]
    assert (no["move"], no["text"], no["typical"]) == ("no", "No", True)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_in_a_terminal_it_asks_move_after_move():
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "markov_skill", "play", "classic", "--set", "successes=2"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=os.environ | {"NO_COLOR": "1"}) as process:
        os.write(ours, b"19\n77\nundo\n20\npass\nquit\n")
        shown = b""
        while process.poll() is None or select.select([ours], [], [], 0)[0]:
            if select.select([ours], [], [], 0.1)[0]:
                shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    places = [shown.decode().rindex(words) for words in ("cannot show", "Undone", "20 + 9 = 29", "party wins")]
    assert places == sorted(places)


def _scene(game, obstacle, **settings):
    party = {"Ann": {"arcana": 6, "stealth": 1}, "Bo": {"arcana": 0, "stealth": 4}}
    text = f'format = 1\nextends = "{game}"\n[[obstacle]]\nname = "Door"\nneeds = 2\n{obstacle}\n'
    return ms.challenge(text + "skills = { arcana = 17, stealth = 17 }\n", party=party, **settings)


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_a_player_may_take_a_worse_skill(play):
    party = {"Ann": {"arcana": 9, "stealth": 2}}
    classic = ms.challenge("classic", party=party, play=play, skills="stealth,arcana", dc=12, successes=1, failures=1)
    game = classic.play()
    assert game.win == classic.solve().win
    assert [(each.text, each.win.exact, each.typical) for each in game.prompt.answers] == [
        ("Arcana", Fraction(18, 20), True),
        ("Stealth", Fraction(11, 20), False),
    ]
    assert game.move("stealth").prompt.text == "Ann rolls Stealth, d20 + 2, against DC 12"


def test_a_group_check_and_the_choice_of_who_acts_are_nobodys_turn():
    group = _scene("classic", "group = true").play(["arcana", "miss"])
    assert (group.turn, group.prompt.text) == (None, "Which skill does Bo use?")
    free = _scene("classic", "", order="free").play(["Bo", "arcana", "miss", "arcana", "miss"])
    assert (free.turn, free.prompt.text, free.move("Ann").turn) == (None, "Who acts next?", "Ann")
    three = _scene("classic", "", order="free", party_size=3).play(["Bo", "arcana", "miss"])
    assert (three.turn, three.prompt.text) == (None, "Who acts next?")


def test_a_critical_failure_is_told_before_a_hero_point_is_offered():
    game = ms.challenge("pf2e-chase").play(["Fighter", "athletics"])
    assert "A critical failure" in game.move(1).log[-1] and "critical" not in game.move(2).log[-1]
    assert game.move(1).prompt.text == "Spend a hero point?"


def test_in_a_terminal_help_is_the_action_where_there_is_one(monkeypatch, capsys):
    typed = iter(["help", "roll", "help", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    with main.make_context("markov-skill", ["play"]):
        converse(ms.challenge("5e").play(), "How to move.", Output("text", None))
    shown = capsys.readouterr().out
    assert "Help from Fighter is waiting" in shown and shown.count("How to move.") == 2


def test_a_question_only_of_length_shows_no_chance_to_win():
    fuse = ms.challenge('format = 1\nextends = "rounds"\n' + rule("round end", "end burnt", "d4 == 1"))
    assert "About 4.0 rounds are to come." in fuse.advise().to_text()
    assert "25.0%" in fuse.play().to_text() and "Win" not in fuse.advise().to_text() + fuse.play().to_text()


@pytest.mark.parametrize(("disadvantage", "word", "kept"), [(False, "advantage", 17), (True, "disadvantage", 3)])
def test_both_dice_of_a_roll_with_advantage_may_be_typed(disadvantage, word, kept):
    game = ms.challenge("classic", party=[9], rules="advantage", disadvantage=disadvantage).play()
    assert game.prompt.text == f"Character 1 rolls with {word}, d20 + 9, against DC 20"
    assert game.move("3 17").log == game.move("17, 3").log == game.move(kept).log
    with pytest.raises(InputError, match="cannot show"):
        game.move("3 21")


def test_the_other_die_is_not_asked_for_once_it_has_been_typed():
    ann = {"athletics": 0, "inspiration": 1, "disadvantage": "athletics"}
    text = 'format = 1\nextends = "5e"\n[[obstacle]]\nname = "Wall"\nskills = { athletics = 15 }\n'
    game = ms.challenge(text, party={"Ann": ann}).play()
    assert game.move(3).prompt.answers[0].text == "3 to 14"
    assert (game.move("17 3").moves, game.move("17 3").prompt.text) == (["3", "17"], "Spend inspiration?")
