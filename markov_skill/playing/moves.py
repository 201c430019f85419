"""Moves as they are typed and as they are told: an option's name, a die's face, or the faces of several dice."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from markov_skill.errors import InputError
from markov_skill.playing.moments import GameMoment, Runner
from markov_skill.playing.prompts import Prompt, Reply
from markov_skill.rules import Dice
from markov_skill.rules.dice.scores import total_of
from markov_skill.rules.text import capitalised, name_key, plain, read_whole, sum_text

MOST_LISTED = 12
MOST_THROWS_NAMED = 3


def move_for(prompt: Prompt, reply: int) -> str:
    return str(reply) if prompt.dice else prompt.labels[reply]


def drawn(prompt: Prompt, rng: Random) -> int:
    """A roll's reply, by real chances."""
    if prompt.dice:
        return prompt.dice.roll(rng)
    return rng.choices(list(prompt.weights), list(prompt.weights.values()))[0]


def faces_in(move: str) -> list[int]:
    """Empty unless it is all numbers."""
    numbers = [read_whole(word) for word in re.split(r"[\s,]+", move.strip())]
    return [] if None in numbers else [number for number in numbers if number is not None]


def both_throws(prompt: Prompt, move: str) -> list[str]:
    """Those of a roll with advantage or disadvantage, the one that counts first. Empty unless the move gives both."""
    if not (prompt.dice and prompt.dice.rethrown):
        return []
    (dice, best), faces = prompt.dice.rethrown, faces_in(move)
    throws = []
    for half in (faces[: len(faces) // 2], faces[len(faces) // 2 :]):
        if (total := total_of(dice, half)) is None:
            return []
        throws.append((total, sorted(half, reverse=True), half))
    return [" ".join(map(str, half)) for _, _, half in sorted(throws, reverse=best)]


def read_reply(prompt: Prompt, move: str) -> int:
    if prompt.dice:
        return _total(prompt.dice, move)
    if prompt.from_faces and len(faces := faces_in(move)) > 1:
        if (reply := prompt.from_faces(faces)) is None:
            raise InputError(f"These dice cannot show {move[:60]!r}, by what is known of them. Give each die once.")
        return reply
    keys = {reply: name_key(label) for reply, label in prompt.labels.items()}
    typed, place = name_key(move), read_whole(move)
    for matches in (
        [reply for reply, label in prompt.labels.items() if label == move],
        [reply for reply, key in keys.items() if key == typed],
        [reply for number, reply in enumerate(keys, 1) if number == place and is_numbered(prompt)],
        [reply for reply, key in keys.items() if typed and place is None and key.startswith(typed)],
    ):
        if len(matches) == 1:
            return matches[0]
    labels = list(prompt.labels.values())
    listed = "; ".join(labels[:MOST_LISTED]) + ("; and so on" if labels[MOST_LISTED:] else "")
    raise InputError(f'{move[:60]!r} does not answer "{prompt.text}". Give one of: {listed}.')


def after_answer(runner: Runner, moment: GameMoment, move: str) -> GameMoment:
    """A roll's result may be given whole, as in "1 to 4", where it is not known which of them was rolled."""
    prompt = moment.prompt
    assert prompt
    faces = faces_in(move) if prompt.dice or prompt.from_faces else []
    is_whole = prompt.kind in ("dice", "throw") and is_run(move)
    results = {result_text(prompt, each): each for each, _, _ in runner.node(moment).branches} if is_whole else {}
    if replies := results.get(plain(move), ()):
        made = plain(move)
    else:
        replies = (read_reply(prompt, move),)
        made = " ".join(map(str, faces)) or move_for(prompt, replies[0])
    trail = (*moment.trail, Reply(prompt.text, replies[0], tuple(faces) if len(faces) > 1 else ()))
    origin = moment.origin if prompt.kind == "choice" else None
    origin = origin and origin._replace(choices=(*origin.choices, (prompt.text, made)))
    passed = runner.prompter.stop(moment.position, trail).passed
    moved = replace(moment.moved(made, told(prompt, replies, passed)), origin=origin)
    return runner.run_on(moved, moment.position, trail, moment.earlier)


def is_run(move: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+ (to -?[0-9]+|or more)", plain(move)))


def is_numbered(prompt: Prompt) -> bool:
    """Whether an answer may be given by its place in the list. Not where the answers are numbers themselves."""
    return bool(prompt.labels) and not any(map(faces_in, prompt.labels.values()))


def _total(dice: Dice, move: str) -> int:
    """From the total, or from what each die showed."""
    faces = faces_in(move)
    if len(faces) == 1 and dice.can_show(faces[0]):
        return faces[0]
    if len(faces) > 1 and (total := total_of(dice, faces)) is not None:
        return int(total)
    totals = dice.pmf.totals
    reach = f"{totals[0]} or more" if dice.pmf.open else f"from {totals[0]} to {totals[-1]}"
    each = ", or each of the dice" if dice.reading or dice.rethrown else ""
    raise InputError(f"{dice} cannot show {move[:60]!r}. Give the roll without any modifier, {reach}{each}.")


def result_text(prompt: Prompt, replies: Sequence[int]) -> str:
    """Replies that come to the same, as in "1 to 4"."""
    if not prompt.dice:
        labels = [prompt.labels[reply] for reply in replies]
        if len(labels) > 1 and labels == [str(number) for number in range(replies[0], replies[-1] + 1)]:
            return f"{labels[0]} to {labels[-1]}"
        if len(labels) > MOST_THROWS_NAMED:
            return f"{labels[0]}, or any of {len(labels) - 1} others that come to the same"
        return " or ".join(labels)
    if prompt.dice.pmf.open and replies[-1] == prompt.dice.pmf.totals[-1]:
        return f"{replies[0]} or more"
    return str(replies[0]) if len(replies) == 1 else f"{replies[0]} to {replies[-1]}"


def with_verdict(text: str, passed: bool | None, joint: str) -> str:
    return text if passed is None else f"{text}{joint} {'a pass' if passed else 'a miss'}"


def told(prompt: Prompt, replies: Sequence[int], passed: bool | None) -> str:
    """A line of the log."""
    result = result_text(prompt, replies)
    if not (attempt := prompt.attempt):
        if prompt.dice:
            return f"{prompt.text[: -len(f'roll {prompt.dice}')]}the {prompt.dice} shows {result}"
        return f"{prompt.text}{'' if prompt.text[-1] in '?.)' else ':'} {capitalised(result)}"
    if len(replies) == 1 and attempt.added and result == str(replies[0]):
        result += f"{sum_text(attempt.added)} = {replies[0] + sum(attempt.added)}"
    elif len(replies) > 1:
        result += " on the dice" if prompt.dice and prompt.dice.reading else " on the die"
    return with_verdict(f"{attempt.title} against DC {attempt.dc}: {result}", passed, ",")
