"""Dice with names, as in `d12[hope] + d12[fear]`, so that rules can ask about one part of a roll."""

from __future__ import annotations

from copy import copy
from functools import cache

from markov_skill.rules.dice.kinds import Dice
from markov_skill.rules.dice.scores import Score, parts_of, sides_of
from markov_skill.rules.text import capitalised, words


@cache
def named(dice: Dice, name: str) -> Dice:
    """Each die of a sum gets the name. Any other roll, such as the better of two dice, becomes one die."""
    parts = parts_of(dice)
    if dice.is_sum and dice.keeping:
        return named(parts[0], name).times(len(parts)) if parts else dice
    if dice.is_sum and len(parts) == 2:
        return named(parts[0], name) + named(parts[1], name)
    if (dice.pmf.open and dice.face_values) or (not dice.pmf.open and not dice.hides_single_dice and sides_of(dice)):
        die = copy(dice)
    else:
        die = Dice("", lambda rng: int(dice.roll(rng)), lambda: dice.pmf)
    die.text, die.name = f"{dice}[{name}]", name
    die.unexploded = named(dice.unexploded, name) if dice.face_values else die
    return die


@cache
def among_named(score: Score, name: str) -> Score:
    """The same score, of only the dice that have this name."""
    text = f"{capitalised(words(name))}: {score.text[0].lower()}{score.text[1:]}"
    return Score(text, lambda side: score.points(side) if side.die.name == name else 0, score.join)
