"""The powers of a challenge that extends `pools`: the damage of the party's actions, and the challenge's attacks."""

from __future__ import annotations

from collections.abc import Sequence

from markov_skill.language.actions import Actions
from markov_skill.language.compiler.arithmetic import whole
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.effects import effects
from markov_skill.language.compiler.formulas import condition, constant, formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.declarations import skills_of
from markov_skill.language.rule import Limit
from markov_skill.language.shapes import Entry, entries_of
from markov_skill.language.source import Place
from markov_skill.rules import Check, Scene
from markov_skill.rules.attack import Attack
from markov_skill.systems.pools import Pools


class FileAttack:
    def __init__(self, entry: Entry, words: Vocabulary) -> None:
        self.entry, self.words, self.name, self.skills = entry, words, entry["name"], skills_of(entry)
        drawing = Scope(words, entry.place, "in drawing an attack", ["play"])
        self.targets = constant(entry["targets"], drawing) if "targets" in entry else 1
        if self.targets < 0:
            raise entry.place.at("targets").error(f"An attack cannot have {self.targets} targets. Give 0 or more.")
        if not self.targets:
            unfit = "skills", "dc", "damage", "success", "failure"
            entry.refuse(unfit, "An attack with no targets has no {key}. Remove one of the two.")
        self.open_if = condition(entry["if"], drawing) if "if" in entry else None
        self.limit = Limit(f"uses of {self.name}", entry["limit"], "times", drawing) if "limit" in entry else None
        aiming = Scope(words, entry.place, "in an attack's DC", ["play", "character"]).but(unshifted=True)
        self.dc = formula(entry["dc"], aiming) if "dc" in entry else None
        launching = Scope.at(words, entry.place, "round end").but(subject=self.name, where="in an attack's do")
        resisted = Scope.at(words, entry.place, "after check").but(subject=self.name)
        self.do = effects(entry.get("do", ()), launching)
        self.damage = formula(entry["damage"], resisted) if "damage" in entry else None
        self.success, self.failure = (effects(entry.get(key, ()), resisted) for key in ("success", "failure"))

    def is_open(self, scene: Scene) -> bool:
        moment = Moment(scene)
        return not (self.limit and self.limit.reached(moment)) and (self.open_if is None or self.open_if(moment))

    def launch(self, scene: Scene) -> None:
        scene.system.fired.add(self.entry.place)
        if self.limit:
            self.limit.use(Moment(scene))
        self.do(Moment(scene))
        self.words.stop_if_over(scene)

    def strike(self, scene: Scene, who: int) -> None:
        pools = scene.system
        assert isinstance(pools, Pools)
        dc = whole(self.dc.run(Moment(scene, who))) if self.dc else pools.resist_dc
        check = pools.resist(scene, who, dc, self.skills or pools.resist_skills, self.name)
        moment = Moment(scene, who, check)
        if check:
            self.success(moment)
            return
        pools.damage(scene, "resolve", whole(self.damage.run(moment)) if self.damage else pools.usual_harm(scene))
        self.failure(moment)


class Powers:
    """What the files say of either side's powers. Only `pools` has a place for that."""

    def __init__(self, documents: Sequence[Entry], words: Vocabulary, actions: Actions | None) -> None:
        self.actions = actions
        self.damages: dict[int, Term] = {}
        """By the action's number."""
        for action in actions.actions if actions else ():
            if "damage" in action.entry:
                place = action.entry.place.at("damage")
                _require_pools(words, place, "damage")
                if not action.counts:
                    raise place.error(
                        'Only a counted check deals damage. Write "obstacle -= 1d6" as an effect instead.'
                    )
                self.damages[action.number] = formula(action.entry["damage"], Scope.at(words, place, "after check"))
        self.listed: list[Attack] = []
        for entry in entries_of(documents, "attack"):
            _require_pools(words, entry.place, "[[attack]]")
            if any(attack.name == entry["name"] for attack in self.listed):
                raise entry.place.error(f"Two attacks are called {entry['name']!r}. Give each its own name.")
            made = FileAttack(entry, words)
            self.listed.append(Attack(made.name, made.strike, made.targets, made.is_open, made.launch))

    def attacks(self) -> Sequence[Attack]:
        return self.listed

    def power_damage(self, scene: Scene, check: Check) -> int | None:
        action = self.actions.chosen(scene) if self.actions else None
        if action is None or action.number not in self.damages:
            return None
        return whole(self.damages[action.number].run(Moment(scene, check.who, check)))


def _require_pools(words: Vocabulary, place: Place, what: str) -> None:
    if not isinstance(words.system, Pools):
        raise place.error(f'{what} is for a challenge with powers of its own. Write extends = "pools", or remove it.')
