"""Branch and bound over bitsets, on an explicit stack, so that it can pause.

On a dense graph it branches on just the nodes that the bound cannot absorb. On a sparse one it
removes funnels at every level, and branches on a node of the highest degree: in, then out.
"""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.bits import ONE, Words, bit, lowest_bit
from fbtool.solvers.independent.bound import Clauses, find_excess, new_clauses
from fbtool.solvers.independent.funnel import unfold
from fbtool.solvers.independent.trail import Trail, new_trail, reduce, strike, toggle_edges
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, flags, integers
from fbtool.sparse import Mask

BEST, _DEPTH, _STEPS = range(3)

_DENSE_PATIENCE = 4
_SPARSE_PATIENCE = 2
_STALE = -1


class Search(NamedTuple):
    """`chosen` is the last set that this search found. `counts[BEST]` may be raised at a pause."""

    trail: Trail
    clauses: Clauses
    sparse: bool
    chosen: Mask
    counts: Counts
    # For each level of the stack:
    candidates: Words
    branches: Words
    step_count: Nodes
    bounded_at: Nodes


def new_search(adjacency: Words, *, sparse: bool) -> Search:
    size, words = adjacency.shape
    candidates, branches = np.zeros((2, size + 1, words), dtype=np.uint64)
    candidates[0] = ~np.uint64(0)
    candidates[0, -1] >>= np.uint64(-size % 64)
    step_count, bounded_at = integers(2, size + 1)
    bounded_at[0] = _STALE
    shared = new_trail(adjacency), new_clauses(size), sparse, flags(size), counters(3)
    return Search(*shared, candidates, branches, step_count, bounded_at)


@inlined_kernel
def _last_member(nodes: Words) -> int:
    for word in range(len(nodes) - 1, -1, -1):
        members = nodes[word]
        if members:
            while members & (members - ONE):
                members &= members - ONE
            return 64 * word + lowest_bit(members)
    return -1


@inlined_kernel
def _visit(search: Search, depth: int) -> None:
    """Reduce and bound the level, and choose its branches."""
    trail, clauses, counts = search.trail, search.clauses, search.counts
    nodes, branches = search.candidates[depth], search.branches[depth]
    clauses.work[0] += 20
    count, top, patience = int(search.step_count[depth]), -1, _DENSE_PATIENCE
    if search.sparse:
        clauses.work[0] += len(trail.adjacency) * (2 + len(nodes))
        count, top = reduce(trail, count, nodes)
        patience = _SPARSE_PATIENCE
    counts[_STEPS] = search.step_count[depth] = count
    if count > counts[BEST] and _last_member(nodes) < 0:
        counts[BEST] = count
        for node in range(len(search.chosen)):
            search.chosen[node] = False
        unfold(trail.steps, count, search.chosen)
    found = find_excess(clauses, trail.adjacency, nodes, counts[BEST] - count, branches, patience)
    search.bounded_at[depth] = counts[BEST]
    if search.sparse and found == patience:
        for word in range(len(nodes)):
            branches[word] = 0
        branches[top >> 6] = bit(top)


@kernel
def explore(search: Search, work: int) -> bool:
    """Look for a set larger than `counts[BEST]`, until the tree or the work is used up."""
    trail, counts = search.trail, search.counts
    depth = counts[_DEPTH]
    search.clauses.work[0] = 0
    while depth >= 0 and search.clauses.work[0] < work:
        while counts[_STEPS] > search.step_count[depth]:
            counts[_STEPS] -= 1
            if trail.steps.rim_size[counts[_STEPS]]:
                toggle_edges(trail, counts[_STEPS])
        if search.bounded_at[depth] != counts[BEST]:
            _visit(search, depth)
        node = _last_member(search.branches[depth])
        if node < 0:
            depth -= 1
            continue
        if search.sparse:
            search.bounded_at[depth] = _STALE
        search.branches[depth, node >> 6] ^= bit(node)
        search.candidates[depth, node >> 6] ^= bit(node)
        depth += 1
        for word in range(search.candidates.shape[1]):
            search.candidates[depth, word] = search.candidates[depth - 1, word]
        strike(trail.adjacency, node, search.candidates[depth])
        trail.steps.taken[counts[_STEPS]] = node
        trail.steps.rim_size[counts[_STEPS]] = 0
        counts[_STEPS] += 1
        search.step_count[depth] = counts[_STEPS]
        search.bounded_at[depth] = _STALE
    counts[_DEPTH] = depth
    return bool(depth < 0)
