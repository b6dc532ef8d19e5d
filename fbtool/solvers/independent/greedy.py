"""A first interval in linear time: a maximal independent set, and a partition into cliques."""

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.components import component_labels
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
            blocked[other] |= chosen[node]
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


def bipartite_sides(graph: Csr, budget: Budget) -> Mask:
    """One side of each bipartite component. Local search does not find that in a shuffled grid.

    Make two copies of the nodes, and let every edge cross between them. A node's copies are then
    connected only through an odd cycle, and otherwise its side decides which is in which component.
    """
    size = graph.row_count
    starts = np.concatenate((graph.starts, graph.starts[1:] + len(graph.indices)))
    indices = np.concatenate((graph.indices + np.int32(size), graph.indices))
    labels = component_labels(starts, indices, budget)
    return labels[:size] < labels[size:]
