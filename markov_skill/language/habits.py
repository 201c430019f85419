"""What a game's file says about a character and a skill at an obstacle."""

from __future__ import annotations

from collections.abc import Callable

from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.formulas import formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import tested
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.shapes import Written
from markov_skill.rules import Scene, System


def of_character(written: Written, words: Vocabulary, where: str) -> Callable[[System, int, str], bool]:
    """A condition on a character and a skill that play does not change."""
    holds = tested(formula(written, Scope(words, written.place, where, ("character", "skill"))))

    def test(system: System, who: int, skill: str) -> bool:
        moment = Moment(Scene(system, ()), who)
        moment.skill = skill
        return holds(moment)

    return test


def edge_bonus(words: Vocabulary) -> Callable[[Scene, int, str], int] | None:
    """What the game adds to a character's edge, if anything."""
    if not words.system.has_obstacles or not (written := getattr(words.system, "habits", {}).get("edge_bonus")):
        return None
    scope = Scope(words, written.place, "in edge_bonus", ("play", "character", "skill"))
    run = formula(written, scope.but(event="skill choice")).run

    def bonus(scene: Scene, who: int, skill: str) -> int:
        moment = Moment(scene, who)
        moment.skill = skill
        return whole(run(moment))

    return bonus
