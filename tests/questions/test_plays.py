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


def test_nothing_is_advised_that_loses_unless_the_rest_of_the_best_play_follows():
    """With her Help, Bo would pass 36% of the time in the skill that he typically rolls. She passes 50% herself."""
    body = WALL.replace("athletics = 15", "athletics = 15, stealth = 15")
    body += '[[rule]]\nwhen = "before roll"\nif = "position == 2 and skill == \'stealth\'"\ndo = "bonus += 12"\n'
    text = flat(scene({"Ann": 4, "Bo": {"athletics": -2, "stealth": -3}}, body).solve())
    assert "typically, 50.0%; at best, 93.8%." in text and "should" not in text


def test_advice_on_who_goes_first_names_the_ways():
    party = {"Ann": {"athletics": 4, "stealth": -5}, "Bo": {"athletics": 0, "stealth": 5}}
    text = flat(scene(party, WAYS, help=False, order="free").solve())
    assert "Bo should try The postern before Ann tries Over the wall." in text


def test_advice_to_help_first_names_no_way_on_which_he_may_be_no_help():
    body = WAYS.replace("stealth = 10", "stealth = 15")
    party = {"Ann": {"athletics": 4, "stealth": 4}, "Bo": {"athletics": 3, "stealth": 3}}
    assert "Bo should Help before Ann takes a turn." in flat(scene(party, body, order="free").solve())


def test_under_optimal_play_the_line_is_the_same():
    odds = scene({"Ann": 4, "Bo": 10}).solve("optimal")
    assert (odds.plays.without_help, odds.plays.typical, odds.plays.best) == (0.5, Fraction(24, 25), Fraction(24, 25))


def test_the_best_way_is_named_with_what_it_gives():
    text = flat(scene({"Ann": 4}, WAYS, help=False).solve())
    assert "Keep: the best way is The postern. Taking it first wins 75.0%, against 50.0%." in text
    assert "Ann should try The postern instead of trying Over the wall." in text


def test_dc_for_gives_the_three_chances_at_the_dcs_that_it_offers():
    text = flat(scene({"Ann": 4, "Bo": 4}).dc_for("60%"))
    assert "every DC 2 lower" in text and "If nobody Helps, 60.0%; typically, 60.0%; at best, 84.0%." in text


def test_the_answer_says_why_nobody_can_help():
    party = [{"name": name, "athletics": 4, "arcana": 4, "proficient": "arcana"} for name in ("Ann", "Bo")]
    for play in (None, "typical"):
        assert "Nobody can Help" in flat(scene(party).solve(play))
    assert "Nobody can Help" not in flat(scene(party, helpers="anyone").solve())


def test_advise_says_which_way_to_take_and_at_which_misses_to_spend():
    """The d4 is worth most where it is sure. Early on, it is not worth a miss by 4, which it turns once in four."""
    rule = '[[rule]]\nwhen = "after roll"\nif = "missed and margin >= -4"\n'
    rule += 'ask = "Add a d4?"\nlimit = 1\ndo = "bonus += d4"\n'
    long_ways = WAYS.replace("skills =", "needs = 6\nskills =")
    advice = scene({"Ann": 4}, long_ways + rule, failures=3).advise(play="optimal")
    assert dict(advice.options[0].choices)["Which way?"] == "The postern"
    (line,) = advice.then
    assert line.startswith("After the roll: Add a d4? Only on a miss by 1") and "4" not in line.split("miss by")[1]
