"""Small random challenges of the kind that fills a real table: skills and boons that each character uses up."""

from hypothesis import strategies as st

from markov_skill.rules import LOSS, WIN, Count, Flag, Party, Setup, System, Track, d, then

FEATURES = "free order", "reroll", "help", "bribe", "rest", "pass", "shared skills", "tokens"
CYCLIC = {"help", "rest", "pass"}


@st.composite
def setups(draw, cycles=True):
    has = draw(st.sets(st.sampled_from([each for each in FEATURES if cycles or each not in CYCLIC]), max_size=2))
    most = 2 if has & CYCLIC else 3  # enumeration is slow to solve large cycles
    size, needs, fails = draw(st.integers(2, most)), draw(st.integers(2, most)), draw(st.integers(1, 2))
    skills = range(2 + most - size)
    modifiers = draw(st.lists(st.tuples(*[st.integers(0, 2) for _ in skills]), min_size=size, max_size=size))
    dc = draw(st.integers(2, 4))

    class Table(System):
        name = f"table{modifiers, needs, fails, sorted(has), dc}"

        def variables(self):
            owners = [0] if "shared skills" in has else self.everyone
            return {
                "successes": Track(needs, WIN),
                "failures": Track(fails, LOSS),
                "used": Flag(each=[(who, skill) for who in owners for skill in skills]),
                "rerolls": Count(int("reroll" in has), 0, 1, each=self.everyone),
                "acted": Flag(each=self.everyone, per_round=True),
                "helped": Flag(),
                "tokens": Count(low=0, high=size),
            }

        def tallies(self):
            return ("gold", "rescued")

        def gains(self):
            return ("rescued",)

        def turn(self, scene, seat):
            who = seat
            if "free order" in has:
                who = scene.choose(self.everyone, ask="Who?", allowed=lambda who: not scene.acted[who])
                scene.acted[who] = True
            owner = 0 if "shared skills" in has else who
            deed = scene.choose(
                [*skills, *sorted(has & {"help", "bribe", "rest", "pass"}), None],
                ask="What?",
                allowed=lambda deed: deed not in skills or not scene.used[owner, deed],
            )
            if deed == "help":
                scene.helped = bool(scene.check(who, 2, dice=d(2), modifier=0))
            elif deed == "rest":
                scene.used[owner, 0] = False
                scene.add("failures", scene.roll(d(2)) == 1)
            elif deed != "pass":
                self.attempt(scene, who, owner, deed)
            return then(self.next_turn, seat)

        def attempt(self, scene, who, owner, deed):
            modifier = modifiers[who][deed] if deed in skills else int(deed == "bribe")
            if deed in skills:
                scene.used[owner, deed] = True
            if deed == 0 and "tokens" in has and "rest" not in has:
                scene.tokens += 1  # within its range only because each character does it once
            scene.tally("gold", 3 * (deed == "bribe"))
            bonus = scene.helped + (scene.tokens > 1)
            check = scene.check(who, dc, dice=d(2), modifier=modifier, bonus=bonus)
            scene.helped = False
            if not check and scene.may("Reroll?", typical=True, allowed=lambda: scene.rerolls[who] > 0):
                scene.rerolls[who] -= 1
                scene.reroll(check)
            scene.tally("rescued", scene.count(check) and deed == 1)

    Table.__qualname__ = Table.name
    return Setup(Table, party=Party.of([0] * size))
