"""A moment of play, as a game master tells it: 5 successes, 2 failures, the Cleric is next."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping

from markov_skill.errors import InputError, suggest
from markov_skill.rules import Count, Flag, Parameter, Pool, Situation, Switch, System, Track, Whole
from markov_skill.rules.text import name_key, read_whole
from markov_skill.rules.variables import Slot
from markov_skill.rules.wording import character_called, is_score, slot_name, slot_text, slots_called

FARTHEST = 10_000
ROUND = ("round", None)
"""The variable in which a file's rules count the rounds begun, if they read that."""
LEAST = {"round": 1, "checks": 0, "failures": 0}
PLURALS = {"success": "successes", "failure": "failures"}


def read_at(typed: Iterable[str]) -> dict[str, str]:
    """Names and values, from texts that each hold one pair or several with commas between them.

    >>> read_at(["successes=5, failures=2", "turn=Lady Ash, the Bold"])
    {'successes': '5', 'failures': '2', 'turn': 'Lady Ash, the Bold'}
    >>> read_at(["5 successes, 1 failure, the Cleric is next"])
    {'successes': '5', 'failures': '1', 'turn': 'Cleric'}
    """
    pairs = {}
    for pair in (piece for text in typed for piece in _pairs(text)):
        name, equals, value = pair.partition("=")
        if not (equals and name.strip()):
            raise InputError(f"{pair[:60]!r} is not NAME=VALUE. Write it as in successes=5.")
        pairs[name.strip()] = value.strip(" ,")
    return pairs


def _pairs(text: str) -> list[str]:
    if "=" in text:
        return re.split(r",(?=[^,=]*=)", text)
    return [_as_pair(phrase.strip(" .")) for phrase in text.split(",")]


def _as_pair(phrase: str) -> str:
    """From "5 successes" or "the Cleric is next". Anything else stays as it is."""
    if told := re.fullmatch(r"(?:the )?(.+) is next", phrase, re.IGNORECASE):
        return f"turn={told[1]}"
    if told := re.fullmatch(r"(?:in )?round ([0-9]+)", phrase, re.IGNORECASE):
        return f"round={told[1]}"
    if told := re.fullmatch(r"([0-9]+) (\w[\w .]*)", phrase):
        return f"{PLURALS.get(told[2].lower(), told[2])}={told[1]}"
    return phrase


def read_situation(system: System, at: Mapping[str, object], any_round: bool = False) -> Situation:
    """Just what is named. `turn` is a character's name or his place, from 1.

    With `any_round`, the round may be named even where the rules keep no count of it.
    """
    values: dict[tuple[str, Hashable], int] = {}
    turn = None
    for name, given in at.items():
        if name_key(name) == "turn":
            turn = character_called(system, str(given))
            continue
        if any_round and name_key(name) == "round":
            reader = Whole(1, 1, FARTHEST, "")
            reader.name = "round"
            values[ROUND] = reader.read(given)
            continue
        slot, *others = slots_called(system, name)
        if others:
            raise InputError(f"There is one {slot.name} for each. Say whose, as in {slot_name(system, slot)}={given}.")
        values[slot.name, slot.key] = _value(system, slot, given)
    return Situation(values, turn)


def situation_text(system: System, named: Situation, whole: Situation) -> list[str]:
    """The round, the score, each variable that was named, and what the others are taken to be, unless that is 0."""
    counts_rounds = ROUND in named.values or ROUND in whole.values
    lines = [f"round {named.values.get(ROUND, 1)}"] if counts_rounds else []
    for slot in system.slots():
        key = slot.name, slot.key
        value = whole.values.get(key, slot.variable.start)
        if key == ROUND:
            continue
        if is_score(slot) or key in named.values or slot.name == "checks" or (slot.variable.told and value):
            lines.append(slot_text(system, slot, value))
    return lines


def _value(system: System, slot: Slot, given: object) -> int:
    """A track or a pool at its limit or past it is taken, for the rules to say how that ends."""
    reader: Parameter[int] | Parameter[bool]
    number = read_whole(given)
    if number is None and system.has_obstacles and slot.name == "obstacle":
        names = [name_key(obstacle.name) for obstacle in system.obstacles]
        if (key := name_key(str(given))) not in names:
            listed = [obstacle.name for obstacle in system.obstacles]
            raise InputError(f"There is no obstacle {str(given)[:60]!r}. {suggest(str(given), listed)}")
        return names.index(key) + 1
    match slot.variable:
        case Flag():
            reader = Switch(False, "")
        case Count(texts=texts) if texts:
            words = [text or "none" for text in texts]
            if (word := name_key(str(given))) not in words:
                raise InputError(f"{slot_name(system, slot)} cannot be {str(given)[:60]!r}. {suggest(word, words)}")
            return words.index(word)
        case Count(shown=str(shown)) if "{position}" in shown:
            is_nobody = name_key(str(given)) in ("0", "none", "nobody")
            return 0 if is_nobody else character_called(system, str(given)) + 1
        case Count(low=low, high=high):
            least = LEAST.get(slot.name, -FARTHEST) if low is None or slot.name == "round" else low
            reader = Whole(0, least, FARTHEST if high is None else high, "")
        case Track(limit=limit) if number is not None and number >= limit:
            return limit
        case Pool() if number is not None and number <= 0:
            return 0
        case Track(limit=limit, start=start):
            reader = Whole(0, min(0, start), limit - 1, "")
        case Pool(start=start):
            reader = Whole(0, 1, max(start, FARTHEST), "")
    reader.name = slot_name(system, slot)
    return int(reader.read(given))
