"""The keys that narrow how an obstacle or a way may be tried: `least_rank`, `discovery`, `hidden` and `weakness`."""

from __future__ import annotations

from collections.abc import Iterable

from markov_skill.errors import suggest
from markov_skill.language.consequence_records import written_dc
from markov_skill.language.shapes import Entry, entries_of
from markov_skill.rules import System
from markov_skill.rules.obstacle import Obstacle, Secret
from markov_skill.rules.party import RANKS
from markov_skill.rules.text import name_key

SECRETS = ("hidden", "weakness")
KEYS = ("least_rank", "discovery", *SECRETS)
MOST_WEAKNESS = 100


def written_parts(system: System) -> list[Entry]:
    """Each way as it is written, and each obstacle that has none."""
    return [part for entry in getattr(system, "entries", ()) for part in entry.get("way", [entry])]


def check_keys(entry: Entry) -> None:
    """Refuses those that would do nothing as they stand."""
    skills = [name_key(skill) for skill in entry["skills"]]
    for key in ("least_rank", *SECRETS):
        for typed in entry.get(key, ()):
            if name_key(typed) not in skills:
                advice = suggest(name_key(typed), skills)
                raise entry.place.at(key).error(f"{typed[:60]!r} is not among its skills. {advice} Or add it there.")
    for typed, amount in entry.get("weakness", {}).items():
        if not 1 <= amount <= MOST_WEAKNESS:
            raise entry.place.at("weakness", typed).error(
                f"A weakness says how much lower the DC is, from 1 to {MOST_WEAKNESS}. Write as in {typed[:60]} = 2."
            )
    secrets = [key for key in SECRETS if entry.get(key)]
    if secrets and not entry.get("discovery"):
        raise entry.place.at(secrets[0]).error(
            "Nobody can learn of this. Add a line such as discovery = { perception = 18 }."
        )
    if "discovery" in entry and not secrets:
        raise entry.place.at("discovery").error(
            'There is nothing to discover. Add hidden = ["crafting"] or weakness = { performance = 2 }.'
        )
    if secrets and (entry.get("group") or entry.get("each")):
        raise entry.place.at("discovery").error(
            "An obstacle at which everyone must roll has no discovery. Remove it, or take out group or each."
        )


def with_approaches(system: System, part: Obstacle, entry: Entry) -> Obstacle:
    """The hidden skills are learned from the lowest DC up, and the weakness last."""
    hidden = sorted(_among(part, entry.get("hidden", ())), key=part.dcs.__getitem__)
    secrets = [Secret((skill,)) for skill in hidden]
    weakness = {name_key(skill): amount for skill, amount in entry.get("weakness", {}).items()}
    for amount in sorted(set(weakness.values()), reverse=True):
        if skills := _among(part, (skill for skill in weakness if weakness[skill] == amount)):
            secrets.append(Secret(tuple(skills), amount))
    return part._replace(
        least_ranks={name_key(skill): rank for skill, rank in entry.get("least_rank", {}).items()},
        discovery={name_key(skill): written_dc(system, dc) for skill, dc in entry.get("discovery", {}).items()},
        secrets=tuple(secrets),
    )


def _among(part: Obstacle, skills: Iterable[str]) -> list[str]:
    return [skill for skill in dict.fromkeys(map(name_key, skills)) if skill in part.dcs]


def check_game_discovers(system: System, documents: Iterable[Entry]) -> None:
    if any("discovers" in action for action in entries_of(documents, "action")):
        return
    for part in written_parts(system):
        advice = 'Build on "pf2e-influence", or add an [[action]] with discovers = 1.'
        part.refuse(["discovery"], f"This game has no action that discovers. {advice}")


def check_ranks_are_known(system: System, entry: Entry) -> None:
    """A party of plain numbers has every rank. One with skills must say, or nobody could roll."""
    party = system.listed_party
    has_ranks = any(rank in character.lists for character in party for rank in RANKS)
    if entry.get("least_rank") and not has_ranks and any(character.skills for character in party):
        raise entry.place.at("least_rank").error(
            "The party does not say who is trained in what. Give it a column named trained, with each one's skills, "
            "and likewise expert, master and legendary."
        )
