"""What the page sends with a question. Nothing in it is ever taken for a path."""

from __future__ import annotations

import base64
import binascii
import json
from contextlib import suppress
from dataclasses import replace
from inspect import Parameter
from typing import Any

from markov_skill import language
from markov_skill.errors import InputError, MarkovSkillError, suggest
from markov_skill.language.library import EARLIER
from markov_skill.limits import Effort
from markov_skill.output.answer import Answer
from markov_skill.questions.asking.question import Question
from markov_skill.questions.asking.subject import Given, Subject
from markov_skill.registry import QUESTIONS
from markov_skill.rules import Party
from markov_skill.storage import within_limit
from markov_skill.web import FILE_NAME


class Request:
    def __init__(self, body: bytes, effort: Effort) -> None:
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise InputError("A question is a JSON object.")
        self._fields: dict[str, Any] = fields
        self.effort = effort
        self._subject: Subject | None = None

    def value(self, name: str) -> object:
        return self._fields.get(name)

    def text(self, name: str, otherwise: str = "") -> str:
        if not isinstance(value := self._fields.get(name, ""), str):
            raise InputError(f"A question's {name} must be text.")
        return value if value.strip() else otherwise

    def texts(self, name: str) -> list[str]:
        values = self._fields.get(name, [])
        if not (isinstance(values, list) and all(isinstance(value, str) for value in values)):
            raise InputError(f"A question's {name} must be a list of texts.")
        return values

    def named_texts(self, name: str) -> dict[str, str]:
        values = self._fields.get(name, {})
        if not (isinstance(values, dict) and all(isinstance(value, str) for value in values.values())):
            raise InputError(f"A question's {name} must give a text for each name.")
        return values

    def objects(self, name: str) -> list[dict[str, Any]]:
        values = self._fields.get(name, [])
        if not (isinstance(values, list) and all(isinstance(value, dict) for value in values)):
            raise InputError(f"A question's {name} must be a list of objects.")
        return values

    @property
    def file(self) -> str:
        """The page's challenge file, or nothing if a shipped `challenge` is named instead."""
        file = self.text("file")
        within_limit(FILE_NAME, file.encode(errors="replace"))
        return file.removeprefix("\ufeff")

    @property
    def source(self) -> language.Source:
        if not self.file:
            return self.text("challenge", "classic")
        is_earlier = self.text("began_in") == "0.2.0"
        return language.Text(_under_earlier_rules(self.file) if is_earlier else self.file, FILE_NAME)

    def given(self) -> Given:
        party = (self.text("party"),) if self.text("party") else ()
        settings, play = self.named_texts("settings"), self.text("play") or None
        return Given(party, settings, play, tuple(self.texts("rules")), self.effort, paths=False)

    def subject(self) -> Subject:
        if self._subject is None:
            self._subject = self.given().subject(self.source)
        return self._subject

    def ask(self, name: str, format: str = "page", **options: str) -> Answer:
        """A registered question's answer, with these options in place of the request's."""
        if name not in QUESTIONS:
            raise InputError(f"There is no question {name[:40]!r}. {suggest(name, QUESTIONS)}")
        question = QUESTIONS[name].question()
        return question.ask(self.given(), self._options(question) | options, format)

    def _options(self, question: Question) -> dict[str, object]:
        """Those of the question's options that are filled in. The challenge stands in for a file."""
        options: dict[str, object] = {"challenge": self.source}
        for name, option in question.options.items():
            value: object
            if option.kind == "argument" and option.completes in ("challenge", "file"):
                value = self.source
            elif option.kind == "flag":
                value = self._fields.get(name) is True
            else:
                value = self.texts(name) if option.kind in ("texts", "arguments") else self.text(name)
            if value:
                options[name] = value
            elif question.default(name) is Parameter.empty:
                raise InputError(f"This question needs its {name}. {option.help}")
        return options


def _under_earlier_rules(file: str) -> str:
    """A game in play goes on under the rules of the release that it began in."""
    from markov_skill.web.draft import Draft

    draft = Draft(file)
    if earlier := EARLIER.get(language.as_name(str(draft.at(["extends"])))):
        draft.put(["extends"], earlier)
        if isinstance(party := draft.at(["party"]), str | list):
            draft.put(["party"], list(map(_as_read_then, party)) if isinstance(party, list) else _as_read_then(party))
    return draft.text


def _as_read_then(party: object) -> object:
    """A tool's export, pasted into the file, gave nobody a hero point."""
    from markov_skill.parties.reading import party_from_text
    from markov_skill.web.party_grid import as_value

    if not (isinstance(party, str) and party.lstrip().startswith("{")):
        return party
    return as_value(Party([replace(each, counts={**each.counts, "hero_points": 0}) for each in party_from_text(party)]))


def upload(file: object) -> tuple[str, bytes]:
    """The name and the content of a file from the user's disk."""
    match file:
        case {"name": str(name), "content": str(content)}:
            with suppress(binascii.Error):
                return name, within_limit(name, base64.b64decode(content.encode(errors="replace")))
    raise InputError("A file is sent as its name, and its content in base 64.")


def cause_of(error: MarkovSkillError) -> str:
    """The message as a sentence, without its line: the page points to its own file's, and shows no other file."""
    cause = error.cause if isinstance(error, language.Located) else str(error)
    return "T" + cause[1:] if cause.startswith("this ") else cause
