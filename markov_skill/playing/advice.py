"""What to do at this moment of a game: which way to keep to, what to choose, and when to spend."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.playing.lookahead import Lookahead, PromptNode
from markov_skill.playing.moments import GameMoment
from markov_skill.playing.next_roll import NextRoll, next_roll
from markov_skill.playing.session import Session
from markov_skill.rules import Setup, then
from markov_skill.rules.course import Course
from markov_skill.rules.order import with_order, without_order
from markov_skill.rules.walker import Position


class Counsel(NamedTuple):
    """`ways` holds the chance to win if the party keeps to each, the best first. The `plan` follows that one."""

    ways: list[tuple[str, Number]]
    plan: NextRoll


NO_COUNSEL = Counsel([], NextRoll([], []))
WIDEST = 0.001
"""A chance that is known less closely than this cannot tell one option from another."""


def counsel(session: Session, moment: GameMoment) -> Counsel:
    """Nothing where it would pass a limit, or where the roll is made: the plan would then be for the next turn."""
    is_rolled = moment.opening is None and moment.prompt and moment.prompt.kind == "choice"
    if is_rolled or moment.awaits_rest_of_roll:
        return NO_COUNSEL
    with suppress(LimitError):
        ways = sorted(_by_way(session, moment), key=lambda each: each[2].win.value, reverse=True)
        lookahead, node = ways[0][1:] if ways else (session.lookahead, session.node(moment))
        lookahead.weigh([node])
        if node.win.high - node.win.low <= WIDEST:
            return Counsel([(name, node.win) for name, _, node in ways], next_roll(lookahead, node, moment.turn))
    return NO_COUNSEL


def _by_way(session: Session, moment: GameMoment) -> list[tuple[str, Lookahead, PromptNode]]:
    """One turn says little of a way under typical play, which would go back to the first with the next turn."""
    course, opening = session.system, moment.opening
    if not isinstance(course, Course) or session.lookahead.play != "typical":
        return []
    if opening is None or opening.in_group or opening.is_under_way:
        return []
    scene = session.board.scene_at(opening.position.values)
    obstacle, ways, (order, step) = course.at_hand(scene), course.open_ways(scene), without_order(opening.position.step)
    if len(ways) <= course.ways_wanted(scene):
        return []
    found = []
    for way in ways:
        setup = session.setup.with_settings({f"first_way_{int(scene.obstacle)}": way + 1})
        effort = session.lookahead.win_chances.model.effort
        lookahead = session.lookahead if way == obstacle.first_way else _typical(setup, effort)
        own_step = then(getattr(lookahead.system, step.step.__name__), *step.arguments)
        node = lookahead.node(Position(with_order(order, own_step), opening.position.values), ())
        lookahead.weigh([node])
        found.append((obstacle.ways[way].name, lookahead, node))
    return found


@lru_cache(4)
def _typical(setup: Setup, effort: Effort) -> Lookahead:
    return Lookahead(setup, "typical", effort)
