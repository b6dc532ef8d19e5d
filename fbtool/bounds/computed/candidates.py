"""Sets of nodes that see none of each other, and of which no node sees many."""

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints, Mask
from fbtool.structure.chains import forward_order
from fbtool.structure.numbers import seen_counts
from fbtool.structure.survey import Structure

_SMALL_NODES, _SMALL_EDGES = 256, 4096
_STEPS = 120
_EVERY_CAP_TO = 6


def hidden_sets(structure: Structure) -> list[Ints]:
    """Large such sets, of any nodes and of loopless ones, under caps on what a node sees."""
    graph, independent = structure.graph, structure.alpha.members
    loopless = ~graph.looped
    found = [independent, independent[loopless[independent]], np.flatnonzero(graph.in_degrees == 0)]
    if graph.node_count <= _SMALL_NODES and graph.edge_count <= _SMALL_EDGES:
        found += _by_branching(graph, loopless)
        found += [] if loopless.all() else _by_branching(graph, np.ones_like(loopless))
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


def _by_branching(graph: FeedbackGraph, eligible: Mask) -> list[Ints]:
    """The largest sets that a few steps of depth-first search find, under ever lower caps."""
    sees = [0] * graph.node_count
    seen_by: list[list[int]] = [[] for _ in sees]
    for source, target in zip(*(ends.tolist() for ends in graph.edge_arrays()), strict=True):
        sees[source] |= 1 << target
        seen_by[target].append(source)
    order = sorted(
        np.flatnonzero(eligible).tolist(), key=lambda v: len(seen_by[v]) + sees[v].bit_count()
    )

    def largest(cap: int) -> int:
        best, steps = 0, _STEPS + len(order)
        stack = [(0, order)]
        while stack and steps:
            steps -= 1
            chosen, allowed = stack.pop()
            best = max(best, chosen, key=int.bit_count)
            if chosen.bit_count() + len(allowed) <= best.bit_count():
                continue
            node, *rest = allowed
            grown, barred = chosen | 1 << node, sees[node]
            for watcher in seen_by[node]:
                barred |= 1 << watcher
                if (sees[watcher] & grown).bit_count() >= cap:
                    barred |= sees[watcher]
            stack += (chosen, rest), (grown, [v for v in rest if not barred >> v & 1])
        return best

    found: list[Ints] = []
    cap = len(order)
    while cap:
        chosen = largest(cap)
        found.append(np.array([v for v in range(len(sees)) if chosen >> v & 1], dtype=np.int64))
        most_seen = max((row & chosen).bit_count() for row in sees)
        cap = max(most_seen - 1, 0) if most_seen <= _EVERY_CAP_TO else most_seen // 2
    return found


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
