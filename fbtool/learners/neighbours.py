"""A graph's edges as players read them, and the chance to be seen that estimates divide by."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.graph import FeedbackGraph
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.sparse import Csr, Floats, Mask

_PARTS = 2.0**50
_ALL_SURE = np.empty(0)
"""One array for all runs, so that it does not count as a learner's state."""


@compilable
class Neighbours(NamedTuple):
    """Node v's edges are those from `starts[v]` up to `starts[v + 1]`."""

    starts: Counts
    nodes: Nodes
    """Each edge's other end."""
    probabilities: Floats
    """Of each edge; empty if all are sure."""

    def of(self, node: int) -> Nodes:
        return self.nodes[self.starts[node] : self.starts[node + 1]]

    def edge_chance(self, edge: int) -> float:
        return self.probabilities[edge] if len(self.probabilities) else 1.0

    def weight_around(self, node: int, weights: Floats) -> float:
        """The sum of the neighbours' weights, each times its edge's probability."""
        total = 0.0
        for edge in range(self.starts[node], self.starts[node + 1]):
            total += weights[self.nodes[edge]] * self.edge_chance(edge)
        return total


def out_neighbours(graph: FeedbackGraph) -> Neighbours:
    """The nodes that each action sees."""
    return _neighbours(graph.sees, graph.probabilities)


def in_neighbours(graph: FeedbackGraph) -> Neighbours:
    """The actions that see each node. Under a distribution p, `weight_around` is then its P."""
    return _neighbours(graph.seen_by, graph.seen_by_probabilities)


def _neighbours(lists: Csr, probabilities: Floats | None) -> Neighbours:
    chances = _ALL_SURE if probabilities is None else probabilities
    chances.flags.writeable = False  # Sure and uncertain graphs then share their machine code.
    return Neighbours(lists.starts, lists.indices.view(np.uint32), chances)


@compilable
class Watchers(NamedTuple):
    """The actions that see each node, as lists or, on a dense graph, as a matrix.

    The matrix is summed on vector units, which makes a round 2 to 4 times as fast at K = 100.
    """

    ignores_edges: bool
    """Whether the learner takes the graph for a bandit's, and uses only its own loss."""
    seen_by: Neighbours
    seen_by_all: Mask
    matrix: NDArray[np.uint8]
    parts: Counts
    """For the matrix: the weights in whole parts of their total, which sum alike in any order."""

    def used(self, seen: Nodes, action: int) -> tuple[int, int]:
        """The range of places in `seen` whose losses the learner uses."""
        if not self.ignores_edges:
            return 0, len(seen)
        for place in range(len(seen)):
            if seen[place] == action:
                return place, place + 1
        return 0, 0  # The decision was dropped.

    def set_weights(self, weights: Floats, total: float) -> None:
        """Call this before `weigh`, whenever the weights have changed."""
        for node in range(len(self.parts)):
            self.parts[node] = int(weights[node] * (_PARTS / total)) + 1

    def weigh(self, node: int, weights: Floats, total: float) -> float:
        """Σ w(u) × P(u sees the node), where the weights w sum to `total`."""
        if self.ignores_edges:
            return weights[node]
        if self.seen_by_all[node]:
            return total
        if not len(self.matrix):
            return self.seen_by.weight_around(node, weights)
        sees_it, parts = self.matrix[node], 0
        for action in range(len(sees_it)):
            part = self.parts[action]
            parts += part if sees_it[action] else 0
        return parts * (total / _PARTS)


def watchers_in(graph: FeedbackGraph, ignores_edges: bool = False) -> Watchers:
    count = graph.node_count
    seen_by_all = (graph.in_degrees == count) & graph.is_sure
    is_dense = graph.is_sure and count >= 64 and graph.edge_count > count**2 / 5
    has_matrix = is_dense and not (ignores_edges or seen_by_all.all())
    matrix = graph.seen_by.to_dense().view(np.uint8) if has_matrix else np.empty((0, 0), np.uint8)
    parts = np.zeros(len(matrix), dtype=np.int64)
    return Watchers(ignores_edges, in_neighbours(graph), seen_by_all, matrix, parts)
