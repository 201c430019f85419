"""Small systems with answers that can be worked out on paper."""

from fractions import Fraction

from markov_skill.api import Challenge
from markov_skill.limits import Effort
from markov_skill.rules import LOSS, WIN, Character, Ending, Flag, Party, Setup, System, Track

AWKWARD = ["=1+1", "<b>", "a|b", 'x"\\y&amp;', "$\\input{z}$ `c` %%{init}%%"]


class Trap(System):
    """The first check wins, or else play is stuck for ever."""

    name = "trap"

    def variables(self):
        return {"successes": Track(1, WIN), "stuck": Flag()}

    def turn(self, scene, who):
        if not scene.stuck and not scene.count(scene.check(who, 15)):
            scene.stuck = True
        return self.next_turn(scene, who)


class Persistence(System):
    """Roll until a check passes."""

    name = "persistence"

    def turn(self, scene, who):
        return WIN if scene.check(who, 15) else self.next_turn(scene, who)


class Dawdle(System):
    """Two successes before two failures, where waiting is listed first and costs nothing."""

    name = "dawdle"

    def variables(self):
        return {"successes": Track(2, WIN), "failures": Track(2, LOSS)}

    def turn(self, scene, who):
        if scene.choose(["wait", "try"], ask="What now?", typical="try") == "try":
            scene.count(scene.check(who, 15))
        return self.next_turn(scene, who)


class Awkward(System):
    """All its names mean something in some format. One check in 3**30 ends it at once."""

    name = "awkward"
    title = " ".join(AWKWARD)

    def variables(self):
        return {"successes": Track(5, WIN), "failures": Track(2, Ending('a|b "<b>\nendmodule'))}

    def tallies(self):
        return ("=1+1", "_1_1", "rewards")

    def turn(self, scene, who):
        if scene.chance(Fraction(1, 3**30)):
            return Ending("init")
        scene.tally("=1+1", 2)
        scene.count(scene.check(who, 15))
        return self.next_turn(scene, who)


def game(system, *modifiers):
    """At DC 15, +4 passes half the time."""
    return Challenge(Setup(system, party=Party.of(modifiers or [4])), "typical", Effort())


def awkward():
    return Challenge(Setup(Awkward, party=Party(Character(name, 4) for name in AWKWARD)), "typical", Effort())
