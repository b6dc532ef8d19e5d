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

from fbtool.bounds.sources import FBTOOL, Source
from fbtool.kernels import inlined_kernel
from fbtool.kernels.views import viewed
from fbtool.learners import needs
from fbtool.learners.algorithms.centred import heavy_node, loopless_nodes
from fbtool.learners.compilable import Nodes, Scratch, compilable
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Neighbours, in_neighbours
from fbtool.learners.parameters import FAINT, RATE, SPLIT, exploration_rate
from fbtool.learners.weights import softmax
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
    seen_by: Neighbours
    log_weights: Floats
    shares: Scratch[Floats]

    @property
    def step_work(self) -> int:
        return _NODE_WORK * len(self.shares) + len(self.seen_by.nodes)

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        return self.exploration.draw_mixed(self.current_shares(), rng), 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        shares, place = self.current_shares(), 0
        heavy = heavy_node(self.loopless, shares, 1.0)
        others_part = 1.0 if heavy < 0 else self.split
        for node in range(len(shares)):
            watched = self.seen_by.weight_around(node, shares)
            chance = max(self.exploration.chance_seen(node, watched), _LEAST_CHANCE)
            part = 1.0 - self.split if node == heavy else others_part
            gain = bonus(self.rate / part, chance)
            if place < len(seen) and seen[place] == node:
                loss = 1.0 - sums[place] if node == heavy else sums[place]
                gain -= math.log(divisor(self.rate / part, chance, loss))
                place += 1
            # The heavy node's update is mirrored: it gains by 1 − ℓ where others lose by ℓ.
            self.log_weights[node] += -part * gain if node == heavy else part * gain

    def current_shares(self) -> Floats:
        softmax(self.log_weights, -1.0, self.shares)
        return self.shares

    def chances(self, action: int, elapsed: int) -> Floats:
        return self.exploration.mixed_into(np.asarray(viewed(self).current_shares()))


def _prepare(game: Game, plan: LearnerPlan) -> Starter:
    graph, given = game.graph, plan.parameters
    shared = (
        float(given["eta"]),
        float(given.get("split", 0.5)),
        loopless_nodes(graph, given),
        exploration_for(graph, plan, given["g"]),
        in_neighbours(graph),
    )
    return lambda rng: Robust(*shared, np.zeros(game.actions), np.zeros(game.actions))


ROBUST = Learner(
    "robust",
    "robust exponential weights",
    _prepare,
    (RATE, exploration_rate("g", least=0), SPLIT, FAINT),
    needs.observability,
    source=Source(FBTOOL, "robust exponential weights"),
    uncertain_edges=True,
)
