"""Each spend as a rule that asks, placed where it belongs among the files' own rules.

A success comes last as a turn starts, and advantage as late before a roll as it can. After a roll come rerolls, then
what is added to a miss, then a pass; one of each of those kinds may be spent on a check.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from markov_skill.language.compiler.arithmetic import stored
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.effects import adds_to_check, effects
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.declarations import nodes_in
from markov_skill.language.format import EFFECTS
from markov_skill.language.rule import AfterRoll, CheckLimit, Rule
from markov_skill.language.shapes import Entry
from markov_skill.language.spends import event_of
from markov_skill.rules import Check, Scene
from markov_skill.rules.course import course_of
from markov_skill.rules.dice.throws import best_reroll, is_one_die
from markov_skill.rules.judging import Hook, would_pass
from markov_skill.rules.spending import (
    ADVANTAGE,
    BONUS,
    NEW_ROLL,
    PASS,
    REROLL,
    SUCCESS,
    Owner,
    Spend,
    one_more_failure_loses,
)


class SpendRule(Rule):
    """It holds if the spend `helps` here, and one of those whose uses it may take has one left."""

    def __init__(self, entry: Entry, spend: Spend, words: Vocabulary, judges: Sequence[Hook]) -> None:
        keys = {key: entry[key] for key in ("name", "if", "typical") if key in entry}
        self.scope = Scope.at(words, entry.place, event_of(entry))
        super().__init__(Entry(keys | {"ask": spend.ask, "do": []}, entry.place), self.scope, None)
        self.spend, self.verdict_hooks, self.own_condition = spend, judges, self.holds
        self.holds, self.do = self.is_offered, self.use
        self.reads_check = "check" in self.scope.required

    def is_offered(self, moment: Moment) -> bool:
        return (
            self.is_wanted(moment)
            and self.is_here(moment)
            and any(self.has_a_use(moment, owner) and self.helps(moment, owner) for owner in self.owners(moment))
            and (self.own_condition is None or self.own_condition(moment))
        )

    def is_wanted(self, moment: Moment) -> bool:
        return not moment.check

    def helps(self, moment: Moment, owner: Owner) -> bool:
        return True

    def give(self, moment: Moment, owner: Owner) -> bool:
        """Does what the spend does. True if that uses it up."""
        raise NotImplementedError

    def use(self, moment: Moment) -> None:
        scene, variable, owner = moment.scene, self.spend.variable, self.payer(moment)
        if self.give(moment, owner):
            scene.put(variable, scene.get(variable, owner) + 1, owner)

    def is_here(self, moment: Moment) -> bool:
        if not self.spend.at:
            return True
        scene, course = moment.scene, course_of(moment.scene)
        return self.spend.is_for(course.at_hand(scene), course.way_at_hand(scene))

    def owners(self, moment: Moment) -> list[Owner]:
        """Those whose uses may serve this character, from him on in the order of the party."""
        spend, who = self.spend, moment.who
        if spend.is_shared:
            return [None]
        if spend.serves == "owner":
            return [who] if who in spend.uses else []
        everyone = sorted(moment.scene.system.everyone, key=lambda each: each < who)
        return [each for each in everyone if each in spend.uses and (each != who or spend.serves == "anyone")]

    def has_a_use(self, moment: Moment, owner: Owner) -> bool:
        return moment.scene.get(self.spend.variable, owner) < self.spend.uses[owner]

    def payer(self, moment: Moment) -> Owner:
        """Typically the one who adds the most."""
        owners, bonus = self.owners(moment), self.spend.bonus
        if self.spend.serves == "owner":
            return owners[0]
        return moment.scene.choose(
            owners,
            ask=f"{self.spend.name}: who?",
            prefer=lambda owner: bonus[owner].pmf.totals[-1] if bonus else 0,
            allowed=partial(self.has_a_use, moment),
            label=moment.scene.system.name_of,
        )

    def passes(self, scene: Scene, trial: Check) -> bool:
        """Whether a changed copy of the check would pass, by the verdicts of the rules if they give any."""
        return would_pass(self.verdict_hooks, scene, trial)


class SuccessRule(SpendRule):
    def __init__(self, entry: Entry, spend: Spend, words: Vocabulary, judges: Sequence[Hook]) -> None:
        super().__init__(entry, spend, words, judges)
        if not (words.probe.has_obstacles or "successes" in words.borrowed or "successes" in words.used):
            raise entry.place.at("gives").error(
                f"{words.system.name} counts no successes, so none can be spent. Give a pass or a reroll instead."
            )
        if spend.clears and not words.probe.has_obstacles:
            raise entry.place.at("gives").error('This challenge has no obstacle to clear. Write gives = "success".')
        self.succeed = effects(EFFECTS.read("successes += 1", entry.place), self.scope)
        self.end_turn = effects(EFFECTS.read("skip", entry.place), self.scope)
        self.own_habit, self.typical = self.typical, self.is_time
        spend.can_use = lambda scene, who: self.is_offered(Moment(scene, who))
        spend.is_due = lambda scene, who: spend.can_use(scene, who) and self.is_time(Moment(scene, who))

    def is_wanted(self, moment: Moment) -> bool:
        return True

    def is_here(self, moment: Moment) -> bool:
        return not moment.scene.system.has_obstacles or bool(self.ways(moment))

    def ways(self, moment: Moment) -> list[int]:
        """The open ways on which he can spend it, in the order in which the party typically takes them."""
        scene, course = moment.scene, course_of(moment.scene)
        obstacle = course.at_hand(scene)
        his = [way for way in course.open_ways(scene) if obstacle.parts[way].only_for in (None, moment.who)]
        return [way for way in his if not obstacle.group and self.spend.is_for(obstacle, way)]

    def is_time(self, moment: Moment) -> bool:
        """It is saved until one more failure would lose, or until the last obstacle where it can be used."""
        scene = moment.scene
        if scene.system.has_obstacles and course_of(scene).has_no_skill_left(scene):
            return True
        if self.own_habit:
            return self.own_habit(moment)
        if not scene.system.has_obstacles:
            return True
        later = [obstacle for obstacle in scene.system.obstacles[int(scene.obstacle) :] if not obstacle.group]
        can_wait = any(self.spend.is_for(obstacle, way) for obstacle in later for way in range(len(obstacle.parts)))
        return self.is_of_use(moment) and (not can_wait or one_more_failure_loses(scene))

    def is_of_use(self, moment: Moment) -> bool:
        """Not on a way that the party is not working on, unless it clears that way."""
        scene, course, way = moment.scene, course_of(moment.scene), self.ways(moment)[0]
        if self.spend.clears or way in course.open_ways(scene)[: course.ways_wanted(scene)]:
            return True
        return course.lacking(scene, way) <= 1

    def give(self, moment: Moment, owner: Owner) -> bool:
        scene = moment.scene
        if scene.system.has_obstacles and (ways := scene.system.at_hand(scene).ways):
            way, *others = his = self.ways(moment)
            if others or ways[way].only_for is None:
                way = scene.choose(his, ask="Which way?", label=lambda way: ways[way].name)
            course_of(scene).take_way(scene, way)
        for _ in range(self.successes_earned(scene)):
            self.succeed(moment)
        self.end_turn(moment)
        return True

    def successes_earned(self, scene: Scene) -> int:
        if not self.spend.clears:
            return 1
        course = course_of(scene)
        return course.lacking(scene, course.way_at_hand(scene))


class AdvantageRule(SpendRule):
    def is_wanted(self, moment: Moment) -> bool:
        """Not where he has advantage already, or rolls no dice."""
        dice = moment.check.dice
        has_it = "gain advantage" in moment.names or (dice.rethrown is not None and dice.rethrown[1])
        return not has_it and len(dice.pmf.totals) > 1

    def give(self, moment: Moment, owner: Owner) -> bool:
        moment.names["gain advantage"] = True
        return True


class RerollRule(SpendRule):
    """One die, or the lower of two. Where a check rolls several, such as 2d10, it is all of them."""

    def helps(self, moment: Moment, owner: Owner) -> bool:
        scene, check = moment.scene, moment.check
        totals = check.dice.pmf.totals
        if not is_one_die(check.dice):
            return bool(self.verdict_hooks) or check.dice.pmf.open or self.passes_with(moment, totals[-1])
        if self.passes_with(moment, best_reroll(scene, check)):
            return True
        return bool(self.verdict_hooks) and self.passes_with(moment, totals[0])  # a game may roll under

    def passes_with(self, moment: Moment, natural: int) -> bool:
        return self.passes(moment.scene, moment.check.twin(natural=natural, faces=None))

    def give(self, moment: Moment, owner: Owner) -> bool:
        moment.order = "reroll lowest" if is_one_die(moment.check.dice) else "reroll"
        return True


class NewRollRule(SpendRule):
    """The whole check, after any miss, since even a miss may come in degrees."""

    def is_wanted(self, moment: Moment) -> bool:
        check = moment.check
        return not check.rerolled and len(check.dice.pmf.totals) > 1 and super().is_wanted(moment)

    def give(self, moment: Moment, owner: Owner) -> bool:
        moment.order = "reroll"
        return True


class BonusRule(SpendRule):
    def helps(self, moment: Moment, owner: Owner) -> bool:
        check, pmf = moment.check, self.spend.bonus[owner].pmf
        return pmf.open or self.passes(moment.scene, check.twin(bonus=check.bonus + pmf.totals[-1]))

    def give(self, moment: Moment, owner: Owner) -> bool:
        scene, check, dice = moment.scene, moment.check, self.spend.bonus[owner]
        if len(dice.pmf.totals) > 1:
            scene.announce_roll(self.spend.name)
            check.bonus += stored(scene.roll(dice))
        else:
            check.bonus += dice.pmf.totals[0]
        return not self.spend.kept_on_miss or self.passes(scene, check.twin())


class PassRule(SpendRule):
    def give(self, moment: Moment, owner: Owner) -> bool:
        moment.check.verdict = moment.check.recovered = True
        return True


RULES: dict[str, type[SpendRule]] = {
    SUCCESS: SuccessRule, ADVANTAGE: AdvantageRule, REROLL: RerollRule, NEW_ROLL: NewRollRule, BONUS: BonusRule,
    PASS: PassRule,
}  # fmt: skip


def add_spends(spends: Sequence[tuple[Entry, Spend]], words: Vocabulary, rules: dict[str, list[Rule]]) -> None:
    """Puts their rules among those of each event."""
    after_roll = rules["after roll"]
    judges = [AfterRoll(rule) for rule in after_roll if rule.judges and not rule.is_off]
    made = [RULES[spend.gives](entry, spend, words, judges) for entry, spend in spends]

    def giving(*kinds: str) -> list[SpendRule]:
        """They share one limit for each check."""
        alike = [rule for rule in made if rule.spend.gives in kinds]
        limit = CheckLimit(1)
        for rule in alike:
            rule.limit = limit if rule.event == "after roll" else None
        return alike

    rules["turn start"] += giving(SUCCESS)
    for rule in giving(ADVANTAGE):
        before_roll = rules["before roll"]
        before_roll.insert(len(before_roll) if rule.reads_check else _place_for_advantage(before_roll), rule)
    if giving(REROLL):
        words.used.add("reroll lowest")
    # Rerolls see the roll as the rules leave it for free, and come before whatever else answers a miss.
    rerolls_at = next((place for place, rule in enumerate(after_roll) if _answers_a_miss(rule)), len(after_roll))
    after_roll[rerolls_at:rerolls_at] = giving(REROLL, NEW_ROLL)
    after_roll += giving(BONUS) + giving(PASS)


def _place_for_advantage(rules: Sequence[Rule]) -> int:
    """Once the check's own dice are settled, but before a die such as that of guidance is rolled and seen."""
    place = len(rules)
    for at in reversed(range(len(rules))):
        nodes = list(nodes_in(rules[at].entry))
        if any(node.value == "gain advantage" or node[:2] == ("name", "dice") for node in nodes):
            break
        if any(node.kind == "dice" for node in nodes):
            place = at
    return place


def _answers_a_miss(rule: Rule) -> bool:
    """By asking the players, or by adding to it."""
    nodes = list(nodes_in(rule.entry))
    adds = any(node.kind == "change" and adds_to_check(node) for node in nodes)
    return bool(rule.ask) or (adds and any(node[:2] == ("name", "missed") for node in nodes))
