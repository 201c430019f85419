"""The ordinary table as a PRISM model: five characters with an inspiration each, a bard, Help and guidance.

It is tuned as the others are. A character is offered only his best skill that the waiting Help aids, and his best that
it does not. A miss is a state only as far as something can still be spent on it: `short` is by how much it missed, and
`again` what a rerolled die must show. The turn moves on at once, so after a miss the actor is the one before `turn`.
"""

import csv
import tomllib
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from tests.benchmarks.common import TABLE, Workload
from tests.benchmarks.prism import Branch, Update, command, program

BARDIC_SIDES = 8
FAR = BARDIC_SIDES + 1
"""Stands for every miss that a bardic die cannot turn."""
CLEARED: Update = {"short": 0, "again": 0, "best": 0}
PASSED: Update = CLEARED | {"need": "need-1"}
MISSED: Update = CLEARED | {"spare": "spare-1"}


def faces(advantage: bool) -> Iterator[tuple[int, Fraction]]:
    return ((face, Fraction(2 * face - 1, 400) if advantage else Fraction(1, 20)) for face in range(1, 21))


class Table:
    def __init__(self) -> None:
        self.obstacles = tomllib.loads(TABLE.read_text())["obstacle"]
        self.party = list(csv.DictReader(TABLE.with_name("party-table.csv").read_text().splitlines()))
        self.bard = next(who for who, sheet in enumerate(self.party) if sheet["bardic_inspiration"] != "0")
        self.rerolls: set[tuple[int, int, bool]] = set()
        """Who can come to reroll, the number that he needs, and whether the better of two dice counts."""
        self.commands: list[str] = []

    def aids(self, helper: int | None, skill: str) -> bool:
        return helper is not None and skill in self.party[helper]["proficient"].split(", ")

    def bardic(self, who: int) -> list[tuple[str, bool]]:
        """Guards, each with whether he can be given a bardic die under it."""
        return [("", False)] if who == self.bard else [(" & dice=0", False), (" & dice>0", True)]

    def turn(self, who: int, skills: dict[str, int], at: str) -> None:
        sheet = self.party[who]
        following = (who + 1) % len(self.party)
        for helper in (None, *(other for other in range(len(self.party)) if other != who)):
            guard = f"short=0 & spare>0 & turn={who} & {at} & helper={0 if helper is None else helper + 1}"
            onward: Update = {"turn": following} | ({"helper": 0} if helper == following else {})
            onward |= {} if following else {"guided": 0}
            if helper is None and any(self.aids(who, skill) for skill in skills):
                self.commands.append(command(guard, [(Fraction(1), onward | {"helper": who + 1})]))
            for aided in (False, True):
                own = [
                    skill for skill in skills if self.aids(helper, skill) == aided and skill != sheet["disadvantage"]
                ]
                if own:
                    needed = min(skills[skill] - int(sheet[skill]) for skill in own)
                    used: Update = onward | ({"helper": 0} if aided else {})
                    self.roll(guard, who, needed, aided, [0], used)
                    self.roll(f"{guard} & guided=0", who, needed, aided, [1, 2, 3, 4], {"guided": 1} | used)

    def roll(self, guard: str, who: int, needed: int, advantage: bool, bonuses: list[int], used: Update) -> None:
        for inspired, (bardic_guard, bardic) in product((0, 1), self.bardic(who)):
            branches: list[Branch] = []
            for bonus, (face, chance) in product(bonuses, faces(advantage)):
                short = needed - bonus - face
                result = self.result(short, bardic)
                if short > 0 and inspired and needed - bonus <= 20:
                    best = advantage and bardic and short < FAR
                    result = {"short": min(short, FAR) if bardic else FAR, "again": needed - bonus, "best": int(best)}
                    self.rerolls.add((who, needed - bonus, best))
                branches.append((chance / len(bonuses), used | result))
            self.commands.append(command(f"{guard} & i{who}={inspired}{bardic_guard}", branches))

    def result(self, short: int, bardic: bool) -> Update:
        """Of a roll that will not be rerolled."""
        if short <= 0:
            return PASSED
        return CLEARED | {"short": short} if bardic and short < FAR else MISSED

    def after_a_miss(self) -> None:
        self.commands.append(command("short>0", [(Fraction(1), MISSED)]))
        for short in range(1, FAR):
            turned = Fraction(FAR - short, BARDIC_SIDES)
            spent: Update = {"dice": "dice-1"}
            self.commands.append(command(f"short={short}", [(turned, PASSED | spent), (1 - turned, MISSED | spent)]))
        for who, needed, best in sorted(self.rerolls):
            guard = f"turn={(who + 1) % len(self.party)} & again={needed} & best={int(best)}"
            for bardic_guard, bardic in self.bardic(who):
                branches = []
                for face, chance in faces(advantage=False):
                    result = self.result(needed - face, bardic)
                    if best and face < needed:
                        result = CLEARED | {"short": f"min(short,{needed - face})"}
                    branches.append((chance, result | {f"i{who}": 0}))
                self.commands.append(command(guard + bardic_guard, branches))

    def text(self) -> str:
        need = left = sum(obstacle["needs"] for obstacle in self.obstacles)
        for obstacle in self.obstacles:
            for who in range(len(self.party)):
                self.turn(who, obstacle["skills"], f"need<={left} & need>{left - obstacle['needs']}")
            left -= obstacle["needs"]
        self.after_a_miss()
        size = len(self.party)
        start = {"need": need, "spare": 3, "dice": 3} | {f"i{who}": 1 for who in range(size)}
        tops = {"turn": size - 1, "short": FAR, "again": 20, "best": 1, "helper": size, "guided": 1} | start
        return program(tops, [start], self.commands, "turn=0", "mdp")


def table(work: Workload) -> Iterator[str]:
    yield Table().text()
