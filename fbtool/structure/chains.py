"""How evenly the looped nodes of a directed graph are seen, whatever the weights of play.

A *chain* is a sequence of looped nodes in which each sees all the later ones. The manual's page on
upper bounds shows how the numbers found here bound the variance of the loss estimates.
"""

import heapq
from typing import NamedTuple

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.solvers.acyclic.sweeps import keep_entries, two_way_entries
from fbtool.sparse import Csr, Ints

SMALL_GRAPH_NODES = 16
"""Up to this size `improve` searches exactly, which needs bounds that no new edge raises."""

_MOST_NODES_ORDERED = 20_000
"""Ordering takes a few numpy calls for each node, which is about a second at this size."""

_TYPICAL_LEVELS = 7
"""ln(1 + 8/aη) at T = 10⁶. It only chooses between two pairs of numbers that are both true."""


class Width(NamedTuple):
    """The numbers a, n and b of the bound a(b + n(1 − (1 + 8/aη)^(−1/n))) on the variance."""

    a: int
    n: float
    b: float = 1


def width_of_any_graph(alpha: int, looped_count: int) -> Width:
    return Width(alpha, looped_count - 1, 3 / 2)


def find_width(graph: FeedbackGraph, alpha: int, mas: int) -> Width | None:
    """The better of the widths that α and a partition into chains give.

    Args:
        graph: The feedback graph.
        alpha, mas: Upper bounds on those numbers.

    Returns:
        None if mas is at most 2α, where the bound from mas is about as good.
    """
    if mas <= 2 * alpha:
        return None
    count = graph.self_loop_count
    general = width_of_any_graph(alpha, count)
    # A new edge can close a cycle or mislead the greedy partition, but a chain stays a chain.
    if count > _MOST_NODES_ORDERED or (graph.node_count <= SMALL_GRAPH_NODES and alpha > 1):
        return general
    edges = graph.sees.induced(graph.looped)
    order, is_acyclic = forward_order(edges)
    if is_acyclic:
        general = Width(alpha, count - 1)
    elif graph.node_count <= SMALL_GRAPH_NODES:
        return general
    chains = len(chain_partition(edges, order))
    partitioned = [Width(chains, count / chains - 1)] if chains < count else []
    return min([general, *partitioned], key=_typical_variance)


def chain_partition(edges: Csr, order: Ints) -> list[list[int]]:
    """Chains that hold each node once. Each takes, again and again, the first node that fits."""
    ranks, unused = order.argsort(), np.ones(len(order), dtype=bool)
    chains: list[list[int]] = []
    for first in order.tolist():
        if not unused[first]:
            continue
        chains.append([])
        fitting = np.array([first])
        while len(fitting):
            node = int(fitting[ranks[fitting].argmin()])
            seen = edges.row(node)
            fitting = np.intersect1d(fitting, seen, assume_unique=True) if chains[-1] else seen
            chains[-1].append(node)
            unused[node] = False
            fitting = fitting[unused[fitting]]
    return chains


def forward_order(edges: Csr) -> tuple[Ints, bool]:
    """The nodes in Kahn's topological order, and whether every one-way edge points forward in it.

    Of the nodes that may come next, the least seen does, which suits the greedy partition. If the
    one-way edges form a cycle, the nodes that it leads to come last.
    """
    one_way = keep_entries(edges, ~two_way_entries(edges))
    entering, degrees = one_way.column_counts(), edges.column_counts().tolist()
    ready = sorted((degrees[node], node) for node in np.flatnonzero(entering == 0).tolist())
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        targets = one_way.row(order[-1])
        entering[targets] -= 1
        for node in targets[entering[targets] == 0].tolist():
            heapq.heappush(ready, (degrees[node], node))
    return np.array(order + np.flatnonzero(entering).tolist()), not entering.any()


def _typical_variance(width: Width) -> float:
    return float(width.a * (width.b - width.n * np.expm1(-_TYPICAL_LEVELS / width.n)))
