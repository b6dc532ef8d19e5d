"""A first interval in linear time: a maximal independent set, and a partition into cliques."""

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.kernel_arrays import Counts, Nodes, flags, integers
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Mask


@kernel
def _sweep(
    starts: Counts,
    indices: Nodes,
    order: Counts,
    chosen: Mask,
    leads: Mask,
    scratch: tuple[Nodes, ...],
) -> None:
    """Each node in turn joins the set if it can, and the largest clique that it can."""
    # Cliques are numbered from 1, so that 0 stands for a node whose turn has not come.
    clique_of, size, seen, blocked = scratch
    count = 0
    for node in order:
        row = indices[starts[node] : starts[node + 1]]
        best = 0
        for other in row:
            clique = clique_of[other]
            seen[clique] += 1
            if seen[clique] == size[clique] and size[clique] > size[best]:
                best = clique
        chosen[node] = not blocked[node]
        for other in row:
            seen[clique_of[other]] = 0
        if chosen[node]:
            for other in row:
                blocked[other] = 1
        if not best:
            count += 1
            best = count
            leads[node] = True
        clique_of[node] = best
        size[best] += 1


def greedy_bounds(graph: Csr, budget: Budget) -> tuple[Mask, Mask]:
    """An independent set, and one node from each clique of a partition. Low degrees go first."""
    size = graph.row_count
    chosen, leads = flags(size), flags(size)
    order = np.argsort(np.minimum(graph.lengths(), 2**16 - 1).astype(np.uint16), kind="stable")
    sweep = quickest(_sweep, 2 * extent(graph), budget)
    sweep(graph.starts, graph.indices, order, chosen, leads, tuple(integers(4, size + 1)))
    return chosen, leads


@kernel
def _spread(starts: Counts, indices: Nodes, queue: Nodes, seen: Mask, blocked: Mask) -> None:
    head = tail = 0
    for root in range(len(seen)):
        if not seen[root]:
            seen[root], queue[tail] = True, root
            tail += 1
        while head < tail:
            node = queue[head]
            head += 1
            for other in indices[starts[node] : starts[node + 1]]:
                blocked[other] |= not blocked[node]
                if not seen[other]:
                    seen[other], queue[tail] = True, other
                    tail += 1


def breadth_first_set(graph: Csr, budget: Budget) -> Mask:
    """The greedy independent set in breadth-first order: a whole side of a bipartite component.

    Local search does not find that side in a large grid or hypercube whose nodes are shuffled.
    """
    size = graph.row_count
    blocked = flags(size)
    spread = quickest(_spread, extent(graph), budget)
    spread(graph.starts, graph.indices, integers(size), flags(size), blocked)
    return ~blocked
