"""A graph drawn with its nodes on a ring, its self-loops outside and its other edges inside."""

import cmath
import itertools
import math
from collections.abc import Iterator

from fbtool.graph import FeedbackGraph
from fbtool.render.pictures.marks import EDGE, MarkedGraph
from fbtool.render.pictures.shapes import Arrow, Curve, Node, along

_BENDS = (0, 0.12, 0.2, 0.3, 0.4)
"""How far an edge may swerve to avoid a node, as a share of its length."""


def ring_places(graph: FeedbackGraph) -> dict[int, int]:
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
    places = ring_places(graph)
    ends = zip(*graph.edge_arrays(), strict=True)
    chords = sorted({tuple(sorted((places[u], places[v]))) for u, v in ends})
    return sum(a < c < b < d for (a, b), (c, d) in itertools.combinations(chords, 2))


def widest_label(count: int, page_width: float) -> float:
    """About how wide the labels of so many nodes can be, if their ring is to fit the page."""
    nodes_across = 1 + 1 / math.sin(math.pi / max(count, 2))
    return max(20, page_width / nodes_across - 25)


def ring_nodes(marked: MarkedGraph, labels: list[str], widths: list[float]) -> list[Node]:
    """Clockwise from the top, on a ring that is stretched until an arrow fits between any two."""
    count, places = len(labels), ring_places(marked.graph)
    height, gap = (20, 44) if count <= 8 else (20, 26) if count <= 20 else (17, 13)
    widths = [max(height, 1.1 * width + 6) for width in widths]
    step = math.tau / max(count, 2)
    top = math.pi / 2 + (step / 2 if count % 2 == 0 else 0)  # The polygon stands on a side.
    nodes = []
    for node, (label, width, style) in enumerate(zip(labels, widths, marked.styles, strict=True)):
        spot = cmath.rect(0.5 / math.sin(step / 2), top - step * places[node])  # Sides of length 1.
        centre = complex(spot.real * (max(widths) + gap), spot.imag * (height + gap))
        nodes.append(Node(centre, width, height, label, style))
    return nodes


def ring_arrows(marked: MarkedGraph, nodes: list[Node]) -> Iterator[Arrow]:
    """Accented edges come last, to lie on top."""
    sources, targets = marked.graph.edge_arrays()
    edges = set(zip(sources.tolist(), targets.tolist(), strict=True))
    for u, v in sorted(edges, key=lambda edge: (edge in marked.accented, edge)):
        colour, mutual = marked.accented.get((u, v), EDGE), (v, u) in edges
        if u == v:
            yield Arrow(u, u, _loop(nodes[u]), colour)
        elif not mutual or ((u, v) in marked.accented, v) > ((v, u) in marked.accented, u):
            others = [node for place, node in enumerate(nodes) if place not in (u, v)]
            curves = (_bent_inward(nodes[u], nodes[v], bend) for bend in _BENDS)
            bend, curve = min(zip(_BENDS, curves, strict=True), key=lambda c: _hits(c[1], others))
            yield Arrow(u, v, curve, colour, both_ways=mutual, straight=bend == 0)


def _loop(node: Node) -> Curve:
    foot = node.border_towards(2 * node.centre)
    outward = node.centre / abs(node.centre)
    first, second = (foot + outward * complex(22, side) for side in (15, -15))
    return node.border_towards(first), first, second, node.border_towards(second)


def _bent_inward(source: Node, target: Node, bend: float) -> Curve:
    start, end = source.border_towards(target.centre), target.border_towards(source.centre)
    bend = math.copysign(bend, (target.centre / source.centre).imag)
    first, second = (start + (end - start) * complex(part, bend) for part in (1 / 3, 2 / 3))
    return source.border_towards(first), first, second, target.border_towards(second)


def _hits(curve: Curve, nodes: list[Node]) -> int:
    """How many of the nodes the curve touches, or almost does."""
    spots = along(curve)
    return sum(min(map(node.radii_to, spots)) < 1.25 for node in nodes)
