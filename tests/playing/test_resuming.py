from dataclasses import replace
from fractions import Fraction

import pytest

import markov_skill as ms
from markov_skill.errors import InputError
from markov_skill.language import shipped
from tests.language.helpers import rule, setup_of

HEAD = 'format = 1\nextends = "classic"\nparty = [5, 5]\nset = { dc = 11, successes = 4 }\n'
PASS = Fraction(3, 4)
BEST_SUITED = {"pf2e-chase": "Rogue"}
"""Who goes first where the order is free, if not the first of the party."""


def challenge(body, **settings):
    return replace(ms.challenge("classic"), setup=setup_of(body, HEAD, **settings))


@pytest.mark.slow_for("pf2e-infiltration", "pf2e-influence", "pf2e-research")
@pytest.mark.parametrize("rules", [(), ("round-limit",)])
@pytest.mark.parametrize("name", sorted(set(shipped().challenges) - {"duke", "mountain"}))
def test_the_first_turn_is_the_start(name, rules):
    try:
        game = ms.challenge(name, rules=rules)
        odds = game.solve()
    except InputError as refusal:
        assert rules and "round-limit cannot apply" in str(refusal)
        pytest.skip("it has a limit on rounds of its own")
    advice = game.advise(turn=BEST_SUITED.get(name, 1))
    assert (advice.win, advice.expected) == (odds.win, odds.expected)


def test_the_round_under_way_is_counted():
    obsidian = ms.challenge("obsidian", party=[9, 9], victory=3, partial=1)
    last = obsidian.advise(round=3, turn=2, successes=2)
    assert (last.win, last.expected) == (Fraction(3, 5), {"rounds": 1, "checks": 1})
    assert obsidian.advise("round 3, 2 successes").win == obsidian.advise(round=3, turn=1, successes=2).win
    assert obsidian.advise(round=3, successes=2).win == 1 - Fraction(2, 5) ** 2


def test_start_rules_have_run_once():
    game = challenge(rule("start", "successes += 2"))
    for at in ({"successes": 2}, {"successes": 2, "turn": 2}, {}, {"turn": 2}):
        assert game.advise(failures=2, **at).win == PASS**2
    assert game.advise(successes=1, failures=2).win == PASS**3


def test_round_start_rules_run_for_a_round_to_begin_and_not_for_one_under_way():
    game = challenge(rule("round start", "successes += 1"))
    assert game.advise(successes=2, failures=2).win == PASS
    assert game.advise(successes=2, failures=2, turn=1).win == PASS**2


def test_what_the_round_began_with_is_in_force():
    body = 'counters = { wind = { per = "round" }, storm = 0 }\n' + rule("before roll", "bonus += wind - storm")
    game = challenge(body + rule("round start", "wind = 5") + rule("round end", "storm = 10", "round == 2"))
    assert game.advise(successes=3, failures=2, turn=2).win == 1
    assert game.advise(successes=3, failures=2, turn=2, round=3).win == Fraction(1, 2)
    assert game.advise(successes=3, failures=2, turn=2, wind=0).win == PASS
    with pytest.raises(InputError, match="whose turn"):
        game.advise(wind=2)


def test_what_the_dice_set_at_the_start_must_be_named():
    game = challenge("counters = { fog = 0 }\n" + rule("start", "fog = d4") + rule("before roll", "dc += fog"))
    with pytest.raises(InputError, match="dice have set fog"):
        game.advise(successes=3, failures=2)
    assert game.advise(successes=3, failures=2, fog=3).win == Fraction(3, 5)


def test_a_value_that_came_later_did_not_end_an_earlier_round():
    game = challenge(rule("round end", "end loss", "round == 1 and failures >= 2"))
    assert game.advise(round=2, turn=2, successes=3, failures=2).win == PASS


@pytest.mark.parametrize(
    ("name", "at", "ending"),
    [
        ("montage", {"successes": 5, "failures": 4}, "loss"),
        ("montage", {"successes": 6, "turn": 2}, "win"),
        ("montage", {"successes": 4, "round": 3}, "partial"),
        ("obsidian", {"successes": 6, "round": 9, "turn": 3}, "partial"),
        ("classic", {"failures": 7}, "loss"),
        ("pools", {"obstacle": -2}, "win"),
        ("fallcrest", {"days": 0}, "relieved"),
        ("clocks", {"failures": 6}, "loss"),
    ],
)
def test_a_situation_that_is_over_is_said_to_be(name, at, ending):
    with pytest.raises(InputError, match=f"already over, with the ending {ending}"):
        ms.challenge(name).advise(at)


@pytest.mark.parametrize("at", [{"luck": 4}, {"luck": -1}, {"round": 0}])
def test_a_value_out_of_its_range_is_refused(at):
    game = challenge("counters = { luck = { min = 0, max = 3 } }\n" + rule("before roll", "bonus += luck", "round > 1"))
    with pytest.raises(InputError, match="must be a whole number from"):
        game.advise(at)


def test_the_round_may_be_named_where_the_rules_count_it_otherwise_or_not_at_all():
    siege = ms.challenge("fallcrest", party_size=2, successes=3)
    assert siege.advise(round=4, turn=1).win == siege.advise(days=2, turn=1).win < siege.solve().win
    classic = challenge("")
    assert classic.advise(round=3, successes=3, failures=2).win == PASS
    assert classic.advise(round=3).situation[0] == "round 3"
    with pytest.raises(InputError, match="already over, with the ending relieved"):
        siege.advise(round=6)


@pytest.mark.parametrize("rules", [(), ("round-limit",)])
def test_the_old_hermit_is_met_in_the_third_round_only(rules):
    hero = {"name": "A", "other skills": -20, "diplomacy": 14}
    game = ms.challenge("mountain", party=[hero], rules=rules, obstacle=2, resolve=1, actions=1)
    wins = [game.advise(round=number, turn=1).win for number in (2, 3)]
    assert wins[0] < 1 and wins[1] == 1


def test_earlier_rounds_use_up_attempts_and_the_first_group_check():
    involved = ms.challenge("involved", party=[5], attempts=2)
    assert involved.advise(round=2).win == Fraction(6, 20)
    grouped = challenge("", group_checks="first")
    assert grouped.advise(round=2, successes=1).win == challenge("").advise(successes=1).win


def test_a_round_is_settled_though_its_last_turn_is_lost(tmp_path):
    idle = tmp_path / "idle.toml"
    idle.write_text("format = 1\n" + rule("turn start", "skip", "position == 2"))
    assert ms.challenge("involved", party=[5, 5], attempts=1, rules=[idle]).solve().win == Fraction(6, 20)
    settings = {"group_checks": "every", "dc": 11, "successes": 1, "failures": 1}
    assert ms.challenge("classic", party=[5, 5], rules=[idle], **settings).solve().win == PASS


def test_progress_that_has_cleared_its_obstacle_is_refused():
    with pytest.raises(InputError, match="move on at once, changing obstacle and progress"):
        ms.challenge("pf2e-chase").advise(progress=9)


def test_aid_lapses_with_a_turn_that_is_lost():
    game = challenge(rule("turn start", "skip", "position == 1 and round == 2"), aid=True, successes=1, failures=1)
    assert game.advise(round=2, turn=1, **{"aid_bonus.1": 2}).win == game.advise(round=2, turn=1).win


@pytest.mark.parametrize("event", ["failure", "after check", "turn end"])
def test_an_ending_that_waits_for_an_event_is_past_unless_play_can_rest_there(event):
    ending = f'[counters]\nalarm = 0\n[[ending]]\nname = "caught"\nwhen = "{event}"\nif = "alarm >= 2"\n'
    by_misses = challenge(ending + rule("failure", "alarm += 1"))
    assert by_misses.advise(alarm=1, turn=2).win.exact > 0
    with pytest.raises(InputError, match="already over, with the ending caught"):
        by_misses.advise(alarm=2, turn=2)
    by_rounds = challenge(ending + rule("round end", "alarm += 2"))
    assert by_rounds.advise(alarm=2, turn=1).endings["caught"].exact > 0


def test_an_obstacle_may_be_named():
    scene = ms.challenge("5e")
    assert scene.advise(obstacle="the toll keeper").win == scene.advise(obstacle=2).win != scene.advise().win
    with pytest.raises(InputError, match="The toll keeper"):
        scene.advise(obstacle="The tol keeper")
