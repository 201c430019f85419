import json

import pytest
from click.testing import CliRunner
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from markov_skill.cli import main
from markov_skill.errors import InputError
from markov_skill.parties.reading import party_from_text
from markov_skill.parties.records import Record, characters_of
from markov_skill.questions.party import Roster
from markov_skill.rules import Party
from markov_skill.systems.parties import LEVEL_4


def test_what_it_writes_as_csv_reads_back():
    assert party_from_text(Roster(LEVEL_4).to_csv()) == LEVEL_4


NAMES = ["Ann", "Total", "Dex", "Notes", "Name", "7", "=Bo", "O'Neil, Jr", "a;-b", "[[Cy]]", "Skill", "x|y", "#1"]
NUMBERS = ["", "0", "1", "-2", "9", "n/a", "? it is +3 before a ring"]
ANYTHING = [*NUMBERS, "yes", "no", "lots", "stealth", "arcana, stealth", "=1+1", "hero", "(none)", "2.5"]
COLUMNS = {
    **dict.fromkeys(["arcana", "stealth", "modifier", "attack", "str mod", "dex mod", "con mod", "level"], NUMBERS),
    **dict.fromkeys(
        ["piloting", "guidance", "inspiration", "advantage", "luck (count)", "luck", "pet (skills)"], ANYTHING
    ),
}


@st.composite
def sheets(draw, name):
    headings = draw(st.lists(st.sampled_from([*COLUMNS]), min_size=1, max_size=6, unique=True))
    cells = [(heading, draw(st.sampled_from(COLUMNS[heading]))) for heading in headings]
    fellow = [(heading, "1" if COLUMNS[heading] is NUMBERS else "") for heading in headings]
    try:
        return characters_of("sheet", [Record(name, cells), Record(f"{name} II", [*dict(fellow, level="2").items()])])
    except InputError:
        reject()


@pytest.mark.slow
@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True), st.data())
def test_any_party_joined_from_several_sheets_reads_back_whole(names, data):
    party = Party(character for name in names for character in data.draw(sheets(name)))
    assert [*map(vars, party_from_text(Roster(party).to_csv()))] == [*map(vars, party)]


def test_it_shows_what_was_left_out(tmp_path):
    (path := tmp_path / "party.csv").write_text("name,level,arcana,heal,motto\nAnn,4,,3,Onward\nBo,4,-1,2,\n")
    text = CliRunner().invoke(main, ["party", str(path)]).output
    assert "Blank for Ann: arcana" in text and "motto" in text
    bo = json.loads(CliRunner().invoke(main, ["party", str(path), "--format", "json"]).output)["party"][1]
    assert (bo["skills"], bo["level"]) == ({"arcana": -1, "heal": 2}, 4)
