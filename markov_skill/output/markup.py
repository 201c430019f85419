"""A document as CSV, Markdown, HTML or LaTeX. In each of them a user's words stay words."""

import csv
import html
import io
import re
from collections.abc import Sequence
from itertools import chain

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
    shade_hex,
    text_of,
)  # fmt: skip

# CSV


def to_csv(document: Document) -> str:
    """The grids alone. If there are several, each has its caption above it and an empty row after it."""
    grids = [block for block in document if isinstance(block, Grid)]
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    for grid in grids:
        if grid is not grids[0]:
            writer.writerow([])
        if len(grids) > 1 and grid.caption:
            writer.writerow([_inert(grid.caption)])
        writer.writerows([_inert(cell) for cell in row] for row in (grid.header, *grid.rows))
    return file.getvalue()


def _inert(cell: Cell | str) -> str:
    """A spreadsheet runs what starts with one of = + - @, unless an apostrophe comes first.

    Some split rows at semicolons, so a cell may start after one of those too.
    """
    text = one_line(cell if isinstance(cell, str) else cell.text if cell.plain is None else cell.plain)
    if re.fullmatch(r"[+-]?[0-9.]+(e[+-]?[0-9]+)?%?", text):
        return text
    return re.sub(r'(^|;)(?=[\s"]*[=+\-@])', r"\1'", text)


# Markdown


def to_markdown(document: Document) -> str:
    return "\n\n".join(_markdown_block(block) for block in document if not isinstance(block, Picture)) + "\n"


def markdown_text(text: str) -> str:
    """Escapes what could start markup, and no more, so that the source stays readable."""
    escaped = re.sub(r"[\\`*\[\]|~$]|<(?![0-9 =])|&(?! )|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text).strip())
    return re.sub(r"^([0-9]+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|--))", r"\1\\", escaped)


def _markdown_block(block: Heading | Paragraph | Bullets | Verbatim | Grid) -> str:
    match block:
        case Heading():
            return "## " + re.sub(r"(?<= )#+$", r"\\\g<0>", markdown_text(block.text))
        case Paragraph():
            return f"**{markdown_text(block.text)}**" if block.tone == "lead" else markdown_text(block.text)
        case Bullets():
            return "\n".join(f"- {markdown_text(item)}" for item in block.items)
        case Verbatim():
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block.text)))
            return "\n".join([fence, *map(one_line, block.text.splitlines()), fence])
        case Grid():
            rows = [[_markdown_cell(cell) for cell in row] for row in (block.header, *block.rows)]
            rows.insert(1, ["---:" if figures else "---" for figures in block.figures()])
            table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
            return f"{markdown_text(block.caption)}\n\n{table}" if block.caption else table


def _markdown_cell(cell: Cell | str) -> str:
    text = markdown_text(text_of(cell))
    text = text[1:] if text.startswith("\\>") else text  # no quotation can start inside a cell
    return f"**{text}**" if isinstance(cell, Cell) and cell.strong else text


# HTML

STYLE = """
.markov-skill table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums; }
.markov-skill caption { text-align: left; font-weight: 600; padding-bottom: .4em; white-space: nowrap; }
.markov-skill th, .markov-skill td { padding: .25em .7em; text-align: left; border-bottom: 1px solid #8884; }
.markov-skill .figure { text-align: right; }
.markov-skill .lead { font-size: 1.25em; font-weight: 600; }
.markov-skill .note { opacity: .75; margin: .2em 0; }
.markov-skill .aloud { font-style: italic; }
.markov-skill .good { border-left: 4px solid #2b7bba; padding-left: .6em; }
.markov-skill .bad { border-left: 4px solid #d9600f; padding-left: .6em; }
.markov-skill svg { max-width: 100%; height: auto; }
.handout { overflow-wrap: break-word; }
.handout :is(h2, p, ul) { margin: .3em 0; }
.handout .handout-top ul { display: flex; flex-wrap: wrap; gap: .1em 1.6em; padding: 0; list-style: none; }
.handout .handout-top li { font-weight: 600; }
.handout-cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19em, 100%), 1fr)); gap: .7em; }
.handout-cards { margin: .7em 0; }
.handout-cards > div { min-width: 0; padding: .3em .7em; border: 1px solid #8888; border-radius: .4em; }
.handout-notes { columns: 19em 2; column-gap: 1.2em; }
.handout-notes ul { padding-left: 1.1em; }
:is(.handout-cards, .handout-notes) > div { break-inside: avoid; }
:is(.handout-cards, .handout-notes) h2 { font-size: 1.15em; }
:is(.handout-cards, .handout-notes) .markov-skill .lead { font-size: 1em; }
:is(.handout-cards, .handout-notes) .markov-skill table { width: 100%; margin: .3em 0; }
:is(.handout-cards, .handout-notes) .markov-skill :is(th, td) { padding: .1em .3em; }
@media print {
  .handout { font-size: 9pt; line-height: 1.25; }
  .handout.full { font-size: 8pt; }
  .handout.packed { font-size: 7pt; line-height: 1.2; }
  .handout-cards { grid-template-columns: 1fr 1fr; }
  .handout-cards:has(> :nth-child(5)) { grid-template-columns: 1fr 1fr 1fr; }
  .handout-cards .markov-skill :is(th, td) { padding: 0 .3em; }
  .handout-notes { font-size: .9em; }
}
"""
DENSITIES = {"packed": 115, "full": 95}
"""From so many lines on, a handout is printed in smaller type, to stay on one page."""
LETTERS_A_LINE = 55
SHEET_PAGE_STYLE = """
@page { margin: 10mm; }
@media print { body { max-width: none; margin: 0; padding: 0; } }
"""
PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>
body {{ font: 16px/1.45 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; }}{style}</style>
</head>
<body>
{body}</body>
</html>
"""


def html_page(document: Document, title: str = "") -> str:
    """A page that needs no other file. Its title is by default the first heading."""
    title = title or next((block.text for block in document if isinstance(block, Heading)), "markov-skill")
    return PAGE.format(title=_html_text(title), style=STYLE, body=html_fragment(document))


def html_cards(top: Document, cards: Sequence[Document], notes: Sequence[Document]) -> str:
    """A page that holds just the `cards_fragment`."""
    title = next(block.text for block in top if isinstance(block, Heading))
    return PAGE.format(title=_html_text(title), style=STYLE + SHEET_PAGE_STYLE, body=cards_fragment(top, cards, notes))


def cards_fragment(top: Document, cards: Sequence[Document], notes: Sequence[Document]) -> str:
    """A compact sheet, whose cards stand side by side on paper and one under another on a phone."""
    parts = {"handout-top": [top], "handout-cards": cards, "handout-notes": notes}
    inner = "".join(f'<div class="{name}">{"".join(map(html_fragment, part))}</div>\n' for name, part in parts.items())
    lines = sum(map(_printed_lines, chain(top, *cards, *notes)))
    density = next((name for name, least in DENSITIES.items() if lines >= least), "")
    return f'<div class="handout {density}">{inner}</div>\n'


def _printed_lines(block: Block) -> int:
    """Roughly, in a column of half a page."""
    match block:
        case Heading() | Paragraph():
            texts = [block.text]
        case Bullets():
            texts = list(block.items)
        case Grid():
            texts = [" ".join(map(text_of, row)) for row in (block.header, *block.rows)]
        case _:
            texts = []
    return sum(1 + len(text) // LETTERS_A_LINE for text in texts)


def html_fragment(document: Document) -> str:
    """To be styled by `STYLE`."""
    return "\n".join(['<div class="markov-skill">', *map(_html_block, document), "</div>\n"])


def _html_text(text: str) -> str:
    return html.escape(one_line(text))


def _html_block(block: Block) -> str:
    match block:
        case Heading():
            return f"<h2>{_html_text(block.text)}</h2>"
        case Paragraph():
            return f'<p class="{block.tone}">{_html_text(block.text)}</p>'
        case Bullets():
            return "\n".join(["<ul>", *(f"<li>{_html_text(item)}</li>" for item in block.items), "</ul>"])
        case Verbatim():
            return "<pre>" + "\n".join(map(_html_text, block.text.splitlines())) + "</pre>"
        case Picture():
            return f"<figure>{block.svg}</figure>"
        case Grid():
            return _html_table(block)


def _html_table(grid: Grid) -> str:
    classes = [' class="figure"' if figures else "" for figures in grid.figures()]
    lines = ["<table>", *([f"<caption>{_html_text(grid.caption)}</caption>"] if grid.caption else [])]
    if any(grid.header):
        heads = (f'<th scope="col"{kind}>{_html_text(h)}</th>' for h, kind in zip(grid.header, classes, strict=True))
        lines.append(f"<thead><tr>{''.join(heads)}</tr></thead>")
    rows = (f"<tr>{''.join(map(_html_cell, row, classes))}</tr>" for row in grid.rows)
    return "\n".join([*lines, "<tbody>", *rows, "</tbody>", "</table>"])


def _html_cell(cell: Cell | str, attributes: str) -> str:
    text = _html_text(text_of(cell))
    if isinstance(cell, Cell) and cell.shade is not None:
        attributes += f' style="background:{shade_hex(cell.shade)};color:#000"'
    if isinstance(cell, Cell) and cell.strong:
        text = f"<strong>{text}</strong>"
    return f"<td{attributes}>{text}</td>"


# LaTeX

LATEX = str.maketrans(
    {special: f"\\{special}" for special in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
)


def to_latex(document: Document) -> str:
    r"""A fragment for `\input`, which needs no package."""
    return "\n\n".join(_latex_block(block) for block in document if not isinstance(block, Picture)) + "\n"


def _latex_text(text: str) -> str:
    return one_line(text).translate(LATEX).replace("--", "-{}-")


def _latex_block(block: Heading | Paragraph | Bullets | Verbatim | Grid) -> str:
    match block:
        case Heading():
            return rf"\subsection*{{{_latex_text(block.text)}}}"
        case Paragraph():
            return rf"\textbf{{{_latex_text(block.text)}}}" if block.tone == "lead" else _latex_text(block.text)
        case Bullets():
            items = (rf"\item {_latex_text(item)}" for item in block.items)
            return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"]) if block.items else ""
        case Verbatim():
            lines = (_latex_text(line).replace(" ", "~") for line in block.text.splitlines())
            return "\n".join(rf"\noindent\texttt{{{line}}}\par" for line in lines)
        case Grid():
            columns = "".join("r" if figures else "l" for figures in block.figures())
            head, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (block.header, *block.rows))
            table = "\n".join([rf"\begin{{tabular}}{{{columns}}}", head, r"\hline", *rows, r"\end{tabular}"])
            return f"{_latex_text(block.caption)}\n\n{table}" if block.caption else table


def _latex_cell(cell: Cell | str) -> str:
    text = _latex_text(text_of(cell))
    return rf"\textbf{{{text}}}" if isinstance(cell, Cell) and cell.strong else text
