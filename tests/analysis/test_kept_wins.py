from random import Random
from unittest.mock import patch

import pytest

import markov_skill as ms
from markov_skill.analysis.kept_wins import KeptWins
from markov_skill.engine.model import Model
from markov_skill.limits import Effort
from markov_skill.playing.session import Session
from tests.heuristics import heuristics


@pytest.mark.slow_for("mountain")
@pytest.mark.parametrize(
    ("name", "settings", "correction"),
    [
        ("pools", {"party_size": 2, "obstacle": 25, "resolve": 14}, "obstacle=31"),
        ("duke", {"party_size": 2, "successes": 4, "failures": 3}, "failures=1"),
        ("mountain", {"party_size": 1, "obstacle": 14, "resolve": 9, "actions": 1}, "resolve=7"),
    ],
)
def test_kept_floats_hold_the_fractions(name, settings, correction):
    setup, rng = ms.challenge(name, **settings).setup, Random(2)
    exact, kept = (Session(setup, "typical", Effort(exact=exact)) for exact in (True, False))
    one, other = exact.start, kept.start
    with (
        heuristics(most_exact_states=20),
        patch.object(KeptWins, "wins", autospec=True, side_effect=KeptWins.wins) as looked_up,
    ):
        for count in range(12):
            (true,), (bounded,) = exact.wins([one]), kept.wins([other])
            assert bounded.low <= true.exact <= bounded.high < bounded.low + 1e-10
            if one.ending:
                break
            move = rng.choice(list(one.prompt.labels.values())) if one.prompt.kind == "choice" else "roll"
            one = exact.after(one, correction if count == 3 else move, rng)
            other = kept.after(other, one.move)
    assert looked_up.call_count > 1


def test_a_game_without_choices_is_solved_once():
    challenge = ms.challenge("pools", obstacle=31)
    with patch.object(Model, "explore", autospec=True, side_effect=Model.explore) as explored:
        moves = []
        while (game := challenge.play([*moves, "roll"], seed=len(moves))).prompt:
            moves = game.moves
    assert (len(moves) > 5, explored.call_count) == (True, 1)
