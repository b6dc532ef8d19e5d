"""Sets of nodes that see none of each other, and of which no node sees many."""

from collections.abc import Iterator

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints, Mask
from fbtool.structure.chains import forward_order
from fbtool.structure.numbers import seen_counts
from fbtool.structure.survey import Structure

_SMALL_NODES, _SMALL_EDGES = 256, 4096
_EVERY_CAP_TO = 6


def hidden_sets(structure: Structure) -> list[Ints]:
    """Large such sets, of any nodes and of loopless ones, under caps on what a node sees."""
    graph, independent = structure.graph, structure.alpha.members
    loopless = ~graph.looped
    found = [independent, independent[loopless[independent]], np.flatnonzero(graph.in_degrees == 0)]
    if graph.node_count <= _SMALL_NODES and graph.edge_count <= _SMALL_EDGES:
        found += _greedy_sets(graph, loopless)
        found += [] if loopless.all() else _greedy_sets(graph, np.ones_like(loopless))
    elif loopless.any():
        found.append(_by_priority(graph, loopless))
    if structure.classification.weak_pair:
        found.append(np.array(structure.classification.weak_pair[:1]))
    return [nodes for nodes in found if len(nodes)]


def colour_classes(graph: FeedbackGraph) -> list[Ints]:
    """Independent sets that hold each node once, by greedy colouring. The largest come first."""
    colours = np.full(graph.node_count, graph.node_count)
    for node in forward_order(graph.sees)[0].tolist():
        is_taken = np.zeros(graph.node_count + 1, dtype=bool)
        is_taken[colours[graph.sees.row(node)]] = is_taken[colours[graph.seen_by.row(node)]] = True
        colours[node] = is_taken.argmin()
    classes = np.split(colours.argsort(kind="stable"), np.bincount(colours).cumsum()[:-1])
    return sorted(classes, key=len, reverse=True)


def _greedy_sets(graph: FeedbackGraph, eligible: Mask) -> Iterator[Ints]:
    """Under ever lower caps, keep taking the node that rules out the fewest others."""
    sees = graph.sees.to_dense().astype(np.float32)
    cap = graph.node_count
    while cap:
        chosen, allowed, seen = [], np.flatnonzero(eligible), np.zeros(graph.node_count)
        while len(allowed):
            # A node that may see only one more rules out any two of those that it sees.
            watched, among = sees[seen == cap - 1][:, allowed], sees[allowed][:, allowed]
            rivals = among + among.T + watched.T @ watched + np.eye(len(allowed)) > 0
            place = rivals.sum(axis=1).argmin()
            chosen.append(allowed[place])
            seen, allowed = seen + sees[:, allowed[place]], allowed[~rivals[place]]
        yield np.sort(chosen)
        most_seen = int(seen.max())
        cap = max(most_seen - 1, 0) if most_seen <= _EVERY_CAP_TO else most_seen // 2


def _by_priority(graph: FeedbackGraph, loopless: Mask) -> Ints:
    """The loopless nodes that come first among all that their watchers see, in a few passes."""
    count, sees = graph.node_count, graph.sees
    scrambled = np.arange(count, dtype=np.uint32) * np.uint32(2654435761)
    rank = np.minimum(graph.in_degrees, 1 << 30).astype(np.int64) << 32 | scrambled
    rank[~loopless] = np.iinfo(np.int64).max
    ranks, lengths = rank[sees.indices], sees.lengths()
    firsts = np.minimum.reduceat(ranks, sees.starts[:-1][lengths > 0]) if len(ranks) else ranks
    chosen = loopless.copy()
    chosen[sees.indices[ranks != np.repeat(firsts, lengths[lengths > 0])]] = False
    return np.flatnonzero(chosen & (seen_counts(graph, chosen) == 0))
