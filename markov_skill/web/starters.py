"""The files that a new scene begins with."""

import json
from functools import cache
from typing import Any

from markov_skill import language
from markov_skill.language.library import STARTERS
from markov_skill.questions.catalogue import catalogue
from markov_skill.rules import Party
from markov_skill.web.draft import keys_of
from markov_skill.web.party_grid import party_in
from markov_skill.web.request import Request


def starters(request: Request) -> dict[str, object]:
    """All that ships: games, house rules and starters."""
    return {**catalogue().to_dict(), "starters": _shipped()}


@cache
def _shipped() -> list[dict[str, Any]]:
    """Each one's `file`, with its `title`, the `game` that it builds on, and what its first line says it is `for`."""
    starters = []
    for path in sorted(STARTERS.glob("*.toml"), key=lambda path: path.stem):
        text = path.read_text(encoding="utf-8")
        keys, purpose = keys_of(text), text.partition("\n")[0].lstrip("# ").partition(". ")[0].rstrip(".")
        starters.append(
            {"name": path.stem, "file": text, "title": keys["title"], "game": keys["extends"], "for": purpose}
        )
    return starters


def file_for(game: str) -> str:
    """A shipped challenge as it stands, or if it has a starter, that."""
    for starter in _shipped():
        if starter["name"] == language.as_name(game):
            return str(starter["file"])
    system = language.load(game, paths=False).system
    title = json.dumps(system.title or system.name, ensure_ascii=False)
    return f'format = 1\ntitle = {title}\nextends = "{system.name}"\n'


def is_sample(party: Party | None) -> bool:
    """Whether the party came with the game or with a starter, and so gives way to the user's own."""
    return party is None or party in _sample_parties()


@cache
def _sample_parties() -> list[Party | None]:
    return [party_in(keys_of(starter["file"])) for starter in _shipped()]
