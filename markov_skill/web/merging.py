"""One file that says what two say, since a file on the page can name no other."""

from collections.abc import Mapping
from typing import Any

from markov_skill import language
from markov_skill.web.draft import PARTY_KEYS, Draft, keys_of, listed

NAMED = ("parameters", "counters", "values", "lacks", "dials")
"""Tables in which the second file's entries join the first's."""
NAMES = ("with", "without", "tallies", "gains", "has", "reading")
"""Lists that the second file lengthens."""
REPLACED = ("obstacle", "outcome", "character", "on_miss")
"""Lists of tables that take the place of the first file's. Any other is added to."""


def missing_base(keys: Mapping[str, Any]) -> str:
    """The file that this one builds on, if it names one."""
    base = keys.get("extends")
    is_file = isinstance(base, str) and base.lower().endswith(".toml")
    return str(base) if is_file and language.as_name(str(base)) not in language.shipped().challenges else ""


def built_on(base: str, addition: str) -> str:
    """The base with all that the addition says. That is a file that extends it, a house rule, or a part of either."""
    draft, keys = Draft(base), keys_of(addition)
    if keys.keys() & {"party", "character"}:
        for key in PARTY_KEYS:
            draft.put([key], None)
    left_out = {"format", "extends"} if "extends" in keys else {"format", "title", "about", "author", "needs"}
    for key, value in keys.items():
        if key not in left_out:
            _join(draft, key, value)
    return draft.text


def _join(draft: Draft, key: str, value: Any) -> None:
    present = draft.at([key])
    if key == "set" and isinstance(value, dict):
        for name, setting in value.items():
            draft.set(name, setting)
    elif key in NAMED and isinstance(value, dict):
        for name, entry in value.items():
            draft.put([key, name], entry)
    elif key in NAMES:
        draft.put([key], [*listed(present), *(each for each in listed(value) if each not in listed(present))])
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        if key in REPLACED:
            draft.put([key], None)
        for entry in value:
            if entry not in listed(draft.at([key])):
                draft.add([key], entry)
    else:
        draft.put([key], value)
