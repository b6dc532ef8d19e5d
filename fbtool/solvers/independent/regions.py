"""A bound for graphs made of communities: α is at most the sum of α over any partition.

A region is loose if it holds a larger independent set than its share of the incumbent. That set
must clash with the incumbent across the border, or else it improves on it. Moving one end of such
an edge across the border often tightens the region. With no region loose, the incumbent is optimal.
"""

from collections.abc import Callable, Iterator
from itertools import takewhile

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.independent.communities import find_communities
from fbtool.solvers.kernel_arrays import counters, flags
from fbtool.solvers.solution import Incumbent, Solution
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Ints, Mask

Solver = Callable[[Csr, Budget], Solution]
"""Bounds α of a region, with little work."""

_MAX_REGION = 350
_MAX_EXTENT = 3_000_000
_MAX_BORDER_SHARE = 0.25
_PATIENCE = 15
"""The moves per region that may go by without progress."""


def bound_by_regions(graph: Csr, incumbent: Incumbent, solve: Solver) -> Iterator[int]:
    """Improve `incumbent` for as long as that goes well. Yields its bound after each step."""
    if graph.row_count <= _MAX_REGION or extent(graph) > _MAX_EXTENT:
        return
    labels = find_communities(graph, _MAX_REGION, incumbent.budget)
    if np.mean(labels[graph.entry_rows()] != labels[graph.indices]) <= _MAX_BORDER_SHARE:
        steps = Regions(graph, labels, incumbent, solve).tighten()
        yield from takewhile(lambda _: not incumbent.budget.expired, steps)


class Regions:
    """A partition, with a bound and an independent set for each region."""

    def __init__(self, graph: Csr, labels: Ints, incumbent: Incumbent, solve: Solver) -> None:
        self._graph, self._labels, self._incumbent, self._solve = graph, labels, incumbent, solve
        self._uppers = counters(int(labels.max()) + 1)
        self._chosen = flags(graph.row_count)
        self._random = np.random.default_rng(0)

    def tighten(self) -> Iterator[int]:
        for region in range(len(self._uppers)):
            self._adopt(region, self._bound(region))
            yield self._incumbent.bound
        idle, least_gap = 0, self._graph.row_count
        while idle < _PATIENCE * len(self._uppers):
            upper = int(self._uppers.sum())
            self._incumbent.prove(upper)
            gap = upper - self._incumbent.size
            idle, least_gap = (0, gap) if gap < least_gap else (idle + 1, least_gap)
            yield self._incumbent.bound
            self._treat_loose_region()

    def _bound(self, region: int) -> Solution:
        return self._solve(self._graph.induced(self._labels == region), self._incumbent.budget)

    def _adopt(self, region: int, bounds: Solution) -> None:
        nodes = np.flatnonzero(self._labels == region)
        self._uppers[region] = bounds.upper
        self._chosen[nodes] = False
        self._chosen[nodes[bounds.members]] = True

    def _shares(self, chosen: Mask) -> Ints:
        return np.bincount(self._labels[chosen], minlength=len(self._uppers))

    def _treat_loose_region(self) -> None:
        best = flags(self._graph.row_count)
        best[self._incumbent.members] = True
        loose = np.flatnonzero(self._shares(self._chosen) > self._shares(best))
        if not len(loose):
            return
        inside = self._labels == self._random.choice(loose)
        mixed = np.where(inside, self._chosen, best)
        members = np.flatnonzero(mixed & inside)
        rows = self._graph.take_rows(members)
        clashes = np.flatnonzero(mixed[rows.indices])
        if len(clashes):
            entry = self._random.choice(clashes)
            ends = [members[rows.entry_rows()[entry]], rows.indices[entry]]
            node, other = self._random.permutation(ends)
            self._try_move(node, int(self._labels[other]))
        else:
            self._incumbent.offer(np.flatnonzero(mixed))

    def _try_move(self, node: int, target: int) -> None:
        """Move the node, unless that raises the bound."""
        source = int(self._labels[node])
        self._labels[node] = target
        smaller, larger = self._bound(source), self._bound(target)
        if smaller.upper + larger.upper > self._uppers[source] + self._uppers[target]:
            self._labels[node] = source
        else:
            self._adopt(source, smaller)
            self._adopt(target, larger)
