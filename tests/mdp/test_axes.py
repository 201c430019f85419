"""Which variables go on axes, and how their values are read out of states' codes."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import markov_skill as ms
from markov_skill.engine.layout import Layout
from markov_skill.engine.model import model_of
from markov_skill.limits import Effort
from markov_skill.mdp.budget import Budget
from markov_skill.mdp.factored.axes import TableAxis
from markov_skill.mdp.factored.axis_choice import abstraction_of
from markov_skill.mdp.factored.graph import Graph
from tests.heuristics import heuristics


@pytest.mark.slow
def test_the_counts_that_keep_play_moving_stay_off_the_axes_though_no_round_has_yet_ended():
    setup = ms.challenge(Path(__file__).parents[1] / "scenes" / "files" / "table-2014.toml").setup
    model = model_of(setup, "optimal", Effort())
    with heuristics(edges_without_counts=20_000):
        graph = model.retrying(lambda: Graph(abstraction_of(model, model.codes(), Budget(model.effort))))
    assert graph.axes
    assert not graph.has_cycles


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
