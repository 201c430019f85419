"""Who rolls."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from markov_skill.errors import InputError, LimitError, suggest

ABILITIES = ("str", "con", "dex", "int", "wis", "cha")
MOST_CHARACTERS = 50


@dataclass(frozen=True)
class Character:
    """Either one `flat` modifier for every skill, or a modifier for each of `skills` (`attack` among them)."""

    name: str
    flat: int | None = None
    skills: Mapping[str, int] = field(default_factory=dict, hash=False)
    abilities: Mapping[str, int] = field(default_factory=dict, hash=False)
    traits: frozenset[str] = frozenset()

    def modifier(self, skill: str | None = None) -> int:
        if self.flat is not None:
            return self.flat
        if skill is None:
            raise InputError(
                "This party has a modifier for each skill, and the challenge names no skills. "
                "List those allowed, as in --set skills=arcana,nature."
            )
        if skill not in self.skills:
            raise InputError(f"{self.name} has no modifier for {skill!r}. {suggest(skill, self.skills)}")
        return self.skills[skill]

    def ability(self, name: str, otherwise: int = 4) -> int:
        """An ability modifier; `otherwise` if the party has no abilities at all."""
        if self.abilities and name not in self.abilities:
            raise InputError(f"{self.name} has no {name!r} modifier, which this challenge needs. Add that column.")
        return self.abilities.get(name, otherwise)

    def raised(self, bonus: int) -> Character:
        """With `bonus` added to every modifier that is rolled."""
        if self.flat is not None:
            return replace(self, flat=self.flat + bonus)
        return replace(self, skills={skill: modifier + bonus for skill, modifier in self.skills.items()})


class Party(tuple[Character, ...]):
    """The characters, in the order in which they act."""

    def __new__(cls, characters: Iterable[Character]) -> Party:
        party = super().__new__(cls, characters)
        if not party:
            raise InputError("The party is empty. Give at least one character, as in --party 9,9,7,2,11.")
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
