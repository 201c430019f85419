"""Tells the formats that hold a party apart, by their content."""

import json
import re
from collections.abc import Callable
from typing import Any

from markov_skill.errors import InputError, MarkovSkillError
from markov_skill.parties import beyond, builder, delimited, foundry, markdown, pathbuilder, pdf, workbook
from markov_skill.parties.export import COPY_TOTALS, ExportedCharacter
from markov_skill.parties.headings import is_numeric
from markov_skill.parties.records import ACCEPTED, Record, characters_of
from markov_skill.parties.typed import is_json, typed_characters
from markov_skill.rules.party import Character
from markov_skill.storage import decode

CHARACTER_KEYS = {"name", "build", "character", "characters", "creature", "data", "skills", "system"}
"""JSON with none of these is about something else, and may stand in a party's folder."""


def characters_in(name: str, data: bytes, in_folder: bool = False) -> list[Character]:
    """`name` is for messages. Notes that were merely found `in_folder` count only if they are plainly about a party."""
    if data.startswith(b"PK\x03\x04"):
        return workbook.read(name, data)
    if data.startswith(b"%PDF"):
        return [character for record in pdf.read(name, data, in_folder) for character in characters_of(name, [record])]
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old Office file or a workbook with a password. Save it as xlsx or CSV.")
    return characters_in_text(name, decode(name, data), in_folder)


def characters_in_text(name: str, text: str, in_folder: bool = False) -> list[Character]:
    if "\0" in text:
        raise InputError(f"{name} holds NUL bytes, so it is damaged or is not text. {ACCEPTED}")
    suffix = name.lower().rpartition(".")[2]
    if suffix in ("md", "markdown") and in_folder and not markdown.is_about_a_party(name, text):
        return []
    if suffix not in ("dnd4e", "xml", "json") and not is_json(text) and markdown.has_table(text):
        return markdown.read(name, text)
    if (typed := typed_characters(text, loosely=True)) is not None:
        return [] if in_folder and suffix == "json" else typed
    if suffix in ("md", "markdown"):
        raise InputError(f"{name} holds no Markdown table. Add one, with a row such as | Name | Arcana | Stealth |.")
    if text.lstrip().startswith("<") or suffix in ("dnd4e", "xml"):
        return characters_of(name, [builder.read(name, text.lstrip())])
    if is_json(text) or suffix == "json":
        unfenced = text.strip().removeprefix("```json").strip("`")
        return [
            character for record in _exported(name, unfenced, in_folder) for character in characters_of(name, [record])
        ]
    if "\n" not in text.strip() and any(map(is_numeric, items := re.split(r"[,;\s]+", text.strip()))):
        odd = next((item for item in items if not re.fullmatch(r"[-+]?\d*", item) or item in ("-", "+")), text)
        raise InputError(f"{name} has {odd[:40]!r} where a modifier should be. Give whole numbers such as 9, 9, 7, -1.")
    return delimited.read(name, text)


def _exported(name: str, text: str, in_folder: bool) -> list[Record]:
    """From one character's JSON, or a list of them."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged JSON: {error}. Export the character again.") from None
    records = []
    for document in content if isinstance(content, list) else [content]:
        if in_folder and not (isinstance(document, dict) and document.keys() & CHARACTER_KEYS):
            continue
        tool, read = _reader(name, document if isinstance(document, dict) else {})
        try:
            records.append(read(document).record())
        except MarkovSkillError as error:
            raise type(error)(f"{name}: {error}") from None
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:  # JSON of another shape
            cause = f"it lacks {error}" if isinstance(error, KeyError) else "a value is not of the usual kind"
            raise InputError(
                f"{name} looks like an export of {tool}, but {cause}. Export it again. Or: {COPY_TOTALS}"
            ) from None
    return records


def _reader(name: str, document: dict[str, Any]) -> tuple[str, Callable[[Any], ExportedCharacter]]:
    """The tool that wrote a document, and what reads it."""
    inner = document.get("system") or document.get("data") or document.get("character") or document
    keys = set(inner) if isinstance(inner, dict) else set()
    if "build" in document or keys >= {"proficiencies", "abilities", "ancestry"}:
        return "Pathbuilder 2e", pathbuilder.read
    if keys >= {"stats", "classes"}:
        return "D&D Beyond", beyond.read
    if "items" in document and inner is not document:
        if foundry.is_dnd5e(document):
            return "Foundry dnd5e", foundry.read
        raise InputError(
            f"{name} is a Foundry VTT actor, but only characters of its dnd5e system can be read. {COPY_TOTALS}"
        )
    if "attribs" in keys:
        raise InputError(f"{name} is a Roll20 export, which cannot be read. {COPY_TOTALS}")
    raise InputError(
        f"{name} is JSON, but no character from Pathbuilder 2e, Foundry dnd5e or D&D Beyond. {COPY_TOTALS}"
    )
