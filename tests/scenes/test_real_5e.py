"""Scenes after published ones, in files without formulas: against the simulator, and against the same in rules."""

import tomllib
from pathlib import Path

import pytest

from markov_skill.language import load
from tests.language.helpers import figures
from tests.scenes.test_consequences import assert_simulator_agrees

REAL = Path(__file__).with_name("real")
SCENES = sorted(REAL.glob("a*.toml"))


@pytest.mark.parametrize("path", [path for path in SCENES if path.stem != "a8-cliff"], ids=lambda path: path.stem)
def test_it_needs_no_rule(path):
    assert tomllib.loads(path.read_text("utf-8")).keys().isdisjoint({"rule", "counters", "values", "action", "ending"})
    load(path).checked()


@pytest.mark.slow
@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_the_simulator_agrees(path):
    assert_simulator_agrees(load(path), plays=600)


@pytest.mark.parametrize(
    ("name", "settings", "play", "compared"),
    [
        ("a3-lake", {"guidance": False}, "typical", ["win", "checks", "rounds"]),
        pytest.param(
            "a6-ritual", {"help": False}, "typical", ["win", "checks", "damage", "monsters"], marks=pytest.mark.slow
        ),
        ("a8-cliff", {}, "typical", ["win", "checks", "rounds", "harpies", "chimera"]),
        ("a9-portal", {}, "optimal", ["win", "damage", "surges"]),
    ],
)
def test_it_equals_the_same_scene_in_rules(name, settings, play, compared):
    short, long = (
        figures(load(folder / f"{name}.toml").with_settings(settings), play) for folder in (REAL, REAL / "with-rules")
    )
    assert [short[figure] for figure in compared] == [long[figure] for figure in compared]
