"""Curves on log-log axes, with a legend under them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual_plot import AxisFormatter, HiResMode, PlotWidget

from fbtool.text import amount
from fbtool_tui import looks
from fbtool_tui.widgets.base import Inked, Passage

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DOTS_ON_A_DOTTED_LINE = 36


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float | None]]
    colour: str
    dotted: bool = False

    @property
    def logarithms(self) -> list[tuple[float, float]]:
        """Of the points that log axes can show."""
        return [(math.log10(x), math.log10(y)) for x, y in self.points if y is not None and y > 0]


class _Decades(AxisFormatter):
    def __init__(self, most: int) -> None:
        self._most = most

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        decades = range(math.ceil(min_), math.floor(max_) + 1)
        return [float(tick) for tick in decades[:: math.ceil(len(decades) / self._most) or 1]]

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [amount(10**tick) if 0 <= tick < 3 else "10" + _raised(tick) for tick in ticks]


def _raised(exponent: float) -> str:
    return f"{exponent:.0f}".translate(_SUPERSCRIPTS)


class _Axes(PlotWidget, can_focus=False):
    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 5


class LogPlot(Vertical, Inked):
    _series: Sequence[Series] = ()
    _empty = ""

    def compose(self) -> ComposeResult:
        yield _Axes(allow_pan_and_zoom=False)
        yield Passage()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(
            self, lambda _: self.call_after_refresh(self._redraw)
        )

    def on_resize(self) -> None:
        self._redraw()

    def draw(self, series: Iterable[Series], empty: str = "") -> None:
        """Draw the series in order, or say `empty` if none has a point to show."""
        self._series, self._empty = [one for one in series if one.logarithms], empty
        self._redraw()

    def _redraw(self) -> None:
        axes, legend = self.query_one(_Axes), self.query_one(Passage)
        # The plot's own drawing fails when there is no room for its frame.
        axes.display = bool(self._series) and self.size.height >= 7 and self.size.width >= 20
        self.set_class(not axes.display, "-empty")
        keys = (
            Content.styled(
                f"{'··' if one.dotted else '──'} {one.name}".replace(" ", "\xa0"), one.colour
            )
            for one in reversed(self._series)
        )
        legend.say(Content("  ").join(keys) or Content.styled(self._empty, looks.MUTED))
        if not axes.display:
            return
        axes.clear()
        axes.set_x_formatter(_Decades(self.size.width // 8))
        axes.set_y_formatter(_Decades(self.size.height // 2 - 1))
        xs, ys = zip(*(point for one in self._series for point in one.logarithms), strict=True)
        axes.set_xlimits(*_limits(xs))
        axes.set_ylimits(*_limits(ys))
        for one in self._series:
            style, points = str(self.ink(one.colour)), one.logarithms
            if one.dotted or len(points) == 1:
                x, y = zip(*_dots(points), strict=True)
                axes.scatter(x, y, marker_style=style, hires_mode=HiResMode.BRAILLE)
            else:
                x, y = zip(*points, strict=True)
                axes.plot(x, y, line_style=style, hires_mode=HiResMode.BRAILLE)


def _limits(values: Sequence[float]) -> tuple[float, float]:
    """With a margin, and wide enough to hold two ticks."""
    low, high = min(values), max(values)
    if math.floor(high) - math.ceil(low) < 1:
        low, high = math.floor(low), math.floor(high) + 1
    margin = (high - low) / 40
    return low - margin, high + margin


def _dots(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    each = max(1, _DOTS_ON_A_DOTTED_LINE // len(points))
    return [
        (x0 + (x1 - x0) * step / each, y0 + (y1 - y0) * step / each)
        for (x0, y0), (x1, y1) in pairwise(points)
        for step in range(each)
    ] + points[-1:]
