"""A built wheel and a git URL install and work outside the checkout. Run with `pytest -m install`."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
pytestmark = pytest.mark.install


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8", timeout=1500)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def pythons():
    """By minor version, those from 3.11 on that run: this one, those on the path, and those that pyenv keeps."""
    candidates = [sys.executable, *filter(None, (shutil.which(f"python3.{minor}") for minor in range(11, 30)))]
    if pyenv := shutil.which("pyenv"):
        candidates += sorted(Path(run(pyenv, "root").strip()).glob("versions/3.*/bin/python"))
    found = {}
    for candidate in candidates:
        probe = [candidate, "-c", "import ensurepip, sys; print(sys.version_info.minor)"]
        done = subprocess.run(probe, capture_output=True, text=True)
        if done.returncode == 0 and int(done.stdout) >= 11:
            found.setdefault(int(done.stdout), candidate)
    return found


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (built,) = folder.glob("*.whl")
    return built


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
@pytest.mark.parametrize("which", ["3.11", "newest"])
def test_it_installs_and_works_elsewhere(which, source, tmp_path):
    minor = 11 if which == "3.11" else max(pythons())
    if minor not in pythons():
        pytest.skip("Python 3.11 is not installed")
    run(pythons()[minor], "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(scripts / "python", "-m", "pip", "install", "--no-compile", source(tmp_path))
    command = scripts / "markov-skill"

    package = Path(run(scripts / "python", "-c", "import markov_skill as m; print(*m.__path__)", cwd=tmp_path).strip())
    assert package.is_relative_to(tmp_path.resolve()) and (package / "py.typed").exists()
    assert re.search(r"\d+\.\d+\.\d+", run(command, "--version", cwd=tmp_path))

    (tmp_path / "party.csv").write_text("name;modifier\nA;9\nB;9\nC;7\nD;2\nE;11\n")
    answer = run(command, "solve", "classic", "--party", "party.csv", "--format", "json", cwd=tmp_path)
    assert json.loads(answer)["win"]["exact"] == "2977/40000"
    assert "%" in run(command, "solve", "obsidian", cwd=tmp_path)  # a challenge that ships as a file

    serve = [command, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            check_the_page(re.search(r"http://\S+/", server.stdout.readline())[0])
        finally:
            server.terminate()


def test_the_oldest_numpy_that_is_declared_gives_the_reference_answers(tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    (oldest,) = (each.replace(">=", "==") for each in declared if each.startswith("numpy"))
    if min(pythons()) > 12:
        pytest.skip("that numpy has no wheels for the Pythons that are installed")
    run(pythons()[min(pythons())], "-m", "venv", tmp_path)
    python = tmp_path / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "pip", "install", "--no-compile", ROOT, oldest, "pytest", "hypothesis")
    tests = "tests/systems/test_reference.py", "tests/solver", "tests/analysis/test_number.py"
    run(python, "-m", "pytest", "-p", "no:cacheprovider", "-m", "", *tests, cwd=ROOT)


def check_the_page(address):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    assets = re.findall(r'(?:src|href)="(static/[^"]+)"', fetch(address).read().decode())
    assert assets and all(fetch(address + asset).read() for asset in assets)
    question = json.dumps({"challenge": "classic"}).encode()
    request = urllib.request.Request(address + "ask/solve", question, {"Content-Type": "application/json"})
    assert b"2977/40000" in fetch(request, timeout=120).read()
