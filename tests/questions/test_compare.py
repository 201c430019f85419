from fractions import Fraction

import pytest

import markov_skill as ms

ONE_CHECK = ms.challenge("classic", party=[0], successes=1, failures=1, dc=11)


def test_a_bonus_is_worth_its_size_in_dc():
    game = ms.challenge("stalker0")
    _, outcome = ms.compare(game, game.with_settings(party_bonus=2)).outcomes[0]
    assert (outcome.worth.low, outcome.worth.high, outcome.worth.shift) == (-2, -2, -2)


def test_a_worth_between_two_dcs():
    """A second try at 50% gives 75%, five DCs' worth; at 45% it gives 69.75%, which is 4.95."""
    comparison = ms.compare(ONE_CHECK, ONE_CHECK.with_settings(failures=2), dc=[11, 12])
    (_, even), (_, odd) = comparison.outcomes
    assert (even.change, even.worth.shift) == (Fraction(1, 4), -5)
    assert (odd.worth.low, odd.worth.high, odd.worth.shift) == (-5, -4, Fraction(-495, 100))


def test_where_the_sign_flips():
    """Best of three beats one check above 50%, ties at it, and loses below."""
    comparison = ms.compare(ONE_CHECK, ONE_CHECK.with_settings(successes=2, failures=2), across="dc=0..22")
    assert comparison.flips == [(1, 10, 12, False)]
    assert "above classic, successes=1, failures=1 at dc=10" in " ".join(str(comparison).split())


def test_criticals_hurt_where_it_is_easy_and_help_where_it_is_hard():
    game = ms.challenge("classic")
    (_, easy), (_, hard) = ms.compare(game, game.with_rules("criticals"), dc=[10, 22]).outcomes
    assert easy.change < 0 < hard.change


def test_intervals_that_overlap_claim_no_sign():
    game = ms.challenge("classic", limits={"digits": 1})
    comparison = ms.compare(game, game, dc=[15, 16])
    assert comparison.outcomes[0][1].change.exact is None
    assert (comparison.flips, comparison.outcomes[0][1].worth) == ([], None)
    assert comparison.to_csv().splitlines()[1].split(",")[3] == "0.0"


def test_totals_and_infinite_ones():
    game = ms.challenge("involved", dc=30)
    comparison = ms.compare(game, game.with_settings(escalate="never"), show="checks")
    assert comparison.outcomes[0] == [(4, None, None), (None, None, None)]
    assert "infinite" in str(comparison)


def test_variants_are_named_by_what_sets_them_apart():
    game = ms.challenge("stalker0", complexity=1)
    others = game.with_play("optimal"), game.with_party([5]), game.with_settings(level=2), "classic"
    labels = [variant["label"] for variant in ms.compare(game, *others).to_dict()["variants"]]
    assert len(set(labels)) == 5
    assert ["optimal" in labels[1], "party +5" in labels[2], "level=2" in labels[3]] == [True] * 3


def test_a_picture_needs_an_axis():
    variants = ONE_CHECK, ONE_CHECK.with_settings(failures=2)
    assert "failures=2" in ms.compare(*variants, dc="10..12").to_svg()
    with pytest.raises(ms.InputError, match="--across"):
        ms.compare(*variants).to_svg()


def test_a_variant_or_an_axis_without_effect_is_said_to_change_nothing():
    game = ms.challenge("classic", party=[9, 9])
    assert "It does change rounds" in " ".join(str(ms.compare(game, game.with_party([9]))).split())
    harder = game.with_settings(dc=21)
    assert "party_size tried gives the same win chance" in str(ms.compare(game, harder, party_size=[1, 2]))
    assert "changes nothing: its figures" in str(ms.compare(game, game))
    assert "changes nothing" not in str(ms.compare(game, harder, successes=[4, 5]))
