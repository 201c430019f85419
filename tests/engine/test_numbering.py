from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from markov_skill.engine import numbering


@pytest.mark.parametrize("modulus", [3, numbering.PRIME])
def test_wide_codes_that_share_a_remainder_keep_their_own_numbers(modulus):
    luck, given = Random(0), {}
    with patch.object(numbering, "PRIME", modulus):
        table = numbering.Numbering(object)
    for size in (1, 2, 50, 3000, 3000):
        codes = [2**70 + luck.randrange(2000) * numbering.PRIME + luck.randrange(2) for _ in range(size)]
        numbers = table.number(np.array(codes, object)).tolist()
        assert all(given.setdefault(code, number) == number for code, number in zip(codes, numbers, strict=True))
    assert table.codes.tolist() == sorted(given, key=given.get)
    assert table.known(table.codes).tolist() == list(range(len(given)))
