"""The `export` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge


@click.command()
@challenge_options
@output_options("prism", "json", "csv", "graphml")
@click.option("--every-option", is_flag=True, help="Leave the choices open: a decision process, not a chain.")
def export(game: Challenge, output: Output, every_option: bool) -> None:
    """Write the chain for other tools: in the PRISM language, as the Q and R matrices (json, csv), or as a graph."""
    from markov_skill.questions.export import export

    output.write(export(game.setup, game.play, game.effort, every_option))
