"""From a name, a path or a text to a challenge: following `extends` and `with`, and reading the party."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from markov_skill.errors import InputError, LimitError, suggest
from markov_skill.language.basic import BASES
from markov_skill.language.classes import document_of, rule_class, system_class, yielded
from markov_skill.language.consequence_keys import FILE_KEYS
from markov_skill.language.declarations import names_in, skills_of
from markov_skill.language.format import FILE
from markov_skill.language.library import EARLIER, LIBRARY, Source, as_name, shipped
from markov_skill.language.outcomes import AIM
from markov_skill.language.shapes import MISPLACED, Entry
from markov_skill.language.source import Place, Text, placed
from markov_skill.language.without import without
from markov_skill.rules import Character, HouseRule, Party, Setup
from markov_skill.rules.party import ABILITIES, read_modifier
from markov_skill.rules.text import name_key
from markov_skill.storage import read_text
from markov_skill.systems import SYSTEMS, system_named

MOST_FILES = 20
ONLY_IN_CHALLENGES = (
    "play",
    "party",
    "party_level",
    "character",
    "dials",
    "reading",
    "lacks",
    "obstacle",
    "outcome",
    "for_obstacles",
    "party_growth",
    *FILE_KEYS,
)


class FoundFile(NamedTuple):
    """A file, and the reader for the names in it."""

    document: Entry
    paths: tuple[Path, ...]
    reader: Reader


class Reader(NamedTuple):
    """Names are looked up from `folder`. Without `paths`, nothing is opened but what ships."""

    paths: bool = True
    folder: Path = Path()
    chain: tuple[str, ...] = ()
    """The files that led here."""

    def challenge(self, source: Source) -> Setup:
        if isinstance(source, str) and (name := as_name(source)) in SYSTEMS:
            return Setup(system_named(name))
        if isinstance(source, str) and as_name(source) in BASES and self.chain:
            return Setup(BASES[as_name(source)])
        document, paths, reader = self.find(source, "challenges")
        if "extends" not in document:
            for table in ("set", "parameters", "counters", "values"):
                if "extends" in document.get(table, ()):
                    raise document.place.at(table, "extends").error(f"'extends' cannot stand here. {MISPLACED}")
            raise document.place.error(
                'This file names no challenge. Add a line such as extends = "classic" below format, '
                "or add it to a challenge as a house rule."
            )
        base = placed(document.place.at("extends"), reader.challenge)(document["extends"])
        base = _without_parts(base, document)
        party, party_paths = reader.party_in(document)
        system = system_class(base.system, document.place.text, (*paths, *party_paths), party)
        play = document.get("play", base.usual_play)
        return reader.adjusted(replace(base, system=system, usual_play=play), document)

    def house_rule(self, source: Source) -> type[HouseRule]:
        return self._house_rule(self.find(source, "rules"))

    def stack(self, setup: Setup, source: Source | type[HouseRule]) -> Setup:
        if isinstance(source, type):
            return _with_rule(setup, source)
        found = self.find(source, "rules")
        setup = replace(setup, system=yielded(setup.system, names_in(found.document)))
        setup = _without_parts(setup, found.document)
        return found.reader.adjusted(_with_rule(setup, self._house_rule(found)), found.document)

    def _house_rule(self, found: FoundFile) -> type[HouseRule]:
        cause = "A house rule has no {key}: that makes this file a challenge. Remove it, or solve the file itself."
        found.document.refuse(["extends", *ONLY_IN_CHALLENGES], cause)
        return rule_class(found.document.place.text, found.paths)

    def adjusted(self, setup: Setup, entry: Entry) -> Setup:
        """With the house rules, the settings and the actions' skills of a file or a claim."""
        for position, rule in enumerate(entry.get("with", ())):
            setup = placed(entry.place.at("with", position), partial(self.stack, setup))(rule)
        setup = _with_file_settings(setup, entry.get("set", {}), entry.place.at("set"))
        skills = [skills_of(action) for action in entry.get("action", ()) if action.get("roll", True)]
        if skills and all(skills) and "skills" not in setup.settings and not setup.system.has_obstacles:
            setup = setup.with_settings({"skills": [skill for listed in skills for skill in listed]})
            setup = replace(setup, implied=setup.implied | {"skills"})
        return setup

    def find(self, source: Source, kind: str) -> FoundFile:
        if isinstance(source, Text):
            text = source._replace(content=source.content.removeprefix("\ufeff"))
            return FoundFile(document_of(text), (), self._replace(chain=(*self.chain, text.name)))
        names = shipped()
        by_folder = names._asdict() | {"earlier": tuple(EARLIER.values()), "bases": ("pf2e",) if self.chain else ()}
        for folder in (kind, "claims", "earlier", "bases") if kind == "challenges" else (kind,):
            if isinstance(source, str) and (name := as_name(source)) in by_folder[folder]:
                if name in SYSTEMS:
                    raise InputError(f"{name} makes no claims. Give a challenge file, or: {', '.join(names.claims)}.")
                content = (LIBRARY / folder / f"{name}.toml").read_text(encoding="utf-8")
                return FoundFile(document_of(Text(content, f"{name}.toml", True)), (), Reader(False, chain=(name,)))
        path = self._path(str(source))
        if path is None or not os.path.exists(path):
            raise self._missing(str(source), kind)
        real = os.path.realpath(path)
        if real in self.chain:
            cycle = " > ".join(Path(link).name for link in (*self.chain[self.chain.index(real) :], real))
            raise InputError(f"These files lead back to themselves: {cycle}. Let one of them name something else.")
        if len(self.chain) >= MOST_FILES:
            raise LimitError(f"This is past the limit of {MOST_FILES} files that build on one another. Merge some.")
        document = document_of(Text(read_text(path), str(path)))
        return FoundFile(document, (path,), Reader(True, path.parent, (*self.chain, real)))

    def _path(self, name: str) -> Path | None:
        return self.folder / os.path.expanduser(name) if self.paths and name.strip() else None

    def _missing(self, name: str, kind: str) -> InputError:
        names, noun = shipped(), "house rule" if kind == "rules" else "challenge"
        if kind == "challenges" and as_name(name) in names.rules:
            return InputError(f"{name} is a house rule. Choose a challenge, such as classic, and add the rule to that.")
        if kind == "challenges" and (base := as_name(name)) in BASES:
            return InputError(f'{base} has no ending of its own. Build on it in a file, with extends = "{base}".')
        known = [*getattr(names, kind), *(BASES if kind == "challenges" and self.chain else ())]
        if (path := self._path(name)) is None:
            return InputError(f"No {noun} {name[:80]!r} ships, and files cannot be named here. {suggest(name, known)}")
        if path.suffix or len(Path(name).parts) > 1:
            return InputError(f"There is no file {str(path)[:200]!r}. Check its name and its folder.")
        if os.path.exists(f"{path}.toml"):
            return InputError(f"There is no {noun} {name!r}. Did you mean '{name}.toml'?")
        return InputError(f"There is no {noun} {name[:80]!r}. {suggest(name, known)}")

    def party_in(self, document: Entry) -> tuple[Party | None, list[Path]]:
        if "character" in document:
            document.refuse(["party"], "The party is given twice. Keep either party or [[character]].")
            characters = [placed(entry.place, _character)(entry) for entry in document["character"]]
            return placed(document.place.at("character"), self.party)(characters)
        if "party" in document:
            return placed(document.place.at("party"), self.party)(document["party"])
        document.refuse(["party_level"], "party_level is the level of this file's party. Add party.")
        return None, []

    def party(self, given: Sequence[int | str | Character]) -> tuple[Party, list[Path]]:
        """The party, and the files that were read for it."""
        from markov_skill.parties.reading import is_typed, party_files, party_from_text, read_party

        sources: list[int | str | Character | Party] = []
        files: list[Path] = []
        for item in given:
            if not isinstance(item, str) or is_typed(item):
                sources.append(item)
            elif "\n" in item.strip():
                sources.append(party_from_text(item))
            elif path := self._path(item):
                sources.append(str(path))
                files += map(Path, party_files(str(path)))
            else:
                raise InputError("A party file cannot be named here. Give modifiers, or list each [[character]].")
        return read_party(sources), files


def _without_parts(setup: Setup, document: Entry) -> Setup:
    return without(setup, document["without"], document.place.at("without")) if "without" in document else setup


def _with_file_settings(setup: Setup, settings: Mapping[str, object], place: Place) -> Setup:
    """The setup with settings from a file. Each mistake is reported at its own line."""
    for name, value in settings.items():
        if name in FILE.keys and name not in setup.parameters():
            raise place.at(name).error(f"{name!r} is no parameter. {MISPLACED}")
        if name == AIM and name not in setup.parameters():
            raise place.at(name).error("aim names an outcome, and there are none. List each under [[outcome]].")
        setup = placed(place.at(name), setup.with_settings)({name: value})
    return setup


def _with_rule(setup: Setup, rule: type[HouseRule]) -> Setup:
    if rule in setup.rules:
        raise InputError(f"The house rule {rule.name} is there already. Give it once.")
    if shared := sorted(rule.parameters().keys() & setup.parameters().keys()):
        raise InputError(
            f"The house rule {rule.name} cannot apply: {setup.system.name} has a parameter {shared[0]} already. "
            "Set that instead, or rename the rule's."
        )
    return replace(setup, rules=(*setup.rules, rule))


def _character(entry: Entry) -> Character:
    from markov_skill.parties.objects import cells_in
    from markov_skill.parties.records import amended

    skills, abilities = ({name_key(k): v for k, v in entry.get(key, {}).items()} for key in ("skills", "abilities"))
    if not skills and "modifier" not in entry:
        raise InputError(f"{entry['name']} has nothing to roll with. Give him a modifier or skills.")
    if unknown := sorted(abilities.keys() - set(ABILITIES)):
        raise InputError(f"There is no ability {unknown[0]!r}. {suggest(unknown[0][:3], ABILITIES)}")
    for modifier in (entry.get("modifier", 0), *skills.values(), *abilities.values()):
        read_modifier(str(modifier), entry["name"])
    traits = frozenset(map(name_key, entry.get("traits", ())))
    character = Character(entry["name"], entry.get("modifier"), skills, abilities, traits)
    others = {key: entry[key] for key in entry if key not in ("name", "modifier", "skills", "abilities", "traits")}
    return amended(character, cells_in(others))
