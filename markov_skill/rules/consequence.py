"""What a miss, a pass, a cleared obstacle or a threshold brings, as a plain record and in a game master's words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from markov_skill.rules.text import capitalised, sentence, so_many, words

ROLLER, EVERYONE, RANDOM = "roller", "everyone", "random"
ABILITY_TITLES = {
    "str": "Strength", "dex": "Dexterity", "con": "Constitution", "int": "Intelligence", "wis": "Wisdom",
    "cha": "Charisma",
}  # fmt: skip


@dataclass(frozen=True)
class Consequence:
    """`damage` and the `costs` are numbers or dice, as they were written. `save` holds the DC of each that may be used.

    The keys up to `lose_turn` are for each character who is hit, and the others for the party.
    """

    text: str = ""
    chance: Fraction = Fraction(1)
    who: str = ROLLER
    save: Mapping[str, int] = field(default_factory=dict)
    half: bool = False
    damage: str = ""
    exhaustion: int = 0
    lose_turn: bool = False
    costs: Mapping[str, str] = field(default_factory=dict)
    raise_dcs: int = 0
    counts_as: int | None = None
    progress: int = 0
    move_on: bool = False

    @property
    def hits(self) -> bool:
        """Whether it does anything to single characters."""
        return bool(self.damage or self.exhaustion or self.lose_turn)

    @property
    def hits_roller(self) -> bool:
        return self.hits and self.who == ROLLER


ConsequenceTable = tuple[Consequence, ...]
"""One row happens, each as likely as the next. Empty if nothing does."""


@dataclass(frozen=True)
class Threshold:
    """It happens once, when the party first reaches any of these counts, such as `{"failures": 2}`."""

    reaches: Mapping[str, int]
    consequence: Consequence


def describe(table: Sequence[Consequence], occasion: str = "on_miss") -> str:
    """In sentences, and empty for an empty table.

    >>> describe([Consequence(who=EVERYONE, save={"con": 13}, half=True, damage="2d6", costs={"days": "1"})])
    'Everyone makes a DC 13 Constitution save, or takes 2d6 damage (half on a successful save). Days +1.'
    >>> describe([Consequence(counts_as=2), Consequence()])
    'Roll a d2. 1: It counts as 2 failures. 2: Nothing more happens.'
    """
    rows = [_describe_row(row, occasion) for row in table]
    if len(rows) < 2:
        return "".join(rows)
    return " ".join([f"Roll a d{len(rows)}.", *(f"{number}: {row}" for number, row in enumerate(rows, 1))])


def describe_threshold(threshold: Threshold) -> str:
    """
    >>> describe_threshold(Threshold({"failures": 2}, Consequence(raise_dcs=2)))
    'At 2 failures: All later DCs rise by 2.'
    >>> describe_threshold(Threshold({"round": 3}, Consequence(damage="1d6")))
    'As round 3 begins: Everyone takes 1d6 damage.'
    """
    reaches, row = threshold.reaches, threshold.consequence
    if row.who == ROLLER and reaches.keys() == {"round"}:
        row = replace(row, who=EVERYONE)  # it is nobody's turn
    times = [f"as round {n} begins" if name == "round" else f"at {so_many(n, name)}" for name, n in reaches.items()]
    return f"{capitalised(' or '.join(times))}: {describe([row])}"


def save_title(name: str) -> str:
    return f"{ABILITY_TITLES.get(name, name.title())} save"


def _describe_row(row: Consequence, occasion: str) -> str:
    sentences = [sentence(text) for text in (row.text, _harm(row), *_for_the_party(row, occasion)) if text]
    text = " ".join(sentences) or "Nothing more happens."
    if row.chance == 1:
        return text
    percent = 100 * row.chance
    return f"With a chance of {f'{percent}%' if percent.denominator == 1 else row.chance}: {text}"


def _harm(row: Consequence) -> str:
    if not row.hits:
        return ""
    harms = []
    if row.damage:
        harms.append(f"takes {row.damage} damage" + (" (half on a successful save)" if row.half else ""))
    if row.exhaustion:
        harms.append(f"gains {so_many(row.exhaustion, 'levels')} of exhaustion")
    if row.lose_turn:
        harms.append("loses a turn")
    who = {ROLLER: "Whoever rolled", EVERYONE: "Everyone", RANDOM: "A random character"}[row.who]
    saves = " or ".join(f"a DC {dc} {save_title(name)}" for name, dc in row.save.items())
    return f"{who} makes {saves}, or {' and '.join(harms)}" if saves else f"{who} {' and '.join(harms)}"


def _for_the_party(row: Consequence, occasion: str) -> list[str]:
    passed = occasion == "on_pass"
    lines = [f"{words(name)} +{amount}" for name, amount in row.costs.items()]
    if row.raise_dcs:
        lines.append(f"All later DCs {'rise' if row.raise_dcs > 0 else 'fall'} by {abs(row.raise_dcs)}")
    if row.counts_as == 0:
        lines.append(f"It does not count as a {'success' if passed else 'failure'}")
    elif row.counts_as not in (None, 1):
        lines.append(f"It counts as {row.counts_as} {'successes' if passed else 'failures'}")
    if row.progress:
        lines.append(f"Progress {row.progress:+}" + (" at the next obstacle" if occasion == "on_clear" else ""))
    if row.move_on:
        lines.append("The party moves on")
    return lines
