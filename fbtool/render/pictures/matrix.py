"""A graph whose arrows would be a tangle, drawn as its adjacency matrix."""

from fbtool.render.pictures.marks import EDGE, MarkedGraph, Style
from fbtool.render.pictures.shapes import Node

HEADING_SIZE, _PITCH, _DOT = 15.0, 16.5, 8.0


def matrix_nodes(marked: MarkedGraph, labels: list[str]) -> list[Node]:
    """The rows' headings, the columns' headings and a dot for each edge."""
    nodes = [
        Node(along * _PITCH * (node + 1), HEADING_SIZE, HEADING_SIZE, label, style)
        for along in (-1j, 1)
        for node, (label, style) in enumerate(zip(labels, marked.styles, strict=True))
    ]
    sources, targets = marked.graph.edge_arrays()
    chances = marked.graph.edge_probabilities().tolist()
    for u, v, chance in zip(sources.tolist(), targets.tolist(), chances, strict=True):
        colour, size = marked.accented.get((u, v), EDGE), max(_DOT * chance**0.5, 0.2)
        nodes.append(Node(_PITCH * complex(v + 1, -u - 1), size, size, "", Style(colour, colour)))
    return nodes
