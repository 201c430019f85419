"""Moves that set the game right and are nobody's roll: a count, whose turn it is, an award, a cleared obstacle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from markov_skill.diagnostics.branching import Branching
from markov_skill.errors import InputError, suggest
from markov_skill.playing.lines import key_of, keys_of_offer, keys_of_option, names_in
from markov_skill.playing.moments import GameMoment, Origin, Runner
from markov_skill.playing.moves import after_answer
from markov_skill.playing.prompts import Correction
from markov_skill.playing.resuming import TEST_ENDINGS, ending_at
from markov_skill.playing.situation import ROUND, read_at, read_situation
from markov_skill.rules import Flag, System, then
from markov_skill.rules.course import Course
from markov_skill.rules.order import without_order
from markov_skill.rules.spending import Owner
from markov_skill.rules.text import capitalised, words
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import Position, with_stored
from markov_skill.rules.wording import slot_text

SKIP = "skip"


def after_setting(runner: Runner, moment: GameMoment, move: str) -> GameMoment:
    system, named = runner.system, read_at([move])
    if len(named) > 1:
        raise InputError(f"{move[:60]!r} sets several things. Give one at a time.")
    situation = read_situation(system, named)
    if situation.turn is not None:
        return after_passing_turn(runner, moment, moment.origin, situation.turn, move)
    ((key, value),) = situation.values.items()
    address, slot = next((at, slot) for at, slot in enumerate(runner.board.slots) if (slot.name, slot.key) == key)
    text = f"Corrected: {slot_text(system, slot, value)}"
    if isinstance(system, Course) and moment.opening and key in (("progress", None), ("obstacle", None)):
        scene = runner.board.scene_at(moment.stop.values)
        if slot.name == "progress" and value >= system.part_at_hand(scene).needs:
            return _cleared(runner, moment.moved(move, text), system.way_at_hand(scene))
        if slot.name == "obstacle" and scene.progress:
            text += f". The progress stays at {scene.progress}: to begin the next obstacle afresh, undo and say clear"
    moved = moment.moved(move, text)
    return _corrected(runner, _in_round(moved, value) if key == ROUND else moved, address, value - slot.origin)


def _corrected(runner: Runner, moment: GameMoment, address: int, value: int) -> GameMoment:
    """Before any dice, the turn begins again, so that the new value bears on its options and its DCs."""
    values = with_stored(moment.stop.values, {address: value})
    corrected = replace(moment, stop=moment.stop._replace(values=values))
    if ending_at(Branching.of(runner.system), values):
        return runner.run_on(corrected, Position(TEST_ENDINGS, values), (), moment.totals)
    if origin := moment.origin:
        step, at_start = origin.position
        change = value - moment.stop.values[address]
        anew = Position(step, with_stored(at_start, {address: at_start[address] + change}))
        begun = replace(corrected, origin=origin._replace(position=anew, choices=(), passed_over=()))
        again = _chosen_again(runner, runner.run_on(begun, anew, origin.terms, origin.earlier), origin.choices)
        if again.stop.values[address] == value:
            return replace(again, before=moment.before, move=moment.move, text=moment.text, effects=())
    moved = runner.run_on(corrected, moment.position, (*moment.trail, Correction(address, value)), moment.earlier)
    return replace(moved, origin=None, effects=())


def _chosen_again(runner: Runner, moment: GameMoment, choices: Sequence[tuple[str, str]]) -> GameMoment:
    """As far as the same options are offered."""
    for asked, option in choices:
        if not (moment.prompt and moment.prompt.text == asked and option in moment.prompt.labels.values()):
            break
        moment = after_answer(runner, moment, option)
    return moment


def _in_round(moment: GameMoment, number: int) -> GameMoment:
    def moved(totals: Counter[str]) -> Counter[str]:
        return Counter({**totals, "rounds": totals["rounds"] + number - moment.totals["rounds"]})

    origin = moment.origin and moment.origin._replace(earlier=moved(moment.origin.earlier))
    return replace(moment, earlier=moved(moment.earlier), origin=origin)


def after_passing_turn(
    runner: Runner, moment: GameMoment, origin: Origin | None, who: int | None, move: str
) -> GameMoment:
    """To that character, or to whatever comes next. Choices made in this turn are taken back."""
    system = runner.system
    if moment.opening and origin and origin.actor is None and who is None:
        raise InputError(f"Say whose turn is skipped, as in {system.name_of(0)} skip.")
    if origin is None or origin.who is None:
        raise InputError("The turn can be passed only before its first roll. Finish this first, or undo.")
    if who is None:
        step, text = then(system.next_turn, origin.who), f"{system.name_of(origin.who)} does not act"
    else:
        step, text = then(system.take_turn, who), f"The turn passes to {system.name_of(who)}"
    moved = replace(moment.moved(move, text), origin=None, mover=origin.who)
    return runner.run_on(moved, origin.at(step), (), origin.earlier)


def after_clearing(runner: Runner, moment: GameMoment, move: str, way: str) -> GameMoment:
    """Of the obstacle at hand, or of the one of its ways that is named."""
    course = runner.system
    if not isinstance(course, Course):
        raise InputError("This challenge has no obstacles to clear. Say success for a turn, or correct a count.")
    if not moment.opening or moment.awaits_rest_of_roll:
        raise moment.too_late()
    scene = runner.board.scene_at(moment.opening.position.values)
    obstacle, named, ruled = course.at_hand(scene), key_of(way), moment.moved(move, "Ruled: no roll is needed")
    if named in ("", "obstacle", "this obstacle", "the obstacle") or named in keys_of_option(obstacle.name):
        return _cleared(runner, ruled, None)
    ways = {place: obstacle.ways[place].name for place in course.open_ways(scene) if obstacle.ways}
    for place, name in ways.items():
        if named in keys_of_option(name):
            return _cleared(runner, ruled, place)
    raise InputError(f"{way[:60]!r} is not before the party. {suggest(way, [obstacle.name, *ways.values()])}")


def _cleared(runner: Runner, moment: GameMoment, way: int | None) -> GameMoment:
    """A group check in which somebody has rolled has used up the round."""
    course, origin = runner.system, moment.opening
    assert isinstance(course, Course)
    assert origin
    _, onward = without_order(origin.position.step)
    if origin.in_group:
        onward = origin.before_group or then(course.end_turns)
    elif course.has_free_order():
        onward = then(course.next_actor)
    position = origin.at(then(course.cleared_by_ruling, way, onward.step, *onward.arguments))
    return runner.run_on(replace(moment, origin=None, mover=None), position, (), origin.earlier)


def after_giving(runner: Runner, moment: GameMoment, move: str, said: str) -> GameMoment:
    """`said` names a character and something to spend, in either order. What the party shares needs no character."""
    system, what, who = runner.system, f" {key_of(said)} ", None
    if not any(what.strip() in keys for keys in supplies_of(system).values()):
        for name, place in sorted(names_in(system).items(), key=lambda each: -len(each[0])):
            if who is None and f" {name} " in what:
                what, who = what.replace(f" {name} ", " ", 1), place
    wanted = " ".join(word for word in what.split() if word not in ("a", "an", "the", "to", "one", "more", "party"))
    supplies = supplies_of(system)
    found = next((each for each, keys in reversed(supplies.items()) if keys & {wanted, what.strip()}), None)
    if found is None:
        advice = suggest(wanted, [title for title, _ in supplies]) if supplies else "Add one with [[spend]]."
        raise InputError(f"There is nothing called {wanted[:60]!r} to spend. {advice}")
    title, variable = found
    slots = {slot.key: (at, slot) for at, slot in enumerate(runner.board.slots) if slot.name == variable}
    owners = owners_of(system, variable)
    if (owner := None if None in owners else who) not in owners:
        names = " or ".join(system.name_of(each) for each in owners)
        raise InputError(f"Give {title} to {names}, as in give {names.split(' or ')[0]} {title}.")
    address, slot = slots[owner]
    value = _with_one_more(
        slot, moment.stop.values[address], title, any(spend.variable == variable for spend in system.spends)
    )
    receiver = "the party" if owner is None else system.name_of(owner)
    moved = replace(moment.moved(move, f"Ruled: {receiver} gains {title}"), mover=None)
    return _corrected(runner, moved, address, value)


def supplies_of(system: System) -> dict[tuple[str, str], set[str]]:
    """By the title and the variable of each thing that can be spent, the keys that it goes by."""
    counted = {(slot.variable.supply, slot.name) for slot in system.slots() if slot.variable.supply}
    counted |= {(_counted_by(slot), slot.name) for slot in system.slots() if _counted_by(slot)}
    spent = {spend.variable for spend in system.spends}
    supplies = {each: keys_of_offer(system, each[0]) for each in sorted(counted) if each[1] not in spent}
    return supplies | {(spend.name, spend.variable): keys_of_offer(system, spend.ask) for spend in system.spends}


def owners_of(system: System, variable: str) -> list[Owner]:
    spend = next((spend for spend in system.spends if spend.variable == variable), None)
    return list(spend.uses) if spend else [cast(Owner, slot.key) for slot in system.slots() if slot.name == variable]


def _counted_by(slot: Slot) -> str:
    """What a file keeps by rules of its own, in a counter such as tokens_left."""
    is_own = slot.variable.any_name and (slot.key is None or isinstance(slot.key, int))
    return capitalised(words(slot.name.removesuffix("_left"))) if is_own and slot.name.endswith("_left") else ""


def _with_one_more(slot: Slot, value: int, title: str, is_of_uses_spent: bool) -> int:
    if is_of_uses_spent:
        return value - 1
    most = 0 if isinstance(slot.variable, Flag) else getattr(slot.variable, "high", None)
    if value == most:
        raise InputError(f"The rules allow no more of {title} at once. Give it once one has been spent.")
    return 0 if isinstance(slot.variable, Flag) else value + 1
