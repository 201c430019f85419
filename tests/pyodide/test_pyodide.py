"""The package under Pyodide, as in a browser: no threads, 32-bit indices, and few libraries. `pytest -m pyodide`."""

import json
import subprocess
from fractions import Fraction
from math import comb
from pathlib import Path

import flint
import pytest

from markov_skill import language
from markov_skill.registry import QUESTIONS
from markov_skill.web import runtime
from markov_skill.web.questions import PAGE_REQUESTS
from tests.pyodide import jobs

HERE = Path(__file__).resolve().parent
pytestmark = pytest.mark.pyodide


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyodide")
    wheels = runtime.fetch(folder)

    def run(job, *arguments, modules=("numpy",)):
        code = f"import json; from tests.pyodide import jobs; print(json.dumps(jobs.{job.__name__}(*{arguments!r})))"
        files = {file for module in modules for file in wheels[module]}
        command = ["node", HERE / "run.mjs", folder, HERE.parent.parent, code, *files]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def ends(sides):
    return [Fraction(int(side.p), int(side.q)) for side in map(flint.fmpq, sides)]


def test_the_reference_answers(run):
    found = run(jobs.reference, modules=("numpy", "flint"))
    assert len(found) == len(jobs.CASES) > 0
    for key, case in jobs.CASES.items():
        for name, expected in case["figures"].items():
            low, high = ends(found[key][name])
            if isinstance(expected, str):
                assert low == high == Fraction(expected), (key, name)
            else:
                assert abs(low - expected) < 1e-9 and high - low < 1e-12 * max(1, expected), (key, name)


def test_every_first_answer_needs_only_numpy(run):
    replies = run(jobs.first_answers)
    assert len(replies) == len(language.shipped().challenges) > 0
    assert [reply for reply in replies if "answer" not in reply] == []


def test_keys_past_32_bits(run):
    """An edge in a cycle has the key `source * states + target`, and one in a stage `stage * states + target`."""
    exact, bounded = run(jobs.many_cycles, 50_000)
    for truth, fraction, (low, high) in zip((Fraction(2, 3), 3), map(ends, exact), map(ends, bounded), strict=True):
        assert fraction == [truth, truth] and low < truth < high < low + 1e-9
    win = sum(comb(2999 + misses, misses) * Fraction(9**3000, 10 ** (3000 + misses)) for misses in range(330))
    low, high = ends(run(jobs.long_race, 3000, 330))
    assert 0.1 < low <= win <= high < low + Fraction(1, 10**12)


CLASSIC = {"challenge": "classic"}
FILE = """format = 1
extends = "classic"
claim = [{ text = "As hard", differs_from = { challenge = "clocks" }, by = "-9%..9%" }]
"""
REQUESTS = [
    *((name, CLASSIC) for name in ("solve", "form", "words", "curve", "table", "distribution", "diagram", "formula")),
    *((name, {"challenge": "5e"}) for name in ("starters", "form", "habits", "handout", "play", "advise")),
    ("tune", {**CLASSIC, "want": ["win=70%..80%"]}),
    ("solve", {"challenge": "leaky-boat", "play": "optimal"}),
    ("table", {"challenge": "stalker0", "play": "optimal", "rows": "dc_shift=0..2", "columns": "complexity=1"}),
    ("table", {"challenge": "duke", "rows": "dc_shift=0,1", "columns": "party_size=2"}),
    ("dc-for", {**CLASSIC, "target": "75%"}),
    ("simulate", {**CLASSIC, "plays": "200", "seed": "1"}),
    ("before_and_after", {"file": FILE}),
    ("claims", {"file": FILE}),
    ("edit", {**CLASSIC, "changes": [{"join": [{"name": "a.csv", "content": "bmFtZSxtb2RpZmllcgpBbm4sOQo="}]}]}),
    ("scene_in", {"upload": {"name": "latin.toml", "content": "IyBjYWbpIGNy6G1lCg=="}}),
    *(("download", {**CLASSIC, "what": "table", "suffix": suffix}) for suffix in ("csv", "svg")),
]


def test_the_page_gets_the_same_answers(run):
    assert {*PAGE_REQUESTS} <= {name for name, _ in REQUESTS} <= {*PAGE_REQUESTS, *QUESTIONS}
    there, here = run(jobs.asked, REQUESTS, modules=runtime.WHEELS), json.loads(json.dumps(jobs.asked(REQUESTS)))
    for request, theirs, ours in zip(REQUESTS, there, here, strict=True):
        assert "answer" in ours, (request, ours)
        assert theirs == ours, request
