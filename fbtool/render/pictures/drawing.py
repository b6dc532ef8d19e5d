"""From a marked graph to shapes: nodes far enough apart, edges around them, and a legend."""

import cmath
import itertools
import math
import unicodedata
from collections.abc import Callable, Iterator

from fbtool.render.layout import node_positions
from fbtool.render.pictures.marks import EDGE, MarkedGraph
from fbtool.render.pictures.matrix import matrix_shapes
from fbtool.render.pictures.shapes import FONT_SIZE, Arrow, Drawing, Node
from fbtool.text import printable

_PAGE_WIDTH = 420.0
_WIDEST_NODE = 150.0
_LINE_HEIGHT = 14.0
_SAMPLE_SIZE = 10.0
_HOW_TO_READ = "A dot: the row's action sees the column's."
_BENDS = (0, 0.12, -0.12, 0.24, -0.24)

Measure = Callable[[str], float]


def arrange(marked: MarkedGraph, spell: Callable[[str], str] = str) -> Drawing:
    """Lay a graph out. `spell` gives a label as it will look in a font that lacks characters.

    If the labels would not fit a page, the nodes are numbered and a key lists the labels.
    """

    def measure(text: str) -> float:
        return _width(spell(text))

    labels = [_cut(label, measure) for label in marked.graph.labels]
    nodes, key = (matrix_shapes if marked.as_matrix else _nodes_and_key)(marked, labels, measure)
    arrows = [] if marked.as_matrix else list(_arrows(marked, nodes))
    notes = list(_probability_notes(marked, arrows, measure))
    spots = [spot for arrow in arrows for spot in _along(arrow.curve)]
    low, high = _box(_corners(nodes) + spots + [spot + up for spot, _ in notes for up in (5j, -5j)])

    bottom = complex((low + high).real / 2, low.imag - 6)
    widths = [measure(text) + 16 for _, text in marked.legend]
    for spot, (style, text) in zip(_grid(widths, bottom, 2), marked.legend, strict=True):
        nodes.append(Node(spot + _SAMPLE_SIZE / 2, _SAMPLE_SIZE, _SAMPLE_SIZE, "", style))
        notes.append((spot + 16, text))
    if marked.as_matrix:
        sizes = "" if marked.graph.is_sure else " Its area is the probability."
        notes.append((complex(low.real, high.imag + 10), _HOW_TO_READ + sizes))
    if key:
        bottom = complex(bottom.real, min(spot.imag for spot, _ in notes) - _LINE_HEIGHT)
        notes += zip(_grid(list(map(measure, key)), bottom, 5), key, strict=True)
    ends = [spot + measure(text) * side - 7j for spot, text in notes for side in (0, 1)]
    low, high = _box([low, high, *_corners(nodes), *ends])
    return Drawing(nodes, arrows, notes, low - (3 + 3j), high + (3 + 3j))


def _nodes_and_key(
    marked: MarkedGraph, labels: list[str], measure: Measure
) -> tuple[list[Node], list[str]]:
    nodes = _placed(marked, labels, measure)
    low, high = _box(_corners(nodes))
    widest = max(node.width for node in nodes)
    if widest <= _WIDEST_NODE and ((high - low).real <= _PAGE_WIDTH or widest <= 30):
        return nodes, []
    key = [f"{number}: {label}" for number, label in enumerate(labels, 1)]
    return _placed(marked, [str(number + 1) for number in range(len(labels))], measure), key


def _width(text: str) -> float:
    """A generous guess, as each format has its own font."""

    def ems(char: str) -> float:
        if unicodedata.combining(char):
            return 0
        if unicodedata.east_asian_width(char) in "WF" or char in "MWmw@%":
            return 1
        return 0.36 if char in " ijlI.,:;'!|()[]ft" else 0.76 if char.isupper() else 0.63

    return FONT_SIZE * sum(map(ems, text))


def _cut(label: str, measure: Measure) -> str:
    """Shortened in the middle, as long labels such as paths often differ only at their ends."""
    kept = min(len(label) // 2, 100)
    shortened = (f"{label[:end]}…{label[-end:]}" for end in range(kept, 0, -1))
    texts = map(printable, itertools.chain([label] * (len(label) <= 200), shortened))
    return next(text for text in texts if measure(text) <= _PAGE_WIDTH - 40)


def _placed(marked: MarkedGraph, labels: list[str], measure: Measure) -> list[Node]:
    """The layout, stretched until an arrow fits between any two nodes."""
    spots = [complex(x, y) for x, y in node_positions(marked.graph).tolist()]
    height = 20.0 if len(spots) <= 20 else 17.0
    widths = [max(height, measure(label) + 9 * (len(label) > 2)) for label in labels]
    gap = 44 if len(spots) <= 8 else 26 if len(spots) <= 20 else 13
    scale = 0.0
    for u, v in itertools.combinations(range(len(spots)), 2):
        offset = spots[u] - spots[v]
        beside = ((widths[u] + widths[v]) / 2 + gap) / (abs(offset.real) or 1e-9)
        above = (height + gap) / (abs(offset.imag) or 1e-9)
        straight = (widths[u] + widths[v]) / 2 - height
        scale = max(scale, min(beside, above, (straight + height + gap) / abs(offset)))
    shapes = zip(spots, widths, labels, marked.styles, strict=True)
    return [Node(spot * scale, width, height, text, style) for spot, width, text, style in shapes]


def _arrows(marked: MarkedGraph, nodes: list[Node]) -> Iterator[Arrow]:
    """Accented edges come last, to lie on top."""
    sources, targets = marked.graph.edge_arrays()
    edges = set(zip(sources.tolist(), targets.tolist(), strict=True))
    for u, v in sorted(edges, key=lambda edge: (edge in marked.accented, edge)):
        colour, mutual = marked.accented.get((u, v), EDGE), u != v and (v, u) in edges
        if u == v:
            linked = [nodes[a + b - u] for a, b in edges if a != b and u in (a, b)]
            yield Arrow(u, u, _loop(nodes[u], linked, nodes), colour, False, False)
        elif not mutual or ((u, v) in marked.accented, v) > ((v, u) in marked.accented, u):
            bend = _clearest_bend(nodes[u], nodes[v], nodes)
            yield Arrow(u, v, _bent(nodes[u], nodes[v], bend), colour, mutual, bend == 0)


def _probability_notes(
    marked: MarkedGraph, arrows: list[Arrow], measure: Measure
) -> Iterator[tuple[complex, str]]:
    """Each uncertain edge's probability, beside its arrow and towards its head."""
    for arrow in arrows:
        ways = [(arrow.source, arrow.target, _along(arrow.curve))]
        ways += [(arrow.target, arrow.source, ways[0][2][::-1])] * arrow.both_ways
        for u, v, spots in ways:
            if (chance := marked.graph.probability(u, v)) < 1:
                place, text = 8 if u == v else 12, f"{chance:.3g}"
                side = cmath.rect(1, cmath.phase(spots[place + 1] - spots[place - 1])) * 1j
                half = measure(text) / 2
                yield spots[place] + complex(side.real * (half + 2), side.imag * 6) - half, text


def _bent(source: Node, target: Node, bend: float) -> tuple[complex, complex, complex, complex]:
    start, end = source.border_towards(target.centre), target.border_towards(source.centre)
    first, second = (start + (end - start) * complex(part, bend) for part in (1 / 3, 2 / 3))
    return source.border_towards(first), first, second, target.border_towards(second)


def _clearest_bend(source: Node, target: Node, nodes: list[Node]) -> float:
    reach = abs(target.centre - source.centre)
    near = [
        node
        for node in nodes
        if node is not source
        and node is not target
        and node.gap_to(source.centre) + node.gap_to(target.centre) < 1.1 * reach
    ]

    def clearance(bend: float) -> float:
        spots = _along(_bent(source, target, bend))
        return min([3.0, *(node.gap_to(spot) for node in near for spot in spots)])

    return 0 if clearance(0) == 3 else max(_BENDS, key=clearance)


def _loop(
    node: Node, linked: list[Node], nodes: list[Node]
) -> tuple[complex, complex, complex, complex]:
    """A self-loop on the side where there is most room, and outward if there is a choice."""
    outward = node.centre - sum(other.centre for other in nodes) / len(nodes)
    headings = [cmath.phase(other.centre - node.centre) for other in linked]

    def merit(angle: float) -> tuple[float, float, float]:
        heading = cmath.rect(1, angle)
        top = node.border_towards(node.centre + heading) + 14 * heading
        free = [abs(math.remainder(angle - taken, math.tau)) for taken in headings]
        room = min([12.0, *(other.gap_to(top) for other in nodes if other is not node)])
        return round(room), round(min([1.2, *free]), 1), round((outward / heading).real, 3)

    heading = cmath.rect(1, max((math.tau * (0.25 + step / 24) for step in range(24)), key=merit))
    foot = node.border_towards(node.centre + heading)
    first, second = (foot + heading * complex(22, side) for side in (15, -15))
    return node.border_towards(first), first, second, node.border_towards(second)


def _along(curve: tuple[complex, complex, complex, complex]) -> list[complex]:
    a, b, c, d = curve
    return [
        (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
        for t in (step / 16 for step in range(17))
    ]


def _grid(widths: list[float], top_middle: complex, most_columns: int) -> list[complex]:
    """Where lines of these widths start, set in centred columns."""
    pitch = max(widths) + 10
    columns = max(1, min(most_columns, len(widths), int(_PAGE_WIDTH // pitch)))
    rows = math.ceil(len(widths) / columns)
    left = top_middle - (pitch * math.ceil(len(widths) / rows) - 10) / 2
    return [
        left + complex(pitch * (place // rows), -_LINE_HEIGHT * (place % rows + 1))
        for place in range(len(widths))
    ]


def _corners(nodes: list[Node]) -> list[complex]:
    return [
        node.centre + side * complex(node.width, node.height) / 2
        for node in nodes
        for side in (-1, 1)
    ]


def _box(points: list[complex]) -> tuple[complex, complex]:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))
