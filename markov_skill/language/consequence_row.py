"""One consequence, compiled: what it does to the party, and to each character who is hit."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from markov_skill.language.compiler.arithmetic import down, greatest
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.effects import Effect, effects
from markov_skill.language.compiler.formulas import formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.syntax import Node, number
from markov_skill.language.compiler.terms import Run
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.conditions import EXHAUSTION
from markov_skill.language.consequence_records import consequence_of
from markov_skill.language.declarations import nodes_in
from markov_skill.language.shapes import QUANTITY, Entry, Written
from markov_skill.language.source import placed
from markov_skill.rules import Scene
from markov_skill.rules.consequence import EVERYONE, RANDOM, describe
from markov_skill.rules.course import MOVING_ON
from markov_skill.rules.text import capitalised
from markov_skill.rules.text import words as in_words

RAISED, LOST = "raised dcs", "lost turns"
"""Counters that no file can name."""


class Row:
    """A row of a table, or the only one. `number` is its place among all of the challenge's."""

    def __init__(self, number: int, entry: Entry, words: Vocabulary) -> None:
        self.number, self.entry, self.words = number, entry, words
        self.record = record = consequence_of(words.system, entry)
        for name in record.save:
            for character in words.probe.party:
                placed(entry.place.at("save"), character.save)(name)
        self.damage = self._amount("damage", entry["damage"]) if record.damage else None
        costs = zip(record.costs, entry.get("costs", {}).values(), strict=True)
        self.costs = {name: self._amount(name, amount) for name, amount in costs}
        self.add_progress = self._progress_effect() if record.progress else None

    def _amount(self, name: str, amount: Written) -> Run:
        """It may use parameters, as in "(level)d6", and is never under 0."""
        place = amount.place
        for node in nodes_in(amount):
            is_unknown = node.kind == "name" and node.value.removeprefix("settings.") not in self.words.owners
            if is_unknown or node.kind == "text":
                raise QUANTITY.refusal(amount.text, place)
            if node.kind == "dice" and node.value.exploding and amount.node[:2] != ("call", "min"):
                raise place.error(f'A total needs a highest value. Give one, as in "min({amount.text[:60]}, 100)".')
        scope = Scope(self.words, place, "in a consequence", ("dice",)).but(subject=capitalised(in_words(name)))
        term = formula(amount, scope)
        if term.fixed and term.value < 0:
            raise place.error(f"{name} cannot be under 0. For a reward, list its name in gains, and give it as a cost.")
        return lambda moment: down(term.run(moment)) if term.nonnegative else greatest(down(term.run(moment)), 0)

    def _progress_effect(self) -> Effect:
        place = self.entry.place.at("progress")
        change = Node("change", "+=", (Node("name", "progress"), number(self.record.progress)))
        return effects([Written(change, place)], Scope.at(self.words, place, "round end"))

    def befall_party(self, moment: Moment) -> None:
        """What happens once, however many are hit."""
        record, scene = self.record, moment.scene
        for name, amount in self.costs.items():
            self._pay(moment, name, amount(moment))
        if record.raise_dcs:
            scene.say("All later DCs {} by {}.", "rise" if record.raise_dcs > 0 else "fall", abs(record.raise_dcs))
            self.words.counters[RAISED].add(moment, record.raise_dcs)
        if self.add_progress:
            self.add_progress(moment)
        if record.move_on:
            scene.put(MOVING_ON, 1)

    def hit(self, scene: Scene, who: int) -> None:
        record, moment = self.record, Moment(scene, who)
        saved = bool(record.save) and self.words.roll_save(moment, record.save)
        if self.damage and (record.half or not saved):
            scene.say("{} takes {}damage.", scene.system.name_of(who), "half " if saved else "")
            damage = self.damage(moment)
            self._pay(moment, "damage", damage // 2 if saved else damage)
        if record.exhaustion and not saved:
            if self.words.exhaustion:
                self.words.exhaustion.add(moment, record.exhaustion)
            else:
                self._pay(moment, EXHAUSTION, record.exhaustion)
        if record.lose_turn and not saved:
            scene.say("{} loses a turn.", scene.system.name_of(who))
            self.words.counters[LOST].write(moment, 2 if has_no_turn_order(self.words) else 1)

    def _pay(self, moment: Moment, name: str, amount: int) -> None:
        """It is reported as a total. A counter of the file's own by that name gets it too."""
        if counter := self.words.counters.get(name):
            counter.add(moment, amount)
        moment.scene.tally(name, amount)

    def victims(self, scene: Scene, roller: int | None) -> Sequence[int]:
        """Where no single character rolled, the roller is everyone."""
        everyone = scene.system.everyone
        if not self.record.hits:
            return ()
        if self.record.who == RANDOM:
            scene.announce_roll("Who is hit?", scene.system.name_of)
            return [scene.pick(everyone)]
        return everyone if self.record.who == EVERYONE or roller is None else [roller]

    def happen(self, scene: Scene, roller: int | None) -> None:
        self.befall_party(Moment(scene, roller or 0))
        for who in self.victims(scene, roller):
            scene.isolated(partial(self.hit, scene, who))


def draw_row(scene: Scene, table: Sequence[Row], occasion: str) -> Row | None:
    """The row that happens, if any does."""
    if not table:
        return None
    row = table[0]
    if len(table) > 1:
        labels = [describe([each.record], occasion) for each in table]
        scene.announce_roll(f"Roll a d{len(table)} on the table", labels.__getitem__)
        row = table[scene.pick(range(len(table)))]
    if row.record.chance < 1:
        scene.announce_roll(f"Does it happen? {row.record.text}".strip())
        if not scene.chance(row.record.chance):
            return None
    if row.record.text:
        scene.say("{}", row.record.text)
    return row


def has_no_turn_order(words: Vocabulary) -> bool:
    """If anyone may go again, to lose a turn is to sit out the next round."""
    return words.system.has_obstacles and words.system.value_of("order") == "anyone"
