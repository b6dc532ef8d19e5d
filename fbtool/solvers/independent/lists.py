"""A graph as adjacency lists, in which nodes can be removed and edges added.

A removed node stays in its neighbours' lists until a scan meets it there.
"""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters
from fbtool.sparse import Csr, Mask

_USED, WORK = range(2)


class Lists(NamedTuple):
    """A node's list is `pool[begin:end]`, and may grow in place up to `limit`."""

    pool: Nodes
    begin: Counts
    end: Counts
    limit: Counts
    degree: Nodes
    alive: Mask
    counts: Counts


def new_lists(graph: Csr) -> Lists:
    entries = len(graph.indices)
    pool = np.empty(4 * entries + 1000, dtype=np.int32)  # Pages cost nothing until written.
    pool[:entries] = graph.indices
    counts = counters(2)
    counts[_USED] = entries
    ends = graph.starts[1:]
    degree, alive = graph.lengths().astype(np.int32), np.ones(graph.row_count, dtype=bool)
    return Lists(pool, graph.starts[:-1].copy(), ends.copy(), ends.copy(), degree, alive, counts)


def remaining_graph(lists: Lists) -> Csr:
    """The nodes that are alive, renumbered in their order."""
    nodes, size = np.flatnonzero(lists.alive), len(lists.alive)
    # Row 2i of this matrix is node i's list. The odd rows are never read.
    pool = Csr(np.column_stack((lists.begin, lists.end)).ravel(), lists.pool, size)
    rows = pool.take_rows(2 * nodes).keep_columns(lists.alive)
    return Csr.from_pairs(rows.entry_rows(), rows.indices, (len(nodes), len(nodes)))


@inlined_kernel
def span(lists: Lists, node: int) -> slice:
    """Where the node's living neighbours stand in the pool."""
    begin, end = lists.begin[node], lists.end[node]
    lists.counts[WORK] += 1 + end - begin
    if end - begin > lists.degree[node] or not lists.alive[node]:
        row, end = lists.pool[begin:end], begin
        for other in row:  # Without a branch, which would be taken at random.
            lists.pool[end] = other
            end += lists.alive[other]
        lists.end[node] = end
    return slice(begin, end)


@kernel
def adjacent(lists: Lists, node: int, other: int) -> bool:
    if lists.end[node] - lists.begin[node] > lists.end[other] - lists.begin[other]:
        node, other = other, node
    # From the end, where an edge that was just added between two hubs stands.
    position, begin = lists.end[node] - 1, lists.begin[node]
    while position >= begin and lists.pool[position] != other:
        position -= 1
    lists.counts[WORK] += lists.end[node] - position
    return bool(position >= begin)


@inlined_kernel
def can_merge(lists: Lists, node: int, into: int) -> bool:
    """Whether the pool is sure to have room for joining `into` to all of the node's neighbours."""
    entries = lists.degree[into] + lists.degree[node]
    for other in lists.pool[span(lists, node)]:
        entries += lists.degree[other] + 1
    return bool(lists.counts[_USED] + 4 * entries <= len(lists.pool))


@kernel
def append(lists: Lists, node: int, other: int) -> None:
    """Add one direction of an edge."""
    if lists.end[node] == lists.limit[node]:
        position = lists.counts[_USED]
        row = lists.pool[span(lists, node)]
        lists.begin[node] = position
        for place in range(len(row)):
            lists.pool[position + place] = row[place]
        lists.end[node] = position + len(row)
        lists.limit[node] = lists.counts[_USED] = position + 2 * len(row) + 2
    lists.pool[lists.end[node]] = other
    lists.end[node] += 1
    lists.degree[node] += 1
