"""Where a graph's nodes go: on a ring, or along a matrix if its arrows would be a tangle.

Lengths are in points, and a position is the complex number x + iy, with y upward.
"""

import cmath
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len

from fbtool.graph import FeedbackGraph
from fbtool.render.inline import cut_in_the_middle
from fbtool.render.pictures.marks import EDGE, MarkedGraph, Style

FONT_SIZE, EDGE_THICKNESS = 9.0, 0.7
LOOP_ANGLE, LOOP_REACH = 0.45, 20.0
"""A self-loop's ends lie at this angle to either side of outward, and its handles are so long."""

_CHARACTER_WIDTH = 0.65 * FONT_SIZE  # A generous guess, as each format has its own font.
_SMALLEST_NODE, _LARGEST_NODE, _WIDEST_RING = 18.0, 80.0, 440.0
_LONGEST_IN_KEY = 64
_MOST_CROSSINGS = 70
"""Those of eight nodes that are all joined, whose arrows can still be followed."""


@dataclass(frozen=True)
class Node:
    """A circle with a label. With a diameter of 0 it is only text."""

    centre: complex
    diameter: float
    label: str
    style: Style


@dataclass(frozen=True)
class Arrow:
    """Two opposite edges share one. It leaves its source `bend` radians right of its target."""

    source: int
    target: int
    colour: str
    both_ways: bool
    bend: float


@dataclass(frozen=True)
class Drawing:
    """The graph's own nodes come first, in order. A line of the key to labels has no style."""

    nodes: list[Node]
    arrows: list[Arrow]
    legend: list[tuple[Style | None, str]]


def arrange(marked: MarkedGraph, spell: Callable[[str], str] = str) -> Drawing:
    """Lay a graph out. `spell` gives a label as it will look in a font that lacks characters.

    If the labels would not fit a page, the nodes are numbered and the legend lists the labels.
    """
    labels = [cut_in_the_middle(label, _LONGEST_IN_KEY, spell) for label in marked.graph.labels]
    count = len(labels)
    legend: list[tuple[Style | None, str]] = list(marked.legend)
    is_matrix = crossings(marked.graph) > _MOST_CROSSINGS
    longest = max(cell_len(spell(label)) for label in labels)
    diameter = max(_SMALLEST_NODE, _CHARACTER_WIDTH * longest + 6)
    largest = _SMALLEST_NODE if is_matrix else _LARGEST_NODE
    if diameter > largest or 2 * _ring_radius(count, diameter) + diameter > _WIDEST_RING:
        legend += [(None, f"{number}: {label}") for number, label in enumerate(labels, 1)]
        labels, diameter = [str(number) for number in range(1, count + 1)], _SMALLEST_NODE
    if is_matrix:
        area = "" if marked.graph.is_sure else " (area: probability)"
        legend.insert(0, (Style(EDGE, EDGE), f"the row's action sees the column's{area}"))
        return Drawing(list(_matrix(marked, labels)), [], legend)
    nodes = list(_ring(marked, labels, diameter))
    arrows = list(_arrows(marked, nodes))
    return Drawing([*nodes, *_probabilities(marked.graph, nodes, arrows)], arrows, legend)


def legend_columns(labels: list[str]) -> int:
    """Short entries go side by side."""
    return max(1, min(3, 60 // (max(map(len, labels), default=0) + 4)))


def _matrix(marked: MarkedGraph, labels: list[str]) -> Iterator[Node]:
    """The rows' headings, the columns' headings and a dot for each edge."""
    pitch = _SMALLEST_NODE + 1.5
    for direction, node in itertools.product((-1j, 1), range(len(labels))):
        centre = direction * pitch * (node + 1)
        yield Node(centre, _SMALLEST_NODE, labels[node], marked.styles[node])
    for u, v in zip(*marked.graph.edge_arrays(), strict=True):
        colour = marked.accented.get((u, v), EDGE)
        diameter = 9 * marked.graph.probability(u, v) ** 0.5
        yield Node(pitch * complex(v + 1, -u - 1), diameter, "", Style(colour, colour))


def _ring_places(graph: FeedbackGraph) -> dict[int, int]:
    """Each node's place on the ring: depth first, so that no edges of a tree or a cycle cross."""
    places: dict[int, int] = {}
    backwards = range(graph.node_count)[::-1]
    waiting = list(backwards)
    while waiting:
        if (u := waiting.pop()) not in places:
            places[u] = len(places)
            waiting += [v for v in backwards if graph.joins(u, v) or graph.joins(v, u)]
    return places


def crossings(graph: FeedbackGraph) -> int:
    """How many pairs of edges cross, as their ends alternate around the ring."""
    places = _ring_places(graph)
    ends = zip(*graph.edge_arrays(), strict=True)
    chords = sorted({tuple(sorted((places[u], places[v]))) for u, v in ends})
    return sum(a < c < b < d for (a, b), (c, d) in itertools.combinations(chords, 2))


def _ring_radius(count: int, diameter: float) -> float:
    """It leaves room for an arrow between neighbours, and more room if they are few."""
    gap = min(50, max(13, 400 / count))
    return (diameter + gap) / 2 / math.sin(math.pi / max(count, 2))


def _ring(marked: MarkedGraph, labels: list[str], diameter: float) -> Iterator[Node]:
    """Clockwise from the top, as a polygon that stands on a side."""
    count, places = len(labels), _ring_places(marked.graph)
    step, radius = math.tau / count, _ring_radius(count, diameter)
    top = math.pi / 2 + (step / 2 if count % 2 == 0 else 0)
    for node, (label, style) in enumerate(zip(labels, marked.styles, strict=True)):
        yield Node(cmath.rect(radius, top - step * places[node]), diameter, label, style)


def _arrows(marked: MarkedGraph, nodes: list[Node]) -> Iterator[Arrow]:
    """Accented edges come last, to lie on top."""
    sources, targets = marked.graph.edge_arrays()
    edges = list(zip(sources.tolist(), targets.tolist(), strict=True))
    edges.sort(key=lambda edge: edge in marked.accented)
    for u, v in {frozenset(edge): edge for edge in edges}.values():
        colour, both_ways = marked.accented.get((u, v), EDGE), u != v and marked.graph.joins(v, u)
        yield Arrow(u, v, colour, both_ways, _bend(nodes[u], nodes[v], len(nodes)))


def _bend(source: Node, target: Node, count: int) -> float:
    """An edge curves inward if a straight one would graze the first node that it skips."""
    half_step, turn = math.pi / count, cmath.phase(source.centre / target.centre)
    skipped = round(abs(turn) / (2 * half_step)) - 1
    if skipped < 1:
        return 0
    # Seen from the source, that node lies skipped × half_step beside the straight edge.
    clear = math.asin(0.65 * source.diameter / (2 * abs(source.centre) * math.sin(half_step)))
    return math.copysign(2 * max(0, clear - skipped * half_step), turn)


def _probabilities(graph: FeedbackGraph, nodes: list[Node], arrows: list[Arrow]) -> Iterator[Node]:
    """Each uncertain edge's probability: beyond its self-loop, or beside its arrow's head."""
    for arrow in arrows:
        ways = {(arrow.source, arrow.target): arrow.bend, (arrow.target, arrow.source): -arrow.bend}
        for (u, v), bend in ways.items():
            if 0 < (chance := graph.probability(u, v)) < 1:
                head, radius = nodes[v].centre, nodes[v].diameter / 2
                offset = cmath.rect(radius + LOOP_REACH + 6, cmath.phase(head))
                if u != v:
                    backward = cmath.phase(nodes[u].centre - head) + bend
                    offset = cmath.rect(1, backward) * complex(radius + 18, -7)
                yield Node(head + offset, 0, f"{chance:.3g}", Style())
