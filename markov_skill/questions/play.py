"""A challenge played at the table: the rules ask for each roll and choice, and the chance to win follows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

from markov_skill.analysis.figures import unbeaten
from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.notices import settings_context
from markov_skill.errors import InputError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output import table_talk
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Bullets, Cell, Document, Grid, Paragraph
from markov_skill.output.figures import chance_data
from markov_skill.output.numbers import chance_cell, percent_in_full, points
from markov_skill.output.table_talk import sentences
from markov_skill.parsing.counts import read_count
from markov_skill.playing.advice import WIDEST, counsel
from markov_skill.playing.board import Gauge, Remark
from markov_skill.playing.kept_games import follow_kept
from markov_skill.playing.menu import TurnMenu, gifts, menus
from markov_skill.playing.moments import NOT_COSTS, GameMoment
from markov_skill.playing.moves import is_numbered, is_run, move_for, result_text, with_verdict
from markov_skill.playing.session import UNDO, Session
from markov_skill.playing.telling import Telling, telling
from markov_skill.playing.tracker_links import follow_clicks
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject, flattened
from markov_skill.rules import Play, Setup
from markov_skill.rules.text import capitalised, words

LEAST_SWING = Fraction(1, 2000)
ENDINGS = {
    "win": "The party wins.",
    "loss": "The party loses.",
    "never": "Nothing more can happen: the rules go round for ever without a roll or a choice.",
}


class PromptAnswer(NamedTuple):
    """An answer to a prompt. `chance` is None for an option, and `typical` and `best` are None for a roll's result."""

    move: str
    text: str
    win: Number
    effects: tuple[str, ...]
    chance: Number | None = None
    passed: bool | None = None
    typical: bool | None = None
    best: bool | None = None
    whole_move: str | None = None
    """For a run of totals, such as "1 to 4". Unlike `move`, which is its first, it does not say which was rolled."""


class NextPrompt(NamedTuple):
    """What the rules ask for next: a "roll" or a "choice". `dice` names those whose roll may be typed."""

    kind: str
    text: str
    answers: list[PromptAnswer]
    dice: str | None


class LogEntry(NamedTuple):
    """A move, what followed from it, and how far it moved the chance. What comes before the first has no `move`."""

    move: str | None
    round: int
    turn: str | None
    text: str
    effects: tuple[str, ...]
    win: Number
    swing: Number | None


@dataclass(frozen=True, repr=False)
class Playthrough(Answer):
    """A game so far. It never changes: `move` and `undo` give new ones."""

    context: Context
    win: Number
    ending: str | None
    prompt: NextPrompt | None
    round: int
    turn: str | None
    gauges: list[Gauge]
    remarks: list[Remark]
    costs: dict[str, int]
    events: list[LogEntry]
    _session: Session = field(compare=False)
    _moment: GameMoment = field(compare=False)
    _rng: Random = field(compare=False)
    _considered: str = ""

    @cached_property
    def scene(self) -> Telling:
        """The obstacle, what is left to spend, the outcome, and at the end why it has ended."""
        return telling(self._session, self._moment, self.gauges)

    @cached_property
    def turns(self) -> list[TurnMenu]:
        """What each who may act now can do. Empty unless a turn is about to begin."""
        return menus(self._session, self._moment, self._considered)

    @cached_property
    def advice(self) -> list[str]:
        """Which way to keep to, what to choose up to the next check, and what to spend on its miss."""
        system = self._session.system
        if self.prompt is None or not system.can_be_won():
            return []
        return table_talk.counsel_lines(counsel(self._session, self._moment), system)

    @property
    def moves(self) -> list[str]:
        """Those that lead here. A die that was rolled for the players stands as the result that it gave."""
        return [event.move for event in self.events if event.move is not None]

    @property
    def log(self) -> list[str]:
        return [_event_text(event) for event in self.events]

    def move(self, *moves: object) -> Playthrough:
        """The game after these moves."""
        moment = self._session.played(_texts(moves), self._rng, self._moment)
        return _playthrough(self.context, self._session, moment, self._rng)

    def undo(self) -> Playthrough:
        return self.move(UNDO)

    def view(self) -> View:
        return View(document, data, page=page)

    def reply(self, typed: str) -> tuple[Playthrough, Document]:
        """For a terminal: the game after this move, and what is new."""
        after = self.move(typed)
        if len(after.events) < len(self.events):
            return after, [Paragraph(f"Undone: {self.events[-1].text}", "note"), *_standing(after)]
        is_new = _obstacle(after) != _obstacle(self)
        told = [Paragraph(line) for line in after.log[len(self.events) :]]
        return after, [*told, *(_obstacle(after) if is_new else ()), *_standing(after)]


def play(
    subject: Subject,
    /,
    move: Sequence[object] | object = (),
    seed: object = None,
    clicks: Sequence[str] = (),
    consider: str | None = None,
    kept: Sequence[str] = (),
    *,
    play: str | None = None,
) -> Playthrough:
    """Play a challenge roll by roll, with the chance to win and each option's worth at every moment."""
    session, context = _prepared(*subject.parts(play))
    rng = Random(None if seed is None else read_count(seed, "seed", 10**30, least=0))
    start, stopped = follow_clicks(session, clicks)
    if not stopped:
        start, stopped = follow_kept(session, start, kept)
    if stopped:
        context = context._replace(notices=(stopped, *context.notices))
    game = _playthrough(context, session, session.played(_texts([move]), rng, start), rng)
    return replace(game, _considered=consider or "")


QUESTION = Question(
    play,
    {
        "move": Option("A turn in one line, or an answer to the next prompt. One for each so far.", "MOVE", "texts"),
        "seed": Option("The same seed rolls the same dice for the move roll.", "N"),
        "clicks": Option("A move from a link to the old tracker, such as success. These come first.", "MOVE", "texts"),
        "kept": Option("A move of a game kept by 0.2.0. These come first, as far as they fit.", "MOVE", "texts"),
        "consider": Option("A ruling to try out, such as advantage: each skill's chance is shown under it.", "LINE"),
    },
    formats=("text", "json", "markdown", "html"),
    notes="A turn is one line, such as: Bard performance dc 12 +2 advantage total 21. Its result may also be die 14, "
    "success or failure. Or answer the prompt: with an option, what the dice showed, pass, miss, or roll to have it "
    "rolled. Other moves are clear, give NAME inspiration, note TEXT, undo, skip, and a correction such as failures=1.",
    examples=('5e --move "Rogue athletics total 17"', "classic --move 14 --move miss --move roll --format json"),
)


@lru_cache(2)
def _prepared(setup: Setup, play: Play, effort: Effort) -> tuple[Session, Context]:
    """The page sends the whole game with each move, and finds here what its earlier moves worked out."""
    context = settings_context(setup, play, effort)
    return Session(setup, play, effort), context


def _texts(moves: Sequence[object]) -> list[str]:
    return [("yes" if move else "no") if isinstance(move, bool) else str(move) for move in flattened(moves)]


def _playthrough(context: Context, session: Session, moment: GameMoment, rng: Random) -> Playthrough:
    def name_of(who: int | None) -> str | None:
        return None if who is None else session.system.name_of(who)

    history, (gauges, remarks) = moment.history(), session.standing(moment)
    wins, start = session.wins(history), history[0]
    events = [LogEntry(None, 1, None, "", start.effects, wins[0], None)] if start.effects else []
    events += [
        LogEntry(now.move, then.totals["rounds"], name_of(now.mover), now.text, now.effects, win, win - earlier)
        for (then, earlier), (now, win) in pairwise(zip(history, wins, strict=True))
    ]
    return Playthrough(
        context,
        wins[-1],
        moment.ending and moment.ending.name,
        _request(session, moment),
        moment.totals["rounds"],
        None if moment.ending else name_of(moment.turn),
        gauges,
        remarks,
        {name: total for name, total in moment.totals.items() if name not in NOT_COSTS},
        events,
        session,
        moment,
        rng,
    )


def _request(session: Session, moment: GameMoment) -> NextPrompt | None:
    if not (prompt := moment.prompt):
        return None
    branches, answers = session.node(moment).branches, []
    afters = [session.after(moment, move_for(prompt, branch.replies[0])) for branch in branches]
    tell_next = prompt.kind == "dice" and len({after.prompt.text for after in afters if after.prompt}) > 1
    wins = [branch.node.win for branch in branches]
    marks = [
        is_unbeaten and win.high - win.low <= WIDEST for win, is_unbeaten in zip(wins, unbeaten(wins), strict=True)
    ]
    for (replies, chance, node), after, best in zip(branches, afters, marks, strict=True):
        move, effects, passed = after.move, after.effects, node.stop.passed if prompt.attempt else None
        if after.ending:
            effects += (_ending_text(after.ending.name),)
        elif tell_next and after.prompt and after.prompt.kind == "choice" and after.turn == moment.turn:
            effects += (f"Then: {after.prompt.text}",)
        text = with_verdict(capitalised(result_text(prompt, replies)), passed, ":")
        if chance is None:
            answers.append(PromptAnswer(move, text, node.win, effects, typical=prompt.typical in replies, best=best))
        else:
            whole = result if is_run(result := result_text(prompt, replies)) and prompt.kind != "pick" else None
            answers.append(PromptAnswer(move, text, node.win, effects, Number.of(chance), passed, whole_move=whole))
    kind, dice = "choice" if prompt.kind == "choice" else "roll", prompt.dice.text if prompt.dice else None
    return NextPrompt(kind, prompt.text, answers, dice)


# How it reads


def _swing_text(event: LogEntry) -> str:
    """Empty if it is too small to show."""
    swing = event.swing
    return points(swing) if swing is not None and (swing.low >= LEAST_SWING or swing.high <= -LEAST_SWING) else ""


def _event_text(event: LogEntry) -> str:
    text = f"{event.turn}: {event.text}" if event.turn and event.turn not in event.text else event.text
    story, swing = sentences([text, *event.effects]), _swing_text(event)
    return f"{story} Win {percent_in_full(event.win)} ({swing})." if swing else story


def _ending_text(ending: str) -> str:
    return ENDINGS.get(ending, f"It ends: {words(ending)}.")


def _when(round_text: object, turn: str | None) -> str:
    return f"Round {round_text}" + (f", {turn}'s turn" if turn else "")


def _now(answer: Playthrough) -> str:
    """In a group check it names him who rolls."""
    session, actor = answer._session, answer._moment.actor
    name = None if actor is None or answer.ending else session.system.name_of(actor)
    return _when(f"{answer.round} of {session.last_round}" if session.last_round else answer.round, name)


def _in_force(answer: Playthrough, remarks: Sequence[Remark]) -> list[str]:
    """Who has acted is left out, since those who may still act are offered."""
    costs = [f"{words(name)}: {total}" for name, total in answer.costs.items()]
    told = [remark.text for remark in remarks if not remark.is_about_order]
    return [*told, *costs, *table_talk.supply_lines(answer.scene.supplies)]


def _verdict(answer: Playthrough) -> str:
    return sentences([answer.scene.why, table_talk.outcome_line(answer.scene, is_over=True)])


def _obstacle(answer: Playthrough) -> Document:
    return table_talk.obstacle_blocks(answer.scene.obstacle) if answer.scene.obstacle and answer.prompt else []


def _standing(answer: Playthrough) -> Document:
    scene = answer.scene
    lines = [_now(answer), *(gauge.text for gauge in answer.gauges)]
    lines += [*_in_force(answer, answer.remarks), *scene.lines]
    if answer.prompt is None:
        ending = sentences([_ending_text(str(answer.ending)), _verdict(answer)])
        return [Paragraph(sentences(lines)), Paragraph(ending, "lead")]
    is_asked = answer.prompt.kind == "choice" and not _is_under_way(answer)
    shown = [menu for menu in answer.turns if (is_asked and menu.is_next) or answer._considered]
    more = [*map(table_talk.menu_line, shown), f"Advice: {' '.join(answer.advice)}" if answer.advice else ""]
    return [
        Paragraph(sentences([*lines, table_talk.outcome_line(scene, is_over=False)])),
        *_prompt_blocks(answer, answer.prompt),
        *(Paragraph(line) for line in more if line),
    ]


def _is_under_way(answer: Playthrough) -> bool:
    opening = answer._moment.opening
    return opening is None or opening.is_under_way


def _prompt_blocks(answer: Playthrough, prompt: NextPrompt) -> Document:
    winnable = answer._session.system.can_be_won()
    numbered = bool(answer._moment.prompt and is_numbered(answer._moment.prompt))
    rows: list[list[Cell | str]] = []
    for number, each in enumerate(prompt.answers, 1):
        marks = [mark for mark, holds in (("best", each.best), ("typical", each.typical)) if holds]
        rows.append(
            [
                f"{number}. {each.text}" if numbered else each.text,
                *([] if each.chance is None else [chance_cell(each.chance)]),
                *([chance_cell(each.win)] if winnable else []),
                ", ".join(marks) if each.chance is None else sentences(each.effects),
            ]
        )
    header = ["Option"] if prompt.kind == "choice" else ["Result", "Chance"]
    if not winnable:
        return [Paragraph(sentences([prompt.text]), "lead"), Grid([*header, ""], rows)]
    now = Paragraph(f"Win {percent_in_full(answer.win)} from here. {sentences([prompt.text])}", "lead")
    return [now, Grid([*header, "Win", ""], rows)]


def document(answer: Playthrough) -> Document:
    log: Document = [Bullets(answer.log)] if answer.events else []
    return [heading(answer.context), *log, *_obstacle(answer), *_standing(answer), *footer(answer.context)]


def _answer_data(answer: PromptAnswer) -> dict[str, object]:
    return {name: value for name, value in answer._asdict().items() if value is not None}


def data(answer: Playthrough) -> dict[str, object]:
    prompt, scene, obstacle = answer.prompt, answer.scene, answer.scene.obstacle
    return {
        "win": answer.win,
        "ending": answer.ending,
        "outcome": scene.outcome.name if scene.outcome and answer.ending else None,
        "why": scene.why or None,
        "prompt": prompt and prompt._asdict() | {"answers": [_answer_data(each) for each in prompt.answers]},
        "log": answer.log,
        "moves": answer.moves,
        "round": answer.round,
        "turn": answer.turn,
        "board": {
            "gauges": [gauge._asdict() for gauge in answer.gauges],
            "remarks": [{"name": each.name, "value": each.value, "text": each.text} for each in answer.remarks],
            "costs": answer.costs,
            "obstacle": obstacle and obstacle._asdict() | {"ways": [way._asdict() for way in obstacle.ways]},
            "spends": [supply._asdict() for supply in scene.supplies],
            "lines": scene.lines,
            "heading_for": scene.outcome.name if scene.outcome and not answer.ending else None,
        },
        "turns": [menu._asdict() | {"deeds": [deed._asdict() for deed in menu.deeds]} for menu in answer.turns],
        "advice": answer.advice,
        "events": [event._asdict() for event in answer.events],
        **context_data(answer.context),
    }


def page(answer: Playthrough) -> dict[str, object]:
    def outcome(each: PromptAnswer) -> dict[str, object]:
        shown = {"move": each.whole_move or each.move, "win": chance_data(each.win), "effects": sentences(each.effects)}
        return _answer_data(each) | shown | ({} if each.chance is None else {"chance": chance_data(each.chance)})

    def event(each: LogEntry) -> dict[str, object]:
        told = {
            "text": sentences([each.text]),
            "effects": sentences(each.effects),
            "when": _when(each.round, each.turn),
        }
        return {"move": each.move, **told, "win": chance_data(each.win), "swing": _swing_text(each)}

    try:
        turns, refusal = answer.turns, None
    except InputError as error:
        turns, refusal = replace(answer, _considered="").turns, str(error)
    prompt, scene, system = answer.prompt, answer.scene, answer._session.system
    counts = [(gauge.name, gauge.label, gauge.value) for gauge in answer.gauges]
    counts += [(each.name, each.text, each.value) for each in answer.remarks if each.is_number]
    return {
        "win": chance_data(answer.win),
        "can_be_won": system.can_be_won(),
        "ending": answer.ending
        and {"name": answer.ending, "text": _ending_text(answer.ending), "why": _verdict(answer)},
        "prompt": prompt and prompt._asdict() | {"answers": [outcome(each) for each in prompt.answers]},
        "moves": answer.moves,
        "when": _now(answer),
        "gauges": [gauge._asdict() | {"label": gauge.label, "text": gauge.text} for gauge in answer.gauges],
        "counts": [{"name": name, "label": capitalised(label), "value": value} for name, label, value in counts],
        "obstacle": scene.obstacle and table_talk.obstacle_data(scene.obstacle),
        "urgent": sentences(scene.lines),
        "in_force": sentences(_in_force(answer, [each for each in answer.remarks if each.name != "obstacle"])),
        "heading_for": "" if answer.ending else table_talk.outcome_line(scene, is_over=False),
        "turns": [] if _is_under_way(answer) else list(map(table_talk.menu_data, turns)),
        "refusal": refusal,
        "gifts": [{"move": move, "text": text} for move, text in gifts(system)],
        "advice": answer.advice,
        "log": [event(each) for each in answer.events],
        "notices": answer.context.notices,
    }
