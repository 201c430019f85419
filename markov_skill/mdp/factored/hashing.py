"""64-bit hashes of whole arrays. A sum of such hashes stands for a set, whatever its order."""

import numpy as np

from markov_skill.arrays import Array, run_lengths, run_starts

MIXING = [(np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)), (np.uint64(27), np.uint64(0x94D049BB133111EB))]
LAST_SHIFT = np.uint64(31)


def scrambled(numbers: Array) -> Array:
    """A hash of each, which leaves 0 as it is: the finaliser of SplitMix64."""
    mixed = numbers.astype(np.uint64)
    for shift, factor in MIXING:
        mixed ^= mixed >> shift
        mixed *= factor
    mixed ^= mixed >> LAST_SHIFT
    return mixed


def hashed(first: Array, *others: Array) -> Array:
    """A hash of each row of these columns of whole numbers."""
    mixed = scrambled(first + 1)
    for column in others:
        mixed = scrambled(mixed + column.astype(np.uint64))
    return mixed


def classes_of(keys: Array) -> tuple[Array, Array]:
    """Each key's class, and each class's first index. Classes of equal keys are numbered as they first appear."""
    order = keys.argsort(kind="stable")
    starts = run_starts(keys[order])
    firsts = order[starts]
    by_first = firsts.argsort()
    classes = np.empty(len(keys), np.int32)
    classes[order] = by_first.argsort().repeat(run_lengths(starts, len(keys)))
    return classes, firsts[by_first]
