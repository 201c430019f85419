"""The Python API: a challenge, and the questions that it answers. Each question is imported when it is asked."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import cleandoc, signature
from typing import TYPE_CHECKING, Any

from markov_skill.errors import InputError
from markov_skill.limits import Effort, ProgressListener, quiet
from markov_skill.parsing.values import read_limits
from markov_skill.questions.asking.keywords import meant_for
from markov_skill.questions.asking.subject import ChallengeSource, RuleSource, Subject, named_or_written, subject_of
from markov_skill.registry import QUESTIONS, Registered

if TYPE_CHECKING:
    from markov_skill import language
    from markov_skill.parties.reading import PartySource
    from markov_skill.questions import (
        advise,
        characters,
        dc_for,
        diagram,
        distribution,
        export,
        formula,
        handout,
        play,
        report,
        show,
        simulate,
        solve,
        sweep,
        table,
        tune,
    )
    from markov_skill.questions.verify import Verification


class Challenge(Subject):
    """Rules, settings and a party. It never changes: each `with_` method gives a new one.

    Every question takes `play`, which is otherwise the challenge's own. Every answer prints as the command line
    would, has `to_json`, `to_markdown`, `save` and the like, and shows itself in a notebook.
    """

    if TYPE_CHECKING:  # for editors and type checkers; the methods themselves come from the registry
        advise = advise.advise
        break_even = formula.break_even
        by_character = characters.by_character
        dc_for = dc_for.dc_for
        diagram = diagram.diagram
        distribution = distribution.distribution
        export = export.export
        formula = formula.formula
        handout = handout.handout
        log = simulate.log
        play = play.play
        report = report.report
        show = show.show
        simulate = simulate.simulate
        solve = solve.solve
        sweep = sweep.sweep
        table = table.table
        tune = tune.tune


class _LazyMethod:
    """Makes way for a question's function at its first use, and adds its options' help to its docstring."""

    def __init__(self, registered: Registered, name: str) -> None:
        self.registered, self.name = registered, name

    def __get__(self, instance: Challenge | None, owner: type) -> object:
        function: Callable[..., object] = getattr(self.registered.load(), self.name)
        options, parameters = self.registered.question().options, signature(function).parameters
        named = [name for name, parameter in parameters.items() if parameter.kind is not parameter.VAR_KEYWORD]
        lines = [f"{name}: {options[name].help}" for name in named if name in options]
        function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", *lines]).strip()
        setattr(Challenge, self.name, function)
        return getattr(owner if instance is None else instance, self.name)


for _registered in QUESTIONS.values():
    for _name in _registered.methods:
        setattr(Challenge, _name, _LazyMethod(_registered, _name))


def challenge(
    source: ChallengeSource,
    /,
    party: PartySource | None = None,
    *,
    rules: RuleSource | Sequence[RuleSource] = (),
    play: str | None = None,
    exact: bool = False,
    limits: Mapping[str, object] | None = None,
    progress: ProgressListener | int = quiet,
    **settings: object,
) -> Challenge:
    """A challenge from a shipped name, a file, its TOML or a `System` class. Any other keyword sets a parameter.

    So does one of these, if the challenge has a parameter of its name and the value is one for that parameter.

    >>> challenge("stalker0", party=[9, 9, 7, 2, 11], complexity=3)
    <Challenge stalker0, complexity=3, party +9, +9, +7, +2, +11>
    >>> challenge("clocks", progress=3).parameters["progress"]
    3
    """
    subject = subject_of(source)
    made = Challenge(subject.setup, subject.setup.usual_play)
    if meant_for(made.setup.parameters(), rules=rules):
        settings["rules"], rules = rules, ()
    made = made.with_rules(rules or ())
    keywords: dict[str, Any] = {"party": party, "play": play, "exact": exact, "limits": limits, "progress": progress}
    taken = meant_for(made.setup.parameters(), **keywords)
    keywords = {name: value for name, value in keywords.items() if name not in taken}
    if not callable(callback := keywords.get("progress", quiet)):
        raise InputError(f"progress must be a function of a task, how much is done and a total, not {progress!r:.60}.")
    if keywords.get("party") is not None:
        made = made.with_party(keywords["party"])
    effort = Effort(keywords.get("exact", False), read_limits(keywords.get("limits") or {}), callback)
    return replace(made, effort=effort).with_play(keywords.get("play")).with_settings(taken | settings)


def verify(source: language.Source, /, party: PartySource | None = None, **options: Any) -> Verification:
    """Decides each claim in a challenge file or a shipped set of claims. The keywords are those of `challenge`."""
    from markov_skill.language.claims import Claims
    from markov_skill.questions.verify import verify

    return verify(challenge(source, party, **options), Claims(named_or_written(source)))
