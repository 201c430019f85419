"""Small random rule systems, with cycles, traps, choices after rolls, pools, flags and dead variables."""

from fractions import Fraction

from hypothesis import strategies as st

from markov_skill.rules import LOSS, PARTIAL, WIN, Count, Flag, Party, Pool, Setup, System, Track, Whole, d, then

small = st.integers(0, 2)
conditions = st.one_of(
    st.tuples(
        st.sampled_from(["check", "check", "die", "mood", "memo", "half", "margin", "natural", "dial"]),
        st.integers(0, 4),
    ),
    st.tuples(st.sampled_from(["used", "chance", "may", "spend", "last", "left", "rival"]), st.just(0)),
)
effects = st.tuples(
    st.sampled_from(
        [
            *["hit", "hurt"] * 2,
            "wound",
            "heal",
            "up",
            "down",
            "note",
            "excel",
            "forget",
            "use",
            "cost",
            "end",
            "nothing",
        ]
    ),
    small,
)
statements = st.recursive(
    effects,
    lambda inner: st.tuples(st.just("if"), conditions, inner, inner) | st.tuples(st.just("both"), inner, inner),
    max_leaves=4,
)


def holds(scene, who, rolled, kind, number):
    dice, checks = rolled
    match kind:
        case "check":
            check = scene.check(who, number + 1 + scene.system.dial, bonus=scene.mood * (number == 2), dice=d(3))
            dice.append(check.natural)
            checks.append(check)
            return bool(check)
        case "margin":
            return bool(checks) and checks[-1].margin >= number - 2
        case "natural":
            return bool(checks) and checks[-1].total - scene.dc_shift == number
        case "dial":
            return scene.mood + 2 >= number + scene.system.dial - scene.dc_shift
        case "die":
            dice.append(scene.roll(d(3)))
            return dice[-1] >= number
        case "last":
            return bool(dice) and dice[-1] == 3
        case "rival":
            return scene.roll(d(3)) + scene.mood > scene.roll(d(2))
        case "half":
            return (scene.roll(d(4)) - scene.mood) // 2 == number
        case "mood" | "memo":
            return 1 - getattr(scene, kind) <= 2 - number
        case "used":
            return scene.used[who]
        case "left":
            return scene.left("harm") <= 1
        case "chance":
            return scene.chance(Fraction(2, 7))
        case "may":
            return scene.may("Go on?", typical=who == 0)
    if spent := scene.may("Spend?", typical=True, allowed=lambda: not scene.used[who]):
        scene.used[who] = True
    return spent


def perform(scene, who, rolled, statement):
    match statement:
        case ("if", condition, yes, no):
            perform(scene, who, rolled, yes if holds(scene, who, rolled, *condition) else no)
        case ("both", first, second):
            perform(scene, who, rolled, first)
            perform(scene, who, rolled, second)
        case ("hit", number):
            scene.add("wall", -number - 1)
        case ("hurt", number):
            scene.add("harm", max(1, number))
        case ("wound", _):
            scene.wall -= scene.roll(d(2))
        case ("heal", _):
            scene.harm = max(0, scene.harm - 1)
        case ("up", _):
            scene.mood = min(1, scene.mood + 1)
        case ("down", _):
            scene.mood = max(-1, scene.mood - 1)
        case ("note", _):
            scene.memo = scene.pick([0, 1, 3])
        case ("excel", _):
            scene.memo = max(0, min(3, scene.check(who, 2, dice=d(3)).margin))
        case ("forget", number):
            scene.memo = number
        case ("use", number):
            scene.used[who] = number > 0
        case ("cost", number):
            scene.tally("cost", number)
        case ("end", number):
            scene.end([WIN, LOSS, PARTIAL][number])


@st.composite
def setups(draw):
    opening, closing, aftermath = (draw(statements) for _ in range(3))
    wall, harm = draw(st.integers(1, 5)), draw(st.integers(1, 3))

    class Random(System):
        name = f"random{opening, closing, aftermath, wall, harm}"
        dial = Whole(0, -5, 5, "makes checks harder, and changes what some rules do")
        size = Whole(0, 0, 5, "added to the wall, and half of it to the harm")

        def variables(self):
            counts = {"mood": Count(), "memo": Count(low=0, high=3), "used": Flag(each=self.everyone)}
            return {"wall": Pool(wall + self.size, WIN), "harm": Track(harm + self.size // 2, LOSS)} | counts

        def tallies(self):
            return ("cost",)

        def turn(self, scene, who):
            perform(scene, who, ([], []), opening)
            return then(self.close, who)

        def close(self, scene, who):
            perform(scene, who, ([], []), closing)
            return self.next_turn(scene, who)

        def end_round(self, scene):
            perform(scene, 0, ([], []), aftermath)
            return self.next_round(scene)

    Random.__qualname__ = Random.name
    return Setup(Random, party=Party.of(draw(st.lists(small, min_size=1, max_size=2))))
