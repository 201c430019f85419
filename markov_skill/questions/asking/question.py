"""A question's declaration. The command line, the Python API and the page's requests are all made from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import getdoc, signature
from typing import Any, Literal, NamedTuple

from markov_skill.errors import InputError
from markov_skill.output.answer import Answer
from markov_skill.output.formats import USUAL_FORMATS
from markov_skill.questions.asking.subject import Given


class Option(NamedTuple):
    """A parameter of a question's function that users may give. Its default is the one in the function's signature.

    Fronts pass on what was typed: a text, a tuple of texts for "texts" and "arguments", or True for a "flag".
    An "argument" is given by its place on the command line.
    """

    help: str
    metavar: str | None = None
    kind: Literal["text", "texts", "flag", "argument", "arguments"] = "text"
    choices: tuple[str, ...] = ()
    completes: Literal["challenge", "rule", "parameter", "setting", "file"] | None = None
    looks_like: str = ""
    """A pattern by which an argument is known, so that it may also follow the challenge."""
    formats: tuple[str, ...] = ()
    """The only formats on which it has any effect, if that is not all."""


CHALLENGE = Option("A shipped name or a file.", kind="argument", completes="challenge")


@dataclass(frozen=True)
class Question:
    """`function` does the work, and the first paragraph of its docstring is the command's help.

    It `takes` as its first argument the `Subject`; or the options `Given`, to load challenges for itself; or, with
    "files", a `Given` only to read files by. The first of `formats` is the default.
    With `rounded`, intervals will do where they are quicker, in every format but JSON.
    """

    function: Callable[..., Answer]
    options: Mapping[str, Option] = field(default_factory=dict)
    formats: tuple[str, ...] = USUAL_FORMATS
    takes: Literal["subject", "given", "files", "nothing"] = "subject"
    rounded: bool = False
    notes: str = ""
    """More help, for the command line alone."""
    examples: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return (getdoc(self.function) or "").partition("\n\n")[0]

    def default(self, name: str) -> object:
        """An option's default, or `inspect.Parameter.empty` if it must be given."""
        return signature(self.function).parameters[name].default

    def ask(self, given: Given, options: Mapping[str, Any], format: str) -> Answer:
        """The answer, fit to be shown in `format`. `options` holds those that were given, and the `challenge`."""
        if self.rounded and format != "json":
            given = replace(given, effort=replace(given.effort, rounded=True))
        own = {name: value for name, value in options.items() if name in self.options}
        if "play" in options and "play" in signature(self.function).parameters:
            own["play"] = options["play"]  # to name typical play is to ask for it alone
        for name, option in self.options.items():
            if name in options and (formats := option.formats) and format not in formats:
                raise InputError(
                    f"--{name} changes only {' and '.join(formats)}, and this answer is {format}. "
                    f"Add --output picture.{formats[0]}, or leave it out."
                )
        if self.takes == "nothing":
            return self.function(**own)
        return self.function(given.subject(options["challenge"]) if self.takes == "subject" else given, **own)
