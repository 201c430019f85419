"""The chain as a picture: whole, or collapsed to a few variables."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from markov_skill import analysis
from markov_skill.analysis.figures import share
from markov_skill.analysis.lumping import BoxValues, lumped
from markov_skill.analysis.watching import final_value, watched
from markov_skill.diagnostics.context import Context, best_first
from markov_skill.diagnostics.notices import noticing_context
from markov_skill.errors import LimitError
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.output.answer import Answer, View
from markov_skill.output.context import context_data, footer, heading
from markov_skill.output.document import Cell, Document, Grid, Paragraph, Picture, listing, one_line, shade_hex
from markov_skill.output.drawing import drawing
from markov_skill.output.formats import PICTURE_FORMATS
from markov_skill.output.numbers import percent, percent_in_full
from markov_skill.questions.asking.question import Option, Question
from markov_skill.questions.asking.subject import Subject
from markov_skill.questions.export import export
from markov_skill.rules import Play, Pool, Setup, System, Track
from markov_skill.rules.text import name_key, words
from markov_skill.rules.variables import Slot
from markov_skill.rules.wording import is_score, slot_name, slot_text, slots_called

if TYPE_CHECKING:
    import networkx as nx

MOST_ARROWS = 1500
MOST_UNASKED_BOXES = 150
MERMAID_ARROWS, MERMAID_LETTERS = 500, 50_000
"""Mermaid's maxEdges and maxTextSize. It draws nothing past them, and a diagram may not raise them."""
Key = BoxValues | int | str
K = TypeVar("K", BoxValues, int)
FILLS = {None: "#ffffff", "win": shade_hex(0.8), "loss": shade_hex(0.2)}
OTHER_FILL = "#e4e4e4"


class DiagramNode(NamedTuple):
    """A box, or an ending with its chance."""

    lines: tuple[str, ...]
    values: tuple[int, ...] = ()
    ending: str | None = None
    chance: Number | None = None


class Arrow(NamedTuple):
    """`chance` is this arrow's share of the times that play leaves its source."""

    source: int
    target: int
    chance: Number


@dataclass(frozen=True, repr=False)
class Diagram(Answer):
    """Play starts at node 0. `by` names the variables that tell boxes apart, and is None for the whole chain."""

    context: Context
    by: tuple[str, ...] | None
    nodes: list[DiagramNode]
    arrows: list[Arrow]
    states: int

    def to_networkx(self) -> nx.DiGraph:
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((number, node._asdict()) for number, node in enumerate(self.nodes))
        graph.add_edges_from((*ends, {"chance": chance, "weight": chance.value}) for *ends, chance in self.arrows)
        return graph

    def to_dot(self) -> str:
        return str(self.render("dot"))

    def to_mermaid(self) -> str:
        return str(self.render("mermaid"))

    def view(self) -> View:
        return View(document, data, {"svg": svg, "dot": dot, "mermaid": mermaid}, illustrated)


def diagram(subject: Subject, /, by: str | Sequence[str] | None = None, *, play: str | None = None) -> Diagram:
    """A picture of the chain: a box for each situation, and an arrow with its chance for each move.

    By default the boxes are told apart by the counts that end the challenge.
    """
    setup, play, effort = subject.parts(play)
    context, system = noticing_context(setup, play, effort), setup.build()
    listed = by if isinstance(by, Sequence) and not isinstance(by, str) else str(by or "").split(",")
    names = [name for name in map(str, listed) if name.strip()]
    if [name_key(name) for name in names] == ["all"] or not system.slots():
        return _whole(setup, play, effort, context)
    slots = list(dict.fromkeys(slot_name(system, s) for name in names for s in slots_called(system, name)))
    every = {slot_name(system, slot): (address, slot) for address, slot in enumerate(system.slots())}
    chosen = [every[name] for name in slots or _usual(system)]
    if passing := [slot for _, slot in chosen if not isinstance(slot.variable, Track | Pool)]:
        setup = watched(setup, final_value(passing))  # or the engine would forget them once they no longer matter
    found = lumped(setup, play, effort, [address for address, _ in chosen], MOST_ARROWS)
    leaving: defaultdict[BoxValues, Number] = defaultdict(lambda: Number.of(0))
    endings: dict[str, Number] = {}
    for (source, target), times in found.passes.items():
        leaving[source] += times
        if isinstance(target, str):
            endings[target] = endings.get(target, Number.of(0)) + times
    nodes: dict[Key, DiagramNode] = {
        box: DiagramNode(
            tuple(slot_text(system, slot, value) for (_, slot), value in zip(chosen, box, strict=True)), box
        )
        for box in (found.start, *leaving)
    }
    chances = {ends: share(times, leaving[ends[0]]) for ends, times in found.passes.items()}
    by_names = tuple(slot_name(system, slot) for _, slot in chosen)
    return _numbered(context, by_names, nodes, endings, chances, found.states)


def _usual(system: System) -> list[str]:
    """As much of the score as can be read; failing that, the first variable."""
    usual: list[Slot] = []
    boxes = 1
    for slot in sorted(filter(is_score, system.slots()), key=lambda slot: slot.name != "successes"):
        boxes *= max(1, abs(slot.stored_start))
        if usual and boxes > MOST_UNASKED_BOXES:
            break
        usual.append(slot)
    return [slot_name(system, slot) for slot in usual or system.slots()[:1]]


def _whole(setup: Setup, play: Play, effort: Effort, context: Context) -> Diagram:
    solution = analysis.solve(setup, play, effort)
    refusal = LimitError(
        f"The whole chain is past the limit of {MOST_ARROWS:,} arrows. "
        "Collapse it to some variables, as in --by successes,failures, or use export."
    )
    if play == "typical" and solution.states > MOST_ARROWS:
        raise refusal
    model, system = export(Subject(setup, play, effort)), setup.build()
    chances = {(row.state, target): Number.of(chance) for row in model.rows for target, chance in row.chances.items()}
    if len(chances) > MOST_ARROWS:
        raise refusal
    nodes: dict[Key, DiagramNode] = {}
    for state, (step, values) in enumerate(zip(model.steps, model.values, strict=True)):
        lines = [
            slot_text(system, slot, value)
            for slot, value in zip(system.slots(), values, strict=True)
            if is_score(slot) or (slot.variable.told and value != slot.variable.start)
        ]
        nodes[state] = DiagramNode((step, *lines), values)
    endings = {name: chance for name in model.endings if (chance := solution.chance(name)).high}
    return _numbered(context, None, nodes, endings, chances, len(model.steps))


def _numbered(
    context: Context,
    by: tuple[str, ...] | None,
    boxes: dict[Key, DiagramNode],
    endings: dict[str, Number],
    chances: Mapping[tuple[K, K | str], Number],
    states: int,
) -> Diagram:
    nodes = boxes | {name: DiagramNode((name,), (), name, endings[name]) for name in best_first(sorted(endings))}
    numbers = {key: number for number, key in enumerate(nodes)}
    arrows = [Arrow(numbers[source], numbers[target], chance) for (source, target), chance in chances.items()]
    return Diagram(context, by, list(nodes.values()), sorted(arrows, key=lambda arrow: arrow[:2]), states)


QUESTION = Question(
    diagram,
    {"by": Option("The variables that tell boxes apart, as in successes,failures; or all.", "NAMES")},
    (*PICTURE_FORMATS, "dot", "mermaid", "text", "json"),
    examples=("classic --output chain.svg",),
)


# How it reads


def _lines(node: DiagramNode) -> list[str]:
    lines = [one_line(line) for line in node.lines]
    return [words(lines[0]), percent_in_full(node.chance)] if node.chance else lines


def _caption(answer: Diagram) -> str:
    if answer.by is None:
        return f"All {answer.states:,} states. An arrow shows the chance of that move."
    by = listing([words(name) for name in answer.by])
    return f"{answer.states:,} states, gathered by {by}. An arrow shows its share of all moves out of its box."


def _titles(answer: Diagram) -> list[str]:
    return [one_line(line) for line in (heading(answer.context).text, _caption(answer), *answer.context.notices)]


def svg(answer: Diagram) -> str:
    graph = answer.to_networkx()
    for number, node in enumerate(answer.nodes):
        graph.nodes[number].update(lines=_lines(node), fill=FILLS.get(node.ending, OTHER_FILL))
    for source, target, chance in answer.arrows:
        graph.edges[source, target]["label"] = percent(chance)
    return drawing(graph, _titles(answer), on_grid=answer.by is not None and len(answer.by) <= 2)


def dot(answer: Diagram) -> str:
    title = _dot_text(_titles(answer))
    lines = ["digraph challenge {", f"  label={title}; labelloc=t; rankdir=LR;"]
    lines.append('  node [shape=box, style="rounded,filled"];')
    for number, node in enumerate(answer.nodes):
        extra = ", penwidth=3" if number == 0 else ", peripheries=2" if node.ending else ""
        fill = FILLS.get(node.ending, OTHER_FILL)
        lines.append(f'  n{number} [label={_dot_text(_lines(node))}, fillcolor="{fill}"{extra}];')
    lines += [f'  n{source} -> n{target} [label="{percent(chance)}"];' for source, target, chance in answer.arrows]
    return "\n".join([*lines, "}\n"])


def _dot_text(lines: list[str]) -> str:
    """Graphviz reads both backslashes and HTML's entities in a label."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(one_line(line).translate(escapes) for line in lines) + '"'


def mermaid(answer: Diagram) -> str:
    lines = ["flowchart LR"]
    for number, node in enumerate(answer.nodes):
        label = "<br>".join(map(_mermaid_text, _lines(node)))
        lines.append(f'  n{number}(["{label}"])' if node.ending else f'  n{number}["{label}"]')
    lines += [f'  n{a} -->|"{_mermaid_text(percent(chance))}"| n{b}' for a, b, chance in answer.arrows]
    text = "\n".join([*lines, "  style n0 stroke-width:3px\n"])
    if len(answer.arrows) > MERMAID_ARROWS or len(text.encode("utf-16-le")) > 2 * MERMAID_LETTERS:
        raise LimitError(
            f"This diagram has {len(answer.arrows):,} arrows and {len(text):,} letters, past Mermaid's limit of "
            f"{MERMAID_ARROWS} arrows or {MERMAID_LETTERS:,} letters. Gather it by fewer variables, or use svg or dot."
        )
    return text


def _mermaid_text(text: str) -> str:
    """Mermaid reads HTML, Markdown, formulas, icons (fa:fa-...) and directives in a label, so signs go by number."""
    return re.sub(r"[^\w .,():%']|_|:(?! )|(?<![0-9])%|(?<=[0-9])[.)](?= )", lambda sign: f"#{ord(sign[0])};", text)


def document(answer: Diagram) -> Document:
    names = ["; ".join(node.lines) for node in answer.nodes]
    rows: list[list[Cell | str]] = [[names[a], names[b], Cell(percent(chance))] for a, b, chance in answer.arrows]
    return [
        heading(answer.context),
        Paragraph(_caption(answer)),
        Grid(["From", "To", "Chance"], rows),
        *footer(answer.context),
    ]


def illustrated(answer: Diagram) -> Document:
    return [Picture(svg(answer)), *footer(answer.context)]


def data(answer: Diagram) -> dict[str, object]:
    return {
        "by": answer.by,
        "states": answer.states,
        "start": 0,
        "nodes": [node._asdict() for node in answer.nodes],
        "arrows": [arrow._asdict() for arrow in answer.arrows],
        **context_data(answer.context),
    }
