"""The keys of `on_miss`, `on_pass`, `on_clear` and `[[threshold]]`: their shapes, and the slips that are refused."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from markov_skill.language.shapes import (
    AMOUNT,
    QUANTITY,
    TEXT,
    TRUTH,
    Entry,
    Many,
    Named,
    Quantity,
    Shape,
    TableShape,
    Word,
)
from markov_skill.language.source import Place
from markov_skill.rules.consequence import EVERYONE, RANDOM, ROLLER
from markov_skill.rules.text import read_number

OCCASIONS = ("on_miss", "on_pass", "on_clear")
HARMS = ("damage", "exhaustion", "lose_turn")
DAMAGE_TYPES = """acid bleed bludgeoning cold electricity fire force lightning mental necrotic piercing poison psychic
radiant slashing sonic spirit thunder vitality void"""
MOST_ROWS = 100
MOST_RAISE = 100
"""How far `raise_dcs` can move the DCs in all, either way."""


class WholeBetween(Shape):
    def __init__(self, low: int, high: int) -> None:
        super().__init__("integer", "a whole number")
        self.low, self.high = low, high

    def convert(self, value: int, place: Place) -> int:
        if not self.low <= value <= self.high:
            raise place.error(f"{place.path[-1]} cannot be {value}. Give from {self.low} to {self.high}.")
        return value


class ChanceShape(Shape):
    def __init__(self) -> None:
        super().__init__("string", 'a chance in quotes, such as "25%" or "1/6"')

    def convert(self, value: str, place: Place) -> Fraction:
        chance = read_number(value, percent=True)
        if chance is None or not 0 <= chance <= 1:
            raise place.error(f'{value[:60]!r} is no chance. Write as in chance = "25%" or "1/6".')
        return chance


class DamageShape(Quantity):
    """It may name its type, as in "2d6 fire". That is told, and changes no figure."""

    def convert(self, value: str | int, place: Place) -> Any:
        told = re.sub(r" damage$", "", " ".join(str(value).split()), flags=re.IGNORECASE)
        amount, _, last_word = told.rpartition(" ")
        has_type = amount and last_word.lower() in DAMAGE_TYPES.split()
        return super().convert(amount if has_type else told, place)._replace(text=told)


class ConsequenceShape(TableShape):
    """Refuses keys that would do nothing where they stand."""

    def convert(self, value: Any, place: Place) -> Entry:
        entry = super().convert(value, place)
        harms = "damage, exhaustion or lose_turn"
        if not any(entry.get(key) for key in HARMS):
            if "save" in entry:
                raise place.at("save").error(
                    f'A save avoids only {harms}, and there is none. Add one, or for luck write chance = "50%".'
                )
            if entry.get("who", ROLLER) != ROLLER:
                raise place.at("who").error(f"who says who suffers {harms}, and there is none. Add one, or remove who.")
        if entry.get("half") and not (entry.get("save") and "damage" in entry):
            raise place.at("half").error(
                'half needs a save and damage. Add them, as in save = { con = 13 }, damage = "2d6".'
            )
        if "save" in entry and not entry["save"]:
            raise place.at("save").error("This save names no ability. Write as in save = { con = 13 }.")
        return entry


CONSEQUENCE = ConsequenceShape("a consequence", {
    "text": (TEXT, "what happens, in your own words"),
    "chance": (ChanceShape(), 'it happens only with this chance, such as "25%"'),
    "who": (Word([ROLLER, EVERYONE, RANDOM]), "who is hit: the roller (if left out), everyone, or one at random"),
    "save": (Named(AMOUNT, "con = 13"), "a saving throw and its DC. If you list several, he rolls his best"),
    "half": (TRUTH, "one who makes the save still takes half the damage, rounded down"),
    "damage": (DamageShape(), "a number or dice, rolled for each who is hit"),
    "exhaustion": (WholeBetween(0, 6), "levels of exhaustion for each who is hit"),
    "lose_turn": (TRUTH, "each who is hit loses his next turn"),
    "costs": (Named(QUANTITY, 'gold = "2d10", hours = 1'), "what the party pays, such as gold or hours"),
    "raise_dcs": (WholeBetween(-MOST_RAISE, MOST_RAISE), "added to the DC of every later check"),
    "counts_as": (WholeBetween(0, 100), "the check counts as this many failures, or successes, in place of one"),
    "progress": (WholeBetween(-1000, 1000), "successes that the party gains at this obstacle; -1 takes one away"),
    "move_on": (TRUTH, "the party goes on to the next obstacle without clearing this one"),
})  # fmt: skip
CONSEQUENCE.wanted = 'a table in braces, such as { damage = "2d6" }'

THRESHOLD_COUNTS: dict[str, tuple[Shape, str]] = {
    "successes": (AMOUNT, "it happens when the party first has this many successes"),
    "failures": (AMOUNT, "it happens when the party first has this many failures"),
    "reaches": (Named(AMOUNT, "alarm = 5"), "it happens when a cost or a counter first reaches this amount"),
}
THRESHOLD = ConsequenceShape(
    "a threshold", THRESHOLD_COUNTS | {key: each for key, each in CONSEQUENCE.keys.items() if key != "counts_as"}
)
THRESHOLD.hints |= dict.fromkeys(("round", "rounds"), "Write as in reaches = { rounds = 3 }.")

_TABLE = Many(CONSEQUENCE, MOST_ROWS, "rows. Make the table shorter.")
OBSTACLE_KEYS: dict[str, tuple[Shape, str]] = {
    "text": (TEXT, "what to read aloud"),
    "on_miss": (_TABLE, "what a miss costs. A list is a random table"),
    "on_pass": (_TABLE, "what happens when a check passes"),
    "on_clear": (_TABLE, "what happens when it is cleared"),
}
FILE_KEYS: dict[str, tuple[Shape, str]] = {
    **{key: (_TABLE, f"the {key} of each obstacle that has none") for key in OCCASIONS},
    "threshold": (Many(THRESHOLD), "turning points, each of which happens once"),
}
