"""The solver on bare chains, against sympy, networkx and brute force."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product

import networkx as nx
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from markov_skill.chain import PoolAxes
from markov_skill.evaluation.precision import Wanted, figures_of, outcome_of
from markov_skill.limits import Effort, Limits
from markov_skill.number import Number
from markov_skill.solver import field
from markov_skill.solver.bounds import Bounds
from markov_skill.solver.exact import Exact
from markov_skill.solver.floats import Floats, LongFloats
from markov_skill.solver.flow import Flow
from markov_skill.solver.intervals import Intervals
from markov_skill.solver.order import order_of
from markov_skill.solver.policy import Objective, best_play
from markov_skill.solver.rewards import Imprecise, by_start, outcome
from tests.heuristics import heuristics
from tests.solver.chains import LOSS, WIN, chain_of, processes

SEEDED = settings(max_examples=100, deadline=None, derandomize=True)
AIMS = Objective(1, endings=[0]), Objective(1, endings=[0, 1]), Objective(-1, 0)
ZERO = Number.of(0)
WINS, TOTAL = Wanted(endings=[0]), Wanted(tally=0)
SINGLE = Floats(np.float32)
"""Single precision makes a missed rounding show."""


def by_sympy(chain):
    """The win chance, the chance of never ending and the expected tally, from the fundamental matrix."""
    edges = list(zip(chain.source.tolist(), chain.target.tolist(), chain.weight, chain.label, strict=True))
    graph = nx.DiGraph((source, target) for source, target, _, _ in edges)
    trapped = {state for group in nx.attracting_components(graph) for state in group if state >= 0}
    moves, ends = sympy.zeros(chain.states), sympy.zeros(chain.states, 3)
    endless = False
    for source, target, weight, label in edges:
        chance, tally = sympy.Rational(chain.weights[weight]), int(chain.labels.tallies[label, 0])
        if source in trapped:
            ends[source, 1], endless = 1, endless or tally > 0
            continue
        ends[source, 0] += chance * int(target == WIN)
        ends[source, 2] += chance * tally
        if target >= 0:
            moves[source, target] += chance
    win, never, total = (Fraction(x.p, x.q) for x in (sympy.eye(chain.states) - moves).LUsolve(ends).row(0))
    return win, never, None if endless else total


@SEEDED
@given(processes(9, 1))
def test_random_chains_with_cycles_and_traps(states):
    chain = chain_of(states)
    win, never, total = by_sympy(chain)
    flow = Flow.of(chain)
    solvers = [Exact(flow, Effort()), *(Intervals(flow, each, Effort()) for each in (SINGLE, Floats(), LongFloats()))]
    for solver, widest in zip(solvers, (0, 1e-2, 1e-10, 1e-12), strict=True):
        forwards = outcome(solver, 0)
        found = [forwards.endings.get(0, ZERO), forwards.never or ZERO, *forwards.totals]
        with heuristics(most_relative_error=1):
            found += [by_start(solver, wanted)[0] for wanted in (WINS, Wanted(), TOTAL)]
        for number, truth in zip(found, (win, never, total) * 2, strict=True):
            assert number is truth is None or number.low <= truth <= number.high
            assert number is None or number.high - number.low <= widest * (1 + truth)


@SEEDED
@given(processes(4, 3))
def test_best_play_against_every_policy(states):
    policies = [chain_of([[option] for option in policy]) for policy in product(*states)]
    outcomes = [outcome_of(policy, 0, Effort()) for policy in policies]
    best = max(found.endings.get(0, ZERO) for found in outcomes)
    chain = chain_of(states)
    played = outcome_of(best_play(chain, AIMS, np.ones(len(chain.source), bool), Effort()), 0, Effort())
    assert played.endings.get(0, ZERO) == best
    tied = [found for found in outcomes if found.endings.get(0, ZERO) == best]
    assert (played.never or ZERO) == min(found.never or ZERO for found in tied)
    if not played.never:
        assert played.totals[0] == min(found.totals[0] for found in tied if not found.never)


def played(states):
    chain = chain_of(states)
    return outcome_of(best_play(chain, AIMS, np.ones(len(chain.source), bool), Effort()), 0, Effort())


def test_a_gain_that_shows_only_after_a_later_one_is_found():
    onward = [[[(1, WIN, 0), (1, LOSS, 0)], [(1, state + 1, 0)]] for state in range(3)]
    assert played([*onward, [[(1, LOSS, 0)], [(1, WIN, 0)]]]).endings == {0: 1}


def test_long_sums_are_bounded_though_every_rounding_goes_one_way():
    """In single precision each small term is lost beside the large one."""
    small = [[[(1, 401, 0)]] for _ in range(400)]
    chain = chain_of([[[(2**25, 1, 0), *((1, state, 0) for state in range(2, 401))]], *small, [[(1, WIN, 0)]]])
    win = outcome(Intervals(Flow.of(chain), SINGLE, Effort()), 0).endings[0]
    assert win.low <= 1 <= win.high
    with heuristics(most_relative_error=1):
        (win,) = by_start(Intervals(Flow.of(chain), SINGLE, Effort()), WINS)
    assert win.low <= 1 <= win.high


def test_roundings_add_up_along_a_long_path():
    """In single precision each step's chance rounds the same way."""
    steps, kept = 3000, 2**24 + 2**22
    chain = chain_of([[[(kept, state + 1 if state + 1 < steps else WIN, 0), (1, LOSS, 0)]] for state in range(steps)])
    with heuristics(most_relative_error=1):
        (win,) = by_start(Intervals(Flow.of(chain), SINGLE, Effort()), WINS)
    assert win.low <= Fraction(kept, kept + 1) ** steps <= win.high


def test_roundings_add_up_from_cell_to_cell():
    cells, kept = 3000, 2**24 + 2**22
    damage, first = np.array([[0, 1], [0, 0], [0, 0]]), np.array([[0, 0], [0, 0], [0, cells - 1]])
    chain = chain_of([[[(kept, 0, 0), (1, LOSS, 0), (kept, WIN, 0)]]])
    chain = replace(
        chain,
        weights=[Fraction(kept, kept + 1), Fraction(1, kept + 1), Fraction(kept, kept + 1)],
        pools=PoolAxes((1, cells), damage, first, np.array([[0, cells - 1]] * 3), np.zeros((1, 2), int)),
    )
    with pytest.raises(Imprecise):
        by_start(Intervals(Flow.of(chain), SINGLE, Effort()), WINS)
    with heuristics(most_relative_error=1):
        (win,) = by_start(Intervals(Flow.of(chain), SINGLE, Effort()), WINS)
    assert win.low <= Fraction(kept, kept + 1) ** cells <= win.high


def test_a_total_is_infinite_only_for_the_starts_that_lead_to_a_trap():
    chain = chain_of([[[(1, 1, 0), (1, 2, 0)]], [[(1, 1, 1)]], [[(1, 2, 1), (2, WIN, 1)]]]).reached([0, 2])
    assert figures_of(chain, [Wanted(tally=0)], Effort(limits=Limits(digits=0))) == [(None,), (Fraction(3, 2),)]


def test_a_tie_goes_to_the_cheaper_option():
    assert played([[[(1, WIN, 2), (1, LOSS, 2)], [(1, WIN, 1), (1, LOSS, 1)]]]).totals == [1]


@pytest.mark.parametrize("ending", [WIN, LOSS])
def test_an_option_that_only_stalls_is_not_taken(ending):
    found = played([[[(1, 1, 1)]], [[(1, 0, 1)], [(1, ending, 1)]]])
    assert (found.endings, found.never, found.totals) == ({~ending: 1}, None, [2])


def test_a_difference_too_small_for_a_float_still_decides():
    worse, better = [(10**30, WIN, 0), (10**30, LOSS, 0)], [(10**30 + 1, WIN, 0), (10**30, LOSS, 0)]
    assert played([[worse, better]]).endings[0] == Fraction(10**30 + 1, 2 * 10**30 + 1)


@pytest.mark.parametrize(("length", "start"), [(2, 1), (7, 3), (300, 100)])
def test_gamblers_ruin(length, start):
    order = [start, *(place for place in range(1, length) if place != start)]
    state = {0: LOSS, length: WIN} | {place: number for number, place in enumerate(order)}
    chain = chain_of([[[(11, state[place + 1], 1), (9, state[place - 1], 1)]] for place in order])
    ratio = Fraction(9, 11)
    win = (1 - ratio**start) / (1 - ratio**length)
    steps = (length * win - start) * 10
    found = outcome_of(chain, 0, Effort())
    assert (found.endings[0], found.totals) == (win, [steps])
    bounded = outcome_of(chain, 0, Effort(limits=Limits(digits=0)))
    assert bounded.endings[0].low < win < bounded.endings[0].high < bounded.endings[0].low + Fraction(1, 10**12)
    assert bounded.totals[0].low < steps < bounded.totals[0].high


def test_a_cycle_that_all_but_never_ends_is_still_answered_closely():
    chain = chain_of([[[(10**40, 0, 1), (1, WIN, 1), (2, LOSS, 1)]]])
    assert outcome_of(chain, 0, Effort(limits=Limits(digits=0))).endings[0] == Fraction(1, 3)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 24), st.integers(0, 24)), min_size=1, max_size=45))
def test_components_and_levels_against_networkx(edges):
    source, target = np.array(edges).T
    component, level = order_of(25, source, target, np.zeros(len(edges), bool))
    for group in nx.strongly_connected_components(nx.DiGraph(edges)):
        assert set((component == max(group)).nonzero()[0].tolist()) == group
    assert ((component[source] == component[target]) | (level[source] < level[target])).all()


@pytest.mark.parametrize("floats", [SINGLE, LongFloats()])
@SEEDED
@given(st.lists(st.fractions(Fraction(1, 10**9), 1, max_denominator=10**12), min_size=1, max_size=60))
def test_bounds_hold_sums_products_and_loops(floats, fractions):
    bounds = Bounds(floats)
    weights, loops = bounds.of(fractions), bounds.of([each / 2 for each in fractions])
    found = [
        *weights,
        *bounds.products(weights, weights),
        *bounds.sums(weights, np.array([0])),
        *bounds.geometric_sums(loops),
    ]
    found.append(bounds.widened(floats.sum(weights, 0), len(weights) - 1))
    total = sum(fractions)
    truths = [*fractions, *(each**2 for each in fractions), total, *(2 / (2 - each) for each in fractions), total]
    for (sides,), truth in zip(found, truths, strict=True):
        low, high = (Fraction(float(side.real)) + Fraction(float(side.imag)) for side in sides)
        assert low <= truth <= high < low * (1 + 300 * Fraction(floats.unit))


@pytest.mark.parametrize("floats", [SINGLE, Floats(), LongFloats()])
@SEEDED
@given(
    st.tuples(st.integers(1, 7), st.integers(1, 7)),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 1)), min_size=4, max_size=4),
)
def test_pools_against_a_recursion_over_cells(floats, sizes, hits):
    """Two states, each with two ways to do damage, and a win that holds only in the last column of cells."""
    hits = [(across, down, target) if across + down else (1, 0, target) for across, down, target in hits]
    chain = chain_of([[[(1, 1, 0), (2, 1, 0), (4, WIN, 0)]]] * 2)
    damage = np.array([hit[:2] for pair in (hits[:2], hits[2:]) for hit in (*pair, (0, 0))])
    first, last = np.array([[0, 0], [0, 0], [sizes[0] - 1, 0]] * 2), np.array([sizes] * 6) - 1
    chain = replace(
        chain,
        target=np.array([hits[0][2], hits[1][2], WIN, hits[2][2], hits[3][2], WIN]),
        pools=PoolAxes(sizes, damage, first, last, np.zeros((1, 2), int)),
    )

    @cache
    def win(state, across, down):
        if across >= sizes[0] or down >= sizes[1]:
            return 0
        onward = [win(target, across + more, down + lower) for more, lower, target in hits[2 * state :][:2]]
        return Fraction(onward[0] + 2 * onward[1] + 4 * (across == sizes[0] - 1), 7)

    solver = Intervals(Flow.of(chain), floats, Effort())
    with heuristics(most_relative_error=1):
        for found in (outcome(solver, 0).endings[0], *by_start(solver, WINS)):
            assert found.low <= win(0, 0, 0) <= found.high < found.low + 1e-4


def test_long_fractions_change_hands_without_changing():
    ruin = [[[(11, state + 1 if state < 39 else WIN, 1), (9, state - 1 if state else LOSS, 1)]] for state in range(40)]
    flow = Flow.of(chain_of(ruin))
    expected = outcome(Exact(flow, Effort()), 0)
    for change in ({"flint_weight_bits": 20_000}, {"flint_digits": 1}):
        with heuristics(**change):
            solver = Exact(flow, Effort())
            assert (outcome(solver, 0), by_start(solver, WINS)) == (expected, [expected.endings[0]])
            assert solver.weights.field is not field.FRACTIONS
