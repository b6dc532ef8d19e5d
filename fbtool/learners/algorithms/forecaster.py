"""Exponential weights that keep playing one action, and learn from the losses now and then.

| learner | learns | by playing | then |
|---|---|---|---|
| Hedge | every round | the held action | redraws |
| Shrinking Dartboard | every round | the held action | may keep it |
| lazy label-efficient forecaster (Algorithm 4) | with chance ε | the held action | redraws |
| lazy revealing action (Algorithm 2) | with chance ε | the revealing action | redraws |
| lazy exploration | with chance κ | a member of a dominating set | may keep it |
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import CHARACTERIZATION, FENG_LOH, GEULEN, TEXTBOOK, Source
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import certain, failures, hazard_of
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import RATE, exploration_rate
from fbtool.learners.weights import Weights, equal_weights
from fbtool.sparse import Floats

_NEXT, _LATEST = range(2)


@compilable
class Forecaster(NamedTuple):
    hazard: float
    exploration: Exploration
    """The actions to play in order to see losses; none, to play the held one."""
    rates: Floats
    """For each node, η over the chance that a round shows its loss."""
    sticky: bool
    """Keep the held action with the chance by which its weight has just been multiplied."""
    weights: Weights
    held: Counts
    previous: Counts
    redraw: Floats
    """The chance to draw the held action afresh: at the next `act`, and at the latest one."""
    rested: Counts
    holding: Counts
    """Whether the held action is being played. Given all the feedback, its law is `weights`."""

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        redraw = self.redraw[_LATEST] = self.redraw[_NEXT]
        self.redraw[_NEXT], self.previous[0] = 0.0, self.held[0]
        if redraw >= 1.0 or (redraw > 0.0 and rng.random() < redraw):
            self.held[0] = self.weights.draw(rng)
        rest = 0 if self.rested[0] else failures(self.hazard, rng)
        self.rested[0] = int(rest > 0)
        self.holding[0] = int(rest > 0 or len(self.exploration.nodes) == 0)
        if self.holding[0]:
            return self.held[0], max(rest, 1), rest == 0
        return self.exploration.pick(self.exploration.rate * rng.random()), 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        held, own = self.held[0], 0.0
        for place in range(len(seen)):
            node = seen[place]
            amount = self.rates[node] * sums[place]
            self.weights.lower(node, amount)
            own += amount * int(node == held)
        self.weights.tidy()
        self.redraw[_NEXT] = -math.expm1(-own) if self.sticky else 1.0

    def chances(self, action: int, elapsed: int) -> Floats:
        redraw = 0.0 if elapsed else self.redraw[_LATEST]
        kept = certain(action if elapsed else self.previous[0], len(self.rates))
        return self.exploration.mixed_into(redraw * self.weights.shares() + (1 - redraw) * kept)


def _redrawing(game: Game, plan: LearnerPlan) -> Starter:
    return _forecasters(game, plan, plan.parameters.get("epsilon", 1.0), sticky=False)


def _lazy_exploration(game: Game, plan: LearnerPlan) -> Starter:
    kappa = plan.parameters["kappa"]
    # Past 1/2 the horizon is too short to learn in, and its theorem holds one action throughout.
    return _forecasters(game, plan, kappa if kappa <= 0.5 else 0.0, sticky=True)


def _forecasters(game: Game, plan: LearnerPlan, chance: float, sticky: bool) -> Starter:
    count, explores = game.actions, len(plan.exploration) > 0
    exploration = exploration_for(game.graph, plan, chance if explores else 0.0)
    shown = exploration.shown if explores else np.full(count, chance)
    rates = plan.parameters["eta"] / shown if chance else np.zeros(count)
    return lambda rng: Forecaster(
        hazard_of(chance),
        exploration,
        rates,
        sticky,
        equal_weights(count),
        counter(),
        counter(),
        np.ones(2),
        counter(),
        counter(),
    )


_QUERYING = (RATE, exploration_rate("epsilon"))

HEDGE = Learner("hedge", "Hedge", _redrawing, (RATE,), needs.every_edge, source=Source(TEXTBOOK))
DARTBOARD = Learner(
    "dartboard",
    "Shrinking Dartboard",
    partial(_forecasters, chance=1.0, sticky=True),
    (RATE,),
    needs.every_edge,
    source=Source(GEULEN),
)
LABEL_EFFICIENT = Learner(
    "label-efficient",
    "lazy label-efficient forecaster",
    _redrawing,
    _QUERYING,
    needs.every_edge,
    source=Source(FENG_LOH, "Algorithm 4"),
)
LAZY_REVEALING = Learner(
    "lazy-revealing",
    "lazy revealing action",
    _redrawing,
    _QUERYING,
    needs.revealing_action,
    source=Source(FENG_LOH, "Algorithm 2"),
)
LAZY_EXPLORATION = Learner(
    "lazy-exploration",
    "lazy exploration",
    _lazy_exploration,
    (RATE, exploration_rate("kappa")),
    needs.observability,
    source=Source(CHARACTERIZATION),
)
