"""Steps that are split at their checks and loops, against plain enumeration."""

from collections import Counter
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, given, reject, settings

import markov_skill as ms
from markov_skill import analysis
from markov_skill.engine.following import Follower
from markov_skill.engine.model import Model, model_of, start_of
from markov_skill.engine.splitting.subgame import ExitStage, Mix
from markov_skill.language.source import Text
from markov_skill.limits import Effort
from markov_skill.simulator.game import Game
from tests import naive
from tests.engine.random_throws import setups
from tests.engine.test_random_rules import SEEDED
from tests.heuristics import heuristics, reduced_from


def enumerated(setup, play="typical"):
    try:
        return naive.solve(setup, play, most_runs=3000)
    except naive.TooLarge:
        return reject()


@settings(SEEDED, max_examples=80, phases=[Phase.generate])
@given(setups())
def test_typical_play_agrees_with_enumeration(setup):
    truth = enumerated(setup)
    with heuristics(split_runs=0):
        naive.assert_agrees(analysis.solve(setup), truth)
    with reduced_from(8, split_runs=3, least_dead_gain=0.99, cached_frontier=1):
        naive.assert_agrees(analysis.solve(setup), truth)


@pytest.mark.slow
@settings(SEEDED, max_examples=40, phases=[Phase.generate])
@given(setups())
def test_each_lane_gets_its_own_answer(setup):
    cells = [setup.with_settings({"dc_shift": shift}) for shift in (-1, 0, 2, 30)]
    with heuristics(split_runs=0):
        found = analysis.sweep_all(cells, "typical", ["win", "cost"], Effort())
    truths = map(enumerated, cells)
    assert [(win.exact, cost.exact) for win, cost in found] == [(t.endings["win"], t.totals["cost"]) for t in truths]


class BestPlay:
    """Backward induction in fractions, for rules under which play never comes back to a state."""

    def __init__(self, setup):
        with heuristics(split_runs=0):
            self.model = model = Model([start_of(setup)], True, Effort())
            (start,) = model.retrying(lambda: (model.explore(), model.codes())[1])
        self.taken, self.inside = {}, {}
        self.worth = cache(self._worth)
        self.win = self.worth(start)

    def _worth(self, code):
        tree = self.model.tree
        if code < 0:
            return Fraction(~code in tree.endings_named("win"))
        _, labels = self.model.tracer.descend(np.array([code], tree.layout.dtype))
        options, onward = {}, {}
        for label in labels.tolist():
            kept, added = tree.leaves[label].arithmetic(tree.layout, tree.layout.all_fields)
            onward[label] = self.worth((code & kept) + added)
            options.setdefault(tree.leaves[label].chosen_at, []).append(label)
        if subgame := tree.subgames.get(next(iter(options))):
            return self._subgame_worth(code, subgame, onward)
        worth, self.taken[code] = max(
            (sum(tree.leaves[label].chance * onward[label] for label in own), own) for own in options.values()
        )
        return worth

    def _subgame_worth(self, code, subgame, onward):
        values, self.inside[code] = [], {}
        for number, stage in enumerate(subgame.stages(0)):
            if isinstance(stage, ExitStage):
                values.append(np.array([onward[subgame.leaves[stage.number]]]))
            elif isinstance(stage, Mix):
                weights = stage.weights.astype(object)
                values.append(weights @ np.concatenate([values[each] for each in stage.children]) / weights.sum(axis=1))
            else:
                options = np.array([values[each] for each in stage.options])
                self.inside[code][number] = options.argmax(axis=0)
                values.append(options.max(axis=0))
        (worth,) = values[-1]
        return worth

    def choose(self, step, values, events):
        place = next(place for place in self.model.tree.places if place.then == step)
        return Follower(self.model.tree, self.taken.get, self.inside.get, values, events).next_choice(place)


@pytest.mark.slow
@settings(SEEDED, max_examples=50, phases=[Phase.generate])
@given(setups())
def test_subgames_give_the_best_chance_and_real_dice_can_follow_them(setup):
    best = BestPlay(setup)
    assert best.win == enumerated(setup, "optimal").endings["win"]
    game, plays = Game.of(best.model.starts[0].system, Random(1), best.choose), 150
    wins = Counter(game.play().name for _ in range(plays))["win"]
    assert abs(wins - plays * best.win) <= 4.5 * (plays * best.win * (1 - best.win)) ** 0.5 + (0 < best.win < 1)


def scene_with(rule, party):
    return ms.challenge(Text(f'format = 1\nextends = "classic"\ntallies = ["damage"]\n{rule}'), party=party)


def leaves_of(challenge):
    model = model_of(challenge.setup, "typical", Effort())
    model.retrying(model.explore)
    return len(model.tree.leaves)


def test_dice_that_go_to_a_tally_make_no_more_leaves_and_keep_their_spread():
    flat, rolled = (scene_with(f'[[rule]]\nwhen = "failure"\ndo = "damage += {it}"', [5]) for it in ("7", "2d6"))
    assert leaves_of(rolled) == leaves_of(flat)
    assert rolled.solve().expected["damage"] == flat.solve().expected["damage"]
    once = rolled.with_settings(successes=1, failures=1, dc=16)
    assert once.distribution("damage").chances[3] == Fraction(1, 2) * Fraction(2, 36)


@pytest.mark.parametrize("save", ["check(15)", "d20 >= 12"])
def test_leaves_grow_in_step_with_the_party_under_for_everyone(save):
    rule = f"""
        counters = {{ dazed = {{ per = "character", max = 1 }} }}
        [[rule]]
        when = "round end"
        do = "for everyone: if {save} then dazed = 0 else dazed = 1"
    """
    with heuristics(split_runs=0):
        three, six = (leaves_of(scene_with(rule, [5] * size)) for size in (3, 6))
        small = scene_with(rule, [5, 2]).with_settings(successes=3, failures=2)
        found = analysis.solve(small.setup)
    assert six <= 2 * three + 10
    naive.assert_agrees(found, naive.solve(small.setup))
