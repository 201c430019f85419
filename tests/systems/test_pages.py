"""The parameter tables in docs/systems come from the declarations.

To bring them up to date: python -m tests.systems.test_pages
"""

import re
from pathlib import Path

import pytest

from markov_skill.language import load, shipped
from markov_skill.rules import OneOf, System

PAGES = sorted((Path(__file__).parents[2] / "docs" / "systems").glob("*.md"))
TABLE = re.compile(r"<!-- parameters of (\S+) -->\n(?:\n?\|.*\n)*")
OF_OBSTACLES = re.compile(r"(dc_shift|needs|first_way)(_[0-9]+)+")
"""Each obstacle has these, which the page on scenes describes."""
BUILDS_ON = dict.fromkeys(("pf2e-influence", "pf2e-research", "pf2e-infiltration"), "pf2e-chase")
BUILDS_ON |= {"duke": "complication", "leaky-boat": "complication", "mountain": "pools"}
"""A parameter that a scenario shares with its system is listed on the system's page."""


def shown(value):
    if isinstance(value, tuple):
        return f"`{','.join(value)}`" if value else "none"
    return f"`{str(value).lower()}`"


def table(found):
    name = found[1]
    game = load("classic" if name == "all" else name)
    parameters, values = (System if name == "all" else game).parameters(), game.values()
    elsewhere = [*(load(BUILDS_ON[name]) if name in BUILDS_ON else System).parameters().values()]
    lines = [
        f"<!-- parameters of {name} -->",
        "",
        "| Parameter | Default, and other options | Meaning |",
        "| --- | --- | --- |",
    ]
    for key, parameter in parameters.items():
        if (name == "all" or parameter not in elsewhere) and not OF_OBSTACLES.fullmatch(key):
            default = shown(values[key]) + ("*" if callable(parameter.default) else "")
            others = (
                [f"`{each}`" for each in parameter.options if each != values[key]]
                if isinstance(parameter, OneOf)
                else []
            )
            lines.append(f"| `{key}` | {', '.join([default, *others])} | {parameter.meaning} |")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_parameter_tables_are_fresh(page):
    text = page.read_text("utf-8")
    assert TABLE.search(text)
    assert text == TABLE.sub(table, text)


def test_each_challenge_has_one_table():
    names = [name for page in PAGES for name in TABLE.findall(page.read_text("utf-8"))]
    assert sorted(names) == sorted({"all", *shipped().challenges} - {"stalker0-negotiation"})


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(TABLE.sub(table, path.read_text("utf-8")), "utf-8", newline="\n")
