"""How much the table matters, and what it could do better, in a game master's words."""

from __future__ import annotations

from typing import NamedTuple

from markov_skill.output.document import listing
from markov_skill.output.numbers import percent_in_full
from markov_skill.playing.plays import BestWay, Plays
from markov_skill.playing.regrets import Improvement, Move
from markov_skill.rules.course import Course
from markov_skill.rules.text import title_case

MOST_ADVICE = 3
NOT_QUICK = "The best play takes longer to work out: ask for optimal play."


def chances_line(plays: Plays, brief: bool = False) -> str:
    """Empty if there is no Help to go without, and the best play gains nothing that shows.

    With `brief` it does not say how to get a best play that is missing.
    """
    missing = "" if brief else NOT_QUICK
    typical = percent_in_full(plays.typical)
    best = None if plays.best is None else percent_in_full(plays.best)
    if plays.helping and plays.without_help is not None:
        verb, *rest = plays.helping.name.split()
        helps = " ".join([_third_person(verb), *rest])
        line = f"If nobody {helps}, {percent_in_full(plays.without_help)}; typically, {typical}"
        return f"{line}; at best, {best}." if best else f"{line}. {missing}".strip()
    if best is None:
        return missing
    return "" if best == typical else f"Typically, {typical}; at best, {best}."


def advice_lines(plays: Plays) -> list[str]:
    """Which way is best, and the few changes to typical play that gain most."""
    course = plays.course
    lines = [_way_line(course, best, plays) for best in plays.best_ways]
    if plays.best is None or percent_in_full(plays.best) == percent_in_full(plays.typical):
        return lines
    gains: dict[str, float] = {}
    places: dict[str, set[int]] = {}
    for improvement in plays.improvements:
        sentence = _sentence(course, improvement)
        gains[sentence] = gains.get(sentence, 0) + improvement.gain
        places.setdefault(sentence, set()).add(improvement.obstacle)
    chosen = sorted(gains, key=lambda sentence: -gains[sentence])[:MOST_ADVICE]
    for sentence in sorted(chosen, key=lambda sentence: min(places[sentence])):
        names = [course.obstacles[place].name for place in sorted(places[sentence])]
        lines.append(f"{sentence}." if len(names) == len(course.obstacles) else f"{listing(names)}: {sentence}.")
    return lines


def _way_line(course: Course, best: BestWay, plays: Plays) -> str:
    obstacle = course.obstacles[best.obstacle]
    name = obstacle.ways[best.way].name
    if best.way == obstacle.first_way:
        return f"{obstacle.name}: the best way is {name}, which the party typically takes."
    chance, typical = percent_in_full(best.win), percent_in_full(plays.typical)
    return f"{obstacle.name}: the best way is {name}. Taking it first wins {chance}, against {typical}."


class _Deed(NamedTuple):
    """A verb, and what follows it."""

    verb: str
    rest: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.rest}".rstrip()

    @property
    def gerund(self) -> str:
        return f"{self.verb.removesuffix('e')}ing {self.rest}".rstrip()


def _third_person(verb: str) -> str:
    return "tries" if verb == "try" else verb + ("es" if verb.endswith("s") else "s")


def _sentence(course: Course, improvement: Improvement) -> str:
    typical, better = improvement.typical, improvement.better
    usual, wiser = _deed(course, typical, better), _deed(course, better, typical)
    name, other = course.name_of(better.who), course.name_of(typical.who)
    if typical.who == better.who:
        return f"{name} should {wiser} instead of {usual.gerund}"
    if usual == wiser and better.skill is None:
        return f"{name}, not {other}, should {wiser}"
    if course.help and str(wiser) == course.help.name and usual.verb == "try":  # he may be no help on that way
        return f"{name} should {wiser} before {other} takes a turn"
    return f"{name} should {wiser} before {other} {usual._replace(verb=_third_person(usual.verb))}"


def _deed(course: Course, move: Move, beside: Move) -> _Deed:
    """What he does, in as much detail as tells it from the other move."""
    answers, others = dict(move.answers), dict(beside.answers)
    spends = {spend.ask: spend.name for spend in getattr(course, "spends", ())}
    for question, answer in answers.items():
        if answer == "yes" and (others.get(question) != "yes" or move.skill is None):
            return _Deed("use", spends[question]) if question in spends else _Deed("accept", f'"{question}"')
    action = answers.get("Which action?", "")
    if course.help and action == course.help.name:
        return _Deed(*action.split(maxsplit=1))
    if action and any(action.startswith(option) for rule in course.rules for option in rule.options()):
        return _Deed("take", f'the action "{action}"')
    if move.skill is None:
        return _Deed("pass")
    way = answers.get("Which way?")
    if way and way != others.get("Which way?"):
        return _Deed("try", way)
    is_told_apart = move.who == beside.who and beside.skill not in (None, move.skill)
    return _Deed("roll", title_case(move.skill) if is_told_apart else "")
