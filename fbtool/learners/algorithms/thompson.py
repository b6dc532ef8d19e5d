"""Thompson sampling on every loss seen, for stationary losses: TS-N and TS-MaxN.

Only the largest of the K Beta draws matters. So each action is asked whether its draw beats the
best so far, which has an exact answer that is nearly always cheaper than the draw.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import TOSSOU, Source
from fbtool.kernels import kernel
from fbtool.learners import needs
from fbtool.learners.algorithms.means import Means, no_means
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.sparse import Floats

_LOSSES_PER_REFRESH = 1024


@compilable
class Thompson(NamedTuple):
    """An action's posterior has the density x^wins (1 − x)^failures / B."""

    means: Means
    wins: Floats
    log_norms: Floats
    """ln B."""
    winner: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        counts, first = self.means.counts, self.winner[0]
        winner, best = first, _drawn(self.wins[first], counts[first] - self.wins[first], rng)
        log_best, log_rest = math.log(best), math.log(1.0 - best)
        for node in range(len(counts)):
            wins, failures, point = self.wins[node], counts[node] - self.wins[node], rng.random()
            if node == first:
                continue
            # The log density is concave, so it lies under its tangent at `best`, which falls by
            # `steepness`. The exponential tail under that tangent has the mass density/steepness.
            density = math.exp(wins * log_best + failures * log_rest - self.log_norms[node])
            steepness = failures / (1.0 - best) - wins / best
            if density >= steepness:
                value = _drawn(wins, failures, rng)
            elif point < density / steepness:
                value = _drawn_from_tail(best, wins, failures, steepness, rng)
            else:
                continue
            if value > best:
                winner, best = node, value
                log_best, log_rest = math.log(best), math.log(1.0 - best)
        self.winner[0] = winner
        return self.means.played_for(winner), 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            node, loss = seen[place], sums[place]
            won = 1.0 - loss
            if won * loss != 0.0:  # A loss between 0 and 1 is the chance of a failure.
                won = 1.0 if rng.random() >= loss else 0.0
            self.means.note_loss(node, loss)
            self.wins[node] += won
            wins, count = self.wins[node], self.means.counts[node]
            if int(count) % _LOSSES_PER_REFRESH:
                grown = won * wins + (1.0 - won) * (count - wins)
                self.log_norms[node] += math.log(grown / (count + 1.0))
            else:
                both = math.lgamma(wins + 1.0) + math.lgamma(count - wins + 1.0)
                self.log_norms[node] = both - math.lgamma(count + 2.0)


@kernel
def _drawn(wins: float, failures: float, rng: Generator) -> float:
    return min(max(rng.beta(wins + 1.0, failures + 1.0), 1e-100), 1.0 - 1e-16)


@kernel
def _drawn_from_tail(
    x: float, wins: float, failures: float, steepness: float, rng: Generator
) -> float:
    """A draw from the exponential tail above x; or x, if rejection sampling turns it down."""
    fall = -math.log(1.0 - rng.random())
    y = x + fall / steepness
    if y >= 1.0:
        return x
    excess = wins * math.log(y / x) + failures * math.log((1.0 - y) / (1.0 - x)) + fall
    return y if rng.random() < math.exp(excess) else x


def _prepare(game: Game, plan: LearnerPlan, takes_neighbour: bool) -> Starter:
    count = game.actions
    return lambda rng: Thompson(
        no_means(game, takes_neighbour), np.zeros(count), np.zeros(count), counter()
    )


TS_N = Learner(
    "ts-n",
    "TS-N",
    partial(_prepare, takes_neighbour=False),
    source=Source(TOSSOU),
    late_feedback=True,
    uncertain_edges=True,
)
TS_MAXN = replace(
    TS_N,
    name="ts-maxn",
    title="TS-MaxN",
    prepare=partial(_prepare, takes_neighbour=True),
    need=needs.observability,
)
