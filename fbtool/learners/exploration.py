"""Exploration: with some chance, play from a fixed distribution on nodes that see the others."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.graph import FeedbackGraph
from fbtool.kernels.arrays import first_above
from fbtool.learners.compilable import Nodes, compilable
from fbtool.learners.draws import action_at
from fbtool.learners.game import LearnerPlan
from fbtool.sparse import Floats


@compilable
class Exploration(NamedTuple):
    rate: float
    nodes: Nodes
    ends: Floats
    """The running sum of the nodes' chances, which ends at `rate`."""
    shown: Floats
    """For every node of the graph, the chance that a round explores and sees it."""
    played: Floats
    """For every node of the graph, the chance that a round explores by playing it."""

    def pick(self, point: float) -> int:
        """The node at a point that is uniform from 0 to `rate`."""
        return int(self.nodes[first_above(self.ends, point, 0, len(self.nodes) - 1)])

    def draw_mixed(self, shares: Floats, rng: Generator) -> int:
        """An action from the distribution `mixed_into(shares)`."""
        point = rng.random()
        if point < self.rate:
            return self.pick(point)
        return action_at((point - self.rate) / (1.0 - self.rate), shares)

    def chance_seen(self, node: int, otherwise: float) -> float:
        """The node's chance P to be seen, if it has the chance `otherwise` in the other rounds."""
        return (1.0 - self.rate) * otherwise + self.shown[node]

    def mixed_into(self, shares: Floats) -> Floats:
        """The distribution of play, if the other rounds follow `shares`."""
        return (1 - self.rate) * shares + self.played


def exploration_for(graph: FeedbackGraph, plan: LearnerPlan, rate: float) -> Exploration:
    """On the plan's nodes or, if it names none, on all of them."""
    nodes, weights = plan.exploration, plan.exploration_weights
    if rate and not len(nodes):
        nodes, weights = np.arange(graph.node_count), None
    chances = rate * (np.full(len(nodes), 1 / (len(nodes) or 1)) if weights is None else weights)
    played = np.bincount(nodes, chances, graph.node_count).astype(float)
    if graph.probabilities is None:
        rows = graph.sees.take_rows(nodes)
        targets, by_edge = rows.indices, chances.repeat(rows.lengths())
    else:
        targets = graph.sees.indices
        by_edge = played.repeat(graph.sees.lengths()) * graph.probabilities
    shown = np.bincount(targets, by_edge, graph.node_count)
    return Exploration(
        float(rate), nodes.astype(np.uint32), chances.cumsum(), shown.astype(float), played
    )
