"""A learning rate for each node of a small graph, so that one hard node does not slow the others.

`docs/uncertain-edges.md` has the proof. Any rates, offsets and exploration give a true bound, so
the search affects only how good it is.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Floats

MOST_NODES = 32
_STEPS = 60
_LARGEST_OFFSET = 100.0
_LEAST_PLAYS = 0.01
"""A node that would be explored less often than this, in the whole game, is not explored."""
_ROUNDING = 1 + 1e-9
_TINY = 1e-60
_NUDGE = 0.05
_NUDGES = np.exp(_NUDGE * np.eye(4, 3, -1)).T[..., None]
"""Factors for three quantities, in four trials: no change, and then a small rise of each."""


class NodeRates(NamedTuple):
    explored: Floats
    """For each node, the chance that a round explores by playing it."""
    offsets: Floats
    """a: a node's weight is its share of the other rounds, plus this."""
    rates: Floats
    """ρ: each node's rate, as a share of the greatest."""
    entropy: float
    """R: for any distribution q, Σ h_i(q_i) / ρ_i is at most this."""
    variance: float
    """M: for any distribution q, Σ ρ_i (q_i + a_i) / P_i is at most this."""


@functools.lru_cache(maxsize=256)
def node_rates(graph: FeedbackGraph, horizon: float) -> NodeRates:
    """The best found for an observable graph. The bound and the learner both call this.

    The least bound is a saddle point. We alternate small steps of the learner's numbers with steps
    of two distributions: `weights`, of the greatest entropy, and `worst`, of the greatest variance.
    """
    count, found = graph.node_count, []
    matrix = np.zeros((count, count))
    matrix[graph.edge_arrays()] = graph.edge_probabilities()
    weights = worst = np.full(count, 1 / count)
    explored, spreads, stretch = weights * horizon ** (-1 / 3) / 2, np.ones(count), np.ones(count)
    for step in range(_STEPS):
        shown = np.maximum(explored @ matrix, _TINY)
        chances = (1 - explored.sum()) * matrix + (shown * _NUDGES[0])[:, None]
        offsets, costs = _costs(chances, spreads * _NUDGES[1], stretch * _NUDGES[2])
        entropies, mean_costs = _entropies(weights, offsets), worst @ costs
        rates = np.sqrt(entropies[0] / mean_costs[0])
        rates /= rates.max()
        weights, entropy = _greater_entropy(weights, offsets[0], rates)
        variances = costs[0] @ rates
        found.append(NodeRates(explored, offsets[0], rates, entropy, variances.max() * _ROUNDING))

        pace = 1 - step / _STEPS
        worst = worst * (variances / variances.max()) ** 1.5 + 1e-6
        worst /= worst.sum()
        parts = np.sqrt(mean_costs * entropies / (2 * horizon))  # Each node's regret in a round.
        gains = (parts[0] - parts[1:]) / _NUDGE
        explored = explored * np.clip(matrix @ (gains[0] / shown), 0.1, 10) ** (0.6 * pace)
        explored = explored * (explored * horizon > _LEAST_PLAYS) / max(2 * explored.sum(), 1)
        spreads = spreads * np.exp(pace * np.clip(4 * gains[1] / parts[0], -0.3, 0.3))
        stretch = np.maximum(stretch * np.exp(pace * np.clip(gains[2] / parts[0], -0.3, 0.3)), 1)
    return min(
        found, key=lambda it: it.explored.sum() + math.sqrt(it.entropy * it.variance / 2 / horizon)
    )


def even_weights(offsets: Floats) -> Floats:
    """The logarithm of the weight q + a at which h′(q) = 0."""
    return np.log1p(offsets) + offsets * np.log1p(1 / offsets) - 1


def _entropies(weights: Floats, offsets: Floats) -> Floats:
    """h(q), written so that a large offset loses no digits."""
    at_one = weights * (1 + offsets) * np.log1p(1 / offsets)
    return np.maximum(at_one - (weights + offsets) * np.log1p(weights / offsets), _TINY)


def _costs(chances: Floats, spreads: Floats, stretch: Floats) -> tuple[Floats, Floats]:
    """For each trial, offsets and numbers c(u, i) such that (q_i + a_i) / P_i ≤ Σ q_u c(u, i)."""
    own, least = chances.diagonal(axis1=1, axis2=2), chances.min(axis=1)
    # With a spread of 1, q + a is in proportion to the least chance that the node can have.
    offsets = spreads * least / np.maximum(own - least, least / _LARGEST_OFFSET)
    offsets = np.minimum(offsets, _LARGEST_OFFSET)
    a, own, at_own = (part[:, None] for part in (offsets, own, stretch * (1 + offsets) / own))
    others = np.maximum(a / chances, ((1 + 2 * a) * _ROUNDING - at_own * chances) / own)
    return offsets, np.where(np.eye(chances.shape[1]), at_own, others)


def _greater_entropy(weights: Floats, offsets: Floats, rates: Floats) -> tuple[Floats, float]:
    """A damped Newton step towards the greatest entropy, and a bound on that by duality."""
    even = even_weights(offsets)
    slopes = (even - np.log(weights + offsets)) / rates
    steps = 1 / (1 / (rates * (weights + offsets)) + np.abs(slopes) / weights)
    price = float(slopes @ steps / steps.sum())
    weights = np.clip(weights + (slopes - price) * steps, weights / 2, weights * 2)
    best = np.clip(np.exp(np.minimum(even - rates * price, 9)) - offsets, 0, 1)
    bound = price + float((_entropies(best, offsets) / rates - price * best).sum())
    return weights / weights.sum(), bound * _ROUNDING
