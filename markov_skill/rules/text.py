"""Names and numbers as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache

_DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "---")
_NUMBER = re.compile(r"[+-]?([0-9]{1,40}/0*[1-9][0-9]{0,40}|([0-9]{1,40}|[0-9]{0,40}\.[0-9]{1,40})(e-?[0-9]{1,2})?)")
_SINGULARS = {"successes": "success", "failures": "failure", "rounds": "round", "checks": "check", "levels": "level"}
_SETTINGS_IN_WORDS = ContextVar("settings_in_words", default=False)


def plain(given: object) -> str:
    """Typed text without its padding, its letter case or a typographer's minus."""
    return str(given).strip().lower().translate(_DASHES)


@lru_cache(4096)
def name_key(name: str, joint: str = "_") -> str:
    """A name without its letter case or apostrophes, and with spaces, hyphens and underscores all alike.

    >>> name_key(" Mage Hand"), name_key("Leaky_Boat", "-"), name_key("Thieves' Tools")
    ('mage_hand', 'leaky-boat', 'thieves_tools')
    >>> name_key("Cafe\N{COMBINING ACUTE ACCENT}") == name_key("Caf\N{LATIN SMALL LETTER E WITH ACUTE}")
    True
    """
    text = re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", unicodedata.normalize("NFC", plain(name)))
    return joint.join(text.replace("-", " ").replace("_", " ").split())


def read_number(given: object, *, percent: bool = False) -> Fraction | None:
    """A whole number, a decimal or a fraction, and with `percent` a percentage too. None for any other text.

    >>> [str(read_number(text, percent=True)) for text in ("+7", "0.5", "1 / 3", "1e3", "10%", "ten")]
    ['7', '1/2', '1/3', '1000', '1/10', 'None']
    """
    text = re.sub(r" ?([-+/%]) ?", r"\1", plain(given))
    digits = text.removesuffix("%") if percent else text
    if not _NUMBER.fullmatch(digits):
        return None
    return Fraction(digits) if digits == text else Fraction(digits) / 100


def read_whole(given: object) -> int | None:
    """A whole number, also as a spreadsheet saves it (`7.0`). None for any other text."""
    number = read_number(given)
    return int(number) if number is not None and number.denominator == 1 else None


def words(name: str) -> str:
    """A name from the rules as a label."""
    return name.replace("_", " ")


def setting_text(name: str, value: object) -> str:
    """A setting within a sentence, spelled as its reader would give it.

    >>> setting_text("dc_shift", -5)
    'dc_shift=-5'
    >>> with settings_in_words():
    ...     setting_text("dc_shift", -5)
    'DC shift -5'
    """
    if not _SETTINGS_IN_WORDS.get():
        return f"{name}={value}"
    return " ".join([*("DC" if word == "dc" else word for word in name.split("_")), str(value)])


@contextmanager
def settings_in_words() -> Iterator[None]:
    """For a reader who has a form before her, and no command line."""
    token = _SETTINGS_IN_WORDS.set(True)
    try:
        yield
    finally:
        _SETTINGS_IN_WORDS.reset(token)


def capitalised(text: str) -> str:
    """With a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """On one line, with a capital first letter and a full stop."""
    text = capitalised(" ".join(text.split()))
    return text if text.rstrip("\"'\N{RIGHT DOUBLE QUOTATION MARK})").endswith((".", "!", "?", "…")) else f"{text}."


def so_many(count: int, plural: str) -> str:
    """A name that a file chose stays as it is.

    >>> so_many(1, "successes"), so_many(2, "rounds"), so_many(1, "alarm_bells")
    ('1 success', '2 rounds', '1 alarm bells')
    """
    return f"{count} {_SINGULARS[plural] if count == 1 and plural in _SINGULARS else words(plural)}"


def race_text(successes: int, failures: int) -> str:
    """
    >>> race_text(6, 1)
    '6 successes before 1 failure.'
    """
    return f"{so_many(successes, 'successes')} before {so_many(failures, 'failures')}."


def sum_text(numbers: Iterable[int]) -> str:
    """
    >>> "d20" + sum_text([9, -2])
    'd20 + 9 - 2'
    """
    return "".join(f" {'-' if number < 0 else '+'} {abs(number)}" for number in numbers)


def title_case(key: str) -> str:
    """A skill as a character sheet spells it.

    >>> title_case("sleight_of_hand"), title_case("thieves_tools")
    ('Sleight of Hand', "Thieves' Tools")
    """
    return words(key).title().replace(" Of ", " of ").replace("Thieves ", "Thieves' ")
