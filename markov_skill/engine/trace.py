"""Grows the tree by running the rules, once for each way through a step that some state takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from os.path import basename
from traceback import walk_tb
from typing import Any, TypeVar

import numpy as np

from markov_skill.arrays import Array, distinct, run_starts
from markov_skill.engine.lazy import Lazy
from markov_skill.engine.linked import source_of
from markov_skill.engine.path import DeadEnd, Die, Path, RunOver
from markov_skill.engine.tree import DEAD_END, PICK, UNSEEN, Leaf
from markov_skill.errors import MarkovSkillError, RuleError, suggest
from markov_skill.rules import Dice, Scene, System
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import Score
from markov_skill.rules.variables import Slot

T = TypeVar("T")
RULE_BUGS = ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError
"""What a mistake in a rule's Python raises."""


class Trace(Scene):
    """The scene that the engine hands to the rules: it records all that they do on a path."""

    __slots__ = ("_path",)

    def __init__(self, system: System, slots: Sequence[Slot], path: Path) -> None:
        super().__init__(system, slots)
        self._path = path

    @property
    def dc_shift(self) -> Any:
        """Read without consulting the parameter, since setups that differ only in this can share a tree."""
        return self._path.dc_shift

    def roll(self, dice: Dice) -> Any:
        return Lazy(self._path.roll(dice))

    def score(self, terms: Sequence[tuple[Roll, Score]]) -> Any:
        rolled = [(source_of(roll), score) for roll, score in terms]
        if not all(isinstance(die, Die) for die, _ in rolled):
            return super().score(terms)
        total: Any = 0
        for sealed in dict.fromkeys(die.sealed for die, _ in rolled):  # a choice may have come between the rolls
            total += Lazy(self._path.score(tuple((die.event, score) for die, score in rolled if die.sealed == sealed)))
        return total

    def pick(self, options: Sequence[T]) -> T:
        path = self._path
        event = path.next_event()
        if not options:
            raise RuleError(f"{path.place.name} picks at random from nothing. Leave it at least one option.")
        path.weigh(1, len(options))
        if len(options) == 1:
            return options[0]
        return options[path.ask((PICK, event, len(options)), len(options))]

    def chance(self, chance: Fraction) -> bool:
        return self._path.happens(self._path.next_event(), chance)

    def _load(self, address: int) -> Any:
        return self._path.load(address)

    def _store(self, address: int, value: int) -> None:
        self._path.store(address, value)

    def _tally(self, name: str, amount: int) -> None:
        path = self._path
        if name not in path.tree.tallies:
            raise RuleError(f"{path.place.name} adds to the tally {name!r}. {suggest(name, path.tree.tallies)}")
        if amount < 0:
            raise RuleError(f"The tally {name} is given {amount}, but a tally only rises. Keep two, or use a count.")
        path.tally(name, amount)

    def _origin(self, address: int) -> int:
        self._path.tree.read_from_zero.add(address)
        return self._slots[address].origin

    def _is_free(self) -> bool:
        self._path.tree.met_choice = True
        return self._path.tree.optimal

    def _branch(
        self, options: Sequence[T], allowed: Callable[[T], bool] | None, ask: str, label: Callable[[T], str] | None
    ) -> T:
        path = self._path
        path.reveal_dice()
        option = options[path.choose(len(options))]
        if allowed and not allowed(option):
            raise DeadEnd
        return option


class Tracer:
    """Takes states down the tree, and runs the rules wherever one comes to a node that no run has reached."""

    def __init__(self, scene: Trace, path: Path) -> None:
        self.tree = path.tree
        self._scene, self._path = scene, path
        self._run_twice: set[str] = set()

    def descend(self, codes: Array) -> tuple[Array, Array]:
        """Every edge of these states, in order, as the index of its state and the number of its leaf."""
        row = np.arange(len(codes))
        node = self.tree.entry_nodes(codes)
        while True:
            row, node = self.tree.follow(codes, row, node)
            label = self.tree.leaf_numbers[node]
            if label.min(initial=0) >= 0:
                return row, label
            unseen = (label == UNSEEN).nonzero()[0]
            if not unseen.size:
                return allowed_edges(row, label, label != DEAD_END, len(codes))
            self._grow(codes, row[unseen], node[unseen])

    def grow(self, node: int, code: int) -> None:
        """Runs the rules from an unseen node the way that this state leads, and along every side of each fork."""
        waiting = self._path.waiting
        waiting[:] = [node]
        while waiting:
            self._grow_from(waiting.pop(), code)

    @property
    def last_node(self) -> int:
        """Where the latest run stopped."""
        return self._path.node

    def _grow(self, codes: Array, row: Array, node: Array) -> None:
        """Grows the tree until each state `codes[row]` gets from its unseen node to leaves. One state runs for all."""
        while node.size:
            nodes, which = distinct(node)
            sample = np.empty(len(nodes), np.intp)
            sample[which] = row
            for start, code in zip(nodes.tolist(), codes[sample].tolist(), strict=True):
                self.grow(start, code)
            row, node = self.tree.follow(codes, row, node)
            unseen = self.tree.leaf_numbers[node] == UNSEEN
            row, node = row[unseen], node[unseen]

    def _grow_from(self, node: int, code: int) -> None:
        tree = self.tree
        place = tree.place_of[node]
        known = len(tree.leaves)
        self._run(node, code)
        # Most impure rules ask different questions on the way to a second leaf. A step's first leaf may be its only
        # one, so that is run twice.
        first = node == place.root and place.name not in self._run_twice and place.number not in tree.mid_step
        if first and len(tree.leaves) == known + 1 and tree.questions[tree.leaves[-1].node] is None:
            self._run_twice.add(place.name)
            self._run(tree.leaves[-1].node, code, tree.leaves[-1])

    def _run(self, node: int, code: int, repeats: Leaf | None = None) -> None:
        path = self._path
        path.begin(node, code, repeats)
        self.tree.runs += 1
        try:
            path.finish(self._scene.run(path.place.then))
        except RunOver:
            pass
        except DeadEnd:
            self.tree.leaf_numbers[path.node] = DEAD_END
        except RULE_BUGS as error:
            line = None if isinstance(error, MarkovSkillError) else _line_in_rule(error)
            if line is None:
                raise
            raise RuleError(f"{path.place.name} fails with {error!r} at {line}. Mend the rule there.") from error


def _line_in_rule(error: Exception) -> str | None:
    """The line of a rule that raised this error, or None if the engine raised it.

    Lazy numbers only do a rule's arithmetic for it, and `fractions` serves both, so their callers are to blame.
    """
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        module = frame.f_globals.get("__name__", "")
        if module in (Lazy.__module__, Fraction.__module__):
            continue
        if module.startswith(f"{__package__}."):
            return None
        return f"{basename(frame.f_code.co_filename)}:{line}"
    return None


def allowed_edges(row: Array, label: Array, kept: Array, rows: int) -> tuple[Array, Array]:
    """The edges that are kept, of which every row must have one."""
    row = row[kept]
    if not row.size or len(run_starts(row)) < rows:
        raise RuleError("A choice has no option that is allowed. Add one that always is, such as passing.")
    return row, label[kept]
