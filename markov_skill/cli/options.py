"""Declared options as click's, and the options that every command on a challenge takes."""

from __future__ import annotations

import sys
from typing import Any

import click

from markov_skill.cli.completion import COMPLETERS
from markov_skill.cli.progress import bar
from markov_skill.limits import Effort, quiet
from markov_skill.parsing.values import read_assignments, read_limits
from markov_skill.questions.asking.question import Option
from markov_skill.questions.asking.subject import Given
from markov_skill.rules.variant import PLAYS

SHARED = {
    "party": Option(
        "Modifiers such as 9,9,7,2,11, a party file or a folder of them.", "WHO", "texts", completes="file"
    ),
    "set": Option(
        "A parameter, such as dc=15; the show command lists them.", "NAME=VALUE", "texts", completes="setting"
    ),
    "play": Option(
        "How choices are made: by fixed habits (unless the file says otherwise), or for the best chance to win.",
        choices=PLAYS,
    ),
    "with": Option("A house rule: a shipped name or a file.", "RULE", "texts", completes="rule"),
    "exact": Option("A fraction however long it takes, never an interval.", kind="flag"),
    "limit": Option("Raise a limit: states, memory (in MB), steps, cases, digits or cells.", "NAME=N", "texts"),
}


def parameter_for(name: str, option: Option, default: object = None, required: bool = False) -> click.Parameter:
    """`default` is only shown in the help. What is not given stays None, empty or False."""
    settings: dict[str, Any] = {"metavar": option.metavar, "shell_complete": COMPLETERS.get(option.completes or "")}
    if option.choices:
        settings["type"] = click.Choice(option.choices, case_sensitive=False)
    if option.kind in ("argument", "arguments"):
        return click.Argument([name], required=required, nargs=1 if option.kind == "argument" else -1, **settings)
    names = [f"--{name.replace('_', '-')}"]
    if option.kind == "flag":
        return click.Option(names, is_flag=True, help=option.help)
    if option.kind == "texts":
        return click.Option(names, multiple=True, help=f"{option.help} Repeatable.", **settings)
    help = option.help if default is None else f"{option.help} Default: {default}."
    return click.Option(names, multiple=True, callback=only_one, help=help, **settings)


def only_one(context: click.Context, parameter: click.Parameter, values: tuple[object, ...]) -> object:
    """The callback of an option with one value. Left to itself, click would drop all but the last in silence."""
    if len(set(values)) > 1 and not context.resilient_parsing:
        given = " and ".join(repr(str(value)[:60]) for value in dict.fromkeys(values))
        raise click.UsageError(f"{parameter.opts[0]} takes one value, but was given {given}. Ask for one at a time.")
    return values[0] if values else None


def given_in(typed: dict[str, Any]) -> Given:
    """The shared options among those that were typed."""
    progress = bar() if sys.stderr and sys.stderr.isatty() else quiet
    effort = Effort(typed.get("exact", False), read_limits(read_assignments(typed.get("limit", ()))), progress)
    settings = read_assignments(typed.get("set", ()))
    return Given(typed.get("party", ()), settings, typed.get("play"), typed.get("with", ()), effort)
