"""Games that mix rulings with ordinary moves, against fresh solves."""

from pathlib import Path

import pytest

import markov_skill as ms
from markov_skill.analysis.solving import solve
from markov_skill.language import shipped
from markov_skill.questions.play import page
from markov_skill.rules import Situation
from markov_skill.rules.order import WHO_ACTS
from tests.playing.tables import afresh, random_game
from tests.questions.test_play import SMALLER, agree, assert_follows_from_its_answers
from tests.scenes.support import FILES

pytestmark = pytest.mark.slow
EVERY_KEY = Path(__file__).with_name("every_key.toml").read_text()
SKILLED = {"Ann": {"heal": 5, "bluff": 1}, "Bo": {"heal": 2, "bluff": 4}}


def solved_from(challenge, game):
    """By a solve that knows nothing of play. None unless a turn begins in an order that can be named to it."""
    if game.prompt and game.prompt.text == WHO_ACTS and not game._moment.origin.is_under_way:
        is_typical = game.context.play == "typical"
        game = game.move(next(each.move for each in game.prompt.answers if (each.typical if is_typical else each.best)))
    system, origin = game._session.system, game._moment.opening
    if not origin or origin.position.step.step != system.take_turn or origin.is_under_way:
        return None
    slots = zip(system.slots(), origin.position.values, strict=True)
    situation = Situation({(slot.name, slot.key): value + slot.origin for slot, value in slots}, origin.who)
    return solve(challenge.setup, game.context.play, None, situation).chance("win")


def assert_stays_exact(challenge, seed, most_moves=12):
    """Returns how many moments were checked against a solve."""
    game, checked = challenge.play(), 0
    for game in random_game(challenge, seed, most_moves):
        page(game)
        if game.prompt:
            assert_follows_from_its_answers(game)
        if (win := solved_from(challenge, game)) is not None:
            assert agree(game.win, win)
            checked += 1
    assert game.ending or agree(game.win, afresh(game))
    assert challenge.play(game.moves).to_json() == game.to_json()
    return checked


@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize("name", shipped().challenges)
def test_every_shipped_challenge(name, play):
    assert_stays_exact(ms.challenge(name, play=play, **SMALLER.get(name, {})), seed=len(play))


@pytest.mark.parametrize("name", shipped().rules)
def test_every_shipped_rule(name):
    challenge = ms.challenge("classic", SKILLED, rules=[name], dc=13, successes=4, skills="heal,bluff")
    for seed in range(3):
        assert_stays_exact(challenge, seed)


@pytest.mark.parametrize("order", ["fixed", "free", "anyone"])
@pytest.mark.parametrize(
    "name", ["keep", "talks", "wastes", "ritual", "table-2014", "short-heist-skills-once", "pursuit"]
)
def test_scenes_in_every_order(name, order):
    assert_stays_exact(ms.challenge(FILES / f"{name}.toml", party_size=3, order=order), seed=len(name + order))


@pytest.mark.parametrize("order", ["fixed", "free", "anyone"])
@pytest.mark.parametrize("game", ["5e", "pf2e-infiltration"])
def test_a_scene_with_consequences_ways_spends_outcomes_and_a_group_check(game, order):
    challenge = ms.challenge(f'format = 1\nextends = "{game}"\n{EVERY_KEY}', order=order, failures=4)
    assert sum(assert_stays_exact(challenge, seed, most_moves=20) for seed in range(2)) > 0


@pytest.mark.parametrize("name", shipped().challenges)
def test_each_button_leads_to_its_own_check(name):
    game = ms.challenge(name, **SMALLER.get(name, {})).play()
    for menu in game.turns:
        for deed in (each for each in menu.deeds if each.chance is not None):
            attempt = game.move(f"{menu.words} {deed.words} +0")._moment.prompt.attempt
            assert ((sum(attempt.added),), (attempt.dc,)) == (deed.modifiers, deed.dcs)
