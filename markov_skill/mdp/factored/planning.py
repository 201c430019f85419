"""Decides which variables go on axes. That changes how long an answer takes, and never the answer.

An axis pays for a variable that takes most of its values in most situations. What is used up, such as a skill or a
reroll, usually does, so that comes first: each character's on an axis of his own. While there are still too many
situations, the variables that multiply them most follow.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence, Set
from functools import partial
from math import inf

from markov_skill.arrays import distinct
from markov_skill.engine.layout import Layout
from markov_skill.engine.model import Model
from markov_skill.engine.reductions import count_distinct
from markov_skill.engine.tree import Tree
from markov_skill.mdp.budget import Budget, OverBudget
from markov_skill.mdp.factored.axes import MOST_BITS, TableAxis
from markov_skill.mdp.factored.situations import Situations
from markov_skill.rules import Count, Flag
from markov_skill.rules.variables import Slot
from markov_skill.solver.order import components

FEW, MANY, TOO_MANY = 3_000, 250_000, 2_000_000
"""Edges at which what is used up goes on axes, then the party's counts, and then whatever else helps."""
WORTHWHILE = 1.5
"""How many times fewer the situations must become."""
MOST_EXPANSIONS = 20
"""Of a situation, on average. Domains that grow for longer are taken to grow for ever."""
WORK_AN_EDGE, WORK_A_STEP, WORK_A_LEAF, WORK_A_VALUE = 100, 100_000, 20_000, 10
CELLS_AN_EDGE = 12


def situations_of(model: Model, codes: Sequence[int], budget: Budget, idle: Set[str] = frozenset()) -> Situations:
    """All that these states lead to. The `idle` variables never change."""
    situations, names, everyone = Situations(model, codes, []), set[str](), model.starts[0].system.everyone
    for most, more in ((FEW, _used_up), (MANY, partial(_shared_counts, everyone=everyone)), (TOO_MANY, _widest)):
        while not _finishes(situations, most, model, budget) and (added := more(situations) - names - idle):
            names |= added
            situations = Situations(model, codes, _axes(model, names))
            if more is _used_up:
                break
    if not _finishes(situations, inf, model, budget):
        situations = Situations(model, codes, [])
        _finishes(situations, inf, model, budget)
    return situations


def _finishes(situations: Situations, most: float, model: Model, budget: Budget) -> bool:
    """Goes on until all is found, which gives True, or there are too many edges or the domains keep growing."""
    limits, leaves = model.effort.limits, model.tree.leaves

    def work() -> float:
        values = sum(axis.values_held for axis in situations.axes)
        budget.hold(CELLS_AN_EDGE * situations.edges_found + values)
        return WORK_AN_EDGE * situations.edges_found + WORK_A_LEAF * len(leaves) + WORK_A_VALUE * values

    while not situations.is_complete:
        if situations.edges_found > most or situations.expanded > MOST_EXPANSIONS * situations.count + FEW:
            return False
        if situations.count > limits.states or situations.steps > limits.steps:
            limit = "states" if situations.count > limits.states else "steps"
            raise OverBudget(
                f"Optimal play passes the limit of {getattr(limits, limit):,} {limit}. Make the challenge or the party "
                f"smaller, give a counter that keeps growing a most, use typical play, or raise the limit on {limit}."
            )
        before = work()
        situations.advance()
        budget.spend(WORK_A_STEP + work() - before)
    return True


def _axes(model: Model, names: set[str]) -> list[TableAxis]:
    """One for each character, one for each other key that several variables have, and one for each other variable."""
    layout, everyone = model.tree.layout, model.starts[0].system.everyone
    addresses = [address for address, slot in enumerate(layout.slots) if slot.name in names]
    keys = Counter(layout.slots[address].key for address in addresses)
    groups: dict[Hashable, list[int]] = {}
    for address in addresses:
        slot = layout.slots[address]
        who = owner(slot, everyone)
        shares_key = slot.key is not None and keys[slot.key] > 1
        group = who if who is not None else ("key", slot.key) if shares_key else slot.name
        groups.setdefault(group, []).append(address)
    return [TableAxis(layout, part) for group in groups.values() for part in _narrow_parts(layout, group)]


def owner(slot: Slot, everyone: range) -> Hashable:
    """The character whose variable this is, or None if it is the party's."""
    who = slot.key[0] if isinstance(slot.key, tuple) and slot.key else slot.key
    return who if who in everyone else None


def _narrow_parts(layout: Layout, addresses: list[int]) -> Iterator[list[int]]:
    """As few as let each fit in a machine word."""
    part: list[int] = []
    for address in addresses:
        if layout.mask_of([*part, address]).bit_count() > MOST_BITS:
            yield part
            part = []
        part.append(address)
    yield part


# Candidates


def _used_up(situations: Situations) -> set[str]:
    """The keyed variables that so far are only used up, and the counts that are set but never tested."""
    tree, slots = situations.tree, situations.tree.layout.slots
    keyed = {slot.name for slot in slots if slot.variable.each is not None}
    written = {slots[address].name for leaf in tree.leaves for address in leaf.sets if slots[address].key is None}
    tested = {slots[address].name for leaf in tree.leaves for address in leaf.guards}
    flags = {slot.name for slot in slots if isinstance(slot.variable, Flag)}  # too small to be worth an axis
    return (keyed - _not_used_up(tree)) | (written - tested - flags)


def _shared_counts(situations: Situations, everyone: range) -> set[str]:
    """What is used up, and the party's counts, if they multiply the situations and do not keep play moving on."""
    layout, others, edges = situations.tree.layout, _not_used_up(situations.tree), situations.edges()
    codes, going = situations.numbering.codes, edges.target >= 0

    def on_cycles(mask: int) -> int:
        kinds, kind = distinct(codes & ~mask)
        source, target = kind[edges.source[going]], kind[edges.target[going]]
        component = components(len(kinds), source, target)
        return int((component[source] == component[target]).sum())

    found, mask, cycles = set(), 0, on_cycles(0)
    for name, gain in _gains(situations):
        addresses = _by_name(layout)[name]
        slot = layout.slots[addresses[0]]
        shared_count = isinstance(slot.variable, Count) and owner(slot, everyone) is None
        fits = shared_count or (slot.key is not None and name not in others)
        if fits and gain > 1.2 and on_cycles(mask | layout.mask_of(addresses)) == cycles:
            found.add(name)
            mask |= layout.mask_of(addresses)
    return found


def _widest(situations: Situations) -> set[str]:
    """The variable that multiplies the situations most."""
    return {name for name, gain in _gains(situations)[:1] if gain > WORTHWHILE}


def _gains(situations: Situations) -> list[tuple[str, float]]:
    """For each variable, how many times fewer the situations would be without it. The greatest comes first."""
    layout, codes = situations.tree.layout, situations.numbering.codes
    gains = {
        name: len(codes) / count_distinct(codes & ~layout.mask_of(addresses))
        for name, addresses in _by_name(layout).items()
        if not layout.mask_of(addresses) & situations.axis_mask
    }
    return sorted(gains.items(), key=lambda pair: -pair[1])


def _by_name(layout: Layout) -> dict[str, list[int]]:
    addresses: dict[str, list[int]] = {}
    for address, slot in enumerate(layout.slots):
        addresses.setdefault(slot.name, []).append(address)
    return addresses


def _not_used_up(tree: Tree) -> set[str]:
    """The variables that are put back, or move each way, or are raised with no limit in sight."""
    layout, ways = tree.layout, dict[str, bool]()
    found = {slot.name for slot in layout.slots if slot.variable.per_round}
    for leaf in tree.leaves:
        for address in (*leaf.adds, *leaf.sets):
            slot, amount = layout.slots[address], leaf.adds.get(address, 0)
            low, high = leaf.guards.get(address, layout.ranges[address])
            moved = amount or leaf.sets[address] - slot.stored_start
            put_back = not moved and not low <= slot.stored_start <= high
            count = slot.variable
            has_no_most = isinstance(count, Count) and count.high is None and not count.any_name
            unasked = high > slot.stored_start and high + amount == layout.ranges[address][1]
            earned = amount > 0 and (has_no_most or unasked)
            if put_back or earned or (moved and ways.setdefault(slot.name, moved > 0) != (moved > 0)):
                found.add(slot.name)
    return found
