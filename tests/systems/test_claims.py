"""The page of the authors' claims says what `verify` finds."""

import re
from pathlib import Path

import pytest

import markov_skill as ms
from markov_skill.language import shipped
from markov_skill.questions.verify import evidence

PAGE = Path(__file__).parents[2] / "docs" / "sources-claims.md"
FIGURE = re.compile(r"\d+\.\d+")


@pytest.mark.slow
def test_the_page_gives_only_figures_and_verdicts_that_are_found():
    text = PAGE.read_text("utf-8")
    verdicts = [verdict for name in shipped().claims for verdict in ms.verify(name).verdicts]
    found = {figure for verdict in verdicts for figure in FIGURE.findall(evidence(verdict))}
    stated = set(FIGURE.findall(text))
    assert stated and stated <= found
    failing = [set(FIGURE.findall(evidence(verdict))) for verdict in verdicts if not verdict.holds]
    denied = [set(FIGURE.findall(row)) for row in text.splitlines() if "| **No" in row]
    assert len(denied) == len(failing) > 0
    assert all(any(figures & row for row in denied) for figures in failing)
    assert [name for name in shipped().claims if name not in text] == []
