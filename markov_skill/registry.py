"""The questions by their commands' names. A question's module is imported only when it is needed."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markov_skill.questions.asking.question import Question


class Registered(NamedTuple):
    """A module in `questions/`, a line for `--help`, and the module's functions that are methods of `Challenge`."""

    module: str
    summary: str
    methods: tuple[str, ...] = ()

    def load(self) -> ModuleType:
        return import_module(f"markov_skill.questions.{self.module}")

    def question(self) -> Question:
        declared: Question = self.load().QUESTION
        return declared


QUESTIONS = {
    "list": Registered("catalogue", "The challenges and house rules that ship."),
    "show": Registered("show", "A challenge's rules in brief, and its parameters.", ("show",)),
    "solve": Registered("solve", "The chance of each ending, and the expected length.", ("solve",)),
    "dc-for": Registered("dc_for", "The DC that gives a chance such as 75%.", ("dc_for",)),
    "tune": Registered("tune", "The settings of several dials that meet several wants.", ("tune",)),
    "table": Registered("table", "One parameter against another.", ("table",)),
    "sweep": Registered("sweep", "Every ending and total at many settings, as data.", ("sweep",)),
    "compare": Registered("compare", "Variants side by side."),
    "distribution": Registered("distribution", "The spread of a length, a cost or a final value.", ("distribution",)),
    "advise": Registered("advise", "What to do now, and what each option is worth.", ("advise", "by_character")),
    "play": Registered("play", "A challenge played roll by roll, with the chance at every moment.", ("play",)),
    "formula": Registered("formula", "The win chance or the length as a formula.", ("formula", "break_even")),
    "simulate": Registered("simulate", "The same odds by rolling dice, or the story of one play.", ("simulate", "log")),
    "verify": Registered("verify", "Whether the claims in a challenge file hold."),
    "party": Registered("party", "A party as it was read."),
    "diagram": Registered("diagram", "A picture of the chain.", ("diagram",)),
    "export": Registered("export", "The model, for other tools.", ("export",)),
    "handout": Registered("handout", "One page to run a scene from.", ("handout",)),
    "report": Registered("report", "One HTML page about a challenge.", ("report",)),
}
