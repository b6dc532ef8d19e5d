"""Robust exponential weights, for losses that react. The manual's page on it has the proofs.

In each round, a node that had the chance P to be seen gets the bonus h/2, where
h = √(4P² + η²) − 2P: its weight is multiplied by e^(h/2). If it is seen, with loss ℓ, its weight is
also divided by 1 + (η(ℓ − 1/2) + h/2)/P. So one unlucky observation lowers a log weight by only
about ln(1/P), and a node that is rarely seen recovers until it is seen again.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds import sources
from fbtool.bounds.sources import Source
from fbtool.kernels import inlined_kernel
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.in_neighbours import edge_chance, kernel_probabilities
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import FAINT, RATE, SPLIT, exploration_rate
from fbtool.sparse import Floats

_LEAST_CHANCE = 1e-100
_NODE_WORK = 15
"""For each node, whose weight and bonus take an exponential and a root."""


@inlined_kernel
def bonus(rate: float, chance: float) -> float:
    """h/2, in a form that subtracts no nearly equal numbers."""
    return 0.5 * rate * rate / (math.sqrt(4.0 * chance * chance + rate * rate) + 2.0 * chance)


@inlined_kernel
def divisor(rate: float, chance: float, loss: float) -> float:
    """1 + (η(ℓ − 1/2) + h/2)/P, as the sum of two terms that are never negative."""
    at_zero = 2.0 * chance / (math.sqrt(4.0 * chance * chance + rate * rate) + rate)
    return at_zero + rate * loss / chance


@compilable
class Robust(NamedTuple):
    rate: float
    split: float
    """λ: how the variance is divided while one loopless node holds most of the weight."""
    loopless: Nodes
    """The nodes that are treated apart while they hold over 2/3 of the weight."""
    exploration: Exploration
    in_starts: Counts
    in_nodes: Nodes
    in_probabilities: Floats
    log_weights: Floats
    weights: Scratch[Floats]
    """They sum to 1."""
    seen_chances: Scratch[Floats]

    @property
    def step_work(self) -> int:
        return _NODE_WORK * len(self.weights) + len(self.in_nodes)

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        point, exploring = rng.random(), self.exploration.rate
        if point < exploring:
            return self.exploration.pick(point), 1, True
        self.normalise()
        point, node = (point - exploring) / (1.0 - exploring), 0
        while node + 1 < len(self.weights) and point >= self.weights[node]:
            point -= self.weights[node]
            node += 1
        return node, 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        self.normalise()  # A learner that was loaded after `act` has only its log weights.
        weights, chances, heavy = self.weights, self.seen_chances, -1
        for node in self.loopless:
            if 3.0 * weights[node] > 2.0:
                heavy = int(node)
        part = 1.0 if heavy < 0 else self.split
        rate, heavy_part = self.rate / part, 1.0 - self.split
        for node in range(len(weights)):
            watched = 0.0
            for edge in range(self.in_starts[node], self.in_starts[node + 1]):
                watched += weights[self.in_nodes[edge]] * edge_chance(self.in_probabilities, edge)
            chance = (1.0 - self.exploration.rate) * watched + self.exploration.shown[node]
            chance = chances[node] = max(chance, _LEAST_CHANCE)
            if node == heavy:  # Its update is mirrored: it gains by 1 − ℓ where others lose by ℓ.
                self.log_weights[node] -= heavy_part * bonus(self.rate / heavy_part, chance)
            else:
                self.log_weights[node] += part * bonus(rate, chance)
        for place in range(len(seen)):
            node, loss = seen[place], sums[place]
            if node == heavy:
                factor = divisor(self.rate / heavy_part, chances[node], 1.0 - loss)
                self.log_weights[node] += heavy_part * math.log(factor)
            else:
                self.log_weights[node] -= part * math.log(divisor(rate, chances[node], loss))

    def normalise(self) -> None:
        largest, total = -math.inf, 0.0
        for log_weight in self.log_weights:
            largest = max(largest, log_weight)
        for node in range(len(self.weights)):
            self.weights[node] = math.exp(self.log_weights[node] - largest)
            total += self.weights[node]
        for node in range(len(self.weights)):
            self.weights[node] /= total

    def chances(self, action: int, elapsed: int) -> Floats:
        self.normalise()
        return self.exploration.mixed_into(np.asarray(self.weights))


def _prepare(game: Game, plan: LearnerPlan) -> Starter:
    graph, given = game.graph, plan.parameters
    is_loopless = graph.loop_probabilities <= given.get("faint", 0)
    shared = (
        float(given["eta"]),
        float(given.get("split", 0.5)),
        np.flatnonzero(is_loopless & ("split" in given)).astype(np.uint32),
        exploration_for(graph, plan, given["g"]),
        graph.seen_by.starts,
        graph.seen_by.indices.view(np.uint32),
        kernel_probabilities(graph.seen_by_probabilities),
    )
    return lambda rng: Robust(
        *shared, np.zeros(game.actions), np.zeros(game.actions), np.zeros(game.actions)
    )


ROBUST = Learner(
    "robust",
    "robust exponential weights",
    _prepare,
    (RATE, exploration_rate("g", least=0), SPLIT, FAINT),
    needs.observability,
    source=Source(sources.FBTOOL, "robust exponential weights"),
    uncertain_edges=True,
)
