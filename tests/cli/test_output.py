"""Files, pipes, consoles and Ctrl-C, with the command as a real process where that matters."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import loky
import psutil
import pytest
from click.testing import CliRunner

from markov_skill.cli import main

COMMAND = [sys.executable, "-m", "markov_skill"]
IN_FOREGROUND = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
"""Tests that are run in the background ignore Ctrl-C, and the command would inherit that."""
FILES = {
    "base.toml": 'format = 1\nextends = "classic"\nparty = "named.csv"\nset = { skills = "arcana" }\n',
    "named.csv": "name,arcana\nAna,9\n",
    "mine.toml": 'format = 1\nextends = "base.toml"\n',
    "rule.toml": 'format = 1\n[[rule]]\nwhen = "success"\ndo = "worth = 2"\n',
    "party/given.csv": "name,arcana\nBo,7\n",
}


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_the_suffix_names_the_format(tmp_path):
    result = run("table", "classic", "--rows", "dc=20", "--output", str(tmp_path / "odds.csv"))
    assert (result.output, (tmp_path / "odds.csv").read_text()) == ("", "dc,win\n20,7.4%\n")


def test_a_failure_leaves_the_old_file(tmp_path):
    (old := tmp_path / "odds.txt").write_text("old")
    assert run("solve", "stalker0", "--limit", "states=3", "-o", str(old)).exit_code == 2
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


@pytest.mark.parametrize("name", FILES)
def test_no_input_is_written_over(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("party").mkdir()
    for path, text in FILES.items():
        Path(path).write_text(text)
    result = run("solve", "mine.toml", "--with", "rule.toml", "--party", "party", "--format", "csv", "-o", f"./{name}")
    assert (result.exit_code, Path(name).read_text()) == (2, FILES[name])
    assert "input" in result.stderr


def test_help_imports_no_numpy():
    imports = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True).stderr
    assert b"click" in imports and b"numpy" not in imports


def test_a_question_imports_no_other():
    code = "import sys, markov_skill as ms; ms.challenge('classic').solve(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    imported = {name.split(".")[2] for name in modules if name.startswith("markov_skill.questions.")}
    assert imported == {"asking", "solve"}
    assert not {"sympy", "networkx", "click", "resvg_py"} & {*modules}


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("format", "shown"), [("text", b"Zo\xeb? +9"), ("html", "Zo\xeb\u5263 +9".encode())])
def test_a_console_that_is_not_utf_8(format, shown):
    words = ["show", "classic", "--party", "Zo\xeb\u5263=9", "--format", format]
    done = subprocess.run([*COMMAND, *words], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, b"") and shown in done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_is_clean():
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    words = ["table", "stalker0", "--rows", "level", "--columns", "party_bonus=-100..100"]
    with subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE, stderr=theirs, **IN_FOREGROUND) as process:
        screen = b""
        while b" of 6,030" not in screen and select.select([ours], [], [], 120)[0]:
            screen += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == (b"", 130)
    while select.select([ours], [], [], 0.2)[0]:
        screen += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b" of 6,030" in screen and b"Stopped." in screen and b"Traceback" not in screen


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "killpg") or loky.cpu_count() < 2, reason="needs process groups and two cores")
@pytest.mark.parametrize("worker_seconds", [0.05, 0.6], ids=["starting", "working"])
def test_ctrl_c_stops_the_processes_of_a_large_table_quietly(worker_seconds):
    words = [
        "table",
        "pools",
        "--rows",
        "dc=15..26",
        "--columns",
        "resist_dc=10..25",
        "--set",
        "complexity=4",
        "--exact",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *words], **pipes, **IN_FOREGROUND) as process:
        workers = []
        while process.poll() is None and not any(worker.cpu_times().user > worker_seconds for worker in workers):
            time.sleep(0.02)
            workers = [
                child for child in psutil.Process(process.pid).children() if "LokyProcess" in str(child.cmdline())
            ]
        while process.poll() is None:  # one that comes in the instant when the processes start is ignored
            os.killpg(process.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
        assert (*process.communicate(), process.returncode) == (b"", b"\nStopped.\n", 130)
    assert not any(worker.is_running() for worker in workers)


def test_no_standard_output_is_one_line(monkeypatch, capsys):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(sys, "stdout", None)
        main(["solve", "classic"])
    assert stop.value.code == 2
    assert "--output" in capsys.readouterr().err
