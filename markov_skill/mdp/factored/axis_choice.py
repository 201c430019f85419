"""Decides which variables go on axes. That changes how long an answer takes, and never the answer.

An axis pays for a variable that takes most of its values in most abstract states. The search begins with no axes, and
starts again with more whenever it has found too many edges. First come the variables that are used up, such as skills
or rerolls, each character's on an axis of his own. Then come the party's counts, and then whatever helps most.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence, Set
from math import inf

import numpy as np

from markov_skill.arrays import distinct
from markov_skill.engine.layout import Layout
from markov_skill.engine.model import Model
from markov_skill.engine.reductions import count_distinct
from markov_skill.engine.tree import Leaf, Tree
from markov_skill.limits import Effort
from markov_skill.mdp.budget import WORK_A_RUN, WORK_AN_EDGE, Budget, OverBudget
from markov_skill.mdp.factored.abstraction import Abstraction
from markov_skill.mdp.factored.axes import MOST_BITS, TableAxis
from markov_skill.rules import Count, Flag
from markov_skill.rules.variables import Slot
from markov_skill.solver.order import components

MOST_EXPANSIONS = 20
"""How often an abstract state is expanded on average, before the domains are taken to grow for ever."""
LEAST_COUNT_GAIN = 1.2
"""A count of the party's goes on an axis only if that divides the number of abstract states by more than this."""
WORK_A_STEP, WORK_A_VALUE = 100_000, 10
"""In multiply-adds: one `advance` of the search, and remembering one value of an axis."""
NUMBERS_AN_EDGE = 12


def abstraction_of(model: Model, codes: Sequence[int], budget: Budget, constant: Set[str] = frozenset()) -> Abstraction:
    """The abstract states that these states lead to. The variables named in `constant` get no axis."""
    heuristics = Effort.heuristics
    everyone = model.starts[0].system.everyone
    budget.spend(WORK_A_RUN * model.wasted_runs)
    abstraction = Abstraction(model, codes, [], budget)
    on_axes: set[str] = set()

    def search_ends_within(most_edges: float) -> bool:
        return _search(abstraction, most_edges, model, budget)

    def starts_again_with(names: set[str]) -> bool:
        nonlocal abstraction
        new_names = names - on_axes - constant
        if new_names:
            on_axes.update(new_names)
            abstraction = Abstraction(model, codes, _axes(model, on_axes), budget)
        return bool(new_names)

    if not search_ends_within(heuristics.edges_without_axes):
        starts_again_with(_used_up(model.tree))
    while not search_ends_within(heuristics.edges_without_counts):
        if not starts_again_with(_party_counts(abstraction, everyone)):
            break
    while not search_ends_within(heuristics.edges_without_others):
        if not starts_again_with(_variable_of_most_gain(abstraction)):
            break
    if not search_ends_within(inf):  # some domain grows for ever, through combinations that play cannot reach
        abstraction = Abstraction(model, codes, [], budget)
        _search(abstraction, inf, model, budget)
    return abstraction


def owner(slot: Slot, everyone: range) -> Hashable:
    """The character whose variable this is, or None if it is the party's."""
    who = slot.key[0] if isinstance(slot.key, tuple) and slot.key else slot.key
    return who if who in everyone else None


def _search(abstraction: Abstraction, most_edges: float, model: Model, budget: Budget) -> bool:
    """Searches on until all is found, which gives True, or there are too many edges or the domains keep growing."""
    limits = model.effort.limits

    def work_so_far() -> float:
        values = sum(axis.values_held for axis in abstraction.axes)
        budget.check_memory(NUMBERS_AN_EDGE * abstraction.edges_found + values)
        return WORK_AN_EDGE * abstraction.edges_found + WORK_A_VALUE * values

    while not abstraction.is_complete:
        most_expansions = MOST_EXPANSIONS * abstraction.count + Effort.heuristics.edges_without_axes
        if abstraction.edges_found > most_edges or abstraction.expanded > most_expansions:
            return False
        if abstraction.count > limits.states or abstraction.steps > limits.steps:
            limit = "states" if abstraction.count > limits.states else "steps"
            raise OverBudget(
                f"Optimal play passes the limit of {getattr(limits, limit):,} {limit}. Make the challenge or the party "
                f"smaller, give a counter that keeps growing a most, use typical play, or raise the limit on {limit}."
            )
        before = work_so_far()
        abstraction.advance()
        budget.spend(WORK_A_STEP + work_so_far() - before)
    return True


def _axes(model: Model, names: set[str]) -> list[TableAxis]:
    """One for each character, one for each other key that several variables have, and one for each other variable."""
    layout = model.tree.layout
    slots = {address: slot for address, slot in enumerate(layout.slots) if slot.name in names}
    uses_of_key = Counter(slot.key for slot in slots.values())
    groups: dict[Hashable, list[int]] = {}
    for address, slot in slots.items():
        group = owner(slot, model.starts[0].system.everyone)
        if group is None:
            shares_key = slot.key is not None and uses_of_key[slot.key] > 1
            group = ("key", slot.key) if shares_key else slot.name
        groups.setdefault(group, []).append(address)
    return [TableAxis(layout, part) for addresses in groups.values() for part in _word_sized(layout, addresses)]


def _word_sized(layout: Layout, addresses: list[int]) -> Iterator[list[int]]:
    """The addresses in as few parts as let each fit in a machine word."""
    part: list[int] = []
    for address in addresses:
        if layout.mask_of([*part, address]).bit_count() > MOST_BITS:
            yield part
            part = []
        part.append(address)
    yield part


# Candidates


def _used_up(tree: Tree) -> set[str]:
    """The keyed variables that so far are only used up, and the counts that are set but never tested."""
    slots = tree.layout.slots
    keyed = {slot.name for slot in slots if slot.variable.each is not None}
    written = {slots[address].name for leaf in tree.leaves for address in leaf.sets if slots[address].key is None}
    tested = {slots[address].name for leaf in tree.leaves for address in leaf.guards}
    flags = {slot.name for slot in slots if isinstance(slot.variable, Flag)}  # too small to be worth an axis
    return (keyed - _renewable(tree)) | (written - tested - flags)


def _party_counts(abstraction: Abstraction, everyone: range) -> set[str]:
    """The party's counts and what is used up, where they multiply the abstract states and no cycle comes of it.

    A count that keeps play moving on, such as the successes, must stay in the abstract state to order the levels.
    """
    layout = abstraction.tree.layout
    renewable = _renewable(abstraction.tree)
    edges = abstraction.edges()
    edges = edges.at(edges.target >= 0)

    def edges_on_cycles(without: int) -> int:
        codes, number = distinct(abstraction.numbering.codes & ~without)
        source = number[edges.source]
        target = number[edges.target]
        component = components(len(codes), source, target)
        return int((component[source] == component[target]).sum())

    names: set[str] = set()
    mask = 0
    doubtful = set() if _has_ended_a_round(abstraction.tree) else _stepping_counts(abstraction.tree)
    on_cycles = edges_on_cycles(mask)
    for name, gain in _gains(abstraction):
        if names and gain < Effort.heuristics.least_axis_gain:
            break  # the next search goes deeper, and may show cycles that this one has not yet closed
        addresses = _addresses_by_name(layout)[name]
        slot = layout.slots[addresses[0]]
        is_party_count = isinstance(slot.variable, Count) and owner(slot, everyone) is None
        is_used_up = slot.key is not None and name not in renewable
        if gain > LEAST_COUNT_GAIN and (is_party_count or is_used_up) and name not in doubtful:
            wider_mask = mask | layout.mask_of(addresses)
            if edges_on_cycles(wider_mask) == on_cycles:
                names.add(name)
                mask = wider_mask
    return names


def _has_ended_a_round(tree: Tree) -> bool:
    """Until the search has come round to where a round's variables are put back, it cannot show every cycle."""
    slots = tree.layout.slots
    onward = [leaf for leaf in tree.leaves if leaf.target >= 0]
    source, target = np.array([(leaf.place, leaf.target) for leaf in onward], np.intp).reshape(-1, 2).T
    component = components(len(tree.places), source, target)
    renewed = {address: slot.stored_start for address, slot in enumerate(slots) if slot.variable.per_round}
    on_cycles = (leaf for leaf in onward if component[leaf.place] == component[leaf.target])
    return any(renewed.items() <= leaf.sets.items() for leaf in on_cycles)


def _stepping_counts(tree: Tree) -> set[str]:
    """The party's counts that some leaf adds to. Any of them may be what keeps play moving on."""
    slots = tree.layout.slots
    return {slots[address].name for leaf in tree.leaves for address in leaf.adds if slots[address].key is None}


def _variable_of_most_gain(abstraction: Abstraction) -> set[str]:
    return {name for name, gain in _gains(abstraction)[:1] if gain > Effort.heuristics.least_axis_gain}


def _gains(abstraction: Abstraction) -> list[tuple[str, float]]:
    """For each variable, how many times fewer the abstract states would be without it. The greatest comes first."""
    layout = abstraction.tree.layout
    codes = abstraction.numbering.codes
    gains = {
        name: len(codes) / count_distinct(codes & ~layout.mask_of(addresses))
        for name, addresses in _addresses_by_name(layout).items()
        if not layout.mask_of(addresses) & abstraction.axis_mask
    }
    return sorted(gains.items(), key=lambda pair: -pair[1])


def _addresses_by_name(layout: Layout) -> dict[str, list[int]]:
    addresses: dict[str, list[int]] = {}
    for address, slot in enumerate(layout.slots):
        addresses.setdefault(slot.name, []).append(address)
    return addresses


def _renewable(tree: Tree) -> set[str]:
    """The variables that are not just used up: they are put back, or move both ways, or are earned without limit."""
    layout = tree.layout
    names = {slot.name for slot in layout.slots if slot.variable.per_round}
    rises: dict[str, bool] = {}
    for leaf in tree.leaves:
        for address in (*leaf.adds, *leaf.sets):
            slot = layout.slots[address]
            change = leaf.adds.get(address, 0) or leaf.sets[address] - slot.stored_start
            low, high = leaf.guards.get(address, layout.ranges[address])
            is_put_back = not change and not low <= slot.stored_start <= high
            moves_both_ways = change and rises.setdefault(slot.name, change > 0) != (change > 0)
            if is_put_back or moves_both_ways or _is_earned(layout, leaf, address):
                names.add(slot.name)
    return names


def _is_earned(layout: Layout, leaf: Leaf, address: int) -> bool:
    """Whether the leaf raises the variable, and neither a declared most nor a test of the rules limits that."""
    slot = layout.slots[address]
    amount = leaf.adds.get(address, 0)
    _, high = leaf.guards.get(address, layout.ranges[address])
    has_no_most = isinstance(slot.variable, Count) and slot.variable.high is None and not slot.variable.any_name
    is_untested = high > slot.stored_start and high + amount == layout.ranges[address][1]
    return amount > 0 and (has_no_most or is_untested)
