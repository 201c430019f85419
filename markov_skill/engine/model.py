"""Compiles a system's rules into a chain, starting again whenever a guess about them proves wrong.

Nothing is known of the rules before they run, so the engine guesses and checks. A guess about the tree (a field's
width, which dice a choice depends on) is mended by `Model.retrying`. A guess about the search (dead variables, pools
as axes) is made from a *pilot* search without reductions, and is mended by `_first_that_holds`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import inf, prod
from typing import Any, NamedTuple, TypeVar

import numpy as np

from markov_skill.engine.explore import Explorer
from markov_skill.engine.lanes import ShiftedPath
from markov_skill.engine.layout import Layout, Overflow
from markov_skill.engine.path import AskedAfterChoice, CannotSplit, Cut, Path, Revealed
from markov_skill.engine.reductions import Reduction, count_distinct, live_fields, pool_axes, pool_size, without_dead
from markov_skill.engine.splitting.plan import Plan, Retrace
from markov_skill.engine.splitting.scene import SplittingTrace
from markov_skill.engine.successors import ReductionFailed
from markov_skill.engine.symmetry import PartySymmetry
from markov_skill.engine.trace import Trace, Tracer
from markov_skill.engine.tree import Leaf, StepPlace, Tree
from markov_skill.engine.unbounded import follow_open_counts
from markov_skill.errors import InputError, LimitError, RuleError
from markov_skill.limits import Effort
from markov_skill.rules import Count, Flag, Play, Pool, Setup, Situation, System, then
from markov_skill.rules.attributes import with_variables
from markov_skill.rules.variables import Slot

T = TypeVar("T")

MOST_STEPS_WITH_AXES = 400
"""A search with axes that goes on for more steps is likely to be bounded only by them, so it is given up."""
MOST_GUESSES = 6
"""How often one reduction is tried."""
MOST_CUTS = 4
"""A die that must be revealed at more cuts than this is revealed face by face."""
MOST_PROOF_LEAVES = 5_000
"""A proof of symmetry that takes more is given up."""
EDGES_A_LEAF, EDGES_A_MODEL = 100, 10_000
"""Running the rules for one leaf, and the fixed costs of a solve, take about as long as so many edges."""
RULE_FAULTS = RuleError, InputError
"""A reduction may run the rules in states that play never reaches, so one of these there proves nothing."""


class Start(NamedTuple):
    """Where play begins: the system whose steps are run, the variables' stored values, and `dc_shift`."""

    system: System
    slots: Sequence[Slot]
    tallies: Sequence[str]
    values: Sequence[int]
    shift: int
    turn: int | None = None


def start_of(setup: Setup, situation: Situation | None = None) -> Start:
    """Where a setup's play begins. Its system is a fresh one, so that it notes only what the steps consult."""
    declared = setup.checked()
    slots = declared.slots()
    values = [slot.stored_start for slot in slots]
    addresses = {(slot.name, slot.key): address for address, slot in enumerate(slots)}
    for name, value in (situation.values if situation else {}).items():
        if name not in addresses:
            raise InputError(f"{setup.system.name} has no variable {name[0]!r} with the key {name[1]!r}.")
        slot = slots[addresses[name]]
        _check_in_range(slot, value)
        values[addresses[name]] = value - slot.origin
    turn = situation.turn if situation else None
    return Start(setup.build(), slots, declared.all_tallies(), values, declared.dc_shift, turn)


def _check_in_range(slot: Slot, value: int) -> None:
    low, high = (0, 1) if isinstance(slot.variable, Flag) else (None, None)
    if isinstance(slot.variable, Count):
        low, high = slot.variable.low, slot.variable.high
    if (low is not None and value < low) or (high is not None and value > high):
        raise InputError(f"{slot} cannot be {value}: its least is {low} and its most is {high}.")


class Model:
    """Builds one chain for several starts, in which the states that they have in common are held once.

    The first start's system runs the steps of all. Each different shift has a lane; starts are listed lane by lane.

    Under optimal play a split step has `tree.subgames`. The pool tables know none, so with pools all steps stay whole.
    """

    def __init__(
        self,
        starts: Sequence[Start],
        optimal: bool,
        effort: Effort,
        trace: type[Trace] = Trace,
        ratio: Callable[[Any, Any], Any] | None = None,
        layout: Layout | None = None,
        may_split: bool = True,
    ) -> None:
        """`ratio` makes a chance from its numerator and its denominator. `trace` is the scene that the rules see."""
        self.starts, self.optimal, self.effort = starts, optimal, effort
        self._pilot_states = effort.heuristics.pilot_states
        self._trace = trace
        self._ratio = ratio or cache(Fraction)
        self._shifts = list(dict.fromkeys(start.shift for start in starts))
        self.start_lanes = [self._shifts.index(start.shift) for start in starts]
        self.tallies = starts[0].tallies
        self.wanted = self.tallies
        """The tallies that are to be worked out."""
        self._watched: Sequence[int] = ()
        self.work = EDGES_A_MODEL
        """What exploring has cost so far, counted in edges."""
        self.wasted_runs = 0
        """How often the rules were run for trees that were then given up."""
        self._refilled: set[int] = set()
        """The pools that have outgrown their fields as axes."""
        self._revealed: dict[Revealed, list[Cut]] = {}
        self._spread: Sequence[str] = ()
        has_pools = any(isinstance(slot.variable, Pool) for slot in starts[0].slots)
        can_split = may_split and trace is Trace and not (optimal and has_pools)
        self._plan = Plan(effort.heuristics.split_runs, starts[0].system.check_reads) if can_split else None
        self._reset(layout or Layout.guessed(starts[0].slots, [start.values for start in starts]))

    def _reset(self, layout: Layout) -> None:
        """Starts again with an empty tree."""
        self.tree = Tree(layout, self.tallies, self.optimal, self.effort.limits.cases)
        if len(self._shifts) > 1:
            path: Path = ShiftedPath(self.tree, self._revealed, self._shifts)
        else:
            path = Path(self.tree, self._revealed, self._ratio, self._shifts[0])
        path.spread = self._spread
        self.tracer = Tracer(self._scene_on(path), path)

    def _scene_on(self, path: Path) -> Trace:
        system, slots = self.starts[0].system, self.starts[0].slots
        if self._plan:
            return with_variables(SplittingTrace, slots)(system, slots, path, self._plan)
        return with_variables(self._trace, slots)(system, slots, path)

    @property
    def watched(self) -> Sequence[int]:
        """The addresses of variables that the caller reads off the states. These are never dead."""
        return self._watched

    @watched.setter
    def watched(self, addresses: Sequence[int]) -> None:
        """Such a caller shows the chain to the user, so steps stay whole, and tallies are as they were rolled."""
        self._watched = addresses
        self._plan = None
        self.keep_spread(self.tallies)

    def keep_spread(self, tallies: Sequence[str]) -> None:
        """Keeps the distribution of these tallies. Of dice that are added to any other, only the mean is right."""
        self._spread = tallies
        self._reset(self.tree.layout)

    def typical(self) -> Model:
        """The same starts under typical play."""
        return Model(self.starts, False, self.effort, layout=self.tree.layout)

    def carried_over(self, other: Model, codes: Sequence[int]) -> list[int]:
        """Translates the codes of another model's states into this one's. Each state must be at the start of a step."""
        layout, places = other.tree.layout, other.tree.places
        return [
            self.tree.layout.pack([layout.field(code, address) for address in range(len(layout.slots))])
            | self.tree.place(places[code & layout.place_mask].then).number
            for code in codes
        ]

    def retrying(self, work: Callable[[], T]) -> T:
        """Does some work on the tree, and starts again whenever a guess about the tree proves wrong."""
        while True:
            tree = self.tree
            try:
                return work()
            except Overflow as overflow:
                self._reset(self.tree.layout.widened(overflow))
            except AskedAfterChoice as asked:
                cuts = self._revealed.setdefault(asked.step, [])
                if asked.cut is None or len(cuts) >= MOST_CUTS:
                    cuts[:] = [None]
                else:
                    cuts.append(asked.cut)
                self._reset(self.tree.layout)
            except CannotSplit as refused:
                assert self._plan
                self._plan.whole.add(refused.step)
                self._reset(self.tree.layout)
            except Retrace:
                self._reset(self.tree.layout.with_room_for_places())
            except MemoryError:
                raise LimitError(
                    "The challenge passed the limit of this machine's memory. Make it or the party smaller."
                ) from None
            self.wasted_runs += tree.runs

    def first_place(self, start: Start) -> StepPlace:
        """The place of the step with which play begins."""
        system = self.starts[0].system
        step = system.start() if start.turn is None else then(system.take_turn, start.turn)
        return self.tree.place(step)

    def codes(self) -> list[int]:
        """The starts' states. They hold only for the present tree, so ask again inside `retrying`."""
        return [self.tree.layout.pack(start.values) | self.first_place(start).number for start in self.starts]

    def explorer(self, codes: Sequence[int] | None = None, reduction: Reduction | None = None) -> Explorer:
        """A search that has not begun: from these states, or else from the starts."""
        return Explorer(self.tracer, codes or self.codes(), self.effort, reduction or Reduction(), self.start_lanes)

    def explore(self, codes: Sequence[int] | None = None, axes_from: float = inf) -> Explorer:
        """Finds all states, with whatever reductions pay. Past `axes_from` states, pools become axes if they can.

        A pilot explores with no reduction for a while, and the reductions are guessed from what it has found.
        """
        pilot = self.explorer(codes)
        explorer = None
        if not pilot.run(min(self._pilot_states, axes_from)):
            follow_open_counts(pilot)
            if axes_from < inf:
                explorer = _first_that_holds(lambda guess: self._with_pool_axes(pilot, axes_from, guess))
            explorer = explorer or self._with_symmetry(pilot)
        explorer = explorer or _first_that_holds(lambda _: self._without_dead(pilot)) or pilot
        explorer.run()
        self.work += explorer.edges * len(self._shifts) + EDGES_A_LEAF * len(self.tree.leaves)
        return explorer

    def has_choices(self, codes: Sequence[int]) -> bool:
        """Whether play from these states may come to a choice that is open. If not, typical play is the only play."""
        if not self.optimal:
            return False
        pilot = self.explorer(codes)
        finished = False
        while not (self.tree.met_choice or finished or pilot.numbering.count > self._pilot_states):
            finished = pilot.run(2 * pilot.numbering.count)
        if self.tree.met_choice or finished:
            return self.tree.met_choice
        typical = self.typical()  # which meets the first choice too, and stays small after it
        typical.retrying(lambda: typical.explore(typical.carried_over(self, codes), self._pilot_states))
        return typical.tree.met_choice

    def _with_symmetry(self, pilot: Explorer) -> Explorer | None:
        """Explores again without telling alike characters apart. None if that saves little, or the rules do."""
        layout = self.tree.layout
        has_turns = any(place.then.arguments for place in self.tree.places)
        if self._watched or has_turns or pilot.run(self._pilot_states):
            return None
        # The proof runs the rules in states that play never reaches, so it has a tree of its own.
        limits = replace(self.effort.limits, cases=MOST_PROOF_LEAVES)
        prover = Model(self.starts, False, replace(self.effort, limits=limits), layout=layout)
        prover.watched = ()  # which keeps its steps whole

        def leaves_at(code: int, axes: frozenset[int]) -> list[Leaf] | None:
            if self.tree.mid_step or (self.optimal and self.tree.met_choice):
                return None
            prover.tree.use_axes(axes)
            try:
                _, labels = prover.tracer.descend(np.array(prover.carried_over(self, [code]), layout.dtype))
            except (Overflow, LimitError, *RULE_FAULTS):
                return None
            return [prover.tree.leaves[label] for label in labels.tolist()]

        symmetry = PartySymmetry(layout, self.starts[0].system.party, leaves_at)
        codes = pilot.numbering.codes
        if count_distinct(symmetry.sorted(codes)) * self.effort.heuristics.least_symmetry_gain >= len(codes):
            return None
        explorer = self.explorer(pilot.start_codes, Reduction(symmetry=symmetry))
        try:
            explorer.run()
        except ReductionFailed:
            return None
        return explorer

    def _without_dead(self, pilot: Explorer) -> Explorer | None:
        """Explores again with dead variables cleared. None if the chain is small, or that saves few states."""
        if pilot.run(self._pilot_states):
            return None
        live = without_dead(self.tree, pilot.numbering.codes)
        if not live:
            return None
        explorer = self.explorer(pilot.start_codes, Reduction(live=self._with_watched(live)))
        explorer.run()
        return explorer

    def _with_pool_axes(self, pilot: Explorer, axes_from: float, guess: int) -> Explorer | None:
        """Explores with pools as axes. None if none can be, or if there are no more states than `axes_from`."""
        layout, codes = self.tree.layout, pilot.numbering.codes
        axes = pool_axes(self.tree, codes, self._refilled)
        if not axes:
            return None
        if not self._take_blows(axes) and axes_from < self._pilot_states and pilot.run(self._pilot_states):
            return None  # such a chain is soon solved as it is, and its axes may be all that bounds some other count
        cells = self._cells(axes)
        looks_small = count_distinct(codes & ~layout.mask_of(axes)) * cells < axes_from / 4
        if looks_small and pilot.run(axes_from / 4):
            return None
        explorer = self._on_axes(pilot, Reduction(axes), guess, inf)
        if not explorer:
            return None
        # Not every cell of every abstract state can be reached, so near the threshold the states are counted.
        at_most = explorer.numbering.count * cells
        if at_most <= axes_from or (at_most <= 6 * axes_from and pilot.run(axes_from)):
            return None
        return explorer

    def explore_bundled(self, codes: Sequence[int], lane: int, most: Callable[[int], float]) -> Explorer | None:
        """One lane's abstract states, with pools as axes and leaves bundled, unless they pass `most(cells)`.

        None also for a small chain, and for one whose axes only count down by ones: nothing is then to be bundled.
        """

        def attempt(guess: int) -> Explorer | None:
            axes = pool_axes(self.tree, pilot.numbering.codes, self._refilled)
            if not axes or not self._take_blows(axes):
                return None
            return self._on_axes(pilot, Reduction(axes, bundled=True), guess, most(self._cells(axes)))

        pilot = Explorer(self.tracer, codes, self.effort, Reduction(), [lane])
        return None if pilot.run(self._pilot_states) else _first_that_holds(attempt)

    def _on_axes(self, pilot: Explorer, reduction: Reduction, guess: int, most: float) -> Explorer | None:
        """The pilot's search again, with these axes. None if it goes too deep, or past `most` abstract states."""
        # Axes mean a fresh start anyway, so the first guesses clear dead variables however little that seems to save.
        live = live_fields(self.tree) if guess < MOST_GUESSES // 2 else without_dead(self.tree, pilot.numbering.codes)
        reduction = reduction._replace(live=self._with_watched(live))
        explorer = Explorer(self.tracer, pilot.start_codes, self.effort, reduction, pilot.lanes)
        try:
            return explorer if explorer.run(most, MOST_STEPS_WITH_AXES) else None
        except Overflow as overflow:
            if overflow.address not in reduction.axes:
                raise
            self._refilled.add(overflow.address)
            raise ReductionFailed from None

    def _take_blows(self, axes: Sequence[int]) -> bool:
        """Whether any of these axes does more than count down by ones."""
        damage = (-leaf.adds.get(address, 0) for leaf in self.tree.leaves for address in axes)
        return max(damage, default=0) >= self.effort.heuristics.least_bundled_damage

    def _cells(self, axes: Sequence[int]) -> int:
        return prod(pool_size(self.tree.layout, address) for address in axes)

    def _with_watched(self, live: Sequence[int]) -> tuple[int, ...]:
        """These masks of live fields, with the watched variables live everywhere."""
        watched = self.tree.layout.mask_of(set(self._watched))
        return tuple(fields | watched for fields in live)


def model_of(setup: Setup, play: Play, effort: Effort, situation: Situation | None = None) -> Model:
    """The model of one setup, from its start or from a situation."""
    return Model([start_of(setup, situation)], play == "optimal", effort)


def _first_that_holds(attempt: Callable[[int], Explorer | None]) -> Explorer | None:
    """Tries a reduction, and starts again whenever a new leaf refutes it. None if no attempt holds.

    Each attempt is given its number, and guesses from all the leaves met so far.
    """
    for guess in range(MOST_GUESSES):
        try:
            return attempt(guess)
        except ReductionFailed:
            continue
        except RULE_FAULTS:
            break
    return None
