"""Groups of nodes with few edges between them, by the Louvain method with a cap on their size."""

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Ints

_MAX_SWEEPS = 6
_SIZE, _VOLUME, _LINKS = range(3)


@kernel
def _move_nodes(
    starts: Counts, indices: Nodes, label: Counts, own: Counts, sums: Counts, max_size: int
) -> bool:
    """Move each node to the group that raises modularity most. Returns whether any moved.

    `own` holds each node's size and volume. `sums` holds each group's, and a row of zeros.
    """
    size, volume, links = sums[_SIZE], sums[_VOLUME], sums[_LINKS]
    total = sum(own[_VOLUME])
    moved = False
    for node in range(len(label)):
        row = indices[starts[node] : starts[node + 1]]
        for other in row:
            links[label[other]] += 1
        best = label[node]
        size[best] -= own[_SIZE, node]
        volume[best] -= own[_VOLUME, node]
        top = links[best] * total - volume[best] * own[_VOLUME, node]
        for other in row:
            group = label[other]
            gain = links[group] * total - volume[group] * own[_VOLUME, node]
            if gain > top and size[group] + own[_SIZE, node] <= max_size:
                best, top = group, gain
        for other in row:
            links[label[other]] = 0
        moved |= best != label[node]
        label[node] = best
        size[best] += own[_SIZE, node]
        volume[best] += own[_VOLUME, node]
    return moved


def find_communities(graph: Csr, max_size: int, budget: Budget) -> Ints:
    """Each node's group, numbered from 0."""
    labels: Ints = np.arange(graph.row_count)
    own = np.stack((np.ones(graph.row_count, dtype=np.int64), graph.lengths()))
    starts, indices = graph.starts, graph.indices
    while not budget.expired:
        count = own.shape[1]
        label, sums = np.arange(count), np.vstack((own, counters(count)))
        for _ in range(_MAX_SWEEPS):
            move = quickest(_move_nodes, extent(graph), budget)
            if not move(starts, indices, label, own, sums, max_size) or budget.expired:
                break
        groups, label = np.unique(label, return_inverse=True)
        if len(groups) == count:
            break
        # Groups become the nodes of the next level. Repeated edges stand for weights.
        labels, own = label[labels], np.ascontiguousarray(sums[:_LINKS, groups])
        heads, tails = np.repeat(label, np.diff(starts)), label[indices]
        between = np.flatnonzero(heads != tails)
        between = between[np.argsort(heads[between], kind="stable")]
        starts = np.searchsorted(heads[between], np.arange(len(groups) + 1))
        indices = tails[between].astype(np.int32)
    return labels
