"""Tidy data, and the party and the play as axes."""

import csv
import json
import math
import sys
from fractions import Fraction

import pytest
from click.testing import CliRunner

import markov_skill as ms
from markov_skill.cli import main
from markov_skill.limits import Effort
from markov_skill.web.questions import reply
from tests.questions.games import Trap

PARTIES = {"9,9,7": [9, 9, 7], "5,5": [5, 5]}
PLAYS = ["typical", "optimal"]
GAME = ms.challenge("classic", rules="rerolls", dc=14, successes=4)
RULE = 'format = 1\n[[rule]]\nwhen = "before roll"\ndo = "bonus += {}"\n'


def test_each_row_is_what_solve_gives():
    answer = GAME.sweep(dc=[12, 15], party=list(PARTIES.values()), failures=[2, 3], play=PLAYS)
    frame, lines = answer.to_pandas(), list(csv.DictReader(answer.to_csv().splitlines()))
    assert list(frame.columns) == ["dc", "party", "failures", "play", "win", "loss", "never", "rounds", "checks"]
    assert len(answer.rows) == len(frame) == len(lines) == 16
    for (at, figures), line, framed in zip(answer.rows, lines, frame.to_dict("records"), strict=True):
        odds = (
            GAME.with_party(PARTIES[at["party"]]).with_settings(dc=at["dc"], failures=at["failures"]).solve(at["play"])
        )
        assert figures == odds.endings | odds.expected
        assert framed == at | {name: figure.value for name, figure in figures.items()}
        assert all(
            abs(Fraction(line[name]) - figure.exact) <= Fraction(1, 2 * 10**12) for name, figure in figures.items()
        )


def test_tiny_infinite_and_like_named_figures():
    tiny = ms.challenge("classic", party=[0], successes=9, failures=1).sweep().to_csv()
    assert tiny.splitlines()[1].startswith("1.95312500000e-12,")
    endless = ms.challenge(Trap).sweep(dc_shift=[0])
    assert endless.to_csv().endswith(",inf,1\n") and endless.to_pandas()["rounds"][0] == math.inf
    file = 'format = 1\nextends = "classic"\n[parameters]\nloss = { default = 1, min = 0, max = 2, about = "a toll" }\n'
    frame = ms.challenge(file).sweep(loss=[2]).to_pandas()
    assert (frame["loss"][0], frame["loss_result"][0]) == (2, 0.925575)


def test_a_partys_name_is_no_formula_in_a_spreadsheet():
    assert GAME.sweep(party={"=1+1": [9]}).to_csv().splitlines()[1].startswith("'=1+1,")


def test_party_and_play_are_a_tables_sides():
    table = GAME.table(play=PLAYS, party=list(PARTIES.values()))
    wins = [[GAME.with_party(party).solve(play).win for party in PARTIES.values()] for play in PLAYS]
    assert table.cells == wins and wins[0] != wins[1]
    assert "Party:" not in table.to_text() and "Play:" not in table.to_text()
    assert table.to_pandas().to_dict("records")[1] == {"play": "typical", "party": "5,5", "win": wins[0][1].value}
    assert table.to_page()["rows"]["now"] == "typical" and "5,5" in table.styled(plot="curves").to_svg()
    assert GAME.table(dc=[14], play="optimal").cells == [[GAME.solve("optimal").win]]


def test_a_table_of_targets_along_parties():
    table = GAME.table(party=[[9, 9, 7], [-99]], show="75%", vary="dc=10..20")
    best = GAME.with_party([9, 9, 7]).dc_for("75%").best
    found, lacking = table.to_pandas().to_dict("records")
    assert found == {"party": "9,9,7", "dc": best.setting, "win": best.win.value} and math.isnan(lacking["dc"])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "values"), [("party", list(PARTIES.values())), ("play", PLAYS)])
def test_party_and_play_are_a_comparisons_axis(name, values):
    games = GAME, GAME.with_settings(dc=15)
    frame = ms.compare(games, **{name: values}).to_pandas()
    wins = [getattr(game, f"with_{name}")(value).solve().win for value in values for game in games]
    assert list(frame.columns) == [name, "variant", "win", "change", "in_dc"]
    assert list(frame["win"]) == [win.value for win in wins] and frame["change"][3] == (wins[3] - wins[2]).value
    assert list(frame["in_dc"][1::2]) == [1, 1]


@pytest.mark.slow
def test_a_sum_of_endings_in_each_question():
    game = ms.challenge("classic", rules="criticals")
    assert game.table(dc=[14], show="win + loss").cells == [[1]]
    assert ms.compare(game, GAME, show="win+loss").outcomes[0][1].value == 1
    assert game.dc_for("win+never=75%").best.setting == game.dc_for("75%").best.setting
    with pytest.raises(ms.InputError, match="no ending or total"):
        game.formula("win+loss")


def test_party_files_keep_their_names_and_are_never_written_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, modifier in (("Weak.csv", 5), ("Strong.csv", 9)):
        (tmp_path / name).write_text(f"name,modifier\nAnn,{modifier}\n")
    words = ["sweep", "classic", "--over", "party=Weak.csv,Strong.csv"]
    rows = json.loads(CliRunner().invoke(main, [*words, "--format", "json"]).output)["rows"]
    assert rows[1]["set"] == {"party": "Strong.csv"}
    assert rows[1]["figures"]["win"] == ms.challenge("classic", [9]).solve().to_dict()["win"]
    assert CliRunner().invoke(main, [*words, "-o", "Weak.csv"]).exit_code == 2


@pytest.mark.parametrize(
    ("question", "option"),
    [("tune", "across"), ("tune", "vary"), ("sweep", "over"), ("table", "rows"), ("table", "columns")],
)
def test_the_page_names_no_party_file(question, option, tmp_path):
    (file := tmp_path / "party.csv").write_text("name,modifier\nAnn,9\n")

    def asked(parties):
        value = f"party={parties}" if question == "table" else [f"party={parties}"]
        body = {"challenge": "classic", "want": ["win=0%..100%"], option: value}
        return reply(question, json.dumps(body).encode(), Effort())

    assert ("answer" in asked("9,9;5,5")) == (option != "vary")
    there = asked(file)
    file.unlink()
    assert "error" in there and there == asked(file)


def test_a_challenge_and_house_rules_as_toml():
    game = ms.challenge('format = 1\nextends = "classic"\nset = { dc = 15 }', rules=[RULE.format(1), RULE.format(2)])
    assert game.solve().win == ms.challenge("classic", dc=12).solve().win
    with pytest.raises(ms.InputError, match=r"rule-1\.toml.*line 4"):
        ms.challenge("classic", rules=RULE.format("oops")).solve()


def test_without_pandas_or_without_rows(monkeypatch):
    with pytest.raises(ms.InputError, match="to_dict"):
        GAME.solve().to_pandas()
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ms.InputError, match="pip install pandas"):
        GAME.sweep().to_pandas()


def test_one_partys_modifiers_are_not_taken_for_parties():
    with pytest.raises(ms.InputError, match="one party's modifiers"):
        GAME.sweep(party=[9, 9, 7])
