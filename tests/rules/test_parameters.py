"""Parameters as people type them."""

from fractions import Fraction

import pytest

from markov_skill.errors import InputError
from markov_skill.rules import Chance, Names, OneOf, Setup, Switch, System, Whole, WholeOrNone


class Game(System):
    name = "game"
    size = Whole(2, -5, 5, "")
    goal = Whole(lambda game: 3 * game.size, -20, 20, "")
    cap = WholeOrNone(None, 1, 9, "")
    aid = Switch(False, "")
    mood = OneOf("calm", ["calm", "very-tense"], "")
    risk = Chance(Fraction(0), "")
    tags = Names((), "")


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("size", " +3 ", 3),
        ("SIZE", "\N{MINUS SIGN}2", -2),
        ("cap", "None", None),
        ("aid", "Yes", True),
        ("aid", False, False),
        ("mood", "Very_Tense", "very-tense"),
        ("risk", "12.5 %", Fraction(1, 8)),
        ("risk", 0.1, Fraction(1, 10)),
        ("risk", "2/6", Fraction(1, 3)),
        ("tags", "Arcana, nature,,arcana", ("arcana", "nature")),
    ],
)
def test_typed_values(name, typed, value):
    assert Setup(Game).with_settings({name: typed}).values()[name.lower()] == value


@pytest.mark.parametrize(
    ("name", "typed", "advice"),
    [
        ("size", "6", "from -5 to 5"),
        ("size", "9" * 5000, "limit"),
        ("size", "2.5", "whole number"),
        ("size", True, "whole number"),
        ("aid", "maybe", "true or false"),
        ("mood", "clam", "Did you mean 'calm'"),
        ("risk", "75", "write 75%"),
        ("risk", "1/0", "such as 1/10"),
        ("sise", 1, "Did you mean 'size'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_say_what_is_wanted(name, typed, advice):
    with pytest.raises(InputError, match=advice):
        Setup(Game).with_settings({name: typed})


def test_a_default_is_looked_up_and_what_it_read_is_noted():
    game = Setup(Game).with_settings({"size": 4}).build()
    assert (game.goal, game.consulted) == (12, {"goal", "size"})
    assert Setup(Game).with_settings({"size": 4, "goal": 1}).build().goal == 1
