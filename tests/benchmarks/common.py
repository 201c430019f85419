"""What the two peers' models share: the shape of a workload, of an answer, and the rules' tables."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

Settings = dict[str, Any]

# Stalker0's system at level 1: the DCs, and the successes and failures by complexity.
EASY, MEDIUM, HARD = 14, 18, 23
LIMITS = {1: (3, 3), 2: (5, 4), 3: (7, 5), 4: (9, 6), 5: (11, 7)}
# Skill complications at level 1: the DC, and the successes, failures and checks a round by size.
MODERATE = 16
SIZES = {"minor": (4, 4, 1), "standard": (8, 8, 2), "major": (12, 6, 2)}
# Pools: the DC of both kinds of check, and the bonuses to the party's and the challenge's d6.
POOLS_DC, ABILITY, HARM = 17, 4, 2
TABLE = Path(__file__).parents[1] / "scenes" / "files" / "table.toml"


class Unsupported(Exception):
    """The peer cannot answer this workload."""


@dataclass(frozen=True)
class Workload:
    challenge: str
    party: list[Any]
    """Each character's modifier, or for `once` one for each skill."""
    settings: Settings
    play: str
    expected: dict[str, float]
    formula: bool = False

    def skill_modifiers(self) -> list[list[int]]:
        """For `once`. A character with one modifier has it in all ten skills."""
        return [each if isinstance(each, list) else [each] * 10 for each in self.party]

    def cells(self) -> list[Settings]:
        """Every combination of the settings that are lists."""
        axes = [v if isinstance(v, list) else [v] for v in self.settings.values()]
        return [dict(zip(self.settings, values, strict=False)) for values in product(*axes)]


@dataclass
class Answer:
    """One win chance and, under typical play, one expected length for each cell."""

    win: list[float] = field(default_factory=list)
    rounds: list[float] = field(default_factory=list)
    states: int | None = None


def faces(modifier: int, dc: int) -> int:
    """How many faces of the d20 pass."""
    return min(20, max(0, 21 + modifier - dc))


def chance(modifier: int, dc: int) -> Fraction:
    return Fraction(faces(modifier, dc), 20)


def pool_sizes(complexity: int) -> tuple[int, int]:
    """The obstacle and the resolve."""
    return 5 * (2 * complexity + 2), 15 * complexity
