"""A moment of a game, and how the rules run on from one to the next."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, cast

from markov_skill.errors import InputError, LimitError
from markov_skill.playing.board import Board
from markov_skill.playing.lines import SaidLine
from markov_skill.playing.lookahead import Lookahead, PromptNode
from markov_skill.playing.prompts import Prompt, Reply, Stop, Trail
from markov_skill.playing.routes import Route, Router
from markov_skill.playing.terms import Choices, Terms
from markov_skill.rules import NEVER, Ending, Then, then
from markov_skill.rules.course import Course
from markov_skill.rules.order import WHO_ACTS, with_order, without_order
from markov_skill.rules.text import words
from markov_skill.rules.walker import Position, first_position

ROUTES_KEPT = 500
NOT_COSTS = ("rounds", "checks")


class Origin(NamedTuple):
    """The start of the turn, or else of the step, if no dice have been rolled since. Play can be taken back to it."""

    position: Position
    earlier: Counter[str]
    who: int | None
    choices: Choices = ()
    """Those made since, at prompts."""
    line: SaidLine | None = None
    """What has been said of this turn, and the `terms` that it came to."""
    terms: tuple[Terms, ...] = ()
    passed_over: tuple[Origin, ...] = ()
    """The turns just before it in which the rules found nothing to ask."""
    before_group: Then | None = None
    """As a group check begins, the turn whose place it has taken."""

    @property
    def in_group(self) -> bool:
        return without_order(self.position.step)[1].step.__name__ == Course.group_roll.__name__

    @property
    def actor(self) -> int | None:
        """He whose turn it is, or whose roll in a group check."""
        return cast(int, without_order(self.position.step)[1].arguments[0]) if self.in_group else self.who

    @property
    def is_under_way(self) -> bool:
        """Whether something has been chosen or ruled since."""
        return bool(self.line or self.choices)

    def at(self, step: Then) -> Position:
        """The same state and order of turns, with another step to come."""
        return Position(with_order(without_order(self.position.step)[0], step), self.position.values)


@dataclass(frozen=True, eq=False)
class GameMoment:
    """Where play stands after a move: at a prompt within a step, or at an ending."""

    position: Position
    trail: Trail
    stop: Stop
    earlier: Counter[str]
    """The totals before this step."""
    turn: int | None
    origin: Origin | None = None
    before: GameMoment | None = None
    move: str = ""
    text: str = ""
    effects: tuple[str, ...] = ()
    mover: int | None = None
    """The character whose turn the move belonged to."""

    @property
    def prompt(self) -> Prompt | None:
        return self.stop.at if isinstance(self.stop.at, Prompt) else None

    @property
    def ending(self) -> Ending | None:
        return self.stop.at if isinstance(self.stop.at, Ending) else None

    @property
    def totals(self) -> Counter[str]:
        return self.earlier + self.stop.tallies

    @property
    def actor(self) -> int | None:
        return Origin(self.position, self.earlier, self.turn).actor

    @property
    def can_pass_turn(self) -> bool:
        return bool(self.prompt and self.origin and self.origin.who is not None)

    @property
    def opening(self) -> Origin | None:
        """The origin, if a turn is about to begin there: somebody's, or that of whoever is chosen."""
        if self.prompt and self.origin and (self.origin.actor is not None or self.prompt.text == WHO_ACTS):
            return self.origin
        return None

    @property
    def awaits_rest_of_roll(self) -> bool:
        """Whether a result has been called for a check that is yet to be made."""
        return bool(self.origin and self.origin.line and self.origin.line.has_roll)

    def too_late(self) -> InputError:
        assert self.prompt
        return InputError(f'This can be said only as a turn begins. Answer "{self.prompt.text}" first, or undo.')

    def moved(self, move: str, text: str) -> GameMoment:
        """The next moment, as long as nothing has come of the move."""
        return replace(self, before=self, move=move, text=text, effects=(), mover=self.actor)

    def history(self) -> list[GameMoment]:
        """From the start to this one."""
        moments = [self]
        while before := moments[-1].before:
            moments.append(before)
        return moments[::-1]


class Runner:
    """The rules lead: they run on until they need a roll or a choice."""

    def __init__(self, lookahead: Lookahead) -> None:
        self.lookahead, self.system, self.prompter = lookahead, lookahead.system, lookahead.prompter
        self.board = Board(self.system)
        self.routes = lru_cache(ROUTES_KEPT)(Router.of(self.system).routes)

    def first_moment(self) -> GameMoment:
        position = first_position(self.system)
        stop = Stop(position, position.values, Counter(), (), None, None)
        return self.run_on(GameMoment(position, (), stop, Counter(), None), position, (), Counter())

    def node(self, moment: GameMoment) -> PromptNode:
        return self.lookahead.node(moment.position, moment.trail)

    def routes_at(self, opening: Origin) -> list[Route]:
        """What can be done there if nothing is ruled."""
        return self.routes(opening.position, Terms(opening.actor))

    def run_on(self, moment: GameMoment, position: Position, trail: Trail, earlier: Counter[str]) -> GameMoment:
        """Goes on from there to the next prompt or the ending, and notes what changes from this moment."""
        values, totals, turn, origin = moment.stop.values, moment.totals, moment.turn, moment.origin
        effects: list[str] = []
        passed: set[Position] = set()
        spent = {spend.name for spend in self.system.spends}
        while True:
            stop = self.prompter.stop(position, trail)
            if stop.refusal:
                raise InputError(stop.refusal)
            is_new_turn = stop.turn != moment.stop.turn or all(isinstance(each, Terms) for each in trail)
            if stop.turn and is_new_turn:
                turn, origin = stop.turn.who, self._turn_begun(stop, trail, earlier, origin)
            elif not trail and (stop.between_turns or not _goes_on(position.step, origin)):
                turn = turn if without_order(position.step)[1].arguments and not stop.between_turns else None
                origin = self._between_turns(position, earlier, origin)
            if stop.is_settled:
                origin = None
            now = earlier + stop.tallies
            effects += [text for text in stop.said if text not in spent]  # the board tells what is left of them
            effects += self.board.changes(values, stop.values)
            effects += [f"{words(name)}: {now[name]}" for name in now - totals if name not in NOT_COSTS]
            if isinstance(stop.at, Position) and stop.at in passed:
                stop = stop._replace(at=NEVER)
            if not isinstance(stop.at, Position):
                break
            position, trail, values, totals, earlier = stop.at, (), stop.values, now, now
            passed.add(position)
            if len(passed) > (most := self.lookahead.win_chances.model.effort.limits.steps):
                raise LimitError(f"The rules go on past the limit of {most:,} steps without a roll. Add an ending.")
        if isinstance(stop.at, Prompt) and stop.at.text == WHO_ACTS and isinstance(self.system, Course):
            choosing = Origin(Position(then(self.system.next_actor), stop.values), now, None)
            origin = origin._replace(position=choosing.position, earlier=now) if origin else choosing
        moved = replace(moment, position=position, trail=trail, stop=stop, earlier=earlier)
        return self._without_idle_dice(replace(moved, turn=turn, origin=origin, effects=tuple(effects)))

    def _turn_begun(self, stop: Stop, trail: Trail, earlier: Counter[str], before: Origin | None) -> Origin:
        assert stop.turn
        begun = Origin(Position(stop.turn.step, stop.turn.values), earlier + stop.turn.tallies, stop.turn.who)
        if before and (terms := tuple(each for each in trail if isinstance(each, Terms))):
            return begun._replace(line=before.line, terms=terms, passed_over=before.passed_over)
        if before is None or before.who in (None, begun.who) or before.is_under_way:
            return begun
        return begun._replace(passed_over=(*before.passed_over, before._replace(passed_over=())))

    def _between_turns(self, position: Position, earlier: Counter[str], before: Origin | None) -> Origin:
        origin, step = Origin(position, earlier, None), without_order(position.step)[1]
        if step.step == self.system.take_turn:
            return origin._replace(before_group=step)
        if before and origin.in_group:
            return origin._replace(before_group=before.before_group)
        return origin

    def _without_idle_dice(self, moment: GameMoment) -> GameMoment:
        """Where a total has been called, a die that went into it is asked for only if its face matters."""
        if not (moment.prompt and moment.stop.awaits_total):
            return moment
        branches = self.node(moment).branches
        if not branches:
            raise InputError("The dice cannot come to that total. If something else was added, give it too, as in +2.")
        if len(branches) > 1:
            return moment
        trail = (*moment.trail, Reply(moment.prompt.text, branches[0].replies[0]))
        after = self.run_on(replace(moment, origin=None), moment.position, trail, moment.earlier)
        return replace(after, effects=moment.effects + after.effects)


def _goes_on(step: Then, origin: Origin | None) -> bool:
    """Whether the step is a later part of the turn that began at the origin."""
    inner = without_order(step)[1]
    is_a_turn = inner.step.__name__ == Course.take_turn.__name__
    return bool(inner.arguments and origin and origin.who is not None and not is_a_turn)
