"""An obstacle's card on the handout: for the game master, or for the players with no DC and no chance."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from markov_skill.diagnostics.obstacles import Approaches, ObstacleOdds, Prospect
from markov_skill.output.document import Cell, Document, Grid, Heading, Paragraph
from markov_skill.output.numbers import decimal, percent_in_full
from markov_skill.output.obstacles import ranked_skills_text, skills_text, ways_text
from markov_skill.rules import Party
from markov_skill.rules.consequence import ConsequenceTable, describe
from markov_skill.rules.obstacle import Obstacle
from markov_skill.rules.text import title_case

BOX = "\N{BALLOT BOX}"
MOST_BOXES = 30
DC_IN_NAME = re.compile(r"[ ,:]*\(?\bDCs? *[0-9][0-9/ ,-]*\)?", re.IGNORECASE)
OCCASIONS = {"on_miss": "On a miss", "on_pass": "On a pass", "on_clear": "Once cleared"}


class Boxes(NamedTuple):
    label: str
    number: int

    def __str__(self) -> str:
        return f"{self.label} {marks(self.number)}"


def marks(number: int) -> str:
    return " ".join([BOX] * number) if number <= MOST_BOXES else f"____ of {number}"


def without_dcs(name: str) -> str:
    return DC_IN_NAME.sub("", name).strip()


def consequence_lines(tables: dict[str, ConsequenceTable]) -> dict[str, str]:
    """By occasion, for those that have any."""
    return {key: describe(table, key) for key, table in tables.items() if table}


def tables_at(obstacle: Obstacle) -> dict[str, ConsequenceTable]:
    return {key: getattr(obstacle, key) for key in OCCASIONS}


def consequence_blocks(lines: dict[str, str]) -> Document:
    return [Paragraph(f"{OCCASIONS[key]}: {text}") for key, text in lines.items()]


def ways_of(at: Approaches) -> Sequence[Approaches]:
    return at.ways if at.obstacle.listed_ways else ()


def masters_card(number: int, at: Approaches, party: Party, odds: ObstacleOdds | None) -> Document:
    card: Document = [Heading(f"{number}. {at.name}"), *_read_aloud(at.obstacle)]
    ways, own = ways_of(at), consequence_lines(tables_at(at.obstacle))
    by_way = [consequence_lines(tables_at(way.obstacle)) for way in ways]
    # What the ways inherit is told once, below them, unless some way has its own.
    shared = {key: own[key] for key in own if key == "on_clear" or all(each.get(key) == own[key] for each in by_way)}
    if ways:
        card.append(Paragraph(f"Clear {ways_text(at.obstacle)}."))
        for way, lines in zip(ways, by_way, strict=True):
            card.append(Paragraph(f"{way.name} {marks(way.needs)} {ranked_skills_text(way.obstacle)}", "lead"))
            card += [*_read_aloud(way.obstacle), *_secrets(way.obstacle)]
            card += consequence_blocks({key: lines[key] for key in lines if key == "on_clear" or key not in shared})
        card.append(_chances_by_way(ways, party))
    else:
        card += [Paragraph(ranked_skills_text(at.obstacle), "lead"), *_secrets(at.obstacle)]
        card += [Paragraph(_progress(at)), _chances(at, party)]
    card += consequence_blocks(shared)
    if at.group and shared.keys() & {"on_miss", "on_pass"}:
        card.append(Paragraph(_in_a_group(at.obstacle), "note"))
    if odds:
        reached, lost = percent_in_full(odds.reached, 0), percent_in_full(odds.lost, 0)
        card.append(Paragraph(f"Reached {reached}, lost here {lost}, about {decimal(odds.checks, 1)} checks.", "note"))
    return card


def _in_a_group(obstacle: Obstacle) -> str:
    if any(row.hits_roller for row in (*obstacle.on_miss, *obstacle.on_pass)):
        return "Each one's own roll decides if he is hit. What befalls the whole party goes by the group's result."
    return "That goes by the group's result, not by each one's own roll."


def players_card(number: int, at: Approaches, party: Party) -> Document:
    card: Document = [Heading(f"{number}. {without_dcs(at.name)}")]
    if not ways_of(at):
        return [*card, Paragraph(_progress(at)), _modifiers_grid(at, party), *_how_to_discover(at.obstacle)]
    card.append(Paragraph(f"Clear {ways_text(at.obstacle)}."))
    for way in at.ways:
        card += [Paragraph(str(Boxes(without_dcs(way.name), way.needs)), "lead"), _modifiers_grid(way, party)]
        card += _how_to_discover(way.obstacle)
    return card


def _how_to_discover(part: Obstacle) -> Document:
    return [Paragraph(f"To discover: {', '.join(map(title_case, part.discovery))}.")] if part.discovery else []


def _read_aloud(obstacle: Obstacle) -> Document:
    return [Paragraph(part, "aloud") for part in re.split(r"\n\s*\n", obstacle.text.strip()) if part]


def _secrets(part: Obstacle) -> Document:
    if not part.discovery:
        return []
    learned = "; then ".join(secret.text for secret in part.secrets)
    return [Paragraph(f"To discover: {skills_text(part.discovery)}." + (f" They learn: {learned}." if learned else ""))]


def _progress(at: Approaches) -> str:
    if at.obstacle.is_for_each:
        return "Each must pass: " + ", ".join(str(Boxes(way.name, way.needs)) for way in at.ways)
    return str(Boxes("Group checks passed" if at.group else "Progress", at.needs))


def _roll_text(prospect: Prospect) -> str:
    return f"{title_case(prospect.skill)} {prospect.modifier:+d}"


def _chances(at: Approaches, party: Party) -> Grid:
    rows: list[list[Cell | str]] = []
    for character in party:
        if best := at.best_of(character.name):
            rows.append([character.name, _roll_text(best), Cell(str(best.dc)), Cell(percent_in_full(best.chance, 0))])
        else:
            rows.append([character.name, "none", Cell(""), Cell("")])
    return Grid(("who", "best skill", "DC", "chance"), rows)


def _chances_by_way(ways: Sequence[Approaches], party: Party) -> Grid:
    def best(way: Approaches, character: str) -> str:
        found = way.best_of(character)
        return f"{_roll_text(found)}, {percent_in_full(found.chance, 0)}" if found else "none"

    rows = [[character.name, *(best(way, character.name) for way in ways)] for character in party]
    return Grid(("who", *(way.name for way in ways)), rows)


def modifiers(at: Approaches, character: str) -> dict[str, int]:
    """In the skills that are no secret."""
    known = {skill for part in at.obstacle.parts for skill in part.knowing(0).dcs}
    return {each.skill: each.modifier for each in at.prospects if each.character == character and each.skill in known}


def _modifiers_grid(at: Approaches, party: Party) -> Grid:
    """Every skill in its listed order, since to name a character's best would hint at the DCs."""
    rows = []
    for character in party:
        skills = modifiers(at, character.name).items()
        rows.append([character.name, ", ".join(f"{title_case(skill)} {bonus:+d}" for skill, bonus in skills) or "none"])
    return Grid(("who", "skills"), rows)
