"""A file's own `play`."""

import pytest
from click.testing import CliRunner

import markov_skill as ms
from markov_skill.cli import main

BEST = 'format = 1\nextends = "stalker0"\nplay = "optimal"\nset = { complexity = 1 }\n'


def test_it_holds_unless_a_question_names_another(tmp_path):
    (tmp_path / "best.toml").write_text(BEST)
    (child := tmp_path / "child.toml").write_text('format = 1\nextends = "best.toml"\n')
    typical, optimal = (ms.challenge("stalker0", complexity=1).solve(play).win for play in ("typical", "optimal"))
    assert typical != optimal
    assert ms.challenge(child).solve().win == optimal
    assert ms.challenge(child, play="typical").solve().win == ms.challenge(child).solve("typical").win == typical
    for options, win in (([], optimal), (["--play", "typical"], typical)):
        assert f"Win {win:.1%}" in CliRunner().invoke(main, ["solve", str(child), *options]).stdout


def test_a_house_rule_has_none():
    with pytest.raises(ms.InputError, match="A house rule has no play"):
        ms.challenge("classic", rules='format = 1\nplay = "optimal"\n')
