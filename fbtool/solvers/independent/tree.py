"""The branch-and-bound search of one graph, which is advanced a slice at a time."""

import numpy as np

from fbtool.kernels import kernel, quickest
from fbtool.solvers.bits import Words, bit
from fbtool.solvers.independent.search import BEST, Search, explore, new_search
from fbtool.solvers.kernel_arrays import Counts, Nodes, integers
from fbtool.solvers.solution import Incumbent
from fbtool.solvers.work import extent
from fbtool.sparse import Csr

_PROBE_STEPS = 10
_MAX_NODES = 1500
_MAX_DENSE_NODES = 8000


def is_searchable(graph: Csr) -> bool:
    """Whether the graph is small or dense enough to hold as bitsets."""
    size = graph.row_count
    return size <= _MAX_NODES or (size <= _MAX_DENSE_NODES and size**2 <= 8 * len(graph.indices))


@kernel
def _arrange(starts: Counts, indices: Nodes, degree: Counts, rank: Nodes, adjacency: Words) -> None:
    """Give the last free place to a node of the highest remaining degree, again and again."""
    size = len(rank)
    for place in range(size - 1, -1, -1):
        top = 0
        for node in range(size):
            if degree[node] > degree[top]:
                top = node
        rank[top] = place
        degree[top] = -1
        for other in indices[starts[top] : starts[top + 1]]:
            degree[other] -= 1
    for node in range(size):
        for other in indices[starts[node] : starts[node + 1]]:
            adjacency[rank[node], rank[other] >> 6] |= bit(rank[other])


class SearchTree:
    """A graph as bitsets, with the search for α and the probes that narrow its interval."""

    def __init__(self, graph: Csr, best: Incumbent) -> None:
        size = graph.row_count
        rank, adjacency = integers(size), np.zeros((size, (size + 63) // 64), dtype=np.uint64)
        arrange = quickest(_arrange, size**2 + extent(graph), best.budget)
        arrange(graph.starts, graph.indices, graph.lengths(), rank, adjacency)
        self._best, self._nodes = best, np.argsort(rank)
        self._search = new_search(adjacency)
        self._probe: Search | None = None

    def advance(self, work: int) -> None:
        """Search for a larger set than the incumbent, for about `work`."""
        best, search = self._best, self._search
        known = search.counts[BEST] = best.size
        finished = quickest(explore, work, best.budget)(search, work)
        if search.counts[BEST] > known:
            best.offer(self._nodes[search.found[: search.counts[BEST]]])
        if finished:
            best.prove(best.size)

    def probe(self, work: int) -> None:
        """Try to prove a bound a little under the incumbent's, for about `work`.

        Ruling out sets far above α takes a far smaller tree than settling α, so this narrows the
        interval of a graph whose search will not end in time.
        """
        best = self._best
        if self._probe is None:
            self._probe = new_search(self._search.adjacency)
            self._probe.counts[BEST] = best.bound - max((best.bound - best.size) // _PROBE_STEPS, 1)
        if quickest(explore, work, best.budget)(self._probe, work):
            best.prove(int(self._probe.counts[BEST]))
            self._probe = None
