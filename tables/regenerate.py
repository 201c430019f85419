"""Writes the ready tables beside this file: python tables/regenerate.py"""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import markov_skill as ms
from markov_skill.output.context import footer, settings_text
from markov_skill.output.document import Document, Heading, Paragraph, Verbatim, listing
from markov_skill.output.markup import markdown_text, to_markdown
from markov_skill.questions.table import caption, grid, tables

FOLDER = Path(__file__).parent
TARGETS = ("50%", "75%", "90%")
LEVELS = "level=1..30"
SOME_LEVELS = "level=1,5..30 by 5"
BY_SIZE = "by size alone"


class Page(NamedTuple):
    """The `shows` by `difficulty` and `size`, then the difficulty for each target by `party` and `size`."""

    challenge: str
    difficulty: str
    size: str | None
    party: str | None
    shows: tuple[str, ...] = ("win", "rounds", "checks")
    settings: Mapping[str, object] = MappingProxyType({})

    @property
    def name(self) -> str:
        return "-".join([self.challenge, *map(str, self.settings.values())])

    @property
    def target_sides(self) -> tuple[str | None, str | None]:
        return (self.size, None) if self.party == BY_SIZE else (self.party, self.size)


PAGES = [
    Page("5e", "dc_shift=-5..5", "failures=2..5", BY_SIZE, ("win", "rounds")),
    Page("pf2e-chase", "dc_shift=-4..6", "lead=1..3", "level=1,5,10,20", ("win", "rounds")),
    Page("pf2e-influence", "dc_shift=-4..4", "max_rounds=2..5", BY_SIZE, ("win", "rounds")),
    Page("pf2e-research", "dc_shift=-4..4", "max_rounds=3..5", BY_SIZE, ("win", "rounds")),
    Page("pf2e-infiltration", "dc_shift=-2..4", "failures=10..20 by 5", None, ("win", "rounds")),
    Page("classic", "dc=8..25", "complexity=1..5", LEVELS, settings={"edition": "dmg"}),
    Page("classic", "dc=8..25", "complexity=1..5", LEVELS, settings={"edition": "errata"}),
    Page("classic", "dc_shift=-5..8", "complexity=1..5", LEVELS, settings={"edition": "compendium"}),
    Page("stalker0", "dc_shift=-5..5", "complexity=1..5", LEVELS),
    Page("stalker0-negotiation", "dc_shift=-4..6", "complexity=1..5", SOME_LEVELS),
    Page("complication", "dc_shift=-5..5", "size=minor,standard,major", LEVELS),
    Page("duke", "dc_shift=0,3..6", None, None),
    Page("leaky-boat", "dc_shift=0..8 by 2", "size=standard,major", BY_SIZE, ("win", "rounds")),
    Page("pools", "dc_shift=0..8", "complexity=1..3", BY_SIZE, ("win", "rounds")),
    Page("mountain", "dc_shift=0,4..8 by 2", None, None),
    Page("involved", "dc=10..25", "complexity=0..20 by 5", "party_bonus=-5..10", ("win", "checks")),
    Page("fallcrest", "dc_shift=-2..8", "successes=6..12 by 2", SOME_LEVELS, ("win", "rounds", "casualties")),
    Page("obsidian", "dc=14..24", "victory=6..10", "party_bonus=-2..4", ("win", "partial", "rounds")),
    Page("victory-points", "dc=15..25", "goal=4..12 by 2", "party_bonus=-2..4", ("win", "rounds")),
    Page("clocks", "danger=4..12 by 2", "progress=4..12 by 2", BY_SIZE, ("win", "checks")),
    Page("dramatic-task", "modifier=-4..4", "tokens=2..8", BY_SIZE, ("win", "rounds")),
    Page("death-saves", "dc=5..15", "successes=2..4", "party_bonus=-2..5", ("win", "checks")),
    Page("montage", "dc=10..17", "difficulty=easy,moderate,hard", "party_bonus=-2..2", ("win", "partial", "rounds")),
]  # fmt: skip

INDEX = """# Ready tables

Exact odds for each shipped challenge, with its default party under typical play. Every digit is correctly rounded, and
0% and 100% mean exactly that. Where a table goes by level, the party keeps pace with the level.

| tables | challenge | odds by | difficulty for {targets} by |
| --- | --- | --- | --- |
{rows}

For your own party, house rules or ranges, use [`markov-skill table`](../docs/questions.md#tables).
`python tables/regenerate.py` writes these pages, and a test fails if they are stale.
"""


def page_text(page: Page) -> str:
    game = ms.challenge(page.challenge).with_settings(page.settings).rounded()
    made = tables(game, page.difficulty, page.size, page.shows)
    if page.party:
        made += tables(game, *page.target_sides, TARGETS, vary=_dial(page.difficulty))
    context = made[0].context
    options = [f"--set {name}={value}" for name, value in page.settings.items()]
    options += [f'--{side} "{axis}"' for side, axis in (("rows", page.difficulty), ("columns", page.size)) if axis]
    blocks: Document = [Paragraph(f"Rules by {context.author}.")] * bool(context.author)
    blocks += footer(context, varied=[_dial(side) for side in (page.difficulty, page.size) if side])
    blocks += [
        Paragraph("The first table is the answer to:"),
        Verbatim(f"markov-skill table {game.name} {' '.join(options)}"),
    ]
    for table in made:
        blocks += [Heading(caption(table)), grid(table)._replace(caption="")]
    return f"# {markdown_text(_title(page))}\n\n{to_markdown(blocks)}"


def index_text() -> str:
    def sides(*axes: str | None) -> str:
        return listing([f"`{_dial(axis)}`" for axis in axes if axis]) if axes[0] else ""

    rows = (
        (
            f"[{page.name}]({page.name}.md)",
            _title(page),
            sides(page.difficulty, page.size),
            sides(*page.target_sides),
        )
        for page in PAGES
    )
    return INDEX.format(targets=listing(TARGETS), rows="\n".join(f"| {' | '.join(row)} |" for row in rows))


def _title(page: Page) -> str:
    title = ms.challenge(page.challenge).setup.system.title
    return f"{title}, {settings_text(page.settings)}" if page.settings else title


def _dial(axis: str) -> str:
    return axis.partition("=")[0]


if __name__ == "__main__":
    for page in PAGES:
        (FOLDER / f"{page.name}.md").write_text(page_text(page), "utf-8", newline="\n")
        print(f"{page.name}.md", flush=True)
    (FOLDER / "README.md").write_text(index_text(), "utf-8", newline="\n")
