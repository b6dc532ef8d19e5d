"""A graph's drawing as TikZ, and a chart as pgfplots."""

from fbtool.render.latex_text import as_printed, latex
from fbtool.render.pictures.chart import Chart, Point, Series
from fbtool.render.pictures.drawing import arrange
from fbtool.render.pictures.marks import MarkedGraph
from fbtool.render.pictures.shapes import EDGE_THICKNESS, FONT_SIZE, Arrow, Node

DRAWING_PACKAGES = r"\usepackage{tikz} \usetikzlibrary{arrows.meta,shapes.geometric}"
CHART_PACKAGES = r"\usepackage{pgfplots} \pgfplotsset{compat=1.16}"

_PAGE = complex(460, 520)
"""The most room that a drawing takes, in points."""
_MARKERS = ("*", "square*", "triangle*", "diamond*", "pentagon*")
_STROKES = {"solid": "solid", "dashed": "dashed", "dotted": "densely dotted", "dashdot": "dash dot"}


def drawing_tikz(marked: MarkedGraph) -> str:
    """Edges refer to nodes by name, so that they follow a node that the author moves."""
    drawing = arrange(marked, as_printed)
    colours = [arrow.colour for arrow in drawing.arrows]
    colours += [colour for node in drawing.nodes for colour in (node.style.fill, node.style.colour)]
    scale = min(1, _PAGE.real / drawing.size.real, _PAGE.imag / drawing.size.imag)
    return _picture(
        f"[scale={scale:.2g}, transform shape, x=1pt, y=1pt,\n"
        f"  line width={EDGE_THICKNESS}pt, inner sep=0pt,\n"
        f"  font=\\fontsize{{{FONT_SIZE:g}}}{{{FONT_SIZE:g}}}\\selectfont, "
        ">={Triangle[length=6pt, width=4.4pt]},\n  action/.style={ellipse}]",
        colours,
        [
            # A self-loop's control points lie well outside it, and would pad the picture.
            rf"\useasboundingbox {_at(drawing.low)} rectangle {_at(drawing.high)};",
            *(_node(place, node) for place, node in enumerate(drawing.nodes)),
            *(_arrow(arrow, drawing.nodes) for arrow in drawing.arrows),
            *(
                rf"\node[right] at {_at(spot)} {{\strut {latex(text)}}};"
                for spot, text in drawing.notes
            ),
        ],
    )


def _node(place: int, node: Node) -> str:
    options = [
        f"action, minimum width={node.width:.1f}pt, minimum height={node.height:.1f}pt",
        f"draw={_colour(node.style.colour)}, fill={_colour(node.style.fill)}",
        f"line width={node.style.thickness}pt, {_STROKES[node.style.stroke]}",
    ]
    label = rf"\makebox(0,0){{\strut {latex(node.label)}}}"  # Of no size, so it swells no node.
    return rf"\node[{', '.join(options)}] (n{place}) at {_at(node.centre)} {{{label}}};"


def _arrow(arrow: Arrow, nodes: list[Node]) -> str:
    first = _at(arrow.curve[1] - nodes[arrow.source].centre)
    second = _at(arrow.curve[2] - nodes[arrow.target].centre)
    way = "--" if arrow.straight else f".. controls +{first} and +{second} .."
    options = f"{'<->' if arrow.both_ways else '->'}, {_colour(arrow.colour)}"
    return rf"\draw[{options}] (n{arrow.source}) {way} (n{arrow.target});"


def chart_tikz(chart: Chart, width: float) -> str:
    """`width` is a share of the line's."""
    options = [
        rf"width={width}\linewidth, height=5.4cm",
        r"font=\small, tick label style={font=\footnotesize}",
        "xmode=log, ymode=log" if chart.logarithmic else "scaled ticks=true",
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


def _at(point: complex) -> str:
    return f"({point.real:z.1f},{point.imag:z.1f})"


def _coordinates(points: list[Point]) -> str:
    return "coordinates {" + " ".join(f"({x:.6g},{y:.6g})" for x, y in points) + "}"
