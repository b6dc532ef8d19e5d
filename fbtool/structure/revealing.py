"""Whether pairs of nodes can be compared in one round, without building all K² pairs."""

import numpy as np
from numpy.typing import NDArray

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints

Pair = tuple[int, int]

_HUB_COUNT = 64
_OBSERVERS_AT_ONCE = 32


def revealing_action(graph: FeedbackGraph) -> int | None:
    """The first node that sees every node, itself too."""
    degrees = graph.sees.lengths()
    node = int(degrees.argmax())
    return node if degrees[node] == graph.node_count else None


def chain_order(graph: FeedbackGraph) -> Ints | None:
    """An order in which each node but the last sees itself and all the later ones, if one exists.

    Any node that sees all those that remain may come next, so a greedy choice never fails.
    """
    count = graph.node_count
    remaining_seen, order = graph.sees.lengths().astype(np.int64), []
    for remaining in range(count, 0, -1):
        node = int(remaining_seen.argmax())
        if remaining_seen[node] < remaining and remaining > 1:
            return None
        order.append(node)
        remaining_seen[graph.seen_by.row(node)] -= 1
        remaining_seen[node] = -1
    return np.array(order)


def unrevealed_pair(graph: FeedbackGraph, ignored: int | None = None) -> Pair | None:
    """Two nodes, other than `ignored`, that no node sees together (Definition 3).

    Nodes that the same hubs see are settled together, so a hub's row is read once.
    """
    nodes = np.delete(np.arange(graph.node_count), [] if ignored is None else [ignored])
    hubs = _hubs_seeing(graph)[nodes]
    patterns, first_places = np.unique(hubs, return_index=True)
    by_size = patterns[np.bitwise_count(patterns).argsort()]
    sizes = np.bitwise_count(by_size)
    hub_count = int(np.bitwise_count(np.bitwise_or.reduce(patterns)))
    marks = np.full(graph.node_count, -1)
    for pattern in patterns[first_places.argsort()]:
        # Two sets of hubs that together outnumber all the hubs must meet.
        room = np.uint8(hub_count - int(pattern).bit_count())
        if (by_size[: sizes.searchsorted(room, side="right")] & pattern).all():
            continue
        strangers = nodes[hubs & pattern == 0]
        for node in nodes[hubs == pattern].tolist():
            partner = _never_seen_with(graph, node, strangers[strangers != node], marks)
            if partner is not None:
                return min(node, partner), max(node, partner)
    return None


def _hubs_seeing(graph: FeedbackGraph) -> NDArray[np.uint64]:
    """For each node, a bit for each of the widest-seeing nodes that sees it."""
    bits = np.zeros(graph.node_count, dtype=np.uint64)
    degrees = graph.sees.lengths()
    wide = np.flatnonzero(degrees * _HUB_COUNT >= graph.node_count)
    for place, hub in enumerate(wide[np.argsort(-degrees[wide], kind="stable")[:_HUB_COUNT]]):
        bits[graph.sees.row(hub)] |= np.uint64(1 << place)
    return bits


def _never_seen_with(graph: FeedbackGraph, node: int, others: Ints, marks: Ints) -> int | None:
    observers = graph.seen_by.row(node)
    for start in range(0, len(observers), _OBSERVERS_AT_ONCE):
        if not len(others):
            break
        marks[graph.sees.take_rows(observers[start : start + _OBSERVERS_AT_ONCE]).indices] = node
        others = others[marks[others] != node]
    return int(others[0]) if len(others) else None


def uncompared_pair(graph: FeedbackGraph) -> Pair | None:
    """Two nodes of which neither sees both. A graph with no such pair is strongly revealing."""
    sources, targets = graph.edge_arrays()
    compares = graph.looped[sources] & (sources != targets)
    sources, targets = sources[compares], targets[compares]
    count = graph.node_count
    partners = np.bincount(sources, minlength=count) + np.bincount(targets, minlength=count)
    node = int(partners.argmin())
    if partners[node] < count - 1:
        compared = np.concatenate(([node], targets[sources == node], sources[targets == node]))
        other = int(graph.mask_of(compared).argmin())
    else:  # The graph has K²/2 edges or so, and the matrix is no larger than it.
        pairs = np.eye(count, dtype=bool)
        pairs[sources, targets] = pairs[targets, sources] = True
        if pairs.all():
            return None
        node, other = divmod(int(pairs.argmin()), count)
    return min(node, other), max(node, other)
