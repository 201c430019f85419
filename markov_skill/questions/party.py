"""A party as it was read."""

from dataclasses import dataclass

from markov_skill.questions.answer import Answer
from markov_skill.rules import Party


@dataclass(frozen=True, repr=False)
class Roster(Answer):
    party: Party
