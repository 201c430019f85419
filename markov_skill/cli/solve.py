"""The `solve` command."""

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
def solve(game: Challenge, output: Output) -> None:
    """The chance of each ending of CHALLENGE, a shipped name or a file, and its expected length and costs.

    \b
    markov-skill solve stalker0 --party 9,9,7,2,11 --set complexity=3
    """
    output.write(game.solve())
