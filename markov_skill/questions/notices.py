"""House rules that never fire, for the questions whose own work does not find that out."""

from contextlib import suppress

from markov_skill import odds
from markov_skill.effort import Effort
from markov_skill.errors import LimitError
from markov_skill.questions.context import Context, context_of
from markov_skill.rules import Play, Setup


def noticing_context(setup: Setup, play: Play, effort: Effort) -> Context:
    """It costs a solve where there are house rules, and has no notices if that is past a limit."""
    context = context_of(setup, play)
    if setup.build().rules:
        with suppress(LimitError):
            return context._replace(
                notices=odds.solve(setup, play, Effort(False, effort.limits, effort.progress)).notices
            )
    return context
