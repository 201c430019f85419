"""Exhaustion: a level for each character, which a game's rules read as `suffers('exhaustion')`."""

from __future__ import annotations

from markov_skill.language.compiler.arithmetic import Value, compared
from markov_skill.language.compiler.counters import Counter, Moment

EXHAUSTION = "exhaustion"


class Exhaustion(Counter):
    """Each level that is gained also goes to the party's total."""

    def __init__(self, name: str) -> None:
        super().__init__(name, None, low=0)
        self.by_character = self.told = True
        self.shown = "Exhaustion of {who}: {value}"
        self.is_read = True
        """If no rule reads the levels, only the total is kept."""

    def add(self, moment: Moment, amount: Value) -> None:
        if compared(">", amount, 0):
            moment.scene.tally(EXHAUSTION, amount)
        if self.is_read:
            super().add(moment, amount)
