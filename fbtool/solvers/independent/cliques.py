"""Maximal cliques that cover every edge: the rows of the linear program."""

from typing import NamedTuple

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.highs import MAX_ENTRIES
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, flags, integers
from fbtool.solvers.work import run_to_end
from fbtool.sparse import Csr, Mask

_NODE, _ENTRY, _USED, _CLIQUES = range(4)


class _Growth(NamedTuple):
    starts: Counts
    indices: Nodes
    covered: Mask
    members: Nodes
    clique_of: Nodes
    touches: Nodes  # How many members of the growing clique each node is or touches.
    fresh: Nodes  # How many of those edges no clique covers yet; negative for a member.
    counts: Counts


@inlined_kernel
def _next_member(growth: _Growth, last: int, size: int) -> tuple[int, int]:
    """The candidate that covers the most new edges, or -1, and the work done to break ties.

    The third member decides the most, so there a tie goes to the one that keeps most candidates.
    """
    starts, indices, touches = growth.starts, growth.indices, growth.touches
    best = most_fresh = most_kept = -1
    work = 0
    for node in indices[starts[last] : starts[last + 1]]:
        if touches[node] == size and growth.fresh[node] >= max(most_fresh, 0):
            kept = 0
            if size == 2:
                work += starts[node + 1] - starts[node]
                for other in indices[starts[node] : starts[node + 1]]:
                    kept += touches[other] == size
            if growth.fresh[node] > most_fresh or kept > most_kept:
                best, most_fresh, most_kept = node, growth.fresh[node], kept
    return best, work


@inlined_kernel
def _grow(growth: _Growth, node: int, second: int) -> int:
    """Grow an edge into a maximal clique. Returns the work done."""
    starts, indices, covered, members, clique_of, touches, fresh, counts = growth
    first = counts[_USED]
    size = work = 0
    while node >= 0:
        members[first + size], clique_of[first + size] = node, counts[_CLIQUES]
        size += 1
        touches[node] += 1
        fresh[node] = -len(fresh)
        for entry in range(starts[node], starts[node + 1]):
            touches[indices[entry]] += 1
            fresh[indices[entry]] += not covered[entry]
        work += 4 * (starts[node + 1] - starts[node])
        node, spent = (second, 0) if size == 1 else _next_member(growth, node, size)
        work += spent
    for member in members[first : first + size]:
        for entry in range(starts[member], starts[member + 1]):
            covered[entry] |= touches[indices[entry]] == size
    for member in members[first : first + size]:
        for other in indices[starts[member] : starts[member + 1]]:
            touches[other] = fresh[other] = 0
    counts[_USED] += size
    counts[_CLIQUES] += 1
    return work


@kernel
def _cover_edges(growth: _Growth, work: int) -> bool:
    starts, counts = growth.starts, growth.counts
    while counts[_ENTRY] < len(growth.indices) and counts[_USED] <= MAX_ENTRIES:
        if work <= 0:
            return False
        entry = counts[_ENTRY]
        counts[_ENTRY] += 1
        work -= 1
        while starts[counts[_NODE] + 1] <= entry:
            counts[_NODE] += 1
        if not growth.covered[entry]:
            work -= _grow(growth, counts[_NODE], growth.indices[entry])
    return True


def edge_cliques(graph: Csr, budget: Budget) -> Csr | None:
    """A row a clique; None if there are more than HiGHS takes, or the budget runs out."""
    size = graph.row_count
    counts = counters(4)
    members, clique_of = np.empty((2, MAX_ENTRIES + size), dtype=np.int32)
    touches, fresh = integers(2, size)
    covered = flags(len(graph.indices))
    growth = _Growth(
        graph.starts, graph.indices, covered, members, clique_of, touches, fresh, counts
    )
    if not run_to_end(_cover_edges, budget, growth) or counts[_USED] > MAX_ENTRIES:
        return None
    used = counts[_USED]
    return Csr.from_pairs(clique_of[:used], members[:used], (int(counts[_CLIQUES]), size))
