"""The `distribution` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import DOCUMENT_FORMATS, Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge


@click.command()
@challenge_options
@output_options(*DOCUMENT_FORMATS, "svg", "png")
@click.option("--of", default="rounds", metavar="NAME", help="rounds (the default), checks, a tally or a final value.")
@click.option("--given", metavar="ENDING", help="Count only the plays with this ending, such as win or loss.")
@click.option("--up-to", metavar="N", help="The highest value to list. All above it is reported as one tail.")
def distribution(game: Challenge, output: Output, of: str, given: str | None, up_to: str | None) -> None:
    """The chance of each value of a length, a cost or a final value, with the median and the 90th percentile."""
    from markov_skill.questions.distribution import distribution

    output.write(distribution(game.setup, game.play, game.effort, of, given, up_to))
