"""A digraph that shrinks by a rule which keeps some least feedback vertex set."""

import heapq
from collections.abc import Collection, Iterable
from itertools import pairwise

import numpy as np

from fbtool.budget import Budget
from fbtool.sparse import Csr, Ints

_MOST_CLIQUE_NODES = 32
_NODES_BETWEEN_POLLS = 1024


class Shrinking:
    """A digraph without loops. `dropped`, with a feedback set of what is left, is one of all."""

    def __init__(self, edges: Csr) -> None:
        self.outs, self.ins = neighbour_sets(edges), neighbour_sets(edges.transposed())
        self.dropped: list[int] = []
        self._pending = set(range(edges.row_count))

    def reduce(self, budget: Budget) -> tuple[Ints, Csr]:
        """Apply the rule while it applies. Returns the nodes left, and the graph on them."""
        self._settle_nodes(budget)
        edges = as_rows(self.outs, len(self.outs))
        left = edges.lengths() + edges.column_counts() > 0
        return np.flatnonzero(left), edges.induced(left)

    def drop_greedily(self, first: Iterable[int], budget: Budget) -> Ints:
        """A feedback set: `first`, then always the node with the most paths through it."""
        for node in first:
            self._drop(node)
        self._settle_nodes(budget)
        queue = [(self._rank(node), node) for node, outs in enumerate(self.outs) if outs]
        heapq.heapify(queue)
        while queue and not budget.expired:
            rank, node = heapq.heappop(queue)
            if self._rank(node) <= rank:
                self._drop(node)
                self._settle_nodes(budget)
            elif self.outs[node]:
                heapq.heappush(queue, (self._rank(node), node))
        unsettled = [node for node, outs in enumerate(self.outs) if outs]
        return np.array(self.dropped + unsettled, dtype=np.int64)

    def _rank(self, node: int) -> int:
        return -len(self.outs[node]) * len(self.ins[node])

    def _settle_nodes(self, budget: Budget) -> None:
        """Keep each node whose ways in, or ways out, come from one two-way clique.

        At most one node of that clique stays, and dropping it is as good as dropping this one.
        """
        turns = 0
        while self._pending:
            turns += 1
            if turns % _NODES_BETWEEN_POLLS == 0 and budget.expired:
                return
            node = self._pending.pop()
            if self._is_clique(self.outs[node]) or self._is_clique(self.ins[node]):
                self._bypass(node)

    def _is_clique(self, nodes: set[int]) -> bool:
        size = len(nodes)
        return size < 2 or (
            size <= _MOST_CLIQUE_NODES
            and all(len(self.outs[node] & nodes) == size - 1 for node in nodes)
        )

    def _bypass(self, node: int) -> None:
        for other in self.outs[node] & self.ins[node]:
            self._drop(other)
        sources, targets = self._detach(node)
        for source in sources:
            self.outs[source] |= targets
        for target in targets:
            self.ins[target] |= sources

    def _drop(self, node: int) -> None:
        self.dropped.append(node)
        self._detach(node)

    def _detach(self, node: int) -> tuple[set[int], set[int]]:
        sources, targets = self.ins[node], self.outs[node]
        self.ins[node], self.outs[node] = set(), set()
        for source in sources:
            self.outs[source].remove(node)
        for target in targets:
            self.ins[target].remove(node)
        self._pending.update(sources, targets)
        return sources, targets


def as_rows(sets: Collection[Collection[int]], node_count: int) -> Csr:
    rows = np.repeat(np.arange(len(sets)), np.fromiter(map(len, sets), np.int64))
    nodes = np.array([node for members in sets for node in members], dtype=np.int64)
    return Csr.from_pairs(rows, nodes, (len(sets), node_count))


def neighbour_sets(edges: Csr) -> list[set[int]]:
    indices = edges.indices.tolist()
    return [set(indices[start:end]) for start, end in pairwise(edges.starts.tolist())]
