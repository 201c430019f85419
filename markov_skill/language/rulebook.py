"""All the files of one challenge, compiled together and played through the hooks that a Python house rule has."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, cast

from markov_skill.errors import InputError
from markov_skill.language.actions import Actions
from markov_skill.language.approaches import check_game_discovers
from markov_skill.language.basic import Basic, Rounds
from markov_skill.language.board import board_of, reason_for
from markov_skill.language.compiler.arithmetic import down, whole
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.effects import COUNTING, ONWARD, ending_named
from markov_skill.language.compiler.formulas import condition
from markov_skill.language.compiler.names import OF_THROWS
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.syntax import Node
from markov_skill.language.compiler.vocabulary import CHOSEN, COUNTS, OWN_CHECKS
from markov_skill.language.consequences import Consequences
from markov_skill.language.declarations import declare
from markov_skill.language.foresight import Judged
from markov_skill.language.format import EVENTS
from markov_skill.language.habits import edge_bonus
from markov_skill.language.outcomes import Ladder
from markov_skill.language.powers import Powers
from markov_skill.language.rule import AfterRoll, CheckLimit, Limit, Rule
from markov_skill.language.saves import roll_save
from markov_skill.language.shapes import Entry, Written, entries_of
from markov_skill.language.source import Place, placed
from markov_skill.language.spend_rules import add_spends
from markov_skill.language.spends import read_spends
from markov_skill.language.worth import check_worth_is_felt
from markov_skill.rules import AnyVariable, Check, Count, Ending, Next, Scene, System, then
from markov_skill.rules.counting import settle, stop_if_over
from markov_skill.rules.course import course_of
from markov_skill.rules.dice.throws import note_throw
from markov_skill.rules.help import Help

CLOSING_A_TURN = (*COUNTING, "after check", "turn end")


class Rulebook:
    """`read_elsewhere` names the counters that rules in Python read; None if they may read any."""

    def __init__(self, system: System, documents: Sequence[Entry], read_elsewhere: set[str] | None) -> None:
        self.system, self.documents = system, documents
        self.words = words = declare(system, documents)
        words.stop_if_over, words.chance_at, words.judge = stop_if_over, self._chance_at, self._judge
        words.roll_save = partial(roll_save, self._apply)
        self.consequences = Consequences(words)
        self.rules: dict[str, list[Rule]] = {event: [] for event in EVENTS}
        self.endings: list[tuple[Callable[[Moment], bool], Ending, Place]] = []
        self.awaited: list[tuple[Ending, Callable[[Moment], bool]]] = []
        """The endings that are tested as a check or a turn closes, and that read only the variables."""
        self.reasons: list[tuple[Callable[[Moment], bool], str]] = []
        """For the endings that read only the variables: each one's test, and its words. Those without `when` first."""
        self.watched: set[str] = set()
        """The names that endings read."""
        spends = read_spends(documents, words)
        self.spends = [spend for _, spend in spends]
        listed = entries_of(documents, "action")
        self.actions = Actions(listed, words, self._permits) if listed else None
        self.powers = Powers(documents, words, self.actions)
        for number, entry in enumerate((*_in_order(documents), *self.consequences.rules()), 1):
            self._add_rule(number, entry)
        for entry in entries_of(documents, "ending"):
            placed(entry.place, self._add_ending)(entry)
        self.board = board_of(documents, words)
        self.ladder = Ladder(documents, words)
        self.edge_bonus = edge_bonus(words)
        self.help = self.actions.help_action() if self.actions else None
        add_spends(spends, words, self.rules)
        self._finish(read_elsewhere)
        self.hooks = self._hooks()
        self.consulted = frozenset(system.consulted)

    def _add_rule(self, number: int, entry: Entry) -> None:
        scopes = [Scope.at(self.words, entry.place, event) for event in dict.fromkeys(entry["when"])]
        limit: Limit | CheckLimit | None = None
        for scope in scopes:
            if "check" in entry.get("limit", {}).get("per", ()):
                limit = CheckLimit.read(entry["limit"], scope)
            elif "limit" in entry:
                limit = Limit(f"uses of rule {number}", entry["limit"], "times", scope)
        for scope in scopes:
            self.rules[scope.event].append(Rule(entry, scope, limit))

    def _add_ending(self, entry: Entry) -> None:
        scope = Scope(self.words, entry.place, "in an ending without when", ["play"])
        name = ending_named(entry["name"], scope)
        for event in entry.get("when", ()):
            at_event = Scope.at(self.words, entry.place, event)
            self.rules[event].append(rule := Rule(_as_rule(entry, name), at_event, None))
            if rule.holds and not rule.is_off and at_event.required <= {"play"}:
                self.reasons.append((rule.holds, reason_for(entry, at_event.used)))
                if event in CLOSING_A_TURN:
                    self.awaited.append((Ending(name), rule.holds))
        if "when" not in entry:
            self.endings.append((condition(entry["if"], scope), Ending(name), entry.place))
            self.reasons.insert(len(self.endings) - 1, (self.endings[-1][0], reason_for(entry, scope.used)))
            self.watched |= {"round" if used == "rounds" else used for used in scope.used}
            if scope.used & {"round", "rounds"} and not scope.used & {*self.words.counters, *self.words.borrowed}:
                raise InputError('This ending could come as a round begins or as it ends. Add when = "round end".')

    def _finish(self, read_elsewhere: set[str] | None) -> None:
        """Settles what depends on all the rules at once."""
        self.rules = {event: [rule for rule in rules if not rule.is_off] for event, rules in self.rules.items()}
        words, has_obstacles = self.words, self.system.has_obstacles
        self.counts = {name: counter for name in COUNTS if (counter := words.counters.get(name))}
        self.consequences.finish()
        check_worth_is_felt(words, self.documents, has_obstacles)
        check_game_discovers(self.system, self.documents)
        if isinstance(self.system, Basic | Rounds) and not words.endings and not has_obstacles:
            raise self.documents[0].place.at("extends").error("Nothing ends this challenge. Add an [[ending]].")
        for name, wanted in (("what follows", words.used & ONWARD.keys()), ("turn of", "take over" in words.used)):
            if wanted:
                words.counters[name] = Counter(name, None)
        if self.rules["start"]:
            words.counters["has begun"] = Counter("has begun", None)
        for counter in (*words.shadows.values(), *(() if read_elsewhere is None else words.counters.values())):
            if counter.name not in (read_elsewhere or ()):
                counter.find_cap()
        for counter in words.borrowed.values():
            counter.exploding = "!" in words.used

    @property
    def moves_dcs(self) -> bool:
        """Whether a rule or an action can give a check a DC that is not listed, `raise_dcs` apart."""
        actions = self.actions.actions if self.actions else ()
        return (
            "check()" in self.words.used
            or any(change.name == "dc" and change.place != self.consequences.place for change in self.words.changes)
            or any((action.dc or action.then_dc) and action.can_be_taken for action in actions)
        )

    def options(self) -> tuple[str, ...]:
        """Its actions, but for the plain check, and its rules' questions."""
        actions = [action.title for action in self.actions.actions if not action.is_plain] if self.actions else []
        return (*actions, *(rule.ask for rules in self.rules.values() for rule in rules if rule.ask))

    def variables(self) -> dict[str, AnyVariable]:
        counters = (*self.words.counters.values(), *self.words.shadows.values())
        variables = {counter.name: counter.variable(self.system.everyone) for counter in counters}
        for spend in self.spends:  # a game master's award may take the uses spent under 0
            variables[spend.variable] = replace(cast(Count, variables[spend.variable]), low=None)
        return variables

    def _hooks(self) -> dict[str, list[Callable[..., Any]]]:
        """Those that are needed. The others cost nothing."""
        rules, words, actions = self.rules, self.words, self.actions
        needs = {
            "start": rules["start"],
            "round_start": rules["round start"],
            "turn": rules["turn start"] or actions,
            "skill": actions and actions.skills[1:],
            "allows": rules["skill choice"],
            "before_check": rules["before roll"] or actions,
            "counting": any(rules[event] for event in COUNTING) or actions,
            "counted": rules["after check"] or self.counts or words.used & ONWARD.keys(),
            "edge_bonus": self.edge_bonus,
            "help_action": self.help,
            "turn_passed": rules["turn passed"],
            "way_cleared": rules["way cleared"],
            "cleared": rules["obstacle cleared"],
            "endings_due": self.endings,
            "turn_end": rules["turn end"] or words.counters.keys() & {"what follows", "turn of"},
            "round_end": rules["round end"],
            "step_end": self.endings,
            "tallied": words.shadows,
            "ending": rules["end"] or self.ladder.is_needed,
        }
        hooks = {event: [getattr(self, event)] for event, needed in needs.items() if needed}
        for event in ("counted", "cleared"):
            hooks[event] = [*hooks.get(event, ()), *self.ladder.way_hooks()]
        hooks |= {"attacks": [self.powers.attacks], "power_damage": [self.powers.power_damage]}
        for event, hook in self.consequences.hooks().items():
            hooks[event] = [hook, *hooks.get(event, ())]
        throws = [] if words.used.isdisjoint({"reroll lowest", "lowest_throw =", *OF_THROWS}) else [note_throw]
        return hooks | {"after_roll": [*throws, *map(AfterRoll, rules["after roll"])]}

    # The hooks

    def _apply(self, event: str, moment: Moment, first: int = 0) -> None:
        """A rule that gives an order, such as to reroll, is the event's last."""
        for rule in self.rules[event][first:]:
            rule.apply(moment)
            moment.who = moment.actor
            if moment.order:
                return

    def endings_due(self, scene: Scene) -> Iterator[Ending]:
        moment = Moment(scene)
        for holds, ending, place in self.endings:
            if holds(moment):
                scene.system.fired.add(place)
                yield ending

    def _happen(self, event: str, moment: Moment) -> None:
        if self.rules[event]:
            self._apply(event, moment)
            settle(moment.scene)

    def start(self, scene: Scene) -> None:
        if not scene.get("has begun"):
            scene.put("has begun", 1)
            self._happen("start", Moment(scene))

    def round_start(self, scene: Scene) -> None:
        self._happen("round start", Moment(scene))

    def turn(self, scene: Scene, who: int) -> Next | None:
        moment, system = Moment(scene, who), scene.system
        if self.rules["turn start"]:
            self._apply("turn start", moment)
            stop_if_over(scene)
        if moment.who != who and not scene.get("turn of"):
            scene.put("turn of", who + 1)
        goes_on = not moment.order
        if not goes_on and system.has_obstacles and not scene.has_changed("progress"):
            course_of(scene).stand_aside(scene, who)
        if self.actions and goes_on:
            goes_on = self.actions.take(moment)
            if not goes_on:
                settle(scene)
        elif self.actions:
            scene.put(CHOSEN, 0)
        if not goes_on:
            return system.next_turn(scene, moment.who)
        return None if moment.who == who else system.turn(scene, moment.who)

    def skill(self, scene: Scene, who: int) -> str | None:
        return self.actions.chosen_skill(scene) if self.actions else None

    def allows(self, scene: Scene, who: int, skill: str) -> bool:
        return self._permits(Moment(scene, who, skill=skill))

    def _permits(self, moment: Moment) -> bool:
        self._apply("skill choice", moment)
        forbidden, moment.order = moment.order, ""
        return not forbidden

    def before_check(self, scene: Scene, check: Check) -> None:
        moment = Moment(scene, check.who, check)
        if self.actions and check.kind in OWN_CHECKS and (action := self.actions.chosen(scene)):
            if (skill := self.actions.chosen_skill(scene)) and skill != check.skill:  # the system never asked for it
                check.skill, check.modifier, moment.skill = skill, scene.system.party[check.who].modifier(skill), skill
            action.shape(moment)
            action.attempted(moment)
        if granted := check.granted:
            moment.names.update(dict.fromkeys(granted, True))
            check.granted = ()
        self._before_roll(moment, 0)

    def _before_roll(self, moment: Moment, first: int) -> None:
        self._apply("before roll", moment, first)
        moment.settle_advantage()

    def _chance_at(self, rule: Rule, moment: Moment) -> Fraction:
        """That the check at hand passes if the rule's question is declined; after the roll, that a new one would."""

        def finish(scene: Scene) -> None:
            check = replace(moment.check, unread=None, faces=None)
            if rule.event == "after roll":
                scene.reroll(check)
            else:
                trial, hooks = Moment(scene, check.who, check), scene.system.hooks["before_check"]
                trial.names.update(moment.names)
                rule.otherwise(trial)
                self._before_roll(trial, self.rules["before roll"].index(rule) + 1)
                for hook in hooks[hooks.index(self.before_check) + 1 :]:
                    hook(scene, check)
                scene._throw(check)
            raise Judged(self._judge(scene, check))

        check = moment.check
        given = (check.who, check.skill, check.kind, check.counted, check.name, check.rerolls, frozenset(moment.names))
        given_roll = (check.dc, check.modifier, check.bonus, check.dice, *map(id, check.applied))
        return rule.foresight.chance(moment.scene, (*given, *given_roll), finish)

    def _judge(self, scene: Scene, check: Check) -> bool:
        """Whether a check that has been rolled passes, once the rules on its result have had their say."""
        for hook in scene.system.hooks["counting"] if check.counted else ():
            if hook == self.counting:
                self._apply("result", Moment(scene, check.who, check))
            else:
                hook(scene, check)
        return bool(check)

    def counting(self, scene: Scene, check: Check) -> None:
        moment, stakes = Moment(scene, check.who, check), (check.successes, check.failures)
        self._apply("result", moment)
        passed = bool(check)
        if self.actions and check.kind == "turn" and (action := self.actions.chosen(scene)):
            action.resolved(moment, passed)
        self._apply("success" if passed else "failure", moment)
        name = "successes" if passed else "failures"
        worth = getattr(check, name) if stakes[not passed] else 0
        setattr(check, name, down(worth) if "!" in self.words.used else whole(worth))  # exploding dice stay lazy

    def counted(self, scene: Scene, check: Check) -> None:
        moment = Moment(scene, check.who, check)
        if counter := self.counts.get("successes" if check else "failures"):
            counter.write(moment, counter.read(moment))
        self._apply("after check", moment)
        if check.is_group_result and "what follows" in self.words.counters:
            scene.put("what follows", 0)  # it is nobody's turn, and the round ends anyway

    def help_action(self) -> Help | None:
        return self.help

    def turn_passed(self, scene: Scene, who: int) -> None:
        self._happen("turn passed", Moment(scene, who))

    def way_cleared(self, scene: Scene) -> None:
        self._apply("way cleared", Moment(scene))

    def cleared(self, scene: Scene) -> None:
        self._apply("obstacle cleared", Moment(scene))

    def turn_end(self, scene: Scene, who: int) -> Next | None:
        self._happen("turn end", Moment(scene, who))
        system, counters = scene.system, self.words.counters
        follows = int(scene.get("what follows")) if "what follows" in counters else 0
        if follows:
            scene.put("what follows", 0)
        if follows == ONWARD["go again"]:
            return then(system.take_turn, who)
        if "turn of" in counters and (seat := int(scene.get("turn of"))):
            scene.put("turn of", 0)
            return system.last_turn_over(scene) if follows else system.after_turn(scene, seat - 1)
        return system.last_turn_over(scene) if follows else None

    def round_end(self, scene: Scene) -> None:
        self._happen("round end", Moment(scene))

    def step_end(self, scene: Scene) -> None:
        """For what changes between the events: by the system's own rules, or at a check that is not counted."""
        if any(map(scene.has_changed, self.watched)):
            settle(scene)

    def tallied(self, scene: Scene, name: str, amount: int) -> None:
        if name in self.words.shadows:
            self.words.shadows[name].add(Moment(scene), amount)

    def ending(self, scene: Scene, ending: Ending) -> Ending:
        moment = Moment(scene)
        moment.ending = ending.name
        self._apply("end", moment)
        return self.ladder.graded(moment, ending._replace(name=moment.ending))


def _in_order(documents: Sequence[Entry]) -> list[Entry]:
    """The challenge's own rules as they are written, and around them, by `order`, those of house rules."""
    own = [entry for document in documents if "extends" in document for entry in document.get("rule", ())]
    added = [entry for document in documents if "extends" not in document for entry in document.get("rule", ())]
    for entry in own:
        if entry.get("order", ["late"]) != ["late"]:
            raise entry.place.at("order").error("A challenge's own rules apply from top to bottom. Move this one.")

    def placed_at(order: str, entries: Sequence[Entry]) -> list[Entry]:
        return [entry for entry in entries if order in entry.get("order", ["usual"])]

    groups = (("first", added), ("usual", own), ("early", added), ("usual", added), ("late", added), ("late", own))
    return [entry for order, entries in groups for entry in placed_at(order, entries)]


def _as_rule(ending: Entry, name: str) -> Entry:
    return Entry({"if": ending["if"], "do": [Written(Node("end", name), ending.place)]}, ending.place)
