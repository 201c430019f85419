"""Each system, with each parameter moved, against real dice. Sizes are small, and chances far from 0 and 1."""

from collections import Counter
from math import sqrt
from random import Random

import pytest

from markov_skill import analysis
from markov_skill.limits import Effort
from markov_skill.mdp import strategy
from markov_skill.rules import HouseRule, System
from markov_skill.simulator.game import Game
from markov_skill.simulator.sample import sample
from markov_skill.systems import SYSTEMS, system_named
from markov_skill.systems.parties import LEVEL_4
from tests.systems.support import setup

PLAYS = 1000
SOCIAL = "party_size=3 skills=bluff,insight"
VARIANTS = {
    "classic": (
        "successes=4 failures=3",
        "dc=15 dc_shift=1 party_bonus=-1 party_size=3",
        "plus_five=false level=8 complexity=3 difficulty=easy",
        "edition=errata difficulty=hard",
        "edition=compendium complexity=3 hard_checks=first hard_dc=21",
        "edition=compendium complexity=3 hard_checks=none",
        f"{SOCIAL} edition=compendium repeats_hard=true secondary_skills=history advantage_repeat=true advantages=1",
        "edition=compendium complexity=3 advantage_double=true advantage_cancel=true",
        "edition=compendium complexity=3 advantage_easy=true easy_dc=10",
        "aid=true helpers=1 party_size=3",
        "aid=true aid_dc=18 edition=compendium dc=22 party_size=3",
        "who_rolls=anyone",
        "group_checks=first",
        "group_checks=every group_dc=19 group_needs=2",
    ),
    "stalker0": (
        "complexity=1 party_size=2",
        "level=14 guiding_light=false",
        "heroic_surge=false recovery_counts=false",
        "bold_recovery=false surge_bonus=1",
        f"{SOCIAL} bold=insight helpful=heal guiding_only=heal",
    ),
    "stalker0-negotiation": (
        "successes=3 failures=2 party_size=3 level=1",
        "primary=bluff,insight secondary=history,heal",
    ),
    "complication": (
        "size=minor party_size=3 dc_shift=3",
        "level=14 actions=3 targets=weakest",
        "gambles=true",
        "aid=true free_order=true aid_below=70% gambles=true",
        "targets=anyone aid=true resist_skills=history",
        f"{SOCIAL} bonus_skills=history bonus_successes=2",
        f"{SOCIAL} backlash_skills=athletics backlash_known=false",
        f"{SOCIAL} backlash_skills=athletics backlash_known=false backlash=hard",
        f"{SOCIAL} recovery_skills=heal recovery_difficulty=moderate",
        "successes=5 failures=2",
    ),
    "leaky-boat": (
        "successes=4 failures=3 party_size=4",
        "size=major level=6 marks=false recovery=false",
        "prayer=one-attempt targets=weakest plugging=true",
        "gambles=true aid=true aid_below=60%",
        "aid=true free_order=true party_size=2",
    ),
    "duke": (
        "successes=3 failures=2 party_size=2",
        "size=major level=6 advisor_notices=all targets=weakest",
        "recovery=true failures=3",
        "gambles=true skills=athletics,bluff aid=true aid_below=80%",
        "aid=true free_order=true successes=2",
    ),
    "pools": (
        "complexity=1 party_size=2 resist_dc=22",
        "obstacle=12 resolve=9 actions=3",
        "ability=-2 dc=10",
        f"{SOCIAL} resist_skills=heal,endurance",
    ),
    "mountain": (
        "obstacle=6 resolve=2 party_size=1",
        "timing=false dc=20 skills=heal,athletics actions=1 ability=0 party_size=2 obstacle=3",
        "regain_surges=true dc_shift=4 obstacle=4 resolve=3",
    ),
    "involved": (
        "party_size=2",
        "dc=12 complexity=12 severity=risky escalate=always",
        "escalate=never max_complications=3 catastrophe=1/10",
        "progress=steps floor=10",
        "trainings=expertise floors=8",
        "training=expertise advantage=disadvantage must_beat=true",
        "extra_dice=-1 deadly_loses=false attempts=2",
        "safe_turns_risky=true partial_success=escalation",
        "save_dc=14 save_skills=endurance",
    ),
    "fallcrest": (
        "days=2 successes=3 party_size=3 dc_shift=7",
        "level=12 relief=loss sermon=one-success insight_difficulty=easy",
        "days=3 arcana_lasts=true traps_last=true daring_fails=true party_size=2 relief=win",
        "surges=1 starting_surges=6 regain_surges=true party_size=2",
        "edition=errata rescuing=true party_size=5 dc_shift=9",
    ),
}
"""The first line of each is its base, on which the others build."""


class Bookkeeper(HouseRule):
    """Tallies the checks that call themselves counted, and those that are. A group's result is never rolled."""

    def tallies(self):
        return ("announced", "booked")

    def before_check(self, scene, check):
        scene.tally("announced", int(check.counted))

    def counted(self, scene, check):
        scene.tally("booked", int(not check.is_group_result))


class Whimsical(Game):
    """Takes any option that is allowed."""

    __slots__ = ()

    def choose(self, options, *, allowed=None, **_):
        return self._rng.choice(list(filter(allowed or (lambda _: True), options)))


def settings_of(*lines):
    return dict(pair.split("=") for line in lines for pair in line.split())


def assert_close(counts, exact):
    """Within four and a half standard errors, of which the least is that of a single play."""
    mean = sum(value * times for value, times in counts.items()) / PLAYS
    variance = sum((value - mean) ** 2 * times for value, times in counts.items()) / PLAYS
    assert abs(mean - exact.value) <= 4.5 * sqrt(max(variance, 1 / PLAYS) / PLAYS)


def assert_agrees(game, play):
    solution = analysis.solve(game, play)
    seen = sample(game.checked(), strategy.policy(game) if play == "optimal" else None, PLAYS, 1, Effort())
    assert set(seen.endings) <= set(solution.endings)
    for ending, chance in solution.endings.items():
        assert_close(Counter({1: seen.endings[ending], 0: PLAYS - seen.endings[ending]}), chance)
    for name, total in solution.totals.items():
        assert_close(seen.totals[name], total)
    return solution.chance("win")


def variant(name, line, rules=()):
    settings = settings_of(VARIANTS[name][0], line)
    return setup(name, LEVEL_4 if "skills" in settings else None, rules, **settings)


every_variant = pytest.mark.parametrize(
    ("name", "line"), [(name, line) for name in VARIANTS for line in VARIANTS[name]]
)


@pytest.mark.slow
@every_variant
def test_variant(name, line):
    game = variant(name, line)
    assert assert_agrees(game, "typical").low <= assert_agrees(game, "optimal").high


@every_variant
def test_house_rules_are_told_which_checks_count_whatever_is_chosen(name, line):
    line = line.replace("recovery_counts=false", "")  # there a negated miss is never counted
    table = Whimsical.of(variant(name, line, [Bookkeeper]).checked(), Random(1))
    for _ in range(30):
        table.play()
        assert table.totals["announced"] == table.totals["booked"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in VARIANTS if name not in ("duke", "mountain")])
def test_defaults(name):
    assert_agrees(setup(name), "typical")


@pytest.mark.parametrize("name", SYSTEMS)
def test_no_parameter_is_left_out(name):
    moved = set(settings_of(*VARIANTS[name], *VARIANTS[name.removesuffix("-negotiation")]))
    if name == "stalker0":
        moved |= set(settings_of(*VARIANTS["stalker0-negotiation"]))
    assert set(system_named(name).parameters()) - set(System.parameters()) <= moved
