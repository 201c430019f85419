"""Claims, on a challenge whose odds are plain: one check of a d20."""

import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

from markov_skill.analysis import solve
from markov_skill.cli import main
from markov_skill.errors import InputError, LimitError
from markov_skill.language import Located, Text, load
from markov_skill.language.claims import Claims
from markov_skill.limits import Effort, Limits
from markov_skill.questions.asking.subject import Subject
from markov_skill.questions.verify import verify

ONE_CHECK = 'format = 1\nextends = "classic"\nparty = [0]\nset = { dc = 11, successes = 1, failures = 1 }\n'
LUCKY = '[[rule]]\nname = "Luck"\nwhen = "before roll"\ndo = "bonus += 1"\n'
STUCK = '[[rule]]\nwhen = "failure"\ndo = "worth = 0"\n'


def verdict(claim, head=ONE_CHECK, effort=None):
    text = Text(f'{head}[[claim]]\ntext = "It is so"\n{claim}\n')
    (found,) = verify(Subject(load(text), "typical", effort or Effort()), Claims(text)).verdicts
    return found


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ('win = "50%..60%"', True),
        ('win = "40-50%"', True),
        ('win = "50.001%..60%"', False),
        ('win = "at least 1/2"', True),
        ('win = "over 50%"', False),
        ('win = "< 0.5"', False),
        ("win = 0.5", True),
        ('win = "about 50%"', True),
        ('win = "about 50.1%"', False),
        ('of = "loss"\nset = { dc = 16 }\nis = "75%"', True),
        ('of = "checks"\nset = { failures = 2 }\nis = "1.5"', True),
        ('party = [5]\nwin = "75%"', True),
        ('over = { party = ["0", [1, 2]], dc = "10..11" }\nwin = "50%..60%"', True),
        ('over = { party = ["0", "3"], dc = "10..11" }\nwin = "50%..60%"', False),
        ("beats = { set = { dc = 12 } }", True),
        ("beats = {}", False),
        # With three failures allowed, it takes one check on 1/2, two on 1/4 and three on 1/4.
        ('of = "checks"\nset = { failures = 3 }\nvalue = "at least 2"\nis = "50%"', True),
        ('of = "checks"\nset = { failures = 3 }\nvalue = "over 2"\nis = "25%"', True),
        ('of = "checks"\nset = { failures = 3 }\nvalue = "under 2.5"\nis = "75%"', True),
        ('of = "checks"\nset = { failures = 3 }\nvalue = 2\nis = "25%"', True),
        ('of = "checks"\nvalue = "2..3"\nbeats = { set = { failures = 3 } }', False),
        # From DC 11 to 21 one success goes from 1/2 to 0, and two in a row from 1/4.
        ('spread = { dc = "11, 21" }\nbeats = { set = { successes = 2 } }\nby = "25%"', True),
        ('largest_step = { dc = "11, 16, 21" }\ndiffers_from = { set = { successes = 2 } }\nby = "1/16"', True),
        ('spread = { dc = "11, 21" }\nbeats = { set = { failures = 2 } }', False),
        ('beats = { set = { dc = 12 } }\nby = "over 5 points"', False),
        ('with = "advantage"\nbeats = { without = "advantage" }\nby = "25%"', True),
        ('differs_from = { set = { dc = 10 } }\nby = "-5%..0%"', True),
        ('over = { successes = 1, failures = 1 }\nbeats = { challenge = "classic" }\nby = "45%"', True),
        ('falls = { dc = "0..30" }', True),
        ('falls = { dc = "21..30" }', False),
        ('rises = { dc = "0..30" }', False),
        ('rises = { failures = "1..4" }', True),
        ("falls = { dc = [1, 12, 11, 30] }", False),
        ('largest_step = { dc = "0..30" }\nby = "5%"', True),
        ('largest_step = { dc = [1, 2, 9, 10] }\nby = "at most 30%"', False),
        ('spread = { dc = [9, 2, 14, 10] }\nby = "60%"', True),
        ('spread = { party = ["0", "4", "-1"] }\nby = "under 25%"', False),
        ("always_ends = true", True),
        ("always_ends = false", False),
    ],
)  # fmt: skip
def test_each_kind_of_claim(claim, holds):
    assert verdict(claim).holds == holds


def test_a_files_own_rule_can_be_left_out():
    assert verdict('beats = { without = "Luck" }\nby = "5%"', ONE_CHECK + LUCKY).holds


def test_the_counter_example_is_the_first_case_that_fails():
    found = verdict('over = { dc = "19..23" }\nalways_ends = true', ONE_CHECK + STUCK).counter_example
    assert found.findings[0] == ({"dc": 21}, 1)


def test_an_infinite_length_is_over_every_bound():
    claim = 'set = { dc = 21 }\nof = "rounds"\n'
    assert verdict(claim + 'is = "over 1000"', ONE_CHECK + STUCK).holds
    assert not verdict(claim + 'is = "1..1000"', ONE_CHECK + STUCK).holds
    assert verdict(claim + "beats = { set = { dc = 20 } }", ONE_CHECK + STUCK).holds


def test_what_an_interval_leaves_in_doubt_is_decided_exactly():
    head, effort = ONE_CHECK.replace("= 1,", "= 40,").replace("= 1 }", "= 40 }"), Effort(limits=Limits(digits=10))
    assert solve(load(Text(head)), "typical", effort).chance("win").exact is None
    found = verdict('win = "50%"', head, effort)
    assert found.holds and found.cases[0].measure == Fraction(1, 2)
    assert not verdict("beats = { set = { level = 2 } }", head, effort).holds


@pytest.mark.parametrize(
    ("claim", "advice"),
    [
        ("win = 75", "as in 75%"),
        ('win = "80%..70%"', "lower end first"),
        ('win = "likely"', "is no range"),
        ('is = "50%"\nof = "rounds"', "plain number"),
        ('of = "ronds"\nis = 1', "Did you mean 'rounds'"),
        ('over = { cd = "1..2" }\nwin = 1', "no parameter 'cd'"),
        ('over = { level = "1..99" }\nwin = 1', "from 1 to 30"),
        ('largest_step = { dc = "1..2" }', "needs a range"),
        ("falls = { dc = 3 }", "two values"),
        ('beats = { without = "luck" }', "no rule 'luck'"),
    ],
)
def test_a_mistake_in_a_claim_names_its_line(claim, advice):
    with pytest.raises(Located, match=advice) as caught:
        verdict(claim)
    assert caught.value.line == 7


def test_a_claim_must_say_one_thing_and_a_file_must_make_one():
    with pytest.raises(Located, match="says win and always_ends"):
        verdict("win = 1\nalways_ends = true")
    with pytest.raises(InputError, match="makes no claims"):
        Claims("classic")


def test_too_many_cases_are_refused_at_once():
    with pytest.raises(LimitError, match="limit"):
        verdict('over = { successes = "1..5000", failures = "1..5000" }\nwin = 1')


def test_the_command_exits_1_with_the_counter_example(tmp_path):
    (file := tmp_path / "a.toml").write_text(
        ONE_CHECK + '[[claim]]\ntext = "Even"\nover = { dc_shift = "0..1" }\nwin = "at least 50%"'
    )
    failed = CliRunner().invoke(main, ["verify", str(file), "--format", "json"])
    (figure,) = json.loads(failed.stdout)["claims"][0]["counter_example"]["figures"]
    assert (failed.exit_code, figure["at"], figure["value"]["exact"]) == (1, {"dc_shift": 1}, "9/20")
    assert CliRunner().invoke(main, ["verify", str(file), "--party", "1"]).exit_code == 0
    assert "Even,fails," in CliRunner().invoke(main, ["verify", str(file), "--format", "csv"]).stdout


def test_new_writes_a_file_whose_claims_hold_and_never_replaces_one(tmp_path):
    file = tmp_path / "a.toml"
    assert [CliRunner().invoke(main, [command, str(file)]).exit_code for command in ("new", "verify")] == [0, 0]
    file.write_text("mine")
    assert (CliRunner().invoke(main, ["new", str(file)]).exit_code, file.read_text()) == (2, "mine")


@pytest.mark.parametrize(("more", "complaint"), [("", "Name the total"), ('of = "loss"', "loss is no total")])
def test_only_a_total_has_a_value(more, complaint):
    with pytest.raises(InputError, match=complaint):
        verdict(f'value = 1\nis = "50%"\n{more}')
