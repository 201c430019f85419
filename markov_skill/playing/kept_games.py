"""Replays a game that was kept under earlier rules, which may not have asked the questions that today's do."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from markov_skill.errors import InputError
from markov_skill.playing.moments import GameMoment
from markov_skill.playing.moves import faces_in
from markov_skill.playing.session import MOST_MOVES, Session


def follow_kept(session: Session, moment: GameMoment, moves: Sequence[str]) -> tuple[GameMoment, str | None]:
    """The moment that they lead to, and why the rest were left out, if any were."""
    for done, move in enumerate(moves[:MOST_MOVES]):
        try:
            moment = _followed(session, moment, move)
        except InputError as error:
            place = f"This game opens after {done} of its {len(moves)} moves"
            return moment, f"{place}, since a rule has been mended and the next no longer fits. {error}"
    return moment, None


def _followed(session: Session, moment: GameMoment, move: str) -> GameMoment:
    """An offer that it does not answer is declined, and a no to one that is not made is passed over.

    A kept game holds each option by its name, so a number is a roll, and never the place of yes or no.
    """
    while moment.prompt and moment.prompt.is_offer:
        if not faces_in(move):
            with suppress(InputError):
                return session.after(moment, move)
        moment = session.after(moment, "no")
    try:
        return session.after(moment, move)
    except InputError:
        if move == "no":
            return moment
        raise
