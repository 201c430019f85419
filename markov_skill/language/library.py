"""The challenges, house rules and claims that ship."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from markov_skill.errors import InputError, suggest
from markov_skill.language.source import Text
from markov_skill.rules.text import name_key
from markov_skill.systems import SYSTEMS

Source = str | Path | Text
"""A shipped name, the path of a file, or a file's text."""

LIBRARY = Path(__file__).parent.parent / "library"
STARTERS = LIBRARY / "starters"
EARLIER = {game: f"{game}-0.2" for game in ("5e", "pf2e-chase", "victory-points", "death-saves")}
"""The games whose turns have changed since 0.2.0, each with its name as it was then. A game in play is a file and a
list of moves, so one that was stored by 0.2.0 must extend the latter to be replayed."""
PLAIN_STARTER = """# Anything after a # is a comment: take the # away to switch a line on.
format = 1
title = "My challenge"
extends = "{name}"
# party = "party.csv"   # your own characters

# The game's parameters go here: markov-skill show {name} lists them.
[set]
# dc_shift = 1          # added to every DC
"""


class Shipped(NamedTuple):
    challenges: tuple[str, ...]
    rules: tuple[str, ...]
    claims: tuple[str, ...]


def shipped() -> Shipped:
    """The names of all that ships."""
    challenges, rules, claims = (
        tuple(sorted(path.stem for path in (LIBRARY / folder).glob("*.toml"))) for folder in Shipped._fields
    )
    return Shipped((*SYSTEMS, *challenges), rules, claims)


def starter(model: str | None = None) -> str:
    """A commented file to begin with, or the text of a shipped one."""
    folders = (*Shipped._fields, "examples")
    files = {path.stem: path for path in sorted(LIBRARY.glob("*/*.toml")) if path.parent.name in folders}
    if model is not None and as_name(model) not in files:
        advice = f'Build on it with extends = "{model}".' if model in SYSTEMS else suggest(model, files)
        raise InputError(f"No file {model[:60]!r} ships. {advice}")
    return (LIBRARY / "starter.toml" if model is None else files[as_name(model)]).read_text(encoding="utf-8")


def starter_for(game: str) -> str:
    """A file that builds on a shipped game: a scene to edit, where the game has obstacles. Or a starter by name."""
    name, challenges = as_name(game), shipped().challenges
    starters = {path.stem: path for path in sorted(STARTERS.glob("*.toml"))}
    if name in starters:
        return starters[name].read_text(encoding="utf-8")
    if name not in challenges:
        raise InputError(f"No game {game[:60]!r} ships. {suggest(name, dict.fromkeys([*challenges, *starters]))}")
    return starter() if name == "classic" else PLAIN_STARTER.format(name=name)


def as_name(typed: str) -> str:
    """A shipped name as it may be typed."""
    return name_key(typed, "-")
