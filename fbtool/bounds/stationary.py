"""Bounds for losses whose rounds are independent and alike. They depend on the gaps of the means.

The manual's page on baselines has the proofs.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.solvers.acyclic.sweeps import keep_entries, two_way_entries
from fbtool.sparse import Floats, Ints
from fbtool.structure.chains import chain_partition

PseudoRegret = Callable[[FeedbackGraph, int, Floats], float]
"""From the graph, the horizon and the gaps: a bound on regret against the action of least mean."""


def ucb_n(graph: FeedbackGraph, horizon: int, gaps: Floats) -> float:
    """After Caron et al.: an action of gap Δ is given up after 8 ln T/Δ² plays in its clique."""
    cliques, worse = _clique_cover(graph)[gaps > 0], gaps[gaps > 0]
    order = np.lexsort((-worse, cliques))
    cliques, worse = cliques[order], worse[order]
    following = np.zeros(len(worse))
    following[:-1] = worse[1:] * (cliques[1:] == cliques[:-1])
    leading = ((worse - following) / worse / worse).sum()
    return float(8 * math.log(horizon) * leading + (1 + math.pi**2 / 3) * gaps.sum())


@functools.lru_cache(maxsize=1)
def _clique_cover(graph: FeedbackGraph) -> Ints:
    """Greedily, each node's clique, within which every edge goes both ways."""
    cliques = np.empty(graph.node_count, dtype=np.int64)
    both_ways = keep_entries(graph.sees, two_way_entries(graph.sees))
    for clique in chain_partition(both_ways, np.arange(graph.node_count)):
        cliques[clique] = clique[0]
    return cliques


def hindsight_excess(horizon: int, gaps: Floats) -> float:
    """A bound on how far the best action in hindsight beats the one of least mean, on average.

    By Hoeffding's lemma, each λ > 0 gives ln(1 + Σ exp(Tλ(λ/2 − gap)))/λ, over the other actions.
    """
    others, counts = np.unique(np.sort(gaps)[1:], return_counts=True)
    rates = np.geomspace(0.1 / math.sqrt(horizon), 2, 100)
    exponents = horizon * rates * (rates / 2 - others[:, None]) + np.log(counts)[:, None]
    return float((np.logaddexp.reduce(exponents, initial=0.0) / rates).min())
