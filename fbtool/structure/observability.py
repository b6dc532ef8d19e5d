"""Observability of single nodes (Definition 1 of Feng and Loh)."""

from enum import IntEnum

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints, Mask


class Observability(IntEnum):
    UNOBSERVABLE = 0
    WEAK = 1
    STRONG = 2

    def __str__(self) -> str:
        return ("unobservable", "weakly observable", "strongly observable")[self]


def observability(graph: FeedbackGraph) -> Ints:
    """Each node's `Observability`, as an array."""
    return observability_from_degrees(graph.in_degrees, graph.looped, graph.node_count)


def observability_from_degrees(in_degrees: Ints, looped: Mask, node_count: int) -> Ints:
    """A node is observable if some node sees it; strongly if it, or every other node, does."""
    seen = in_degrees > 0
    strong = seen & (looped | (in_degrees == node_count - 1))
    return seen.astype(np.int8) + strong


def blind_node(graph: FeedbackGraph, weak_node: int) -> int:
    """The first other node that does not see a weakly observable node."""
    sources, targets = graph.edge_arrays()
    excluded = graph.mask_of(sources[targets == weak_node])
    excluded[weak_node] = True
    return int(excluded.argmin())
