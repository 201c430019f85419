"""Characters who come to the file's party, from files or as typed. One of a name that is there takes his place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PureWindowsPath
from typing import Any

from markov_skill.errors import MarkovSkillError
from markov_skill.output.document import listing
from markov_skill.parties.formats import characters_in, characters_in_text
from markov_skill.parties.reading import is_typed, read_party
from markov_skill.parties.typed import typed_amendment
from markov_skill.rules import Character, Party
from markov_skill.web.draft import Draft, listed, loaded
from markov_skill.web.party_grid import as_value, party_in
from markov_skill.web.request import cause_of, upload
from markov_skill.web.starters import is_sample


def files_named(keys: Mapping[str, Any]) -> list[str]:
    """The party's files, which the page cannot open and must be given."""
    texts = [item for item in listed(keys.get("party")) if isinstance(item, str) and item.strip()]
    return [text for text in texts if "\n" not in text.strip() and not is_typed(text)]


def own_party(keys: Mapping[str, Any]) -> Party | None:
    """None if the party is a sample, which gives way to hers."""
    party = party_in(keys)
    return None if is_sample(party) else party


def join_files(draft: Draft, files: Sequence[object]) -> tuple[list[str], list[str]]:
    """Gives what was done, and why any file was refused. The others join all the same."""
    read, refusals = [], []
    for file in files:
        name, content = upload(file)
        try:
            characters = characters_in(name, content)
            read_party(characters)
            read.append((name, characters))
        except MarkovSkillError as error:
            cause = cause_of(error)
            refusals.append(cause if name in cause else f"{name}: {cause}")
    if not read:
        return [], refusals
    if files_named(draft.keys):
        return _give_named_files(draft, read), refusals
    party = own_party(draft.keys) or ()
    joining = [character for _, characters in read for character in characters]
    draft.set_party(as_value(_joined(party, joining)))
    return _news(party, joining), refusals


def join_typed(draft: Draft, text: str) -> list[str]:
    """Lines such as `Wizard: nature=4` change a character. Bare modifiers are a whole party."""
    amendments = [line for line in text.splitlines() if typed_amendment(line)]
    rest = "\n".join(line for line in text.splitlines() if line not in amendments)
    joining = characters_in_text("The party", rest) if rest.strip() else []
    is_bare = bool(joining) and not any(character.name for character in joining)
    if is_bare or files_named(draft.keys):
        party: Sequence[Character] = ()
    elif len(joining) > 1:
        party = own_party(draft.keys) or ()
    else:
        party = party_in(draft.keys) or loaded(draft.keys).build().listed_party
    draft.set_party(as_value(read_party([*_joined(party, joining), *amendments])))
    return _news(party, joining)


def _joined(party: Sequence[Character], joining: Sequence[Character]) -> Party:
    by_name = {character.name.casefold(): character for character in party}
    for character in joining:
        numbered = (f"Character {number}" for number in count(len(by_name) + 1))
        name = character.name or next(name for name in numbered if name.casefold() not in by_name)
        by_name[name.casefold()] = replace(character, name=name)
    return Party(by_name.values())


def _news(party: Sequence[Character], joining: Sequence[Character]) -> list[str]:
    known = {character.name.casefold() for character in party}
    news: dict[str, list[str]] = {}
    for name in (character.name for character in joining if character.name):
        news.setdefault("Brought up to date" if name.casefold() in known else "Joined the party", []).append(name)
        known.add(name.casefold())
    return [f"{what}: {listing(names)}." for what, names in news.items()]


def _give_named_files(draft: Draft, read: Sequence[tuple[str, list[Character]]]) -> list[str]:
    """Each takes the place of the file of its name. Any other stands for the first that is left, or else joins."""
    given: dict[str, list[Character]] = {}
    missing = {PureWindowsPath(name).name.casefold(): name for name in files_named(draft.keys)}
    spare = [name for key, name in missing.items() if key not in (name.casefold() for name, _ in read)]
    for name, characters in read:
        place = missing.get(name.casefold()) or (spare[0] if spare else list(missing.values())[-1])
        given.setdefault(place, []).extend(characters)
    items: list[object] = []
    for item in listed(draft.keys["party"]):
        items += listed(as_value(_joined((), given[item]))) if item in list(given) else [item]
    draft.put(["party"], items)
    if left := files_named(draft.keys):
        return [f"The party still needs {listing(left)}."]
    if party := party_in(draft.keys):
        draft.put(["party"], as_value(party))
    return []
