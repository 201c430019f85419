"""Figures that will only be shown rounded must not take more searching than their fractions."""

import markov_skill as ms


def test_a_small_chain_is_not_searched_again_on_axes_that_count_down_by_ones():
    def steps(rounded):
        heard = []
        game = ms.challenge("stalker0", progress=lambda *report: heard.append(report))
        (game.rounded() if rounded else game).table("level=4,5", "complexity=1..5")
        return len(heard)

    assert steps(rounded=True) < 2 * steps(rounded=False)
