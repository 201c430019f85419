"""Rules that fit a reduction at first, and then do not."""

from fractions import Fraction
from types import FunctionType
from unittest.mock import patch

import pytest

from markov_skill import analysis
from markov_skill.analysis.lumping import lumped
from markov_skill.engine import model
from markov_skill.engine.path import Path
from markov_skill.engine.reductions import Reduction
from markov_skill.engine.successors import Successors
from markov_skill.limits import Effort
from markov_skill.rules import LOSS, WIN, Count, Party, Pool, Setup, System, d, d6, then
from tests import naive
from tests.heuristics import heuristics, reduced_from


class Siege(System):
    """Each round notes a die that nothing reads, and batters a wall. A subclass adds a twist to the fifth round."""

    def variables(self):
        return {"wall": Pool(7, WIN), "day": Count(low=0), "note": Count(low=0, high=6)}

    def tallies(self):
        return ("cost",)

    def turn(self, scene, who):
        scene.note = scene.roll(d6)
        return then(self.batter)

    def batter(self, scene):
        scene.add("wall", 1 - scene.roll(d(3)))
        return then(self.rest)

    def rest(self, scene):
        scene.day += 1
        if scene.day == 5 and (onward := self.twist(scene)):
            return onward
        return LOSS if scene.day == 7 else self.next_round(scene)


class ReadsTheNote(Siege):
    def twist(self, scene):
        return WIN if scene.note == 6 else None


class ReadsTheNoteInANewStep(Siege):
    def twist(self, scene):
        return then(self.recall)

    def recall(self, scene):
        return WIN if scene.note == 6 else self.next_round(scene)


class KeepsTheNoteForAnOldStep(Siege):
    def turn(self, scene, who):
        scene.note = scene.roll(d6)
        return then(self.recall)

    def recall(self, scene):
        return WIN if scene.note + scene.roll(d6) >= 11 else then(self.batter)

    def twist(self, scene):
        return then(self.recall)


class ReadsTheWall(Siege):
    def twist(self, scene):
        return then(self.batter) if scene.wall > 3 else None


class MendsTheWall(Siege):
    def twist(self, scene):
        scene.wall += 1


class DividesByWhatPlayNeverLeaves(Siege):
    def batter(self, scene):
        scene.add("wall", -2)
        return then(self.rest)

    def twist(self, scene):
        return 1 // 0


class PaysAfterLookingAtTheWall(Siege):
    def twist(self, scene):
        scene.tally("cost", scene.wall <= 3)
        return LOSS


@pytest.mark.slow
@pytest.mark.parametrize("system", Siege.__subclasses__())
@pytest.mark.parametrize("states", [20, 60])
def test_a_late_twist(system, states):
    setup = Setup(system, party=Party.of([0]))
    tried = patch.object(model, "Explorer", wraps=model.Explorer)
    with reduced_from(states), tried as explorer:
        naive.assert_agrees(analysis.solve(setup), naive.solve(setup))
    assert any(call.args[3] != Reduction() for call in explorer.call_args_list), "no reduction was tried"


@pytest.mark.parametrize(("owner", "name"), [(model, "pool_axes"), (Successors, "_require_live"), (Path, "ask")])
def test_a_bug_in_the_engine_is_not_taken_for_a_rules_fault(owner, name):
    """`ask` is called from inside a rule, and the others only under a reduction."""
    broken = FunctionType((lambda *arguments: None + 1).__code__, {"__name__": Path.__module__})
    setup = Setup(ReadsTheNote, party=Party.of([0]))
    with reduced_from(20), patch.object(owner, name, broken):
        with pytest.raises(TypeError):
            analysis.solve(setup)
        with pytest.raises(TypeError):
            analysis.sweep([setup.with_settings({"dc_shift": shift}) for shift in (0, 1)])


def test_an_option_that_floating_point_rates_lower_may_be_best():
    class Close(System):
        def turn(self, scene, who):
            if scene.may("The long way?", typical=False):
                return then(self.long_way, 20)
            return WIN if scene.chance(Fraction(1, 3) + Fraction(1, 10**30)) else LOSS

        def long_way(self, scene, steps):
            return then(self.long_way, steps - 1) if steps else WIN if scene.chance(Fraction(1, 3)) else LOSS

    win = analysis.solve(Setup(Close, party=Party.of([0])), "optimal").chance("win")
    assert win == Fraction(1, 3) + Fraction(1, 10**30)


def test_a_variable_that_is_drawn_is_not_cleared():
    setup = Setup(ReadsTheWall, party=Party.of([0]))
    whole = lumped(setup, "typical", Effort(), [2], 100)
    with heuristics(pilot_states=200), patch.object(model, "pool_axes", return_value=()):
        assert lumped(setup, "typical", Effort(), [2], 100).passes == whole.passes
