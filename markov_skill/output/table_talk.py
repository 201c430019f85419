"""A game in play, in words: the scene, what each can do, and the advice."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from markov_skill.output.document import Document, Paragraph, listing
from markov_skill.output.figures import chance_data
from markov_skill.output.numbers import percent_in_full
from markov_skill.playing.advice import Counsel
from markov_skill.playing.lines import offer_name
from markov_skill.playing.menu import PLAIN_ACTION, MenuItem, TurnMenu
from markov_skill.playing.next_roll import Choice, NextRoll
from markov_skill.playing.telling import ObstacleNow, Supply, Telling
from markov_skill.rules import System
from markov_skill.rules.text import capitalised


def sentences(lines: Sequence[str]) -> str:
    return " ".join(capitalised(line) + ("" if line[-1] in ".!?" else ".") for line in lines if line)


def obstacle_blocks(obstacle: ObstacleNow) -> Document:
    """What stays the same for as long as the party is there."""
    rules = _rules_of(obstacle)
    if obstacle.text:
        return [Paragraph(f"{obstacle.name}: {obstacle.text}", "aloud"), *map(Paragraph, rules)]
    return [Paragraph(rule if place else f"{obstacle.name}. {rule}") for place, rule in enumerate(rules)]


def obstacle_data(obstacle: ObstacleNow) -> dict[str, object]:
    place = f"{obstacle.number} of {obstacle.of}" if obstacle.of > 1 else ""
    return {"name": obstacle.name, "place": place, "text": obstacle.text, "rules": _rules_of(obstacle)}


def _rules_of(obstacle: ObstacleNow) -> list[str]:
    ways = [f"{way.name}. {about}" for way in obstacle.ways if (about := way_text(way.text, way.on_miss))]
    return list(filter(None, [how_to_pass(obstacle), way_text("", obstacle.on_miss), *ways]))


def how_to_pass(obstacle: ObstacleNow) -> str:
    if obstacle.group:
        return "Everyone rolls, and half must pass."
    if not obstacle.ways:
        return ""
    if obstacle.each:
        return "Each must get past by himself."
    names = [way.name for way in obstacle.ways]
    if obstacle.needed == 1:
        return f"One way is enough: {listing(names, 'or')}."
    return f"It is cleared by {'all' if obstacle.needed == len(names) else obstacle.needed} of: {listing(names)}."


def way_text(text: str, on_miss: str) -> str:
    return sentences([text, f"On a miss: {on_miss}" if on_miss else ""])


def supply_lines(supplies: Sequence[Supply]) -> list[str]:
    """As in "Hero points left: Rogue 1, Wizard 0"."""
    return [
        f"{name} left: " + ", ".join(f"{each.who or ''} {each.left}".strip() for each in held)
        for name, held in groupby(supplies, lambda supply: supply.name)
    ]


def outcome_line(telling: Telling, is_over: bool) -> str:
    if telling.outcome is None:
        return ""
    if is_over:
        return sentences([f"Outcome: {telling.outcome.name}", telling.outcome.text])
    return f"Heading for: {telling.outcome.name}, if every check from here passes."


def deed_figures(deed: MenuItem) -> str:
    """As in "+7, DC 13"."""
    modifiers = " to ".join(f"{modifier:+}" for modifier in deed.modifiers)
    return f"{modifiers}, DC {' to '.join(map(str, deed.dcs))}" if deed.dcs else ""


def menu_data(menu: TurnMenu) -> dict[str, object]:
    def shown(deed: MenuItem) -> dict[str, object]:
        chance = None if deed.chance is None else chance_data(deed.chance)
        return deed._asdict() | {"figures": deed_figures(deed), "chance": chance}

    return menu._asdict() | {"deeds": list(map(shown, menu.deeds))}


def menu_line(menu: TurnMenu) -> str:
    """Empty unless he has several checks to choose from."""
    checks = [
        f"{deed.text}{f' at {deed.way}' if deed.way else ''} ({deed_figures(deed)}, {percent_in_full(deed.chance)})"
        for deed in menu.deeds
        if deed.chance is not None
    ]
    return f"{menu.name} can roll {listing(checks, 'or')}." if checks[1:] else ""


def counsel_lines(counsel: Counsel, system: System) -> list[str]:
    lines = []
    for who, choices in groupby(counsel.plan.choices, lambda choice: choice.who):
        told = [choice for choice in choices if choice.answer != PLAIN_ACTION]
        if who is not None and told:
            taken = ", ".join(_taken(choice, system, is_alone=len(told) == 1) for choice in told)
            lines.append(f"Best for {system.name_of(who)}: {taken}.")
    lines += plan_lines(NextRoll([], counsel.plan.offers), system)
    if not counsel.ways:
        return lines
    (best, win), *others = counsel.ways
    rest = listing([f"{percent_in_full(other)} by {name}" for name, other in others], "and")
    return [f"Keep to {best}: it wins {percent_in_full(win)}, against {rest}.", *lines]


def _taken(choice: Choice, system: System, is_alone: bool) -> str:
    if choice.answer == "yes":
        return f"{'use' if is_alone else 'with'} {offer_name(system, choice.question)}"
    if choice.answer == "no":
        return f"without {offer_name(system, choice.question)}"
    return capitalised(choice.answer)


def plan_lines(plan: NextRoll, system: System) -> list[str]:
    lines = []
    for who, chosen in groupby(plan.choices, lambda choice: choice.who):
        answers = "; ".join(f"{choice.question} {choice.answer}" for choice in chosen)
        lines.append(f"{answers}." if who is None else f"{system.name_of(who)}: {answers}.")
    for question, yes, no in plan.offers:
        if yes and no:
            lines.append(f"After the roll: {question} Only {_misses_text(yes)}.")
        else:
            lines.append(f"After the roll: {question} {'Yes, whenever it is offered' if yes else 'No'}.")
    return lines


def _misses_text(misses: Sequence[int]) -> str:
    """
    >>> _misses_text([1, 2, 3, 7]), _misses_text([0, 1])
    ('on a miss by 1 to 3 or 7', 'with the DC less the total at 0 to 1')
    """
    runs = [[miss for _, miss in run] for _, run in groupby(enumerate(misses), lambda each: each[1] - each[0])]
    amounts = listing([f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs], "or")
    return f"on a miss by {amounts}" if misses[0] > 0 else f"with the DC less the total at {amounts}"
