"""The branch-and-bound search of one graph, which is advanced a slice at a time."""

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.bits import Words, bit
from fbtool.solvers.independent.search import BEST, Search, explore, new_search
from fbtool.solvers.kernel_arrays import Counts, Nodes, integers
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Ints

_MAX_SPARSE_DEGREE = 7
"""The mean degree up to which removing funnels during the search pays."""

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

    def __init__(self, graph: Csr, budget: Budget) -> None:
        size = graph.row_count
        self._rank = integers(size)
        adjacency = np.zeros((size, (size + 63) // 64), dtype=np.uint64)
        arrange = quickest(_arrange, size**2 + extent(graph), budget)
        arrange(graph.starts, graph.indices, graph.lengths(), self._rank, adjacency)
        sparse = size > 64 and len(graph.indices) <= _MAX_SPARSE_DEGREE * size
        self._start = lambda: new_search(adjacency.copy(), sparse=sparse)
        self._search = self._start()
        self._probe: Search | None = None
        self.finished = False

    def advance(self, best: Ints, work: int, budget: Budget) -> Ints:
        """Search for about `work`. Returns `best`, or a larger set."""
        search = self._search
        search.counts[BEST] = len(best)
        self.finished = quickest(explore, work, budget)(search, work)
        return (
            np.flatnonzero(search.chosen[self._rank]) if search.counts[BEST] > len(best) else best
        )

    def probe(self, lower: int, upper: int, work: int, budget: Budget) -> int:
        """Work on a bound a little under `upper`, and return the least that is proved.

        Ruling out sets far above α takes a far smaller tree than settling α, so this narrows the
        interval of a graph whose search will not end in time.
        """
        if self._probe is None:
            self._probe = self._start()
            self._probe.counts[BEST] = upper - max((upper - lower) // _PROBE_STEPS, 1)
        if quickest(explore, work, budget)(self._probe, work):
            upper = min(upper, int(self._probe.counts[BEST]))
            self._probe = None
        return upper
