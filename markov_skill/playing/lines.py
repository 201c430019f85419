"""A turn as a game master says it, in one line: "Bard performance dc 12 total 21"."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from markov_skill.errors import InputError
from markov_skill.parties.headings import SKILLS
from markov_skill.playing.terms import GAINS, Choices
from markov_skill.rules import System
from markov_skill.rules.party import ABILITY_NAMES, HIGHEST_MODIFIER
from markov_skill.rules.text import plain

NUMBERED = ("dc", "total", "die")
VERDICTS = {"success": True, "failure": False}
FILLERS = ("a", "an", "the", "and", "with", "at", "of", "to", "on", "roll", "rolls", "uses", "tries", "is")
USUAL_SKILLS = (*SKILLS, "thieves_tools", *ABILITY_NAMES)
"""Those of D&D and Pathfinder, which a game master may call for even where no sheet has them."""
KINDS_OF_SKILL = ("lore", "tools", "kit", "supplies", "set")
LONGEST_LINE = 500
NUMBER = re.compile(r"[+-]?[0-9]+")


class NotUnderstood(InputError):
    """A line has words that are like nothing in the turn."""


class SaidLine(NamedTuple):
    """`named` holds the options and offers that it mentions, and `unknown` the words that mean nothing, as keys."""

    who: int | None = None
    skill: str | None = None
    dc: int | None = None
    total: int | None = None
    die: int | None = None
    bonus: int | None = None
    edges: tuple[str, ...] = ()
    verdict: bool | None = None
    named: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    chosen: Choices = ()
    """What had been answered at prompts in the same turn."""

    @property
    def is_only_a_name(self) -> bool:
        return self == SaidLine(self.who)

    @property
    def is_only_about_dice(self) -> bool:
        return self.skill is None and self.verdict is None and not self.named

    @property
    def has_roll(self) -> bool:
        return self.total is not None or self.die is not None

    @property
    def changes_the_check(self) -> bool:
        return self.dc is not None or self.bonus is not None or bool(self.edges)

    def then(self, later: SaidLine) -> SaidLine:
        """With what a later line for the same turn adds or changes. Bonuses add up, and another skill begins afresh."""
        if self.skill and later.skill not in (None, self.skill):
            return later
        merged = self._replace(**{name: value for name, value in later._asdict().items() if value not in (None, ())})
        bonuses = [line.bonus for line in (self, later) if line.bonus is not None]
        result = later if later.has_roll or later.verdict is not None else self
        return merged._replace(
            total=result.total,
            die=result.die,
            verdict=result.verdict,
            bonus=sum(bonuses) if bonuses else None,
            edges=tuple(dict.fromkeys(self.edges + later.edges)),
            named=tuple(dict.fromkeys(self.named + later.named)),
        )


def key_of(text: str) -> str:
    """
    >>> key_of("Thieves' Tools, DC12 + 2")
    'thieves tools dc 12 +2'
    """
    text = re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", plain(text))
    return " ".join(word.replace(" ", "") for word in re.findall(r"(?:[+-] ?)?[0-9]+|[^\W0-9_]+", text))


def keys_of_option(label: str) -> set[str]:
    """With and without what it has in brackets, and without its article."""
    keys = {key_of(label), key_of(label.partition(" (")[0])}
    return (keys | {re.sub("^(a|an|the) ", "", key) for key in keys}) - {""}


def offer_name(system: System, ask: str) -> str:
    """What a question of yes or no is about: "guidance" for "Use guidance?"."""
    spent = (spend.name for spend in reversed(system.spends) if spend.ask == ask)
    return next(spent, _object_of(ask))


def keys_of_offer(system: System, ask: str) -> set[str]:
    keys = keys_of_option(offer_name(system, ask)) | keys_of_option(_object_of(ask)) | {key_of(ask)}
    return keys | {key.removesuffix("s") for key in keys}


def _object_of(ask: str) -> str:
    return re.sub(r"(?i)^(use|spend|add|be|take) (an? |the )?", "", ask.partition("?")[0])


def names_in(system: System) -> dict[str, int]:
    """A character goes by his name, by a first name that is his alone, and by his place, as in "character 2"."""
    full = [key_of(character.name) for character in system.party]
    first = [name.partition(" ")[0] for name in full]
    names = {name: who for who, name in enumerate(first) if first.count(name) == 1 and name not in FILLERS}
    names |= {f"character {who + 1}": who for who in system.everyone}
    return names | {name: who for who, name in enumerate(full) if name}


def skills_in(system: System) -> dict[str, str]:
    on_sheets = [skill for character in system.party for skill in (*character.skills, *character.unread)]
    return {key_of(skill): skill for skill in (*USUAL_SKILLS, *on_sheets, *system.skills, *system.named_skills())}


def read_line(text: str, system: System, options: Collection[str] = ()) -> SaidLine:
    """`options` are the keys of what the rules offer in this turn. The longest phrase that fits is taken first."""
    if len(text) > LONGEST_LINE:
        raise InputError(f"This move is past the limit of {LONGEST_LINE} letters. Shorten it.")
    names, skills = names_in(system), skills_in(system)
    phrases = sorted((key.split() for key in (*names, *skills, *options) if key), key=len, reverse=True)
    line, words = SaidLine(), key_of(text).split()
    while words:
        phrase = next((phrase for phrase in phrases if words[: len(phrase)] == phrase), words[:1])
        if len(phrase) == 1 and words[0] in NUMBERED and words[1:] and NUMBER.fullmatch(words[1]):
            phrase, line = words[:2], _with(line, words[0], _number(words[1]))
        else:
            line = _with_phrase(line, " ".join(phrase), names, skills, options)
        words = words[len(phrase) :]
    return line


def _with_phrase(
    line: SaidLine, key: str, names: Mapping[str, int], skills: Mapping[str, str], options: Collection[str]
) -> SaidLine:
    if key in GAINS:
        return line._replace(edges=tuple(dict.fromkeys((*line.edges, key))))
    if key in VERDICTS:
        return _with(line, "verdict", VERDICTS[key])
    if key[0] in "+-" and NUMBER.fullmatch(key):
        return line._replace(bonus=(line.bonus or 0) + _number(key))
    if key in names and line.who is None:
        return line._replace(who=names[key])
    if key in skills and not (line.skill and key in options):
        return _with(line, "skill", skills[key])
    if key in options or key in names:
        return line._replace(named=(*line.named, key))
    return line if key in FILLERS else line._replace(unknown=(*line.unknown, key))


def _with(line: SaidLine, field: str, value: object) -> SaidLine:
    if getattr(line, field) not in (None, value):
        raise InputError(f"This move gives more than one {'result' if field == 'verdict' else field}. Keep one.")
    return line._replace(**{field: value})  # type: ignore[arg-type]


def _number(word: str) -> int:
    if abs(number := int(word)) > HIGHEST_MODIFIER:
        raise InputError(f"{word[:20]} is past the limit of {HIGHEST_MODIFIER} for a number in a move. Lower it.")
    return number


def understood(line: SaidLine, system: System, options: Collection[str]) -> SaidLine:
    """Refuses a line that makes no sense. Words that are left over may name a skill such as Sailing Lore."""
    if line.verdict is not None and (line.changes_the_check or line.has_roll):
        raise InputError("A success or a failure has no roll, so it takes no DC, bonus or result. Keep one of the two.")
    if not line.unknown:
        return line
    if number := next(filter(NUMBER.fullmatch, line.unknown), None):
        raise InputError(f"Say what {number} is: total {number}, die {number}, dc {number} or +{number}.")
    if word := next((word for word in line.unknown if word in NUMBERED), None):
        raise InputError(f"The word {word} needs a number after it, as in {word} 12.")
    left = " ".join(line.unknown)
    if line.skill is None and line.unknown[-1] in KINDS_OF_SKILL and len(line.unknown) == 2:
        return line._replace(skill="_".join(line.unknown), unknown=())
    known = [*names_in(system), *skills_in(system), *options, *GAINS, *VERDICTS, *NUMBERED]
    for words in (left, *line.unknown):
        for nearest in get_close_matches(words, known, n=1, cutoff=0.8):
            raise InputError(f"{words[:60]!r} means nothing in this turn. Did you mean {nearest!r}?")
    party = ", ".join(character.name for character in system.party)
    raise NotUnderstood(f"{left[:60]!r} is no character, skill or option of this turn. The party is {party}.")
