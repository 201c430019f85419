"""Runs every example in the manual and in docstrings.

To bring a page's console outputs up to date: python tests/test_docs.py docs/PAGE.md
"""

import doctest
import importlib
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path
from pkgutil import resolve_name

import pytest

from markov_skill.limits import Limits

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = [path for path in sorted((ROOT / "markov_skill").rglob("*.py")) if ">>> " in path.read_text("utf-8")]
BLOCK = re.compile(r'^```(?P<kind>\w*)(?: title="(?P<title>[^"]+)")?\n(?P<body>.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
FIXED_LIMITS = {
    "rules.party:MOST_CHARACTERS": "Characters in a party",
    "rules.dice.kinds:MOST_DICE": "Dice in a roll",
    "rules.dice.kinds:MOST_SIDES": "Sides",
    "rules.dice.kinds:MOST_TOTALS": "Different totals",
    "rules.dice.kinds:MOST_KEEPING": "Steps to list",
    "rules.dice.joint:MOST_STEPS": "Steps to work out what the rules ask",
    "language.format:MOST_CHARACTERS": "Characters in a file",
    "language.loading:MOST_FILES": "Files that build",
    "language.rule:MOST_REROLLS": "Rerolls",
    "language.declarations:MOST_LOOKUPS": "Defaults",
    "language.compiler.syntax:MOST_TOKENS": "Words and signs",
    "language.compiler.syntax:MOST_DEPTH": "Nesting",
    "language.compiler.scope:MOST_NESTING": "Steps of values",
    "language.compiler.scope:MOST_WORK": "Parts",
    "symbolic.solving:MOST_STATES": "States behind a formula",
    "analysis.lumping:MOST_STATES": "States behind a diagram",
    "parsing.values:MOST_VALUES": "Values in a range",
    "questions.simulate:MOST_PLAYS": "Plays",
    "questions.diagram:MOST_ARROWS": "Arrows",
    "playing.session:MOST_MOVES": "Moves in",
    "language.format:MOST_OBSTACLES": "Obstacles",
    "language.format:MOST_WAYS": "Ways past",
    "language.format:MOST_OUTCOMES": "Outcomes",
    "language.consequence_keys:MOST_ROWS": "Rows in a table",
    "web.workers:MOST_WORKERS": "Questions at once",
}


def label(path):
    return path.relative_to(ROOT).as_posix()


def run(command):
    """What a terminal would show, errors included."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "100", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(
        command.replace("\\\n", ""), shell=True, env=environment, encoding="utf-8", timeout=600, **pipes
    )
    return "".join(line.rstrip() + "\n" for line in done.stdout.splitlines())


def agrees(shown, output):
    """`...` stands for any text, and spacing does not count."""
    return "Traceback (most recent" not in output and doctest.OutputChecker().check_output(shown, output, FLAGS)


def work_through(page, folder):
    """The page with true console outputs, and what was wrong with it."""
    text, faults, names = page.read_text("utf-8"), [], {}

    def console(example):
        output = run(example["command"])
        if agrees(example["output"], output):
            return example[0]
        faults.append(f"$ {example['command']}\nThe page shows:\n{example['output']}It prints:\n{output}")
        gap = "\n" if example["output"].endswith("\n\n") else ""
        return f"$ {example['command']}\n{output}{gap}"

    def block(found):
        kind, body = found["kind"], found["body"]
        if found["title"]:
            Path(found["title"]).parent.mkdir(parents=True, exist_ok=True)
            Path(found["title"]).write_text(body, "utf-8")
        elif kind == "console":
            assert body.startswith("$ "), f"A console block starts with a command:\n{body}"
            return f"```console\n{COMMAND.sub(console, body)}```"
        elif kind == "pycon":
            line = text.count("\n", 0, found.start("body"))
            examples = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), line)
            doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(examples, out=faults.append, clear_globs=False)
            names.update(examples.globs)
        elif kind == "python":
            exec(body, names)
        elif kind == "toml":
            tomllib.loads(body)
        return found[0]

    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return BLOCK.sub(block, text), faults


@pytest.mark.slow_for("docs/")
@pytest.mark.parametrize("page", PAGES, ids=label)
def test_examples_show_what_they_print(page, tmp_path):
    _, faults = work_through(page, tmp_path)
    assert not faults, "\n".join(faults)


def test_a_wrong_example_is_noticed_and_rewritten(tmp_path):
    page = tmp_path / "page.md"
    text = (
        '```python title="a.py"\nprint(6 * 7)\n```\n```console\n$ python a.py\n{}\n```\n```pycon\n>>> 1 + 1\n3\n```\n'
    )
    page.write_text(text.format(41))
    rewritten, faults = work_through(page, tmp_path)
    assert (rewritten, len(faults)) == (text.format(42), 2)


@pytest.mark.parametrize("page", PAGES, ids=label)
def test_links_lead_somewhere(page):
    def leads(path, anchor):
        target = page.parent / path if path else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not leads(*link)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"({label(page)})" not in readme] == []


def test_the_limits_are_stated_truly():
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    rows = [f"| `{name}` | {most:,} |" for name, most in vars(Limits()).items()]
    rows += [f"| {resolve_name(f'markov_skill.{name}'):,} | {words}" for name, words in FIXED_LIMITS.items()]
    assert [row for row in rows if row not in page] == []


@pytest.mark.parametrize("path", MODULES, ids=label)
def test_docstrings(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(label(path).removesuffix(".py").removesuffix("/__init__").replace("/", "."))
    failed, attempted = doctest.testmod(module, verbose=False, optionflags=FLAGS)
    assert attempted and not failed


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            true_text, found_faults = work_through(Path(name).resolve(), scratch)
        Path(name).write_text(true_text, "utf-8")
        print(*found_faults, f"{name}: {len(found_faults)} examples differed", sep="\n")
