"""Small random challenges as monsters: two pools, damage dice, powers that are spent, and blows that hit both sides."""

from hypothesis import strategies as st

from markov_skill.rules import LOSS, PARTIAL, WIN, Flag, Party, Pool, Setup, System, Track, d

FEATURES = "power", "reckless", "reroll", "coup", "parley", "guard", "one pool", "track"


@st.composite
def setups(draw):
    has = draw(st.sets(st.sampled_from(FEATURES), min_size=1, max_size=3))
    wall, nerve, size = draw(st.integers(2, 6)), draw(st.integers(2, 4)), draw(st.integers(1, 2))
    dc, sides, resist = draw(st.integers(2, 4)), draw(st.integers(1, 3)), draw(st.integers(2, 4))

    class Monster(System):
        name = f"monster{sorted(has), wall, nerve, size, dc, sides, resist}"

        def variables(self):
            pools = {"wall": Pool(wall, WIN), "nerve": Track(nerve, LOSS) if "track" in has else Pool(nerve, LOSS)}
            return pools | {"spent": Flag(), "rerolled": Flag(), "guarded": Flag(per_round=True)}

        def tallies(self):
            return ("bruises",)

        def turn(self, scene, who):
            def is_open(deed):
                return {"power": lambda: not scene.spent, "coup": lambda: scene.wall <= 2}.get(deed, lambda: True)()

            deeds = [*sorted(has & {"coup", "power", "reckless", "parley", "guard"}), "strike"]
            deed = scene.choose(deeds, ask="What?", allowed=is_open, typical="strike")
            if deed == "coup":
                return WIN if scene.roll(d(4)) > 1 else LOSS
            if deed == "parley":
                return WIN if scene.roll(d(3)) == 1 else PARTIAL
            if deed == "guard":
                scene.guarded = True
                return self.next_turn(scene, who)
            if deed == "power":
                scene.spent = True
            check = scene.check(who, dc + (deed == "power"), dice=d(4), modifier=who)
            if not check and "reroll" in has and scene.may("Again?", typical=True, allowed=lambda: not scene.rerolled):
                scene.rerolled = True
                scene.reroll(check)
            if check:
                scene.add("wall", -int(scene.roll(d(sides)) + {"power": 2, "reckless": 1}.get(deed, 0)))
                if deed == "reckless":
                    self.hurt(scene, int(scene.roll(d(2))) - 1)
            return self.next_turn(scene, who)

        def end_round(self, scene):
            if not scene.check(0, resist, dice=d(4), modifier=0, bonus=int(scene.guarded)) or scene.roll(d(3)) == 1:
                scene.tally("bruises")
                self.hurt(scene, int(scene.roll(d(2))))
            return self.next_round(scene)

        def hurt(self, scene, amount):
            if "one pool" in has:
                scene.add("wall", -amount)
            else:
                scene.add("nerve", amount if "track" in has else -amount)

    Monster.__qualname__ = Monster.name
    return Setup(Monster, party=Party.of([0] * size))
