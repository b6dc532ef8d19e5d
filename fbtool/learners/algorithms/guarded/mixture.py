"""A distribution of play that is built up by adding weight until every node is seen enough."""

from typing import NamedTuple

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.kernels.arrays import first_above
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.learners.neighbours import Neighbours, out_neighbours
from fbtool.sparse import Floats


@compilable
class Mixture(NamedTuple):
    """`played` and `shown` are weights until `normalise` turns them into p and P."""

    sees: Neighbours
    rarest_first: Nodes
    """The nodes, by how few actions see them."""
    played: Floats
    shown: Floats
    """For each node, the weight of the actions that see it, each times its edge's probability."""
    ends: Floats
    """The running sum of `played`."""

    def clear(self) -> None:
        for node in range(len(self.played)):
            self.played[node] = self.shown[node] = 0.0

    def add_weight(self, action: int, weight: float) -> None:
        self.played[action] += weight
        for edge in range(self.sees.starts[action], self.sees.starts[action + 1]):
            self.shown[self.sees.nodes[edge]] += weight * self.sees.edge_chance(edge)

    def chance_along(self, action: int, node: int) -> float:
        """The probability of an edge that the graph has."""
        starts, nodes, probabilities = self.sees
        if not len(probabilities):
            return 1.0
        return probabilities[first_above(nodes, node, starts[action], starts[action + 1]) - 1]

    def cover(self, wanted: Floats, observers: Counts) -> None:
        """Add weight to each node's observer until the node is shown as much as is wanted.

        Nodes that few actions see come first, because their observers tend to show others too.
        """
        for node in self.rarest_first:
            if wanted[node] > self.shown[node]:
                chance = self.chance_along(observers[node], node)
                self.add_weight(observers[node], (wanted[node] - self.shown[node]) / chance)

    def normalise(self) -> float:
        """Scale the weights to a total of 1, and return the total that they had."""
        total = 0.0
        for node in range(len(self.played)):
            total += self.played[node]
            self.ends[node] = total
        scale = 1.0 / total
        for node in range(len(self.played)):
            self.played[node] *= scale
            self.shown[node] *= scale
        return total

    def pick(self, point: float) -> int:
        """The action at a point that is uniform from 0 to 1."""
        last = len(self.ends) - 1
        return first_above(self.ends, point * self.ends[last], 0, last)


def empty_mixture(graph: FeedbackGraph, rarest_first: Nodes) -> Mixture:
    weights = (np.zeros(graph.node_count) for _ in range(3))
    return Mixture(out_neighbours(graph), rarest_first, *weights)
