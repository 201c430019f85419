"""The package's own errors. Each message names the place, the cause and the way out, on one line."""

from collections.abc import Iterable


class MarkovSkillError(Exception):
    """Anything that is the input's fault rather than the program's."""


class InputError(MarkovSkillError, ValueError):
    """A name, a value, a party or a file that cannot be used."""


class RuleError(MarkovSkillError):
    """A rule that does something no rule may, in a situation that can be reached."""


class LimitError(MarkovSkillError):
    """A job past a stated limit."""


class UnprovenError(LimitError):
    """A figure that needs the best play itself, where the limits allow only bounds on its chance to win."""

    def __str__(self) -> str:
        return (
            f"The best play is too large to work out within the limits, so {self.args[0]} cannot be given. "
            "Ask for the chance to win, use typical play, or raise the limit on work."
        )


def suggest(word: str, known: Iterable[str]) -> str:
    """The way out of a misspelt name: the nearest valid one, or else all of them.

    >>> suggest("clasic", ["classic", "pools"])
    "Did you mean 'classic'?"
    """
    from difflib import get_close_matches

    names = list(known)
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
