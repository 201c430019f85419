from fractions import Fraction

import markov_skill as ms

WALL = '[[obstacle]]\nname = "Wall"\nskills = { athletics = 15 }\n'
WAYS = """
[[obstacle]]
name = "Keep"
[[obstacle.way]]
name = "Over the wall"
skills = { athletics = 15 }
[[obstacle.way]]
name = "The postern"
skills = { stealth = 10 }
"""


def scene(party, body=WALL, **settings):
    settings = {"failures": 1, "order": "fixed"} | settings
    return ms.challenge(f'format = 1\nextends = "5e"\n{body}', party=party, **settings)


def flat(answer):
    return " ".join(answer.to_text().split())


def test_three_chances_stand_in_one_line_with_what_to_do():
    """Each needs an 11. Typically Ann rolls, since Bo is no better, but with her Help he has two dice."""
    text = flat(scene({"Ann": 4, "Bo": 4}).solve())
    assert "If nobody Helps, 50.0%; typically, 50.0%; at best, 75.0%. - Ann should Help instead of rolling." in text


def test_nothing_is_advised_where_the_best_play_gains_nothing():
    assert "should" not in flat(scene({"Ann": 4, "Bo": 10}).solve())
    assert "at best" not in flat(scene({"Ann": 4}, help=False).solve())


def test_under_optimal_play_the_line_is_the_same():
    odds = scene({"Ann": 4, "Bo": 10}).solve("optimal")
    assert (odds.plays.without_help, odds.plays.typical, odds.plays.best) == (0.5, Fraction(24, 25), Fraction(24, 25))


def test_the_best_way_is_named_with_what_it_gives():
    text = flat(scene({"Ann": 4}, WAYS, help=False).solve())
    assert "Keep: the best way is The postern. Taking it first wins 75.0%, against 50.0%." in text
    assert "Ann should try The postern instead of trying Over the wall." in text
