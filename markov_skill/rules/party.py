"""Who rolls."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from markov_skill.errors import InputError, LimitError, suggest
from markov_skill.rules.text import name_key, plain, read_whole

ABILITIES = ("str", "con", "dex", "int", "wis", "cha")
ABILITY_NAMES = dict(
    zip(("strength", "constitution", "dexterity", "intelligence", "wisdom", "charisma"), ABILITIES, strict=True)
)
PATHFINDER_SAVES = {"fortitude": "con", "reflex": "dex", "will": "wis"}
SAVES = {
    f"{name}_{word}": ability
    for name, ability in (*zip(ABILITIES, ABILITIES, strict=True), *ABILITY_NAMES.items(), *PATHFINDER_SAVES.items())
    for word in ("save", "saving_throw")
} | PATHFINDER_SAVES
"""The columns that hold a saving throw, each with its ability."""
RANKS = {"proficient": 1, "trained": 1, "expert": 2, "master": 3, "legendary": 4}
LEAST_ROLL = re.compile(r"least_roll_(1?[0-9]|20)")
"""Names a list of the skills in which a lower d20 counts as that number."""
MOST_CHARACTERS = 50
HIGHEST_MODIFIER = 1000
UNKNOWN = "? "
"""Starts a cell whose value a file does not settle. The rest of the cell says why."""


def read_modifier(text: str, place: str) -> int | None:
    """A whole number as a spreadsheet shows it (`+7`, `7,0`); None for other text, such as `5/5` or `1.000`."""
    found = re.fullmatch(r"'?([-+]? ?\d+)(?:[.,]00?)?", plain(text))
    if not found:
        return None
    number = read_whole(unicodedata.normalize("NFKC", found[1]))  # full-width digits too
    if number is None or abs(number) > HIGHEST_MODIFIER:
        raise LimitError(f"{place}: {text[:20]} is past the limit of {HIGHEST_MODIFIER} for a modifier. Lower it.")
    return number


class OffList(str):
    """A skill that a game master allows for one roll. The challenge need not list it, nor the sheet have it."""

    __slots__ = ()


@dataclass(frozen=True)
class Character:
    """A modifier for each of `skills` (`attack` among them), or one `flat` modifier for every skill.

    `traits` are what he has or has not, `counts` what he has so many of (`hero_points`), and `lists` name some of his
    skills (`advantage`). None of those is a modifier, and no bonus changes them.
    `unread` holds the cells that were blank, unknown or made no sense: each is an error once a rule needs it.
    `level` is what a file said. It changes no modifier, and only Assurance reads it.
    `not_counted` names his features that bear on checks and that have no column.
    """

    name: str
    flat: int | None = None
    skills: Mapping[str, int] = field(default_factory=dict, hash=False)
    abilities: Mapping[str, int] = field(default_factory=dict, hash=False)
    traits: frozenset[str] = frozenset()
    level: int | None = None
    unread: Mapping[str, str] = field(default_factory=dict, compare=False)
    counts: Mapping[str, int] = field(default_factory=dict, hash=False)
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    not_counted: tuple[str, ...] = ()

    def modifier(self, skill: str | None = None) -> int:
        """With no skill named, the only modifier that there is."""
        if skill is None:
            if self.flat is not None:
                return self.flat
            missing = (column for column, cell in self.unread.items() if not cell or cell.startswith(UNKNOWN))
            columns = {*self.skills, *missing}
            if len(columns) != 1:
                some = ", ".join([column for column in self.skills if column != "attack"][:2])
                raise InputError(
                    "This party has a modifier for each skill, and the challenge names no skills. "
                    f"List those allowed in the setting skills, such as {some}."
                )
            (skill,) = columns
        key = skill if skill in self.skills else name_key(skill)
        if key in self.skills:
            return self.skills[key]
        if isinstance(skill, OffList):
            return self.flat or 0
        self._refuse_unread(key, "a whole number")
        if self.flat is not None:
            return self.flat
        raise InputError(f"{self.name} has no modifier for {skill!r}. {suggest(key, self.skills)}")

    def knows(self, skill: str) -> bool:
        """Whether his sheet has a place for the skill, even one whose number is not known."""
        key = name_key(skill)
        return self.flat is not None or key in self.skills or key in self.unread

    def ability(self, name: str, otherwise: int = 4) -> int:
        """An ability modifier; `otherwise` if the party has no abilities at all."""
        self._refuse_unread(name, "a whole number")
        if self.abilities and name not in self.abilities:
            raise InputError(f"{self.name} has no {name!r} modifier, which this challenge needs. Add that column.")
        return self.abilities.get(name, otherwise)

    def has(self, trait: str) -> bool:
        """A blank cell, or no such column, is a no. A count above 0 is a yes."""
        key = self._column(trait)
        if self.unread.get(key):
            self._refuse_unread(key, "yes or no")
        return key in self.traits or self.counts.get(key, 0) > 0

    def count(self, name: str, otherwise: int = 0) -> int:
        """How many he has of something: 1 for a yes, and `otherwise` for a blank cell or no such column.

        >>> Character("Ann", 7, counts={"hero_points": 2}).raised(1).count("Hero Points")
        2
        """
        key = self._column(name)
        if key in self.counts:
            return self.counts[key]
        if key in self.skills:
            raise InputError(
                f"{self.name}'s {key} was read as a skill, and this challenge needs a count. "
                f"Head its column '{key} (count)', or list it under counts."
            )
        if self.unread.get(key):
            self._refuse_unread(key, "the number of uses, 0 or more,")
        return 1 if key in self.traits else otherwise

    def listed(self, name: str, needed: bool = False) -> tuple[str, ...]:
        """The skills on one of his lists, as `name_key` spells them. An empty list is an error if it is `needed`.

        >>> Character("Ann", 7, lists={"advantage": ("stealth",)}).listed("advantage")
        ('stealth',)
        """
        key = self._column(name)
        if self.unread.get(key):
            self._refuse_unread(key, "some of his skills, with commas between them,")
        if key in self.traits or self.skills.get(key) or self.counts.get(key):
            raise InputError(f"{self.name}'s {key} names no skills, and this challenge needs some. List them there.")
        if needed and not self.lists.get(key):
            raise InputError(f"This challenge needs {self.name}'s {key} skills. List them in a column named {key}.")
        return self.lists.get(key, ())

    def save(self, name: str) -> int:
        """His modifier in a saving throw, by its ability or its name in Pathfinder. With no column, it is the ability.

        >>> ann = Character("Ann", skills={"con_save": 5}, abilities={"con": 2, "dex": 3})
        >>> ann.save("con"), ann.save("fortitude"), ann.save("dex")
        (5, 5, 3)
        """
        key = name_key(name)
        ability = SAVES.get(key) or ABILITY_NAMES.get(key, key)
        for column in (key, *SAVES):
            if SAVES.get(column) == ability and (column in self.skills or self.unread.get(column)):
                return self.modifier(column)
        if ability not in self.abilities and ability not in self.unread and self.flat is None:
            column = key if key in SAVES else f"{ability}_save"
            raise InputError(f"This challenge needs {self.name}'s saving throw. Add a column {column} to the party.")
        return self.ability(ability)

    def rank(self, skill: str) -> int:
        """His rank of proficiency in Pathfinder, from 0 for untrained to 4 for legendary."""
        return max((rank for name, rank in RANKS.items() if skill in self.lists.get(name, ())), default=0)

    def assured(self, skill: str) -> int | None:
        """The result that Assurance gives him in place of a roll. None if he lacks it in this skill.

        >>> Character("Ann", level=8, lists={"assurance": ("crafting",), "master": ("crafting",)}).assured("crafting")
        24
        """
        if "assurance" not in self.lists or skill not in self.listed("assurance"):
            return None
        if self.level is None:
            raise InputError(f"{self.name}'s Assurance needs his level. Add a column named level to the party.")
        return 10 + self.level + 2 * max(self.rank(skill), 1)  # only the trained can take the feat

    def has_least_roll(self) -> bool:
        """In any skill."""
        return self.has("reliable_talent") or self.has("silver_tongue") or any(map(LEAST_ROLL.fullmatch, self.lists))

    def least_roll(self, skill: str) -> int:
        """The least that his d20 counts as in this skill.

        >>> ann = Character("Ann", 7, traits=frozenset({"silver_tongue"}), lists={"least_roll_8": ("insight",)})
        >>> [ann.least_roll(skill) for skill in ("persuasion", "insight", "arcana")]
        [10, 8, 1]
        """
        named = filter(None, map(LEAST_ROLL.fullmatch, self.lists))
        least = [int(found[1]) for found in named if skill in self.listed(found[0])]
        if self.has("reliable_talent") and skill in self.listed("proficient", needed=True):
            least.append(10)
        if self.has("silver_tongue") and skill in ("deception", "persuasion"):
            least.append(10)
        return max([1, *least])

    def _column(self, name: str) -> str:
        """The key of a trait, a count or a list. Rules read each through this, which tells what they leave out."""
        return name_key(name)

    def _refuse_unread(self, column: str, wanted: str) -> None:
        if column not in self.unread:
            return
        cell = self.unread[column]
        if cell.startswith(UNKNOWN):
            raise InputError(
                f"{self.name}'s {column} is not known ({cell.removeprefix(UNKNOWN)}), and this challenge needs it. "
                f"Add '{self.name}: {column}=...' to the party, with {wanted} for the dots."
            )
        shown = repr(cell[:40]) if cell else "blank"
        raise InputError(f"{self.name}'s {column} is {shown}, and this challenge needs it. Write {wanted} there.")

    def raised(self, bonus: int) -> Character:
        """With `bonus` added to every modifier that is rolled."""
        skills = {skill: modifier + bonus for skill, modifier in self.skills.items()}
        return replace(self, flat=None if self.flat is None else self.flat + bonus, skills=skills)


class Party(tuple[Character, ...]):
    """The characters, in the order in which they act."""

    def __new__(cls, characters: Iterable[Character]) -> Party:
        party = super().__new__(cls, characters)
        if not party:
            raise InputError("The party is empty. Give at least one character, as in 9,9,7,2,11.")
        if len(party) > MOST_CHARACTERS:
            raise LimitError(f"A party of {len(party)} is past the limit of {MOST_CHARACTERS}. Leave some out.")
        return party

    @classmethod
    def of(cls, modifiers: Sequence[int]) -> Party:
        return cls(Character(f"Character {number}", modifier) for number, modifier in enumerate(modifiers, 1))

    def raised(self, bonus: int) -> Party:
        return Party(character.raised(bonus) for character in self) if bonus else self

    def resized(self, size: int) -> Party:
        """Cut short, or repeated."""
        characters = list(self[:size])
        for place in range(len(self), size):
            model = self[place % len(self)]
            numbered = model.name.startswith("Character ")
            name = f"Character {place + 1}" if numbered else f"{model.name} {place // len(self) + 1}"
            characters.append(replace(model, name=name))
        return Party(characters)


def level_bonus(level: int) -> int:
    """How much higher a default party's modifiers are than at level 1."""
    return level // 2 + sum(level >= step for step in (8, 14, 21, 28))
