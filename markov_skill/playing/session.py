"""A challenge played move by move: what each move means, and the chance to win at each moment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse
from random import Random

from markov_skill.errors import InputError, LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.playing.board import Gauge, Remark
from markov_skill.playing.corrections import SKIP, after_clearing, after_giving, after_passing_turn, after_setting
from markov_skill.playing.lines import (
    LONGEST_LINE,
    NUMBER,
    VERDICTS,
    NotUnderstood,
    SaidLine,
    key_of,
    keys_of_offer,
    read_line,
)
from markov_skill.playing.lookahead import Lookahead
from markov_skill.playing.moments import GameMoment, Runner
from markov_skill.playing.moves import after_answer, both_throws, drawn, is_run, move_for, read_reply, result_text
from markov_skill.playing.prompts import Prompt
from markov_skill.playing.rulings import after_line
from markov_skill.rules import WIN, HouseRule, Play, Setup
from markov_skill.rules.text import plain

MOST_MOVES = 2_000
UNDO, ROLL, NOTE, CLEAR, GIVE = "undo", "roll", "note", "clear", "give"
RESULTS = {"pass": True, "miss": False}


class AnySkill(HouseRule):
    """At the table a player may take any open skill, and not only one that could be his best."""

    name = "any skill"
    reads = ()
    only_watches = True

    def tells_skills_apart(self) -> bool:
        return True


class Session(Runner):
    """All that has been worked out about one challenge, for any number of games."""

    def __init__(self, setup: Setup, play: Play, effort: Effort) -> None:
        self.setup = replace(setup, rules=(*setup.rules, AnySkill))
        super().__init__(Lookahead(self.setup, play, effort))
        self._after = lru_cache(2 * MOST_MOVES)(self._make)
        self.start = self.first_moment()
        self.last_round = setup.values().get("max_rounds")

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
        if (prompt and _is_option(prompt, move)) or word.split()[:1] in ([NOTE], [f"{NOTE}:"]):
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
            move = move_for(prompt, self._drawn(moment, prompt, rng or Random()))
        elif prompt.attempt and (word in RESULTS or (word in VERDICTS and not moment.opening)):
            move = self._only_result(moment, prompt, (RESULTS | VERDICTS)[word])
        elif throws := both_throws(prompt, move):
            return self._after_both(moment, *throws)
        elif prompt.is_offer and not moment.opening and "=" not in move and word.partition(" ")[0] != GIVE:
            return self._after_offer(moment, prompt, move)
        return self._after(moment, move.strip())

    def _drawn(self, moment: GameMoment, prompt: Prompt, rng: Random) -> int:
        """A die that went into a total which has been called must fit that total."""
        if not moment.stop.awaits_total:
            return drawn(prompt, rng)
        branches = self.node(moment).branches
        return rng.choice(rng.choices(branches, [float(branch.chance or 0) for branch in branches])[0].replies)

    def _after_both(self, moment: GameMoment, kept: str, other: str) -> GameMoment:
        """The throw that does not count is a second move, if the rules ask for it at once."""
        moment = self._after(moment, kept)
        asked = moment.prompt
        return self._after(moment, other) if asked and asked.kind == "throw" and not asked.from_faces else moment

    def _after_offer(self, moment: GameMoment, offer: Prompt, move: str) -> GameMoment:
        """To name what is offered after a roll accepts it. To go on with another character declines all such offers."""
        line = read_line(move, self.system, keys_of_offer(self.system, offer.text))
        if line.named and line._replace(named=()) in (SaidLine(), SaidLine(moment.actor)):
            return self._after(moment, "yes")
        declined = moment
        if plain(move) == CLEAR or (line.who not in (None, moment.actor) and not line.named):
            while declined.prompt and declined.prompt.is_offer and not declined.opening:
                declined = self._after(declined, "no")
        return self._after(declined if declined.opening else moment, move.strip())

    def wins(self, moments: Sequence[GameMoment]) -> list[Number]:
        """The chance to win at each. Their answers' chances are then known too."""
        nodes = {moment: self.node(moment) for moment in moments if moment.prompt}
        self.lookahead.weigh(list(nodes.values()))
        return [
            Number.of(int(moment.ending.name == WIN.name)) if moment.ending else nodes[moment].win for moment in moments
        ]

    def standing(self, moment: GameMoment) -> tuple[list[Gauge], list[Remark]]:
        values = moment.stop.values
        earlier = (each.stop.values for each in reversed(moment.history()) if not each.ending)
        before = next(filterfalse(self.board.is_over, earlier), values)  # a last miss may still have its consequence
        return self.board.gauges(values, before), self.board.remarks(values, before)

    def _only_result(self, moment: GameMoment, prompt: Prompt, passed: bool) -> str:
        fitting = [branch for branch in self.node(moment).branches if branch.node.stop.passed == passed]
        verdict = "pass" if passed else "miss"
        if not fitting:
            raise InputError(f"This check cannot {verdict}. Give what the dice showed, or correct the count instead.")
        if len(fitting) > 1:
            raise InputError(f"The rules tell one {verdict} from another here. Give what the dice showed.")
        return result_text(prompt, fitting[0].replies)

    def _make(self, moment: GameMoment, move: str) -> GameMoment:
        prompt, (first, _, rest) = moment.prompt, " ".join(move.split()).partition(" ")
        if prompt and _is_option(prompt, move):
            return after_answer(self, moment, move)
        if plain(first).removesuffix(":") == NOTE:
            if not 0 < len(rest) <= LONGEST_LINE or not rest.isprintable():
                raise InputError(f"A note is up to {LONGEST_LINE} letters of plain text, as in: note The bell rings.")
            return replace(moment.moved(f"{NOTE} {rest}", f"Note: {rest}"), mover=None)
        assert prompt
        if plain(move) == SKIP:
            return after_passing_turn(self, moment, moment.origin, None, SKIP)
        if "=" in move:
            return after_setting(self, moment, move)
        if plain(first) in (CLEAR, GIVE) and not self._names_a_choice(moment, move):
            return (after_clearing if plain(first) == CLEAR else after_giving)(self, moment, move, rest)
        return self._answer_or_line(moment, prompt, move)

    def _names_a_choice(self, moment: GameMoment, move: str) -> bool:
        """Whether a line begins with an action or a way that has a name such as "Clear the rubble"."""
        routes = self.routes_at(moment.opening) if moment.opening else []
        keys = {key_of(label) for route in routes for _, label in route.choices}
        return any(f"{key_of(move)} ".startswith(f"{key} ") for key in keys if key)

    def _answer_or_line(self, moment: GameMoment, prompt: Prompt, move: str) -> GameMoment:
        """Plain numbers are what the dice showed, or an option's place. One with a sign is a bonus."""
        words = key_of(move).split()
        signs_are_faces = prompt.dice is not None and (prompt.dice.pmf.totals[0] < 0 or not prompt.attempt)
        has_bonus = any(word[0] in "+-" for word in words) and not signs_are_faces
        if is_run(move) or (all(map(NUMBER.fullmatch, words)) and not has_bonus):
            return after_answer(self, moment, move)
        line = read_line(move, self.system)
        if line._replace(unknown=()) != SaidLine():
            return after_line(self, moment, " ".join(move.split()))
        try:
            read_reply(prompt, move)
        except InputError as no_answer:  # it may name an offer or an action that is not being asked about
            try:
                return after_line(self, moment, " ".join(move.split()))
            except NotUnderstood:
                raise no_answer from None
        return after_answer(self, moment, move)


def _is_option(prompt: Prompt, move: str) -> bool:
    return plain(move) in map(plain, prompt.labels.values())
