"""What the form does to the file. Each change is a JSON object with one of the keys that `_apply` matches.

A change names its target and its result, so that it does no harm when it arrives twice.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from markov_skill import language
from markov_skill.errors import InputError, MarkovSkillError
from markov_skill.output.document import listing
from markov_skill.parties.reading import party_from_text
from markov_skill.rules.text import name_key, words
from markov_skill.web import scene_edits
from markov_skill.web.draft import Draft, keys_of, listed, loaded, settings_in
from markov_skill.web.loose_ends import remove_key
from markov_skill.web.merging import built_on
from markov_skill.web.party_edits import join_files, join_typed, own_party
from markov_skill.web.party_grid import as_value, typed_sheet
from markov_skill.web.real_dcs import write_dc, write_dials
from markov_skill.web.request import Request, cause_of
from markov_skill.web.starters import file_for


@dataclass
class EditReport:
    """What there is to say beside the changed file."""

    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    aside: str = ""
    """The house rules that did not fit, with their settings, as a part of a file. They may fit her next game."""
    carried: str = ""
    """Tells of the party that came along to a new scene."""


def edit(request: Request) -> dict[str, object]:
    """The `file`, or a new one for the `challenge`, after the `changes`.

    A change that is `optional` holds its own name there. If it does not fit, it is set aside with one of the `notes`.
    """
    draft, report = Draft(request.file or file_for(request.text("challenge", "classic"))), EditReport()
    for change in request.objects("changes"):
        try:
            draft = _apply(draft, change, report)
        except MarkovSkillError as error:
            if not change.get("optional"):
                raise
            report.notes.append(f"Set aside: {change['optional']}. {cause_of(error)}")
    keys_of(draft.text)
    return {"file": draft.text, **vars(report)}


def _apply(draft: Draft, change: Mapping[str, Any], report: EditReport) -> Draft:
    match change:
        case {"put": [_, *_] as path, "value": None}:
            remove_key(draft, path)
        case {"put": [_, *_] as path, "value": value}:
            draft.put(path, value)
        case {"dc": [_, *_] as path, "value": value}:
            write_dc(draft, path, value)
        case {"add": [_, *_] as path, "value": dict(entry)}:
            write_dials(draft)
            scene_edits.add(draft, path, entry, change["to"] if isinstance(change.get("to"), int) else None)
        case {"remove": [_, *_] as path, "name": name, "from": int(seen)}:
            write_dials(draft)
            if (place := scene_edits.place_of(draft, path, name, seen)) is not None:
                report.notes += scene_edits.remove(draft, path, place)
        case {"move": [_, *_] as path, "name": name, "from": int(seen), "to": int(to)}:
            write_dials(draft)
            if (place := scene_edits.place_of(draft, path, name, seen)) is not None:
                scene_edits.move(draft, path, place, to)
        case {"rename": [_, *_, int()] as path, "value": str(name)}:
            scene_edits.rename(draft, path, name)
        case {"set": str(name), "value": value}:
            if change.get("optional"):
                loaded(draft.keys, without=["set"]).parameter(name)
            draft.set(name, value)
        case {"adopt": dict(settings)}:
            for name, value in settings.items():
                draft.set(name, value)
            write_dials(draft)
        case {"rule": str(name), "on": True}:
            _add_rule(draft, name)
        case {"rule": str(name), "on": False}:
            _remove_rule(draft, name)
        case {"party": None}:
            draft.set_party(None)
        case {"party": str(text)}:
            draft.set_party(as_value(party_from_text(text)))
        case {"grid": [*rows]} if all(isinstance(row, list) for row in rows):
            draft.set_party(typed_sheet(rows))
        case {"called": str(old), "value": str(new)}:
            scene_edits.follow_name(draft, "who", old, new)
        case {"typed": str(text)}:
            report.notes += join_typed(draft, text)
        case {"join": [*files]}:
            notes, refusals = join_files(draft, files)
            report.notes += notes
            report.refusals += refusals
        case {"include": str(addition)}:
            if isinstance(name := change.get("named"), str):  # the file that `with` may have named
                _remove_rule(draft, name)
            return Draft(built_on(draft.text, addition))
        case {"base": str(base)}:
            return Draft(built_on(base, draft.text))
        case {"carry": str(source), "aside": str(aside)}:
            _carry(draft, source, aside, report, with_party=change.get("with_party") is not False)
        case _:
            raise InputError("That is no change that the form can make.")
    return draft


def _add_rule(draft: Draft, name: str) -> None:
    """Refuses a rule that has no place in the game. A file that has a mistake already takes any shipped rule."""
    language.house_rule(name, paths=False)
    keys, works = draft.keys, False
    if language.as_name(name) in _rules_in(keys):
        return
    rules = [*listed(keys.get("with")), name]
    with suppress(MarkovSkillError):
        works = bool(loaded(keys).checked())
    if works:
        loaded(keys | {"with": rules}).checked().variables()
    draft.put(["with"], rules)


def _rules_in(keys: Mapping[str, Any]) -> list[str]:
    return [language.as_name(str(rule)) for rule in listed(keys.get("with"))]


def _parameters_of(rule: str) -> list[str]:
    return list(language.house_rule(rule).parameters()) if rule in language.shipped().rules else []


def _remove_rule(draft: Draft, name: str) -> None:
    """Its settings go with it."""
    others = [rule for rule in listed(draft.keys.get("with")) if language.as_name(str(rule)) != language.as_name(name)]
    draft.put(["with"], others or None)
    for parameter in _parameters_of(language.as_name(name)):
        draft.set(parameter, None)


def _carry(draft: Draft, source: str, aside: str, report: EditReport, with_party: bool) -> None:
    """Brings along from another file her party, her kind of play, and those of her house rules that fit."""
    keys: dict[str, Any] = {}
    with suppress(MarkovSkillError):  # that file stays as it is, and she can go back to it
        keys = keys_of(source)
        if with_party and (party := own_party(keys)):
            draft.set_party(as_value(party))
            report.carried = f"Your party came along: {listing([character.name for character in party])}."
    if "play" in keys:
        draft.put(["play"], keys["play"])
    earlier = keys_of(aside)
    settings = {name_key(name): value for each in (earlier, keys) for name, value in settings_in(each).items()}
    unfit: list[str] = []
    their_settings: dict[str, object] = {}
    for name in dict.fromkeys([*_rules_in(keys), *_rules_in(earlier)]):
        own = {each: settings[each] for each in _parameters_of(name) if each in settings}
        try:
            _add_rule(draft, name)
        except MarkovSkillError as error:
            unfit.append(name)
            their_settings |= own
            if name in _rules_in(keys):
                report.notes.append(f"Set aside, for a game that it fits: {words(name_key(name))}. {cause_of(error)}")
            continue
        for setting, value in own.items():
            draft.set(setting, value)
        if name not in _rules_in(keys):
            report.notes.append(f"Back in use: {words(name_key(name))}.")
    report.aside = tomlkit.dumps({"with": unfit, "set": their_settings}) if unfit else ""
