"""Makes small challenges take the methods that are meant for large ones."""

from dataclasses import replace
from unittest.mock import patch

from markov_skill.limits import Effort


def heuristics(**changes):
    """A context in which these fields of `Heuristics` have other values."""
    return patch.object(Effort, "heuristics", replace(Effort.heuristics, **changes))


def reduced_from(states, **changes):
    """Reductions are guessed from the first so many states, and pools become axes past as many."""
    return heuristics(pilot_states=states, most_exact_states=states, most_rounded_states=states, **changes)
