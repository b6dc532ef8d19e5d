"""Drawings and charts on matplotlib axes. Nothing here touches pyplot's global state."""

import cmath
import math
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib import font_manager, patches, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from fbtool.render.document import Picture
from fbtool.render.inline import Markup, code_point
from fbtool.render.latex_text import math_latex
from fbtool.render.pictures import drawing
from fbtool.render.pictures.chart import Chart
from fbtool.render.pictures.marks import INK, MarkedGraph, Style
from fbtool.text import printable

_MARKERS = "os^Dp"
_POINTS_AN_INCH = 72
_MOST_MARKED = 32


def spelled(text: str) -> str:
    """The text, with a code point in place of each character that would print as an empty box."""
    families = matplotlib.rcParams["font.family"]
    wanted = (font_manager.FontProperties(family=[family]) for family in families)
    fonts = [font_manager.get_font(font_manager.findfont(properties)) for properties in wanted]
    return "".join(
        char if any(font.get_char_index(ord(char)) for font in fonts) else code_point(char)
        for char in printable(text)
    )


_mathtext = Markup(
    plain=lambda text: spelled(text).replace("$", r"\$"),
    math=lambda math: f"${math_latex(math)}$",
)
_AS_MATHTEXT: dict[str, Any] = {"usetex": False, "parse_math": True}
"""Whatever the user's matplotlib style says, a label must never be run as TeX."""


def fill_figure(
    figure: Figure, pictures: Sequence[Picture], spell: Callable[[str], str] = spelled
) -> None:
    """Size an empty figure for one drawing or for some charts, and give each an axis."""
    columns = min(2, len(pictures))
    rows = math.ceil(len(pictures) / columns)
    for place, picture in enumerate(pictures, 1):
        paint(picture, figure.add_subplot(rows, columns, place), legend_below=True, spell=spell)
    width, height = (5.2, 3.7) if len(pictures) == 1 else (3.7, 2.7)
    if isinstance(pictures[0], MarkedGraph):
        drawn = figure.axes[0].viewLim
        width = max(width, drawn.width / _POINTS_AN_INCH + 0.2)
        height = drawn.height / _POINTS_AN_INCH + 0.2
    else:
        height = max(height, 1.3 + 0.19 * len(pictures[0].rows))
    legends = [legend for ax in figure.axes if (legend := ax.get_legend())]
    height += max((legend.get_window_extent().height / figure.dpi for legend in legends), default=0)
    figure.set_size_inches(width * columns, height * rows)
    figure.set_layout_engine("constrained")


def paint(
    picture: Picture, ax: Axes, legend_below: bool = False, spell: Callable[[str], str] = spelled
) -> None:
    """A chart's legend goes inside the axis by default, as the user's figure may have no room."""
    if isinstance(picture, MarkedGraph):
        _paint_graph(drawing.arrange(picture, spell), ax, spell)
    else:
        _paint_chart(picture, ax, legend_below)


def _paint_chart(chart: Chart, ax: Axes, legend_below: bool) -> None:
    entries: list[tuple[Artist, str]] = []
    for series in chart.series:
        (line,) = ax.plot(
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
        entries += [(line, _mathtext(series.label))] if series.label else []
        if series.band:
            xs, lows, highs = zip(*series.band, strict=True)
            ax.fill_between(xs, lows, highs, color=series.colour, alpha=0.2, linewidth=0)
    ax.set(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":  # It writes 30, where labels such as 3 × 10¹ would overlap.
            axis.set_minor_formatter(ticker.LogFormatter())
    if not chart.log_x and all(x % 1 == 0 for one in chart.series for x, _ in one.points):
        ax.locator_params(axis="x", integer=True)  # Such as K or a degree, which is never 2.5.
    if chart.rows:
        ax.set_yticks(range(0, -len(chart.rows), -1), map(_mathtext, chart.rows), **_AS_MATHTEXT)
        ax.set_ylim(0.4 - len(chart.rows), 0.6)
        ax.grid(axis="x", linewidth=0.4, alpha=0.5)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(_mathtext(chart.title), fontsize="medium", wrap=True, **_AS_MATHTEXT)
    ax.set_xlabel(_mathtext(chart.x_label), **_AS_MATHTEXT)
    ax.set_ylabel(_mathtext(chart.y_label), **_AS_MATHTEXT)
    if entries:
        _add_legend(ax, entries, inches_below=0.5 if legend_below else None)


def _add_legend(ax: Axes, entries: list[tuple[Artist, str]], inches_below: float | None) -> None:
    handles, labels = zip(*entries, strict=True)
    place: dict[str, Any] = {}
    if inches_below is not None:
        below = ax.transAxes + ScaledTranslation(0, -inches_below, ax.figure.dpi_scale_trans)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        place["ncols"] = drawing.legend_columns(list(labels))
    for entry in ax.legend(handles, labels, fontsize=8, frameon=False, **place).get_texts():
        entry.set(**_AS_MATHTEXT)


class _Label(Text):
    """Text that grows and shrinks with its axis, so that it always fits its node."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (drawing.FONT_SIZE, 0)])
        self.get_fontproperties().set_size((right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def _paint_graph(drawn: drawing.Drawing, ax: Axes, spell: Callable[[str], str]) -> None:
    circles = []
    for node in drawn.nodes:
        circles.append(patches.Circle(_xy(node.centre), node.diameter / 2, **_look(node.style)))
        ax.add_patch(circles[-1])
        label = _Label(*_xy(node.centre), spell(node.label), ha="center", va="center_baseline")
        label.set(color=INK, parse_math=False, usetex=False, clip_on=False, in_layout=False)
        ax.add_artist(label)
    for arrow in drawn.arrows:
        source, target = circles[arrow.source], circles[arrow.target]
        way: dict[str, Any] = {"posA": source.center, "posB": target.center}
        way |= {"patchA": source, "patchB": target, "shrinkA": 0, "shrinkB": 0}
        way["connectionstyle"] = f"arc3, rad={math.tan(arrow.bend) / 2}"
        if source is target:
            way = {"path": _self_loop(drawn.nodes[arrow.source])}
            ax.update_datalim(way["path"].vertices)
        heads = ("<|-|>" if arrow.both_ways else "-|>") + ", head_length=5, head_width=1.8"
        look: dict[str, Any] = {"color": arrow.colour, "linewidth": drawing.EDGE_THICKNESS}
        ax.add_artist(patches.FancyArrowPatch(arrowstyle=heads, **way, **look))
    ax.autoscale_view()
    ax.set_aspect("equal")
    ax.set_axis_off()
    entries: list[tuple[Artist, str]] = [
        (patches.Patch(**_look(style or Style("none", "none"))), spell(text).replace("$", r"\$"))
        for style, text in drawn.legend
    ]
    _add_legend(ax, entries, inches_below=0)


def _self_loop(node: drawing.Node) -> Path:
    """A cubic Bézier curve on the side that faces away from the ring's centre."""
    radius, outward = node.diameter / 2, cmath.phase(node.centre)
    start, first, end, second = (
        _xy(node.centre + cmath.rect(radius + reach, outward + side * drawing.LOOP_ANGLE))
        for side in (1, -1)
        for reach in (0, drawing.LOOP_REACH)
    )
    return Path([start, first, second, end], [Path.MOVETO, *[Path.CURVE4] * 3])


def _look(style: Style) -> dict[str, Any]:
    return {"fc": style.fill, "ec": style.colour, "lw": style.thickness, "ls": style.stroke}


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag
