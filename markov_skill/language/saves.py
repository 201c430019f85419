"""Saving throws. A save is no check: the rules of checks pass it by, and it has two events of its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from markov_skill.errors import InputError, suggest
from markov_skill.language.compiler.counters import Moment
from markov_skill.rules import Check, d20
from markov_skill.rules.consequence import ABILITY_TITLES, save_title
from markov_skill.rules.party import ABILITIES, ABILITY_NAMES, PATHFINDER_SAVES
from markov_skill.rules.text import name_key


def save_key(typed: str) -> str:
    """A saving throw by its shortest name: "con" for Constitution or con_save, or "fortitude"."""
    name = name_key(typed).removesuffix("_save").removesuffix("_saving_throw")
    known = [*ABILITIES, *PATHFINDER_SAVES]
    if (name := ABILITY_NAMES.get(name, name)) not in known:
        raise InputError(f"There is no saving throw {typed[:60]!r}. {suggest(name, known)}")
    return name


def roll_save(apply: Callable[[str, Moment], None], at: Moment, dcs: Mapping[str, int]) -> bool:
    """Whether the character at hand passes the easiest of these saves. `apply` runs the rules of an event."""
    scene, character = at.scene, at.scene.system.party[at.who]
    name = max(dcs, key=lambda name: character.save(name) - dcs[name])
    column = f"{name}_save" if name in ABILITY_TITLES else name
    save = Check(at.who, dcs[name], column, "save", False, character.save(name), 0, d20, name=save_title(name))
    moment = Moment(scene, at.who, save)
    apply("before save", moment)
    moment.settle_advantage()
    scene.announce_save(save)
    save.natural = scene.roll(save.dice)
    apply("after save", Moment(scene, at.who, save))
    passed = bool(save)
    scene.say("{} {} the DC {} {}.", character.name, "passes" if passed else "fails", save.dc, save_title(name))
    return passed
