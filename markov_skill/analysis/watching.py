"""House rules of our own, which change nothing in play but make the solver report more about it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from markov_skill.rules import Check, Ending, HouseRule, Scene, Setup
from markov_skill.rules.check import Reads
from markov_skill.rules.variables import Slot

NOTED = "noted value"


def watched(setup: Setup, rule: type[HouseRule]) -> Setup:
    return replace(setup, rules=(*setup.rules, rule))


def final_value(slots: Sequence[Slot]) -> type[HouseRule]:
    class FinalValue(HouseRule):
        """Notes the sum of these variables on each ending."""

        name = "distribution"
        reads = tuple({slot.name for slot in slots})

        def ending(self, scene: Scene, ending: Ending) -> Ending:
            values = [scene.get(slot.name, slot.key) for slot in slots]
            return ending.without_values().noting(**{NOTED: sum(map(int, values))})

    return FinalValue


def blame_tally(who: int) -> str:
    return f"blame of {who}"


class _Blame(HouseRule):
    reads = ()
    only_watches = True

    def tallies(self) -> tuple[str, ...]:
        return tuple(map(blame_tally, self.system.everyone))


class Failures(_Blame):
    name = "failures"

    def check_reads(self) -> Reads:
        return {}

    def counted(self, scene: Scene, check: Check) -> None:
        if not check and check.failures and not check.is_group_result:
            scene.tally(blame_tally(check.who), int(check.failures))


class Misses(_Blame):
    name = "misses"

    def after_roll(self, scene: Scene, check: Check) -> None:
        if not check:
            scene.tally(blame_tally(check.who))
