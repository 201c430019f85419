"""What a name in a formula stands for."""

from __future__ import annotations

from markov_skill.errors import InputError, suggest
from markov_skill.language.compiler.arithmetic import plus
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.names import OF_OBSTACLES, OF_THE_ROLL, OF_THROWS, TRUTHS, USUAL, is_dc
from markov_skill.language.compiler.overwriting import reading_check, reading_counter
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import CHOSEN, COUNTS, OWN_CHECKS


def named_term(name: str, scope: Scope) -> Term:
    """What a name stands for, unless it is a value or was given by `let`."""
    words = scope.words
    scope.used.add(name)
    words.used.add(name)
    if name in TRUTHS:
        return Term.of(TRUTHS[name])
    if name == "chance" and not words.is_own_name(name):
        if scope.chance is None:
            raise InputError(
                "chance is that of the check at hand: use it in the typical of an action, or of a rule at "
                '"before roll" or "after roll". For luck, write chance(25%).'
            )
        return Term(scope.chance, nonnegative=True)
    if name == "action":
        return action_term(scope)
    if name == "obstacles" and not words.is_own_name(name):
        return Term.of(len(words.system.obstacles) if words.system.has_obstacles else 0)
    if name in words.names and not words.is_own_name(name) and not (name == "dc" and "check" not in scope.sees):
        known = words.names[name]
        if name in OF_THROWS and scope.event != "after roll":
            raise InputError(f'{name} is not known {scope.where}. Use it at "after roll".')
        if name in OF_OBSTACLES and (scope.event == "skill choice" and known.needs == "character"):
            raise InputError(f"{name} depends on which skills are forbidden, so it cannot be used {scope.where}.")
        if name in OF_OBSTACLES:
            scope.require(name, "play")
        scope.require(name, "sheet" if name in ("name", "position") else known.needs)
        term = Term(
            reading_check(name, known.read),
            nonnegative=known.nonnegative,
            options=words.options(name) if known.is_text else None,
        )
        term.usual = USUAL.get(name, ())
        return note_roll_read(name, term, scope)
    if "play" in scope.sees and (counter := words.counter(name, scope.place) or words.shadow(name, scope.place)):
        require_key(counter, scope)
        if scope.is_ruled_out and not counter.texts:
            return Term(counter.read)
        counter.open_reads += 1
        if texts := counter.texts:
            read = reading_counter(counter)
            return Term(lambda moment: texts[int(read(moment))], options=texts)
        return Term(reading_counter(counter), nonnegative=counter.low is not None and counter.low >= 0, counter=counter)
    if (setting := name.removeprefix("settings.")) in words.owners:
        return _in_play(words.parameter(setting), scope) if name == "dc" else words.parameter(setting)
    if is_dc(name) and (dc := words.dcs().get(name)) is not None:
        return _in_play(Term.of(dc), scope)
    raise unknown(name, scope)


def note_roll_read(name: str, term: Term, scope: Scope) -> Term:
    if name in OF_THE_ROLL and "worth" in scope.sees:
        scope.words.looks.append((name, term))
    return term


def require_key(counter: Counter, scope: Scope) -> None:
    for kept, need in ((counter.by_character, "character"), (counter.by_skill, "skill")):
        if kept:
            scope.require(f"{counter.name}, which is kept for each {need},", need)


def unknown(name: str, scope: Scope) -> InputError:
    words = scope.words
    if "play" not in scope.sees and (name in words.counters or name in words.borrowed or name == "round"):
        return InputError(f"{name} changes in play, so it cannot be used {scope.where}. Use a parameter.")
    if name == "dice":
        return InputError("dice is no number. For what the dice show, write natural.")
    counts = COUNTS if words.counts_for_files else ()
    counters = [*counts, *words.borrowed, *filter(str.isidentifier, words.counters)]
    known = [*counters, *filter(str.isidentifier, scope.names), *words.values, *words.tallies, "round"]
    known += [*words.dice_names, *words.names]
    advice = suggest(name, [*known, *words.owners, *(f"settings.{each}" for each in words.owners), *words.dcs()])
    if not advice.endswith("?"):
        held = ", ".join(dict.fromkeys(counters)) or "none"
        advice = f"Its counters are: {held}. Declare a new one under [counters], or put text in 'quotes'."
    return InputError(f"The challenge has nothing called {name!r}, so this rule cannot apply. {advice}")


def _in_play(dc: Term, scope: Scope) -> Term:
    """One of the challenge's DCs, which in play has `dc_shift` added."""
    return Term(lambda moment: plus(dc.value, moment.scene.dc_shift)) if "play" in scope.sees else dc


def action_term(scope: Scope) -> Term:
    """The name of the action that a check is for, and no name for any other check."""
    scope.require("action", "character")
    if not (names := [name for name, _ in scope.words.actions]):
        raise InputError("There are no actions to ask about. Add some with [[action]], or ask about skill or kind.")

    def run(moment: Moment) -> str:
        if moment.check is not None and moment.check.kind not in OWN_CHECKS:
            return ""
        return ["", *names][int(moment.scene.get(CHOSEN))]

    return Term(run, options=names)


def tagged_term(tag: str, scope: Scope) -> Term:
    action, tags = action_term(scope).run, dict(scope.words.actions)
    if tag not in (known := dict.fromkeys(each for held in tags.values() for each in held)):
        raise InputError(f"No action has the tag {tag!r}. {suggest(tag, known)}")
    scope.words.used.add(f"tag {tag}")
    return Term(lambda moment: tag in tags.get(action(moment), ()), nonnegative=True)
