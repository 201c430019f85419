"""A question's own whole numbers, such as how many plays."""

import re

from markov_skill.errors import InputError, LimitError
from markov_skill.rules.text import plain, read_whole


def read_count(given: object, name: str, most: int, least: int = 1) -> int:
    """
    >>> read_count("1,000,000", "plays", 10**8), read_count("1e6", "plays", 10**8), read_count(1e6, "plays", 10**8)
    (1000000, 1000000, 1000000)
    """
    text = plain(int(given) if isinstance(given, float) and given.is_integer() else given)
    if (count := read_whole(re.sub("[,_ ](?=[0-9]{3})", "", text))) is None or count < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {text[:60]!r}.")
    if count > most:
        raise LimitError(f"{name} of {count:,} is past the limit of {most:,}. Choose a smaller number.")
    return count
