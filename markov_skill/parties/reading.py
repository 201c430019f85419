"""A party from whatever a user has: typed numbers, files, a folder of them, dicts or a data frame."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from markov_skill.errors import InputError, LimitError
from markov_skill.parties.objects import Frame, characters_in_frame, characters_in_mapping
from markov_skill.parties.records import ACCEPTED, amended
from markov_skill.parties.typed import Amendment, is_json, typed_amendment, typed_characters
from markov_skill.rules.party import MOST_CHARACTERS, Character, Party
from markov_skill.rules.text import name_key

PartySource: TypeAlias = "str | int | os.PathLike[str] | Character | Mapping[str, Any] | Frame | Iterable[PartySource]"

SUFFIXES = (".csv", ".tsv", ".xlsx", ".dnd4e", ".json", ".pdf", ".md", ".markdown")


def read_party(source: PartySource) -> Party:
    """From typed modifiers, a file, a folder, a dict, a data frame, or several of those in the order in which they act.

    >>> [(character.name, character.modifier()) for character in read_party(["9, -1", "Cleric=+7"])]
    [('Character 1', 9), ('Character 2', -1), ('Cleric', 7)]
    >>> read_party([{"Ann": {"arcana": 9, "stealth": 2}}, "Ann: stealth=4"])[0].skills
    {'arcana': 9, 'stealth': 4}
    """
    return _assembled(_parts(source))


def party_from_text(*texts: str, present: Sequence[Character] = ()) -> Party:
    """From typed modifiers or from cells pasted out of a spreadsheet, with any amendments. It reads no path.

    Amendments alone are made to the party that is `present`.

    >>> party_from_text("Ann: nature=4", present=read_party("Ann=7"))[0].modifier("nature")
    4
    """
    parts = [part for text in texts for part in _pasted(text)]
    return _assembled(parts if any(isinstance(part, Character) for part in parts) else [*present, *parts])


def _pasted(text: str) -> Sequence[Character | Amendment]:
    from markov_skill.parties.formats import characters_in_text
    from markov_skill.storage import within_limit

    name = "The party"
    text = within_limit(name, text.encode(errors="replace")).decode().removeprefix("\ufeff")
    lines = [(line, typed_amendment(line)) for line in re.split(r"\r\n?|\n", text)]
    amendments = [amendment for _, amendment in lines if amendment]
    rest = "\n".join(line for line, amendment in lines if not amendment)
    return [*characters_in_text(name, rest), *amendments] if rest.strip() or not amendments else amendments


def is_typed(text: str) -> bool:
    """Whether `text` gives modifiers, an amendment or JSON, and so names no file."""
    return is_json(text) or typed_characters(text) is not None or typed_amendment(text) is not None


def _parts(source: PartySource) -> Sequence[Character | Amendment]:
    if isinstance(source, Character):
        return [source]
    if isinstance(source, os.PathLike):
        return _from_path(os.fspath(source))
    if isinstance(source, Frame):
        return characters_in_frame(source)
    if isinstance(source, Mapping):
        return characters_in_mapping(source)
    if isinstance(source, Iterable) and not isinstance(source, str | bytes):
        return [part for item in source for part in _parts(item)]
    text = str(source).strip()
    if (typed := typed_characters(text) if text else []) is not None:
        return typed
    if amendment := typed_amendment(text):
        return [amendment]
    if is_json(text) and not os.path.exists(text):
        return _pasted(text)
    is_like_a_path = re.search(r"[/\\]|\.[^\W\d]\w*$", text)
    if isinstance(source, str) and (is_like_a_path or os.path.exists(os.path.expanduser(text))):
        return _from_path(text)
    raise InputError(f"The party {text[:60]!r} is neither a file nor a list of whole numbers. {ACCEPTED}")


def _from_path(path: str) -> list[Character]:
    from markov_skill.parties.formats import characters_in
    from markov_skill.storage import read_bytes

    read = {file: characters_in(file, read_bytes(file), in_folder=file != path) for file in party_files(path)}
    # A player's PDF often lies beside a file that tells more about the same character.
    named = {character.name for file in read if not _is_pdf(file) for character in read[file]}
    characters = [each for file in read for each in read[file] if not (_is_pdf(file) and each.name in named)]
    if not characters:
        raise InputError(f"{path} holds no character. {ACCEPTED}")
    return characters


def _is_pdf(path: str) -> bool:
    return path.lower().endswith(".pdf")


def _is_a_book(path: str) -> bool:
    from markov_skill.storage import MOST_BYTES

    return _is_pdf(path) and os.path.isfile(path) and os.path.getsize(path) > MOST_BYTES


def party_files(path: str) -> list[str]:
    """The file itself, or a folder's party files by name, without those that editors leave beside them."""
    folder = os.path.expanduser(path)
    if not os.path.isdir(folder):
        return [path]
    try:
        names = sorted(os.listdir(folder), key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(9), name.lower()))
    except OSError as error:
        raise InputError(f"Cannot read the folder {path}: {error.strerror}. Name its files instead.") from None
    names = [name for name in names if name.lower().endswith(SUFFIXES) and not name.startswith((".", "~$"))]
    names = [name for name in names if not _is_a_book(os.path.join(folder, name))]
    if not names:
        raise InputError(f"The folder {path} holds no party file. {ACCEPTED}")
    if len(names) > MOST_CHARACTERS:
        raise LimitError(f"The folder {path} is past the limit of {MOST_CHARACTERS} party files. Leave some out.")
    return [os.path.join(folder, name) for name in names]


def _assembled(parts: Sequence[Character | Amendment]) -> Party:
    if parts and isinstance(parts[0], Amendment) and all(isinstance(part, Amendment) for part in parts):
        raise InputError(f"There is no party in which to amend {parts[0].name[:60]}. Give the party first.")
    party = list(_named([part for part in parts if isinstance(part, Character)]))
    names = [name_key(character.name) for character in party]
    for part in parts:
        if isinstance(part, Amendment):
            if name_key(part.name) not in names:
                way_out = f"Choose from: {', '.join(character.name for character in party)}."
                raise InputError(f"The party has no character named {part.name[:60]!r} to amend. {way_out}")
            place = names.index(name_key(part.name))
            party[place] = amended(party[place], part.cells)
    return Party(party)


def _named(characters: list[Character]) -> Party:
    """Numbers those who have no name. One name twice is most often one file read twice."""
    party = Party(
        character if character.name else replace(character, name=f"Character {place}")
        for place, character in enumerate(characters, 1)
    )
    names = [character.name.casefold() for character in party]
    for character in party:
        if names.count(character.name.casefold()) > 1:
            raise InputError(f"The party has two characters named {character.name!r}. Rename one or leave one out.")
    return party
