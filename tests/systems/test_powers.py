"""Powers that a file gives to the two sides of `pools`."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

from markov_skill import analysis
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.errors import InputError
from markov_skill.language import Text, load, starter
from markov_skill.rules import Party
from tests.systems.support import solve
from tests.systems.test_against_simulator import assert_agrees

PLAYS = pytest.mark.parametrize("play", ["typical", "optimal"])


def monster(body, party=(6,), base="pools", **settings):
    """At +6 a check passes DC 17 half the time."""
    game = load(Text(f'format = 1\nextends = "{base}"\n{body}'))
    return replace(game, party=Party.of(party)).with_settings(settings)


def solved(game, play="typical"):
    game.checked()
    return analysis.solve(game, play)


def win(game, play="typical"):
    return solved(game, play).chance("win").exact


def figures(solution):
    return {"win": solution.chance("win").value} | {name: total.value for name, total in solution.totals.items()}


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize(
    ("play", "settings"),
    [
        ("typical", {"obstacle": 9, "resolve": 7, "party_size": 1}),
        ("typical", {"obstacle": 7, "resolve": 2, "dc_shift": 5}),
        ("optimal", {"obstacle": 5, "resolve": 2, "party_size": 1}),
    ],
)
def test_the_mountain_as_a_file_is_the_mountain(play, settings):
    written = solved(load(Text(starter("mountain-powers"))).with_settings(settings), play)
    assert figures(written) == pytest.approx(figures(solve("mountain", play=play, **settings)), abs=1e-9)


def test_and_agrees_with_real_dice():
    assert_agrees(load(Text(starter("mountain-powers"))).with_settings({"obstacle": 9, "resolve": 3}), "typical")


ONE_BLOW = '[[action]]\nname = "Jab"\ndamage = 0\n[[action]]\nname = "Blow"\ndc = 12\nlimit = 1\ndamage = "2d6"\n'


@PLAYS
def test_an_encounter_power_has_its_own_dc_and_dice(play):
    assert win(monster(ONE_BLOW, obstacle=10), play) == F(15, 20) * F(6, 36)


def test_optimal_play_weighs_damage_against_the_dc():
    powers = '[[action]]\nname = "Safe"\ndc = 7\ndamage = 1\n[[action]]\nname = "Bold"\ndamage = 2\n'
    game = monster(powers + '[[attack]]\nname = "Doom"\ndc = 99\ndamage = 30', obstacle=2)
    assert (win(game), win(game, "optimal")) == (0, F(1, 2))


def test_damage_is_never_under_zero():
    game = monster('[[action]]\nname = "Jab"\ndamage = "1d6 - 5"', party=[20], obstacle=2, actions=0)
    assert solved(game).totals["checks"].exact == 12


def test_an_attack_that_says_nothing_is_the_usual_one():
    small = {"obstacle": 9, "resolve": 7, "resist_dc": 20}
    assert win(monster('[[attack]]\nname = "Usual"', **small)) == solve("pools", [6], **small).chance("win").exact


@PLAYS
@pytest.mark.parametrize(("more", "chance"), [("", F(2, 3)), ("limit = 1", F(3, 4)), ('if = "round > 1"', F(5, 6))])
def test_when_an_attack_can_be_drawn(more, chance, play):
    # Either side's first blow ends it, and lands half the time.
    assert win(monster(f'[[attack]]\nname = "Fall"\ndamage = 30\n{more}', obstacle=1, actions=1), play) == chance


def test_attacks_are_drawn_alike_and_one_may_have_no_target():
    attacks = '[[attack]]\nname = "Fall"\ndamage = 30\n[[attack]]\nname = "Howl"\ntargets = 0\ndo = "howls += 1"'
    solution = solved(monster(f'tallies = "howls"\n{attacks}', party=[-20], actions=1, dc=40))
    assert solution.totals["howls"].exact == 1


def test_each_target_resists_and_the_dc_is_shifted_once():
    # Two of the three are struck at DC 17: the first always resists, and either other falls half the time.
    attack = '[[attack]]\nname = "Slide"\ntargets = 2\nlimit = 1\ndc = "dc - 10"\ndamage = 30'
    game = monster(attack, party=[16, 6, 6], dc=25, dc_shift=2, obstacle=100, actions=1)
    assert solved(game).chance("loss").exact == F(2, 3) * F(1, 2) + F(1, 3) * F(3, 4)


def test_a_power_may_cost_the_challenge_an_action():
    stun = '[[action]]\nname = "Stun"\ndamage = 1\nsuccess = "lost_actions += 1"\n[[attack]]\nname = "Doom"\ndc = 99'
    assert win(monster(stun, obstacle=3, resolve=1, actions=1)) == F(1, 8)


@pytest.mark.parametrize(
    ("body", "base", "complaint"),
    [
        ('[[attack]]\nname = "Fall"', "classic", 'line 3.*extends = "pools"'),
        ("[[action]]\ndamage = 3", "mountain", 'line 4.*extends = "pools"'),
        ("[[action]]\ndamage = 3\ncounts = false", "pools", "Only a counted check"),
        ('[[attack]]\nname = "Fall"\ntargets = 0\ndamage = 3', "pools", "no targets has no damage"),
        ('[[attack]]\nname = "Fall"\ntargets = -1', "pools", "Give 0 or more"),
        ('[[attack]]\nname = "Fall"\n[[attack]]\nname = "Fall"', "pools", "Two attacks"),
    ],
)
def test_a_power_that_makes_no_sense_is_refused(body, base, complaint):
    with pytest.raises(InputError, match=complaint):
        monster(body, base=base).checked()


def test_the_dc_of_every_power_is_shown():
    system = load("mountain").checked()
    assert dcs_of(load("mountain")) == system.dcs()
    assert len(system.dcs()) == 12
