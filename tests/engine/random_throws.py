"""Small random rule systems in which much happens around each check: before the roll, to the dice, and afterwards."""

from fractions import Fraction
from functools import partial

from hypothesis import strategies as st

from markov_skill.rules import LOSS, PARTIAL, WIN, Count, Flag, HouseRule, Party, Setup, System, Track, d
from markov_skill.rules.dice.kinds import twice
from markov_skill.rules.dice.throws import lowest_throw, note_throw, reroll_could_pass, reroll_lowest

BEFORE = "guidance", "advantage", "disadvantage", "mood", "harder", "wound"
AFTER = (
    *("inspiration", "bard") * 2,
    *("luck", "floor", "critical", "total", "skill", "either", "coin", "mishap", "strain", "desperate", "sulk"),
)
LATER = "margin", "natural", "rerolled", "damage", "saves", "shared", "changed", "stale", "again", "offer", "drain"


def before_roll(scene, check, kind):
    match kind:
        case "guidance" if not scene.guided and scene.may("Guide?", typical=True):
            scene.guided = True
            check.bonus = check.bonus + scene.roll(d(2))
        case "advantage" | "disadvantage" if check.who == 0 and check.dice is d(3):
            check.dice = twice(check.dice, kind == "advantage")
        case "mood":
            check.modifier += scene.mood
        case "harder" if check.skill == "hard":
            check.dc += 1
        case "wound" if scene.mood > 0:
            scene.add("failures", 1)


def after_roll(kind, scene, check):
    who = check.who
    match kind:
        case "inspiration" if not check and not scene.used[who] and reroll_could_pass(scene, check):
            if scene.may("Reroll?", typical=True):
                scene.used[who] = True
                reroll_lowest(scene, check)
        case "bard" if not check and not scene.sung and check.margin >= -2 and scene.may("Add?", typical=who == 0):
            scene.sung = True
            check.bonus = check.bonus + scene.roll(d(2))
        case "luck" if not check.rerolled and lowest_throw(scene, check) == 1:
            reroll_lowest(scene, check)
        case "floor" if check.natural < 2 and who == 1:
            check.natural = 2
        case "critical" if check.natural == 3:
            check.verdict = True
        case "total" if check.total // 2 == 1:
            scene.tally("cost", check.natural)
        case "skill" if check.skill == "hard" and check.margin == 0:
            check.verdict = False
        case "either" if not check:
            ways = {"pay": -1, "sulk": -2, "bear it": -99}
            way = scene.choose([*ways], ask="How?", allowed=lambda way: check.margin >= ways[way])
            scene.tally("cost", way == "pay")
            if way == "pay":
                check.verdict = True
            elif way == "sulk":
                scene.mood = 1
        case "coin" if check.margin == -1 and scene.chance(Fraction(1, 3)):
            check.bonus = check.bonus + scene.pick([1, 0])
        case "mishap" if check.margin < -2:
            scene.end(PARTIAL)
        case "strain" if check.natural == 1:
            scene.add("failures", 1)
        case "desperate" if scene.left("failures") == 1:
            check.bonus = check.bonus + scene.mood
        case "sulk" if not check:
            scene.mood = 1 - scene.mood


def save(scene, who, damage=None):
    if not scene.check(who, 2, dice=d(2), counted=False):
        scene.used[who] = not scene.used[who]
        scene.tally("cost", scene.roll(d(3)) // 2 if damage is None else damage)


def later(scene, check, kind, mood_before):
    match kind:
        case "margin" if check.margin >= 1:
            scene.add("successes", 1)
        case "natural":
            scene.mood = check.natural % 2
        case "rerolled" if check.rerolled:
            scene.tally("cost")
        case "damage" if not check:
            damage = scene.roll(d(4))
            scene.tally("cost", (damage + 1) // 3)
            if scene.guided and damage > 2:
                scene.mood = 1
        case "saves" | "shared" if not check:
            damage = scene.roll(d(2)) if kind == "shared" else None
            for who in scene.system.everyone:
                scene.isolated(partial(save, scene, who, damage))
        case "changed" if scene.has_changed("sung") or scene.has_changed("guided"):
            scene.tally("cost")
        case "stale" if mood_before > 0:
            scene.tally("cost")
        case "again" if not check and not check.rerolled:
            scene.reroll(check)
        case "offer" if not check and scene.may("Rest?", typical=False):
            scene.mood = scene.pick([0, 1])
        case "drain" if not check:
            scene.isolated(lambda: scene.add("failures", scene.roll(d(2)) - 1))


@st.composite
def setups(draw):
    before, after, afterwards = (
        draw(st.lists(st.sampled_from(kinds), min_size=least, max_size=most, unique=True))
        for kinds, least, most in ((BEFORE, 0, 2), (AFTER, 1, 3), (LATER, 0, 2))
    )
    dc, needed, allowed = draw(st.integers(2, 5)), draw(st.integers(1, 2)), draw(st.integers(1, 2))

    class AroundTheRoll(HouseRule):
        name = "around"

        def before_check(self, scene, check):
            for kind in before if check.counted else ():
                before_roll(scene, check, kind)

        def hooks(self, event):
            if event != "after_roll":
                return super().hooks(event)
            return [note_throw, *(partial(self.if_counted, kind) for kind in after)]

        def if_counted(self, kind, scene, check):
            if check.counted:
                after_roll(kind, scene, check)

    class Random(System):
        name = f"random{before, after, afterwards, dc, needed, allowed}"
        own_rules = (AroundTheRoll,)

        def variables(self):
            flags = {"used": Flag(each=self.everyone), "guided": Flag(per_round=True), "sung": Flag()}
            return {"successes": Track(needed, WIN), "failures": Track(allowed, LOSS), "mood": Count(0, 0, 1)} | flags

        def tallies(self):
            return ("cost",)

        def turn(self, scene, who):
            mood_before = scene.mood
            skill = scene.choose(["easy", "hard"], ask="Which?", typical="hard" if who else "easy")
            check = scene.check(who, dc + (skill == "hard"), skill, dice=d(3), bonus=skill == "hard")
            scene.count(check)
            for kind in afterwards:
                later(scene, check, kind, mood_before)
            return self.next_turn(scene, who)

    Random.__qualname__ = Random.name
    return Setup(Random, party=Party.of(draw(st.lists(st.integers(0, 1), min_size=1, max_size=2))))
