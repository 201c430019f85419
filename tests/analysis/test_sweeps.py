"""The planner against each cell solved alone, for every way in which two setups can differ."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings

import markov_skill as ms
from markov_skill import analysis
from markov_skill.analysis import parallel, sweeps
from markov_skill.errors import InputError, RuleError
from markov_skill.language import load
from markov_skill.limits import Effort, Limits
from markov_skill.rules import LOSS, PARTIAL, WIN, Count, HouseRule, Party, Pool, Setup, System, Track, Whole
from markov_skill.rules.variant import Variant
from markov_skill.searches.measure import Meter
from markov_skill.systems import system_named
from tests.engine.random_rules import setups
from tests.engine.test_random_rules import SEEDED

NAMES = "win", "partial", "checks"
PAIR = Party.of([3, 6])


def grid(setup, **axes):
    return [setup.with_settings(dict(zip(axes, values, strict=True))) for values in product(*axes.values())]


def alone(cells, names=NAMES, play="typical"):
    solutions = [analysis.solve(cell, play) for cell in cells]
    return [tuple(each.totals.get(name, each.chance(name)) for name in names) for each in solutions]


def groups_solved(cells):
    """A group's model may be traced several times, so it is the models that are counted."""
    with patch.object(sweeps, "figures_by_start", side_effect=sweeps.figures_by_start) as solver:
        analysis.sweep(cells)
    return len({call.args[0] for call in solver.call_args_list})


class Race(System):
    """Each subclass lets `knob` into play by another way."""

    knob = Whole(1, 0, 9, "")
    size = Whole(3, 1, 9, "")
    dc = Whole(12, 0, 40, "")

    def variables(self):
        return {"successes": Track(self.size, WIN), "failures": Track(3, LOSS), **self.more()}

    def more(self):
        return {}

    def bonus(self, scene):
        return 0

    def turn(self, scene, who):
        scene.count(scene.check(who, self.dc, bonus=self.bonus(scene)))
        return self.next_turn(scene, who)


class DerivedDefault(Race):
    edge = Whole(lambda system: 2 * system.knob, 0, 99, "")

    def bonus(self, scene):
        return self.edge


class DerivedShift(Race):
    dc_shift = System.dc_shift.defaulting(lambda system: system.knob)


class Cached(Race):
    @cached_property
    def edge(self):
        return self.knob * (self.dc // 4)

    def bonus(self, scene):
        return self.edge


class ReadAsItIsBuilt(Race):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.edge = self.knob

    def bonus(self, scene):
        return self.edge


class ReadOnlyAtTheEnd(Race):
    def bonus(self, scene):
        return self.knob if scene.left("successes") == scene.left("failures") == 1 else 0


class ReadOnlyByLargerCells(Race):
    def bonus(self, scene):
        return self.knob if scene.left("successes") != 3 and scene.successes > 1 else 0


class ReadFromTheDeclarations(Race):
    def more(self):
        return {"spare": Pool(self.knob + 1, LOSS)}

    def bonus(self, scene):
        return self.variables()["spare"].start


class StartOfACount(Race):
    def more(self):
        return {"luck": Count(self.knob)}

    def bonus(self, scene):
        return scene.luck


class ResetEachRound(Race):
    def more(self):
        return {"luck": Count(self.knob, per_round=True)}

    def bonus(self, scene):
        scene.luck -= 1
        return scene.luck


class ResetOrNot(ResetEachRound):
    def more(self):
        return {"luck": Count(2, per_round=self.knob > 1)}


class LimitOfATrack(Race):
    def more(self):
        return {"heat": Track(5 + self.knob, LOSS, start=self.knob)}

    def bonus(self, scene):
        return scene.heat


class EndingOfATrack(Race):
    def variables(self):
        return super().variables() | {"successes": Track(self.size, WIN if self.knob > 1 else PARTIAL)}


class OrderOfTheLimits(Race):
    def variables(self):
        both = [("up", Track(2, WIN)), ("down", Track(2, LOSS))]
        return super().variables() | dict(both if self.knob > 1 else reversed(both))

    def bonus(self, scene):
        scene.add("up", 1)
        scene.add("down", 1)
        return 0


class HookOrNot(Race):
    class Boost(HouseRule):
        def listens(self, event):
            return super().listens(event) and self.system.knob > 1

        def before_check(self, scene, check):
            check.bonus += 2

    own_rules = (Boost,)


class AsksAboutTheDc(Race):
    def bonus(self, scene):
        return self.knob if self.dc > 11 else self.knob + 2


class ReadFromTheSettings(Race):
    def bonus(self, scene):
        return self.settings["knob"]


@pytest.mark.parametrize("system", [*Race.__subclasses__(), ResetOrNot])
@pytest.mark.parametrize("other", [{"size": [2, 3, 5]}, {"dc": [9, 12], "party_bonus": [0, 1]}])
def test_no_way_of_reading_a_setting_escapes(system, other):
    cells = grid(Setup(system, party=PAIR), knob=[1, 2], **other)
    truth = alone(cells)
    assert truth[: len(cells) // 2] != truth[len(cells) // 2 :]
    assert analysis.sweep_all(cells, "typical", NAMES) == truth
    assert analysis.sweep_all(cells[::-1], "typical", NAMES) == truth[::-1]


def test_a_declared_range_is_held_in_every_cell():
    class Capped(Race):
        def more(self):
            return {"heat": Count(high=self.knob)}

        def bonus(self, scene):
            scene.heat += 1
            return 0

    with pytest.raises(RuleError, match="over its most, 2"):
        analysis.sweep(grid(Setup(Capped, party=PAIR), knob=[9, 2]))


def test_parties_that_compare_equal_are_told_apart():
    class ByNote(Race):
        def bonus(self, scene):
            return len(self.party[0].unread["note"])

    cells = [Setup(ByNote, party=Party([replace(PAIR[0], unread={"note": note})])) for note in ("x", "xxxxx")]
    low, high = (win for (win,) in alone(cells, ["win"]))
    assert cells[0] == cells[1] and low < high
    assert (
        analysis.sweep(cells)
        == Meter(Effort()).figures([Variant(cell, "typical") for cell in cells], "win")
        == [low, high]
    )


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize("play", ["typical", "optimal"])
@settings(SEEDED, max_examples=30)
@given(setup=setups())
def test_random_rules(play, setup):
    cells, names = grid(setup, dial=[0, 3], size=[0, 2], dc_shift=[-1, 2]), ("win", "never", "cost")
    assert analysis.sweep_all(cells, play, names) == alone(cells, names, play)


@pytest.mark.parametrize("name", ["classic", "stalker0", "involved", "obsidian", "clocks", "montage", "victory-points"])
def test_every_number_and_switch_of_a_shipped_challenge_in_one_sweep(name):
    base, cells = ms.challenge(name, party=[5, 9], rules=["momentum"] if name == "classic" else []).setup, []
    for parameter, value in base.values().items():
        if isinstance(value, int):
            with suppress(InputError):
                cell = base.with_settings({parameter: not value if isinstance(value, bool) else value + 1})
                cell.checked()
                cells.append(cell)
    assert len(cells) > 3
    assert analysis.sweep_all([base, *cells], "typical", NAMES) == alone([base, *cells])


@pytest.mark.parametrize("rules", [(), ("criticals",), ("momentum",)])
def test_sizes_and_shifts_share_one_solve(rules):
    cells = grid(load("stalker0", rules), complexity=[1, 2, 3], dc_shift=range(-3, 4))
    assert groups_solved(cells) == 1


def test_an_interval_that_may_hide_a_round_figure_is_worked_out_exactly():
    cells = grid(Setup(system_named("classic"), party=Party.of([0])), dc=[11], successes=[1, 80], failures=[1, 80])
    wins = analysis.sweep(cells, effort=Effort(rounded=True))
    assert wins[0].exact == wins[3].exact == Fraction(1, 2)


@pytest.mark.parametrize("limits", [Limits(), Limits(digits=30), Limits(memory=24)])
def test_no_answer_depends_on_the_cores(limits):
    def swept(cores, executor=None):
        with patch.object(parallel, "_cores", lambda: cores), patch.object(parallel, "_processes", ThreadPoolExecutor):
            wins = analysis.sweep(cells, effort=Effort(limits=limits, executor=executor))
        return [(win.low, win.high) for win in wins]

    cells = grid(Setup(system_named("stalker0")), level=range(1, 9), complexity=[1, 3])
    with patch.object(sweeps, "WORTH_PROCESSES", 0), ThreadPoolExecutor(3) as threads:
        assert swept(1) == swept(2) == swept(64) == swept(1, threads)


def test_tasks_go_to_other_processes_and_one_too_large_for_its_share_of_memory_comes_back():
    def job(megabytes, effort):
        return megabytes, effort.fits(megabytes * 2**20), os.getpid()

    with patch.object(parallel, "_cores", lambda: 2):
        found = sorted(parallel.run_tasks(job, [10, 80, 200], Effort(limits=Limits(memory=300)), all_cores=True))
    assert [(fits, pid == os.getpid()) for _, fits, pid in found] == [(True, False), (True, True), (False, False)]
