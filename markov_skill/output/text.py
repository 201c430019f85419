"""A document as text for a terminal."""

import textwrap
from unicodedata import combining, east_asian_width

from markov_skill.output.document import (
    Block,
    Bullets,
    Cell,
    Document,
    Grid,
    Heading,
    Paragraph,
    Picture,
    Verbatim,
    one_line,
    shade_colour,
    text_of,
)  # fmt: skip

WIDTH = 100
TONES = {"plain": "", "lead": "1", "note": "2", "good": "32", "bad": "1;31", "aloud": "3"}
"""Their ANSI codes."""


def to_text(document: Document, colour: bool = False) -> str:
    """Blocks have a blank line between them, but for a heading and what it heads, or notes in a row."""
    lines: list[str] = []
    previous: Block | None = None
    for block in document:
        if isinstance(block, Picture):
            continue
        if previous is not None and not _runs_on(previous, block):
            lines.append("")
        lines += _lines(block, colour)
        previous = block
    return "\n".join(lines) + "\n"


def _runs_on(previous: Block, block: Block) -> bool:
    if isinstance(previous, Paragraph) and isinstance(block, Paragraph):
        return previous.tone == block.tone != "plain"
    return isinstance(previous, Heading) and isinstance(block, Paragraph | Bullets)


def _lines(block: Heading | Paragraph | Bullets | Verbatim | Grid, colour: bool) -> list[str]:
    match block:
        case Heading():
            return [_styled(one_line(block.text), "4", colour)]
        case Paragraph():
            return [_styled(line, TONES[block.tone], colour) for line in _wrapped(block.text)]
        case Bullets():
            return [line for item in block.items for line in _wrapped(item, "- ", "  ")]
        case Verbatim():
            return [one_line(line) for line in block.text.splitlines()]
        case Grid():
            return _wrapped(block.caption) + _grid(block, colour)


def _wrapped(text: str, first: str = "", later: str = "") -> list[str]:
    return textwrap.wrap(
        one_line(text), WIDTH, initial_indent=first, subsequent_indent=later,
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def _grid(grid: Grid, colour: bool) -> list[str]:
    rows = [grid.header, *grid.rows] if any(grid.header) else list(grid.rows)
    widths = [max(_width(one_line(text_of(cell))) for cell in column) for column in zip(*rows, strict=True)]
    figures, lines = grid.figures(), []
    for row in rows:
        cells: list[str] = []
        for cell, width, flush_right in zip(row, widths, figures, strict=True):
            text = one_line(text_of(cell))
            padding = " " * (width - _width(text))
            padded = f" {padding}{text} " if flush_right else f" {text}{padding} "
            cells.append(_styled(padded if cells else padded[1:], "1" if row is grid.header else _codes(cell), colour))
        lines.append("".join(cells).rstrip())
    return lines


def _codes(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return ""
    codes = ["1"] if cell.strong else []
    if cell.shade is not None:
        red, green, blue = (max(0, round((channel - 55) / 40)) for channel in shade_colour(cell.shade))
        codes.append(f"38;5;16;48;5;{16 + 36 * red + 6 * green + blue}")  # black on the nearest of 256 colours
    return ";".join(codes)


def _styled(text: str, codes: str, colour: bool) -> str:
    return f"\x1b[{codes}m{text}\x1b[0m" if colour and codes else text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)
