"""A formula against `solve`, at every modifier for which its symbols lie in their stated ranges."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
import sympy

import markov_skill as ms
from markov_skill import analysis, language
from markov_skill.errors import InputError, LimitError
from markov_skill.language import Text
from markov_skill.rules import Party
from markov_skill.symbolic import solving
from markov_skill.symbolic.symbols import passing


def modifiers_held(setup, of="win", changes=range(-22, 23)):
    """Checks the formula for one character whose modifier changes by so much. Gives the changes that it covers."""
    throws = {}

    def name_of(throw):
        key = throw.needed, throw.dice, throw.replaced
        return throws.setdefault(key, (f"p{len(throws)}", throw))[0]

    derived, held = solving.formula(setup, of, name_of), []
    for change in [0] if all(throw.replaced for _, throw in throws.values()) else changes:
        chances = {
            name: passing(each.dice, each.needed - change * (not each.replaced)) for name, each in throws.values()
        }
        ranges = [(chance, *derived.ranges.get(name, (0, 1))) for name, chance in chances.items()]
        if all(low < chance < high if derived.cyclic else low <= chance <= high for chance, low, high in ranges):
            solution = analysis.solve(replace(setup, party=Party.of([setup.party[0].modifier() + change])))
            value = derived.expression.xreplace({sympy.Symbol(name): sympy.S(each) for name, each in chances.items()})
            truth = solution.totals[of] if of in solution.totals else solution.chance(of)
            assert value == (sympy.oo if truth is None else truth.exact), change
            held.append(change)
    return held


def house(*rules):
    tables = [f'[[rule]]\nwhen = "{when}"\nif = "{test}"\ndo = "{effect}"' for when, test, effect in rules]
    return Text("\n".join(["format = 1", *tables]), "house")


def race(*rules, modifier=4, successes=2, failures=2):
    return ms.challenge("classic", party=[modifier], rules=rules, dc=15, successes=successes, failures=failures)


def test_a_second_try_is_as_likely_as_the_first():
    answer = race(house(("after roll", "missed", "natural = d20")), successes=1, failures=1).formula()
    assert str(answer.expression) == "p*(2 - p)"


def test_a_late_bonus_has_a_symbol_of_its_own():
    game = race(house(("after roll", "missed", "bonus += 2")), successes=1, failures=1)
    assert [symbol.meaning for symbol in game.formula().symbols] == [
        "each check at DC 15",
        "each check at DC 15 with +2",
    ]
    assert (game.formula().here, game.formula(symbols="one").link.high) == (Fraction(3, 5), Fraction(9, 10))


def test_a_rule_that_reads_the_modifier_narrows_the_range():
    game = race(house(("success", "modifier >= 3", "worth = 2")))
    assert game.formula().ranges == {"p": (Fraction(9, 20), 1)}
    with pytest.raises(InputError, match="no formula"):
        race(house(("before roll", "true", "bonus += modifier"))).formula()


@pytest.mark.parametrize("of", ["win", "checks"])
def test_lucky_death_saves(of):
    setup = ms.challenge("death-saves", party=[0], lucky=True).setup
    assert modifiers_held(setup, of) == list(range(-10, 9))


RULES = [
    *(("before roll", test, effect)
      for test in ("true", "failures > 0", "modifier >= 3", "dc > 14", "failures > 0 and modifier >= 3")
      for effect in ("bonus += 2", "modifier += 1", "modifier = 6", "dc = 12 + d2", "dice = 3d6",
                     "dice = max(d20, d20)")),
    *(("after roll", test, effect)
      for test in ("missed", "natural <= 2", "natural == 20", "margin == -1", "total >= 20", "modifier < 9",
                   "highest_die == 6")
      for effect in ("natural = d20", "natural = 10", "natural += 2", "natural = 2d10", "natural = max(natural, d20)",
                     "bonus += d2", "modifier += 3", "modifier = 0", "dc -= 1", "dc = 13 + d2", "passed = true",
                     "passed = natural >= 8")),
    *(("after roll", f"{test} and not rerolled", "reroll") for test in ("missed", "natural == 1", "margin >= -5")),
    *((when, test, "worth = 2")
      for when in ("success", "failure")
      for test in ("natural >= 18", "natural <= 3", "margin >= 5", "margin <= -5", "total < 10", "modifier > 2")),
    ("failure", "natural > 4", "worth = 0"),
]  # fmt: skip


@pytest.mark.slow
def test_random_rules():
    """Some rules have no formula, and are refused as that. Most must have one."""
    rng, checked = Random(1), 0
    for _ in range(60):
        rules, modifier = rng.choices(RULES, k=rng.randint(1, 3)), rng.choice([-7, -5, 0, 4, 9, 13, 16])
        try:
            checked += bool(modifiers_held(race(house(*rules), modifier=modifier).setup, changes=range(-21, 22, 3)))
        except (InputError, LimitError) as refusal:
            assert "formula" in str(refusal), rules
    assert checked >= 50


@pytest.mark.slow_for("pf2e-infiltration")
@pytest.mark.parametrize("name", sorted({*language.shipped().challenges} - {"duke", "mountain"}))
def test_every_shipped_challenge(name):
    """Near its own modifier, where the habits of typical play are the same."""
    # From +8, a degree of success in the chase and in research would depend on a natural 1 or 20 alone, which is past
    # the formula's range.
    modifiers = {"clocks": 2, "dramatic-task": 6, "death-saves": 0, "montage": 2, "pf2e-chase": 6, "pf2e-research": 6}
    modifier = modifiers.get(name, 7)
    setup = ms.challenge(name, party=[modifier], **({"obstacle": 6, "resolve": 6} if name == "pools" else {})).setup
    if name in ("involved", "dramatic-task"):  # every point of margin counts
        with pytest.raises((InputError, LimitError), match="how much a check"):
            ms.challenge(name, party=[modifier]).formula()
    else:
        assert len(modifiers_held(setup, changes=(-3, -1, 0, 1))) == (1 if name == "clocks" else 4)


@pytest.mark.parametrize("rule", sorted({*language.shipped().rules} - {"no-repeats"}))
def test_every_shipped_rule(rule):
    assert (
        len(modifiers_held(race(rule, successes=2, failures=1 + (rule != "opposed")).setup, changes=range(-6, 7, 2)))
        > 3
    )
