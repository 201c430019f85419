"""The default parties of the scenarios: five characters at level 4, and the same five at level 9."""

from markov_skill.rules import Character, Party
from markov_skill.rules.party import ABILITIES

TRAITS = {"Cleric": frozenset({"sea_god"}), "Wizard": frozenset({"mage_hand", "make_whole"})}
NAMES = ("Fighter", "Rogue", "Cleric", "Wizard", "Ranger")


def _party(**columns: tuple[int, ...]) -> Party:
    return Party(
        Character(
            name,
            skills={skill: row[who] for skill, row in columns.items() if skill not in ABILITIES},
            abilities={ability: columns[ability][who] for ability in ABILITIES},
            traits=TRAITS.get(name, frozenset()),
        )
        for who, name in enumerate(NAMES)
    )


LEVEL_4 = _party(
    str=(4, 1, 2, -1, 2),
    con=(3, 1, 1, 1, 1),
    dex=(1, 4, 0, 2, 4),
    int=(0, 0, 1, 4, 0),
    wis=(2, 0, 4, 2, 3),
    cha=(-1, 3, 2, 0, 1),
    attack=(11, 11, 8, 4, 10),
    acrobatics=(3, 11, 1, 4, 11),
    arcana=(2, 2, 3, 11, 2),
    athletics=(11, 8, 3, 1, 9),
    bluff=(1, 10, 4, 2, 3),
    diplomacy=(1, 5, 9, 2, 8),
    dungeoneering=(4, 2, 6, 9, 5),
    endurance=(10, 3, 2, 3, 3),
    heal=(9, 2, 11, 4, 5),
    history=(2, 2, 3, 11, 2),
    insight=(4, 2, 11, 9, 5),
    intimidate=(6, 5, 4, 2, 3),
    nature=(4, 2, 6, 4, 10),
    perception=(4, 7, 6, 4, 12),
    religion=(2, 2, 8, 11, 2),
    stealth=(3, 11, 1, 4, 11),
    streetwise=(1, 10, 4, 2, 3),
    thievery=(3, 11, 1, 4, 6),
)

LEVEL_9 = _party(
    str=(5, 1, 2, -1, 2),
    con=(3, 1, 1, 1, 1),
    dex=(1, 5, 0, 2, 5),
    int=(0, 0, 1, 5, 0),
    wis=(2, 0, 5, 2, 3),
    cha=(-1, 3, 2, 0, 1),
    attack=(15, 15, 11, 6, 14),
    acrobatics=(5, 14, 3, 6, 14),
    arcana=(4, 4, 5, 14, 4),
    athletics=(14, 10, 5, 3, 11),
    bluff=(3, 12, 6, 4, 5),
    diplomacy=(3, 7, 11, 4, 10),
    dungeoneering=(6, 4, 9, 11, 7),
    endurance=(12, 5, 4, 5, 5),
    heal=(11, 4, 14, 6, 7),
    history=(4, 4, 5, 14, 4),
    insight=(6, 4, 14, 11, 7),
    intimidate=(8, 7, 6, 4, 5),
    nature=(6, 4, 9, 6, 12),
    perception=(6, 9, 9, 6, 14),
    religion=(4, 4, 10, 14, 4),
    stealth=(5, 14, 3, 6, 14),
    streetwise=(3, 12, 6, 4, 5),
    thievery=(5, 14, 3, 6, 9),
)
