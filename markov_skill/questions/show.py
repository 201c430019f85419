"""What a challenge or a house rule is. All of it is read from the declarations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, NamedTuple

from markov_skill import language
from markov_skill.diagnostics.context import Context, context_of, ending_names
from markov_skill.diagnostics.dcs import difficulty_dial
from markov_skill.diagnostics.obstacles import approaches
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, value_text
from markov_skill.output.document import Bullets, Document, Grid, Heading, Paragraph
from markov_skill.output.markup import to_csv
from markov_skill.output.obstacles import approaches_data, obstacles_grid
from markov_skill.questions.asking.question import CHALLENGE, Question
from markov_skill.questions.asking.subject import Given, Subject
from markov_skill.questions.catalogue import CatalogueEntry, entry_of
from markov_skill.rules import HouseRule, Parameter


class Declared(NamedTuple):
    """A parameter. If it is `derived`, its default follows from the others, and `default` is what that comes to."""

    name: str
    value: object
    default: object
    derived: bool
    accepts: str
    meaning: str


@dataclass(frozen=True, repr=False)
class Description(Answer):
    """Of a challenge, or of a house rule by itself, which has no `context`, dials, endings or totals."""

    entry: CatalogueEntry
    paragraphs: list[str]
    parameters: list[Declared]
    context: Context | None = None
    dials: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    totals: tuple[str, ...] = ()

    def view(self) -> View:
        return View(document, data, {"csv": lambda answer: to_csv([_grid(answer)])})


def show(subject: Subject, /) -> Description:
    """The rules in brief, and the parameters."""
    setup = subject.setup
    context, system = context_of(setup, "typical"), setup.build()
    paragraphs = _paragraphs(setup.system, context.parameters)
    paragraphs += [f"{rule.name}: {' '.join(_paragraphs(rule, context.parameters))}" for rule in setup.rules]
    unused = set(system.unused_parameters()) - setup.settings.keys()
    parameters = [
        _declared(parameter, context.parameters[name])
        for name, parameter in setup.parameters().items()
        if name not in unused
    ]
    dials = difficulty_dial(setup), system.size_dial
    endings = tuple(name for name in ending_names(setup) if name != "never")
    return Description(entry_of(setup.system), paragraphs, parameters, context, dials, endings, system.all_tallies())


def describe_rule(rule: type[HouseRule]) -> Description:
    defaults = [
        _declared(each, None if callable(each.default) else each.default) for each in rule.parameters().values()
    ]
    return Description(entry_of(rule), _paragraphs(rule, {each.name: each.value for each in defaults}), defaults)


def _paragraphs(kind: type, values: Mapping[str, object]) -> list[str]:
    """Its description, in which {name} stands for a parameter's value."""
    text = cleandoc(kind.__doc__ or "")
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", value_text(value))
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n") if paragraph]


def _declared(parameter: Parameter[Any], value: object) -> Declared:
    derived = callable(parameter.default)
    default = value if derived else parameter.default
    return Declared(parameter.name, value, default, derived, parameter.accepts, parameter.meaning)


def command(given: Given, challenge: language.Source) -> Description:
    """The rules of a challenge in brief, with its parameters. It may also be the name of a shipped house rule."""
    if isinstance(challenge, str) and language.as_name(challenge) in language.shipped().rules:
        return describe_rule(language.house_rule(challenge))
    return show(given.subject(challenge))


QUESTION = Question(command, {"challenge": CHALLENGE}, takes="given")


# How it reads


def _parameter_text(parameter: Declared) -> str:
    changed = "" if parameter.value == parameter.default else f"; by default {value_text(parameter.default) or 'empty'}"
    origin = "; follows from the others unless set" if parameter.derived else changed
    value = value_text(parameter.value) or "(empty)"
    return f"{parameter.name} = {value}: {parameter.meaning} ({parameter.accepts}{origin})"


def document(described: Description) -> Document:
    name, title, author = described.entry
    blocks: Document = [Heading(name if title == name else f"{name}: {title}")]
    if author:
        blocks.append(Paragraph(f"By {author}.", "note"))
    blocks += map(Paragraph, described.paragraphs)
    if described.context and (obstacles := described.context.obstacles):
        blocks += [obstacles_grid(obstacles), Bullets(described.context.reading)]
    if described.parameters:
        blocks += [Heading("Parameters, for --set"), Bullets(list(map(_parameter_text, described.parameters)))]
    if described.context is None:
        return blocks
    context = described.context
    lines = [
        f"Endings: {', '.join(described.endings)}. Totals: {', '.join(described.totals)}.",
        "dc-for and table turn {} for difficulty and {} for size.".format(*described.dials),
    ]
    return [
        *blocks,
        *(Paragraph(line, "note") for line in lines),
        *footer(context, with_play=False, with_rules=not context.obstacles),
    ]


def _grid(described: Description) -> Grid:
    rows = [(each.name, value_text(each.value), each.accepts, each.meaning) for each in described.parameters]
    return Grid(("parameter", "value", "takes", "meaning"), rows)


def data(described: Description) -> dict[str, object]:
    data: dict[str, object] = {
        **described.entry._asdict(),
        "description": described.paragraphs,
        "declared": [parameter._asdict() for parameter in described.parameters],
    }
    if described.context is not None:
        data |= {"endings": described.endings, "totals": described.totals}
        data |= dict(zip(("difficulty_dial", "size_dial"), described.dials, strict=True))
        data |= context_data(described.context)
        if obstacles := approaches(described.context.setup):
            data["obstacles"] = list(map(approaches_data, obstacles))
    return data
