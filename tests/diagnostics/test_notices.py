import pytest

import markov_skill as ms
from markov_skill import analysis
from markov_skill.diagnostics.context import context_of
from markov_skill.diagnostics.notices import noticed, noticing_context
from markov_skill.limits import Effort
from tests.language.helpers import rule, setup_of

CLIMB = '[[action]]\nname = "Climb"\ndc = 12\n'
ONCE = '[[action]]\nskills = ["athletics", "stealth", "bluff", "arcana"]\nlimit = { attempts = 1, per = "skill" }\n'


def notices(setup, play="typical"):
    return noticing_context(setup, play, Effort(), analysis.solve(setup, play)).notices


def shipped(name, **settings):
    return ms.challenge(name, **settings).setup


@pytest.mark.slow_for("optimal")
@pytest.mark.parametrize(
    ("setup", "idle"),
    [
        (setup_of(CLIMB, dc=5), "dc=5"),
        (setup_of(CLIMB, dc=20), "dc=20"),
        (shipped("leaky-boat", skills="arcana"), "skills=arcana"),
        (shipped("classic", hard_dc=30), "hard_dc=30"),
        (shipped("classic", difficulty="hard", dc=15), "difficulty=hard"),
        (shipped("classic", edition="errata", plus_five=False), "plus_five=false"),
    ],
)
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_a_setting_that_changes_nothing_is_said_to(setup, idle, play):
    (notice,) = notices(setup, play)
    assert notice.startswith(f"The setting {idle} changes nothing in {play} play")


@pytest.mark.parametrize(
    "setup",
    [
        shipped("classic", dc=20, successes=6, party_size=5, aid=False),
        shipped("classic", level=7, dc=15, party=[5]),  # only the XP
        shipped("classic", edition="compendium", successes=400, failures=90, hard_dc=30),
        shipped("classic", advantage_double=True, advantages=2, hard_dc=22),
        shipped("involved", catastrophe="1/1000"),
        shipped(
            "complication",
            backlash_skills="bluff",
            backlash_known=False,
            skills="heal",
            party=[{"name": "A", "bluff": 9, "heal": 2}],
        ),
        shipped("obsidian", partial=2),
        setup_of(
            "[parameters]\nlate = { default = 0 }\n"
            + rule("before roll", "bonus += late", "successes == 37 and failures == 29"),
            successes=60,
            failures=40,
            late=1,
        ),
    ],
)
def test_a_setting_that_matters_is_never_said_not_to(setup):
    assert notices(setup) == ()


def test_a_setting_may_matter_to_optimal_play_alone():
    setup = setup_of(
        "[parameters]\nboon = { default = false }\n"
        + rule("before roll", "bonus += 2", "boon", more='ask = "Aid?"\ntypical = false'),
        boon=True,
    )
    assert "boon=true changes nothing in typical play" in notices(setup)[-1]
    assert notices(setup, "optimal") == ()


def test_a_setting_must_be_idle_in_every_cell_that_is_checked():
    setup = shipped("classic", hard_dc=30)

    def along(name, values):
        cells = [setup.with_settings({name: value}) for value in values]
        return noticed(context_of(setup, "typical"), cells, Effort()).notices

    assert "hard_dc=30 changes nothing" in along("dc", range(10, 20))[0]
    assert along("edition", ["dmg", "compendium", "errata", "dmg"]) == ()


@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_a_challenge_that_may_never_end_says_why(play):
    (notice,) = notices(setup_of(ONCE), play)
    assert all(words in notice for words in ("never end", "nobody rolls", "has no action left", "round-limit"))


def test_checks_that_cannot_pass_are_named_as_the_cause():
    setup = shipped("involved", dc=40, escalate="never")
    assert "no check can pass" in notices(setup)[0]
    assert noticing_context(setup, "typical", Effort()).notices == notices(setup)


def test_a_long_challenge_that_always_ends_has_no_such_notice():
    assert noticing_context(shipped("pools", obstacle=900), "typical", Effort()).notices == ()


def test_the_party_is_told_with_its_primary_skills():
    party = [{"name": "Wizard", "arcana": 11, "athletics": 1}]
    odds = ms.challenge("obsidian", party=party, skills="athletics", primary_skills="arcana").solve()
    assert "Wizard (arcana +11)" in odds.to_text()


def test_a_rule_that_typical_play_is_never_asked_about_is_not_said_never_to_fire():
    body = rule("skill choice", "forbid", "skill == 'stealth'")
    party = [{"name": "A", "arcana": 9, "stealth": 1}]
    challenge = ms.challenge(f'format = 1\nextends = "classic"\n{body}', party=party, skills="arcana,stealth")
    assert not any("never fires" in notice for notice in challenge.solve().notices)


def test_a_rule_that_only_another_play_brings_about_is_said_to_be_so():
    (notice,) = notices(setup_of(rule("before roll", "bonus += 1", more='ask = "Help?"\ntypical = false')))
    assert "never fires in typical play" in notice and "changes nothing" not in notice
