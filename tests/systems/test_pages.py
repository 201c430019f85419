"""The parameter tables in docs/systems come from the declarations.

To bring them up to date: python -m tests.systems.test_pages
"""

import re
from pathlib import Path

import pytest

from markov_skill.language import load, shipped
from markov_skill.rules import OneOf, System

DOCS = Path(__file__).parents[2] / "docs"
TABLE = re.compile(r"<!-- parameters of (\S+) -->\n(?:\n?\|.*\n)*")
PAGES = [page for page in sorted(DOCS.rglob("*.md")) if TABLE.search(page.read_text("utf-8"))]
OF_OBSTACLES = re.compile(r"(dc_shift|needs|first_way)(_[0-9]+)+")
"""Each obstacle has these, which the scene reference describes."""
OF_SCENES = ("order", "skill_limit", "goal", "extra_needs")
PLAIN = ("dc", "level", "successes", "failures", "max_rounds")
"""These need no explaining, and are left to `show`."""
BUILDS_ON = {"duke": "complication", "leaky-boat": "complication", "mountain": "pools"}
"""A parameter that a scenario shares with its system is listed on the system's page."""


def shown(value):
    if isinstance(value, tuple):
        return f"`{','.join(value)}`" if value else "none"
    return f"`{str(value).lower()}`"


def listed(name):
    """The parameters of that table, and their defaults."""
    if name == "all":
        return System.parameters(), load("classic").values()
    if name == "scenes":
        return {key: load("5e").parameters()[key] for key in OF_SCENES}, load("5e").values()
    game = load(name)
    elsewhere = [*(load(BUILDS_ON[name]) if name in BUILDS_ON else System).parameters().values()]
    own = {
        key: parameter
        for key, parameter in game.parameters().items()
        if parameter not in elsewhere and key not in (*PLAIN, *OF_SCENES) and not OF_OBSTACLES.fullmatch(key)
    }
    return own, game.values()


def table(found):
    parameters, values = listed(found[1])
    lines = [
        f"<!-- parameters of {found[1]} -->",
        "",
        "| Setting | Default, and others | Meaning |",
        "| --- | --- | --- |",
    ]
    for key, parameter in parameters.items():
        default = shown(values[key]) + ("*" if callable(parameter.default) else "")
        options = parameter.options if isinstance(parameter, OneOf) else ()
        others = [f"`{each}`" for each in options if each != values[key]]
        lines.append(f"| `{key}` | {', '.join([default, *others])} | {parameter.meaning} |")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_parameter_tables_are_fresh(page):
    text = page.read_text("utf-8")
    assert text == TABLE.sub(table, text)


def test_each_challenge_is_on_a_page_that_the_index_links():
    index = (DOCS / "systems" / "README.md").read_text("utf-8")
    pages = {name: page for names, page in re.findall(r"\[(`.*?`)\]\((.*?)\)", index) for name in names.split(", ")}
    assert sorted(pages) == sorted(f"`{name}`" for name in shipped().challenges)
    for name, page in pages.items():
        assert name.strip("`") in (DOCS / "systems" / page).read_text("utf-8")


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(TABLE.sub(table, path.read_text("utf-8")), "utf-8", newline="\n")
