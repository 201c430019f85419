"""One run of a step on one state, recorded as a path in the tree: what it asked, rolled, chose and wrote.

This is concolic execution. A run replays the known route from the step's root to an unseen node. From there it adds
new nodes: at a test it goes the way of its own state, and at a roll or a choice it takes the first side and leaves the
others waiting for later runs. Rules see variables and dice as lazy numbers, whose sources turn comparisons into nodes.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import floor
from operator import mul
from typing import Any, NoReturn

from markov_skill.engine.layout import Overflow
from markov_skill.engine.lazy import Lazy, LazySource, find_value, plain
from markov_skill.engine.linked import Links
from markov_skill.engine.tree import (
    CHANCE,
    CHOICE,
    CUT,
    FACE,
    PAUSE,
    PICK,
    TEST,
    THROW,
    Call,
    Join,
    Leaf,
    NodeQuestion,
    StepPlace,
    Tree,
)
from markov_skill.errors import LimitError, RuleError
from markov_skill.rules import Count, Dice, Ending, Next, Pool, Then, Track
from markov_skill.rules.dice.joint import ScoreTerms
from markov_skill.rules.dice.pmf import Pmf

RANDOM = frozenset({CUT, FACE, PICK, CHANCE, THROW})
"""The kinds of node at which chance decides."""
NEVER_LAZY = frozenset({int, bool, str, type(None)})
Cut = int | tuple[int] | None
"""Where a die is told apart: at a total, at a total less the shift, or at every face."""
Revealed = str | tuple[str, ScoreTerms]
"""A step's name, for the totals of its dice; or that with the `ScoreTerms` of a score of its single dice."""


class AskedAfterChoice(Exception):
    """A rule asked about a die after a choice, so the players should have known the answer as they chose."""

    def __init__(self, step: Revealed, cut: Cut) -> None:
        self.step, self.cut = step, cut


class DeadEnd(Exception):
    """The option that this run took is not allowed, or no lane can take its path."""


class CannotSplit(Exception):
    """This step must be traced whole."""

    def __init__(self, step: str) -> None:
        self.step = step


class RunOver(Exception):
    """The run has made its leaves in the middle of its step."""


class Path:
    """Records one run of a step at a time, as a path from the step's root to a leaf.

    `revealed` lists, by step, the cuts at which dice are revealed before a choice. `ratio` makes a chance from its
    numerator and its denominator.
    """

    def __init__(
        self, tree: Tree, revealed: dict[Revealed, list[Cut]], ratio: Callable[[Any, Any], Any], dc_shift: Any
    ) -> None:
        self.tree = tree
        self.revealed = revealed
        self.ratio = ratio
        self.dc_shift = dc_shift
        self.waiting: list[int] = []
        """The unseen sides of the forks that runs have passed."""
        self.spread: Collection[str] = ()
        """The tallies whose distribution is wanted. Of the dice that are added to any other, the mean will do."""

    def begin(self, node: int, code: int, repeats: Leaf | None = None) -> None:
        """Starts a run of the state `code` towards this node. A run that `repeats` a leaf must end in the same one."""
        tree = self.tree
        self.place = tree.place_of[node]
        self._code = code
        self._repeats = repeats
        self._route: list[int] = []
        """The nodes that are still to be replayed, the next one last."""
        self._joins: dict[int, tuple[Join, int]] = {}
        """By call that is still to be skipped, its join and that join's root."""
        while True:
            self._route += tree.route(node)
            self.node = tree.place_of[node].root
            join = tree.mid_step.get(tree.place_of[self.node].number)
            if not isinstance(join, Join):
                break
            self._joins[join.call.number] = join, self.node
            node = join.call.node
        self._begin_run()

    def _begin_run(self) -> None:
        self.guards: dict[int, tuple[int, int]] = {}
        self.dice: list[Die] = []
        self._links: Links | None = None
        self._values: dict[int, Any] = {}
        self._start_values: dict[int, StartValue] = {}
        self._written: set[int] = set()
        self._events = 0
        self.asked = 0
        """How many nodes the run has passed."""
        self._pending_at_calls: list[dict[int, Any]] = []
        self.dice_stay_lazy = False
        self._begin_transition()

    def _begin_transition(self) -> None:
        self.chance: tuple[Any, Any] = 1, 1
        """A numerator and a denominator."""
        self.option: tuple[int, ...] = ()
        self.rolled_at = -1
        """The first node that chance decided, if any."""
        self._tallies: dict[str, int] = {}
        self._lazy_tallies: list[tuple[str, Lazy]] = []
        self._tested_before_tally: tuple[int, ...] = ()

    def ask(self, question: NodeQuestion, answers: int) -> int:
        """Goes down one node, and gives the answer's number."""
        tree, node = self.tree, self.node
        self.asked += 1
        if self.rolled_at < 0 and question[0] in RANDOM:
            self.rolled_at = node
        if self._route:
            if tree.questions[node] != question:
                raise self._impure()
            self.node = self._route.pop()
        elif self._repeats or self._joins:
            raise self._impure()
        else:
            first = tree.split(node, question, answers)
            self.node = first + self._first_answer(question, first, answers)
        return self.node - tree.children[node]

    def _first_answer(self, question: NodeQuestion, first_child: int, answers: int) -> int:
        """At a new node, a test goes the way of the run's state. Any other fork leaves its later sides waiting."""
        if question[0] == TEST:
            _, address, cut = question
            if self.tree.guided or address not in self.tree.axes:
                return int(self.tree.layout.field(self._code, address) >= cut)
        self.waiting.extend(range(first_child + answers - 1, first_child, -1))
        return 0

    def weigh(self, numerator: Any, denominator: Any) -> None:
        """Multiplies the path's chance."""
        self.chance = self.chance[0] * numerator, self.chance[1] * denominator

    def by_lane(self, number: Any) -> tuple[int, tuple[int, ...]]:
        """A number, and what each lane adds to it."""
        return int(number), (0,)

    def chance_by_lane(self, numerators: Sequence[int], denominators: Sequence[int]) -> Any:
        return self.ratio(numerators[0], denominators[0])

    def next_event(self) -> int:
        self._events += 1
        return self._events - 1

    def roll(self, dice: Dice) -> Die:
        self.dice.append(Die(self, dice, dice.pmf.totals, dice.pmf.weight_before))
        return self.dice[-1]

    def score(self, terms: ScoreTerms) -> ScoreDie:
        """A sum of scores of this run's rolls."""
        if self._links is None:
            self._links = Links()
        links = self._links
        rolls = [die for die in self.dice if die.event in dict(terms)]
        for die in rolls:
            if not die.links and not die.can_be_linked():
                die.reveal(None)
            links.add_roll(die.event, die.dice, die)
        source = links.source(terms, lambda dice: ScoreDie(self, dice, terms, rolls))
        assert isinstance(source, ScoreDie)
        return source

    def _reveal_scores(self) -> None:
        """Reveals the scores of the latest rolls that the rules are known to ask about after the choice."""
        unsealed = {die.event for die in self.dice if not die.sealed}
        for key in self.revealed if unsealed else ():
            if isinstance(key, tuple) and key[0] == self.place.name and unsealed.issuperset(dict(key[1])):
                self.score(key[1]).reveal(None)

    def load(self, address: int) -> Any:
        """A variable's stored value, which is lazy until this run writes to it."""
        if address not in self._values:
            self._start_values[address] = StartValue(self, address)
            self._values[address] = Lazy(self._start_values[address])
        return self._values[address]

    def store(self, address: int, value: int) -> None:
        self._values[address] = value
        self._written.add(address)

    def tally(self, name: str, amount: Any) -> None:
        by_total = amount.by_total() if isinstance(amount, Lazy) and name not in self.spread else None
        if by_total and not (by_total[0].sealed and self.tree.optimal):  # players who choose may care for the total
            self._lazy_tallies.append((name, amount))
            amount = 0
        self._tallies[name] = self._tallies.get(name, 0) + int(amount)
        self._tested_before_tally = tuple(self.guards)

    def _add_means(self) -> None:
        """Adds the mean of the dice that went to each tally, given all that the path knows of them.

        Tallies are whole, so a mean of 3 1/4 is 3, and 1 more with a chance of 1/4.
        """
        means: dict[str, Fraction] = {}
        for name, amount in self._lazy_tallies:
            means[name] = means.get(name, 0) + _mean(amount)
        for name, mean in means.items():
            self._tallies[name] += floor(mean) + self.happens(None, mean % 1)

    def happens(self, event: int | None, chance: Fraction) -> bool:
        """Forks on something that has this chance."""
        if not 0 < chance < 1:
            return chance >= 1
        happens = self.ask((CHANCE, event, chance), 2)
        self.weigh(chance.numerator if happens else chance.denominator - chance.numerator, chance.denominator)
        return bool(happens)

    def reveal_dice(self) -> None:
        """Before a choice, reveals as much of the dice as the rules go on to ask, since the players can see them."""
        self._reveal_scores()
        for die in self.dice:
            for cut in self.revealed.get(self.place.name, ()):
                die.reveal(cut)
            die.sealed = True

    def choose(self, options: int) -> int:
        """Branches over so many options, and gives the one that this run takes.

        A choice after a roll gets a state of its own: the same variables, at a new place.
        """
        if self.rolled_at >= 0:
            self._pause()
        self.option += (self.ask((CHOICE, self.next_event(), options), options),)
        return self.option[-1]

    def _pause(self) -> None:
        """Ends the transition here, and goes on from a new place at which the players choose."""
        self._add_means()
        if self._route or self._repeats:
            self.ask((PAUSE,), 1)
        else:
            child = self.tree.pause(self.node)
            self._add_leaf(self.tree.place_of[child].number, {}, {})
            self.node = child
        self._begin_transition()

    def finish(self, onward: Next) -> None:
        """Ends the run in a leaf."""
        if isinstance(onward, Ending):
            ending = self.tree.ending_number(plain(onward) if onward.details else onward)
            self._add_means()
            self._add_leaf(~ending, {}, {})
            return
        if not NEVER_LAZY.issuperset(map(type, onward.arguments)):
            onward = Then(onward.step, plain(onward.arguments))
        sets, adds = self._writes()
        place = self.tree.place(onward)
        self._add_means()
        self._add_leaf(place.number, sets, adds)

    # Split steps

    @cached_property
    def limited(self) -> frozenset[int]:
        """The tracks and pools. A state never holds one past its limit, so they are written only as a step ends."""
        slots = self.tree.layout.slots
        return frozenset(address for address, slot in enumerate(slots) if isinstance(slot.variable, Track | Pool))

    def pending(self) -> frozenset[int]:
        return self.limited & self._written

    def enter_call(self) -> Call | Join:
        """Gives the call; or its join, if the run is to skip it and go on from there."""
        self.reveal_dice()  # paths meet after the call, so whatever it learns of earlier dice would be lost
        call = Call(self.node, len(self._pending_at_calls), self._events)
        self._pending_at_calls.append({address: self._values[address] for address in self.pending()})
        if call.number not in self._joins:
            return call
        join, self.node = self._joins.pop(call.number)
        if join.call != call:
            raise self._impure()
        self._written &= self.limited
        for by_address in (self._values, self._start_values, self.guards):
            for address in by_address.keys() - self.limited:
                del by_address[address]
        self._begin_transition()
        return join

    def writes_within(self, call: Call) -> tuple[dict[int, int], dict[int, int]]:
        """What the step has written since it last left a state, but for tracks and pools."""
        before = self._pending_at_calls[call.number]
        if any(self._values[address] is not before.get(address) for address in self.pending()):
            raise CannotSplit(self.place.name)
        try:
            return self._writes(self.limited)
        except RuleError:  # a count is out of its range, and may come back before the step ends
            raise CannotSplit(self.place.name) from None

    def leave_for(self, place: StepPlace, sets: dict[int, int], adds: dict[int, int]) -> NoReturn:
        """Ends the run in a leaf that leads to a place in the middle of the step."""
        self._add_means()
        self._add_leaf(place.number, sets, adds)
        self.tree.events_before[self.node] = self._events
        raise RunOver

    def fork_into(self, count: int) -> range:
        """Makes the node fork at random, and gives its children, which `add_leaf_at` must then make leaves."""
        self.rolled_at = self.node
        first = self.tree.split(self.node, (THROW, count), count)
        return range(first, first + count)

    def add_leaf_at(
        self, node: int, target: int, chance: Any, sets: dict[int, int], adds: dict[int, int], tallies: dict[str, int]
    ) -> None:
        option = self.tree.option_number(())
        place, guards = self.place.number, self.guards
        leaf = Leaf(node, place, target, chance, option, self.rolled_at, guards, sets, adds, tallies, tuple(guards))
        self.tree.add_leaf(leaf)

    def _add_leaf(self, target: int, sets: dict[int, int], adds: dict[int, int]) -> None:
        tree, node = self.tree, self.node
        leaf = Leaf(
            node=node,
            place=tree.place_of[node].number,
            target=target,
            chance=self.ratio(*self.chance),
            option=tree.option_number(self.option),
            chosen_at=node if self.rolled_at < 0 else self.rolled_at,
            guards=self.guards.copy(),
            sets=sets,
            adds=adds,
            tallies=self._tallies,
            tested_before_tally=self._tested_before_tally,
        )
        if self._route or self._joins or (self._repeats and leaf != self._repeats):
            raise self._impure()
        if not self._repeats:
            tree.add_leaf(leaf)

    def _writes(self, besides: frozenset[int] = frozenset()) -> tuple[dict[int, int], dict[int, int]]:
        """What the step set each variable to, and what it added to those that it only moved."""
        sets = {}
        adds = {}
        for address in sorted(self._written - besides):
            value = self._values[address]
            if isinstance(value, Lazy) and value.source is self._start_values.get(address) and value.sign > 0:
                if value.offset:
                    adds[address] = value.offset
            else:
                value = int(value)
                sets[address] = value
            low, high = self.tree.layout.ranges[address]
            if value < low or value > high:
                raise self._out_of_range(address, int(value))
        return sets, adds

    def _out_of_range(self, address: int, value: int) -> Exception:
        slot = self.tree.layout.slots[address]
        count = slot.variable
        if isinstance(count, Count):
            if count.low is not None and value < count.low:
                return RuleError(f"{slot} falls to {value}, under its least, {count.low}. Stop it there in the rule.")
            if count.high is not None and value > count.high:
                return RuleError(f"{slot} rises to {value}, over its most, {count.high}. Stop it there in the rule.")
        return Overflow(address, value)

    def _impure(self) -> RuleError:
        return RuleError(
            f"{self.place.name} did two different things in the same situation. A step must use only the scene's "
            "dice and variables: no random numbers or memory of its own."
        )


def _mean(number: Lazy) -> Fraction:
    by_total = number.by_total()
    if by_total is None:
        return Fraction(int(number))
    die, values = by_total
    weights = die.weights()
    return Fraction(sum(map(mul, values, weights)), sum(weights))


class StartValue(LazySource):
    """A variable's stored value at the start of the step, or at the latest join."""

    __slots__ = ("address", "path")
    rank = 1

    def __init__(self, path: Path, address: int) -> None:
        self.path, self.address = path, address
        self.low, self.high = path.tree.layout.ranges[address]

    def under(self, cut: int) -> bool:
        if self.low < cut <= self.high:
            if self.path._start_values.get(self.address) is not self:  # it was read before a join
                raise CannotSplit(self.path.place.name)
            if self.path.ask((TEST, self.address, cut), 2):
                self.low = cut
            else:
                self.high = cut - 1
            self.path.guards[self.address] = self.low, self.high
        return self.high < cut

    def resolve(self) -> int:
        if self.low == self.high:
            return self.low
        start = self.path.tree.layout.slots[self.address].stored_start
        return find_value(self, min(max(start, self.low), self.high))


class Die(LazySource):
    """A roll whose total is known to be among `totals[first:end]`. `before[i]` is the weight of `totals[:i]`.

    It is `sealed` once a choice has followed it: all that the rules ask of it must have been revealed by then.
    """

    __slots__ = ("before", "dice", "end", "event", "first", "links", "path", "sealed", "stays_lazy", "totals")

    def __init__(self, path: Path, dice: Dice, totals: Sequence[int], before: Sequence[Any], event: Any = None) -> None:
        self.path, self.dice = path, dice
        self.totals, self.before = totals, before
        self.event = event or path.next_event()
        self.links: Links | None = None
        self.sealed = False
        self.stays_lazy = path.dice_stay_lazy
        self._keep_totals(0, len(totals))

    @property
    def is_unbounded(self) -> bool:
        """Whether its last total stands for all higher ones, as on an exploding die."""
        return self.dice.pmf.open and self.high == self.dice.pmf.totals[-1]

    @property
    def rank(self) -> int:  # type: ignore[override]
        return 3 if self.is_unbounded else 0

    def can_be_linked(self) -> bool:
        """Whether `low` and `high` say all that is known of it. If not, it is revealed before it is linked."""
        return type(self) is Die

    def by_total(self) -> tuple[Die, list[int]] | None:
        if self.links or self.is_unbounded or not self.can_be_linked():
            return None
        return self, list(self.totals[self.first : self.end])

    def weights(self) -> list[int]:
        """Of the totals that are left."""
        return [after - before for before, after in pairwise(self.before[self.first : self.end + 1])]

    def restrict(self, pmf: Pmf) -> None:
        self.totals, self.before = pmf.totals, pmf.weight_before
        self._keep_totals(0, len(pmf.totals))

    def under(self, cut: int) -> bool:
        if self.links and self.low < cut <= self.high:
            self.links.condition(self)
        if self.low < cut <= self.high:
            self.check_unsealed(cut)
            index = bisect_left(self.totals, cut)
            if self.path.ask((CUT, self.event, cut), 2):
                self._narrow(index, self.end)
            else:
                self._narrow(self.first, index)
        elif cut > self.high and self.is_unbounded and not self.under(self.high):
            raise self.too_high()
        return self.high < cut

    def resolve(self) -> int:
        if self.links and self.is_unbounded:
            self.links.condition(self)  # what is known of the same dice may bound it
        if self.is_unbounded:
            raise self.too_high()
        self.reveal(None)
        return self.low

    def reveal(self, cut: Any) -> None:
        """Asks on which side of the cut it lies, or with None for its exact total."""
        if self.links and cut is None and self.low < self.high:
            self.links.condition(self)
        if cut is not None:
            self.under(cut)
        elif self.low < self.high:
            self.check_unsealed(None)
            totals = tuple(self.totals[self.first : self.end])
            index = self.first + self.path.ask((FACE, self.event, totals), len(totals))
            self._narrow(index, index + 1)

    def check_unsealed(self, cut: Cut) -> None:
        if self.sealed:
            raise AskedAfterChoice(self.path.place.name, cut)

    def too_high(self) -> LimitError:
        name = self.dice.text or "A count among exploding dice"
        return LimitError(
            f"{name} has no highest total, and a rule tells totals apart past the limit of {self.totals[-1]}. "
            "Cap it before it is used, as in min(20, total)."
        )

    def _narrow(self, first: int, end: int) -> None:
        """Keeps only `totals[first:end]`, and multiplies the path's chance by their share."""
        before = self.before
        self.path.weigh(before[end] - before[first], before[self.end] - before[self.first])
        self._keep_totals(first, end)

    def _keep_totals(self, first: int, end: int) -> None:
        self.first, self.end = first, end
        self.low = self.totals[first]
        self.high = self.totals[end - 1]


class ScoreDie(Die):
    """A sum of scores of the single dice of some `rolls`. In place of an event it has their events, dice and scores."""

    __slots__ = ("rolls", "terms")

    def __init__(self, path: Path, dice: Dice, terms: ScoreTerms, rolls: Sequence[Die]) -> None:
        event = tuple((die.event, die.dice, dict(terms)[die.event]) for die in rolls)
        super().__init__(path, dice, dice.pmf.totals, dice.pmf.weight_before, event)
        self.rolls, self.terms = rolls, terms

    def check_unsealed(self, cut: Cut) -> None:
        if any(die.sealed for die in self.rolls):
            raise AskedAfterChoice((self.path.place.name, self.terms), None)
