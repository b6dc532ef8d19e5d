"""A graph as adjacency lists, in which nodes can be removed and edges added.

A removed node stays in its neighbours' lists until a scan meets it there.
"""

from typing import NamedTuple

import numpy as np

from fbtool.solvers.independent.pace import Counts, Nodes, counters, inlined, routine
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
    nodes = np.flatnonzero(lists.alive)
    # Spans of the pool, as every second row of a matrix.
    spans = np.column_stack((lists.begin[nodes], lists.end[nodes])).ravel()
    rows = Csr(spans, lists.pool, len(lists.alive)).take_rows(np.arange(0, len(spans), 2))
    rows = rows.keep_columns(lists.alive)
    return Csr.from_pairs(rows.entry_rows(), rows.indices, (len(nodes), len(nodes)))


@inlined
def drop_dead(lists: Lists, node: int, position: int) -> bool:
    """Bring a living neighbour to this position of the node's list. False at the list's end."""
    while position < lists.end[node]:
        lists.counts[WORK] += 1
        if lists.alive[lists.pool[position]]:
            return True
        lists.end[node] -= 1
        lists.pool[position] = lists.pool[lists.end[node]]
    return False


@routine
def span(lists: Lists, node: int) -> slice:
    """Where the node's living neighbours stand in the pool."""
    position = lists.begin[node]
    if lists.end[node] - position > lists.degree[node] or not lists.alive[node]:
        while drop_dead(lists, node, position):
            position += 1
    lists.counts[WORK] += 1 + lists.degree[node]
    return slice(lists.begin[node], lists.end[node])


@routine
def adjacent(lists: Lists, node: int, other: int) -> bool:
    if lists.end[node] - lists.begin[node] > lists.end[other] - lists.begin[other]:
        node, other = other, node
    # From the end, where an edge that was just added between two hubs stands.
    for position in range(lists.end[node] - 1, lists.begin[node] - 1, -1):
        lists.counts[WORK] += 1
        if lists.pool[position] == other:
            return True
    return False


@inlined
def has_room(lists: Lists, growth: int) -> bool:
    """Whether lists with this many entries in all, new ones included, are sure to fit."""
    return bool(lists.counts[_USED] + 4 * growth <= len(lists.pool))


@routine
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
