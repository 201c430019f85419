"""The `simulate` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import DOCUMENT_FORMATS, Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge


@click.command()
@challenge_options
@output_options(*DOCUMENT_FORMATS)
@click.option("--plays", default="10000", metavar="N", show_default=True, help="How many times to play.")
@click.option("--seed", metavar="S", help="A whole number. The same seed gives the same result.")
@click.option("--log", is_flag=True, help="Tell one play, roll by roll.")
def simulate(game: Challenge, output: Output, plays: str, seed: str | None, log: bool) -> None:
    """Play a challenge with real dice, and set the results beside the exact values."""
    from markov_skill.questions import simulate as question

    asked = game.setup, game.play, game.effort
    output.write(question.log(*asked, seed) if log else question.simulate(*asked, plays, seed))
