"""`[[outcome]]` and `aim`: a ladder that grades each ending, and the rung from which it counts as a win.

An outcome is a detail that is noted on the ending, once the rules at "end" have had their say. With an aim, the ending
is also renamed, so that every question that asks for the chance to win follows the aim without knowing of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from markov_skill.errors import InputError, suggest
from markov_skill.language.basic import BASES
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.formulas import condition
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.declarations import names_in, nodes_in
from markov_skill.language.format import FORMULA
from markov_skill.language.shapes import Entry
from markov_skill.language.source import Place
from markov_skill.rules import LOSS, WIN, Ending, Names, OneOf, Parameter, Scene, System
from markov_skill.rules.course import Obstacle, course_of
from markov_skill.rules.outcome import Outcome
from markov_skill.rules.text import name_key, so_many
from markov_skill.rules.text import words as as_label

AIM = "aim"
NO_AIM = "any win"
BOUNDS = {
    "min_successes": ("successes", ">="),
    "max_failures": ("failures", "<="),
    "max_rounds": ("round", "<="),
}
"""Each key that bounds a count, with the count and the comparison."""


class Aim(OneOf):
    """The least outcome that counts as a win."""


class AimAtEndings(Names):
    """In a challenge that has no ending called win: those that count as one."""


def aim_text(system: System) -> str:
    """What counts as a win under the aim. Empty without one."""
    aim = system.parameters().get(AIM)
    if isinstance(aim, AimAtEndings):
        return " or ".join(map(as_label, system.value_of(AIM)))
    if not isinstance(aim, Aim) or (least := system.value_of(AIM)) == NO_AIM:
        return ""
    return least if least == aim.options[1] else f"{least} or better"


def outcome_attributes(base: type[System], document: Entry) -> dict[str, Any]:
    """What a challenge file's outcomes, or its endings if none is a win, add to its system."""
    attributes: dict[str, Any] = {}
    aim: Parameter[Any]
    if "outcome" in document:
        _check(document["outcome"])
        attributes["outcomes"] = tuple(map(_outcome, document["outcome"]))
        names = [outcome.name for outcome in attributes["outcomes"]]
        aim = Aim(NO_AIM, (NO_AIM, *names), "this outcome, or any better one, counts as a win")
    elif _lacks_a_win(document):
        aim = AimAtEndings((), "the endings that count as a win")
    else:
        return attributes
    inherited = base.parameters().get(AIM)
    is_taken = AIM in names_in(document) or not isinstance(inherited, Aim | AimAtEndings | None)
    return attributes if is_taken else attributes | {AIM: aim}


def _lacks_a_win(document: Entry) -> bool:
    """Whether a game that is written from nothing has several endings, and calls none of them win."""
    names = {name_key(entry["name"]) for entry in document.get("ending", ())}
    names |= {name_key(node.value) for node in nodes_in(document) if node.kind == "end"}
    from_nothing = document["extends"] in BASES and "obstacle" not in document
    return from_nothing and len(names) > 1 and WIN.name not in names


def _check(entries: Sequence[Entry]) -> None:
    names = {name_key(NO_AIM)}
    for number, entry in enumerate(entries):
        name = name_key(entry["name"])
        if not name or name in names:
            cause = f"The name {entry['name']!r} is taken" if name else "This outcome's name is blank"
            raise entry.place.at("name").error(f"{cause}. Give each outcome its own name.")
        names.add(name)
        for key in BOUNDS:
            if entry.get(key, 0) < 0:
                raise entry.place.at(key).error(f"{key} cannot be {entry[key]}. Give 0 or more.")
        if above := next((other for other in entries[:number] if _covers(other, entry)), None):
            raise entry.place.error(
                f"The outcome {entry['name']!r} can never be reached: {above['name']!r} stands above it, and fits "
                "whenever it does. List the outcomes from the best to the worst, each with a condition but the last."
            )


def _covers(above: Entry, below: Entry) -> bool:
    """Whether the conditions of the one plainly hold whenever those of the other do."""
    if "if" in above or "ways" in above or ("won" in above and above["won"] != below.get("won")):
        return False
    return all(
        key in below and (below[key] >= above[key] if sign == ">=" else below[key] <= above[key])
        for key, (_, sign) in BOUNDS.items()
        if key in above
    )


def _outcome(entry: Entry) -> Outcome:
    conditions = []
    if "won" in entry:
        conditions.append("they get through" if entry["won"] else "they do not get through")
    if "min_successes" in entry:
        conditions.append(f"they have at least {so_many(entry['min_successes'], 'successes')}")
    if "max_failures" in entry:
        most = entry["max_failures"]
        failures = f"at most {so_many(most, 'failures')}" if most else "no failure"
        conditions.append(f"they have {failures}")
    if "max_rounds" in entry:
        conditions.append(f"it is over within {so_many(entry['max_rounds'], 'rounds')}")
    for way, least in entry.get("ways", {}).items():
        conditions.append(f"they have at least {so_many(least, 'successes')} at {way}")
    if "if" in entry:
        conditions.append(entry["if"].text)
    return Outcome(entry["name"], entry.get("text", ""), tuple(conditions))


class _Part(NamedTuple):
    """An obstacle or a way: the obstacle's number, and the places of the ways whose progress counts for it."""

    obstacle: int
    ways: Sequence[int]
    itself: Obstacle


def _parts_of(obstacles: Sequence[Obstacle]) -> Iterator[_Part]:
    for number, obstacle in enumerate(obstacles, 1):
        yield _Part(number, range(len(obstacle.parts)), obstacle)
        for place, way in enumerate(obstacle.listed_ways):
            yield _Part(number, [place], way)


class WayReached:
    """Whether a way, or an obstacle with all its ways, has so many successes. A scene forgets those as it moves on."""

    def __init__(self, typed: str, least: int, place: Place, words: Vocabulary) -> None:
        obstacles = words.probe.obstacles if words.probe.has_obstacles else ()
        parts = list(_parts_of(obstacles))
        named = [part for part in parts if name_key(typed) in (name_key(part.itself.name), name_key(part.itself.title))]
        if not named:
            advice = suggest(typed, [part.itself.name for part in parts]) if parts else "Use min_successes instead."
            raise place.error(f"There is no way {typed[:60]!r}. {advice}")
        named = [part for part in named if part.itself.within] or named  # a way may be called as its obstacle is
        self.obstacle, self.ways, part = named[0]
        if len(named) > 1:
            raise place.error(f"Several ways are called {typed!r}. Say which, as in {part.title!r}.")
        if least < 1:
            raise place.error(f"A way cannot be asked for {least} successes. Give 1 or more.")
        self.least, self.flag = least, f"reached {least} at {part.title}"
        self.is_remembered = self.obstacle < len(obstacles)
        if self.is_remembered:
            words.counters[self.flag] = Counter(self.flag, None, low=0, high=1)

    def __call__(self, moment: Moment) -> bool:
        scene = moment.scene
        if scene.get("obstacle") == self.obstacle:
            return self._holds_here(scene)
        return self.is_remembered and bool(scene.get(self.flag))

    def note(self, scene: Scene, *_: object) -> None:
        if scene.get("obstacle") == self.obstacle:
            scene.put(self.flag, int(self._holds_here(scene)))

    def _holds_here(self, scene: Scene) -> bool:
        return bool(sum(course_of(scene).progress_of(scene, way) for way in self.ways) >= self.least)


class Ladder:
    """The outcomes of a challenge, compiled, and its aim. Build it once the rules have named their endings."""

    def __init__(self, documents: Sequence[Entry], words: Vocabulary) -> None:
        system = words.system
        entries = next((document["outcome"] for document in reversed(documents) if "outcome" in document), ())
        self.rungs = [(entry["name"], self._tests(entry, words)) for entry in entries]
        self.aimed_outcomes: list[str] = []
        self.aimed_endings: list[str] = []
        aim = system.parameters().get(AIM)
        if isinstance(aim, Aim) and (least := system.value_of(AIM)) != NO_AIM:
            self.aimed_outcomes = list(aim.options[1 : aim.options.index(least) + 1])
        elif isinstance(aim, AimAtEndings):
            self.aimed_endings = [name_key(name) for name in system.value_of(AIM)]
        for name in self.aimed_endings:
            if name not in words.endings:
                raise InputError(f"The aim names no ending: {name[:60]!r}. {suggest(name, words.endings)}")
        if self.aimed_outcomes or self.aimed_endings:
            words.endings[WIN.name] = None

    @property
    def is_needed(self) -> bool:
        return bool(self.rungs or self.aimed_endings)

    def way_hooks(self) -> list[Callable[..., None]]:
        """To be called after each counted check and as each obstacle is cleared: before the party can move on."""
        ways = [test for _, tests in self.rungs for test in tests if isinstance(test, WayReached)]
        return [way.note for way in ways if way.is_remembered]

    @staticmethod
    def _tests(entry: Entry, words: Vocabulary) -> list[Callable[[Moment], bool]]:
        scope = Scope(words, entry.place, "in an outcome", ("play", "ending"))
        tests: list[Callable[[Moment], bool]] = []
        if "won" in entry:
            tests.append(lambda moment: (moment.ending == WIN.name) == entry["won"])
        for key, (count, sign) in BOUNDS.items():
            if key in entry:
                place = entry.place.at(key)
                if count != "round" and words.counter(count, place) is None:
                    raise place.error(f"{words.system.name} counts no {count}. Take out {key}, or write an if.")
                tests.append(condition(FORMULA.read(f"{count} {sign} {entry[key]}", place), scope))
        for way, least in entry.get("ways", {}).items():
            tests.append(WayReached(way, least, entry.place.at("ways", way), words))
        if "if" in entry:
            tests.append(condition(entry["if"], scope))
        return tests

    def graded(self, moment: Moment, ending: Ending) -> Ending:
        """With the first outcome that fits, and named for whether it meets the aim."""
        if ending.name in self.aimed_endings:
            return ending._replace(name=WIN.name)
        outcome = next((name for name, tests in self.rungs if all(test(moment) for test in tests)), None)
        if outcome in self.aimed_outcomes:
            ending = ending._replace(name=WIN.name)
        elif self.aimed_outcomes and ending.name == WIN.name:
            ending = ending._replace(name=LOSS.name)
        return ending if outcome is None else ending.with_outcome(outcome)
