"""A line that a game master has said, carried out: who acts, what he chooses, and on what terms he rolls."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from markov_skill.errors import InputError
from markov_skill.playing.corrections import SKIP, after_passing_turn
from markov_skill.playing.lines import (
    SaidLine,
    key_of,
    keys_of_offer,
    keys_of_option,
    offer_name,
    read_line,
    understood,
)
from markov_skill.playing.moments import GameMoment, Origin, Runner
from markov_skill.playing.moves import after_answer, told
from markov_skill.playing.prompts import OutOfStep, Reply, impossible_roll
from markov_skill.playing.routes import Route
from markov_skill.playing.terms import NO_SKILL, Terms
from markov_skill.rules import System, then
from markov_skill.rules.course import WHICH_WAY
from markov_skill.rules.order import WHO_ACTS, with_order, without_order
from markov_skill.rules.party import OffList
from markov_skill.rules.text import capitalised, name_key, title_case
from markov_skill.rules.walker import Position


def after_line(runner: Runner, moment: GameMoment, text: str) -> GameMoment:
    prompt, opening, line = moment.prompt, moment.opening, read_line(text, runner.system)
    if _is_for_the_roll_at_hand(moment, line):
        return _for_the_roll_at_hand(runner, moment, line, text)
    if prompt and prompt.dice and not prompt.attempt and line in (SaidLine(total=line.total), SaidLine(die=line.die)):
        return after_answer(runner, moment, str(line.die if line.total is None else line.total))
    if opening is None:
        if line.who is None:
            understood(line, runner.system, ())
        raise moment.too_late()
    if moment.awaits_rest_of_roll and opening.actor is not None and line.who not in (None, opening.actor):
        raise moment.too_late()
    if line == SaidLine(line.who, unknown=(SKIP,)):
        return after_passing_turn(runner, moment, opening_for(runner, opening, line.who), None, text)
    for missed in opening.passed_over:  # the rules gave him nothing to do, but she may
        if missed.who == line.who and not line.is_only_a_name:
            with suppress(InputError):
                return _taken(runner, moment, missed, text)
    return _taken(runner, moment, opening_for(runner, opening, line.who), text)


# Who acts


def may_act(system: System, opening: Origin) -> list[int]:
    """Those who still have their turn in this round, or their roll in this group check."""
    order = list(without_order(opening.position.step)[0] or system.everyone)
    if opening.actor is not None and (opening.in_group or not system.has_free_order()):
        return order[order.index(opening.actor) :]
    flags = zip(system.slots(), opening.position.values, strict=True)
    acted = {slot.key for slot, value in flags if slot.name == "acted" and value}
    return [who for who in order if who not in acted or who == opening.actor]


def opening_for(runner: Runner, opening: Origin, who: int | None) -> Origin:
    """The same moment with this character to act. Those who have not yet acted keep their turns."""
    system = runner.system
    if opening.actor is None and (group := _group_that_follows(runner, opening)):
        opening = group
    if who is None or who == opening.actor:
        return opening
    if who not in (waiting := may_act(system, opening)):
        others = ", ".join(map(system.name_of, waiting))
        way_out = "" if opening.in_group else ", or skip those who do nothing"
        raise InputError(f"{system.name_of(who)} has already acted in this round. Name one of {others}{way_out}.")
    order, step = without_order(opening.position.step)
    if opening.in_group or not system.has_free_order():
        done = [each for each in order or system.everyone if each not in waiting]
        order = (*done, who, *(each for each in waiting if each != who))
    step = then(step.step, who, *step.arguments[1:]) if opening.in_group else then(system.take_turn, who)
    position = Position(with_order(order, step), opening.position.values)
    line = opening.line if opening.actor is None else None
    whose = None if opening.in_group else who
    return Origin(position, opening.earlier, whose, line=line, before_group=opening.before_group)


def _group_that_follows(runner: Runner, choosing: Origin) -> Origin | None:
    """In a free order, it is no matter who is chosen if all must roll."""
    if not runner.system.has_obstacles:
        return None
    turn = choosing.at(then(runner.system.take_turn, may_act(runner.system, choosing)[0]))
    onward = runner.prompter.stop(turn, ()).at
    if isinstance(onward, Position) and (group := Origin(onward, choosing.earlier, None)).in_group:
        return group._replace(before_group=choosing.position.step)
    return None


# What he does


def _taken(runner: Runner, moment: GameMoment, origin: Origin, text: str) -> GameMoment:
    system = runner.system
    said = line_at(runner, origin, text)
    line, terms = said, tuple[Terms, ...]()
    if not said.is_only_a_name or origin.line:
        line = (origin.line or SaidLine()).then(said)
        line = line._replace(chosen=line.chosen + origin.choices)
        terms = (ruled_routes(runner, origin, line)[0],)
    elif origin is moment.origin:
        return moment.moved(text, f"{system.name_of(origin.actor)} acts")
    is_early = origin.who not in (None, moment.turn) and not system.has_free_order()
    story = [_taken_back(system, moment, origin), *_story(system, origin, said, terms[0] if terms else None, is_early)]
    moved = moment.moved(text, ". ".join(filter(None, story)))
    begun = origin._replace(choices=(), line=line if terms else None, terms=terms)
    after = runner.run_on(replace(moved, origin=begun, mover=origin.actor), origin.position, terms, origin.earlier)
    if said.has_roll and after.awaits_rest_of_roll:
        called = f"A total of {said.total}" if said.die is None else f"{said.die} on the die"
        return replace(after, text=". ".join(filter(None, (after.text, called))))
    if after.text or not after.effects:
        return replace(after, text=after.text or f"{capitalised(_who(system, origin))} is to roll")
    return replace(after, text=after.effects[0], effects=after.effects[1:])


def _taken_back(system: System, moment: GameMoment, origin: Origin) -> str:
    """The log has told of a turn that another now takes the place of."""
    begun = moment.opening
    if not begun or begun.actor in (None, origin.actor):
        return ""
    has_chosen = begun.line or any(option != "no" for _, option in begun.choices)
    return f"{system.name_of(begun.actor)} waits, and what he chose is taken back" if has_chosen else ""


def line_at(runner: Runner, origin: Origin, text: str) -> SaidLine:
    """It may name whatever the rules offer there, also once an offer that it names has been taken."""
    system = runner.system
    options = {key for spend in system.spends for key in keys_of_offer(system, spend.ask)}
    while True:
        line = read_line(text, system, options)
        _, routes = routes_for(runner, origin, line._replace(verdict=None, chosen=origin.choices), None)
        found = {key for route in routes for key in _keys(system, route)}
        if found <= options:
            return understood(line, system, options)
        options |= found


def routes_for(runner: Runner, origin: Origin, line: SaidLine, skill: OffList | None) -> tuple[Terms, list[Route]]:
    """The line's terms, and all that he can do under them."""
    system, accepted = runner.system, {ask for ask, option in line.chosen if option == "yes"}
    terms = Terms(origin.actor, skill, line.dc, line.bonus or 0, line.edges, line.verdict, offers=frozenset(accepted))
    while True:
        routes = runner.routes(origin.position, terms)
        asks = {ask for route in routes for ask in route.offers} | {spend.ask for spend in system.spends}
        wanted = terms.offers | {ask for ask in asks if not keys_of_offer(system, ask).isdisjoint(line.named)}
        if wanted == terms.offers:
            return terms, routes
        terms = terms._replace(offers=wanted)


def _keys(system: System, route: Route) -> set[str]:
    offers = (keys_of_offer(system, ask) for ask in route.offers)
    return set[str]().union(*offers, *(keys_of_option(label) for _, label in route.choices))


def ruled_routes(runner: Runner, origin: Origin, line: SaidLine) -> tuple[Terms, list[Route]]:
    """The line's terms, with the routes that fit it. A skill that the rules do not lead to is her ruling."""
    system, name = runner.system, _who(runner.system, origin)
    terms, routes = routes_for(runner, origin, line, None)
    routes = _fitting(system, line, routes)
    has_skill = line.skill or any("skill" in ask for ask, _ in line.chosen)
    if line.verdict is not None and not has_skill and not (line.named and routes and not routes[0].counts):
        terms, routes = routes_for(runner, origin, line, NO_SKILL)
        routes = _fitting(system, line, routes)
    elif line.skill and not routes:
        skill = title_case(line.skill)
        terms, routes = routes_for(runner, origin, line, OffList(line.skill))
        if (routes := _fitting(system, line, routes)) and line.dc is None and line.verdict is None:
            raise InputError(f"{skill} is not open to {name} here. To allow it, give its DC too, as in {skill} dc 12.")
    if not routes:
        missing = [key for key in line.named if key != "roll"]
        cause = f"cannot take {' with '.join(map(repr, missing))} now" if missing else "has no check to make now"
        raise InputError(f"{capitalised(name)} {cause}. Say less, and see what the rules offer.")
    has_modifier = True
    if terms.skill and line.verdict is None and line.bonus is None:
        actors = may_act(system, origin) if origin.actor is None else [origin.actor]
        has_modifier = all(_knows(system, who, terms.skill) for who in actors)
    if not has_modifier and line.total is None and line.die is not None:
        raise InputError(f"The sheet has no {title_case(line.skill or '')}. Give the total, or the modifier, as in +3.")
    routes = _preferred(routes, line, terms)
    choices = tuple(route.choices for route in routes)
    return terms._replace(die=line.die, total=line.total, has_modifier=has_modifier, routes=choices), routes


def _who(system: System, origin: Origin) -> str:
    return "whoever acts" if origin.actor is None else system.name_of(origin.actor)


def _knows(system: System, who: int, skill: str) -> bool:
    return system.party[who].flat is not None or name_key(skill) in system.party[who].skills


def _fitting(system: System, line: SaidLine, routes: Sequence[Route]) -> list[Route]:
    """What was chosen at prompts in this turn holds too, as far as the line allows."""
    needs_check = line.changes_the_check or line.has_roll or line.verdict is not None
    named = set(line.named) - {"roll"}

    def fits(route: Route) -> bool:
        keys, skill = _keys(system, route), route.check.skill if route.check is not None else None
        has_skill = line.skill is None or key_of(line.skill) in (*keys, key_of(skill or ""))
        return has_skill and keys.issuperset(named) and (route.check is not None or not needs_check)

    found = list(filter(fits, routes))
    for choice in line.chosen:
        found = [route for route in found if choice in route.choices] or found
    return found


def _preferred(routes: list[Route], line: SaidLine, terms: Terms) -> list[Route]:
    """A line means the plain check unless it says otherwise. Who acts, the way and a skill left out are asked."""
    if terms.skill:
        routes = sorted([route for route in routes if route.counts] or routes, key=lambda route: not route.is_typical)
    if not line.named or any(route.is_for_progress for route in routes):
        routes = [route for route in routes if route.is_for_progress] or routes
    if not (line.skill or terms.skill):
        return routes

    def unsaid(route: Route) -> set[tuple[str, str]]:
        """What it chooses besides the skill, the way and who acts."""
        skill = key_of(line.skill or "")
        return {each for each in route.choices if each[0] not in (WHICH_WAY, WHO_ACTS) and key_of(each[1]) != skill}

    if plain := [route for route in routes if not unsaid(route)]:
        return plain
    if not routes[0].is_for_progress:  # whom he aids is for him to say
        return routes
    return [route for route in routes if unsaid(route) <= unsaid(routes[0])]


def _story(system: System, origin: Origin, line: SaidLine, terms: Terms | None, is_early: bool) -> list[str]:
    """What was said and ruled. The roll tells of itself."""
    name = "" if origin.actor is None else system.name_of(origin.actor)
    if terms is None:
        return [f"{name} acts" + (" out of turn" if is_early else "")]
    is_called, skill = line.has_roll, title_case(line.skill or "")
    labels = [label for route in terms.routes for _, label in route if label != "Roll"]
    taken = [label for label in labels if not keys_of_option(label).isdisjoint(line.named)]
    taken += [] if is_called or terms.skill or any(skill in label for label in taken) else [skill]
    taken += [capitalised(offer_name(system, ask)) for ask in sorted(terms.offers)]
    chosen = ", ".join(filter(None, dict.fromkeys(taken)))
    ruled = _ruled_text(line, f"{skill} is allowed" if terms.skill and line.skill else "")
    sentences = [
        f"{name} acts out of turn" if is_early else "",
        f"{name}: {chosen}".lstrip(": ") if chosen else "",
        ruled,
    ]
    if not terms.has_modifier and line.skill:
        sentences.append(f"The sheet has no {skill}" + ("" if is_called else ", so give his total"))
    return sentences


def _ruled_text(line: SaidLine, allowed: str = "") -> str:
    parts = [allowed, "" if line.dc is None else f"DC {line.dc}", f"{line.bonus:+}" if line.bonus else "", *line.edges]
    if line.verdict is not None:
        parts.append(f"a {'success' if line.verdict else 'failure'}, with no roll")
    return f"Ruled: {', '.join(filter(None, parts))}" if any(parts) else ""


# A roll that is already being asked for


def _is_for_the_roll_at_hand(moment: GameMoment, line: SaidLine) -> bool:
    """A ruling on a turn's own check is not: that turn begins again, so that its rules see the ruling."""
    attempt = moment.prompt.attempt if moment.prompt else None
    if attempt is None or line.who not in (None, attempt.who):
        return False
    if not line.is_only_about_dice or line.is_only_a_name or line.unknown:
        return False
    is_turns_own = moment.opening and moment.opening.actor == attempt.who and attempt.kind != "resist"
    implies_bonus = line.die is not None and line.total is not None
    return not (is_turns_own and (line.changes_the_check or implies_bonus))


def _for_the_roll_at_hand(runner: Runner, moment: GameMoment, line: SaidLine, text: str) -> GameMoment:
    """It may be a save, a reroll or a check to resist, and other dice may have been rolled before it."""
    assert moment.prompt
    assert moment.prompt.attempt
    attempt, after = moment.prompt.attempt, moment.moved(text, _ruled_text(line))
    if line.changes_the_check:
        if attempt.number is None:
            raise InputError("This roll keeps the DC and the dice that it has. Give its total, or pass or miss.")
        terms = Terms(attempt.who, None, line.dc, line.bonus or 0, line.edges, check_number=attempt.number)
        try:
            after = runner.run_on(replace(after, origin=None), moment.position, (*moment.trail, terms), moment.earlier)
        except OutOfStep:
            raise InputError("That would change what has been answered so far. Undo, and say it first.") from None
        after = replace(after, origin=None, effects=())
    if not line.has_roll:
        return after
    if not ((prompt := after.prompt) and prompt.attempt and prompt.dice):
        raise moment.too_late()
    added = sum(prompt.attempt.added)
    natural = line.die if line.total is None else line.total - added
    assert natural is not None
    if line.die not in (None, natural):
        raise InputError(f"A die of {line.die} makes {line.die + added}, and not {line.total}. Give one of the two.")
    if not prompt.dice.can_show(natural):
        raise InputError(impossible_roll(prompt.dice, added, line.total, natural))
    trail = (*after.trail, Reply(prompt.text, natural))
    rolled = told(prompt, (natural,), runner.prompter.stop(after.position, trail).passed)
    after = replace(after, origin=None, text=". ".join(filter(None, (after.text, rolled))))
    return runner.run_on(after, after.position, trail, after.earlier)
