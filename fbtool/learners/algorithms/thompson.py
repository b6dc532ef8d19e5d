"""Thompson sampling on every loss seen, for stationary losses: TS-N and TS-MaxN.

Only the largest of the K Beta draws matters. So each action is asked whether its draw beats the
best so far, which has an exact answer that is nearly always cheaper than the draw.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds import sources
from fbtool.bounds.sources import Source
from fbtool.kernels import inlined_kernel, kernel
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
        log_in, log_out, per_in, per_out = _terms(best)
        for node in range(len(counts)):
            wins, failures = self.wins[node], counts[node] - self.wins[node]
            depth = self.log_norms[node] - wins * log_in - failures * log_out
            steepness, point = failures * per_out - wins * per_in, rng.random()
            below_exp = 1.0 + depth * (1.0 + depth * (1 / 2 + depth * (1 / 6)))
            if node == first or point * max(steepness, 0.0) * below_exp > 1.0:
                continue
            value = _drawn_above(best, wins, failures, depth, steepness, point, rng)
            if value > best:
                winner, best = node, value
                log_in, log_out, per_in, per_out = _terms(best)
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


@inlined_kernel
def _terms(x: float) -> tuple[float, float, float, float]:
    return math.log(x), math.log(1.0 - x), 1.0 / x, 1.0 / (1.0 - x)


@kernel
def _drawn(wins: float, failures: float, rng: Generator) -> float:
    return min(max(rng.beta(wins + 1.0, failures + 1.0), 1e-100), 1.0 - 1e-16)


@kernel
def _drawn_above(
    x: float,
    wins: float,
    failures: float,
    depth: float,
    steepness: float,
    point: float,
    rng: Generator,
) -> float:
    """A draw from the posterior if it is above x, and else any number up to x.

    At x the log density is −`depth` and falls by `steepness`. It is concave, so it lies under that
    tangent. If the tangent's tail has a mass below 1, thin that tail; `point` is uniform.
    """
    density = math.exp(-depth)
    if density >= steepness:
        return _drawn(wins, failures, rng)
    if point * steepness >= density:
        return x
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
    source=Source(sources.TOSSOU),
    stationary=True,
    late_feedback=True,
    uncertain_edges=True,
)
TS_MAXN = Learner(
    "ts-maxn",
    "TS-MaxN",
    partial(_prepare, takes_neighbour=True),
    need=needs.observability,
    source=Source(sources.TOSSOU),
    stationary=True,
    late_feedback=True,
    uncertain_edges=True,
)
