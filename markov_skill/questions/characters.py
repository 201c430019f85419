"""Advice by character: who causes the failures, what +1 is worth to each, what his absence does, the best order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import factorial, prod
from typing import NamedTuple

from markov_skill import odds
from markov_skill.effort import Effort, quiet
from markov_skill.errors import InputError
from markov_skill.number import Number
from markov_skill.questions.answer import Answer
from markov_skill.questions.context import Context, context_of
from markov_skill.questions.counts import read_count
from markov_skill.rules import WIN, Character, Check, HouseRule, Party, Play, Scene, Setup

MOST_ORDERS = 100_000
USUAL_ORDERS = 720
USUAL_STATES = 1_000_000
"""Unless told how many orders to try, we try as many as have about so many states between them."""
Order = tuple[int, ...]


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


def by_character(setup: Setup, play: Play, effort: Effort, orders: object = None) -> ByCharacter:
    """`orders` is the most orders to try."""
    most = None if orders is None else read_count(orders, "orders", MOST_ORDERS)
    context = context_of(setup, play)
    party = context.party
    solution = odds.solve(setup, play, effort)
    blamed_for, blame = _blame(setup, play, effort)
    judge = _Judge(setup, play, effort, {tuple(map(_likeness, party)): solution.chance(WIN.name)})
    parts = []
    for who, character in enumerate(party):
        effort.progress("Judging characters", who, len(party))
        before, after = party[:who], party[who + 1 :]
        raised = judge.win((*before, character.raised(1), *after))
        parts.append(Part(character.name, blame[who], raised, judge.win_if_playable((*before, *after))))
    different = factorial(len(party)) // prod(map(factorial, Counter(map(_likeness, party)).values()))
    most = most or max(3, min(USUAL_ORDERS, USUAL_STATES // solution.states))
    if different <= most:
        wins = judge.orders(party, list(_every_order(party, ())), {}, different)
    else:
        wins = _climb(judge, party, parts, most)
    best = _best(wins)
    names = [party[who].name for who in best]
    return ByCharacter(context, judge.win(party), blamed_for, parts, names, wins[best], len(wins), different)


def _likeness(character: Character) -> object:
    """Characters given as equal numbers can change places unnoticed. A rule might name any other."""
    return character.flat if character.name.startswith("Character ") and not character.traits else character


@dataclass(frozen=True)
class _Judge:
    """Finds the win chance of other parties in the same challenge."""

    setup: Setup
    play: Play
    effort: Effort
    known: dict[tuple[object, ...], Number]

    def win(self, characters: Sequence[Character]) -> Number:
        key = tuple(map(_likeness, characters))
        if key not in self.known:
            settings = {**self.setup.settings, "party_bonus": 0, "party_size": len(characters)}
            setup = replace(self.setup, party=Party(characters), settings=settings)
            [chance] = odds.sweep([setup], self.play, WIN.name, replace(self.effort, progress=quiet))
            assert chance is not None
            self.known[key] = chance
        return self.known[key]

    def win_if_playable(self, characters: Sequence[Character]) -> Number | None:
        try:
            return self.win(characters)
        except InputError:
            return None

    def orders(self, party: Party, orders: list[Order], wins: dict[Order, Number], most: int) -> dict[Order, Number]:
        """Adds the orders that differ from those in `wins`, until it holds `most`."""
        tried = {tuple(_likeness(party[who]) for who in order) for order in wins}
        for order in orders:
            if len(wins) < most and (key := tuple(_likeness(party[who]) for who in order)) not in tried:
                self.effort.progress("Trying orders", len(wins), most)
                wins[order] = self.win([party[who] for who in order])
                tried.add(key)
        return wins


def _every_order(party: Party, begun: Order) -> Iterator[Order]:
    """The listed order first, and characters that are alike never change places."""
    waiting: dict[object, int] = {}
    for who, character in enumerate(party):
        if who not in begun:
            waiting.setdefault(_likeness(character), who)
    if not waiting:
        yield begun
    for who in waiting.values():
        yield from _every_order(party, (*begun, who))


def _climb(judge: _Judge, party: Party, parts: list[Part], most: int) -> dict[Order, Number]:
    """Tries the listed order and the two by who is missed most, then swaps pairs in the best while that helps."""
    listed = tuple(range(len(party)))
    needed = tuple(sorted(listed, key=lambda who: (parts[who].absent or Number.of(0)).low))
    wins = judge.orders(party, [listed, needed, needed[::-1]], {}, most)
    pairs = sorted(combinations(listed, 2), key=lambda pair: pair[1] - pair[0])
    best = None
    while best != (best := max(wins, key=lambda order: wins[order].low)):
        swapped = [(*best[:i], best[j], *best[i + 1 : j], best[i], *best[j + 1 :]) for i, j in pairs]
        judge.orders(party, swapped, wins, most)
    return wins


def _best(wins: dict[Order, Number]) -> Order:
    """The first of those that none is proven to beat."""
    surely = max(win.low for win in wins.values())
    return next(order for order, win in wins.items() if win.high >= surely)


def _blame(setup: Setup, play: Play, effort: Effort) -> tuple[str, list[Number | None]]:
    system = setup.build()
    counts_failures = any(slot.name == "failures" for slot in system.slots())
    for rule in (_Failures, _Misses) if counts_failures else (_Misses,):
        totals = odds.solve(replace(setup, rules=(*setup.rules, rule)), play, effort).totals
        blame = [totals[_tally(who)] for who in system.everyone]
        if any(total is None or total.high for total in blame):
            break
    return rule.name, blame


def _tally(who: int) -> str:
    return f"blame of {who}"


class _Blame(HouseRule):
    reads = ()

    def tallies(self) -> tuple[str, ...]:
        return tuple(map(_tally, self.system.everyone))


class _Failures(_Blame):
    name = "failures"

    def counted(self, scene: Scene, check: Check) -> None:
        if not check and check.failures:
            scene.tally(_tally(check.who), int(check.failures))


class _Misses(_Blame):
    name = "misses"
    _last: Check | None = None

    def after_roll(self, scene: Scene, check: Check) -> None:
        """A check that is rolled twice comes here twice, and counts once."""
        if check is not self._last and not check:
            scene.tally(_tally(check.who))
        self._last = check
