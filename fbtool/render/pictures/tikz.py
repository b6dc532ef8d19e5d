"""A graph's drawing as TikZ, and a chart as pgfplots."""

import cmath
import math

from fbtool.render.latex_text import as_printed, latex
from fbtool.render.pictures import drawing
from fbtool.render.pictures.chart import Chart, Point, Series
from fbtool.render.pictures.marks import MarkedGraph, Style

DRAWING_PACKAGES = r"\usepackage{tikz} \usetikzlibrary{arrows.meta}"
CHART_PACKAGES = r"\usepackage{pgfplots} \pgfplotsset{compat=1.16}"

_MARKERS = ("*", "square*", "triangle*", "diamond*", "pentagon*")
_STROKES = {"solid": "solid", "dashed": "dashed", "dotted": "densely dotted", "dashdot": "dash dot"}


def drawing_tikz(marked: MarkedGraph) -> str:
    """Edges refer to nodes by name, so that they follow a node that the author moves."""
    drawn = drawing.arrange(marked, as_printed)
    styles = [node.style for node in drawn.nodes] + [style for style, _ in drawn.legend if style]
    colours = [colour for style in styles for colour in (style.fill, style.colour)]
    return _picture(
        f"[x=1pt, y=1pt, line width={drawing.EDGE_THICKNESS}pt, font=\\small,\n"
        "  >={Triangle[length=6pt, width=4.4pt]}, action/.style={circle, inner sep=0pt}]",
        colours + [arrow.colour for arrow in drawn.arrows],
        [
            *(_node(place, node) for place, node in enumerate(drawn.nodes)),
            *(_arrow(arrow, drawn.nodes[arrow.source]) for arrow in drawn.arrows),
            *_legend(drawn.legend),
        ],
    )


def _circle(style: Style, diameter: float) -> str:
    return (
        f"action, minimum size={diameter:.1f}pt, line width={style.thickness}pt, "
        f"{_STROKES[style.stroke]}, draw={_colour(style.colour)}, fill={_colour(style.fill)}"
    )


def _node(place: int, node: drawing.Node) -> str:
    options, label = "", latex(node.label)
    if node.diameter:  # Its label takes no room, so that it cannot swell the circle.
        options, label = _circle(node.style, node.diameter), rf"\makebox(0,0){{\strut {label}}}"
    centre = f"({node.centre.real:z.1f},{node.centre.imag:z.1f})"
    return rf"\node[{options}] (n{place}) at {centre} {{{label}}};"


def _arrow(arrow: drawing.Arrow, source: drawing.Node) -> str:
    way = f"bend right={math.degrees(arrow.bend):z.0f}"
    if arrow.source == arrow.target:
        ends = (cmath.phase(source.centre) + side * drawing.LOOP_ANGLE for side in (1, -1))
        way = "out={:.0f}, in={:.0f}".format(*map(math.degrees, ends))
        way += f", distance={drawing.LOOP_REACH}pt"
    options = f"{'<->' if arrow.both_ways else '->'}, {_colour(arrow.colour)}"
    return rf"\draw[{options}] (n{arrow.source}) to[{way}] (n{arrow.target});"


def _legend(entries: list[tuple[Style | None, str]]) -> list[str]:
    columns = drawing.legend_columns([as_printed(text) for _, text in entries])
    lines = [r"\matrix[below=4pt] at (current bounding box.south) {"]
    for number, (style, text) in enumerate(entries, 1):
        sample = rf"\node[anchor=center, {_circle(style, 9)}] {{}}; " if style else ""
        end = r"\pgfmatrixnextcell[6pt]" if number % columns and number < len(entries) else r"\\"
        lines.append(rf"  {sample}\node[right=8pt, inner sep=1pt] {{\strut {latex(text)}}}; {end}")
    return [*lines, "};"]


def chart_tikz(chart: Chart, width: float) -> str:
    """`width` is a share of the line's."""
    options = [
        rf"width={width}\linewidth, height=5.4cm",
        r"font=\small, tick label style={font=\footnotesize}",
        f"xmode={'log' if chart.log_x else 'normal'}, ymode={'log' if chart.log_y else 'normal'}",
        f"title={{{latex(chart.title)}}}",
        f"xlabel={{{latex(chart.x_label)}}}, ylabel={{{latex(chart.y_label)}}}",
        "axis x line*=bottom, axis y line*=left, tick align=outside, legend cell align=left",
        r"legend style={at={(0.5,-0.3)}, anchor=north, draw=none, font=\scriptsize}",
    ]
    plots = [line for series in chart.series for line in _plots(series)]
    return _picture(
        "[baseline=(current axis.north)]",
        [series.colour for series in chart.series],
        ["\\begin{axis}[\n  " + ",\n  ".join(options) + "]", *plots, r"\end{axis}"],
    )


def _plots(series: Series) -> list[str]:
    colour, lines = _colour(series.colour), []
    look = f"{colour}, line width={0.9 if series.stroke == 'solid' else 0.6}pt"
    look += f", {_STROKES[series.stroke]}"
    if series.marker is not None:
        look += f", mark={_MARKERS[series.marker % len(_MARKERS)]}, mark size=1.3pt"
    if series.band:
        outline = [(x, low) for x, low, _ in series.band]
        outline += [(x, high) for x, _, high in reversed(series.band)]
        fill = f"draw=none, fill={colour}, fill opacity=0.2"
        lines.append(rf"\addplot[{fill}, forget plot] {_coordinates(outline)} -- cycle;")
    if series.points:
        lines.append(rf"\addplot[{look}, forget plot] {_coordinates(list(series.points))};")
    if series.label:
        lines.append(rf"\addlegendimage{{{look}}} \addlegendentry{{{latex(series.label)}}}")
    return lines


def _picture(options: str, colours: list[str], body: list[str]) -> str:
    defined = (
        rf"\definecolor{{{_colour(colour)}}}{{HTML}}{{{colour[1:]}}}"
        for colour in dict.fromkeys(colours)
    )
    return "\n".join((rf"\begin{{tikzpicture}}{options}", *defined, *body, r"\end{tikzpicture}"))


def _colour(code: str) -> str:
    return f"fb{code[1:]}"


def _coordinates(points: list[Point]) -> str:
    return "coordinates {" + " ".join(f"({x:.6g},{y:.6g})" for x, y in points) + "}"
