"""A file's claims, each read into the challenges that it is about. Deciding them is a question of its own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from markov_skill.errors import InputError
from markov_skill.language import Source, sources
from markov_skill.language.loading import Reader
from markov_skill.language.shapes import Entry
from markov_skill.language.source import placed
from markov_skill.language.without import without
from markov_skill.rules import Party
from markov_skill.rules.variant import Variant

RIVALLED = ("beats", "differs_from")
SIZED = ("largest_step", "spread")
ALONG = ("rises", "falls", *SIZED)
KINDS = ("win", "is", *RIVALLED, *ALONG, "always_ends")


class Claims:
    """`paths` gathers the files that claims name."""

    def __init__(self, source: Source, paths: bool = True) -> None:
        self.document, _, self.reader = Reader(paths).find(source, "challenges")
        self.entries: list[Entry] = self.document.get("claim", [])
        self.paths: list[Path] = []
        self._parties: dict[tuple[int | str, ...], Party] = {}
        if not self.entries:
            raise InputError(
                f"{self.document.place.text.name} makes no claims. "
                'Add a [[claim]] with a text and a range, such as win = "70%..80%".'
            )

    def party(self, given: object) -> Party:
        listed: list[Any] = given if isinstance(given, list) else [given]
        if not all(type(item) in (int, str) for item in listed):
            raise InputError('A party is a list of modifiers or a file. Write parties as in ["9,9,7", "5,5,5"].')
        if (key := tuple(listed)) not in self._parties:  # cases share work only if they have the very same party
            self._parties[key], files = self.reader.party(listed)
            self.paths += files
        return self._parties[key]

    def varied(self, variant: Variant, entry: Entry, values: Mapping[str, object] = {}) -> Variant:
        """As a claim, or its rival, changes it. Another challenge keeps the party, and the `values` of `over`."""
        setup = variant.setup
        if "challenge" in entry:
            party = setup.party or (setup.build().listed_party if self.document.keys() & _PARTY else None)
            fresh = replace(placed(entry.place.at("challenge"), self.reader.challenge)(entry["challenge"]), party=party)
            setup = self.reader.adjusted(fresh, entry)
            setup = placed(entry.place, lambda each: self.with_values(each, values))(Variant(setup, variant.play)).setup
            entry = Entry({key: value for key, value in entry.items() if key != "with"}, entry.place)
        setup = self.reader.adjusted(setup, entry)
        if "without" in entry:
            setup = without(setup, entry["without"], entry.place.at("without"))
        if "party" in entry:
            setup = replace(setup, party=placed(entry.place.at("party"), self.party)(entry["party"]))
        self.paths += sources(setup)
        return Variant(setup, entry.get("play", variant.play))

    def with_values(self, variant: Variant, values: Mapping[str, object]) -> Variant:
        """With one combination of the values of `over`, where a party is as a file gives it."""
        return variant.with_values({**values, "party": self.party(values["party"])} if "party" in values else values)


_PARTY = {"party", "character"}


def kind_of(entry: Entry) -> str:
    """Which of `KINDS` a claim is, once its keys are known to fit together.

    Beside a rival, a spread or a largest step is no kind of its own, but the figure that is compared.
    """
    kinds = [kind for kind in KINDS if kind in entry]
    if len(kinds) == 2 and kinds[0] in RIVALLED and kinds[1] in SIZED:
        kinds.pop()
    if len(kinds) != 1:
        said = f"says {' and '.join(kinds)}" if kinds else "says nothing that can be decided"
        raise entry.place.error(f"This claim {said}. Give each claim one of: {', '.join(KINDS)}.")
    (kind,) = kinds
    if kind in ("differs_from", *SIZED) and "by" not in entry:
        raise entry.place.at(kind).error(f'{kind} needs a range for its size. Add one, as in by = "at most 10%".')
    if "by" in entry and kind not in (*RIVALLED, *SIZED):
        raise entry.place.at("by").error("by goes with beats, differs_from, largest_step or spread. Remove it.")
    if "of" in entry and kind in ("win", "always_ends"):
        raise entry.place.at("of").error(f"{kind} names its own figure. Remove of, or write is in place of {kind}.")
    if "value" in entry and "of" not in entry:
        raise entry.place.at("value").error('value is a range for a total. Name the total, as in of = "rounds".')
    for key in entry.keys() & ALONG:
        if len(entry[key]) != 1:
            raise entry.place.at(key).error(f"{key} runs along one parameter. Put any others in over.")
    return kind
