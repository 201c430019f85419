"""A question's declaration as a command."""

import re
from inspect import Parameter
from typing import Any

import click

from markov_skill.cli.conversation import Conversing, converse, is_attended
from markov_skill.cli.options import SHARED, given_in, parameter_for
from markov_skill.cli.output import chosen_output, output_parameters
from markov_skill.questions.asking.question import CHALLENGE, Question


def command_for(name: str, question: Question) -> click.Command:
    def run(format: str | None, output: str | None, **values: Any) -> None:
        destination = chosen_output(question.formats, format, output)
        typed = {name: value for name, value in values.items() if value not in (None, (), False)}
        given = given_in(typed)
        answer = question.ask(given, _in_order(question, typed), destination.format)
        destination.write(answer, given.files)
        if isinstance(answer, Conversing) and is_attended(destination):
            converse(answer, question.notes, destination)
        if answer.failed:
            raise SystemExit(1)

    examples = "\n".join(["\b", *(f"markov-skill {name} {example}" for example in question.examples)])
    described = [f"{name.upper()}: {option.help}" for name, option in question.options.items() if option.looks_like]
    help = "\n\n".join(
        filter(None, [question.summary, *described, question.notes, examples if question.examples else ""])
    )
    return click.Command(name, callback=run, params=_parameters(question), help=help)


def _parameters(question: Question) -> list[click.Parameter]:
    """The question's required arguments come before the challenge, and its other parameters after the shared ones."""
    required, optional = [], []
    for name, option in question.options.items():
        if (default := question.default(name)) is Parameter.empty:
            required.append(parameter_for(name, option, required=True))
        else:
            optional.append(parameter_for(name, option, default))
    if question.takes == "subject":
        required.append(parameter_for("challenge", CHALLENGE, required=True))
    if question.takes in ("subject", "given"):
        required += [parameter_for(name, option) for name, option in SHARED.items()]
    return [*required, *optional, *output_parameters(question.formats)]


def _in_order(question: Question, typed: dict[str, Any]) -> dict[str, Any]:
    """Most commands have the challenge first, so an argument that can be told from it may stand on either side."""
    for name, option in question.options.items():
        pattern = option.looks_like
        if pattern and re.fullmatch(pattern, typed["challenge"]) and not re.fullmatch(pattern, typed[name]):
            return typed | {name: typed["challenge"], "challenge": typed[name]}
    return typed
