"""One `[[rule]]` of a file, compiled: its condition, its limit, its question and its effects."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from markov_skill.errors import LimitError
from markov_skill.language.compiler.counters import Counter, Moment
from markov_skill.language.compiler.effects import ROLLING, effects
from markov_skill.language.compiler.formulas import condition, constant, formula
from markov_skill.language.compiler.lookup import require_key
from markov_skill.language.compiler.names import OF_THE_ROLL
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import tested
from markov_skill.language.foresight import Foresight
from markov_skill.language.shapes import Entry
from markov_skill.language.source import placed
from markov_skill.rules import Check, Scene
from markov_skill.rules.dice.faces import reroll_showing
from markov_skill.rules.dice.throws import reroll_lowest

MOST_REROLLS = 10


class Limit:
    """So many uses, for the party or for each character, skill or round."""

    def __init__(self, name: str, entry: Entry, key: str, scope: Scope, skills: Sequence[str] = ()) -> None:
        self.most, words = constant(entry[key], scope), scope.words
        counter = Counter(name, entry.place, low=0, high=max(0, self.most))
        counter.horizon = self.most
        self.counter = counter.kept_per(entry.get("per", ()), skills or words.skills if "per" in entry else ())
        placed(entry.place, partial(require_key, counter))(scope)
        words.counters[name] = counter

    def reached(self, moment: Moment) -> bool:
        return bool(self.counter.read(moment) >= self.most)

    def use(self, moment: Moment) -> None:
        self.counter.add(moment, 1)


class CheckLimit:
    """So many uses in one check, its rerolls included."""

    def __init__(self, most: int) -> None:
        self.most = most

    @classmethod
    def read(cls, entry: Entry, scope: Scope) -> CheckLimit:
        if len(entry["per"]) > 1 or scope.event not in ROLLING:
            raise entry.place.error('A limit per "check" stands alone, and at "before roll" or "after roll".')
        return cls(constant(entry["times"], scope))

    def reached(self, moment: Moment) -> bool:
        return moment.check.applied.count(self) >= self.most

    def use(self, moment: Moment) -> None:
        moment.check.applied += (self,)


class Rule:
    """One rule at one event."""

    def __init__(self, entry: Entry, scope: Scope, limit: Limit | CheckLimit | None) -> None:
        self.entry, self.limit, self.ask = entry, limit, entry.get("ask", "")
        self.title = entry.get("name")
        scope = scope.but(subject=self.title or "House rule")
        if "typical" in entry and not self.ask:
            raise entry.place.at("typical").error('typical is the answer to a question. Add ask = "...?" to the rule.')
        if self.ask and scope.event == "skill choice":
            raise entry.place.at("ask").error('Nothing can be asked at "skill choice". Ask at "turn start".')
        chance = partial(scope.words.chance_at, self) if scope.event in ROLLING else None
        self.event, self.foresight = scope.event, Foresight()
        test = formula(entry["if"], scope) if "if" in entry else None
        self.holds = placed(entry["if"].place, tested)(test) if test else None
        tests_roll = "else" not in entry and not scope.used.isdisjoint(OF_THE_ROLL)
        self.is_off = test is not None and test.value == 0 and "else" not in entry
        """True if the settings alone keep it from ever applying."""
        self.typical = condition(entry["typical"], scope.but(chance=chance)) if "typical" in entry else None
        self.do, self.otherwise = effects(entry["do"], scope), effects(entry.get("else", ()), scope)
        rerolls = not scope.used.isdisjoint({"reroll", "reroll lowest"})
        self.first_roll_only = rerolls and "times_rerolled" not in scope.used and not isinstance(limit, CheckLimit)
        self.judges = "passed =" in scope.used
        self.reads_roll = "roll" in scope.sees and not scope.used.isdisjoint(OF_THE_ROLL)
        """If so, it passes over a result that nobody rolled, such as a group's."""
        self.takes_ruling = scope.event in ("success", "failure", "after check") and not tests_roll
        """Unless it is the game master's, and the roll only says how much follows from it: then that is a plain one."""
        counts_rolls = not scope.used.isdisjoint({"rerolled", "times_rerolled"})
        self.adds_once = not counts_rolls and not isinstance(limit, CheckLimit)
        """A reroll keeps what was added to the check, so a rule adds again only if it says how often."""

    def _passes_over(self, moment: Moment) -> bool:
        return moment.scene.has_no_dice(moment.check) and (moment.check.is_group_result or not self.takes_ruling)

    def apply(self, moment: Moment) -> None:
        if self.reads_roll and self._passes_over(moment):
            return
        if (self.first_roll_only and moment.check.rerolled) or (self.limit and self.limit.reached(moment)):
            return
        if (self.holds is None or self.holds(moment)) and (not self.ask or self.agreed(moment)):
            moment.scene.system.fired.add(self.entry.place)
            if self.limit:
                self.limit.use(moment)
            if self.title and self.holds:
                moment.scene.say("{}", self.title)
            self.do(moment)
        elif "else" in self.entry:
            moment.scene.system.fired.add(self.entry.place)
            self.otherwise(moment)

    def agreed(self, moment: Moment) -> bool:
        if agreed := moment.scene.may(self.ask, typical=lambda: self.typical is None or self.typical(moment)):
            for hook in moment.scene.system.hooks["chose"]:
                hook(moment.scene, self.ask)
        return agreed


class AfterRoll:
    """A rule at "after roll". Each is a hook by itself, so that it can be asked again for its verdict."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.judges = rule, rule.judges

    def __call__(self, scene: Scene, check: Check) -> None:
        moment = Moment(scene, check.who, check)
        moment.repeats = self.rule in check.applied
        if self.judges or not moment.repeats:
            self.rule.apply(moment)
        if moment.added and self.rule.adds_once:
            check.applied += (self.rule,)
        if moment.order:
            if check.rerolls >= MOST_REROLLS:
                error = LimitError(f"A check is past the limit of {MOST_REROLLS} rerolls. Allow fewer.")
                raise self.rule.entry.place.error(error)
            if moment.to_reroll:
                placed(self.rule.entry.place, partial(reroll_showing, scene, check))(moment.to_reroll)
            elif moment.order == "reroll":
                scene.reroll(check)
            else:
                placed(self.rule.entry.place, partial(reroll_lowest, scene))(check)
