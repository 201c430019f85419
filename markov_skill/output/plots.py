"""Heat maps, curves and histograms as plain SVG, in the colours of the screen."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import cycle, groupby, pairwise
from math import ceil, floor, log10
from textwrap import wrap
from typing import NamedTuple
from xml.etree.ElementTree import Element

from markov_skill.output.document import one_line, shade_hex
from markov_skill.output.svg import INK, LETTER, add, canvas, style, written

MOST_LABELLED_CELLS = 1200
MARGIN, LINE, TITLE_LINE = 16, 18, 22
PLOT_WIDTH, PLOT_HEIGHT = 560, 300
GRID, NO_VALUE = "#e0e0e0", "#d8d8d8"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
DASHES = ("none", "7 3", "2 3", "9 3 2 3")
Ticks = Sequence[tuple[float, str]]
"""Values along an axis, each with its label."""


class _Frame:
    """A picture with a title, an area of `width` by `height` to draw in, labelled axes and room for a key."""

    def __init__(
        self, title: str, x_label: str, y_label: str, y_texts: Sequence[str], key: Sequence[str] = (),
        width: float = PLOT_WIDTH, height: float = PLOT_HEIGHT,
    ) -> None:  # fmt: skip
        self.left = MARGIN + LINE + _width(y_texts) + 12
        self.right = self.left + width
        whole_width = max(420.0, self.right + MARGIN + (_width(key) + 50 if key else MARGIN))
        titles = wrap(one_line(title), int((whole_width - 2 * MARGIN) / (1.25 * LETTER)))
        self.top = float(MARGIN + TITLE_LINE * len(titles) + 12)
        self.bottom = self.top + height
        whole_height = max(self.bottom + 2 * LINE + 6, self.top + LINE * len(key)) + MARGIN
        self.svg = canvas(title or y_label, whole_width, whole_height)
        for place, line in enumerate(titles):
            add(self.svg, "text", line, x=MARGIN, y=MARGIN + 14 + TITLE_LINE * place, font_size=15, text_anchor="start")
        add(self.svg, "text", x_label, x=(self.left + self.right) / 2, y=self.bottom + 2 * LINE + 4)
        turned = f"translate({MARGIN + 10} {(self.top + self.bottom) / 2:.1f}) rotate(-90)"
        add(self.svg, "text", y_label, transform=turned)
        self._key_lines = 0

    def x_axis(self, low: float, high: float, ticks: Ticks) -> Callable[[float], float]:
        """Labels as many ticks as there is room for, and gives the place of any value."""

        def x(value: float) -> float:
            return self.left + (value - low) / (high - low) * (self.right - self.left)

        room = min((abs(x(after) - x(before)) for (before, _), (after, _) in pairwise(ticks)), default=PLOT_WIDTH)
        for value, label in ticks[:: ceil((_width([label for _, label in ticks]) + 8) / room)]:
            add(self.svg, "text", label, x=x(value), y=self.bottom + LINE)
        return x

    def y_axis(self, ticks: Ticks) -> Callable[[float], float]:
        """Rules a line at each tick, from the first at the bottom, and gives the place of any value."""
        low, high = ticks[0][0], ticks[-1][0]

        def y(value: float) -> float:
            return self.bottom - (value - low) / (high - low) * (self.bottom - self.top)

        for value, label in ticks:
            self.rule(y(value), stroke=GRID)
            self.y_label(y(value), label)
        return y

    def y_label(self, y: float, label: str) -> None:
        add(self.svg, "text", label, x=self.left - 8, y=y + 4, text_anchor="end")

    def rule(self, y: float, **look: object) -> None:
        add(self.svg, "line", None, x1=self.left, x2=self.right, y1=y, y2=y, **look)

    def upright(self, x: float, dashes: str) -> None:
        add(self.svg, "line", x1=x, x2=x, y1=self.top, y2=self.bottom, stroke=INK, stroke_dasharray=dashes)

    def key(self, text: str, **look: object) -> None:
        """The key's next line, with a sample of a stroke if its `look` is given."""
        y = self.top + 8 + LINE * self._key_lines
        self._key_lines += 1
        if look:
            add(self.svg, "line", None, x1=self.right + 14, x2=self.right + 40, y1=y, y2=y, **look)
        add(self.svg, "text", text, x=self.right + (46 if look else 14), y=y + 4, text_anchor="start")


class Scale(NamedTuple):
    """The values at the two ends of the colours."""

    low: float
    high: float
    is_reversed: bool = False

    def shade(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return 1 - share if self.is_reversed else share


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    texts: Sequence[Sequence[str]],
    *,
    title: str = "",
    row_label: str = "",
    column_label: str = "",
    chances: bool = True,
    is_reversed: bool = False,
) -> str:
    """Each cell is coloured by its value, on a scale from 0 to 1 for `chances`, and shows its text if there is room."""
    labelled = len(rows) * len(columns) <= MOST_LABELLED_CELLS
    known = [value for row in values for value in row if value is not None]
    low, high = (0.0, 1.0) if chances else (min(known, default=0.0), max(known, default=0.0))

    def colour(value: float | None) -> str:
        return NO_VALUE if value is None else shade_hex(Scale(low, high, is_reversed).shade(value))

    if labelled:
        wide, tall = _width([*columns, *(text for row in texts for text in row)]) + 18, 26.0
        scale = []
    else:
        wide, tall = max(1.0, 900 / len(columns)), max(1.0, min(26.0, 700 / len(rows)))
        scale = [tick for tick in _ticks(low, high, chances) if low <= tick[0] <= high]
    key = [label for _, label in scale]
    frame = _Frame(title, column_label, row_label, rows, key, wide * len(columns), tall * len(rows))
    frame.x_axis(-0.5, len(columns) - 0.5, list(enumerate(columns)))
    cells = add(frame.svg, "g", shape_rendering="crispEdges")
    for down, row in enumerate(values):
        y = frame.top + tall * down
        if down % ceil(LINE / tall) == 0:
            frame.y_label(y + tall / 2, rows[down])
        for across, value in enumerate(row):
            x = frame.left + wide * across
            add(cells, "rect", x=x, y=y, width=wide + 0.5, height=tall + 0.5, fill=colour(value))
            if labelled:
                add(frame.svg, "text", texts[down][across], x=x + wide / 2, y=y + tall / 2 + 4)
    for value, label in reversed(scale):
        frame.key(label, stroke=colour(value), stroke_width=LINE)
    return written(frame.svg)


def curves(
    settings: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "",
    legend_title: str = "",
    target: float | None = None,
    marked: str | None = None,
    chances: bool = True,
) -> str:
    """One line a series, with a gap at each None. `target` is ruled across, and the `marked` setting upright.

    Settings that are all whole numbers are placed by their size, and others evenly.
    """
    numeric = all(setting.removeprefix("-").isdecimal() for setting in settings) and len({*settings}) == len(settings)
    places = [int(setting) for setting in settings] if numeric else list(range(len(settings)))
    known = [value for values in series.values() for value in values if value is not None]
    ticks = _ticks(0, 1, True) if chances else _ticks(min([0.0, *known]), max(known, default=0.0), False)
    key = [legend_title, *series] if len(series) > 1 else []
    frame = _Frame(title, x_label, y_label, [label for _, label in ticks], key)
    y = frame.y_axis(ticks)
    padding = 0.5 if len(places) < 25 and not numeric else max(0.5, (max(places) - min(places)) / 50)
    x = frame.x_axis(min(places) - padding, max(places) + padding, sorted(zip(places, settings, strict=True)))
    if target is not None:
        frame.rule(y(target), stroke=INK, stroke_dasharray="6 4")
        words = f"target {_label(target, chances)}"
        add(frame.svg, "text", words, x=frame.right - 4, y=y(target) - 5, text_anchor="end")
    if marked in settings:
        frame.upright(x(places[settings.index(marked)]), "2 3")
    if key and legend_title:
        frame.key(legend_title)
    for (name, values), colour, dashes in zip(series.items(), cycle(COLOURS), cycle(DASHES)):
        look = {"stroke": colour, "stroke_width": 2, "stroke_dasharray": dashes}
        points = sorted(zip(places, values, strict=True), key=lambda point: point[0])
        _line(frame.svg, [None if value is None else (x(place), y(value)) for place, value in points], look)
        if key:
            frame.key(name, **look)
    return written(frame.svg)


def _line(svg: Element, points: Sequence[tuple[float, float] | None], look: Mapping[str, object]) -> None:
    for _, run in groupby(points, lambda point: point is None):
        if joined := [point for point in run if point is not None]:
            line = add(svg, "polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in joined), fill="none")
            style(line, **look)
            for x, y in joined:
                add(svg, "circle", cx=x, cy=y, r=3 if len(points) < 60 else 1, fill=look["stroke"])


def histogram(
    chances: Mapping[int, float],
    *,
    beyond: float = 0,
    beyond_label: str = "beyond",
    marks: Mapping[str, int] | None = None,
    title: str = "",
    x_label: str = "",
) -> str:
    """A bar for each value, a grey one for all that lies `beyond` them, and a named line at each of the `marks`."""
    values = sorted(chances)
    gap = min((after - before for before, after in pairwise(values)), default=1)
    bars = [(value, chances[value], COLOURS[0]) for value in values]
    marked = {f"{name}: {value}": value for name, value in (marks or {}).items()}
    key = list(marked)
    if beyond:
        bars.append((max(values, default=0) + gap, beyond, "#999999"))
        key.append(beyond_label)
    ticks = _ticks(0, max((chance for _, chance, _ in bars), default=1), True)
    frame = _Frame(title, x_label, "chance", [label for _, label in ticks], key)
    y = frame.y_axis(ticks)
    first, last = (bars[0][0], bars[-1][0]) if bars else (0, 0)
    x = frame.x_axis(first - 0.7 * gap, last + 0.7 * gap, [(value, str(value)) for value in values])
    wide = max(1.0, 0.85 * (x(gap) - x(0)))
    for value, chance, colour in bars:
        add(frame.svg, "rect", x=x(value) - wide / 2, y=y(chance), width=wide, height=y(0) - y(chance), fill=colour)
    for (name, value), dashes in zip(marked.items(), cycle(DASHES[1:])):
        frame.upright(x(value), dashes)
        frame.key(name, stroke=INK, stroke_dasharray=dashes)
    if beyond:
        frame.key(beyond_label, stroke=bars[-1][2], stroke_width=10)
    return written(frame.svg)


def _ticks(low: float, high: float, chances: bool) -> Ticks:
    """A few round values, from `low` or below to `high` or above."""
    if high - low < 1e-300:
        high = low + max(1.0, abs(low))
    power = Fraction(10) ** floor(log10((high - low) / 5))
    step = next(power * size for size in (1, 2, 5, 10, 20) if (high - low) / float(power * size) <= 6)
    first, last = floor(low / float(step) + 1e-9), ceil(high / float(step) - 1e-9)
    return [(value := float(step * place), _label(value, chances)) for place in range(first, last + 1)]


def _label(value: float, is_chance: bool) -> str:
    return f"{100 * value:.10g}%" if is_chance else f"{value:.10g}"


def _width(texts: Sequence[str]) -> float:
    return LETTER * max(map(len, texts), default=0)
