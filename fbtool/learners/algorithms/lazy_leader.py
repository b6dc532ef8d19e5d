"""Follow the Lazy Leader (Kalai and Vempala), for full information."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import KALAI, Source
from fbtool.learners import needs
from fbtool.learners.compilable import Nodes, compilable
from fbtool.learners.draws import argmin
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import exploration_rate
from fbtool.sparse import Floats


@compilable
class LazyLeader(NamedTuple):
    """Follows the leader of the total losses, each rounded up to a randomly shifted grid."""

    width: float
    totals: Floats
    rounded: Floats

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        return argmin(self.rounded), 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            node = seen[place]
            self.totals[node] += sums[place]
            excess = self.totals[node] - self.rounded[node]
            if excess > 0:
                self.rounded[node] += self.width * math.ceil(excess / self.width)


def prepare(game: Game, plan: LearnerPlan) -> Starter:
    width = 1 / plan.parameters["epsilon"]
    return lambda rng: LazyLeader(width, np.zeros(game.actions), width * rng.random(game.actions))


LAZY_LEADER = Learner(
    "lazy-leader",
    "Follow the Lazy Leader",
    prepare,
    (exploration_rate("epsilon"),),
    needs.every_edge,
    source=Source(KALAI),
)
