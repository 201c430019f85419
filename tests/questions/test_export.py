import csv
import io
import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import stormpy
import sympy
from click.testing import CliRunner

import markov_skill as ms
from markov_skill.cli import main
from tests.questions.games import Trap, awkward, game


@pytest.fixture
def storm(tmp_path):
    def ask(export, *questions):
        (path := tmp_path / "model.prism").write_text(export.to_prism(), encoding="ascii")
        program = stormpy.parse_prism_program(str(path))
        properties = stormpy.parse_properties(";".join(questions), program)
        model = stormpy.build_model[stormpy.Rational](program, properties)
        results = [stormpy.model_checking(model, each, environment=stormpy.environments.exact()) for each in properties]
        return [Fraction(str(result.get_value(model.initial_states[0]))) for result in results]

    return ask


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("classic", {}),
        ("stalker0", {}),
        ("stalker0", {"play": "optimal"}),
        ("complication", {"size": "minor", "rules": ["criticals"]}),
        ("pools", {"complexity": 1}),
        ("involved", {"catastrophe": "1/10"}),
        ("dramatic-task", {}),
    ],
)
def test_storm_returns_our_fractions(storm, name, settings):
    challenge = ms.challenge(name, **settings)
    odds = challenge.solve()
    totals = [f'R{{"{tally}"}}=? [F "ended"]' for tally in odds.expected]
    assert storm(challenge.export(), 'P=? [F "win"]', *totals) == [odds.win, *odds.expected.values()]


def test_storm_finds_our_optimum_in_the_decision_process(storm):
    challenge = ms.challenge("stalker0", party=[9, 2], successes=2, failures=2)
    assert storm(challenge.export(every_option=True), 'Pmax=? [F "win"]') == [challenge.solve("optimal").win]


def test_storm_sees_a_trap(storm):
    assert storm(game(Trap).export(), 'P=? [F "win"]', 'P=? [G !"ended"]') == [0.5, 0.5]


def test_awkward_names_and_long_fractions_reach_storm(storm):
    odds = awkward().solve()
    found = storm(awkward().export(), 'P=? [F "init_"]', 'R{"_1_1"}=? [F "ended"]', 'R{"rewards_"}=? [F "ended"]')
    assert found == [odds.endings["init"], odds.expected["=1+1"], 0]


def test_the_matrices_give_the_win_chance():
    q, r = ms.challenge("classic").export().to_sympy()
    assert (sympy.eye(q.rows) - q).solve(r)[0, 0] == sympy.Rational(2977, 40000)
    q, r = ms.challenge("classic").export().to_scipy()
    assert np.linalg.solve(np.eye(18) - q.toarray(), r.toarray())[0, 0] == pytest.approx(0.074425)


def test_the_graph():
    graph = ms.challenge("classic").export().to_networkx()
    paths = nx.all_simple_edge_paths(graph, 0, "win")
    assert sum(np.prod([graph.edges[edge]["chance"] for edge in path]) for path in paths) == Fraction(2977, 40000)
    assert graph.nodes[0] == {"successes": 0, "failures": 0, "next step": "new round"}


def test_graphml_is_read_back():
    graph = nx.parse_graphml(awkward().export().render("graphml"))
    assert "<b>'s turn" in dict(graph.nodes(data="next step")).values()
    assert sum(Fraction(chance) for *_, chance in graph.out_edges("0", data="chance")) == 1


def test_json_and_csv_hold_the_same_matrices():
    data = json.loads(CliRunner().invoke(main, "export stalker0 --format json").output)
    rows = list(csv.DictReader(io.StringIO(CliRunner().invoke(main, "export stalker0 --format csv").output)))
    listed = [(int(row["state"]), Fraction(int(row["numerator"]), int(row["denominator"]))) for row in rows]
    assert sorted(listed) == sorted((state, Fraction(chance)) for state, _, chance in data["Q"] + data["R"])
    assert sum(chance for _, chance in listed) == len(data["states"])
