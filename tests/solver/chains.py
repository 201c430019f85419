"""Chains written out by hand, or drawn at random."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from markov_skill.chain import Chain, Labels

WIN, LOSS = ~0, ~1


def chain_of(states):
    """By state, its options, each a list of (whole weight, target, tally). Every edge has a label of its own."""
    edges, option = [], 0
    for source, options in enumerate(states):
        for moves in options:
            option, whole = option + 1, sum(weight for weight, _, _ in moves)
            edges += [(source, target, option, tally, Fraction(weight, whole)) for weight, target, tally in moves]
    *columns, weights = zip(*edges, strict=True)
    source, target, option, tally = map(np.array, columns)
    labels, numbers = Labels(tally[:, None], option, np.zeros(len(edges), bool)), np.arange(len(edges))
    return Chain(
        source, target, numbers, numbers, list(weights), labels, np.arange(len(states)), np.array([0])
    ).reached()


@st.composite
def processes(draw, most_states, most_options):
    count = draw(st.integers(1, most_states))
    move = st.tuples(st.integers(1, 9), st.integers(LOSS, count - 1), st.integers(0, 2))
    options = st.lists(st.lists(move, min_size=1, max_size=3), min_size=1, max_size=most_options)
    return draw(st.lists(options, min_size=count, max_size=count))
