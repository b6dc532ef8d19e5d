"""Exp3, and Exp3-IX: exponential weights whose rate falls as the variance adds up."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds import sources
from fbtool.bounds.sources import Source
from fbtool.kernels import kernel
from fbtool.kernels.arrays import least_of, sum_of
from fbtool.learners import needs
from fbtool.learners.algorithms import exp3g
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable, counter
from fbtool.learners.draws import proportional
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.in_neighbours import InNeighbours, in_neighbours
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import RATE, switch
from fbtool.sparse import Floats

_UNDERFLOW = 600.0


@compilable
class FallingRate(NamedTuple):
    """Exp3-IX. Ignoring edges and without its γ, each Q is K, and that is the anytime Exp3."""

    first_rate: float
    watchers: InNeighbours
    estimates: Floats
    weights: Floats
    total: Floats
    variance: Floats
    """K, plus each round's Q = Σ p/(P + γ)."""
    seen_weight: Scratch[Floats]
    action: Counts

    def current_rate(self) -> float:
        return self.first_rate * math.sqrt(len(self.estimates) / self.variance[0])

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        self.total[0] = _exponentiate(self.estimates, self.current_rate(), self.weights)
        action = self.action[0] = proportional(self.weights, self.total[0], rng)
        return action, 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        weights, total, seen_weight = self.weights, self.total[0], self.seen_weight
        if self.watchers.ignores_edges:
            seen_weight[self.action[0]] = weights[self.action[0]]
            self.variance[0] += len(seen_weight)
        else:
            self.watchers.set_weights(weights, total)
            implicit, variance = self.current_rate() * total, 0.0
            for node in range(len(seen_weight)):
                seen_weight[node] = self.watchers.weigh(node, weights, total) + implicit
                variance += weights[node] / seen_weight[node]
            self.variance[0] += variance
        first, end = self.watchers.used(seen, self.action[0])
        for place in range(first, end):
            self.estimates[seen[place]] += sums[place] * total / seen_weight[seen[place]]

    def chances(self, action: int, elapsed: int) -> Floats:
        return np.asarray(self.weights)[:-1] / self.total[0]


@kernel
def _exponentiate(estimates: Floats, rate: float, weights: Floats) -> float:
    """Set each weight to exp(−rate × (estimate − least estimate)), and return their sum.

    exp(y) is computed as exp(y/1024)^1024, with a Taylor series for the base. Unlike `exp`, that
    runs on vector units, which makes a round 1.5 times as fast at K = 100.
    """
    least = least_of(estimates)
    for node in range(len(estimates)):
        exponent = rate * (estimates[node] - least)
        x = (exponent if exponent < _UNDERFLOW else _UNDERFLOW) * (-1 / 1024)
        tail = 1 / 24 + x * (1 / 120 + x * (1 / 720))
        weights[node] = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * tail)))
    for _ in range(2):  # To the power of 32, twice.
        for node in range(len(estimates)):
            square = weights[node] * weights[node]
            fourth = square * square
            eighth = fourth * fourth
            weights[node] = (eighth * eighth) * (eighth * eighth)
    return sum_of(weights)


def _falling(game: Game, plan: LearnerPlan, ignores_edges: bool = False) -> Starter:
    count, watchers = game.actions, in_neighbours(game.graph, ignores_edges)
    return lambda rng: FallingRate(
        float(plan.parameters["eta"]),
        watchers,
        estimates=np.zeros(count),
        weights=np.zeros(count + 1),
        total=np.zeros(1),
        variance=np.array([float(count)]),
        seen_weight=np.zeros(count),
        action=counter(),
    )


def _exp3(game: Game, plan: LearnerPlan) -> Starter:
    prepare = _falling if plan.parameters["anytime"] else exp3g.prepare
    return prepare(game, plan, ignores_edges=True)


EXP3 = Learner(
    "exp3",
    "Exp3",
    _exp3,
    (RATE, switch("anytime")),
    needs.sure_self_loops,
    source=Source(sources.BUBECK),
    uncertain_edges=True,
)
EXP3_IX = Learner(
    "exp3-ix", "Exp3-IX", _falling, (RATE,), source=Source(sources.KOCAK), uncertain_edges=True
)
