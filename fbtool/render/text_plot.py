"""A chart in text: braille dots for the lines, with a letter at the end of each."""

import itertools
import math
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from fbtool.render.pictures.chart import GREY, Chart, Series
from fbtool.sentences import scientific
from fbtool.text import amount, printable

_WIDTH, _HEIGHT, _MARGIN = 68, 12, 9
_BLANK = "\u2800"
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red", "bright_cyan", "bright_magenta")

_Cells = dict[tuple[int, int], tuple[str, str]]
"""The character and style of each cell that is not blank, by column and row."""


def draw(chart: Chart) -> list[Text]:
    """The lines of the plot and its legend; none if it would show nothing."""
    lines = list(plot(chart, _WIDTH, _HEIGHT))
    return lines and lines + legend(chart)


def plot(chart: Chart, width: int, height: int) -> Iterator[Text]:
    """The curves on so many cells, and the axes around them. Bands and bounds are left out."""
    series = _drawn(chart)
    if len({x for one in series for x, _ in one.points}) > 1:
        yield from (
            _rows(chart, series, width) if chart.rows else _lines(chart, series, width, height)
        )


def legend(chart: Chart) -> list[Text]:
    return [
        Text.assemble((letter, f"bold {colour}"), "  ", printable(str(one.label)))
        for letter, colour, one in _keyed(() if chart.rows else _drawn(chart))
    ]


def _drawn(chart: Chart) -> list[Series]:
    series = [one for one in chart.series if one.points and (chart.rows or one.label)]
    return [one for one in series if one.stroke != "dotted"]


def _keyed(series: Sequence[Series]) -> Iterator[tuple[str, str, Series]]:
    """Each series with its letter and its colour."""
    return zip(itertools.cycle(string.ascii_lowercase), itertools.cycle(_COLOURS), series)


def _rows(chart: Chart, series: Sequence[Series], width: int) -> Iterator[Text]:
    """Each series as a rule along its row, or as a dot if it has a marker."""
    names = [printable(str(name)) for name in chart.rows]
    margin = min(max(map(cell_len, names)), width // 2) + 2
    length = width + _MARGIN - margin
    axis = _Axis.along(series, 0, length, chart.logarithmic)
    cells = [[(" ", "")] * length for _ in chart.rows]
    for one in series:
        ends = [axis.dot(x) for x, _ in one.points]
        mark = "–" if one.marker is None else "o", "dim" if one.colour == GREY else "cyan"
        for column in range(min(ends), max(ends) + 1):
            cells[round(-one.points[0][1])][column] = mark
    for name, row in zip(names, cells, strict=True):
        yield Text.assemble(set_cell_size(name, margin - 2), "  ", *row)
    yield from _scale(axis.ticks(), length, margin, axis.title(chart.x_label))


def _lines(chart: Chart, series: Sequence[Series], width: int, height: int) -> Iterator[Text]:
    # A braille character has 2 × 4 dots.
    x_axis = _Axis.along(series, 0, 2 * width, chart.logarithmic)
    y_axis = _Axis.along(series, 1, 4 * height, chart.logarithmic and not chart.log_x_only)
    keys = [
        (letter, colour, [(x_axis.dot(x), y_axis.dot(y)) for x, y in one.points])
        for letter, colour, one in _keyed(series)
    ]
    cells: _Cells = {}
    for _, colour, path in keys:
        cells |= _traced(path, colour, width, height)
    for letter, colour, path in keys:
        column, row = path[-1][0] // 2, path[-1][1] // 4
        # Lines may end close together, and their letters must not read as a word.
        while any(cells.get((column + side, row), " ")[0].isalpha() for side in (-1, 0, 1)):
            column -= 1
        cells[column, row] = (letter, f"bold {colour}")
    y_ticks = {dot // 4: label for dot, label in y_axis.ticks()}
    yield Text(y_axis.title(chart.y_label), "dim")
    for row in reversed(range(height)):
        edge = f"{y_ticks[row]:>{_MARGIN - 1}}┤" if row in y_ticks else f"{'│':>{_MARGIN}}"
        text = Text.assemble((edge, "dim"), *(cells.get((x, row), " ") for x in range(width)))
        text.rstrip()
        yield text
    x_ticks = [(dot // 2, label) for dot, label in x_axis.ticks()]
    yield from _scale(x_ticks, width, _MARGIN, x_axis.title(chart.x_label))


def _traced(path: Sequence[tuple[int, int]], colour: str, width: int, height: int) -> _Cells:
    """A canvas for each line, as plotille's own colours are escape codes and not styles."""
    import plotille

    canvas = plotille.Canvas(width, height, xmax=2 * width, ymax=4 * height)
    for start, end in itertools.pairwise(path):
        canvas.line(*start, *end)
    rows = enumerate(reversed(canvas.plot().splitlines()))
    return {
        (x, y): (dots, colour) for y, row in rows for x, dots in enumerate(row) if dots != _BLANK
    }


def _scale(ticks: list[tuple[int, str]], width: int, margin: int, title: str) -> Iterator[Text]:
    """The horizontal axis, with the labels that fit under its ticks."""
    rule = "".join("┬" if column in dict(ticks) else "─" for column in range(width))
    labels = ""
    for column, label in ticks:
        if (place := margin + column - len(label) // 2) > len(labels):
            labels = labels.ljust(place) + label
    yield from (Text(line, "dim") for line in (" " * margin + rule, labels, " " * margin + title))


@dataclass(frozen=True)
class _Axis:
    """Its ends are logarithms if it is logarithmic."""

    low: float
    high: float
    dots: int
    logarithmic: bool

    @classmethod
    def along(cls, series: Sequence[Series], coordinate: int, dots: int, log: bool) -> "_Axis":
        values = [point[coordinate] for one in series for point in one.points]
        low, high = (math.log10(end) if log else end for end in (min(values), max(values)))
        return cls(low, high if high > low else low + max(1, abs(low)), dots, log)

    def dot(self, value: float) -> int:
        place = math.log10(value) if self.logarithmic else value
        return round((place - self.low) / (self.high - self.low) * (self.dots - 1))

    def title(self, name: object) -> str:
        return printable(str(name)) + " (log scale)" * self.logarithmic

    def ticks(self) -> list[tuple[int, str]]:
        span = self.high - self.low
        if self.logarithmic:
            powers = range(math.floor(self.low), math.ceil(self.high) + 1)
            values = [
                n * 10.0**power for power in powers for n in ((1,) if span >= 2 else (1, 2, 5))
            ]
        else:
            unit = 10.0 ** math.floor(math.log10(span / 5))
            step = next(n * unit for n in (1, 2, 5, 10) if 5 * n * unit >= span)
            values = [n * step for n in range(int(self.low / step), int(self.high / step) + 1)]
        labels = [
            (self.dot(at), amount(at) if abs(at) < 1e6 else scientific(Decimal(f"{at:.3g}")))
            for at in values
        ]
        return [(dot, label) for dot, label in labels if 0 <= dot < self.dots]
