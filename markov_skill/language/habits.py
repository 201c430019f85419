"""What a game's file says about a character and a skill at an obstacle."""

from __future__ import annotations

from collections.abc import Callable

from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.formulas import constant, formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import tested
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.shapes import Written
from markov_skill.rules import Scene
from markov_skill.rules.help import HELP_GAP


def of_character(written: Written, words: Vocabulary, where: str) -> Callable[[Scene, int, str], bool]:
    """A condition on a character and a skill that play does not change."""
    holds = tested(formula(written, Scope(words, written.place, where, ("character", "skill"))))

    return lambda scene, who, skill: holds(Moment(scene, who, skill=skill))


def help_gap(words: Vocabulary) -> int:
    written = getattr(words.system, "habits", {}).get("help_gap")
    return constant(written, Scope(words, written.place, "in help_gap", ())) if written else HELP_GAP


def edge_bonus(words: Vocabulary) -> Callable[[Scene, int, str], int] | None:
    """What the game adds to a character's edge, if anything."""
    if not words.system.has_obstacles or not (written := getattr(words.system, "habits", {}).get("edge_bonus")):
        return None
    scope = Scope(words, written.place, "in edge_bonus", ("play", "character", "skill"))
    run = formula(written, scope.but(event="skill choice")).run
    variables = {*words.counters, *words.borrowed, *words.tallies, "round", "action"}
    changes_in_play = words.exhaustion or "play" in scope.required or not scope.used.isdisjoint(variables)
    known: dict[tuple[int, str], int] = {}

    def bonus(scene: Scene, who: int, skill: str) -> int:
        if changes_in_play or (who, skill) not in known:
            known[who, skill] = whole(run(Moment(scene, who, skill=skill)))
        return known[who, skill]

    return bonus
