"""The chance that a node is seen, which importance-weighted estimates divide by."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.graph import FeedbackGraph
from fbtool.kernels import inlined_kernel, kernel_with
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.sparse import Floats

_PARTS, _ROUNDER = 2.0**50, 2.0**52
_ALL_SURE = np.empty(0)
"""One array for all runs, so that it does not count as a learner's state."""


def kernel_probabilities(probabilities: Floats | None) -> Floats:
    """A graph's probabilities for `edge_chance`. A sure graph gives an empty array."""
    return _ALL_SURE if probabilities is None else probabilities


@inlined_kernel
def edge_chance(probabilities: Floats, edge: int) -> float:
    return probabilities[edge] if len(probabilities) else 1.0


@compilable
class InNeighbours(NamedTuple):
    """Sums weights over a node's in-neighbours: from lists, or on a dense graph from a matrix.

    The matrix is summed on vector units, which makes a round nearly three times as fast at K = 200.
    """

    ignores_edges: bool
    """Whether the learner takes the graph for a bandit's, and uses only its own loss."""
    seen_by_all: NDArray[np.bool_]
    starts: Counts
    sources: Nodes
    matrix: NDArray[np.uint8]
    parts: Floats
    """For the matrix: the weights in whole parts of their total, which sum alike in any order."""
    probabilities: Floats
    """If some edges are uncertain: that of each entry of `sources`."""

    def used(self, seen: Nodes, action: int) -> tuple[int, int]:
        """The range of places in `seen` whose losses the learner uses."""
        if not self.ignores_edges:
            return 0, len(seen)
        for place in range(len(seen)):
            if seen[place] == action:
                return place, place + 1
        return 0, 0  # The decision was dropped.

    def set_weights(self, w: Floats, whole: float) -> None:
        """Call this before `weigh`, whenever the weights have changed."""
        scale = _PARTS / whole
        for node in range(len(self.parts)):
            self.parts[node] = (w[node] * scale + 0.75 + _ROUNDER) - _ROUNDER

    def weigh(self, node: int, w: Floats, whole: float) -> float:
        """Σ w(u) × P(u sees the node), where `w` sums to `whole`."""
        if self.ignores_edges:
            return w[node]
        if self.seen_by_all[node]:
            return whole
        if len(self.matrix):
            return _masked_sum(self.matrix[node], self.parts) * (whole / _PARTS)
        total = 0.0
        for edge in range(self.starts[node], self.starts[node + 1]):
            total += w[self.sources[edge]] * edge_chance(self.probabilities, edge)
        return total


@kernel_with(fastmath={"reassoc", "nsz"})
def _masked_sum(mask: NDArray[np.uint8], values: Floats) -> float:
    total = 0.0
    for place in range(len(mask)):
        value = values[place]
        total += value if mask[place] else 0.0
    return total


def in_neighbours(graph: FeedbackGraph, ignores_edges: bool = False) -> InNeighbours:
    count, lists = graph.node_count, graph.seen_by
    seen_by_all = (lists.lengths() == count) & graph.is_sure
    matrix, parts = np.empty((0, count), np.uint8), np.zeros(0)
    if graph.is_sure and count >= 64 and graph.edge_count > count**2 / 5 and not ignores_edges:
        matrix = lists.to_dense().view(np.uint8)
        parts = np.zeros(0 if seen_by_all.all() else count)
    rows = lists.starts, lists.indices.view(np.uint32)
    probabilities = kernel_probabilities(graph.seen_by_probabilities)
    return InNeighbours(ignores_edges, seen_by_all, *rows, matrix, parts, probabilities)
