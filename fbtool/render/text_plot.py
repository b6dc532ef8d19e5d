"""A chart in text: braille dots for the lines, with a letter at the end of each."""

import itertools
import math
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from fbtool.render.inline import cut_in_the_middle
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
    names = [cut_in_the_middle(name, width // 2) for name in chart.rows]
    margin = max(map(cell_len, names)) + 2
    length = width + _MARGIN - margin
    axis = _Axis.over([x for one in series for x, _ in one.points], chart.log_x)
    cells = [[(" ", "")] * length for _ in chart.rows]
    for one in series:
        ends = [axis.place(x, length) for x, _ in one.points]
        mark = "–" if one.marker is None else "o", "dim" if one.colour == GREY else "cyan"
        for column in range(min(ends), max(ends) + 1):
            cells[round(-one.points[0][1])][column] = mark
    for name, row in zip(names, cells, strict=True):
        yield Text.assemble(set_cell_size(name, margin), *row)
    yield from _scale(axis, chart.x_label, length, margin)


def _lines(chart: Chart, series: Sequence[Series], width: int, height: int) -> Iterator[Text]:
    """A linear axis reaches to 0."""
    xs, ys = zip(*(point for one in series for point in one.points), strict=True)
    x_axis = _Axis.over(xs if chart.log_x else [0, *xs], chart.log_x)
    y_axis = _Axis.over(ys if chart.log_y else [0, *ys], chart.log_y)
    cells: _Cells = {}
    letters: _Cells = {}
    for letter, colour, one in _keyed(series):
        # A braille character has 2 × 4 dots.
        path = [(x_axis.place(x, 2 * width), y_axis.place(y, 4 * height)) for x, y in one.points]
        cells |= _traced(path, colour, width, height)
        column, row = path[-1][0] // 2, path[-1][1] // 4
        # Lines may end close together, and their letters must not read as a word.
        while any((column + side, row) in letters for side in (-1, 0, 1)):
            column -= 1
        letters[column, row] = (letter, f"bold {colour}")
    cells |= letters
    y_ticks = dict(zip((0, height // 2, height - 1), y_axis.labels(), strict=True))
    yield Text(y_axis.title(chart.y_label), "dim")
    for row in reversed(range(height)):
        edge = f"{y_ticks[row]:>{_MARGIN - 1}}┤" if row in y_ticks else f"{'│':>{_MARGIN}}"
        text = Text.assemble((edge, "dim"), *(cells.get((x, row), " ") for x in range(width)))
        text.rstrip()
        yield text
    yield from _scale(x_axis, chart.x_label, width, _MARGIN)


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


def _scale(axis: "_Axis", name: str, width: int, margin: int) -> Iterator[Text]:
    """The horizontal axis, with its labels and its title."""
    low, middle, high = axis.labels()
    end = max(len(low), len(high)) + 1
    rule = "┬" + "┬".center(width - 2, "─") + "┬"
    labels = low.ljust(end) + middle.center(width - 2 * end) + high.rjust(end)
    yield from (Text(" " * margin + line, "dim") for line in (rule, labels, axis.title(name)))


@dataclass(frozen=True)
class _Axis:
    """Its ends are logarithms if it is logarithmic."""

    low: float
    high: float
    logarithmic: bool

    @classmethod
    def over(cls, values: Sequence[float], log: bool) -> "_Axis":
        """An axis that holds these values, and ends at round numbers."""
        low, high = min(values), max(values)
        high = high if high > low else low + (abs(low) or 1)
        below, above = (_round_step(end if log else high - low) for end in (low, high))
        low, high = below * math.floor(low / below + 1e-9), above * math.ceil(high / above - 1e-9)
        return cls(math.log10(low), math.log10(high), log) if log else cls(low, high, log)

    def place(self, value: float, places: int) -> int:
        along = math.log10(value) if self.logarithmic else value
        return round((along - self.low) / (self.high - self.low) * (places - 1))

    def title(self, name: str) -> str:
        return printable(name) + " (log scale)" * self.logarithmic

    def labels(self) -> list[str]:
        """The values at its start, middle and end."""
        ticks = (self.low, (self.low + self.high) / 2, self.high)
        values = (float(f"{10**tick:.2g}") if self.logarithmic else tick for tick in ticks)
        return [amount(at) if abs(at) < 1e6 else scientific(Decimal(f"{at:.3g}")) for at in values]


def _round_step(size: float) -> float:
    """0.2 for a size from 1 up to 10, 2 for one from 10 up to 100, and so on."""
    return 10 ** math.floor(math.log10(size)) / 5
