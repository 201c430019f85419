"""The command line, the Python API and the page all come from each question's declaration."""

import ast
import inspect
import json

import pytest
from click.testing import CliRunner

import markov_skill as ms
from markov_skill import api
from markov_skill.cli import main
from markov_skill.limits import Effort
from markov_skill.registry import QUESTIONS
from markov_skill.web.questions import reply

METHODS = [name for registered in QUESTIONS.values() for name in registered.methods]


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_option_is_in_the_commands_help(name):
    question, help = QUESTIONS[name].question(), CliRunner().invoke(main, [name, "--help"]).output
    assert " ".join(question.summary.split()[:4]) in help
    for option, declared in question.options.items():
        assert option in inspect.signature(question.function).parameters
        assert declared.kind.startswith("argument") or f"--{option.replace('_', '-')}" in help


def test_each_method_has_help_and_a_type():
    (declared,) = (
        node for node in ast.parse(inspect.getsource(api.Challenge)).body[0].body if isinstance(node, ast.If)
    )
    assert sorted(line.targets[0].id for line in declared.body) == sorted(METHODS)
    assert all(getattr(ms.Challenge, name).__doc__ for name in METHODS)
    assert "given: Count only the plays" in ms.Challenge.distribution.__doc__


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("solve", {}),
        ("distribution", {"of": "checks", "given": "win"}),
        ("table", {"rows": "dc=10..11", "columns": "successes=4,5", "show": "checks"}),
        ("simulate", {"plays": "20", "seed": "1"}),
        ("diagram", {"by": "failures"}),
    ],
)
def test_every_front_gives_the_same_answer(name, options):
    typed = [word for option, value in options.items() for word in (f"--{option}", value)]
    command = CliRunner().invoke(main, [name, "classic", "--party", "9,7", *typed, "--format", "json"])
    body = json.dumps({"challenge": "classic", "party": "9,7", "what": name, "suffix": "json", **options})
    page = reply("download", body.encode(), Effort())["answer"]["content"]
    assert command.output == page == getattr(ms.challenge("classic", [9, 7]), name)(**options).to_json()


def test_the_page_names_no_file_through_any_option(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('format = 1\nextends = "classic"\n')
    body = json.dumps({"challenge": "classic", "against": str(file)}).encode()
    assert "files cannot be named here" in reply("formula", body, Effort())["error"]


@pytest.mark.parametrize(
    "words",
    [
        "table classic --show win --show checks",
        "dc-for 75% classic --vary dc --vary successes",
        "compare classic pools --across dc=10..11 --across dc=12..13",
        "solve classic --play typical --play optimal",
        "solve classic --format text --format json",
        "solve classic --set dc=10 --set dc=11",
        "solve classic --limit states=100,states=200",
    ],
)
def test_two_values_for_one_option_are_refused(words):
    result = CliRunner().invoke(main, words.split())
    assert result.exit_code == 2 and ("takes one value" in result.output or "given twice" in result.output)


def test_the_same_value_twice_is_used():
    assert CliRunner().invoke(main, "solve classic --set dc=9 --set dc=9 --play typical --play typical").exit_code == 0
