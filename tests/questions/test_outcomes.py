from fractions import Fraction

import pytest

import markov_skill as ms
from tests.mdp.thresholds import too_large

LADDER = """
[[outcome]]
name = "Unseen"
won = true
max_failures = 0
[[outcome]]
name = "Out, with the guards behind"
won = true
[[outcome]]
name = "Gold + glory"
min_successes = 1
[[outcome]]
name = "Caught"
"""
COINS = 'format = 1\nextends = "classic"\nparty = [0]\nset = { dc = 11, successes = 2, failures = 2 }\n'
SCENE = 'format = 1\nextends = "5e"\nparty = [0]\nset = { failures = 2 }\n'
SCENE += '[[obstacle]]\nname = "Wall"\nneeds = 2\nskills = { athletics = 11 }\n'
QUARTER = Fraction(1, 4)
TALKS = """
format = 1
extends = "basic"
party = [0]
action = [
    { name = "Settle", roll = false, typical = "true", do = "end truce" },
    { name = "Press", roll = false, do = "if d(4) == 1 then end treaty else end war" },
]
"""


@pytest.mark.parametrize("game", [COINS, SCENE], ids=["classic", "obstacles"])
def test_the_ladder_of_two_heads_before_two_tails(game):
    odds = ms.challenge(game + LADDER).solve()
    assert [(each.chance, each.or_better) for each in odds.outcomes] == [(QUARTER, n * QUARTER) for n in (1, 2, 3, 4)]
    assert odds.win == 2 * QUARTER and odds.details == {}
    assert odds.to_dict()["outcomes"][2] == {
        "name": "Gold + glory",
        "chance": {"value": 0.25, "exact": "1/4"},
        "or_better": {"value": 0.75, "exact": "3/4"},
    }
    assert odds.to_text().index("Unseen") < odds.to_text().index("rounds  ")


@pytest.mark.parametrize(("aim", "quarters"), [("unseen", 1), ("Out, with the guards behind", 2), ("Gold + glory", 3)])
def test_every_question_follows_the_aim(aim, quarters):
    game, win = ms.challenge(COINS + LADDER, aim=aim), quarters * QUARTER
    assert game.solve().win == game.solve("optimal").win == game.advise().win == win
    assert game.table(dc=[11]).cells == [[win]]
    assert game.dc_for(win).best.setting == 11
    assert game.tune("dc=9..13", {"win": (win, win)}).settings[0].set == {"dc": 11}
    assert abs(game.simulate(2000, seed=1).win.value - win) < 0.04
    claim = f'[[claim]]\ntext = "It is so"\nset = {{ aim = "{aim}" }}\nwin = "{win}"\n'
    assert ms.verify(COINS + LADDER + claim).holds


def test_an_outcome_is_a_figure_of_its_own():
    game = ms.challenge(COINS + LADDER)
    assert game.table(dc=[1, 11], show="unseen").cells == [[1], [QUARTER]]
    assert game.sweep(dc=[11]).rows[0].figures["outcome Gold + glory"] == QUARTER
    assert game.table("aim").cells == [[n * QUARTER] for n in (2, 1, 2, 3, 4)]
    assert game.distribution("checks", given="Unseen").chances == {2: 1}
    simulated = game.simulate(2000, seed=1).to_dict()["outcomes"]
    assert all(abs(each["estimate"] - 0.25) < 0.04 for each in simulated) and len(simulated) == 4


def test_rounds_and_formulas_grade_an_ending_and_some_may_fit_none():
    ladder = '[[outcome]]\nname = "Quick"\nmax_rounds = 2\nwon = true\n'
    ladder += '[[outcome]]\nname = "Even"\nif = "successes == 1"\n'
    odds = ms.challenge(COINS + ladder).solve()
    assert [each.chance for each in odds.outcomes] == [QUARTER, QUARTER]
    assert "None of these   50.0%" in odds.to_text()


@pytest.mark.parametrize("after", ["", '[[obstacle]]\nname = "Home"\nskills = { athletics = 11 }\n'])
def test_an_outcome_may_ask_for_successes_on_a_way_even_one_long_passed(after):
    """She flips coins for the ferrymen, and turns to the masons only after two heads. One tail loses."""
    game = 'format = 1\nextends = "5e"\nparty = [0]\nset = { failures = 1 }\n'
    game += '[[obstacle]]\nname = "Talks"\nways_needed = "all"\n'
    for way in ("The ferrymen", "The masons"):
        game += f'[[obstacle.way]]\nname = "{way}"\nneeds = 2\nskills = {{ insight = 11 }}\n'
    ladder = '[[outcome]]\nname = "Both"\nways = { "the masons" = 1 }\n'
    ladder += '[[outcome]]\nname = "One"\nways = { "The ferrymen" = 2 }\n'
    odds = ms.challenge(game + after + ladder).solve("typical")
    assert [each.chance for each in odds.outcomes] == [Fraction(1, 8), Fraction(1, 8)]
    with pytest.raises(ms.InputError, match=r"line \d+: There is no way 'the mason'. Did you mean 'The masons'"):
        ms.challenge(game + ladder.replace("the masons", "the mason")).solve()


def test_among_plays_that_win_equally_often_the_best_takes_the_higher_outcome_before_the_lower_cost():
    game = """
    format = 1
    extends = "basic"
    party = [0]
    tallies = ["gold"]
    counters = { bribed = 0 }
    action = [
        { name = "Run", roll = false, do = "if d(2) == 1 then end win else end loss" },
        { name = "Bribe", roll = false, do = "gold += 5, bribed = 1, if d(2) == 1 then end win else end loss" },
    ]
    """
    assert ms.challenge(game).solve("optimal").expected["gold"] == 0
    graded = ms.challenge(game + '[[outcome]]\nname = "Unseen"\nwon = true\nif = "bribed"\n')
    assert graded.solve("optimal").expected["gold"] == 5
    assert graded.distribution("bribed", play="optimal").chances == {1: 1}


def test_endings_without_a_win_ask_for_the_aim():
    game = ms.challenge(TALKS)
    assert "set aim" in game.solve().to_text()
    for question in (lambda: game.solve("optimal"), lambda: game.dc_for("50%")):
        with pytest.raises(ms.InputError, match=r"needs an aim.*truce, treaty, war"):
            question()
    assert game.with_settings(aim="treaty").solve("optimal").win == QUARTER
    assert game.with_settings(aim="treaty,truce").solve("optimal").win == 1
    with pytest.raises(ms.InputError, match="Did you mean 'treaty'"):
        game.with_settings(aim="treatie").solve()


def test_a_files_own_aim_outranks_the_setting():
    game = ms.challenge(COINS + "parameters = { aim = 3 }\n" + LADDER)
    assert game.parameters["aim"] == 3 and game.solve().outcomes[0].chance == QUARTER


def test_where_the_best_play_is_not_proven_neither_are_its_outcomes_or_totals():
    ladder = '[[outcome]]\nname = "Peace"\nif = "ending == \'treaty\'"\n[[outcome]]\nname = "Else"\n'
    claim = '[[claim]]\ntext = "Short"\nof = "rounds"\nis = "1..1"\n'
    file = TALKS + 'set = { aim = "Peace" }\n' + ladder + claim
    game = ms.challenge(file, play="optimal")
    with too_large():
        assert game.solve().outcomes[0].chance.high >= QUARTER
        assert game.sweep(dc=[10]).totals == []
        assert ms.verify(file, play="optimal").verdicts[0].holds is None


@pytest.mark.parametrize(
    ("body", "line", "advice"),
    [
        ('[[outcome]]\nname = "A"\nmax_failure = 0', 7, "Did you mean 'max_failures'"),
        ('[[outcome]]\nname = "A"\nwon = "yes"', 7, "true or false"),
        ("[[outcome]]\nwon = true", 5, "needs 'name'"),
        ('[[outcome]]\nname = "A"\nmin_successes = -1', 7, "0 or more"),
        ('[[outcome]]\nname = "A"\nwon = true\n[[outcome]]\nname = "a"', 9, "its own name"),
        ('[[outcome]]\nname = "A"\n[[outcome]]\nname = "B"\nwon = true', 7, "from the best to the worst"),
        ('[[outcome]]\nname = "A"\nmax_failures = 1\n[[outcome]]\nname = "B"\nmax_failures = 0', 8, "never be reached"),
        ('[[outcome]]\nname = "A"\nif = "failurs == 0"', 7, "failures"),
        ('[[outcome]]\nname = "A"\nwon = true\nset = { aim = "A" }', 8, "move it above"),
    ],
)
def test_a_slip_is_refused_with_its_line_and_the_way_out(body, line, advice):
    with pytest.raises(ms.InputError, match=f"line {line}: .*{advice}"):
        ms.challenge(COINS + body).solve()


def test_an_aim_that_names_no_outcome_is_refused():
    with pytest.raises(ms.InputError, match=r"line 4: .*Did you mean 'Unseen'"):
        ms.challenge(COINS.replace("dc = 11", 'aim = "Unsen"') + LADDER)
