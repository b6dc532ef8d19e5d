"""Hedge, with its draws coupled so that it switches as seldom as its distributions allow.

When the distribution moves from p to p′, the action i is kept with chance min(1, p′_i / p_i).
Otherwise the next is drawn in proportion to what each action gained. So it is distributed as p′.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import FBTOOL, Source
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import action_at, certain
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import RATE
from fbtool.learners.weights import softmax
from fbtool.sparse import Floats


@compilable
class CoupledHedge(NamedTuple):
    rate: float
    exponents: Floats
    """η times each action's total loss."""
    distribution: Floats
    """Hedge's distribution at the latest `act`. Before the first, it is all on action 0."""
    transition: Floats
    """The chance of each action at the latest `act`, given the action before it."""
    held: Counts

    @property
    def step_work(self) -> int:
        return 10 * len(self.exponents)

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        self.couple_to_new_weights()
        self.held[0] = action_at(rng.random(), self.transition)
        return self.held[0], 1, True

    def couple_to_new_weights(self) -> None:
        distribution, transition = self.distribution, self.transition
        held, count, gained = self.held[0], len(distribution), 0.0
        softmax(self.exponents, 1.0, transition)
        kept = min(1.0, transition[held] / distribution[held])
        for node in range(count):
            share = transition[node]
            transition[node], distribution[node] = max(share - distribution[node], 0.0), share
            gained += transition[node]
        for node in range(count):
            transition[node] *= (1.0 - kept) / gained if gained else 0.0
        transition[held] += kept if gained else 1.0

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            self.exponents[seen[place]] += self.rate * sums[place]

    def chances(self, action: int, elapsed: int) -> Floats:
        return np.array(self.transition)


def _prepare(game: Game, plan: LearnerPlan) -> Starter:
    count, rate = game.actions, float(plan.parameters["eta"])
    return lambda rng: CoupledHedge(
        rate, np.zeros(count), certain(0, count), np.zeros(count), counter()
    )


COUPLED_HEDGE = Learner(
    "coupled-hedge",
    "coupled Hedge",
    _prepare,
    (RATE,),
    needs.every_edge,
    source=Source(FBTOOL, "coupled Hedge"),
)
