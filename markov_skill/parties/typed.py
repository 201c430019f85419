"""What is typed for a party: `9, 9, 7`, `Fighter=9, Rogue +7`, or the amendment `Rogue: stealth=12`."""

import re
from typing import NamedTuple

from markov_skill.errors import LimitError
from markov_skill.parties.headings import tidy
from markov_skill.rules.party import MOST_CHARACTERS, Character, read_modifier

_ASSIGNED = r"[^\W\d][\w '\N{RIGHT SINGLE QUOTATION MARK}()-]{0,60}="


class Amendment(NamedTuple):
    """Cells, with their headings, for a character who is given elsewhere."""

    name: str
    cells: list[tuple[str, str]]


def is_json(text: str) -> bool:
    """Whether the text starts as an object does, or a list of them, perhaps in a fenced block."""
    return re.match(r"\s*(```(json)?)?[\s[]*\{", text) is not None


def typed_amendment(line: str) -> Amendment | None:
    """None if the line is no amendment.

    >>> typed_amendment("Rogue: stealth=12, advantage=stealth, insight")
    Amendment(name='Rogue', cells=[('stealth', '12'), ('advantage', 'stealth, insight')])
    """
    if is_json(line) or re.match(r'\s*"[^"]*": *"', line):  # a line of JSON
        return None
    found = re.fullmatch(rf"((?:[^,;\t\n|]|, (?=[^\W\d])){{1,200}}?): *({_ASSIGNED}.*)", line.strip())
    if not found:
        return None
    assignments = (item.partition("=") for item in re.split(rf"[,;] *(?={_ASSIGNED})", found[2]))
    return Amendment(tidy(found[1]), [(tidy(heading), tidy(cell)) for heading, _, cell in assignments])


def typed_characters(text: str, loosely: bool = False) -> list[Character] | None:
    """From `9, 9, 7` or `Fighter=9, Rogue +7`; None if the text is no such list.

    `Fighter 9` is read only `loosely`, since a file or a folder may well be named `level 4`.
    """
    if is_json(text):
        return None
    between = " ?[=: ] ?" if loosely else "(?: ?[=:] ?| (?=[-+\N{MINUS SIGN}]))"
    characters = []
    for item in re.split(r"\s*[,;\n]\s*", " ".join(re.split(r"[^\S\n]+", text)).strip("[]\n ,;")):
        numbers = [read_modifier(word, "The party") for word in item.split()]
        named = re.fullmatch(rf"([^\W\d_][^=:]{{0,60}}?){between}([^ =:]+)", item)
        if numbers and None not in numbers:
            characters += [Character("", number) for number in numbers]
        elif named and not re.search(r" [+-]?\d+ ", item) and (flat := read_modifier(named[2], named[1])) is not None:
            characters.append(Character(tidy(named[1]), flat))
        else:
            return None
        if len(characters) > MOST_CHARACTERS:
            raise LimitError(f"The party is past the limit of {MOST_CHARACTERS} characters. Leave some out.")
    return characters
