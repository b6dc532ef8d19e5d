"""Exponential weights with a rate and an offset for each node. See `docs/uncertain-edges.md`.

Node i has the weight q_i + a_i. It is multiplied by exp(−η_i (ℓ̂_i + λ)) in each round, where ℓ̂ is
the centred estimate and λ makes q sum to 1. While a weight is below its offset a_i, q_i is 0.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import FBTOOL, Source
from fbtool.learners import needs
from fbtool.learners.algorithms.centred import base
from fbtool.learners.compilable import Nodes, compilable
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Neighbours, in_neighbours
from fbtool.learners.parameters import RATE, exploration_rate
from fbtool.sparse import Floats
from fbtool.structure.node_rates import MOST_NODES, even_weights, node_rates
from fbtool.structure.survey import Structure

_LEAST_CHANCE = 1e-60
_NEWTON_STEPS = 200


@compilable
class PerNodeRates(NamedTuple):
    exploration: Exploration
    seen_by: Neighbours
    rates: Floats
    offsets: Floats
    log_weights: Floats
    shares: Floats
    """q."""

    @property
    def step_work(self) -> int:
        return len(self.shares) * (len(self.shares) + 60)

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        self.project()
        return self.exploration.draw_mixed(self.shares, rng), 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        place = 0
        for node in range(len(self.shares)):
            watched = self.seen_by.weight_around(node, self.shares)
            chance = self.exploration.chance_seen(node, watched) + _LEAST_CHANCE
            estimate = base(self.rates[node] / chance)
            if place < len(seen) and seen[place] == node:
                estimate += (sums[place] - estimate) / chance
                place += 1
            self.log_weights[node] -= self.rates[node] * (estimate - 0.5)

    def project(self) -> None:
        """Find λ by Newton's method, which converges because Σ q is convex in λ."""
        logs, rates, offsets, least = self.log_weights, self.rates, self.offsets, -math.inf
        for node in range(len(logs)):  # Below this λ, some q_i would exceed 1.
            least = max(least, (logs[node] - math.log1p(offsets[node])) / rates[node])
        shift = max(least, 0.0)
        for _ in range(_NEWTON_STEPS):
            excess, slope = -1.0, 0.0
            for node in range(len(logs)):
                weight = math.exp(min(logs[node] - rates[node] * shift, 9.0))
                self.shares[node] = max(weight - offsets[node], 0.0)
                excess += self.shares[node]
                slope += rates[node] * weight if weight > offsets[node] else 0.0
            if abs(excess) < 1e-11:
                break
            shift = max(shift + excess / slope, least) if slope else least
        for node in range(len(logs)):
            logs[node] -= rates[node] * shift

    def chances(self, action: int, elapsed: int) -> Floats:
        return self.exploration.mixed_into(np.asarray(self.shares))


def _prepare(game: Game, plan: LearnerPlan) -> Starter:
    found = node_rates(game.graph, game.horizon)
    shared = exploration_for(game.graph, plan, plan.parameters["g"]), in_neighbours(game.graph)
    # Each run has its own rates and offsets, so that a saved learner keeps those it started with.
    return lambda rng: PerNodeRates(
        *shared,
        rates=plan.parameters["eta"] * found.rates,
        offsets=found.offsets.copy(),
        log_weights=even_weights(found.offsets),
        shares=np.zeros(game.actions),
    )


def _small_and_observable(structure: Structure) -> str | None:
    if structure.graph.node_count > MOST_NODES:
        return f"it is tuned only for graphs of up to {MOST_NODES} nodes"
    return needs.observability(structure)


PER_NODE_RATES = Learner(
    "per-node-rates",
    "exponential weights with a rate for each node",
    _prepare,
    (RATE, exploration_rate("g", least=0)),
    _small_and_observable,
    source=Source(FBTOOL, "a rate for each node"),
    uncertain_edges=True,
    needs_horizon=True,
)
