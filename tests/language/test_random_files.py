"""Random formulas against Python's own arithmetic, and random files against plain enumeration."""

import math
import operator
from collections import Counter
from fractions import Fraction
from itertools import product
from statistics import fmean, pstdev
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from markov_skill.analysis import solve, sweep
from markov_skill.errors import LimitError
from markov_skill.language.classes import _rulebook
from markov_skill.language.compiler import counters
from markov_skill.limits import Effort
from markov_skill.rules import WIN
from markov_skill.simulator.sample import sample
from tests import naive
from tests.language.helpers import BASIC, figures, rule, setup_of


def quick(examples):
    return settings(
        max_examples=examples, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )


# A formula is its text, and what it means for a natural roll and a counter.
LEAVES = st.one_of(
    st.integers(-3, 7).map(lambda n: (f"({n})", lambda natural, n_: Fraction(n))),
    st.just(("natural", lambda natural, _: Fraction(natural))),
    st.just(("held", lambda _, held: Fraction(held))),
)
BINARY = {
    "({} + {})": operator.add, "({} - {})": operator.sub, "({} * {})": operator.mul, "min({}, {})": min,
    "max({}, {})": max, "({} < {})": operator.lt, "({} <= {})": operator.le, "({} == {})": operator.eq,
    "({} != {})": operator.ne, "({} > {})": operator.gt, "({} >= {})": operator.ge,
    "(if {} then {} else 2)": lambda a, b: b if a else 2, "({} in (1, {}))": lambda a, b: a in (1, b),
    "(0 < {} <= {})": lambda a, b: 0 < a <= b, "nth({}, 5, {}, 1)": lambda a, b: 5 if a < 2 else b if a < 3 else 1,
}  # fmt: skip
UNARY = {
    "({} / 3)": lambda a: a / 3, "({} / -2)": lambda a: a / -2, "down({})": math.floor, "up({})": math.ceil,
    "abs({})": abs, "(not {})": operator.not_, "({} mod 3)": lambda a: a % 3, "(-{})": operator.neg,
}  # fmt: skip


def applied(table, form, *parts):
    text = form.format(*(text for text, _ in parts))
    return text, lambda *values: Fraction(table[form](*(meaning(*values) for _, meaning in parts)))


FORMULAS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds(applied, st.just(BINARY), st.sampled_from(list(BINARY)), inner, inner),
        st.builds(applied, st.just(UNARY), st.sampled_from(list(UNARY)), inner),
    ),
    max_leaves=6,
)


@quick(200)
@given(FORMULAS)
def test_a_formula_means_what_it_says_however_lazily_it_is_asked(formula):
    text, meaning = formula
    body = 'party = [0]\ntallies = "score"\ncounters = { held = 0 }\n' + rule("start", "held = d6 - 3")
    body += rule("before roll", "dice = d8") + rule("after roll", f"score += max(0, min(500, 40 + {text})), end win")
    scores = Counter(
        max(0, min(500, math.floor(40 + meaning(natural, held))))
        for natural, held in product(range(1, 9), range(-2, 4))
    )
    assert figures(setup_of(body, BASIC))["score"] == Fraction(sum(scores.elements()), 48)


def pick(*options):
    return st.sampled_from(options)


ANYWHERE = pick(
    "true", "up_only >= 2", "up_only == 1", "up_only mod 2 == 1", "swing < 0", "swing > failures", "round == 2",
    "round mod 2 == 0", "chance(1/3)", "d4 > 1 + swing", "fresh", "anyone(own > 0)", "successes >= 1", "checks < 3",
    "successes == 0", "failures in (1, 2)", "min(up_only, 2) == 2", "nth(up_only, 0, 1, 0)", "cost >= 2", "cost mod 2",
)  # fmt: skip
ROLLED = pick("natural == 1", "margin >= 1", "margin / 2 < swing", "passed", "own", "matching > 1", "position == 1")
EFFECTS = pick(
    "up_only += 1", "up_only += d2", "up_only = 0", "swing += 1", "swing -= d2", "swing = -swing", "fresh += 1",
    "failures += 1", "failures -= 1", "successes += 1", "cost += 1 + abs(swing)", "end partial",
    "for a random character: own += 1", "for a chosen character: own = 0", "for everyone: own += 1",
    "for the weakest: if not check(3) then swing -= 1", "swing = choose(-1, 1)",
    "successes += d3", "successes -= 1", "up_only += 2", "cost += min(successes, 4)",
)  # fmt: skip
SPECIAL = {
    "start": (), "round start": (), "round end": (),
    "turn start": ("skip", "for a chosen other: take over"),
    "before roll": ("bonus += swing", "dc += min(up_only, 2)", "dice = max(dice, dice)", "bonus += own"),
    "after roll": ("reroll", "natural = max(natural, 3)", "passed = not passed", "fresh += 1, bonus += d2"),
    "result": ("passed = true", "worth = 0", "worth += natural"),
    "success": ("worth = 1 + margin / 2", "worth = d4", "go again"),
    "failure": ("worth = 2", "worth = d3", "end round"),
    "after check": ("cost += worth", "if worth >= 3 then swing += 1"), "turn end": ("own += 1",),
}  # fmt: skip


@st.composite
def rules(draw):
    when = draw(pick(*SPECIAL))
    rolled = when in ("after roll", "result", "success", "failure", "after check")
    effects = st.one_of(pick(*SPECIAL[when]), EFFECTS) if SPECIAL[when] else EFFECTS
    more = draw(pick("", "", 'ask = "Well?"', "limit = 1", 'ask = "Well?"\nlimit = 2', 'else = "fresh += 1"'))
    return rule(when, draw(effects), draw(st.one_of(ROLLED, ANYWHERE) if rolled else ANYWHERE), more)


WORTH = pick(
    "", rule("success", "worth = d3"), rule("result", "worth = natural") + rule("after check", "cost += worth")
)
ACTIONS = pick(
    "",
    "",
    '[[action]]\n[[action]]\nname = "Bold"\ndc = "dc + 1"\nsuccess = "worth = 2"\nlimit = 1\n',
    '[[action]]\n[[action]]\nname = "Aid"\ncounts = false\nsuccess = "own[next] = 1"\ntypical = "position == 2"\n',
    '[[action]]\nskills = ["x", "y"]\nlimit = { successes = 1, per = "skill", then_dc = 5 }\n',
)
FRAME = """
party = [0, 1]
tallies = "cost"
[counters]
up_only = 0
swing = { min = -1, max = 1 }
fresh = { per = "round", max = 1 }
own = { per = "character", max = 1 }
[[rule]]
when = "before roll"
do = "dice = 2d2"
"""
HEADS = pick(
    ('format = 1\nextends = "classic"\nset = { dc = 4, successes = 3, failures = 2 }', ""),
    (
        BASIC + "set = { dc = 4 }",
        '[[ending]]\nname = "win"\nif = "successes >= 3"\n' + rule("round end", "end loss", "failures or round > 2"),
    ),
    (
        BASIC + "obstacle = [{ name = 'A', needs = 3, skills = { x = 4, y = 5 } }, { name = 'B', skills = { x = 3 } }]",
        '[[ending]]\nname = "loss"\nif = "failures >= 2"\n' + rule("round end", "end loss", "round > 2"),
    ),
)


@st.composite
def files(draw, more=""):
    (head, tail), body = draw(HEADS), "".join(draw(st.lists(rules(), min_size=1, max_size=4)))
    actions = "" if "obstacle" in head else draw(ACTIONS)
    return setup_of(FRAME + body + draw(WORTH) + actions + tail + more, head)


def enumerated(setup, play):
    try:
        return naive.solve(setup, play, most_runs=15_000)
    except naive.TooLarge:
        assume(False)


@quick(40)
@given(files(), pick("typical", "optimal"))
def test_random_files_agree_with_plain_enumeration(setup, play):
    answer = enumerated(setup, play)
    naive.assert_agrees(solve(setup, play), answer)


SHORT = rule("turn start", "end loss", "checks >= 5") + rule("round end", "end loss", "round == 4")


@quick(40)
@given(files(SHORT))
def test_counting_no_further_than_rules_can_tell_changes_nothing(setup):
    with patch.object(counters.Counter, "find_cap"):
        _rulebook.cache_clear()
        answer = enumerated(setup, "typical")
    _rulebook.cache_clear()
    naive.assert_agrees(solve(setup), answer)


EXPLODING = pick(
    "", rule("success", "worth += d2!"), rule("failure", "failures += d2! / 3"), rule("after roll", "bonus += d2! - 2")
)


@pytest.mark.slow
@quick(40)
@given(EXPLODING.flatmap(lambda more: files(SHORT + more)))
def test_random_files_agree_with_the_simulator(setup):
    try:
        exact = figures(setup)
    except LimitError:
        assume(False)
    plays = 1000
    played = sample(setup.checked(), None, plays, 1, Effort())
    wins = [1] * played.endings[WIN] + [0] * (plays - played.endings[WIN])
    for name, seen in (("win", wins), ("cost", list(played.totals["cost"].elements()))):
        assert abs(fmean(seen) - exact[name]) <= 5 * pstdev(seen) / math.sqrt(plays) + 0.01


@pytest.mark.slow
@quick(25)
@given(files(), pick("typical", "optimal"), pick(("dc", (3, 4)), ("dc_shift", (-1, 0, 2))))
def test_a_table_of_a_file_is_its_cells(setup, play, side):
    enumerated(setup, play)
    name, values = side
    cells = [setup.with_settings({name: value, "party_size": size}) for value in values for size in (2, 3)]
    assert sweep(cells, play) == [solve(cell, play).chance("win") for cell in cells]
