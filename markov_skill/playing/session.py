"""A challenge played move by move. The rules lead: they run on until they need a roll or a choice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from markov_skill.diagnostics.branching import Branching, Position, first_position, with_stored
from markov_skill.errors import InputError, LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.playing.board import Board, Gauge, Remark
from markov_skill.playing.lookahead import Lookahead, PromptNode
from markov_skill.playing.moves import both_throws, drawn, faces_in, move_for, read_reply, told
from markov_skill.playing.prompts import Correction, Prompt, Reply, Stop, Trail
from markov_skill.playing.resuming import TEST_ENDINGS, ending_at
from markov_skill.playing.situation import ROUND, read_at, read_situation
from markov_skill.rules import NEVER, WIN, Ending, HouseRule, Play, Setup, then
from markov_skill.rules.text import plain, words
from markov_skill.rules.wording import slot_text

MOST_MOVES = 2_000
UNDO, ROLL, SKIP = "undo", "roll", "skip"
VERDICTS = {"pass": True, "success": True, "miss": False, "failure": False}
NOT_COSTS = ("rounds", "checks")


class AnySkill(HouseRule):
    """At the table a player may take any open skill, and not only one that could be his best."""

    name = "any skill"
    reads = ()
    only_watches = True

    def tells_skills_apart(self) -> bool:
        return True


class Origin(NamedTuple):
    """The start of the turn, or else of the step, if no dice have been rolled since. Play can be taken back to it."""

    position: Position
    earlier: Counter[str]
    who: int | None
    choices: tuple[tuple[str, str], ...] = ()
    """Those made since, as question and option."""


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
    def can_pass_turn(self) -> bool:
        return bool(self.prompt and self.origin and self.origin.who is not None)

    def history(self) -> list[GameMoment]:
        """From the start to this one."""
        moments = [self]
        while before := moments[-1].before:
            moments.append(before)
        return moments[::-1]


class Session:
    """All that has been worked out about one challenge, for any number of games."""

    def __init__(self, setup: Setup, play: Play, effort: Effort) -> None:
        self.lookahead = Lookahead(replace(setup, rules=(*setup.rules, AnySkill)), play, effort)
        self.system, self._prompter = self.lookahead.system, self.lookahead.prompter
        position = first_position(self.system)
        self.board = Board(self.system)
        self._after = lru_cache(2 * MOST_MOVES)(self._make)
        stop = Stop(position, position.values, Counter(), (), None, None)
        self.start = self._run_on(GameMoment(position, (), stop, Counter(), None), position, (), Counter())

    def played(self, moves: Sequence[str], rng: Random, start: GameMoment | None = None) -> GameMoment:
        moment = start or self.start
        if len(moves) + len(moment.history()) > MOST_MOVES:
            raise LimitError(f"The game is past the limit of {MOST_MOVES:,} moves. Start again.")
        for number, move in enumerate(moves, 1):
            try:
                moment = self.after(moment, move, rng)
            except InputError as error:
                raise InputError(f"Move {number}: {error}" if number < len(moves) else str(error)) from None
        return moment

    def after(self, moment: GameMoment, move: str, rng: Random | None = None) -> GameMoment:
        """An option's own name comes before any command that is spelt like it."""
        prompt, word = moment.prompt, plain(move)
        if prompt and word in map(plain, prompt.labels.values()):
            return self._after(moment, move.strip())
        if word == UNDO:
            if moment.before is None:
                raise InputError("There is no move to undo yet.")
            return moment.before
        if prompt is None:
            raise InputError(f"The challenge is over, so {move[:60]!r} cannot follow. Undo a move, or start again.")
        if word == ROLL:
            if prompt.kind == "choice":
                raise InputError(f'"{prompt.text}" is for the players to say, not the dice. Give one of its options.')
            move = move_for(prompt, drawn(prompt, rng or Random()))
        elif word in VERDICTS and prompt.attempt:
            move = self._only_result(moment, VERDICTS[word])
        elif throws := both_throws(prompt, move):
            return self._after_both(moment, *throws)
        return self._after(moment, move.strip())

    def _after_both(self, moment: GameMoment, kept: str, other: str) -> GameMoment:
        """The throw that does not count is a second move, if the rules ask for it at once."""
        moment = self._after(moment, kept)
        asked = moment.prompt
        return self._after(moment, other) if asked and asked.kind == "throw" and not asked.from_faces else moment

    def node(self, moment: GameMoment) -> PromptNode:
        return self.lookahead.node(moment.position, moment.trail)

    def wins(self, moments: Sequence[GameMoment]) -> list[Number]:
        """The chance to win at each. Their answers' chances are then known too."""
        nodes = {moment: self.node(moment) for moment in moments if moment.prompt}
        self.lookahead.weigh(list(nodes.values()))
        return [
            Number.of(int(moment.ending.name == WIN.name)) if moment.ending else nodes[moment].win for moment in moments
        ]

    def standing(self, moment: GameMoment) -> tuple[list[Gauge], list[Remark]]:
        values = moment.stop.values
        before = moment.before.stop.values if moment.ending and moment.before else values
        return self.board.gauges(values, before), self.board.remarks(values, before)

    def _only_result(self, moment: GameMoment, passed: bool) -> str:
        fitting = [branch for branch in self.node(moment).branches if branch.node.stop.passed == passed]
        verdict = "pass" if passed else "miss"
        if not fitting:
            raise InputError(f"This check cannot {verdict}. Give what the dice showed, or correct the count instead.")
        if len(fitting) > 1:
            raise InputError(f"The rules tell one {verdict} from another here. Give what the dice showed.")
        return str(fitting[0].replies[0])

    def _make(self, moment: GameMoment, move: str) -> GameMoment:
        prompt = moment.prompt
        assert prompt
        if plain(move) not in map(plain, prompt.labels.values()):
            if plain(move) == SKIP:
                return self._pass_turn(moment, None, SKIP)
            if "=" in move:
                return self._set(moment, move)
        return self._answer(moment, prompt, move)

    def _answer(self, moment: GameMoment, prompt: Prompt, move: str) -> GameMoment:
        reply, faces = read_reply(prompt, move), faces_in(move) if prompt.dice or prompt.from_faces else []
        trail = (*moment.trail, Reply(prompt.text, reply, tuple(faces) if len(faces) > 1 else ()))
        stop = self._prompter.stop(moment.position, trail)
        replies: Sequence[int] = (reply,)
        if prompt.kind in ("dice", "throw") and len(faces) < 2:  # the first of a result's replies stands for them all
            replies = next((each for each, _, _ in self.node(moment).branches if each[0] == reply), replies)
        made = " ".join(map(str, faces)) or move_for(prompt, reply)
        origin = moment.origin if prompt.kind == "choice" else None
        origin = origin and origin._replace(choices=(*origin.choices, (prompt.text, made)))
        moved = replace(moment, origin=origin, before=moment, move=made, text=told(prompt, replies, stop.passed))
        return self._run_on(moved, moment.position, trail, moment.earlier)

    def _set(self, moment: GameMoment, move: str) -> GameMoment:
        named = read_at([move])
        if len(named) > 1:
            raise InputError(f"{move[:60]!r} sets several things. Give one at a time.")
        situation = read_situation(self.system, named)
        if situation.turn is not None:
            return self._pass_turn(moment, situation.turn, move)
        ((key, value),) = situation.values.items()
        address, slot = next((at, slot) for at, slot in enumerate(self.board.slots) if (slot.name, slot.key) == key)
        renumbered = _in_round(moment, value) if key == ROUND else moment
        text = f"Corrected: {slot_text(self.system, slot, value)}"
        moved = replace(renumbered, before=moment, move=move, text=text)
        return self._correct(moved, Correction(address, value - slot.origin))

    def _correct(self, moment: GameMoment, correction: Correction) -> GameMoment:
        """Before any dice, the turn begins again, so that the new value bears on its options and its DCs."""
        address, value = correction
        values = with_stored(moment.stop.values, {address: value})
        corrected = replace(moment, stop=moment.stop._replace(values=values))
        if ending_at(Branching.of(self.system), values):
            return self._run_on(corrected, Position(TEST_ENDINGS, values), (), moment.totals)
        if origin := moment.origin:
            step, at_start = origin.position
            change = value - moment.stop.values[address]
            anew = Position(step, with_stored(at_start, {address: at_start[address] + change}))
            again = self._chosen_again(self._run_on(corrected, anew, (), origin.earlier), origin.choices)
            if again.stop.values[address] == value:
                return replace(again, before=moment.before, move=moment.move, text=moment.text, effects=())
        moved = self._run_on(corrected, moment.position, (*moment.trail, correction), moment.earlier)
        return replace(moved, origin=None, effects=())

    def _chosen_again(self, moment: GameMoment, choices: Sequence[tuple[str, str]]) -> GameMoment:
        """As far as the same options are offered."""
        for asked, option in choices:
            if not (moment.prompt and moment.prompt.text == asked and option in moment.prompt.labels.values()):
                break
            moment = self._answer(moment, moment.prompt, option)
        return moment

    def _pass_turn(self, moment: GameMoment, who: int | None, move: str) -> GameMoment:
        """To that character, or to whatever comes next. Choices made in this turn are taken back."""
        origin = moment.origin
        if origin is None or origin.who is None:
            raise InputError("The turn can be passed only before its first roll. Finish this first, or undo.")
        if who is None:
            step, text = then(self.system.next_turn, origin.who), f"{self.system.name_of(origin.who)} does not act"
        else:
            step, text = then(self.system.take_turn, who), f"The turn passes to {self.system.name_of(who)}"
        moved = replace(moment, before=moment, move=move, text=text, origin=None)
        return self._run_on(moved, Position(step, origin.position.values), (), origin.earlier)

    def _run_on(self, moment: GameMoment, position: Position, trail: Trail, earlier: Counter[str]) -> GameMoment:
        """Goes on from there to the next prompt or the ending, and notes what changes from this moment."""
        values, totals, turn, origin = moment.stop.values, moment.totals, moment.turn, moment.origin
        effects: list[str] = []
        passed: set[Position] = set()
        while True:
            stop = self._prompter.stop(position, trail)
            if stop.turn and (not trail or stop.turn != moment.stop.turn):
                turn, begun = stop.turn.who, then(self.system.take_turn, stop.turn.who)
                origin = Origin(Position(begun, stop.turn.values), earlier + stop.turn.tallies, turn)
            elif stop.between_turns and not trail:
                turn, origin = None, Origin(position, earlier, None)
            elif not (trail or (position.step.arguments and origin and origin.who is not None)):
                turn, origin = turn if position.step.arguments else None, Origin(position, earlier, None)
            now = earlier + stop.tallies
            effects += [*stop.said, *self.board.changes(values, stop.values)]
            effects += [f"{words(name)}: {now[name]}" for name in now - totals if name not in NOT_COSTS]
            if isinstance(stop.at, Position) and stop.at in passed:
                stop = stop._replace(at=NEVER)
            if not isinstance(stop.at, Position):
                moved = replace(moment, position=position, trail=trail, stop=stop, earlier=earlier)
                return replace(moved, turn=turn, origin=origin, effects=tuple(effects))
            position, trail, values, totals, earlier = stop.at, (), stop.values, now, now
            passed.add(position)
            if len(passed) > (most := self.lookahead.win_chances.model.effort.limits.steps):
                raise LimitError(f"The rules go on past the limit of {most:,} steps without a roll. Add an ending.")


def _in_round(moment: GameMoment, number: int) -> GameMoment:
    def moved(totals: Counter[str]) -> Counter[str]:
        return Counter({**totals, "rounds": totals["rounds"] + number - moment.totals["rounds"]})

    origin = moment.origin and moment.origin._replace(earlier=moved(moment.origin.earlier))
    return replace(moment, earlier=moved(moment.earlier), origin=origin)
