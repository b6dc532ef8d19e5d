"""Branch and bound over bitsets, on an explicit stack, so that it can pause.

A level branches on just the nodes that the bound cannot absorb: a larger set must hold one.
"""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import kernel
from fbtool.solvers.bits import Words, bit, last_member
from fbtool.solvers.independent.bound import Clauses, find_excess, new_clauses
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, integers

BEST, _DEPTH = range(2)

_PATIENCE = 4
_STALE = -1


class Search(NamedTuple):
    """`found` starts with the last set that was found. `counts[BEST]` may be raised at a pause."""

    adjacency: Words
    clauses: Clauses
    counts: Counts
    found: Nodes
    # For each level of the stack:
    candidates: Words
    branches: Words
    taken: Nodes
    bounded_at: Nodes  # The best size at the time when the branches were chosen.


def new_search(adjacency: Words) -> Search:
    size, words = adjacency.shape
    candidates, branches = np.zeros((2, size + 1, words), dtype=np.uint64)
    candidates[0] = ~np.uint64(0)
    candidates[0, -1] >>= np.uint64(-size % 64)
    found, taken, bounded_at = integers(3, size + 1)
    bounded_at[0] = _STALE
    shared = adjacency, new_clauses(size), counters(2), found
    return Search(*shared, candidates, branches, taken, bounded_at)


@kernel
def explore(search: Search, work: int) -> bool:
    """Look for a set larger than `counts[BEST]`, until the tree or the work is used up."""
    adjacency, clauses, counts, found, candidates, branches, taken, bounded_at = search
    depth = counts[_DEPTH]
    clauses.work[0] = 0
    while depth >= 0 and clauses.work[0] < work:
        if bounded_at[depth] != counts[BEST]:
            clauses.work[0] += 20
            if depth > counts[BEST] and last_member(candidates[depth]) < 0:
                counts[BEST] = depth
                for level in range(depth):
                    found[level] = taken[level]
            limit = counts[BEST] - depth
            find_excess(clauses, adjacency, candidates[depth], limit, branches[depth], _PATIENCE)
            bounded_at[depth] = counts[BEST]
        node = last_member(branches[depth])
        if node < 0:
            depth -= 1
            continue
        taken[depth] = node
        branches[depth, node >> 6] ^= bit(node)
        candidates[depth, node >> 6] ^= bit(node)
        for word in range(candidates.shape[1]):
            candidates[depth + 1, word] = candidates[depth, word] & ~adjacency[node, word]
        depth += 1
        bounded_at[depth] = _STALE
    counts[_DEPTH] = depth
    return bool(depth < 0)
