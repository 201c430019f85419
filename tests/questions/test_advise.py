import json
from fractions import Fraction
from itertools import permutations

import pytest
from click.testing import CliRunner

import markov_skill as ms
from markov_skill.cli import main
from markov_skill.errors import InputError
from markov_skill.number import Number
from tests.heuristics import reduced_from
from tests.questions.games import Persistence, awkward, game


def test_the_last_check_decides():
    advice = ms.challenge("classic").advise(successes=5, failures=2, turn="character 4")
    assert (advice.win, advice.expected["checks"], advice.options) == (Fraction(3, 20), 1, [])


def test_each_option_has_its_worth():
    """Both limits are one check away and nobody can help: +7 against DC 18, with or without a surge of +3."""
    stalker0 = ms.challenge("stalker0", party=[7], play="optimal")
    advice = stalker0.advise(successes=4, failures=3)
    worth = [(option.choices, option.win) for option in advice.options]
    assert worth == [((("Spend a Heroic Surge?", "yes"),), Fraction(13, 20)), ((("Spend a Heroic Surge?", "no"),), 0.5)]
    assert advice.best == advice.options[:1]
    spent = stalker0.advise({"surged[Character 1]": "yes", "rerolls.1": 1}, successes=4, failures=3)
    assert (spent.win, spent.options) == (0.75, [])


@pytest.mark.parametrize("name", ["stalker0", "fallcrest", "leaky-boat"])
def test_the_typical_option_is_worth_what_typical_play_wins(name):
    advice = ms.challenge(name).advise()
    assert [option.win for option in advice.options if option.typical] == [ms.challenge(name).solve().win]


@pytest.mark.parametrize(
    ("at", "words"),
    [
        ({"sucesses": 1}, "Did you mean 'successes'"),
        ({"successes": 5}, "already over"),
        ({"failures": -1}, "from 0 to 3"),
        ({"turn": "Cleric"}, "no 'Cleric'"),
        ({"turn": 0}, "no '0'"),
        ({"rerolls": 1}, "Say whose"),
        ({"failures.2": 1}, "whole party shares"),
        ({"surged.1": "maybe"}, "true or false"),
    ],
)
def test_bad_situations(at, words):
    with pytest.raises(InputError, match=words):
        ms.challenge("stalker0").advise(at)


@pytest.mark.parametrize(
    "at",
    [
        "--at successes=5 failures=2 turn=4",
        "--at successes=5 --at failures=2 --at turn=4",
        "--at Successes=5,failures=2,turn=4",
    ],
)
def test_the_command_takes_a_situation_in_any_of_its_forms(at):
    assert json.loads(CliRunner().invoke(main, f"advise classic {at} --format json").output)["win"]["exact"] == "3/20"


def test_a_name_may_hold_any_signs():
    assert awkward().advise(turn="=1+1").turn == "=1+1"


def test_the_best_order():
    answer = ms.challenge("classic", party=[-1, 1, 5, 9, 11], successes=4, dc=13).by_character()
    assert (answer.win, answer.order_win) == (Fraction(3446951, 6400000), Fraction(4959923, 6400000))
    assert (answer.tried, answer.orders) == (120, 120)


def test_each_characters_part():
    """One success before two failures: +9 passes with 3/4, and +4 with 1/2."""
    answer = ms.challenge("classic", party=[8, 3], party_bonus=1, successes=1, failures=2, dc=15).by_character()
    assert [tuple(part[1:]) for part in answer.characters] == [
        (Fraction(1, 4), Fraction(9, 10), Fraction(3, 4)),
        (Fraction(1, 8), Fraction(71, 80), Fraction(15, 16)),
    ]


def test_equal_characters_do_not_change_places():
    party = [2, 9, 9, 7]
    answer = ms.challenge("stalker0", party=party, complexity=1).by_character()
    wins = [ms.challenge("stalker0", party=list(order), complexity=1).solve().win for order in set(permutations(party))]
    assert (answer.orders, answer.order_win) == (12, max(wins))


def test_blame_adds_up_to_the_failures():
    stalker0 = ms.challenge("stalker0", rules=["criticals"], complexity=1)
    blame = sum((part.blame for part in stalker0.by_character(orders=1).characters), Number.of(0))
    assert blame == stalker0.distribution("failures").mean


def test_without_failures_the_misses_are_counted_and_a_lone_character_cannot_be_absent():
    answer = game(Persistence).by_character()
    assert (answer.blamed_for, answer.characters[0].blame, answer.characters[0].absent) == ("misses", 1, None)


def test_a_large_party_gets_the_best_of_some_orders_and_is_told_so():
    answer = ms.challenge("classic", party=list(range(12)), dc=15).by_character(orders=20)
    assert (answer.tried, answer.orders) == (20, 479_001_600)
    assert answer.order_win > answer.win
    assert "of the 20 tried" in answer.to_text()


def test_a_situation_may_be_told_in_words():
    game = ms.challenge("fallcrest")
    told = game.advise("5 successes, 1 failure, the Cleric is next")
    assert (told.turn, told.win) == ("Cleric", game.advise(successes=5, failures=1, turn=3).win)


def test_the_typical_option_is_worth_what_solving_it_alone_gives():
    game = ms.challenge("stalker0", party=[9, 2])
    assert [option.win for option in game.advise().options if option.typical] == [game.solve().win]


def test_pools_as_axes_leave_each_option_its_worth():
    """Intimidate rolls nothing, and is followed by a test of the failures."""
    game = ms.challenge("duke", party=[9, 2], successes=3, failures=3)
    exact = {option.choices: option.win for option in game.advise().options}
    with reduced_from(200):
        bounded = game.advise().options
    assert len(bounded) == len(exact)
    assert all(option.win.low < exact[option.choices] < option.win.high for option in bounded)


def test_a_counter_that_holds_a_position_takes_only_a_character():
    game = ms.challenge(
        'format = 1\nextends = "classic"\n[counters]\nhelper = { shown = "{position} helps" }\n'
        '[[rule]]\nwhen = "before roll"\nif = "helper == 2"\ndo = "bonus += 2"\n',
        party={"Ann": 9, "Bo": 7},
    )
    assert game.advise(helper="Bo").win == game.advise(helper=2).win > game.advise(helper=0).win
    with pytest.raises(ms.InputError, match="The party has no '9'"):
        game.advise(helper=9)
