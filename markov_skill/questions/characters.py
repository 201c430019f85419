"""Advice by character: who causes the failures, what +1 is worth to each, what his absence does, the best order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress
from math import factorial, prod
from typing import NamedTuple

from markov_skill import analysis
from markov_skill.analysis.figures import unbeaten
from markov_skill.analysis.sweeps import sweep
from markov_skill.analysis.watching import Failures, Misses, blame_tally, watched
from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Cell, Document, Grid, Paragraph
from markov_skill.output.numbers import chance_cell, percent_in_full, points, total_cell
from markov_skill.parsing.counts import read_count
from markov_skill.questions.asking.subject import Subject
from markov_skill.rules import WIN, Character, Party, Play, Setup

MOST_ORDERS = 100_000
USUAL_ORDERS = 720
USUAL_STATES = 1_000_000
"""Unless told how many orders to try, we try as many as have about so many states between them."""
TurnOrder = tuple[int, ...]


class Part(NamedTuple):
    """One character's part. The last two are the party's win chances."""

    name: str
    blame: Number | None
    """His expected failures or misses; None if infinite."""
    raised: Number
    """With +1 on all his checks."""
    absent: Number | None
    """None if the challenge cannot be played without him."""


@dataclass(frozen=True, repr=False)
class ByCharacter(Answer):
    """The order is proven best if `tried` equals `orders`, the number of orders that differ."""

    context: Context
    win: Number
    blamed_for: str
    """"failures", or "misses" where no character's check adds to a count of failures."""
    characters: list[Part]
    order: list[str]
    order_win: Number
    tried: int
    orders: int

    def view(self) -> View:
        return View(document, data)


def by_character(subject: Subject, /, orders: object = None, *, play: str | None = None) -> ByCharacter:
    """What each character adds and costs, and the best order."""
    setup, play, effort = subject.parts(play)
    most = None if orders is None else read_count(orders, "orders", MOST_ORDERS)
    solution = analysis.solve(setup, play, effort)
    blamed_for, blame = _blame(setup, play, effort)
    context = noticing_context(setup, play, effort, solution)
    party = context.party
    win = solution.chance(WIN.name)
    judge = _Judge(setup, play, effort, party)
    raised = judge.wins([(*party[:who], one.raised(1), *party[who + 1 :]) for who, one in enumerate(party)])
    absent = [judge.win_without(who) for who in range(len(party))]
    parts = list(map(Part, (one.name for one in party), blame, raised, absent))
    different = factorial(len(party)) // prod(map(factorial, Counter(map(_likeness, party)).values()))
    most = most or max(3, min(USUAL_ORDERS, USUAL_STATES // solution.states))
    wins = {tuple(range(len(party))): win}
    if different <= most:
        judge.try_orders(_every_order(party, ()), wins, most)
    else:
        _climb(judge, parts, wins, most)
    best = _best(wins)
    names = [party[who].name for who in best]
    return ByCharacter(context, win, blamed_for, parts, names, wins[best], len(wins), different)


def _likeness(character: Character) -> object:
    """Unnamed characters that are otherwise equal can change places unnoticed. A rule might name any other."""
    return replace(character, name="") if character.name.startswith("Character ") else character


@dataclass(frozen=True)
class _Judge:
    """Finds the win chance of other parties in the same challenge."""

    setup: Setup
    play: Play
    effort: Effort
    party: Party

    def wins(self, parties: Sequence[Sequence[Character]]) -> list[Number]:
        setups = [
            replace(self.setup, party=Party(party)).with_settings({"party_bonus": 0, "party_size": len(party)})
            for party in parties
        ]
        return [chance for chance in sweep(setups, self.play, WIN.name, self.effort) if chance]

    def win_without(self, who: int) -> Number | None:
        try:
            return self.wins([self.party[:who] + self.party[who + 1 :]])[0]
        except InputError:
            return None

    def try_orders(self, orders: Iterable[TurnOrder], wins: dict[TurnOrder, Number], most: int) -> None:
        """Adds the orders that differ from those in `wins`, until it holds `most`."""
        different: dict[tuple[object, ...], TurnOrder] = {}
        for order in (*wins, *orders):
            different.setdefault(tuple(_likeness(self.party[who]) for who in order), order)
        new = list(different.values())[len(wins) : most]
        wins.update(zip(new, self.wins([[self.party[who] for who in order] for order in new]), strict=True))


def _every_order(party: Party, begun: TurnOrder) -> Iterator[TurnOrder]:
    """The listed order first, and characters that are alike never change places."""
    waiting: dict[object, int] = {}
    for who, character in enumerate(party):
        if who not in begun:
            waiting.setdefault(_likeness(character), who)
    if not waiting:
        yield begun
    for who in waiting.values():
        yield from _every_order(party, (*begun, who))


def _climb(judge: _Judge, parts: list[Part], wins: dict[TurnOrder, Number], most: int) -> None:
    """Tries the two orders by who is missed most, then swaps pairs in the best so far while that helps."""
    places = range(len(parts))
    needed = tuple(sorted(places, key=lambda who: (parts[who].absent or Number.of(0)).low))
    judge.try_orders([needed, needed[::-1]], wins, most)
    pairs = sorted(combinations(places, 2), key=lambda pair: pair[1] - pair[0])
    best: TurnOrder = ()
    while best != _best(wins):
        best = _best(wins)
        swapped = ((*best[:i], best[j], *best[i + 1 : j], best[i], *best[j + 1 :]) for i, j in pairs)
        judge.try_orders(swapped, wins, most)


def _best(wins: dict[TurnOrder, Number]) -> TurnOrder:
    """The first of those that none is proven to beat."""
    return next(compress(wins, unbeaten(list(wins.values()))))


def _blame(setup: Setup, play: Play, effort: Effort) -> tuple[str, list[Number | None]]:
    system = setup.build()
    counts_failures = any(slot.name == "failures" for slot in system.slots())
    for rule in (Failures, Misses) if counts_failures else (Misses,):
        totals = analysis.solve(watched(setup, rule), play, effort).totals
        blame = [totals[blame_tally(who)] for who in system.everyone]
        if any(total is None or total.high for total in blame):
            break
    return rule.name, blame


# How it reads


def document(answer: ByCharacter) -> Document:
    rows: list[list[Cell | str]] = [
        [
            part.name + ("" if character.flat is None else f" ({character.flat:+d})"),
            total_cell(part.blame),
            Cell(points(part.raised - answer.win)),
            chance_cell(part.absent) if part.absent else Cell("-"),
            Cell(points(part.absent - answer.win) if part.absent else "-"),
        ]
        for part, character in zip(answer.characters, answer.context.party, strict=True)
    ]
    header = ["Character", f"Expected {answer.blamed_for}", "Points for +1", "Win if absent", "Points if absent"]
    return [
        heading(answer.context),
        Paragraph(f"Win {percent_in_full(answer.win)} with the party as it is.", "lead"),
        Grid(header, rows),
        Paragraph(_order_text(answer)),
        *footer(answer.context),
    ]


def _order_text(answer: ByCharacter) -> str:
    if answer.orders == 1:
        return "There is no other order to try."
    among = f"of all {answer.orders:,}" if answer.tried == answer.orders else f"of the {answer.tried:,} tried"
    more = "" if answer.tried == answer.orders else f" There are {answer.orders:,}; --orders raises the limit."
    if answer.order == [part.name for part in answer.characters]:
        return f"The order is already the best {among}.{more}"
    gain = f"{percent_in_full(answer.order_win)} ({points(answer.order_win - answer.win)} points)"
    return f"The best order {among} wins {gain}: {', '.join(answer.order)}.{more}"


def data(answer: ByCharacter) -> dict[str, object]:
    characters = [
        {"name": part.name, answer.blamed_for: part.blame, "win_raised": part.raised, "win_absent": part.absent}
        for part in answer.characters
    ]
    order = {"names": answer.order, "win": answer.order_win, "tried": answer.tried, "of": answer.orders}
    return {"win": answer.win, "characters": characters, "best_order": order, **context_data(answer.context)}
