"""A beam search that pushes each count of open range as far as it goes, ahead of the breadth-first search.

A count without bound is then refused before memory fills. Only states that play can reach are visited, so any error
met here is one that the full search would meet too.
"""

from __future__ import annotations

import numpy as np

from markov_skill.engine.explore import Explorer
from markov_skill.rules import Count

BEAM = 8
"""States that are followed at a time."""
LATEST = 5_000
"""The first of them are taken from so many, the latest that were found."""


def follow_open_counts(explorer: Explorer) -> None:
    """Pushes the counts that have moved toward a side with no bound. The explorer must have no reduction."""
    layout = explorer.tree.layout
    codes = explorer.numbering.codes[-LATEST:]
    farthest: dict[tuple[str, int], tuple[int, int]] = {}
    """By variable and direction: how far one of its slots has moved, and that slot's address."""
    for address, slot in enumerate(layout.slots):
        count = slot.variable
        if not isinstance(count, Count) or count.expected:
            continue
        for sign, bound in ((1, count.high), (-1, count.low)):
            moved = 0 if bound is not None else int((sign * (layout.field(codes, address) - count.start)).max())
            if moved > 1:
                farthest[slot.name, sign] = max(farthest.get((slot.name, sign), (0, 0)), (moved, address))
    for (_, sign), (_, address) in farthest.items():
        _push(explorer, address, sign)


def _push(explorer: Explorer, address: int, sign: int) -> None:
    """Gives up after as many steps without a new record as the explorer has taken in all."""
    layout = explorer.tree.layout
    codes = explorer.numbering.codes[-LATEST:]
    random = np.random.default_rng(0)
    record = -np.inf
    steps_since_record = 0
    for _ in range(explorer.effort.limits.steps):
        if not len(codes) or steps_since_record > explorer.steps:
            return
        codes = random.permutation(codes)
        values = sign * layout.field(codes, address)
        steps_since_record = 0 if values.max() > record else steps_since_record + 1
        record = max(record, values.max())
        _, onward = explorer.successors.of(codes[np.argsort(-values, kind="stable")[:BEAM]])
        codes = np.unique(onward[onward >= 0])
