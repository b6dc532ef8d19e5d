"""One of the library's charts in the terminal, with a legend under it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual_plot import AxisFormatter, HiResMode, PlotWidget

from fbtool.render.pictures.chart import PALETTE, Chart, Point, Series
from fbtool.render.simulation.words import SPREAD
from fbtool.text import amount, printable
from fbtool_tui import looks
from fbtool_tui.widgets.base import Inked, Passage

THICK = 2
"""The weight of a series that is drawn in blocks. Any other is drawn in fine dots."""

_COLOURS = dict(zip(PALETTE, looks.CURVE_COLOURS, strict=False))
_KEYS = {"solid": "──", "dashed": "···", "dotted": "· ·"}
_CELLS_A_DOT = {"dashed": 1, "dotted": 3}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Axis(AxisFormatter):
    """The range of an axis of so many `cells`, with as many round ticks as have room."""

    def __init__(self, values: Sequence[float], log: bool, cells: int, vertical: bool) -> None:
        """On a `log` axis, the values are logarithms."""
        low, high = min(values), max(values)
        if math.isclose(low, high) or (log and math.floor(high) - math.ceil(low) < 1):
            low, high = math.floor(low), math.floor(high) + 1  # So that it holds two ticks.
        # The last label of a horizontal axis reaches some five cells past its tick.
        margin = (high - low) / 40
        self.limits = low - margin, high + (margin if vertical else (high - low) * 6 / cells)
        self._log = log
        powers = count(0 if log else math.floor(math.log10(high - low)) - 1)
        for step in (digit * 10.0**power for power in powers for digit in (1, 2, 5)):
            places = range(math.ceil((low - margin) / step), math.floor((high + margin) / step) + 1)
            self.ticks = [place * step for place in places]
            width = max(map(len, self.get_labels_for_ticks(self.ticks)), default=0)
            needed = 1.5 if vertical else width + 2
            if len(places) <= 11 and cells * step / (self.limits[1] - self.limits[0]) >= needed:
                break

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        return self.ticks

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        if not self._log:
            return [amount(tick, digits=12) for tick in ticks]
        return [
            amount(10**tick) if -1 <= tick < 3 else "10" + f"{tick:.0f}".translate(_SUPERSCRIPTS)
            for tick in ticks
        ]


class _Axes(PlotWidget, can_focus=False):
    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom = 0, 1


class Plot(Vertical, Inked):
    _chart: Chart | None = None
    _empty = ""

    def compose(self) -> ComposeResult:
        yield _Axes(allow_pan_and_zoom=False)
        yield Passage()

    def on_mount(self) -> None:
        signal = self.app.theme_changed_signal
        signal.subscribe(self, lambda _: self.call_after_refresh(self._redraw))

    def on_resize(self) -> None:
        self._redraw()

    def draw(self, chart: Chart | None, empty: str = "") -> None:
        """Draw a chart whose labels are plain strings, or say `empty` if it has no points."""
        self._chart, self._empty = chart, empty
        self._redraw()

    def wipe(self) -> None:
        """Take the curves off and leave the frame, for a chart that is about to come."""
        self._chart = None
        self.query_one(_Axes).clear()

    def _redraw(self) -> None:
        axes, legend, chart = self.query_one(_Axes), self.query_one(Passage), self._chart
        has_points = chart is not None and any(series.points for series in chart.series)
        # The axes cannot be drawn without room for their frame.
        axes.display = has_points and self.size.height >= 7 and self.size.width >= 20
        self.set_class(not axes.display, "-empty")
        if chart is None or not axes.display:
            why = "There is no room for the plot." if has_points else self._empty
            legend.say(Content.styled(why, looks.MUTED))
            return
        chart = _with_bands_as_lines(chart)
        log_x, log_y = chart.logarithmic, chart.logarithmic and not chart.log_x_only
        keys = _legend(chart, self.size.width - 2)
        legend.say(looks.lines(*keys))
        curves = [
            (series, _placed(series, log_x, log_y)) for series in chart.series if series.points
        ]
        xs, ys = zip(*(point for _, points in curves for point in points), strict=True)
        # The frame takes two rows and two columns, and the labels under it one more row.
        up = Axis(ys, log_y, max(self.size.height - len(keys) - 3, 2), vertical=True)
        across = Axis(xs, log_x, max(self.size.width - axes.margin_left - 2, 8), vertical=False)
        axes.clear()
        axes.set_x_formatter(across)
        axes.set_y_formatter(up)
        axes.set_xlimits(*across.limits)
        axes.set_ylimits(*up.limits)
        for series, points in sorted(curves, key=lambda c: (c[0].stroke == "solid", c[0].weight)):
            style = str(self.ink(_COLOURS.get(series.colour, looks.MUTED)))
            if series.stroke == "solid" and len(points) > 1:
                x, y = zip(*points, strict=True)
                mode = HiResMode.QUADRANT if series.weight == THICK else HiResMode.BRAILLE
                axes.plot(x, y, line_style=style, hires_mode=mode)
            else:
                cell = (across.limits[1] - across.limits[0]) / self.size.width
                gap = cell * _CELLS_A_DOT.get(series.stroke, 1)
                x, y = zip(*_dots(points, gap), strict=True)
                axes.scatter(x, y, marker_style=style, hires_mode=HiResMode.BRAILLE)


def _with_bands_as_lines(chart: Chart) -> Chart:
    """A terminal cannot shade, so a band is its two edges, under the other lines."""
    edges = [
        Series([(point[0], point[side]) for point in series.band], label, series.colour)
        for series in chart.series
        if any(low < high for _, low, high in series.band)
        for side, label in ((1, SPREAD), (2, ""))
    ]
    lines = [series for series in chart.series if series.label != SPREAD]  # The shaded band's key.
    return replace(chart, series=[*edges, *lines])


def _legend(chart: Chart, width: int) -> list[Content]:
    """The keys, as many to a line as fit whole."""
    lines: list[Content] = []
    for series in chart.series:
        if series.label:
            colour = _COLOURS.get(series.colour, looks.MUTED)
            sample = "▄▄" if series.weight == THICK else _KEYS[series.stroke]
            key = Content.styled(f"{sample} {printable(str(series.label))}", colour)
            if lines and lines[-1].cell_length + 2 + key.cell_length <= width:
                key = Content("  ").join([lines.pop(), key])
            lines.append(key)
    return lines


def _placed(series: Series, log_x: bool, log_y: bool) -> list[Point]:
    across, up = (math.log10 if logarithmic else float for logarithmic in (log_x, log_y))
    return [(across(x), up(y)) for x, y in series.points]


def _dots(points: list[Point], gap: float) -> list[Point]:
    """Points along a line, `gap` apart on the x axis."""
    return [
        (step * gap, y0 + (y1 - y0) * (step * gap - x0) / (x1 - x0))
        for (x0, y0), (x1, y1) in pairwise(points)
        for step in range(math.ceil(x0 / gap), math.ceil(x1 / gap))
    ] + points[-1:]
