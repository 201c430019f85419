import io
import re
import subprocess
import sys
import zipfile

import pytest
from openpyxl import Workbook

from markov_skill.errors import InputError, LimitError
from markov_skill.parties.reading import party_from_text, read_party
from markov_skill.rules import Character, Party
from tests.parties.dropping import party_from_bytes

MINUS = "\N{MINUS SIGN}"
CLEAN = "name,str,arcana,nature,mage_hand\nZoë,-1,11,4,yes\nO'Neil,4,-2,7,no\n"
PARTY = Party(
    [
        Character("Zoë", None, {"arcana": 11, "nature": 4}, {"str": -1}, frozenset({"mage_hand"})),
        Character("O'Neil", None, {"arcana": -2, "nature": 7}, {"str": 4}),
    ]
)
ROWS = [line.split(",") for line in CLEAN.splitlines()]
BUILDER = """<D20Character><CharacterSheet><Details><name> {} </name><Level> 3 </Level></Details><StatBlock>
<Stat value="18"><alias name="Strength"/><alias name="str"/></Stat>
<Stat value="4"><alias name="Strength modifier"/></Stat>
<Stat value="9"><alias name="Arcana"/></Stat><Stat value="5"><alias name="Arcana Trained"/></Stat>
<Stat name="Nature" value="-1"/><Stat value="8"><alias name="Healing Surges"/></Stat></StatBlock>
<PowerStats><Power name="Mage Hand"/><Power name="Ray"><Weapon><AttackBonus> 12 </AttackBonus></Weapon></Power>
<Power name="Melee Basic Attack"><Weapon><AttackBonus> 7 </AttackBonus></Weapon>
<Weapon><AttackBonus> 2 </AttackBonus></Weapon></Power></PowerStats></CharacterSheet><ROD_(A)/></D20Character>"""


def workbook(change=lambda sheet: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([int(cell) if cell.lstrip("-").isdigit() else cell for cell in row])
        change(sheet)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("source", ["9,-1,4", f" +9, {MINUS}1 , 4,", "9 -1 4", "[9; -1; 4]", [9, -1, 4], ["9,-1", "4"]])
def test_typed_modifiers(source):
    assert read_party(source) == Party.of([9, -1, 4])


@pytest.mark.parametrize("source", ["Ann=9, Big Bo=-1", "Ann +9, Big Bo -1", {"Ann": 9, "Big Bo": -1}])
def test_typed_names(source):
    assert read_party(source) == Party([Character("Ann", 9), Character("Big Bo", -1)])


@pytest.mark.parametrize("source", ["9,,7", "9,x", "9.5,2", "level 4", "", [], [1.5], [None], [True], "no-such.csv"])
def test_a_broken_list_is_refused(source):
    with pytest.raises(InputError):
        read_party(source)


def test_numbers_need_no_reader_of_files():
    code = "import sys, markov_skill.parties.reading as p; p.read_party('9,9'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"chardet", "openpyxl", "markov_skill.parties.formats"} & {*loaded}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_dialects(encoding, delimiter, line_end):
    text = CLEAN.replace(",", delimiter).replace("\n", line_end)
    assert party_from_bytes("party.csv", text.encode(encoding)) == PARTY


@pytest.mark.parametrize(
    "text",
    [
        "Our party,,,,\nSaved:,2024,,,\n\n" + CLEAN.replace("yes\n", "yes\n,,,,\n") + "\nRested since Tuesday\n",
        "sep=;\n" + CLEAN.replace(",", ";").replace("11", "11,0"),
        CLEAN.replace("-", MINUS).replace("11", "+11"),
        CLEAN.replace("7", "\N{FULLWIDTH DIGIT SEVEN}"),
        CLEAN.replace("yes", "TRUE").replace("no", "FALSE"),
        CLEAN.replace("yes", "x").replace("no", ""),
        CLEAN + "Average,1.5,4.5,5.5,\n",
        "Player,Character,Strength,Str mod,Arcana (Int),NATURE bonus,Mage Hand,HP\n"
        "Al,Zoë,8,-1,11,4,Yes,30\nBo,O'Neil,18,4,-2,7,No,41\n",
        "name,str score,arcana,nature,mage hand,motto\nZoë,9,11,4,yes,Onward\nO'Neil,18,-2,7,no,\n",
        ",Zoë,O'Neil\nclass,Wizard,Fighter\nstr,-1,4\narcana,11,-2\nnature,4,7\nmage_hand,yes,no\n",
        "Zoë,Skill,O'Neil,Notes\n-1,str,4,\n11,arcana,-2,trained\n4,nature,7,\nyes,mage_hand,no,\n",
        ",name,str,arcana,nature,mage_hand\n0,Zoë,-1,11,4,yes\n1,O'Neil,4,-2,7,no\n",
        "|name|str|arcana|nature|mage_hand|\n|---|---|---|---|---|\n|Zoë|-1|11|4|yes|\n|O'Neil|4|-2|7|no|\n",
    ],
)
def test_layouts_give_the_clean_party(text):
    assert party_from_text(text) == PARTY


@pytest.mark.parametrize(
    "text",
    [
        "name,modifier\nA,9\nB,7",
        "Name\tLevel\tBonus\nA\t4\t9\nB\t4\t7",
        "A,9\nB,7",
        "A;9,0\nB;7,0",
        "A 9, B 7",
        "A\t9\nB\t7",
        "Mod\n9\n7\n",
    ],
)
def test_one_modifier_serves_for_every_skill(text):
    assert [(one.modifier(), one.modifier("stealth")) for one in party_from_text(text)] == [(9, 9), (7, 7)]


def test_a_lone_skill_needs_no_naming_but_two_do():
    assert [one.modifier() for one in party_from_text("name,level,piloting\nA,4,9\nB,4,7")] == [9, 7]
    with pytest.raises(InputError, match="skills, such as arcana, nature"):
        PARTY[0].modifier()


def test_a_blank_is_an_error_only_when_it_is_needed():
    (one, _) = party_from_text("name,str,arcana,nature,sea_god\nAnn,,,4,maybe\nBo,1,2,3,no")
    assert one.modifier("Nature") == 4
    for needs, cause in [
        (lambda: one.modifier("arcana"), "Ann's arcana is blank"),
        (lambda: one.raised(1).modifier("arcana"), "Ann's arcana is blank"),
        (lambda: one.ability("str"), "Ann's str is blank"),
        (lambda: one.has("sea_god"), "Ann's sea_god is 'maybe'"),
    ]:
        with pytest.raises(InputError, match=cause):
            needs()


def test_a_name_is_not_taken_for_a_heading_or_a_summary():
    assert [one.name for one in party_from_text("name,modifier\nMax,9\nDex,7\nTotal,16")] == ["Max", "Dex"]


def test_a_trait_tells_which_way_another_games_sheet_lies():
    party = party_from_text(",Ann,Bo\npiloting,3,5\nhero points,1,2")
    assert [(one.name, one.modifier()) for one in party] == [("Ann", 3), ("Bo", 5)]


def test_ones_and_zeros_are_traits_too():
    assert [one.has("sea_god") for one in party_from_text("name,heal,sea_god\nA,3,1\nB,4,0")] == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,arcana,Arcana\nAnn,1,2", "two columns named 'arcana'"),
        ("skill,Ann,Ann\narcana,1,2\nheal,1,2", "two characters named 'Ann'"),
        ("name,str,arcana\nAnn,18,2", r"Ann's str is 18.*score.*\+4"),
        ("name,str,dex,con,arcana\nAnn,10,8,10,2", "Ann's abilities.*scores"),
        ("name,arcana\nAnn,2.5\nBo,1", "Ann's arcana is '2.5'"),
        ("name,modifier\nAnn,\nBo,1", "Ann's modifier is blank"),
        ("name,arcana,heal\nAnn,1,2\nBo,3,4,5", "the 5 of Bo is under no heading"),
        ("Ann,1,2\nBo,3,4", "no header"),
        ("Ann,9\nBo,nine\nCy,7", "no header"),
        ("name,level\nAnn,4", "no modifiers"),
        ("name,arcana\n", "no modifiers"),
        ('{"name": "Ann", "system": {}}', "Foundry.*CSV"),
        ("<?xml version='1.0'?><svg/>", "not a character"),
        ("<D20Character><Char", "damaged"),
        ("name,arcana\nA\0n,1\nBo,2", "NUL"),
        ("PK\x03\x04 and no more", "damaged"),
    ],
)
def test_what_is_ambiguous_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        party_from_bytes("The party", text.encode())


def test_pasted_text_is_never_a_path(tmp_path):
    (path := tmp_path / "party.csv").write_text(CLEAN, "utf-8")
    assert read_party(path) == read_party(str(path)) == PARTY
    with pytest.raises(InputError):
        party_from_text(str(path))


def test_workbooks():
    notes = [["Bring dice"]]
    assert party_from_bytes("a.xlsx", workbook(Notes=notes, Heroes=[["Title"], [], *ROWS])) == PARTY
    assert party_from_bytes("a.xlsx", workbook(Old=ROWS[:2], Party=ROWS)) == PARTY
    with pytest.raises(InputError, match="each of 'Old', 'New'"):
        party_from_bytes("a.xlsx", workbook(Old=ROWS[:2], New=ROWS))
    with pytest.raises(InputError, match="ability score"):
        party_from_bytes("a.xlsx", workbook(Loot=[["Gems", "3"]], Heroes=[*ROWS, ["Cy", "18", "1", "1", "no"]]))


def test_what_a_workbook_hides_is_left_out():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions.group("B", "C", hidden=True)

    rows = [[name, *extra, *rest] for (name, *rest), extra in zip(ROWS, [("heal", "bluff"), "12", "34"], strict=True)]
    rows.insert(2, ["Dead", "1", "1", "1", "1", "1", "no"])
    assert party_from_bytes("a.xlsx", workbook(hide, Party=rows)) == PARTY


def test_a_merged_value_counts_in_each_cell_that_it_covers():
    def merge(sheet):
        for cells in ("A1:D1", "A2:A3", "B2:C2", "D2:D3", "B4:C4", "D4:D5"):
            sheet.merge_cells(cells)
        sheet.merged_cells.add("F1:XFD1048576")

    rows = [
        ["Heroes"],
        ["Name", "Skills", "", "Heal"],
        ["", "Arcana", "Nature"],
        ["Ann", "4", "", "2"],
        ["Bo", "1", "3"],
    ]
    party = party_from_bytes("a.xlsx", workbook(merge, Party=rows))
    assert {one.name: one.skills for one in party} == {
        "Ann": {"arcana": 4, "nature": 4, "heal": 2},
        "Bo": {"arcana": 1, "nature": 3, "heal": 2},
    }


def resaved(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return saved.getvalue()


def test_a_formula_counts_only_if_its_value_was_saved():
    unsaved = workbook(Party=[["name", "heal", "arcana", "guidance"], ["Ann", "3", "=B2+1", "=TRUE()"]])
    empty = rb"<v ?/>|<v></v>"
    assert party_from_bytes("a.xlsx", resaved(unsaved, empty, b"<v>4</v>"))[0].modifier("arcana") == 4
    for data in (unsaved, resaved(unsaved, empty, b"<v>0</v>")):
        (ann,) = party_from_bytes("a.xlsx", data)
        assert ann.modifier("heal") == 3
        with pytest.raises(InputError, match=r"arcana.*formula with no saved value"):
            ann.modifier("arcana")
        with pytest.raises(InputError, match=r"guidance.*formula with no saved value"):
            ann.has("guidance")
    for row in (["=A1", "3"], ["Ann", "=1+2"]):
        with pytest.raises(InputError, match="formula with no saved value"):
            party_from_bytes("a.xlsx", workbook(Party=[["name", "heal"], row]))


def test_a_folder_of_character_builder_files(tmp_path):
    (tmp_path / "10.dnd4e").write_text(BUILDER.format("Bo"), "utf-16")
    (tmp_path / "2.DND4E").write_text(BUILDER.format("Zoë"), "utf-8-sig")
    (tmp_path / "~$locked.xlsx").write_text("")
    (tmp_path / "README.md").write_text("# Loot\n\n| Item | Value |\n|---|---|\n| Gem | 50 |\n")
    (tmp_path / "settings.json").write_text('{"theme": "dark"}')
    (tmp_path / "portrait.png").write_text("")
    party = read_party([tmp_path, "5"])
    assert [one.name for one in party] == ["Zoë", "Bo", "Character 3"]
    skills = {"arcana": 9, "nature": -1, "attack": 7}
    bo = Character("Bo", None, skills, {"str": 4}, frozenset({"mage_hand"}), 3, counts={"healing_surges": 8})
    assert party[1] == bo


def zip_bomb():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(30_000_000))
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        zip_bomb,
        lambda: b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><D20Character>&b;</D20Character>',
        lambda: b"name,arcana\n" + b"".join(b"A%d,1\n" % number for number in range(51)),
        lambda: b"name,arcana\n" + b"A,1\n" * 100_000,
        lambda: b"1," * 100_000,
        lambda: b"name,arcana\nA," + b"9" * 5000,
        lambda: workbook(Party=[*ROWS, *[[]] * 2500, ["Far", "1", "1", "1", "no"]]),
    ],
)
def test_limits(content):
    with pytest.raises(LimitError, match="limit"):
        party_from_bytes("party", content())


def test_a_gigabyte_is_not_read(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(LimitError, match="limit of 5 MB"):
        read_party(path)
