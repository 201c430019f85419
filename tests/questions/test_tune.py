import json
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from itertools import product

import pytest
from click.testing import CliRunner

import markov_skill as ms
from markov_skill.analysis.sweeps import sweep_variants
from markov_skill.cli import main
from markov_skill.limits import Effort
from markov_skill.web.questions import reply
from tests.questions.games import Trap

SCENE = """format = 1
extends = "classic"
[parameters]
patience = { default = 2, min = 1, max = 9, about = "the rounds before a partial win" }
[[ending]]
name = "partial"
when = "round end"
if = "round >= patience"
"""


def run(words):
    return CliRunner().invoke(main, words.split())


def combinations(axes):
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def solved(game, values, of):
    values = dict(values)
    game = game.with_party(values.pop("party")) if "party" in values else game
    odds = game.with_play(values.pop("play", None)).with_settings(values).solve(exact=True)
    return odds.expected[of].exact if of in odds.expected else sum(odds.endings[part].exact for part in of.split("+"))


JOBS = [
    ("classic", [], {"dc": range(10, 16), "successes": range(4, 9)}, {"win": (".7", ".8"), "checks": (6, 9)}, {}),
    (
        "classic",
        ["rerolls"],
        {"dc": range(12, 16), "reroll_tokens": range(3), "failures": [2, 3]},
        {"win": (".5", ".95")},
        {"party_bonus": [-1, 0], "play": ["typical", "optimal"]},
    ),
    (
        SCENE,
        [],
        {"dc_shift": range(-9, -4), "patience": [1, 2]},
        {"win+partial": (".6", ".97"), "rounds": (1, 2)},
        {"party": [[9, 9, 7], [8, 8, 8, 8]]},
    ),
    (
        "stalker0",
        [],
        {"dc_shift": range(-3, 2), "heroic_surge": [True, False]},
        {"loss": (".1", ".4")},
        {"party_size": [4, 5]},
    ),
]


@pytest.mark.slow_for("classic")
@pytest.mark.parametrize(("source", "rules", "vary", "want", "across"), JOBS)
def test_it_finds_what_solving_every_setting_finds(source, rules, vary, want, across):
    game = ms.challenge(source, rules=rules)
    margins = {}
    for setting in combinations(vary):
        each = []
        for case, (of, ends) in product(combinations(across), want.items()):
            figure, (low, high) = solved(game, setting | case, of), map(Fraction, ends)
            each.append(min(figure - low, high - figure) / (high - low))
        margins[tuple(setting.values())] = min(each)
    meeting = {setting for setting, margin in margins.items() if margin >= 0}
    assert 0 < len(meeting) < len(margins)
    for asked in (game, game.rounded()):
        found = [tuple(setting.set.values()) for setting in asked.tune(vary, want, across).settings]
        assert set(found) == meeting
        assert [margins[setting] for setting in found] == sorted(map(margins.get, meeting), reverse=True)


@pytest.mark.parametrize(("source", "rules", "vary", "want", "across"), JOBS)
def test_its_claims_verify_until_the_rules_change(source, rules, vary, want, across):
    file = source if source == SCENE else f'format = 1\nextends = "{source}"\n'
    claims = ms.challenge(source, rules=rules).tune(vary, want, across).claims
    verdict = ms.verify(file + claims)
    assert verdict.holds and [len(each.cases) for each in verdict.verdicts] == [len(combinations(across))] * len(want)
    worse = {"dc_shift": 9} if "party_bonus" in across else {"party_bonus": -9}
    assert not ms.verify(file + claims, **worse).holds


def test_claims_carry_the_settings_the_play_and_parties_that_have_no_file():
    parties = {"pair": {"Ann": {"arcana": 9}, 'B"o': {"arcana": 7}}, "trio": [8, 8, 8]}
    game = ms.challenge("classic", rules="rerolls", play="optimal", skills="arcana", successes=4)
    tuned = game.tune("dc=12..18", "win=60%..90%", {"party": parties})
    (verdict,) = ms.verify('format = 1\nextends = "classic"\n' + tuned.claims).verdicts
    assert [case.measure for case in verdict.cases] == [case.judged["win"].figure for case in tuned.settings[0].cases]


@pytest.mark.parametrize("party", ["6,5,4", [6, 5, 4], {"Ann": 6, "Bo": {"arcana": 4}}])
def test_claims_carry_the_party_and_only_the_rules_that_the_file_lacks(party):
    file = 'format = 1\nextends = "classic"\nwith = ["momentum"]\nset = { skills = "arcana" }\n'
    tuned = ms.challenge(file, party=party, rules="criticals").tune("dc=8..14", "win=60%..90%")
    (verdict,) = ms.verify(file + tuned.claims).verdicts
    assert [case.measure for case in verdict.cases] == [tuned.settings[0].figures["win"]]


def test_claims_carry_what_the_command_was_given():
    shown = run("tune classic --party 6,5,4 --with criticals --vary dc=8..14 --want win=60%..90%").output
    assert 'with = ["criticals"]\nparty = ["6,5,4"]' in shown


def test_the_commands_json_and_exit_status():
    result = run(
        "tune classic --vary dc=10..20 --vary successes=4..10 --want win=70%..80% --want checks=7..9 --format json"
    )
    first = json.loads(result.output)["settings"][0]
    odds = ms.challenge("classic", dc=12, successes=7).solve().to_dict()
    figures = {"win": odds["win"], "checks": odds["expected"]["checks"]}
    assert (result.exit_code, first) == (0, {"set": {"dc": 12, "successes": 7}, "meets": True, "figures": figures})
    result = run("tune classic --vary dc=10..20 --want win=73%..74% --want checks<=9 --format json")
    nearest = json.loads(result.output)["settings"]
    assert (result.exit_code, nearest[0]["set"], {each["meets"] for each in nearest}) == (1, {"dc": 13}, {False})


def test_it_names_the_want_in_the_way():
    game = ms.challenge("classic")
    alone = game.tune("dc=10..20", ["win=70%..80%", "checks=20..30"])
    assert alone.obstructions == [(1, 0), (0, 1)] and "In the way: checks 20 to 30" in alone.to_text()
    together = game.tune("dc=10..20", ["win at least 90%", "checks under 5.5"])
    assert together.failed and "not all of them at once" in together.to_text()
    apart = game.tune("dc=8..20", "70%..80%", "party_bonus=-2,0")
    assert "for every party_bonus at once" in " ".join(apart.to_text().split())


def test_settings_that_do_not_fit_are_passed_over_and_counted():
    game = ms.challenge("classic", group_checks="every", dc=15)
    tuned = game.tune("group_needs=1..6", "win=0%..100%", "party_size=4,5")
    assert sorted(each.set["group_needs"] for each in tuned.settings) == [1, 2, 3, 4]
    assert tuned.to_dict()["passed_over"] == 2 and "Passed over: 2 settings" in tuned.to_text()
    with pytest.raises(ms.InputError, match="group_needs"):
        game.tune("group_needs=6,7", "win=0%..100%")


@pytest.mark.parametrize(("sign", "meets"), [(">=", True), (">", False), ("<=", True), ("<", False)])
def test_an_interval_astride_a_wants_end_is_settled_exactly(sign, meets):
    game = ms.challenge("classic", party=[9, 4, 6], successes=9, dc=17, limits={"digits": 1})
    assert game.solve().win.exact is None
    (only,) = game.tune("dc=17", f"win{sign}{game.solve(exact=True).win.exact}").tried
    assert only.meets is meets


def test_a_figure_is_shown_to_enough_places_to_be_seen_to_miss():
    assert "7.44%" in ms.challenge("classic").tune("dc=20", "win=7%..7.4%").to_page()["rows"][0]["cells"]


def test_a_wide_range_astride_a_wants_end_is_undecided(monkeypatch):
    def widened(variants, of, effort):
        assert not effort.exact
        return [[ms.Number(win.low * Fraction(9, 10), win.high)] for (win,) in sweep_variants(variants, of, effort)]

    monkeypatch.setattr("markov_skill.searches.measure.sweep_variants", widened)
    tuned = ms.challenge("classic").tune("dc=10..20", "win=72%..78%")
    assert tuned.failed and [each.set for each in tuned.undecided] == [{"dc": 13}]
    assert tuned.settings[0].meets is None and "is proven to give" in tuned.to_text() and not tuned.claims
    first = tuned.to_pandas().iloc[0]
    assert first.isna()["win"] and first["win_low"] < 0.72 < first["win_high"]


def test_an_infinite_total_meets_only_a_want_without_an_upper_end():
    game = ms.challenge(Trap)
    assert game.tune("dc_shift=0", "rounds>=3").meeting and game.tune("dc_shift=0", "rounds=1..9").failed


def test_a_dial_that_changes_nothing_is_named():
    notices = ms.challenge("classic").tune(["dc=12,13", "helpers=1,2"], "win=70%..80%").context.notices
    assert [notice.split()[0] for notice in notices] == ["helpers"]


@pytest.mark.parametrize("start", [{}, {"dc": 60}, {"dc": 0, "successes": 12}])
def test_dials_without_a_range_are_widened_until_a_setting_fits(start):
    tuned = ms.challenge("classic", **start).rounded().tune(want=["win=70%..80%", "checks=7..9"])
    assert tuned.settings[0].meets
    odds = ms.challenge("classic", **tuned.settings[0].set).solve()
    assert 0.7 <= odds.win <= 0.8 and 7 <= odds.expected["checks"] <= 9


def test_a_count_is_raised_for_as_long_as_that_comes_nearer():
    tuned = ms.challenge("classic", party=[9]).rounded().tune(want=["win>=70%", "checks=40..44"])
    assert tuned.settings[0].meets and tuned.settings[0].set["successes"] > 35


def test_where_nothing_fits_the_answer_says_what_was_tried():
    tuned = ms.challenge("classic", party=[9]).rounded().tune(want=["win=70%..80%", "loss=70%..80%"])
    dcs, sizes = (dial.values for dial in tuned.dials)
    assert tuned.failed and min(dcs) < 15 and max(sizes) > 8
    tried = f"No setting with dc from {min(dcs)} to {max(dcs)} and successes from 1 to {max(sizes)} gives"
    assert tried in " ".join(tuned.to_text().split())


def test_an_executor_gives_the_same():
    game = ms.challenge(SCENE, rules="criticals")
    asked = ["dc=11..14", "critical_at=19,20"], "win=20%..80%", "party=9,9,7;8,8"
    with ProcessPoolExecutor(1) as pool:
        assert game.tune(*asked, executor=pool).to_json() == game.tune(*asked).to_json()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--vary dc", "Nothing is wanted"),
        ("--want win", "is no want"),
        ("--want wim=70%..80%", "Did you mean 'win'"),
        ("--want win=70..80", "is no chance"),
        ("--want checks=70%..80%", "for a total"),
        ("--want win+checks=1..2", "Only endings"),
        ("--want win+win=1", "twice"),
        ("--want win>=70% --want win<=80%", "wanted twice"),
        ("--want 70%..80% --vary dc --across dc=1,2", "varied twice"),
        ("--want 70%..80% --vary play", "no dial"),
        ("--want 70%..80% --across party", "No parties"),
        ("--want 70%..80% --across play=best", "no play"),
        ("--want 70%..80% --vary dc=1..100 --vary successes=1..900 --across play", "180,000 cells"),
    ],
)
def test_mistakes(words, message):
    result = run(f"tune classic {words}")
    assert result.exit_code == 2 and message in " ".join(result.output.split())


def test_the_page_gets_rows_to_adopt():
    body = {"challenge": "classic", "vary": ["dc_shift=-9..-5", "successes"], "want": ["win=70%..80%"]}
    answer = reply("tune", json.dumps(body).encode(), Effort())["answer"]
    row = answer["rows"][0]
    assert answer["met"] and row["cells"][0].endswith(f"(DC {20 + int(row['settings']['dc_shift'])})")
    assert row["cells"][2:3] == [f"{ms.challenge('classic', **row['settings']).solve().win:.1%}"]
