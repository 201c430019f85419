"""What a check would come to, were something spent on it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from markov_skill.errors import RuleError
from markov_skill.rules import Check, Dice, Scene
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.dice.throws import _other, _pair
from markov_skill.rules.judging import Hook, _Onlooker, _WouldAct


def would_pass(judges: Sequence[Hook], scene: Scene, trial: Check) -> bool:
    """Whether a changed copy of a check would pass, by the verdicts that these rules would give it."""
    if judges:
        onlooker = with_variables(_Onlooker, scene._slots)(scene, {})
        trial.verdict = trial.unread = None
        for judge in judges:
            with suppress(_WouldAct):
                judge(onlooker, trial)
    return bool(trial)


def best_reroll(scene: Scene, check: Check) -> int:
    """The most that the check's dice can count for after `reroll_lowest`."""
    die, best = _pair(check.dice)
    return _other(scene, check) if best is False else die.pmf.totals[-1]


@cache
def is_one_die(dice: Dice) -> bool:
    """Whether it is one die, or the better or the worse of two, as `reroll_lowest` needs."""
    try:
        _pair(dice)
    except RuleError:
        return False
    return True
