from fractions import Fraction

import numpy as np
import pytest

import markov_skill as ms


@pytest.mark.slow
def test_long_pools_are_bounded_closely_without_extended_precision(monkeypatch):
    """The win chance was found in 128-bit floating point."""
    monkeypatch.setattr(np, "longdouble", np.float64)
    odds = ms.challenge("pools", obstacle=2000, resolve=600).solve()
    assert abs(odds.win - Fraction("0.99994951163591455")) < 1e-14
    for total in odds.expected.values():
        assert 0 < total.high - total.low < total.low / 10**12
