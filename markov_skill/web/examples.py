"""The manual's challenge files as whole scenes, since the page has none of the other files that they name."""

import re
from collections.abc import Mapping, Sequence

from markdown_it.token import Token

from markov_skill.errors import MarkovSkillError
from markov_skill.web.draft import Draft, listed
from markov_skill.web.merging import built_on, missing_base
from markov_skill.web.party_edits import files_named
from markov_skill.web.starters import file_for

GAME_FOR_HOUSE_RULES = "classic"


def examples_in(tokens: Sequence[Token]) -> dict[int, str]:
    """By the place of its block among a page's tokens. A block with a title is a file that later ones may name."""
    files: dict[str, str] = {}
    examples = {}
    for place, token in enumerate(tokens):
        if token.type == "fence" and (title := re.search(r'title="(.+?)"', token.info)):
            files[title[1]] = token.content
            if title[1].endswith(".toml"):
                try:
                    files[title[1]] = examples[place] = _whole(token.content, files)
                except MarkovSkillError:  # it shows a mistake
                    examples[place] = token.content
    return examples


def _whole(text: str, files: Mapping[str, str]) -> str:
    draft = Draft(text)
    if named := files_named(draft.keys):
        sheets = [files.get(each, each) if each in named else each for each in listed(draft.keys["party"])]
        draft.put(["party"], sheets[0] if len(sheets) == 1 else sheets)
    if "extends" not in draft.keys:
        return built_on(file_for(GAME_FOR_HOUSE_RULES), draft.text)
    base = missing_base(draft.keys)
    return built_on(files[base], draft.text) if base in files else draft.text
