"""Optimal play on challenges that are far too large to follow state by state, and past the limit on work."""

from fractions import Fraction
from unittest.mock import patch

import pytest

import markov_skill as ms
from markov_skill import analysis
from markov_skill.errors import LimitError
from markov_skill.limits import Effort, Limits
from markov_skill.mdp.budget import OverBudget
from markov_skill.mdp.factored.policy import NOT_CHEAPEST, FactoredPlanner
from markov_skill.mdp.relaxed import ONLY_A_RANGE
from markov_skill.playing import choices
from markov_skill.rules import LOSS, WIN, Flag, Party, Setup, System, Track
from markov_skill.systems.parties import LEVEL_4
from tests.heuristics import heuristics
from tests.mdp.thresholds import on_axes_from, too_large, with_too_many_ties

SKILLS = ["acrobatics", "arcana", "athletics", "bluff", "diplomacy"]
SKILLS += ["history", "insight", "perception", "stealth", "thievery"]
BRIBE = """
format = 1
extends = "classic"
party = [9]
set = { dc = 15, successes = 3, failures = 2 }
KIND = ["gold"]
action = [{ name = "Bribe", success = "gold += 10" }, { name = "Talk" }]
"""


def once(party, **more):
    return ms.challenge("classic", party, rules="no-repeats", skills=SKILLS, dc=16, successes=10, failures=4, **more)


def test_each_skill_once_is_a_fraction_from_a_few_cells():
    best = analysis.solve(once(LEVEL_4).setup, "optimal")
    assert best.chance("win").exact == Fraction(120000432, 244140625)
    assert best.states < 1000


def test_skills_that_are_all_alike_tie_without_multiplying_the_states():
    party = [9, 9, 7, 2, 11]
    plain = analysis.solve(ms.challenge("classic", party, dc=16, successes=10, failures=4).setup)
    best = analysis.solve(once(party).setup, "optimal")
    assert best.chance("win").exact == plain.chance("win").exact
    assert best.totals == plain.totals


def test_the_best_move_and_every_options_worth_are_known():
    setup = once(LEVEL_4).setup
    solution, options, _ = choices.options(setup, "optimal")
    assert len(options) == len(SKILLS)
    assert max(option.win for option in options) == solution.chance("win") > min(option.win for option in options)


@pytest.mark.parametrize(("kind", "gold"), [("tallies", 0), ("gains", Fraction(3225, 128))])
def test_a_tie_goes_to_the_least_cost_and_the_most_gain(kind, gold, tmp_path):
    (path := tmp_path / "bribe.toml").write_text(BRIBE.replace("KIND", kind))
    assert ms.challenge(path, play="optimal").solve().expected["gold"] == gold


def test_fractions_and_intervals_take_the_same_play():
    setup = ms.challenge("stalker0", [7]).setup
    spent = analysis.solve(setup, "optimal").totals["surges_spent"]
    assert spent == Fraction(35, 128)
    bounded = analysis.solve(setup, "optimal", Effort(limits=Limits(digits=1))).totals["surges_spent"]
    assert bounded.low < spent.exact < bounded.high
    with with_too_many_ties():
        assert analysis.solve(setup, "optimal").totals["surges_spent"] == spent


class Toll(System):
    def variables(self):
        return {"successes": Track(1, WIN), "failures": Track(1, LOSS), "paid": Flag(each=self.everyone)}

    def tallies(self):
        return ("gold",)

    def turn(self, scene, who):
        if scene.may("Pay, and lose?", typical=False):
            scene.tally("gold")
            return LOSS
        return self.next_turn(scene, who)


def test_a_stall_is_no_cheap_way_out():
    setup = Setup(Toll, party=Party.of([0]))
    assert analysis.solve(setup, "optimal").totals["gold"] == 1
    with with_too_many_ties():
        assert analysis.solve(setup, "optimal").totals["gold"] == 1


def test_a_cycle_that_sweeps_cannot_settle_rules_no_option_out():
    class Vigil(Toll):
        def turn(self, scene, who):
            if not (scene.paid[who] or scene.may("Wait to the end?", typical=False)):
                return WIN if scene.chance(Fraction(1, 2)) else LOSS
            scene.paid[who] = True
            if scene.chance(Fraction(1, 10**6)):
                return WIN if scene.chance(Fraction(2, 3)) else LOSS
            return self.next_turn(scene, who)

    assert analysis.solve(Setup(Vigil, party=Party.of([0])), "optimal").chance("win").exact == Fraction(2, 3)


def test_totals_that_may_not_be_least_say_so():
    setup = ms.challenge("stalker0", [7]).setup
    with with_too_many_ties(), patch.object(FactoredPlanner, "_tables_with_costs", side_effect=OverBudget("")):
        found = analysis.solve(setup, "optimal")
    assert NOT_CHEAPEST in found.notices
    assert not found.totals
    assert found.chance("win").low == Fraction(207, 512)


@pytest.mark.slow
def test_a_small_challenge_is_exact_however_many_its_ties():
    odds = ms.challenge("fallcrest", [6, 9], surges=5, play="optimal").solve()
    assert odds.win.exact == Fraction(469946001, 1024000000)


def test_past_the_limit_on_work_the_answer_is_a_range_that_says_so():
    setup = ms.challenge("stalker0", [9, 7, 2], complexity=1).setup
    typical, best = (analysis.solve(setup, play).chance("win") for play in ("typical", "optimal"))
    found = analysis.solve(setup, "optimal", Effort(limits=Limits(work=1)))
    assert found.notices == (ONLY_A_RANGE,)
    assert typical == found.chance("win").low < best.exact <= found.chance("win").high
    assert found.chance("loss").low <= 1 - best.exact <= found.chance("loss").high
    with too_large():
        assert best.exact <= analysis.sweep([setup], "optimal")[0].high < 1
        with pytest.raises(LimitError):
            analysis.sweep([setup], "optimal", of="rounds")
        with pytest.raises(LimitError):
            analysis.solve(setup, "optimal", Effort(exact=True))


def test_a_claim_that_a_range_cannot_settle_is_undecided(tmp_path):
    claims = "".join(
        f'[[claim]]\ntext = "{win}"\nplay = "optimal"\nwin = "{win}"\n' for win in ("over 1%", "over 90%", "under 1%")
    )
    (path := tmp_path / "claims.toml").write_text(f'format = 1\nextends = "stalker0"\nparty = [9, 7, 2]\n{claims}')
    answer = ms.verify(path, limits={"work": 1})
    assert [verdict.holds for verdict in answer.verdicts] == [True, None, False]
    assert "Undecided: over 90%" in str(answer)


def test_a_rule_that_fails_where_the_best_play_comes_is_an_error():
    class Broken(Toll):
        def turn(self, scene, who):
            if all(scene.paid):
                return [][who]
            scene.paid[who] = scene.may("Pay?", typical=False)
            return self.next_turn(scene, who)

    with on_axes_from(0), pytest.raises(ms.RuleError, match="IndexError"):
        analysis.solve(Setup(Broken, party=Party.of([0, 0, 0])), "optimal")


def test_pools_as_axes_change_nothing():
    setup = ms.challenge("mountain", [9], obstacle=4, resolve=3, actions=1).setup
    whole = analysis.solve(setup, "optimal")
    with heuristics(edges_without_axes=10, edges_without_counts=100, edges_without_others=300):
        merged = analysis.solve(setup, "optimal")
    assert merged.states != whole.states
    assert (merged.endings, merged.totals) == (whole.endings, whole.totals)
