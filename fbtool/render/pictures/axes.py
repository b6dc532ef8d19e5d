"""Drawings and charts on matplotlib axes. Nothing here touches pyplot's global state."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib import font_manager, patches, ticker
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from fbtool.render.document import Picture
from fbtool.render.inline import Markup, code_point
from fbtool.render.latex_text import math_latex
from fbtool.render.pictures.chart import Chart
from fbtool.render.pictures.drawing import arrange
from fbtool.render.pictures.marks import INK, MarkedGraph
from fbtool.render.pictures.shapes import EDGE_THICKNESS, FONT_SIZE
from fbtool.text import amount, printable

_MARKERS = "os^Dp"
_POINTS_AN_INCH = 72
_MOST_ENTRIES_INSIDE = 6
_MOST_MARKED = 32


def _spelled(text: str) -> str:
    """The text, with a code point in place of each character that would print as an empty box."""
    families = matplotlib.rcParams["font.family"]
    wanted = (font_manager.FontProperties(family=[family]) for family in families)
    fonts = [font_manager.get_font(font_manager.findfont(properties)) for properties in wanted]
    return "".join(
        char if any(font.get_char_index(ord(char)) for font in fonts) else code_point(char)
        for char in printable(text)
    )


_mathtext = Markup(
    plain=lambda text: _spelled(text).replace("$", r"\$"),
    math=lambda math: f"${math_latex(math)}$",
)
_AS_MATHTEXT: dict[str, Any] = {"usetex": False, "parse_math": True}
"""Whatever the user's matplotlib style says, a label must never be run as TeX."""


def fill_figure(
    figure: Figure, pictures: Sequence[Picture], spell: Callable[[str], str] = _spelled
) -> None:
    """Size an empty figure for one drawing or for some charts, and give each an axis."""
    if isinstance(pictures[0], MarkedGraph):
        ax = figure.add_axes((0, 0, 1, 1))
        _paint_graph(pictures[0], ax, spell)
        width, height = ax.viewLim.size
        figure.set_size_inches(width / _POINTS_AN_INCH, height / _POINTS_AN_INCH)
        return
    columns = min(2, len(pictures))
    rows = math.ceil(len(pictures) / columns)
    for place, picture in enumerate(pictures, 1):
        paint(picture, figure.add_subplot(rows, columns, place), legend_below=True)
    legends = (ax.get_legend_handles_labels()[1] for ax in figure.axes)
    legend_lines = max(len(labels) / _legend_columns(labels) for labels in legends)
    width, height = (5.2, 3.7) if len(pictures) == 1 else (3.7, 2.7)
    height = max(height, 1.3 + 0.19 * len(pictures[0].rows)) + 0.18 * legend_lines
    figure.set_size_inches(width * columns, height * rows)
    figure.set_layout_engine("constrained")


def paint(picture: Picture, ax: Axes, legend_below: bool = False) -> None:
    """A short legend goes inside the axis by default, as the user's figure may have no room."""
    if isinstance(picture, MarkedGraph):
        _paint_graph(picture, ax, _spelled)
    else:
        _paint_chart(picture, ax, legend_below)


def _paint_chart(chart: Chart, ax: Axes, legend_below: bool) -> None:
    listed = []
    for series in chart.series:
        lines = ax.plot(
            [x for x, _ in series.points],
            [y for _, y in series.points],
            label=_mathtext(series.label),
            color=series.colour,
            linestyle=series.stroke,
            linewidth=series.weight * (1.4 if series.stroke == "solid" else 1.0),
            solid_capstyle="butt",
            marker="" if series.marker is None else _MARKERS[series.marker % len(_MARKERS)],
            markersize=3.5,
            markevery=0.12 if len(series.points) > _MOST_MARKED else None,
        )
        listed += lines if series.label else []
        if series.band:
            xs, lows, highs = zip(*series.band, strict=True)
            ax.fill_between(xs, lows, highs, color=series.colour, alpha=0.2, linewidth=0)
    _scale(chart, ax)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(_mathtext(chart.title), fontsize="medium", wrap=True, **_AS_MATHTEXT)
    ax.set_xlabel(_mathtext(chart.x_label), **_AS_MATHTEXT)
    ax.set_ylabel(_mathtext(chart.y_label), **_AS_MATHTEXT)
    if not listed:
        return
    labels, place = [str(line.get_label()) for line in listed], dict[str, Any]()
    if legend_below or chart.rows or len(listed) > _MOST_ENTRIES_INSIDE:
        under_title = ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)
        place = {"loc": "upper right", "bbox_to_anchor": (1, 0), "bbox_transform": under_title}
        place["ncols"] = _legend_columns(labels)
    for entry in ax.legend(listed, labels, fontsize=8, frameon=False, **place).get_texts():
        entry.set(**_AS_MATHTEXT)


def _scale(chart: Chart, ax: Axes) -> None:
    """Choose the scales, and ticks that are round and few enough for their labels."""
    if chart.logarithmic:
        ax.set(xscale="log", yscale="linear" if chart.log_x_only else "log")
    for axis in (ax.xaxis, ax.yaxis):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high >= 100 * low:
            continue
        is_log = axis.get_scale() == "log" and high >= 5 * low
        few = ticker.MaxNLocator(5, steps=(1, 2, 5, 10))
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)) if is_log else few)
        axis.set_major_formatter(lambda value, _: _mathtext(amount(value, digits=12)))
        axis.set_minor_formatter(ticker.NullFormatter())
    if chart.rows:
        ax.set_yticks(range(0, -len(chart.rows), -1), map(_mathtext, chart.rows), **_AS_MATHTEXT)
        ax.set_ylim(0.4 - len(chart.rows), 0.6)
        ax.tick_params(axis="y", labelsize=8, length=0)
        ax.grid(axis="x", linewidth=0.4, alpha=0.5)


def _legend_columns(labels: Sequence[str]) -> int:
    """Short entries go side by side."""
    return max(1, min(3, 60 // (max(map(len, labels), default=0) + 4)))


class _Label(Text):
    """Text that grows and shrinks with its axis, so that it always fits its node."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (FONT_SIZE, 0)])
        self.get_fontproperties().set_size((right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def _paint_graph(marked: MarkedGraph, ax: Axes, spell: Callable[[str], str]) -> None:
    drawing = arrange(marked, spell)
    for arrow in drawing.arrows:
        curve = Path([(at.real, at.imag) for at in arrow.curve], [Path.MOVETO, *[Path.CURVE4] * 3])
        heads = ("<|-|>" if arrow.both_ways else "-|>") + ", head_length=5, head_width=1.8"
        look: dict[str, Any] = {"color": arrow.colour, "linewidth": EDGE_THICKNESS}
        ax.add_artist(patches.FancyArrowPatch(path=curve, arrowstyle=heads, **look))
    for node in drawing.nodes:
        style = node.style
        shape = patches.Ellipse((node.centre.real, node.centre.imag), node.width, node.height)
        shape.set(fc=style.fill, ec=style.colour, lw=style.thickness, ls=style.stroke)
        ax.add_artist(shape)
    texts = [(node.centre, node.label, "center") for node in drawing.nodes if node.label]
    for spot, text, anchor in texts + [(spot, text, "left") for spot, text in drawing.notes]:
        label = _Label(spot.real, spot.imag - 0.34 * FONT_SIZE, spell(text), color=INK, ha=anchor)
        label.set(parse_math=False, usetex=False, clip_on=False, in_layout=False, size=FONT_SIZE)
        ax.add_artist(label)
    low, high = drawing.low, drawing.high
    ax.set(xlim=(low.real, high.real), ylim=(low.imag, high.imag), aspect="equal")
    ax.set_axis_off()
