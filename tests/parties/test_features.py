"""The columns for features and saves, and what is named as not counted."""

import json

import pytest

import markov_skill as ms
from markov_skill.diagnostics.not_counted import not_counted
from markov_skill.errors import InputError
from markov_skill.output.party import party_csv
from markov_skill.parties.reading import party_from_text, read_party

SHEET = """\
Name,Level,Athletics,Persuasion,Con,Con save,Lucky,Silver Tongue,Assurance,Least roll 8,Not counted
Ann,7,15 (E),3,2,1,3,x,athletics,,Portent; Rage
Bo,7,9 (T),4,2,,,,athletics,persuasion,
"""


def test_a_sheet_says_each_feature():
    ann, bo = party = party_from_text(SHEET)
    assert [(one.count("lucky"), one.save("con"), one.assured("athletics")) for one in party] == [
        (3, 1, 21),
        (0, 2, 19),
    ]
    assert (ann.least_roll("persuasion"), bo.least_roll("persuasion"), bo.least_roll("athletics")) == (10, 8, 1)
    assert (ann.not_counted, ann.traits) == (("Portent", "Rage"), {"silver_tongue"})
    assert party_from_text(party_csv(party)) == party


@pytest.mark.parametrize("heading", ["Con save", "Constitution Saving Throw", "Fortitude", "CON save bonus"])
@pytest.mark.parametrize("first", ["modifier", "arcana"])
def test_a_save_has_several_names(first, heading):
    (ann,) = party_from_text(f"name,{first},{heading}\nAnn,7,-1")
    assert ann.save("con") == ann.save("fortitude") == -1


def test_nothing_is_guessed():
    (ann,) = party_from_text("name,arcana,assurance\nAnn,7,arcana")
    with pytest.raises(InputError, match="column dex_save"):
        ann.save("dex")
    with pytest.raises(InputError, match="needs his level"):
        ann.assured("arcana")


def test_a_sheets_own_column_keeps_its_meaning():
    (ann,) = party_from_text("name,arcana,lucky,assurance,master,luck (count)\nAnn,7,arcana,yes,3,2")
    assert (ann.listed("lucky"), ann.has("assurance"), ann.modifier("master")) == (("arcana",), True, 3)
    assert (ann.count("luck"), ann.assured("arcana")) == (2, None)


def test_amendments_alone_change_the_party_that_is_there():
    party = party_from_text("Bo: lucky=2, least roll 10=athletics\nAnn: not counted=", present=party_from_text(SHEET))
    assert (party[1].count("lucky"), party[1].least_roll("athletics"), party[0].not_counted) == (2, 10, ())
    with pytest.raises(InputError, match="no party in which to amend Bo"):
        read_party("Bo: lucky=2")


def left_out(tmp_path, sheet, rules=""):
    (tmp_path / "scene.toml").write_text(f'format = 1\nextends = "classic"\nset = {{ skills = "arcana" }}\n{rules}')
    setup = ms.challenge(tmp_path / "scene.toml", party=party_from_text(sheet)).setup
    return [f"{name}: {feature}" for name, feature in not_counted(setup)]


@pytest.mark.parametrize(
    ("heading", "cell", "named"),
    [
        ("Guidance", "yes", ["Ann: Guidance"]),
        ("Guidance", "no", []),
        ("dark ones own luck", "2", ["Ann: Dark One's Own Luck"]),
        ("Inspration", "2", ["Ann: Inspration"]),
        ("Luck points", "3", ["Ann: Luck Points"]),
        ("Exhaustion", "1", ["Ann: Exhaustion"]),
        ("Bless", "1d4", ["Ann: Bless"]),
        ("Portent", "2", ["Ann: Portent"]),
        ("Advantage", "arcana", ["Ann: Advantage (Arcana)"]),
        ("Feats", "Tough; Lucky (3); Storage", ["Ann: Lucky"]),
        ("Not counted", "A charm", ["Ann: A charm"]),
        ("Sailing", "1", []),
        ("Con save", "1", []),
        ("Proficient", "arcana", []),
        ("Hit points", "30", []),
        ("Home", "Lucky Hill", []),
    ],
)
def test_what_the_rules_do_not_read_is_named(tmp_path, heading, cell, named):
    assert left_out(tmp_path, f"name,arcana,{heading}\nAnn,7,{cell}\nBo,5,") == named


@pytest.mark.parametrize("heading", ["Least roll 10", "Assurance", "Not counted"])
def test_a_features_column_is_not_taken_for_the_names(heading):
    (character,) = party_from_text(f"Arcana,Stealth,{heading}\n7,2,stealth\n")
    assert character.name != "stealth" and ("stealth",) in (*character.lists.values(), character.not_counted)


def test_the_answer_names_them():
    party = party_from_text("name,arcana,guidance,lucky\nAnn,7,yes,3\nBo,5,yes,0")
    scene = ms.challenge("classic", party=party, skills="arcana")
    odds = scene.solve()
    assert "Not counted: Guidance" in str(scene.handout())
    assert "Not counted: Guidance (Ann and Bo); Lucky (Ann)." in str(odds)
    assert json.loads(odds.to_json())["not_counted"][1] == {"character": "Ann", "feature": "Lucky"}


def test_what_a_rule_reads_late_is_counted(tmp_path):
    rule = """[[rule]]\nwhen = "before roll"\nif = "failures == 2 and has('portent')"\ndo = "bonus += 2"\n"""
    sheet = "name,arcana,portent,lucky,not counted\nAnn,7,yes,3,Portent"
    assert left_out(tmp_path, sheet, rule) == ["Ann: Lucky"]


def test_a_scene_is_followed_to_the_rule_that_names_a_column(tmp_path):
    (tmp_path / "scene.toml").write_text(
        'format = 1\nextends = "5e"\n[[rule]]\nwhen = "before roll"\n'
        """if = "obstacle == 3 and has('portent')"\ndo = "bonus += 2"\n"""
    )
    party = party_from_text("name,modifier,portent,charm,guidance\nAnn,7,yes,yes,yes\nBo,3,,,")
    for guidance, features in ((True, ["Charm"]), (False, ["Charm", "Guidance"])):
        setup = ms.challenge(tmp_path / "scene.toml", party=party, guidance=guidance).setup
        assert [each.feature for each in not_counted(setup)] == features


def test_a_party_in_the_file_is_looked_at_too(tmp_path):
    text = 'format = 1\nextends = "classic"\n[[character]]\nname = "Ann"\nmodifier = 7\nhero_points = 1\n'
    (tmp_path / "scene.toml").write_text(text)
    assert not_counted(ms.challenge(tmp_path / "scene.toml").setup) == (("Ann", "Hero Points"),)
