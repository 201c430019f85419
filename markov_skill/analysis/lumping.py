"""A chain with its states gathered into boxes, and how often play passes from box to box."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from markov_skill.analysis.tally_chain import played_chain
from markov_skill.arrays import Array, distinct, pair_keys
from markov_skill.chain import Chain, Labels
from markov_skill.engine.model import model_of
from markov_skill.errors import LimitError
from markov_skill.evaluation.precision import outcome_of
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.rules import NEVER, Play, Setup
from markov_skill.solver.flow import Flow

MOST_STATES = 400_000
BoxValues = tuple[int, ...]


class Lumped(NamedTuple):
    """A box is the values of the chosen variables. `passes` are expected numbers, to a box or an ending's name."""

    start: BoxValues
    passes: dict[tuple[BoxValues, BoxValues | str], Number]
    states: int


def lumped(setup: Setup, play: Play, effort: Effort, addresses: Sequence[int], most_arrows: int) -> Lumped:
    """Each arrow is a tally on the edges that it stands for. Play that is trapped for ever passes to `never`."""
    model = model_of(setup, play, effort)
    model.watched = addresses
    chain = model.retrying(lambda: played_chain(model, pools=True))
    if chain.pools or chain.states > MOST_STATES:
        raise LimitError(f"A diagram has a limit of {MOST_STATES:,} states. Draw a smaller party or smaller pools.")
    layout = model.tree.layout
    names = [*(ending.name for ending in model.tree.endings), NEVER.name]
    fields = [layout.field(chain.codes, address) + layout.slots[address].origin for address in addresses]
    boxes, box = np.unique(np.array(fields, np.int64).reshape(-1, chain.states), axis=1, return_inverse=True)
    ends: list[BoxValues | str] = [*map(tuple, boxes.T.tolist()), *dict.fromkeys(names)]
    chain = replace(chain, target=np.where(Flow.of(chain).trapped[chain.source], -len(names), chain.target))
    end = np.concatenate([box.ravel(), [ends.index(name) for name in reversed(names)]])
    arrows, arrow = distinct(pair_keys(end[chain.source], end[chain.target], len(ends)))
    if len(arrows) > most_arrows + len(ends):
        raise LimitError(
            f"A diagram of {len(arrows):,} arrows is past the limit of {most_arrows:,}. "
            "Name fewer variables with --by, or make the challenge smaller."
        )
    outcome = outcome_of(_tallying(chain, arrow, len(arrows)), int(chain.starts[0]), effort)
    assert outcome
    passes = {}
    for (source, target), total in zip(np.transpose(divmod(arrows, len(ends))), outcome.totals, strict=True):
        if source != target and total and total.high:
            passes[tuple(boxes[:, source].tolist()), ends[target]] = total
    return Lumped(tuple(boxes[:, end[chain.starts[0]]].tolist()), passes, chain.states)


def _tallying(chain: Chain, arrow: Array, arrows: int) -> Chain:
    """The same chain, whose tallies are its arrows."""
    acyclic = np.arange(2 * arrows) >= arrows
    labels = Labels(np.tile(np.eye(arrows, dtype=np.int8), (2, 1)), np.zeros(2 * arrows, np.intp), acyclic)
    return replace(chain, label=arrow + arrows * chain.labels.acyclic[chain.label], labels=labels)
