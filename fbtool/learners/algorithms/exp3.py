"""Exp3, and Exp3-IX: exponential weights whose rate falls as the variance adds up."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import BUBECK, KOCAK, Source
from fbtool.learners import needs
from fbtool.learners.algorithms import exp3g
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable, counter
from fbtool.learners.draws import action_at
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Watchers, watchers_in
from fbtool.learners.parameters import RATE, switch
from fbtool.learners.weights import softmax
from fbtool.sparse import Floats


@compilable
class FallingRate(NamedTuple):
    """Exp3-IX. Ignoring edges and without its γ, each Q is K, and that is the anytime Exp3."""

    first_rate: float
    watchers: Watchers
    estimates: Floats
    weights: Floats
    """p, which sums to 1."""
    variance: Floats
    """K, plus each round's Q = Σ p/(P + γ)."""
    divisors: Scratch[Floats]
    action: Counts

    def current_rate(self) -> float:
        return self.first_rate * math.sqrt(len(self.estimates) / self.variance[0])

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        softmax(self.estimates, self.current_rate(), self.weights)
        action = self.action[0] = action_at(rng.random(), self.weights)
        return action, 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        weights, divisors = self.weights, self.divisors
        if self.watchers.ignores_edges:
            divisors[self.action[0]] = weights[self.action[0]]
            self.variance[0] += len(weights)
        else:
            self.watchers.set_weights(weights, 1.0)
            implicit, variance = self.current_rate(), 0.0
            for node in range(len(weights)):
                divisors[node] = self.watchers.weigh(node, weights, 1.0) + implicit
                variance += weights[node] / divisors[node]
            self.variance[0] += variance
        first, end = self.watchers.used(seen, self.action[0])
        for place in range(first, end):
            self.estimates[seen[place]] += sums[place] / divisors[seen[place]]

    def chances(self, action: int, elapsed: int) -> Floats:
        return np.array(self.weights)


def _falling(game: Game, plan: LearnerPlan, ignores_edges: bool = False) -> Starter:
    count, watchers = game.actions, watchers_in(game.graph, ignores_edges)
    return lambda rng: FallingRate(
        float(plan.parameters["eta"]),
        watchers,
        estimates=np.zeros(count),
        weights=np.zeros(count),
        variance=np.array([float(count)]),
        divisors=np.zeros(count),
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
    source=Source(BUBECK),
    uncertain_edges=True,
)
EXP3_IX = Learner(
    "exp3-ix", "Exp3-IX", _falling, (RATE,), source=Source(KOCAK), uncertain_edges=True
)
