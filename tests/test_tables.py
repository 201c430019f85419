"""If the ready tables are stale, run: python tables/regenerate.py"""

import pytest

from markov_skill.language import shipped
from tables.regenerate import FOLDER, PAGES, index_text, page_text


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_fresh(page):
    assert (FOLDER / f"{page.name}.md").read_text("utf-8") == page_text(page)


def test_the_index_is_fresh_and_no_challenge_or_page_is_left_out():
    assert (FOLDER / "README.md").read_text("utf-8") == index_text()
    assert {page.challenge for page in PAGES} == set(shipped().challenges)
    assert {path.stem for path in FOLDER.glob("*.md")} == {"README", *(page.name for page in PAGES)}
