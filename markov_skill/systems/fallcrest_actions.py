"""What the defenders of Fallcrest can do, and how hard it is after 0, 1 and 2 failures."""

from typing import NamedTuple


class Deed(NamedTuple):
    skills: tuple[str, ...]
    difficulties: tuple[str | None, ...]
    """None where it is not open."""
    per_failure: int = 0
    """Added to the DC."""


BLUFF, INSIGHT, RELIGION, STEALTH = "Bluff", "Insight", "Religion", "Stealth"
FIGHT, PARLEY, STRIKE = "Stand and Fight", "Parley", "Rescue and strike"
ARCANA, ATHLETICS, INTIMIDATE, THIEVERY = "Arcana", "Athletics", "Intimidate", "Thievery"
TRAPS, LOOKOUT, TEND, RESCUE, PASS = "Set traps", "Lookout", "Tend allies", "Rescue", "Pass"

EASY, MODERATE, HARD = "easy", "moderate", "hard"
RESCUE_SKILLS = ("streetwise", "nature", "stealth")

COUNTED = {
    BLUFF: Deed(("bluff",), (MODERATE, MODERATE, MODERATE)),
    "Diplomacy": Deed(("diplomacy",), (MODERATE, MODERATE, MODERATE), per_failure=5),
    "Dungeoneering": Deed(("dungeoneering",), (MODERATE, None, MODERATE)),
    "Heal": Deed(("heal",), (EASY, MODERATE, HARD)),
    INSIGHT: Deed(("insight",), (MODERATE, MODERATE, MODERATE)),
    "Nature": Deed(("nature",), (MODERATE, None, None)),
    RELIGION: Deed(("religion",), (HARD, MODERATE, EASY)),
    STEALTH: Deed(("stealth",), (MODERATE, MODERATE, MODERATE)),
    "Streetwise": Deed(("streetwise",), (None, MODERATE, MODERATE)),
    FIGHT: Deed(("attack",), (HARD, HARD, HARD)),
    PARLEY: Deed(("diplomacy",), (HARD, None, None)),
    STRIKE: Deed(RESCUE_SKILLS, (HARD, HARD, HARD)),
}
"""The actions that earn a success."""
WEARING = (BLUFF, RELIGION, STEALTH, STRIKE)
"""Those of them that get harder or run out with use, and do nothing else for the win."""
LASTING = tuple(name for name in COUNTED if name not in (*WEARING, INSIGHT))

DEEDS = COUNTED | {
    ARCANA: Deed(("arcana",), (HARD, HARD, HARD)),
    ATHLETICS: Deed(("athletics",), (None, None, HARD)),
    INTIMIDATE: Deed(("intimidate",), (None, HARD, HARD)),
    TRAPS: Deed(("dungeoneering",), (None, MODERATE, None)),
    LOOKOUT: Deed(("acrobatics", "athletics", "perception", "stealth"), (MODERATE, MODERATE, MODERATE)),
    THIEVERY: Deed(("thievery",), (MODERATE, MODERATE, MODERATE)),
    TEND: Deed(("heal",), (MODERATE, MODERATE, MODERATE)),
    RESCUE: Deed(RESCUE_SKILLS, (MODERATE, MODERATE, MODERATE)),
}
