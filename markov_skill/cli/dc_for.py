"""The `dc-for` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from markov_skill.cli.completion import parameter_names
from markov_skill.cli.options import challenge_options
from markov_skill.cli.output import DOCUMENT_FORMATS, Output, output_options

if TYPE_CHECKING:
    from markov_skill.api import Challenge


@click.command("dc-for")
@click.argument("target")
@challenge_options
@click.option(
    "--vary",
    metavar="NAME[=VALUES]",
    shell_complete=parameter_names,
    help="The whole-number parameter to turn, and optionally the values to try. By default the challenge's own dial.",
)
@output_options(*DOCUMENT_FORMATS)
def dc_for(target: str, game: Challenge, vary: str | None, output: Output) -> None:
    """The hardest setting of CHALLENGE that still meets TARGET, the next one, and finer dials that land nearer.

    TARGET is a win chance (75%, 0.75 or 3/4), or names a total or an ending (rounds=3, partial=20%). The exit status
    is 1 if it is out of reach.

    \b
    markov-skill dc-for 75% classic
    markov-skill dc-for rounds=3 stalker0 --vary complexity
    """
    answer = game.dc_for(target, vary)
    output.write(answer)
    if answer.best is None:
        raise SystemExit(1)
