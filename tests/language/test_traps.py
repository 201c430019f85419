"""`without`, an action's DC for each skill, a counter from the sheet, and advice for an effect at the wrong event."""

import pickle
from dataclasses import replace
from fractions import Fraction as F

import pytest

from markov_skill.analysis import sweep
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.errors import InputError
from markov_skill.language import Text, load
from markov_skill.rules import Character, Party
from tests.language.helpers import figures, rule, setup_of

WALL = '[[obstacle]]\nname = "Wall"\nskills = { climb = 16 }\n'
FIVE_E = 'format = 1\nextends = "5e"\nparty = [0]\n'


@pytest.mark.parametrize(("name", "win"), [("failures", 1 - F(3, 4) ** 5), ("max_rounds", 1 - F(3, 4) ** 3)])
def test_a_file_leaves_out_an_ending_by_its_name_or_by_its_limit(name, win):
    assert figures(setup_of(f'without = "{name}"\n{WALL}', FIVE_E, max_rounds=5))["win"] == win


def test_the_reading_says_what_is_left_out_and_no_longer_describes_it():
    reading = setup_of(f'without = ["failures", "guidance"]\n{WALL}', FIVE_E).build().reading()
    assert "Left out: Guidance, the loss by failures." in reading
    assert not any("its failures reach" in line for line in reading)


@pytest.mark.parametrize(
    ("game", "part", "words"),
    [
        ("5e", "Help", "Help takes a turn"),
        ("pf2e-chase", "A critical failure loses a point", "critical failure loses"),
        ("pf2e-chase", "Whoever cannot roll costs a point", "cannot roll"),
        ("pf2e-influence", "A critical success earns two points", "critical success 2"),
        ("pf2e-influence", "Discover", "roll to Discover"),
        ("pf2e-research", "A source holds only so much", "no more points"),
        ("pf2e-infiltration", "Each round raises awareness", "as each round ends"),
    ],
)
def test_a_games_rule_that_is_left_out_is_not_on_the_handout(game, part, words):
    def reading(line):
        return setup_of(f"{line}\n{WALL}", FIVE_E.replace("5e", game)).build().reading()

    assert words in " ".join(reading(""))
    *kept, left_out = reading(f'without = "{part}"')
    assert words not in " ".join(kept) and left_out == f"Left out: {part}."


def test_a_files_own_part_may_take_the_name_of_one_that_it_leaves_out():
    body = f'without = "loss"\n{WALL}[[ending]]\nname = "loss"\nif = "failures >= 4"\n'
    setup = setup_of(body, FIVE_E)
    assert figures(setup)["win"] == figures(pickle.loads(pickle.dumps(setup)))["win"] == 1 - F(3, 4) ** 4


def test_an_inherited_rule_and_an_inherited_house_rule_can_be_left_out(tmp_path):
    named = rule("before roll", "bonus += 5", more='name = "Fair wind"')
    (tmp_path / "game.toml").write_text(
        f'format = 1\nextends = "classic"\nwith = "rerolls"\nset.reroll_tokens = 1\n{named}'
    )
    (tmp_path / "scene.toml").write_text('format = 1\nextends = "game.toml"\nwithout = ["rerolls", "fair wind"]\n')
    assert figures(load(str(tmp_path / "scene.toml"))) == figures(load("classic"))
    calm = Text('format = 1\nwithout = ["rerolls", "Fair wind"]')
    assert figures(load(str(tmp_path / "game.toml"), [calm])) == figures(load("classic"))


@pytest.mark.parametrize(
    ("game", "name", "advice"),
    [("5e", "Guidence", "Did you mean 'Guidance'"), ("classic", "loss", 'extends = "basic"')],
)
def test_what_cannot_be_left_out_is_refused(game, name, advice):
    with pytest.raises(InputError, match=f"line 3: .*{advice}"):
        load(Text(f'format = 1\nextends = "{game}"\nwithout = "{name}"'))


SKILLED = """format = 1
extends = "classic"
set = { successes = 2, failures = 1 }
character = [{ name = "Ann", skills = { lore = 5, talk = 3 } }, { name = "Bob", skills = { talk = 0 } }]
"""


@pytest.mark.parametrize("habit", ["", "typical = true"])
@pytest.mark.parametrize("play", ["typical", "optimal"])
@pytest.mark.parametrize("shift", [0, 2])
def test_an_action_has_a_dc_for_each_skill(habit, play, shift):
    setup = setup_of(f"[[action]]\nskills = {{ lore = 20, talk = 11 }}\n{habit}", SKILLED, dc_shift=shift)
    assert figures(setup, play)["win"] == F(13 - shift, 20) * F(10 - shift, 20)


def test_each_of_an_actions_dcs_is_shown():
    setup = setup_of('[[action]]\nname = "Ask"\nskills = { lore = 19, talk = 11 }', SKILLED)
    assert dcs_of(setup) == {"Ask (talk)": 11, "Ask (lore)": 19}


@pytest.mark.parametrize("skills", ["skills = { lore = 16 }", 'skills = "lore"\ndc = 16'])
def test_an_action_passes_over_one_who_lacks_its_skills(skills):
    found = figures(setup_of(f"[[action]]\n{skills}\n" + rule("turn start", "failures += 0", "rating > 0"), SKILLED))
    assert (found["win"], found["checks"]) == (F(1, 4), F(3, 2))


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        ("skills = { lor = 16 }", "Did you mean 'lore'"),
        ("skills = { lore = 16 }\ndc = 3", "Remove dc"),
        ("skills = {}", "List each"),
    ],
)
def test_a_slip_in_an_actions_skills_is_refused(action, advice):
    with pytest.raises(InputError, match=f"line [67]: .*{advice}"):
        setup_of(f"[[action]]\n{action}", SKILLED).checked()


def with_sheets(body, **settings):
    party = Party([Character("Ann", 0, counts={"grit": 1}), Character("Bob", 0, counts={"grit": 3})])
    return replace(setup_of(f'gains = "seen"\n{body}', dc=1, **settings), party=party)


@pytest.mark.parametrize(
    ("counter", "effect", "seen"),
    [
        ("{ per = 'character', start = \"count('grit')\" }", "left_ -= 1", 1 + 3 + 0 + 2),
        ("{ per = ['character', 'round'], start = \"count('grit')\" }", "left_ -= 1", 1 + 3 + 1 + 3),
        ("{ per = 'character', max = \"count('grit')\" }", "left_ += 2", 0 + 0 + 1 + 2),
        ("{ per = 'character', start = \"if name == 'Bob' then 7 else position\" }", "left_ += 0", 2 * (1 + 7)),
        ("\"party_sum(count('grit'))\"", "left_ -= 1", 4 + 3 + 2 + 1),
    ],
)
def test_a_counter_starts_and_stops_by_the_sheet(counter, effect, seen):
    body = f"[counters]\nleft_ = {counter}\n" + rule("turn start", f"seen += left_, {effect}")
    assert figures(with_sheets(body, successes=4))["seen"] == seen


def test_a_table_of_such_a_counter_is_its_cells():
    body = "[counters]\ngrit = { per = 'character', start = \"count('grit')\", min = 0 }\n"
    setup = with_sheets(body + rule("before roll", "bonus += 3 * grit, grit -= 1"))
    cells = [setup.with_settings({"dc": dc, "party_size": size}) for dc in (12, 15) for size in (1, 2, 3)]
    assert [chance.exact for chance in sweep(cells, "typical", "win")] == [figures(cell)["win"] for cell in cells]


def test_a_shared_counter_cannot_start_from_one_sheet():
    with pytest.raises(InputError, match=r'line 6: .*per = "character".*party_sum'):
        with_sheets("[counters]\nluck = \"count('grit')\"\n").checked()


def test_the_advice_for_a_dc_raised_at_a_failure_gives_the_rule_that_was_meant():
    with pytest.raises(InputError) as refusal:
        setup_of(rule("failure", "dc += 1")).checked()
    for step in ("extra_dc here in place of dc", "extra_dc = 0", 'when = "before roll" and do = "dc += extra_dc"'):
        assert step in str(refusal.value)
    advised = "counters = { extra_dc = 0 }\n" + rule("failure", "extra_dc += 1") + rule("before roll", "dc += extra_dc")
    assert figures(setup_of(advised)) == figures(setup_of("", rules=["rising-dc"], dc_rise=1))


def test_the_advice_for_a_reroll_at_a_failure_keeps_it_to_misses():
    with pytest.raises(InputError, match='"after roll", with if = "missed"'):
        setup_of(rule("failure", "reroll")).checked()


@pytest.mark.parametrize("formula", ["timed and round > failures", "if timed then round > failures else false"])
def test_what_the_settings_rule_out_does_not_make_the_rounds_be_counted(formula):
    endless = rule("round end", "failures = 0, successes = 0") + rule("before roll", "bonus += 1", formula)
    assert figures(setup_of(f"parameters = {{ timed = false }}\n{endless}", successes=3))["win"] > 0
