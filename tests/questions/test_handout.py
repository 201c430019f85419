import re
from io import BytesIO

import pytest
from pypdf import PdfReader

import markov_skill as ms
from tests.web.serving import CHROMIUM, browsing

SCENE = """
format = 1
title = "The flooded mine"
extends = "5e"
set = { max_rounds = 6, dc_shift = 1, guidance = false }
on_miss = { damage = "1d6" }

[[spend]]
name = "Water Walk"
who = "Cleric"
at = "The sump"
gives = "success"

[[action]]
name = "Roll on"
skills = { athletics = 17 }
limit = 1
success = "progress += 1"

[[rule]]
name = "A rule that cannot fire"
when = "success"
if = "natural == 21"
do = "worth = 2"

[[obstacle]]
name = "The shaft"
text = "The ladder ends twenty feet above black water, and the rope that hangs from it is rotten."
needs = 2
skills = { athletics = 13, acrobatics = 14 }

[[obstacle]]
name = "The sump"
text = "The roof dips under the water. Something pale turns slowly in the current."
skills = { athletics = 14, survival = 13 }
on_miss = { who = "everyone", save = { con = 12 }, damage = "2d6", half = true }

[[obstacle]]
name = "The fall"
text = "Timber and stone block the gallery from floor to roof."
[[obstacle.way]]
name = "Dig"
needs = 2
skills = { athletics = 12 }
[[obstacle.way]]
name = "The old vent"
skills = { investigation = 16, perception = 17 }
on_miss = { costs = { hours = 1 } }

[[obstacle]]
name = "The miners"
text = "Three faces turn from your light. One of them has a pick in his hand."
skills = { persuasion = 13, medicine = 12, insight = 14 }

[[threshold]]
failures = 2
text = "The water rises."

[[outcome]]
name = "All saved"
won = true
max_failures = 1
text = "The town holds a feast."

[[outcome]]
name = "Most saved"
won = true

[[outcome]]
name = "Too late"
"""


@pytest.fixture(scope="module")
def sheet():
    return ms.challenge(SCENE).handout(play="typical")


def flat(answer):
    return " ".join(answer.to_text().split())


@pytest.mark.parametrize(
    "told",
    [
        "1. The shaft The ladder ends twenty feet",
        "On a miss: Whoever rolled takes 1d6 damage.",
        "On a miss: Everyone makes a DC 12 Constitution save",
        "Clear 1 of 2 ways. Dig ☐ ☐ Athletics 13 On a miss: Whoever rolled takes 1d6 damage. The old vent ☐",
        "Water Walk: a success without a roll, in place of a turn, at The sump. Cleric ☐",
        "Roll on (Athletics DC 18). Most attempts: 1. On a pass: progress += 1.",
        "At 2 failures: The water rises.",
        "If they get through and they have at most 1 failure. The town holds a feast.",
    ],
)
def test_it_has_all_that_it_takes_to_run_the_scene(sheet, told):
    assert told in flat(sheet)


@pytest.mark.parametrize("format", ["html", "markdown", "text", "json"])
def test_it_has_no_warnings_for_the_editor(sheet, format):
    assert not re.search(r'line \d|never fires|class="bad"|<button', sheet.render(format))


def test_the_players_copy_has_the_ways_and_what_they_can_spend_but_no_secrets():
    text = flat(ms.challenge(SCENE).handout(players=True))
    assert "The old vent ☐" in text and "Water Walk" in text
    assert not re.search("DC|%|damage|feast|water rises|ladder|Roll on", text)


@pytest.mark.slow
@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the path")
@pytest.mark.parametrize("size", [2, 4, 7])
def test_four_obstacles_fit_one_page(size):
    with browsing() as browser:
        page = browser.new_page()
        page.set_content(ms.challenge(SCENE, party_size=size).handout(play="typical").to_html())
        for paper in ("A4", "Letter"):
            assert len(PdfReader(BytesIO(page.pdf(format=paper))).pages) == 1


@pytest.mark.parametrize(("who", "note"), [("roller", "own roll decides"), ("everyone", "not by each one's own roll")])
def test_a_group_check_says_whose_result_its_consequence_follows(who, note):
    file = 'format = 1\nextends = "5e"\n[[obstacle]]\nname = "Scree"\ngroup = true\nskills = { stealth = 12 }\n'
    file += f'on_miss = {{ who = "{who}", damage = "1d6" }}\n'
    assert note in " ".join(ms.challenge(file).handout().to_text().split())
