"""A graph whose arrows would be a tangle, drawn as its adjacency matrix."""

from collections.abc import Callable

from fbtool.render.pictures.marks import EDGE, MarkedGraph, Style
from fbtool.render.pictures.shapes import Node

_HEAD, _PITCH, _DOT = 15.0, 16.5, 8.0


def matrix_shapes(
    marked: MarkedGraph, labels: list[str], measure: Callable[[str], float]
) -> tuple[list[Node], list[str]]:
    """The rows' heads, the columns' heads and a dot for each edge; and a key, if heads need one."""
    key = []
    if any(measure(label) > _HEAD - 2 for label in labels):
        key = [f"{number}: {label}" for number, label in enumerate(labels, 1)]
        labels = [str(number) for number in range(1, len(labels) + 1)]
    nodes = [
        Node(along * _PITCH * (node + 1), _HEAD, _HEAD, label, style)
        for along in (-1j, 1)
        for node, (label, style) in enumerate(zip(labels, marked.styles, strict=True))
    ]
    sources, targets = marked.graph.edge_arrays()
    chances = marked.graph.edge_probabilities().tolist()
    for u, v, chance in zip(sources.tolist(), targets.tolist(), chances, strict=True):
        colour, size = marked.accented.get((u, v), EDGE), max(_DOT * chance**0.5, 0.2)
        nodes.append(Node(_PITCH * complex(v + 1, -u - 1), size, size, "", Style(colour, colour)))
    return nodes, key
