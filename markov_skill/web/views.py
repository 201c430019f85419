"""The requests that put a question in a form of the page's own, such as a table around the present settings."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from markov_skill import language
from markov_skill.diagnostics.dcs import main_dc
from markov_skill.errors import InputError, MarkovSkillError
from markov_skill.language import shapes
from markov_skill.language.compiler.names import NAMES
from markov_skill.language.format import ACTION, CLAIM, COUNTER, ENDING, EVENTS, FILE, RULE
from markov_skill.output.answer import Answer
from markov_skill.output.document import Document, Grid, Paragraph
from markov_skill.output.formats import format_for
from markov_skill.output.markup import html_fragment
from markov_skill.output.numbers import points
from markov_skill.output.plays import advice_lines
from markov_skill.parties.reading import SUFFIXES
from markov_skill.questions.party import Roster
from markov_skill.questions.solve import solve
from markov_skill.questions.table import Table, as_labelled
from markov_skill.rules import Setup
from markov_skill.searches import overview
from markov_skill.searches.axis import DC_DIALS
from markov_skill.storage import decode
from markov_skill.web.draft import PARTY_KEYS, keys_of, part_of
from markov_skill.web.request import Request, upload

Data = Mapping[str, object]
SCENE_LINE = re.compile(r"^\W?\s*(format\s*=\s*\d|extends\s*=|\[\[obstacle\]\])", re.MULTILINE)
SCENE_REACH, SPARSE_STEP = 6, 3
OWN_RULES = {"rule", "action", "ending"}


def table(request: Request) -> Data:
    return _table(request, "page").to_page()


def _table(request: Request, format: str) -> Answer:
    """The page names a table's sides, and gets the settings around the present ones."""
    setup = request.subject().setup

    def side(name: str, usual: str) -> str:
        if "=" in (typed := request.text(name, usual)):
            return typed
        is_dc = setup.parameter(typed).name in DC_DIALS
        return overview.around(setup, typed, overview.REACH if is_dc else overview.SIZE_REACH)

    return request.ask(
        "table", format, rows=side("rows", _dc_side(setup)), columns=side("columns", overview.sizes(setup))
    )


def _dc_side(setup: Setup) -> str:
    """The form's DC if that is the one rolled against, so that a row means what the same number means in the form."""
    if setup.system.difficulty_dial in DC_DIALS and (main := main_dc(setup)):
        dc = setup.values().get("dc")
        with suppress(InputError):  # the DC is at its highest
            if isinstance(dc, int) and main_dc(setup.with_settings({"dc": dc + 1})) == (main[0], main[1] + 1):
                return "dc"
    return overview.difficulties(setup)


def curve(request: Request) -> Data:
    """A scene's is steep, and so needs fewer points. The best play beside it, which is slow, gets only the `sparse`."""
    setup = request.subject().setup
    if not setup.system.has_obstacles:
        return request.ask("table", rows=overview.difficulties(setup)).to_page()
    rows = overview.difficulties(setup, SCENE_REACH)
    if request.value("sparse") and (span := re.fullmatch(r"(\w+)=(-?\d+)\.\.(-?\d+)", rows)):
        rows = f"{span[1]}={','.join(map(str, range(int(span[2]), int(span[3]) + 1, SPARSE_STEP)))}"
    return request.ask("table", rows=rows).to_page()


def habits(request: Request) -> Data:
    """What the best play does differently, where that is quickly known."""
    plays = solve(request.subject()).plays
    return {"lines": advice_lines(plays) if plays else []}


def before_and_after(request: Request) -> Data:
    """Before is the same game, party, obstacles, house rules and settings, without the file's own rules."""
    after, keys = request.subject(), keys_of(request.file)
    if keys.keys() & OWN_RULES and keys.get("extends") != "basic":
        with suppress(MarkovSkillError):  # without them it is no game
            setup = language.load(part_of(keys, ("title", "extends", "with", "obstacle", *PARTY_KEYS)), paths=False)
            settings = {name: value for name, value in after.setup.settings.items() if name in setup.parameters()}
            before = replace(after, setup=replace(setup, settings=settings))
            old, new = solve(before), solve(after)
            return {"before": old.to_page(), "after": new.to_page(), "points": points(new.win - old.win)}
    return {"after": solve(after).to_page()}


def claims(request: Request) -> Data:
    request.subject()
    return request.ask("verify").to_dict() if "claim" in keys_of(request.file) else {"claims": []}


def words(request: Request) -> Data:
    """The editor's crib, from the file format's own declarations."""

    def keys(title: str, shape: shapes.TableShape) -> Grid:
        return Grid(("", ""), [(key, meaning) for key, (_, meaning) in shape.keys.items()], title)

    crib: Document = [
        keys("A [[rule]] has", RULE),
        Grid(("", ""), [*EVENTS.items()], "when can be"),
        Paragraph(f"A formula knows the challenge's settings and counters, and: {', '.join(NAMES)}."),
        keys("An [[action]] has", ACTION),
        keys("A counter has", COUNTER),
        keys("An [[ending]] has", ENDING),
        keys("A [[claim]] has", CLAIM),
        keys("The file has", FILE),
    ]
    return {"html": html_fragment(crib)}


def scene_in(request: Request) -> Data:
    """The `text` of the `upload`, if that is a challenge file, whatever its name."""
    name, content = upload(request.value("upload"))
    if name.lower().endswith(".toml"):
        return {"text": decode(name, content)}
    with suppress(MarkovSkillError):  # whoever reads it as a party will say why
        if not name.lower().endswith(SUFFIXES) and SCENE_LINE.search(text := decode(name, content)):
            return {"text": text}
    return {}


def download(request: Request) -> Data:
    """The answer to the question `what`, in the format that a `suffix` names."""
    what, format = request.text("what"), format_for(f"answer.{request.text('suffix')}")
    if what == "party":
        answer: Answer = Roster(request.subject().setup.build().listed_party)
    else:
        answer = _table(request, format) if what == "table" else request.ask(what, format)
    if isinstance(answer, Table) and format in ("csv", "markdown", "html"):
        answer = as_labelled(answer)
    if not isinstance(content := answer.render(format), str):
        raise InputError("The page makes its own PNG pictures. Ask for SVG.")
    return {"content": content}
