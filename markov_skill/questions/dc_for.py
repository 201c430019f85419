"""The setting that gives a chance or a length, the one past it, and finer dials that land nearer."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from markov_skill.analysis.figures import Figure, surely_below
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.diagnostics.notices import noticed
from markov_skill.diagnostics.obstacles import obstacles_of
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import (
    as_dcs,
    context_data,
    dc_label,
    dcs_text,
    figure_label,
    footer,
    heading,
    idle_notices,
    settings_text,
)
from markov_skill.output.document import Bullets, Cell, Document, Grid, Heading, Paragraph
from markov_skill.output.figures import text_against
from markov_skill.output.numbers import decimal, fraction_text, percent_in_full
from markov_skill.output.obstacles import dcs_by_way_text, obstacle_data, obstacles_grid
from markov_skill.output.plays import chances_line
from markov_skill.parsing.values import read_axis
from markov_skill.playing.plays import Plays, plays_of
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules.obstacle import Obstacle, shift_name
from markov_skill.rules.text import capitalised, words
from markov_skill.rules.variant import Variant
from markov_skill.searches.dial import DialSearch, dial_of, least_win, winnable
from markov_skill.searches.idle import sameness
from markov_skill.searches.measure import Meter
from markov_skill.searches.search import run
from markov_skill.searches.targets import Target, default_dial, finer_settings, read_target

MOST_DCS = 3
"""If a challenge has more, only the main one is shown beside each setting."""


class DialSetting(NamedTuple):
    """A setting of the dial, with the other parameters that are `changed`, and what it gives."""

    setting: int
    dcs: dict[str, int]
    win: Number
    value: Figure
    """Of what the target names."""
    meets: bool | None
    """None if the figure is a range that leaves it undecided."""
    changed: dict[str, int]
    obstacles: list[Obstacle]
    """A scene's, with the DCs that are then rolled against."""


@dataclass(frozen=True, repr=False)
class Setting(Answer):
    """`best` is None if the target is out of reach, and `next` if no setting misses it.

    `tried` holds each setting that was worked out. With `tried_all`, that is every one from `low` to `high`.
    """

    context: Context
    target: Target
    vary: str
    best: DialSetting | None
    next: DialSetting | None
    finer: tuple[DialSetting, ...]
    tried: dict[int, Figure]
    low: int
    high: int
    tried_all: bool
    gave_up: bool
    """Whether the dial goes on above `high`, where the figure had converged or was leading away from the target."""
    least_win: Number | None = None
    """Where settings were passed over as all but unwinnable, the win chance that they fell short of."""
    _effort: Effort | None = field(default=None, compare=False)

    @cached_property
    def plays(self) -> Plays | None:
        """For a scene, the chance under other kinds of play at the setting that is offered first."""
        choice = self.best or self.next
        if not (choice and choice.obstacles and self._effort):
            return None
        setup = self.context.setup.with_settings({self.vary: choice.setting})
        return plays_of(setup, self.context.play, choice.win, self._effort, with_advice=False)

    @property
    def failed(self) -> bool:
        return self.best is None

    def view(self) -> View:
        return View(document, data, page=page)


def dc_for(subject: Subject, /, target: object, vary: object = None, *, play: str | None = None) -> Setting:
    """The hardest setting that still meets a target, the next one, and finer dials that land nearer.

    >>> import markov_skill as ms
    >>> ms.challenge("classic").dc_for("75%").best.setting
    13
    """
    setup, play, effort = subject.parts(play)
    context, goal = context_of(setup, play), read_target(setup, target)
    name, settings = read_axis(default_dial(setup, goal) if vary is None else vary)
    dial = dial_of(setup, name, settings)
    meter = Meter(effort)
    search = DialSearch(Variant(setup, play), dial, goal.of, Number.of(goal.amount), meter)
    run([search])
    if not goal.is_chance and settings is None:
        search = winnable(search)

    def choice(setting: int, changed: dict[str, int]) -> DialSetting:
        chosen = search.at(setting).with_values(changed)
        (value, meets), win = meter.judged(chosen, search.want), meter.figure(chosen, "win")
        assert win is not None
        dcs = dcs_of(chosen.setup, context.dcs)
        return DialSetting(setting, dcs, win, value, meets, changed, obstacles_of(chosen.setup))

    best, past = (None if setting is None else choice(setting, {}) for setting in (search.best, search.next))
    floor = Number.of(0) if goal.is_chance else least_win(search.variant, meter)
    nearer = (choice(*found) for found in finer_settings(search))
    finer = tuple(each for each in nearer if not surely_below(each.win, floor))
    context = noticed(context, [search.at(found.setting).setup for found in (best, past) if found], effort)
    if search.is_flat():
        idle = {dial.name: sameness([search.tried()], [goal.of], effort)}
        context = context.with_notices(idle_notices(idle, figure_label(goal.of, goal.is_chance)))
    tried, searched = dict(sorted(search.seen.items())), search.dial
    return Setting(
        context, goal, dial.name, best, past, finer, tried, searched.settings[0], search.highest,
        searched.try_all, gave_up=search.highest < searched.settings[-1],
        least_win=None if searched == dial else floor, _effort=effort,
    )  # fmt: skip


QUESTION = Question(
    dc_for,
    {
        "target": Option(
            "A win chance (75%, 0.75 or 3/4), or a total or an ending with its figure (rounds=3, partial=20%).",
            kind="argument",
            looks_like=r"([\w +-]+=)?[0-9./ ]+%?|[0-9./]+ +\w+",
        ),
        "vary": Option(
            "The whole-number parameter to turn, and optionally the values to try. By default the usual dial.",
            "NAME[=VALUES]",
            completes="parameter",
        ),
    },
    rounded=True,
    notes="The exit status is 1 if the target is out of reach.",
    examples=("75% classic", "rounds=3 stalker0 --vary complexity"),
)


# How it reads


def target_text(target: Target) -> str:
    """As it was typed: "75% to win", "2.5 rounds"."""
    amount = target.amount * (100 if target.is_chance else 1)
    places = next((places for places in range(70) if (amount * 10**places).denominator == 1), None)
    if places is None:
        text = fraction_text(target.amount)
    else:
        text = decimal(Number.of(amount), places) + ("%" if target.is_chance else "")
    if not target.is_chance:
        return f"{text} {words(target.of)}"
    return f"{text} to win" if target.of == "win" else f"{text} for {words(target.of)}"


def _setting_text(answer: Setting, choice: DialSetting) -> str:
    return settings_text({answer.vary: choice.setting, **choice.changed})


def _main_dcs(choice: DialSetting) -> dict[str, int]:
    return choice.dcs if len(choice.dcs) <= MOST_DCS else dict([next(iter(choice.dcs.items()))])


def _tells_more(answer: Setting, choice: DialSetting) -> bool:
    """Whether the DCs say anything that the setting does not."""
    return bool(choice.dcs) and (answer.vary, list(choice.dcs.values())) != ("dc", [choice.setting])


def _scene_change(answer: Setting, choice: DialSetting) -> str:
    """How the scene would differ from what it is now, as in "every DC 2 lower; The wall: Athletics 12"."""
    present = answer.context.parameters
    step = choice.setting - int(str(present["dc_shift"])) if answer.vary == "dc_shift" else None
    if step is None:
        parts = [f"{words(answer.vary)} {choice.setting}"]
    else:
        parts = [f"every DC {abs(step)} {'higher' if step > 0 else 'lower'}" if step else "every DC as it is"]
    by_dial = {shift_name(number): obstacle for number, obstacle in enumerate(choice.obstacles, 1)}
    for name, value in choice.changed.items():
        obstacle = by_dial.get(name)
        parts.append(f"but {obstacle.name} at {dcs_by_way_text(obstacle)}" if obstacle else f"{words(name)} {value}")
    return ", ".join(parts)


def _gives(answer: Setting, choice: DialSetting) -> str:
    setting = _setting_text(answer, choice)
    if choice.obstacles:
        setting = f"{_scene_change(answer, choice)} ({setting})" if answer.vary == "dc_shift" else setting
    elif _tells_more(answer, choice):
        setting = f"{setting} ({dcs_text(_main_dcs(choice))})"
    elif choice.dcs:
        setting = f"DC {choice.setting}"
    return f"{setting} gives {_outcome_text(answer, choice)}"


def _outcome_text(answer: Setting, choice: DialSetting) -> str:
    figure, target = text_against(choice.value, answer.target.want), answer.target
    if target.of == "win":
        return figure
    return f"{figure} {words(target.of)}" + (f" (win {percent_in_full(choice.win)})" if _adds_win(answer) else "")


def _adds_win(answer: Setting) -> bool:
    return answer.target.of != "win" and answer.context.setup.build().can_be_won()


def headline(answer: Setting) -> str:
    target = target_text(answer.target)
    if answer.target.of == "win" and answer.context.aim:
        target += f" ({answer.context.aim})"
    floor = (
        ""
        if answer.least_win is None
        else f" while the win chance stays at {percent_in_full(answer.least_win)} or more"
    )
    if answer.best is None:
        assert answer.next is not None
        if answer.next.meets is None:
            return f"Whether {target} is in reach is undecided. At best, {_gives(answer, answer.next)}."
        how = f"with {answer.vary} up to {answer.high}" if answer.gave_up else f"with {_span(answer)}"
        return f"{target} is out of reach {how}{floor}. At best, {_gives(answer, answer.next)}."
    none = f"No {_span(answer)} gives less than the target{floor}."
    after = none if answer.next is None else f"Next, {_gives(answer, answer.next)}."
    return f"For {target}: {_gives(answer, answer.best)}. {after}"


def _choices(answer: Setting) -> list[tuple[str, DialSetting]]:
    labelled = [("best", answer.best), ("next", answer.next), *(("finer", choice) for choice in answer.finer)]
    return [(label, choice) for label, choice in labelled if choice is not None]


def grid(answer: Setting) -> Grid:
    choices = _choices(answer)
    with_dcs = not answer.context.obstacles and any(_tells_more(answer, choice) for _, choice in choices)
    dc_names = list(dict.fromkeys(name for _, choice in choices for name in _main_dcs(choice))) if with_dcs else []
    with_win = _adds_win(answer)
    header = [
        "",
        "setting",
        *map(dc_label, dc_names),
        words(answer.target.of),
        *(["win"] if with_win else []),
        "target",
    ]
    rows: list[list[Cell | str]] = [
        [
            label,
            _setting_text(answer, choice),
            *(Cell(str(choice.dcs.get(name, ""))) for name in dc_names),
            Cell(text_against(choice.value, answer.target.want), strong=label == "best"),
            *([Cell(percent_in_full(choice.win))] if with_win else []),
            {True: "met", False: "missed", None: "undecided"}[choice.meets],
        ]
        for label, choice in choices
    ]
    return Grid(header, rows)


def document(answer: Setting) -> Document:
    blocks: Document = [heading(answer.context), Paragraph(headline(answer), "lead" if answer.best else "bad")]
    _, first = _choices(answer)[0]
    if first.obstacles:
        blocks.append(obstacles_grid(first.obstacles)._replace(caption=f"At {_setting_text(answer, first)}"))
        if answer.plays and (chances := chances_line(answer.plays)):
            blocks.append(Paragraph(chances))
        if answer.vary == "dc_shift" and answer.context.parameters.get("aid"):
            blocks.append(Paragraph("The DC to aid another moves with the rest."))
        if answer.finer:
            finer = [f"{_gives(answer, choice)}." for choice in answer.finer]
            blocks += [Heading("Nearer to the target"), Bullets(finer)]
    else:
        blocks.append(grid(answer))
        if len(first.dcs) > MOST_DCS:
            blocks.append(Paragraph(f"At {_setting_text(answer, first)}, {dcs_text(first.dcs)}.", "note"))
    if not (first.obstacles and answer.best and answer.next):  # there the two settings speak for themselves
        blocks.append(Paragraph(_scope(answer), "note"))
    return [*blocks, *footer(answer.context, [answer.vary])]


def _span(answer: Setting) -> str:
    return f"{answer.vary} from {answer.low} to {answer.high}"


def _scope(answer: Setting) -> str:
    tried = f"Tried {len(answer.tried)} settings of {_span(answer)}."
    if answer.tried_all or (answer.best and answer.next):
        return tried
    return f"{tried} To try every one, give a range: {answer.vary}=A..B."


def _choice_data(choice: DialSetting | None) -> dict[str, object] | None:
    if choice is None:
        return None
    data = {name: value for name, value in choice._asdict().items() if name != "obstacles"}
    return data | {"obstacles": list(map(obstacle_data, choice.obstacles))} if choice.obstacles else data


def data(answer: Setting) -> dict[str, object]:
    return {
        "vary": answer.vary,
        "of": answer.target.of,
        "target": Number.of(answer.target.amount),
        "best": _choice_data(answer.best),
        "next": _choice_data(answer.next),
        "finer": [_choice_data(choice) for choice in answer.finer],
        "tried": list(answer.tried),
        "tried_all": answer.tried_all,
        "least_win": answer.least_win,
        "searched": [answer.low, answer.high],
        **context_data(answer.context),
    }


def page(answer: Setting) -> dict[str, object]:
    def label(choice: DialSetting) -> str:
        if choice.obstacles:
            return capitalised(_scene_change(answer, choice))
        shown = as_dcs(answer.vary, [choice.dcs])
        return f"{shown.title} {shown.texts[0]}" if shown else f"{words(answer.vary)} {choice.setting}"

    def changed(choice: DialSetting) -> str:
        return ", ".join(f"{words(name)}: {value}" for name, value in choice.changed.items())

    target = answer.target
    choices = [
        {
            "kind": kind,
            "settings": {name: str(value) for name, value in {answer.vary: choice.setting, **choice.changed}.items()},
            "label": label(choice),
            "changed": "" if choice.obstacles else changed(choice),
            "obstacles": list(map(obstacle_data, choice.obstacles)),
            "gives": _outcome_text(answer, choice),
            "meets": choice.meets,
        }
        for kind, choice in _choices(answer)
    ]
    line = float(target.amount) if target.of == "win" else None
    return {"headline": headline(answer), "choices": choices, "target": line, "warnings": answer.context.notices}
