"""A range of figures, as a claim or a want states it."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from markov_skill.errors import InputError
from markov_skill.number import Number
from markov_skill.parsing.values import read_amount
from markov_skill.rules.text import plain

FIGURE = r"[+-]?[0-9]*\.?[0-9]+(?:/[0-9]+)? ?%?"
SIDES = {
    ">=": ("low", False), "\u2265": ("low", False), "at least": ("low", False),
    "<=": ("high", False), "\u2264": ("high", False), "at most": ("high", False),
    ">": ("low", True), "over": ("low", True), "more than": ("low", True),
    "<": ("high", True), "under": ("high", True), "less than": ("high", True),
}  # fmt: skip


class Range(NamedTuple):
    """An end that is None is missing. One that is open does not belong to the range."""

    low: Fraction | None = None
    high: Fraction | None = None
    low_open: bool = False
    high_open: bool = False

    def verdict(self, figure: Number | None) -> bool | None:
        """Whether it holds the figure, of which None is infinite. None for an interval that lies astride an end."""
        if figure is None:
            return self.high is None
        if self._is_under(figure.high) or self._is_over(figure.low):
            return False
        return None if self._is_under(figure.low) or self._is_over(figure.high) else True

    def holds(self, figure: Number | None) -> bool:
        """As `verdict`, but what is undecided raises `InputError`."""
        if (verdict := self.verdict(figure)) is None:
            raise InputError(f"{figure!r} is too close to an end of the range to tell. Ask for exact answers.")
        return verdict

    def _is_under(self, value: Fraction) -> bool:
        return self.low is not None and (value <= self.low if self.low_open else value < self.low)

    def _is_over(self, value: Fraction) -> bool:
        return self.high is not None and (value >= self.high if self.high_open else value > self.high)


def read_range(given: object, of_chances: bool) -> Range:
    """From "70%..80%", "at least 3/4", "under 10 points", "30%" (exactly) or "about 25%" (when rounded so).

    >>> read_range("about 2.5", of_chances=False)
    Range(low=Fraction(49, 20), high=Fraction(51, 20), low_open=False, high_open=True)
    """
    text = re.sub(" ?points?", "%", " ".join(plain(given).split()))

    def figure(written: str) -> Fraction:
        if written.endswith("%") and not of_chances:
            raise InputError(f"{written!r} is a chance, but this range is for a total. Write a plain number.")
        value = read_amount(written.rstrip("% "), "An end of a range") / (100 if written.endswith("%") else 1)
        if of_chances and abs(value) > 1:
            raise InputError(f"{written!r} is no chance. For a percentage up to 100, write it with %, as in 75%.")
        return value

    if found := re.fullmatch(rf"({FIGURE}) ?(?:\.\.|to|-) ?({FIGURE})", text):
        first = found[1].rstrip("% ") + "%" if found[2].endswith("%") else found[1].strip()
        if (low := figure(first)) > (high := figure(found[2])):
            raise InputError(f"The range {text!r} runs downwards, so nothing lies in it. Put the lower end first.")
        return Range(low, high)
    if found := re.fullmatch(rf"({'|'.join(SIDES)}) ?({FIGURE})", text):
        (side, is_open), end = SIDES[found[1]], figure(found[2])
        return Range(low=end, low_open=is_open) if side == "low" else Range(high=end, high_open=is_open)
    if (found := re.fullmatch(rf"about ({FIGURE})", text)) and "/" not in text:
        places = len(found[1].rstrip("% ").partition(".")[2]) + (2 if found[1].endswith("%") else 0)
        half = Fraction(1, 2 * 10**places)
        return Range(figure(found[1]) - half, figure(found[1]) + half, high_open=True)
    if found := re.fullmatch(rf"(?:exactly )?({FIGURE})", text):
        return Range(figure(found[1]), figure(found[1]))
    raise InputError(f'{text[:60]!r} is no range. Write it as in "70%..80%", "at least 50%" or "about 25%".')
