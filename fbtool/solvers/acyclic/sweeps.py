"""Passes in linear time over a digraph without loops: what is known at any size."""

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.components import component_labels
from fbtool.solvers.independent.greedy import greedy_bounds
from fbtool.solvers.kernel_arrays import Counts, Nodes, integers
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Ints, Mask

_NEW, _KEPT, _DROPPED, _CLOSING = 0, -1, -2, -3
"""A node's state in `_break_cycles`. On the path, it is the node's depth, counted from 1."""


def two_way_entries(edges: Csr) -> Mask:
    """Which edges have their reverse in the graph too."""
    sources, targets = edges.entry_rows().astype(np.int64), edges.indices.astype(np.int64)
    forward, backward = sources << 32 | targets, np.sort(targets << 32 | sources)
    return backward[np.minimum(backward.searchsorted(forward), len(backward) - 1)] == forward


def keep_entries(edges: Csr, keep: Mask) -> Csr:
    kept = np.flatnonzero(keep)
    return Csr(kept.searchsorted(edges.starts), edges.indices[kept], edges.column_count)


def strong_components(edges: Csr, budget: Budget) -> tuple[Ints, Csr]:
    """Each node's component, and the edges within components, which are those on cycles."""
    labels = component_labels(edges.starts, edges.indices, budget)
    return labels, keep_entries(edges, np.repeat(labels, edges.lengths()) == labels[edges.indices])


def quick_feedback_set(edges: Csr, budget: Budget) -> Mask:
    """Nodes without which no cycle is left."""
    return _closing_nodes(edges, integers(edges.row_count), False, budget)


def quick_lower_bound(edges: Csr, budget: Budget) -> Mask:
    """As many nodes as must go: all but one of each two-way clique, and one of each other cycle."""
    two_way = keep_entries(edges, two_way_entries(edges))
    in_cliques = ~greedy_bounds(two_way, budget)[1]
    states = integers(edges.row_count)
    states[two_way.lengths() > 0] = _DROPPED
    return in_cliques | _closing_nodes(edges, states, True, budget)


def _closing_nodes(edges: Csr, states: Nodes, whole: bool, budget: Budget) -> Mask:
    path, cursors = integers(2, edges.row_count)
    break_cycles = quickest(_break_cycles, extent(edges), budget)
    break_cycles(edges.starts, edges.indices, states, path, cursors, whole)
    return np.equal(states, _CLOSING)


@kernel
def _break_cycles(
    starts: Counts, indices: Nodes, states: Nodes, path: Nodes, cursors: Nodes, whole: bool
) -> None:
    """Search depth first, and mark the nodes that close a cycle with the path.

    Each is dropped; if `whole`, its shortest such cycle is, so that the cycles are disjoint.
    """
    for root in range(len(states)):
        depth, node = 0, root
        while True:
            if states[node] == _NEW:
                nearest = 0
                for other in indices[starts[node] : starts[node + 1]]:
                    if states[other] > nearest:
                        nearest = states[other]
                if nearest:
                    states[node] = _CLOSING
                    while whole and depth >= nearest:
                        depth -= 1
                        states[path[depth]] = _DROPPED
                else:
                    path[depth] = node
                    depth += 1
                    states[node] = depth
            if not depth:
                break
            node = path[depth - 1]
            place = starts[node] + cursors[node]
            if place < starts[node + 1]:
                cursors[node] += 1
                node = indices[place]
            else:
                states[node] = _KEPT
                depth -= 1
