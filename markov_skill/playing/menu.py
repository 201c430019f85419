"""What each character could do if he acted now, with the line that says so. A front shows these as buttons."""

from __future__ import annotations

import re
from typing import NamedTuple

from markov_skill.number import Number
from markov_skill.playing.corrections import owners_of, supplies_of
from markov_skill.playing.lines import NUMBERED, VERDICTS, SaidLine, key_of, names_in, offer_name, read_line
from markov_skill.playing.moments import GameMoment, Origin, Runner
from markov_skill.playing.routes import Route
from markov_skill.playing.rulings import line_at, may_act, opening_for, routes_for, ruled_routes
from markov_skill.playing.terms import GAINS
from markov_skill.rules import System
from markov_skill.rules.course import WHICH_WAY, Course
from markov_skill.rules.party import SAVES
from markov_skill.rules.spending import SUCCESS
from markov_skill.rules.text import capitalised, title_case

PLAIN_ACTION = "Roll"


class MenuItem(NamedTuple):
    """`words` choose it in a line. One without a roll has no `chance`, and nothing in `modifiers` and `dcs`."""

    words: str
    text: str
    way: str | None = None
    modifiers: tuple[int, ...] = ()
    """The lowest and the highest, where dice that come before the check may change it. So too for `dcs`."""
    dcs: tuple[int, ...] = ()
    chance: Number | None = None
    helps: bool = False


class TurnMenu(NamedTuple):
    """`words` name him in a line, and each of his `offers` takes that offer. `is_next` marks him who usually acts."""

    name: str
    words: str
    is_next: bool
    deeds: list[MenuItem]
    offers: list[str]
    other_skills: list[str]


def menus(runner: Runner, moment: GameMoment, considered: str = "") -> list[TurnMenu]:
    """For each who may act, under what the `considered` line rules. Empty unless a turn is about to begin."""
    if not (moment.opening and moment.prompt):
        return []
    system, opening = runner.system, opening_for(runner, moment.opening, None)
    usual = moment.prompt.typical if opening.actor is None else opening.actor
    named = read_line(considered, system).who
    line = line_at(runner, opening_for(runner, opening, usual if named is None else named), considered)
    found = []
    for who in sorted(may_act(system, opening)):
        origin = opening_for(runner, opening, who)
        is_meant = who == (usual if named is None else named)
        found.append(_menu(runner, origin, who, line if is_meant else SaidLine(who), is_next=who == usual))
    return found


def _menu(runner: Runner, origin: Origin, who: int, line: SaidLine, is_next: bool) -> TurnMenu:
    system, character = runner.system, runner.system.party[who]
    terms, routes = routes_for(runner, origin, line, None)
    asks = dict.fromkeys(ask for route in [*runner.routes_at(origin), *routes] for ask in route.offers)
    in_place_of_turn = [spend for spend in system.spends if spend.gives == SUCCESS and spend.ask in asks]
    skills = {route.check.skill for route in routes if route.check is not None}
    if line.skill and line.skill not in skills and line.dc is not None:
        routes = [*routes, *ruled_routes(runner, origin, line)[1]]
    deeds = [_deed(system, route) for route in routes if route.check is not None or route.choices or terms.offers]
    deeds += [MenuItem(spend.name, spend.name) for spend in in_place_of_turn]
    offers = [offer_name(system, ask) for ask in asks if all(ask != spend.ask for spend in in_place_of_turn)]
    others = [title_case(skill) for skill in character.skills if skill not in skills and not _is_no_skill(skill)]
    return TurnMenu(character.name, _words_for(system, who), is_next, deeds, list(map(capitalised, offers)), others)


def gifts(system: System) -> list[tuple[str, str]]:
    """Each award that a game master can make: its move, and its words."""
    return [
        (f"give {title}", title)
        if owner is None
        else (f"give {_words_for(system, owner)} {title}", f"{title} for {system.name_of(owner)}")
        for title, variable in supplies_of(system)
        for owner in owners_of(system, variable)
    ]


def _words_for(system: System, who: int) -> str:
    """His name, unless a move would read that as something else."""
    name = system.name_of(who)
    is_command = key_of(name).partition(" ")[0] in ("note", "clear", "give", "skip", "undo", "pass", "miss")
    is_plain = names_in(system).get(key_of(name)) == who and key_of(name) not in (*GAINS, *VERDICTS, *NUMBERED)
    return name if is_plain and not is_command and not re.search(r"=|^[-+\d]", name) else f"Character {who + 1}"


def _is_no_skill(column: str) -> bool:
    return column.endswith("_save") or column in ("attack", *SAVES)


def _deed(system: System, route: Route) -> MenuItem:
    labels = [label for ask, label in route.choices if label != PLAIN_ACTION]
    way = next((label for ask, label in route.choices if ask == WHICH_WAY), None)
    skill = title_case(route.check.skill or "") if route.check is not None else ""
    if all(key_of(skill) not in key_of(label) for label in labels if label != way):
        labels += [skill] if skill else []
    labels = [skill if key_of(label) == key_of(skill) else capitalised(label) for label in labels]
    text, words = ": ".join(label for label in labels if label != capitalised(way or "")), " ".join(labels)
    helps = isinstance(system, Course) and system.help is not None and system.help.name in labels
    if route.check is None:
        return MenuItem(words, text or "Go on", way, helps=helps)
    modifiers, dcs = (tuple(sorted({min(each), max(each)})) for each in (route.modifiers, route.dcs))
    return MenuItem(words, text or route.check.name or "Check", way, modifiers, dcs, Number.of(route.chance), helps)
