"""What a rule does: its lines of effects become closures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

from markov_skill.errors import InputError, RuleError
from markov_skill.language.compiler import slips
from markov_skill.language.compiler.arithmetic import Value, down, exact, greatest, stored, times, truth, whole
from markov_skill.language.compiler.counters import REACH, Borrowed, Counter, Moment
from markov_skill.language.compiler.dcs import Shifts
from markov_skill.language.compiler.formulas import numeric, require_personal
from markov_skill.language.compiler.lookup import require_key, unknown
from markov_skill.language.compiler.names import NAMES, RESERVED, USUAL
from markov_skill.language.compiler.overwriting import Change, changing
from markov_skill.language.compiler.rolls import handful, is_dice, is_only_dice
from markov_skill.language.compiler.scope import Scope, with_character
from markov_skill.language.compiler.single_dice import NamedRoll, faces_given, named_roll
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.terms import Term, as_character, position_of, shifted, tested
from markov_skill.language.compiler.texts import text_number
from markov_skill.language.shapes import Written
from markov_skill.language.source import placed
from markov_skill.rules import Check, Ending
from markov_skill.rules.dice.throws import replace_lowest
from markov_skill.rules.text import name_key

Effect = Callable[[Moment], None]
ROLLING = ("before roll", "after roll")
SAVING = ("before save", "after save")
COUNTING = ("result", "success", "failure")
IN_TURN = (*ROLLING, *COUNTING, "after check", "turn end", "turn start")
VERBS = {
    "reroll": ("after roll",),
    "reroll lowest": ("after roll",),
    "gain advantage": ("before roll", "before save"),
    "gain disadvantage": ("before roll", "before save"),
    "skip": ("turn start",),
    "take over": ("turn start",),
    "forbid": ("skill choice",),
    "go again": IN_TURN,
    "end round": IN_TURN,
}
CHANGEABLE = {
    "dc": ROLLING,
    "bonus": (*ROLLING, *SAVING),
    "modifier": (*ROLLING, *SAVING),
    "dice": (*ROLLING, "before save"),
    "natural": ("after roll", "after save"),
    "lowest_throw": ("after roll",),
    "passed": ("after roll", "result", "after save"),
    "worth": COUNTING,
}
"""The parts of a check that a rule may change, and when."""
ADDABLE = ("dc", "bonus", "modifier")
ONWARD = {"go again": 1, "end round": 2}


def effects(lines: Sequence[Written], scope: Scope) -> Effect:
    """A name given by `let` holds for the lines after it."""
    block = scope.block()

    def line(written: Written) -> Effect:
        there = block.but(place=written.place)
        return placed(written.place, placed(written.place, lambda node: _effect(node, there))(written.node))

    return in_order([line(written) for written in lines])


def in_order(steps: Sequence[Effect]) -> Effect:
    if len(steps) == 1:
        return steps[0]

    def run(moment: Moment) -> None:
        for step in steps:
            step(moment)

    return run


def ending_named(typed: str, scope: Scope) -> str:
    name = name_key(typed)
    if usual := slips.meant(name, USUAL["ending"]):
        raise InputError(f"{typed!r} would be a new ending. Did you mean {usual!r}?")
    if not name or name in ("never", *scope.words.tallies):
        raise InputError(f"An ending cannot be called {typed!r}, which an answer uses already. Rename it.")
    scope.words.endings[name] = None
    return name


def _effect(node: Node, scope: Scope) -> Effect:
    if node.kind == "all":
        return in_order([_effect(part, scope) for part in node.parts])
    if node.kind == "if":
        holds = tested(numeric(node.parts[0], scope))
        chosen, other = (_effect(part, scope.block()) for part in node.parts[1:])
        return lambda moment: chosen(moment) if holds(moment) else other(moment)
    if node.kind == "verb":
        return _verb(node.value, scope)
    if node.kind == "reroll":
        return _reroll(node, scope)
    if node.kind == "let":
        return _let(node.value, node.parts[0], scope)
    if scope.event == "skill choice":
        raise InputError('Nothing happens at "skill choice" but forbid. Do the rest at "before roll".')
    effect = {"end": _end, "for": _repeated, "change": _change}[node.kind](node, scope)
    return _after_roll(node, effect) if node.kind == "change" and scope.event == "after roll" else effect


def adds_to_check(change: Node) -> bool:
    """Whether an effect moves the check's bonus, modifier or DC from where it stands, which a reroll keeps."""
    target, value = change.parts
    return target.value in ADDABLE and (change.value != "=" or _mentions(value, target))


def _mentions(node: Node, name: Node) -> bool:
    return node == name or any(_mentions(part, name) for part in node.parts)


def _after_roll(change: Node, effect: Effect) -> Effect:
    """A rule that has added to the check does nothing more after a reroll, but to give its verdict."""
    if change.parts[0].value == "passed":
        return effect
    adds = adds_to_check(change)

    def run(moment: Moment) -> None:
        if not moment.repeats:
            effect(moment)
            moment.added |= adds

    return run


def _require_event(what: str, events: Sequence[str], scope: Scope) -> None:
    if scope.event not in events:
        doing = what if what in VERBS else f"Changing {what}"
        raise InputError(f"{doing} cannot be done {scope.where}. {slips.where_instead(what, events, scope.event)}")


def _verb(verb: str, scope: Scope) -> Effect:
    _require_event(verb, VERBS[verb], scope)
    scope.used.add(verb)
    scope.words.used.add(verb)
    if verb in ONWARD:
        return lambda moment: moment.scene.put("what follows", ONWARD[verb])
    if verb.startswith("gain"):
        return lambda moment: moment.names.__setitem__(verb, True)
    if verb == "take over":
        return lambda moment: setattr(moment, "actor", moment.who)
    return lambda moment: setattr(moment, "order", verb)


def _reroll(node: Node, scope: Scope) -> Effect:
    """Of the dice that show some faces: the check's, or those of a named roll."""
    faces = faces_given(node.parts, scope, numeric)
    if node.value:
        named = named_roll(node.value, scope)
        return lambda moment: named.reroll(moment, faces(moment))
    return in_order([_verb("reroll", scope), lambda moment: setattr(moment, "to_reroll", faces(moment))])


def _let(name: str, value: Node, scope: Scope) -> Effect:
    words, names_dice = scope.words, is_only_dice(value, scope)
    term = NamedRoll(name, value, scope, numeric) if names_dice else numeric(value, scope)
    if name in RESERVED - {"a"} or any(name in known for known in (words.counters, words.borrowed, words.owners)):
        raise InputError(f"{name} means something already. Choose another name after let.")
    scope.held_shifts[name] = Shifts(words.values, words.held_shifts | scope.held_shifts).of(value)
    if names_dice and isinstance(term, NamedRoll):
        scope.names[name] = term
        return term.roll
    scope.names[name] = Term(lambda moment: moment.names[name], nonnegative=term.nonnegative)
    return lambda moment: moment.names.__setitem__(name, term.run(moment))


def _end(node: Node, scope: Scope) -> Effect:
    name = ending_named(node.value, scope)
    if scope.event == "end":
        return lambda moment: setattr(moment, "ending", name)
    return lambda moment: moment.scene.end(Ending(name))


def _repeated(node: Node, scope: Scope) -> Effect:
    """`for`. Candidates are taken in order from the actor on, so that among equals the nearest is typical."""
    group, inner = node.value or "", with_character(scope).block()
    condition = inner.but(used=set())
    position, fits = position_of(numeric(node.parts[0], scope)), tested(numeric(node.parts[1], condition))
    scope.used |= condition.used
    rating, act = numeric(node.parts[2], inner).run, _effect(node.parts[3], inner)
    if "other" in group:
        scope.require(group, "character")
    if node.parts[2].kind != "number" and "chosen" not in group:
        raise InputError("preferring tells typical play whom to choose. Use it after for a chosen character.")
    ask, rolls_checks = f"{scope.subject}: who?", "check" in scope.used
    isolates = _changes_only_the_scene(scope)

    def chosen(moment: Moment, pool: Sequence[int]) -> list[int]:
        """Each is tested only as he is considered, which spares the engine every combination of those who fit."""
        known = cache(lambda who: as_character(who, fits, moment))
        if "dice" in condition.used:
            pool = [*filter(known, pool)]  # the players choose once those have been rolled
        options = sorted(pool, key=lambda who: who < moment.who)

        def allowed(who: int | None) -> bool:
            return not any(map(known, pool)) if who is None else known(who)

        def typical() -> int | None:
            return max(filter(known, options), key=lambda who: exact(as_character(who, rating, moment)), default=None)

        name_of = moment.scene.system.name_of
        who = moment.scene.choose([*options, None], ask=ask, typical=typical, allowed=allowed, label=name_of)
        return [] if who is None else [who]

    def run(moment: Moment) -> None:
        system = moment.scene.system
        pool = system.others(moment.who) if "other" in group else system.everyone if group else [position(moment)]
        candidates = (
            chosen(moment, pool) if "chosen" in group else [who for who in pool if as_character(who, fits, moment)]
        )
        if candidates and "random" in group:
            moment.scene.announce_roll(ask, moment.scene.system.name_of)
            candidates = [moment.scene.pick(candidates)]
        for who in candidates:
            if rolls_checks and who != candidates[0]:
                scope.words.stop_if_over(moment.scene)
            if isolates and len(candidates) > 1:
                moment.scene.isolated(partial(as_character, who, act, moment))
            else:
                as_character(who, act, moment)

    return run


def _changes_only_the_scene(scope: Scope) -> bool:
    """Whether the effects compiled here so far leave the check, the turn, the ending and named rolls alone."""
    if scope.event in (*ROLLING, "end") or any(isinstance(term, NamedRoll) for term in scope.names.values()):
        return False
    return scope.used.isdisjoint({"passed =", "worth =", "skip", "take over"})


def _change(node: Node, scope: Scope) -> Effect:
    (target, value), sign, words = node.parts, node.value, scope.words
    name = target.value
    slips.check_stored(name, sign, value)
    if sign == "-=" and name != "dice":  # as with +=, it is the amount that is rounded down
        value = Node("call", "down", (value,))
    change = Change(scope.place, name)
    words.changes[change] = None
    if name in CHANGEABLE and target.kind == "name" and not words.is_own_name(name):
        _require_event(name, CHANGEABLE[name], scope)
        if name == "passed" and "worth =" in scope.names:
            raise InputError("worth belongs to the result as it stands. Change passed first, and worth after it.")
        scope.used.add(f"{name} =")
        words.used.add(f"{name} =")
        effect = _change_check(target, sign, value, scope)
        if name == "worth":
            words.worth_set, scope.names["worth ="] = scope.place, Term.of(True)
        return changing(change, sign, effect, None)
    texts = words.counters[name].texts if name in words.counters else ()
    amount = text_number(name, texts, sign, node.parts[1], scope) if texts else numeric(value, scope)
    if name == "progress" and sign == "=" and scope.event == "obstacle cleared":
        sign = "+="  # what is given here goes to the next obstacle, which has none yet
    if words.system.has_obstacles and (name in ("successes", "obstacle") or (name == "way" and name in words.borrowed)):
        return _change_progress(name, sign, amount, scope)
    if counter := words.counter(name, scope.place):
        if target.kind == "name":
            require_key(counter, scope)
            return changing(change, sign, _change_counter(counter, sign, amount), counter)
        require_personal(name, scope)
        require_key(counter, with_character(scope))
        who = position_of(numeric(target.parts[0], scope))
        effect = changing(change, sign, _change_counter(counter, sign, _HELD, amount), counter)

        def run(moment: Moment) -> None:
            moment.names["="] = amount.run(moment)
            as_character(who(moment), effect, moment)

        return run
    if name in words.tallies and name != "rounds":
        return _change_tally(name, sign, amount)
    if name in (*NAMES, *words.owners, *words.values, *scope.names, *RESERVED) or "." in name:
        raise InputError(f"A rule cannot change {name}. It can change counters, tallies and {', '.join(CHANGEABLE)}.")
    raise unknown(name, scope)


_HELD = Term(lambda moment: moment.names["="])
"""An amount that was worked out for one character, and is given to another."""


def _change_progress(name: str, sign: str, amount: Term, scope: Scope) -> Effect:
    """A success that a rule gives or takes counts toward the obstacle at hand too."""
    if name != "successes" or sign == "=":
        raise InputError(f"With obstacles, a rule cannot set {name}. Change progress, as in progress = needs.")
    counters = [scope.words.counter(each, scope.place) for each in (name, "progress")]
    both = in_order([_change_counter(counter, sign, _HELD, amount) for counter in counters if counter])

    def run(moment: Moment) -> None:
        moment.names["="] = amount.run(moment)
        both(moment)

    return run


def _change_counter(counter: Counter, sign: str, amount: Term, written: Term | None = None) -> Effect:
    written = written or amount
    run, nonnegative = amount.run, written.nonnegative
    counter.stride = max(counter.stride, abs(whole(written.value)) if written.fixed else REACH)
    counter.falls |= sign == "-=" or not nonnegative
    if sign == "=":
        return lambda moment: counter.write(moment, run(moment))
    if isinstance(counter, Borrowed) and nonnegative and counter.toward == (1 if sign == "+=" else -1):
        return lambda moment: counter.advance(moment, run(moment))
    if sign == "+=":
        return lambda moment: counter.add(moment, run(moment))
    return lambda moment: counter.add(moment, times(run(moment), -1))


def _change_tally(name: str, sign: str, amount: Term) -> Effect:
    if sign != "+=":
        raise InputError(f"{name} is a tally, which only goes up. Write +=, or make it a counter.")

    def run(moment: Moment) -> None:
        gain = down(amount.run(moment))  # left lazy, since the engine may need only its mean
        if gain < 0:
            raise RuleError(f"The tally {name} can be given {gain}, but only goes up. Guard it with max(0, ...).")
        moment.scene.tally(name, gain)

    return run


def _change_check(target: Node, sign: str, value: Node, scope: Scope) -> Effect:
    name = target.value
    if sign != "=" and name in ADDABLE:
        amount, way = numeric(value, scope).run, 1 if sign == "+=" else -1
        return lambda moment: _add(moment.check, name, stored(times(amount(moment), way)))
    if sign != "=":
        value = Node(sign[0], None, (target, value))
    if name == "dice":
        dice = handful(value, scope, numeric).run
        return lambda moment: setattr(moment.check, "dice", dice(moment))
    run = shifted(numeric(value, scope.but(unshifted=True))).run if name == "dc" else numeric(value, scope).run
    is_new_roll = is_dice(value)

    def change(moment: Moment) -> None:
        check, new = moment.check, run(moment)
        if name == "passed":
            check.verdict, moment.decided = truth(new), True
        elif name == "worth":
            setattr(check, "successes" if check else "failures", greatest(new, 0))
        elif name == "natural":
            check.natural, check.faces = down(new), None if is_new_roll else check.faces
        elif name == "lowest_throw":
            replace_lowest(moment.scene, check, down(new))
        else:
            setattr(check, name, new if name == "dc" else stored(new))

    return change


def _add(check: Check, part: str, amount: Value) -> None:
    setattr(check, part, getattr(check, part) + amount)
