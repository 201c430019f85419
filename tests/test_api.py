import json
import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction

import loky
import pytest

import markov_skill as ms
from markov_skill.language import shipped
from markov_skill.systems.classic import Classic


def test_the_main_job():
    game = ms.challenge("stalker0", party=[9, 9, 7, 2, 11], complexity=2)
    odds = game.solve(play="optimal")
    assert odds.win == Fraction(278479678915031, 320000000000000)
    assert sum(chance.exact for chance in odds.endings.values()) == 1
    assert game.solve().expected["rounds"] == Fraction(99727, 50000)


def test_a_name_a_path_or_a_class(tmp_path):
    (path := tmp_path / "mine.toml").write_text('format = 1\nextends = "classic"\n')
    assert {ms.challenge(source).solve().win.exact for source in ("Classic", path, str(path), Classic)} == {
        Fraction(2977, 40000)
    }
    with pytest.raises(ms.InputError, match="no challenge"):
        ms.challenge(3)


def test_variants_leave_the_original_alone():
    game = ms.challenge("classic")
    variant = game.with_settings(dc=15).with_party("5, 5").with_rules("criticals").with_play("Optimal")
    assert (game, variant.parameters["dc"], len(variant.party)) == (ms.challenge("classic"), 15, 2)
    assert repr(variant) == "<Challenge classic, with criticals, dc=15, optimal play, party +5, +5>"
    with pytest.raises(FrozenInstanceError):
        game.kind_of_play = "optimal"
    with pytest.raises(ms.InputError, match="Did you mean 'optimal'"):
        game.solve("optimum")


def test_challenges_and_answers_pickle():
    game = ms.challenge("classic", rules="criticals", dc=15)
    assert pickle.loads(pickle.dumps(game)).solve() == pickle.loads(pickle.dumps(game.solve()))


@pytest.mark.slow
def test_every_challenge_can_be_sent_to_another_process():
    small = [name for name in shipped().challenges if name not in ("duke", "mountain")]
    games = [ms.challenge(name) for name in small] + [ms.challenge("5e", level=9)]
    with loky.ProcessPoolExecutor(1) as pool:
        wins = list(pool.map(lambda game: game.solve().win, games))
    assert wins == [game.solve().win for game in games]


def test_the_details_of_an_ending_add_up_to_it():
    odds = ms.challenge("leaky-boat").solve()
    squares = odds.details["loss"]["squares"]
    assert list(squares) == list(range(5, 45, 5))
    assert sum(chance.exact for chance in squares.values()) == odds.endings["loss"]


def test_an_ending_that_the_rules_have_is_listed_at_chance_0():
    assert ms.challenge("fallcrest").solve().endings["relieved"] == 0


def test_verify(tmp_path):
    (path := tmp_path / "claim.toml").write_text(
        'extends = "classic"\nformat = 1\n[[claim]]\ntext = "Hard"\nwin = "7%..8%"\n'
    )
    assert (ms.verify(path).holds, ms.verify(path, dc=15).holds) == (True, False)


def test_exact_insists():
    game = ms.challenge("classic", limits={"digits": 1})
    assert "intervals" in str(game.solve())
    assert game.solve(exact=True).win.exact == Fraction(2977, 40000)


QUESTIONS = {
    "list": lambda game: ms.catalogue(),
    "report": lambda game: game.report(),
    "show": lambda game: game.show(),
    "solve": lambda game: game.solve(),
    "dc_for": lambda game: game.dc_for(0.75),
    "table": lambda game: game.table(dc=[10, 11]),
    "compare": lambda game: ms.compare(game, "classic"),
    "distribution": lambda game: game.distribution("checks", given="win"),
    "advise": lambda game: game.advise(successes=1),
    "by_character": lambda game: game.by_character(),
    "formula": lambda game: game.formula(),
    "break_even": lambda game: game.break_even(game.with_settings(successes=1, failures=1)),
    "simulate": lambda game: game.simulate(20, seed=1),
    "log": lambda game: game.log(seed=1),
    "diagram": lambda game: game.diagram(),
    "export": lambda game: game.export(),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_answer_prints_converts_and_shows_in_a_notebook(question):
    answer = QUESTIONS[question](ms.challenge("classic", party=[9, 5], successes=2, failures=2))
    assert json.loads(answer.to_json()) == answer.to_dict()
    assert answer._repr_mimebundle_()["text/plain"] == str(answer) != ""


def test_a_notebook_gets_a_table_and_save_goes_by_the_suffix(tmp_path):
    table = ms.challenge("classic").table(dc=[20])
    assert "7.4%</td>" in table._repr_mimebundle_()["text/html"]
    table.save(tmp_path / "odds.MD")
    assert (tmp_path / "odds.MD").read_text() == table.to_markdown()
    with pytest.raises(ms.InputError, match="cannot be written as 'doc'"):
        table.save(tmp_path / "odds.doc")
    assert [path.name for path in tmp_path.iterdir()] == ["odds.MD"]


def test_lists_names_and_text_are_taken_where_users_would_give_them():
    game = ms.challenge("classic", rules=None, limits={"States": 1000})
    both = game.with_rules(["criticals", "momentum"])
    assert both.solve().win == game.with_rules("criticals", "momentum").solve().win
    assert ms.compare([game, both]).outcomes == ms.compare(game, both).outcomes
    assert game.advise("successes=5, failures=2, turn=3").win == game.advise(successes=5, failures=2, turn=3).win
    assert game.break_even("classic").higher == [None]


@pytest.mark.parametrize("name", [3, "x" * 500])
def test_a_name_that_is_no_name_gets_a_short_message(name):
    game = ms.challenge("classic")
    for ask in (game.distribution, game.formula, lambda name: game.distribution(given=name)):
        with pytest.raises(ms.InputError) as refusal:
            ask(name)
        assert len(str(refusal.value)) < 200


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: game.with_settings(3),
        lambda game: game.advise(3),
        lambda game: game.diagram(by=3),
        lambda game: game.table(executor=3),
        lambda game: game.table(dc=[10]).styled([3]),
        lambda _: ms.challenge("classic", limits=3),
        lambda _: ms.challenge("classic", progress=3),
    ],
)
def test_an_argument_of_the_wrong_kind_is_bad_input(ask):
    with pytest.raises(ms.InputError, match="3"):
        ask(ms.challenge("classic"))
