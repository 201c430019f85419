"""The DCs that a challenge's checks are really rolled against, found by running its rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from markov_skill.diagnostics.obstacles import approaches
from markov_skill.diagnostics.survey import Surveyor
from markov_skill.language.consequence_row import RAISED
from markov_skill.rules import Check, Dice, Ending, Scene, Setup, System
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.variables import Slot
from markov_skill.rules.walker import Position

KINDS = ("resist", "aid", "group")
"""A DC with one of these names is only for checks of that kind."""


class DC(NamedTuple):
    """It is `usual` until play moves it, from `low` to `high`. All three include `dc_shift`.

    In a scene they leave out `raise_dcs`, which moves every DC alike and is told with the consequence that has it.
    """

    name: str
    usual: int
    low: int
    high: int
    dice: str = ""
    """What is rolled for it, if it is opposed. It then has no usual value."""
    complete: bool = True
    """False if the challenge is too large to be sure that it moves no further."""


class _CheckKind(NamedTuple):
    """Checks of one name and kind that the system gave the same DC, before any action or house rule changed it."""

    name: str
    kind: str
    given: int
    given_name: str

    @property
    def renamed(self) -> bool:
        """Whether it goes by the name of a file's action, and not by the system's own."""
        return self.name != self.given_name


class _Recorder(Surveyor):
    __slots__ = ("_before", "_dc_by_branches", "_dice", "_kept", "opposed", "rolled")

    def __init__(self, system: System, slots: Sequence[Slot]) -> None:
        super().__init__(system, slots)
        self.rolled: defaultdict[_CheckKind, dict[int, None]] = defaultdict(dict)
        """The DCs of each source, without `dc_shift`, in the order found."""
        self.opposed: dict[_CheckKind, str] = {}
        self._dice: list[str] = []
        self._kept: dict[int, int] = {}
        """Stored values, by address, that the search may not leave."""
        system.hooks["before_check"].insert(0, self._note_given)

    def survey_before_any_failure(self) -> None:
        """A large search may meet a check only after failures have moved its DC. This one seeks where that began."""
        self._kept = {at: slot.stored_start for at, slot in enumerate(self._slots) if slot.name == "failures"}
        if self._kept and any(source.given not in dcs and not source.renamed for source, dcs in self.rolled.items()):
            self.runs = 0
            for _ in self.survey():
                pass

    def _onward(self, position: Position) -> list[Position | Ending]:
        if any(position.values[at] != value for at, value in self._kept.items()):
            return []
        return super()._onward(position)

    def ways(self, position: Position) -> Iterator[Position | Ending]:
        self._dc_by_branches: dict[Hashable, int] = {}
        """By the branches taken before a check, the DC that it came to."""
        return super().ways(position)

    def _note_given(self, scene: Scene, check: Check) -> None:
        name = self.system.dc_name(self, check)
        self._before = name, int(check.dc) - self.dc_shift, (self.branches_taken(), len(self.rolls))
        self._dice.clear()

    def roll(self, dice: Dice) -> Any:
        self._dice.append(str(dice))
        return super().roll(dice)

    def _natural(self, check: Check) -> int:
        if not check.rerolled:
            given_name, given, moment = self._before
            name, dc = self.system.dc_name(self, check), int(check.dc) - self.dc_shift - self._raised()
            source = _CheckKind(name, check.kind, given, given_name)
            self.rolled[source][dc] = None
            if self._dc_by_branches.setdefault(moment, dc) != dc and self._dice:
                self.opposed[source] = self._dice[0]
        return super()._natural(check)

    def _raised(self) -> int:
        return int(self.get(RAISED)) if self.system.has_obstacles and RAISED in self._addresses else 0


def rolled_dcs(setup: Setup, like: Collection[str] = ()) -> tuple[DC, ...]:
    """Those of all the checks that the players can come to, however they choose, the main one first.

    With names to be `like`, the search ends once it has found those, and may not know how far they move.
    """
    found = _search(setup, True, tuple(like))
    main = _main(setup)
    return tuple(sorted(found, key=lambda dc: main is None or dc.name != main.name))


def dcs_of(setup: Setup, like: Collection[str] = ()) -> dict[str, int]:
    """The usual value of each DC that has one, the main one first."""
    return {dc.name: dc.usual for dc in rolled_dcs(setup, like) if not dc.dice}


def main_dc(setup: Setup) -> tuple[str, int] | None:
    """Its name and usual value. None if it is opposed, or if nothing is rolled."""
    main = _main(setup)
    return None if main is None or main.dice else (main.name, main.usual)


def dc_dial(setup: Setup) -> str:
    """The parameter that moves every DC: `dc` if it does just what `dc_shift` does, and otherwise that."""
    parameter, system = setup.parameters().get("dc"), setup.build()
    if not isinstance(parameter, Bounded) or not isinstance(dc := setup.values()["dc"], int):
        return "dc_shift"
    step = -1 if dc >= parameter.high or system.dc_shift >= System.dc_shift.high else 1
    if dc + step < parameter.low or system.dc_shift + step < System.dc_shift.low:
        return "dc_shift"
    by_dc, by_shift = (
        setup.with_settings(moved) for moved in ({"dc": dc + step}, {"dc_shift": system.dc_shift + step})
    )
    return "dc" if _search(by_dc, True, ()) == _search(by_shift, True, ()) else "dc_shift"


def difficulty_dial(setup: Setup) -> str:
    """The system's own, unless that is a `dc` that leaves some DC where it is."""
    dial = setup.system.difficulty_dial
    return dc_dial(setup) if dial == "dc" else dial


def _main(setup: Setup) -> DC | None:
    """The system's main DC if typical play rolls against it, and otherwise the first that it does."""
    return next(iter(_search(setup, False, tuple(setup.build().dcs())[:1])), None)


@lru_cache(64)
def _search(setup: Setup, free: bool, wanted: tuple[str, ...]) -> tuple[DC, ...]:
    system = setup.checked()
    if not system.has_obstacles:
        return _surveyed(system, free, wanted)
    listed = {name: dc + system.dc_shift for name, dc in system.dcs().items()}
    if not any(rule.moves_dcs() for rule in system.rules):
        resists = [dc + system.dc_shift for rule in system.rules for dc in rule.resist_dcs()]
        resist = [DC("resist", resists[0], min(resists), max(resists))] if resists else []
        return (*(DC(name, dc, dc, dc) for name, dc in listed.items()), *resist)
    # A survey may come to an obstacle late or never. So its usual DCs are those of the handout.
    usual = listed | _opening_dcs(setup)
    others = [name for name in wanted if name not in usual]
    found = {dc.name: dc for dc in (_surveyed(system, free, tuple(others)) if others or not wanted else ())}
    for name, dc in usual.items():
        seen = found.get(name, DC(name, dc, dc, dc, complete=False))
        found[name] = seen if seen.dice else seen._replace(usual=dc, low=min(seen.low, dc), high=max(seen.high, dc))
    return tuple(found[name] for name in usual | found)


def _opening_dcs(setup: Setup) -> dict[str, int]:
    """Of each skill at each obstacle, as the rules would make it on the first turn, if that is the same for all."""
    found: defaultdict[str, set[int]] = defaultdict(set)
    for part in (part for obstacle in approaches(setup) for part in obstacle.ways or [obstacle]):
        for prospect in part.prospects:
            found[part.obstacle.dc_name(prospect.skill)].add(prospect.dc)
    return {name: dcs.pop() for name, dcs in found.items() if len(dcs) == 1}


def _surveyed(system: System, free: bool, wanted: tuple[str, ...]) -> tuple[DC, ...]:
    recorder, declared, known = _Recorder.of(system, free=free), system.dcs(), 0
    for _ in recorder.survey():
        known_before, known = known, sum(map(len, recorder.rolled.values()))
        if wanted and known > known_before:
            named = _named(recorder, declared, complete=False)
            if {dc.name for dc in named if dc.usual - system.dc_shift == declared.get(dc.name)}.issuperset(wanted):
                return named
    if not recorder.complete:
        recorder.survey_before_any_failure()
    return _named(recorder, declared, recorder.complete)


def _named(recorder: _Recorder, declared: dict[str, int], complete: bool) -> tuple[DC, ...]:
    """The DCs of characters' own turns come first, and the system's names before the others."""
    sources: dict[str, list[_CheckKind]] = {}
    for source in recorder.rolled:
        for name in _names(source, recorder.rolled, declared):
            sources.setdefault(name, []).append(source)
    dcs, shift = [], recorder.dc_shift
    for name in dict.fromkeys(name for name in (*declared, *sources) if name in sources):
        found = [dc for source in sources[name] for dc in recorder.rolled[source]]
        usual = declared[name] if declared.get(name) in found else found[0]
        dice = next((recorder.opposed[source] for source in sources[name] if source in recorder.opposed), "")
        dcs.append(DC(name, usual + shift, min(found) + shift, max(found) + shift, dice, complete))
    main = next((dc for dc in dcs if any(source.kind == "turn" for source in sources[dc.name])), None)
    return tuple(sorted(dcs, key=lambda dc: dc is not main))


def _names(source: _CheckKind, rolled: Mapping[_CheckKind, Collection[int]], declared: dict[str, int]) -> list[str]:
    """The system's names for the DC that it gave. An action that never keeps such a DC goes by its own name."""
    if source.given not in declared.values():  # the system has moved it, so it goes with the first of its like
        source = next(other for other in rolled if (other.name, other.kind) == (source.name, source.kind))
    alike = [name for name, dc in declared.items() if dc == source.given]
    for own in (source.name, source.kind):
        if own in alike:
            return [own]
    for_others = {*KINDS, *(other.given_name for other in rolled if other.given_name != source.given_name)}
    alike = [name for name in alike if name not in for_others]
    if alike and (source.given in rolled[source] or not source.renamed):
        return alike
    return [source.name or ("DC" if source.kind == "turn" else source.kind)]
