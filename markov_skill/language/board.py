"""What a file tells the table in play: the lines of its `board`, and why one of its endings has come."""

from __future__ import annotations

import re
from collections.abc import Sequence

from markov_skill.language.compiler.arithmetic import down
from markov_skill.language.compiler.counters import Moment
from markov_skill.language.compiler.formulas import condition, formula
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.terms import Term
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.format import FORMULA
from markov_skill.language.shapes import Entry, entries_of
from markov_skill.rules import Scene

BLANK = re.compile(r"\{([^{}]+)\}")


class BoardLine:
    """A sentence with formulas in braces, which is shown while its condition holds."""

    def __init__(self, entry: Entry, words: Vocabulary) -> None:
        place, self.text = entry.place.at("text"), entry["text"]
        scope = Scope(words, place, "on the board", ["play"])
        self.holds = condition(entry["if"], scope) if "if" in entry else None
        self.blanks = {blank: formula(FORMULA.read(blank, place), scope) for blank in BLANK.findall(self.text)}

    def told(self, scene: Scene) -> str:
        moment = Moment(scene)
        if self.holds and not self.holds(moment):
            return ""
        return BLANK.sub(lambda found: _shown(self.blanks[found[1]], moment), self.text)


def board_of(documents: Sequence[Entry], words: Vocabulary) -> list[BoardLine]:
    """A shipped game's lines speak of its endings, so they go if a file leaves one of those out."""
    lacks_ending = any("ending" in place.path for place in getattr(words.system, "left_out", ()))
    entries = [entry for entry in entries_of(documents, "board") if not (lacks_ending and entry.place.text.shipped)]
    return [BoardLine(entry, words) for entry in entries]


def _shown(term: Term, moment: Moment) -> str:
    value = term.run(moment)
    return str(value if term.is_text else down(value))


def reason_for(ending: Entry, names_read: set[str]) -> str:
    """Its own `text`, or else what can be said of its condition."""
    if "text" in ending:
        return str(ending["text"])
    if "max_rounds" in names_read:
        return "The last round is over."
    return "" if ending.place.text.shipped else f"By the rule: {ending['if'].text}."
