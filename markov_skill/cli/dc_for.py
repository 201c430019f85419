"""The `dc-for` command."""

import re

import click

from markov_skill.cli.completion import challenge_names, parameter_names
from markov_skill.cli.options import Request, request_options
from markov_skill.cli.output import DOCUMENT_FORMATS, Output, output_options


@click.command("dc-for")
@click.argument("target")
@click.argument("challenge", shell_complete=challenge_names)
@request_options
@click.option(
    "--vary",
    metavar="NAME[=VALUES]",
    shell_complete=parameter_names,
    help="The whole-number parameter to turn, and optionally the values to try. By default the challenge's own dial.",
)
@output_options(*DOCUMENT_FORMATS)
def dc_for(target: str, challenge: str, request: Request, vary: str | None, output: Output) -> None:
    """The hardest setting of CHALLENGE that still meets TARGET, the next one, and finer dials that land nearer.

    TARGET is a win chance (75%, 0.75 or 3/4), or names a total or an ending (rounds=3, partial=20%). The exit status
    is 1 if it is out of reach.

    \b
    markov-skill dc-for 75% classic
    markov-skill dc-for rounds=3 stalker0 --vary complexity
    """
    if _looks_like_a_target(challenge) and not _looks_like_a_target(target):
        target, challenge = challenge, target
    game = request.challenge(challenge)
    answer = (game if output.format == "json" else game.rounded()).dc_for(target, vary)
    output.write(answer)
    if answer.best is None:
        raise SystemExit(1)


def _looks_like_a_target(word: str) -> bool:
    """Every other command has the challenge first, so either order is taken."""
    return re.fullmatch(r"([\w -]+=)?[0-9./ ]+%?", word) is not None
