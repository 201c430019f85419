import numpy as np
import pytest

from markov_skill.arrays import pair_keys, reachable, stable_order


@pytest.mark.parametrize("length", [0, 50, 5000])
@pytest.mark.parametrize(("top", "dtype"), [(9, np.int8), (2**17, np.int32), (2**32, np.int64), (2**62, np.int64)])
def test_sorting_is_stable(length, top, dtype):
    keys = np.random.default_rng(0).integers(0, top, length, dtype).repeat(2)
    assert stable_order(keys).tolist() == sorted(range(len(keys)), key=keys.tolist().__getitem__)


def test_a_key_of_two_short_numbers_does_not_overflow():
    short = np.array([2**31 - 1], np.int32)
    assert pair_keys(short, short, 2**31).tolist() == [2**62 - 1]


def test_reachable_takes_edges_in_any_order():
    assert reachable(np.array([2, 0, 1, 3]), np.array([-1, 2, 0, 1]), np.array([0]), 4).tolist() == [1, 0, 1, 0]
