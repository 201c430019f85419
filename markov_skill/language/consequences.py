"""`on_miss`, `on_pass`, `on_clear` and `[[threshold]]` in play. They use the counters, tallies and events of any rule.

A check's row is drawn as the check is counted, since it may change the check's worth. It happens next, before the
rules at "after check". Thresholds are tested after that, and whenever else one of their counts changes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from markov_skill.errors import InputError, suggest
from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import REACH, Counter, Moment
from markov_skill.language.compiler.formulas import condition
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.syntax import Node, number, parse_effects, parse_formula
from markov_skill.language.compiler.vocabulary import COUNTS, Vocabulary
from markov_skill.language.conditions import EXHAUSTION, Exhaustion
from markov_skill.language.consequence_keys import MOST_RAISE
from markov_skill.language.consequence_records import general_keys, rows_for, threshold_of
from markov_skill.language.consequence_row import LOST, RAISED, Row, draw_row, has_no_turn_order
from markov_skill.language.declarations import new_name
from markov_skill.language.shapes import Entry, Written
from markov_skill.language.source import Place
from markov_skill.rules import Check, Scene, System
from markov_skill.rules.consequence import EVERYONE, RANDOM, ROLLER
from markov_skill.rules.counting import settle
from markov_skill.rules.course import MOVING_ON, course_of
from markov_skill.rules.text import name_key
from markov_skill.rules.text import words as in_words

ACTING = "acting now"
"""A counter that no file can name: the position of the one whose turn it is, or 0."""
WAY_CLEARED = "a way's on_clear"
Where = tuple[str, int, int]
"""An occasion, such as "on_miss", with the places of an obstacle and of its way, from 0."""


def _written_tables(system: System) -> Iterator[tuple[Where, list[Entry]]]:
    """A game without obstacles is taken as one, which has only what the file itself says."""
    obstacles: Sequence[Mapping[str, Any]] = getattr(system, "entries", [{}])
    for place, obstacle in enumerate(obstacles):
        yield ("on_clear", place, 0), rows_for(system, "on_clear", obstacle)
        for way_place, way in enumerate(obstacle.get("way", [{}])):
            yield ("on_miss", place, way_place), rows_for(system, "on_miss", way, obstacle)
            yield ("on_pass", place, way_place), rows_for(system, "on_pass", way, obstacle)
            yield (WAY_CLEARED, place, way_place), way.get("on_clear", [])


class Consequences:
    """Those of one challenge. It declares its names at once, so that the files' rules can use them."""

    def __init__(self, words: Vocabulary) -> None:
        self.words, system = words, words.system
        written = dict(_written_tables(system))
        thresholds = general_keys(system).get("threshold", [])
        entries = {id(entry): entry for table in (*written.values(), thresholds) for entry in table}
        self.tallies = self._declare_tallies(list(entries.values()))
        rows = {key: Row(place, entry, words) for place, (key, entry) in enumerate(entries.items())}
        self.rows = list(rows.values())
        self.place = self.rows[0].entry.place if self.rows else None
        """Where its `rules` are said to stand."""
        self.tables = {where: [rows[id(entry)] for entry in table] for where, table in written.items()}
        self._refuse_unfit()
        self.watched: set[str] = set()
        """The variables that the thresholds read."""
        self.thresholds = [(self._test_of(entry), rows[id(entry)]) for entry in thresholds]
        self._declare_counters()

    def _declare_tallies(self, entries: Sequence[Entry]) -> tuple[str, ...]:
        """Returns those that no file has listed, the gravest first."""
        words = self.words
        names = [name for name in (EXHAUSTION, "damage") if any(entry.get(name) for entry in entries)]
        for entry in entries:
            for typed in entry.get("costs", ()):
                place = entry.place.at("costs", typed)
                name = new_name(name_key(typed), place)
                if name in (*COUNTS, *words.borrowed, EXHAUSTION, "win", "loss", "partial", "never"):
                    way_out = "Use counts_as or progress." if name in (*COUNTS, "progress") else "Rename it."
                    way_out = "Write exhaustion = 1 beside costs." if name == EXHAUSTION else way_out
                    raise place.error(f"{name} cannot be a cost, since it means something already. {way_out}")
                names.append(name)
        if EXHAUSTION in names and EXHAUSTION not in words.counters:  # a file's own counter has its own rules
            is_taken = words.is_own_name(EXHAUSTION) or EXHAUSTION in words.values
            words.exhaustion = Exhaustion("levels of exhaustion" if is_taken else EXHAUSTION)
            words.counters[words.exhaustion.name] = words.exhaustion
        added = tuple(name for name in dict.fromkeys(names) if name not in words.tallies)
        words.tallies += tuple(name for name in added if name not in words.owners and name not in words.values)
        for name in words.counters.keys() & names:
            words.counters[name].stride = REACH
        return added

    def _refuse_unfit(self) -> None:
        for row in self.at("on_clear", WAY_CLEARED):
            row.entry.refuse(["counts_as"], "counts_as is for a check. Move it to on_pass or on_miss.")
            if row.record.progress < 0:
                raise row.entry.place.at("progress").error(
                    "This progress goes to the next obstacle, which has none to lose. Raise its needs instead."
                )
        for row in self.at(WAY_CLEARED):
            row.entry.refuse(["progress", "move_on"], "A way that is cleared takes no {key}. Give it to the obstacle.")
        if self.words.system.has_obstacles:
            return
        places = [row.entry.place for row in self.at("on_clear")]
        places += [row.entry.place.at(key) for row in self.rows for key in ("progress", "move_on") if key in row.entry]
        if places:
            raise places[0].error("This is for obstacles, and there are none. Add an [[obstacle]], or remove it.")

    def finish(self) -> None:
        """Once all rules are compiled, since the failures and the levels are counted only if something reads them."""
        if exhaustion := self.words.exhaustion:
            exhaustion.is_read = exhaustion.name in self.words.used
        if "failures" not in self.words.counters and "failures" not in self.words.borrowed:
            cause = "This game counts no failures, so counts_as would change nothing. Use progress = -1 instead."
            for row in self.at("on_miss"):
                row.entry.refuse(["counts_as"], cause)

    def at(self, *occasions: str) -> list[Row]:
        return [row for where, table in self.tables.items() if where[0] in occasions for row in table]

    def _test_of(self, entry: Entry) -> Callable[[Moment], bool]:
        scope, tests = Scope(self.words, entry.place, "in a threshold", ["play"]), []
        for name, count in threshold_of(self.words.system, entry).reaches.items():
            place = entry.place.at(name if name in entry else "reaches")
            try:
                tests.append(condition(Written(Node(">=", None, (Node("name", name), number(count))), place), scope))
            except InputError:
                if name in entry:
                    raise
                totals = ["rounds", *(each for each in self.words.tallies if each != EXHAUSTION)]
                cause = f"A threshold waits for a cost or a count of the whole party, and {name[:60]!r} is none."
                raise place.error(f"{cause} {suggest(name, totals)}") from None
        self.watched |= scope.used
        return lambda moment: any(test(moment) for test in tests)

    def _declare_counters(self) -> None:
        counters, records = self.words.counters, [row.record for row in self.rows]
        if any(record.raise_dcs for record in records):
            counters[RAISED] = Counter(RAISED, None, 0, -MOST_RAISE, MOST_RAISE)
            counters[RAISED].shown = "All DCs have moved by {value:+}"
        if any(record.lose_turn for record in records):
            counters[LOST] = Counter(LOST, None, 0, 0, 2).kept_per(["character"], ())
            counters[LOST].shown = "{who} loses a turn"
        if any(record.move_on for record in records):
            counters[MOVING_ON] = Counter(MOVING_ON, None)
        unrolled = [*self.at("on_clear", WAY_CLEARED), *(row for _, row in self.thresholds)]
        if any(row.record.hits_roller for row in unrolled):
            counters[ACTING] = Counter(ACTING, None)
        for _, row in self.thresholds:
            counters[_met(row)] = Counter(_met(row), None)

    def rules(self) -> Iterator[Entry]:
        """Those that carry out what a consequence has left behind. They come after the files' own."""
        counters, place = self.words.counters, self.place
        if place is None:
            return
        if RAISED in counters:
            yield _rule("before roll", "raised_dcs", "dc += raised_dcs", place)
        if LOST in counters and self.words.system.has_obstacles:
            yield _rule("skill choice", "lost_turns", "forbid", place)  # so that nobody counts on him
        if LOST in counters and has_no_turn_order(self.words):
            yield _rule("turn start", "lost_turns", "skip", place)
            yield _rule("round end", "true", "for everyone with lost_turns: lost_turns -= 1", place)
        elif LOST in counters:
            yield _rule("turn start", "lost_turns", "lost_turns = 0, skip", place)

    # The hooks

    def consequences(self) -> Consequences:
        """The counting of a check asks for its `CheckConsequences`, which are the methods from `follow` on."""
        return self

    def _table(self, scene: Scene, occasion: str) -> list[Row]:
        if not scene.system.has_obstacles:
            return self.tables[occasion, 0, 0]
        way = 0 if occasion == "on_clear" else course_of(scene).written_way(scene)
        return self.tables[occasion, int(scene.obstacle) - 1, way]

    def follow(self, scene: Scene, check: Check) -> bool:
        """A group's result has a row only for what applies once."""
        table = self._table(scene, "on_pass" if check else "on_miss")
        return not all(map(_is_only_for_roller, table)) if check.is_group_result else bool(table)

    def draw(self, scene: Scene, check: Check) -> int | None:
        occasion, count = ("on_pass", "successes") if check else ("on_miss", "failures")
        if not self.follow(scene, check) or (row := draw_row(scene, self._table(scene, occasion), occasion)) is None:
            return None
        if row.record.counts_as is not None and (worth := whole(getattr(check, count))):
            setattr(check, count, worth - 1 + row.record.counts_as if row.record.counts_as else 0)
        return row.number

    def apply(self, scene: Scene, row: int, check: Check) -> bool:
        drawn = self.rows[row]
        drawn.befall_party(Moment(scene, check.who))
        if drawn.record.who == RANDOM or (drawn.record.who == ROLLER and not check.is_group_result):
            for who in drawn.victims(scene, check.who):
                drawn.hit(scene, who)
        return drawn.record.who == EVERYONE

    def hit(self, scene: Scene, row: int, who: int) -> None:
        self.rows[row].hit(scene, who)

    def rolled_in_group(self, scene: Scene, who: int, passed: bool) -> None:
        occasion = "on_pass" if passed else "on_miss"
        table = self._table(scene, occasion)
        if any(row.record.hits_roller for row in table):
            row = draw_row(scene, table, occasion)
            if row and row.record.who == ROLLER:
                row.hit(scene, who)

    def turn(self, scene: Scene, who: int) -> None:
        scene.put(ACTING, who + 1)

    def turn_end(self, scene: Scene, who: int) -> None:
        scene.put(ACTING, 0)

    def counted(self, scene: Scene, check: Check) -> None:
        self._meet_thresholds(scene)

    def way_cleared(self, scene: Scene) -> None:
        if row := draw_row(scene, self._table(scene, WAY_CLEARED), "on_clear"):
            row.happen(scene, self._actor(scene, row))

    def cleared(self, scene: Scene) -> None:
        self._meet_thresholds(scene)
        if row := draw_row(scene, self._table(scene, "on_clear"), "on_clear"):
            row.happen(scene, self._actor(scene, row))
        if scene.has_changed(MOVING_ON):
            scene.put(MOVING_ON, 0)  # it is moving on anyway

    def step_end(self, scene: Scene) -> None:
        if any(map(scene.has_changed, self.watched)) and self._meet_thresholds(scene):
            settle(scene)

    def _meet_thresholds(self, scene: Scene) -> bool:
        """Whether any was met. One may bring the party to another."""
        for holds, row in self.thresholds:
            if not scene.get(_met(row)) and holds(Moment(scene)):
                scene.put(_met(row), 1)
                scene.system.fired.add(row.entry.place)
                if draw_row(scene, [row], "threshold"):
                    row.happen(scene, self._actor(scene, row))
                self._meet_thresholds(scene)
                return True
        return False

    def _actor(self, scene: Scene, row: Row) -> int | None:
        """The character whose turn it is, if the row needs to know."""
        position = int(scene.get(ACTING)) if row.record.hits_roller else 0
        return position - 1 if position else None

    def hooks(self) -> dict[str, Callable[..., object]]:
        """Those that are needed. Each comes before the files' rules at its event."""
        needs = {
            "consequences": bool(self.at("on_miss", "on_pass")),
            **dict.fromkeys(("turn", "turn_end"), ACTING in self.words.counters),
            **dict.fromkeys(("counted", "step_end"), bool(self.thresholds)),
            "way_cleared": bool(self.at(WAY_CLEARED)),
            "cleared": bool(self.thresholds or self.at("on_clear")),
        }
        return {event: getattr(self, event) for event, needed in needs.items() if needed}


def _met(row: Row) -> str:
    """The counter that says whether this threshold has happened."""
    return f"threshold {row.number}"


def _is_only_for_roller(row: Row) -> bool:
    record = row.record
    for_party = record.costs or record.raise_dcs or record.progress or record.move_on or record.counts_as is not None
    return record.hits_roller and not for_party


def _rule(event: str, test: str, effect: str, place: Place) -> Entry:
    """A rule in which raised_dcs and the like stand for the counters that no file can name."""

    def hidden(node: Node) -> Node:
        is_own = node.kind == "name" and in_words(node.value) in (RAISED, LOST)
        return Node(node.kind, in_words(node.value) if is_own else node.value, tuple(map(hidden, node.parts)))

    written_test, written_effect = Written(hidden(parse_formula(test)), place), hidden(parse_effects(effect))
    return Entry({"when": [event], "if": written_test, "do": [Written(written_effect, place)]}, place)
