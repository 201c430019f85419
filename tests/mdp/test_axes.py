"""An axis's values, read out of states' codes."""

from random import Random

import numpy as np
import pytest

from markov_skill.engine.layout import Layout
from markov_skill.mdp.factored.axes import TableAxis


@pytest.mark.parametrize("fields", [8, 30])
def test_an_axis_reads_its_fields_from_codes_of_any_width(fields):
    layout = Layout([None] * fields, [(0, 31)] * fields)
    luck = Random(0)
    states = [[luck.randrange(32) for _ in range(fields)] for _ in range(20)]
    codes = np.array([layout.pack(state) for state in states], layout.dtype)
    for first in range(3):
        addresses = range(first, fields, 3)
        expected = [sum(state[address] << 5 * rank for rank, address in enumerate(addresses)) for state in states]
        assert TableAxis(layout, addresses).values_of(codes).tolist() == expected
