"""Influence, research and infiltration, each against a small model that shares nothing with the product."""

import tomllib
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import markov_skill as ms
from markov_skill.errors import InputError
from markov_skill.language import load
from tests.language.helpers import figures
from tests.scenes.support import scene
from tests.scenes.test_consequences import assert_simulator_agrees

SCENES = sorted(Path(__file__).with_name("real").glob("b*.toml"))
CRITICAL_FAILURE, FAILURE, SUCCESS, CRITICAL_SUCCESS = range(4)
POINTS = (-1, 0, 1, 2)


def degree(die, modifier, dc):
    by_total = sum(die + modifier >= dc + step for step in (-9, 0, 10))
    return min(max(by_total + (die == 20) - (die == 1), CRITICAL_FAILURE), CRITICAL_SUCCESS)


def mean(modifier, dc, value):
    return sum(value(degree(die, modifier, dc)) for die in range(1, 21)) / Fraction(20)


def party(*characters):
    return "".join(
        f'[[character]]\nname = "{name}"\nskills = {{ {skills} }}\n{more}\n' for name, skills, more in characters
    )


def win(setup, play):
    return figures(setup, play)["win"]


LANDLORD = """
[[obstacle]]
name = "The landlord"
needs = 4
skills = { diplomacy = 20, crafting = 15 }
discovery = { perception = 17 }
hidden = ["crafting"]
weakness = { diplomacy = 3 }
"""
PAIR = party(
    ("Bard", "diplomacy = 10, crafting = 0, perception = 6", ""),
    ("Smith", "diplomacy = 1, crafting = 9, perception = 8", ""),
)


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_influence(play):
    diplomacy, crafting, perception = (10, 1), (0, 9), (6, 8)

    @cache
    def value(turn, points, secrets):
        if points >= 4 or turn == 8:
            return Fraction(points >= 4)
        who = turn % 2

        def checks(roller):
            known = [(diplomacy[roller], 17 if secrets == 2 else 20)]
            return [*known, (crafting[roller], 15)] if secrets else known

        def influence(modifier, dc):
            return mean(modifier, dc, lambda result: value(turn + 1, max(0, points + POINTS[result]), secrets))

        def edge(roller):
            return max(modifier - dc for modifier, dc in checks(roller))

        discover = mean(
            perception[who], 17, lambda result: value(turn + 1, points, min(2, secrets + max(0, POINTS[result])))
        )
        if play == "optimal":
            return max([influence(*check) for check in checks(who)] + [discover] * (secrets < 2))
        if secrets < 2 and turn < 4 and edge(who) <= edge(1 - who) - 2:
            return discover
        return influence(*max(checks(who), key=lambda check: check[0] - check[1]))

    assert win(scene("pf2e-influence", LANDLORD + PAIR, None, max_rounds=4), play) == value(0, 0, 0)


LIBRARY = """
[[obstacle]]
name = "The library"

[[obstacle.way]]
name = "Books"
needs = 3
skills = { arcana = 18 }

[[obstacle.way]]
name = "Clerks"
needs = 2
skills = { diplomacy = 20 }

[[threshold]]
successes = 3
raise_dcs = 2
"""


@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize("goal", [4, 5])
def test_research(goal, play):
    modifiers, dcs, caps = ((9, 4), (3, 11)), (18, 20), (3, 2)

    @cache
    def value(turn, points, is_raised):
        if sum(points) >= goal or turn == 6:
            return Fraction(sum(points) >= goal)
        own = modifiers[turn % 2]

        def study(source):
            def after(result):
                new = list(points)
                new[source] = min(max(points[source] + POINTS[result], 0), caps[source])
                return value(turn + 1, tuple(new), is_raised or sum(new) >= 3)

            return mean(own[source], dcs[source] + 2 * is_raised, after)

        sources = [source for source in (0, 1) if points[source] < caps[source]]
        if play == "optimal":
            return max(map(study, sources))
        return study(max(sources, key=lambda source: own[source] - dcs[source]))

    scholars = party(("Sage", "arcana = 9, diplomacy = 4", ""), ("Bard", "arcana = 3, diplomacy = 11", ""))
    setup = scene("pf2e-research", LIBRARY + scholars, None, max_rounds=3, goal=goal)
    assert win(setup, play) == value(0, (0, 0), False)


def test_researchers_share_out_the_sources_that_must_all_be_exhausted():
    """The Sage would rather read too, but the Clerks are beyond the Monk. So their DCs move neither of them."""
    scholars = party(("Sage", "arcana = 9, diplomacy = 10", ""), ("Monk", "arcana = 9, diplomacy = -20", ""))
    library = LIBRARY.replace("needs = 3", "needs = 1").replace("needs = 2", "needs = 1")
    setup = scene("pf2e-research", library + scholars, None, max_rounds=1)
    assert win(setup, "typical") == Fraction(11, 20) * Fraction(12, 20)
    assert win(setup.with_settings({"dc_shift_1_1": 2}), "typical") == Fraction(11, 20) * Fraction(10, 20)


GUILDHALL = """
[[obstacle]]
name = "The guards"
each = true
needs = 2
skills = { stealth = 18 }

[[obstacle]]
name = "The trap"
needs = 2
skills = { thievery = 20 }
least_rank = { thievery = "trained" }

[[threshold]]
failures = 3
raise_dcs = 1
"""
BURGLARS = party(
    ("Fighter", "stealth = 5, thievery = 12", 'lists = { trained = ["stealth"] }'),
    ("Rogue", "stealth = 11, thievery = 9", 'hero_points = 1\nlists = { expert = ["stealth", "thievery"] }'),
)


def test_infiltration():
    stealth, thievery = (5, 11), 9

    @cache
    def turn(who, past_guards, at_trap, awareness, hero_points, edge_points):
        if at_trap >= 2 or awareness >= 7:
            return Fraction(at_trap >= 2)
        if who == 2:
            return turn(0, past_guards, at_trap, awareness + 1, hero_points, edge_points)
        at_guards = past_guards != (2, 2)
        if past_guards[who] == 2 if at_guards else who == 0:
            return turn(who + 1, past_guards, at_trap, awareness, hero_points, edge_points)
        modifier, dc = (stealth[who], 18) if at_guards else (thievery, 20)
        dc += awareness >= 3

        def after(result, heroes, edges):
            if result < SUCCESS and heroes and who == 1:
                return mean(modifier, dc, lambda again: after(again, heroes - 1, edges))
            if result < SUCCESS and edges:
                result, edges = SUCCESS, edges - 1
            if result < SUCCESS:
                return turn(who + 1, past_guards, at_trap, awareness + 2 - result, heroes, edges)
            if not at_guards:
                return turn(who + 1, past_guards, at_trap + POINTS[result], awareness, heroes, edges)
            past = list(past_guards)
            past[who] = min(2, past[who] + POINTS[result])
            return turn(who + 1, tuple(past), at_trap, awareness, heroes, edges)

        return mean(modifier, dc, lambda result: after(result, hero_points, edge_points))

    setup = scene("pf2e-infiltration", GUILDHALL + BURGLARS, None, failures=7, edge_points=1, order="fixed")
    assert win(setup, "typical") == turn(0, (0, 0), 0, 0, 1, 1)


def test_one_who_is_through_costs_a_chase_no_point():
    wall = '[[obstacle]]\nname = "Wall"\neach = true\nneeds = 3\nskills = { athletics = 10 }\n'
    alone, with_a_quick_friend = (
        scene("pf2e-chase", wall, each, lead=4, escape=0, order="fixed") for each in ("[2]", "[40, 2]")
    )
    assert 0 < win(alone, "typical") == win(with_a_quick_friend, "typical") < 1


def test_a_discovery_keeps_its_dc_so_that_a_shift_is_the_same_as_other_dcs():
    shifted = scene("pf2e-influence", LANDLORD + PAIR, None, dc_shift=2)
    rewritten = LANDLORD.replace("diplomacy = 20, crafting = 15", "diplomacy = 22, crafting = 17")
    assert figures(shifted, "typical") == figures(scene("pf2e-influence", rewritten + PAIR, None), "typical")


@pytest.mark.parametrize(
    ("game", "body", "message"),
    [
        ("pf2e-influence", LANDLORD.replace('["crafting"]', '["crafing"]'), "line 9: .*Did you mean 'crafting'"),
        ("pf2e-influence", LANDLORD.replace("discovery = { perception = 17 }", ""), "line 9: Nobody can learn"),
        ("pf2e-influence", LANDLORD.replace("diplomacy = 3", "diplomacy = -2"), "line 10: A weakness says how much"),
        ("pf2e-influence", LANDLORD.replace("perception", "perseption"), "line 8: Nobody in the party has"),
        ("pf2e-influence", LANDLORD + "each = true\n", "line 8: An obstacle at which everyone must roll"),
        ("pf2e-influence", LANDLORD + 'least_rank = { crafting = "trained" }\n', "line 11: The party does not say"),
        ("pf2e-influence", LANDLORD + 'least_rank = { crafting = "good" }\n', "line 11: .*trained"),
        ("pf2e-chase", LANDLORD, "line 8: This game has no action that discovers"),
        ("pf2e-research", LIBRARY.replace('library"', 'library"\neach = true'), "line 6: .*has no ways"),
    ],
)
def test_a_slip_is_refused_at_its_line(game, body, message):
    with pytest.raises(InputError, match=message):
        scene(game, body + PAIR, None).checked()


@pytest.mark.slow_for("research", "infiltration")
@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_a_published_scene_needs_no_rule(path):
    assert tomllib.loads(path.read_text("utf-8")).keys().isdisjoint({"rule", "counters", "values", "action", "ending"})
    assert ms.challenge(path).show().to_dict()["obstacles"]


@pytest.mark.slow
@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_the_simulator_agrees(path):
    assert_simulator_agrees(load(path), plays=400)
