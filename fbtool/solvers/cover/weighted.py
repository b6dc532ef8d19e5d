"""A fractional cover in which each row covers each of its columns only to some degree."""

import contextlib

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.highs import solve_weighted_cover
from fbtool.sparse import Csr, Floats

_STEPS, _POWER = 60, 4


def weighted_cover(holders: Csr, degrees: Floats, budget: Budget) -> Floats:
    """Weights x of small sum with Σ x_u · degree(i, u) ≥ 1 for each i; the least, if time allows.

    Args:
        holders: Row i lists the u that cover i. No row may be empty.
        degrees: A positive number for each entry of `holders`.
        budget: The time for it.

    >>> diagonal = Csr.from_pairs(*np.nonzero(np.eye(2)), (2, 2))
    >>> weighted_cover(diagonal, np.array([1, 0.25]), Budget())
    array([1., 4.])
    """
    firsts, rows, size = holders.starts[:-1], holders.entry_rows(), holders.column_count
    greatest = np.maximum.reduceat(degrees, firsts)
    places = np.where(degrees == greatest[rows], np.arange(len(rows)), 0)
    best_holders = holders.indices[np.maximum.reduceat(places, firsts)]

    def covered(weights: Floats) -> Floats:
        return np.add.reduceat(weights[holders.indices] * degrees, firsts)

    def topped_up(weights: Floats) -> Floats:
        extra = np.zeros(size)
        np.maximum.at(extra, best_holders, (1 - covered(weights)) / greatest)
        return weights + extra

    with contextlib.suppress(TimeoutError):
        demands, costs = np.ones(len(firsts)), np.ones(size)
        return solve_weighted_cover(holders, degrees, demands, costs, budget.share(0.5))
    # Multiplicative steps that lower Σ covered^(1 − power), which the least covered dominate.
    weights = np.ones(size)
    for _ in range(_STEPS):
        if budget.expired:
            break
        amounts = covered(weights)
        needs = (amounts.min() / amounts) ** _POWER
        gains = np.bincount(holders.indices, needs[rows] * degrees, size)
        weights *= (gains / gains.max()) ** (1 / _POWER)
        weights = np.maximum(weights / weights.max(), 1e-12)
    scales = [0.0, *(1 / np.quantile(covered(weights), [0, 0.03, 0.3]))]
    return min((topped_up(scale * weights) for scale in scales), key=np.sum)
