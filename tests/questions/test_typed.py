from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markov_skill.errors import InputError, LimitError, MarkovSkillError
from markov_skill.parsing.values import MOST_VALUES, read_assignment, read_axis, read_chance, read_limits, read_values


@pytest.mark.parametrize("typed", ["75%", " 75 % ", "0.75", ".75", "3/4", "3 / 4", "75.0%", 0.75, Fraction(3, 4)])
def test_ways_to_write_a_chance(typed):
    assert read_chance(typed) == Fraction(3, 4)


def test_a_float_stands_for_the_decimal_that_was_typed():
    assert (read_chance(0.1), read_chance(1e-7)) == (Fraction(1, 10), Fraction(1, 10**7))


@pytest.mark.parametrize("typed", ["75", 75, 75.0])
def test_a_bare_75_is_not_guessed_at(typed):
    with pytest.raises(InputError, match=r"write 75(\.0)?%"):
        read_chance(typed)


@pytest.mark.parametrize("typed", ["", "%", "101%", "-5%", "3/0", "nan", float("nan"), float("inf"), "0,75", None])
def test_what_is_no_chance(typed):
    with pytest.raises(InputError, match="must be a chance"):
        read_chance(typed)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("10..12", [10, 11, 12]),
        (" 10 .. 12 ", [10, 11, 12]),
        ("10...12", [10, 11, 12]),
        ("10-12", [10, 11, 12]),
        ("10\N{EN DASH}12", [10, 11, 12]),
        ("10 TO 12", [10, 11, 12]),
        ("\N{MINUS SIGN}1..+1", [-1, 0, 1]),
        ("-3--2", [-3, -2]),
        ("12..10", [12, 11, 10]),
        ("10..21 by 5", [10, 15, 20]),
        ("20..10:-5", [20, 15, 10]),
        ("1..2, 7,", [1, 2, "7"]),
        ("Minor, MAJOR", ["minor", "major"]),
        (range(3, 5), [3, 4]),
        (7, [7]),
    ],
)
def test_ranges_and_lists(typed, values):
    assert read_values(typed) == values


@pytest.mark.parametrize(
    "typed", ["", " , ", "10..", "..5", "1..2..3", "a..z", "1.5..3", "1..5 by 0", "1.." + "9" * 5000]
)
def test_broken_ranges(typed):
    with pytest.raises(InputError):
        read_values(typed)


@pytest.mark.parametrize("typed", ["1..999999999999999999", "1..60000,1..60000", range(10**30)])
def test_huge_ranges_are_refused_without_being_spelled_out(typed):
    with pytest.raises(LimitError, match="limit"):
        read_values(typed)


@given(st.integers(-50, 50), st.integers(-50, 50), st.integers(1, 9))
@settings(derandomize=True)
def test_a_range_holds_what_lies_between_its_ends(first, last, step):
    between = [value for value in range(-50, 51) if min(first, last) <= value <= max(first, last)]
    expected = sorted((value for value in between if (value - first) % step == 0), reverse=last < first)
    assert read_values(f"{first}..{last} by {step}") == expected


PIECES = [*"019.,-+=:/% \t\n\0\N{MINUS SIGN}\N{SUPERSCRIPT TWO}\N{ARABIC-INDIC DIGIT THREE}", "..", "by", "to", "dc"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_any_text_gives_values_or_one_line(typed):
    try:
        _, values = read_axis(f"dc={typed}")
    except MarkovSkillError as error:
        assert "\n" not in str(error)
    else:
        assert 0 < len(values) <= MOST_VALUES


def test_an_assignment_keeps_its_value_as_typed():
    assert read_assignment("DC=15/5") == ("dc", "15/5")
    with pytest.raises(InputError, match="NAME=VALUE"):
        read_assignment("=3")


def test_limits():
    assert read_limits({"states": 2e7, "memory": "8,000"}).states == 20_000_000
    for wrong in ({"states": "0"}, {"states": "1,5"}, {"states": "many"}, {"state": "5"}):
        with pytest.raises(InputError):
            read_limits(wrong)
