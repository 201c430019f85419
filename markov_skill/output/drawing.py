"""Boxes and arrows as SVG, laid out here so that Graphviz is not needed. Points are complex numbers."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from markov_skill.output.svg import INK, LETTER, add, canvas, style, written

if TYPE_CHECKING:
    import networkx as nx

LINE, PADDING, MARGIN = 15, 10, 40
GAP = complex(90, 60)
TITLE_LINE = 22
MOST_LABELS = 400
Centres = dict[int, tuple[float, float]]
Arc = tuple[complex, complex, complex]


def drawing(graph: nx.DiGraph, titles: list[str], on_grid: bool) -> str:
    """A node has `lines`, `fill`, `values` and `ending`, and an edge a `label` and a `weight`. Node 0 is the start."""
    lines = [lines for _, lines in graph.nodes(data="lines")]
    longest = max(len(line) for each in lines for line in each)
    size = complex(longest * LETTER + 2 * PADDING, max(map(len, lines)) * LINE + PADDING)
    cells = _grid(graph) if on_grid else _layers(graph)
    centres = {node: complex(x * (size + GAP).real, y * (size + GAP).imag) for node, (x, y) in cells.items()}
    arcs = {
        (source, target): _arc(centres[source], centres[target], size, _bend(graph, cells, source, target))
        for source, target in graph.edges
    }
    points = [centre + corner for centre in centres.values() for corner in (size / 2, -size / 2)]
    points += [_along(*arc, 0.5) for arc in arcs.values()]
    left, top = min(p.real for p in points) - MARGIN, min(p.imag for p in points) - MARGIN - TITLE_LINE * len(titles)
    width = max(max(p.real for p in points) + MARGIN - left, max(map(len, titles)) * LETTER + 2 * MARGIN)
    height = max(p.imag for p in points) + MARGIN - top

    svg = canvas(titles[0], width, height, left, top)
    for place, title in enumerate(titles):
        down = top + 28 + TITLE_LINE * place
        add(svg, "text", title, x=left + MARGIN, y=down, text_anchor="start", font_size=12 if place else 16)
    head = add(svg, "marker", id="head", viewBox="0 0 10 10", refX=9, refY=5, orient="auto")
    style(head, markerUnits="userSpaceOnUse", markerWidth=10, markerHeight=10)
    add(head, "path", d="M0 0L10 5L0 10z", fill=INK)
    for ends, arc in arcs.items():
        _arrow(svg, arc, graph.edges[ends]["label"], graph.edges[ends]["weight"])
    for node, centre in centres.items():
        _box(svg, centre, size, graph.nodes[node], node == 0)
    taken = [(centre, size) for centre in centres.values()]
    for ends in sorted(arcs, key=lambda ends: -graph.edges[ends]["weight"])[:MOST_LABELS]:
        _label(svg, arcs[ends], graph.edges[ends]["label"], taken)
    return written(svg)


def _grid(graph: nx.DiGraph) -> Centres:
    """The first variable runs across and the second down, away from the start. A win lies right, the rest below."""
    boxes = {node: (*values, 0)[:2] for node, values in graph.nodes(data="values") if not graph.nodes[node]["ending"]}
    across, down = (sorted({values[side] for values in boxes.values()}) for side in (0, 1))
    for side, axis in enumerate((across, down)):
        axis.sort(reverse=axis.index(boxes[0][side]) > len(axis) // 2 or axis[-1] == boxes[0][side])
    cells: Centres = {node: (across.index(x), down.index(y)) for node, (x, y) in boxes.items()}
    others = [node for node, ending in graph.nodes(data="ending") if ending not in (None, "win")]
    for place, node in enumerate(others):
        cells[node] = (len(across) - 1) / 2 + place - (len(others) - 1) / 2, len(down) + 0.6
    return cells | {node: (len(across) + 0.3, (len(down) - 1) / 2) for node in graph if node not in cells}


def _layers(graph: nx.DiGraph) -> Centres:
    """By distance from the start, with each box near those that lead to it, and the endings last."""
    import networkx as nx

    endings = [node for node, ending in graph.nodes(data="ending") if ending]
    layers = [*nx.bfs_layers(graph.subgraph(set(graph) - set(endings)), 0), endings]
    cells: Centres = {}
    for across, layer in enumerate(layers):
        heights = {node: [cells[before][1] for before in graph.pred[node] if before in cells] for node in layer}
        for place, node in enumerate(sorted(layer, key=lambda node: fmean(heights[node] or [0]))):
            cells[node] = across, place - (len(layer) - 1) / 2
    return cells


def _bend(graph: nx.DiGraph, cells: Centres, source: int, target: int) -> float:
    """An arrow bows out if it would run along a row or a column of boxes, or over the arrow that comes back."""
    across, down = (abs(end - start) for start, end in zip(cells[source], cells[target], strict=True))
    if min(across, down) < 1 and max(across, down) > 1.7:
        side = -1 if down < 1 and cells[source][1] > 0 else 1
        return side * (75 + 35 * max(across, down) + (70 if across < 1 else 0))
    return 30 if graph.has_edge(target, source) else 0


def _arc(start: complex, end: complex, size: complex, bend: float) -> Arc:
    """The ends and the control point of a curve from one box's edge to another's."""
    if start == end:
        top = start - size.imag / 2 * 1j
        return top - 18, top - 56j, top + 18
    control = (start + end) / 2 - 1j * bend * (end - start) / abs(end - start)

    def edge(centre: complex) -> complex:
        way = control - centre
        return centre + way / (2 * max(abs(way.real) / size.real, abs(way.imag) / size.imag))

    return edge(start), control if bend else (edge(start) + edge(end)) / 2, edge(end)


def _along(start: complex, control: complex, end: complex, share: float) -> complex:
    return (1 - share) ** 2 * start + 2 * share * (1 - share) * control + share**2 * end


def _arrow(svg: Element, arc: Arc, label: str, weight: float) -> None:
    start, control, end = (f"{point.real:.1f} {point.imag:.1f}" for point in arc)
    path = add(svg, "path", d=f"M{start}Q{control} {end}", fill="none", stroke=INK, marker_end="url(#head)")
    style(path, stroke_width=0.7 + 2.3 * weight, opacity=min(1.0, 0.3 + 2 * weight))
    add(path, "title", label)


def _label(svg: Element, arc: Arc, label: str, taken: list[tuple[complex, complex]]) -> None:
    """Goes where it covers no box or label. An arrow with no such place tells its chance when pointed at."""
    size = complex(len(label) * LETTER, 14)
    for at in (_along(*arc, share) for share in (0.45, 0.3, 0.6, 0.2, 0.1)):
        apart = ((at - centre, (size + other_size) / 2) for centre, other_size in taken)
        if not any(abs(gap.real) < least.real and abs(gap.imag) < least.imag for gap, least in apart):
            corner = at - size / 2
            add(svg, "rect", x=corner.real, y=corner.imag, width=size.real, height=size.imag, rx=3, fill="white")
            add(svg, "text", label, x=at.real, y=at.imag + 4, font_size=11)
            taken.append((at, size))
            return


def _box(svg: Element, centre: complex, size: complex, node: dict[str, list[str]], start: bool) -> None:
    corner = centre - size / 2
    box = add(svg, "rect", x=corner.real, y=corner.imag, width=size.real, height=size.imag, fill=node["fill"])
    style(box, rx=18 if node["ending"] else 4, stroke=INK, stroke_width=3 if start else 1)
    for place, line in enumerate(node["lines"]):
        add(svg, "text", line, x=centre.real, y=centre.imag + 4 + LINE * (place - (len(node["lines"]) - 1) / 2))
