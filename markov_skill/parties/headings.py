"""What the headings of a sheet mean, and the words that may stand in its cells."""

import re
import unicodedata

from markov_skill.rules.party import ABILITIES, ABILITY_NAMES, LEAST_ROLL, RANKS
from markov_skill.rules.text import name_key


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


SKILLS_4E = _words(
    "acrobatics arcana athletics bluff diplomacy dungeoneering endurance heal history insight intimidate nature "
    "perception religion stealth streetwise thievery"
)
SKILLS = SKILLS_4E + _words(
    "animal_handling crafting deception intimidation investigation medicine occultism performance persuasion "
    "sleight_of_hand society survival"
)
NAME = _words("name character character_name pc hero names characters")
FLAT = _words("modifier modifiers mod bonus skill check roll")
OTHER_SKILLS = "other_skills"
LEVEL = _words("level lvl lv")
KNOWN = {*SKILLS, *ABILITIES, *FLAT, *LEVEL, OTHER_SKILLS, "attack"}
"""The columns that must hold numbers."""
TRAITS = _words("guidance halfling_luck mage_hand make_whole reliable_talent sea_god")
COUNTS = _words("bardic_die bardic_inspiration healing_surges hero_points inspiration")
LISTS = _words("advantage disadvantage proficient")
HEADINGS = {*KNOWN, *TRAITS, *COUNTS, *LISTS}
"""The words that tell which way a sheet lies."""
FEATURE_TRAITS = ("silver_tongue",)
FEATURE_COUNTS = _words("dark_ones_own_luck lucky tactical_mind tides_of_chaos")
FEATURE_LISTS = ("assurance", *RANKS)
"""A sheet may use a feature's name for a column of its own, so a cell of another kind there is no mistake."""
NOT_COUNTED = "not_counted"
COUNT_MARK, LIST_MARK = "(count)", "(skills)"
SYNONYMS = ABILITY_NAMES | {
    "bardic_inspiration_die": "bardic_die",
    "halflings_luck": "halfling_luck",
    "hero_point": "hero_points",
    "heroic_inspiration": "inspiration",
    "proficiencies": "proficient",
    "surges": "healing_surges",
}
NEVER_ROLLED = _words("ac age class gold gp hit_points hp id index max_hp no notes player race speed xp #")
CORNERS = _words("skill skills stat stats")
ABOUT_SKILLS = _words("ability comment comments description key_ability note notes remarks")
SUMMARIES = _words("total totals sum average avg mean median")

YES = _words("yes y true x ✓ ✔ ☑ ✅ ja wahr oui vrai sí si verdadero")
NO = _words("no n false ✗ ☐ nein falsch non faux falso")
BLANK = ("", *_words("- \N{EN DASH} \N{EM DASH} ? n/a na none null nan"))
ABSENT = "(none)"
"""A cell that says that the character has no such column at all, where a blank says that it is not filled in."""
RANK = re.compile(r" ?\(([utelm]|untrained|trained|expert|master|legendary|p|prof|proficient|expertise)\)$", re.I)
LONGEST_CELL = 500


def tidy(cell: str) -> str:
    """On one line, without padding, invisible characters, or the apostrophes that keep text from being a formula."""
    words = unicodedata.normalize("NFC", cell.strip()[:LONGEST_CELL]).split()
    text = "".join(sign for sign in " ".join(words) if sign.isprintable() or sign == "\N{ZERO WIDTH JOINER}").strip()
    return re.sub(r"""(^|;)'+(?=[\s"]*[=+\-@])""", r"\1", text)


def key_of(heading: str) -> str:
    """The name that rules use.

    >>> [key_of(heading) for heading in ("Arcana (Int)", "Arcana bonus", "Strength mod", "Insight (passive)")]
    ['arcana', 'arcana', 'str', 'passive_insight']
    """
    key = re.sub(r"(_(mod|modifier|bonus|total|score))+$", "", name_key(re.sub(r"(?<=.)\(.*\)|[:.*]+$", "", heading)))
    return f"passive_{key}" if "(passive" in heading.lower() else SYNONYMS.get(key, key)


def holds_a_list(key: str) -> bool:
    """Whether a column needs no mark to be read as a list of skills."""
    return key in LISTS or key in FEATURE_LISTS or LEAST_ROLL.fullmatch(key) is not None


def is_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, be it a valid modifier or not."""
    return re.fullmatch(r"\W{0,3}[\d.,]*\d", RANK.sub("", cell)) is not None
