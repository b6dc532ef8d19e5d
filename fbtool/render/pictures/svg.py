"""A graph's drawing as SVG. Labels stay text, so the viewer's fonts show any script."""

from html import escape

from fbtool.render.pictures.drawing import arrange
from fbtool.render.pictures.marks import INK, PAPER, MarkedGraph
from fbtool.render.pictures.shapes import DASHES, EDGE_THICKNESS, FONT_SIZE, Arrow, Node


def drawing_svg(marked: MarkedGraph, zoom: float = 1.0) -> str:
    drawing = arrange(marked)
    size, corner = drawing.size, complex(drawing.low.real, drawing.high.imag)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size.real * zoom:.0f}pt" '
        f'height="{size.imag * zoom:.0f}pt" viewBox="{_at(corner)} {_at(size.conjugate())}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE:g}" role="img">',
        f"<title>A feedback graph of {marked.graph}</title>",
        f'<rect {_xy(corner)} width="{size.real:.1f}" height="{size.imag:.1f}" fill="{PAPER}"/>',
        *map(_arrow, drawing.arrows),
        *map(_node, drawing.nodes),
        *(_text(spot, text, "start") for spot, text in drawing.notes),
        "</svg>",
    ]
    return "\n".join(lines)


def _arrow(arrow: Arrow) -> str:
    start, *rest = map(_at, arrow.shaft)
    heads = (
        f'<polygon points="{" ".join(map(_at, head))}" fill="{arrow.colour}"/>'
        for head in arrow.heads
    )
    return (
        f'<path d="M {start} C {" ".join(rest)}" fill="none" stroke="{arrow.colour}" '
        f'stroke-width="{EDGE_THICKNESS}"/>{"".join(heads)}'
    )


def _node(node: Node) -> str:
    style, dashes = node.style, " ".join(map(str, DASHES[node.style.stroke])) or "none"
    box = (
        f"<rect {_xy(node.centre + complex(-node.width, node.height) / 2)} "
        f'width="{node.width:.1f}" height="{node.height:g}" rx="{node.height / 2:g}" '
        f'fill="{style.fill}" stroke="{style.colour}" stroke-width="{style.thickness}" '
        f'stroke-dasharray="{dashes}"/>'
    )
    return box + (_text(node.centre, node.label, "middle") if node.label else "")


def _text(spot: complex, text: str, anchor: str) -> str:
    baseline = _xy(spot - 0.34j * FONT_SIZE)
    return f'<text {baseline} text-anchor="{anchor}" fill="{INK}">{escape(text)}</text>'


def _at(point: complex) -> str:
    return f"{point.real:z.1f} {-point.imag:z.1f}"


def _xy(point: complex) -> str:
    return 'x="{}" y="{}"'.format(*_at(point).split())
