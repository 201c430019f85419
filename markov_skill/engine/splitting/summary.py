"""The summary of a throw: a tree with one path for each way through the rules that follow a roll.

One summary serves all checks that have the same character and dice, and a number needed within its range. Like the
engine's main tree, it grows only where some throw goes.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

import numpy as np

from markov_skill.arrays import Array
from markov_skill.engine.lazy import plain
from markov_skill.engine.path import DeadEnd, Path
from markov_skill.engine.splitting.outcomes import ByOutcome, Column, RolledRows, SampleSpace, TooManyOutcomes
from markov_skill.engine.splitting.plan import FAR, Identity, Plan, Result
from markov_skill.engine.trace import Trace
from markov_skill.engine.tree import CHOICE, CUT, FACE, NodeQuestion
from markov_skill.rules import Check, Dice
from markov_skill.rules.dice.pmf import Pmf
from markov_skill.rules.scene import Over

T = TypeVar("T")
READ, EXIT, BARRED = range(-3, 0)
"""More kinds of node. A summary's questions are:

    (TEST, address, cut)  is the variable at least `cut`?
    (READ, name)          what is this part of the check?
    (FACE,)               dice are rolled; it has one child
    (CUT,)                a comparison on which the rows disagree
    (CHOICE, count)       which option do the players take?
    (EXIT,), (BARRED,)    the throw is over; the option is not allowed
"""
SHARED_FIELDS = tuple(
    field.name for field in fields(Check) if field.name not in ("skill", "name", "dc", "modifier", "bonus", "unread")
)
"""Checks share a summary if they agree on these."""
HIDDEN_FIELDS = "skill", "name"


class Exit(NamedTuple):
    """All that a throw does, by one way through it."""

    sets: tuple[tuple[int, int], ...]
    adds: tuple[tuple[int, int], ...]
    tallies: tuple[tuple[str, int], ...]
    changed: frozenset[int]
    result: Result


class ThrowNode:
    """`needs` are the numbers needed, as indices into the summary's range, with which some row comes here."""

    __slots__ = ("children", "denominator", "exit", "needs", "origins", "question", "roll", "rows", "weights")

    def __init__(self, needs: frozenset[int]) -> None:
        self.needs = needs
        self.question: NodeQuestion | None = None
        self.children: dict[Any, ThrowNode] = {}
        self.rows: Array
        """Below a cut: by row, the row above that it comes from."""
        self.roll: RolledRows | None = None
        """Below a roll: its rows."""
        # At a choice or an exit:
        self.origins: list[Array]
        """By row, the row that it comes from at the root, and at each choice on the way."""
        self.weights: Array
        self.denominator: int
        self.exit: Exit


class Guide(Protocol):
    """The throw for which a summary is being grown, which says what way to go."""

    @property
    def needs(self) -> frozenset[int]: ...
    def answer(self, question: NodeQuestion) -> Any:
        """To a test of a variable, or a read of the check."""


class Summary:
    def __init__(self, shared: Sequence[Hashable], needs: range, scene: ThrowScene, plan: Plan, outer: Path) -> None:
        self.needs = needs
        self.root = ThrowNode(frozenset(range(len(needs))))
        self._shared = dict(zip(SHARED_FIELDS, shared, strict=True))
        self._scene, self._plan, self._outer = scene, plan, outer

    def grow(self, route: Sequence[Any], guide: Guide) -> None:
        """Runs the rules, with these answers to their first questions, and on to one exit."""
        self._outer.tree.runs += 1
        run = SummaryRun(self._outer, self.root, route, guide)
        check = self._check_for(run)
        scene = self._scene
        scene.begin(run)
        try:
            try:
                scene._throw(check)
                result = self._result_of(check)
            except Over as over:
                result = Result((), (), over.args[0])
            run.close(result, scene._changed)
        except DeadEnd:
            run.at.question = (BARRED,)
        finally:
            run.is_over = True

    def _check_for(self, run: SummaryRun) -> Check:
        check = HiddenCheck.__new__(HiddenCheck)
        for name, value in self._shared.items():
            setattr(check, name, value)
        check.run, check.unread = run, None
        needed = Column(run, np.arange(self.needs.start, self.needs.stop, dtype=np.int64))
        modifier: Any = ByOutcome(needed, 0, (1, 0), sign=0)
        bonus: Any = ByOutcome(needed, 0, (0, 1), sign=0)
        dc: Any = ByOutcome(needed, 0, (1, 1))
        check.modifier, check.bonus, check.dc = modifier, bonus, dc
        return check

    def _result_of(self, check: Check) -> Result:
        for name in Identity._fields:
            if _own_field(check, name) != self._shared.get(name):
                raise ValueError(f"a rule changes {name} after the roll")
        bounds = tuple((number, *_bounds(getattr(check, number), cuts)) for number, cuts in self._plan.cuts.items())
        return Result(bounds, tuple((name, plain(getattr(check, name))) for name in self._plan.fields))


def _bounds(number: Any, cuts: Sequence[int] | None) -> tuple[int, int]:
    """The least and the most of the values that lie between the same two cuts as the number."""
    if cuts is None:
        return int(number), int(number)
    low = -FAR
    for cut in cuts:
        if number < cut:
            return low, cut - 1
        low = cut
    return low, FAR


def _own_field(check: Check, name: str) -> Any:
    """None if it is still hidden."""
    try:
        return object.__getattribute__(check, name)
    except AttributeError:
        return None


class HiddenCheck(Check):
    """A check whose skill and name are left unset, so that a rule that reads them is noticed."""

    __slots__ = ("run",)
    run: SummaryRun

    def __getattr__(self, name: str) -> Any:
        if name not in HIDDEN_FIELDS:
            raise AttributeError(name)
        return self.run.read(name)

    def twin(self, **changes: Any) -> Check:
        twin = HiddenCheck.__new__(HiddenCheck)
        for name in (*SHARED_FIELDS, "dc", "modifier", "bonus", "unread", "run"):
            setattr(twin, name, getattr(self, name))
        for name, value in changes.items():
            setattr(twin, name, value)
        return twin


class SummaryRun(Path, SampleSpace):
    """One run of a throw's rules. Variables are lazy as on any path, and dice are arrays."""

    def __init__(self, outer: Path, root: ThrowNode, route: Sequence[Any], guide: Guide) -> None:
        Path.__init__(self, outer.tree, {}, outer.ratio, outer.dc_shift)
        SampleSpace.__init__(self, len(root.needs))
        self.place = outer.place
        self._begin_run()
        self.at = root
        self.is_over = False
        self._answers = list(reversed(route))
        self._guide = guide
        self._origins = [Column(self, np.arange(len(root.needs)))]
        self._read: dict[str, Any] = {}

    def _descend(self, question: NodeQuestion, new_answer: Callable[[], Any]) -> Any:
        """Goes down one node, along the route or else by the new answer, and gives the answer."""
        node = self.at
        if self.is_over or node.question not in (None, question):
            raise self._impure()
        node.question = question
        answer = self._answers.pop() if self._answers else new_answer()
        if answer not in node.children:
            node.children[answer] = ThrowNode(node.needs)
        self.at = node.children[answer]
        return answer

    def ask(self, question: NodeQuestion, answers: int) -> int:
        return int(self._descend(question, lambda: self._guide.answer(question)))

    def read(self, name: str) -> Any:
        if name not in self._read:
            self._read[name] = self._descend((READ, name), lambda: self._guide.answer((READ, name)))
        return self._read[name]

    def fork(self, answers: Array) -> Any:
        node = self.at
        if node.question is None:
            needs = self._origins[0].now()
            for answer in (False, True) if answers.dtype == bool else np.unique(answers).tolist():
                rows = (answers == answer).nonzero()[0]
                node.children[answer] = ThrowNode(frozenset(np.bincount(needs[rows]).nonzero()[0].tolist()))
                node.children[answer].rows = rows
        answer = self._descend((CUT,), lambda: sides_for(node, self._guide.needs)[0])
        self.selections.append(self.at.rows)
        return answer

    def roll_pmfs(self, pmfs: Sequence[Pmf], which: Array | None = None) -> Any:
        self._descend((FACE,), lambda: None)
        node = self.at
        if node.roll is None:
            node.roll = self.outcomes_of(pmfs, which)
        return self.go_on_with(node.roll)

    def reveal_dice(self) -> None:
        """Each row is one way that the dice have fallen, so the players know it."""

    def choose(self, options: int) -> int:
        if self.at.question is None:
            self._record_rows()
        self._origins.append(Column(self, np.arange(len(self.at.weights))))
        return int(self._descend((CHOICE, options), lambda: 0))

    def close(self, result: Result, changed: set[int]) -> None:
        """Ends the run in an exit."""
        sets, adds = self._writes()
        self._record_rows()
        self.at.exit = Exit(
            tuple(sets.items()), tuple(adds.items()), tuple(sorted(self._tallies.items())), frozenset(changed), result
        )
        self.at.question = (EXIT,)

    def _record_rows(self) -> None:
        self.at.origins = [origin.now() for origin in self._origins]
        self.at.weights = self.weights.now()
        self.at.denominator = self.denominator


def sides_for(node: ThrowNode, needs: frozenset[int]) -> list[Any]:
    """The answers at a cut that some row with one of these numbers needed gives."""
    return [answer for answer, child in node.children.items() if not child.needs.isdisjoint(needs)]


class ThrowScene(Trace):
    """The scene on which a summary is traced. It knows nothing of the step around the check."""

    __slots__ = ()
    _path: SummaryRun

    def begin(self, run: SummaryRun) -> None:
        self._path = run
        self._changed = set()
        self._old_values = None

    def _needs_the_step(self, *_: Any, **__: Any) -> NoReturn:
        raise ValueError("a rule looks past the throw")

    has_changed = count = _needs_the_step
    _is_counting = property(_needs_the_step, lambda *_: None)

    @property
    def dc_shift(self) -> Any:
        return self._path.dc_shift if isinstance(self._path.dc_shift, int) else self._needs_the_step()

    def roll(self, dice: Dice) -> Any:
        return self._path.roll_pmfs([dice.pmf])

    def reveal_given(self, known: Any, dice_for: Callable[[int], Dice]) -> Any:
        if not isinstance(known, ByOutcome):
            return super().reveal_given(known, dice_for)
        values, which = np.unique(known.values(), return_inverse=True)
        return self._path.roll_pmfs([dice_for(value).pmf for value in values.tolist()], which)

    def score(self, terms: Any) -> NoReturn:
        raise TooManyOutcomes

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._path.roll_pmfs([Pmf.of(dict.fromkeys(range(len(options)), 1))]))]

    def chance(self, chance: Fraction) -> bool:
        happens = min(max(chance.numerator, 0), chance.denominator)
        return bool(self._path.roll_pmfs([Pmf.of({0: chance.denominator - happens, 1: happens})]))
