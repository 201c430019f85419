from itertools import count
from random import Random

import pytest

import markov_skill as ms
from markov_skill import odds
from markov_skill.errors import RuleError
from markov_skill.rules import WIN, Setup, System, Track, d6
from markov_skill.simulator import memory
from markov_skill.simulator.memory import Memory
from markov_skill.simulator.play import Table
from markov_skill.systems import SYSTEMS


def assert_same_plays(setup, policy=None, plays=150):
    table, remembering = Table.laid(setup.build(), Random(5), policy), Memory(setup.build(), Random(5), policy)
    for _ in range(plays):
        ending, totals, _ = remembering.play(10_000)
        assert ending == table.play()
        assert totals == [table.totals[name] for name in table.system.all_tallies()]


@pytest.mark.parametrize("name", [*SYSTEMS, "dramatic-task", "montage"])
def test_it_gives_the_very_plays_of_a_plain_table(name):
    assert_same_plays(ms.challenge(name).setup)


def test_with_house_rules():
    assert_same_plays(ms.challenge("stalker0", rules=["criticals", "momentum"]).setup)


def test_under_optimal_play():
    setup = ms.challenge("stalker0", party=[9, 7, 2], complexity=1).setup
    assert_same_plays(setup, odds.policy(setup), plays=500)


def test_once_the_memory_is_full(monkeypatch):
    monkeypatch.setattr(memory, "MOST_REMEMBERED", 30)
    assert_same_plays(ms.challenge("stalker0").setup)


def test_a_step_that_depends_on_something_outside_the_scene_is_an_error():
    calls = count()

    class Moody(System):
        def variables(self):
            return {"successes": Track(50, WIN)}

        def turn(self, scene, who):
            if next(calls) % 3 == 0 and scene.successes > 100:
                return WIN
            scene.add("successes", scene.roll(d6))
            return self.next_turn(scene, who)

    remembering = Memory(Setup(Moody).build(), Random(1))
    with pytest.raises(RuleError, match="two ways"):
        for _ in range(100):
            remembering.play(1000)
