"""From a marked graph to shapes: a ring or a matrix, with a legend under it."""

import cmath
import itertools
import math
import unicodedata
from collections.abc import Callable, Iterator

from fbtool.render.pictures.marks import EDGE, MarkedGraph, Style
from fbtool.render.pictures.matrix import HEADING_SIZE, matrix_nodes
from fbtool.render.pictures.ring import crossings, ring_arrows, ring_nodes, widest_label
from fbtool.render.pictures.shapes import FONT_SIZE, Arrow, Drawing, Node, along
from fbtool.text import printable

_PAGE_WIDTH = 420.0
_LINE_HEIGHT = 14.0
_MOST_CROSSINGS = 70
"""Those of eight nodes that are all joined, whose arrows can still be followed."""

Measure = Callable[[str], float]


def arrange(marked: MarkedGraph, spell: Callable[[str], str] = str) -> Drawing:
    """Lay a graph out. `spell` gives a label as it will look in a font that lacks characters.

    If the labels would not fit a page, the nodes are numbered and a key lists the labels.
    """

    def measure(text: str) -> float:
        return _width(spell(text))

    is_matrix = crossings(marked.graph) > _MOST_CROSSINGS
    labels, key = [_cut(label, measure) for label in marked.graph.labels], []
    room = HEADING_SIZE - 2 if is_matrix else widest_label(len(labels), _PAGE_WIDTH)
    if max(map(measure, labels)) > room:
        key = [f"{number}: {label}" for number, label in enumerate(labels, 1)]
        labels = [str(number) for number in range(1, len(labels) + 1)]
    legend, arrows = list(marked.legend), []
    if is_matrix:
        nodes = matrix_nodes(marked, labels)
        area = "" if marked.graph.is_sure else " (area: probability)"
        legend.insert(0, (Style(EDGE, EDGE), f"the row's action sees the column's{area}"))
    else:
        nodes = ring_nodes(marked, labels, list(map(measure, labels)))
        arrows = list(ring_arrows(marked, nodes))
    notes = list(_probability_notes(marked, arrows, measure))

    def bounds() -> tuple[complex, complex]:
        """The lower left and upper right corner of all that is drawn so far."""
        points = [spot for arrow in arrows for spot in along(arrow.curve)]
        for node in nodes:
            points += [
                node.centre + side * complex(node.width, node.height) / 2 for side in (-1, 1)
            ]
        for spot, text in notes:
            points += [spot - 5j, spot + measure(text) + 5j]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        return complex(min(xs) - 3, min(ys) - 3), complex(max(xs) + 3, max(ys) + 3)

    widths = [measure(text) + 16 for _, text in legend]
    for spot, (style, text) in zip(_grid_under(*bounds(), widths, 2), legend, strict=True):
        nodes.append(Node(spot + 5, 10, 10, "", style))
        notes.append((spot + 16, text))
    if key:
        notes += zip(_grid_under(*bounds(), list(map(measure, key)), 5), key, strict=True)
    return Drawing(nodes, arrows, notes, *bounds())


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


def _probability_notes(
    marked: MarkedGraph, arrows: list[Arrow], measure: Measure
) -> Iterator[tuple[complex, str]]:
    """Each uncertain edge's probability, beside its arrow and towards its head."""
    for arrow in arrows:
        ways = [(arrow.source, arrow.target, along(arrow.curve))]
        ways += [(arrow.target, arrow.source, ways[0][2][::-1])] * arrow.both_ways
        for u, v, spots in ways:
            if (chance := marked.graph.probability(u, v)) < 1:
                place, text = 8 if u == v else 12, f"{chance:.3g}"
                side = cmath.rect(1, cmath.phase(spots[place + 1] - spots[place - 1])) * 1j
                half = measure(text) / 2
                yield spots[place] + complex(side.real * (half + 2), side.imag * 6) - half, text


def _grid_under(low: complex, high: complex, widths: list[float], most: int) -> list[complex]:
    """Where lines of these widths start, set under a box in at most so many centred columns."""
    pitch = max(widths) + 10
    columns = max(1, min(most, len(widths), int(_PAGE_WIDTH // pitch)))
    rows = math.ceil(len(widths) / columns)
    left = ((low + high).real - pitch * math.ceil(len(widths) / rows) + 10) / 2
    return [
        complex(left + pitch * (place // rows), low.imag - _LINE_HEIGHT * (place % rows + 1))
        for place in range(len(widths))
    ]
