"""The `diagram` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge


@click.command()
@challenge_options
@output_options("svg", "dot", "mermaid", "text", "json")
@click.option("--by", metavar="NAMES", help="The variables that tell boxes apart, as in successes,failures; or all.")
def diagram(game: Challenge, output: Output, by: str | None) -> None:
    """Draw the chain: a box for each situation, and an arrow with its chance for each move.

    For example: markov-skill diagram classic --output chain.svg
    """
    from markov_skill.questions.diagram import diagram

    output.write(diagram(game.setup, game.play, game.effort, by))
