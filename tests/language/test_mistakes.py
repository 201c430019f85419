"""Each mistake in a file gets its line, its cause and a way out."""

import pickle

import pytest

from markov_skill.analysis import solve
from markov_skill.errors import InputError, LimitError, RuleError
from markov_skill.language import Located, Text, load, sources
from tests.language.helpers import BASIC, CLASSIC, figures, rule, setup_of

ENDED = '[[ending]]\nname = "win"\nif = "successes >= 2"\n'


def fault(text):
    with pytest.raises(Located) as caught:
        figures(load(Text(text, "mine.toml")))
    return caught.value


def marked(text):
    """The number of the line that ends in `#!`."""
    return next(number for number, line in enumerate(text.split("\n"), 1) if line.endswith("#!"))


def doing(when, do):
    return f'[[rule]]\nwhen = "{when}"\ndo = "{do}" #!\n'


def asking(condition, when="success"):
    return f'[[rule]]\nwhen = "{when}"\nif = "{condition}" #!\ndo = "successes += 1"\n'


MISTAKES = [
    ('extnds = "x" #!', "Did you mean 'extends'"),
    ("[[rules]] #!\nwhen = 1", "Did you mean 'rule'"),
    ('[[rule]]\nwhen = "success"\ndo = "worth = 2"\n\n[[rule]] #!\nwhen = "success"', "needs 'do'"),
    ('[[rule]]\nwhen = "sucess" #!\ndo = "worth = 2"', "Did you mean 'success'"),
    ('[[rule]]\nwhen = "success"\ndo = "worth = 2"\nparty = [1] #!', "move it above"),
    ('[counters]\nwith = "criticals" #!', "move it above"),
    ("title = 5 #!", "must be text in quotes"),
    ('[[action]]\ncounts = "false" #!', "Leave out the quotes"),
    ("title = \u201cMine\u201d #!", "curly quotes"),
    ("title = Mine #!", "double quotes"),
    ('[[rule]]\nwhen = "success"\ndo = "worth = 2"\ndo = "worth = 3" #!', "each key once"),
    ('with = [\n"criticals",\n"momentun", #!\n]', "Did you mean 'momentum'"),
    ('with = ["criticals", "criticals"] #!', "there already"),
    ('party = "nobody.csv" #!', "nobody.csv"),
    ('[[character]] #!\nname = "Ann"', "nothing to roll with"),
    ('dials = { size = "sucesses" } #!', "Did you mean 'successes'"),
    ("[counters]\nfailures = 0 #!", "'failures' is a parameter already"),
    ("[parameters]\ndifficulty = 3 #!", "has a parameter difficulty already"),
    ("[counters]\nmargin = 0 #!", "means something already"),
    ('[counters]\n"luck tokens" = 0 #!', "cannot be a name"),
    ("[counters]\nd6 = 0 #!", "cannot be a name"),
    ("[counters]\nluck = { start = 5, max = 3 } #!", "outside its min and max"),
    ('[counters]\nluck = "d6" #!', "before play"),
    ("[parameters]\ngoal = { default = 9, max = 5 } #!", "goal must be"),
    ('[parameters]\nx = "x + 1" #!\n' + rule("success", "worth = x"), "depends on itself"),
    ('[values]\nx = "y"\ny = "x" #!\n' + rule("success", "worth = x"), "defined by itself"),
    ('[values]\nx = "natrual" #!\n' + rule("success", "worth = x"), "Did you mean 'natural'"),
    ('[[rule]]\nwhen = "success"\ndo = [\n"worth = 2",\n"wrth = 2", #!\n"worth = 3",\n]', "Did you mean 'worth'"),
    (asking("natural == 20", "before roll"), 'not known at "before roll"'),
    (asking("natural == 19 or 20"), "bare number"),
    (asking("natural is 20"), "write =="),
    (asking("round % 2"), "write mod"),
    (asking("(natural > 3"), "needs ')'"),
    (asking("skill == 5"), "Text is compared with a number"),
    (asking("name == 'Charcter 1'"), "Did you mean 'character_1'"),
    (asking("mim(1, 2)"), "Did you mean 'min'"),
    (asking("min(1)"), "as in min("),
    (asking("__import__('os').system('x')"), "where it needs"),
    (asking("settings.__class__"), "nothing called"),
    (asking("action == 'x'"), "no actions"),
    (doing("success", "bonus += 2"), "To change all later checks"),
    (doing("success", "successes = 0 and failures = 0"), "comma between two effects"),
    (doing("after roll", "rerol"), "Did you mean 'reroll'"),
    (doing("success", "end lose"), "Did you mean 'loss'"),
    (doing("success", "end never"), "Rename it"),
    (doing("success", "round += 1"), "cannot change round"),
    (doing("result", "worth = 2, passed = true"), "passed first"),
    (doing("after roll", "if check(10) then bonus += 1"), "same rule again"),
    (doing("success", "failures[next] += 1"), "takes no position"),
    (doing("before roll", "dice = 2d6kh3"), "keeps 3 of 2"),
    (doing("before roll", "dice = d1!"), "never stops"),
    ('counters = { hurt = { per = "character" } }\n' + doing("round end", "hurt += 1"), "say whose"),
    ('tallies = "gold"\n' + doing("success", "gold -= 1"), "only goes up"),
    ('[[ending]] #!\nname = "loss"\nif = "round >= 3"', "round end"),
    ('[[action]]\nname = "A"\nunlocked_by = "B" #!', "No action is 'b'"),
    ('[[action]]\nname = "A"\n[[action]] #!\nname = "a"', "Two actions"),
    ('[[action]]\ndc = "d20" #!', "Use it in a rule"),
    ('[[rule]]\nwhen = "success"\ntypical = true #!\ndo = "worth = 2"', "Add ask"),
]


@pytest.mark.parametrize(("body", "advice"), MISTAKES)
def test_a_mistake_names_its_line_and_a_way_out(body, advice):
    error = fault(CLASSIC + body + "\n")
    assert (error.file, error.line) == ("mine.toml", marked(CLASSIC + body))
    assert advice in error.cause and "\n" not in str(error) and isinstance(error, InputError)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("#!", "needs 'format'"),
        ('extends = "classic"\nformat = 2 #!', "only format 1"),
        ("format = 1 #!", "as a house rule"),
        ('format = 1\nextends = "clasic" #!', "Did you mean 'classic'"),
        ('format = 1\nextends = "basic" #!', "Nothing ends"),
        ('format = 1\nextends = "classic"\n[set]\ndc = 15\nsucceses = 3 #!', "Did you mean 'successes'"),
        ('format = 1\nextends = "classic"\n[set]\nparty = [1] #!', "move it above"),
        ('format = 1\nextends = "pools"\n' + doing("success", "worth = 2"), "cannot apply"),
        ('format = 1\nextends = "pools"\n' + doing("before roll", "dc += failures"), "obstacle, resolve"),
    ],
)
def test_a_mistake_in_the_files_frame(text, advice):
    error = fault(text)
    assert error.line == marked(text) and advice in error.cause


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (doing("success", "worth = 6 / (2 - failures)"), "division by zero"),
        (doing("success", "worth = 6 mod (1 - failures)"), "division by zero"),
        (doing("success", "for 6: successes += 1"), "position 6"),
        (asking("chance(25)"), "chance(25%)"),
        ('counters = { n = { per = "skill" } }\n' + doing("success", "n += 1"), "the setting skills"),
        ('tallies = "gold"\n' + doing("failure", "gold += margin"), "only goes up"),
        (doing("before roll", "dice = d6!") + asking("matching", "after roll").replace("#!", "#?"), "explodes"),
    ],
)
def test_a_mistake_that_play_reaches(body, advice):
    text = CLASSIC + (body.replace("#!", "").replace("#?", "#!") if "#?" in body else body)
    error = fault(text)
    assert isinstance(error, RuleError) and error.line == marked(text) and advice in error.cause


def test_a_division_by_zero_that_play_cannot_reach_is_no_mistake():
    harmless = setup_of(rule("success", "worth = 6 / (3 - failures), worth = 1, if failures > 5 then worth = 1 / 0"))
    assert figures(harmless) == figures(setup_of(""))


@pytest.mark.parametrize(
    "body",
    [
        doing("before roll", "dice = 1000d1000"),
        doing("before roll", "dice = 100d1000"),
        doing("before roll", "dice = d5000"),
        doing("before roll", "dice = (50 * party_size)d6"),
        doing("before roll", "bonus = 9**9**9"),
        doing("before roll", "bonus = 99999 * 99999 * natural".replace("natural", "position")),
        doing("before roll", "bonus = " + "9" * 5000),
        doing("before roll", "bonus = " + "(" * 100 + "1" + ")" * 100),
        doing("before roll", "bonus = " + "-" * 100 + "1"),
        doing("before roll", "bonus = " + "1 + " * 1000 + "1"),
        doing("before roll", "bonus = " + "1+" * 190 + "1"),
        doing("before roll", "dice = " + "d2+" * 190 + "d2"),
        doing("before roll", "bonus += d6! * d6!"),
        '[[rule]] #!\nwhen = "after roll"\nif = "times_rerolled >= 0"\ndo = "reroll"',
        "[counters]\nheat = 0 #!\n" + rule("result", "worth = 0, heat += 1, if heat > 2 * heat + 1 then end win"),
        "[counters]\nheat = 0 #!\n" + rule("result", "worth = 0, heat -= 1, if heat == 1 then end win"),
    ],
    ids=lambda body: body[-60:],
)
def test_what_is_past_a_limit_is_refused_as_such(body):
    error = fault(CLASSIC + body)
    assert isinstance(error, LimitError) and "limit" in error.cause and error.line == marked(CLASSIC + body)


@pytest.mark.parametrize(
    "body",
    [
        "#" * 200_000,
        "party = " + "[" * 5000 + "]" * 5000,
        "party = [" + "9" * 5000 + "]",
        '[values]\nv0 = "failures"\n'
        + "".join(f'v{n + 1} = "v{n} + v{n}"\n' for n in range(40))
        + rule("success", "worth = v40"),
        '[values]\nv0 = "d2"\n'
        + "".join(f'v{n + 1} = "max(v{n}, v{n})"\n' for n in range(40))
        + rule("before roll", "dice = v40"),
        '[values]\nv0 = "d2"\n' + "".join(f'v{n + 1} = "v{n}"\n' for n in range(900)) + rule("result", "worth = v900"),
        '[values]\nv0 = "d2"\n'
        + "".join(f'v{n + 1} = "v{n}"\n' for n in range(900))
        + rule("before roll", "dice = v900"),
        "[parameters]\nv0 = 1\n"
        + "".join(f'v{n + 1} = "v{n}"\n' for n in range(900))
        + rule("success", "worth = v900"),
    ],
    ids=range(8),
)
def test_a_file_that_is_too_large_in_any_way(body):
    with pytest.raises(LimitError, match="limit"):
        figures(setup_of(body))


def test_an_unlimited_count_of_failures_is_blamed_on_the_rule_that_reads_it():
    text = BASIC + ENDED + doing("before roll", "bonus += failures - failures")
    assert fault(text).line == marked(text)


def test_a_cycle_of_extends_is_spelled_out(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.toml").write_text(f'format = 1\n\nextends = "{other}.toml"\n')
    with pytest.raises(InputError, match=r"b\.toml, line 3: .*a\.toml > b\.toml > a\.toml"):
        load(tmp_path / "a.toml")


@pytest.mark.parametrize("key", ["extends", "with", "party"])
def test_without_paths_no_file_is_read(tmp_path, key):
    contents = {"extends": CLASSIC, "with": "format = 1", "party": "name,modifier\nAnn,3\n"}
    (named := tmp_path / ("named.csv" if key == "party" else "named.toml")).write_text(contents[key])
    text = Text(f"{'format = 1' if key == 'extends' else CLASSIC}\n{key} = '{named}'")
    assert sources(load(text)) == [named]
    with pytest.raises(Located, match="cannot be named here"):
        load(text, paths=False)


def test_errors_survive_the_way_back_from_a_worker():
    error = fault(CLASSIC + "x = 1")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    ("body", "notice"),
    [
        (rule("success", "worth = 2", "natural == 21"), "line 4: this rule never fires"),
        ('[[ending]]\nname = "rout"\nif = "failures > 3"', "line 4: the ending 'rout' is never reached"),
        ('[[action]]\nname = "A"\n[[action]]\nname = "B"\nbonus = -1', "line 6: the action 'B' is never taken"),
        ('[[action]]\ntags = "bold"', "line 5: no rule asks for the tag 'bold'"),
        ('[values]\nodd = "natrual mod 2"', "line 5: no rule uses the value 'odd'"),
    ],
)
def test_what_play_never_uses_is_reported(body, notice):
    (found,) = solve(setup_of(body)).notices
    assert notice in found


def test_what_is_reported_depends_on_this_play_alone():
    setup = setup_of(rule("before roll", "bonus += 1", more='ask = "Help?"\ntypical = false'))
    assert [len(solve(setup, play).notices) for play in ("typical", "optimal", "typical")] == [1, 0, 1]


def test_a_shipped_rule_that_does_nothing_is_reported():
    assert "round-limit never fires" in solve(load("classic", ["round-limit"])).notices[0]
    assert (
        "'A critical success' never fires"
        in solve(load("classic", ["criticals"]).with_settings({"critical_at": 21})).notices[0]
    )
    assert not solve(load("classic", ["criticals", "momentum"])).notices


def test_a_rule_whose_parameter_the_challenge_has_cannot_apply():
    with pytest.raises(InputError, match=r"cannot apply.*max_rounds"):
        load("victory-points", ["round-limit"])


@pytest.mark.parametrize(
    ("third", "later"),
    [
        ("title = 'The vault", ""),
        ('about = """Long', ""),
        ('about = """Long', 'name = """Mine"""'),
        ('title = "The vault', ""),
        ("party = [9, 9", ""),
    ],
)
def test_what_is_left_open_is_blamed_on_its_own_line(third, later):
    text = f'format = 1\nextends = "classic"\n{third}\n\n[[rule]]\nwhen = "success"\n{later}\ndo = "worth = 2"\n'
    with pytest.raises(Located, match="lose") as refusal:
        load(Text(text))
    assert refusal.value.line == 3
