"""Forms of our own making, with the field names of the two sheets."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from markov_skill.errors import InputError
from markov_skill.parties.pdf import CANNOT_TELL
from markov_skill.parties.reading import read_party
from tests.parties.dropping import party_from_bytes

FILLABLE = {
    "CharacterName": "Zoë",
    "ClassLevel": "Lore Bard 5",
    "Race ": "Lightfoot Halfling",
    "DEX": "16",
    "DEXmod ": "+3",
    "CHA": "+4",
    "CHamod": "18",
    "INT": "8",
    "ST Dexterity": "+6",
    "Animal": "-1",
    "Check Box 24": "/Off",
    "Stealth ": "+6",
    "Check Box 39": "/Yes",
    "Check Box 36": "/Yes",
    "Features and Traits": "Lucky, Brave\r- Silver Tongue (Eloquence)",
    "Spells 1014": "guidance",
}
BEYOND = {
    "CharacterName": "Bo",
    "CLASS  LEVEL": "Fighter 4 / Rogue 1",
    "RACE": "Human",
    "DEX": "14",
    "DEXmod ": "+2",
    "SleightofHand": "+8",
    "SleightOfHandProf": "E",
    "Animal": "+3",
    "AnimalHandlingProf": "P",
    "Arcana": "+1",
    "ArcanaProf": "H",
    "ProficienciesLang": "=== TOOLS === \nThieves' Tools",
    "FeaturesTraits1": "* Core Fighter Traits • PHB-2024 \n* Tactical Mind • PHB-2024 91 \nIt is no\nRage.",
    "FeaturesTraits2": "=== FEATS === \n\n* Lucky • PHB-2024 201 \n* Musician • PHB-2024 201",
    "spellName0": "Enhance Ability",
}


def form(fields, password=None):
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    for name, value in fields.items():
        text = NameObject(value) if value.startswith("/") else TextStringObject(value)
        widget = {"/Subtype": NameObject("/Widget"), "/T": TextStringObject(name), "/V": text}
        writer.add_annotation(0, DictionaryObject({NameObject(key): item for key, item in widget.items()}))
    if password:
        writer.encrypt(password)
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def read(fields):
    (character,) = party_from_bytes("sheet.pdf", form(fields))
    return character


def test_the_fillable_sheet():
    zoe = read(FILLABLE)
    assert (zoe.name, zoe.level, zoe.abilities) == ("Zoë", 5, {"dex": 3, "int": -1, "cha": 4})
    totals = {"stealth": 6, "animal_handling": -1, "acrobatics": 4, "arcana": 0, "thieves_tools": 4, "dex_save": 6}
    assert {skill: zoe.modifier(skill) for skill in totals} == totals
    assert zoe.listed("proficient") == ("persuasion", "stealth")
    assert zoe.traits == {"halfling_luck", "silver_tongue", "guidance"}
    assert zoe.counts == {"inspiration": 0, "bardic_inspiration": 4, "bardic_die": 8}
    with pytest.raises(InputError, match="persuasion is blank"):
        zoe.modifier("persuasion")


def test_the_download_of_beyond():
    bo = read(BEYOND)
    assert (bo.level, bo.modifier("sleight_of_hand"), bo.modifier("thieves_tools")) == (5, 8, 5)
    assert bo.listed("proficient") == ("animal_handling", "sleight_of_hand", "thieves_tools")
    assert bo.counts == {"inspiration": 0, "lucky": 3, "tactical_mind": 3}
    assert bo.not_counted == ("Enhance Ability", "Musician", CANNOT_TELL)


def test_a_rogue_of_2014_may_have_expertise_in_his_tools():
    with pytest.raises(InputError, match=r"\+5 before any Expertise"):
        read(BEYOND | {"FeaturesTraits1": "* Expertise • PHB 96"}).modifier("thieves_tools")
    chosen = {"FeaturesTraits1": "* Expertise • PHB 96\n   | Thieves' Tools"}
    assert read(BEYOND | chosen).modifier("thieves_tools") == 8


@pytest.mark.parametrize(
    ("data", "cause"),
    [(form({}), "no skill totals"), (form(BEYOND, "secret"), "locked"), (form(BEYOND)[:400], "damaged")],
    ids=["printed", "locked", "cut short"],
)
def test_other_pdfs_are_refused(data, cause):
    with pytest.raises(InputError, match=f"sheet.pdf .*{cause}"):
        party_from_bytes("sheet.pdf", data)


def test_a_folder_gives_each_character_once_and_no_books(tmp_path):
    files = {"bo.pdf": form(BEYOND), "map.pdf": form({}), "rules.pdf": b"%PDF" + bytes(6_000_000)}
    for name, data in (files | {"zoe.pdf": form(FILLABLE), "party.csv": b"name,arcana\nBo,7"}).items():
        (tmp_path / name).write_bytes(data)
    assert [(one.name, one.modifier("arcana")) for one in read_party(tmp_path)] == [("Bo", 7), ("Zoë", 0)]
