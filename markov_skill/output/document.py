"""What an answer says, apart from any format. Its text is raw: each format escapes it in its own way."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    """A paragraph."""

    text: str
    tone: Literal["plain", "lead", "note", "good", "bad", "aloud"] = "plain"


class Bullets(NamedTuple):
    items: Sequence[str]


class Verbatim(NamedTuple):
    """Lines that keep their spacing."""

    text: str


class Picture(NamedTuple):
    """A drawing of our own, which only HTML shows."""

    svg: str


class Cell(NamedTuple):
    """A figure. `plain` is what a spreadsheet gets, and `shade`, from 0 to 1, its place on the colour scale."""

    text: str
    plain: str | None = None
    shade: float | None = None
    strong: bool = False


class Grid(NamedTuple):
    """A cell that is a string is words, and is set flush left."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""

    def figures(self) -> list[bool]:
        """For each column, whether it holds figures."""
        return [any(isinstance(row[column], Cell) for row in self.rows) for column in range(len(self.header))]


Block = Heading | Paragraph | Bullets | Verbatim | Picture | Grid
Document = list[Block]


def text_of(cell: Cell | str) -> str:
    return cell if isinstance(cell, str) else cell.text


def one_line(text: str) -> str:
    """Without line breaks, or the control characters with which a name could steer a terminal or turn its text."""
    if text.isprintable():
        return text
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+", " ", text)


def shade_colour(shade: float) -> tuple[int, int, int]:
    """From orange at 0 through near white to blue at 1: told apart by the colour-blind, and light under black text."""
    middle, end = (247, 247, 240), (244, 165, 96) if shade < 0.5 else (116, 173, 219)
    red, green, blue = (round(near + (far - near) * abs(2 * shade - 1)) for near, far in zip(middle, end, strict=True))
    return red, green, blue


def shade_hex(shade: float) -> str:
    return f"#{bytes(shade_colour(shade)).hex()}"


def listing(items: Sequence[str], joint: str = "and") -> str:
    """
    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)
