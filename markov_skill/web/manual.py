"""The manual as web pages, made from the Markdown in docs/, which the installed package carries along."""

import html
import json
import posixpath
import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

from markdown_it import MarkdownIt
from markdown_it.token import Token

from markov_skill.web.examples import examples_in

PACKAGE = Path(__file__).parent.parent
DOCS = PACKAGE / "docs" if (PACKAGE / "docs").is_dir() else PACKAGE.parent / "docs"
MARKDOWN = MarkdownIt("commonmark").enable("table")
FIRST = ("tutorial", "scenes", "parties", "questions", "web", "play", "house-rules", "challenge-files", "recipes")
"""The pages that the page's users need most."""
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="{root}static/d20.svg">
<link rel="stylesheet" href="{root}static/page.css">
<link rel="stylesheet" href="{root}static/manual.css">
<nav><a href="{root}./">markov-skill</a> · <a href="{root}manual/index.html">The manual</a></nav>
<article class="card">
{body}</article>
</html>
"""


def manual() -> dict[str, bytes]:
    """Every page and picture, by its path under manual/. examples.json gives each example as a whole scene."""
    sources = {path.relative_to(DOCS).as_posix(): path for path in sorted(DOCS.rglob("*")) if path.is_file()}
    files = {name: path.read_bytes() for name, path in sources.items() if not name.endswith(".md")}
    titles: dict[str, str] = {}
    examples: dict[str, str] = {}
    for name, path in sources.items():
        if name.endswith(".md"):
            stem, text = name.removesuffix(".md"), path.read_text("utf-8")
            titles[stem] = text.partition("\n")[0].lstrip("# ").replace("`", "")
            tokens = MARKDOWN.parse(text)
            whole = examples_in(tokens)
            examples |= {tokens[place].content.strip(): example for place, example in whole.items()}
            files[f"{stem}.html"] = _page(titles[stem], name, _rendered(tokens, whole, name))
    files["examples.json"] = json.dumps(examples).encode()
    order = dict.fromkeys([*(stem for stem in FIRST if stem in titles), *titles])
    items = "".join(f'<li><a href="{stem}.html">{html.escape(titles[stem])}</a></li>\n' for stem in order)
    return files | {"index.html": _page("The manual", "index", f"<h1>The manual</h1>\n<ul>\n{items}</ul>\n")}


def _page(title: str, name: str, body: str) -> bytes:
    return PAGE.format(title=html.escape(title), root="../" * (name.count("/") + 1), body=body).encode()


def _rendered(tokens: list[Token], examples: dict[int, str], name: str) -> str:
    for place, example in reversed(examples.items()):
        state = urlencode({"challenge": "file", "file": example, "view": "editor"})
        address = f"{'../' * (name.count('/') + 1)}#{state}"
        link = f'<p class="try"><a href="{html.escape(address)}">Open this on the page</a></p>\n'
        tokens.insert(place + 1, Token("html_block", "", 0, content=link))
    for before, token in pairwise(tokens):
        if before.type == "heading_open":  # anchors as GitHub makes them
            before.attrSet("id", re.sub(r"[^\w\- ]", "", token.content.lower()).replace(" ", "-"))
        for child in token.children or ():
            if child.type == "link_open":
                _relink(child, name)
    return str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def _relink(link: Token, name: str) -> None:
    """A link to another page leads to its HTML, and one to the rest of the repository leads nowhere."""
    if "://" in (target := str(link.attrs["href"])):
        return
    if posixpath.normpath(posixpath.join(posixpath.dirname(name), target)).startswith(".."):
        del link.attrs["href"]
    else:
        link.attrSet("href", re.sub(r"\.md(#|$)", r".html\1", re.sub(r"/$", "/README.md", target)))
