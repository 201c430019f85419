"""The names, the JSON and the exit statuses that scripts rely on."""

import json
import shlex
from fractions import Fraction
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from markov_skill.cli import COMMANDS, main
from markov_skill.language import shipped
from markov_skill.output.formats import USUAL_FORMATS


def run(line, **options):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)


def data(line):
    return json.loads(run(f"{line} --format json").stdout)


def test_solve_leads_with_what_a_game_master_wants():
    result = run("solve stalker0")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.splitlines()[1] == "Win 80.9%, in about 2.0 rounds and 8.8 checks."
    for part in ("12941705478947/16000000000000", "+9, +9, +7, +2, +11", "medium 18", "5 successes before 4 failures"):
        assert part in result.stdout


def test_solve_json():
    answer = data("solve classic")
    assert answer["win"] == answer["endings"]["win"] == {"value": 0.074425, "exact": "2977/40000"}
    assert answer["expected"]["rounds"] == {"value": 1.367, "exact": "1367/1000"}
    assert answer["parameters"]["dc"] == 20 and answer["states"] > 1
    assert [character["modifier"] for character in answer["party"]] == [9, 9, 7, 2, 11]


@pytest.mark.slow
def test_json_and_many_places_get_fractions_where_text_takes_intervals():
    options = "stalker0 --play optimal --set complexity=1"
    ((cell,),) = data(f"table {options} --rows dc_shift=1")["cells"]
    assert cell == data(f"solve {options} --set dc_shift=1")["win"]
    assert (
        f"{round(Fraction(cell['exact']) * 10**27)}"[2:] in run(f"table {options} --rows dc_shift=1 --places 25").stdout
    )
    assert data(f"dc-for 75% {options}")["best"]["win"]["exact"]


def test_whole_numbers_intervals_and_infinities_in_json():
    assert data("solve classic --party 4 --set dc=30")["expected"]["checks"] == {"value": 3, "exact": "3"}
    win = data("solve classic --limit digits=1")["win"]
    assert win["exact"] is None and win["low"] <= 0.074425 <= win["high"]
    assert data("solve classic --limit digits=1 --exact")["win"]["exact"] == "2977/40000"
    endless = data("solve involved --set dc=30 --set escalate=never")
    assert (endless["endings"]["never"]["exact"], endless["expected"]["rounds"]) == ("1", None)


def test_dc_for_and_table_json():
    answer = data("dc-for 75% classic")
    assert (answer["vary"], answer["best"]["setting"], answer["next"]["setting"]) == ("dc", 13, 14)
    table = data("table classic --rows dc=13..14 --columns complexity=1..2")
    assert (table["rows"], table["columns"]) == ([13, 14], [1, 2])
    assert [row[1] for row in table["cells"]] == [answer["best"]["win"], answer["next"]["win"]]


@pytest.mark.parametrize(
    ("line", "clean"),
    [
        ("SOLVE Classic --set DC=15 --play TYPICAL", "solve classic --set dc=15"),
        ("solve classic --party 9, -1, +4 --set dc=12", "solve classic --party 9,-1,4 --set dc=12"),
        ("solve classic --party=-1,+4 --party '9, 9'", "solve classic --party=-1,4,9,9"),
        ("solve involved --set dc=17/7", "solve involved --set dc=17 --set complexity=7"),
        ("solve classic --set dc=15, failures=4", "solve classic --set dc=15 --set failures=4"),
        ("dc_for classic 75%", "dc-for 3/4 classic"),
        ("table classic --rows dc=10, 11, 12", "table classic --rows dc=10..12"),
    ],
)
def test_input_as_people_type_it(line, clean):
    assert data(line) == data(clean)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("slove classic", "Did you mean 'solve'?"),
        ("solve", "CHALLENGE"),
        ("solve clasic", "Did you mean 'classic'?"),
        ("solve classic --sett dc=1", "--set"),
        ("solve classic --set dc", "NAME=VALUE"),
        ("solve classic --set sucesses=3", "Did you mean 'successes'?"),
        ("solve stalker0 --set level=31", "from 1 to 30"),
        ("solve classic --set successes=1000000000", "limit"),
        ("solve classic --party 9,x?", "party"),
        ("solve classic --play best", "optimal"),
        ("solve stalker0 --limit states=3", "limit of 3"),
        ("dc-for 75 classic", "write 75%"),
        ("table classic --rows dc=1..5 --columns dc", "twice"),
        ("table classic --rows dc=1..5 --show 75%", "cannot be a side"),
        ("table classic --show roudns", "Did you mean 'rounds'?"),
        ("table classic --vary dc", "goes with a target"),
        ("table classic --rows successes=1..5000 --columns failures=1..5000", "limit"),
        ("table classic -o table.doc", "--format"),
        ("table classic -o nowhere/table.csv", "no folder"),
        ("compare classic", "two variants"),
        ("compare classic pools --set dcc=1", "Did you mean 'dc'?"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(line, advice):
    result = run(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert advice in result.stderr


def test_a_target_out_of_reach_is_status_1():
    result = run("dc-for 99% classic --vary successes --format json")
    assert (result.exit_code, json.loads(result.stdout)["best"]) == (1, None)


def test_compare_with_and_without_each_rule():
    variants = data("compare classic --with criticals --with momentum --set dc=15")["variants"]
    assert [variant["rules"] for variant in variants] == [[], ["criticals"], ["momentum"], ["criticals", "momentum"]]
    assert variants[1]["win"] == data("solve classic --with criticals --set dc=15")["win"]


def test_compare_sets_a_parameter_where_it_exists():
    classic, stalker0, optimal = data("compare classic stalker0 --set dc=12 --vs play=optimal")["variants"]
    assert (classic["parameters"]["dc"], "dc" in stalker0["parameters"], optimal["play"]) == (12, False, "optimal")


def test_one_variant_may_change_several_things():
    _, variant = data("compare classic --vs successes=4,party=5,6,dc=12")["variants"]
    assert variant["win"] == data("solve classic --party 5,6 --set successes=4 --set dc=12")["win"]


def test_a_rule_that_never_fires_is_reported(tmp_path):
    (rule := tmp_path / "idle.toml").write_text(
        'format = 1\n[[rule]]\nname = "Impossible"\nwhen = "success"\nif = "natural == 21"\ndo = "worth = 2"\n'
    )
    for command in ("solve", "compare", "compare --across dc=9..11", "table", "dc-for 50%"):
        assert "Impossible" in run(f"{command} classic --with '{rule}'").stdout
    assert len(data(f"solve classic --with '{rule}'")["notices"]) == 1


@pytest.mark.parametrize("format", USUAL_FORMATS)
@pytest.mark.parametrize(
    ("line", "figure"),
    [
        ("list", "stalker0"),
        ("show classic", "successes"),
        ("solve classic", "2977/40000"),
        ("dc-for 7% classic", "20"),
        ("table classic --rows dc=20", "20"),
        ("compare classic --vs dc=19", "dc=19"),
    ],
)
def test_every_format(line, figure, format):
    assert figure in run(f"{line} --format {format}").stdout


@pytest.mark.slow
def test_all_that_ships_is_listed_and_shown():
    listed = data("list")
    for kind in ("challenges", "rules"):
        assert tuple(entry["name"] for entry in listed[kind]) == getattr(shipped(), kind)
        for entry in listed[kind]:
            shown = data(f"show {entry['name']}")
            assert shown["description"] and all(parameter["meaning"] for parameter in shown["declared"])


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert f"markov-skill {command}" in run(f"{command} --help").stdout


def test_version():
    assert run("--version").stdout == f"markov-skill {version('markov-skill')}\n"


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("sol", "plain,solve"),
        ("solve leak", "plain,leaky-boat"),
        ("solve ./", "file,./"),
        ("solve classic --with crit", "plain,criticals"),
        ("solve stalker0 --set heroic", "plain,heroic_surge="),
        ("dc-for 75% pools --vary obs", "plain,obstacle"),
        ("compare stalker0 --vs heroic", "plain,heroic_surge="),
    ],
)
def test_completion(words, offered):
    typed = {"COMP_WORDS": f"markov-skill {words}", "COMP_CWORD": str(len(words.split()))}
    assert run("", env=typed | {"_MARKOV_SKILL_COMPLETE": "bash_complete"}).stdout.split() == [offered]


def test_the_completion_script():
    assert "_MARKOV_SKILL_COMPLETE=zsh_complete" in run("completion zsh").stdout
