"""The rules that follow a roll. A verdict is always one on the roll as the last of them leaves it.

They apply in order, and each sees the verdicts so far. When one changes the roll, those before it are asked for their
verdicts again. Each is then shown the variables as it first saw them, in a scene where nothing can happen, so that
none of them acts twice.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter, is_not
from typing import Any, NamedTuple, NoReturn

from markov_skill.rules.attributes import with_variables
from markov_skill.rules.check import Check
from markov_skill.rules.dice.kinds import Dice
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score
from markov_skill.rules.overlay import Overlay
from markov_skill.rules.scene import Scene

Hook = Callable[[Scene, Check], None]
_roll_of = attrgetter("natural", "modifier", "bonus", "dc")


class _Ruling(NamedTuple):
    """What a rule did when it saw the roll: its verdict, if it gave one, and whether it wrote to a variable."""

    hook: Hook
    verdict: bool | None
    wrote: bool
    earlier_writes: int
    """How many of the scene's `_old_values` were there before it."""


def after_roll(hooks: Sequence[Hook], scene: Scene, check: Check) -> None:
    """Applies the hooks in order. One whose attribute `judges` is false is known to give no verdict."""
    rulings: list[_Ruling] = []
    old_values = scene._old_values = [] if scene._old_values is None else scene._old_values
    for hook in hooks:
        roll, verdict, rerolls, writes = _roll_of(check), check.verdict, check.rerolls, len(old_values)
        hook(scene, check)
        if check.rerolls != rerolls:
            return  # every hook has seen the new roll already
        own_verdict = None if check.verdict is verdict else check.verdict
        if rulings and own_verdict is None and _has_changed(check, roll):
            _judge_again(rulings, scene, check)
        if getattr(hook, "judges", True):
            rulings.append(_Ruling(hook, own_verdict, len(old_values) > writes, writes))


def would_pass(judges: Sequence[Hook], scene: Scene, trial: Check) -> bool:
    """Whether a changed copy of a check would pass, by the verdicts that these rules would give it."""
    if judges:
        onlooker = with_variables(_Onlooker, scene._slots)(scene, {})
        trial.verdict = trial.unread = None
        for judge in judges:
            with suppress(_WouldAct):
                judge(onlooker, trial)
    return bool(trial)


def _has_changed(check: Check, roll: tuple[int, ...]) -> bool:
    """By identity, since to compare lazy numbers would make the engine tell their values apart."""
    return any(map(is_not, _roll_of(check), roll))


def _judge_again(rulings: Sequence[_Ruling], scene: Scene, check: Check) -> None:
    check.verdict = None
    for ruling in rulings:
        if (verdict := _new_verdict(ruling, scene, check)) is not None:
            check.verdict = verdict


def _new_verdict(ruling: _Ruling, scene: Scene, check: Check) -> bool | None:
    """The old one stands if the rule would have to roll, choose or change the roll, or would pay otherwise for it."""
    as_first_seen = dict(reversed((scene._old_values or [])[ruling.earlier_writes :]))
    onlooker = with_variables(_Onlooker, scene._slots)(scene, as_first_seen)
    trial = check.twin(unread=None, applied=())
    try:
        ruling.hook(onlooker, trial)
    except _WouldAct:
        return ruling.verdict
    if trial.natural is check.natural:
        check.faces = trial.faces
    if _has_changed(trial, _roll_of(check)) or bool(onlooker._changed) != ruling.wrote:
        return ruling.verdict
    return trial.verdict


class _WouldAct(Exception):
    """A rule that was asked only for its verdict needs dice or a choice, or ends the challenge."""


class _Onlooker(Overlay):
    """It can look at the dice that have been rolled, and at nothing new."""

    __slots__ = ()

    def _would_act(self, *_: Any, **__: Any) -> NoReturn:
        raise _WouldAct

    roll = pick = chance = choose = check = reroll = end = _would_act

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> int:
        return self._scene.score(terms)

    def announce_roll(self, text: str, label: Callable[[Any], str] | None = None) -> None:
        self._scene.announce_roll(text, label)

    def reveal(self, which: Dice) -> int:
        return self._scene.reveal(which)

    def reveal_given(self, known: int, dice_for: Callable[[int], Dice]) -> int:
        return self._scene.reveal_given(known, dice_for)
