"""Links to the first release's tracker, whose moves were clicks on counters, as moves that the rules can follow.

A click is `success`, `failure`, `pass`, `success:7` or `NAME=VALUE`, and all but the last end a turn. It is followed
where it settles what the dice showed. Choices that it does not record are made as is typical, if that gives a check.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markov_skill.errors import InputError
from markov_skill.playing.corrections import SKIP
from markov_skill.playing.moments import GameMoment
from markov_skill.playing.moves import move_for, result_text
from markov_skill.playing.session import MOST_MOVES, Session
from markov_skill.rules.text import read_whole

COUNTED = {"success": ("win", "successes"), "failure": ("loss", "failures")}
"""The ending of the track or pool that a click moved, or else the name of the count."""


def follow_clicks(session: Session, clicks: Sequence[str]) -> tuple[GameMoment, str | None]:
    """The moment that they lead to, and why the rest were left out, if any were."""
    moment = session.start
    for done, click in enumerate(clicks[:MOST_MOVES]):
        try:
            moment = _followed(session, moment, click)
        except InputError as error:
            return (
                moment,
                f"This link's first {done} of {len(clicks)} moves were followed, up to {click[:30]!r}. {error}",
            )
    return moment, None


def _followed(session: Session, moment: GameMoment, click: str) -> GameMoment:
    if moment.ending:
        raise InputError("By the rules, the challenge is over by then.")
    if "=" in click:
        return session.after(moment, click)
    if not moment.can_pass_turn:
        raise InputError("The rules ask for something first that the link does not hold. Go on from here.")
    if click == "pass":
        return session.after(moment, SKIP)
    name, _, typed = click.partition(":")
    if name not in COUNTED or (amount := read_whole(typed or 1)) is None:
        raise InputError("That is no move. Go on from here.")
    for rolling in _checks(session, moment):
        if ends := list(_results(session, rolling, name == "success")):
            fitting = [end for end in ends if _moved(session, moment, end, name) == amount]
            if len(fitting or ends) == 1 and (fitting or not typed):
                return (fitting or ends)[0]
            break
    raise InputError("The rules need to know more of that roll. Go on from here.")


def _checks(session: Session, moment: GameMoment) -> Iterator[GameMoment]:
    """The checks of his own that the character can come to by choices alone, the typical one first."""
    prompt = moment.prompt
    if prompt and prompt.attempt and prompt.attempt.kind == "turn":
        yield moment
    elif prompt and prompt.kind == "choice":
        for reply in sorted(prompt.labels, key=lambda reply: reply != prompt.typical):
            chosen = session.after(moment, move_for(prompt, reply))
            if chosen.can_pass_turn and chosen.origin and chosen.origin.choices:  # it is still the same turn
                yield from _checks(session, chosen)


def _results(session: Session, moment: GameMoment, passed: bool | None) -> Iterator[GameMoment]:
    """Each way in which the roll, with that verdict, and any dice that belong to it can come out."""
    assert moment.prompt
    for replies, _, node in session.node(moment).branches:
        if passed in (None, node.stop.passed):
            after = session.after(moment, result_text(moment.prompt, replies))
            prompt = after.prompt
            more = prompt and after.trail and prompt.kind != "choice" and not prompt.attempt
            yield from _results(session, after, None) if more else [after]


def _moved(session: Session, before: GameMoment, after: GameMoment, click: str) -> int | None:
    ending, count = COUNTED[click]
    pairs = list(
        zip(*(session.board.gauges(each.stop.values, before.stop.values) for each in (before, after)), strict=True)
    )
    found = [pair for pair in pairs if pair[0].ending == ending] or [pair for pair in pairs if pair[0].name == count]
    return abs(found[0][1].value - found[0][0].value) if found else None
