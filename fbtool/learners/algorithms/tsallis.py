"""Follow the regularised leader with the Tsallis entropy: Tsallis-INF and q-FTRL.

An action's chance is (scale · (L − x))^(−power), where L sums its estimated losses and x makes the
chances sum to 1.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import ELDOWA, ZIMMERT, Source
from fbtool.kernels import inlined_kernel, kernel
from fbtool.kernels.arrays import least_of, sum_of
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import action_at
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Watchers, watchers_in
from fbtool.learners.parameters import RATE, Parameter, switch
from fbtool.sparse import Floats

_TOLERANCE, _MOST_STEPS = 1e-10, 50
_ROUNDS_PER_REFRESH = 256
_SMALL_MOVE = 0.05
_UNDERFLOWING = 1e-100


@compilable
class Tsallis(NamedTuple):
    first_scale: float
    power: float
    falls: bool
    """Whether the scale falls as 1/√t."""
    reduces_variance: bool
    watchers: Watchers
    distances: Floats
    """L − x."""
    weights: Floats
    total: Floats
    """The sum of the weights, which is 1 within `_TOLERANCE`."""
    scale: Floats
    action: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        scale = self.scale[0] = self.first_scale / (math.sqrt(t + 1) if self.falls else 1.0)
        afresh = t % _ROUNDS_PER_REFRESH == 0
        self.total[0] = _normalise(self.distances, self.weights, scale, self.power, afresh)
        action = self.action[0] = action_at(rng.random() * self.total[0], self.weights)
        return action, 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        distances, weights, scale, base = self.distances, self.weights, self.scale[0], 0.0
        if self.reduces_variance:
            likely = 4.0 * scale * scale  # η², from which an action's base is ½.
            for node in range(len(distances)):
                distances[node] += 0.5 if weights[node] >= likely else 0.0
            base = 0.5 if weights[self.action[0]] >= likely else 0.0
        self.watchers.set_weights(weights, self.total[0])
        first, end = self.watchers.used(seen, self.action[0])
        for place in range(first, end):
            if sums[place] != base:
                chance = self.watchers.weigh(seen[place], weights, self.total[0]) / self.total[0]
                distances[seen[place]] += (sums[place] - base) / chance
        if self.power != 2.0:  # `_normalise` may then start from these weights.
            for place in range(first, end):
                if sums[place] != base:
                    weights[seen[place]] = (scale * distances[seen[place]]) ** -self.power

    def chances(self, action: int, elapsed: int) -> Floats:
        return np.asarray(self.weights) / self.total[0]


@kernel
def _normalise(
    distances: Floats, weights: Floats, scale: float, power: float, afresh: bool
) -> float:
    """Move x until the weights sum to 1, and return their sum.

    Newton's method runs on sum^(−1/power), which is concave and nearly straight.
    """
    least, move, total = least_of(distances), 0.0, 0.0
    for _ in range(_MOST_STEPS):
        move = max(move, 1.0 / scale - least)  # No weight is above 1.
        least += move
        for node in range(len(distances)):
            distances[node] += move
        if power == 2.0:
            for node in range(len(distances)):
                weights[node] = 1.0 / (scale * scale * distances[node] * distances[node])
        elif afresh or abs(move) * (power + 6.0) > _SMALL_MOVE * least:
            for node in range(len(distances)):
                weights[node] = max(scale * distances[node], 1.0) ** -power
        else:
            for node in range(len(distances)):
                weights[node] *= _power_near_one(move / distances[node], power)
        total, slope = sum_of(weights), 0.0
        if abs(total - 1.0) < _TOLERANCE:
            break
        for node in range(len(distances)):
            slope += weights[node] / distances[node]
        move = (total ** (1.0 / power) - 1.0) * total / slope if total > _UNDERFLOWING else -least
    return total


@inlined_kernel
def _power_near_one(u: float, power: float) -> float:
    """(1 − u)^power by the binomial series, which more than triples q-FTRL's speed at K = 100."""
    result = 1.0
    for k in range(6, 0, -1):
        result = 1.0 - (power - k + 1) / k * u * result
    return result


def _starter(game: Game, scale: float, power: float, is_inf: bool, reduces: bool) -> Starter:
    count, watchers = game.actions, watchers_in(game.graph, ignores_edges=is_inf)
    shared = scale, power, is_inf, reduces, watchers
    return lambda rng: Tsallis(
        *shared, np.zeros(count), np.zeros(count), np.zeros(1), np.zeros(1), counter()
    )


def _tsallis_inf(game: Game, plan: LearnerPlan) -> Starter:
    given = plan.parameters
    return _starter(game, given["eta"] / 2, 2.0, is_inf=True, reduces=not given["plain"])


def _q_ftrl(game: Game, plan: LearnerPlan) -> Starter:
    rate, q = plan.parameters["eta"], plan.parameters["q"]
    return _starter(game, rate * (1 - q) / q, 1 / (1 - q), is_inf=False, reduces=False)


TSALLIS_INF = Learner(
    "tsallis-inf",
    "Tsallis-INF",
    _tsallis_inf,
    (RATE, switch("plain")),
    needs.sure_self_loops,
    source=Source(ZIMMERT),
    uncertain_edges=True,
)
Q_FTRL = Learner(
    "q-ftrl",
    "q-FTRL",
    _q_ftrl,
    (RATE, Parameter("q", "order of the entropy", 0.1, 0.99)),
    source=Source(ELDOWA),
    uncertain_edges=True,
)
