"""Games that mix rulings with ordinary moves, against fresh solves."""

import pytest

import markov_skill as ms
from markov_skill.analysis.solving import solve
from markov_skill.language import shipped
from markov_skill.rules import Situation
from tests.playing.tables import afresh, random_game
from tests.questions.test_play import SMALLER, agree, assert_follows_from_its_answers
from tests.scenes.support import FILES

pytestmark = pytest.mark.slow
SKILLED = {"Ann": {"heal": 5, "bluff": 1}, "Bo": {"heal": 2, "bluff": 4}}


def assert_stays_exact(challenge, seed):
    """Where a turn begins in the listed order, the moment can be named to a solve that knows nothing of play."""
    game = challenge.play()
    for game in random_game(challenge, seed, most_moves=12):
        system, origin = game._session.system, game._moment.origin
        if game.prompt:
            assert_follows_from_its_answers(game)
        if (
            game.prompt
            and origin
            and origin.position.step.step == system.take_turn
            and not (origin.line or origin.choices)
        ):
            slots = zip(system.slots(), origin.position.values, strict=True)
            situation = Situation({(slot.name, slot.key): value + slot.origin for slot, value in slots}, origin.who)
            assert agree(game.win, solve(challenge.setup, game.context.play, None, situation).chance("win"))
    assert game.ending or agree(game.win, afresh(game))
    assert challenge.play(game.moves).to_json() == game.to_json()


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


@pytest.mark.parametrize("name", shipped().challenges)
def test_each_button_leads_to_its_own_check(name):
    game = ms.challenge(name, **SMALLER.get(name, {})).play()
    for menu in game.turns:
        for deed in menu.deeds:
            attempt = game.move(f"{menu.words} {deed.words}")._moment.prompt.attempt
            assert deed.chance is None or ((sum(attempt.added),), (attempt.dc,)) == (deed.modifiers, deed.dcs)
