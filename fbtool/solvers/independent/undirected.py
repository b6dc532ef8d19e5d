"""The undirected graph behind a directed one."""

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters
from fbtool.solvers.work import extent
from fbtool.sparse import Csr


@kernel
def _transpose(starts: Counts, indices: Nodes, ends: Counts, sources: Nodes) -> None:
    """List the sources of each node's edges. Node v's list ends at `ends[v + 1]`."""
    for target in indices:
        ends[target + 2] += 1
    for node in range(2, len(ends)):
        ends[node] += ends[node - 1]
    for node in range(len(starts) - 1):
        for target in indices[starts[node] : starts[node + 1]]:
            sources[ends[target + 1]] = node
            ends[target + 1] += 1


@kernel
def _merge(
    starts: Counts, indices: Nodes, ends: Counts, sources: Nodes, new_starts: Counts, both: Nodes
) -> None:
    """Merge each node's two sorted lists, dropping the node itself. The steps do not branch."""
    _transpose(starts, indices, ends, sources)
    size = 0
    for node in range(len(starts) - 1):
        outward = indices[starts[node] : starts[node + 1]]
        inward = sources[ends[node] : ends[node + 1]]
        left = right = 0
        while left < len(outward) and right < len(inward):
            target, source = int(outward[left]), int(inward[right])
            both[size] = least = min(target, source)
            size += least != node
            left += target <= source
            right += source <= target
        for other in outward[left:] if left < len(outward) else inward[right:]:
            both[size] = other
            size += 1
        new_starts[node + 1] = size


def undirected(edges: Csr, budget: Budget) -> Csr:
    """Both directions of every edge that is not a loop."""
    size, entries = edges.row_count, len(edges.indices)
    sources, both = np.empty(entries, dtype=np.int32), np.empty(2 * entries, dtype=np.int32)
    starts = counters(size + 1)
    merge = quickest(_merge, 3 * extent(edges), budget)
    merge(edges.starts, edges.indices, counters(size + 2), sources, starts, both)
    return Csr(starts, both[: starts[-1]], size)
