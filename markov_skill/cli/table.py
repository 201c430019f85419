"""The `table` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.completion import setting_names
from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import DOCUMENT_FORMATS, Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge

ROUNDED_PLACES = 3
"""Up to so many, an interval that does not decide them all is worked out again."""


@click.command()
@challenge_options
@click.option("--rows", metavar="NAME=VALUES", shell_complete=setting_names, help="As dc=10..30 or size=minor,major.")
@click.option("--columns", metavar="NAME=VALUES", shell_complete=setting_names, help="As complexity=1..5.")
@click.option(
    "--show", default="win", metavar="WHAT", help="An ending, a total, or a target such as 75%. Default: win."
)
@click.option("--vary", metavar="NAME[=VALUES]", help="The parameter to turn for a target, as in dc-for.")
@click.option("--places", type=click.IntRange(0, 30), help="Decimal places: by default 1 for chances, 2 for totals.")
@click.option("--plot", type=click.Choice(["heat-map", "curves"], case_sensitive=False), help="For svg and png.")
@output_options(*DOCUMENT_FORMATS, "svg", "png")
def table(
    game: Challenge, rows: str | None, columns: str | None, show: str, vary: str | None, places: int | None,
    plot: str | None, output: Output,
) -> None:  # fmt: skip
    """One parameter of CHALLENGE against another: by default its difficulty against its size.

    \b
    markov-skill table classic --rows dc=10..20 --columns successes=4,6,8
    markov-skill table stalker0 --rows level=1..10 --columns complexity --show 75%
    """
    if output.format != "json" and (places or 0) <= ROUNDED_PLACES:
        game = game.rounded()
    output.write(game.table(rows, columns, show=show, vary=vary).styled(places, plot))
