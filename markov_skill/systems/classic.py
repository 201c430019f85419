"""The official 4e rules."""

from markov_skill.rules import LOSS, WIN, AnyVariable, Next, Scene, System, Track, Whole


class Classic(System):
    """So many successes before so many failures, each character rolling in turn."""

    name = "classic"
    title = "The official 4e rules"
    author = "Wizards of the Coast"
    difficulty_dial = "dc"
    size_dial = "successes"

    successes = Whole(6, 1, 5000, "successes needed to win")
    failures = Whole(3, 1, 5000, "failures that lose")
    dc = Whole(20, -100, 200, "the DC of every check")

    def variables(self) -> dict[str, AnyVariable]:
        return {"successes": Track(self.successes, WIN), "failures": Track(self.failures, LOSS)}

    def dcs(self) -> dict[str, int]:
        return {"DC": self.dc}

    def turn(self, scene: Scene, who: int) -> Next:
        scene.count(scene.check(who, self.dc, scene.skill(who)))
        return self.next_turn(scene, who)
