"""Passes in linear time over a digraph without loops: what is known at any size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.independent.greedy import greedy_bounds
from fbtool.solvers.kernel_arrays import Counts, Nodes, integers
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Ints, Mask

_NEW, _KEPT, _DROPPED = 0, -1, -2
"""A node's state in `_break_cycles`. On the path, it is the node's depth, counted from 1."""


def two_way_entries(edges: Csr) -> Mask:
    """Which edges have their reverse in the graph too."""
    sources, targets = edges.entry_rows().astype(np.int64), edges.indices.astype(np.int64)
    forward, backward = sources << 32 | targets, np.sort(targets << 32 | sources)
    return backward[np.minimum(backward.searchsorted(forward), len(backward) - 1)] == forward


def keep_entries(edges: Csr, keep: Mask) -> Csr:
    kept = np.flatnonzero(keep)
    return Csr(kept.searchsorted(edges.starts), edges.indices[kept], edges.column_count)


def strong_components(edges: Csr, budget: Budget) -> Ints:
    """For each node, a number that it shares with the nodes that it reaches and that reach it."""
    labels, *scratch = integers(6, edges.row_count)
    _run(_tarjan, edges, budget, labels, *scratch)
    return labels


def within_components(edges: Csr, labels: Ints) -> Mask:
    """Which edges join two nodes of one label."""
    return np.repeat(labels, edges.lengths()) == labels[edges.indices]


def on_cycles(edges: Csr, budget: Budget) -> Mask:
    """Which edges lie on a cycle."""
    return within_components(edges, strong_components(edges, budget))


def quick_feedback_set(edges: Csr, budget: Budget) -> Ints:
    """Nodes without which no cycle is left."""
    return np.flatnonzero(_depth_first(edges, integers(edges.row_count), False, budget)[1])


def quick_lower_bound(edges: Csr, budget: Budget) -> int:
    """How many nodes must go: all but one of each two-way clique, and one of each further cycle."""
    two_way = keep_entries(edges, two_way_entries(edges))
    states, cliques = integers(edges.row_count), edges.row_count
    if len(two_way.indices):
        cliques = int(greedy_bounds(two_way, budget)[1].sum())
        states[two_way.lengths() > 0] = _DROPPED
    return edges.row_count - cliques + _depth_first(edges, states, True, budget)[0]


def _depth_first(edges: Csr, states: Nodes, whole: bool, budget: Budget) -> tuple[int, Mask]:
    path, cursors = integers(2, edges.row_count)
    count = _run(_break_cycles, edges, budget, states, path, cursors, whole)
    return count, states == _DROPPED


def _run(sweep: Callable[..., int], edges: Csr, budget: Budget, *rest: Any) -> int:
    return quickest(sweep, extent(edges), budget)(edges.starts, edges.indices, *rest)


@kernel
def _break_cycles(
    starts: Counts, indices: Nodes, states: Nodes, path: Nodes, cursors: Nodes, whole: bool
) -> int:
    """Search depth first, and count the nodes that close a cycle with the path.

    Each is dropped; if `whole`, its shortest such cycle is, so that the cycles are disjoint.
    """
    count = 0
    for root in range(len(states)):
        depth, node = 0, root
        while True:
            if states[node] == _NEW:
                nearest = 0
                for other in indices[starts[node] : starts[node + 1]]:
                    if states[other] > nearest:
                        nearest = states[other]
                if nearest:
                    count += 1
                    states[node] = _DROPPED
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
    return count


@kernel
def _tarjan(
    starts: Counts,
    indices: Nodes,
    labels: Nodes,
    lows: Nodes,
    places: Nodes,
    stack: Nodes,
    path: Nodes,
    cursors: Nodes,
) -> int:
    """Tarjan's search. Labels, and places on the stack, count from 1."""
    count = height = 0
    for root in range(len(labels)):
        depth, path[0] = (-1 if labels[root] else 0), root
        while depth >= 0:
            node = path[depth]
            if not places[node]:
                stack[height] = node
                height += 1
                places[node] = lows[node] = height
            place = starts[node] + cursors[node]
            if place == starts[node + 1]:
                depth -= 1
                if lows[node] == places[node]:
                    count += 1
                    while height >= places[node]:
                        height -= 1
                        labels[stack[height]] = count
                continue
            other = indices[place]
            if not places[other]:  # This edge is looked at again on the way back.
                depth += 1
                path[depth] = other
                continue
            cursors[node] += 1
            if not labels[other] and lows[other] < lows[node]:
                lows[node] = lows[other]
    return count
