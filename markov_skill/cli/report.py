"""`report`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge


@click.command()
@challenge_options
@output_options("html", "markdown", "text", "json")
@click.option("--target", default="75%", metavar="CHANCE", help="The chance for which to find a DC; by default 75%.")
def report(game: Challenge, output: Output, target: str) -> None:
    """Write one self-contained HTML page about CHALLENGE, to print or to send. Name it with --output."""
    from markov_skill.questions.report import report

    output.write(report(game.setup, game.play, game.effort, target))
