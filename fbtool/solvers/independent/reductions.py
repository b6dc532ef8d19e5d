"""Folds nodes of low degree, and removes unconfined ones, in a sparse graph of any size."""

from typing import NamedTuple

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.independent.folding import KEPT, MERGED, NO_NODE, NODE, Steps
from fbtool.solvers.independent.lists import (
    WORK,
    Lists,
    adjacent,
    append,
    can_merge,
    new_lists,
    span,
)
from fbtool.solvers.independent.unconfined import is_unconfined
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, flags, integers
from fbtool.sparse import Csr, Mask

STEPS, _HEIGHT, _CURSOR, _SWEEPS, _REMOVED, _VISITED = range(6)

_MAX_MERGED_DEGREE = 500
_MAX_REVISITED_DEGREE = 8
_MIN_YIELD = 200
"""Sweeps go on while they remove one node in this many."""


class Reducer(NamedTuple):
    """Sweeps pass over all nodes. One that loses a neighbour, and has few left, goes on `stack`."""

    lists: Lists
    steps: Steps
    closed: Nodes  # With `touches`, working space for `is_unconfined`.
    touches: Nodes
    stack: Nodes
    stacked: Mask
    counts: Counts


def new_reducer(graph: Csr) -> Reducer:
    size = graph.row_count
    lists, (closed, touches, stack) = new_lists(graph), integers(3, size)
    return Reducer(lists, integers(size, 3), closed, touches, stack, flags(size), counters(6))


@inlined_kernel
def _remove(reducer: Reducer, node: int) -> None:
    lists, counts = reducer.lists, reducer.counts
    lists.alive[node] = False
    counts[_REMOVED] += 1
    few = _MAX_REVISITED_DEGREE if counts[_SWEEPS] else 1
    for other in lists.pool[span(lists, node)]:
        lists.degree[other] -= 1
        if lists.degree[other] <= few and not reducer.stacked[other]:
            reducer.stacked[other] = True
            reducer.stack[counts[_HEIGHT]] = other
            counts[_HEIGHT] += 1


@inlined_kernel
def _try_fold(reducer: Reducer, node: int) -> bool:
    """Fold or take the node, if it has at most two neighbours and that is cheap."""
    lists, steps, step = reducer.lists, reducer.steps, reducer.counts[STEPS]
    if lists.degree[node] > 2:
        return False
    merged = kept = NO_NODE
    for other in lists.pool[span(lists, node)]:
        merged, kept = other, merged
    if kept != NO_NODE:
        if lists.degree[merged] > lists.degree[kept]:  # The shorter list is the one to copy.
            merged, kept = kept, merged
        if lists.degree[merged] > _MAX_MERGED_DEGREE or not can_merge(lists, merged, kept):
            return False
        if adjacent(lists, merged, kept):
            _remove(reducer, kept)
            kept = NO_NODE
    steps[step, NODE], steps[step, MERGED], steps[step, KEPT] = node, merged, kept
    reducer.counts[STEPS] += 1
    _remove(reducer, node)
    if merged != NO_NODE:
        _remove(reducer, merged)
    if kept != NO_NODE:
        for far in lists.pool[span(lists, merged)]:
            if not adjacent(lists, kept, far):
                append(lists, kept, far)
                append(lists, far, kept)
    return True


@kernel
def reduce_graph(reducer: Reducer, work: int) -> bool:
    """Cheap tests remove the most: the first sweep takes leaves, and the second folds too."""
    lists, counts = reducer.lists, reducer.counts
    lists.counts[WORK] = 0
    while lists.counts[WORK] < work:
        lists.counts[WORK] += 2
        if counts[_HEIGHT]:
            counts[_HEIGHT] -= 1
            node = int(reducer.stack[counts[_HEIGHT]])
            reducer.stacked[node] = False
        elif counts[_CURSOR] < len(lists.alive):
            node = int(counts[_CURSOR])
            counts[_CURSOR] += 1
            counts[_VISITED] += lists.alive[node]
        elif counts[_SWEEPS] > 1 and _MIN_YIELD * counts[_REMOVED] <= counts[_VISITED]:
            return True
        else:
            counts[_SWEEPS] += 1
            counts[_CURSOR] = counts[_REMOVED] = counts[_VISITED] = 0
            continue
        if not lists.alive[node] or (lists.degree[node] > 1 and not counts[_SWEEPS]):
            continue
        if (
            not _try_fold(reducer, node)
            and counts[_SWEEPS] > 1
            and is_unconfined(lists, reducer.closed, reducer.touches, node)
        ):
            _remove(reducer, node)
    return False
